// Package analytics answers Gaffer's questions from a project's history.
//
// It judges nothing anew: flakes, scores and clusters are those that recording
// stored, so every way to ask agrees. Arguments are taken to fit their tags, which
// the caller checks. Lists are never nil, and an error says what to do next.
package analytics

import (
	"context"
	"time"

	"winnow/internal/history"
	"winnow/internal/refusal"
	"winnow/internal/runfiles"
	"winnow/internal/triage"
)

// A Project is what the questions are about, at one time.
type Project struct {
	ID, Name string
	History  *history.Reader
	Files    Shelf
	Now      time.Time
	// Uploads, if it is set, answers for sessions that are more than their runs.
	Uploads func(context.Context, SessionArgs) (*Sessions, error)
	// Tags, if it is set, returns what the uploaders of some runs said of them, by id.
	Tags func(ctx context.Context, runs []string) (map[string]map[string]string, error)
}

// A Shelf keeps the files of runs.
type Shelf interface {
	List(ctx context.Context, runID string, now time.Time) ([]runfiles.File, error)
	// Policy says how long they last.
	Policy() string
}

// A Scope is in the arguments of every question.
type Scope struct {
	ProjectID string `json:"projectId" help:"needed only among several"`
}

// Project returns the id of the project that is asked about, or "".
func (s Scope) Project() string { return s.ProjectID }

// PeriodArgs asks about the latest days.
type PeriodArgs struct {
	Scope
	Days int `json:"days" default:"30" range:"1..365" help:"days to look back"`
}

func (p *Project) since(args PeriodArgs) time.Time {
	return p.Now.Add(-time.Duration(args.Days) * 24 * time.Hour)
}

// RunArgs asks about one run.
type RunArgs struct {
	Scope
	RunID string `json:"testRunId" is:"required" help:"a run's id, or its start"`
}

// Run returns the id that was given.
func (a RunArgs) Run() string { return a.RunID }

// FindRun returns the run that has an id, or else the only one whose id starts so.
func FindRun(ctx context.Context, past *history.Reader, id string) (*history.Run, error) {
	if run, err := past.RunByID(ctx, id); run != nil || err != nil {
		return run, err
	}
	runs, err := past.Runs(ctx, history.RunFilter{ID: id, ByHand: true, Limit: 2})
	switch {
	case err != nil:
		return nil, err
	case len(runs) == 0:
		return nil, refusal.Missing.Errorf("no run has an id that starts with %.100q; list_test_runs and `winnow query runs` list them", id)
	case len(runs) > 1:
		return nil, refusal.Invalid.Errorf("several runs have an id that starts with %q, such as %s and %s; give more of it", id, runs[0].ID, runs[1].ID)
	}
	return &runs[0], nil
}

// A Page says which part of a list was returned.
type Page struct {
	Limit   int  `json:"limit"`
	Offset  int  `json:"offset"`
	Total   int  `json:"total"`
	HasMore bool `json:"hasMore"`
}

// PageOf describes a page of a list.
func PageOf(limit, offset, total int) Page { return Page{limit, offset, total, offset < total-limit} }

func cut[T any](rows []T, limit, offset int) []T {
	rows = rows[min(offset, len(rows)):]
	return rows[:min(limit, len(rows))]
}

func each[T, R any](items []T, convert func(*T) R) []R {
	rows := make([]R, len(items))
	for i := range items {
		rows[i] = convert(&items[i])
	}
	return rows
}

// passRate is in percent, or nil if nothing passed or failed.
func passRate(passed, failed int) *float64 {
	if passed+failed == 0 {
		return nil
	}
	return new(triage.Round(triage.PassRate(passed, failed)))
}

// Millis returns a duration in milliseconds, as exactly as it is stored.
func Millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1e3 }
