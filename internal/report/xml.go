package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"winnow/internal/report/xmlscan"
)

// An xmlReader is at one element of an XML report.
type xmlReader struct {
	*builder
	*xmlscan.Scanner
}

// detectXML finds the format from the root element and its children.
func detectXML(all []format, head []byte, isWhole bool) (*format, *Error) {
	find := func(mark string) *format {
		for i := range all {
			if all[i].xml != nil && all[i].hasMark(mark) {
				return &all[i]
			}
		}
		return nil
	}
	s := xmlscan.New(bytes.NewReader(head))
	for root := range s.Children() {
		if f := find(root); f != nil {
			return f, nil
		}
		for name := range s.AttrNames() {
			if f := find(root + "@" + name); f != nil {
				return f, nil
			}
		}
		line := s.Line()
		for child := range s.Children() {
			if f := find(root + "/" + child); f != nil {
				return f, nil
			}
		}
		if err := xmlError(s); err != nil && errors.Is(err, ErrCutOff) && isWhole && isRoot(all, root) {
			return nil, err
		}
		return nil, unknown(line, fmt.Sprintf("XML with this <%.80s> is not a known report", root))
	}
	if err := xmlError(s); !isWhole || err != nil && !errors.Is(err, ErrCutOff) {
		return nil, unknown(s.Line(), "file has no valid XML element at its start")
	}
	return nil, cutOff(s.Line(), "file ends before its first element")
}

// isRoot reports whether a format has this root, though it needs a child to be sure.
func isRoot(all []format, root string) bool {
	return slices.ContainsFunc(all, func(f format) bool { return f.xml != nil && strings.Contains(" "+f.marks, " "+root+"/") })
}

func xmlError(s *xmlscan.Scanner) *Error {
	switch err, ok := errors.AsType[*xmlscan.Error](s.Err()); {
	case !ok:
		return nil
	case err.CutOff:
		return cutOff(err.Line, Clean(err.Message))
	default:
		return malformed(err.Line, err.Message)
	}
}

// readXML calls read at each root: some runners append a document for each suite.
func (b *builder) readXML(r io.Reader, read func(*xmlReader)) {
	x := &xmlReader{b, xmlscan.New(r)}
	b.line = x.Line
	for range x.Children() {
		if read(x); b.err != nil {
			return
		}
	}
	b.fail(xmlError(x.Scanner))
	b.dropRetried()
}

func (x *xmlReader) attr(name string) string { return x.utf8(string(x.Attr(name))) }

func (x *xmlReader) has(name string) bool { return x.Attr(name) != nil }

// count returns a numeric attribute, or zero.
func (x *xmlReader) count(name string) uint64 {
	value := x.Attr(name)
	if len(value) == 0 {
		return 0
	}
	n, _ := hitCount(string(value))
	return n
}

// text reads the current element, and returns the start and end of its text.
func (x *xmlReader) text(except ...string) string {
	var clip Clip
	x.Text(&clip, except...)
	return x.utf8(clip.String())
}

// fields reads the current element, and returns the text of two of its descendants.
func (x *xmlReader) fields(first, second string) (a, b string) {
	for name := range x.Descendants() {
		switch name {
		case first:
			a = x.text()
		case second:
			b = x.text()
		}
	}
	return a, b
}

// utf8 applies a declared 8-bit encoding, unless s is UTF-8 in spite of it.
// ISO-8859-1 is read as its superset Windows-1252, and so is an unknown encoding.
func (x *xmlReader) utf8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	plain := strings.NewReplacer("-", "", "_", "", " ", "", "cp", "windows").Replace
	declared := plain(strings.ToLower(x.Charset()))
	if declared == "" || strings.HasPrefix(declared, "utf") {
		return s
	}
	decoder := charmap.Windows1252.NewDecoder()
	for _, e := range charmap.All {
		if e != charmap.ISO8859_1 && plain(strings.ToLower(fmt.Sprint(e))) == declared {
			decoder = e.NewDecoder()
		}
	}
	s, _ = decoder.String(s)
	return s
}
