package console

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"winnow/internal/errtext"
	"winnow/internal/report"
	"winnow/internal/text/ascii"
)

const pytestOutcomes = `PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN`

var (
	pytestEnd     = lazy(`^(?:=+ )?((?:\d+ [a-z]+(?: [a-z]+)?, )*\d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests [a-z]+)|no tests ran) in ([\d.]+)(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`)
	pytestBanner  = lazy(`^=+ (test session starts|FAILURES|ERRORS|PASSES|XFAILURES|XPASSES|short test summary info|warnings summary|slowest .*|tests coverage|\d+ .* in [\d.]+s.*) =+$`)
	pytestHeading = lazy(`^_+ (.*[^_ ].*) _+$`)
	pytestVerbose = lazy(`^([^\s:][^:]*\.\w+)::(.+?)(?: <- \S+)? (` + pytestOutcomes + `)(?: \(.*\))?(?: +\[ *[\d/%]+\])?$`)
	pytestSummary = lazy(`^(?:\[gw\d+\](?: \[ *[\d/%]+\])? )?(` + pytestOutcomes + `|SUBFAIL(?:ED)?[(\[].*?[)\]]) ([^\s:\[][^:]*?\.\w+)(?:::(.+)| - (.*))?$`)
	pytestPlace   = lazy(`(?m)^(?:  File "(.+\.py)", line \d+, in test|([^\s:>][^:\n]*\.py):\d+:)`)
	pytestOneLine = lazy(`^\S[^:]*\.py:\d+: (.+)$`)
)

// A pytestRun is one session.
type pytestRun struct {
	results
	// sections holds the traces by heading, and headings their order.
	sections map[string][]string
	headings []string
	// oneLiners are the traces of --tb=line, and failed the cases that they are for.
	oneLiners []string
	failed    [][2]string
	// named holds each failure and error, of which a test can have both.
	named           map[string]bool
	testPaths       []string
	isSeen, isShort bool
}

func readPytest(t *transcript, c call) *report.Report {
	return eachRun(t, pytestEnd.matches, func(lines []string, hasEnd bool) *report.Report {
		r := &pytestRun{sections: map[string][]string{}, named: map[string]bool{}}
		var end []string
		if hasEnd {
			end, lines = pytestEnd.find(lines[len(lines)-1]), lines[:len(lines)-1]
		}
		r.scan(lines)
		r.addTraces()
		if !hasEnd {
			if r.isEmpty() || !r.isSeen && c.runner == "" && len(r.Cases) == 0 {
				return nil
			}
			return &r.Report
		}
		n := tally(end[1])
		r.Duration = duration(end[2] + "s")
		missing := max(n["failed"]+n["error"]+n["errors"]-len(r.named), 0)
		isNamed := r.count(n["passed"]+n["xpassed"], r.Summary().Failed+missing, n["skipped"]+n["xfailed"])
		if isNamed && !r.isShort && n["deselected"] == 0 && len(r.Problems) == 0 && r.Summary().Total > 0 {
			r.Whole = r.whole(c)
		}
		return &r.Report
	})
}

func (r *pytestRun) scan(lines []string) {
	// Where the banners above were cut off, a test's output could pass for the summary.
	summary := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "= short test summary info =") })
	part := ""
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if m := pytestBanner.find(line); m != nil {
			part, r.isSeen = m[1], true
			continue
		}
		isTraces := isIn(part, "FAILURES ERRORS PASSES XFAILURES XPASSES")
		switch m := pytestHeading.find(line); {
		case line == cutMark:
			part = ""
		case m != nil && (isTraces || part == "" && ascii.HasAnyPrefix(m[1], "test", "Test", "ERROR ")):
			text, end := take(lines, i+1, func(next string) bool { return pytestHeading.matches(next) || pytestBanner.matches(next) })
			if i = end - 1; !isIn(part, "PASSES XFAILURES XPASSES") {
				heading := withoutSubtest(m[1])
				r.sections[heading], r.headings = append(r.sections[heading], text), append(r.headings, heading)
			}
		case isTraces:
			if pytestOneLine.matches(line) && part == "FAILURES" {
				r.oneLiners = append(r.oneLiners, line)
			}
		case strings.HasPrefix(line, "ImportError while loading conftest '"):
			text, end := take(lines, i+1, func(next string) bool { return next == "" })
			i, r.isSeen = end-1, true
			r.problem(strings.Split(line, "'")[1], errtext.Headline("", text), text)
		case strings.HasPrefix(line, "INTERNALERROR> Traceback"):
			text, end := take(lines, i, func(next string) bool { return !strings.HasPrefix(next, "INTERNALERROR>") })
			i, r.isSeen, text = end-1, true, strings.ReplaceAll(text, "INTERNALERROR> ", "")
			r.problem("", errtext.Headline("", text), text)
		case ascii.HasAnyPrefix(line, "!!!", "run-last-failure:", "stepwise:"):
			r.isShort = true
		case strings.HasPrefix(line, "testpaths: "):
			r.testPaths = strings.Split(line[len("testpaths: "):], ", ")
		case i > summary || !ascii.HasAnyPrefix(line, "FAILED ", "ERROR ", "PASSED "):
			r.result(line)
		}
	}
}

// withoutSubtest turns "test_f (i=1)" into "test_f", whose own section says only
// that a subtest failed.
func withoutSubtest(heading string) string {
	if name, rest, _ := strings.Cut(heading, " "); ascii.HasAnyPrefix(rest, "(", "[") && !strings.Contains(name, "[") {
		return name
	}
	return heading
}

