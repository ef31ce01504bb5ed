package op

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/zeebo/xxh3"

	"winnow/internal/config"
	"winnow/internal/footprint"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/learn"
	"winnow/internal/selection"
)

// This file keeps `winnow test --affected` from running a test again that has
// passed as it is now.

// A passBook is the passes of one call of test.
type passBook struct {
	*learn.Ledger
	// selection is nil if all tests run.
	selection *selection.Selection
	// key is nil until it is needed.
	key learn.KeyFunc
}

// newPassBook returns nil in CI, where what a machine ran before must not matter.
func (p *project) newPassBook() *passBook {
	if p.repo == nil || git.InCI(p.Getenv) {
		return nil
	}
	return &passBook{Ledger: learn.NewLedger()}
}

// keyOf returns what, beside the files, decides whether a test passes.
func (b *passBook) keyOf(ctx context.Context, p *project, ix *index.Index, settings *config.Config) learn.KeyFunc {
	if b.key != nil {
		return b.key
	}
	keys := map[footprint.Suite]uint64{}
	b.key = func(test *selection.Test) uint64 {
		id, _ := ix.FindFile(test.File)
		suite := footprint.Suite{Runner: ix.File(id).Runner, Dir: ix.File(id).Dir, Config: ix.File(id).Config}
		if _, ok := keys[suite]; !ok {
			interpreter := p.interpreter(ctx, suite, settings)
			if keys[suite] = learn.NoKey; interpreter.Version != "" {
				keys[suite] = xxh3.HashString(fmt.Sprintf("%q %q %q %v", p.runnerArgs, interpreter, runtime.GOARCH, p.conditions(suite, settings)))
			}
		}
		return keys[suite]
	}
	return b.key
}

// leaveOutPassed carries the earlier passes into a book and, if asked to, deselects their tests.
func (c *choice) leaveOutPassed(ctx context.Context, book *passBook, deselect bool) error {
	book.selection = c.Selection
	store, err := c.openHistory(ctx)
	if errors.Is(err, history.ErrNone) || c.Count() == 0 {
		return nil
	} else if err != nil {
		return err
	}
	// A footprint that the change from the base outdates may be selected for that alone.
	opts := c.past.options(ctx, c.now(), c.options.WithoutAlways())
	all, err := store.Passes(ctx)
	for _, stored := range all {
		from, _ := store.Tree(ctx, stored.Tree)
		if from == nil || c.Count() == 0 {
			continue
		}
		// A commit that is gone only takes its passes with it.
		since, err := c.now().Since(ctx, from, opts)
		if err != nil {
			continue
		}
		passes := learn.DecodePasses(stored.Content)
		book.Carry(passes, since)
		// Tests that the index does not know can be left out only if there are none.
		if deselect && (!c.RunAll || passes.Complete && !since.RunAll && len(since.Unparsed) == 0) {
			c.LeaveOut(since, passes.Has(book.keyOf(ctx, c.project, c.ix, c.config)))
		}
	}
	return err
}

// notePasses stores what a run adds to its book.
func (w *wrapped) notePasses(ctx context.Context, book *passBook, green bool) error {
	// What fails outside the tests, such as a build, is no test's to carry forward.
	if len(w.report.Problems) > 0 || !green && w.report.Summary().Failed == 0 || !w.heldStill(w.workspace.State) {
		return nil
	}
	book.Add(learn.Run{
		Workspace: w.workspace, Report: w.report, Selection: book.selection, Key: book.keyOf(ctx, w.project, w.workspace.Index, w.config),
		Cut: w.outcome.Stopped || w.outcome.Filtered && len(w.runnerArgs) > 0,
	})
	content, err := book.Encode()
	if err != nil {
		return err
	}
	passes := history.Passes{Tree: w.workspace.State.Fingerprint(), Content: content}
	return w.store.Write(ctx, func(tx *history.Tx) error { return tx.SetPasses(ctx, passes, time.Now()) })
}
