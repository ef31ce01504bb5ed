package triage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"winnow/internal/history"
	"winnow/internal/legacy"
	"winnow/internal/report"
)

// This file takes over the results that another tool recorded. Nobody knows which
// files they tested, so they have no tree and no suspects, and open or close no issue.

// Adopted counts what became of a database's results.
type Adopted struct {
	Runs, Results int
	// Duplicates were stored already, and Expired ones would be pruned.
	Duplicates, Expired int
}

// An adoption is the results of one database on their way into the history.
type adoption struct {
	Adopted
	*joiner
	project int64
	// known holds each case's result, with only its identity.
	known   map[report.Case]result
	changes map[int64]*change
	// runs is oldest first.
	runs []*Analysis
}

// Adopt stores what the history lacks of a database, all of it or none. Of the
// workspace it uses only the names of files and tests.
func Adopt(ctx context.Context, store *history.Store, w Workspace, from *legacy.Database, keep history.Retention, now time.Time) (Adopted, error) {
	w.State, w.Base, w.OnDisk = nil, nil, false
	d := &adoption{
		joiner: &joiner{Workspace: &w, places: map[[2]string]place{}}, project: store.Project(), known: map[report.Case]result{}, changes: map[int64]*change{},
	}
	err := store.Write(ctx, func(tx *history.Tx) error {
		if err := d.takeRuns(ctx, &tx.Reader, from.Runs, keep, now); err != nil {
			return err
		}
		if err := d.takeResults(ctx, &tx.Reader, from.Results, keep, now); err != nil {
			return err
		}
		return d.write(ctx, tx)
	})
	return d.Adopted, err
}

// resultOf is identify for cases that come again in each run.
func (d *adoption) resultOf(c *report.Case) result {
	key := report.Case{Class: c.Class, Name: c.Name, Variant: c.Variant, File: c.File}
	r, ok := d.known[key]
	if !ok {
		r.Test, r.node = d.identify(c)
		r.Identify(d.project)
		d.known[key] = r
	}
	return r
}

// take adds a run. It is Join for many small reports, which share one joiner.
func (d *adoption) take(rep *report.Report, run history.Run) {
	run.Framework, run.Green, run.Summary = cmp.Or(rep.Framework, NoFramework), rep.IsGreen(), rep.Summary()
	a := &Analysis{Run: run, Report: rep, Workspace: d.Workspace, byID: make(map[history.TestID]*result, len(rep.Cases)), changes: d.changes}
	for i := range rep.Cases {
		a.add(new(d.resultOf(&rep.Cases[i])), &rep.Cases[i])
	}
	if slices.SortFunc(a.results, byID); rep.Coverage != nil {
		a.Coverage, a.Run.Coverage = rep.Coverage.Files(d.Name), rep.Coverage.Format
	}
	a.Run.Partial = run.Partial || a.isPartial()
	a.markDerived()
	a.markOutage()
	d.runs, d.Results = append(d.runs, a), d.Results+len(rep.Cases)
}

// takeRuns adds those whose id is new.
func (d *adoption) takeRuns(ctx context.Context, past *history.Reader, runs []legacy.Run, keep history.Retention, now time.Time) error {
	var fresh []legacy.Run
	var starts []time.Time
	for _, run := range runs {
		if stored, err := past.RunByID(ctx, run.ID); err != nil {
			return err
		} else if stored != nil {
			d.Duplicates += len(run.Cases)
		} else {
			fresh, starts = append(fresh, run), append(starts, run.Started)
		}
	}
	cutoff, err := past.Cutoff(ctx, keep, now, starts)
	for _, run := range fresh {
		if run.Started.Before(cutoff) {
			d.Expired += len(run.Cases)
			continue
		}
		d.take(run.Report, history.Run{
			ID: run.ID, Source: history.Migrated, CI: run.CI, Branch: run.Branch, Commit: run.Commit, Started: run.Started, Duration: run.Duration,
		})
		d.Runs++
	}
	return err
}

const (
	// sameMoment is how near in time two results of a test are taken to be one.
	sameMoment = 500 * time.Millisecond
	// Single results within gatherWithin are stored as one run, since a look at a
	// test's past goes back a limited number of runs. It is less than sameMoment,
	// so no test is in one twice.
	gatherWithin = 250 * time.Millisecond
)

