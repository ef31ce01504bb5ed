package report

import (
	"cmp"
	"strings"

	"winnow/internal/text/ascii"
)

// isGoFraming reports whether package testing wrote a line to mark a test's start or end.
func isGoFraming(line string) bool {
	line = strings.TrimLeft(line, " ")
	return ascii.HasAnyPrefix(line, "=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "--- PASS:", "--- FAIL:", "--- SKIP:")
}

func isGoCrash(line string) bool { return ascii.HasAnyPrefix(line, "panic: ", "fatal error: ") }

// goPanic drops the note that package testing's own recovery adds to a panic.
func goPanic(line string) string {
	line, _, _ = strings.Cut(line, " [recovered")
	return line
}

// goMessage picks what tells most from a Go test's output. t.Log and t.Error print
// alike, so it prefers an entry worded as a failure. Failing that it gives the
// last entry if guess is set, and else nothing.
func goMessage(output string, guess bool) string {
	var worded, last, other string
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		text := strings.TrimSpace(line)
		entry, isEntry := goEntry(text)
		switch {
		case isGoCrash(line):
			return goPanic(line)
		case text == "WARNING: DATA RACE":
			return text
		case strings.HasPrefix(text, "Error:") && strings.Contains(line, "\t"): // testify
			return goContinued(strings.TrimSpace(text[len("Error:"):]), lines[i+1:], func(next string) bool {
				return strings.HasPrefix(strings.TrimLeft(next, " "), "\t ") && strings.TrimSpace(next) != ""
			})
		case line == "got:": // an example
			return strings.Join(strings.Fields(strings.Join(lines[i:], " ")), " ")
		case isEntry:
			if last = entry; entry == "" || strings.HasSuffix(entry, ":") {
				last = goContinued(entry, lines[i+1:], func(next string) bool { return indentOf(next) > indentOf(line) })
			}
			if worded == "" && soundsFailed(last) {
				worded = last
			}
		case other == "" && !isGoFraming(line) && !ascii.HasAnyPrefix(line, "FAIL", "PASS", "exit status", "coverage:"):
			other = text
		}
	}
	if guess {
		return cmp.Or(worded, last, other)
	}
	return worded
}

// goEntry returns the text of a line like "cart_test.go:12: text".
func goEntry(line string) (string, bool) {
	file, rest, ok := strings.Cut(line, ".go:")
	text, isEntry := strings.CutPrefix(strings.TrimLeft(rest, "0123456789"), ":")
	return strings.TrimSpace(text), ok && isEntry && !strings.Contains(file, ": ")
}

// goContinued adds to an entry the first few lines that continue it.
func goContinued(entry string, rest []string, continues func(string) bool) string {
	for _, line := range rest[:min(len(rest), 3)] {
		if !continues(line) {
			break
		}
		entry = join(" ", entry, strings.TrimSpace(line))
	}
	return entry
}

func soundsFailed(entry string) bool {
	return ascii.ContainsAny(strings.ToLower(entry), "want", "expect", "got ", "got:", "fail", "error", "mismatch", "should", "!=")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
