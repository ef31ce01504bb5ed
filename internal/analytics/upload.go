package analytics

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"winnow/internal/history"
	"winnow/internal/lang/languages"
	"winnow/internal/parallel"
	"winnow/internal/report"
)

// An Upload is a run that a client gives as values.
type Upload struct {
	Scope
	Framework string          `json:"framework" is:"required" help:"such as pytest"`
	Tests     []UploadedTest  `json:"tests" is:"required" help:"1 to 50000"`
	RunID     string          `json:"runId" help:"makes a repeat record nothing"`
	Branch    string          `json:"branch" help:"else the current one"`
	Commit    string          `json:"commitSha" help:"else the work tree was tested"`
	CI        string          `json:"ciProvider" help:"its name"`
	Started   string          `json:"startedAt" help:"RFC 3339"`
	Finished  string          `json:"finishedAt" help:"RFC 3339"`
	Coverage  *UploadedTotals `json:"coverage" help:"counts for the run and its files"`
}

// An UploadedTest is one result of an Upload.
type UploadedTest struct {
	Name     string  `json:"name"`
	Status   string  `json:"status" enum:"passed failed skipped todo"`
	FullName string  `json:"fullName,omitempty"`
	Suite    string  `json:"suite,omitempty"`
	File     string  `json:"filePath,omitempty"`
	Line     int     `json:"line,omitempty"`
	Duration float64 `json:"durationMs,omitempty"`
	Error    string  `json:"error,omitempty"`
	Retries  int     `json:"retryCount,omitempty"`
	Flaky    bool    `json:"flaky,omitempty"`
}

// UploadedTotals is the coverage of an Upload.
type UploadedTotals struct {
	Format string `json:"format"`
	report.Metrics
	Files []report.FileCoverage `json:"files,omitempty"`
}

// The bounds on an Upload: its tests, its covered files, and each text that describes the run.
const (
	maxUploaded  = 50_000
	maxLabelSize = 256
)

// Read checks an upload, and returns its report and what that does not say of its run.
func (u *Upload) Read(now time.Time) (*report.Report, history.Run, error) {
	if len(u.Tests) == 0 || len(u.Tests) > maxUploaded {
		return nil, history.Run{}, fmt.Errorf("tests must have from 1 to %d items; got %d. For more, write a report and run `winnow import`", maxUploaded, len(u.Tests))
	}
	return u.read(now, len(u.Tests), func(i int) (report.Case, error) { return u.Tests[i].read() })
}

// read takes some cases in place of Tests.
func (u *Upload) read(now time.Time, count int, caseAt func(i int) (report.Case, error)) (rep *report.Report, run history.Run, err error) {
	for _, field := range [][2]string{{"framework", u.Framework}, {"runId", u.RunID}, {"branch", u.Branch}, {"commitSha", u.Commit}, {"ciProvider", u.CI}} {
		if text := field[1]; len(text) > maxLabelSize || text != report.Clean(text) || strings.Contains(text, "\n") {
			return nil, run, fmt.Errorf("%s must be one line of plain text, of at most %d bytes", field[0], maxLabelSize)
		}
	}
	rep = &report.Report{Framework: u.Framework, Cases: make([]report.Case, count)}
	var inTests time.Duration
	const batch = 256
	faults := make([]error, count)
	parallel.For((count+batch-1)/batch, func(_, n int) {
		for i := n * batch; i < min(count, (n+1)*batch); i++ {
			rep.Cases[i], faults[i] = caseAt(i)
		}
	})
	for i, fault := range faults {
		if fault != nil {
			return nil, run, fmt.Errorf("tests[%d].%w", i, fault)
		}
		inTests = min(inTests+rep.Cases[i].Duration, report.MaxDuration)
	}
	if u.Coverage != nil {
		if rep.Coverage, err = u.Coverage.read(); err != nil {
			return nil, run, err
		}
	}
	run = history.Run{ID: u.RunID, Source: history.Uploaded, Branch: u.Branch, CI: u.CI}
	run.Started, run.Duration, err = u.span(now, inTests)
	return rep, run, err
}

