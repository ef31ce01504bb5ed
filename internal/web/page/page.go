// Package page is what a page is made of, apart from how it is written out.
//
// Every string in it is text. Only this package writes markup, so nothing that a
// user has named can become any.
package page

import "fmt"

// A Page is one answer.
type Page struct {
	Title string
	// Program is the name under which winnow runs.
	Program string
	// Status is HTTP's, or 0 for 200.
	Status int
	// Menu is at the top of every page, Trail leads to this one, and Tabs to those beside it.
	Menu, Trail, Tabs Line
	Blocks            []Block
}

// Add appends blocks.
func (p *Page) Add(blocks ...Block) *Page {
	p.Blocks = append(p.Blocks, blocks...)
	return p
}

// A Style is how a span looks. Colour only repeats what its text says.
type Style string

// The styles.
const (
	Plain   Style = ""
	Code    Style = "code"
	Strong  Style = "strong"
	Faint   Style = "faint"
	Good    Style = "good"
	Bad     Style = "bad"
	Warn    Style = "warn"
	Current Style = "current"
	// Whole is plain, and is never broken over lines.
	Whole Style = "whole"
	// Below is a faint line under what comes before it.
	Below Style = "below"
)

// A Span is text in one style. With Href it is a link, and with Post too a button that sends those values there.
type Span struct {
	Text, Href string
	Style      Style
	Post       map[string]string
}

// A Line is some spans in a row.
type Line []Span

// Of returns a span of a style.
func (s Style) Of(text string) Span { return Span{Text: text, Style: s} }

// Text returns a plain span.
func Text(format string, args ...any) Span { return Span{Text: fmt.Sprintf(format, args...)} }

// Link returns a span that leads somewhere.
func Link(text, href string) Span { return Span{Text: text, Href: href} }

// Button returns a span that posts an action, and the id of what it is about.
func Button(text, href, action, id string) Span {
	return Span{Text: text, Href: href, Post: map[string]string{"action": action, "id": id}}
}

// A Block is a part of a page. Its kind names its template.
type Block interface{ Kind() string }

// A Heading starts a section.
type Heading string

// A Paragraph is a line of prose.
type Paragraph Line

// A Pre is text whose lines and spaces matter.
type Pre string

// A Notice is a line that stands out, as Good, Bad or Warn.
type Notice struct {
	Style Style
	Line  Line
}

// A Table has a name for those who cannot see the heading above it.
type Table struct {
	Name string
	// Head has a word for each column. One that starts with ">" is aligned to the right.
	Head []string
	Rows [][]Line
	// Empty is shown in place of a table with no rows.
	Empty Paragraph
}

// Row appends one whose every cell is a span.
func (t *Table) Row(cells ...Span) {
	row := make([]Line, len(cells))
	for i := range cells {
		row[i] = cells[i : i+1]
	}
	t.Rows = append(t.Rows, row)
}

// A Form posts its fields to the page's own address, or with IsQuery puts them in that.
type Form struct {
	IsQuery bool
	// Action is another address.
	Action string
	Fields []Field
	// Buttons each give the value of "action", and a label.
	Buttons []Option
}

// A Field is one input.
type Field struct {
	Name, Label, Value, Help string
	// Type is HTML's, or empty for text. Fill is the value of autocomplete.
	Type, Fill string
	IsOptional bool
	// Options makes it a choice.
	Options []Option
}

// An Option is a value, and what is shown for it.
type Option struct{ Value, Label string }

func (Heading) Kind() string   { return "heading" }
func (Paragraph) Kind() string { return "paragraph" }
func (Pre) Kind() string       { return "pre" }
func (Notice) Kind() string    { return "notice" }
func (*Table) Kind() string    { return "table" }
func (Form) Kind() string      { return "form" }
