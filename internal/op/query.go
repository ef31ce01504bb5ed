package op

import (
	"context"
	"errors"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/flaky"
	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/text"
	"winnow/internal/triage"
)

// query declares a question to the history.
func query[A, R any](name, summary string, ask func(context.Context, *history.Reader, A) (R, error)) *Operation {
	return command("query_"+name, summary, func(ctx context.Context, env *Env, args A) (R, error) {
		return askHistory(ctx, env, "query_"+name, args, ask)
	}).scripted("analytics").hosted()
}

// askHistory asks the team's if there is a hub, and else the project's own.
func askHistory[A, R any](ctx context.Context, env *Env, name string, args A, ask func(context.Context, *history.Reader, A) (R, error)) (result R, err error) {
	if env.Host != nil {
		return askHost(ctx, env.Host, "", args, func(ctx context.Context, p *analytics.Project, args A) (R, error) { return ask(ctx, p.History, args) })
	}
	p, err := env.locate(ctx)
	if err != nil {
		return result, err
	}
	if answered, err := p.askTeam(ctx, name, "", &args, &result); answered {
		return result, err
	}
	store, err := p.openHistory(ctx)
	if errors.Is(err, history.ErrNone) {
		// Gaffer counts this as a failure, and Chisel does not.
		return result, noRuns(true)
	} else if err != nil {
		return result, err
	}
	return ask(ctx, &store.Reader, args)
}

const recordHint = "Run `winnow test`, `winnow test -- COMMAND` or `winnow import REPORT`."

func noRuns(fatal bool) *Status {
	return &Status{Status: StatusNoData, Message: "No run has been recorded in this project.", Hint: recordHint, Fatal: fatal}
}

func queryHealth(ctx context.Context, past *history.Reader, _ struct{}) (*triage.Health, error) {
	return triage.ReadHealth(ctx, past, time.Now())
}

// FlakyArgs is the arguments of query_flaky.
type FlakyArgs struct {
	Limit int `json:"limit" help:"list at most N tests"`
}

// A FlakyTest is a test that is flagged as flaky. Its rates are Gaffer's, over
// its latest results.
type FlakyTest struct {
	TestName       string     `json:"test_name"`
	FilePath       string     `json:"file_path"`
	FlipRate       float64    `json:"flip_rate"`
	FlipCount      int        `json:"flip_count"`
	TotalRuns      int        `json:"total_runs"`
	CompositeScore float64    `json:"composite_score"`
	LastFlippedAt  *time.Time `json:"last_flipped_at"`
	// Verdict is proven or likely, and Evidence says why.
	Verdict  string `json:"verdict"`
	Evidence string `json:"evidence"`
	TestID   string `json:"test_id"`
	// Recent has a letter for each of those results, oldest first: P for a pass, F
	// for a failure, and R for a pass on a retry.
	Recent string `json:"recent"`
}

func queryFlaky(ctx context.Context, past *history.Reader, args FlakyArgs) ([]FlakyTest, error) {
	rows, err := flakyTests(ctx, past)
	return first(rows, args.Limit), err
}

// first returns the start of a list, or with no limit all of it.
func first[T any](rows []T, limit int) []T {
	if limit > 0 && limit < len(rows) {
		return rows[:limit]
	}
	return rows
}

func flakyTests(ctx context.Context, past *history.Reader) ([]FlakyTest, error) {
	flakes, err := analytics.Flakes(ctx, past, time.Now())
	rows := make([]FlakyTest, len(flakes))
	for i, f := range flakes {
		row := FlakyTest{
			TestName: f.Label, FilePath: f.File, FlipRate: f.FlipRate, FlipCount: f.Flips, TotalRuns: f.Runs, CompositeScore: f.Composite,
			Verdict: f.Record.Flag.Verdict(), Evidence: f.Record.Flag.Sentence(), TestID: f.String(),
		}
		if !f.LastFlip.IsZero() {
			row.LastFlippedAt = &f.LastFlip
		}
		for _, seen := range f.Record.Seen[len(f.Record.Seen)-f.Runs:] {
			row.Recent += "PFR"[min(seen.Outcome, flaky.Retried):][:1]
		}
		rows[i] = row
	}
	return rows, err
}

// RunsArgs is the arguments of query_runs.
type RunsArgs struct {
	Branch string `json:"branch" help:"list only the runs on this BRANCH"`
	Limit  int    `json:"limit" default:"20" help:"list at most N runs"`
}

