package console

import (
	"cmp"
	"slices"
	"strings"

	"winnow/internal/errtext"
	"winnow/internal/report"
	"winnow/internal/text/ascii"
)

var (
	cargoRunning = lazy(`^ +(?:Running (?:unittests )?(.+\.rs) \(.*[/\\]([^/\\]+)-[0-9a-f]{16}(?:\.exe)?\)|Doc-tests \S+)$`)
	cargoStart   = lazy(`^running \d+ tests?$`)
	cargoEnd     = lazy(`^test result: (?:ok|FAILED)\. (.*?)(?:; finished in ([\d.]+s))?$`)
	cargoResult  = lazy(`^(?:test (.+?)(?: - should panic| - compile fail| - compile)? \.\.\. (ok|FAILED|ignored)(?:, .*)?|(.+) --- FAILED)$`)
	cargoHeading = lazy(`^---- (.+) stdout ----$`)
	cargoRerun   = lazy("^error: (?:doc)?test failed, to rerun pass `(?:-p (\\S+) )?--(lib|doc|test|bin|example|bench) ?(\\S*)`$")
	cargoError   = lazy(`^error(?:\[E\d+\])?: `)
	cargoPlace   = lazy(`(?m)^ *--> (.+?):\d+:\d+$`)
	cargoPanic   = lazy(`^thread '(.+?)'(?: \(\d+\))? panicked at `)
)

// A cargoTarget is a test binary.
type cargoTarget struct {
	class, file string
	// after counts the runs that were printed before its name.
	after int
}

// A cargoRun is one binary's output.
type cargoRun struct {
	results
	target cargoTarget
	// planned is the number of tests that it announced.
	planned       int
	hasEnd, isAll bool
}

func readCargo(t *transcript, c call) *report.Report {
	runs, targets, reruns := scanCargo(t.lines)
	nameTargets(runs, targets, reruns)
	all := &results{}
	addCargoErrors(all, t.lines, c, len(runs) > 0)
	if len(runs) == 0 && all.isEmpty() {
		return nil
	}
	// The crates of a workspace each have a src/lib.rs.
	isWhole := map[string]bool{}
	isAll := len(all.Problems) == 0 && !t.isPartial()
	for _, run := range runs {
		for i := range run.Cases {
			run.Cases[i].Class, run.Cases[i].File = run.target.class, run.target.file
		}
		nameTests(run.Cases)
		all.Merge(&run.Report)
		before, isSeen := isWhole[run.target.file]
		isWhole[run.target.file] = run.isAll && (before || !isSeen)
		isAll = isAll && run.isAll
	}
	for file, ok := range isWhole {
		if ok && file != "" && !slices.ContainsFunc(c.args, func(arg string) bool { return ascii.HasAnyPrefix(arg, "-p", "--package", "--manifest-path") }) {
			all.Whole = append(all.Whole, file)
		}
	}
	operands, ok := c.operands("-q -v --quiet --verbose --workspace --all --release --locked --offline --frozen --all-features "+
		"--no-fail-fast --nocapture --no-capture --show-output --include-ignored", "-j --jobs --color --message-format --test-threads --features")
	if ok && isAll && len(operands) == 0 && (all.IsGreen() || slices.Contains(c.args, "--no-fail-fast")) {
		all.Whole = append(all.Whole, ".")
	}
	return &all.Report
}

func scanCargo(lines []string) (runs []*cargoRun, targets, reruns []cargoTarget) {
	var run *cargoRun
	current := func() *cargoRun {
		if run == nil {
			run = &cargoRun{}
			runs = append(runs, run)
		}
		return run
	}
	var isFailures, isSuccesses bool
	// With --nocapture, panics go to stderr and there are no sections.
	panics := map[string]string{}
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if m := cargoRunning.find(line); m != nil {
			targets = append(targets, cargoTarget{class: m[2], file: m[1], after: len(runs)})
		} else if m := cargoRerun.find(line); m != nil {
			reruns = append(reruns, rerunTarget(m))
		} else if line == cutMark {
			// What follows may be of another target, unless its totals say otherwise.
			if !isSameRun(run, lines[i+1:]) {
				run, targets = nil, append(targets, cargoTarget{after: len(runs)})
			}
			isFailures = false
		} else if cargoStart.matches(line) {
			run, isFailures = nil, false
			current().planned = number(strings.Fields(line)[1])
		} else if m := cargoEnd.find(line); m != nil {
			n := tally(m[1])
			current().hasEnd, run.Duration = true, duration(m[2])
			run.isAll = run.count(n["passed"], n["failed"], n["ignored"]) && n["filtered"] == 0
			run, isFailures = nil, false
		} else if m := cargoHeading.find(line); m != nil {
			text, end := take(lines, i+1, func(next string) bool {
				return next == "failures:" || next == "successes:" || cargoHeading.matches(next) || cargoEnd.matches(next)
			})
			if i = end - 1; !isSuccesses {
				c := current().mark("", "", m[1], report.Failed)
				c.Message, c.Detail = errtext.Headline("", text), text
			}
		} else if line == "failures:" || line == "successes:" {
			isFailures, isSuccesses = line == "failures:", line == "successes:"
		} else if isFailures && indentOf(line) == 4 && isRustTest(line[4:]) {
			current().mark("", "", line[4:], report.Failed)
		} else if m := cargoPanic.find(line); m != nil {
			panics[m[1]] = strings.Join(lines[i:min(i+2, len(lines))], "\n")
		} else if !strings.HasPrefix(line, "test ") && !strings.HasSuffix(line, " --- FAILED") {
			continue
		} else if m := cargoResult.find(line); m != nil {
			status := map[string]report.Status{"ok": report.Passed, "ignored": report.Skipped, "FAILED": report.Failed, "": report.Failed}
			current().mark("", "", m[1]+m[3], status[m[2]])
		}
	}
	for _, run := range runs {
		for i := range run.Cases {
			if c := &run.Cases[i]; c.Status == report.Failed && c.Detail == "" {
				c.Message, c.Detail = errtext.Headline("", panics[c.Name]), panics[c.Name]
			}
		}
	}
	return runs, targets, reruns
}

