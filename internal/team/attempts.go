package team

import (
	"context"
	"math"
	"time"

	"winnow/internal/apikey"
	"winnow/internal/refusal"
	"winnow/internal/sqldb"
)

// attemptWindow is the time in which tries are counted.
const attemptWindow = 15 * time.Minute

// Attempt counts a try at something, and refuses it if there were too many. The
// count is in the database, so that it holds across all copies.
func (s *Store) Attempt(ctx context.Context, subject string, most int) error {
	var tries int
	var until time.Time
	err := s.write(ctx, func(tx *sqldb.Conn) error {
		if err := tx.Exec(ctx, "DELETE FROM attempts WHERE subject = ? AND expires_at <= ?", apikey.Hash(subject), s.now()); err != nil {
			return err
		}
		_, err := sqldb.List(ctx, tx, func(*struct{}) []any { return []any{&tries, sqldb.AsTime(&until)} },
			"INSERT INTO attempts VALUES (?, 1, ?) ON CONFLICT (subject) DO UPDATE SET tries = attempts.tries + 1 RETURNING tries, expires_at",
			apikey.Hash(subject), s.after(attemptWindow))
		return err
	})
	if err != nil || tries <= most {
		return err
	}
	wait := until.Sub(s.Now())
	refused := refusal.TooOften.Errorf("there were too many tries; try again in %.0f min", math.Ceil(wait.Minutes()))
	refused.Wait = wait
	return refused
}

// forgive takes back a try that succeeded.
func (s *Store) forgive(ctx context.Context, subject string) error {
	return s.exec(ctx, "UPDATE attempts SET tries = tries - 1 WHERE subject = ?", apikey.Hash(subject))
}
