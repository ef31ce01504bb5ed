package cpp

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/text/ascii"
)

// everywhere is the one space.
const everywhere = "C and C++"

type resolver struct {
	tree  lang.Tree
	lists map[string]*listFile
	// classes holds the names of those that each header defines.
	classes  map[string][]string
	commands map[string]*compilation
	// frameworks remembers what isFramework has said.
	frameworks map[string]bool
}

func newResolver(tree lang.Tree) lang.Resolver {
	return &resolver{tree: tree, lists: map[string]*listFile{}, classes: map[string][]string{}, frameworks: map[string]bool{}}
}

func (r *resolver) Resolve(file string, head *lang.Head) *lang.Placement {
	// Any program of the repository may be built from any file.
	place := &lang.Placement{Project: ".", Space: everywhere, Imports: make([]lang.Resolution, len(head.Imports))}
	if r.isFramework(file) {
		place.Space = frameworks
		return place
	}
	var included []lang.Target
	for at, imp := range head.Imports {
		switch imp.Kind {
		case lang.Module, lang.Embed:
			place.Imports[at] = r.include(file, imp)
			included = append(included, place.Imports[at].Targets...)
		case lang.Pattern:
			place.Imports[at].Unknown = true
		}
	}
	for at, imp := range head.Imports {
		if imp.Kind == lang.Base {
			place.Imports[at] = r.base(imp.Spec, included)
		}
	}
	if r.isSuite(file, head) {
		place.Suite = &lang.Suite{Runner: "ctest", Dir: r.root(file)}
		for _, forced := range r.compilation(file).forced {
			place.Suite.Loads = append(place.Suite.Loads, r.bySuffix(forced)...)
		}
	}
	return place
}

// include finds a file beside its includer, or else every one whose path ends as given, since any folder may be searched.
func (r *resolver) include(file string, imp lang.Import) (resolved lang.Resolution) {
	if beside := r.tree.Real(path.Join(path.Dir(file), imp.Spec)); imp.Name != angled && beside != file && r.tree.IsFile(beside) && !r.isFramework(beside) {
		return lang.Resolution{Targets: []lang.Target{{File: beside}}}
	}
	resolved.Targets = slices.DeleteFunc(r.bySuffix(imp.Spec), func(t lang.Target) bool { return t.File == file || r.isFramework(t.File) })
	if len(resolved.Targets) == 0 {
		if resolved.Standard = imp.Name == angled && isStandard(imp.Spec); !resolved.Standard {
			resolved.Package, _, _ = strings.Cut(imp.Spec, "/")
		}
	}
	if len(resolved.Targets) < 2 {
		return resolved
	}
	// A selection follows them all, since other builds may search other folders.
	best := r.compilation(file).first(imp.Spec, resolved.Targets)
	for at := range resolved.Targets {
		resolved.Targets[at].Spare = best >= 0 && at != best
	}
	return resolved
}

func (r *resolver) bySuffix(spec string) (targets []lang.Target) {
	for spec = path.Clean(spec); strings.HasPrefix(spec, "../"); {
		spec = spec[len("../"):]
	}
	for _, file := range r.tree.Named(path.Base(spec)) {
		if strings.HasSuffix("/"+file, "/"+spec) || strings.HasSuffix(spec, "/"+file) {
			targets = append(targets, lang.Target{File: r.tree.Real(file)})
		}
	}
	return targets
}

func isStandard(spec string) bool {
	return !strings.Contains(spec, "/") && path.Ext(spec) == "" && spec >= "a" || strings.HasPrefix(spec, "sys/") || strings.HasPrefix(spec, "std") ||
		isStandardHeader(strings.TrimSuffix(spec, ".h"))
}

var isStandardHeader = lang.Words(`assert complex ctype dirent dlfcn errno fcntl fenv float inttypes limits locale math pthread setjmp signal string strings
	threads time uchar unistd wchar wctype windows`)

// base finds the header that defines a class, among those that a file includes.
func (r *resolver) base(name string, included []lang.Target) lang.Resolution {
	plain := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }
	// A header that has the class's name need not be read, and so its edits resolve nothing again.
	at := slices.IndexFunc(included, func(t lang.Target) bool {
		return plain(strings.TrimSuffix(path.Base(t.File), path.Ext(t.File))) == plain(name)
	})
	if at < 0 {
		at = slices.IndexFunc(included, func(t lang.Target) bool { return slices.Contains(r.classesOf(t.File), name) })
	}
	if at < 0 {
		return flat.ResolveBase(r.tree, name, ".h", ".hpp")
	}
	return lang.Resolution{Targets: []lang.Target{{File: included[at].File, Spare: true}}}
}

