package analytics

import (
	"context"
	"time"

	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/text"
	"winnow/internal/triage"
)

// ListArgs picks a page of runs.
type ListArgs struct {
	Scope
	Commit string `json:"commitSha" help:"a commit's hash, or its start"`
	Branch string `json:"branch" help:"only this branch"`
	Limit  int    `json:"limit" default:"20" range:"1..100" help:"most runs"`
	Offset int    `json:"offset" range:"0.." help:"runs to skip"`
}

func (p *Project) runs(ctx context.Context, args ListArgs, green *bool) ([]history.Run, Page, error) {
	filter := history.RunFilter{Commit: args.Commit, Branch: text.OrNull(args.Branch), Green: green, Limit: args.Limit, Offset: args.Offset}
	runs, err := p.History.Runs(ctx, filter)
	if err != nil {
		return nil, Page{}, err
	}
	sum, err := p.History.Sum(ctx, filter)
	return runs, PageOf(args.Limit, args.Offset, sum.Runs), err
}

// RunsArgs is the arguments of TestRuns.
type RunsArgs struct {
	ListArgs
	Status string `json:"status" enum:"passed failed" help:"failed includes broken builds"`
}

// RunList is a page of runs, newest first.
type RunList struct {
	Runs []RunRow `json:"testRuns"`
	Page Page     `json:"pagination"`
}

// A RunRow is a row of a RunList.
type RunRow struct {
	ID      string    `json:"id"`
	Commit  string    `json:"commitSha,omitempty"`
	Branch  string    `json:"branch,omitempty"`
	Passed  int       `json:"passedCount"`
	Failed  int       `json:"failedCount"`
	Skipped int       `json:"skippedCount"`
	Total   int       `json:"totalCount"`
	Created time.Time `json:"createdAt"`
	// Green is false if anything failed, in a test or outside one.
	Green bool `json:"green"`
	// Run is for a route, which shows more.
	Run *history.Run `json:"-"`
}

// TestRuns lists runs.
func TestRuns(ctx context.Context, p *Project, args RunsArgs) (*RunList, error) {
	var green *bool
	if args.Status != "" {
		green = new(args.Status == "passed")
	}
	runs, page, err := p.runs(ctx, args.ListArgs, green)
	return &RunList{each(runs, func(r *history.Run) RunRow {
		return RunRow{r.ID, r.Commit, r.Branch, r.Passed, r.Failed, r.Skipped, r.Total, r.Started, r.Green, r}
	}), page}, err
}

// DetailsArgs is the arguments of RunDetails.
type DetailsArgs struct {
	RunArgs
	Status string `json:"status" enum:"passed failed skipped" help:"only these"`
	Limit  int    `json:"limit" default:"100" range:"1..500" help:"most tests"`
	Offset int    `json:"offset" range:"0.." help:"tests to skip"`
}

// Details is a run with a page of its results, failures first.
type Details struct {
	RunID     string         `json:"testRunId"`
	Commit    *string        `json:"commitSha"`
	Branch    *string        `json:"branch"`
	Framework *string        `json:"framework"`
	Created   time.Time      `json:"createdAt"`
	Summary   report.Summary `json:"summary"`
	Tests     []TestResult   `json:"tests"`
	// Problems holds the failures outside any test. Only the first page has them.
	Problems []Problem `json:"problems,omitempty"`
	Page     Page      `json:"pagination"`
}

// A TestResult is how a test ended. One that passed on a retry has the error of
// its first attempt.
type TestResult struct {
	Names
	Status   string  `json:"status" enum:"passed failed skipped"`
	Duration float64 `json:"durationMs"`
	File     *string `json:"filePath"`
	Error    *string `json:"error"`
	Stack    *string `json:"errorStack"`
	Retries  int     `json:"retryAttempt,omitempty"`
	// Class is what the failure meant when it was recorded.
	Class string `json:"classification,omitempty" enum:"new pre_existing flaky unknown"`
}

// A Problem is a failure outside any test, such as a broken build.
type Problem struct {
	Scope string  `json:"scope"`
	Error string  `json:"error"`
	Stack *string `json:"errorStack"`
}

// RunDetails lists a run's results.
func RunDetails(ctx context.Context, p *Project, args DetailsArgs) (*Details, error) {
	run, err := FindRun(ctx, p.History, args.RunID)
	if err != nil {
		return nil, err
	}
	var only *report.Status
	if status, ok := StatusOf(args.Status); ok {
		only = &status
	}
	entries, total, err := p.History.Results(ctx, run.Seq, only, args.Limit, args.Offset)
	var problems []history.Entry
	if err == nil && args.Offset == 0 && (only == nil || *only == report.Failed) {
		problems, err = p.History.Problems(ctx, run.Seq, args.Limit)
	}
	return &Details{
		run.ID, text.OrNull(run.Commit), text.OrNull(run.Branch), frameworkOf(run), run.Started, run.Summary,
		each(entries, func(e *history.Entry) TestResult {
			return TestResult{namesOf(&e.Test), e.Status.String(), Millis(e.Duration), text.OrNull(e.File), text.OrNull(e.Message), text.OrNull(e.Detail), e.Retries, e.Class}
		}),
		each(problems, func(e *history.Entry) Problem { return Problem{e.Label, e.Message, text.OrNull(e.Detail)} }),
		PageOf(args.Limit, args.Offset, total),
	}, err
}

// StatusOf returns the status of a word, if it is one's.
func StatusOf(word string) (report.Status, bool) {
	for _, status := range []report.Status{report.Passed, report.Failed, report.Skipped} {
		if status.String() == word {
			return status, true
		}
	}
	return 0, false
}

func frameworkOf(run *history.Run) *string {
	if run.Framework == triage.NoFramework {
		return nil
	}
	return text.OrNull(run.Framework)
}
