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
	*source
	imported map[lang.Import][]string
	own      []string
	called   []string
	// plain holds the names of its own space that stand anywhere but as a literal's key.
	plain map[string]bool
	// named holds the hubs of the names that were found, and ways the edge by which each unit is in reach.
	named map[index.ID]bool
	ways  map[string]Edge
}

func (m *Map) usesOf(s *source) *spaceUses {
	uses := &spaceUses{source: s, imported: map[lang.Import][]string{}, named: map[index.ID]bool{}, ways: map[string]Edge{}}
	if s.place.Space == "" {
		return uses
	}
	f := codec.Decode(s.facts)
	uses.called, uses.plain = f.Called, map[string]bool{}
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
				if ref.Use != lang.Keyed {
					uses.plain[ref.Name] = true
				}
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

func (m *Map) addSpace(list *edgeList, uses *spaceUses, edge Edge, space string, names []string) {
	if uses.ways[space] = edge; m.addDeclarers(list, uses, edge, space, names) {
		return
	}
	edge.Reason = WholePackage
	for _, edge.Path = range m.units().files[space] {
		list.add(edge)
	}
}

// addDeclarers adds the files that declare some names, and reports whether there are any.
func (m *Map) addDeclarers(list *edgeList, uses *spaceUses, edge Edge, space string, names []string) (found bool) {
	var files []index.FileID
	for _, name := range names {
		hub, ok := m.ix.Find(link.SpaceNameKey(space, name))
		if !ok {
			continue
		}
		files = m.ix.Declarers(files[:0], hub)
		// A type or a function cannot be a key, so this one is a field.
		if space == uses.place.Space && !uses.plain[name] && !slices.ContainsFunc(files, func(file index.FileID) bool { return m.declaresValue(file, name) }) {
			continue
		}
		uses.named[hub] = true
		for _, file := range m.visible(uses.source, space, files) {
			edge.Path, found = m.ix.Path(file), true
			list.add(edge, name)
		}
	}
	return found
}

func (m *Map) declaresValue(file index.FileID, name string) bool {
	return slices.ContainsFunc(codec.Decode(m.ix.Stored(file)).Symbols, func(s lang.Symbol) bool { return s.Name == name && s.Kind == lang.Value })
}

// visible returns those of a name's declarers that a file may mean, sorted by path.
func (m *Map) visible(s *source, space string, files []index.FileID) []index.FileID {
	// One that declares the name itself does not use another platform's.
	if slices.ContainsFunc(files, func(file index.FileID) bool { return m.ix.Path(file) == s.path }) {
		return nil
	}
	// What a package's tests declare is there for those tests alone.
	files = slices.DeleteFunc(files, func(file index.FileID) bool {
		unit := m.units().of[file]
		if s.spaces != nil {
			return unit != s.place.Unit && !slices.Contains(s.place.Needs, unit)
		}
		return unit != space && unit != s.place.Unit
	})
	slices.SortFunc(files, func(a, b index.FileID) int { return strings.Compare(m.ix.Path(a), m.ix.Path(b)) })
	return files
}

// addMethods adds the files with a method whose name the file calls, since a type's methods
// may be spread over its package. With no types to go by, the method's type must be one
// that the file names, or that is named by something it names.
func (m *Map) addMethods(list *edgeList, uses *spaceUses) {
	ix, unitOf := m.ix, m.units().of
	file, _ := ix.FindFile(uses.path)
	var members []index.ID
	for _, node := range ix.Nodes(file) {
		for _, to := range ix.Out(node) {
			if ix.Kind(to) == link.Member {
				members = append(members, to)
			}
		}
	}
	slices.Sort(members)
	isNamed := func(hub index.ID) bool { return uses.named[hub] }
	held := map[index.ID]bool{}
	isHeld := func(hub index.ID) bool {
		if _, known := held[hub]; !known && ix.Kind(hub) == link.Hub {
			held[hub] = isNamed(hub) || slices.ContainsFunc(ix.In(hub), func(user index.ID) bool {
				return ix.Kind(user) == link.Symbol && slices.ContainsFunc(ix.In(user), isNamed)
			})
		}
		return held[hub]
	}
	var found []Edge
	for _, member := range slices.Compact(members) {
		for _, gate := range ix.Out(member) {
			edge, inReach := uses.ways[unitOf[ix.Owner(gate)]]
			if !inReach {
				continue
			}
			method := ix.Label(ix.Out(gate)[0])
			if _, ok := slices.BinarySearch(uses.called, method[strings.LastIndexByte(method, '.')+1:]); ok && slices.ContainsFunc(ix.In(gate), isHeld) {
				edge.Path, edge.Reason, edge.Names = ix.Path(ix.Owner(gate)), MethodName, []string{method}
				found = append(found, edge)
			}
		}
	}
	slices.SortFunc(found, func(a, b Edge) int { return strings.Compare(a.Path, b.Path) })
	for _, edge := range found {
		list.add(edge, edge.Names...)
	}
}

// units holds the files of each unit, sorted, and the unit of each file.
type units struct {
	files map[string][]string
	of    []string
}

func (m *Map) findUnits() *units {
	u := &units{files: map[string][]string{}, of: make([]string, m.ix.Files())}
	for id := range m.ix.Files() {
		if f := m.ix.File(id); f.Unit != "" {
			u.of[id], u.files[f.Unit] = f.Unit, append(u.files[f.Unit], f.Path)
		}
	}
	for _, files := range u.files {
		slices.Sort(files)
	}
	return u
}
