// Package cargo reads Cargo.toml, and says which target a file is built in. It never runs cargo.
package cargo

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/text/tomltext"
)

// FileName is that of a manifest.
const FileName = "Cargo.toml"

// A Manifest is the part of one that says what is built from what. Paths are relative to its folder.
type Manifest struct {
	Package *struct {
		Name                string
		Build               any
		Autotests, Autobins *bool
	}
	Workspace *Dependencies
	Lib       *Section
	Bin, Test []Section
	Example   []Section
	Bench     []Section
	Dependencies
	Target   map[string]Dependencies
	Features map[string]any
}

// A Section is one that declares a target.
type Section struct {
	Name, Path       string
	ProcMacro        bool     `toml:"proc-macro"`
	CrateType        []string `toml:"crate-type"`
	RequiredFeatures []string `toml:"required-features"`
	Test, Doctest    *bool
	Harness          *bool
}

// Dependencies holds each as a version, or as a table.
type Dependencies struct {
	Dependencies map[string]any
	Dev          map[string]any `toml:"dev-dependencies"`
	Build        map[string]any `toml:"build-dependencies"`
}

// Parse returns nil for text that is no manifest.
func Parse(text string) *Manifest {
	m := new(Manifest)
	if tomltext.Unmarshal([]byte(text), m) != nil {
		return nil
	}
	return m
}

// A Dependency is one that a package declares.
type Dependency struct {
	// Key is its name in the manifest, and Package that of the package. Path may be empty.
	Key, Package, Path string
	// Inherited is set if the workspace says the rest, and Dev if only tests have it.
	Inherited, Dev bool
}

// All returns the dependencies of every kind and platform, in a fixed order.
func (m *Manifest) All() (all []Dependency) {
	all = m.List()
	for _, platform := range slices.Sorted(maps.Keys(m.Target)) {
		all = append(all, m.Target[platform].List()...)
	}
	return all
}

// List returns them in a fixed order.
func (d Dependencies) List() (all []Dependency) {
	for kind, table := range []map[string]any{d.Dev, d.Dependencies, d.Build} {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			fields, _ := table[key].(map[string]any)
			name, _ := fields["package"].(string)
			dir, _ := fields["path"].(string)
			all = append(all, Dependency{key, cmp.Or(name, key), dir, fields["workspace"] == true, kind == 0})
		}
	}
	return all
}

// CrateName returns a package's name as code spells it.
func CrateName(name string) string { return strings.ReplaceAll(name, "-", "_") }

// LibName returns the name of the package's library.
func (m *Manifest) LibName() string {
	if m.Lib != nil && m.Lib.Name != "" {
		return m.Lib.Name
	}
	return CrateName(m.Package.Name)
}

// LibPath returns where the root of the package's library is, if it has one.
func (m *Manifest) LibPath() string {
	if m.Lib != nil && m.Lib.Path != "" {
		return path.Clean(m.Lib.Path)
	}
	return "src/lib.rs"
}

// A Kind is a kind of target.
type Kind string

// The kinds. Source is the library together with src/main.rs, since either may hold a module of src.
const (
	Source  Kind = "source"
	Bin     Kind = "bin"
	Test    Kind = "test"
	Example Kind = "example"
	Bench   Kind = "bench"
	Build   Kind = "build"
)

// A Target is what a file is built in.
type Target struct {
	Kind Kind
	// Name is set if the file is the root of one that cargo can be asked for.
	Name string
	// Section is zero if the manifest has none for it.
	Section Section
}

// TargetOf goes by the manifest, and else by Cargo's layout.
func (m *Manifest) TargetOf(file string) Target {
	if script, _ := m.Package.Build.(string); file == path.Clean(cmp.Or(script, "build.rs")) {
		return Target{Kind: Build}
	}
	for _, kind := range []struct {
		Kind
		dir      string
		sections []Section
		auto     *bool
	}{{Bin, "src/bin", m.Bin, m.Package.Autobins}, {Test, "tests", m.Test, m.Package.Autotests}, {Example, "examples", m.Example, nil}, {Bench, "benches", m.Bench, nil}} {
		rest, inside := strings.CutPrefix(file, kind.dir+"/")
		name := strings.TrimSuffix(strings.TrimSuffix(rest, "/main.rs"), ".rs")
		for _, section := range kind.sections {
			if path.Clean(section.Path) == file && (inside || kind.Kind != Bin) || section.Path == "" && inside && section.Name == name {
				return Target{kind.Kind, section.Name, section}
			}
		}
		if inside && !lang.Within(m.LibPath(), kind.dir) {
			if strings.Contains(name, "/") || kind.auto != nil && !*kind.auto {
				name = ""
			}
			return Target{Kind: kind.Kind, Name: name}
		}
	}
	return Target{Kind: Source}
}
