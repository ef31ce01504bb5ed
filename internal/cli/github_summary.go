package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"winnow/internal/op"
	"winnow/internal/triage"
)

// These bounds keep a summary well under the size above which GitHub drops it.
const (
	summaryLimit   = 1 << 20
	summaryCauses  = 30
	summaryMembers = 10
	summaryText    = 200
)

// appendSummary leaves out the body if the step's earlier text leaves no room for it.
func appendSummary(path, head, body string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	var size int
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		// That text may not end its line, or its paragraph.
		size, head = int(info.Size()), "\n\n"+head
	}
	switch {
	case size+len(head)+len(body) <= summaryLimit:
		_, err = file.WriteString(head + body)
	case size+len(head) <= summaryLimit:
		_, err = file.WriteString(head)
	default:
		err = errors.New("it is full")
	}
	return errors.Join(err, file.Close())
}

func summaryHead(run *op.TestRun) string {
	var title strings.Builder
	for _, s := range counts(run.Findings) {
		title.WriteString(s.text)
	}
	mark, line := "✅", strings.TrimSuffix(title.String(), ".")
	switch {
	case run.Interrupted:
		mark, line = "⚠️", "interrupted, so the run is not recorded"
	case run.Excused != "":
		mark = "⚠️"
	case !run.Green || run.ExitCode != 0:
		mark = "❌"
	}
	if run.Selected != nil && len(run.Commands) == 0 {
		line = "no test ran"
	}
	head := fmt.Sprintf("### %s winnow: %s\n\n", mark, line)
	if run.Selected != nil {
		head += fmt.Sprintf("Selected %d of %s.\n\n", *run.Selected, op.Plural(*run.Total, "test"))
	}
	if run.Excused != "" {
		head += fmt.Sprintf("Exit code 0: %s.\n\n", run.Excused)
	}
	return head
}

// markdown is a summary that is being written. A user's text enters only through code.
type markdown struct{ strings.Builder }

func (m *markdown) line(format string, args ...any) { _, _ = fmt.Fprintf(m, format+"\n", args...) }

func summaryBody(f *op.Findings) string {
	m, causes := &markdown{}, slices.Concat(problemCauses(f), causesOf(f))
	for _, c := range causes[:min(len(causes), summaryCauses)] {
		m.cause(c)
	}
	if len(causes) > summaryCauses {
		m.line("… and %s, which `winnow query clusters` lists.\n", op.Plural(len(causes)-summaryCauses, "more cause"))
	}
	if len(f.Retried) > 0 {
		m.line("#### ~ %d flaky: passed on a retry\n", len(f.Retried))
		m.tests(f.Retried)
	}
	if f.Outage {
		m.line("Nearly every test failed, so this run is left out of the flake statistics.\n")
	}
	if f.Coverage != nil {
		m.line("| Coverage | Covered | Total | Share |\n|---|--:|--:|--:|")
		c := f.Coverage
		m.line("| Lines | %d | %d | %.1f%% |", c.Lines.Covered, c.Lines.Total, triage.Percent(c.Lines))
		if c.Branches.Total > 0 {
			m.line("| Branches | %d | %d | %.1f%% |", c.Branches.Covered, c.Branches.Total, triage.Percent(c.Branches))
		}
		if c.Functions.Total > 0 {
			m.line("| Functions | %d | %d | %.1f%% |", c.Functions.Covered, c.Functions.Total, triage.Percent(c.Functions))
		}
		m.line("")
	}
	return m.String()
}

func (m *markdown) cause(c cause) {
	lead := c.tests[leadOf(c)]
	message := lead.Headline
	if hasSeveralErrors(c) {
		message = cmp.Or(c.cluster.Pattern, message)
	}
	m.line("#### %s\n", strings.TrimSuffix(fmt.Sprintf(c.meaning.label, len(c.tests))+": "+code(message), ": "))
	for _, s := range suspectsOf(c) {
		m.line("Suspect: %s (%s)\n", code(suspectName(s)), escapeMarkdown(s.Reason))
	}
	if lead.FlipRate != nil {
		m.line("Evidence: %s Flip rate %.0f%%.\n", escapeMarkdown(lead.Evidence), 100**lead.FlipRate)
	}
	m.tests(c.tests)
}

func (m *markdown) tests(tests []op.TestFailure) {
	m.line("| Test | Failed at |\n|---|---|")
	for _, t := range tests[:min(len(tests), summaryMembers)] {
		m.line("| %s | %s |", code(t.TestID), code(t.Location))
	}
	if len(tests) > summaryMembers {
		m.line("| … and %d more | |", len(tests)-summaryMembers)
	}
	m.line("")
}

// code uses the tag, in which GitHub makes no mention or emoji. Between backticks
// nothing can be escaped.
func code(text string) string {
	if text == "" {
		return ""
	}
	return "<code>" + escapeMarkdown(text) + "</code>"
}

// escapeMarkdown returns one short line that renders as the text, anywhere but at
// the start of a line.
func escapeMarkdown(text string) string {
	text = printable(op.Shorten(strings.ReplaceAll(text, "\n", " "), summaryText))
	isWord := func(i int) bool {
		return i >= 0 && i < len(text) && text[i] < unicode.MaxASCII && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == '&':
			out.WriteString("&amp;")
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '\\':
			// A table would take a backslash before a pipe for that one's escape.
			out.WriteString("&#92;")
		case strings.ContainsRune("`*[]|~$", r), r == '_' && (!isWord(i-1) || !isWord(i+1)),
			strings.HasPrefix(text[i:], "://"), r == '.' && strings.HasSuffix(text[:i], "www"):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
