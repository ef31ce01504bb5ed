// Package triage says what a run's failures mean, and records the run.
//
// It joins results to the index, and asks the history and the change about each
// failure: is it new, did it fail before, is it a flake, which edit broke it.
// When evidence is missing a failure is unknown, and is never excused.
package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"winnow/internal/cluster"
	"winnow/internal/errtext"
	"winnow/internal/flaky"
	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/selection"
)

// A Class is what a failure means.
type Class string

// The classes.
const (
	New         Class = "new"
	PreExisting Class = "pre_existing"
	Flaky       Class = "flaky"
	Unknown     Class = "unknown"
)

// NoMessage is the kind of a failure that has no text.
const NoMessage = "failed"

// NoFramework is the framework of a run that does not name one.
const NoFramework = "unknown"

// A Failure is a test that failed, perhaps to pass on a retry, or a failure
// outside any test.
type Failure struct {
	*result
	// Case stands in for a failure outside any test, and IsProblem is then set.
	Case      *report.Case
	IsProblem bool
	Class     Class
	// Derived is set for a test that failed only because its subtests did.
	Derived bool
	// Kind is the error, masked, and Headline the same as it stands.
	Kind, Headline string
	// Frames holds the project's own, innermost first.
	Frames   []errtext.Frame
	Suspects []history.Suspect
	// Cluster is nil if it passed on a retry.
	Cluster *Cluster
	// Issue is 0 until the run is recorded.
	Issue int64
}

// A result is all of a run's cases for one test.
type result struct {
	history.Test
	Status   report.Status
	Duration time.Duration
	// Class is that of its first failure, by the history alone.
	Class Class
	// Record is nil unless the test has failed lately. It includes this result.
	Record *flaky.Record

	// first is the first of its cases, and failure the one that stands for those that failed.
	first   *report.Case
	failure *Failure
	node    *selection.Test
	// stored is set if the history has the test.
	stored bool
	// inOutage is set if the result is left out of the test's record.
	inOutage bool
	// weakPrecedent is set if it is known to have failed on the baseline only with uncommitted edits.
	weakPrecedent bool
	// earlier is its record without this result, and seen this result.
	earlier *flaky.Record
	seen    flaky.Observation
}

// A Cluster is the failures of one cause.
type Cluster struct {
	history.Cluster
	Members []*Failure
}

// An Analysis is a run, and what is known of its failures.
type Analysis struct {
	Run    history.Run
	Report *report.Report
	// Failures holds those that stand, and Retried the tests that passed on a retry.
	Failures, Retried []*Failure
	// Clusters is set by Assess, largest first.
	Clusters []*Cluster
	Coverage []report.FileCoverage
	// Opened, Reopened and Closed are the issues that recording the run changed.
	Opened, Reopened, Closed []*history.Issue
	// Misses is set by Audit.
	Misses []history.Miss

	*Workspace
	// results is sorted by ID. It has one for each failure outside a test too.
	results []*result
	byID    map[history.TestID]*result
	changes map[int64]*change
	// fixes holds what changed since each tree on which an issue last failed.
	fixes map[int64]*history.Fix
	// drift is the change from the tested files to those on disk, once it is needed.
	drift *change
	// ancestors says of commits whether they lead to the run's.
	ancestors map[string]bool
	// newest is the number of the last run that was stored when Assess looked.
	newest int64
	// audit is nil unless the run was held against a selection.
	audit *history.Audit
}

// Join takes in a report of a project. Of run it needs all that a report does not say.
func Join(rep *report.Report, run history.Run, w *Workspace, project int64) *Analysis {
	a := &Analysis{
		Run: run, Report: rep, Workspace: w,
		byID: make(map[history.TestID]*result, len(rep.Cases)), changes: map[int64]*change{}, fixes: map[int64]*history.Fix{},
		ancestors: map[string]bool{},
	}
	j := &joiner{Workspace: w, places: map[[2]string]place{}}
	all := make([]result, len(rep.Cases))
	for i := range rep.Cases {
		all[i].Test, all[i].node = j.identify(&rep.Cases[i])
		all[i].Identify(project)
		a.add(&all[i], &rep.Cases[i])
	}
	for _, problem := range rep.Problems {
		if problem.Aftermath {
			continue
		}
		test := history.Test{File: w.shown(w.scope(problem.Scope).path), Label: cmp.Or(problem.Scope, "(the run)")}
		test.File = cmp.Or(test.File, problem.Scope)
		test.Identify(project)
		a.add(&result{Test: test}, &report.Case{Label: test.Label, Status: report.Failed, Message: problem.Message, Detail: problem.Detail})
	}
	slices.SortFunc(a.results, byID)
	a.markDerived()
	if rep.Coverage != nil {
		a.Coverage, a.Run.Coverage = rep.Coverage.Files(w.Name), rep.Coverage.Format
	}
	a.Run.Summary, a.Run.Green, a.Run.Framework = rep.Summary(), rep.IsGreen(), cmp.Or(rep.Framework, NoFramework)
	a.Run.Partial = a.Run.Partial || a.isPartial()
	a.markOutage()
	return a
}

