package console

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"winnow/internal/report"
	"winnow/internal/text/ascii"
)

const scriptFile = `\.[cm]?[jt]sx?`

var (
	jestFile   = lazy(`^ ?(PASS|FAIL) +(?:[^\s/]+ +)??(\S*/.*` + scriptFile + `|\S+` + scriptFile + `)(?: \([^)]*\))?$`)
	jestResult = lazy(`^ +([✓√✕×]|○ skipped|✎ todo) (.*?)(?: \(([\d.]+ m?s)\))?$`)
	jestPlace  = lazy(`(?m)^ +at (?:.* \()?(.*(?:\.test|\.spec|__tests__/.*)` + scriptFile + `):\d+:\d+\)?$`)
	jestEnd    = lazy(`^Tests: +(.*\d+ total)$`)
)

func readJest(t *transcript, c call) *report.Report {
	operands, isPlain := c.operands(
		"-i --runInBand --verbose --silent --ci --coverage --no-coverage --json --colors --no-colors --no-color --no-cache "+
			"--forceExit --detectOpenHandles --passWithNoTests --noStackTrace --useStderr --testLocationInResults",
		"-w --maxWorkers --testTimeout --outputFile")
	if r := readJestJSON(t, isPlain, len(operands) == 0); r != nil {
		return r
	}
	// Jest says so when a name filtered the tests.
	isPlain = isPlain && !slices.ContainsFunc(t.lines, isJestFilter)
	isUnfiltered := isPlain || !slices.ContainsFunc(t.lines, isJestFilter) &&
		slices.ContainsFunc(t.lines, func(line string) bool { return strings.HasPrefix(line, "Ran all test suites") })
	return eachRun(t, jestEnd.matches, func(lines []string, hasEnd bool) *report.Report {
		r, files := scanJest(lines, hasEnd || c.runner != "")
		if !hasEnd {
			if r.isEmpty() {
				return nil
			}
			return &r.Report
		}
		n, suites := tally(lines[len(lines)-1]), lines[max(len(lines)-2, 0)]
		isNamed := r.count(n["passed"], n["failed"], n["skipped"]+n["todo"])
		if r.failIf(tally(suites)["failed"] > 0); !isNamed {
			return &r.Report
		}
		if isUnfiltered || n["skipped"] == 0 {
			r.Whole = accountedFor(files, r)
		}
		// "2 of 3 total" means that it stopped early.
		isSound := strings.HasPrefix(suites, "Test Suites:") && !strings.Contains(suites, " of ") &&
			tally(suites)["failed"] == len(failedFiles(r))
		if isPlain && isSound && len(r.Problems) == 0 && n["total"] > 0 {
			r.Whole = append(r.Whole, wholePaths(operands, isLiteral)...)
		}
		return &r.Report
	})
}

// isLiteral reports whether a pattern for files matches all under the path that
// it spells. Under a coding agent, Jest does not list the files that passed.
func isLiteral(pattern string) bool { return !strings.ContainsAny(pattern, `()+^$|\`) }

func isJestFilter(line string) bool {
	return strings.HasPrefix(line, "Ran all test suites") && strings.Contains(line, "with tests matching")
}

// scanJest also returns the files, and whether each failed. If the output is
// surely Jest's, it takes failures whose file's line was cut off.
func scanJest(lines []string, isSure bool) (r *results, files map[string]bool) {
	r, files = &results{}, map[string]bool{}
	var file string
	var titles outline
	broken := map[string]bool{}
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if m := jestFile.find(line); m != nil && !strings.Contains(line, " > ") {
			file, titles = strings.TrimPrefix(m[2], "./"), outline{}
			files[file] = files[file] || m[1] == "FAIL"
		} else if line != "" && indentOf(line) == 0 {
			file = ""
		} else if line == "" || file == "" && (!isSure || !strings.HasPrefix(line, "  ● ")) {
			continue
		} else if heading, ok := strings.CutPrefix(line, "  ● "); ok || strings.HasPrefix(line, "  console.") {
			text, end := take(lines, i+1, func(next string) bool { return next != "" && indentOf(next) <= 2 && hasEndedJestBlock(next) })
			file := file
			if m := jestPlace.find(text); m != nil && file == "" {
				file = m[1]
			}
			switch i = end - 1; {
			case file == "":
			case !ok || heading == "Console" || strings.HasPrefix(heading, " Cannot log after"):
			case heading == "Test suite failed to run":
				if !broken[file] {
					broken[file] = true
					r.problem(file, ascii.FirstLine(text), text)
				}
			default:
				addError(r.mark("", file, strings.ReplaceAll(heading, " › ", " > "), report.Failed), ascii.FirstLine(text), text)
			}
		} else if m := jestResult.find(line); m == nil {
			titles.enter(indentOf(line), strings.TrimSpace(line))
		} else if name, ok := titles.name(indentOf(line), 2, m[2]); ok {
			r.mark("", file, name, statusOf(m[1])).Duration = duration(m[3])
		}
	}
	return r, files
}

// hasEndedJestBlock tells a line that starts something new from one that has
// merely lost its indentation.
func hasEndedJestBlock(line string) bool {
	return indentOf(line) == 0 || ascii.HasAnyPrefix(line, "  ● ", "  console.", " PASS ", " FAIL ", " › ")
}

// statusOf reads the marks that JavaScript's runners put before a title.
func statusOf(mark string) report.Status {
	switch {
	case isIn(mark, "✓ √ ✔"):
		return report.Passed
	case isIn(mark, "✕ × ✖"):
		return report.Failed
	}
	return report.Skipped
}

// accountedFor returns the files that passed, or failed only in tests that are named.
func accountedFor(files map[string]bool, r *results) (whole []string) {
	for _, p := range r.Problems {
		delete(files, p.Scope)
	}
	named := failedFiles(r)
	for file, hasFailed := range files {
		if !hasFailed || named[file] {
			whole = append(whole, file)
		}
	}
	return whole
}

func failedFiles(r *results) map[string]bool {
	files := map[string]bool{}
	for _, c := range r.Cases {
		if c.Status == report.Failed {
			files[c.File] = true
		}
	}
	return files
}

// readJestJSON reads the JSON reports of Jest and Vitest, and removes them so that
// only one of the two readers finds them.
func readJestJSON(t *transcript, isPlain, isAll bool) (all *report.Report) {
	for _, line := range t.lines {
		if !ascii.HasAnyPrefix(line, `{"numFailedTestSuites"`, `{"numTotalTestSuites"`) {
			continue
		}
		read, err := report.Read("output", strings.NewReader(line))
		if err != nil {
			continue
		}
		r := &results{Report: *read}
		if (isPlain || gjson.Get(line, "numPendingTests").Int() == 0) && !gjson.Get(line, "wasInterrupted").Bool() {
			files := map[string]bool{}
			for _, file := range gjson.Get(line, "testResults.#.name").Array() {
				files[report.Clean(file.String())] = false
			}
			if r.Whole = accountedFor(files, r); isPlain && isAll && len(r.Problems) == 0 && len(r.Cases) > 0 {
				r.Whole = append(r.Whole, ".")
			}
		}
		all = merge(all, &r.Report)
	}
	if all != nil {
		t.lines = slices.DeleteFunc(t.lines, func(line string) bool { return strings.HasPrefix(line, `{"num`) })
	}
	return all
}
