package triage

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"winnow/internal/errtext"
	"winnow/internal/flaky"
	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/report"
	"winnow/internal/selection"
)

// maxSuspects is the number that are kept for a failure or a cluster.
const maxSuspects = 3

// findSuspects finds the changed symbols that each failed test reaches, since it
// last passed or else since the base.
func (a *Analysis) findSuspects(ctx context.Context, past *history.Reader) {
	for _, f := range a.Failures {
		f.Suspects = best(a.Told[f.Case])
	}
	if a.Index == nil || len(a.Failures) == 0 {
		return
	}
	var base *change
	asked := false
	groups := map[*change][]*Failure{}
	for _, f := range a.Failures {
		var c *change
		if tree := f.lastPass(); past != nil {
			c = a.since(ctx, past, tree)
		}
		if c == nil && !asked && a.Base != nil {
			base, asked = a.changeFrom(ctx, a.Base()), true
		}
		if c = cmp.Or(c, base); c != nil && len(c.deltas) > 0 && f.result.Class != Flaky {
			groups[c] = append(groups[c], f)
		}
	}
	for c, failures := range groups {
		// The order of a report must not decide a close call.
		slices.SortStableFunc(failures, func(a, b *Failure) int { return byID(a.result, b.result) })
		since := "since it last passed"
		if c == base {
			if since = fmt.Sprintf("since %.7s", c.from.Commit); c.from.Commit == "" {
				since = "before the first commit"
			}
		}
		a.blame(c, failures, since)
	}
}

// lastPass returns the tree on which the test last passed, or 0.
func (r *result) lastPass() int64 {
	if r.earlier != nil {
		for _, seen := range slices.Backward(r.earlier.Before(r.seen.At)) {
			if seen.Outcome != flaky.Failed {
				return seen.Tree
			}
		}
	}
	return 0
}

// nodes returns the index's tests that a failure stands for.
func (a *Analysis) nodes(f *Failure) (nodes []index.ID) {
	if f.node != nil {
		return []index.ID{f.node.ID}
	}
	if f.IsProblem {
		for _, test := range a.tests().Under(a.inTree(f.File)) {
			nodes = append(nodes, test.ID)
		}
	}
	return nodes
}

func (a *Analysis) blame(c *change, failures []*Failure, since string) {
	ran := map[index.ID]bool{}
	nodes := make([][]index.ID, len(failures))
	for i, f := range failures {
		nodes[i] = a.nodes(f)
		for _, id := range nodes[i] {
			ran[id] = true
		}
	}
	for _, r := range a.results {
		if r.node != nil && r.Status == report.Passed {
			ran[r.node.ID] = true
		}
	}
	var causes []selection.Cause
	if failed := slices.Concat(nodes...); len(failed) > 0 {
		causes = c.selection(a).Causes(failed)
	}
	for i, leads := range a.leads(causes, failures, nodes, ran) {
		f := failures[i]
		for _, l := range leads {
			cause, verb := &causes[l.cause], "changed "
			if a.State.Edit(cause.File) != nil {
				verb = "edited "
			}
			f.Suspects = append(f.Suspects, history.Suspect{File: a.shown(cause.File), Unit: cause.Symbol, Line: cause.Line, Score: l.weight, Reason: verb + since + ", and " + l.how})
		}
		if len(leads) == 0 && f.node == nil {
			f.Suspects = a.inStack(c, f, since)
		}
		f.Suspects = best(f.Suspects)
	}
}

// inStack names the changed files for a failure that the graph knows nothing of:
// those in its stack trace, and its own.
func (a *Analysis) inStack(c *change, f *Failure, since string) (suspects []history.Suspect) {
	for _, delta := range c.deltas {
		file := a.shown(delta.Path)
		if depth := slices.IndexFunc(f.Frames, func(frame errtext.Frame) bool { return frame.File == file }); depth >= 0 {
			suspects = append(suspects, history.Suspect{File: file, Score: 0.3 + 0.2/float64(1+min(depth, 1)), Reason: "changed " + since + ", and it is in the stack trace"})
		} else if stem, _, _ := strings.Cut(path.Base(file), "."); len(stem) > 2 && strings.Contains(f.String(), stem) {
			suspects = append(suspects, history.Suspect{File: file, Score: 0.2, Reason: "changed " + since + ", and the test is named after it"})
		}
	}
	return suspects
}

// best returns the likeliest suspects, each once.
func best(suspects []history.Suspect) (kept []history.Suspect) {
	slices.SortStableFunc(suspects, func(a, b history.Suspect) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.File, b.File), cmp.Compare(a.Unit, b.Unit))
	})
	for _, s := range suspects {
		if len(kept) < maxSuspects && !slices.ContainsFunc(kept, func(k history.Suspect) bool { return k.File == s.File && (k.Unit == s.Unit || s.Unit == "") }) {
			s.Score = max(0.01, Round(s.Score))
			kept = append(kept, s)
		}
	}
	return kept
}
