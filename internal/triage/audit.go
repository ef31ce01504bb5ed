package triage

import (
	"cmp"
	"context"
	"slices"

	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/lang/languages"
	"winnow/internal/report"
	"winnow/internal/selection"
)

// This file holds a run of all tests against what selection would have chosen.

// maxMissSources bounds the changed files that one miss is remembered for.
const maxMissSources = 20

// Audit notes, for Record, what would have come of running only a selection. The
// run must have been assessed.
func (a *Analysis) Audit(ctx context.Context, past *history.Reader, chosen *selection.Selection) {
	if a.Run.Partial || a.Run.Outage || a.Run.Total == 0 || !a.OnDisk || len(chosen.Unparsed) > 0 {
		return
	}
	a.audit = new(history.Audit)
	for _, r := range a.results {
		selected, failedLast := a.wouldRun(chosen, r)
		if r.Name != "" && r.Status != report.Skipped {
			a.audit.Tests, a.audit.Duration = a.audit.Tests+1, a.audit.Duration+r.Duration
			if selected {
				a.audit.Selected, a.audit.SelectedDuration = a.audit.Selected+1, a.audit.SelectedDuration+r.Duration
			}
		}
		f := r.failure
		if r.Status != report.Failed || failedLast || f.Derived || f.Class != New && (f.Class != Unknown || f.lastPass() == 0) {
			continue
		}
		if selected {
			a.audit.Caught++
		} else {
			a.noteMiss(f, a.since(ctx, past, f.lastPass()), chosen)
		}
	}
}

// wouldRun reports whether a selection has a result's test, and whether that is
// for having failed last time.
func (a *Analysis) wouldRun(s *selection.Selection, r *result) (selected, failedLast bool) {
	var tests []*selection.Test
	if r.node != nil {
		tests = append(tests, s.Find(r.node.File, r.node.Name))
	} else if r.Name == "" {
		// What fails outside any test shows in a run of any that it holds.
		if tests = s.Under(a.inTree(r.File)); len(tests) == 0 {
			return s.RunAll || s.Count() > 0, false
		}
	}
	for _, test := range tests {
		selected = selected || test.Runs(r.Name) || test.Selected && r.Name == ""
		failedLast = failedLast || test.FailedLast
	}
	return selected || s.RunAll, failedLast
}

// noteMiss takes in a failure that would not have run, given the change since it last passed.
func (a *Analysis) noteMiss(f *Failure, since *change, chosen *selection.Selection) {
	var sources []string
	if since == nil {
		for _, change := range chosen.Changes {
			sources = append(sources, change.Path)
		}
	} else {
		// With no change it is a flake. If that change selects it, the break came with the base.
		if selected, _ := a.wouldRun(since.selection(a), f.result); selected || len(since.deltas) == 0 {
			return
		}
		for _, delta := range slices.SortedStableFunc(slices.Values(since.deltas), dataFirst) {
			sources = append(sources, delta.Path)
		}
	}
	for _, source := range sources[:min(len(sources), maxMissSources)] {
		a.Misses = append(a.Misses, history.Miss{Test: f.Test, Source: a.shown(source), Tree: a.Run.Tree, Commit: a.Run.Commit, At: a.Run.Started, Error: f.Headline})
	}
}

// undoesMiss reports whether a test that was missed on a tree passes again because a
// file is back as it was when the test last passed.
func (a *Analysis) undoesMiss(ctx context.Context, past *history.Reader, r *result, failedOn int64) bool {
	misses, _ := past.Misses(ctx)
	for _, miss := range misses {
		if miss.ID != r.ID || miss.Tree != failedOn || miss.Source == "" {
			continue
		}
		since := a.since(ctx, past, r.lastPass())
		if since != nil && !slices.ContainsFunc(since.deltas, func(d git.Delta) bool { return a.shown(d.Path) == miss.Source }) {
			return true
		}
	}
	return false
}

// dataFirst puts the files that the graph knows least about in front.
func dataFirst(a, b git.Delta) int {
	rank := func(d git.Delta) int {
		if languages.IsSource(d.Path) {
			return 1
		}
		return 0
	}
	return cmp.Compare(rank(a), rank(b))
}

func (a *Analysis) writeAudit(ctx context.Context, tx *history.Tx) error {
	if a.Run.Tree == 0 {
		return nil
	}
	err := tx.DropFlukes(ctx, func(id history.TestID, tree int64) bool {
		r := a.byID[id]
		return r != nil && r.Status == report.Passed && (tree == a.Run.Tree || tree == r.seen.Since && r.Record != nil && r.Record.Flag.IsRaised(a.Run.Started))
	})
	if err != nil || a.audit == nil {
		return err
	}
	a.audit.Run = a.Run.Seq
	return tx.AddAudit(ctx, a.audit, a.Misses)
}
