package history

import (
	"context"
	"errors"
	"time"

	"winnow/internal/sqldb"
)

// Footprints is the stored form of a project's footprints.
type Footprints struct {
	// Version is 0 if there are none.
	Version int64
	Content []byte
}

// Footprints returns the project's.
func (r *Reader) Footprints(ctx context.Context) (Footprints, error) {
	all, err := sqldb.List(ctx, r.conn, func(f *Footprints) []any { return []any{&f.Version, &f.Content} },
		"SELECT version, content FROM footprints WHERE project = ?", r.project)
	if len(all) == 0 {
		return Footprints{}, err
	}
	return all[0], err
}

// ErrRaced reports that another process has stored footprints in the meantime.
var ErrRaced = errors.New("other processes keep storing footprints; try again when they have ended")

// SetFootprints replaces those of the given Version.
func (tx *Tx) SetFootprints(ctx context.Context, f Footprints) error {
	version, err := sqldb.One[int64](ctx, tx.conn, "SELECT version FROM footprints WHERE project = ?", tx.project)
	if err != nil {
		return err
	}
	if version != f.Version {
		return ErrRaced
	}
	return tx.conn.Exec(ctx, "INSERT INTO footprints VALUES (?, ?, ?) ON CONFLICT (project) DO UPDATE SET version = excluded.version, content = excluded.content",
		tx.project, version+1, f.Content)
}

// Passes is the stored form of the tests that are known to pass on a tree.
type Passes struct {
	Tree    int64
	Content []byte
}

// keptPasses is the number of trees whose passes are kept. The earlier ones serve
// when an edit is undone.
const keptPasses = 3

// Passes returns those of the latest trees, newest first.
func (r *Reader) Passes(ctx context.Context) ([]Passes, error) {
	return sqldb.List(ctx, r.conn, func(p *Passes) []any { return []any{&p.Tree, &p.Content} },
		"SELECT tree, content FROM passes WHERE project = ? ORDER BY saved_at DESC, tree", r.project)
}

// SetPasses stores those of a tree, and drops those of old trees.
func (tx *Tx) SetPasses(ctx context.Context, p Passes, now time.Time) error {
	err := tx.conn.Exec(ctx, "INSERT INTO passes VALUES (?, ?, ?, ?) ON CONFLICT (project, tree) DO UPDATE SET saved_at = excluded.saved_at, content = excluded.content",
		tx.project, p.Tree, now.UnixMilli(), p.Content)
	if err != nil {
		return err
	}
	return tx.conn.Exec(ctx, "DELETE FROM passes WHERE project = ? AND tree NOT IN (SELECT tree FROM passes WHERE project = ? ORDER BY saved_at DESC, tree LIMIT ?)",
		tx.project, tx.project, keptPasses)
}
