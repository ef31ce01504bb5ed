// Package selection finds the tests that a change can make fail.
//
// It may return too many, never too few. What it cannot pin on symbols it
// widens to the file, the package, the project or everything, and says why.
package selection

import (
	"math"
	"slices"
	"strings"

	"winnow/internal/bulk"
	"winnow/internal/config"
	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/parallel"
)

// A Strategy is the kind of evidence that selected a test.
type Strategy string

// The strategies.
const (
	ChangedTest  Strategy = "changed_test"
	SymbolGraph  Strategy = "symbol_graph"
	DataFile     Strategy = "data_file"
	LockFile     Strategy = "lock_file"
	ConfigRule   Strategy = "config_rule"
	Widened      Strategy = "widened"
	CompileCheck Strategy = "compile_check"
	Dynamic      Strategy = "dynamic"
	// FailureHistory is for a test that failed the last time that it ran.
	FailureHistory Strategy = "failure_history"
	// Footprint is for a test that was seen to run or read what has changed.
	Footprint Strategy = "footprint"
	// PastMiss is for a test that a like change should once have selected.
	PastMiss Strategy = "past_miss"
)

// confidence is how likely a test that a strategy selects is to notice the
// change. The values only rank tests; they are not measured.
func (s Strategy) confidence() float64 {
	switch s {
	case ChangedTest, FailureHistory:
		return 1
	case Footprint:
		return 0.95
	case SymbolGraph:
		return 0.9
	case DataFile:
		return 0.8
	case LockFile, ConfigRule, PastMiss:
		return 0.6
	case Widened, CompileCheck:
		return 0.3
	}
	return 0.2
}

// The scopes of a Widening.
const (
	ScopeFile       = "file"
	ScopeDynamic    = "dynamic"
	ScopePackage    = "package"
	ScopeProject    = "project"
	ScopeEverything = "everything"
)

// A Widening is a change that could not be narrowed to symbols.
type Widening struct {
	File   string `json:"file"`
	Scope  string `json:"scope"`
	Reason string `json:"reason"`
}

// A Test is a test and, if it is selected, why.
type Test struct {
	ID   index.ID
	File string
	// Name is empty for the file as a whole.
	Name     string
	Selected bool
	// Parts, if set, holds the names under it that are selected, of those that were recorded.
	Parts []string
	// Source is the changed file that selects it.
	Source     string
	Strategy   Strategy
	Confidence float64
	// Hops counts the symbols between it and the change, that one included.
	Hops int
	// ViaLoad is set if it reaches the change only through what its file loads.
	ViaLoad bool
	// FailedLast and FailureRate are set by Recall, also if it is not selected.
	FailedLast  bool
	FailureRate float64
	// Passed is set if it is not selected only because it has passed as it is.
	Passed bool
	// Seen is set by Causes if it has a footprint, and Ran if that has the cause.
	Seen, Ran bool

	file     index.FileID
	position int
	// walk found it, unless reason says why it is selected.
	walk   *walk
	reason string
	// pinned is set if no footprint can take it away, and spared if one has.
	pinned, spared bool
	// doubt says why the graph decides, although there are footprints.
	doubt string
	// prints is the range of its footprints.
	prints [2]int
}

// Options narrows and widens a selection.
type Options struct {
	// Scope is the folder whose tests are considered, or ".".
	Scope string
	// Rules are relative to Scope.
	Rules []config.Rule
	// Learned may be nil.
	Learned *Learned
	Misses  []Miss
}

// A Selection is the answer for one change.
type Selection struct {
	// Tests holds every test in scope, by file and name.
	Tests []Test
	// Changes holds the changed files that no rule ignores.
	Changes []index.FileDiff
	// RunAll is set if even tests that the index does not know must run.
	RunAll  bool
	Widened []Widening
	// Unparsed lists the changed files that are code in a language without a parser, or without a known test.
	Unparsed []string
	// Upheavals lists the changed lock files and settings that matter to tests.
	Upheavals []Upheaval

	ix   *index.Index
	opts Options
	diff *index.Diff
	// given holds the changed files, also those that a rule ignores.
	given []index.Changed
	// named holds the seeds that the change can be followed from, and guessed
	// those of code that may run anything.
	named, guessed *walk
	// guesses lists the changes that code which may run anything could notice.
	guesses []guess
	// untested holds nodes that no test reaches.
	untested index.Set
	// seededUses holds what seedCallers has done.
	seededUses map[helperUse]bool
	// These remember, by folder, what the many files of one change would each ask.
	siblings map[string][]sibling
	hasCode  map[string]bool
	// tested holds the languages that have tests.
	tested map[*lang.Language]bool
	// searches holds what searchOf has found.
	searches map[string]search

	// These serve footprints. Depths has an entry for each seed that is changed code,
	// and evaluators holds the guesses that stand for code in the test's own process.
	depths     map[index.ID]index.Depth
	evaluators map[index.ID]*origin
	// anyCode is set if a program that may run anything could notice the change.
	anyCode *origin
	// seenRead holds the guesses at who reads a file whose readers were recorded.
	seenRead map[*origin]bool
	symbols  map[index.FileID]map[string]*lang.Symbol
}

