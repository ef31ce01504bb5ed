package history

import (
	"context"
	"time"

	"winnow/internal/sqldb"
)

// An Audit is what selection would have chosen for a run of all tests.
type Audit struct {
	// Run is the run's Seq.
	Run int64
	// Tests and Selected count results.
	Tests, Selected            int
	Duration, SelectedDuration time.Duration
	// Caught counts the new failures that it would have run.
	Caught int
}

// A Miss is a new failure that selection would have skipped, and one file that had changed.
type Miss struct {
	Run int64
	Test
	// Source is relative to the project.
	Source string
	Tree   int64
	Commit string
	At     time.Time
	Error  string
}

// AddAudit stores an audit with its misses, whose tests must be stored.
func (tx *Tx) AddAudit(ctx context.Context, a *Audit, misses []Miss) error {
	err := tx.conn.Exec(ctx, "INSERT INTO audits VALUES (?, ?, ?, ?, ?, ?)", a.Run, a.Tests, a.Selected, a.Duration.Microseconds(), a.SelectedDuration.Microseconds(), a.Caught)
	if err != nil {
		return err
	}
	return tx.conn.Insert(ctx, "INSERT INTO misses", sqldb.RowOf(tx.project, 7), "ON CONFLICT DO NOTHING", len(misses), func(args []any, i int) []any {
		m := &misses[i]
		return append(args, a.Run, int64(m.ID), sqldb.AsText(m.Source), m.Tree, sqldb.AsText(m.Commit), m.At.UnixMilli(), sqldb.AsText(m.Error))
	})
}

// Audits returns those of the runs since a time, oldest first.
func (r *Reader) Audits(ctx context.Context, since time.Time) ([]Audit, error) {
	return sqldb.List(ctx, r.conn, func(a *Audit) []any {
		return []any{&a.Run, &a.Tests, &a.Selected, sqldb.AsDuration(&a.Duration), sqldb.AsDuration(&a.SelectedDuration), &a.Caught}
	}, `SELECT a.run, a.tests, a.selected, a.duration, a.selected_duration, a.caught FROM audits a JOIN runs r ON r.seq = a.run
		WHERE r.project = ? AND r.started_at >= ? ORDER BY a.run`, r.project, since.UnixMilli())
}

// Misses returns all, newest first.
func (r *Reader) Misses(ctx context.Context) ([]Miss, error) {
	return sqldb.List(ctx, r.conn, func(m *Miss) []any {
		return []any{&m.Run, &m.ID, &m.File, &m.Name, &m.Variant, &m.Source, &m.Tree, &m.Commit, sqldb.AsTime(&m.At), &m.Error}
	}, `SELECT m.run, t.id, t.file, t.name, t.variant, m.source, m.tree, m.commit_sha, m.seen_at, m.error FROM misses m JOIN tests t ON t.id = m.test
		WHERE m.project = ? ORDER BY m.run DESC, t.file, t.name, t.variant, m.source`, r.project)
}

// DropFlukes removes the misses that have turned out to be flakes, given the test and the tree of each.
func (tx *Tx) DropFlukes(ctx context.Context, isFluke func(test TestID, tree int64) bool) error {
	misses, err := sqldb.List(ctx, tx.conn, func(m *Miss) []any { return []any{&m.ID, &m.Tree} }, "SELECT DISTINCT test, tree FROM misses WHERE project = ?", tx.project)
	for _, miss := range misses {
		if err == nil && isFluke(miss.ID, miss.Tree) {
			err = tx.conn.Exec(ctx, "DELETE FROM misses WHERE project = ? AND tree = ? AND test = ?", tx.project, miss.Tree, int64(miss.ID))
		}
	}
	return err
}

// ForgetEdges keeps the misses of some tests from selecting them any more. They still count as misses.
func (tx *Tx) ForgetEdges(ctx context.Context, tests []TestID) error {
	err := tx.conn.Exec(ctx, `INSERT INTO misses SELECT DISTINCT project, run, test, '', tree, commit_sha, seen_at, error FROM misses
		WHERE project = ? AND test IN `+sqldb.Among(tests)+" ON CONFLICT DO NOTHING", tx.project)
	if err != nil {
		return err
	}
	return tx.conn.Exec(ctx, "DELETE FROM misses WHERE project = ? AND source <> '' AND test IN "+sqldb.Among(tests), tx.project)
}
