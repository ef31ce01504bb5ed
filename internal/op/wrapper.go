package op

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/collect"
	"winnow/internal/config"
	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/runfiles"
	"winnow/internal/runner"
	"winnow/internal/triage"
)

// This file runs commands, and records what their tests did. Nothing that goes
// wrong in the recording may keep them from running, or turn their failure green.

// WrapperArgs says what to do about a run's results.
type WrapperArgs struct {
	Retry      int      `json:"retry" help:"run the failed tests again, up to N times"`
	Compare    string   `json:"compare" help:"compare with the runs on BRANCH, and not on the default branch"`
	FailOn     string   `json:"fail_on" help:"fail only for this CLASS of failure: new, which includes unknown ones and crashes"`
	ShowErrors bool     `json:"show_errors" help:"show each failure in full, and the files that the run wrote"`
	Reports    []string `json:"report" short:"r" help:"read this report FILE or glob too"`
}

func (a *WrapperArgs) check() error {
	switch {
	case a.FailOn != "" && a.FailOn != "new":
		return Misuse("--fail-on takes new; got %q", a.FailOn)
	case a.Retry < 0:
		return Misuse("--retry takes a number from 0 up; got %d", a.Retry)
	}
	return nil
}

// TestRun is what test did.
type TestRun struct {
	Status string `json:"status"`
	// ExitCode is winnow's own: that of the first command that failed, unless
	// every failure is excused.
	ExitCode int `json:"exit_code"`
	// Excused says why ExitCode is 0 although tests failed.
	Excused string `json:"excused,omitempty"`
	// Interrupted is set if a signal ended the run, which is then not recorded.
	Interrupted bool `json:"interrupted,omitempty"`
	// Selected and Total are present if a selection was run.
	Selected *int `json:"selected,omitempty"`
	Total    *int `json:"total,omitempty"`
	// AlreadyPassed counts the tests that the change needs, and that have passed as they are.
	AlreadyPassed int              `json:"already_passed,omitempty"`
	Commands      []runner.Command `json:"commands"`
	*Findings
	Health       *triage.Health     `json:"health,omitempty"`
	Intelligence *Intelligence      `json:"intelligence,omitempty"`
	Comparison   *triage.Comparison `json:"comparison,omitempty"`
	ContextFiles []string           `json:"context_files,omitempty"`
	// Sync is present if there is a hub.
	Sync *Sync `json:"sync,omitempty"`
	// Learned is present if footprints were stored.
	Learned *Learning `json:"learned,omitempty"`
	// Missed lists the new failures that `test --affected` would have skipped.
	Missed []string `json:"missed,omitempty"`

	framework string
}

// Intelligence is Gaffer's digest of a run.
type Intelligence struct {
	FlakyTests      []FlakyTest      `json:"flaky_tests"`
	FailureClusters []FailureCluster `json:"failure_clusters"`
	Durations       *Durations       `json:"duration_analysis"`
}

// RunArgs is the arguments of run.
type RunArgs struct {
	WrapperArgs
	Command []string `json:"command" is:"required rest" help:"the COMMAND to run"`
}

func runCommand(ctx context.Context, env *Env, args RunArgs) (*TestRun, error) {
	return test(ctx, env, TestArgs{WrapperArgs: args.WrapperArgs, Command: args.Command})
}

// wrap runs the user's own command, where the user stands.
func wrap(ctx context.Context, env *Env, args TestArgs) *TestRun {
	dir := cmp.Or(env.ProjectDir, env.Getenv("WINNOW_PROJECT_DIR"))
	if dir == "" {
		dir, _ = os.Getwd()
	}
	options := runner.RunOptions{Root: dir, Stdin: env.Stdin, Stdout: env.Stdout, Stderr: env.Stderr, Warn: env.Warn}
	commands := []runner.Command{{Dir: ".", Argv: args.Command}}
	p, err := env.locate(ctx)
	if err == nil {
		p.runnerArgs = args.Command
		return p.runRecorded(ctx, launch{commands: commands, options: options, config: p.settingsOrNone(), learn: args.Learn}, args.WrapperArgs)
	}
	env.Warn("the run is not recorded: " + err.Error())
	code, err := runner.Run(ctx, commands, options)
	if err != nil {
		env.Warn(err.Error())
	}
	return &TestRun{Status: StatusOK, ExitCode: code, Commands: commands, Findings: noFindings(code)}
}

func noFindings(exitCode int) *Findings {
	return &Findings{Green: exitCode == 0, Failures: []TestFailure{}, Clusters: []FailureCluster{}}
}

// A launch is commands that are ready to run.
type launch struct {
	commands []runner.Command
	options  runner.RunOptions
	config   *config.Config
	// ix is nil unless the index is open already.
	ix *index.Index
	// partial is set if the commands leave tests out.
	partial bool
	// opened is a time before ix was, if that is set.
	opened time.Time
	// learn asks for footprints, and passes is nil unless those are to be kept.
	learn  bool
	passes *passBook
}

// maxContextFiles is Gaffer's bound on context_files.
const maxContextFiles = 50

