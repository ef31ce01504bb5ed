package triage

import (
	"context"
	"math"
	"time"

	"winnow/internal/history"
)

// Health is Gaffer's score for a suite.
type Health struct {
	// Score is from 0 to 100, or null if the latest run had no tests.
	Score *int   `json:"score"`
	Label string `json:"label"`
	Trend string `json:"trend"`
	// PreviousScore is the score that the run before had.
	PreviousScore  *int `json:"previous_score"`
	ZeroTestRuns7d int  `json:"zero_test_runs_7d"`
}

// health returns the run's score before the bonus for its trend. Skipped tests
// count for nothing, and a failure outside a test counts as one. After a
// selection the tests that were left out count as they last did.
func (a *Analysis) health(ctx context.Context, past *history.Reader, failing int) (float64, error) {
	failed := a.Run.Failed
	for _, f := range a.Failures {
		if f.IsProblem {
			failed++
		}
	}
	total := a.Run.Passed + failed
	if a.Run.Partial {
		full, err := past.Latest(ctx, history.RunFilter{Full: true, WithTests: true})
		if err != nil {
			return 0, err
		}
		if failed = max(failed, failing); full != nil {
			total = max(total, full.Passed+full.Failed)
		}
	}
	flagged, err := past.CountFlaky(ctx, a.Run.Started)
	share := func(count int) float64 { return min(1, float64(count)/float64(max(1, total))) }
	return 60*(1-share(failed)) + 30*(1-share(flagged)), err
}

// ReadHealth returns the health as of the latest run.
func ReadHealth(ctx context.Context, past *history.Reader, now time.Time) (*Health, error) {
	health := &Health{Label: "no-data", Trend: "stable"}
	latest, err := past.Latest(ctx, history.RunFilter{NotCoverageAlone: true})
	if latest == nil {
		return health, err
	}
	runs, err := past.Runs(ctx, history.RunFilter{WithTests: true, Limit: 3})
	if err != nil {
		return nil, err
	}
	if latest.Total > 0 {
		health.Score, health.Trend = score(runs)
		health.Label, runs = label(*health.Score), runs[1:]
	}
	if len(runs) > 0 {
		health.PreviousScore, _ = score(runs)
	}
	health.ZeroTestRuns7d, err = past.EmptyRuns(ctx, now.AddDate(0, 0, -7))
	return health, err
}

// score returns that of the first of some runs, which are newest first.
func score(runs []history.Run) (*int, string) {
	bonus, trend := 5.0, "stable"
	if len(runs) > 1 {
		switch step := math.Round(runs[0].Health) - math.Round(runs[1].Health); {
		case step > 2:
			bonus, trend = 10, "improving"
		case step < -2:
			bonus, trend = 0, "declining"
		}
	}
	return new(int(math.Round(runs[0].Health + bonus))), trend
}

func label(score int) string {
	switch {
	case score >= 90:
		return "excellent"
	case score >= 75:
		return "good"
	case score >= 50:
		return "fair"
	case score >= 25:
		return "poor"
	}
	return "critical"
}
