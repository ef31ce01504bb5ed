package selection

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"winnow/internal/footprint"
	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
)

// This file narrows the graph's selection by footprints, and adds what the graph missed.

// Learned is a set of footprints, and what is known of how far they still hold.
type Learned struct {
	Set *footprint.Set
	// Stale, if set, returns positions in Set.Tests, beside those that say so
	// themselves. It is called only if a test may be spared, and may use the index.
	Stale func() index.Set
}

// IsStale reports whether a footprint can only add its test, and never take it away.
func (l *Learned) IsStale(at int) bool {
	return l.Set.Tests[at].Stale || l.Stale != nil && l.Stale().Has(index.ID(at))
}

// An Upheaval is a changed lock file or setting. Footprints of its language from
// before it say nothing of the tests under its folder.
type Upheaval struct {
	File, dir string
	language  *lang.Language
}

// Concerns reports whether the upheaval voids the footprints of a test file.
func (u Upheaval) Concerns(file string) bool {
	return lang.Within(file, u.dir) && u.language.Claim(file) != lang.NotMine
}

// A candidate is a footprint whose test the graph selects, and which has no clue so far.
type candidate struct {
	test *Test
	at   int
}

type narrowing struct {
	*evidence
	// clues holds what selects each footprint, and kept why the graph does.
	clues map[int]*clue
	kept  map[int]string
	// shared holds the works that any test may rely on.
	shared index.Set
}

func (s *Selection) narrow() {
	n := &narrowing{evidence: s.newEvidence(), clues: map[int]*clue{}, kept: map[int]string{}}
	n.addSeeds(s.firm(s.named.seeds), false)
	n.keepUnseenReaders()
	for i := range s.Changes {
		n.addGone(&s.Changes[i])
		n.addFile(&s.Changes[i])
	}
	n.addScripts()
	// Code that cannot be followed is seen to run what it runs, but not to read what it reads.
	guesses := map[index.ID]*origin{}
	for id, from := range s.guessed.seeds {
		if n.beyondBodies || s.evaluators[id] == nil {
			guesses[id] = from
		}
	}
	n.addSeeds(guesses, true)
	n.noteShared()
	for more := true; more; more = n.followHandovers() {
		n.settle(n.judge())
	}
	for i := range s.Tests {
		n.apply(&s.Tests[i])
	}
	s.Widened = slices.DeleteFunc(s.Widened, s.isSpent)
}

// pinTold keeps the tests that reach the change through an extractor's dependency,
// which may be on what no recorder sees.
func (s *Selection) pinTold() {
	w := newWalk(s.ix.Graph, s.diff.NewUses)
	for _, id := range s.named.order {
		if s.ix.IsTold(id) {
			w.seed(id, s.named.originOf(id))
		}
	}
	for _, test := range s.follow(w, func(test *Test) bool { return test.Selected }) {
		test.pinned = true
	}
}

// keepUnseenReaders keeps the tests that ran code with a pattern for a changed file, and
// were seen to read nothing in its folder. A library may have opened it where no recorder looks.
func (n *narrowing) keepUnseenReaders() {
	byFolder := map[string]map[index.ID]*origin{}
	for id, from := range n.named.seeds {
		if dir, _ := path.Split(from.source); n.seenRead[from] && from.strategy == DataFile {
			if byFolder[dir] == nil {
				byFolder[dir] = map[index.ID]*origin{}
			}
			byFolder[dir][id] = from
		}
	}
	for dir, seeds := range byFolder {
		namers := n.newEvidence()
		namers.addSeeds(seeds, true)
		var readers index.Set
		for mark := range n.set.Starting(footprint.Read(dir)) {
			for work := range n.set.Having(mark) {
				readers.Add(index.ID(work))
			}
		}
		for i := range n.Tests {
			test := &n.Tests[i]
			for at := test.prints[0]; at < test.prints[1] && test.Selected; at++ {
				works := n.set.Tests[at].Works
				if (namers.of(works) != nil || namers.tests[test.ID] != nil) && !slices.ContainsFunc(works, func(work footprint.WorkID) bool { return readers.Has(index.ID(work)) }) {
					n.kept[at] = "the file may be opened where no recorder looks"
				}
			}
		}
	}
}

