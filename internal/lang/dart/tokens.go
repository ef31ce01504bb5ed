package dart

import (
	"strings"

	"winnow/internal/lang"
)

// A token is a word, a string, or one other character.
type token struct {
	text string
	line int
	// content is a string without its quotes, and with "*" for each interpolation.
	content  string
	isString bool
}

// A scanner divides source into tokens, and leaves out comments.
type scanner struct {
	src string
	at  int
	// line is that of the offset counted.
	line, counted int
	// inner holds the tokens of interpolations, which are part of their string's text.
	inner []token
	// isBroken is set if a string or a comment has no end.
	isBroken bool
	depth    int
	// count is that of the tokens so far. Beyond lang.MaxTokens the source seems to end.
	count int
}

// maxDepth bounds the nesting of interpolations.
const maxDepth = 100

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}

func (s *scanner) has(prefix string) bool { return strings.HasPrefix(s.src[s.at:], prefix) }

// next returns the next token, or reports that the source has ended.
func (s *scanner) next() (token, bool) {
	s.skipLayout()
	if s.count++; s.at == len(s.src) || s.count > lang.MaxTokens {
		return token{}, false
	}
	start := s.at
	s.line, s.counted = s.line+strings.Count(s.src[s.counted:start], "\n"), start
	t := token{line: s.line + 1}
	switch c := s.src[start]; {
	case c == '"', c == '\'', s.has(`r"`), s.has(`r'`):
		t.content, t.isString = s.quoted(), true
	case isWordByte(c):
		for s.at < len(s.src) && isWordByte(s.src[s.at]) {
			s.at++
		}
	case strings.IndexByte(operators, c) >= 0:
		// A space makes two of one: "- -a" is not "--a".
		for s.at++; s.at < len(s.src) && strings.IndexByte(operators, s.src[s.at]) >= 0; {
			s.at++
		}
	default:
		s.at++
	}
	t.text = s.src[start:s.at]
	return t, true
}

const operators = "!%&*+-.<=>?^|~"

func (s *scanner) skipLayout() {
	for s.at < len(s.src) {
		switch {
		case s.src[s.at] <= ' ':
			s.at++
		case s.has("//"), s.at == 0 && s.has("#!"):
			s.at += strings.IndexByte(s.src[s.at:], '\n') + 1
		case s.has("/*"):
			s.skipBlockComment()
		default:
			return
		}
	}
}

func (s *scanner) skipBlockComment() {
	for depth := 0; s.at < len(s.src); {
		switch {
		case s.has("/*"):
			depth, s.at = depth+1, s.at+2
		case s.has("*/"):
			if depth, s.at = depth-1, s.at+2; depth == 0 {
				return
			}
		default:
			s.at++
		}
	}
	s.isBroken = true
}

func (s *scanner) quoted() string {
	isRaw := s.has("r")
	if isRaw {
		s.at++
	}
	quote := s.src[s.at : s.at+1]
	if s.has(quote + quote + quote) {
		quote = s.src[s.at : s.at+3]
	}
	var content strings.Builder
	for s.at += len(quote); s.at < len(s.src) && (len(quote) == 3 || !s.has("\n")); {
		switch c := s.src[s.at]; {
		case s.has(quote):
			s.at += len(quote)
			return content.String()
		case c == '\\' && !isRaw && s.at+1 < len(s.src):
			if c = s.src[s.at+1]; isWordByte(c) && c != '$' {
				c = ' '
			}
			content.WriteByte(c)
			s.at += 2
		case c == '$' && !isRaw:
			content.WriteByte('*')
			s.interpolation()
		default:
			content.WriteByte(c)
			s.at++
		}
	}
	s.isBroken = true
	return content.String()
}

func (s *scanner) interpolation() {
	if s.at++; !s.has("{") || s.depth == maxDepth {
		for s.at < len(s.src) && isWordByte(s.src[s.at]) && !s.has("$") {
			s.at++
		}
		return
	}
	s.depth++
	defer func() { s.depth-- }()
	for open := 0; ; {
		t, ok := s.next()
		s.inner = append(s.inner, t)
		if open += nesting(t); open <= 0 || !ok {
			return
		}
	}
}
