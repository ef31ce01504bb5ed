package selection

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"winnow/internal/footprint"
	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
)

// This file finds the recorded works that a change touches.
//
// A changed body touches the works that ran it. Anything else is followed
// backwards through the graph as far as the functions that use it, and touches
// the works that ran one of those.

// A clue says how a change touches a work or a test.
type clue struct {
	from *origin
	// deed completes "it ...".
	deed string
	// via is that of a lead.
	via string
	// weak is set if the way leads through a gate or a guess. It then counts only
	// for tests that the graph selects too.
	weak bool
}

// evidence is what some seeds touch.
type evidence struct {
	*Selection
	set *footprint.Set
	// works has an entry for each of the set's, and tests holds those that the graph
	// leads to with no function between.
	works []*clue
	tests map[index.ID]*clue
	// doubts holds what tests may rely on without having been seen to run it.
	doubts []*doubt
	// beyondBodies is set once anything but a body is followed.
	beyondBodies bool

	// followed holds the nodes that were followed or asked about, weakly and not.
	followed, asked [2]index.Set
	queue           []lead
}

// A lead is a node whose value may differ.
type lead struct {
	id   index.ID
	from *origin
	weak bool
	// via says how it came to concern the loading of a file, if it does.
	via string
}

// A doubt is some seeds for which the graph decides, for the tests that share a
// work that has the mark, or whose recorder did not watch the file.
type doubt struct {
	seeds map[index.ID]*origin
	works []footprint.WorkID
	file  string
	// why completes "its footprint does not apply, since ...".
	why string
}

func (s *Selection) newEvidence() *evidence {
	set := s.opts.Learned.Set
	return &evidence{Selection: s, set: set, works: make([]*clue, len(set.Works)), tests: map[index.ID]*clue{}}
}

func (l lead) aside() string {
	if l.via == "" {
		return ""
	}
	return " (" + l.via + ")"
}

func strength(weak bool) int {
	if weak {
		return 1
	}
	return 0
}

// addSeeds follows seeds, in an order that does not depend on how nodes are numbered.
func (e *evidence) addSeeds(seeds map[index.ID]*origin, weak bool) {
	for _, id := range slices.SortedFunc(maps.Keys(seeds), e.byKey) {
		l, depth := lead{id: id, from: seeds[id], weak: weak}, e.depths[id]
		if l.from.strategy != SymbolGraph || e.named.twice.Has(id) {
			// The code that names a data file or a package need not have changed itself.
			if symbol := e.symbol(id); symbol == nil || !symbol.IsSealed() || symbol.Header > 0 {
				depth = index.Whole
			} else if l.from.strategy != SymbolGraph {
				depth = index.Body
			}
		}
		switch depth {
		case index.Whole:
			e.follow(l)
		case index.Manner:
			e.ask(l, true)
			e.followName(l)
		case index.Body:
			e.ask(l, true)
		}
	}
	e.drain()
}

func (e *evidence) byKey(a, b index.ID) int { return cmp.Compare(e.ix.Key(a), e.ix.Key(b)) }

// followName follows the uses of a method's name.
func (e *evidence) followName(method lead) {
	assigned := link.PropertyKey(e.ix.Facts(e.ix.Path(e.ix.Owner(method.id))).Language, e.ix.Label(method.id))
	for _, gate := range e.ix.In(method.id) {
		if !e.ix.Kind(gate).IsGate() {
			// The language itself calls it.
			e.follow(lead{id: gate, from: method.from, weak: true})
			continue
		}
		for _, name := range e.ix.In(gate) {
			if e.ix.Kind(name) == link.Member {
				e.follow(lead{id: name, from: method.from, weak: true})
			}
		}
	}
	if id, ok := e.ix.Find(assigned); ok {
		e.follow(lead{id: id, from: method.from, weak: true})
	}
}

// firm returns some seeds without the guesses at who reads a file whose readers were recorded.
func (s *Selection) firm(seeds map[index.ID]*origin) map[index.ID]*origin {
	seeds = maps.Clone(seeds)
	maps.DeleteFunc(seeds, func(_ index.ID, from *origin) bool { return s.seenRead[from] })
	return seeds
}

// addFile notes the works that read a changed file, or its folder.
func (e *evidence) addFile(change *index.FileDiff) {
	from := &origin{change.Path, path.Base(change.Path), DataFile}
	marks := []footprint.Mark{footprint.Read(change.Path)}
	for _, alias := range e.ix.Tree().Aliases(change.Path) {
		marks = append(marks, footprint.Read(alias))
	}
	// A folder's entries differ if the file, or a folder on the way to it, came or went.
	for entry, differs := change.Path, change.Added || change.Deleted; differs && entry != "."; {
		entry = path.Dir(entry)
		marks = append(marks, footprint.Listed(entry))
		if differs = e.ix.Tree().IsDir(entry) != e.diff.Base.IsDir(entry); differs {
			marks = append(marks, footprint.Read(entry))
		}
	}
	d := &doubt{seeds: map[index.ID]*origin{}, why: from.label + " may be read once for many tests"}
	for _, mark := range marks {
		deed := "read " + from.label
		if mark[:1] == footprint.Listed("") {
			deed = "listed the folder of " + from.label
		}
		d.works = append(d.works, e.touch(mark, &clue{from: from, deed: deed})...)
	}
	if len(d.works) > 0 {
		for id, seed := range e.named.seeds {
			if seed.source == change.Path || e.seenRead[seed] {
				d.seeds[id] = seed
			}
		}
		e.doubts = append(e.doubts, d)
	}
	e.drain()
}

