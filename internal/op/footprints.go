package op

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"winnow/internal/config"
	"winnow/internal/footprint"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/learn"
	"winnow/internal/runner"
	"winnow/internal/selection"
	"winnow/internal/toolchain"
)

// This file finds how far the stored footprints still hold.

// footprints is a stored set, and what is known against it.
type footprints struct {
	// set is nil if it cannot be read.
	set     *footprint.Set
	version int64
	// void says of each of the set's suites whether its conditions have changed.
	void []bool
	// invalid says why some or all do not apply.
	invalid []string
}

const learnAgain = "; run `winnow learn`"

// readFootprints returns nil if there are none.
func (p *project) readFootprints(ctx context.Context, past *history.Reader, settings *config.Config) (*footprints, error) {
	stored, err := past.Footprints(ctx)
	if stored.Version == 0 {
		return nil, err
	}
	f := &footprints{version: stored.Version}
	switch f.set, err = footprint.Decode(stored.Content); {
	case err != nil:
		f.invalidate(err.Error() + learnAgain)
	case f.set.Naming != footprint.Naming:
		f.set = nil
		f.invalidate("they were recorded by a winnow that names functions otherwise" + learnAgain)
	default:
		p.checkConditions(ctx, f, settings)
	}
	return f, nil
}

func (p *project) checkConditions(ctx context.Context, f *footprints, settings *config.Config) {
	for _, suite := range f.set.Suites {
		why := p.whatDiffers(ctx, suite, settings)
		if f.void = append(f.void, why != ""); why != "" {
			f.invalidate(why + learnAgain)
		}
	}
}

func (f *footprints) invalidate(why string) {
	if !slices.Contains(f.invalid, why) {
		f.invalid = append(f.invalid, why)
	}
}

// conditions completes a suite with the conditions that hold now.
func (p *project) conditions(suite footprint.Suite, settings *config.Config) footprint.Suite {
	var applying []config.Project
	for _, project := range p.runnerOptions(settings, nil).Projects {
		if (project.Runner == "" || project.Runner == suite.Runner) && (lang.Within(suite.Dir, project.Dir) || lang.Within(project.Dir, suite.Dir)) {
			applying = append(applying, project)
		}
	}
	suite.System, suite.Settings = runtime.GOOS, xxh3.HashString(fmt.Sprintf("%q", applying))
	var variables []string
	for _, name := range settings.Variables {
		if value := p.Getenv(name); value != "" {
			variables = append(variables, name+"="+value)
		}
	}
	if suite.Variables = 0; variables != nil {
		suite.Variables = xxh3.HashString(fmt.Sprintf("%q", slices.Sorted(slices.Values(variables))))
	}
	flags := runner.Steering(p.runnerArgs)
	if suite.Runner == "go" {
		flags = append(flags, slices.DeleteFunc(strings.Fields(p.Getenv("GOFLAGS")), func(flag string) bool { return !runner.Shortens(flag) })...)
	}
	suite.Flags = strings.Join(flags, "\n")
	return suite
}

// interpreter returns the one with which winnow would run a suite.
func (p *project) interpreter(ctx context.Context, suite footprint.Suite, settings *config.Config) (identity toolchain.Identity) {
	group := runner.Group{Runner: suite.Runner, Dir: suite.Dir, Config: suite.Config, All: true}
	for _, command := range runner.Plan([]runner.Group{group}, p.runnerOptions(settings, nil)) {
		identity = toolchain.Identify(ctx, command, toolchain.Options{Root: p.root, Storage: p.storage, Getenv: p.Getenv})
	}
	return identity
}

// whatDiffers says how a suite would run otherwise than when it was recorded, or returns "".
func (p *project) whatDiffers(ctx context.Context, suite footprint.Suite, settings *config.Config) string {
	subject := "the " + suite.Runner + " tests were recorded"
	now := p.conditions(suite, settings)
	switch {
	case now.System != suite.System:
		return fmt.Sprintf("%s on %s, and this is %s", subject, suite.System, now.System)
	case now.Settings != suite.Settings:
		return subject + " with another [[project]] in " + config.FileName
	case now.Variables != suite.Variables:
		return subject + " with other values of the variables that " + config.FileName + " declares"
	}
	// Most flags of a recorded command say how to start the runner, so their absence now means nothing.
	had, has := strings.Split(suite.Flags, "\n"), strings.Split(now.Flags, "\n")
	if at := slices.IndexFunc(has, func(flag string) bool { return flag != "" && !slices.Contains(had, flag) }); at >= 0 {
		return subject + " without " + has[at]
	}
	if at := slices.IndexFunc(had, runner.Shortens); at >= 0 && !slices.Contains(has, had[at]) {
		return subject + " with " + had[at]
	}
	if now := p.interpreter(ctx, suite, settings).Version; now != "" && suite.Interpreter != "" && toolchain.Series(now) != toolchain.Series(suite.Interpreter) {
		return fmt.Sprintf("%s with %s, and would run with %s", subject, suite.Interpreter, now)
	}
	return ""
}

