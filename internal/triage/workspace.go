package triage

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/report"
	"winnow/internal/selection"
)

// A Workspace is what is known of the files that a run tested. Each part that
// is missing leaves the analysis with less evidence, and no more than that.
type Workspace struct {
	// Root is the absolute path of the work tree, or empty if there is none.
	Root string
	// Dir is the folder in it that the report's relative paths most likely start from.
	Dir string
	// Confined is set if the report is from a client, whose paths must not be
	// looked up outside Root.
	Confined bool
	selection.Options
	Repo *git.Repo
	// Index is the graph of the files on disk.
	Index *index.Index
	// State is the files that were tested. OnDisk is set if those are the files of Index.
	// If they are not, Disk is the state of those, or nil.
	State, Disk *git.State
	OnDisk      bool
	// Base returns the state to look for suspects from, for a test that has never
	// passed. It may be nil, or return nil.
	Base func() *git.State
	// Evidence, if set, returns the Options with what earlier runs have taught.
	Evidence func() selection.Options
	// Told holds the suspects of a report's cases, as one who had the files found them.
	Told map[*report.Case][]history.Suspect

	// known holds the index's tests, and found what each path has turned out to be.
	known    *selection.Selection
	found    map[[2]string]string
	packages map[string]string
}

// Inside the package, paths are relative to the work tree. Those that are stored
// and shown are relative to the project.

func (w *Workspace) shown(file string) string {
	if file == "" || path.IsAbs(file) || w.Scope == "" {
		return file
	}
	return w.Relative(file)
}

func (w *Workspace) inTree(shown string) string {
	if shown == "" || path.IsAbs(shown) {
		return shown
	}
	return path.Join(w.Scope, shown)
}

func (w *Workspace) tests() *selection.Selection {
	if w.known == nil && w.Index != nil {
		w.known = selection.Nothing(w.Index, w.Options)
	}
	return w.known
}

// node returns the index's test for a file and a name, or nil.
func (w *Workspace) node(file, name string) *selection.Test {
	if w.Index == nil || file == "" {
		return nil
	}
	return w.tests().Find(file, name)
}

func (w *Workspace) isSuite(file string) bool {
	return w.Index != nil && len(w.tests().InFile(file)) > 0
}

// file returns the work tree's name for a path in a report, or "". From, if it
// is set, is the file that mentions it.
func (w *Workspace) file(given, from string) string {
	if given == "" || w.Root == "" {
		return ""
	}
	key := [2]string{given, path.Dir(from)}
	file, ok := w.found[key]
	if !ok {
		if w.found == nil {
			w.found = map[[2]string]string{}
		}
		file = w.search(slashed(given), from)
		w.found[key] = file
	}
	return file
}

func slashed(given string) string {
	return path.Clean(strings.TrimPrefix(strings.ReplaceAll(given, `\`, "/"), "file://"))
}

func (w *Workspace) search(given, from string) string {
	if strings.Contains(given, "node_modules/") || strings.Contains(given, "-packages/") {
		return ""
	}
	if file := w.direct(given, from, w.isFile); file != "" || w.Index == nil {
		return file
	}
	if dir := w.goPackage(path.Dir(given)); dir != "" && w.isFile(path.Join(dir, path.Base(given))) {
		return path.Join(dir, path.Base(given))
	}
	if filepath.IsAbs(given) && !w.Confined {
		if _, err := os.Lstat(given); err == nil {
			return ""
		}
	}
	// The report is from another machine, or starts from a folder that it does not name.
	var longest string
	var below []string
	for _, file := range w.Index.Tree().Named(path.Base(given)) {
		if strings.HasSuffix(given, "/"+file) && len(file) > len(longest) {
			longest = file
		} else if strings.HasSuffix(file, "/"+given) {
			below = append(below, file)
		}
	}
	if len(below) > 1 {
		below = slices.DeleteFunc(below, func(file string) bool { return !lang.Within(file, w.Dir) || lang.InFixtureFolder(file) })
	}
	if len(below) == 1 {
		return below[0]
	}
	return longest
}

// direct tries the places that a path can mean without a search.
func (w *Workspace) direct(given, from string, exists func(string) bool) string {
	var places []string
	if native := filepath.FromSlash(given); filepath.IsAbs(native) {
		var real string
		if !w.Confined {
			real, _ = filepath.EvalSymlinks(native)
		}
		for _, abs := range []string{native, cmp.Or(real, native)} {
			if rel, err := filepath.Rel(w.Root, abs); err == nil {
				places = append(places, filepath.ToSlash(rel))
			}
		}
	} else {
		if from != "" {
			places = append(places, path.Join(path.Dir(from), given))
		}
		places = append(places, path.Join(w.Dir, given), path.Join(w.Scope, given), given)
	}
	for _, place := range places {
		if !lang.Within(place, "..") && exists(place) {
			return place
		}
	}
	return ""
}

func (w *Workspace) isFile(file string) bool {
	if w.Index != nil {
		return w.Index.Tree().IsFile(file)
	}
	info, err := os.Stat(filepath.Join(w.Root, file))
	return err == nil && !info.IsDir()
}

// folder returns the work tree's name for a folder in a report, or "".
func (w *Workspace) folder(given string) string {
	if given == "" || w.Root == "" {
		return ""
	}
	return w.direct(slashed(given), "", func(dir string) bool {
		info, err := os.Stat(filepath.Join(w.Root, dir))
		return err == nil && info.IsDir()
	})
}

// Name returns the project's name for a file in a report, or else the report's.
func (w *Workspace) Name(given string) string {
	if file := w.file(given, ""); file != "" || given == "" {
		return w.shown(file)
	}
	return slashed(given)
}

// goPackage returns the folder of an import path, or "".
func (w *Workspace) goPackage(importPath string) string {
	if w.Index == nil {
		return ""
	}
	tree := w.Index.Tree()
	if w.packages == nil {
		w.packages = map[string]string{}
		for _, manifest := range tree.Named("go.mod") {
			content, _ := tree.Read(manifest)
			if module := modfile.ModulePath([]byte(content)); module != "" && (w.packages[module] == "" || !lang.InFixtureFolder(manifest)) {
				w.packages[module] = path.Dir(manifest)
			}
		}
	}
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if root, ok := w.packages[module]; ok {
			if dir := path.Join(root, strings.TrimPrefix(importPath, module)); dir == "." || tree.IsDir(dir) {
				return dir
			}
		}
	}
	return ""
}
