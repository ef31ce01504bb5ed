package depmap

import (
	"slices"
	"strings"
)

// users holds the edges backwards. Those of a file in a space are costly, so they
// are added only when a space that it imports or shares is asked about.
type users struct {
	of map[string][]string
	// waiting holds such files by space, and added marks those that are in of.
	waiting map[string][]string
	added   map[string]bool
}

func (m *Map) findUsers() *users {
	u := &users{of: map[string][]string{}, waiting: map[string][]string{}, added: map[string]bool{}}
	var now []string
	for _, path := range m.Files(".") {
		s := m.source(path)
		canWait := s.place.Space != "" && m.ix.ToldImports(path) == nil
		for _, resolved := range s.place.Imports {
			for _, target := range resolved.Targets {
				if canWait = canWait && target.Space != ""; canWait {
					u.waiting[target.Space] = append(u.waiting[target.Space], path)
				}
			}
		}
		if canWait {
			for _, space := range append([]string{s.place.Space}, s.place.Sees...) {
				u.waiting[space] = append(u.waiting[space], path)
			}
		} else {
			now = append(now, path)
		}
	}
	m.addUsers(u, now)
	return u
}

func (m *Map) addUsers(u *users, paths []string) {
	m.Load(paths)
	for _, path := range paths {
		if !u.added[path] {
			u.added[path] = true
			for _, edge := range m.Edges(path) {
				u.of[edge.Path] = append(u.of[edge.Path], path)
			}
		}
	}
}

// Dependents returns the files that have an edge to a file, sorted.
func (m *Map) Dependents(path string) []string {
	u := m.users()
	if space := m.source(path).place.Space; u.waiting[space] != nil {
		m.addUsers(u, u.waiting[space])
		delete(u.waiting, space)
	}
	slices.Sort(u.of[path])
	return u.of[path]
}

// Dependencies returns the files that a file has an edge to, sorted.
func (m *Map) Dependencies(path string) (paths []string) {
	for _, edge := range m.Edges(path) {
		paths = append(paths, edge.Path)
	}
	return paths
}

// Edge returns the edge between two files, or nil.
func (m *Map) Edge(from, to string) *Edge {
	edges := m.Edges(from)
	if at, ok := slices.BinarySearchFunc(edges, to, func(edge Edge, path string) int { return strings.Compare(edge.Path, path) }); ok {
		return &edges[at]
	}
	return nil
}

// Rings returns the files that are one step from some others, then two, and so on up to
// a depth, which is 0 for no bound. Each ring is sorted, and no file is in two.
func Rings(start []string, depth int, step func(path string) []string) (rings [][]string) {
	seen := map[string]bool{}
	for _, path := range start {
		seen[path] = true
	}
	for rim := start; depth == 0 || len(rings) < depth; rim = rings[len(rings)-1] {
		var ring []string
		for _, path := range rim {
			for _, other := range step(path) {
				if !seen[other] {
					seen[other], ring = true, append(ring, other)
				}
			}
		}
		if ring == nil {
			break
		}
		slices.Sort(ring)
		rings = append(rings, ring)
	}
	return rings
}