// takeResults adds those that are not at the same moment as a stored one.
func (d *adoption) takeResults(ctx context.Context, past *history.Reader, results []legacy.Result, keep history.Retention, now time.Time) error {
	if len(results) == 0 {
		return nil
	}
	cutoff, err := past.Cutoff(ctx, keep, now, nil)
	if err != nil {
		return err
	}
	moments, err := past.Moments(ctx, history.RunFilter{
		ByHand: true, Since: results[0].At.Add(-sameMoment - gatherWithin), Until: results[len(results)-1].At.Add(sameMoment),
	})
	if err != nil {
		return err
	}
	taken := map[history.TestID]time.Time{}
	var batches []*report.Report
	for i := range results {
		id, at := d.resultOf(&results[i].Case).ID, results[i].At.Truncate(time.Millisecond)
		stored := moments[id]
		for len(stored) > 0 && at.Sub(stored[0].To) > sameMoment {
			stored = stored[1:]
		}
		switch moments[id] = stored; {
		case len(stored) > 0 && stored[0].From.Sub(at) <= sameMoment, at.Sub(taken[id]) <= sameMoment:
			d.Duplicates++
		// A run is pruned by its start, so what it gathered from just after the cutoff goes with it.
		case at.Before(cutoff.Add(gatherWithin)):
			d.Expired++
		default:
			if len(batches) == 0 || at.Sub(batches[len(batches)-1].Started) >= gatherWithin {
				batches = append(batches, &report.Report{Framework: history.Gathered, Started: at})
			}
			batch := batches[len(batches)-1]
			batch.Cases, batch.Duration, taken[id] = append(batch.Cases, results[i].Case), at.Sub(batch.Started), at
		}
	}
	for _, batch := range batches {
		// They have no branch, and most come from work on the code, so their flips prove nothing.
		d.take(batch, history.Run{ID: uuid.NewString(), Source: history.ByHand, Partial: true, Dirty: true, Started: batch.Started, Duration: batch.Duration})
	}
	return nil
}

// write stores the runs, and what they add to their tests' standings.
func (d *adoption) write(ctx context.Context, tx *history.Tx) error {
	if len(d.runs) == 0 {
		return nil
	}
	// Each test has one result here, which has a failure if any of its own has.
	all := &Analysis{Workspace: d.Workspace, byID: map[history.TestID]*result{}}
	for _, a := range d.runs {
		for _, r := range a.results {
			if all.byID[r.ID] == nil {
				all.byID[r.ID] = &result{Test: r.Test, first: r.first}
				all.results = append(all.results, all.byID[r.ID])
			}
			all.byID[r.ID].failure = cmp.Or(r.failure, all.byID[r.ID].failure)
		}
	}
	slices.SortFunc(all.results, byID)
	if err := all.readTests(ctx, &tx.Reader); err != nil {
		return err
	}
	if err := all.writeTests(ctx, tx); err != nil {
		return err
	}
	for _, a := range d.runs {
		if err := a.replay(ctx, &tx.Reader, all); err != nil {
			return err
		}
	}
	if err := all.keepRecords(ctx, tx); err != nil {
		return err
	}
	for _, a := range d.runs {
		if err := a.writeAdopted(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

// replay adds an adopted run's results to the records of all, and groups its failures.
func (a *Analysis) replay(ctx context.Context, past *history.Reader, all *Analysis) error {
	for _, r := range a.results {
		if test := all.byID[r.ID]; test.earlier != nil && r.Status != report.Skipped {
			r.earlier = test.earlier
			a.observeResult(ctx, past, r)
			test.earlier = r.Record
		}
	}
	err := a.Assess(ctx, nil, "")
	// A copy of its test's record for each result would fill the memory.
	for _, r := range a.results {
		r.earlier, r.Record = nil, nil
	}
	return err
}

// keepRecords stores the records that replay has left.
func (a *Analysis) keepRecords(ctx context.Context, tx *history.Tx) error {
	var standings []history.Standing
	var settled []history.TestID
	for _, r := range a.results {
		record := r.earlier
		if record == nil || len(record.Seen) == 0 {
			continue
		}
		if seen := time.UnixMilli(record.Seen[len(record.Seen)-1].At); record.IsWorthKeeping(seen) {
			standings = append(standings, history.Standing{
				Test: r.Test, Seen: seen, FlakyUntil: record.Flag.Until(), FailureRate: record.Rates().FailureRate, Record: record.Encode(),
			})
		} else {
			settled = append(settled, r.ID)
		}
	}
	return tx.SetStandings(ctx, standings, settled)
}

func (a *Analysis) writeAdopted(ctx context.Context, tx *history.Tx) (err error) {
	if a.Run.Source == history.Migrated {
		// Outside CI there may have been edits, so a failure is a weak precedent at most.
		a.Run.Dirty = a.Run.CI == ""
		if a.Run.Health, err = a.health(ctx, &tx.Reader, 0); err != nil {
			return err
		}
	}
	return a.writeRun(ctx, tx)
}
