package rust

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Names are read from tokens and not from the tree, since the arguments of macros,
// attributes and doc tests have none, and one reading must do for all.

// A token is a name, a mark, or with isString the content of a literal.
type token struct {
	text     string
	isString bool
	// isRaw is set for a name that is written with r#, and so is no keyword.
	isRaw bool
}

func (t token) is(text string) bool { return !t.isString && !t.isRaw && t.text == text }

func (t token) isName() bool {
	first, _ := utf8.DecodeRuneInString(t.text)
	return !t.isString && (first == '_' || unicode.IsLetter(first))
}

func isWordPart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// lex leaves out comments, characters and lifetimes. Source that ends early ends the last token.
func lex(src string) (tokens []token) {
	for src = strings.TrimSpace(src); src != ""; src = strings.TrimLeftFunc(src, unicode.IsSpace) {
		word := src[:len(src)-len(strings.TrimLeftFunc(src, isWordPart))]
		raw := strings.TrimLeft(src[len(word):], "#")
		switch hashes := src[len(word) : len(src)-len(raw)]; {
		case strings.HasPrefix(src, "//"):
			_, src, _ = strings.Cut(src, "\n")
		case strings.HasPrefix(src, "/*"):
			src = afterComment(src)
		case (word == "r" || word == "br" || word == "cr") && strings.HasPrefix(raw, `"`):
			word, src, _ = strings.Cut(raw[1:], `"`+hashes)
			tokens = append(tokens, token{text: word, isString: true})
		case word == "r" && hashes == "#":
			src = strings.TrimLeftFunc(raw, isWordPart)
			tokens = append(tokens, token{text: raw[:len(raw)-len(src)], isRaw: true})
		case word != "":
			tokens, src = append(tokens, token{text: word}), src[len(word):]
		case src[0] == '"':
			end := endOfQuoted(src)
			tokens, src = append(tokens, token{text: strings.ReplaceAll(src[1:end], `\\`, `\`), isString: true}), src[min(end+1, len(src)):]
		case src[0] == '\'':
			src = afterQuote(src)
		case strings.HasPrefix(src, "::"), strings.HasPrefix(src, ".."), strings.HasPrefix(src, "!="):
			tokens, src = append(tokens, token{text: src[:2]}), src[2:]
		default:
			tokens, src = append(tokens, token{text: src[:1]}), src[1:]
		}
	}
	return tokens
}

func endOfQuoted(src string) int {
	for at := 1; at < len(src); at++ {
		switch src[at] {
		case src[0]:
			return at
		case '\\':
			at++
		}
	}
	return len(src)
}

// afterQuote passes over a character or a lifetime.
func afterQuote(src string) string {
	if _, size := utf8.DecodeRuneInString(src[1:]); strings.HasPrefix(src[1:], `\`) || strings.HasPrefix(src[1+size:], "'") {
		return src[min(endOfQuoted(src)+1, len(src)):]
	}
	return strings.TrimLeftFunc(src[1:], isWordPart)
}

// afterComment passes over a comment, which may hold others.
func afterComment(src string) string {
	for depth := 0; len(src) > 1; {
		switch src[:2] {
		case "/*":
			depth, src = depth+1, src[2:]
		case "*/":
			if depth, src = depth-1, src[2:]; depth == 0 {
				return src
			}
		default:
			src = src[1:]
		}
	}
	return ""
}

// A stream is tokens with a place in them. Beyond its ends it has empty ones.
type stream struct {
	tokens []token
	at     int
}

func (s *stream) peek(offset int) token {
	if at := s.at + offset; at >= 0 && at < len(s.tokens) {
		return s.tokens[at]
	}
	return token{}
}

// path reads names joined by "::", and stops on the last.
func (s *stream) path() []string {
	parts := []string{s.peek(0).text}
	for s.peek(1).is("::") && s.peek(2).isName() {
		s.at += 2
		parts = append(parts, s.peek(0).text)
	}
	return parts
}
