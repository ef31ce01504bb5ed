package xmlscan

import (
	"bytes"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// maxReference is the length of the longest reference, a pair of surrogates.
const maxReference = 2 * len("&#x0000D83D;")

// text reads up to the next "<", and reports whether there is one.
func (s *Scanner) text(w io.Writer) bool {
	for {
		rest := s.buf[s.pos:]
		n := bytes.IndexByte(rest, '<')
		found := n >= 0
		if !found {
			n = wholeReferences(rest)
		}
		if w != nil {
			s.scratch = unescape(s.scratch[:0], rest[:n])
			write(w, s.scratch)
		}
		if s.pos += n; found || !s.fill() {
			return found
		}
	}
}

// wholeReferences returns a length at which text can be split without harm to a reference.
func wholeReferences(text []byte) int {
	from := max(len(text)-maxReference, 0)
	i := bytes.IndexByte(text[from:], '&')
	if i < 0 {
		return len(text)
	}
	if before := bytes.LastIndexByte(text[:from], '&'); before >= 0 {
		if _, n := reference(text[before:]); before+n > from+i {
			return before + n
		}
	}
	return from + i
}

// through reads past the next end, and writes what comes before it to w.
func (s *Scanner) through(end string, w io.Writer) {
	for {
		rest := s.buf[s.pos:]
		if n := bytes.Index(rest, []byte(end)); n >= 0 {
			write(w, rest[:n])
			s.pos += n + len(end)
			return
		}
		n := max(len(rest)-len(end), 0)
		write(w, rest[:n])
		if s.pos += n; !s.fill() {
			s.cutOff()
			return
		}
	}
}

// unescape appends text with its references resolved. Unknown ones stay as they are.
func unescape(out, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '&')
		if i < 0 {
			return append(out, text...)
		}
		r, n := reference(text[i:])
		out, text = utf8.AppendRune(append(out, text[:i]...), r), text[i+n:]
	}
}

// reference returns the character that text, which starts with "&", begins with, and its length.
func reference(text []byte) (rune, int) {
	r, n := single(text)
	if utf16.IsSurrogate(r) && n < len(text) && text[n] == '&' {
		// Java and .NET writers escape each half of a pair.
		if low, m := single(text[n:]); utf16.DecodeRune(r, low) != utf8.RuneError {
			return utf16.DecodeRune(r, low), n + m
		}
	}
	return r, n
}

func single(text []byte) (rune, int) {
	name, _, ok := bytes.Cut(text[1:min(len(text), maxReference/2)], []byte(";"))
	if !ok {
		return '&', 1
	}
	n := len(name) + len("&;")
	switch string(name) {
	case "lt":
		return '<', n
	case "gt":
		return '>', n
	case "amp":
		return '&', n
	case "quot":
		return '"', n
	case "apos":
		return '\'', n
	}
	if digits, ok := bytes.CutPrefix(name, []byte("#")); ok && len(digits) > 0 {
		base := 10
		if digits[0]|0x20 == 'x' {
			digits, base = digits[1:], 16
		}
		if code, err := strconv.ParseUint(string(digits), base, 31); err == nil {
			return rune(code), n
		}
	}
	return '&', 1
}
