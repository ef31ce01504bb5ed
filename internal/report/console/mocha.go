package console

import (
	"slices"
	"strings"

	"winnow/internal/report"
	"winnow/internal/text/ascii"
)

var (
	mochaTotal   = lazy(`^  (\d+) (passing|pending|failing)(?: \((\d+m?s|\d+m)\))?$`)
	mochaResult  = lazy(`^ +([✔✓√-]|\d+\)) (.*?)(?: \((\d+ms)\))?$`)
	mochaHeading = lazy(`^  \d+\) (.+)$`)
	mochaPlace   = lazy(`at Context\.\S+ \((?:file://)?(.+?):\d+:\d+\)`)
)

func readMocha(t *transcript, c call) (all *report.Report) {
	lines := t.lines
	for {
		end := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, " passing (") && mochaTotal.matches(line) })
		if end < 0 {
			break
		}
		r := &results{}
		addMochaList(r, lines[:end])
		n := map[string]int{}
		for ; end < len(lines) && mochaTotal.matches(lines[end]) && (len(n) == 0 || !strings.Contains(lines[end], "passing")); end++ {
			m := mochaTotal.find(lines[end])
			n[m[2]], r.Duration = number(m[1]), r.Duration+duration(m[3])
		}
		// Only the blank line shows that no count of failures was cut off.
		hasTotals := end < len(lines) && lines[end] == "" && first(lines[end+1:]) != cutMark
		named, rest := addMochaFailures(r, lines[end:], n["failing"])
		isNamed := r.count(n["passing"], r.Summary().Failed+n["failing"]-named, n["pending"])
		operands, ok := c.operands("--recursive --exit --color --no-color --colors --no-colors --parallel -p --full-trace --check-leaks",
			"-R --reporter -t --timeout -r --require --import -j --jobs --retries -s --slow")
		if ok && hasTotals && isNamed && len(r.Problems) == 0 && r.Summary().Total > 0 {
			r.Whole = wholePaths(operands, func(path string) bool { return isFile(path) || slices.Contains(c.args, "--recursive") })
		}
		all, lines = merge(all, &r.Report), rest
	}
	if all == nil && c.runner != "" { // The totals were cut off.
		r := &results{}
		if addMochaFailures(r, lines, len(lines)); !r.isEmpty() {
			return &r.Report
		}
	}
	return all
}

// addMochaList adds the tests that did not fail. The others come after the totals.
func addMochaList(r *results, lines []string) {
	var titles outline
	for _, line := range lines {
		if line == cutMark {
			titles = outline{}
		}
		if m := mochaResult.find(line); m == nil {
			if indentOf(line) >= 2 {
				titles.enter(indentOf(line), strings.TrimSpace(line))
			}
		} else if name, ok := titles.name(indentOf(line), 2, m[2]); ok && !strings.HasSuffix(m[1], ")") {
			// Mocha names no files, so two tests of one name are two tests.
			r.Cases = append(r.Cases, report.Case{Name: name, Status: statusOf(m[1]), Duration: duration(m[3])})
		}
	}
}

// addMochaFailures reads up to limit failures, and returns the lines after them.
func addMochaFailures(r *results, lines []string, limit int) (named int, rest []string) {
	rest = lines
	for i := 0; i < len(lines) && named < limit; i++ {
		m := mochaHeading.find(lines[i])
		if m == nil {
			continue
		}
		titles := []string{m[1]}
		for !strings.HasSuffix(lines[i], ":") && i+1 < len(lines) && indentOf(lines[i+1]) == 5+2*len(titles) {
			i++
			titles = append(titles, strings.TrimSpace(lines[i]))
		}
		name, ok := strings.CutSuffix(strings.Join(titles, " > "), ":")
		if !ok {
			continue
		}
		// A message's lines are not indented, so only a stack shows the end.
		inStack := false
		text, end := take(lines, i+1, func(next string) bool {
			wasInStack := inStack
			inStack = strings.HasPrefix(next, "      at ")
			return mochaHeading.matches(next) || mochaTotal.matches(next) || wasInStack && next == ""
		})
		i, named, rest = end-1, named+1, lines[end:]
		file := ""
		if m := mochaPlace.find(text); m != nil {
			file = m[1]
		}
		if ascii.HasAnyPrefix(titles[len(titles)-1], `"before `, `"after `) {
			r.problem(file, ascii.FirstLine(text), name+"\n"+text)
		} else {
			r.Cases = append(r.Cases, report.Case{File: file, Name: name, Status: report.Failed, Message: ascii.FirstLine(text), Detail: text})
		}
	}
	return named, rest
}
