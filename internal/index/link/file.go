// Package link turns the facts and the placement of a file into nodes and
// edges. An edge runs from what depends to what it depends on.
//
// A file's nodes are a function of that file and of the outlines that they
// point at, so the graph can be updated one file at a time. Names that cross
// files go through Name nodes, which the file that holds the name provides on
// demand.
package link

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
)

// A World is one state of a repository.
type World interface {
	// File returns a claimed file, or nil for any other path.
	File(path string) *File
	// IsCode reports whether path is a claimed file that is not a document.
	IsCode(path string) bool
}

// A File is a claimed file in a World. It is safe for concurrent use.
type File struct {
	*lang.File
	Path     string
	Language *lang.Language
	Place    *lang.Placement

	once     sync.Once
	scope    scope
	bindings map[string][]lang.Ref
	// members holds a type's symbols, or for a Flat language the file's own by their names.
	members map[string][]int32
}

func (f *File) ready() *File {
	f.once.Do(func() {
		f.scope = fileScope(f.Path)
		if f.Language.Flat {
			f.members = f.tops()
		}
		if f.Place.Space != "" {
			return
		}
		f.bindings, f.members = make(map[string][]lang.Ref, len(f.Bindings)), map[string][]int32{}
		for _, binding := range f.Bindings {
			f.bindings[binding.Name] = append(f.bindings[binding.Name], binding.Ref)
		}
		for at := range f.Symbols {
			if owner := f.Symbols[at].Owner; owner != "" {
				f.members[owner] = append(f.members[owner], int32(at))
			}
		}
	})
	return f
}

func (f *File) symbolKey(at int32) Key {
	if at == lang.LoadSymbol {
		return f.scope.key(Load, "")
	}
	return f.scope.key(Symbol, f.Symbols[at].Name)
}

// HolderKey returns the node that stands for having a value of the named type.
func (f *File) HolderKey(owner string) Key {
	if f.Place.Space != "" {
		return spaceScope(f.Place.Space).key(Hub, owner)
	}
	return SymbolKey(f.Path, owner)
}

// AmongTests reports whether the file is a test, or is written for tests.
func (f *File) AmongTests() bool {
	name := path.Base(f.Path)
	return f.Place.Suite != nil && (f.Flags&lang.HasTests == 0 || strings.Contains(name, "test") || strings.Contains(name, "spec")) ||
		name == "conftest.py" || lang.InTestFolder(f.Path)
}

// Outline hashes all that linking another file may read of this one.
func (f *File) Outline() uint64 {
	if f == nil {
		return 0
	}
	hash := xxh3.New()
	ref := func(ref lang.Ref) {
		_, _ = fmt.Fprint(hash, ref.Kind, ref.Use, ref.Name, 0)
		switch ref.Kind {
		case lang.Local:
			_, _ = hash.WriteString(f.Symbols[ref.Index].Name)
		case lang.Imported:
			_, _ = fmt.Fprint(hash, f.Imports[ref.Index], f.Place.Imports[ref.Index])
		}
	}
	_, _ = fmt.Fprint(hash, f.Flags&lang.Broken)
	if f.Language.Flat {
		for _, name := range slices.Sorted(maps.Keys(f.ready().members)) {
			for _, at := range f.members[name] {
				_, _ = fmt.Fprint(hash, f.Symbols[at].Name, f.Symbols[at].Kind, f.Place.Space)
			}
		}
	}
	for _, binding := range f.Bindings {
		_, _ = hash.WriteString(binding.Name)
		ref(binding.Ref)
	}
	for _, symbol := range f.Symbols {
		if f.Place.Space != "" || strings.HasPrefix(symbol.Name, lang.TitlePrefix) {
			continue
		}
		_, _ = fmt.Fprint(hash, symbol.Name, symbol.Kind, symbol.Flags, symbol.Owner, symbol.Title)
		for _, base := range symbol.Refs {
			if base.Use == lang.Extends || base.Kind == lang.Requests && symbol.Flags&lang.Fixture != 0 {
				ref(base)
			}
		}
	}
	return hash.Sum64()
}

// PlacementHash tells placements apart.
func PlacementHash(place *lang.Placement) uint64 {
	out := make([]byte, 0, 512)
	add := func(parts ...string) {
		for _, part := range parts {
			out = append(append(out, part...), 0)
		}
		out = append(out, 1)
	}
	flag := func(set bool) {
		if set {
			out = append(out, 2)
		}
		out = append(out, 3)
	}
	targets := func(list []lang.Target) {
		for _, t := range list {
			add(t.File, t.Space, t.Path, t.Under)
		}
		add()
	}
	add(place.Project, place.Space, place.Unit)
	add(place.Sees...)
	add(place.Needs...)
	for _, imp := range place.Imports {
		targets(imp.Targets)
		add(imp.Loads...)
		add(imp.Package)
		flag(imp.Standard)
		flag(imp.Unknown)
	}
	if suite := place.Suite; suite != nil {
		add(suite.Runner, suite.Dir, suite.Config)
		targets(suite.Loads)
		targets(suite.Uses)
		add(suite.Functions...)
		add(suite.Classes...)
		flag(suite.Doctests)
		flag(suite.TypeChecked)
		flag(suite.Remote)
	}
	return xxh3.Hash(out)
}