func newSelection(ix *index.Index, opts Options) *Selection {
	s := &Selection{ix: ix, opts: opts}
	ids := ix.Tests()
	s.Tests = bulk.Make[Test](len(ids))[:0]
	// The names share blocks of text, which a builder never rewrites.
	var names strings.Builder
	labelOf, file, path, inScope := ix.Labels(), store.NoFile, "", false
	for _, id := range ids {
		if owner := ix.Owner(id); owner != file {
			file, path = owner, ix.Path(owner)
			inScope = lang.Within(path, opts.Scope)
		}
		if !inScope {
			continue
		}
		label := labelOf(id)
		if names.Len()+len(label) > names.Cap() {
			names.Reset()
			names.Grow(16 << 10)
		}
		names.Write(label)
		s.Tests = append(s.Tests, Test{ID: id, File: path, Name: names.String()[names.Len()-len(label):], file: file, position: len(s.Tests)})
	}
	return s
}

// Nothing returns a selection of no test.
func Nothing(ix *index.Index, opts Options) *Selection { return newSelection(ix, opts) }

// Everything returns a selection of every test, for a change that is not known.
func Everything(ix *index.Index, opts Options, reason string) *Selection {
	s := newSelection(ix, opts)
	s.everything("", reason)
	return s
}

// Select returns the tests that a change can make fail.
func Select(ix *index.Index, changes []index.Changed, opts Options) *Selection {
	var s *Selection
	var diff *index.Diff
	// Comparing leaves the graph as it is.
	parallel.Do(func() {
		diff = ix.Compare(slices.DeleteFunc(slices.Clone(changes), func(change index.Changed) bool { return opts.ignores(change.Path) }))
	}, func() { s = newSelection(ix, opts) })
	return s.selectAround(nil, changes, diff)
}

// selectAround selects by the paths that avoid some nodes.
func (s *Selection) selectAround(barred index.Set, changes []index.Changed, diff *index.Diff) *Selection {
	ix, opts := s.ix, s.opts
	s.given, s.diff, s.Changes = changes, diff, diff.Files
	s.siblings, s.hasCode = map[string][]sibling{}, map[string]bool{}
	s.named, s.guessed = newWalk(ix.Graph, diff.NewUses), newWalk(ix.Graph, diff.NewUses)
	s.named.barred, s.guessed.barred = barred, barred
	s.evaluators, s.seenRead, s.symbols = map[index.ID]*origin{}, map[*origin]bool{}, map[index.FileID]map[string]*lang.Symbol{}
	s.named.loose, s.depths = s.seenRead, map[index.ID]index.Depth{}
	s.seedChanges()
	var named, guessed []*Test
	parallel.For(2, func(_, i int) {
		if i == 0 {
			named = s.follow(s.named, func(*Test) bool { return true })
		} else {
			s.seedGuesses()
			guessed = s.follow(s.guessed, func(test *Test) bool { return !s.isScopedByRule(test) })
		}
	})
	// When everything runs, the tests that the change leads to still come first.
	for _, test := range named {
		s.rate(test, s.named)
	}
	s.applyRules(changes)
	s.applyMisses(changes)
	for _, test := range guessed {
		if !test.Selected {
			s.rate(test, s.guessed)
		}
	}
	if opts.Learned != nil {
		for i := range s.Tests {
			test := &s.Tests[i]
			test.prints[0], test.prints[1] = opts.Learned.Set.Of(test.File, test.Name)
		}
		if !s.RunAll {
			s.pinTold()
			s.narrow()
		}
	}
	s.checkCompilation()
	s.includeCovered()
	return s
}