func (r *resolver) classesOf(file string) []string {
	names, ok := r.classes[file]
	if ok {
		return names
	}
	src, _ := r.tree.Read(file)
	for line := range strings.Lines(src) {
		if line = strings.TrimSpace(line); (strings.HasPrefix(line, "class ") || strings.HasPrefix(line, "struct ")) && (strings.Contains(line, "{") || !strings.Contains(line, ";")) {
			head := line[:strings.IndexAny(line+"{", ":{<")]
			names = append(names, strings.Fields(head)[1:]...)
		}
	}
	r.classes[file] = names
	return names
}

// HoldsTests reports whether a file has a framework's tests, or a main that starts none.
func HoldsTests(file, src string) bool {
	if !isSource(path.Ext(file)) {
		return false
	}
	f := extract(file, src, false)
	return f.Flags&lang.HasTests != 0 || slices.Contains(f.Imports, hasMain)
}

func (r *resolver) isSuite(file string, head *lang.Head) bool {
	hasTests, isProgram := head.Flags&lang.HasTests != 0, slices.Contains(head.Imports, hasMain)
	switch {
	case !hasTests && !isProgram && !slices.Contains(head.Imports, hasMacro), lang.InFixtureFolder(file), IsOutside(path.Dir(file)):
		return false
	case hasTests:
		return true
	}
	isBuilt, isRun := r.registration(file)
	return isRun || (isBuilt || r.hasOwnBuild(file)) && (lang.InTestFolder(file) || isTestName(path.Base(file)))
}

// isTestName reports whether a file's name has the word "test".
func isTestName(name string) bool {
	return strings.Contains(name, "Test") || slices.ContainsFunc(strings.FieldsFunc(name, func(c rune) bool { return !unicode.IsLetter(c) }), isTestWord)
}

// isHelperName reports whether a file is named like one that tests share.
func isHelperName(name string) bool {
	return ascii.ContainsAny(strings.ToLower(name), "common", "fixture", "helper", "main", "mock", "support", "util")
}

var isTestWord = lang.Words(`test tests unittest unittests`)

// hasOwnBuild reports whether a file lies in a project of Meson's. A program that only a Makefile builds may be another language's helper.
func (r *resolver) hasOwnBuild(file string) bool {
	_, _, ok := flat.Nearest(r.tree, path.Dir(file), equals("meson.build"))
	return ok
}

// root returns the folder from which a file's tests are built.
func (r *resolver) root(file string) string {
	for _, name := range []string{ListName, "meson.build", "Makefile"} {
		top := ""
		for dir := range lang.Upward(path.Dir(file)) {
			if r.tree.IsFile(path.Join(dir, name)) {
				top = dir
			}
		}
		if top != "" {
			return top
		}
	}
	return "."
}

var (
	isBuildFile = lang.Words(`.bazelrc BUILD BUILD.bazel CMakeLists.txt CMakePresets.json CMakeUserPresets.json GNUmakefile MODULE.bazel Makefile Makefile.am
		Makefile.in Makefile.inc WORKSPACE compile_commands.json conan.lock conanfile.py conanfile.txt configure configure.ac makefile meson.build meson.options
		meson_options.txt vcpkg-configuration.json vcpkg.json`)
	isBuildExtension = lang.Words(`.bzl .cmake .mak .mk .wrap`)
)

func (r *resolver) Role(file string) lang.Role {
	name := path.Base(file)
	isCode := func(ext string) bool { return isSource(ext) || isHeader(ext) || isFragment(ext) || isGrammar(ext) }
	switch stem, isTemplate := strings.CutSuffix(name, ".in"); {
	case lang.InFixtureFolder(file) && !isCode(path.Ext(name)):
		return lang.Role{}
	case isBuildFile(name), isBuildExtension(path.Ext(name)), isTemplate && (isCode(path.Ext(stem)) || isBuildExtension(path.Ext(stem))):
		// A folder's build file may set the flags of any target, and build any file.
		return lang.Role{Kind: lang.Settings, Dir: "."}
	case isCode(path.Ext(name)) && r.isFramework(file):
		return lang.Role{Kind: lang.Settings, Dir: "."}
	case isCode(path.Ext(name)):
		return lang.Role{Kind: lang.Native}
	case r.isBuildInput(file):
		return lang.Role{Kind: lang.Settings, Dir: "."}
	}
	return lang.Role{}
}
