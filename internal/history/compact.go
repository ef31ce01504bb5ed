package history

import (
	"context"

	"winnow/internal/sqldb"
)

// minAnalyzedPages keeps the planner from taking statistics of a young database,
// which would mislead it once that has grown.
const minAnalyzedPages = 1000

// Compact gives an SQLite history's unused space back. It reports whether it
// rewrote the file, and whether it emptied the log, which other processes may
// prevent by using it. A kill at any moment leaves the history whole.
func (s *Store) Compact(ctx context.Context) (vacuumed, checkpointed bool, err error) {
	pages, err := sqldb.One[int](ctx, s.conn, "PRAGMA page_count")
	if err != nil {
		return false, false, err
	}
	free, err := sqldb.One[int](ctx, s.conn, "PRAGMA freelist_count")
	if err == nil && pages >= minAnalyzedPages {
		err = s.db.Exec(ctx, "PRAGMA optimize")
	}
	// A rewrite keeps all other writers waiting, so it must be worth that.
	if err == nil && free*10 >= pages {
		err = s.db.Exec(ctx, "VACUUM")
		vacuumed = err == nil
	}
	if err != nil && !sqldb.IsLocked(err) {
		return false, false, err
	}
	busy, err := sqldb.First(sqldb.List(ctx, s.conn, func(busy *int) []any { return []any{busy, new(int), new(int)} }, "PRAGMA wal_checkpoint(TRUNCATE)"))
	return vacuumed, busy != nil && *busy == 0, err
}
