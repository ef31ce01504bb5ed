// Package xmlscan walks XML as test runners write it, in bounded memory.
//
// Unlike encoding/xml it accepts control characters, invalid UTF-8 and stray
// ampersands, and never holds a whole run of text. It checks that tags nest and
// close. It passes over the DOCTYPE, so no entity is ever loaded or expanded.
package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
)

// The limits on a document.
const (
	MaxDepth = 256
	MaxTag   = 64 << 20 // bytes in one tag, with its attributes
	MaxAttrs = 1024
)

// An Error is a place at which the input stops being XML.
type Error struct {
	Line    int
	Message string
	// CutOff is set if the input ended too soon.
	CutOff bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// A Scanner is at one element of a document. After an error every walk ends,
// and Err returns it.
type Scanner struct {
	r     io.Reader
	buf   []byte // buf[pos:] is unread
	pos   int
	lines int // line ends before buf
	eof   bool
	err   error

	open    []string // the elements that have begun and not ended
	empty   bool     // the last of open was written as <a/>
	attrs   []attr   // these point into buf
	names   map[string]string
	scratch []byte
	charset string
}

// New returns a scanner that is before the root element.
func New(r io.Reader) *Scanner {
	return &Scanner{r: r, buf: make([]byte, 0, 32<<10), names: map[string]string{}}
}

// Err returns the reader's error or an *Error, if there was one.
func (s *Scanner) Err() error { return s.err }

// Line returns the number of the line that has been reached.
func (s *Scanner) Line() int { return s.lines + bytes.Count(s.buf[:s.pos], []byte("\n")) + 1 }

// Charset returns the encoding that the document declares. It is not applied.
func (s *Scanner) Charset() string { return s.charset }

// Name returns the current element's name, without a namespace prefix.
func (s *Scanner) Name() string { return s.open[len(s.open)-1] }

// Children moves to each child of the current element and yields its name.
// What the loop's body leaves unread of a child is passed over.
func (s *Scanner) Children() iter.Seq[string] {
	return func(yield func(string) bool) {
		for depth := len(s.open); len(s.open) >= depth && s.step(nil); {
			if len(s.open) > depth {
				if !yield(s.Name()) {
					return
				}
				s.leave(depth)
			}
		}
	}
}

// Descendants is like Children, but goes into what the loop's body leaves unread.
func (s *Scanner) Descendants() iter.Seq[string] {
	return func(yield func(string) bool) {
		for depth := len(s.open); len(s.open) >= depth; {
			before := len(s.open)
			if !s.step(nil) || len(s.open) > before && !yield(s.Name()) {
				return
			}
		}
	}
}

// Text reads to the end of the current element, and writes the text in it to w,
// but for that in the elements named. Errors of w are ignored.
func (s *Scanner) Text(w io.Writer, except ...string) {
	for depth := len(s.open); len(s.open) >= depth && s.step(w); {
		if len(s.open) > depth && slices.Contains(except, s.Name()) {
			s.leave(len(s.open) - 1)
		}
	}
}

func (s *Scanner) leave(depth int) {
	for len(s.open) > depth && s.step(nil) {
	}
}

// step reads through the next start or end of an element. Text goes to w, if it is set.
func (s *Scanner) step(w io.Writer) bool {
	if s.empty {
		s.open, s.empty = s.open[:len(s.open)-1], false
		return true
	}
	for s.err == nil && s.text(w) {
		for len(s.buf)-s.pos < len("<![CDATA[") && s.fill() {
		}
		switch rest := s.buf[s.pos+1:]; {
		case len(rest) == 0:
			s.cutOff()
		case rest[0] == '/' || isNameStart(rest[0]):
			return s.tag()
		case bytes.HasPrefix(rest, []byte("![CDATA[")):
			s.pos += len("<![CDATA[")
			s.through("]]>", w)
		case bytes.HasPrefix(rest, []byte("!--")):
			s.pos += len("<!--")
			s.through("-->", nil)
		case rest[0] == '?':
			s.instruction()
		case rest[0] == '!':
			s.declaration()
		default: // an unescaped "<" in text
			write(w, s.buf[s.pos:s.pos+1])
			s.pos++
		}
	}
	if len(s.open) > 0 {
		s.cutOff()
	}
	return false
}

// fill reads more input, and reports whether there was any.
func (s *Scanner) fill() bool {
	if s.eof || s.err != nil {
		return false
	}
	s.lines = s.Line() - 1
	s.buf, s.pos, s.attrs = s.buf[:copy(s.buf, s.buf[s.pos:])], 0, s.attrs[:0]
	if len(s.buf) >= MaxTag {
		s.fail("a tag is longer than the limit of %d MiB", MaxTag>>20)
		return false
	}
	if len(s.buf) == cap(s.buf) {
		s.buf = append(make([]byte, 0, 2*len(s.buf)), s.buf...)
	}
	n, err := io.ReadFull(s.r, s.buf[len(s.buf):cap(s.buf)])
	s.buf = s.buf[:len(s.buf)+n]
	if s.eof = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); !s.eof {
		s.err = err
	}
	return n > 0
}

func (s *Scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = &Error{Line: s.Line(), Message: fmt.Sprintf(format, args...)}
	}
}

func (s *Scanner) cutOff() {
	if s.err != nil {
		return
	}
	where := "a tag"
	if len(s.open) > 0 {
		where = fmt.Sprintf("<%.80s>", s.Name())
	}
	s.pos = len(bytes.TrimSuffix(s.buf, []byte("\n")))
	s.err = &Error{Line: s.Line(), Message: "file ends inside " + where, CutOff: true}
}

func write(w io.Writer, data []byte) {
	if w != nil {
		_, _ = w.Write(data)
	}
}
