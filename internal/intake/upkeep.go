package intake

import (
	"context"
	"errors"
	"time"

	"winnow/internal/blob"
	"winnow/internal/history"
	"winnow/internal/team"
)

// abandoned is how long an upload may go without a file before it is dropped.
const abandoned = 24 * time.Hour

// Upkeep removes all that is no longer kept. Several copies may run it at once, and a kill leaves nothing that the next call misses.
func (in *Intake) Upkeep(ctx context.Context) error {
	projects, err := in.Team.AllProjects(ctx)
	for i := range projects {
		err = errors.Join(err, in.tend(ctx, &projects[i]))
	}
	return errors.Join(err, in.Team.Expire(ctx))
}

func (in *Intake) tend(ctx context.Context, p *team.Project) error {
	now, isDeleted := in.Team.Now(), p.Organization.ID == ""
	if err := in.prune(ctx, p, isDeleted); err != nil {
		return err
	}
	pending, ended, kept := now.Add(-abandoned), now.AddDate(0, 0, -p.Retention), keptFootprints
	if isDeleted {
		pending, ended, kept = now.Add(time.Hour), now.Add(time.Hour), 0
	}
	for more := true; more; {
		spent, err := in.Team.SpentUploads(ctx, p.Number, pending, ended)
		for i := 0; err == nil && i < len(spent); i++ {
			err = in.remove(ctx, &spent[i])
		}
		if more = len(spent) > 0; err != nil {
			return err
		}
	}
	shared, err := in.Team.Footprints(ctx, p.Number)
	for _, old := range shared[min(kept, len(shared)):] {
		err = errors.Join(err, in.replaceFootprints(ctx, p, team.SharedFootprints{Commit: old.Commit}))
	}
	// A request that began before the deletion may still write.
	if err != nil || !isDeleted || now.Sub(p.Updated) < time.Hour {
		return err
	}
	if err := blob.DeleteUnder(ctx, in.Blobs, projectPrefix(p.Number)); err != nil {
		return err
	}
	return in.Team.Forget(ctx, p)
}

// prune removes a few runs in each transaction, so that uploads do not wait for long.
func (in *Intake) prune(ctx context.Context, p *team.Project, isDeleted bool) (err error) {
	for done := false; !done && err == nil; {
		err = in.history(p).Write(ctx, func(tx *history.Tx) (err error) {
			if isDeleted {
				done, err = tx.Erase(ctx)
				return err
			}
			before, err := tx.Totals(ctx)
			if err = errors.Join(err, tx.Prune(ctx, retention(p), in.Team.Now())); err != nil {
				return err
			}
			after, err := tx.Totals(ctx)
			done = after.Runs == before.Runs
			return err
		})
	}
	return err
}
