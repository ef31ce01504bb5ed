package op

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/triage"
)

// Findings is what a run's results mean.
type Findings struct {
	// RunID is null if the run was not stored.
	RunID *string `json:"run_id"`
	// Green is false if anything failed, in a test or outside one.
	Green    bool          `json:"green"`
	Summary  RunSummary    `json:"summary"`
	Failures []TestFailure `json:"failures"`
	// Problems holds the failures outside any test, such as a broken build.
	Problems []TestFailure `json:"problems,omitempty"`
	// Unfinished lists the packages in which a failure kept later tests from running.
	Unfinished []string `json:"unfinished,omitempty"`
	// Retried holds the tests that failed and then passed.
	Retried        []TestFailure    `json:"retried,omitempty"`
	Clusters       []FailureCluster `json:"clusters"`
	Coverage       *RunCoverage     `json:"coverage,omitempty"`
	Classification *Classification  `json:"classification,omitempty"`
	// Outage is set if nearly every test failed.
	Outage bool          `json:"outage,omitempty"`
	Issues *IssueChanges `json:"issues,omitempty"`
}

// RunSummary counts a run's tests.
type RunSummary struct {
	report.Summary
	// Duration is in milliseconds.
	Duration float64 `json:"duration"`
}

// RunCoverage is the coverage of all files.
type RunCoverage struct {
	report.Metrics
	Format string `json:"format"`
}

// A TestFailure is one failure of a run.
type TestFailure struct {
	Name       string  `json:"name"`
	File       string  `json:"file,omitempty"`
	Error      string  `json:"error,omitempty"`
	DurationMS float64 `json:"duration_ms"`
	// TestID is FILE::NAME.
	TestID string `json:"test_id"`
	// Location is the FILE:LINE at which it failed.
	Location string       `json:"location,omitempty"`
	Class    triage.Class `json:"classification"`
	// FlipRate and Evidence are present for a test that is flagged as flaky.
	FlipRate    *float64          `json:"flip_rate,omitempty"`
	Evidence    string            `json:"evidence,omitempty"`
	Quarantined bool              `json:"quarantined,omitempty"`
	Retries     int               `json:"retries,omitempty"`
	Cluster     string            `json:"cluster,omitempty"`
	Issue       string            `json:"issue,omitempty"`
	Suspects    []history.Suspect `json:"suspects,omitempty"`
	// Detail is the stack trace or the output, if that was asked for.
	Detail string `json:"detail,omitempty"`

	// Headline is the error in one line.
	Headline string `json:"-"`
}

// A FailureCluster is the failed tests that one cause explains.
type FailureCluster struct {
	// ID is the same in every run in which the cause shows.
	ID        string   `json:"id"`
	Pattern   string   `json:"pattern"`
	Count     int      `json:"count"`
	TestNames []string `json:"test_names"`
	FilePaths []string `json:"file_paths"`
	// Similarity is the share of the tests whose error is Pattern.
	Similarity float64           `json:"similarity"`
	Location   string            `json:"location,omitempty"`
	Suspects   []history.Suspect `json:"suspects,omitempty"`
	// Runs and FirstSeen are given by a query: how often it has shown, and since when.
	Runs      int       `json:"runs,omitempty"`
	FirstSeen time.Time `json:"first_seen,omitzero"`
}

func newCluster(c *history.Cluster) FailureCluster {
	return FailureCluster{
		ID: c.ID, Pattern: c.Pattern, Similarity: triage.Round(c.Similarity), Location: c.Location, Suspects: c.Suspects,
		FilePaths: []string{}, Runs: c.Runs, FirstSeen: c.First,
	}
}

func (c *FailureCluster) add(name, file string) {
	if c.Count, c.TestNames = c.Count+1, append(c.TestNames, name); file != "" {
		c.FilePaths = append(c.FilePaths, file)
	}
}

// tidy sorts clusters and their members, and drops those that have no test.
func tidy(clusters []FailureCluster) []FailureCluster {
	for i := range clusters {
		c := &clusters[i]
		slices.Sort(c.TestNames)
		slices.Sort(c.FilePaths)
		c.FilePaths = slices.Compact(c.FilePaths)
	}
	slices.SortFunc(clusters, func(a, b FailureCluster) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.ID, b.ID)) })
	return append([]FailureCluster{}, slices.DeleteFunc(clusters, func(c FailureCluster) bool { return c.Count == 0 })...)
}

