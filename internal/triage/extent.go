package triage

import (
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
	// places holds the files and folders that had a test, and nodes the index's tests.
	places map[string]bool
	nodes  map[[2]string]bool
}

func (a *Analysis) whatRan() *extent {
	e := &extent{Analysis: a, places: map[string]bool{}, nodes: map[[2]string]bool{}}
	for _, name := range a.Report.Whole {
		e.whole = append(e.whole, a.scope(name))
	}
	for _, r := range a.results {
		if r.Name == "" {
			continue
		}
		e.namesPasses = e.namesPasses || r.Status == report.Passed
		e.places[r.File], e.places[dirOf(r.File)], e.places[r.first.Class] = true, true, true
		if r.node != nil {
			e.nodes[[2]string{r.node.File, r.node.Name}] = true
		}
	}
	e.namesPasses = e.namesPasses && a.Report.Unnamed.Passed == 0
	return e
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

// isGone reports whether an issue's test has been removed or renamed.
func (e *extent) isGone(issue *history.Issue) bool { return issue.Indexed && e.lacks(&issue.Test) }

// lacks reports whether the tested files are known not to have a test.
func (w *Workspace) lacks(test *history.Test) bool {
	file := w.inTree(test.File)
	switch {
	case !w.OnDisk || w.Index == nil || w.Index.IsBroken(file):
		return false
	case test.Name == "":
		return len(w.tests().Under(file)) == 0
	}
	return w.node(file, test.Name) == nil
}

// closes reports whether the run shows that an issue is over. A run of some tests
// says nothing about the others.
func (e *extent) closes(issue *history.Issue) bool {
	r := e.byID[issue.ID]
	switch {
	case e.Run.Started.Before(issue.Last.At), r != nil && r.Status == report.Failed:
		return false
	case r != nil && r.Status == report.Passed, e.isGone(issue):
		return true
	case issue.Name == "" && issue.File != "" && (e.places[issue.File] || e.wholly(issue.File)):
		return true
	case issue.Name == "":
		// Where no tests are known, any run that gets as far as its tests will do.
		return !issue.Indexed && len(e.Report.Problems) == 0 && e.Run.Total+len(e.whole) > 0 && e.Run.Source != history.ByHand
	case !e.wholly(issue.File):
		return false
	}
	// It was skipped, or its parameters are others now. A test that is in the
	// index and did not run at all was left out, as by a build tag.
	node := e.node(e.inTree(issue.File), issue.Name)
	return node == nil || e.nodes[[2]string{node.File, node.Name}]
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
