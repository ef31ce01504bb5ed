package history

import (
	"context"
	"time"

	"winnow/internal/sqldb"
)

// A Parcel is a run that waits to be sent to a hub.
type Parcel struct {
	RunID, Target string
	Refusals      int
	Error         string
}

// Enqueue stores a parcel.
func (tx *Tx) Enqueue(ctx context.Context, runID, target string, payload []byte, now time.Time) error {
	return tx.conn.Exec(ctx, "INSERT INTO outbox VALUES (?, ?, ?, ?, ?, 0, '') ON CONFLICT DO NOTHING", tx.project, runID, target, payload, now.UnixMilli())
}

// Parcels lists them, oldest first.
func (r *Reader) Parcels(ctx context.Context) ([]Parcel, error) {
	return sqldb.List(ctx, r.conn, func(p *Parcel) []any { return []any{&p.RunID, &p.Target, &p.Refusals, &p.Error} },
		"SELECT run, target, refusals, error FROM outbox WHERE project = ? ORDER BY queued_at, run", r.project)
}

// Payload returns a parcel's, or nil if it is gone.
func (r *Reader) Payload(ctx context.Context, runID string) ([]byte, error) {
	return sqldb.One[[]byte](ctx, r.conn, "SELECT payload FROM outbox WHERE project = ? AND run = ?", r.project, runID)
}

// SetParcel stores its Refusals and Error.
func (tx *Tx) SetParcel(ctx context.Context, p Parcel) error {
	return tx.conn.Exec(ctx, "UPDATE outbox SET refusals = ?, error = ? WHERE project = ? AND run = ?", p.Refusals, sqldb.AsText(p.Error), tx.project, p.RunID)
}

// Dequeue removes a parcel.
func (tx *Tx) Dequeue(ctx context.Context, runID string) error {
	return tx.conn.Exec(ctx, "DELETE FROM outbox WHERE project = ? AND run = ?", tx.project, runID)
}
