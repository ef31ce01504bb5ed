package op

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"winnow/internal/config"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/triage"
)

// How long to wait for other writers of the history. One whose only job is to
// store waits longer than one that someone's test run is waiting for.
const (
	briefWait   = 5 * time.Second
	patientWait = 30 * time.Second
)

// openHistory returns the history, or history.ErrNone. It is closed with the Env.
func (p *project) openHistory(ctx context.Context) (*history.Store, error) {
	store, err := history.Open(ctx, p.storage, history.Options{Wait: briefWait})
	if err == nil {
		p.stores = append(p.stores, store)
	}
	return store, err
}

// A recording is one run on its way into the history.
type recording struct {
	*project
	*sighting
	config *config.Config
	report *report.Report
	// run holds what the report does not say. Fields that are empty are filled in.
	run history.Run
	// compare is the baseline branch, if the user named one.
	compare string
	wait    time.Duration
}

// recorded is what came of a recording.
type recorded struct {
	*triage.Analysis
	baseline   string
	comparison *triage.Comparison
	// store is nil if the run was not stored.
	store *history.Store
}

// settingsOrNone returns the settings. A mistake in them must not keep a run
// from being recorded.
func (p *project) settingsOrNone() *config.Config {
	settings, err := p.settings()
	if err != nil {
		p.Warn("running without the settings: " + err.Error())
		return &config.Config{KeepRuns: keepAll}
	}
	return settings
}

// keepAll stands in for a retention that could not be read.
const keepAll = 1 << 30

// record assesses a run and stores it. With an error, the result still has all
// that could be found out.
func (r *recording) record(ctx context.Context) (*recorded, error) {
	run, w, service := r.run, r.workspace, git.DetectService(r.Getenv)
	run.ID, run.CI = uuid.NewString(), service.Name
	run.Branch, run.Commit = cmp.Or(run.Branch, service.Branch, r.branch), cmp.Or(run.Commit, service.Commit, r.head)
	if run.Dirty = r.dirty; w.State != nil {
		run.Tree = w.State.Fingerprint()
	}
	if run.Duration == 0 {
		run.Duration = durationOf(r.report)
	}
	w.Rules = r.config.Rules
	result := &recorded{Analysis: triage.Join(r.report, run, w, 0), baseline: cmp.Or(r.compare, r.defaultBranch, run.Branch)}
	store, err := history.Open(ctx, r.storage, history.Options{Create: true, Wait: r.wait})
	if err != nil {
		return result, errors.Join(err, result.Assess(ctx, nil, result.baseline))
	}
	r.stores = append(r.stores, store)
	if err = result.Assess(ctx, &store.Reader, result.baseline); err == nil && r.compare != "" {
		if result.comparison, err = result.Compare(ctx, &store.Reader, r.compare); err == nil && result.comparison == nil {
			r.Warn("no run of the branch " + r.compare + " is recorded, so there is nothing to compare with; run the tests there first")
		}
	}
	if err != nil {
		return result, err
	}
	var keep history.Retention
	keep.Runs, keep.Days = r.config.Retention()
	if err = result.Record(ctx, store, keep, time.Now()); err == nil {
		result.store = store
	}
	return result, err
}

// durationOf returns the report's own, or else the time in its tests.
func durationOf(rep *report.Report) (sum time.Duration) {
	for i := range rep.Cases {
		sum += rep.Cases[i].Duration
	}
	return cmp.Or(rep.Duration, sum)
}