// isSameRun reports whether the next totals are those of a run that has begun.
func isSameRun(run *cargoRun, lines []string) bool {
	for _, line := range lines {
		if run == nil || line == cutMark || cargoStart.matches(line) {
			break
		}
		if m := cargoEnd.find(line); m != nil {
			n := tally(m[1])
			return n["passed"]+n["failed"]+n["ignored"]+n["measured"] == run.planned
		}
	}
	return false
}

func isRustTest(name string) bool {
	return !strings.Contains(name, " ") || strings.Contains(name, " (line ")
}

// rerunTarget returns what "--test rates" says of a target with the usual layout.
func rerunTarget(m []string) cargoTarget {
	crate, name := strings.ReplaceAll(m[1], "-", "_"), strings.ReplaceAll(m[3], "-", "_")
	switch m[2] {
	case "lib":
		return cargoTarget{class: crate, file: "src/lib.rs"}
	case "bin":
		return cargoTarget{class: name, file: "src/bin/" + m[3] + ".rs"}
	case "test", "example":
		return cargoTarget{class: name, file: m[2] + "s/" + m[3] + ".rs"}
	case "bench":
		return cargoTarget{class: name, file: "benches/" + m[3] + ".rs"}
	}
	return cargoTarget{class: name}
}

// nameTargets pairs the runs, which are on stdout, with their names, which are on
// stderr. The two may be mixed or apart, and -q names only those that failed.
func nameTargets(runs []*cargoRun, targets, reruns []cargoTarget) {
	if len(targets) == len(runs) {
		for i, run := range runs {
			run.target = targets[i]
		}
		return
	}
	for i, target := range targets {
		isAlone := (i == 0 || targets[i-1].after != target.after) && (i+1 == len(targets) || targets[i+1].after != target.after)
		if isAlone && target.after < len(runs) {
			runs[target.after].target = target
		}
	}
	failed := slices.DeleteFunc(slices.Clone(runs), func(run *cargoRun) bool { return run.hasEnd && run.IsGreen() })
	if len(failed) == len(reruns) {
		for i, run := range failed {
			guess := reruns[i]
			// Only a failure's text tells a crate's main program from its others.
			if strings.HasPrefix(guess.file, "src/bin/") &&
				!slices.ContainsFunc(run.Cases, func(c report.Case) bool { return strings.Contains(c.Detail, guess.file) }) {
				guess.file = "src/main.rs"
			}
			run.target = cmp.Or(run.target, guess)
		}
	}
}

// addCargoErrors adds the first compile error of each file, and crashed binaries.
func addCargoErrors(r *results, lines []string, c call, hasRuns bool) {
	isBroken := slices.ContainsFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "error: could not compile") && (c.runner != "" || strings.Contains(line, "test"))
	})
	seen := map[string]bool{}
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if hasRuns && strings.HasPrefix(line, "process didn't exit successfully") && !strings.HasSuffix(line, ": 101)") {
			r.problem("", "the test binary stopped early"+line[strings.LastIndexByte(line, '`')+1:], line)
		}
		if !isBroken || !cargoError.matches(lines[i]) {
			continue
		}
		text, end := take(lines, i+1, func(next string) bool { return next == "" || cargoError.matches(next) })
		i = end - 1
		if m := cargoPlace.find(text); m != nil && !seen[m[1]] {
			seen[m[1]] = true
			r.problem(m[1], line, line+"\n"+text)
		} else if len(r.Problems) == 0 && strings.HasPrefix(line, "error: could not compile") {
			r.problem("", line, "")
		}
	}
}
