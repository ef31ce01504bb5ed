package console

import (
	"cmp"
	"strings"

	"winnow/internal/report"
	"winnow/internal/text/ascii"
)

var (
	minitestEnd     = lazy(`^(\d+) (?:runs|tests), \d+ assertions, (\d+) failures, (\d+) errors, (\d+) skips$`)
	minitestVerbose = lazy(`^(\S.*?)#(test_.*?) =(?: .*?)??(?: ([\d.]+ s) = ([.FESW]))?$`)
	minitestLate    = lazy(`([\d.]+ s) = ([.FESW])$`)
	minitestHeading = lazy(`^ *(?:\d+\) )?(Failure|Error|Skipped):$`)
	minitestFailed  = lazy(`^(\S.*?)#(test_.*?)(?: \[(.+:\d+)\])?:$`)
	minitestNumber  = lazy(`^test_\d{4,}_`)
)

func readMinitest(t *transcript, _ call) *report.Report {
	return eachRun(t, minitestEnd.matches, func(lines []string, hasEnd bool) *report.Report {
		r := &results{}
		// started is the test whose outcome is still to come, after what it prints.
		var started []string
		for i := 0; i < len(lines); i++ {
			if failed := minitestFailure(lines, i); failed != nil {
				isSkip := strings.HasSuffix(lines[i], "Skipped:")
				text, end := take(lines, i+2, func(next string) bool {
					return minitestHeading.matches(next) || minitestEnd.matches(next) || minitestVerbose.matches(next) || ascii.HasAnyPrefix(next, "rails test ", "bin/rails test ")
				})
				if i = end - 1; !isSkip {
					addMinitestFailure(r, failed, text)
				}
				continue
			}
			if !strings.Contains(lines[i], " =") {
				continue
			}
			if m := minitestVerbose.find(lines[i]); m != nil {
				started = m
			}
			if m := minitestLate.find(lines[i]); m != nil && started != nil {
				status := map[string]report.Status{"F": report.Failed, "E": report.Failed, "S": report.Skipped}[m[2]]
				r.mark(started[1], "", minitestName(started[2]), status).Duration = duration(m[1])
				started = nil
			}
		}
		if hasEnd {
			m := minitestEnd.find(lines[len(lines)-1])
			failed, skipped := number(m[2])+number(m[3]), number(m[4])
			r.count(number(m[1])-failed-skipped, failed, skipped)
		} else if r.isEmpty() {
			return nil
		}
		return &r.Report
	})
}

// minitestFailure returns the class, the name and the place of the test whose heading is at a line.
func minitestFailure(lines []string, at int) []string {
	if at+1 < len(lines) && strings.HasSuffix(lines[at], ":") && minitestHeading.matches(lines[at]) {
		return minitestFailed.find(lines[at+1])
	}
	return nil
}

func addMinitestFailure(r *results, failed []string, text string) {
	message := ascii.FirstLine(text)
	if place := failed[3]; place != "" {
		// An assertion's message has several short lines, and no stack.
		message, text = strings.Join(strings.Fields(text), " "), text+"\n    "+place+":in `"+failed[2]+"'"
	}
	addError(r.mark(failed[1], "", minitestName(failed[2]), report.Failed), cmp.Or(message, "failed"), text)
}

// minitestName drops the number that a spec gets from its place in its file.
func minitestName(name string) string { return minitestNumber().ReplaceAllString(name, "") }
