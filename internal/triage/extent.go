package triage

import (
	"context"
	"slices"
	"strings"

	"winnow/internal/history"
	"winnow/internal/report"
)

// An extent says which tests a run is evidence about.
type extent struct {
	*Analysis
	whole []scope
	// namesPasses is set if a test that passed has a case.
	namesPasses bool
	// places holds the files and folders that had a test, once hadTest has been called. nodes holds the index's tests.
	places map[string]bool
	nodes  map[[2]string]bool
}

func (a *Analysis) whatRan() *extent {
	e := &extent{Analysis: a, nodes: map[[2]string]bool{}}
	for _, name := range a.Report.Whole {
		e.whole = append(e.whole, a.scope(name))
	}
	for _, r := range a.results {
		if r.Name == "" {
			continue
		}
		e.namesPasses = e.namesPasses || r.Status == report.Passed
		if r.node != nil {
			e.nodes[[2]string{r.node.File, r.node.Name}] = true
		}
	}
	e.namesPasses = e.namesPasses && a.Report.Unnamed.Passed == 0
	return e
}

func (e *extent) hadTest(place string) bool {
	if e.places == nil {
		e.places = map[string]bool{}
		for _, r := range e.results {
			if r.Name != "" {
				e.places[r.File], e.places[dirOf(r.File)], e.places[r.first.Class] = true, true, true
			}
		}
	}
	return e.places[place]
}

func dirOf(file string) string {
	if at := strings.LastIndexByte(file, '/'); at >= 0 || file == "" {
		return file[:max(0, at)]
	}
	return "."
}

// wholly reports whether all tests of a file ran.
func (e *extent) wholly(file string) bool {
	return slices.ContainsFunc(e.whole, func(s scope) bool { return e.holds(s, e.inTree(file), e.Report.Framework) })
}

// isGone reports whether an issue's test has been removed or renamed, and is not
// just missing from another branch.
func (e *extent) isGone(ctx context.Context, issue *history.Issue) bool {
	if !e.lacks(&issue.Test, issue.Anchor) {
		return false
	}
	if issue.Branch == e.Run.Branch && issue.Branch != "" || issue.Last.Commit == e.Run.Commit {
		return true
	}
	leads, known := e.ancestors[issue.Last.Commit]
	if !known {
		leads = e.Repo.IsAncestor(ctx, issue.Last.Commit, e.State.Commit)
		e.ancestors[issue.Last.Commit] = leads
	}
	return leads
}

// anchor says how far a failure's test is known in the project.
func (a *Analysis) anchor(f *Failure) history.Anchor {
	switch {
	case f.node != nil:
		return history.InIndex
	case a.Index != nil && a.has(a.inTree(f.File)):
		return history.InTree
	}
	return history.Adrift
}

func (w *Workspace) has(path string) bool {
	return path == "." || path != "" && (w.Index.Tree().IsFile(path) || w.Index.Tree().IsDir(path))
}

// lacks reports whether the tested files are known not to have a test that the project had.
func (w *Workspace) lacks(test *history.Test, was history.Anchor) bool {
	file := w.inTree(test.File)
	if !w.OnDisk || w.Index == nil || was == history.Adrift {
		return false
	}
	return !w.has(file) || was == history.InIndex && w.node(file, test.Name) == nil && !w.Index.IsBroken(file)
}

// closes reports whether the run shows that an issue is over. A run of some tests
// says nothing about the others.
func (e *extent) closes(ctx context.Context, issue *history.Issue) bool {
	r, file := e.byID[issue.ID], e.inTree(issue.File)
	switch {
	case e.Run.Started.Before(issue.Last.At), r != nil && r.Status == report.Failed:
		return false
	case r != nil && r.Status == report.Passed, e.isGone(ctx, issue):
		return true
	case issue.Name == "" && issue.File != "" && (e.hadTest(issue.File) || e.wholly(issue.File)):
		return true
	case issue.Name == "":
		// Where no tests are known, any run that gets as far as its tests will do.
		hasTests := e.Index != nil && len(e.tests().Under(file)) > 0
		return !hasTests && len(e.Report.Problems) == 0 && e.Run.Total+len(e.whole) > 0 && e.Run.Source != history.ByHand
	}
	// Its function may have run with other parameters, or skipped it.
	node := e.node(file, issue.Name)
	ran := node != nil && e.nodes[[2]string{node.File, node.Name}]
	if e.wholly(issue.File) {
		// If passes are named, a test of the index that has none was left out, as by a build tag.
		return ran || node == nil || !e.namesPasses
	}
	// A report does not say what it covers, so that takes a full run of other code.
	isReport := e.Run.Source == history.Imported || e.Run.Source == history.Uploaded
	return ran && r == nil && issue.Variant == "" && isReport && !e.Run.Partial && e.Run.Tree != issue.LastTree
}

// isPartial reports whether a run had tests from under half of the files that
// its runners would find, as when it was given a path or is one shard.
func (a *Analysis) isPartial() bool {
	if a.Index == nil {
		return false
	}
	ran, runners := map[string]bool{}, map[[3]string]bool{}
	runnerOf := func(file string) [3]string {
		id, _ := a.Index.FindFile(file)
		record := a.Index.File(id)
		return [3]string{record.Runner, record.Dir, record.Config}
	}
	for _, r := range a.results {
		if r.node != nil && !ran[r.node.File] {
			ran[r.node.File], runners[runnerOf(r.node.File)] = true, true
		}
	}
	files, last := 0, ""
	for i := 0; len(ran) > 0 && i < len(a.tests().Tests); i++ {
		if file := a.tests().Tests[i].File; file != last {
			if last = file; runners[runnerOf(file)] {
				files++
			}
		}
	}
	return 2*len(ran) < files
}