// span returns when the run started, and how long it took. With no time given it
// starts now, so that runs are in the order of their uploads.
func (u *Upload) span(now time.Time, inTests time.Duration) (time.Time, time.Duration, error) {
	var times [2]time.Time
	for i, field := range [][2]string{{"startedAt", u.Started}, {"finishedAt", u.Finished}} {
		var err error
		if times[i], err = time.Parse(time.RFC3339, field[1]); field[1] != "" && (err != nil || times[i].Unix() < 0) {
			return now, 0, fmt.Errorf("%s must be a time with its zone, such as 2030-01-31T12:00:00Z; got %.100q", field[0], field[1])
		}
	}
	switch started, finished := times[0], times[1]; {
	case finished.IsZero():
		return cmp.Or(started, now), inTests, nil
	case started.IsZero():
		return finished.Add(-inTests), inTests, nil
	case finished.Before(started):
		return now, 0, errors.New("finishedAt must not be before startedAt")
	default:
		return started, finished.Sub(started), nil
	}
}

// asGiven checks a result, and returns its case without its times and its error.
func (t *UploadedTest) asGiven() (c report.Case, err error) {
	status, ok := StatusOf(t.Status)
	if t.Status == "todo" {
		status, ok = report.Skipped, true
	}
	switch {
	case strings.TrimSpace(report.Clean(t.Name)) == "":
		return c, errors.New("name is required, and must not be empty")
	case !ok:
		return c, fmt.Errorf("status must be one of passed, failed, skipped, todo; got %.100q", t.Status)
	case t.Duration < 0:
		return c, errors.New("durationMs must not be negative")
	case t.Retries < 0:
		return c, errors.New("retryCount must not be negative")
	}
	c = report.Case{Class: t.Suite, Name: t.Name, Label: t.FullName, File: t.File, Line: max(0, t.Line), Status: status, Retries: t.Retries}
	if t.Flaky && status == report.Passed {
		c.Retries = max(1, c.Retries)
	}
	return c, nil
}

func (t *UploadedTest) read() (report.Case, error) {
	c, err := t.asGiven()
	if err != nil {
		return c, err
	}
	// What a full name has beyond the name tells apart tests that share it.
	if at := strings.LastIndex(t.FullName, t.Name); at >= 0 {
		c.Class = cmp.Or(strings.TrimRight(t.FullName[:at], " >›:."), c.Class)
		c.Variant = strings.Trim(t.FullName[at+len(t.Name):], " []")
	} else {
		c.Class = cmp.Or(c.Class, t.FullName)
	}
	// FILE::NAME is how winnow and pytest name a test.
	id := cmp.Or(t.FullName, t.Name)
	if file, name, ok := strings.Cut(id, "::"); ok && name != "" && (file == t.File || t.File == "" && languages.IsSource(file)) {
		c.Class, c.Variant, c.File, c.Name, c.Label = "", "", file, name, id
	}
	return report.Given(c, t.Duration, t.Error), nil
}

func (u *UploadedTotals) read() (*report.Coverage, error) {
	if strings.TrimSpace(report.Clean(u.Format)) == "" {
		return nil, errors.New("coverage.format is required, such as lcov")
	}
	if len(u.Files) > maxUploaded {
		return nil, fmt.Errorf("coverage.files must have at most %d items; got %d", maxUploaded, len(u.Files))
	}
	const rule = "needs counts with 0 <= covered <= total"
	if !isPossible(u.Metrics) {
		return nil, errors.New("coverage " + rule)
	}
	for i, file := range u.Files {
		if file.Path == "" || !isPossible(file.Metrics) {
			return nil, fmt.Errorf("coverage.files[%d] %s, and a path", i, rule)
		}
	}
	return report.Counted(u.Format, u.Metrics, u.Files), nil
}

func isPossible(all report.Metrics) bool {
	return !slices.ContainsFunc([]report.Metric{all.Lines, all.Branches, all.Functions}, func(m report.Metric) bool {
		return m.Covered < 0 || m.Covered > m.Total || m.Total > math.MaxInt32
	})
}

// A Receipt says that a run is stored.
type Receipt struct {
	SessionID string `json:"uploadSessionId"`
	RunID     string `json:"runId"`
	Status    string `json:"status" enum:"accepted"`
	Summary   struct {
		report.Summary
		Duration float64 `json:"durationMs"`
	} `json:"summary"`
	// Duplicate is set if the id was taken. The summary is then that of the earlier run.
	Duplicate bool `json:"duplicate,omitempty"`
}

// ReceiptFor returns that of a stored run.
func ReceiptFor(run *history.Run, duplicate bool) *Receipt {
	r := &Receipt{SessionID: run.ID, RunID: run.ID, Status: "accepted", Duplicate: duplicate}
	r.Summary.Summary, r.Summary.Duration = run.Summary, Millis(run.Duration)
	return r
}
