package web

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"winnow/internal/analytics"
	"winnow/internal/op"
	"winnow/internal/report"
	"winnow/internal/triage"
	"winnow/internal/web/page"
)

// This file says how things are worded on every page. Times are UTC.

func notice(style page.Style, text string) page.Notice {
	return page.Notice{Style: style, Line: page.Line{page.Plain.Of(text)}}
}

// sentence makes one of an error's text.
func sentence(text string) string {
	text = strings.TrimSpace(text)
	word, _, _ := strings.Cut(text, " ")
	if first, size := utf8.DecodeRuneInString(text); text != "" && !strings.ContainsAny(word, "@./_") {
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(text, ".") + "."
}

// prose takes winnow's own words, and shows what stands between backticks as code.
func prose(text string) (line page.Paragraph) {
	for i, part := range strings.Split(text, "`") {
		line = append(line, [...]page.Style{page.Plain, page.Code}[i%2].Of(part))
	}
	return line
}

func day(t time.Time) page.Span {
	if t.IsZero() {
		return page.Faint.Of("never")
	}
	return page.Whole.Of(t.UTC().Format(time.DateOnly))
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }

func lasting(d time.Duration) string { return op.Duration(analytics.Millis(d)) }

func share(percent float64) string { return fmt.Sprintf("%.4g%%", math.Floor(10*percent)/10) }

func passRate(passed, failed int) string {
	if passed+failed == 0 {
		return "–"
	}
	return share(triage.PassRate(passed, failed))
}

func counted(n int) page.Span {
	digits := fmt.Sprint(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return page.Plain.Of(digits)
}

// alarming is counted for what should be none.
func alarming(n int, style page.Style) page.Span {
	if n == 0 {
		return counted(0)
	}
	return style.Of(counted(n).Text)
}

// outcome has a sign for each status, so that colour is never the only one.
func outcome(status report.Status, retries int) page.Span {
	switch {
	case status == report.Failed:
		return page.Bad.Of("✗\u00a0failed")
	case status == report.Skipped:
		return page.Faint.Of("–\u00a0skipped")
	case retries > 0:
		return page.Warn.Of("↻\u00a0passed on a retry")
	}
	return page.Good.Of("✓\u00a0passed")
}

func verdict(class string) page.Span {
	switch triage.Class(class) {
	case triage.New:
		return page.Bad.Of("new")
	case triage.Flaky:
		return page.Warn.Of("flaky")
	case triage.PreExisting:
		return page.Faint.Of("pre-existing")
	}
	return page.Plain.Of("unknown")
}

func shortCommit(commit string) string { return fmt.Sprintf("%.7s", commit) }

// headline is the first line of an error.
func headline(message string) string { return op.Shorten(strings.TrimSpace(message), 200) }
