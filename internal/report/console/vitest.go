package console

import (
	"slices"
	"strings"

	"winnow/internal/report"
	"winnow/internal/text/ascii"
)

// A project's name comes before the file, between bars or, in colour, spaces.
const vitestPath = `(?:\|[^|]+\| +| \S+  )?(\S.*?` + scriptFile + `)`

var (
	vitestFile    = lazy(`^ ([✓❯↓×]) ` + vitestPath + ` +\((\d+ tests?[^)]*)\)`)
	vitestResult  = lazy(`^ ([✓×↓□]) ` + vitestPath + ` > (.+?)(?: (\d+ms))?(?: \(retry x(\d+)\))?$`)
	vitestNested  = lazy(`^   ([✓×↓□]) (.+?)(?: (\d+ms))?(?: \(retry x(\d+)\))?$`)
	vitestHeading = lazy(`^ FAIL  ` + vitestPath + `(?: > (.+)| \[ .* \])$`)
	vitestErrors  = lazy(`^ +Errors  \d+ errors?$`)
	vitestEnd     = lazy(`^ +Tests  (no tests|\d+ .*\((\d+)\))$`)
)

func readVitest(t *transcript, c call) *report.Report {
	operands, isPlain := c.operands("--run --silent --coverage --no-color --no-watch --passWithNoTests --no-file-parallelism --globals",
		"--reporter --pool --maxWorkers --testTimeout --outputFile --retry")
	if first(operands) == "run" {
		operands = operands[1:]
	}
	// After a colon comes the line of the one test to run.
	isPlain = isPlain && !slices.ContainsFunc(operands, func(operand string) bool { return strings.Contains(operand, ":") })
	if r := readJestJSON(t, isPlain, len(operands) == 0); r != nil {
		return r
	}
	// Vitest prints failures and totals on different streams, which may come in
	// either order, so all runs are read as one.
	r, files := scanVitest(t.lines, isPlain)
	var passed, failed, skipped, total, brokenFiles int
	hasEnd := false
	for _, line := range t.lines {
		if m := vitestEnd.find(line); m != nil {
			n := tally(m[1])
			passed, failed, skipped = passed+n["passed"], failed+n["failed"], skipped+n["skipped"]+n["todo"]
			total, hasEnd = total+number(m[2]), true
		} else if strings.HasPrefix(line, " Test Files  ") {
			brokenFiles += tally(line)["failed"]
		}
	}
	if !hasEnd && r.isEmpty() {
		return nil
	}
	// The totals leave out the tests that --bail cancelled.
	if hasEnd && r.count(passed, failed, skipped) && passed+failed+skipped == total {
		r.Whole = accountedFor(files, r)
		if isPlain && len(r.Problems) == 0 && brokenFiles == len(failedFiles(r)) && total > 0 {
			r.Whole = append(r.Whole, wholePaths(operands, isLiteral)...)
		}
	}
	r.failIf(brokenFiles > 0 || slices.ContainsFunc(t.lines, vitestErrors.matches))
	return &r.Report
}

// scanVitest also returns the files that ran whole if the run did. Tests that a
// filter leaves out count as skipped.
func scanVitest(lines []string, isPlain bool) (r *results, files map[string]bool) {
	r, files = &results{}, map[string]bool{}
	file, isSuites := "", false
	// Failures with one error share a section.
	var headings [][]string
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if m := vitestHeading.find(line); m != nil {
			if headings = append(headings, m); i+1 < len(lines) && vitestHeading.matches(lines[i+1]) {
				continue
			}
			text, end := take(lines, i+1, endsVitestSection)
			for _, m := range headings {
				if m[2] == "" || isSuites {
					r.problem(m[1], ascii.FirstLine(text), text)
				} else {
					addError(r.mark("", m[1], m[2], report.Failed), ascii.FirstLine(text), text)
				}
			}
			i, headings = end-1, nil
		} else if strings.HasPrefix(line, "⎯") {
			if strings.Contains(line, " Failed ") {
				isSuites = strings.Contains(line, " Failed Suites ")
			} else if ascii.ContainsAny(line, " Unhandled Rejection ", " Uncaught Exception ", " Startup Error ") {
				text, end := take(lines, i+1, endsVitestSection)
				i = end - 1
				r.problem("", ascii.FirstLine(text), text)
			}
		} else if m := vitestFile.find(line); m != nil {
			if file = m[2]; isPlain || tally(m[3])["skipped"] == 0 {
				files[file] = files[file] || m[1] == "❯"
			}
		} else if m := vitestResult.find(line); m != nil {
			addVitestResult(r, m[2], m[1], m[3:], lines[i+1:])
		} else if m := vitestNested.find(line); m != nil && file != "" {
			// Vitest 4 lists a file as a tree, whose titles lack their parents.
			if i+1 == len(lines) || !ascii.HasAnyPrefix(lines[i+1], "     ✓", "     ×", "     ↓") {
				addVitestResult(r, file, m[1], m[2:], lines[i+1:])
			}
		} else if indentOf(line) < 3 {
			file = ""
		}
	}
	return r, files
}

func endsVitestSection(line string) bool {
	return strings.HasPrefix(line, "⎯") || strings.HasPrefix(line, " Test Files  ") || vitestHeading.matches(line)
}

// addVitestResult takes a name, a duration and a count of retries.
func addVitestResult(r *results, file, mark string, fields, after []string) {
	c := r.mark("", file, fields[0], statusOf(mark))
	c.Duration, c.Retries = duration(fields[1]), number(fields[2])
	if message, ok := strings.CutPrefix(strings.TrimSpace(first(after)), "→ "); ok && c.Message == "" {
		c.Message = message
	}
}
