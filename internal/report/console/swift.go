package console

import (
	"strings"

	"winnow/internal/report"
)

var (
	// XCTest writes "Class.method" on Linux, and "-[Module.Class method]" on Apple's systems.
	xctestResult = lazy(`^Test Case '(?:-\[)?(\S+)[. ](\w+)\]?' (started|passed|failed|skipped)(?: \(([\d.]+) seconds\))?`)
	xctestError  = lazy(`^(\S.*:\d+): error: (?:-\[[^\]]*\]|\S+) : (.*)$`)
	// Swift Testing names no suite, and gives a test's display name if it has one.
	swiftResult = lazy(`^\S+ +Test ("(?:[^"\\]|\\.)*"|\S+\([\w:]*\))(?: with \d+ test cases?)? (passed|failed|skipped|recorded an issue)(?: after ([\d.]+) seconds|.*? at (\S.*?:\d+):\d+: (.*))?`)
)

func readSwift(t *transcript, _ call) *report.Report {
	r := &results{}
	// running is the XCTest that has started and not ended. One that never ends has crashed.
	var running []string
	fail := func(c *report.Case, place, message string) {
		if c.Status = report.Failed; c.Message == "" {
			c.Message = message
		}
		c.Detail += place + ": " + message + "\n"
	}
	for _, line := range t.lines {
		if m := xctestResult.find(line); m != nil {
			if running = m; m[3] != "started" {
				r.mark(m[1], "", m[2], swiftStatus(m[3])).Duration, running = duration(m[4]+"s"), nil
			}
		} else if m := xctestError.find(line); m != nil && running != nil {
			fail(r.at(running[1], "", running[2]), m[1], strings.TrimSuffix(strings.TrimSpace(m[2]), " -"))
		} else if m := swiftResult.find(line); m != nil {
			name, _, _ := strings.Cut(m[1], "(")
			if m[1][0] == '"' {
				name = m[1][1 : len(m[1])-1]
			}
			if c := r.mark("", "", name, swiftStatus(m[2])); m[4] != "" {
				fail(c, m[4], m[5])
			} else {
				c.Duration = duration(m[3] + "s")
			}
		}
	}
	if running != nil && !t.isPartial() {
		r.mark(running[1], "", running[2], report.Failed).Message = "the test program ended in this test"
	}
	if r.isEmpty() {
		return nil
	}
	return &r.Report
}

func swiftStatus(word string) report.Status {
	switch word {
	case "passed":
		return report.Passed
	case "skipped":
		return report.Skipped
	}
	return report.Failed
}
