package cpp

import (
	"strings"

	"winnow/internal/lang"
)

// This file says where each token ends.

func isLetter(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// next returns the next token. With inLine it stops at the end of a line that is not continued.
func (s *scanner) next(inLine bool) (token, bool) {
	for s.count++; s.at < len(s.src) && s.count <= lang.MaxTokens; {
		switch rest := s.src[s.at:]; {
		case rest[0] == '\n' && inLine:
			return token{}, false
		case rest[0] <= ' ':
			s.skip(1)
		case strings.HasPrefix(rest, "\\\n"):
			s.skip(2)
		case strings.HasPrefix(rest, "//"):
			s.skip(endOf(rest, '\n'))
		case strings.HasPrefix(rest, "/*"):
			s.skip(2 + s.through(rest[2:], "*/"))
		default:
			kind, length := s.measure(rest)
			t := token{text: rest[:length], kind: kind, line: int32(s.line)}
			s.skip(length)
			return t, true
		}
	}
	return token{}, false
}

func (s *scanner) skip(length int) {
	s.line += strings.Count(s.src[s.at:s.at+length], "\n")
	s.at += length
}

// through returns the length of text up to the end of a closing mark.
func (s *scanner) through(text, closing string) int {
	if at := strings.Index(text, closing); at >= 0 {
		return at + len(closing)
	}
	s.isUneven = true
	return len(text)
}

// endOf returns the offset of the first stop, after the start, that is not escaped. A line's end stops too.
func endOf(text string, stop byte) int {
	for at := 1; at < len(text); at++ {
		switch c := text[at]; {
		case c == stop, c == '\n':
			return at
		case c == '\\' && (stop != '\n' || strings.HasPrefix(text[at:], "\\\n")):
			at++
		}
	}
	return len(text)
}

func (s *scanner) measure(text string) (kind tokenKind, length int) {
	switch c := text[0]; {
	case c == '"', c == '\'':
		if length = endOf(text, c); length < len(text) && text[length] == c {
			length++
		}
		return quoted, length
	case isDigit(c):
		for length < len(text) && (isLetter(text[length]) || isDigit(text[length]) || text[length] == '.' || text[length] == '\'') {
			length++
		}
		return number, length
	case isLetter(c):
		for length < len(text) && (isLetter(text[length]) || isDigit(text[length])) {
			length++
		}
		if rest := text[length:]; isRawPrefix(text[:length]) && strings.HasPrefix(rest, `"`) {
			if delimiter, _, ok := strings.Cut(rest[1:min(len(rest), 18)], "("); ok {
				return quoted, length + s.through(rest, ")"+delimiter+`"`)
			}
		}
		return word, length
	case strings.HasPrefix(text, "<=>"), strings.HasPrefix(text, "<<="), strings.HasPrefix(text, "..."):
		return mark, 3
	case len(text) > 1 && isPair(c, text[1]):
		return mark, 2
	}
	return mark, 1
}

func isRawPrefix(s string) bool {
	return s == "R" || s == "LR" || s == "uR" || s == "UR" || s == "u8R"
}

// isPair leaves out ">>", which may close two lists of template arguments.
func isPair(a, b byte) bool {
	return a == b && strings.IndexByte(":#+-&|<", a) >= 0 || b == '=' && strings.IndexByte("=!<>+-*/%&|^", a) >= 0 || a == '-' && b == '>'
}