// Classification is Gaffer's view of what the failures mean.
type Classification struct {
	BaselineBranch string              `json:"baseline_branch,omitempty"`
	Failures       []ClassifiedFailure `json:"classified_failures"`
}

// A ClassifiedFailure is a row of a Classification.
type ClassifiedFailure struct {
	Name     string       `json:"name"`
	File     string       `json:"file,omitempty"`
	Class    triage.Class `json:"classification"`
	FlipRate *float64     `json:"flip_rate,omitempty"`
}

// IssueChanges lists the issues that a run changed.
type IssueChanges struct {
	Opened   []string `json:"opened"`
	Reopened []string `json:"reopened"`
	Closed   []string `json:"closed"`
}

func issueID(number int64) string { return fmt.Sprint("I", number) }

func issueIDs(issues []*history.Issue) []string {
	ids := make([]string, len(issues))
	for i, issue := range slices.SortedFunc(slices.Values(issues), func(a, b *history.Issue) int { return cmp.Compare(a.Number, b.Number) }) {
		ids[i] = issueID(issue.Number)
	}
	return ids
}

// findings renders a recording. Mark, if it is set, may add to each failure.
func (r *recorded) findings(mark func(*TestFailure, *triage.Failure)) *Findings {
	f := &Findings{Green: r.Run.Green, Summary: RunSummary{r.Run.Summary, analytics.Millis(r.Run.Duration)}, Failures: []TestFailure{}, Outage: r.Run.Outage}
	if r.stored {
		f.RunID = &r.Run.ID
	}
	if r.Run.Coverage != "" {
		f.Coverage = &RunCoverage{report.Total(r.Coverage), r.Run.Coverage}
	}
	for _, problem := range r.Report.Problems {
		if problem.Aftermath {
			f.Unfinished = append(f.Unfinished, problem.Scope)
		}
	}
	for _, failure := range slices.Concat(r.Failures, r.Retried) {
		row := r.row(failure)
		if mark != nil {
			mark(&row, failure)
		}
		switch {
		case failure.IsProblem:
			f.Problems = append(f.Problems, row)
		case failure.Case.IsFlaky():
			f.Retried = append(f.Retried, row)
		default:
			f.Failures = append(f.Failures, row)
		}
	}
	if len(f.Failures) > 0 {
		f.Classification = &Classification{BaselineBranch: r.baseline}
	}
	for _, row := range f.Failures {
		f.Classification.Failures = append(f.Classification.Failures, ClassifiedFailure{row.Name, row.File, row.Class, row.FlipRate})
	}
	for _, c := range r.Clusters {
		row := newCluster(&c.Cluster)
		for _, member := range c.Members {
			if !member.IsProblem {
				row.add(member.Case.FullName(), member.File)
			}
		}
		f.Clusters = append(f.Clusters, row)
	}
	if f.Clusters = tidy(f.Clusters); len(r.Opened)+len(r.Reopened)+len(r.Closed) > 0 {
		f.Issues = &IssueChanges{issueIDs(r.Opened), issueIDs(r.Reopened), issueIDs(r.Closed)}
	}
	return f
}

func (r *recorded) row(f *triage.Failure) TestFailure {
	row := TestFailure{
		Name: f.Case.FullName(), File: f.File, Error: f.Message(), DurationMS: analytics.Millis(f.Case.Duration), TestID: f.String(), Location: f.Location(),
		Class: f.Class, Retries: f.Case.Retries, Suspects: f.Suspects, Headline: f.Headline,
	}
	if f.Cluster != nil {
		row.Cluster = f.Cluster.ID
	}
	if f.Issue != 0 {
		row.Issue = issueID(f.Issue)
	}
	verdict := analytics.VerdictOn(r.Analysis, f)
	if verdict.Evidence == "" {
		verdict = r.told[f]
	}
	row.FlipRate, row.Evidence = verdict.FlipRate, verdict.Evidence
	return row
}
