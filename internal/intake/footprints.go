package intake

import (
	"context"
	"errors"
	"slices"

	"winnow/internal/blob"
	"winnow/internal/footprint"
	"winnow/internal/refusal"
	"winnow/internal/team"
)

// keptFootprints is the number of commits whose footprints a project keeps.
const keptFootprints = 50

// SetFootprints stores those that were recorded on the very files of a commit.
func (in *Intake) SetFootprints(ctx context.Context, a *team.Actor, p *team.Project, commit string, data []byte) error {
	// They decide which tests others skip, and a pull request's workflow runs code that nobody has approved.
	if a.Commit != "" && a.Commit != commit {
		return refusal.Forbidden.Errorf("a workflow may store footprints only for the commit that it runs on")
	}
	set, err := footprint.Decode(data)
	if err != nil {
		return refusal.Invalid.Errorf("%v; send what `winnow learn` recorded", err)
	} else if set.Tree.Commit != commit || len(set.Tree.Edits) > 0 {
		return refusal.Invalid.Errorf("these footprints are not of that commit's files; record them on a clean checkout")
	}
	shared := team.SharedFootprints{Commit: commit, Blob: projectPrefix(p.Number) + "footprints/" + team.NewID()}
	if err := in.Blobs.Put(ctx, shared.Blob, data); err != nil {
		return err
	}
	return in.replaceFootprints(ctx, p, shared)
}

func (in *Intake) replaceFootprints(ctx context.Context, p *team.Project, shared team.SharedFootprints) error {
	replaced, err := in.Team.SetFootprints(ctx, p.Number, shared)
	if replaced == "" || err != nil {
		return err
	}
	return in.Blobs.Delete(ctx, replaced)
}

// Footprints returns those of the first of some commits that has any.
func (in *Intake) Footprints(ctx context.Context, p *team.Project, commits []string) ([]byte, error) {
	all, err := in.Team.Footprints(ctx, p.Number)
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		if at := slices.IndexFunc(all, func(f team.SharedFootprints) bool { return f.Commit == commit }); at >= 0 {
			if data, err := blob.ReadAll(ctx, in.Blobs, all[at].Blob); !errors.Is(err, blob.ErrAbsent) {
				return data, err
			}
		}
	}
	return nil, refusal.Missing.Errorf("none of these commits has footprints; run `winnow learn` on the default branch in CI")
}
