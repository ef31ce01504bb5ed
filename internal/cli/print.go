package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"unicode"

	"winnow/internal/op"
)

func (in *invocation) print(args, result any) {
	// An operation that has emitted all it had to say ends with nothing.
	if value := reflect.ValueOf(result); value.Kind() == reflect.Pointer && value.IsNil() {
		return
	}
	run, _ := result.(*op.TestRun)
	if run != nil {
		in.exit = run.ExitCode
	}
	if op.IsFailure(result) {
		in.exit = exitFailed
	}
	captured, _ := result.(*op.Capture)
	issues, _ := args.(*op.IssuesArgs)
	out := bufio.NewWriter(in.stdout)
	affected, _ := result.(*op.Affected)
	ours, _ := args.(*op.AffectedArgs)
	gaffers, _ := args.(*op.AffectedTestsArgs)
	switch {
	case gaffers != nil && gaffers.PrintCmd && affected.RunCommand == nil:
		in.env.Note(affected.Headline())
		in.exit = exitFailed
	case gaffers != nil && gaffers.PrintCmd, ours != nil && ours.PrintCmd && !in.json:
		if affected.RunCommand == nil {
			in.env.Note(affected.Headline())
		} else {
			_, _ = fmt.Fprintln(out, *affected.RunCommand)
		}
	case captured != nil && args.(*op.CaptureArgs).Hook:
		in.answerHook(out, captured)
	case in.json:
		in.printJSON(out, result)
	case run != nil:
		// The tests' own output has stdout.
		in.page(in.stderr, in.stderr).testRun(run)
	case issues != nil && issues.Brief:
		in.page(out, in.stdout).briefIssues(result.(*op.Issues))
	default:
		in.page(out, in.stdout).result(result)
	}
	if err := out.Flush(); err != nil && in.exit == exitOK {
		_, _ = fmt.Fprintln(in.stderr, "winnow: write the result:", err)
		in.exit = exitFailed
	}
}

// render returns a result as it is printed for people.
func render(result any) string {
	var out strings.Builder
	page{out: &out}.result(result)
	return out.String()
}

// answerHook tells a coding agent the news, if there is any.
func (in *invocation) answerHook(out io.Writer, captured *op.Capture) {
	type output struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	}
	if captured.Message != "" {
		in.printJSON(out, map[string]output{"hookSpecificOutput": {captured.Event, captured.Message}})
	}
}

func (in *invocation) printJSON(out io.Writer, value any) {
	if err := writeJSON(inertJSON{out}, value, in.pretty); err != nil {
		in.exit = max(in.exit, exitFailed)
	}
}

func writeJSON(out io.Writer, value any, indented bool) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if indented {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(value)
}

func (in *invocation) printStatus(status *op.Status) {
	if in.env.Profile.Outcomes && status.Failed() {
		status.AsWikifier()
	}
	out, prefix := in.stdout, ""
	if status.Failed() {
		out, prefix, in.exit = in.stderr, "winnow: ", exitFailed
	}
	if status.Usage && !in.env.Profile.OneFailure || status.Switch {
		in.exit = exitUsage
	}
	if status.Upload != nil {
		if in.exit = status.Upload.ExitCode; in.json {
			in.printJSON(in.stderr, status.Upload)
			return
		}
	}
	if in.json {
		in.printJSON(in.stdout, status)
		return
	}
	for _, line := range status.Logs {
		_, _ = fmt.Fprintln(out, inert(printable(line)))
	}
	_, _ = fmt.Fprintln(out, inert(strings.TrimRight(prefix+printable(status.Message)+"\n"+printable(status.Hint), "\n")))
}

// printable escapes the control characters in a name or a path, which a
// terminal would obey.
func printable(s string) string {
	if !strings.ContainsFunc(s, isControl) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if isControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
