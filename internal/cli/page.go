package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"winnow/internal/collect"
	"winnow/internal/op"
)

// A page prints results for people. All text passes through printable, so only
// the page itself can send a terminal an escape.
type page struct {
	out io.Writer
	// limit is the user's bound on long lists, or 0.
	limit int
	// width is that of the terminal, or 0 if the output goes elsewhere.
	width  int
	colour bool
}

// page returns one that writes to out, which leads to device.
func (in *invocation) page(out, device io.Writer) page {
	p := page{out: out, limit: in.limit}
	if collect.IsTerminal(device) {
		p.width, _, _ = term.GetSize(int(device.(*os.File).Fd()))
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return p
}

// A style is the parameter of a terminal's escape. Colour only repeats what the
// text says.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// A span is text in one style, and a cell some spans in a row.
type (
	span struct {
		text  string
		style style
	}
	cell []span
)

func (s style) of(format string, args ...any) cell {
	return cell{{printable(fmt.Sprintf(format, args...)), s}}
}

func (c cell) width() (n int) {
	for _, s := range c {
		n += utf8.RuneCountInString(inOneLine(s.text))
	}
	return n
}

func (p page) line(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		p.cells(plain.of("%s", line))
	}
}

// inOneLine escapes line ends, which a test's name may have.
func inOneLine(text string) string { return strings.ReplaceAll(text, "\n", `\n`) }

// cells prints one line.
func (p page) cells(cells ...cell) {
	var line strings.Builder
	for _, c := range cells {
		for _, s := range c {
			if p.colour && s.style != plain && s.text != "" {
				s.text = "\x1b[" + string(s.style) + "m" + s.text + "\x1b[0m"
			}
			line.WriteString(inOneLine(s.text))
		}
	}
	_, _ = fmt.Fprintln(p.out, inert(strings.TrimRight(line.String(), " ")))
}

// prose returns a message's first line, cut to what is left of the page after some columns.
func (p page) prose(text string, used int) string {
	const least, most = 40, 200
	if p.width == 0 {
		return op.Shorten(text, most)
	}
	return op.Shorten(text, max(least, p.width-used))
}

// table prints rows under a header, whose words are separated by "|". A column
// whose word starts with ">" is aligned to the right, and a last one that
// starts with "~" is prose, which is cut to fit.
func (p page) table(header string, rows [][]cell) {
	words := strings.Split(header, "|")
	head, widths := make([]cell, len(words)), make([]int, len(words))
	for i, word := range words {
		head[i] = faint.of("%s", strings.TrimLeft(word, ">~"))
	}
	rows = append([][]cell{head}, rows...)
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], c.width())
		}
	}
	for _, row := range rows {
		var line []cell
		used := 0
		for i, c := range row {
			gap := plain.of("%*s", widths[i]-c.width(), "")
			switch words[i][0] {
			case '>':
				line = append(line, gap, c, plain.of("  "))
			case '~':
				line = append(line, c[0].style.of("%s", p.prose(c[0].text, used)))
			default:
				line = append(line, c, gap, plain.of("  "))
			}
			used += widths[i] + 2
		}
		p.cells(line...)
	}
}

// some prints the first items of a list, and how many more there are.
func some[T any](p page, items []T, most int, indent, noun string, print func(T)) {
	if len(items) == most+1 {
		most++
	}
	for _, item := range items[:min(len(items), most)] {
		print(item)
	}
	if len(items) > most {
		p.line("%s… and %s", indent, op.Plural(len(items)-most, "more "+noun))
	}
}
