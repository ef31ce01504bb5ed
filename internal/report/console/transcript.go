package console

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"winnow/internal/report"
)

// Of a longer output, the start and the end are kept, each of maxHalf bytes.
const (
	maxHalf     = 12 << 20
	maxLine     = 8 << 10
	maxJSONLine = 10 << 20
	lineCost    = 16 // a string's header
)

// cutMark stands where something was left out, by this package or before it.
const cutMark = "[...]"

// A transcript is the clean lines of an output.
type transcript struct {
	lines []string
	// isCut is set if lines are known to be missing, and isFiltered if they may be.
	isCut, isFiltered bool
}

func (t *transcript) isPartial() bool { return t.isCut || t.isFiltered }

var truncation = lazy(`^\s*(?:\.\.\.|…)? ?[\[(]?\d+ (?:characters|chars|lines|bytes|tokens) (?:truncated|omitted)[\])]? ?(?:\.\.\.|…)?$`)

// isTruncation reports whether a line is an agent's note that it cut the output.
func isTruncation(line string) bool {
	return (strings.Contains(line, " truncated") || strings.Contains(line, " omitted")) && truncation.matches(line)
}

func readTranscript(r io.Reader) *transcript {
	t := &transcript{}
	in := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxLine)
	var tail []string
	var headSize, tailSize int
	isOver := false
	for {
		raw, err := readLine(in)
		for line := range strings.Lines(report.Clean(raw)) {
			if line = strings.TrimRight(line, " \n"); isTruncation(line) {
				line, t.isCut = cutMark, true
			}
			if headSize < maxHalf {
				t.lines, headSize = append(t.lines, line), headSize+len(line)+lineCost
				continue
			}
			tail, tailSize = append(tail, line), tailSize+len(line)+lineCost
			for tailSize > maxHalf {
				tailSize -= len(tail[0]) + lineCost
				tail[0], tail, isOver = "", tail[1:], true
			}
		}
		if err != nil {
			t.isCut = t.isCut || isOver || !errors.Is(err, io.EOF)
			break
		}
	}
	if isOver {
		t.lines = append(t.lines, cutMark)
	}
	t.lines = append(t.lines, tail...)
	return t
}

// readLine reads a line, and keeps its start.
func readLine(in *bufio.Reader) (string, error) {
	var line strings.Builder
	for {
		part, err := in.ReadSlice('\n')
		if line.Len() == 0 || line.String()[0] == '{' && line.Len() < maxJSONLine {
			line.Write(part)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line.String(), err
		}
	}
}

// take returns the lines from start up to one that ends them, without their
// common indentation, and the index of that line. It blanks them, so that no
// other reader takes what a test printed for results.
func take(lines []string, start int, ends func(line string) bool) (text string, end int) {
	indent := maxLine
	for end = start; end < len(lines) && lines[end] != cutMark && !ends(lines[end]); end++ {
		if lines[end] != "" {
			indent = min(indent, indentOf(lines[end]))
		}
	}
	var clip report.Clip
	for i := start; i < end; i++ {
		clip.Add(lines[i][min(indent, len(lines[i])):] + "\n")
		lines[i] = ""
	}
	return report.Cap(strings.Trim(clip.String(), "\n"), report.MaxDetail), end
}

// An outline follows titles that nest by indentation.
type outline struct {
	titles  []string
	indents []int
}

const maxDepth = 64

// leave closes the titles that do not enclose a line.
func (o *outline) leave(indent int) {
	for n := len(o.indents); n > 0 && o.indents[n-1] >= indent; n-- {
		o.titles, o.indents = o.titles[:n-1], o.indents[:n-1]
	}
}

func (o *outline) enter(indent int, title string) {
	if o.leave(indent); len(o.titles) < maxDepth {
		o.titles, o.indents = append(o.titles, title), append(o.indents, indent)
	}
}

// name returns a test's full name, given the indentation of the top level. It
// reports false if enclosing titles were cut off.
func (o *outline) name(indent, top int, title string) (string, bool) {
	o.leave(indent)
	n := len(o.titles)
	return report.Cap(strings.Join(append(o.titles[:n:n], title), " > "), report.MaxMessage), indent == top+2*n
}
