// Package resolve places Python files and resolves their imports, without
// running Python.
//
// The order of sys.path depends on how a program is installed and started, so
// an import stands for the module on every root that may offer it. Roots are
// tried in three rounds, and a round that finds the module ends the search:
// those of the importer's own project, those of the rest of the repository,
// and then any folder at all, since code may edit sys.path.
package resolve

import (
	"path"
	"strings"

	"winnow/internal/lang"
)

type resolver struct {
	tree lang.Tree

	// Everything below is filled in on demand.
	scopes     map[scopeKey]*scope
	imports    map[importKey]lang.Resolution
	modules    map[[2]string]*module // by folder and name
	projects   map[string]*project   // by their folder
	projectDir map[string]string     // by any folder in them
	configs    map[string]*config    // by any folder that they govern
	documents  map[string]table      // TOML and INI files, by path
	setups     map[string]setup      // by the folder of a test
	django     map[[2]string]setup
	holders    map[string][]string
	manifests  []string
	declaring  map[string][]*project
}

// New returns a resolver for one state of the repository.
func New(tree lang.Tree) lang.Resolver {
	return &resolver{
		tree:       tree,
		scopes:     map[scopeKey]*scope{},
		imports:    map[importKey]lang.Resolution{},
		modules:    map[[2]string]*module{},
		projects:   map[string]*project{},
		projectDir: map[string]string{},
		configs:    map[string]*config{},
		documents:  map[string]table{},
		setups:     map[string]setup{},
		django:     map[[2]string]setup{},
		declaring:  map[string][]*project{},
	}
}

type importKey struct {
	from *scope
	imp  lang.Import
}

func (r *resolver) Resolve(file string, head *lang.Head) *lang.Placement {
	placed := &lang.Placement{
		Project: r.projectOf(path.Dir(file)),
		Suite:   r.suite(file, head),
		Imports: make([]lang.Resolution, len(head.Imports)),
	}
	for i, imp := range head.Imports {
		key := importKey{r.scopeOf(path.Dir(file), isTestCode(file)), imp}
		found, ok := r.imports[key]
		if !ok {
			found = r.resolve(key.from, imp)
			r.imports[key] = found
		}
		placed.Imports[i] = found
	}
	return placed
}

func (r *resolver) resolve(from *scope, imp lang.Import) lang.Resolution {
	var out result
	switch imp.Kind {
	case lang.Children:
		r.addChildren(&out, from.dir, "")
	case lang.EntryPoints:
		r.addEntryPoints(&out, func(entryPoint) bool { return true })
	case lang.Pattern:
		r.addPattern(&out, from, imp.Spec)
	case lang.Mention:
		r.addMention(&out, from, imp.Spec)
	case lang.Program:
		r.addProgram(&out, from, imp)
	default:
		r.addImport(&out, from, imp.Spec, strings.TrimPrefix(imp.Name, "*"))
	}
	return out.Resolution
}

// A result is a Resolution that is being built, without duplicates.
type result struct {
	lang.Resolution
	// targets gives each one's place in Targets, by its form without Spare.
	targets map[lang.Target]int
	loads   map[string]bool
	// spare marks the targets that are added while it is set.
	spare bool
}

func (out *result) target(target lang.Target) {
	if out.targets == nil {
		out.targets = map[lang.Target]int{}
	}
	if at, ok := out.targets[target]; ok {
		out.Targets[at].Spare = out.Targets[at].Spare && out.spare
		return
	}
	out.targets[target] = len(out.Targets)
	target.Spare = out.spare
	out.Targets = append(out.Targets, target)
}

func (out *result) load(files ...string) {
	for _, file := range files {
		if out.loads == nil {
			out.loads = map[string]bool{}
		}
		if !out.loads[file] {
			out.loads[file] = true
			out.Loads = append(out.Loads, file)
		}
	}
}

func fileTargets(files []string) (targets []lang.Target) {
	for _, file := range files {
		targets = append(targets, lang.Target{File: file})
	}
	return targets
}
