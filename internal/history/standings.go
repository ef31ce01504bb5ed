package history

import (
	"context"
	"time"

	"winnow/internal/sqldb"
)

// A Standing is what is kept up to date about a test that has failed lately.
type Standing struct {
	Test
	// Seen is the time of its latest result. It is flaky until FlakyUntil.
	Seen, FlakyUntil time.Time
	FailureRate      float64
	// Record is its latest results, in the form of package flaky.
	Record []byte
}

func (s *Standing) fields() []any {
	return append(s.Test.fields(), sqldb.AsTime(&s.Seen), sqldb.AsTime(&s.FlakyUntil), &s.FailureRate, &s.Record)
}

const selectStandings = "SELECT " + testColumns + ", s.seen_at, s.flaky_until, s.failure_rate, s.record FROM standings s CROSS JOIN tests t WHERE t.id = s.test AND "

// Watched returns the tests that have a standing.
func (r *Reader) Watched(ctx context.Context) ([]TestID, error) {
	return sqldb.List(ctx, r.conn, sqldb.Only[TestID], "SELECT test FROM standings WHERE project = ?", r.project)
}

// Standings returns those that some tests have.
func (r *Reader) Standings(ctx context.Context, tests []TestID) ([]Standing, error) {
	return sqldb.List(ctx, r.conn, (*Standing).fields, selectStandings+"s.test IN "+sqldb.Among(tests))
}

// Flaky returns the standings of the tests that are flaky at a time, or at that
// of the latest run if the clock is behind it.
func (r *Reader) Flaky(ctx context.Context, now time.Time) ([]Standing, error) {
	latest, err := sqldb.One[int64](ctx, r.conn, "SELECT COALESCE(MAX(started_at), 0) FROM runs WHERE project = ?", r.project)
	if err != nil {
		return nil, err
	}
	return sqldb.List(ctx, r.conn, (*Standing).fields, selectStandings+"s.project = ? AND s.flaky_until > ?", r.project, max(latest, now.UnixMilli()))
}

// Unseen returns the standings of the tests that have had no result since a time.
func (r *Reader) Unseen(ctx context.Context, since time.Time) ([]Standing, error) {
	return sqldb.List(ctx, r.conn, (*Standing).fields, selectStandings+"s.project = ? AND s.seen_at < ?", r.project, since.UnixMilli())
}

// CountFlaky counts the tests that are flaky at a time.
func (r *Reader) CountFlaky(ctx context.Context, now time.Time) (int, error) {
	return sqldb.One[int](ctx, r.conn, "SELECT COUNT(*) FROM standings WHERE project = ? AND flaky_until > ?", r.project, now.UnixMilli())
}

// A Risk is a reason to expect that a test will fail.
type Risk struct {
	Test
	// Rate is the share of its latest results that were failures.
	Rate float64
	// Failing is set if it has an open issue.
	Failing bool
}

// Risks returns the tests that are failing, and those that have failed lately.
// A test may have a row for each.
func (r *Reader) Risks(ctx context.Context) ([]Risk, error) {
	return sqldb.List(ctx, r.conn, func(k *Risk) []any { return append(k.fields(), &k.Rate, &k.Failing) },
		"SELECT "+testColumns+", s.failure_rate, FALSE FROM standings s CROSS JOIN tests t WHERE t.id = s.test AND s.project = ? AND s.failure_rate > 0"+
			" UNION ALL SELECT "+testColumns+", 0, TRUE FROM issues i CROSS JOIN tests t WHERE t.id = i.test AND i.project = ? AND i.is_open", r.project, r.project)
}

// SetStandings stores some standings, and removes those of other tests.
func (tx *Tx) SetStandings(ctx context.Context, standings []Standing, remove []TestID) error {
	if len(remove) > 0 {
		if err := tx.conn.Exec(ctx, "DELETE FROM standings WHERE test IN "+sqldb.Among(remove)); err != nil {
			return err
		}
	}
	return tx.conn.Insert(ctx, "INSERT INTO standings (project, test, seen_at, flaky_until, failure_rate, record)", sqldb.RowOf(tx.project, 5),
		`ON CONFLICT (test) DO UPDATE SET
			seen_at = excluded.seen_at, flaky_until = excluded.flaky_until, failure_rate = excluded.failure_rate, record = excluded.record`,
		len(standings), func(args []any, i int) []any {
			s := &standings[i]
			return append(args, int64(s.ID), s.Seen.UnixMilli(), s.FlakyUntil.UnixMilli(), s.FailureRate, s.Record)
		})
}
