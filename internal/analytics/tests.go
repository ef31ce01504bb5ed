package analytics

import (
	"cmp"
	"context"
	"time"

	"winnow/internal/history"
	"winnow/internal/refusal"
	"winnow/internal/report"
)

// HistoryArgs is the arguments of TestHistory.
type HistoryArgs struct {
	Scope
	Name     string `json:"testName" help:"a test's name, or FILE::NAME; give this, fullName or filePath"`
	FullName string `json:"fullName" help:"as other results give it"`
	File     string `json:"filePath" help:"the tests' file"`
	Limit    int    `json:"limit" default:"20" range:"1..100" help:"most results"`
}

// History is the latest results of some tests, newest first, and their sum.
type History struct {
	Results []PastResult   `json:"history"`
	Summary HistorySummary `json:"summary"`
	// Truncated is set if there are more results, which the summary does not count.
	Truncated bool `json:"truncated,omitempty"`
}

// A HistorySummary counts the rows of a History.
type HistorySummary struct {
	Total    int      `json:"totalRuns"`
	Passed   int      `json:"passedRuns"`
	Failed   int      `json:"failedRuns"`
	PassRate *float64 `json:"passRate"`
}

// A PastResult is a row of a History.
type PastResult struct {
	RunID    string    `json:"testRunId"`
	Created  time.Time `json:"createdAt"`
	Branch   string    `json:"branch,omitempty"`
	Commit   string    `json:"commitSha,omitempty"`
	Status   string    `json:"status" enum:"passed failed skipped"`
	Duration float64   `json:"durationMs"`
	Message  string    `json:"message,omitempty"`
	Retries  int       `json:"retryAttempt,omitempty"`
	// TestID is FILE::NAME, since a name may mean several tests.
	TestID string `json:"testId"`
	// Name and File are for a route, which nests them.
	Name string `json:"-"`
	File string `json:"-"`
}

// TestHistory lists the results of the tests that a name or a file means.
func TestHistory(ctx context.Context, p *Project, args HistoryArgs) (*History, error) {
	name := cmp.Or(args.FullName, args.Name)
	if name == "" && args.File == "" {
		return nil, refusal.Invalid.Errorf("no test is named; give testName, fullName or filePath")
	}
	tests, err := findTests(ctx, p.History, name, args.File)
	if err != nil {
		return nil, err
	}
	entries, err := p.History.Entries(ctx, tests, args.Limit+1)
	more := len(entries) > args.Limit
	entries = cut(entries, args.Limit, 0)
	counts := map[report.Status]int{}
	h := &History{Truncated: more, Results: each(entries, func(e *history.Entry) PastResult {
		counts[e.Status]++
		return PastResult{e.RunID, e.Started, e.Branch, e.Commit, e.Status.String(), Millis(e.Duration), e.Message, e.Retries, e.String(), shortName(&e.Test), e.File}
	})}
	sum := &h.Summary
	sum.Total, sum.Passed, sum.Failed = len(entries), counts[report.Passed], counts[report.Failed]
	sum.PassRate = passRate(sum.Passed, sum.Failed)
	return h, err
}
