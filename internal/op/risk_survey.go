package op

import (
	"context"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/footprint"
	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/lang"
	"winnow/internal/parallel"
	"winnow/internal/risk"
)

// This file sums up the graph and the footprints by file.

// What a file's coverage is known from.
const (
	sourceGraph      = "graph"
	sourceFootprints = "footprints"
	// sourceMixed is the graph, and the footprints that only some of the file's tests have.
	sourceMixed    = "mixed"
	sourceMeasured = "measured"
)

// A survey is of the whole work tree. It refers to files and tests by their positions.
type survey struct {
	// Files has the files of code, sorted.
	Files []surveyedFile
	Tests []testName
	// Neighbours has for each file those that it imports, and those that import it
	// but for test files. Cycles has the sets that import one another.
	Neighbours, Cycles [][]int32
	// TestEdges counts those in the project's folder.
	TestEdges int
}

type testName struct{ File, Name string }

type surveyedFile struct {
	Path string
	// IsTestCode is set if exclude_tests leaves it out, and HasTests if a runner collects it.
	IsTestCode, HasTests bool
	Lines, Units         coveredCount
	// Gaps has the positions, among its symbols, of the units that are not tested.
	Gaps   []int32
	Source string
	// Depth counts the tests that use it, up to index.Many. Nearest has those that
	// name it, which Direct counts, and all that use a unit which few use.
	Depth, Direct int
	Nearest       []int32
	Ties          index.Ties
}

type coveredCount struct{ Covered, Total int }

func (c *coveredCount) add(amount int, covered bool) {
	if c.Total += amount; covered {
		c.Covered += amount
	}
}

var isChiselTestFolder = lang.Words(`tests test __tests__ testdata fixtures __mocks__ spec`)

func (p *project) isTestCode(f *link.File) bool { return index.IsTestFile(f) || p.inTestFolder(f.Path) }

func (p *project) inTestFolder(file string) bool {
	folders := strings.Split(strings.TrimPrefix(file, p.scope+"/"), "/")
	return slices.ContainsFunc(folders[:len(folders)-1], isChiselTestFolder)
}

// importGraph returns the Neighbours and the Cycles of a survey.
func importGraph(ix *index.Index, files []*link.File) (neighbours, cycles [][]int32) {
	positions := make(map[string]int32, len(files))
	for at, f := range files {
		positions[f.Path] = int32(at)
	}
	imported := make([][]string, len(files))
	parallel.For(len(files), func(_, at int) { imported[at] = ix.Imports(files[at]) })
	neighbours, imports := make([][]int32, len(files)), make([][]int32, len(files))
	for at, f := range files {
		// If a test counted as an importer, writing one would raise a score.
		isTest := index.IsTestFile(f)
		for _, path := range imported[at] {
			other, ok := positions[path]
			if !ok {
				continue
			}
			if neighbours[at] = append(neighbours[at], other); !isTest {
				neighbours[other] = append(neighbours[other], int32(at))
			}
			// Go allows no cycle of packages, and one within a package is no fault.
			if !isTest && f.Place.Space == "" {
				imports[at] = append(imports[at], other)
			}
		}
	}
	for at := range neighbours {
		slices.Sort(neighbours[at])
		neighbours[at] = slices.Compact(neighbours[at])
	}
	return neighbours, risk.Cycles(imports)
}

// takeSurvey returns the stored one if that still holds.
func (c *choice) takeSurvey(ctx context.Context, stored memo[*survey], prints history.Footprints) (*survey, error) {
	return stored.get(func() (*survey, error) {
		files, s := c.ix.CodeFiles("."), new(survey)
		var usage *index.Usage
		var direct [][]int32
		parallel.Do(func() {
			usage = c.ix.Usage(files, c.isTestCode)
			direct = usage.Direct()
		}, func() {
			s.TestEdges = c.ix.Count(c.scope).TestEdges
			s.Neighbours, s.Cycles = importGraph(c.ix, files)
		})
		for _, test := range usage.Tests {
			s.Tests = append(s.Tests, testName{c.ix.Path(c.ix.Owner(test)), c.ix.Label(test)})
		}
		seen := c.observe(ctx, prints, s.Tests)
		s.Files = make([]surveyedFile, len(files))
		parallel.For(len(files), func(_, at int) {
			f := files[at]
			id, _ := c.ix.FindFile(f.Path)
			s.Files[at] = surveyedFile{Path: f.Path, IsTestCode: c.isTestCode(f), HasTests: f.Place.Suite != nil, Ties: c.ix.Ties(f)}
			s.Files[at].cover(f, usage, direct[id], seen)
		})
		return s, ctx.Err()
	}, c.ix.Fingerprint(), c.scope, xxh3.Hash(prints.Content))
}

