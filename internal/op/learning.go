package op

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"winnow/internal/config"
	"winnow/internal/footprint"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/lang/languages"
	"winnow/internal/learn"
	"winnow/internal/parallel"
	"winnow/internal/selection"
)

// This file stores what the recorders saw of a run.

const keepsEarlier = "; the earlier footprints are kept"

// learn returns nil, and warns why, if it stores nothing.
func (w *wrapped) learn(ctx context.Context) *Learning {
	var warnings []string
	traced := false
	for _, trace := range w.session.Traces {
		warnings, traced = append(warnings, trace.Warnings...), traced || len(trace.Tests) > 0
	}
	for _, warning := range slices.Compact(slices.Sorted(slices.Values(warnings))) {
		w.Warn(warning)
	}
	// Runners write their snapshots as they go, which changes no test's footprint.
	tested := *w.workspace
	tested.State = cmp.Or(tested.State, w.resnapped)
	switch framework := w.report.Framework; {
	case !traced && framework != "" && !hasRecorder(framework):
		w.Warn("nothing is learned: there is no recorder for " + framework + ", only for " + recorders)
		return nil
	case !traced:
		w.Warn("nothing is learned: no recorder saw a test to its end. There are recorders for " + recorders + ", outside containers" + keepsEarlier)
		return nil
	case !w.heldStill(tested.State):
		w.Warn("nothing is learned: files changed while the tests ran, so run them again; if the tests write them, have git ignore those" + keepsEarlier)
		return nil
	}
	recording := &learn.Recording{
		Workspace: &tested, Traces: w.session.Traces, Report: w.report, At: w.run.Started,
		Conditions: func(suite footprint.Suite) footprint.Suite { return w.conditions(suite, w.config) },
	}
	var counts learn.Counts
	set, err := w.updateFootprints(ctx, w.store, w.config, func(old *footprints) (set *footprint.Set) {
		now := func() learn.Present {
			return learn.Present{Repo: w.repo, Index: w.workspace.Index, State: tested.State}
		}
		set, counts = recording.Build(old.learned(ctx, now, "", selection.Options{Scope: w.scope, Rules: w.rules(w.config)}))
		return set
	})
	if err != nil {
		w.Warn("nothing is learned: " + err.Error() + keepsEarlier)
		return nil
	}
	for _, suite := range set.Suites {
		if why := w.whatDiffers(ctx, suite, w.config); why != "" && slices.ContainsFunc(w.session.Traces, func(t *footprint.Trace) bool { return t.Interpreter == suite.Interpreter }) {
			w.Warn("these footprints will not be used: " + why + "; name the command in a [[project]] in .winnow/" + config.FileName)
		}
	}
	w.shareFootprints(ctx, set)
	result := w.describeFootprints(set, w.workspace.Index)
	result.Recorded, result.Refused = counts.Recorded, counts.Refused
	return result
}

// heldStill reports whether the index is of the files that were tested, all through the run.
func (w *wrapped) heldStill(state *git.State) bool {
	ix := w.workspace.Index
	if state == nil || ix == nil {
		return false
	}
	// Git does not show a file that was changed and then put back.
	var moved atomic.Bool
	files, now := ix.Tree().Paths(), time.Now()
	parallel.For(len(files), func(_, i int) {
		if languages.IsSource(files[i]) || state.Edit(files[i]) != nil && !isSnapshot(files[i]) {
			if info, err := os.Lstat(filepath.Join(w.root, files[i])); err != nil || info.ModTime().After(w.opened) && info.ModTime().Before(now) {
				moved.Store(true)
			}
		}
	})
	return !moved.Load()
}

// maxRaces bounds the tries of a writer whom others keep overtaking.
const maxRaces = 5

// updateFootprints stores what change makes of the stored footprints, which may be nil.
// It holds no lock meanwhile, and so may call change again.
func (p *project) updateFootprints(ctx context.Context, store *history.Store, settings *config.Config, change func(*footprints) *footprint.Set) (set *footprint.Set, err error) {
	for range maxRaces {
		old, err := p.readFootprints(ctx, &store.Reader, settings)
		if err != nil {
			return nil, err
		}
		var next history.Footprints
		if set = change(old); old != nil {
			next.Version = old.version
		}
		if next.Content, err = set.Encode(); err == nil {
			err = store.Write(ctx, func(tx *history.Tx) error { return tx.SetFootprints(ctx, next) })
		}
		if !errors.Is(err, history.ErrRaced) {
			return set, err
		}
	}
	return nil, history.ErrRaced
}
