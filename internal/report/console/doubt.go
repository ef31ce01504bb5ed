package console

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"winnow/internal/report"
)

// A Failed is a command that failed, and whose results came from its output or
// its report files.
type Failed struct {
	Line string
	Code int
	// Output is empty if it was not seen.
	Output []byte
	Report *report.Report
	// Scripts returns those of the package.json in a folder, which is absolute or
	// relative to the command's.
	Scripts func(dir string) map[string]string
}

// Doubt returns a reason to think that more is wrong than the tests that are
// known to have failed, or "" if it sees none.
func (f Failed) Doubt() string {
	r := stepReader{scripts: f.Scripts}
	r.read(f.Line, false, 0)
	suspects := mayHaveFailed(r.steps)
	for _, at := range suspects {
		s := r.steps[at]
		if s.role == manager {
			return s.name + " may have other steps that failed or never ran"
		}
		if why := s.stopsEarly(); why != "" {
			return why
		}
		for _, later := range r.steps[at+1:] {
			if later.isGuarded && later.role != harmless {
				return fmt.Sprintf("a failure of %s keeps %s from running", s.name, later.name)
			}
		}
	}
	for at, s := range slices.Backward(r.steps) {
		if s.name == "exit" || slices.Contains(suspects, at) {
			break
		}
		if s.role != harmless {
			return "the exit code is that of " + s.name
		}
	}
	if !f.isCodeOfFailedTests(r.steps) {
		return fmt.Sprintf("exit code %d does not stand for failed tests", f.Code)
	}
	for line := range bytes.Lines(f.Output) {
		if m := earlyStop.find(report.Clean(string(line))); m != nil {
			return fmt.Sprintf("the output says %q", strings.TrimSpace(m[0]))
		}
	}
	return ""
}

var earlyStop = lazy(`stopping after \d+ failures?|Testing stopped early|^Bail out!|tests? (?:was|were) not run due to|` +
	`^\[INFO\] .* SKIPPED\s*$|COMPILATION ERROR|Execution failed for task '[^']*:compile\w*'`)

// mayHaveFailed returns the steps that the results may have come from: those that
// are known to run tests or, without any, those that may.
func mayHaveFailed(steps []step) (found []int) {
	for _, fits := range []func(step) bool{
		func(s step) bool {
			return s.role == tester || s.role == manager && (isIn(s.name, "tox nox") || slices.ContainsFunc(s.args, isTestTarget))
		},
		func(s step) bool { return s.role == unknown },
		func(s step) bool { return s.role == manager },
	} {
		for at, s := range steps {
			if fits(s) {
				found = append(found, at)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// stopsEarly says how a step's arguments make it end at a failed test, if they do.
func (s step) stopsEarly() string {
	has := func(words string) bool {
		return slices.ContainsFunc(s.args, func(arg string) bool { return isIn(arg, words) })
	}
	for _, arg := range s.args {
		flag, value, _ := strings.Cut(arg, "=")
		stops := isIn(flag, "--exitfirst --maxfail --max-fail --max-failures --failfast -failfast --fail-fast --bail --stepwise --sw -Dsurefire.skipAfterFailureCount") ||
			strings.HasPrefix(flag, "--stop-on-")
		switch {
		case isIn(s.name, "pytest py.test"):
			stops = stops || hasShortFlag([]string{arg}, 'x', "kmprcoWn")
		case s.name == "unittest":
			stops = stops || hasShortFlag([]string{arg}, 'f', "kspt")
		case isIn(s.name, "jest mocha"):
			stops = stops || arg == "-b"
		case !isIn(s.name, "go gradle gradlew"):
			stops = stops || arg == "-x"
		}
		if stops && !isIn(value, "0 false") {
			return fmt.Sprintf("%s may have stopped %s early", arg, s.name)
		}
	}
	switch {
	case s.name == "cargo" && has("test t") && !has("--no-fail-fast"):
		return "cargo test stops early without --no-fail-fast"
	case isIn(s.name, "gradle gradlew") && has("build check") && !has("--continue"):
		return "Gradle leaves out later tasks without --continue"
	case isIn(s.name, "mvn mvnw") && has("package verify install deploy"):
		return "a failed test keeps Maven from its later phases"
	}
	return ""
}

func (f Failed) isCodeOfFailedTests(steps []step) bool {
	ran := func(names string) bool {
		return isIn(f.Report.Framework, names) || slices.ContainsFunc(steps, func(s step) bool { return isIn(s.name, names) })
	}
	others := map[int]string{2: "phpunit pest mix", 3: "bazel", 8: "ctest", 100: "cargo nextest", 101: "cargo"}
	return f.Code == 1 || ran(others[f.Code]) || ran("mocha _mocha") && f.Code == min(f.Report.Summary().Failed, 255)
}