// Within returns the selected tests that are at most some hops from the change. An
// extractor's dependency may explain a test by a longer way than the parsers would, so
// those count too that are as near without the extractors.
func (s *Selection) Within(hops int) (tests []*Test) {
	untold := s
	if s.named != nil && slices.ContainsFunc(s.Tests, func(test Test) bool { return test.Hops > hops }) &&
		(slices.ContainsFunc(s.named.order, s.ix.IsTold) || slices.ContainsFunc(s.guessed.order, s.ix.IsTold)) {
		untold = newSelection(s.ix, s.opts).selectAround(s.ix.Told(), s.given, s.diff)
	}
	for i := range s.Tests {
		if test, other := &s.Tests[i], &untold.Tests[i]; test.Selected && (test.Hops <= hops || other.Selected && other.Hops <= hops) {
			tests = append(tests, test)
		}
	}
	return tests
}

func (s *Selection) widen(file, scope, reason string) {
	if widening := (Widening{file, scope, reason}); !slices.Contains(s.Widened, widening) {
		s.Widened = append(s.Widened, widening)
	}
}

func (s *Selection) everything(file, reason string) {
	s.RunAll = true
	s.widen(file, ScopeEverything, reason)
	for i := range s.Tests {
		s.Tests[i].pick(file, Widened, reason)
	}
}

// IsWhole reports whether all of a test is selected.
func (t *Test) IsWhole() bool { return t.Selected && t.Parts == nil }

// Runs reports whether a result's name, which is the test's or one under it, is selected.
func (t *Test) Runs(name string) bool {
	return t.IsWhole() || t.Selected && slices.ContainsFunc(t.Parts, func(part string) bool { return Covers(part, name) })
}

// pick selects a test for a reason that is no path in the graph.
func (t *Test) pick(source string, strategy Strategy, reason string) {
	if t.pinned, t.Parts = true, nil; !t.Selected {
		t.Selected, t.Source, t.Strategy, t.Confidence, t.reason = true, source, strategy, strategy.confidence(), reason
		t.walk, t.Passed = nil, false
	}
}

// follow returns the tests that reach a walk's seeds.
func (s *Selection) follow(w *walk, eligible func(*Test) bool) []*Test {
	if len(w.seeds) == 0 {
		return nil
	}
	w.run()
	var candidates []*Test
	for i := range s.Tests {
		if test := &s.Tests[i]; w.reached(test.ID) && eligible(test) {
			candidates = append(candidates, test)
		}
	}
	return w.confirm(candidates, len(s.Tests))
}

// rate selects a test, and ranks it by how directly it reaches the change.
func (s *Selection) rate(test *Test, w *walk) {
	id, hops, viaLoad := test.ID, 0, false
	// An extractor's dependency starts at the test, and passes its function by.
	if !w.isSeed(id) && s.ix.IsTold(w.next[id]) {
		hops++
	}
	for {
		kind := w.Kind(id)
		viaLoad = viaLoad || kind == link.Load || kind == link.Setup
		// A type is no step of its own on the way to its method.
		if kind == link.Symbol && (w.isSeed(id) || !w.Kind(w.next[id]).IsGate()) {
			hops++
		}
		if w.isSeed(id) {
			break
		}
		id = w.next[id]
	}
	from := w.seeds[id]
	test.Selected, test.walk, test.reason = true, w, ""
	test.Source, test.Strategy, test.Hops = from.source, from.strategy, max(0, hops-1)
	if test.ViaLoad = viaLoad; viaLoad {
		test.Hops = max(1, hops)
	} else if test.Hops == 0 && from.strategy == SymbolGraph && from.source == test.File {
		test.Strategy = ChangedTest
	}
	confidence := test.Strategy.confidence() * nearness(test.Hops)
	if viaLoad && test.Strategy != Widened {
		confidence *= 0.7
	}
	test.Confidence = math.Round(100*confidence) / 100
	if w == s.guessed {
		s.widen(from.source, ScopeDynamic, "tests that start a program, call a server or run computed code may reach it")
	}
}

func nearness(hops int) float64 { return max(0.6, 1-0.05*float64(max(0, hops-2))) }

// includeCovered marks the tests that run because a name above theirs does.
func (s *Selection) includeCovered() {
	for tests := range byFile(s.Tests) {
		for i := range tests {
			for j := i + 1; tests[i].IsWhole() && j < len(tests) && strings.HasPrefix(tests[j].Name, tests[i].Name); j++ {
				if inner := &tests[j]; inner.Selected && Covers(tests[i].Name, inner.Name) {
					inner.Parts = nil
				} else if Covers(tests[i].Name, inner.Name) {
					inner.pick(tests[i].Source, tests[i].Strategy, s.Reason(&tests[i]))
					inner.Confidence = tests[i].Confidence
				}
			}
		}
	}
}

// String says it in one line.
func (w Widening) String() string {
	if w.File == "" {
		return w.Reason
	}
	return w.File + ": " + w.Reason
}