// learned returns the footprints for selecting on the files on disk, or nil. Base is
// the commit that the change is from, if there is one.
func (f *footprints) learned(ctx context.Context, now func() learn.Present, base string, opts selection.Options) *selection.Learned {
	if f == nil || f.set == nil {
		return nil
	}
	return &selection.Learned{Set: f.set, Stale: sync.OnceValue(func() (stale index.Set) {
		var err error
		// The change from their own tree selects the tests that it outdates.
		if !f.areOf(base) {
			var upheavals []selection.Upheaval
			if stale, upheavals, err = now().Outdated(ctx, f.set, opts); err != nil {
				f.invalidate(fmt.Sprintf("they were recorded at commit %.12s, which this clone cannot compare with; fetch it, or run `winnow learn`", f.set.Tree.Commit))
			}
			f.noteUpheavals(upheavals, opts)
		}
		for at := range f.set.Tests {
			if err != nil || f.void[f.set.Tests[at].Suite] {
				stale.Add(index.ID(at))
			}
		}
		return stale
	})}
}

// areOf reports whether they were recorded on the very files of a commit.
func (f *footprints) areOf(commit string) bool {
	return f.set != nil && commit != "" && f.set.Tree.Commit == commit && len(f.set.Tree.Edits) == 0
}

func (f *footprints) noteUpheavals(upheavals []selection.Upheaval, opts selection.Options) {
	for _, u := range upheavals {
		if slices.ContainsFunc(f.set.Tests, func(test footprint.Test) bool { return u.Concerns(test.File) }) {
			f.invalidate(opts.Relative(u.File) + " has changed since they were recorded" + learnAgain)
		}
	}
}

// present returns the files on disk, without what test runs leave behind.
func (p *project) present(ix *index.Index) func() learn.Present {
	return sync.OnceValue(func() learn.Present {
		state := &git.State{Commit: ix.Status.Head, Edits: p.repo.Edits(ix.Status, isLitter)}
		state.Edits = slices.DeleteFunc(state.Edits, isLeftOver)
		return learn.Present{Repo: p.repo, Index: ix, State: state}
	})
}

// FootprintUse says what footprints did for a selection.
type FootprintUse struct {
	// Commit is where they were last recorded.
	Commit string `json:"commit,omitempty"`
	// Spared counts the tests that only they leave out.
	Spared int `json:"spared"`
	// Invalid says why some or all of them do not apply.
	Invalid []string `json:"invalid,omitempty"`
}

// tellOfFootprints fills in what a selection's signals say of them.
func (c *choice) tellOfFootprints(signals *Signals) {
	f := c.past.prints
	if f == nil || c.unchanged {
		return
	}
	if c.options.Learned != nil && c.Count() > 0 && !c.RunAll {
		c.options.Learned.Stale()
	}
	if f.areOf(c.base.Commit) {
		f.noteUpheavals(c.Upheavals, c.options)
	}
	signals.Footprints = &FootprintUse{Spared: c.Spared(), Invalid: f.invalid}
	if f.set != nil {
		signals.Attempted, signals.Footprints.Commit = append(signals.Attempted, string(selection.Footprint)), f.set.Tree.Commit
	}
	// They could only have taken tests away, so an empty selection did not need them.
	if len(f.invalid) > 0 && c.Count() > 0 {
		signals.Unavailable = append(signals.Unavailable, string(selection.Footprint))
	}
}

// InvalidFootprints says why footprints that the selection needed do not apply.
func (s *Signals) InvalidFootprints() []string {
	if !slices.Contains(s.Unavailable, string(selection.Footprint)) {
		return nil
	}
	return s.Footprints.Invalid
}
