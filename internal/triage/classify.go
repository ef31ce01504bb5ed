package triage

import (
	"context"
	"slices"

	"winnow/internal/flaky"
	"winnow/internal/history"
	"winnow/internal/report"
)

// classify compares the failures that are no flakes with their tests' latest
// results on a branch. With no branch, they stay unknown.
func (a *Analysis) classify(ctx context.Context, past *history.Reader, branch string) (err error) {
	if branch != "" && len(a.Failures) > 0 {
		err = a.findPrecedents(ctx, past, branch)
	}
	for _, r := range a.results {
		if r.Class == Unknown && r.earlier != nil && r.earlier.Flag.IsRaised(a.Run.Started) && !slices.Contains(r.earlier.Flag.Kinds, r.seen.Kind) {
			r.Class = New
		}
	}
	return err
}

func (a *Analysis) findPrecedents(ctx context.Context, past *history.Reader, branch string) error {
	var tests []history.TestID
	for _, r := range a.results {
		if r.Status == report.Failed && r.Class != Flaky && r.stored {
			tests = append(tests, r.ID)
		}
	}
	// In an outage a test fails whether or not it is sound.
	filter := history.RunFilter{Branch: &branch, Until: a.Run.Started, ByHand: true, NoOutage: true}
	full, clean := filter, filter
	full.Full, full.WithTests, clean.Clean, clean.WithTests = true, true, true, true
	fullRun, err := past.Latest(ctx, full)
	if err != nil {
		return err
	}
	cleanRun, err := past.Latest(ctx, clean)
	if err != nil {
		return err
	}
	// failedAt holds the commit of each test's precedent, while earlier results may yet undo it.
	failedAt := map[history.TestID]string{}
	err = past.WalkBack(ctx, filter, tests, func(run *history.Run, there history.Outcome) bool {
		r := a.byID[there.Test]
		commit, hasPrecedent := failedAt[r.ID]
		switch {
		case hasPrecedent && !r.weakPrecedent && (commit == "" || run.Commit != commit):
			return false
		case there.Status == report.Passed:
			// If the same commit has passed, it is not the commit that is broken.
			r.Class = New
			return false
		case there.Class == string(Flaky), hasPrecedent && (run.Dirty || !r.weakPrecedent):
		case run.Dirty && cleanRun != nil:
			// A failure with uncommitted edits is most likely their doing, and must
			// not excuse itself when it is run again.
			r.Class = New
		case there.Kind != r.failure.Kind:
			r.Class = New
			return false
		default:
			r.Class, r.weakPrecedent, failedAt[r.ID] = PreExisting, run.Dirty, run.Commit
		}
		return true
	})
	for _, r := range a.results {
		if r.Class == Unknown && fullRun != nil {
			r.Class = New
		}
	}
	return err
}

// settleClasses gives each failure its class, once its suspects are known.
func (a *Analysis) settleClasses() {
	for _, f := range slices.Concat(a.Failures, a.Retried) {
		r := f.result
		switch f.Class = r.Class; {
		case f.Class == PreExisting && r.weakPrecedent && len(f.Suspects) > 0:
			f.Class = Unknown
		case f.Class == Unknown || f.Kind == r.failure.Kind:
		case f.Case.IsFlaky(), f.Class == Flaky && slices.Contains(r.earlier.Flag.Kinds, flaky.KindOf(f.Kind)):
			f.Class = Flaky
		default:
			// It shares its name with a case that failed otherwise.
			f.Class = New
		}
	}
}
