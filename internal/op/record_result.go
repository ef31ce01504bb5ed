package op

import (
	"context"
	"time"

	"winnow/internal/history"
	"winnow/internal/legacy"
	"winnow/internal/report"
)

// RecordResultArgs is the arguments of record_result.
type RecordResultArgs struct {
	TestID   string `json:"test_id" is:"required positional" help:"the test's ID, as FILE:NAME or FILE::NAME"`
	Passed   *bool  `json:"passed" is:"required" opposite:"failed" help:"the test passed"`
	Duration int    `json:"duration_ms" flag:"duration" help:"it took MS milliseconds"`
}

// RecordedResult is what record_result stored.
type RecordedResult struct {
	TestID   string `json:"test_id"`
	Passed   bool   `json:"passed"`
	Recorded bool   `json:"recorded"`
}

func recordResult(ctx context.Context, env *Env, args RecordResultArgs) (*RecordedResult, error) {
	if args.Duration < 0 {
		return nil, invalid("the duration must not be negative; give it in milliseconds")
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	c := legacy.CaseOf(args.TestID)
	c.Duration = time.Duration(min(args.Duration, 1<<40)) * time.Millisecond
	if c.Name == "" {
		return nil, invalid("%q names no test; write FILE::NAME", args.TestID)
	}
	if env.Served && c.File != "" {
		if _, err := p.inTree(c.File); err != nil {
			return nil, err
		}
	}
	if !*args.Passed {
		c.Status = report.Failed
	}
	r := p.newRecording(ctx, &report.Report{Cases: []report.Case{c}}, history.Run{Source: history.ByHand, Partial: true})
	r.wait = patientWait
	if _, err := r.record(ctx); err != nil {
		return nil, err
	}
	return &RecordedResult{chiselID(r.workspace.Name(c.File), c.Name), *args.Passed, true}, nil
}
