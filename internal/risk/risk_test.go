package risk

import (
	"math"
	"reflect"
	"testing"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestScore(t *testing.T) {
	for name, c := range map[string]struct {
		file File
		want float64
	}{
		"calm and well tested": {File{Covered: 1, Tests: 9}, 0},
		"everything capped":    {File{Recency: 50, Concentration: 1, Partners: 40, Instability: 3, DynamicEdges: 99}, 1.15},
		"new":                  {File{}, 0.15 + 0.1 + 0.5},
		"new but tested":       {File{Covered: 0.5, Tests: 1}, 0.075 + 0.08},
		"co-change leads":      {File{Covered: 1, Tests: 5, Partners: 6, Neighbours: 4}, 0.15},
		"imports lead":         {File{Covered: 1, Tests: 5, Partners: 6, Neighbours: 6}, 0.1875},
		"gap in steps":         {File{Covered: 0.68, Tests: 5}, 0.15 * 0.3},
		"one import away":      {File{Recency: 1, Hops: 1}, 0.07 + 0.15*0.88 + 0.1},
		"four imports away":    {File{Recency: 1, Hops: 4}, 0.07 + 0.15*0.97 + 0.1},
		"five imports away":    {File{Recency: 1, Hops: 5}, 0.07 + 0.15 + 0.1},
		"all parts": {
			File{Recency: 2, Concentration: 0.5, Neighbours: 2, Covered: 0.75, Tests: 3, Instability: 0.2, DynamicEdges: 4},
			0.14 + 0.0625 + 0.0375 + 0.04 + 0.05 + 0.01 + 0.03,
		},
	} {
		if got := c.file.Score(Weights(), true); !near(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if got := new(File).Score(Weights(), false); !near(got, 0.25) {
		t.Errorf("without the boost: got %v, want 0.25", got)
	}
}

func TestEachOfFiveTestsLowersTheScore(t *testing.T) {
	for tests := range 5 {
		fewer, more := File{Covered: 0.5, Tests: tests}, File{Covered: 0.5, Tests: tests + 1}
		if drop := fewer.Score(Weights(), true) - more.Score(Weights(), true); !near(drop, 0.02) {
			t.Errorf("test %d lowers it by %v, want 0.02", tests+1, drop)
		}
	}
}

func TestReweight(t *testing.T) {
	base := File{Recency: 1, Concentration: 0.5, Neighbours: 1, Covered: 0.5, Tests: 1, Instability: 0.1}
	for name, c := range map[string]struct {
		files   []File
		uniform int
		// want is zero if the weights stay.
		want Values
	}{
		"one file":     {[]File{base}, 0, Values{}},
		"all the same": {[]File{base, base}, 6, Values{}},
		"all differ":   {[]File{base, {}}, 0, Values{}},
		"one uniform":  {[]File{base, {Recency: 1}}, 1, Values{}},
		"two uniform":  {[]File{base, {Recency: 1, Neighbours: 1}}, 2, Values{0, 0, 0.375, 0.25, 0.25, 0.125}},
		"one zero": {
			[]File{{}, {Recency: 1, Concentration: 1, Covered: 1, Tests: 1, Instability: 1}}, 1,
			Values{0.35 / 0.75, 0, 0.2, 0.1 / 0.75, 0.1 / 0.75, 0.05 / 0.75},
		},
	} {
		uniform := Uniform(c.files)
		got, changed := Reweight(uniform)
		if len(uniform) != c.uniform || changed != (c.want != Values{}) {
			t.Errorf("%s: uniform are %v, and reweighted is %t", name, uniform, changed)
		}
		if !changed {
			c.want = Weights()
		}
		for component := range got {
			if !near(got[component], c.want[component]) {
				t.Errorf("%s: %s weighs %v, want %v", name, Component(component), got[component], c.want[component])
			}
		}
	}
}

func TestOtherWeightsKeepTheAddedTerms(t *testing.T) {
	file := File{DynamicEdges: 10}
	if got := file.Score(Values{CoverageGap: 1}, true); !near(got, 1+0.075+0.5) {
		t.Errorf("got %v, want 1.575", got)
	}
}

func TestInstabilityBlendsFailuresAndDurations(t *testing.T) {
	untimed := &Record{Periods: [5]Tally{{2, 1}, 4: {2, 0}}}
	// Durations of 1 and 3 have a mean of 2 and a deviation of 1.
	timed := &Record{Periods: [5]Tally{{2, 2}}, Timed: 2, Sum: 4, Squares: 10}
	once := &Record{Periods: [5]Tally{{1, 1}}, Timed: 1, Sum: 4, Squares: 16}
	for name, c := range map[string]struct {
		records []*Record
		want    float64
	}{
		"no results":     {[]*Record{{}}, 0},
		"failures alone": {[]*Record{untimed}, 0.25},
		"one duration":   {[]*Record{once}, 1},
		"both":           {[]*Record{timed}, 0.65 + 0.35*0.5},
		"means":          {[]*Record{untimed, timed, {}}, 0.65*0.625 + 0.35*0.5},
	} {
		if got := Instability(c.records); !near(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTrend(t *testing.T) {
	rising := &Record{Periods: [5]Tally{{2, 2}, {1, 1}, {4, 1}, 4: {9, 9}}}
	falling := &Record{Periods: [5]Tally{{1, 0}, 3: {4, 1}}}
	young, dormant := &Record{Periods: [5]Tally{{2, 1}, 4: {1, 0}}}, &Record{Periods: [5]Tally{1: {2, 1}, 3: {1, 0}}}
	for name, c := range map[string]struct {
		records []*Record
		want    float64
		known   bool
	}{
		"against the oldest week": {[]*Record{rising}, 0.75, true},
		"no earlier week":         {[]*Record{young}, 0, false},
		"not this week":           {[]*Record{dormant}, 0, false},
		"mean of those known":     {[]*Record{rising, falling, young}, 0.25, true},
	} {
		if got, known := Trend(c.records); !near(got, c.want) || known != c.known {
			t.Errorf("%s: got %v and %t, want %v and %t", name, got, known, c.want, c.known)
		}
	}
}

func TestHops(t *testing.T) {
	chain := [][]int32{{1}, {0, 2}, {1, 3}, {2, 4}, {3, 5}, {4}, {}}
	if got, want := Hops(chain, []int32{0}), []int{0, 1, 2, 3, 4, 0, 0}; !reflect.DeepEqual(got, want) {
		t.Errorf("from one end: got %v, want %v", got, want)
	}
	if got, want := Hops(chain, []int32{0, 4}), []int{0, 1, 2, 1, 0, 1, 0}; !reflect.DeepEqual(got, want) {
		t.Errorf("from two files: got %v, want %v", got, want)
	}
}

func TestCycles(t *testing.T) {
	for name, c := range map[string]struct{ imports, want [][]int32 }{
		"diamond":          {[][]int32{{1, 2}, {3}, {3}, {}}, nil},
		"largest first":    {[][]int32{{1}, {0, 2}, {3}, {4}, {2}}, [][]int32{{2, 3, 4}, {0, 1}}},
		"two loops as one": {[][]int32{{1, 2}, {0}, {1}, {0}}, [][]int32{{0, 1, 2}}},
	} {
		if got := Cycles(c.imports); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
