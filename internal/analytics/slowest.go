package analytics

import (
	"cmp"
	"context"
	"math"
	"slices"

	"winnow/internal/history"
	"winnow/internal/text"
	"winnow/internal/triage"
)

// Percentile interpolates among values, of which there are some, in rising order.
func Percentile(ascending []float64, p float64) float64 {
	whole, part := math.Modf(p / 100 * float64(len(ascending)-1))
	return triage.Round(ascending[int(whole)]*(1-part) + ascending[min(int(whole)+1, len(ascending)-1)]*part)
}

// Mean returns that of some values.
func Mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return triage.Round(sum / float64(len(values)))
}

// SlowestArgs is the arguments of SlowestTests.
type SlowestArgs struct {
	PeriodArgs
	Framework string `json:"framework" help:"only this framework"`
	Branch    string `json:"branch" help:"only this branch"`
	Limit     int    `json:"limit" default:"20" range:"1..100" help:"most tests"`
}

// Slowest is tests by the 95th percentile of their durations.
type Slowest struct {
	Tests   []SlowTest `json:"slowestTests"`
	Summary struct {
		ProjectID   string `json:"projectId"`
		ProjectName string `json:"projectName"`
		Days        int    `json:"period"`
		Returned    int    `json:"totalReturned"`
		// Truncated is set if only the period's latest runs were read.
		Truncated bool `json:"truncated,omitempty"`
	} `json:"summary"`
}

// A SlowTest is a row of Slowest. Skips count for nothing.
type SlowTest struct {
	Names
	File      string  `json:"filePath,omitempty"`
	Framework string  `json:"framework,omitempty"`
	Mean      float64 `json:"avgDurationMs"`
	P95       float64 `json:"p95DurationMs"`
	Runs      int     `json:"runCount"`

	Test      history.Test `json:"-"`
	durations []float64
}

// No more runs are read than this, or once they have given this many results.
const (
	maxTimedRuns    = 1000
	maxTimedResults = 1_000_000
)

// SlowestTests ranks the tests of a period by their durations.
func SlowestTests(ctx context.Context, p *Project, args SlowestArgs) (*Slowest, error) {
	runs, err := p.History.Runs(ctx, history.RunFilter{
		Since: p.since(args.PeriodArgs), Branch: text.OrNull(args.Branch), Framework: args.Framework, WithTests: true, Limit: maxTimedRuns + 1,
	})
	if err != nil {
		return nil, err
	}
	all, read, err := p.timeTests(ctx, runs)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b *SlowTest) int {
		return cmp.Or(cmp.Compare(b.P95, a.P95), cmp.Compare(b.Mean, a.Mean), cmp.Compare(a.Test.ID, b.Test.ID))
	})
	slowest := &Slowest{Tests: each(cut(all, args.Limit, 0), func(t **SlowTest) SlowTest { return **t })}
	tests, err := p.History.TestsByID(ctx, each(slowest.Tests, func(t *SlowTest) history.TestID { return t.Test.ID }))
	for _, test := range tests {
		row := &slowest.Tests[slices.IndexFunc(slowest.Tests, func(t SlowTest) bool { return t.Test.ID == test.ID })]
		row.Test, row.Names, row.File = test, namesOf(&test), test.File
	}
	sum := &slowest.Summary
	sum.ProjectID, sum.ProjectName, sum.Days, sum.Returned, sum.Truncated = p.ID, p.Name, args.Days, len(slowest.Tests), read < len(runs)
	return slowest, err
}

// timeTests returns the figures of each test in the first of some runs, and how many those are.
func (p *Project) timeTests(ctx context.Context, runs []history.Run) (all []*SlowTest, read int, err error) {
	byID := map[history.TestID]*SlowTest{}
	for count := 0; read < min(len(runs), maxTimedRuns) && count < maxTimedResults; read++ {
		results, err := p.History.Durations(ctx, runs[read].Seq)
		if err != nil {
			return nil, 0, err
		}
		count += len(results)
		for _, result := range results {
			test := byID[result.Test]
			if test == nil {
				test = &SlowTest{Test: history.Test{ID: result.Test}, Framework: runs[read].Framework}
				byID[result.Test], all = test, append(all, test)
			}
			test.durations = append(test.durations, Millis(result.Duration))
		}
	}
	for _, test := range all {
		slices.Sort(test.durations)
		test.Mean, test.P95, test.Runs, test.durations = Mean(test.durations), Percentile(test.durations, 95), len(test.durations), nil
	}
	return all, read, nil
}
