// Package resolve places Go files in their packages and resolves their imports,
// without running the go tool.
//
// Any build tag may apply, so a package is all the Go files of its folder.
// Where the environment decides between copies of a package (GOWORK, -mod,
// GOPATH), an import stands for all of them.
package resolve

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// The suffixes that turn a folder into the name of a Unit or a Space.
const (
	testUnit      = " [test]"
	externalSpace = " [external]"
)

// FolderOf returns the folder of a package's unit, or of the unit of its tests.
func FolderOf(unit string) string { return strings.TrimSuffix(unit, testUnit) }

type resolver struct {
	assembled map[string][]lang.Target
	tree      lang.Tree

	// Everything below is filled in on demand.
	modules    map[string]*module    // by any folder in them
	workspaces map[string]*workspace // by the folder of go.work
	suites     map[string]*lang.Suite
	imports    map[importKey]lang.Resolution
	allModules []link
	byName     map[string][]string // folders with Go files, by last element
}

// New returns a resolver for one state of the repository.
func New(tree lang.Tree) lang.Resolver {
	return &resolver{
		tree:       tree,
		modules:    map[string]*module{},
		workspaces: map[string]*workspace{},
		suites:     map[string]*lang.Suite{},
		imports:    map[importKey]lang.Resolution{},
	}
}

func (r *resolver) Resolve(file string, head *lang.Head) *lang.Placement {
	dir := path.Dir(file)
	mod := r.moduleOf(dir)
	placed := &lang.Placement{Project: mod.dir, Space: dir, Unit: dir, Imports: make([]lang.Resolution, len(head.Imports))}
	switch {
	case head.Flags&lang.Standalone != 0, isHidden(path.Base(file)):
		placed.Space, placed.Unit = file, file
	case isTest(file):
		placed.Unit, placed.Suite = dir+testUnit, r.suite(mod, dir)
		if r.isExternal(dir, head.Package) {
			placed.Space = dir + externalSpace
		}
	}
	for i, imp := range head.Imports {
		switch imp.Kind {
		case lang.Embed:
			placed.Imports[i] = r.embed(dir, imp.Spec)
		case lang.Assembly:
			placed.Imports[i].Targets = r.assembly(dir)
		case lang.Program:
			placed.Imports[i] = r.program(dir, imp)
		case lang.Mention:
			// Servers name scripts that they only serve, so a loose match is
			// left to tests.
			placed.Imports[i].Targets = r.scripts(dir, imp.Spec, isTest(file))
		default:
			placed.Imports[i] = r.importPath(mod, dir, imp.Spec)
		}
	}
	return placed
}

// isExternal reports whether a test file's package is not the one it tests.
// A package may itself be named x_test, after its folder.
func (r *resolver) isExternal(dir, name string) bool {
	return strings.HasSuffix(name, "_test") && (name != path.Base(dir) || r.packageName(dir) != name)
}

// suite returns nil for a folder that "go test ./..." passes over.
func (r *resolver) suite(mod *module, dir string) *lang.Suite {
	suite, ok := r.suites[dir]
	if !ok {
		isSetAside := func(name string) bool { return name == "testdata" || strings.HasPrefix(name, "_") }
		if !slices.ContainsFunc(strings.Split(dir, "/"), isSetAside) && !isVendored(dir) && !mod.ignores(dir) {
			suite = &lang.Suite{Runner: "go", Dir: mod.dir, Loads: []lang.Target{{Space: dir}, {Space: dir + testUnit}}}
		}
		r.suites[dir] = suite
	}
	return suite
}
