package history

import (
	"cmp"
	"context"
	"math"
	"time"

	"winnow/internal/sqldb"
)

// Retention says which runs are kept: those among the newest Runs, and all that
// are not older than Days.
type Retention struct{ Runs, Days int }

// cutoff returns the earliest start that is kept, given that of the last among the newest Runs.
func (keep Retention) cutoff(last, now time.Time) int64 {
	return min(last.UnixMilli(), now.AddDate(0, 0, -keep.Days).UnixMilli())
}

// maxPruned bounds the runs that one call removes, so that the first run after
// a long pause does not wait for all of them.
const maxPruned = 20

// Prune removes the oldest runs that are no longer kept, with all that only they need.
func (tx *Tx) Prune(ctx context.Context, keep Retention, now time.Time) error {
	last, err := tx.Latest(ctx, RunFilter{Offset: keep.Runs - 1})
	if last == nil {
		return err
	}
	return tx.pruneBefore(ctx, keep.cutoff(last.Started, now))
}

// Erase removes some of a project's runs, or if it has none all else that it has. It reports whether that was the end.
func (tx *Tx) Erase(ctx context.Context) (done bool, err error) {
	if newest, err := tx.Newest(ctx); newest > 0 || err != nil {
		return false, cmp.Or(err, tx.pruneBefore(ctx, math.MaxInt64))
	}
	for _, table := range []string{"tests", "standings", "issues", "misses", "trees", "edits", "blobs"} {
		err = cmp.Or(err, tx.conn.Exec(ctx, "DELETE FROM "+table+" WHERE project = ?", tx.project))
	}
	return true, err
}

func (tx *Tx) pruneBefore(ctx context.Context, cutoff int64) error {
	old, err := sqldb.List(ctx, tx.conn, sqldb.Only[int64], "SELECT seq FROM runs WHERE project = ? AND started_at < ? ORDER BY started_at LIMIT ?", tx.project, cutoff, maxPruned)
	if len(old) == 0 {
		return err
	}
	runs, p := sqldb.Among(old), tx.project
	for _, step := range []struct {
		query string
		args  []any
	}{
		{"results WHERE run IN " + runs, nil},
		{"failures WHERE run IN " + runs, nil},
		{"clusters WHERE run IN " + runs, nil},
		{"coverage WHERE run IN " + runs, nil},
		{"audits WHERE run IN " + runs, nil},
		{"runs WHERE seq IN " + runs, nil},
		{"standings WHERE project = ? AND seen_at < ?", []any{p, cutoff}},
		{"issues WHERE project = ? AND last_at < ? AND number < (SELECT MAX(number) FROM issues WHERE project = ?)", []any{p, cutoff, p}},
		{"trees WHERE project = ? AND id NOT IN (SELECT tree FROM runs WHERE project = ?)", []any{p, p}},
		{"edits WHERE project = ? AND tree NOT IN (SELECT id FROM trees WHERE project = ?)", []any{p, p}},
		{"blobs WHERE project = ? AND id NOT IN (SELECT blob_id FROM edits WHERE project = ?)", []any{p, p}},
	} {
		if err := tx.conn.Exec(ctx, "DELETE FROM "+step.query, step.args...); err != nil {
			return err
		}
	}
	return nil
}