func byID(a, b *result) int { return cmp.Compare(a.ID, b.ID) }

// add takes in a case. Of several with one name, a failure stands for all.
func (a *Analysis) add(r *result, c *report.Case) {
	if same := a.byID[r.ID]; same != nil {
		r = same
	} else {
		r.first, r.Status = c, report.Skipped
		a.byID[r.ID], a.results = r, append(a.results, r)
	}
	r.Duration += c.Duration
	if c.Status == report.Failed || c.IsFlaky() {
		failure := &Failure{
			result: r, Case: c, IsProblem: r.Name == "",
			Kind: cmp.Or(errtext.Kind(c.Message, c.Detail), NoMessage), Headline: cmp.Or(errtext.Headline(c.Message, c.Detail), NoMessage),
		}
		// Which of several failures stands for the test must not depend on their order.
		if r.failure == nil || c.Status == report.Failed && (r.Status != report.Failed || failure.Kind < r.failure.Kind) {
			r.failure, r.Class = failure, Unknown
		}
		if c.IsFlaky() {
			a.Retried = append(a.Retried, failure)
		} else {
			a.Failures = append(a.Failures, failure)
		}
	}
	if r.Status == report.Skipped || c.Status == report.Failed {
		r.Status = c.Status
	}
}

// Joined returns a report with one case for each test, named as the history names it,
// and the suspects of its cases. Joining that with no files gives the same tests again.
func (a *Analysis) Joined() (*report.Report, map[int][]history.Suspect) {
	joined, suspects := &report.Report{Framework: a.Report.Framework, Unnamed: a.Report.Unnamed}, map[int][]history.Suspect{}
	for _, r := range a.results {
		c := report.Case{Label: r.first.FullName(), Line: r.first.Line}
		if r.failure != nil {
			c.Message, c.Detail, c.Retries = r.failure.Case.Message, report.Cap(r.failure.Case.Detail, maxDetail), r.failure.Case.Retries
		}
		if r.Name == "" {
			joined.Problems = append(joined.Problems, report.Problem{Scope: r.File, Message: c.Message, Detail: c.Detail})
			continue
		}
		if c.File, c.Name, c.Variant, c.Status, c.Duration = r.File, r.Name, r.Variant, r.Status, r.Duration; r.failure != nil {
			suspects[len(joined.Cases)] = r.failure.Suspects
		}
		joined.Cases = append(joined.Cases, c)
	}
	return joined, suspects
}

// Timings returns how long each test took that ran, slowest first.
func (a *Analysis) Timings() (timings []history.Timing) {
	for _, r := range a.results {
		if r.Name != "" && r.Status != report.Skipped {
			timings = append(timings, history.Timing{Test: r.Test, Duration: r.Duration})
			timings[len(timings)-1].Label = r.first.FullName()
		}
	}
	slices.SortFunc(timings, func(a, b history.Timing) int {
		return cmp.Or(cmp.Compare(b.Duration, a.Duration), cmp.Compare(a.File, b.File), cmp.Compare(a.Name, b.Name))
	})
	return timings
}

func (a *Analysis) markDerived() {
	parents := map[[2]string]bool{}
	for _, f := range a.Failures {
		for name := f.Name; strings.Contains(name, "/"); {
			name = name[:strings.LastIndexByte(name, '/')]
			parents[[2]string{f.File, name}] = true
		}
	}
	for _, f := range a.Failures {
		f.Derived = f.Case.Message == "" && parents[[2]string{f.File, f.Name}]
	}
}

// Assess classifies the failures against a branch, which may be empty, finds their suspects and
// groups them. Past may be nil. After an error, it has done what it can without
// the history.
func (a *Analysis) Assess(ctx context.Context, past *history.Reader, baseline string) (err error) {
	if past != nil {
		if err = a.lookBack(ctx, past); err == nil {
			err = a.classify(ctx, past, baseline)
		}
	}
	options := cluster.Options{}
	if a.Index != nil {
		options.Own = func(path, from string) string { return a.shown(a.file(path, a.inTree(from))) }
	}
	failures := make([]cluster.Failure, len(a.Failures))
	for i, f := range a.Failures {
		failures[i] = cluster.Failure{Suite: cmp.Or(f.Case.Class, f.File), File: f.File, Name: f.Case.Name, Message: f.Case.Message, Detail: f.Case.Detail}
		f.Frames = cluster.Frames(failures[i], options)
	}
	if err != nil {
		past = nil
	}
	a.findSuspects(ctx, past)
	a.settleClasses()
	a.group(failures, options)
	return err
}