// noteShared finds the shared works. The code that started a child process in one
// is in doubt, since it may keep the child or its answer for later tests.
func (n *narrowing) noteShared() {
	note := func(works []footprint.WorkID) {
		for _, work := range works {
			if deed := &n.set.Works[work]; n.shared.Add(index.ID(work)) && deed.Child != footprint.NoChild {
				d := &doubt{seeds: map[index.ID]*origin{}, works: []footprint.WorkID{work}, why: "it may share a child process"}
				for _, key := range starters(deed) {
					if id, ok := n.ix.Find(key); ok {
						d.seeds[id] = &origin{}
					}
				}
				n.doubts = append(n.doubts, d)
			}
		}
	}
	for _, group := range n.set.Groups {
		note(group.Shared)
	}
	for i := range n.set.Tests {
		note(n.set.Tests[i].Shared)
	}
}

func starters(deed *footprint.Deed) (keys []link.Key) {
	for _, mark := range deed.Starters {
		keys = append(keys, link.SymbolKey(mark.Symbol()))
	}
	if deed.Loading != "" {
		keys = append(keys, link.LoadKey(deed.Loading))
	}
	return keys
}

// judge decides all that needs no walk, and returns the rest.
func (n *narrowing) judge() (open []candidate) {
	for i := range n.Tests {
		test := &n.Tests[i]
		direct := n.tests[test.ID]
		for at := test.prints[0]; at < test.prints[1]; at++ {
			if n.clues[at] != nil {
				continue
			}
			c, child := n.of(n.set.Tests[at].Works), n.child(at)
			switch {
			case c != nil && (!c.weak || test.Selected):
				n.clues[at] = c
			case direct != nil && !direct.weak && !test.Selected:
				n.clues[at] = direct
			case !test.Selected && child == footprint.AnyCode && n.anyCode != nil && !n.isScopedByRule(test):
				n.clues[at] = &clue{from: n.anyCode, deed: "started a program that may run any code"}
			case !test.Selected, n.kept[at] != "":
			case direct != nil:
				n.kept[at] = cmp.Or(direct.via, "the change is to the test, its set-up or what it loads")
			case n.isUpset(test.File) || n.opts.Learned.IsStale(at):
				n.kept[at] = "it is out of date"
			case child != footprint.NoChild:
				n.kept[at] = "the test starts a child process"
			default:
				open = append(open, candidate{test, at})
			}
		}
	}
	return open
}

func (n *narrowing) child(at int) (most footprint.Child) {
	for _, work := range n.set.Tests[at].Works {
		most = max(most, n.set.Works[work].Child)
	}
	return most
}

// followHandovers follows the variables in which selected tests leave values for
// other tests, or find them. It reports whether there were any.
func (n *narrowing) followHandovers() (found bool) {
	for i := range n.Tests {
		test := &n.Tests[i]
		if !test.Selected || test.walk == nil || !slices.ContainsFunc(positions(test), n.selects) {
			continue
		}
		for _, id := range n.ix.Out(test.ID) {
			if symbol := n.symbol(id); symbol == nil || symbol.Flags&lang.Test == 0 {
				continue
			}
			for _, user := range n.ix.In(id) {
				if n.ix.Kind(user) == link.Symbol {
					n.follow(lead{id: user, from: test.walk.originOf(test.ID), weak: true})
				}
			}
		}
	}
	found = len(n.queue) > 0
	n.drain()
	return found
}

// positions returns those of a test's footprints or, if it has none, one that selects it.
func positions(test *Test) (all []int) {
	for at := test.prints[0]; at < test.prints[1]; at++ {
		all = append(all, at)
	}
	if all == nil {
		return []int{noPrint}
	}
	return all
}

const noPrint = -1

func (n *narrowing) selects(at int) bool {
	return at == noPrint || n.clues[at] != nil || n.kept[at] != ""
}

