// Package collect runs test commands, and gets their results with no set-up.
//
// Results come from hooks in the runners, else from fresh report files, else
// from the commands' output. A failure to collect costs results and never a
// run, and a failure that is not seen to pass later is never dropped.
package collect

import (
	"cmp"
	"context"
	"slices"
	"time"

	"winnow/internal/footprint"
	"winnow/internal/report"
	"winnow/internal/runner"
)

// Options says where commands run, and where their report files are.
type Options struct {
	runner.RunOptions
	// Project is the absolute folder in which report files are looked for.
	Project string
	// Patterns, if set, takes the place of the usual globs for report files.
	Patterns []string
	// Reports holds the paths and globs that the user gave, absolute or relative
	// to Root or Project. A plain path is read however old it is.
	Reports []string
	// Keep may be nil.
	Keep Keeper
	// Learn, if set, is the absolute path of a work tree in which to record what each test does.
	Learn string
}

// A Keeper saves a run's files.
type Keeper interface {
	// AddOutput takes all that a command was seen to print.
	AddOutput(data []byte)
	// ReadReport stands in for report.ReadFile.
	ReadReport(path string) (*report.Report, error)
}

type keepNothing struct{}

func (keepNothing) AddOutput([]byte)                               {}
func (keepNothing) ReadReport(path string) (*report.Report, error) { return report.ReadFile(path) }

// An Outcome is what the commands did.
type Outcome struct {
	// ExitCode is that of the last attempt, as runner.Run gives it. It stays that
	// of an earlier attempt while a failure of that one stands.
	ExitCode int
	// Interrupted is set if a signal ended the run.
	Interrupted bool
	// Report is never nil. It has a Problem if the exit code is not 0 and no
	// test's failure explains that.
	Report *report.Report
	// Files lists the report files that were read, by absolute path.
	Files []string
	// Filtered is set if a runner is known to have run only some of its tests.
	Filtered bool
	// Stopped is set if a failure may have kept tests from running.
	Stopped           bool
	Started, Finished time.Time
}

// A Session is some commands, which may be run more than once.
type Session struct {
	opts  Options
	jobs  []*job
	hooks *hooks // nil if they could not be written
	tree  *tree
	// began is when the first command started, by the clock of file times.
	began time.Time
	last  *Outcome
	// Traces holds what the recorders saw in the first attempt.
	Traces []*footprint.Trace
}

// New prepares commands. The caller must call Close.
func New(commands []runner.Command, opts Options) *Session {
	if opts.Warn == nil {
		opts.Warn = func(string) {}
	}
	if opts.Keep == nil {
		opts.Keep = keepNothing{}
	}
	s := &Session{opts: opts}
	for _, c := range commands {
		s.jobs = append(s.jobs, &job{command: c})
	}
	return s
}

// Close removes the session's temporary files.
func (s *Session) Close() {
	if s.tree != nil {
		s.tree.stop()
	}
	if s.hooks != nil {
		s.hooks.remove()
	}
}

// Run runs the commands, and warns of each that cannot start. If results cannot
// be collected it warns, and they still run.
func (s *Session) Run(ctx context.Context) *Outcome {
	s.last = &Outcome{Started: time.Now()}
	if len(s.jobs) > 0 {
		var err error
		if s.hooks, err = writeHooks(); err == nil && s.opts.Learn != "" {
			err = s.hooks.askForTraces(s.opts.Learn)
		}
		if err != nil {
			s.opts.Warn("cannot collect results from the runners: " + err.Error() + "; check that TMPDIR names a folder that you can write to")
		}
		s.tree = watchTree(s.opts.Project, s.opts.Patterns)
	}
	s.attempt(ctx, s.jobs, first)
	if s.hooks != nil && s.opts.Learn != "" {
		s.Traces = s.hooks.takeTraces()
	}
	return s.last
}