// addGone notes the works that ran a changed symbol, which may no longer have a node.
func (e *evidence) addGone(change *index.FileDiff) {
	e.beyondBodies = e.beyondBodies || change.Added || change.Deleted
	for _, name := range change.Symbols {
		if id, ok := e.ix.Find(link.SymbolKey(change.Path, name)); !ok || e.symbol(id) == nil {
			e.beyondBodies = true
		}
		e.touch(footprint.Ran(change.Path, name), &clue{from: &origin{change.Path, name, SymbolGraph}, deed: "ran " + name})
	}
	e.drain()
}

// addScripts notes the works whose child processes ran a script that reaches the change.
func (e *evidence) addScripts() {
	for mark := range e.set.Starting(footprint.Runs("")) {
		script, _ := mark.Symbol()
		file, ok := e.ix.FindFile(script)
		if !ok {
			continue
		}
		if at := slices.IndexFunc(e.ix.Nodes(file), e.named.reached); at >= 0 {
			from := e.named.originOf(e.ix.Nodes(file)[at])
			e.touch(mark, &clue{from: from, deed: "started " + path.Base(script) + ", which may reach " + from.label})
		}
	}
	e.drain()
}

// touch gives a clue to the works that have a mark, and returns them.
func (e *evidence) touch(mark footprint.Mark, c *clue) (works []footprint.WorkID) {
	for work := range e.set.Having(mark) {
		works = append(works, work)
		if old := e.works[work]; old != nil && (c.weak || !old.weak) {
			continue
		}
		e.works[work] = c
		if file := e.set.Works[work].Loading; file != "" {
			if load, ok := e.ix.Find(link.LoadKey(file)); ok {
				e.follow(lead{load, c.from, c.weak, "loading " + path.Base(file) + " " + c.deed})
			}
		}
	}
	return works
}

// ask notes the works that ran a symbol. If that is all that is done for it, the
// graph answers where a run of it may have gone unseen.
func (e *evidence) ask(l lead, final bool) {
	if final && (e.asked[0].Has(l.id) || !e.asked[strength(l.weak)].Add(l.id)) {
		return
	}
	file, name := e.ix.Path(e.ix.Owner(l.id)), e.ix.Label(l.id)
	shown := index.Describe(file, link.Symbol, name)
	c := &clue{from: l.from, deed: "ran " + shown, weak: l.weak}
	if l.via != "" {
		c.deed += ", which depends on " + l.from.label + l.aside()
	} else if shown != l.from.label {
		c.deed += ", which uses " + l.from.label
	}
	d := &doubt{seeds: map[index.ID]*origin{l.id: l.from}, works: e.touch(footprint.Ran(file, name), c), why: shown + " may run once for many tests, or unseen"}
	if final {
		d.file = file
	}
	e.doubts = append(e.doubts, d)
}

func (e *evidence) follow(l lead) {
	if !e.followed[0].Has(l.id) && e.followed[strength(l.weak)].Add(l.id) {
		e.queue, e.beyondBodies = append(e.queue, l), true
	}
}

// drain goes backwards from the leads, and stops at each function.
func (e *evidence) drain() {
	for ; len(e.queue) > 0; e.queue = e.queue[1:] {
		l := e.queue[0]
		kind := e.ix.Kind(l.id)
		switch symbol := e.symbol(l.id); {
		case kind == link.Test:
			if old := e.tests[l.id]; old == nil || old.weak && !l.weak {
				e.tests[l.id] = &clue{from: l.from, deed: "depends on " + l.from.label + l.aside(), weak: l.weak, via: l.via}
			}
		case symbol != nil && !symbol.IsTitled():
			// A type has the lines of its methods, and a value those of the functions in it.
			e.ask(l, symbol.IsSealed())
		}
		for _, user := range slices.SortedFunc(slices.Values(e.ix.In(l.id)), e.byKey) {
			// Whatever can tell that a member has changed has its holder.
			if kind.IsGate() && e.ix.Kind(user).IsEnabler() {
				continue
			}
			next := lead{user, l.from, l.weak || kind.IsGate(), l.via}
			if next.via == "" && e.ix.Kind(user) == link.Load && kind != link.Load {
				next.via = "loading " + path.Base(e.ix.Path(e.ix.Owner(user))) + " uses " + cmp.Or(e.ix.Label(l.id), l.from.label)
			}
			if symbol := e.symbol(user); symbol != nil && symbol.IsSealed() && !e.isInHeader(l.id, user, symbol) {
				e.ask(next, true)
			} else {
				e.follow(next)
			}
		}
	}
}

func (e *evidence) isInHeader(used, user index.ID, symbol *lang.Symbol) bool {
	return symbol.Header > 0 && slices.Contains(e.ix.Header(e.ix.Facts(e.ix.Path(e.ix.Owner(user))), symbol), e.ix.Key(used))
}

// symbol returns the facts of a Symbol node, or nil for any other.
func (s *Selection) symbol(id index.ID) *lang.Symbol {
	file := s.ix.Owner(id)
	if s.ix.Kind(id) != link.Symbol || file == store.NoFile {
		return nil
	}
	if s.symbols[file] == nil {
		s.symbols[file] = map[string]*lang.Symbol{}
		facts := s.ix.Facts(s.ix.Path(file))
		for i := range facts.Symbols {
			s.symbols[file][facts.Symbols[i].Name] = &facts.Symbols[i]
		}
	}
	return s.symbols[file][s.ix.Label(id)]
}

// of returns the strongest clue for some works, or nil.
func (e *evidence) of(works []footprint.WorkID) (best *clue) {
	for _, work := range works {
		if c := e.works[work]; c != nil && !c.weak {
			return c
		} else if best == nil {
			best = c
		}
	}
	return best
}
