package index

import (
	"slices"
	"sync"

	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/filetree"
	"winnow/internal/lang/languages"
	"winnow/internal/parallel"
)

// A world is one state of the work tree, read on demand. It is for one goroutine.
type world struct {
	tree *filetree.Tree
	// facts is called only for claimed files of the tree.
	facts     func(path string) *lang.File
	files     map[string]*link.File
	resolvers map[*lang.Language]lang.Resolver
	// twin, if set, returns a world in which a file is the same, or nil.
	twin func(path string) *world
}

func newWorld(tree *filetree.Tree, facts func(string) *lang.File) *world {
	return &world{tree: tree, facts: facts, files: map[string]*link.File{}, resolvers: map[*lang.Language]lang.Resolver{}}
}

func (w *world) resolver(language *lang.Language) lang.Resolver {
	if w.resolvers[language] == nil {
		w.resolvers[language] = language.NewResolver(w.tree)
	}
	return w.resolvers[language]
}

func (w *world) place(path string, head *lang.Head) *lang.Placement {
	language, _ := languages.For(path)
	return w.resolver(language).Resolve(path, head)
}

// IsCode implements link.World.
func (w *world) IsCode(path string) bool { return languages.IsSource(path) && w.tree.IsFile(path) }

// File implements link.World.
func (w *world) File(path string) *link.File {
	f := w.Consult(path)
	if f != nil && f.Resolve != nil {
		f.Place, f.Resolve = w.place(path, &f.Head), nil
	}
	return f
}

// Consult implements link.World. Most of a file's imports have no part in what another
// asks of it, so where it can it resolves each only when that is needed.
func (w *world) Consult(path string) *link.File {
	if w.twin != nil && w.twin(path) != nil {
		return w.twin(path).Consult(path)
	}
	f, ok := w.files[path]
	if ok {
		return f
	}
	if language, _ := languages.For(path); language != nil && w.tree.IsFile(path) {
		f = &link.File{File: w.facts(path), Path: path, Language: language}
		head := f.Head
		if language.ImportsApart {
			head.Imports = nil
			f.Resolve = func(at int32) lang.Resolution {
				head.Imports = f.Imports[at : at+1]
				return w.place(path, &head).Imports[0]
			}
		}
		f.Place = w.place(path, &head)
	}
	w.files[path] = f
	return f
}

// load reads many files on every core, so that File has them at hand.
func (w *world) load(paths []string) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return w.files[path] != nil || !w.IsCode(path) })
	var placing sync.Mutex
	parallel.For(len(paths), func(_, i int) {
		language, _ := languages.For(paths[i])
		facts := w.facts(paths[i])
		placing.Lock()
		defer placing.Unlock()
		w.files[paths[i]] = &link.File{File: facts, Path: paths[i], Language: language, Place: w.place(paths[i], &facts.Head)}
	})
}

// describe fills in the parts of a record that come from linking.
func describe(record *store.File, f *link.File) {
	record.Place = store.Place{Project: f.Place.Project, Unit: f.Place.Unit, Constraint: f.Constraint}
	record.Placement, record.Outline = link.PlacementHash(f.Place), f.Outline()
	record.Flags = record.Flags&(store.Link|store.Input) | store.Claimed
	if f.Flags&lang.Broken != 0 {
		record.Flags |= store.Broken
	}
	if f.Flags&lang.Constrained != 0 {
		record.Flags |= store.Constrained
	}
	if slices.Contains(f.Imports, lang.Import{Spec: "C"}) {
		record.Flags |= store.Cgo
	}
	if suite := f.Place.Suite; suite != nil {
		record.Runner, record.Dir, record.Config = suite.Runner, suite.Dir, suite.Config
		if record.Flags |= store.Suite; !f.Language.Flat || IsTestFile(f) {
			record.Flags |= store.OnlyTests
		}
	}
}

// extract returns the facts of a claimed file. A link, or a file that could
// not be read, may hold anything.
func extract(path string, data []byte, opaque, hash bool) *lang.File {
	if opaque && languages.IsSource(path) {
		return lang.Unparsed()
	}
	return languages.Extract(path, data, hash)
}
