package xmlscan

import (
	"bytes"
	"iter"
)

type attr struct{ name, value []byte }

// Attr returns an attribute's value, or nil if it is absent. Attributes must be
// read before the element's content, and a value lasts until the next call.
func (s *Scanner) Attr(name string) []byte {
	for _, a := range s.attrs {
		if string(a.name) != name {
			continue
		}
		if bytes.IndexByte(a.value, '&') < 0 {
			return a.value
		}
		s.scratch = unescape(s.scratch[:0], a.value)
		return s.scratch
	}
	return nil
}

// AttrNames yields the names of the current element's attributes.
func (s *Scanner) AttrNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, a := range s.attrs {
			if !yield(string(a.name)) {
				return
			}
		}
	}
}

// tag reads a start or end tag, with more input for as long as it is incomplete.
func (s *Scanner) tag() bool {
	for !s.parseTag(s.buf[s.pos:]) {
		if !s.fill() {
			s.cutOff()
			return false
		}
	}
	return true
}

// parseTag reports whether b began with a whole, valid tag, which it has then consumed.
func (s *Scanner) parseTag(b []byte) bool {
	s.attrs = s.attrs[:0]
	if b[1] == '/' {
		return s.parseEnd(b)
	}
	i := skipName(b, 1)
	name := local(b[1:i])
	for {
		if i = skipSpace(b, i); i == len(b) || i == len(b)-1 && b[i] != '>' {
			return false
		}
		if empty := b[i] == '/' && b[i+1] == '>'; empty || b[i] == '>' {
			if len(s.open) == MaxDepth {
				s.fail("elements nest deeper than the limit of %d", MaxDepth)
				return false
			}
			s.open, s.empty = append(s.open, s.intern(name)), empty
			s.pos += i + bytes.IndexByte(b[i:], '>') + 1
			return true
		}
		end := skipName(b, i)
		equals := skipSpace(b, end)
		quote := skipSpace(b, min(equals+1, len(b)))
		switch {
		case quote == len(b):
			return false
		case b[equals] != '=' || b[quote] != '"' && b[quote] != '\'':
			s.pos += i
			s.fail("<%.80s> has a malformed attribute", name)
			return false
		case len(s.attrs) == MaxAttrs:
			s.fail("<%.80s> has more attributes than the limit of %d", name, MaxAttrs)
			return false
		}
		n := bytes.IndexByte(b[quote+1:], b[quote])
		if n < 0 {
			return false
		}
		s.attrs = append(s.attrs, attr{b[i:end], b[quote+1 : quote+1+n]})
		i = quote + n + 2
	}
}

func (s *Scanner) parseEnd(b []byte) bool {
	end := bytes.IndexByte(b, '>')
	if end < 0 {
		return false
	}
	switch name := local(bytes.TrimSpace(b[2:end])); {
	case len(s.open) == 0:
		s.fail("</%.80s> closes nothing", name)
	case string(name) != s.Name():
		s.fail("<%.80s> is closed by </%.80s>", s.Name(), name)
	default:
		s.open = s.open[:len(s.open)-1]
		s.pos += end + 1
	}
	return s.err == nil
}

// intern saves an allocation for each element, since few names occur.
func (s *Scanner) intern(b []byte) string {
	name, ok := s.names[string(b)]
	if !ok {
		if name = string(b); len(s.names) < 256 && len(name) < 64 {
			s.names[name] = name
		}
	}
	return name
}

// instruction passes over <?...?>, and notes the encoding that it declares.
func (s *Scanner) instruction() {
	rest, _, _ := bytes.Cut(s.buf[s.pos:min(s.pos+200, len(s.buf))], []byte("?>"))
	if _, value, ok := bytes.Cut(rest, []byte("encoding")); ok && len(s.open) == 0 {
		value = bytes.TrimLeft(value, `= "'`)
		s.charset = string(value[:max(bytes.IndexAny(value, `"'`), 0)])
	}
	s.through(">", nil)
}

// declaration passes over <!...>. It stops early at the "[" of a DOCTYPE, whose
// contents are then passed over in turn, as declarations, comments and text.
func (s *Scanner) declaration() {
	var quote byte
	for ; s.pos < len(s.buf) || s.fill(); s.pos++ {
		switch c := s.buf[s.pos]; {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '>' || c == '[':
			s.pos++
			return
		}
	}
	s.cutOff()
}

func local(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

func isNameStart(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

func skipName(b []byte, i int) int {
	for i < len(b) && b[i] > ' ' && b[i] != '=' && b[i] != '>' && b[i] != '/' {
		i++
	}
	return i
}

func skipSpace(b []byte, i int) int {
	for i < len(b) && b[i] <= ' ' {
		i++
	}
	return i
}
