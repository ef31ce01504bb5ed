package analytics

import (
	"context"
	"time"

	"winnow/internal/history"
	"winnow/internal/refusal"
	"winnow/internal/report"
	"winnow/internal/text"
	"winnow/internal/triage"
)

// CompareArgs is the arguments of CompareTest.
type CompareArgs struct {
	Scope
	Name         string `json:"testName" is:"required" help:"a test's name, or FILE::NAME"`
	BeforeCommit string `json:"beforeCommit" help:"a hash; give this or beforeRunId"`
	AfterCommit  string `json:"afterCommit" help:"a hash; give this or afterRunId"`
	BeforeRunID  string `json:"beforeRunId" help:"a run's id"`
	AfterRunID   string `json:"afterRunId" help:"a run's id"`
}

// A Comparison is two results of one test.
type Comparison struct {
	Name   string `json:"testName"`
	TestID string `json:"testId"`
	Before Side   `json:"before"`
	After  Side   `json:"after"`
	Change struct {
		Duration      *float64 `json:"durationMs"`
		Percent       *float64 `json:"percentChange"`
		StatusChanged bool     `json:"statusChanged"`
	} `json:"change"`
}

// A Side is one of those results. A skip has no duration.
type Side struct {
	RunID    string    `json:"testRunId"`
	Commit   *string   `json:"commit"`
	Branch   *string   `json:"branch"`
	Status   string    `json:"status" enum:"passed failed skipped"`
	Duration *float64  `json:"durationMs"`
	Created  time.Time `json:"createdAt"`
}

// CompareTest sets a test's results on two commits, or in two runs, side by side.
func CompareTest(ctx context.Context, p *Project, args CompareArgs) (*Comparison, error) {
	if args.BeforeCommit+args.BeforeRunID == "" || args.AfterCommit+args.AfterRunID == "" {
		return nil, refusal.Invalid.Errorf("a side is missing; give beforeCommit and afterCommit, or beforeRunId and afterRunId")
	}
	tests, err := findTests(ctx, p.History, args.Name, "")
	if err != nil {
		return nil, err
	} else if len(tests) == 0 {
		return nil, refusal.Missing.Errorf("no test called %.200q is recorded; get_test_run_details lists a run's tests", args.Name)
	}
	before, err := p.side(ctx, tests, args.Name, args.BeforeRunID, args.BeforeCommit)
	if err != nil {
		return nil, err
	}
	after, err := p.side(ctx, []history.Test{before.Test}, before.String(), args.AfterRunID, args.AfterCommit)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Name: args.Name, TestID: before.String(), Before: sideOf(before), After: sideOf(after)}
	if c.Change.StatusChanged = before.Status != after.Status; c.Before.Duration != nil && c.After.Duration != nil {
		change := after.Duration - before.Duration
		if c.Change.Duration = new(Millis(change)); before.Duration > 0 {
			c.Change.Percent = new(triage.Round(100 * float64(change) / float64(before.Duration)))
		}
	}
	return c, nil
}

// side returns the one result that some tests have in a run, or else on a commit.
func (p *Project) side(ctx context.Context, tests []history.Test, name, runID, commit string) (_ *history.Entry, err error) {
	if runID == "" {
		if runID, err = p.runOn(ctx, tests, commit); err != nil {
			return nil, err
		} else if runID == "" {
			return nil, refusal.Missing.Errorf("%.200q has no result on a commit that starts with %.100q; get_test_history lists its commits", name, commit)
		}
	}
	run, err := FindRun(ctx, p.History, runID)
	if err != nil {
		return nil, err
	}
	entries, err := p.History.EntriesOf(ctx, run.Seq, tests)
	switch {
	case err != nil:
		return nil, err
	case len(entries) == 0:
		return nil, refusal.Missing.Errorf("%.200q has no result in the run %s; get_test_history lists its runs", name, run.ID)
	case len(entries) > 1:
		return nil, refusal.Invalid.Errorf("%.200q means %d tests; give one in full, such as %q or %q", name, len(entries), entries[0].String(), entries[1].String())
	}
	return &entries[0], nil
}

// runOn returns the id of the latest run of some tests on a commit, or "". One
// with uncommitted edits tested other code, and is the last resort.
func (p *Project) runOn(ctx context.Context, tests []history.Test, commit string) (string, error) {
	for _, clean := range []bool{true, false} {
		entries, err := p.History.EntriesIn(ctx, history.RunFilter{Commit: commit, Clean: clean, ByHand: true}, tests)
		if err != nil {
			return "", err
		} else if len(entries) > 0 {
			return entries[0].RunID, nil
		}
	}
	return "", nil
}

func sideOf(e *history.Entry) Side {
	side := Side{RunID: e.RunID, Commit: text.OrNull(e.Commit), Branch: text.OrNull(e.Branch), Status: e.Status.String(), Created: e.Started}
	if e.Status != report.Skipped {
		side.Duration = new(Millis(e.Duration))
	}
	return side
}