// A RunRow is one recorded run.
type RunRow struct {
	ID         string    `json:"id"`
	Branch     *string   `json:"branch"`
	CommitSHA  *string   `json:"commit_sha"`
	Framework  string    `json:"framework"`
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
	report.Summary
	DurationMS float64 `json:"duration_ms"`
	Green      bool    `json:"green"`
	// Partial is set for a selection, and Dirty if the code had uncommitted edits.
	Partial bool `json:"partial"`
	Dirty   bool `json:"dirty"`
	Outage  bool `json:"outage"`
}

func queryRuns(ctx context.Context, past *history.Reader, args RunsArgs) ([]RunRow, error) {
	runs, err := past.Runs(ctx, history.RunFilter{Branch: text.OrNull(args.Branch), Limit: args.Limit})
	rows := make([]RunRow, len(runs))
	for i, run := range runs {
		rows[i] = RunRow{
			run.ID, text.OrNull(run.Branch), text.OrNull(run.Commit), run.Framework, run.Started, run.Started.Add(run.Duration).Truncate(time.Millisecond),
			run.Summary, analytics.Millis(run.Duration), run.Green, run.Partial, run.Dirty, run.Outage,
		}
	}
	return rows, err
}

// HistoryArgs is the arguments of query_history.
type HistoryArgs struct {
	Name  string `json:"name" is:"required positional usage" help:"a part of the test's NAME or file, in any case"`
	Limit int    `json:"limit" default:"50" help:"list at most N results"`
}

// A PastResult is one result of one test.
type PastResult struct {
	Name     string  `json:"name"`
	FilePath *string `json:"file_path"`
	// Status is absent from a list of failures.
	Status       string    `json:"status,omitempty"`
	DurationMS   float64   `json:"duration_ms"`
	ErrorMessage *string   `json:"error_message"`
	Branch       *string   `json:"branch"`
	CommitSHA    *string   `json:"commit_sha"`
	StartedAt    time.Time `json:"started_at"`
	TestID       string    `json:"test_id"`
	RunID        string    `json:"run_id"`
	// Retries is how often it was run again, and Class what its failure meant then.
	Retries int    `json:"retries,omitempty"`
	Class   string `json:"classification,omitempty"`
}

// TestHistory is the results of some tests, newest first.
type TestHistory []PastResult

// PastFailures is failures, newest first.
type PastFailures []PastResult

func pastResults(entries []history.Entry) []PastResult {
	rows := make([]PastResult, len(entries))
	for i, e := range entries {
		rows[i] = PastResult{
			Name: e.Label, FilePath: text.OrNull(e.File), DurationMS: analytics.Millis(e.Duration), ErrorMessage: text.OrNull(e.Message),
			Branch: text.OrNull(e.Branch), CommitSHA: text.OrNull(e.Commit), StartedAt: e.Started, TestID: e.String(), RunID: e.RunID, Retries: e.Retries, Class: e.Class,
		}
	}
	return rows
}

func queryHistory(ctx context.Context, past *history.Reader, args HistoryArgs) (TestHistory, error) {
	tests, err := past.Tests(ctx, args.Name)
	if err != nil {
		return nil, err
	}
	entries, err := past.Entries(ctx, tests, args.Limit)
	rows := pastResults(entries)
	for i := range rows {
		rows[i].Status = entries[i].Status.String()
	}
	return rows, err
}

// FailuresArgs is the arguments of query_failures.
type FailuresArgs struct {
	Text  string `json:"text" is:"positional" help:"a TEXT in the test's name or error, in any case"`
	Limit int    `json:"limit" default:"50" help:"list at most N failures"`
}

func queryFailures(ctx context.Context, past *history.Reader, args FailuresArgs) (PastFailures, error) {
	entries, err := past.SearchFailures(ctx, history.Search{RunFilter: history.RunFilter{ByHand: true, Limit: args.Limit}, Text: args.Text})
	return pastResults(entries), err
}

// ClustersArgs is the arguments of query_clusters.
type ClustersArgs struct {
	Run   string `json:"run" help:"the run whose id starts with ID (default the latest)"`
	Limit int    `json:"limit" help:"list at most N clusters"`
}

func queryClusters(ctx context.Context, past *history.Reader, args ClustersArgs) (_ []FailureCluster, err error) {
	var run *history.Run
	if args.Run == "" {
		run, err = past.Latest(ctx, history.RunFilter{NotCoverageAlone: true})
	} else {
		run, err = analytics.FindRun(ctx, past, args.Run)
	}
	if run == nil {
		return []FailureCluster{}, err
	}
	causes, err := analytics.Causes(ctx, past, run)
	rows := make([]FailureCluster, len(causes))
	for i := range causes {
		rows[i] = newCluster(&causes[i].Cluster)
		for _, f := range causes[i].Failures {
			rows[i].add(f.Label, f.File)
		}
	}
	return first(tidy(rows), args.Limit), err
}