// apply gives a test the outcome for its footprints.
func (n *narrowing) apply(test *Test) {
	all := positions(test)
	if all[0] == noPrint {
		if direct := n.tests[test.ID]; direct != nil && !direct.weak && !test.Selected {
			test.credit(direct, "")
		} else if test.Selected && !test.pinned {
			test.doubt = "it has no footprint"
		}
		return
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(at int) bool { return !n.selects(at) })
	if len(chosen) == 0 {
		test.spared = test.Selected && !test.pinned
		test.Selected = test.pinned
		return
	}
	if at := slices.IndexFunc(chosen, func(at int) bool { return n.clues[at] != nil }); at < 0 {
		test.doubt = "its footprint does not apply, since " + n.kept[chosen[0]]
	} else if test.Strategy != ChangedTest {
		test.credit(n.clues[chosen[at]], n.set.Tests[chosen[at]].Case)
	}
	if test.pinned || n.tests[test.ID] != nil || len(chosen) == len(all) || n.set.Tests[chosen[0]].Case == "" {
		return
	}
	for _, at := range n.withNeeds(chosen, all) {
		test.Parts = append(test.Parts, n.set.Tests[at].Case)
	}
}

// withNeeds adds the cases that the chosen ones cannot pass without.
func (n *narrowing) withNeeds(chosen, all []int) []int {
	for i := 0; i < len(chosen); i++ {
		for _, need := range n.set.Tests[chosen[i]].Needs {
			at := slices.IndexFunc(all, func(at int) bool { return n.set.Tests[at].Case == need })
			if at >= 0 && !slices.Contains(chosen, all[at]) {
				chosen = append(chosen, all[at])
			}
		}
	}
	slices.Sort(chosen)
	return chosen
}

// credit selects a test for a clue, which may be of one of its cases.
func (t *Test) credit(c *clue, part string) {
	if t.Strategy = c.from.strategy; t.Strategy == SymbolGraph || t.Strategy == DataFile {
		t.Strategy = Footprint
	}
	t.Confidence = math.Round(100*t.Strategy.confidence()*nearness(t.Hops)) / 100
	t.Selected, t.Source, t.ViaLoad, t.walk = true, c.from.source, false, nil
	name := cmp.Or(part, t.Name, "it")
	if strings.Contains(name, " ") {
		name = `"` + name + `"`
	}
	t.reason = name + " " + c.deed
	// A test that is itself the user of a value has not just run one.
	if ran, rest, ok := strings.Cut(c.deed, ", which "); ok && isSameTest(t.Name, strings.TrimPrefix(ran, "ran ")) {
		t.reason = name + " " + rest
	}
}

// Spared counts the tests that the graph selects, and their footprints do not.
func (s *Selection) Spared() (count int) {
	for i := range s.Tests {
		if s.Tests[i].spared && !s.Tests[i].Selected {
			count++
		}
	}
	return count
}

// isSpent reports whether footprints have left a widening with no test.
func (s *Selection) isSpent(w Widening) bool {
	strategy := Dynamic
	if w.Scope == ScopePackage && s.wasRead(w.File) {
		strategy = Widened
	} else if w.Scope != ScopeDynamic {
		return false
	}
	return !slices.ContainsFunc(s.Tests, func(test Test) bool { return test.Selected && test.Strategy == strategy })
}

// wasRead reports whether a test was seen to read a data file.
func (s *Selection) wasRead(file string) bool {
	return s.opts.Learned != nil && !languages.IsSource(file) && s.opts.Learned.Set.Has(footprint.Read(file)) && s.diff.Base.IsFile(file)
}

// Touches reports whether a selection has the test of a footprint for what that
// test does, and not just to see that something compiles.
func (s *Selection) Touches(print *footprint.Test) bool {
	test := s.Find(print.File, print.Name)
	if test == nil || test.Name != print.Name || s.isUpset(print.File) {
		return true
	}
	return test.Selected && test.Strategy != CompileCheck && (test.Parts == nil || slices.Contains(test.Parts, print.Case))
}
