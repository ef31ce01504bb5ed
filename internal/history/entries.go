package history

import (
	"context"
	"time"

	"winnow/internal/report"
	"winnow/internal/sqldb"
)

// An Entry is a result, with its test and its run.
type Entry struct {
	Failure
	Status   report.Status
	Duration time.Duration
	// The rest is from the run.
	RunID, Branch, Commit string
	Started               time.Time
}

func (e *Entry) fields() []any {
	return append(e.Test.fields(), &e.Retries, &e.Class, &e.Cluster, &e.Kind, &e.Message, &e.Detail, &e.Status, sqldb.AsDuration(&e.Duration),
		&e.RunID, &e.Branch, &e.Commit, sqldb.AsTime(&e.Started))
}

// In these queries CROSS JOIN makes SQLite start from the newest run, so that
// it can stop at the limit.
const (
	entryColumns = "SELECT " + testColumns + `, COALESCE(f.retries, 0), COALESCE(f.class, ''), COALESCE(f.cluster, ''), COALESCE(f.kind, ''),
		COALESCE(f.message, ''), COALESCE(f.detail, ''), COALESCE(x.status, 1), x.duration, r.id, r.branch, r.commit_sha, r.started_at`
	fromResults  = " FROM runs r CROSS JOIN results x CROSS JOIN tests t LEFT JOIN failures f ON f.run = x.run AND f.test = x.test"
	fromFailures = " FROM runs r CROSS JOIN failures f CROSS JOIN tests t LEFT JOIN results x ON x.run = f.run AND x.test = f.test"
	// The number is report.Failed.
	failuresFirst = ", x.status <> 1"
	thenByName    = ", t.file, t.name, t.variant"
	isNamed       = "(LOWER(t.label) LIKE LOWER(?) ESCAPE '!' OR LOWER(t.file || '::' || t.name) LIKE LOWER(?) ESCAPE '!')"
	hasError      = "(LOWER(f.message) LIKE LOWER(?) ESCAPE '!' OR LOWER(f.detail) LIKE LOWER(?) ESCAPE '!')"
)

// Tests returns the tests whose label or FILE::NAME holds a text, in any case.
func (r *Reader) Tests(ctx context.Context, text string) ([]Test, error) {
	return sqldb.List(ctx, r.conn, (*Test).fields, "SELECT "+testColumns+" FROM tests t WHERE t.project = ? AND t.name <> '' AND "+isNamed+
		" ORDER BY t.file, t.name, t.variant", r.project, sqldb.Containing(text), sqldb.Containing(text))
}

// TestsByID returns some tests, in any order.
func (r *Reader) TestsByID(ctx context.Context, ids []TestID) ([]Test, error) {
	return sqldb.List(ctx, r.conn, (*Test).fields, "SELECT "+testColumns+" FROM tests t WHERE t.project = ? AND t.id IN "+sqldb.Among(ids), r.project)
}

// Entries returns the results of some tests, newest first, and in one run failures first.
func (r *Reader) Entries(ctx context.Context, tests []Test, limit int) ([]Entry, error) {
	return r.EntriesIn(ctx, RunFilter{ByHand: true, Limit: limit}, tests)
}

// EntriesIn is Entries for the runs that a filter picks. Its page is one of results.
func (r *Reader) EntriesIn(ctx context.Context, filter RunFilter, tests []Test) ([]Entry, error) {
	c := r.where(filter)
	c.and(true, "x.run = r.seq AND t.id = x.test AND x.test IN "+sqldb.Among(testIDs(tests)))
	return sqldb.List(ctx, r.conn, (*Entry).fields, entryColumns+fromResults+c.sql+newestFirst+failuresFirst+thenByName+onePage, c.page(filter)...)
}

func testIDs(tests []Test) []TestID {
	ids := make([]TestID, len(tests))
	for i := range tests {
		ids[i] = tests[i].ID
	}
	return ids
}

// EntriesOf returns the results that some tests have in one run, by name.
func (r *Reader) EntriesOf(ctx context.Context, run int64, tests []Test) ([]Entry, error) {
	return sqldb.List(ctx, r.conn, (*Entry).fields, entryColumns+fromResults+" WHERE r.seq = ? AND x.run = r.seq AND t.id = x.test AND x.test IN "+
		sqldb.Among(testIDs(tests))+" ORDER BY t.file, t.name, t.variant", run)
}

// Results returns a page of a run's results, failures first and then by name,
// and the number on all pages. A status that is not nil is the only one.
func (r *Reader) Results(ctx context.Context, run int64, status *report.Status, limit, offset int) (page []Entry, total int, err error) {
	c := &clause{" WHERE x.run = ?", []any{run}}
	c.and(status != nil, "x.status = ?", status)
	if total, err = sqldb.One[int](ctx, r.conn, "SELECT COUNT(*) FROM results x"+c.sql, c.args...); err != nil {
		return nil, 0, err
	}
	c.and(true, "r.seq = ? AND t.id = x.test", run)
	page, err = sqldb.List(ctx, r.conn, (*Entry).fields, entryColumns+fromResults+c.sql+" ORDER BY x.status <> ?"+thenByName+onePage,
		append(c.args, int(report.Failed), limit, offset)...)
	return page, total, err
}

// Problems returns a run's failures outside any test, by file.
func (r *Reader) Problems(ctx context.Context, run int64, limit int) ([]Entry, error) {
	return sqldb.List(ctx, r.conn, (*Entry).fields, entryColumns+fromFailures+
		" WHERE r.seq = ? AND f.run = r.seq AND t.id = f.test AND t.name = '' ORDER BY t.file LIMIT ?", run, limit)
}

// A Search picks failures. The page of its filter is one of failures.
type Search struct {
	RunFilter
	// Text is in the test's name or in its error, in any case, unless one of those is left out.
	Text                  string
	NotInName, NotInError bool
}

func (r *Reader) searching(search Search) *clause {
	c, pattern := r.where(search.RunFilter), sqldb.Containing(search.Text)
	c.and(true, "NOT r.green AND f.run = r.seq AND f.cluster <> '' AND t.id = f.test")
	switch {
	case search.Text == "":
	case search.NotInName:
		c.and(true, hasError, pattern, pattern)
	case search.NotInError:
		c.and(true, isNamed, pattern, pattern)
	default:
		c.and(true, "("+isNamed+" OR "+hasError+")", pattern, pattern, pattern, pattern)
	}
	return c
}

// SearchFailures returns the failures that a search picks, newest first.
func (r *Reader) SearchFailures(ctx context.Context, search Search) ([]Entry, error) {
	c := r.searching(search)
	return sqldb.List(ctx, r.conn, (*Entry).fields, entryColumns+fromFailures+c.sql+newestFirst+thenByName+onePage, c.page(search.RunFilter)...)
}

// CountFailures counts the failures that a search picks, whatever its page.
func (r *Reader) CountFailures(ctx context.Context, search Search) (int, error) {
	c := r.searching(search)
	return sqldb.One[int](ctx, r.conn, "SELECT COUNT(*) FROM runs r CROSS JOIN failures f CROSS JOIN tests t"+c.sql, c.args...)
}
