package depmap

import (
	"slices"
	"strings"

	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
)

// This file turns the import of a space, such as a Go package, into edges to its files.

// spaceUses holds the names that a file uses, from each import and from its own space.
type spaceUses struct {
	imported map[lang.Import][]string
	own      []string
}

func (u *spaceUses) from(imp lang.Import) []string {
	if u == nil {
		return nil
	}
	return u.imported[imp]
}

func (m *Map) usesOf(s *source) *spaceUses {
	f := codec.Decode(s.facts)
	uses := &spaceUses{imported: make(map[lang.Import][]string, len(f.Imports))}
	type use struct {
		from int32
		name string
	}
	seen := map[use]struct{}{}
	for at := range f.Symbols {
		for _, ref := range f.Symbols[at].Refs {
			switch ref.Kind {
			case lang.Scoped:
				seen[use{-1, ref.Name}] = struct{}{}
			case lang.Imported:
				seen[use{ref.Index, ref.Name}] = struct{}{}
			}
		}
	}
	for u := range seen {
		if u.from < 0 {
			uses.own = append(uses.own, u.name)
		} else {
			uses.imported[f.Imports[u.from]] = append(uses.imported[f.Imports[u.from]], u.name)
		}
	}
	// The sets have no order, and the edges must have one.
	slices.Sort(uses.own)
	for _, names := range uses.imported {
		slices.Sort(names)
	}
	return uses
}

func (m *Map) addSpace(list *edgeList, s *source, edge Edge, space string, names []string) {
	if m.addDeclarers(list, s, edge, space, names) {
		return
	}
	edge.Reason = WholePackage
	for _, edge.Path = range m.units()[space] {
		list.add(edge)
	}
}

// addDeclarers adds the files that declare some names, and reports whether there are any.
func (m *Map) addDeclarers(list *edgeList, s *source, edge Edge, space string, names []string) (found bool) {
	var files []index.FileID
	for _, name := range names {
		hub, ok := m.ix.Find(link.SpaceNameKey(space, name))
		if !ok {
			continue
		}
		files = m.ix.Declarers(files[:0], hub)
		for _, file := range m.visible(s, space, files) {
			edge.Path, found = m.ix.Path(file), true
			list.add(edge, name)
		}
	}
	return found
}

// visible returns those of a name's declarers that a file may mean, sorted by path.
func (m *Map) visible(s *source, space string, files []index.FileID) []index.FileID {
	// One that declares the name itself does not use another platform's.
	if slices.ContainsFunc(files, func(file index.FileID) bool { return m.ix.Path(file) == s.path }) {
		return nil
	}
	// What a package's tests declare is there for those tests alone.
	files = slices.DeleteFunc(files, func(file index.FileID) bool {
		unit := m.ix.File(file).Unit
		return unit != space && unit != s.place.Unit
	})
	slices.SortFunc(files, func(a, b index.FileID) int { return strings.Compare(m.ix.Path(a), m.ix.Path(b)) })
	return files
}

func (m *Map) findUnits() map[string][]string {
	units := map[string][]string{}
	for _, path := range m.Files(".") {
		if id, ok := m.ix.FindFile(path); ok {
			unit := m.ix.File(id).Unit
			units[unit] = append(units[unit], path)
		}
	}
	return units
}
