package notes

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"winnow/internal/lang"
)

// maxIssues bounds the names that one kind of issue lists.
const maxIssues = 50

// A Verdict says whether a file's note matches its code.
type Verdict struct {
	// Verification is Verified, NoNote or Unchecked. It holds only if there are no Issues.
	Verification string
	Issues       []string
	// Warning says why a note is Unchecked.
	Warning string
	// Note is nil if the file has none.
	Note *Note

	hash    string
	symbols []string
}

// Verify compares a file's note with its public names, and with those that its row
// had when it was last green. Facts may be nil.
func (f *Folder) Verify(file string, source Content, facts *lang.File, row Row) (*Verdict, error) {
	note, err := f.Note(file)
	if err != nil {
		return nil, err
	}
	symbols, unknown := publicSymbols(file, source, facts)
	v := &Verdict{Verification: Verified, Note: note, hash: source.Hash, symbols: symbols}
	switch {
	case note == nil:
		v.Verification = NoNote
	case symbols == nil:
		v.Verification, v.Warning = Unchecked, fmt.Sprintf("the note of %s was not checked, since %s", file, unknown)
	case row.Status == Green && source.Matches(row.Hash):
		// The code is the same, so other names would only show that another tool listed them.
		v.Issues = compare(note, symbols, Row{})
	default:
		v.Issues = compare(note, symbols, row)
	}
	return v, nil
}

// MarkGreen returns a row that is green as of the verdict. With issues it is Forced.
func (v *Verdict) MarkGreen(row Row, reason string, now time.Time) Row {
	verification := v.Verification
	if len(v.Issues) > 0 {
		verification = Forced
	}
	row.Set(Green, reason, verification, v.hash, now)
	// Names that cannot be told now are still the last that were known.
	if v.symbols != nil {
		row.Symbols = v.symbols
	}
	if row.NoteHash = ""; v.Note != nil {
		row.NoteHash = v.Note.content.Hash
	}
	return row
}

func compare(note *Note, symbols []string, last Row) (issues []string) {
	list := func(kind string, names []string) {
		for _, name := range names[:min(len(names), maxIssues)] {
			issues = append(issues, kind+": "+name)
		}
		if len(names) > maxIssues {
			issues = append(issues, fmt.Sprintf("%s: … and %d more", kind, len(names)-maxIssues))
		}
	}
	list("undocumented_new_symbols", slices.DeleteFunc(slices.Clone(symbols), func(name string) bool { return mentions(note.Text, name) }))
	if last.Symbols == nil {
		return issues
	}
	code, before := codeIn(note.Text), slices.Compact(slices.Sorted(slices.Values(last.Symbols)))
	list("wiki_mentions_removed_symbols", slices.DeleteFunc(slices.Clone(before), func(name string) bool {
		_, stays := slices.BinarySearch(symbols, name)
		return stays || !mentions(code, name)
	}))
	if !slices.Equal(before, symbols) && note.content.Matches(last.NoteHash) {
		issues = append(issues, "wiki_not_updated_for_api_change")
	}
	return issues
}

// mentions reports whether a text has a name as a whole identifier. Markdown may escape its underscores.
func mentions(text, name string) bool {
	if name == "" {
		return false
	}
	if strings.Contains(text, `\_`) {
		text = strings.ReplaceAll(text, `\_`, "_")
	}
	for from := 0; ; from++ {
		at := strings.Index(text[from:], name)
		if at < 0 {
			return false
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(name):])
		if !continuesName(before) && !continuesName(after) {
			return true
		}
	}
}

// continuesName leaves out the scripts that are written without spaces around a name.
func continuesName(r rune) bool {
	return r == '_' || r == '$' || unicode.IsDigit(r) ||
		unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// codeIn returns all that stands between two equal runs of backticks, which covers fences too.
func codeIn(text string) string {
	var code strings.Builder
	for {
		start := strings.IndexByte(text, '`')
		if start < 0 {
			return code.String()
		}
		rest := strings.TrimLeft(text[start:], "`")
		ticks := text[start : len(text)-len(rest)]
		inner, after, closed := strings.Cut(rest, ticks)
		// Only a fence goes on past its paragraph.
		if text = rest; closed && (len(ticks) >= 3 || !strings.Contains(inner, "\n\n")) {
			code.WriteString(inner + "\n")
			text = after
		}
	}
}