func isNamed(symbol *lang.Symbol) bool {
	return symbol.Line > 0 && !strings.Contains(symbol.Name, "<")
}

// isUnit reports whether a symbol is code that a test could run. A type of Go has none.
func isUnit(f *link.File, symbol *lang.Symbol) bool {
	return isNamed(symbol) && (!f.Language.Flat || symbol.Flags&lang.Test == 0) && (symbol.Kind == lang.Function || symbol.Kind == lang.Method ||
		symbol.Kind == lang.Type && !f.Language.Compiled || symbol.Flags&lang.HoldsCode != 0)
}

// cover fills in what the tests do with the file.
func (s *surveyedFile) cover(f *link.File, usage *index.Usage, direct []int32, seen *observation) {
	var units []int32
	lines, users := map[string]int{}, make([]index.Users, len(f.Symbols))
	s.Source, s.Direct, s.Nearest = sourceGraph, len(direct), direct
	// A file without code, such as one of settings, is judged by its values and types, and has no gaps.
	hasCode := slices.ContainsFunc(f.Symbols, func(symbol lang.Symbol) bool { return isUnit(f, &symbol) })
	for at := range f.Symbols {
		if symbol := &f.Symbols[at]; isUnit(f, symbol) || !hasCode && isNamed(symbol) {
			units, users[at] = append(units, int32(at)), usage.Of(f.Path, symbol.Name)
			s.Nearest = append(s.Nearest, users[at].Known()...)
			// A class's lines are those that none of its members has.
			lines[symbol.Name] += symbol.EndLine - symbol.Line + 1
			lines[symbol.Owner] -= symbol.EndLine - symbol.Line + 1
		}
	}
	if seen.watched(f.Path) {
		s.Source = sourceFootprints
		if slices.ContainsFunc(s.Nearest, seen.lacks) {
			s.Source = sourceMixed
		}
	}
	var all, ran index.Users
	for _, at := range units {
		symbol := &f.Symbols[at]
		if s.Source != sourceGraph {
			runners := seen.runners(f.Path, symbol.Name)
			if s.Nearest = append(s.Nearest, runners.Known()...); s.Source == sourceFootprints && symbol.IsSealed() {
				users[at] = index.Users{}
			}
			users[at].Join(&runners)
			ran.Join(&runners)
		}
		tested := users[at].Len() > 0
		all.Join(&users[at])
		s.Units.add(1, tested)
		s.Lines.add(max(1, lines[symbol.Name]), tested)
		if !tested && hasCode {
			s.Gaps = append(s.Gaps, at)
		}
	}
	if s.Depth = all.Len(); s.Source == sourceFootprints && ran.Len() > 0 {
		s.Depth = ran.Len()
	}
	slices.Sort(s.Nearest)
	s.Nearest = slices.Compact(s.Nearest)
}

// An observation is the footprints that still hold. It is nil if there are none.
type observation struct {
	set *footprint.Set
	// tests has for each work the tests that did it, and recorded marks all such tests.
	tests    [][]int32
	recorded []bool
}

func (c *choice) observe(ctx context.Context, stored history.Footprints, tests []testName) *observation {
	set, err := footprint.Decode(stored.Content)
	if err != nil || set.Naming != footprint.Naming || c.repo == nil {
		return nil
	}
	// Another system or interpreter runs much the same code, so only edits void a footprint here.
	learned := (&footprints{set: set, void: make([]bool, len(set.Suites))}).learned(ctx, c.present(c.ix), "", c.options)
	o := &observation{set: set, tests: make([][]int32, len(set.Works)), recorded: make([]bool, len(tests))}
	for test, name := range tests {
		first, end := set.Of(name.File, name.Name)
		o.recorded[test] = first < end
		for at := first; at < end; at++ {
			if learned.IsStale(at) {
				o.recorded[test] = false
				continue
			}
			for _, work := range slices.Concat(set.Tests[at].Works, set.Tests[at].Shared) {
				if set.Works[work].Loading == "" {
					o.tests[work] = append(o.tests[work], int32(test))
				}
			}
		}
	}
	if !slices.Contains(o.recorded, true) {
		return nil
	}
	return o
}

// watched reports whether a recorder saw the calls in a file.
func (o *observation) watched(file string) bool {
	return o != nil && o.set.Has(footprint.Watched(file))
}

func (o *observation) lacks(test int32) bool { return !o.recorded[test] }

func (o *observation) runners(file, symbol string) (users index.Users) {
	for work := range o.set.Having(footprint.Ran(file, symbol)) {
		for _, test := range o.tests[work] {
			if users.Add(test); users.Len() == index.Many {
				return users
			}
		}
	}
	return users
}
