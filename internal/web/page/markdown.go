package page

import (
	"fmt"
	"strings"
	"unicode"
)

// Markdown returns the page without its menu and its forms.
func (p *Page) Markdown() []byte {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\n", escaped(p.Title))
	if len(p.Tabs) > 0 {
		links := make([]string, len(p.Tabs))
		for i, tab := range p.Tabs {
			links[i] = tab.markdown(false)
		}
		out.WriteString(strings.Join(links, " · ") + "\n\n")
	}
	writeBlocks(&out, p.Blocks)
	return []byte(strings.TrimRight(out.String(), "\n") + "\n")
}

func writeBlocks(out *strings.Builder, blocks []Block) {
	for _, block := range blocks {
		before := out.Len()
		if writeBlock(out, block); out.Len() > before {
			out.WriteString("\n\n")
		}
	}
}

func writeBlock(out *strings.Builder, block Block) {
	switch b := block.(type) {
	case Heading:
		out.WriteString("## " + escaped(string(b)))
	case Paragraph:
		out.WriteString(Line(b).markdown(false))
	case Notice:
		out.WriteString("> " + b.Line.markdown(false))
	case Pre:
		out.WriteString(fenced(string(b)))
	case Fold:
		out.WriteString(escaped(b.Summary) + ":\n\n" + fenced(b.Text))
	case Manual:
		out.WriteString(strings.TrimSpace(string(b)))
	case *Table:
		out.WriteString(b.markdown())
	case Row:
		var inner strings.Builder
		writeBlocks(&inner, b)
		out.WriteString(strings.TrimSpace(inner.String()))
	case Card:
		out.WriteString("### " + b.Title.markdown(false) + "\n\n")
		writeBlock(out, Row(b.Blocks))
	case Stats:
		lines := make([]string, len(b))
		for i, stat := range b {
			if lines[i] = "- " + escaped(stat.Label) + ": " + stat.Value.markdown(false); stat.Note.Text != "" {
				lines[i] += " (" + stat.Note.markdown(false) + ")"
			}
		}
		out.WriteString(strings.Join(lines, "\n"))
	case Strip:
		out.WriteString(escaped(b.Name) + ":")
		for _, group := range b.Groups() {
			out.WriteString(" " + escaped(group[0].Group) + " ")
			for _, mark := range group {
				out.WriteString(mark.Text)
			}
		}
	case Chart:
		values := make([]string, len(b.Points))
		for i, point := range b.Points {
			values[i] = b.Format(point.Value)
		}
		fmt.Fprintf(out, "%s, from %s to %s: %s.", escaped(b.Title), b.Points[0].When, b.Points[len(values)-1].When, strings.Join(values, ", "))
	case Form:
		out.WriteString(b.markdown())
	}
}

func (f Form) markdown() string {
	if !f.IsQuery {
		return "This page has a form, which needs a browser: " + escaped(f.Buttons[0].Label) + "."
	}
	names := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		names[i] = "`" + field.Name + "`"
	}
	return "The address takes " + strings.Join(names, ", ") + "."
}

func (t *Table) markdown() string {
	if len(t.Rows) == 0 {
		return Line(t.Empty).markdown(false)
	}
	var out strings.Builder
	for _, head := range t.Head {
		out.WriteString("| " + escaped(strings.TrimPrefix(head, ">")) + " ")
	}
	out.WriteString("|\n" + strings.Repeat("|---", len(t.Head)) + "|")
	for _, row := range t.Rows {
		out.WriteString("\n|")
		for _, cell := range row {
			out.WriteString(" " + cell.markdown(true) + " |")
		}
	}
	return out.String()
}

func (l Line) markdown(inTable bool) string {
	var out strings.Builder
	for _, span := range l {
		out.WriteString(span.markdown(inTable))
	}
	return strings.TrimSpace(out.String())
}

func (s Span) markdown(inTable bool) string {
	text := escaped(s.Text)
	switch {
	case s.Post != nil, s.Text == "":
		return ""
	// In a table, a bar ends even a span of code.
	case s.Style == Code && strings.TrimSpace(s.Text) != "" && !strings.ContainsAny(s.Text, "`[]<\\\r\n") && (!inTable || !strings.Contains(s.Text, "|")):
		text = "`" + s.Text + "`"
	case s.Style == Below:
		text = " — " + text
	}
	if s.Href == "" {
		return text
	}
	return "[" + text + "](" + strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "|", "%7C").Replace(s.Href) + ")"
}

// escaped returns text that stays text, on one line. It leaves alone what can start no markup, since agents read it as it is.
func escaped(text string) string {
	var out strings.Builder
	letters := []rune(text)
	isWord := func(i int) bool {
		return i >= 0 && i < len(letters) && (unicode.IsLetter(letters[i]) || unicode.IsDigit(letters[i]))
	}
	// isFirst holds while only spaces and digits have come, after which a list could start.
	isFirst := true
	for i, r := range letters {
		before, next := string(letters[max(0, i-3):i]), ' '
		if i+1 < len(letters) {
			next = letters[i+1]
		}
		switch {
		case unicode.IsControl(r):
			r = ' '
		case strings.ContainsRune("\\`*[]<>#|!&~$@", r), r == '_' && (!isWord(i-1) || !isWord(i+1)), r == ':' && next == '/', r == '.' && strings.EqualFold(before, "www"),
			isFirst && (strings.ContainsRune("-+=", r) && !unicode.IsDigit(next) || strings.ContainsRune(".)", r) && i > 0 && unicode.IsSpace(next)):
			out.WriteByte('\\')
		}
		isFirst = isFirst && (r == ' ' || unicode.IsDigit(r))
		out.WriteRune(r)
	}
	return out.String()
}

func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + text + "\n" + fence
}
