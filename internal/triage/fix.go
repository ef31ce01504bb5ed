package triage

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/text"
)

// The notes that stand in for the commit of a fix.
const (
	fixUncommitted = "uncommitted"
	fixNoChange    = "no change"
	fixUnknown     = "unknown"
)

// A fix lists maxFixedFiles, chosen from the first maxDiffedFiles.
const (
	maxFixedFiles  = 8
	maxDiffedFiles = 200
)

// fix returns what changed since a tree.
func (a *Analysis) fix(ctx context.Context, past *history.Reader, tree int64) *history.Fix {
	if tree != 0 && tree == a.Run.Tree {
		return &history.Fix{Commit: fixNoChange}
	}
	c := a.since(ctx, past, tree)
	if c == nil {
		return nil
	}
	fix := &history.Fix{Commit: fmt.Sprintf("%.7s", a.State.Commit)}
	if len(c.deltas) == 0 {
		fix.Commit = fixNoChange
	} else if c.from.Commit == a.State.Commit || slices.ContainsFunc(c.deltas, func(d git.Delta) bool { return a.State.Edit(d.Path) != nil }) {
		fix.Commit = fixUncommitted
	}
	for _, delta := range c.deltas[:min(len(c.deltas), maxDiffedFiles)] {
		file := history.FixedFile{Path: a.shown(delta.Path)}
		before, hasBefore := a.Index.Objects().Content(c.from, delta.Old)
		if after, hasAfter := a.Index.Objects().Content(a.State, delta.New); hasBefore && hasAfter {
			file.Added, file.Removed = countLines(text.Decode(before), text.Decode(after))
		}
		fix.Files = append(fix.Files, file)
	}
	return fix
}

func countLines(before, after []byte) (added, removed int) {
	if text.IsBinary(before) || text.IsBinary(after) {
		return 0, 0
	}
	_, hunks, _ := bytes.Cut(diff.Diff("a", before, "b", after), []byte("\n@@"))
	return bytes.Count(hunks, []byte("\n+")), bytes.Count(hunks, []byte("\n-"))
}
