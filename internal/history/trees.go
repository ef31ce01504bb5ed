package history

import (
	"context"
	"slices"

	"winnow/internal/git"
	"winnow/internal/sqldb"
)

// AddTree stores the files that a run tested, under their fingerprint. It keeps
// the content of the edits that have one, so that a later change can be told
// from a state that was never committed.
func (tx *Tx) AddTree(ctx context.Context, state *git.State) error {
	id := state.Fingerprint()
	added, err := sqldb.One[int64](ctx, tx.conn, "INSERT INTO trees VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id", tx.project, id, sqldb.AsText(state.Commit), state.Tree)
	if err != nil || added == 0 {
		return err
	}
	err = tx.conn.Insert(ctx, "INSERT INTO edits", sqldb.RowOf(tx.project, 5), "ON CONFLICT DO NOTHING", len(state.Edits), func(args []any, i int) []any {
		edit := &state.Edits[i]
		return append(args, id, sqldb.AsText(edit.Path), edit.ID, int64(edit.Mode), edit.Untracked)
	})
	if err != nil {
		return err
	}
	kept := slices.DeleteFunc(slices.Clone(state.Edits), func(edit git.Edit) bool { return edit.Content == nil })
	return tx.conn.Insert(ctx, "INSERT INTO blobs", sqldb.RowOf(tx.project, 2), "ON CONFLICT DO NOTHING", len(kept), func(args []any, i int) []any {
		return append(args, kept[i].ID, kept[i].Content)
	})
}

// Tree returns the files that have a fingerprint, or nil if they are not stored.
func (r *Reader) Tree(ctx context.Context, id int64) (*git.State, error) {
	states, err := sqldb.List(ctx, r.conn, func(s *git.State) []any { return []any{&s.Commit, &s.Tree} },
		"SELECT commit_sha, git_tree FROM trees WHERE project = ? AND id = ?", r.project, id)
	if len(states) == 0 {
		return nil, err
	}
	state := &states[0]
	state.Edits, err = sqldb.List(ctx, r.conn, func(e *git.Edit) []any { return []any{&e.Path, &e.ID, &e.Mode, &e.Untracked, &e.Content} },
		`SELECT e.path, e.blob_id, e.mode, e.untracked, b.content FROM edits e LEFT JOIN blobs b ON b.project = e.project AND b.id = e.blob_id
		WHERE e.project = ? AND e.tree = ?`, r.project, id)
	slices.SortFunc(state.Edits, git.ByPath)
	return state, err
}
