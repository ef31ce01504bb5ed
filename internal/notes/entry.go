package notes

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"winnow/internal/text"
)

// This file holds the text of a journal file.

// The actions that winnow records.
const (
	ActionChange   = "record-change"
	ActionDeletion = "record-deletion"
	ActionCheck    = "check-changes"
)

// An Entry says why a file changed.
type Entry struct {
	// At is in the writer's zone.
	At                   time.Time
	Action, File, Reason string
}

const (
	stampLayout = "2006-01-02T15:04:05.000Z07:00"
	fileLabel   = "**File:**"
	reasonLabel = "**Reason:**"
)

func encodeEntries(entries []Entry) []byte {
	var out bytes.Buffer
	for i, e := range entries {
		if i > 0 {
			out.WriteByte('\n')
		}
		fmt.Fprintf(&out, "## [%s] %s\n%s %s\n%s %s\n", e.At.Format(stampLayout), quote(e.Action), fileLabel, quote(e.File), reasonLabel, quote(e.Reason))
	}
	return out.Bytes()
}

// quote keeps a value on its line, where it cannot pass for a part of the format.
func quote(value string) string {
	isOdd := func(r rune) bool { return !strconv.IsPrint(r) }
	if value == "" || value[0] == '"' || value != strings.TrimSpace(value) || !utf8.ValidString(value) || strings.ContainsFunc(value, isOdd) {
		return strconv.Quote(value)
	}
	return value
}

// parseStamp takes a stamp with no zone, which is how wikifier writes them, as local time.
func parseStamp(stamp string) (time.Time, bool) {
	stamp = strings.Replace(strings.TrimSpace(stamp), " ", "T", 1)
	if at, err := time.Parse(time.RFC3339, stamp); err == nil {
		return at, true
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04:05 MST", "2006-01-02T15:04:05 -0700", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, stamp, time.Local); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// An entryReader reads all the entries of a file that are whole, whatever lies between them.
type entryReader struct {
	name string
	// wikifier is set for its files. They quote nothing, and older ones have
	// titles, further lines in a reason, and entries with no file.
	wikifier bool
	entries  []Entry
	problems []*Problem

	entry Entry
	// start is the line of the open entry's heading, or 0.
	start              int
	hasFile, hasReason bool
	// lost is set from a bad line to the next heading, so that one mistake is reported once.
	lost bool
}

func decodeEntries(name string, data []byte, wikifier bool) ([]Entry, []*Problem) {
	r := entryReader{name: name, wikifier: wikifier}
	number := 0
	for line := range strings.Lines(string(text.Typed(data))) {
		number++
		r.read(number, strings.TrimSpace(line))
	}
	if r.finish(); len(r.entries)+len(r.problems) == 0 && !wikifier {
		r.report(1, "it holds no entry", "restore it from git, or delete it")
	}
	return r.entries, r.problems
}

func (r *entryReader) read(number int, line string) {
	switch {
	case line == "":
	case isConflictMarker(line):
		r.finish()
		if line[0] == '<' || len(r.problems) == 0 {
			r.report(number, "it has a merge conflict", "delete the marker lines, and keep the entries of both sides")
		}
		r.lost = false
	case strings.HasPrefix(line, "## "):
		r.finish()
		stamp, action, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line[2:]), "["), "]")
		at, ok := parseStamp(stamp)
		if r.lost = !ok || strings.TrimSpace(action) == ""; r.lost {
			r.report(number, fmt.Sprintf("%.60q is not a heading with a time and an action", line), "write it as `## [2026-01-02T03:04:05Z] record-change`")
			return
		}
		r.start, r.entry = number, Entry{At: at, Action: r.unquote(action)}
	case r.start > 0 && !r.hasFile && strings.HasPrefix(line, fileLabel):
		r.hasFile, r.entry.File = true, r.unquote(line[len(fileLabel):])
	case r.start > 0 && !r.hasReason && strings.HasPrefix(line, reasonLabel):
		r.hasReason, r.entry.Reason = true, r.unquote(line[len(reasonLabel):])
	case r.wikifier && (strings.HasPrefix(line, "# ") && r.start == 0 || line == "---"):
	case r.wikifier && r.hasReason && !strings.HasPrefix(line, fileLabel) && !strings.HasPrefix(line, reasonLabel):
		r.entry.Reason += "\n" + line
	case !r.lost:
		r.lost = true
		r.report(number, fmt.Sprintf("%.60q is no part of an entry", line), "an entry is a heading, a "+fileLabel+" line and a "+reasonLabel+" line, so mend or delete this one. If a later version wrote it, upgrade winnow")
	}
}

func (r *entryReader) finish() {
	switch {
	case r.start == 0:
	case r.hasReason && (r.hasFile || r.wikifier):
		r.entries = append(r.entries, r.entry)
	case !r.lost:
		r.report(r.start, "the entry is cut short", "give it a "+fileLabel+" line and a "+reasonLabel+" line")
	}
	r.start, r.hasFile, r.hasReason = 0, false, false
}

func (r *entryReader) unquote(value string) string {
	if value = strings.TrimSpace(value); !r.wikifier && strings.HasPrefix(value, `"`) {
		// What only starts with a quote was typed by hand, and means itself.
		if plain, err := strconv.Unquote(value); err == nil {
			return plain
		}
	}
	return value
}

func (r *entryReader) report(line int, what, next string) {
	r.problems = append(r.problems, &Problem{r.name, line, what, next})
}
