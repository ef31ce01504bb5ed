package history

import (
	"context"
	"time"

	"winnow/internal/report"
	"winnow/internal/sqldb"
)

// A Source is how a run was recorded.
type Source string

// The sources.
const (
	Wrapped  Source = "test"
	Imported Source = "import"
	Captured Source = "capture"
	Uploaded Source = "upload"
	Migrated Source = "migrate"
	// ByHand is a single result that a caller gave. It counts for its test, but
	// is not listed as a run.
	ByHand Source = "record"
)

// Gathered is the Framework of a run ByHand that holds several of Chisel's single results.
const Gathered = "chisel"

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
		sqldb.AsTime(&r.Started), sqldb.AsDuration(&r.Duration), &r.Total, &r.Passed, &r.Failed, &r.Skipped, &r.Flaky, &r.Health, &r.Coverage,
	}
}

// AddRun stores a run, and sets its Seq.
func (tx *Tx) AddRun(ctx context.Context, r *Run) (err error) {
	r.Seq, err = sqldb.One[int64](ctx, tx.conn, "INSERT INTO runs (project, "+runColumns+") VALUES "+sqldb.RowOf(tx.project, 20)+" RETURNING seq",
		r.ID, string(r.Source), sqldb.AsText(r.Framework), r.CI, sqldb.AsText(r.Branch), sqldb.AsText(r.Commit), r.Tree, r.Dirty, r.Partial, r.Outage, r.Green,
		r.Started.UnixMilli(), r.Duration.Microseconds(), r.Total, r.Passed, r.Failed, r.Skipped, r.Flaky, r.Health, r.Coverage)
	return err
}

// A RunFilter picks runs. The zero filter picks all but those recorded by hand.
type RunFilter struct {
	// Branch, if it is not nil, is the only branch.
	Branch *string
	// ID and Commit are the start of a run's id and of its commit.
	ID, Commit string
	// Framework is in any case.
	Framework string
	// Since and Until, if they are set, are the earliest and the latest start.
	Since, Until time.Time
	// Green, if it is not nil, says whether nothing may have failed or something must have.
	Green *bool
	// ByHand includes single results.
	ByHand bool
	// These each leave out the runs that lack something.
	WithTests, WithCoverage, Full, Clean, NoOutage bool
	// NotCoverageAlone leaves out the runs that have coverage and no tests.
	NotCoverageAlone bool
	Limit, Offset    int
}

// A clause is SQL with its parameters.
type clause struct {
	sql  string
	args []any
}

func (c *clause) and(applies bool, condition string, values ...any) {
	if applies {
		c.sql, c.args = c.sql+" AND "+condition, append(c.args, values...)
	}
}

// where returns the WHERE clause of a filter, for the runs called r.
func (r *Reader) where(filter RunFilter) *clause {
	c := &clause{" WHERE r.project = ?", []any{r.project}}
	if filter.Branch != nil {
		c.and(true, "r.branch = ?", sqldb.AsText(*filter.Branch))
	}
	c.and(filter.ID != "", "r.id LIKE ? ESCAPE '!'", sqldb.Containing(filter.ID)[1:])
	c.and(filter.Commit != "", "LOWER(r.commit_sha) LIKE LOWER(?) ESCAPE '!'", sqldb.Containing(filter.Commit)[1:])
	c.and(filter.Framework != "", "LOWER(r.framework) = LOWER(?)", sqldb.AsText(filter.Framework))
	c.and(!filter.Since.IsZero(), "r.started_at >= ?", filter.Since.UnixMilli())
	c.and(!filter.Until.IsZero(), "r.started_at <= ?", filter.Until.UnixMilli())
	c.and(filter.Green != nil, "r.green = ?", filter.Green)
	c.and(!filter.ByHand, "r.source <> ?", string(ByHand))
	c.and(filter.WithTests, "r.total > 0")
	c.and(filter.WithCoverage, "r.coverage <> ''")
	c.and(filter.NotCoverageAlone, "(r.total > 0 OR r.coverage = '')")
	c.and(filter.Full, "NOT r.is_partial")
	c.and(filter.Clean, "NOT r.dirty")
	c.and(filter.NoOutage, "NOT r.outage")
	return c
}

// page returns the parameters of a clause that is followed by those of a page.
func (c *clause) page(filter RunFilter) []any {
	return append(c.args, max(1, filter.Limit), filter.Offset)
}

const (
	selectRuns  = "SELECT seq, " + runColumns + " FROM runs r"
	newestFirst = " ORDER BY r.started_at DESC, r.seq DESC"
	onePage     = " LIMIT ? OFFSET ?"
)

// Runs returns runs, newest first.
func (r *Reader) Runs(ctx context.Context, filter RunFilter) ([]Run, error) {
	c := r.where(filter)
	return sqldb.List(ctx, r.conn, (*Run).fields, selectRuns+c.sql+newestFirst+onePage, c.page(filter)...)
}

// RunByID returns the run that has just this id, or nil.
func (r *Reader) RunByID(ctx context.Context, id string) (*Run, error) {
	return sqldb.First(sqldb.List(ctx, r.conn, (*Run).fields, selectRuns+" WHERE project = ? AND id = ?", r.project, sqldb.AsText(id)))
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
	return sqldb.One[int64](ctx, r.conn, "SELECT COALESCE(MAX(seq), 0) FROM runs WHERE project = ?", r.project)
}

// EmptyRuns counts the runs since a time that had no test.
func (r *Reader) EmptyRuns(ctx context.Context, since time.Time) (int, error) {
	return sqldb.One[int](ctx, r.conn, "SELECT COUNT(*) FROM runs WHERE project = ? AND total = 0 AND started_at >= ? AND coverage = ''", r.project, since.UnixMilli())
}

// Totals counts what a history holds.
type Totals struct{ Runs, Passed, Failed int }

// Totals sums up all runs.
func (r *Reader) Totals(ctx context.Context) (Totals, error) {
	return r.Sum(ctx, RunFilter{ByHand: true})
}

// Sum sums up the runs that a filter picks, whatever its page.
func (r *Reader) Sum(ctx context.Context, filter RunFilter) (Totals, error) {
	c := r.where(filter)
	all, err := sqldb.List(ctx, r.conn, func(t *Totals) []any { return []any{&t.Runs, &t.Passed, &t.Failed} },
		"SELECT COUNT(*), COALESCE(SUM(passed), 0), COALESCE(SUM(failed), 0) FROM runs r"+c.sql, c.args...)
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
