package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"winnow/internal/history"
	"winnow/internal/op"
)

// This file writes GitHub's workflow commands, and keeps other text from being taken for one.

// GitHub shows the first ten annotations of each level. Later ones are only in the log.
const (
	maxAnnotations = 50
	annotationText = 2000
)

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
