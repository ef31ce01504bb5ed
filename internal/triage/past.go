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
	if err := a.readTests(ctx, past); err != nil {
		return err
	}
	for _, r := range a.results {
		if r.earlier != nil {
			a.observeResult(ctx, past, r)
		}
	}
	return nil
}

// readTests reads what is stored of each test, unless no run has been stored
// since it last did.
func (a *Analysis) readTests(ctx context.Context, past *history.Reader) error {
	newest, err := past.Newest(ctx)
	if err != nil || newest == a.newest && newest > 0 {
		return err
	}
	known, err := past.Known(ctx, ids(a.results))
	if err != nil {
		return err
	}
	a.newest = newest
	for _, r := range a.results {
		_, r.stored = slices.BinarySearch(known, r.ID)
		r.earlier = nil
	}
	if err := a.readRecords(ctx, past); err != nil {
		return err
	}
	return a.startRecords(ctx, past)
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
	err := past.WalkBack(ctx, history.RunFilter{ByHand: true, NoOutage: true}, tests, func(run *history.Run, outcome history.Outcome) bool {
		// A failure that no record has was part of an outage.
		record := a.byID[outcome.Test].earlier
		if outcome.Status == report.Passed {
			record.Seen = append(record.Seen, observe(run))
		}
		return len(record.Seen) == 0 || len(record.Seen) < flaky.RateWindow-1 && !a.byID[outcome.Test].inOutage
	})
	for _, test := range tests {
		slices.Reverse(a.byID[test].earlier.Seen)
	}
	return err
}

func (a *Analysis) observeResult(ctx context.Context, past *history.Reader, r *result) {
	r.seen = observe(&a.Run)
	if r.failure != nil {
		if r.seen.Outcome, r.seen.Kind = flaky.Retried, flaky.KindOf(r.failure.Kind); r.Status == report.Failed {
			r.seen.Outcome, r.seen.Retries = flaky.Failed, uint8(min(r.failure.Case.Retries, 255))
		}
	}
	// Only a change of outcome needs explaining.
	if before := r.earlier.Before(r.seen.At); len(before) > 0 && !r.inOutage {
		if last := before[len(before)-1]; (last.Outcome == flaky.Failed) != (r.Status == report.Failed) && last.Tree != a.Run.Tree {
			r.seen.Since, r.seen.Reach = last.Tree, a.since(ctx, past, last.Tree).reach(ctx, a, r)
			if r.failure != nil && len(a.Told[r.failure.Case]) > 0 {
				r.seen.Reach = flaky.Touched
			}
			if r.seen.Reach == flaky.Untouched && r.Status == report.Passed && a.undoesMiss(ctx, past, r, last.Tree) {
				r.seen.Reach = flaky.Touched
			}
		}
	}
	if a.judge(r) {
		r.Class = Flaky
	}
}

// judge adds a result to its test's record, and reports whether it is a flake.
func (a *Analysis) judge(r *result) bool {
	r.Record = &flaky.Record{Seen: slices.Clone(r.earlier.Seen), Flag: r.earlier.Flag}
	return !r.inOutage && (r.Record.Add(r.seen) || r.seen.Outcome == flaky.Retried)
}
