package depmap

import (
	"cmp"
	"slices"
	"strings"

	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
)

// A Use is a symbol that uses another, or with no Symbol an import of its name.
type Use struct {
	File, Symbol string
	// Line is where the symbol starts, or the import stands.
	Line int
	// Depth is 1 for a direct use.
	Depth int
	// ByName is set if only a member's name shows the use, and another type has a method so named.
	ByName bool
}

// Symbols returns the names that a file declares, members as Type.name, sorted.
func (m *Map) Symbols(path string) (names []string) {
	if s := m.source(path); s.facts != "" {
		for _, symbol := range codec.Decode(s.facts).Symbols {
			if !strings.Contains(symbol.Name, "<") {
				names = append(names, symbol.Name)
			}
		}
	}
	return distinct(names)
}

// Offers reports whether a file has a name for others to take. That need not be a symbol of
// it: it may be passed on, or be a type that is erased.
func (m *Map) Offers(path, name string) bool {
	_, ok := m.exportsOf(path).names[name]
	return ok || slices.ContainsFunc(m.Dependents(path), func(user string) bool { return slices.Contains(m.Edge(user, path).Names, name) })
}

// Uses returns what uses a symbol of a file, up to a depth, which is 0 for no bound. The
// nearest come first. There are no types to go by, so a method is used by the code that
// writes its name, in the files that lead to the method's own.
func (m *Map) Uses(path, symbol string, depth int) (uses []Use) {
	w := useWalk{Map: m, path: path}
	id, ok := m.ix.Find(link.SymbolKey(path, symbol))
	if !ok {
		id, ok = m.ix.Find(link.Demand{File: path, Path: symbol}.Key())
	}
	if ok {
		w.seen.Add(id)
		for rim, ring := []index.ID{id}, 1; len(rim) > 0 && (depth == 0 || ring <= depth); ring++ {
			rim = w.step(rim)
			for _, id := range rim {
				uses = append(uses, Use{File: m.ix.Path(m.ix.Owner(id)), Symbol: m.ix.Label(id), Depth: ring, ByName: w.guessed.Has(id)})
			}
			// All that imports a file depends on its load, which says nothing of the symbol.
			rim = slices.DeleteFunc(rim, func(id index.ID) bool { return m.ix.Kind(id) == link.Load })
		}
	}
	// A load has no line, and repeats what its file's decorators and calls use.
	named := map[string]int{}
	for _, use := range slices.Backward(uses) {
		if use.Symbol != lang.LoadName {
			named[use.File] = use.Depth
		}
	}
	uses = slices.DeleteFunc(uses, func(use Use) bool { return use.Symbol == lang.LoadName && named[use.File] == use.Depth })
	m.addLines(uses)
	// The graph has no edge for a name that is imported and then unused, or used as a type.
	direct := map[string]bool{}
	for _, use := range uses {
		direct[use.File] = direct[use.File] || use.Depth == 1
	}
	takes := func(edge Edge) bool { return edge.Path == path && slices.Contains(edge.Names, symbol) }
	for _, user := range m.Dependents(path) {
		if !direct[user] && takes(*m.Edge(user, path)) {
			imports := m.Imports(user)
			uses = append(uses, Use{File: user, Line: imports[slices.IndexFunc(imports, takes)].Line, Depth: 1})
		}
	}
	slices.SortFunc(uses, func(a, b Use) int {
		return cmp.Or(cmp.Compare(a.Depth, b.Depth), strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), strings.Compare(a.Symbol, b.Symbol))
	})
	return uses
}

func (m *Map) addLines(uses []Use) {
	lines := map[string]map[string]int{}
	for i, use := range uses {
		if facts := m.source(use.File).facts; lines[use.File] == nil && facts != "" {
			lines[use.File] = map[string]int{}
			for _, symbol := range codec.Decode(facts).Symbols {
				lines[use.File][symbol.Name] = symbol.Line
			}
		}
		uses[i].Line = lines[use.File][use.Symbol]
	}
}

// A useWalk goes backwards through the graph, from a symbol of the file at path.
type useWalk struct {
	*Map
	path string
	// guessed marks the nodes that are reached through a name which several methods have.
	seen, guessed index.Set
	// near marks the files that lead to path. It is filled in on demand.
	near map[string]bool
}

// step returns the symbols and loads that name any of some symbols, and were not met before.
func (w *useWalk) step(symbols []index.ID) (users []index.ID) {
	type visit struct {
		id index.ID
		// byMember is set if only the name of a member leads here.
		byMember bool
	}
	var stack []visit
	for _, id := range symbols {
		stack = append(stack, visit{id: id})
	}
	for ix := w.ix; len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		isGuess := w.guessed.Has(at.id) || ix.Kind(at.id).IsEnabler() && len(ix.Out(at.id)) > 1
		for _, from := range ix.In(at.id) {
			met := w.seen.Has(from)
			switch kind, isGate := ix.Kind(from), ix.Kind(at.id).IsGate(); {
			case isGate && (kind == link.Member || w.isProperty(from, at.id)):
				if w.seen.Add(from) {
					stack = append(stack, visit{from, true})
				}
			case isGate:
			case kind == link.Symbol || kind == link.Load:
				// A file's load reaches what it decorates, which is no use of that.
				isOwnLoad := kind == link.Load && ix.Owner(from) == ix.Owner(at.id)
				if !isOwnLoad && ix.Owner(from) != store.NoFile && (!at.byMember || w.isNear(ix.Path(ix.Owner(from)))) && w.seen.Add(from) {
					users = append(users, from)
				}
			// A module that is handed around gives access to all its names, and uses none.
			case kind == link.Name && ix.Label(from) != "", kind == link.Hub, kind.IsGate() && ix.Kind(at.id) == link.Symbol:
				if w.seen.Add(from) {
					stack = append(stack, visit{from, at.byMember})
				}
			}
			if isGuess && !met && w.seen.Has(from) {
				w.guessed.Add(from)
			}
		}
	}
	return users
}

// isProperty reports whether an enabler is the reading of the property behind a gate.
func (w *useWalk) isProperty(enabler, gate index.ID) bool {
	f := w.ix.Facts(w.ix.Path(w.ix.Owner(gate)))
	return w.ix.Kind(enabler) == link.Pattern && slices.ContainsFunc(w.ix.Out(gate), func(symbol index.ID) bool {
		return w.ix.Key(enabler) == link.PropertyKey(f.Language, w.ix.Label(symbol))
	})
}

func (w *useWalk) isNear(path string) bool {
	if w.near == nil {
		// In a space, a type and its methods may be in different files.
		start := []string{w.path}
		if place := w.source(w.path).place; place.Space != "" {
			start = slices.Concat(start, w.units().files[place.Space], w.units().files[place.Unit])
		}
		w.near = map[string]bool{}
		for _, path := range slices.Concat(append(Rings(start, 0, w.Dependents), start)...) {
			w.near[path] = true
		}
	}
	// A test gets its values from fixtures, which it does not import.
	return w.near[path] || w.takesFixtures(path)
}

func (w *useWalk) takesFixtures(path string) bool {
	suite := w.source(path).place.Suite
	return suite != nil && slices.ContainsFunc(suite.Loads, func(t lang.Target) bool { return w.near[t.File] })
}
