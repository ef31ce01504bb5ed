package triage

import (
	"context"
	"slices"
	"time"

	"winnow/internal/flaky"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/lang/languages"
	"winnow/internal/report"
)

// Record stores an assessed run, all of it or none, and prunes old ones. First, what
// goes with it is written in the same transaction.
func (a *Analysis) Record(ctx context.Context, store *history.Store, keep history.Retention, now time.Time, first ...func(*history.Tx) error) error {
	err := store.Write(ctx, func(tx *history.Tx) error {
		for _, write := range first {
			if err := write(tx); err != nil {
				return err
			}
		}
		// Another run may have been stored since Assess read the records.
		if err := a.readTests(ctx, &tx.Reader); err != nil {
			return err
		}
		if err := a.writeTests(ctx, tx); err != nil {
			return err
		}
		failing, err := a.updateIssues(ctx, tx)
		if err != nil {
			return err
		}
		if err := a.writeStandings(ctx, tx); err != nil {
			return err
		}
		if a.Run.Health, err = a.health(ctx, &tx.Reader, failing); err != nil {
			return err
		}
		if err := a.writeRun(ctx, tx); err != nil {
			return err
		}
		if err := a.writeAudit(ctx, tx); err != nil {
			return err
		}
		return tx.Prune(ctx, keep, now)
	})
	if err != nil {
		a.Opened, a.Reopened, a.Closed = nil, nil, nil
		for _, f := range a.Failures {
			f.Issue = 0
		}
	}
	return err
}

func (a *Analysis) writeTests(ctx context.Context, tx *history.Tx) error {
	var tests []*history.Test
	for _, r := range a.results {
		if !r.stored {
			r.Label, tests = r.first.FullName(), append(tests, &r.Test)
		}
	}
	return tx.AddTests(ctx, tests)
}

func (a *Analysis) writeStandings(ctx context.Context, tx *history.Tx) error {
	var keep []history.Standing
	var remove []history.TestID
	for _, r := range a.results {
		if r.earlier == nil || r.inOutage {
			continue
		}
		if r.Record == nil {
			r.seen = observe(&a.Run)
		}
		if a.judge(r); !r.Record.IsWorthKeeping(a.Run.Started) {
			remove = append(remove, r.ID)
			continue
		}
		keep = append(keep, history.Standing{
			Test: r.Test, Seen: time.UnixMilli(r.Record.Seen[len(r.Record.Seen)-1].At), FlakyUntil: r.Record.Flag.Until(),
			FailureRate: r.Record.Rates().FailureRate, Record: r.Record.Encode(),
		})
	}
	// A test that was removed would never have the quiet runs that clear its flag.
	// One that is only missing from this branch has been seen lately on another.
	unseen, err := tx.Unseen(ctx, a.Run.Started.Add(-flaky.QuietTime))
	if err != nil {
		return err
	}
	for _, s := range unseen {
		if a.byID[s.ID] == nil && languages.IsSource(s.File) && a.lacks(&s.Test, history.InIndex) {
			remove = append(remove, s.ID)
		}
	}
	return tx.SetStandings(ctx, keep, remove)
}

// maxDetail is the size of the part of a failure's detail that is stored.
const maxDetail = 4000

func (a *Analysis) writeRun(ctx context.Context, tx *history.Tx) error {
	if err := tx.AddRun(ctx, &a.Run); err != nil {
		return err
	}
	results := make([]history.Result, 0, len(a.results))
	var failures []history.Failure
	for _, r := range a.results {
		if r.Name != "" {
			results = append(results, history.Result{Test: r.ID, Status: r.Status, Duration: r.Duration})
		}
		if f := r.failure; f != nil {
			failure := history.Failure{
				Test: r.Test, Retries: f.Case.Retries, Class: string(f.Class), Kind: f.Kind, Message: f.Message(), Detail: report.Cap(f.Case.Detail, maxDetail),
			}
			if f.Cluster != nil {
				failure.Cluster = f.Cluster.ID
			}
			failures = append(failures, failure)
		}
	}
	clusters := make([]history.Cluster, len(a.Clusters))
	for i, c := range a.Clusters {
		clusters[i] = c.Cluster
	}
	for _, write := range []func() error{
		func() error { return tx.AddResults(ctx, a.Run.Seq, results) },
		func() error { return tx.AddFailures(ctx, a.Run.Seq, failures) },
		func() error { return tx.AddClusters(ctx, a.Run.Seq, clusters) },
		func() error { return tx.AddCoverage(ctx, a.Run.Seq, a.Coverage) },
	} {
		if err := write(); err != nil {
			return err
		}
	}
	if a.Run.Tree == 0 || a.State == nil {
		return nil
	}
	return tx.AddTree(ctx, WithCodeOnly(a.State))
}

// Message returns the error in full, or its headline if the report has only a detail.
func (f *Failure) Message() string {
	if f.Case.Message == "" && f.Case.Detail != "" {
		return f.Headline
	}
	return f.Case.Message
}

// maxKeptBytes bounds the uncommitted code that one run stores.
const maxKeptBytes = 4 << 20

// WithCodeOnly drops the content of the edits that are not source code. Those
// are compared as wholes, and may hold secrets.
func WithCodeOnly(state *git.State) *git.State {
	kept, room := *state, maxKeptBytes
	kept.Edits = slices.Clone(state.Edits)
	for i := range kept.Edits {
		if edit := &kept.Edits[i]; languages.IsSource(edit.Path) && len(edit.Content) <= room {
			room -= len(edit.Content)
		} else {
			edit.Content = nil
		}
	}
	return &kept
}
