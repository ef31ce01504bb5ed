package swift

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
)

type resolver struct {
	tree lang.Tree
	// modules holds every target of the repository by its space, once it is read.
	modules map[string]*module
	sees    map[string][]string
	// incomplete holds the packages with targets whose files cannot be told.
	incomplete map[string]bool
}

func newResolver(tree lang.Tree) lang.Resolver {
	return &resolver{tree: tree, sees: map[string][]string{}, incomplete: map[string]bool{}}
}

// A module is a target in its package. The files of a package that lie in none share
// one without a name, and so do those outside any package.
type module struct {
	*target
	dir string
}

func (m *module) space() string {
	switch {
	case m.dir == "":
		return "the Swift code outside any package"
	case m.name == "":
		return "the other code of " + path.Join(m.dir, ManifestName)
	case m.dir == ".":
		return "the target " + m.name
	}
	return "the target " + m.name + " in " + m.dir
}

func (r *resolver) read() map[string]*module {
	if r.modules != nil {
		return r.modules
	}
	r.modules = map[string]*module{}
	add := func(dir string, t *target) {
		m := &module{t, dir}
		if old := r.modules[m.space()]; old != nil {
			t.folders, t.dependencies, t.isUnsure = append(t.folders, old.folders...), append(t.dependencies, old.dependencies...), t.isUnsure || old.isUnsure
		}
		r.modules[m.space()] = m
	}
	add("", &target{isUnsure: true})
	for _, manifest := range r.tree.Named(ManifestName) {
		dir := path.Dir(manifest)
		add(dir, &target{isUnsure: true})
		files, _ := r.tree.List(dir)
		for _, name := range slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !isManifest(name) }) {
			src, _ := r.tree.Read(path.Join(dir, name))
			targets, isEdited := parseManifest(src)
			r.incomplete[dir] = r.incomplete[dir] || isEdited || !r.arePlaced(dir, targets)
			for _, t := range targets {
				t.isUnsure = t.isUnsure || isEdited
				add(dir, t)
			}
		}
	}
	return r.modules
}

// arePlaced reports whether each target has a folder, and has it alone.
func (r *resolver) arePlaced(dir string, targets []*target) bool {
	owners := map[string]string{}
	for _, t := range targets {
		at := slices.IndexFunc(t.folders, func(folder string) bool { return r.tree.IsDir(path.Join(dir, folder)) })
		if at < 0 || owners[t.folders[at]] != "" && owners[t.folders[at]] != t.name {
			return false
		}
		owners[t.folders[at]] = t.name
	}
	return true
}

func (r *resolver) named(dir, name string) *module {
	return r.modules[(&module{&target{name: name}, dir}).space()]
}

// moduleOf returns the target with the deepest folder that holds a file. Where two share that, nothing tells them apart.
func (r *resolver) moduleOf(file string) *module {
	dir, _, ok := flat.Nearest(r.tree, path.Dir(file), func(name string) bool { return name == ManifestName })
	if !ok {
		dir = ""
	}
	for above := range lang.Upward(path.Dir(file)) {
		var found []*module
		for _, m := range r.read() {
			if m.dir == dir && slices.ContainsFunc(m.folders, func(folder string) bool { return path.Join(dir, folder) == above }) {
				found = append(found, m)
			}
		}
		if len(found) == 1 {
			return found[0]
		} else if len(found) > 1 {
			break
		}
	}
	return r.named(dir, "")
}

// direct returns the spaces that a module may depend on. A name that its package lacks is a product of any other.
func (r *resolver) direct(space string) (spaces []string) {
	m := r.modules[space]
	isForeign := slices.ContainsFunc(m.dependencies, func(name string) bool { return r.named(m.dir, name) == nil })
	for name, other := range r.modules {
		isNamed := other.dir == m.dir && slices.Contains(m.dependencies, other.name)
		isLibrary := other.dir != "" && other.kind != "testTarget"
		if isNamed || other.dir == m.dir && (m.isUnsure || other.name == "" && r.incomplete[m.dir]) || isLibrary && other.dir != m.dir && (m.isUnsure || isForeign) {
			spaces = append(spaces, name)
		}
	}
	return spaces
}

func (r *resolver) Resolve(file string, head *lang.Head) *lang.Placement {
	m := r.moduleOf(file)
	space := m.space()
	if r.sees[space] == nil {
		r.sees[space] = flat.Closure([]string{space}, r.direct)
	}
	others := slices.DeleteFunc(slices.Clone(r.sees[space]), func(other string) bool { return other == space })
	place := &lang.Placement{Project: path.Clean(m.dir), Space: space, Unit: space, Sees: others, Needs: others}
	inherits := false
	for _, imp := range head.Imports {
		var resolved lang.Resolution
		switch imp.Kind {
		case lang.Base:
			resolved = flat.ResolveBase(r.tree, imp.Spec, ".swift")
			inherits = inherits || slices.ContainsFunc(resolved.Targets, func(t lang.Target) bool { return r.isAmongTests(t.File) })
		case lang.Module:
			resolved = r.resolveModule(imp.Spec, others)
		}
		place.Imports = append(place.Imports, resolved)
	}
	if (inherits || head.Flags&(lang.HasTests|lang.Doubtful) != 0) && r.isAmongTests(file) {
		place.Suite = &lang.Suite{Runner: "swift", Dir: place.Project}
	}
	return place
}

var isStandard = lang.Words(`AppKit Combine Darwin Dispatch Foundation Glibc Observation Swift SwiftUI Testing UIKit XCTest`)

func (r *resolver) resolveModule(name string, spaces []string) (resolved lang.Resolution) {
	for _, space := range spaces {
		if strings.ReplaceAll(r.modules[space].name, "-", "_") == name {
			resolved.Targets = append(resolved.Targets, lang.Target{Space: space})
		}
	}
	if resolved.Standard = isStandard(name); !resolved.Standard && len(resolved.Targets) == 0 {
		resolved.Package = name
	}
	return resolved
}

func (r *resolver) isAmongTests(file string) bool {
	m := r.moduleOf(file)
	return !lang.InFixtureFolder(m.dir+"/") && (m.kind == "testTarget" || m.name == "" && strings.Contains(path.Dir(file), "Test"))
}

var isSettings = lang.Words(`.pbxproj .xcconfig .xcscheme .xctestplan`)

func (r *resolver) Role(file string) lang.Role {
	switch name := path.Base(file); {
	case isManifest(name), name == "Package.resolved", name == ".swift-version":
		return lang.Role{Kind: lang.Settings, Dir: path.Dir(file)}
	case isSettings(path.Ext(name)), name == "Podfile", name == "Podfile.lock":
		return lang.Role{Kind: lang.Settings, Dir: "."}
	case path.Ext(name) == ".swift":
		// What a macro or a plugin writes is compiled into the targets that use it.
		if m := r.moduleOf(file); m.kind == "macro" || m.kind == "plugin" || m.kind == "executableTarget" && r.isTool(m) {
			return lang.Role{Kind: lang.Settings, Dir: m.dir}
		}
	}
	return lang.Role{}
}

func (r *resolver) isTool(m *module) bool {
	for _, other := range r.modules {
		if other.kind == "plugin" && slices.Contains(other.dependencies, m.name) {
			return true
		}
	}
	return false
}
