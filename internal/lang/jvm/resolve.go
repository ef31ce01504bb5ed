package jvm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/jvm/build"
	"winnow/internal/text/ascii"
)

type resolver struct {
	tree lang.Tree
	read build.Reader
	// modules holds that of each folder, and configured the classes that a module's resources name.
	modules    map[string]build.Module
	configured map[string]map[string]bool
	// used is by a module's folder, needed by a unit, and artifacts by their names.
	used, needed, artifacts map[string][]string
	// shared holds the text of each Gradle build's own plugins.
	shared   map[string]string
	projects []string
}

func newResolver(tree lang.Tree) lang.Resolver {
	return &resolver{
		tree: tree, read: tree.Read, modules: map[string]build.Module{}, configured: map[string]map[string]bool{},
		used: map[string][]string{}, needed: map[string][]string{}, shared: map[string]string{},
	}
}

func (r *resolver) moduleOf(dir string) build.Module {
	if _, ok := r.modules[dir]; !ok {
		r.modules[dir] = r.read.ModuleOf(dir)
	}
	return r.modules[dir]
}

func space(pkg string) string { return "the package " + pkg }

// isAmongTests goes by the source set, or without one by the names of the folders.
func isAmongTests(file string) bool {
	if _, set := build.SourceSet(file); set != "" {
		return set == "it" || set == "e2e" || strings.Contains(strings.ToLower(set), "test") && set != "testFixtures"
	}
	return lang.InTestFolder(file)
}

func (r *resolver) Resolve(file string, head *lang.Head) *lang.Placement {
	m, isTests := r.moduleOf(path.Dir(file)), isAmongTests(file)
	// Reflection in code that is no test may find the classes of any module that uses it.
	place := &lang.Placement{Project: m.Root, Space: space(head.Package), Unit: unit(m.Dir, isTests), Needs: r.needs(m, isTests)}
	seen := []string{head.Package}
	for _, imp := range head.Imports {
		if strings.HasSuffix(imp.Spec, ".*") && !slices.Contains(seen, imp.Name) {
			seen, place.Sees = append(seen, imp.Name), append(place.Sees, space(imp.Name))
		}
	}
	slices.Sort(place.Sees)
	inherits := false
	for _, imp := range head.Imports {
		var resolved lang.Resolution
		switch imp.Kind {
		case lang.Base:
			if base := r.findBase(imp, seen, path.Dir(file)); base != "" {
				resolved.Targets = []lang.Target{{File: base, Spare: true}}
				inherits = inherits || isTests && r.mayHoldTests(base)
			}
		case lang.Mention:
			if r.isConfigured(m.Dir, imp.Spec) {
				resolved.Targets = []lang.Target{{Space: place.Space}}
			}
		default:
			resolved.Targets = []lang.Target{{Space: space(imp.Name)}}
			resolved.Standard = strings.HasPrefix(imp.Spec, "java.") || strings.HasPrefix(imp.Spec, "kotlin.")
		}
		place.Imports = append(place.Imports, resolved)
	}
	_, set := build.SourceSet(file)
	hasTests := head.Flags&lang.HasTests != 0 && (isTests || set == "" && m.Tool != "" && isTestName(path.Base(file))) ||
		isTests && (inherits || head.Flags&(lang.Doubtful|lang.Broken) != 0 && r.mayHoldTests(file))
	switch {
	case isResource(file):
		// It is not compiled, and so cannot be a test or stop one.
		place.Unit, place.Needs = "the resource "+file, nil
	case hasTests && !lang.InFixtureFolder(m.Dir+"/") && !isResource(m.Dir+"/") && (m.Tool != "" || set != ""):
		place.Project = m.Dir
		place.Suite = &lang.Suite{Runner: cmp.Or(m.Tool, build.Maven), Dir: m.Root}
	}
	return place
}

// findBase returns the file that surely declares a base, or "".
func (r *resolver) findBase(imp lang.Import, packages []string, dir string) string {
	if imp.Name != "" {
		packages, dir = []string{imp.Name}, ""
	}
	outer, _, _ := strings.Cut(imp.Spec, ".")
	for _, file := range slices.Concat(r.tree.Named(outer+".java"), r.tree.Named(outer+".kt")) {
		folder := "." + strings.ReplaceAll(path.Dir(file), "/", ".")
		if path.Dir(file) == dir || slices.ContainsFunc(packages, func(pkg string) bool { return strings.HasSuffix(folder, "."+pkg) }) {
			return file
		}
	}
	return ""
}

// mayHoldTests goes by the name where it can, since the resolver is asked again whenever a file that it has read changes.
func (r *resolver) mayHoldTests(file string) bool {
	if namesTests(strings.TrimSuffix(path.Base(file), path.Ext(file))) {
		return true
	}
	if !isAmongTests(file) && !ascii.ContainsAny(file, "test", "Contract", "tck") {
		return false
	}
	src, _ := r.read(file)
	return ascii.ContainsAny(src, "@Test", "Test\n", "Test\r", "Test(", "Test ", "TestCase", "Spec(", "Spec ", "@Nested", "Contract", "abstract class")
}

var isBuildFile = lang.Words(`gradle.lockfile gradle.properties gradlew lombok.config mvnw testng.xml`)

func (r *resolver) Role(file string) lang.Role {
	dir, name := path.Dir(file), path.Base(file)
	if isResource(file) {
		return r.resourceRole(file)
	}
	for _, folder := range []string{".mvn", "build-logic", "buildSrc", "gradle"} {
		if before, _, ok := strings.Cut("/"+file, "/"+folder+"/"); ok && !strings.Contains(before+"/", "/src/") {
			if root := path.Join(".", before); r.moduleOf(root).Tool != "" && r.moduleOf(root).Dir == root {
				return lang.Role{Kind: lang.Settings, Dir: root}
			}
		}
	}
	switch {
	case name == build.PomName:
		// Any module may have it for its parent, or import its versions.
		if pom := r.read.Pom(dir); slices.Contains(build.Elements(pom, "packaging"), "pom") {
			dir = "."
		}
		return lang.Role{Kind: lang.Settings, Dir: dir}
	case isScript(name), strings.HasSuffix(name, ".versions.toml"):
		// Any project may apply a script that is no project's own, and use a platform.
		if !strings.HasPrefix(name, "build.") || !r.tree.IsDir(path.Join(dir, "src")) {
			dir = r.moduleOf(dir).Root
		}
		return lang.Role{Kind: lang.Settings, Dir: dir}
	case isBuildFile(name):
		return lang.Role{Kind: lang.Settings, Dir: dir}
	}
	return lang.Role{}
}
