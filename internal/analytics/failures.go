package analytics

import (
	"context"
	"time"

	"winnow/internal/history"
	"winnow/internal/text"
)

// SearchArgs is the arguments of SearchFailures.
type SearchArgs struct {
	PeriodArgs
	Query  string `json:"query" help:"a text, in any case; none lists all"`
	In     string `json:"searchIn" default:"all" enum:"errors names all" help:"where to look"`
	Branch string `json:"branch" help:"only this branch"`
	Limit  int    `json:"limit" default:"20" range:"1..100" help:"most matches"`
	Offset int    `json:"offset" range:"0.." help:"matches to skip"`
}

// Matches is a page of failures, newest first.
type Matches struct {
	Matches   []Match `json:"matches"`
	Total     int     `json:"total"`
	Truncated bool    `json:"truncated"`
	Query     *string `json:"query"`
	Page      Page    `json:"pagination"`
}

// A Match is one failure.
type Match struct {
	Name     string    `json:"testName"`
	FullName string    `json:"fullName"`
	File     string    `json:"filePath,omitempty"`
	RunID    string    `json:"testRunId"`
	Branch   *string   `json:"branch"`
	Commit   *string   `json:"commitSha"`
	Error    *string   `json:"errorMessage"`
	Stack    *string   `json:"errorStack"`
	Created  time.Time `json:"createdAt"`
	// TestID is FILE::NAME.
	TestID string `json:"testId"`
}

// SearchFailures finds the failures of a period whose test or error holds a text.
func SearchFailures(ctx context.Context, p *Project, args SearchArgs) (*Matches, error) {
	search := history.Search{
		RunFilter: history.RunFilter{Since: p.since(args.PeriodArgs), Branch: text.OrNull(args.Branch), ByHand: true, Limit: args.Limit, Offset: args.Offset},
		Text:      args.Query, NotInName: args.In == "errors", NotInError: args.In == "names",
	}
	entries, err := p.History.SearchFailures(ctx, search)
	total := len(entries)
	if err == nil && (total == args.Limit || args.Offset > 0) {
		total, err = p.History.CountFailures(ctx, search)
	}
	page := PageOf(args.Limit, args.Offset, total)
	return &Matches{each(entries, func(e *history.Entry) Match {
		return Match{shortName(&e.Test), e.Label, e.File, e.RunID, text.OrNull(e.Branch), text.OrNull(e.Commit), text.OrNull(e.Message), text.OrNull(e.Detail), e.Started, e.String()}
	}), total, page.HasMore, text.OrNull(args.Query), page}, err
}
