package op

import (
	"context"
	"errors"
	"slices"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/config"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/learn"
	"winnow/internal/selection"
	"winnow/internal/triage"
)

// foresee returns what `affected` would choose for the files of a sighting, or nil if
// there is no change to choose for. Where the base has none, as on a main branch that
// is pushed, the change is that since the last run of all tests.
func (p *project) foresee(ctx context.Context, s *sighting, settings *config.Config) *selection.Selection {
	chosen, _ := guarded(func() (*selection.Selection, error) { return p.chooseFor(ctx, s.workspace, settings), nil })
	return chosen
}

func (p *project) chooseFor(ctx context.Context, w *triage.Workspace, settings *config.Config) *selection.Selection {
	// Without its rules, the selection would be another.
	if !w.OnDisk || w.Base == nil || settings.KeepRuns == keepAll {
		return nil
	}
	store, err := history.Open(ctx, p.storage, history.Options{Wait: briefWait})
	if errors.Is(err, history.ErrNone) {
		store, err = history.Empty(ctx)
	}
	if err != nil {
		return nil
	}
	defer func() { _ = store.Close() }()
	state := &git.State{Commit: w.State.Commit, Edits: slices.DeleteFunc(slices.Clone(w.State.Edits), isLeftOver)}
	now, from := learn.Present{Repo: p.repo, Index: w.Index, State: state}, w.Base()
	deltas, err := p.repo.Between(ctx, from, state)
	if err == nil && len(deltas) == 0 {
		if last, _ := store.Latest(ctx, history.RunFilter{Full: true, WithTests: true}); last != nil {
			if from, _ = store.Tree(ctx, last.Tree); from != nil {
				deltas, err = p.repo.Between(ctx, from, state)
			}
		}
	}
	if err != nil || len(deltas) == 0 {
		return nil
	}
	past := p.recollect(ctx, &store.Reader, settings)
	chosen := selection.Select(w.Index, w.Index.ChangedBetween(from, deltas), past.options(ctx, now, selection.Options{Scope: p.scope, Rules: p.rules(settings)}))
	chosen.Recall(past.memories)
	return chosen
}

// AuditArgs is the arguments of audit.
type AuditArgs struct {
	Days   int    `json:"days" help:"look only at the runs of the last N days"`
	Forget string `json:"forget" help:"stop selecting this TEST for the files of its misses"`
}

// AuditReport is how selection would have done on the runs of all tests.
type AuditReport struct {
	Status string `json:"status"`
	Runs   int    `json:"runs"`
	// NewFailures is Caught and the length of Missed together.
	NewFailures int          `json:"new_failures"`
	Caught      int          `json:"caught"`
	Missed      []MissedTest `json:"missed"`
	// Tests and Selected count results, over all runs.
	Tests         int     `json:"tests"`
	Selected      int     `json:"selected"`
	SelectedShare float64 `json:"selected_share"`
	// The times are those of the tests themselves, without the runners' start.
	TestMillis  float64 `json:"test_time_ms"`
	SavedMillis float64 `json:"time_saved_ms"`
	SavedShare  float64 `json:"time_saved_share"`
}

// A MissedTest is a new failure that selection would have skipped.
type MissedTest struct {
	TestFile string `json:"test_file"`
	Test     string `json:"test"`
	Error    string `json:"error"`
	Commit   string `json:"commit"`
	At       string `json:"at"`
	// Edges lists the changed files, each of which selects the test from now on.
	Edges []string `json:"edges"`
}

func audit(ctx context.Context, env *Env, args AuditArgs) (*AuditReport, error) {
	if args.Days < 0 {
		return nil, Misuse("--days takes a number from 1 up; got %d", args.Days)
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	var since time.Time
	if args.Days > 0 {
		since = time.Now().AddDate(0, 0, -args.Days)
	}
	result := &AuditReport{Status: StatusOK, Missed: []MissedTest{}}
	store, err := p.openHistory(ctx)
	if errors.Is(err, history.ErrNone) && args.Forget == "" {
		return result, nil
	}
	if err == nil && args.Forget != "" {
		err = forgetMisses(ctx, store, args.Forget)
	}
	if err != nil {
		return nil, err
	}
	audits, err := store.Audits(ctx, since)
	if err != nil {
		return nil, err
	}
	misses, err := store.Misses(ctx)
	result.add(audits, slices.DeleteFunc(misses, func(miss history.Miss) bool { return miss.At.Before(since) }))
	return result, err
}

func (r *AuditReport) add(audits []history.Audit, misses []history.Miss) {
	var all, selected time.Duration
	for _, a := range audits {
		r.Tests, r.Selected, r.Caught = r.Tests+a.Tests, r.Selected+a.Selected, r.Caught+a.Caught
		all, selected = all+a.Duration, selected+a.SelectedDuration
	}
	for i, miss := range misses {
		if i == 0 || miss.Run != misses[i-1].Run || miss.ID != misses[i-1].ID {
			r.Missed = append(r.Missed, MissedTest{miss.File, miss.Name, miss.Error, miss.Commit, miss.At.UTC().Format(time.RFC3339), []string{}})
		}
		if last := &r.Missed[len(r.Missed)-1]; miss.Source != "" {
			last.Edges = append(last.Edges, miss.Source)
		}
	}
	r.Runs, r.NewFailures = len(audits), r.Caught+len(r.Missed)
	r.TestMillis, r.SavedMillis = analytics.Millis(all), analytics.Millis(all-selected)
	r.SelectedShare, r.SavedShare = triage.Round(float64(r.Selected)/float64(max(1, r.Tests))), triage.Round(float64(all-selected)/float64(max(1, all)))
}

func forgetMisses(ctx context.Context, store *history.Store, name string) error {
	misses, err := store.Misses(ctx)
	if err != nil {
		return err
	}
	var tests []history.TestID
	for _, miss := range misses {
		if name == miss.File || name == miss.Name || name == miss.File+"::"+miss.Name {
			tests = append(tests, miss.ID)
		}
	}
	if tests == nil {
		return invalid("no miss is of a test called %q; give FILE, FILE::NAME or NAME, as `winnow audit` prints them", name)
	}
	return store.Write(ctx, func(tx *history.Tx) error { return tx.ForgetEdges(ctx, tests) })
}
