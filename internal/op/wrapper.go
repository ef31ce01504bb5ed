package op

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"winnow/internal/collect"
	"winnow/internal/config"
	"winnow/internal/history"
	"winnow/internal/index"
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
	Selected *int             `json:"selected,omitempty"`
	Total    *int             `json:"total,omitempty"`
	Commands []runner.Command `json:"commands"`
	*Findings
	Health       *triage.Health     `json:"health,omitempty"`
	Intelligence *Intelligence      `json:"intelligence,omitempty"`
	Comparison   *triage.Comparison `json:"comparison,omitempty"`
	ContextFiles []string           `json:"context_files,omitempty"`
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
		return p.runRecorded(ctx, launch{commands: commands, options: options, config: p.settingsOrNone()}, args.WrapperArgs)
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
}

// maxContextFiles is Gaffer's bound on context_files.
const maxContextFiles = 50

func (p *project) runRecorded(ctx context.Context, l launch, args WrapperArgs) *TestRun {
	started := time.Now()
	seen := p.lookAround(ctx, l.ix)
	session := collect.New(l.commands, collect.Options{RunOptions: l.options, Project: p.dir, Patterns: l.config.ReportPatterns, Reports: args.Reports})
	defer session.Close()
	outcome := session.Run(ctx)
	for attempt := 1; attempt <= args.Retry && !outcome.Interrupted && outcome.Report.Summary().Failed > 0; attempt++ {
		p.Note(fmt.Sprintf("retrying %s (%d of %d)", Plural(outcome.Report.Summary().Failed, "failed test"), attempt, args.Retry))
		outcome = session.Retry(ctx)
	}
	run := &TestRun{Status: StatusOK, ExitCode: outcome.ExitCode, Interrupted: outcome.Interrupted, Commands: l.commands, Findings: noFindings(outcome.ExitCode)}
	r := &recording{
		project: p, config: l.config, report: outcome.Report, compare: args.Compare, wait: briefWait,
		run: history.Run{Source: history.Wrapped, Partial: l.partial || outcome.Filtered, Started: started, Duration: time.Since(started)},
	}
	if outcome.Interrupted {
		run.Summary = RunSummary{outcome.Report.Summary(), millis(r.run.Duration)}
		return run
	}
	r.sighting = seen()
	if _, err := guarded(func() (any, error) {
		r.confirm(ctx, started, outcome.Files)
		return nil, r.explain(ctx, run, args)
	}); err != nil {
		p.Warn("the run is not recorded: " + err.Error())
	}
	if args.ShowErrors && !run.Green {
		run.ContextFiles = session.NewFiles(maxContextFiles)
	}
	p.decide(ctx, run, session, args)
	return run
}

// explain records a run, and fills in what that shows.
func (r *recording) explain(ctx context.Context, run *TestRun, args WrapperArgs) error {
	result, err := r.record(ctx)
	covered := r.quarantined(result.Failures)
	run.Findings, run.Comparison = result.findings(func(row *TestFailure, f *triage.Failure) {
		if row.Quarantined = covered[f]; args.ShowErrors {
			row.Detail = f.Case.Detail
		}
	}), result.comparison
	run.Intelligence = &Intelligence{FlakyTests: []FlakyTest{}, FailureClusters: run.Clusters, Durations: durationsOf(result.Timings(), gafferSlowest)}
	if err != nil {
		return err
	}
	// The run is stored, whatever happens to these.
	run.Health, _ = triage.ReadHealth(ctx, &result.store.Reader, time.Now())
	if flagged, err := flakyTests(ctx, result.store); err == nil {
		run.Intelligence.FlakyTests = flagged
	}
	return nil
}

// decide sets the exit code. It is 0 for a failed command only if each failure is
// excused and those failures are all that went wrong.
func (p *project) decide(ctx context.Context, run *TestRun, session *collect.Session, args WrapperArgs) {
	counts := func(f TestFailure) bool {
		return !f.Quarantined && (args.FailOn == "" || f.Class == triage.New || f.Class == triage.Unknown)
	}
	switch {
	case len(run.Problems) > 0 || slices.ContainsFunc(run.Failures, counts):
		if args.FailOn != "" {
			run.ExitCode = cmp.Or(run.ExitCode, 1)
		}
	case run.ExitCode == 0 || len(run.Failures) == 0:
	case run.Summary.Failed > len(run.Failures):
		p.Warn("the output does not name every failed test, so none is excused")
	case len(run.Unfinished) > 0:
		p.Warn("a failure kept other tests from running, so none is excused")
	case !session.PassesWithoutFailures(ctx):
		p.Warn("every failed test is excused, but the command does not pass without them")
	case slices.ContainsFunc(run.Failures, func(f TestFailure) bool { return !f.Quarantined }):
		run.ExitCode, run.Excused = 0, "no failure is new"
	default:
		run.ExitCode, run.Excused = 0, "every failure is quarantined"
	}
}
