package depmap

import (
	"slices"

	"winnow/internal/lang"
	"winnow/internal/lang/codec"
)

// An origin is a name in a file, or with lang.Star the whole of it.
type origin struct{ file, name string }

// exports is what other files can take from one.
type exports struct {
	// names holds where each name comes from, and nothing for one that is defined here.
	names map[string][]origin
	// stars lists the files of which all names are passed on.
	stars []string
	// starred holds the files behind stars that have each name. It is filled in on demand.
	starred map[string][]origin
}

func passesOn(site lang.Site) bool {
	return slices.ContainsFunc(site.Names, func(taken lang.Taken) bool { return taken.Export != "" })
}

func (m *Map) exportsOf(path string) *exports {
	s := m.source(path)
	if s.exports != nil {
		return s.exports
	}
	e := &exports{names: map[string][]origin{}}
	if s.exports = e; s.facts != "" {
		for _, binding := range codec.Decode(s.facts).Bindings {
			e.names[binding.Name] = nil
		}
	}
	for at, site := range s.sites {
		for _, file := range filesOf(s.place.Imports[at]) {
			for _, taken := range site.Names {
				if taken.Export == lang.Star {
					e.stars = append(e.stars, file)
				} else if taken.Export != "" {
					e.names[taken.Export] = append(e.names[taken.Export], origin{file, taken.Name})
				}
			}
		}
	}
	return e
}

// behindStars returns where a barrel's stars find a name. All names are found at
// once, or a wide barrel would cost its width for each.
func (m *Map) behindStars(e *exports, name string) []origin {
	if e.starred != nil {
		return e.starred[name]
	}
	e.starred = map[string][]origin{}
	seen := map[string]bool{}
	for queue := slices.Clone(e.stars); len(queue) > 0; queue = queue[1:] {
		if file := queue[0]; !seen[file] {
			seen[file] = true
			inner := m.exportsOf(file)
			for name := range inner.names {
				// The nearest hides the others, and a star leaves the default out.
				if e.starred[name] == nil && name != "default" {
					e.starred[name] = []origin{{file, name}}
				}
			}
			queue = append(queue, inner.stars...)
		}
	}
	return e.starred[name]
}

// follow returns where a name is defined, or the last file that passes it on.
func (m *Map) follow(start origin) (ends []origin) {
	seen := map[origin]bool{}
	for queue := []origin{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if seen[at] {
			continue
		}
		seen[at] = true
		var next []origin
		if at.name != lang.Star && slices.ContainsFunc(m.source(at.file).sites, passesOn) {
			e := m.exportsOf(at.file)
			if origins, bound := e.names[at.name]; bound {
				next = origins
			} else {
				next = m.behindStars(e, at.name)
			}
		}
		if queue = append(queue, next...); next == nil {
			ends = append(ends, at)
		}
	}
	return ends
}

// addFollowed adds the files that define the names which an import takes from a barrel.
func (m *Map) addFollowed(list *edgeList, edge Edge, names []lang.Taken) {
	if edge.Barrel = edge.Path; edge.Reason == Static {
		edge.Reason = ViaBarrel
	}
	for _, taken := range names {
		for _, end := range m.follow(origin{edge.Barrel, taken.Name}) {
			if edge.Path = end.file; end.file != edge.Barrel {
				list.add(edge, end.name)
			}
		}
	}
}

// A Barrel is a file that passes on what others export.
type Barrel struct {
	Path string
	// Sources lists the files of the project that it passes on from, sorted.
	Sources []string
	// Names counts the names that it lists, and Stars the modules that it passes on whole.
	Names, Stars int
	// Importers counts the files that import it.
	Importers int
}

// Barrels returns those among some files.
func (m *Map) Barrels(paths []string) (barrels []Barrel) {
	for _, path := range paths {
		s, barrel := m.source(path), Barrel{Path: path}
		for at, site := range s.sites {
			if passesOn(site) {
				barrel.Sources = append(barrel.Sources, filesOf(s.place.Imports[at])...)
			}
			for _, taken := range site.Names {
				if taken.Export == lang.Star {
					barrel.Stars++
				} else if taken.Export != "" {
					barrel.Names++
				}
			}
		}
		if barrel.Names+barrel.Stars == 0 {
			continue
		}
		for _, user := range m.Dependents(path) {
			if m.Edge(user, path).IsWritten() {
				barrel.Importers++
			}
		}
		barrel.Sources = distinct(barrel.Sources)
		barrels = append(barrels, barrel)
	}
	return barrels
}
