package history

import (
	"context"

	"winnow/internal/report"
	"winnow/internal/sqldb"
)

// A TestSum sums up a test's passes and failures.
type TestSum struct {
	Test
	Results, Failed int
	// Timed counts those that have a duration. Sum and Squares add those up, in microseconds.
	Timed        int
	Sum, Squares float64
}

// TestSums returns one for each test that passed or failed in some runs, in the order of their ids.
func (r *Reader) TestSums(ctx context.Context, runs []int64) ([]TestSum, error) {
	return sqldb.List(ctx, r.conn, func(t *TestSum) []any { return append(t.fields(), &t.Results, &t.Failed, &t.Timed, &t.Sum, &t.Squares) },
		`SELECT `+testColumns+`, x.results, x.failed, x.timed, x.total, x.squares FROM (
			SELECT test, COUNT(*) AS results, COUNT(CASE WHEN status = ? THEN 1 END) AS failed, COUNT(NULLIF(duration, 0)) AS timed,
				SUM(CAST(duration AS DOUBLE PRECISION)) AS total, SUM(CAST(duration AS DOUBLE PRECISION) * duration) AS squares
			FROM results WHERE run IN `+sqldb.Among(runs)+` AND status <> ? GROUP BY test
		) x JOIN tests t ON t.id = x.test ORDER BY t.id`, int(report.Failed), int(report.Skipped))
}
