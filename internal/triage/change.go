package triage

import (
	"context"

	"winnow/internal/flaky"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/selection"
)

// A change is the way from an earlier state of the files to the run's. A nil
// change is one that is not known.
type change struct {
	from   *git.State
	deltas []git.Delta
	// selected is made when it is first needed.
	selected *selection.Selection
}

// maxChanges bounds the earlier trees that one run is compared with.
const maxChanges = 12

// since returns the change from a stored tree. It is evidence that the analysis
// can do without, so a commit that is gone is no error.
func (a *Analysis) since(ctx context.Context, past *history.Reader, tree int64) *change {
	c, ok := a.changes[tree]
	if !ok && tree != 0 && len(a.changes) < maxChanges {
		from, _ := past.Tree(ctx, tree)
		c = a.changeFrom(ctx, from)
		a.changes[tree] = c
	}
	return c
}

func (a *Analysis) changeFrom(ctx context.Context, from *git.State) *change {
	if from == nil || a.State == nil || a.Index == nil || a.Repo == nil {
		return nil
	}
	deltas, err := a.Repo.Between(ctx, from, a.State)
	if err != nil {
		return nil
	}
	return &change{from: from, deltas: deltas}
}

func (c *change) selection(a *Analysis) *selection.Selection {
	if c.selected == nil {
		opts := a.Options
		if a.Evidence != nil {
			// A miss may have been a flake, so it must not explain the test's results.
			opts = a.Evidence()
			opts.Misses = nil
		}
		c.selected = selection.Select(a.Index, a.Index.ChangedBetween(c.from, c.deltas), opts)
	}
	return c.selected
}

// reach says whether the change could have altered a test's outcome.
func (c *change) reach(ctx context.Context, a *Analysis, r *result) flaky.Reach {
	switch {
	case c == nil:
		return flaky.Unknown
	case len(c.deltas) == 0:
		return flaky.Untouched
	case r.node == nil:
		return flaky.Unknown
	}
	switch test := c.selection(a).Find(r.node.File, r.node.Name); {
	case !test.Runs(r.Name) && a.hasItsGraph(ctx, r):
		return flaky.Untouched
	case test.Strategy == selection.SymbolGraph, test.Strategy == selection.ChangedTest, test.Strategy == selection.DataFile,
		test.Strategy == selection.Footprint:
		return flaky.Touched
	}
	return flaky.Unknown
}

// hasItsGraph reports whether the index shows what a test reached when it ran.
// For an earlier commit it does only if none of that has changed since.
func (a *Analysis) hasItsGraph(ctx context.Context, r *result) bool {
	if a.OnDisk || a.Disk == nil {
		return a.OnDisk
	}
	if a.drift == nil {
		deltas, err := a.Repo.Between(ctx, a.State, a.Disk)
		if err != nil {
			a.Disk = nil
			return false
		}
		a.drift = &change{from: a.State, deltas: deltas}
	}
	return !a.drift.selection(a).Find(r.node.File, r.node.Name).Runs(r.Name)
}
