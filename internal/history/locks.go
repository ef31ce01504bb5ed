package history

import (
	"context"
	"time"

	"winnow/internal/sqldb"
)

// A Lock is an agent's advisory claim on a file. One that has expired is absent.
type Lock struct {
	Path, Agent, Purpose string
	Acquired, Expires    time.Time
}

func (r *Reader) locks(ctx context.Context, now time.Time, condition string, args ...any) ([]Lock, error) {
	return sqldb.List(ctx, r.conn, func(l *Lock) []any {
		return []any{&l.Path, &l.Agent, &l.Purpose, sqldb.AsTime(&l.Acquired), sqldb.AsTime(&l.Expires)}
	}, "SELECT path, agent, purpose, acquired_at, expires_at FROM locks WHERE project = ? AND expires_at > ? "+condition,
		append([]any{r.project, now.UnixMilli()}, args...)...)
}

// Locks returns the locks, oldest first.
func (r *Reader) Locks(ctx context.Context, now time.Time) ([]Lock, error) {
	return r.locks(ctx, now, "ORDER BY acquired_at, path")
}

// Lock returns the lock on a file, or nil.
func (r *Reader) Lock(ctx context.Context, path string, now time.Time) (*Lock, error) {
	return sqldb.First(r.locks(ctx, now, "AND path = ?", sqldb.AsText(path)))
}

// AcquireLock takes a lock as of want.Acquired, or renews it if its agent has
// it. It returns the lock that then stands, which may be another agent's.
func (tx *Tx) AcquireLock(ctx context.Context, want Lock) (*Lock, error) {
	if held, err := tx.RenewLock(ctx, want); held != nil || err != nil {
		return held, err
	}
	if _, err := tx.PruneLocks(ctx, want.Acquired); err != nil {
		return nil, err
	}
	return &want, tx.conn.Exec(ctx, "INSERT INTO locks VALUES (?, ?, ?, ?, ?, ?)",
		tx.project, sqldb.AsText(want.Path), want.Agent, sqldb.AsText(want.Purpose), want.Acquired.UnixMilli(), want.Expires.UnixMilli())
}

// RenewLock is AcquireLock, but leaves a free file free and returns nil. An
// empty purpose keeps the old one.
func (tx *Tx) RenewLock(ctx context.Context, want Lock) (*Lock, error) {
	held, err := tx.Lock(ctx, want.Path, want.Acquired)
	if held == nil || held.Agent != want.Agent {
		return held, err
	}
	if held.Expires = want.Expires; want.Purpose != "" {
		held.Purpose = sqldb.AsText(want.Purpose)
	}
	return held, tx.conn.Exec(ctx, "UPDATE locks SET purpose = ?, expires_at = ? WHERE project = ? AND path = ?",
		held.Purpose, held.Expires.UnixMilli(), tx.project, held.Path)
}

// ReleaseLock removes a lock if it is the agent's. It returns the lock that stood, or nil.
func (tx *Tx) ReleaseLock(ctx context.Context, path, agent string, now time.Time) (*Lock, error) {
	held, err := tx.Lock(ctx, path, now)
	if held == nil || held.Agent != agent {
		return held, err
	}
	return held, tx.conn.Exec(ctx, "DELETE FROM locks WHERE project = ? AND path = ?", tx.project, held.Path)
}

// PruneLocks removes the locks that have expired, and counts them.
func (tx *Tx) PruneLocks(ctx context.Context, now time.Time) (int, error) {
	return tx.conn.Count(ctx, "DELETE FROM locks WHERE project = ? AND expires_at <= ?", tx.project, now.UnixMilli())
}
