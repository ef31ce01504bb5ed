package console

import (
	"strings"

	"winnow/internal/errtext"
	"winnow/internal/report"
)

var (
	nextestResult = lazy(`^ +(?:TRY (\d+) )?(PASS|FAIL|SKIP|LEAK|TIMEOUT|TMT|ABORT|SIG[A-Z]+|LEAK-FAIL|FL\+LK|FAIL \+ LEAK) \[ *([\d.]+s)? *\] (?:\([^)]*\) )?(\S+) +(\S.*)$`)
	nextestOther  = lazy(`^(?:[─-]{12}$| +(?:SLOW|RETRY|DELAY|FLAKY|START|TERMINATING|Cancell?ing) )`)
	nextestEnd    = lazy(`^ +Summary \[ *([\d.]+s)\] (\d+/)?\d+ tests? run: (.*)$`)
)

func readNextest(t *transcript, c call) *report.Report {
	r := &results{}
	var totals []string
	for i := 0; i < len(t.lines); i++ {
		if m := nextestEnd.find(t.lines[i]); m != nil {
			totals = m
		}
		m := nextestResult.find(t.lines[i])
		if m == nil {
			continue
		}
		// Cargo calls the binary "crate::rates" just "rates".
		class := strings.ReplaceAll(m[4][strings.LastIndexAny(m[4], ":/")+1:], "-", "_")
		test := r.at(class, "", m[5])
		test.Duration, test.Retries = duration(m[3]), max(number(m[1])-1, test.Retries)
		switch m[2] {
		case "PASS", "LEAK":
			test.Status = report.Passed
		case "SKIP":
			test.Status = report.Skipped
		default:
			test.Status = report.Failed
		}
		// What follows is the test's own output, in which cargo's reader would
		// find another run. After the totals there is only a list.
		if totals != nil && (i+1 == len(t.lines) || !strings.Contains(t.lines[i+1], "───")) {
			continue
		}
		text, end := take(t.lines, i+1, func(next string) bool {
			return nextestResult.matches(next) || nextestOther.matches(next) || nextestEnd.matches(next)
		})
		if i = end - 1; test.Status == report.Failed && test.Detail == "" {
			test.Message, test.Detail = nextestMessage(m[2], text), text
		}
	}
	if totals == nil && r.isEmpty() {
		if c.runner != "" {
			addCargoErrors(r, t.lines, c, false)
		}
		if r.isEmpty() {
			return nil
		}
	}
	if totals != nil {
		n := tally(totals[3])
		r.Duration = duration(totals[1])
		isNamed := r.count(n["passed"], n["failed"]+n["timed"], n["skipped"])
		operands, ok := c.operands("--workspace --all --release --locked --offline --all-features --no-fail-fast --no-capture",
			"-j --test-threads --color --features --retries --status-level --final-status-level --failure-output")
		if ok && isNamed && totals[2] == "" && len(operands) == 0 {
			r.Whole = []string{"."}
		}
	}
	return &r.Report
}

func nextestMessage(outcome, text string) string {
	if outcome == "TIMEOUT" || outcome == "TMT" {
		return "the test timed out"
	}
	if _, stderr, ok := strings.Cut(text, "stderr ───\n"); ok {
		text = stderr
	} else if _, note, ok := strings.Cut(text, " stdout ----\n"); ok {
		text = note
	} else if !strings.Contains(text, " panicked at ") {
		return ""
	}
	return errtext.Headline("", text)
}
