package selection

import (
	"cmp"
	"maps"
	"slices"

	"winnow/internal/footprint"
	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/lang/languages"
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
	s.addRan(&reachable, of)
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
		s.noteRan(&cause, w)
		if from.strategy == SymbolGraph {
			cause.Symbol = from.label
			s.locate(&cause, w)
		}
		causes = append(causes, cause)
	}
	return causes
}

// addRan adds the seeds that some tests were seen to run, which the graph may not know.
func (s *Selection) addRan(seeds *index.Set, tests []index.ID) {
	if s.opts.Learned == nil {
		return
	}
	var works index.Set
	for _, id := range tests {
		test := s.Find(s.ix.Path(s.ix.Owner(id)), s.ix.Label(id))
		for _, print := range s.opts.Learned.Set.Tests[test.prints[0]:test.prints[1]] {
			for _, work := range print.Works {
				works.Add(index.ID(work))
			}
		}
	}
	for id := range s.named.seeds {
		if s.symbol(id) == nil {
			continue
		}
		for work := range s.opts.Learned.Set.Having(footprint.Ran(s.ix.Path(s.ix.Owner(id)), s.ix.Label(id))) {
			if works.Has(index.ID(work)) {
				seeds.Add(id)
			}
		}
	}
}

// noteRan sets Seen and Ran for the tests of a cause, and adds those that only a
// footprint ties to it. Stale footprints serve too: they only shift the blame.
func (s *Selection) noteRan(cause *Cause, part *walk) {
	if s.opts.Learned == nil {
		return
	}
	e := s.newEvidence()
	e.addSeeds(s.firm(part.seeds), false)
	if at := slices.IndexFunc(s.Changes, func(change index.FileDiff) bool { return change.Path == cause.File }); at >= 0 && !languages.IsSource(cause.File) {
		e.addFile(&s.Changes[at])
	}
	for i := range s.Tests {
		test := &s.Tests[i]
		var works []footprint.WorkID
		for _, print := range e.set.Tests[test.prints[0]:test.prints[1]] {
			works = append(works, print.Works...)
		}
		c := e.of(works)
		if cause.Tests[test.ID] == nil && c != nil && !c.weak {
			cause.Tests[test.ID] = &Test{ID: test.ID, File: test.File, Name: test.Name, Selected: true, Source: cause.File, Strategy: Footprint, Hops: 2}
		}
		if alone := cause.Tests[test.ID]; alone != nil && works != nil && e.tests[test.ID] == nil {
			alone.Seen, alone.Ran = true, c != nil
		}
	}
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
