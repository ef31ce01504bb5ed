// Package report reads test and coverage reports into one model.
//
// It counts test cases, never a header's totals, and leaves names and paths as
// the report has them: joining them to a project's tests is the caller's job.
// All text that it returns is valid UTF-8, without NUL or terminal escapes.
package report

import (
	"cmp"
	"time"
)

// A Status is how a test ended.
type Status uint8

// The statuses. Their values are stored, and never change.
const (
	Passed Status = iota
	Failed
	Skipped
)

func (s Status) String() string { return [...]string{"passed", "failed", "skipped"}[s] }

// A Case is one test's result.
type Case struct {
	// Class is what the report files the test under, if that is not a file: a
	// JUnit classname, a Go import path, a cargo target.
	Class string
	// Name is the test's name within its class or file, with any parameters:
	// "TestC::test_f[1]", "TestF/sub", "describe > title", "tests::adds".
	Name string
	// Label is the full name that Gaffer shows, such as "class > name". If it is
	// empty, FullName makes one.
	Label string
	// Variant tells apart runs of one test that are meant to differ, such as
	// Playwright's projects.
	Variant string
	// File is absolute, or relative to a folder that the report does not name.
	File string
	Line int

	Status Status
	// Retries counts the attempts before the last. A case that has some and
	// passed is flaky, and its Message and Detail are those of its first failure.
	Retries  int
	Duration time.Duration
	// Message is the error, with its type if that is known. Detail is the rest:
	// the stack trace, the diff, the test's output.
	Message, Detail string
}

// IsFlaky reports whether the test passed after it had failed.
func (c *Case) IsFlaky() bool { return c.Status == Passed && c.Retries > 0 }

// FullName returns the name that stands for the test in lists.
func (c *Case) FullName() string {
	switch {
	case c.Label != "":
		return c.Label
	case c.Class != "":
		return c.Class + " > " + c.Name
	}
	return c.Name
}

// A Problem is a failure outside any test: a build that broke, a file that did
// not load, a runner that crashed or stopped early.
type Problem struct {
	// Scope is the file, Go import path or suite that failed, or empty.
	Scope           string
	Message, Detail string
	// Aftermath is set if it is only what a test's failure led to, such as tests
	// that did not run after a panic.
	Aftermath bool
}

// A Report is the results of one run.
type Report struct {
	// Framework names the runner, or else the format, of the first results.
	Framework string
	Cases     []Case
	Problems  []Problem
	// Unnamed counts results that the source gives only as a total, as a quiet
	// runner's output does for the tests that passed.
	Unnamed Summary
	// Whole lists the files, folders and Go import paths of which every test ran
	// to its end. A test in one of them that has no Case did not fail.
	Whole []string
	// Started and Duration are zero if the report does not give them.
	Started  time.Time
	Duration time.Duration
	// Coverage is nil if there is none.
	Coverage *Coverage
}

// A Summary counts results. Flaky tests are among those that passed.
type Summary struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Flaky   int `json:"flaky"`
}

// Summary counts the report's results.
func (r *Report) Summary() Summary {
	sum := r.Unnamed
	sum.Total += len(r.Cases)
	for i := range r.Cases {
		switch c := &r.Cases[i]; c.Status {
		case Failed:
			sum.Failed++
		case Skipped:
			sum.Skipped++
		case Passed:
			if sum.Passed++; c.IsFlaky() {
				sum.Flaky++
			}
		}
	}
	return sum
}

// Took returns the report's own duration, or else the time in its tests.
func (r *Report) Took() (sum time.Duration) {
	for i := range r.Cases {
		sum += r.Cases[i].Duration
	}
	return cmp.Or(r.Duration, sum)
}

// IsGreen reports whether nothing failed, in a test or outside one.
func (r *Report) IsGreen() bool { return len(r.Problems) == 0 && r.Summary().Failed == 0 }
