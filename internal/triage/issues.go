package triage

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/text"
)

// This file opens and closes issues.

// readIssues does the part of closing issues that needs git, so that no writer
// waits for it.
func (a *Analysis) readIssues(ctx context.Context, past *history.Reader) error {
	issues, err := past.Issues(ctx, false)
	if len(issues) == 0 {
		return err
	}
	ran := a.whatRan()
	for i := range issues {
		issue := &issues[i]
		// A quiet runner names no passes, so those that it must have had are added.
		if a.byID[issue.ID] == nil && issue.Name != "" && !ran.namesPasses && ran.wholly(issue.File) && !ran.isGone(issue) {
			a.add(&result{Test: issue.Test, node: a.node(a.inTree(issue.File), issue.Name)}, &report.Case{Label: issue.Label})
		}
		if _, done := a.fixes[issue.LastTree]; !done && ran.closes(issue) {
			a.fixes[issue.LastTree] = a.fix(ctx, past, issue.LastTree)
		}
	}
	slices.SortFunc(a.results, byID)
	return err
}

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

// isGone reports whether the test has been removed or renamed.
func (e *extent) isGone(issue *history.Issue) bool {
	if !issue.Indexed || !e.OnDisk || e.Index == nil {
		return false
	}
	file := e.inTree(issue.File)
	if issue.Name == "" {
		return len(e.tests().Under(file)) == 0 && !e.Index.IsBroken(file)
	}
	return e.node(file, issue.Name) == nil && !e.Index.IsBroken(file)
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
	case issue.Name == "" && issue.File == "":
		return len(e.Report.Problems) == 0 && e.Run.Total > 0 && e.Run.Source != history.ByHand
	case issue.Name == "":
		return e.places[issue.File] || e.wholly(issue.File)
	case !e.wholly(issue.File):
		return false
	}
	// It was skipped, or its parameters are others now. A test that is in the
	// index and did not run at all was left out, as by a build tag.
	node := e.node(e.inTree(issue.File), issue.Name)
	return node == nil || e.nodes[[2]string{node.File, node.Name}]
}

// The notes that stand in for the commit of a fix.
const (
	fixUncommitted = "uncommitted"
	fixNoChange    = "no change"
	fixUnknown     = "unknown"
)

// A fix lists maxFixedFiles, chosen from the first maxDiffedFiles.
const (
	maxFixedFiles  = 8
	maxDiffedFiles = 200
)

// fix returns what changed since a tree.
func (a *Analysis) fix(ctx context.Context, past *history.Reader, tree int64) *history.Fix {
	if tree != 0 && tree == a.Run.Tree {
		return &history.Fix{Commit: fixNoChange}
	}
	c := a.since(ctx, past, tree)
	if c == nil {
		return nil
	}
	fix := &history.Fix{Commit: fmt.Sprintf("%.7s", a.State.Commit)}
	if len(c.deltas) == 0 {
		fix.Commit = fixNoChange
	} else if c.from.Commit == a.State.Commit || slices.ContainsFunc(c.deltas, func(d git.Delta) bool { return a.State.Edit(d.Path) != nil }) {
		fix.Commit = fixUncommitted
	}
	for _, delta := range c.deltas[:min(len(c.deltas), maxDiffedFiles)] {
		file := history.FixedFile{Path: a.shown(delta.Path)}
		before, hasBefore := a.Index.Objects().Content(c.from, delta.Old)
		if after, hasAfter := a.Index.Objects().Content(a.State, delta.New); hasBefore && hasAfter {
			file.Added, file.Removed = countLines(text.Decode(before), text.Decode(after))
		}
		fix.Files = append(fix.Files, file)
	}
	return fix
}

func countLines(before, after []byte) (added, removed int) {
	if text.IsBinary(before) || text.IsBinary(after) {
		return 0, 0
	}
	_, hunks, _ := bytes.Cut(diff.Diff("a", before, "b", after), []byte("\n@@"))
	return bytes.Count(hunks, []byte("\n+")), bytes.Count(hunks, []byte("\n-"))
}