func (p *project) runRecorded(ctx context.Context, l launch, args WrapperArgs) *TestRun {
	started := time.Now()
	looking, stopLooking := context.WithCancel(ctx)
	defer stopLooking()
	audited, files := l.config, new(runfiles.Bundle)
	if l.partial || l.ix != nil {
		audited = nil
	}
	seen := p.lookAround(looking, l.ix, audited)
	options := collect.Options{RunOptions: l.options, Project: p.dir, Patterns: l.config.ReportPatterns, Reports: args.Reports, Keep: files}
	if l.learn && p.repo != nil {
		options.Learn = p.root
	}
	session := collect.New(l.commands, options)
	defer session.Close()
	outcome := session.Run(ctx)
	for attempt := 1; attempt <= args.Retry && !outcome.Interrupted && outcome.Report.Summary().Failed > 0; attempt++ {
		p.Note(fmt.Sprintf("retrying %s (%d of %d)", Plural(outcome.Report.Summary().Failed, "failed test"), attempt, args.Retry))
		outcome = session.Retry(ctx)
	}
	if outcome.Interrupted {
		stopLooking()
	}
	w := &wrapped{
		recording: &recording{
			project: p, sighting: seen(), config: l.config, report: outcome.Report, files: files, compare: args.Compare, wait: briefWait,
			run: history.Run{Source: history.Wrapped, Partial: l.partial || outcome.Filtered, Started: started},
		},
		args: args, session: session, outcome: outcome, opened: cmp.Or(l.opened, started),
	}
	run := &TestRun{Status: StatusOK, Commands: l.commands, Findings: noFindings(outcome.ExitCode), framework: outcome.Report.Framework}
	if _, err := guarded(func() (any, error) { return nil, w.explain(ctx, run) }); err != nil {
		p.Warn("the run is not recorded: " + err.Error())
	} else if _, err := guarded(func() (any, error) { return nil, w.keepLessons(ctx, l, run) }); err != nil {
		p.Warn("the next run cannot build on this one: " + err.Error())
	}
	switch run.ExitCode, run.Interrupted = outcome.ExitCode, outcome.Interrupted; {
	case run.Interrupted:
		run.Green, run.Summary = false, RunSummary{outcome.Report.Summary(), analytics.Millis(time.Since(started))}
	case run.Excused != "":
		run.ExitCode = 0
	case args.FailOn != "" && w.hasUnexcused(run.Findings):
		run.ExitCode = cmp.Or(run.ExitCode, 1)
	}
	if args.ShowErrors && !run.Green {
		run.ContextFiles = session.NewFiles(maxContextFiles)
	}
	return run
}

// wrapped is commands that have run.
type wrapped struct {
	*recording
	args    WrapperArgs
	session *collect.Session
	outcome *collect.Outcome
	// covered holds the failures that are in quarantine.
	covered map[*triage.Failure]bool
	// opened is a time before the index was.
	opened time.Time
}

// keepLessons stores the footprints and the passes of a run that has been recorded.
func (w *wrapped) keepLessons(ctx context.Context, l launch, run *TestRun) error {
	if w.outcome.Interrupted {
		return nil
	}
	if l.learn {
		run.Learned = w.learn(ctx)
	}
	if l.passes == nil {
		return nil
	}
	return w.notePasses(ctx, l.passes, w.outcome.ExitCode == 0)
}

// explain records a run, and fills in what that shows.
func (w *wrapped) explain(ctx context.Context, run *TestRun) error {
	if w.outcome.Interrupted {
		return nil
	}
	result, notes, err := w.look(ctx)
	if w.outcome.ExitCode != 0 {
		// Making sure may run more tests, whose results belong to this run.
		before := w.outcome.Finished
		if run.Excused = w.excuse(ctx, w.findings(result)); w.outcome.Interrupted {
			return nil
		} else if !w.outcome.Finished.Equal(before) {
			result, notes, err = w.look(ctx)
		}
	}
	for _, note := range notes {
		w.Warn(note)
	}
	if err == nil {
		err = w.save(ctx, result)
	}
	run.Findings, run.Comparison = w.findings(result), result.comparison
	run.Intelligence = &Intelligence{FlakyTests: []FlakyTest{}, FailureClusters: run.Clusters, Durations: durationsOf(result.Timings(), gafferSlowest)}
	if err != nil {
		return err
	}
	for _, miss := range result.Misses {
		run.Missed = append(run.Missed, miss.String())
	}
	run.Missed = slices.Compact(run.Missed)
	// The run is stored, whatever happens to these.
	if w.hub() != nil {
		run.Sync = w.flush(ctx, w.store, briefSync)
	}
	run.Health, _ = triage.ReadHealth(ctx, &w.store.Reader, time.Now())
	if flagged, err := flakyTests(ctx, &w.store.Reader); err == nil {
		run.Intelligence.FlakyTests = flagged
	}
	return nil
}

// look assesses the results so far. It also returns what to say of the quarantine.
func (w *wrapped) look(ctx context.Context) (result *recorded, notes []string, err error) {
	w.run.Duration = w.outcome.Finished.Sub(w.run.Started)
	w.confirm(ctx, w.run.Started, w.outcome.Files)
	result, err = w.assess(ctx)
	w.consultTeam(ctx, result)
	w.covered, notes = w.quarantined(result.Failures)
	return result, notes, err
}

func (w *wrapped) findings(result *recorded) *Findings {
	return result.findings(func(row *TestFailure, f *triage.Failure) {
		if row.Quarantined = w.covered[f]; w.args.ShowErrors {
			row.Detail = f.Case.Detail
		}
	})
}