// result reads a line of -v, of xdist, or of the short summary.
func (r *pytestRun) result(line string) {
	var outcome, file, name, message string
	isSummary := false
	if m := pytestSummary.find(line); m != nil {
		outcome, file, isSummary = m[1], m[2], line[0] != '['
		name, message = cutPytestName(m[3])
		message = cmp.Or(message, m[4])
	} else if !strings.Contains(line, "::") {
		return
	} else if m := pytestVerbose.find(line); m != nil {
		outcome, file, name = m[3], m[1], m[2]
	} else {
		return
	}
	switch {
	case name == "":
		if outcome == "ERROR" && strings.HasSuffix(file, ".py") && !r.named[file] {
			r.named[file] = true
			r.problem(file, message, "")
		}
	case outcome == "RERUN":
		r.at("", file, name).Retries++
	case isIn(outcome, "PASSED XPASS"):
		r.mark("", file, name, report.Passed)
	case isIn(outcome, "SKIPPED XFAIL"):
		r.mark("", file, name, report.Skipped)
	default:
		c := r.mark("", file, name, report.Failed)
		c.Message = cmp.Or(c.Message, message)
		r.named[outcome+" "+file+"::"+name] = true
		if isSummary && outcome == "FAILED" {
			r.failed = append(r.failed, [2]string{file, name})
		}
	}
}

// cutPytestName cuts "name[a - b] - message" after the name.
func cutPytestName(s string) (name, message string) {
	name, message, _ = strings.Cut(s, " - ")
	if !strings.Contains(name, "[") {
		return name, message
	}
	if name, message, ok := strings.Cut(s, "] - "); ok {
		return name + "]", message
	}
	return s, ""
}

// addTraces gives each failure its section, which has the message in full.
func (r *pytestRun) addTraces() {
	for i := range r.Cases {
		c := &r.Cases[i]
		if c.Status != report.Failed {
			continue
		}
		name, parameters, hasParameters := strings.Cut(c.Name, "[")
		if name = strings.ReplaceAll(name, "::", "."); hasParameters {
			name += "[" + parameters
		}
		for _, prefix := range [...]string{"", "ERROR at setup of ", "ERROR at teardown of ", "[doctest] "} {
			if text, ok := r.takeSection(prefix+name, c.File); ok && (c.Detail == "" || r.named["ERROR "+c.File+"::"+c.Name]) {
				addError(c, cmp.Or(errtext.Headline("", text), c.Message), text)
			}
		}
	}
	if len(r.oneLiners) == len(r.failed) {
		for i, line := range r.oneLiners {
			c := r.at("", r.failed[i][0], r.failed[i][1])
			c.Message, c.Detail = pytestOneLine.find(line)[1], line
		}
	}
	for i := range r.Problems {
		p := &r.Problems[i]
		if text, ok := r.takeSection("ERROR collecting "+p.Scope, p.Scope); ok {
			p.Message, p.Detail = errtext.Headline("", text), text
		}
		p.Message = cmp.Or(p.Message, "the file could not be collected")
	}
	if len(r.failed) == 0 {
		r.addUnlisted()
	}
}

// takeSection removes and returns a section with a heading, if possible one that
// mentions the file. Sections come nearly in order, so the search is short.
func (r *pytestRun) takeSection(heading, file string) (string, bool) {
	texts := r.sections[heading]
	if len(texts) == 0 {
		return "", false
	}
	i := slices.IndexFunc(texts[:min(len(texts), 16)], func(text string) bool { return strings.Contains(text, path.Base(file)) })
	i = max(i, 0)
	text := texts[i]
	copy(texts[1:], texts[:i])
	r.sections[heading] = texts[1:]
	return text, true
}

// addUnlisted names failures by their sections, when the summary is missing.
func (r *pytestRun) addUnlisted() {
	for _, heading := range r.headings {
		text, ok := r.takeSection(heading, "")
		if !ok {
			continue
		}
		message := errtext.Headline("", text)
		if file, ok := strings.CutPrefix(heading, "ERROR collecting "); ok {
			r.named[file] = true
			r.problem(file, message, text)
			continue
		}
		// An error's trace starts in a fixture, which may be in any file.
		m := pytestPlace.find(text)
		if m == nil || strings.HasPrefix(heading, "ERROR ") {
			continue
		}
		name, parameters, hasParameters := strings.Cut(heading, "[")
		if name = strings.ReplaceAll(name, ".", "::"); hasParameters {
			name += "[" + parameters
		}
		c := r.mark("", m[1]+m[2], name, report.Failed)
		if c.Detail == "" {
			c.Message, c.Detail = message, text
		}
		r.named["FAILED "+c.File+"::"+name] = true
	}
}

func (r *pytestRun) whole(c call) []string {
	operands, ok := c.operands(
		"-q -v -s -l --quiet --verbose --showlocals --no-header --no-summary --disable-warnings --disable-pytest-warnings "+
			"--strict-markers --strict-config --full-trace --cov --cov-branch --no-cov --cache-clear --ff --failed-first --nf",
		"-r -n -p -W --tb --color --capture --durations --numprocesses --dist --junitxml --junit-xml --cov-report "+
			"--cov-fail-under --timeout --reruns --log-level --log-cli-level --basetemp --import-mode --show-capture")
	// A value after --cov cannot be told from a path.
	if i := slices.Index(c.args, "--cov"); !ok || i >= 0 && i+1 < len(c.args) && !strings.HasPrefix(c.args[i+1], "-") {
		return nil
	}
	if len(operands) == 0 {
		operands = r.testPaths
	}
	return wholePaths(operands, func(string) bool { return true })
}
