package depmap

import (
	"maps"
	"slices"
	"strings"

	"winnow/internal/index/link"
	"winnow/internal/lang"
)

// This file finds the edges of a file in a Flat language, where most need no import.

// addNamed adds the files that declare the names which a file uses. A name in a space
// that a statement brings into sight has that statement's line.
func (m *Map) addNamed(list *edgeList, uses *spaceUses) {
	s := uses.source
	inSight := map[string]Edge{}
	for at, site := range slices.Backward(s.sites) {
		edge := Edge{Raw: site.Spec, Line: site.Line, Flags: site.Flags, Reason: reasonOf(site.Flags)}
		for _, target := range s.place.Imports[at].Targets {
			if target.Space == "" {
				continue
			}
			names := takenBy(site)
			if len(names) == 0 || slices.Contains(names, lang.Star) {
				inSight[target.Space], names = edge, uses.imported[site.Import]
			}
			if target.File != "" && m.declares(target.File, target.Space, names) {
				break
			}
			m.addDeclarers(list, uses, edge, target.Space, names)
		}
	}
	own := Edge{Own: true, Reason: SamePackage}
	for _, space := range append([]string{s.place.Space}, s.place.Sees...) {
		edge, imported := inSight[space]
		if !imported {
			edge = own
		}
		m.addDeclarers(list, uses, edge, space, uses.own)
	}
	// A qualified name needs no statement.
	for _, imp := range slices.SortedFunc(maps.Keys(uses.imported), func(a, b lang.Import) int { return strings.Compare(a.Spec, b.Spec) }) {
		if !slices.ContainsFunc(s.sites, func(site lang.Site) bool { return site.Import == imp }) {
			for _, name := range uses.imported[imp] {
				m.addQualified(list, uses, s.spaces[imp], name)
			}
		}
	}
}

func (m *Map) addQualified(list *edgeList, uses *spaceUses, targets []lang.Target, name string) {
	edge := Edge{Own: true, Reason: SamePackage}
	for _, target := range targets {
		if target.File != "" && m.declares(target.File, target.Space, []string{name}) {
			edge.Path = target.File
			list.add(edge, name)
			return
		}
		m.addDeclarers(list, uses, edge, target.Space, []string{name})
	}
}

// declares reports whether a file declares each of some names in a space.
func (m *Map) declares(path, space string, names []string) bool {
	file, _ := m.ix.FindFile(path)
	return !slices.ContainsFunc(names, func(name string) bool {
		hub, ok := m.ix.Find(link.SpaceNameKey(space, name))
		return !ok || !slices.Contains(m.ix.Declarers(nil, hub), file)
	})
}
