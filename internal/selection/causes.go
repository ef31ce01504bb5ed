package selection

import (
	"cmp"
	"maps"
	"slices"

	"winnow/internal/index"
	"winnow/internal/index/link"
)

// A Cause is one part of a change, with the tests that reach it.
type Cause struct {
	// File is the changed file. Symbol is empty if the change is not to one symbol.
	File, Symbol string
	// Line and EndLine are 0 if the symbol is gone.
	Line, EndLine int
	// Tests holds each test as this part alone would select it.
	Tests map[index.ID]*Test
}

// maxCauses bounds the walks for one change. Beyond it, the symbols of a file
// are one cause, and files beyond it are left out.
const maxCauses = 128

// Causes takes a change apart, and returns the parts that some tests may reach.
func (s *Selection) Causes(of []index.ID) (causes []Cause) {
	if s.named == nil {
		return nil
	}
	reachable := s.reachable(of)
	parts := s.parts(reachable, func(from *origin) origin { return *from })
	if len(parts) > maxCauses {
		parts = s.parts(reachable, func(from *origin) origin { return origin{source: from.source, strategy: DataFile} })
	}
	order := slices.SortedFunc(maps.Keys(parts), func(a, b origin) int {
		return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.label, b.label), cmp.Compare(a.strategy, b.strategy))
	})
	for _, from := range order[:min(len(order), maxCauses)] {
		w, cause := parts[from], Cause{File: from.source, Tests: map[index.ID]*Test{}}
		for _, test := range s.follow(w, func(*Test) bool { return true }) {
			alone := *test
			s.rate(&alone, w)
			cause.Tests[test.ID] = &alone
		}
		if from.strategy == SymbolGraph {
			cause.Symbol = from.label
			s.locate(&cause, w)
		}
		causes = append(causes, cause)
	}
	return causes
}

// parts returns a walk for each group of the seeds that are among some nodes.
func (s *Selection) parts(among index.Set, group func(*origin) origin) map[origin]*walk {
	parts := map[origin]*walk{}
	for _, whole := range []*walk{s.named, s.guessed} {
		for id, from := range whole.seeds {
			if !among.Has(id) {
				continue
			}
			key := group(from)
			if parts[key] == nil {
				parts[key] = newWalk(s.ix.Graph, whole.newUses)
			}
			parts[key].seed(id, from)
		}
	}
	return parts
}

// reachable returns all that some nodes depend on, as if every gate were open.
func (s *Selection) reachable(from []index.ID) (seen index.Set) {
	queue := slices.Clone(from)
	for _, id := range queue {
		seen.Add(id)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, to := range s.ix.Out(queue[0]) {
			if seen.Add(to) {
				queue = append(queue, to)
			}
		}
	}
	return seen
}

func (s *Selection) locate(cause *Cause, w *walk) {
	for id := range w.seeds {
		if w.Kind(id) != link.Symbol || w.Key(id) != link.SymbolKey(cause.File, w.Label(id)) {
			continue
		}
		for _, symbol := range s.ix.Facts(cause.File).Symbols {
			if symbol.Name == w.Label(id) && index.Describe(cause.File, link.Symbol, symbol.Name) == cause.Symbol {
				cause.Line, cause.EndLine = symbol.Line, symbol.EndLine
			}
		}
	}
}
