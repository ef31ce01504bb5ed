package analytics

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"winnow/internal/flaky"
	"winnow/internal/history"
)

// A Flake is a test that is flagged as flaky.
type Flake struct {
	history.Test
	flaky.Rates
	Record *flaky.Record
	// Seen is the time of its latest result.
	Seen time.Time
}

// Flakes returns the tests that are flagged at a time, worst first.
func Flakes(ctx context.Context, past *history.Reader, now time.Time) (flakes []Flake, err error) {
	standings, err := past.Flaky(ctx, now)
	for _, s := range standings {
		if record, err := flaky.Decode(s.Record); err == nil {
			flakes = append(flakes, Flake{s.Test, record.Rates(), record, s.Seen})
		}
	}
	slices.SortFunc(flakes, func(a, b Flake) int {
		if a.Composite != b.Composite {
			return cmp.Compare(b.Composite, a.Composite)
		}
		return cmp.Compare(a.String(), b.String())
	})
	return flakes, err
}

// flakes returns those that ran in a period.
func (p *Project) flakes(ctx context.Context, args PeriodArgs) ([]Flake, error) {
	flakes, err := Flakes(ctx, p.History, p.Now)
	return slices.DeleteFunc(flakes, func(f Flake) bool { return f.Seen.Before(p.since(args)) }), err
}

// FlakyArgs is the arguments of FlakyTests.
type FlakyArgs struct {
	PeriodArgs
	Threshold float64 `json:"threshold" default:"0.1" range:"0..1" help:"least flip rate; up to 0.1 lists all"`
	Limit     int     `json:"limit" default:"50" range:"1..100" help:"most tests"`
}

// usualThreshold is the flip rate by which Gaffer finds flakes. Here a flag rests
// on evidence, which a test that only passes on retries has with no flip at all.
// So only a higher threshold leaves any out.
const usualThreshold = 0.1

// FlakyList is flaky tests, worst first.
type FlakyList struct {
	Tests   []FlakyTest `json:"flakyTests"`
	Summary struct {
		Threshold float64 `json:"threshold"`
		Total     int     `json:"totalFlaky"`
		Days      int     `json:"period"`
	} `json:"summary"`
}

// A FlakyTest is a row of a FlakyList.
type FlakyTest struct {
	Names
	File     string    `json:"filePath,omitempty"`
	FlipRate float64   `json:"flipRate"`
	Flips    int       `json:"flipCount"`
	Runs     int       `json:"totalRuns"`
	LastSeen time.Time `json:"lastSeen"`
	Score    float64   `json:"flakinessScore"`
	Verdict  string    `json:"verdict" enum:"proven likely"`
	Evidence string    `json:"evidence"`
}

// FlakyTests lists the flagged tests that ran in a period.
func FlakyTests(ctx context.Context, p *Project, args FlakyArgs) (*FlakyList, error) {
	flakes, err := p.flakes(ctx, args.PeriodArgs)
	if args.Threshold > usualThreshold {
		flakes = slices.DeleteFunc(flakes, func(f Flake) bool { return f.FlipRate < args.Threshold })
	}
	list := &FlakyList{Tests: each(cut(flakes, args.Limit, 0), func(f *Flake) FlakyTest {
		return FlakyTest{namesOf(&f.Test), f.File, f.FlipRate, f.Flips, f.Runs, f.Seen, f.Composite, f.Record.Flag.Verdict(), f.Record.Flag.Sentence()}
	})}
	list.Summary.Threshold, list.Summary.Total, list.Summary.Days = args.Threshold, len(flakes), args.Days
	return list, err
}

// A CostlyFlake is one with the time that its flakes of a period have taken.
type CostlyFlake struct {
	Flake
	Count int
	Cost  time.Duration
}

// CostlyFlakes returns those that ran in a period, costliest first. A failure with an error that is no flake's costs nothing.
func CostlyFlakes(ctx context.Context, p *Project, args PeriodArgs) ([]CostlyFlake, error) {
	flakes, err := p.flakes(ctx, args)
	if err != nil {
		return nil, err
	}
	all, byID := each(flakes, func(f *Flake) CostlyFlake { return CostlyFlake{Flake: *f} }), map[history.TestID]*CostlyFlake{}
	for i := range all {
		byID[all[i].ID] = &all[i]
	}
	costs, err := p.History.Costs(ctx, slices.Collect(maps.Keys(byID)), p.since(args))
	for _, cost := range costs {
		if f := byID[cost.Test]; slices.Contains(f.Record.Flag.Kinds, flaky.KindOf(cost.Kind)) {
			f.Count, f.Cost = f.Count+cost.Failures, f.Cost+cost.Time
		}
	}
	slices.SortStableFunc(all, func(a, b CostlyFlake) int { return cmp.Compare(b.Cost, a.Cost) })
	return all, err
}
