package triage

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"winnow/internal/cluster"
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
		if c = cmp.Or(c, base); c != nil && len(c.deltas) > 0 && f.Class != Flaky {
			groups[c] = append(groups[c], f)
		}
	}
	for c, failures := range groups {
		since := "since it last passed"
		if c == base {
			since = fmt.Sprintf("since %.7s", c.from.Commit)
		}
		a.blame(c, failures, since)
	}
}

// lastPass returns the tree on which the test last passed, or 0.
func (f *Failure) lastPass() int64 {
	if f.earlier != nil {
		for _, seen := range slices.Backward(f.earlier.Before(f.seen.At)) {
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
	failed, ran := map[index.ID]bool{}, map[index.ID]bool{}
	nodes := make([][]index.ID, len(failures))
	for i, f := range failures {
		nodes[i] = a.nodes(f)
		for _, id := range nodes[i] {
			failed[id], ran[id] = true, true
		}
	}
	for _, r := range a.results {
		if r.node != nil && r.Status == report.Passed {
			ran[r.node.ID] = true
		}
	}
	for _, cause := range c.selection(a).Causes(slices.Concat(nodes...)) {
		// The Ochiai coefficient: 1 if the tests that reach it are those that failed.
		var both, reaching float64
		for id := range cause.Tests {
			if ran[id] {
				if reaching++; failed[id] {
					both++
				}
			}
		}
		fit := both / math.Sqrt(max(1, reaching*float64(len(failed))))
		for i, f := range failures {
			if at := slices.IndexFunc(nodes[i], func(id index.ID) bool { return cause.Tests[id] != nil }); at >= 0 {
				f.Suspects = append(f.Suspects, a.suspect(f, &cause, cause.Tests[nodes[i][at]], fit, since))
			}
		}
	}
	for _, f := range failures {
		if len(f.Suspects) == 0 && f.node == nil {
			f.Suspects = a.inStack(c, f, since)
		}
		f.Suspects = best(f.Suspects)
	}
}

// suspect scores a cause for one failure. The weights only rank suspects; they
// are not measured.
func (a *Analysis) suspect(f *Failure, cause *selection.Cause, test *selection.Test, fit float64, since string) history.Suspect {
	score, reason := 0.45*fit+0.2/float64(max(1, test.Hops)), "the test reaches it"
	isItself := test.Strategy == selection.ChangedTest
	switch depth := a.depthInStack(f, cause); {
	case isItself:
		reason = "it is the test itself"
	case depth == 0:
		score, reason = score+0.3, "the error arose in it"
	case depth > 0:
		score, reason = score+0.15, "it is in the stack trace"
	case test.ViaLoad:
		score, reason = score*0.7, "the test's file loads it"
	case test.Strategy == selection.Widened, test.Strategy == selection.Dynamic:
		score, reason = score*0.4, "it may affect the test"
	case test.Hops == 1 && cause.Symbol != "":
		reason = "the test uses it"
	}
	verb := "changed "
	if a.State.Edit(cause.File) != nil {
		score, verb = score+0.05, "edited "
	}
	return history.Suspect{File: a.shown(cause.File), Unit: cause.Symbol, Line: cause.Line, Score: math.Round(100*score) / 100, Reason: verb + since + ", and " + reason}
}

// depthInStack returns how many of the project's frames lie inside the cause's, or -1.
func (a *Analysis) depthInStack(f *Failure, cause *selection.Cause) int {
	file := a.shown(cause.File)
	return slices.IndexFunc(f.Frames, func(frame cluster.Frame) bool {
		if frame.File != file || cause.Line == 0 {
			return frame.File == file && cause.Symbol == ""
		}
		return cause.Line <= frame.Line && frame.Line <= cause.EndLine
	})
}

// inStack names the changed files for a failure that the graph knows nothing of:
// those in its stack trace, and its own.
func (a *Analysis) inStack(c *change, f *Failure, since string) (suspects []history.Suspect) {
	for _, delta := range c.deltas {
		file := a.shown(delta.Path)
		if depth := slices.IndexFunc(f.Frames, func(frame cluster.Frame) bool { return frame.File == file }); depth >= 0 {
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
			kept = append(kept, s)
		}
	}
	return kept
}

// group puts the failures in clusters, each with the suspects that its members agree on.
func (a *Analysis) group(failures []cluster.Failure, options cluster.Options) {
	for i, f := range a.Failures {
		if len(f.Suspects) > 0 {
			failures[i].Suspect = f.Suspects[0].File + ":" + f.Suspects[0].Unit
		}
	}
	for _, found := range cluster.Group(failures, options) {
		c := &Cluster{Cluster: history.Cluster{ID: found.ID, Pattern: found.Pattern, Location: location(found.Frame), Similarity: found.Similarity}}
		var suspects []history.Suspect
		at := map[[2]string]int{}
		for _, member := range found.Members {
			f := a.Failures[member]
			f.Cluster, c.Members = c, append(c.Members, f)
			for _, s := range f.Suspects {
				key, share := [2]string{s.File, s.Unit}, s.Score/float64(len(found.Members))
				if _, ok := at[key]; !ok {
					s.Score = 0
					at[key], suspects = len(suspects), append(suspects, s)
				}
				suspects[at[key]].Score += share
			}
		}
		for i := range suspects {
			suspects[i].Score = math.Round(100*suspects[i].Score) / 100
		}
		c.Suspects = best(suspects)
		a.Clusters = append(a.Clusters, c)
	}
}

func location(frame cluster.Frame) string {
	if frame.File == "" || frame.Line == 0 {
		return frame.File
	}
	return fmt.Sprintf("%s:%d", frame.File, frame.Line)
}