// Retry runs the commands again without the tests that have passed, and returns
// the outcome of all attempts so far.
func (s *Session) Retry(ctx context.Context) *Outcome {
	jobs := s.failedJobs()
	for _, j := range jobs {
		if !j.canLeaveOut() {
			s.opts.Warn("cannot pick out the failed tests of " + j.name() + ", so all its tests run again")
		}
	}
	s.last = &Outcome{Started: s.last.Started}
	s.attempt(ctx, jobs, retry)
	return s.last
}

// PassesWithoutFailures reports whether the commands would have succeeded but
// for the tests that failed. If it has to run them to find out, it adds the
// results to the last Outcome, whose exit code changes only on an interrupt.
// Unless interrupted, it warns of the reason for a no.
func (s *Session) PassesWithoutFailures(ctx context.Context) bool {
	refuse := func(why string) bool {
		if !s.last.Interrupted {
			s.opts.Warn("no failure is excused: " + why)
		}
		return false
	}
	if s.last.Interrupted || len(s.last.Report.Problems) > 0 {
		return refuse("something failed outside the tests")
	}
	doubtful := slices.DeleteFunc(s.failedJobs(), (*job).isExplained)
	if len(doubtful) == 0 {
		return true
	}
	for _, j := range doubtful {
		if !j.hooked {
			return refuse(j.doubt + "; run the tests alone, and to their end")
		}
	}
	s.opts.Warn("the failed tests may have kept other tests or steps from running, so those run now")
	code, failed := s.last.ExitCode, s.last.Report.Summary().Failed
	restore := s.keepReports()
	defer restore()
	passed := s.attempt(ctx, doubtful, check) == 0
	if !s.last.Interrupted {
		s.last.ExitCode = code
	}
	switch {
	case s.last.Report.Summary().Failed != failed:
		return refuse("other tests fail as well")
	case !passed || len(s.last.Report.Problems) > 0:
		return refuse("the command fails even without the failed tests")
	}
	return true
}

// NewFiles returns up to limit other files that the run wrote, such as
// screenshots and logs, relative to the project.
func (s *Session) NewFiles(limit int) []string {
	if s.tree == nil {
		return nil
	}
	return s.tree.newFiles(s.began, s.last.Files, limit)
}

func (s *Session) failedJobs() []*job {
	return slices.DeleteFunc(slices.Clone(s.jobs), func(j *job) bool { return j.code == 0 })
}

// attempt runs some of the jobs, brings the last Outcome up to date, and returns
// the exit code of those jobs.
func (s *Session) attempt(ctx context.Context, jobs []*job, why purpose) int {
	a := &attempt{Session: s, purpose: why, waiting: jobs}
	var commands []runner.Command
	for _, j := range jobs {
		commands = append(commands, j.command)
	}
	opts := s.opts.RunOptions
	opts.Observer = a
	code, err := runner.Run(ctx, commands, opts)
	if err != nil {
		s.opts.Warn(err.Error())
	}
	s.sumUp()
	if s.last.Interrupted = a.interrupted; a.interrupted {
		s.last.ExitCode = code
		if s.last.Report.IsGreen() {
			s.last.Report.Problems = []report.Problem{{Message: "the run was interrupted"}}
		}
	}
	return code
}

func (s *Session) sumUp() {
	o := s.last
	o.ExitCode, o.Files, o.Finished = 0, nil, time.Now()
	var reports []*report.Report
	for _, j := range s.jobs {
		o.ExitCode = cmp.Or(o.ExitCode, j.code)
		o.Filtered = o.Filtered || j.filtered
		o.Stopped = o.Stopped || slices.ContainsFunc(j.runs, func(r *run) bool { return r.stopped || !r.ended })
		o.Files = append(o.Files, j.files...)
		reports = append(reports, j.report())
	}
	slices.Sort(o.Files)
	o.Files = slices.Compact(o.Files)
	merged := combine(reports...)
	merged.Started, merged.Duration = o.Started, o.Finished.Sub(o.Started)
	if o.Report == nil {
		o.Report = merged
	} else {
		*o.Report = *merged
	}
}
