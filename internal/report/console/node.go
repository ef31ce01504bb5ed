package console

import (
	"fmt"
	"slices"
	"strings"

	"winnow/internal/report"
	"winnow/internal/text/ascii"
)

var (
	nodeTotal  = lazy(`^(?:ℹ|#) (tests|pass|fail|cancelled|skipped|todo) (\d+)$`)
	nodeResult = lazy(`^ *([✔✖﹣▶⚠]) (.*) \(([\d.]+ms)\)( # .*)?$`)
	nodePlace  = lazy(`^test at (?:file://)?(.+):(\d+):\d+$`)
	tapResult  = lazy(`^((?:not )?ok) \d+(.*)$`)
)

const fileFailed = "the file failed outside its tests"

// readNode reads node:test's two reporters, and TAP from any other source.
func readNode(t *transcript, c call) *report.Report {
	n := map[string]int{}
	for _, line := range t.lines {
		if m := nodeTotal.find(line); m != nil {
			n[m[1]] += number(m[2])
		}
	}
	r, parents := readTAP(t)
	if r == nil {
		r, parents = readNodeSpec(t.lines)
	}
	if _, hasEnd := n["fail"]; !hasEnd {
		if r.isEmpty() {
			return nil
		}
		return &r.Report
	}
	// A test that failed only through its subtests is counted, and so is a file
	// that did not load.
	isNamed := r.count(n["pass"], n["fail"]+n["cancelled"]-parents-len(r.Problems), n["skipped"]+n["todo"])
	r.Framework = "node"
	r.failIf(n["fail"]+n["cancelled"] > 0)
	operands, ok := c.operands("--test --experimental-test-coverage --experimental-strip-types --enable-source-maps --no-warnings --test-force-exit",
		"--test-reporter --test-concurrency --test-timeout --import --require --loader")
	if ok && isNamed && len(r.Problems) == 0 && n["tests"] > 0 && (!t.isPartial() || n["fail"]+n["cancelled"] == 0) {
		r.Whole = wholePaths(operands, isFile)
	}
	return &r.Report
}

// readTAP hands on the top-level tests that are complete, numbered anew, since
// the reader of reports rightly refuses a stream with gaps.
func readTAP(t *transcript) (r *results, parents int) {
	isTAP := slices.ContainsFunc(t.lines, func(line string) bool {
		return ascii.HasAnyPrefix(line, "TAP version ", "# Subtest: ", "1..")
	})
	if !isTAP {
		return nil, 0
	}
	var stream, pending strings.Builder
	count, hasStart, inYAML := 0, false, false
	lastResult := -2 // the line of the last that was handed on
	for i, line := range t.lines {
		switch m := tapResult.find(line); {
		case line == cutMark:
			if pending.Reset(); inYAML {
				stream.WriteString("  ...\n")
			}
			hasStart, inYAML = false, false
		case inYAML || line == "  ---" && i == lastResult+1:
			stream.WriteString(line + "\n")
			inYAML = line != "  ..."
		case m != nil && !hasStart && strings.Contains(pending.String(), "    1.."):
			pending.Reset() // The start of its subtests is missing.
		case m != nil:
			count, lastResult = count+1, i
			if hasStart {
				stream.WriteString(pending.String())
			}
			fmt.Fprintf(&stream, "%s %d%s\n", m[1], count, m[2])
			pending.Reset()
		case ascii.HasAnyPrefix(line, "TAP version ", "# Subtest: ", "1.."):
			if !hasStart {
				pending.Reset()
			}
			if hasStart = true; line[0] == '#' {
				pending.WriteString(line + "\n")
			}
		case ascii.HasAnyPrefix(line, " ", "#", "Bail out!"):
			pending.WriteString(line + "\n")
		}
		if strings.HasSuffix(line, "failureType: 'subtestsFailed'") {
			parents++
		}
	}
	if inYAML {
		stream.WriteString("  ...\n")
	}
	read, err := report.Read("output", strings.NewReader(fmt.Sprintf("TAP version 13\n%s1..%d\n", &stream, count)))
	if err != nil || count == 0 {
		return nil, 0
	}
	r = &results{Report: *read}
	// Node reports a file that did not load as a test of that name.
	r.Cases = slices.DeleteFunc(r.Cases, func(c report.Case) bool {
		isBroken := c.Status == report.Failed && isFile(c.Name) && (c.File == "" || strings.HasSuffix(c.File, c.Name))
		if isBroken {
			r.problem(c.Name, fileFailed, c.Detail)
		}
		return isBroken
	})
	return r, parents
}

// readNodeSpec reads the tree of tests, then the list of failures, which has the
// files but not the enclosing titles.
func readNodeSpec(lines []string) (r *results, parents int) {
	r = &results{}
	var (
		titles outline
		// failures holds the cases by title and duration, which the list repeats.
		failures    = map[string]int{}
		lastFailure = -1 // the line of the last
		opened      = map[int]int{}
		place       []string
	)
	for i := 0; i < len(lines); i++ {
		line, indent, at := lines[i], indentOf(lines[i]), i
		m := nodeResult.find(line)
		if m == nil {
			if title, ok := strings.CutPrefix(line[indent:], "▶ "); ok {
				titles.enter(indent, title)
				opened[indent] = i
			} else if line == cutMark {
				titles = outline{}
			} else if line != "" {
				place = nodePlace.find(line)
			}
			continue
		}
		status, text := statusOf(m[1]), ""
		if m[1] == "✖" {
			var end int
			text, end = take(lines, i+1, func(next string) bool { return next != "" && indentOf(next) <= indent })
			i = end - 1
		}
		if m[4] != "" {
			status = report.Skipped
		}
		j, isRepeat := failures[m[2]+m[3]]
		depth := slices.Index(titles.indents, indent)
		isParent := depth >= 0 && titles.titles[depth] == m[2]
		name, isNamed := titles.name(indent, 0, m[2])
		switch {
		case isRepeat && j < 0:
		case isRepeat:
			r.Cases[j].Message, r.Cases[j].Detail = ascii.FirstLine(text), text
		case status == report.Failed && isFile(m[2]):
			failures[m[2]+m[3]] = -1
			r.problem(m[2], fileFailed, text)
		case isParent && (status != report.Failed || lastFailure > opened[indent]):
			if status == report.Failed {
				parents++
			}
		case status == report.Skipped && place != nil || !isNamed:
		default:
			j, isRepeat = len(r.Cases), true
			c := report.Case{Name: name, Status: status, Duration: duration(m[3])}
			if status == report.Failed {
				c.Message, c.Detail, failures[m[2]+m[3]] = ascii.FirstLine(text), text, j
			}
			r.Cases = append(r.Cases, c)
		}
		if status == report.Failed {
			lastFailure = at
		}
		if isRepeat && j >= 0 && place != nil {
			r.Cases[j].File, r.Cases[j].Line = place[1], number(place[2])
		}
		place = nil
	}
	return r, parents
}