// updateIssues returns the number of tests that have an open issue afterwards.
func (a *Analysis) updateIssues(ctx context.Context, tx *history.Tx) (failing int, err error) {
	stored, err := tx.Issues(ctx, len(a.Failures) > 0)
	if err != nil || len(stored)+len(a.Failures) == 0 {
		return 0, err
	}
	type key struct {
		test history.TestID
		kind string
	}
	issues, last := map[key]*history.Issue{}, int64(0)
	var seen []*history.Issue
	a.Opened, a.Reopened, a.Closed = nil, nil, nil
	ran := a.whatRan()
	for i := range stored {
		issue := &stored[i]
		issues[key{issue.ID, issue.Kind}], last = issue, max(last, issue.Number)
		if issue.Open && ran.closes(issue) {
			a.close(issue)
		}
	}
	for _, f := range a.Failures {
		// A report that is older than the test's latest result changes nothing now.
		if f.Derived || f != f.failure || f.earlier != nil && len(f.earlier.Before(f.seen.At)) < len(f.earlier.Seen) {
			continue
		}
		issue := issues[key{f.ID, f.Kind}]
		switch {
		case issue == nil:
			last++
			issue = &history.Issue{Number: last, Test: f.Test, Kind: f.Kind, First: history.Sighting{At: a.Run.Started, Commit: a.Run.Commit}}
			issues[key{f.ID, f.Kind}], a.Opened = issue, append(a.Opened, issue)
		case !issue.Open:
			issue.Reopened++
			a.Reopened = append(a.Reopened, issue)
		}
		a.see(issue, f)
		seen = append(seen, issue)
	}
	tests := map[history.TestID]bool{}
	for _, issue := range issues {
		if issue.Open {
			tests[issue.ID] = true
		}
	}
	return len(tests), tx.SetIssues(ctx, append(seen, a.Closed...))
}

// maxExcerpt is the size of the part of a failure's detail that its issue keeps.
const maxExcerpt = 1500

func (a *Analysis) see(issue *history.Issue, f *Failure) {
	if !issue.Open {
		issue.Open, issue.Fix, issue.Suspects = true, nil, f.Suspects
	}
	issue.Count++
	issue.Last, issue.LastTree = history.Sighting{At: a.Run.Started, Commit: a.Run.Commit}, a.Run.Tree
	issue.Indexed = a.Index != nil && len(a.nodes(f)) > 0
	issue.Cluster, issue.Error, issue.Location = f.Cluster.ID, f.Headline, f.Location()
	issue.Excerpt = report.Cap(cmp.Or(f.Case.Detail, f.Case.Message), maxExcerpt)
	f.Issue = issue.Number
}

// Location returns the FILE:LINE at which it failed, as far as that is known.
func (f *Failure) Location() string {
	switch {
	case len(f.Frames) > 0:
		return location(f.Frames[0])
	case f.File != "" && f.Case.Line > 0:
		return fmt.Sprintf("%s:%d", f.File, f.Case.Line)
	}
	return ""
}

func (a *Analysis) close(issue *history.Issue) {
	fix := history.Fix{Commit: cmp.Or(fmt.Sprintf("%.7s", a.Run.Commit), fixUnknown)}
	if known := a.fixes[issue.LastTree]; known != nil {
		fix = *known
	} else if a.Run.Dirty {
		fix.Commit = fixUncommitted
	}
	// Of a long change, the files that the issue points at are the ones to keep.
	var near, far []history.FixedFile
	for _, file := range fix.Files {
		if file.Path == issue.File || slices.ContainsFunc(issue.Suspects, func(s history.Suspect) bool { return s.File == file.Path }) {
			near = append(near, file)
		} else if len(far) < maxFixedFiles {
			far = append(far, file)
		}
	}
	fix.At, fix.Files = a.Run.Started, append(near, far...)[:min(len(near)+len(far), maxFixedFiles)]
	issue.Open, issue.Fix = false, &fix
	a.Closed = append(a.Closed, issue)
}
