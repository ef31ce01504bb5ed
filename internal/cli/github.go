package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"winnow/internal/history"
	"winnow/internal/op"
	"winnow/internal/triage"
)

// This file tells GitHub Actions about a run, with a job summary and annotations.

// These bounds keep a summary well under the size above which GitHub drops it.
const (
	summaryLimit   = 1 << 20
	summaryCauses  = 30
	summaryMembers = 10
	summaryText    = 200
)

// GitHub shows the first ten annotations of each level. Later ones are only in the log.
const (
	maxAnnotations = 50
	annotationText = 2000
)

// tellGitHub does nothing elsewhere, or for a result that is not a run.
func (in *invocation) tellGitHub(ctx context.Context, result any) {
	file := os.Getenv("GITHUB_STEP_SUMMARY")
	run, _ := result.(*op.TestRun)
	if imported, ok := result.(*op.Import); ok && imported.RunID != nil {
		run = &op.TestRun{Findings: imported.Findings}
	}
	if run == nil || file == "" && os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	// Under --json, this is the stream that the tests' output goes to.
	annotate(in.env.Stdout, run.Findings, in.env.RepositoryPaths(ctx))
	if file == "" {
		return
	}
	if err := appendSummary(file, summaryHead(run), summaryBody(run.Findings)); err != nil {
		in.env.Warn(fmt.Sprintf("the job summary is not written: %v; check GITHUB_STEP_SUMMARY", err))
	}
}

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

// problemCauses groups the failures outside tests, as causesOf does the others.
func problemCauses(f *op.Findings) (causes []cause) {
	at := map[string]int{}
	for _, problem := range f.Problems {
		if _, ok := at[problem.Cluster]; !ok || problem.Cluster == "" {
			at[problem.Cluster] = len(causes)
			causes = append(causes, cause{meaning: meaning{label: "✗ %d outside any test", style: red}, cluster: &op.FailureCluster{}})
		}
		causes[at[problem.Cluster]].tests = append(causes[at[problem.Cluster]].tests, problem)
	}
	return causes
}

// leadOf returns the place of a cause's first test that has an error. A parent
// that only failed with its subtest has none.
func leadOf(c cause) int {
	return max(0, slices.IndexFunc(c.tests, func(t op.TestFailure) bool { return t.Error != "" }))
}

// suspectsOf returns a cause's likeliest suspects. A flake has none in the change.
func suspectsOf(c cause) []history.Suspect {
	lead := c.tests[leadOf(c)]
	all := lead.Suspects
	if lead.Class == triage.Flaky || lead.Quarantined {
		return nil
	} else if len(c.tests) == c.cluster.Count {
		all = c.cluster.Suspects
	}
	return slices.DeleteFunc(slices.Clone(all[:min(len(all), shownMembers)]), func(s history.Suspect) bool { return s.Score < 0.7*all[0].Score })
}

func (m *markdown) cause(c cause) {
	lead := c.tests[leadOf(c)]
	message := lead.Headline
	if slices.ContainsFunc(c.tests, func(t op.TestFailure) bool { return t.Error != "" && t.Headline != lead.Headline }) {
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

// annotate writes a workflow command for one test of each cause, and then for the others.
func annotate(out io.Writer, f *op.Findings, inRepository func(string) (string, bool)) {
	var lines strings.Builder
	written := map[string]int{}
	add := func(level, class string, t op.TestFailure, suspects []history.Suspect) {
		if written[level]++; written[level] > maxAnnotations {
			return
		}
		message := []rune(cmp.Or(strings.TrimSpace(t.Error), t.Headline, "failed"))
		if len(message) > annotationText {
			message = append(message[:annotationText], '…')
		}
		text := string(message)
		if len(suspects) > 0 {
			text += "\nSuspect: " + suspectName(suspects[0])
		}
		title := escapeProperty(op.Shorten(class+": "+t.TestID, summaryText))
		lines.WriteString(printable(fmt.Sprintf("::%s %stitle=%s::%s\n", level, placeOf(t, inRepository), title, escapeData(text))))
	}
	causes := slices.Concat(problemCauses(f), causesOf(f))
	for _, leads := range []bool{true, false} {
		for _, c := range causes {
			_, class, _ := strings.Cut(c.meaning.label, "%d ")
			level, lead, suspects := "warning", leadOf(c), suspectsOf(c)
			if c.meaning.style == red {
				level = "error"
			}
			for i, t := range c.tests {
				if (i == lead) == leads {
					add(level, class, t, suspects)
				}
			}
		}
		if leads {
			for _, t := range f.Retried {
				add("warning", "passed on a retry", t, nil)
			}
		}
	}
	if lines.Len() > 0 {
		// A command must start its line, and the tests may not have ended theirs.
		_, _ = io.WriteString(out, "\n"+lines.String())
	}
}

// placeOf returns the properties that tie a failure to a file of the repository, if any.
func placeOf(t op.TestFailure, inRepository func(string) (string, bool)) string {
	where, line := t.Location, ""
	if at := strings.LastIndexByte(where, ':'); at >= 0 {
		if number, err := strconv.Atoi(where[at+1:]); err == nil {
			where, line = where[:at], fmt.Sprintf("line=%d,", number)
		}
	}
	file, found := inRepository(where)
	if own, isThere := inRepository(t.File); !found && isThere || file == "" {
		file, line = own, ""
	}
	if file == "" {
		return ""
	}
	return "file=" + escapeProperty(file) + "," + line
}

func escapeData(s string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(s)
}

func escapeProperty(s string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(s))
}

// inert puts a backslash into whatever GitHub's runner would obey: "::" that starts
// a line, after any space, and "##[" anywhere. It does so everywhere, since a
// container's output reaches the runner without its variables reaching the container.
func inert(text string) string {
	if !strings.Contains(text, "::") && !strings.Contains(text, "##[") {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(text, "##[", `##\[`)) {
		if rest := strings.TrimLeftFunc(line, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }); strings.HasPrefix(rest, "::") {
			line = line[:len(line)-len(rest)] + `\` + rest
		}
		out.WriteString(line)
	}
	return out.String()
}

// inertJSON respells "##[" in whole JSON values, where it can only be in a string.
type inertJSON struct{ io.Writer }

func (w inertJSON) Write(value []byte) (int, error) {
	if !bytes.Contains(value, []byte("##[")) {
		return w.Writer.Write(value)
	}
	_, err := w.Writer.Write(bytes.ReplaceAll(value, []byte("##["), []byte(`##\u005b`)))
	return len(value), err
}
