package index

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/extractor"
	"winnow/internal/lang"
	"winnow/internal/lang/filetree"
	"winnow/internal/lang/languages"
)

// A moduleFinder finds the files that an extractor's dependency may mean. No
// protocol says how a module is spelt, so every reading counts.
type moduleFinder struct {
	*world
	root, dir string
	found     map[moduleQuery]module
	// byStem holds the files of code by the last element of their stems.
	byStem map[string][]string
}

type moduleQuery struct {
	dir      string
	language *lang.Language
	spec     string
	// guessed is set if spec is a dependency's name, which is seldom a module's.
	guessed bool
}

// A module is some files, and those that load on the way to them.
type module struct{ files, loads []string }

func (ix *Index) newModuleFinder(tree *filetree.Tree) *moduleFinder {
	return &moduleFinder{world: newWorld(tree, nil), root: ix.opts.Root, dir: ix.opts.Extractors.Dir, found: map[moduleQuery]module{}}
}

func (m *moduleFinder) find(user string, dependency extractor.Dependency) module {
	language, _ := languages.For(user)
	q := moduleQuery{path.Dir(user), language, cmp.Or(dependency.Module, dependency.Name), dependency.Module == ""}
	found, ok := m.found[q]
	if !ok {
		found = m.search(user, q)
		m.found[q] = found
	}
	// As in "from plugins import csv", the name may be of a module in the module.
	if dependency.Module != "" && dependency.Name != "" {
		for _, file := range m.stems()[dependency.Name] {
			if slices.ContainsFunc(found.files, func(holder string) bool { return stemOf(holder) == path.Dir(stemOf(file)) }) {
				found.files = append(slices.Clip(found.files), file)
			}
		}
	}
	return found
}

func (m *moduleFinder) search(user string, q moduleQuery) (found module) {
	places := []string{path.Join(q.dir, filepath.ToSlash(q.spec)), path.Join(m.dir, filepath.ToSlash(q.spec))}
	if rel, err := filepath.Rel(m.root, q.spec); err == nil {
		places = append(places, filepath.ToSlash(rel))
	}
	for _, place := range places {
		if m.tree.IsFile(place) {
			found.files = append(found.files, place, m.tree.Real(place))
		}
		found.files = append(found.files, m.withStem(place, func(stem string) bool { return stem == place })...)
	}
	var imported lang.Resolution
	if q.language != nil {
		imported = m.place(user, &lang.Head{Imports: []lang.Import{{Kind: lang.Module, Spec: q.spec}}}).Imports[0]
	}
	for _, target := range imported.Targets {
		if target.Space != "" {
			found.files = append(found.files, m.inFolder(target.Space)...)
		} else if target.Under == "" {
			found.files = append(found.files, target.File)
		}
	}
	if found.loads = imported.Loads; len(found.files) == 0 && !imported.Standard {
		found.files = m.guess(q, places)
	}
	slices.Sort(found.files)
	found.files = slices.DeleteFunc(slices.Compact(found.files), func(file string) bool { return !m.tree.IsFile(file) })
	return found
}

// guess reads a module as a folder, and as the end of a path in any language's notation.
func (m *moduleFinder) guess(q moduleQuery, places []string) (files []string) {
	for _, place := range places {
		if !q.guessed {
			files = append(files, m.inFolder(place)...)
		}
	}
	parts := strings.FieldsFunc(q.spec, func(r rune) bool { return strings.ContainsRune(`./:\`, r) })
	if len(parts) > 1 && slices.Contains([]string{"crate", "self", "super"}, parts[0]) {
		parts = parts[1:]
	}
	for _, tail := range []string{strings.Join(parts, "/"), stemOf(filepath.ToSlash(q.spec))} {
		files = append(files, m.withStem(tail, func(stem string) bool { return strings.HasSuffix("/"+stem, "/"+tail) })...)
	}
	return files
}

// inFolder returns the files directly in a folder, but for Go's tests, which nothing can import.
func (m *moduleFinder) inFolder(dir string) (files []string) {
	names, _ := m.tree.List(dir)
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") {
			files = append(files, path.Join(dir, name))
		}
	}
	return files
}

func (m *moduleFinder) withStem(like string, fits func(stem string) bool) []string {
	return slices.DeleteFunc(slices.Clone(m.stems()[path.Base(like)]), func(file string) bool { return !fits(stemOf(file)) })
}

func (m *moduleFinder) stems() map[string][]string {
	if m.byStem == nil {
		m.byStem = map[string][]string{}
		for _, file := range m.tree.Paths() {
			if name := path.Base(stemOf(file)); languages.IsAnyCode(file) {
				m.byStem[name] = append(m.byStem[name], file)
			}
		}
	}
	return m.byStem
}

// stemOf returns a path without its extension, or its folder if it stands for that.
func stemOf(file string) string {
	stem := strings.TrimSuffix(file, path.Ext(file))
	if name := path.Base(stem); name == "__init__" || name == "index" || name == "mod" {
		return path.Dir(stem)
	}
	return stem
}
