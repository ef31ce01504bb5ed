package op

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"

	"winnow/internal/analytics"
	"winnow/internal/config"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/learn"
	"winnow/internal/report"
	"winnow/internal/runfiles"
	"winnow/internal/selection"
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
	// files is what to keep beside the run, or nil.
	files *runfiles.Bundle
	// run holds what the report does not say. Fields that are empty are filled in.
	run history.Run
	// compare is the baseline branch, if the user named one.
	compare string
	wait    time.Duration
	// store is nil until it is opened.
	store *history.Store
}

// recorded is what came of a recording.
type recorded struct {
	*triage.Analysis
	baseline   string
	comparison *triage.Comparison
	stored     bool
	// told holds the hub's verdicts that count.
	told map[*triage.Failure]analytics.Verdict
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

// record assesses a run and stores it.
func (r *recording) record(ctx context.Context) (*recorded, error) {
	result, err := r.assess(ctx)
	if err == nil {
		err = r.save(ctx, result)
	}
	return result, err
}

// described returns the run with all that the report does not say.
func (r *recording) described() history.Run {
	run, w, service := r.run, r.workspace, git.DetectService(r.Getenv)
	run.ID, run.CI = cmp.Or(run.ID, uuid.NewString()), cmp.Or(run.CI, service.Name)
	run.Branch, run.Commit = cmp.Or(run.Branch, service.Branch, r.branch), cmp.Or(run.Commit, service.Commit, r.head)
	if run.Dirty = r.dirty; w.State != nil {
		run.Tree = w.State.Fingerprint()
	}
	if run.Duration == 0 {
		run.Duration = r.report.Took()
	}
	return run
}

// assess finds what a run's failures mean. With an error, the result still has
// all that could be found out without the history.
func (r *recording) assess(ctx context.Context) (_ *recorded, err error) {
	run, w := r.described(), r.workspace
	w.Rules = r.rules(r.config)
	if r.store == nil {
		if r.store, err = history.Open(ctx, r.storage, history.Options{Create: true, Wait: r.wait}); err != nil {
			result := &recorded{Analysis: triage.Join(r.report, run, w, 0)}
			return result, errors.Join(err, result.Assess(ctx, nil, ""))
		}
		r.stores = append(r.stores, r.store)
	}
	if w.Evidence == nil && w.OnDisk {
		now := learn.Present{Repo: r.repo, Index: w.Index, State: w.State}
		w.Evidence = sync.OnceValue(func() selection.Options {
			return r.recollect(ctx, &r.store.Reader, r.config).options(ctx, now, w.Options)
		})
	}
	result := &recorded{Analysis: triage.Join(r.report, run, w, r.store.Project()), baseline: r.baseline(ctx)}
	return result, result.Assess(ctx, &r.store.Reader, result.baseline)
}

// baseline returns the branch to compare with, or "". It is never the run's own
// for want of another, since a broken branch would then excuse itself.
func (r *recording) baseline(ctx context.Context) string {
	if name := cmp.Or(r.compare, r.defaultBranch); name != "" {
		return name
	}
	for _, name := range []string{"main", "master"} {
		if run, _ := r.store.Latest(ctx, history.RunFilter{Branch: &name}); run != nil {
			return name
		}
	}
	return ""
}

// save stores a run that has been assessed.
func (r *recording) save(ctx context.Context, result *recorded) (err error) {
	if r.compare != "" && result.comparison == nil {
		if result.comparison, err = result.Compare(ctx, &r.store.Reader, r.compare); err != nil {
			return err
		} else if result.comparison == nil {
			r.Warn("no run of the branch " + r.compare + " is recorded, so there is nothing to compare with; run the tests there first")
		}
	}
	if r.foreseen != nil {
		result.Audit(ctx, &r.store.Reader, r.foreseen)
	}
	var keep history.Retention
	keep.Runs, keep.Days = r.config.Retention()
	finish := runfiles.In(r.storage).Keep(result.Run.ID, r.files, time.Now())
	err = result.Record(ctx, r.store, keep, time.Now(), r.enqueue(ctx, result))
	result.stored = err == nil
	if err := finish(result.stored); err != nil {
		r.Warn(err.Error())
	}
	return err
}
