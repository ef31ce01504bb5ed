package triage

import (
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"winnow/internal/flaky"
	"winnow/internal/history"
	"winnow/internal/report"
)

// This file asks the history about a run's tests.

func ids(results []*result) []history.TestID {
	all := make([]history.TestID, len(results))
	for i, r := range results {
		all[i] = r.ID
	}
	return all
}

func observe(run *history.Run) flaky.Observation {
	seen := flaky.Observation{At: run.Started.UnixMilli(), Tree: run.Tree, Branch: xxh3.HashString(run.Branch), Dirty: run.Dirty}
	copy(seen.Commit[:], run.Commit)
	return seen
}

// lookBack finds each failed or watched test's earlier results, and what
// changed since the last of them.
func (a *Analysis) lookBack(ctx context.Context, past *history.Reader) error {
	if err := a.readIssues(ctx, past); err != nil {
		return err
	}
	known, err := past.Known(ctx, ids(a.results))
	if err != nil {
		return err
	}
	for _, r := range a.results {
		_, r.stored = slices.BinarySearch(known, r.ID)
	}
	if err := a.readRecords(ctx, past); err != nil {
		return err
	}
	if err := a.startRecords(ctx, past); err != nil {
		return err
	}
	for _, r := range a.results {
		if r.earlier != nil {
			a.observeResult(ctx, past, r)
		}
	}
	return nil
}

// readRecords reads the records of the tests that have failed lately.
func (a *Analysis) readRecords(ctx context.Context, past *history.Reader) error {
	watched, err := past.Watched(ctx)
	if err != nil {
		return err
	}
	standings, err := past.Standings(ctx, slices.DeleteFunc(watched, func(id history.TestID) bool {
		return a.byID[id] == nil || a.byID[id].Status == report.Skipped
	}))
	for _, standing := range standings {
		// One that is damaged starts again, as if the test had not failed lately.
		if record, err := flaky.Decode(standing.Record); err == nil {
			a.byID[standing.ID].earlier = record
		}
	}
	return err
}

// startRecords gives one to each test that has begun to fail.
func (a *Analysis) startRecords(ctx context.Context, past *history.Reader) error {
	var tests []history.TestID
	for _, r := range a.results {
		if r.earlier == nil && r.failure != nil && !r.failure.IsProblem {
			if r.earlier = new(flaky.Record); r.stored {
				tests = append(tests, r.ID)
			}
		}
	}
	// An outage needs only the last pass, for its suspects.
	wanted := flaky.RateWindow - 1
	if a.Run.Outage {
		wanted = 1
	}
	err := past.WalkBack(ctx, history.RunFilter{ByHand: true, NoOutage: true}, tests, func(run *history.Run, test history.TestID, status report.Status) bool {
		record := a.byID[test].earlier
		if status == report.Passed {
			record.Seen = append(record.Seen, observe(run))
		}
		return status == report.Passed && len(record.Seen) < wanted
	})
	for _, test := range tests {
		slices.Reverse(a.byID[test].earlier.Seen)
	}
	return err
}

func (a *Analysis) observeResult(ctx context.Context, past *history.Reader, r *result) {
	r.seen = observe(&a.Run)
	if r.failure != nil {
		if r.seen.Outcome, r.seen.Kind = flaky.Retried, xxh3.HashString(r.failure.Kind); r.Status == report.Failed {
			r.seen.Outcome = flaky.Failed
		}
	}
	// Only a change of outcome needs explaining.
	if before := r.earlier.Before(r.seen.At); len(before) > 0 && !a.Run.Outage {
		if last := before[len(before)-1]; (last.Outcome == flaky.Failed) != (r.Status == report.Failed) && last.Tree != a.Run.Tree {
			r.seen.Since, r.seen.Reach = last.Tree, a.since(ctx, past, last.Tree).reach(a, r)
		}
	}
	if a.judge(r) {
		r.Class = Flaky
	}
}

// judge adds a result to its test's record, and reports whether it is a flake.
func (a *Analysis) judge(r *result) bool {
	r.Record = &flaky.Record{Seen: slices.Clone(r.earlier.Seen), Flag: r.earlier.Flag}
	return !a.Run.Outage && (r.Record.Add(r.seen) || r.seen.Outcome == flaky.Retried)
}

// classify compares the failures that are no flakes with their tests' latest
// results on a branch.
func (a *Analysis) classify(ctx context.Context, past *history.Reader, branch string) error {
	var tests []history.TestID
	for _, r := range a.results {
		if r.Status == report.Failed && r.Class != Flaky && r.stored {
			tests = append(tests, r.ID)
		}
	}
	if len(a.Failures) == 0 {
		return nil
	}
	// In an outage a test fails whether or not it is sound.
	filter := history.RunFilter{Branch: &branch, Until: a.Run.Started, ByHand: true, NoOutage: true}
	full := filter
	full.Full, full.WithTests, full.Limit = true, true, flaky.RateWindow
	runs, err := past.Runs(ctx, full)
	if err != nil {
		return err
	}
	// A failure with uncommitted edits is most likely their doing, and must not
	// excuse itself when it is run again. It counts only if nothing better is known.
	hasClean := slices.ContainsFunc(runs, func(run history.Run) bool { return !run.Dirty })
	err = past.WalkBack(ctx, filter, tests, func(run *history.Run, test history.TestID, status report.Status) bool {
		if a.byID[test].Class = PreExisting; status == report.Passed || run.Dirty && hasClean {
			a.byID[test].Class = New
		}
		return status == report.Failed && run.Dirty
	})
	for _, f := range a.Failures {
		if f.Class == Unknown && len(runs) > 0 || f.Class != Flaky && a.isNewKindOfError(f, branch) {
			f.Class = New
		}
	}
	return err
}

// isNewKindOfError reports whether a flaky test failed otherwise than it last
// did on a branch. A flake there is no precedent for another error.
func (a *Analysis) isNewKindOfError(f *Failure, branch string) bool {
	if f.earlier == nil || !f.earlier.Flag.IsRaised(a.Run.Started) {
		return false
	}
	there := xxh3.HashString(branch)
	last := -1
	for i, o := range f.earlier.Seen {
		if o.Branch == there && !o.Dirty {
			last = i
		}
	}
	if last < 0 {
		return !slices.Contains(f.earlier.Flag.Kinds, f.seen.Kind)
	}
	return f.earlier.Seen[last].Kind != f.seen.Kind
}
