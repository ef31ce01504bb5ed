package analytics

import (
	"cmp"
	"context"
	"slices"
	"time"

	"winnow/internal/history"
	"winnow/internal/report"
)

// A Difference is how the tests of one run did against another. Each list is cut, and a test that only one of them ran is in none but Broken.
type Difference struct {
	Broken, Fixed, Failing, Slower Steps
}

// Steps is some tests, and how many there are in all.
type Steps struct {
	Total int
	Tests []Step
}

// A Step is one test in two runs. Before is nil if the first did not run it.
type Step struct {
	history.Test
	Before, After *history.Result
}

// A test is slower if it takes half as long again, and at least this much more.
const leastSlowdown = 100 * time.Millisecond

// Differ compares two runs, and names up to some tests of each kind.
func Differ(ctx context.Context, past *history.Reader, before, after *history.Run, limit int) (*Difference, error) {
	earlier, err := past.Durations(ctx, before.Seq)
	later, failed := past.Durations(ctx, after.Seq)
	d, then := new(Difference), make(map[history.TestID]*history.Result, len(earlier))
	for i := range earlier {
		then[earlier[i].Test] = &earlier[i]
	}
	for i := range later {
		now := &later[i]
		step, steps := Step{history.Test{ID: now.Test}, then[now.Test], now}, &d.Slower
		switch hadFailed := step.Before != nil && step.Before.Status == report.Failed; {
		case now.Status == report.Failed && hadFailed:
			steps = &d.Failing
		case now.Status == report.Failed:
			steps = &d.Broken
		case hadFailed:
			steps = &d.Fixed
		case step.Before == nil || now.Duration-step.Before.Duration < max(leastSlowdown, step.Before.Duration/2):
			continue
		}
		steps.Total, steps.Tests = steps.Total+1, append(steps.Tests, step)
	}
	slices.SortFunc(d.Slower.Tests, func(a, b Step) int {
		return cmp.Compare(b.After.Duration-b.Before.Duration, a.After.Duration-a.Before.Duration)
	})
	for _, steps := range []*Steps{&d.Broken, &d.Fixed, &d.Failing, &d.Slower} {
		steps.Tests = cut(steps.Tests, limit, 0)
		tests, unnamed := past.TestsByID(ctx, each(steps.Tests, func(s *Step) history.TestID { return s.ID }))
		for _, test := range tests {
			steps.Tests[slices.IndexFunc(steps.Tests, func(s Step) bool { return s.ID == test.ID })].Test = test
		}
		if err = cmp.Or(err, unnamed); steps != &d.Slower {
			slices.SortFunc(steps.Tests, func(a, b Step) int { return cmp.Compare(a.String(), b.String()) })
		}
	}
	return d, cmp.Or(err, failed)
}
