package collect

import (
	"bytes"
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"winnow/internal/report"
	"winnow/internal/report/console"
	"winnow/internal/runner"
)

// A purpose is why commands run.
type purpose uint8

const (
	first purpose = iota
	// retry leaves out the tests that have passed.
	retry
	// check also leaves out those that have failed, to find what they hide.
	check
)

// An attempt is one call of runner.Run, which it observes.
type attempt struct {
	*Session
	purpose purpose
	// waiting starts with the job whose turn it is, and launches are that job's.
	waiting     []*job
	launches    []*launch
	interrupted bool
}

// A launch is a process that winnow started.
type launch struct {
	dir  string
	argv []string
	// asked holds the arguments that were added for a report.
	asked []string
	// began is by the clock of file times.
	began  time.Time
	code   int
	output []byte
	// unseen is set if the output went straight to a terminal.
	unseen bool
	// planned is set if hooks were told to leave tests out.
	planned bool
	// runs come from the hooks in this process and those under it.
	runs []*run
}

func (a *attempt) Interrupted() { a.interrupted = true }

func (a *attempt) Starting(cmd *exec.Cmd) func(int) {
	l := &launch{dir: cmd.Dir, argv: cmd.Args, began: time.Now()}
	// The names of runs repeat from one launch to the next.
	prefix := fmt.Sprintf("%d/", len(a.launches))
	a.launches = append(a.launches, l)
	mayMiss := false
	if a.hooks != nil {
		plans := a.waiting[0].plans(prefix, a.purpose)
		l.planned = len(plans) > 0
		a.hooks.writePlans(plans)
		mayMiss = a.hooks.inject(cmd) || runner.OnlyPrints(l.argv)
		l.askForReport(cmd, a.hooks.path(fmt.Sprintf("report-%d", l.began.UnixNano())))
		l.began = a.hooks.nextTick()
	}
	if a.began.IsZero() {
		a.began = l.began
	}
	onTerminal := IsTerminal(cmd.Stdout)
	l.unseen = onTerminal && !mayMiss
	finish := teeOutput(cmd, onTerminal && mayMiss)
	return func(code int) {
		l.code, l.output = code, finish()
		if a.opts.Keep.AddOutput(l.output); a.hooks != nil {
			l.runs = a.hooks.takeRuns(prefix)
		}
	}
}

func (l *launch) askForReport(cmd *exec.Cmd, stem string) {
	l.asked = runner.ReportArgs(l.dir, l.argv, stem)
	cmd.Args = slices.Concat(cmd.Args, l.asked)
}

func (a *attempt) Finished(code int, err error) {
	j, launches := a.waiting[0], a.launches
	a.waiting, a.launches = a.waiting[1:], nil

	var runs []*run
	for _, l := range launches {
		runs = append(runs, l.runs...)
	}
	hooked := slices.ContainsFunc(runs, (*run).hasFailed)
	files := a.readReports(j, launches, runs)
	other := otherResults(launches, files)
	if other != nil {
		runs = append(runs, other)
	}
	if len(runs) == 0 && err == nil && a.purpose == first && slices.ContainsFunc(launches, (*launch).hidTests) {
		a.opts.Warn("got no test results from " + j.name() + "; pipe the output, as with `| cat`, or write a report and name it with --report")
	}
	if j.doubt = "no failed test explains the exit code"; code != 0 && !hooked && other != nil && other.hasFailed() {
		j.doubt = launches[len(launches)-1].doubt(code, &other.Report)
	}
	if code != 0 {
		j.problems = append(j.problems, explain(j, code, err, launches, runs)...)
	}
	j.problems = append(j.problems, files.problems...)
	j.files = append(j.files, files.paths...)
	if j.coverage == nil {
		j.coverage = files.coverage
	}
	j.hooked = hooked
	j.alone = !slices.ContainsFunc(launches, func(l *launch) bool { return l.code != 0 && !l.ranOnlyTests() })
	j.add(runs, code, a.purpose)
}

func (l *launch) line() string { return runner.Shell([]runner.Command{{Argv: l.argv}}) }

// hidTests reports whether the results of tests may have gone only to a terminal.
func (l *launch) hidTests() bool {
	return l.unseen && !isSignal(l.code) && !isShimmed(l.argv[0]) && console.IsTestCommand(l.line()) && !console.IsWrapped(l.line())
}

func (l *launch) doubt(code int, results *report.Report) string {
	scripts := func(dir string) map[string]string { return runner.Scripts(l.dir, dir) }
	return console.Failed{Line: l.line(), Code: code, Output: l.output, Report: results, Scripts: scripts}.Doubt()
}

// ranOnlyTests reports whether the process was a runner, and ran to its end.
func (l *launch) ranOnlyTests() bool {
	return len(l.runs) > 0 && !slices.ContainsFunc(l.runs, func(r *run) bool { return !r.isComplete() }) &&
		runner.IsOnlyRunner(l.dir, l.argv)
}

// otherResults returns, as one run, the results that no hook gave.
func otherResults(launches []*launch, files *reportFiles) *run {
	reports := files.results
	if len(reports) == 0 {
		for _, l := range launches {
			if len(l.runs) > 0 || l.planned || len(l.output) == 0 {
				continue
			}
			if printed := console.Read(bytes.NewReader(l.output), l.line()); printed != nil {
				reports = append(reports, printed)
			}
		}
	}
	if len(reports) == 0 {
		return nil
	}
	r := &run{Report: *combine(reports...), unfilterable: true, ended: true}
	r.Coverage = nil
	return r
}

// explain returns the problems of a failed command that its runs do not give.
func explain(j *job, code int, err error, launches []*launch, runs []*run) []report.Problem {
	if err != nil {
		return []report.Problem{{Message: err.Error()}}
	}
	var problems []report.Problem
	var output string
	explained, ordinary := false, !isSignal(code)
	if len(launches) > 0 {
		output = report.Clean(tail(launches[len(launches)-1].output))
	}
	for _, r := range runs {
		explained = explained || r.hasFailed()
		// Mocha exits with its number of failures.
		ordinary = ordinary || len(r.Problems) > 0 || r.Framework == "mocha" && min(r.Summary().Failed, 255) == code
		if r.code != 0 && !r.hasFailed() && !r.idle {
			problems = append(problems, report.Problem{Scope: r.onlyFile(), Message: exited(r.Framework, r.code), Detail: output})
		}
	}
	if !ordinary || !explained && len(problems) == 0 {
		problems = append(problems, report.Problem{Message: exited(j.name(), code), Detail: output})
	}
	return problems
}

func isSignal(code int) bool { return 128 < code && code <= 128+64 }

func exited(name string, code int) string {
	if isSignal(code) {
		return fmt.Sprintf("%s was ended by signal %d", name, code-128)
	}
	return fmt.Sprintf("%s exited with code %d, and no failed test explains that", cmp.Or(name, "the runner"), code)
}

// tail returns the last lines of some output.
func tail(output []byte) string {
	const size = 8 << 10
	if len(output) <= size {
		return string(output)
	}
	_, lines, _ := strings.Cut(string(output[len(output)-size:]), "\n")
	return lines
}
