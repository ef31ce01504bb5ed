// Package resolve places JavaScript and TypeScript files in their repository:
// what each import stands for, and which runner collects a file's tests.
//
// Node, TypeScript, Vite and Jest each resolve in their own way, and one file
// may be loaded by several of them. An import therefore stands for all that any
// of them could find. Settings are read, never run, and only those of the
// folders above a file.
package resolve

import (
	"path"
	"slices"

	"winnow/internal/lang"
	"winnow/internal/lang/js/resolve/static"
)

type resolver struct {
	tree   lang.Tree
	reader *static.Reader

	// These remember answers, by folder or by file.
	manifests map[string]*manifest
	tsconfigs map[string]*tsconfig
	compilers map[string][]*tsconfig
	scopes    map[string]*scope
	settings  map[[2]string]static.Settings
	probed    map[string][]string
	sources   map[string][]string
	modules   map[request]lang.Resolution

	// strict is set on a copy that makes no guesses. Its probed is probedStrictly.
	strict         bool
	probedStrictly map[string][]string

	// These cover the whole repository, and are built on first use.
	packageDirs map[string][]string
	commands    map[string][]command
}

// A request is an import and the folder that it is made from.
type request struct {
	dir string
	lang.Import
}

// New returns a resolver for one state of the repository.
func New(tree lang.Tree) lang.Resolver {
	r := &resolver{
		tree:      tree,
		manifests: map[string]*manifest{},
		tsconfigs: map[string]*tsconfig{},
		compilers: map[string][]*tsconfig{},
		scopes:    map[string]*scope{},
		settings:  map[[2]string]static.Settings{},
		probed:    map[string][]string{},
		sources:   map[string][]string{},
		modules:   map[request]lang.Resolution{},

		probedStrictly: map[string][]string{},
	}
	r.reader = static.NewReader(tree.Read, r.settingsImport)
	return r
}

// Resolve implements lang.Resolver.
func (r *resolver) Resolve(file string, head *lang.Head) *lang.Placement {
	dir := path.Dir(file)
	placement := &lang.Placement{
		Project: r.project(dir),
		Imports: make([]lang.Resolution, len(head.Imports)),
		Suite:   r.suite(file, head),
	}
	for i, imp := range head.Imports {
		switch imp.Kind {
		case lang.Module, lang.Types:
			placement.Imports[i] = r.module(dir, imp)
		case lang.Pattern:
			placement.Imports[i] = r.pattern(dir, imp)
		case lang.Mention:
			placement.Imports[i].Targets = targets(r.mention(file, imp.Spec))
		case lang.Program:
			placement.Imports[i] = r.program(dir, imp)
		case lang.Mock:
			placement.Imports[i].Targets = targets(r.mock(dir, imp.Spec))
		}
	}
	return placement
}

// settingsImport resolves an import of a settings file. Aliases play no part,
// since they are what is being read.
func (r *resolver) settingsImport(from, spec string) string {
	if name, _ := splitPackage(spec); isProvided(name) {
		return "" // the evaluator knows the runners' own functions
	}
	s := r.fileSearch(path.Dir(from), &scope{})
	s.run(spec)
	if at := slices.IndexFunc(s.files, isRunnable); at >= 0 && !s.guessed {
		return s.files[at]
	}
	return ""
}

func (r *resolver) load(file, cwd string) static.Settings {
	return remember(r.settings, [2]string{file, cwd}, func() static.Settings { return r.reader.Load(file, cwd) })
}

func remember[K comparable, V any](known map[K]V, key K, compute func() V) V {
	value, ok := known[key]
	if !ok {
		value = compute()
		known[key] = value
	}
	return value
}

// targets returns the files as modules, sorted and without repeats.
func targets(files []string) []lang.Target {
	var list []lang.Target
	for _, file := range distinct(files) {
		list = append(list, lang.Target{File: file})
	}
	return list
}

func distinct(files []string) []string {
	if len(files) < 2 {
		return files
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}
