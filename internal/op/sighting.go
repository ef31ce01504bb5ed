package op

import (
	"bytes"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"winnow/internal/config"
	"winnow/internal/git"
	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/report"
	"winnow/internal/selection"
	"winnow/internal/triage"
)

// A sighting is the files as a run found them.
type sighting struct {
	workspace                   *triage.Workspace
	head, branch, defaultBranch string
	// dirty is set if code had edits that were not committed.
	dirty bool
	// foreseen is what `affected` would have chosen, or nil.
	foreseen *selection.Selection
	// resnapped is the state after a run that changed nothing but its own snapshots, or nil.
	resnapped *git.State
}

// lookAround starts to find the state of the files, and returns a function that
// waits for it. It opens the index unless it is given one. What it cannot find
// out is only evidence that is missing. Given settings, it also makes the selection
// to hold a run of all tests against.
func (p *project) lookAround(ctx context.Context, ix *index.Index, audited *config.Config) func() *sighting {
	s := &sighting{workspace: &triage.Workspace{Root: p.root, Dir: p.here(), Options: selection.Options{Scope: p.scope}, Repo: p.repo}}
	if p.repo == nil {
		return func() *sighting { return s }
	}
	done, named := make(chan struct{}), make(chan string, 1)
	go func() { named <- p.repo.DefaultBranch(ctx, p.Getenv) }()
	go func() {
		defer close(done)
		if _, err := guarded(func() (any, error) { return nil, s.look(ctx, p, ix) }); err != nil && ctx.Err() == nil {
			p.Warn("cannot tie results to the code: " + err.Error())
		}
		s.defaultBranch = <-named
		s.workspace.Base = sync.OnceValue(func() *git.State {
			if base, err := p.repo.Base(ctx, "", p.Getenv); err == nil && base.Commit != "" {
				return &git.State{Commit: base.Commit}
			}
			return &git.State{Commit: s.head}
		})
		if audited != nil {
			s.foreseen = p.foresee(ctx, s, audited)
		}
	}()
	return func() *sighting {
		<-done
		// The index has to be closed, and only the caller's goroutine may note that.
		if ix == nil && s.workspace.Index != nil {
			ix, p.indexes = s.workspace.Index, append(p.indexes, s.workspace.Index)
		}
		return s
	}
}

// here returns the current folder's path in the work tree, or the project's.
func (p *project) here() string {
	cwd, _ := filepath.Abs(p.Cwd)
	if dir, err := p.inTree(filepath.Join(cwd, "x")); err == nil && p.ProjectDir == "" && lang.Within(dir, p.scope) {
		return path.Dir(dir)
	}
	return p.scope
}

func (s *sighting) look(ctx context.Context, p *project, ix *index.Index) (err error) {
	if ix == nil {
		// A progress bar would run into the tests' output.
		if ix, err = index.Open(ctx, index.Options{Root: p.root, Repo: p.repo, Storage: p.storage, Extractors: p.chooseExtractors().Extractors}); err != nil {
			return err
		}
	}
	w := s.workspace
	w.Index, s.head, s.branch = ix, ix.Status.Head, ix.Status.Branch
	state := &git.State{}
	if s.head != "" {
		if state, err = p.repo.StateOf(ctx, s.head); err != nil {
			return err
		}
	}
	state.Edits = p.repo.Edits(ix.Status, isLitter)
	w.State, w.OnDisk = state, true
	s.dirty = slices.ContainsFunc(state.Edits, isWork)
	return nil
}

// isWork reports whether an edit is to a tracked file or to code, in any language.
func isWork(edit git.Edit) bool {
	return !edit.Untracked || languages.IsSource(edit.Path) || languages.LacksParser(edit.Path)
}

// isLitter reports whether an untracked path is one that test tools leave behind.
func isLitter(file string) bool {
	for part := range strings.SplitSeq(file, "/") {
		switch part {
		case "__pycache__", ".pytest_cache", ".hypothesis", ".nyc_output", "htmlcov", "lcov-report", "playwright-report", "test-results",
			".vite", ".vite-temp", ".cache", ".coverage", ".winnow", ".gaffer", ".DS_Store":
			return true
		}
	}
	return strings.HasPrefix(file, "target/") || strings.HasPrefix(path.Base(file), ".coverage.")
}

// leaveOut takes a run's own output out of the state, so that it is the same for
// the next run: the reports, and the untracked files that written picks.
func (s *sighting) leaveOut(reports []string, written func(git.Edit) bool) {
	w := s.workspace
	if w.State == nil {
		return
	}
	isReport := map[string]bool{}
	for _, file := range reports {
		if abs, err := filepath.Abs(file); err == nil {
			isReport[withRealFolder(abs)] = true
		}
	}
	w.State.Edits = slices.DeleteFunc(w.State.Edits, func(edit git.Edit) bool {
		return isReport[filepath.Join(w.Root, edit.Path)] || !isInput(edit) && (written != nil && written(edit) || isOldReport(edit))
	})
	s.dirty = slices.ContainsFunc(w.State.Edits, isWork)
}

// isInput reports whether tests may read an edit. A snapshot that one run writes is the next one's input.
func isInput(edit git.Edit) bool {
	return isWork(edit) || lang.InFixtureFolder(edit.Path) || strings.Contains(edit.Path, "snap")
}

func isSnapshot(file string) bool { return path.Ext(file) == ".snap" }

// isLeftOver reports whether an edit is only the output of an earlier run.
func isLeftOver(edit git.Edit) bool { return !isInput(edit) && isOldReport(edit) }

// isOldReport reports whether a file is a log or a report, as of an earlier run.
func isOldReport(edit git.Edit) bool {
	switch path.Ext(edit.Path) {
	case ".log", ".lcov", ".trx", ".tap":
		return true
	case ".xml", ".json", ".jsonl", ".info", ".out":
		_, err := report.Read(edit.Path, bytes.NewReader(edit.Content))
		return err == nil
	}
	return false
}

// confirm looks again after a run. If the files changed while it went on, nobody
// knows which were tested, and the run must prove nothing about flakiness.
func (s *sighting) confirm(ctx context.Context, started time.Time, reports []string) {
	w := s.workspace
	if w.State == nil {
		return
	}
	status, err := w.Repo.Status(ctx, nil)
	if err != nil || status.Head != s.head {
		w.State, w.OnDisk = nil, false
		return
	}
	after := &git.State{Commit: w.State.Commit, Tree: w.State.Tree, Edits: w.Repo.Edits(status, isLitter)}
	written := map[string]bool{}
	for _, edit := range slices.Concat(w.State.Edits, after.Edits) {
		before, now := w.State.Edit(edit.Path), after.Edit(edit.Path)
		written[edit.Path] = before == nil || now == nil || before.ID != now.ID || !now.Modified.Equal(before.Modified) || now.Modified.After(started)
	}
	isWritten := func(edit git.Edit) bool { return written[edit.Path] }
	s.leaveOut(reports, isWritten)
	before := w.State
	w.State = after
	s.leaveOut(reports, isWritten)
	// A file that was written again may have been something else in between, as with a stash.
	rewritten := slices.ContainsFunc(after.Edits, func(edit git.Edit) bool { return edit.Modified.After(started) && edit.Modified.Before(time.Now()) })
	if rewritten || before.Fingerprint() != after.Fingerprint() {
		w.State, w.OnDisk, s.dirty = nil, false, true
		if !slices.ContainsFunc(slices.Concat(before.Edits, after.Edits), func(edit git.Edit) bool { return isWritten(edit) && !isSnapshot(edit.Path) }) {
			s.resnapped = after
		}
	}
}
