// Package link turns the facts and the placement of a file into nodes and
// edges. An edge runs from what depends to what it depends on.
//
// A file's nodes are a function of that file and of the outlines that they
// point at, so the graph can be updated one file at a time. Names that cross
// files go through Name nodes, which the file that holds the name provides on
// demand.
package link

import (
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
	// Consult is File for a caller that reads the resolutions of imports only through Resolved.
	Consult(path string) *File
	// IsCode reports whether path is a claimed file that is not a document.
	IsCode(path string) bool
}

// A File is a claimed file in a World. It is safe for concurrent use.
type File struct {
	*lang.File
	Path     string
	Language *lang.Language
	Place    *lang.Placement
	// Resolve, if set, stands in for the Imports of Place. Such a file is for one goroutine.
	Resolve func(at int32) lang.Resolution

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

// Resolved returns what one of the file's imports stands for.
func (f *File) Resolved(at int32) lang.Resolution {
	if f.Resolve != nil {
		return f.Resolve(at)
	}
	return f.Place.Imports[at]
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
	out := make(digest, 0, 1024)
	ref := func(ref lang.Ref) {
		out.number(uint32(ref.Kind)<<8 | uint32(ref.Use))
		out.texts(ref.Name)
		switch ref.Kind {
		case lang.Local:
			out.texts(f.Symbols[ref.Index].Name)
		case lang.Imported:
			imp, resolved := f.Imports[ref.Index], &f.Place.Imports[ref.Index]
			out.number(uint32(imp.Kind))
			out.texts(imp.Spec, imp.Name)
			out.resolution(resolved)
			for _, target := range resolved.Targets {
				out.flag(target.Spare)
			}
		}
	}
	out.flag(f.Flags&lang.Broken != 0)
	if f.Language.Flat {
		for _, name := range slices.Sorted(maps.Keys(f.ready().members)) {
			for _, at := range f.members[name] {
				out.texts(f.Symbols[at].Name, f.Place.Space)
				out.number(uint32(f.Symbols[at].Kind))
			}
		}
	}
	for _, binding := range f.Bindings {
		out.texts(binding.Name)
		ref(binding.Ref)
	}
	for at := range f.Symbols {
		symbol := &f.Symbols[at]
		if f.Place.Space != "" || symbol.IsTitled() {
			continue
		}
		out.texts(symbol.Name, symbol.Owner, symbol.Title)
		out.number(uint32(symbol.Kind))
		out.number(uint32(symbol.Flags))
		for _, base := range symbol.Refs {
			if base.Use == lang.Extends || base.Kind == lang.Requests && symbol.Flags&lang.Fixture != 0 {
				ref(base)
			}
		}
	}
	return xxh3.Hash(out)
}
