package history

import (
	"context"
	"time"

	"winnow/internal/report"
)

// A Source is how a run was recorded.
type Source string

// The sources.
const (
	Wrapped  Source = "test"
	Imported Source = "import"
	Captured Source = "capture"
	// ByHand is a single result that a caller gave. It counts for its test, but
	// is not listed as a run.
	ByHand Source = "record"
)

// A Run is one recording of results.
type Run struct {
	// Seq numbers the runs in the order in which they were stored.
	Seq                           int64
	ID                            string
	Source                        Source
	Framework, CI, Branch, Commit string
	// Tree is the fingerprint of the files that were tested, or 0 if that is not known.
	Tree int64
	// Dirty is set if their code had edits that were not committed.
	Dirty bool
	// Partial is set if it is known to have run only some tests, and Outage if
	// nearly all of them failed.
	Partial, Outage, Green bool
	Started                time.Time
	Duration               time.Duration
	report.Summary
	// Health is the suite's score after the run, before the bonus for its trend.
	Health float64
	// Coverage names the formats of its coverage, if it has any.
	Coverage string
}

const runColumns = `id, source, framework, ci_provider, branch, commit_sha, tree, dirty, is_partial, outage, green,
	started_at, duration, total, passed, failed, skipped, flaky, health, coverage`

func (r *Run) fields() []any {
	return []any{
		&r.Seq, &r.ID, &r.Source, &r.Framework, &r.CI, &r.Branch, &r.Commit, &r.Tree, &r.Dirty, &r.Partial, &r.Outage, &r.Green,
		asTime(&r.Started), asDuration(&r.Duration), &r.Total, &r.Passed, &r.Failed, &r.Skipped, &r.Flaky, &r.Health, &r.Coverage,
	}
}

// AddRun stores a run, and sets its Seq.
func (tx *Tx) AddRun(ctx context.Context, r *Run) (err error) {
	r.Seq, err = one[int64](ctx, &tx.Reader, "INSERT INTO runs (project, "+runColumns+") VALUES "+rowOf(tx.project, 20)+" RETURNING seq",
		r.ID, string(r.Source), asText(r.Framework), r.CI, asText(r.Branch), asText(r.Commit), r.Tree, r.Dirty, r.Partial, r.Outage, r.Green,
		r.Started.UnixMilli(), r.Duration.Microseconds(), r.Total, r.Passed, r.Failed, r.Skipped, r.Flaky, r.Health, r.Coverage)
	return err
}

// A RunFilter picks runs. The zero filter picks all but those recorded by hand.
type RunFilter struct {
	// Branch, if it is not nil, is the only branch.
	Branch *string
	// ID is the start of a run's id.
	ID string
	// Until, if it is set, is the latest start.
	Until time.Time
	// ByHand includes single results.
	ByHand bool
	// These each leave out the runs that lack something.
	WithTests, WithCoverage, Full, Clean, NoOutage bool
	// NotCoverageAlone leaves out the runs that have coverage and no tests.
	NotCoverageAlone bool
	Limit, Offset    int
}

// Runs returns runs, newest first.
func (r *Reader) Runs(ctx context.Context, filter RunFilter) ([]Run, error) {
	query, args := "SELECT seq, "+runColumns+" FROM runs WHERE project = ?", []any{r.project}
	and := func(applies bool, condition string, values ...any) {
		if applies {
			query, args = query+" AND "+condition, append(args, values...)
		}
	}
	if filter.Branch != nil {
		and(true, "branch = ?", asText(*filter.Branch))
	}
	and(filter.ID != "", "id LIKE ? ESCAPE '!'", containing(filter.ID)[1:])
	and(!filter.Until.IsZero(), "started_at <= ?", filter.Until.UnixMilli())
	and(!filter.ByHand, "source <> ?", string(ByHand))
	and(filter.WithTests, "total > 0")
	and(filter.WithCoverage, "coverage <> ''")
	and(filter.NotCoverageAlone, "(total > 0 OR coverage = '')")
	and(filter.Full, "NOT is_partial")
	and(filter.Clean, "NOT dirty")
	and(filter.NoOutage, "NOT outage")
	return list(ctx, r, (*Run).fields, query+" ORDER BY started_at DESC, seq DESC LIMIT ? OFFSET ?", append(args, max(1, filter.Limit), filter.Offset)...)
}

// Latest returns the newest run that a filter picks, or nil.
func (r *Reader) Latest(ctx context.Context, filter RunFilter) (*Run, error) {
	runs, err := r.Runs(ctx, filter)
	if len(runs) == 0 {
		return nil, err
	}
	return &runs[0], err
}

// Newest returns the number of the last run that was stored, or 0.
func (r *Reader) Newest(ctx context.Context) (int64, error) {
	return one[int64](ctx, r, "SELECT COALESCE(MAX(seq), 0) FROM runs WHERE project = ?", r.project)
}

// EmptyRuns counts the runs since a time that had no test.
func (r *Reader) EmptyRuns(ctx context.Context, since time.Time) (int, error) {
	return one[int](ctx, r, "SELECT COUNT(*) FROM runs WHERE project = ? AND total = 0 AND started_at >= ? AND coverage = ''", r.project, since.UnixMilli())
}

// Totals counts what a history holds.
type Totals struct{ Runs, Passed, Failed int }

// Totals sums up all runs.
func (r *Reader) Totals(ctx context.Context) (Totals, error) {
	all, err := list(ctx, r, func(t *Totals) []any { return []any{&t.Runs, &t.Passed, &t.Failed} },
		"SELECT COUNT(*), COALESCE(SUM(passed), 0), COALESCE(SUM(failed), 0) FROM runs WHERE project = ?", r.project)
	if err != nil {
		return Totals{}, err
	}
	return all[0], nil
}

// Seqs returns the numbers of runs.
func Seqs(runs []Run) []int64 {
	seqs := make([]int64, len(runs))
	for i := range runs {
		seqs[i] = runs[i].Seq
	}
	return seqs
}
