package op

import (
	"context"
	"fmt"
	"math"
	"sort"

	"winnow/internal/analytics"
	"winnow/internal/history"
	"winnow/internal/storage"
	"winnow/internal/triage"
)

// gafferSlowest is the number of slow tests in a run's digest.
const gafferSlowest = 10

// SlowestArgs is the arguments of query_slowest.
type SlowestArgs struct {
	Limit int `json:"limit" default:"10" help:"list at most N tests"`
}

// Durations describes how long the tests of a run took, in milliseconds.
type Durations struct {
	P50     float64    `json:"p50"`
	P75     float64    `json:"p75"`
	P90     float64    `json:"p90"`
	P95     float64    `json:"p95"`
	P99     float64    `json:"p99"`
	Mean    float64    `json:"mean"`
	Slowest []SlowTest `json:"slowest_tests"`
}

// A SlowTest is one of the slowest of a run.
type SlowTest struct {
	TestName   string  `json:"test_name"`
	FilePath   string  `json:"file_path"`
	DurationMS float64 `json:"duration_ms"`
	// Percentile is the share of the tests that were no slower.
	Percentile float64 `json:"percentile"`
	TestID     string  `json:"test_id"`
}

func querySlowest(ctx context.Context, past *history.Reader, args SlowestArgs) (*Durations, error) {
	runs, err := past.Runs(ctx, history.RunFilter{WithTests: true})
	if err != nil {
		return nil, err
	}
	timings, err := past.Timings(ctx, history.Seqs(runs))
	return durationsOf(timings, args.Limit), err
}

// durationsOf takes timings that are sorted, slowest first.
func durationsOf(timings []history.Timing, limit int) *Durations {
	d, n := &Durations{Slowest: []SlowTest{}}, len(timings)
	if n == 0 {
		return d
	}
	ascending := make([]float64, n)
	for i := range timings {
		ascending[n-1-i] = analytics.Millis(timings[i].Duration)
	}
	percentile := func(p float64) float64 { return analytics.Percentile(ascending, p) }
	d.P50, d.P75, d.P90, d.P95, d.P99, d.Mean = percentile(50), percentile(75), percentile(90), percentile(95), percentile(99), analytics.Mean(ascending)
	for _, t := range first(timings, limit) {
		slower := sort.Search(n, func(i int) bool { return timings[i].Duration <= t.Duration })
		d.Slowest = append(d.Slowest, SlowTest{t.Label, t.File, analytics.Millis(t.Duration), triage.Round(100 * float64(n-slower) / float64(n)), t.String()})
	}
	return d
}

// TimingsArgs is the arguments of query_timings.
type TimingsArgs struct {
	Output string `json:"output" is:"local" short:"o" help:"write them to this FILE too"`
}

// Timings maps FILE::NAME to seconds. It is the input of --timings.
type Timings map[string]float64

// Timings are means over the latest runs, and over the latest full ones, since
// selections may have left a test out for a long time.
const (
	timedRuns     = 10
	timedFullRuns = 5
)

func queryTimings(ctx context.Context, past *history.Reader, _ TimingsArgs) (Timings, error) {
	runs, err := past.Runs(ctx, history.RunFilter{WithTests: true, NoOutage: true, Limit: timedRuns})
	if err != nil {
		return nil, err
	}
	full, err := past.Runs(ctx, history.RunFilter{WithTests: true, NoOutage: true, Full: true, Limit: timedFullRuns})
	if err != nil {
		return nil, err
	}
	all, err := past.Timings(ctx, history.Seqs(append(runs, full...)))
	if err != nil {
		return nil, err
	}
	timings := Timings{}
	for _, t := range all {
		// A subtest's time is part of its parent's, and that of a parameter is not.
		if t.File != "" && !t.IsSubtest() {
			timings[t.File+"::"+t.Function()] += t.Duration.Seconds()
		}
	}
	for name, seconds := range timings {
		timings[name] = max(0.001, math.Round(1e3*seconds)/1e3)
	}
	return timings, nil
}

func printTimings(ctx context.Context, env *Env, args TimingsArgs) (Timings, error) {
	timings, err := askHistory(ctx, env, "query_timings", args, queryTimings)
	if err != nil || args.Output == "" {
		return timings, err
	}
	data, _ := marshalIndented(timings)
	if err := storage.WriteFile(args.Output, data); err != nil {
		return nil, fmt.Errorf("write %s: %w; %s", args.Output, err, storage.Remedy(err, "check that its folder exists and is writable"))
	}
	return timings, nil
}
