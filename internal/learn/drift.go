package learn

import (
	"context"

	"winnow/internal/footprint"
	"winnow/internal/git"
	"winnow/internal/index"
	"winnow/internal/selection"
)

// A Present is the files on disk.
type Present struct {
	Repo  *git.Repo
	Index *index.Index
	State *git.State
}

// Since returns the selection for the change from an earlier state. It fails if the
// clone lacks that state's commit.
func (p Present) Since(ctx context.Context, from *git.State, opts selection.Options) (*selection.Selection, error) {
	deltas, err := p.Repo.Between(ctx, from, p.State)
	if err != nil {
		return nil, err
	}
	if len(deltas) == 0 {
		return selection.Nothing(p.Index, opts), nil
	}
	return selection.Select(p.Index, p.Index.ChangedBetween(from, deltas), opts), nil
}

// Outdated returns the positions of the footprints that the change from their tree
// selects, and the lock files and settings that void some. Such a test may run other
// code by now.
func (p Present) Outdated(ctx context.Context, set *footprint.Set, opts selection.Options) (stale index.Set, upheavals []selection.Upheaval, err error) {
	opts.Learned = &selection.Learned{Set: set}
	drift, err := p.Since(ctx, set.Tree, opts.WithoutAlways())
	if err != nil {
		return nil, nil, err
	}
	for at := range set.Tests {
		if drift.Touches(&set.Tests[at]) {
			stale.Add(index.ID(at))
		}
	}
	return stale, drift.Upheavals, nil
}
