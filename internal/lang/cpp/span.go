package cpp

import "slices"

// This file finds the way among scanned tokens.

// is reports whether the token at an index, if there is one, has some text.
func (s *scanner) is(at int, text string) bool { return s.token(at).text == text }

func (s *scanner) token(at int) token {
	if at < 0 || at >= len(s.tokens) {
		return token{}
	}
	return s.tokens[at]
}

// after returns the index that follows a token or, for a bracket, the one that closes it.
func (s *scanner) after(at int) int { return max(at, int(s.token(at).end)) + 1 }

// afterAngles returns the index that follows a list of template arguments, or the "<" itself if it opens none.
func (s *scanner) afterAngles(start, to int) int {
	depth := 0
	for at := start; at < to && !s.is(at, ";"); at = s.after(at) {
		switch text := s.tokens[at].text; {
		case text == "<":
			depth++
		case text == ">" && depth == 1:
			return at + 1
		case text == ">":
			depth--
		case text == "{" && !s.is(s.after(at), ">") && !s.is(s.after(at), ",") && !s.is(s.after(at), "&&"):
			return start + 1
		}
	}
	return start + 1
}

// A span is a run of tokens, without the one at to.
type span struct{ from, to int }

// inside returns what a bracket encloses.
func (s *scanner) inside(open int) span { return span{open + 1, max(open+1, s.after(open)-1)} }

// split divides a span at its commas.
func (s *scanner) split(all span) (parts []span) {
	start := all.from
	for at := all.from; at < all.to; {
		switch {
		case s.is(at, "<") && s.token(at-1).kind == word:
			at = s.afterAngles(at, all.to)
		case s.is(at, ","):
			parts, start, at = append(parts, span{start, at}), at+1, at+1
		default:
			at = s.after(at)
		}
	}
	if start < all.to {
		parts = append(parts, span{start, all.to})
	}
	return parts
}

// has reports whether any token of a span fits.
func (s *scanner) has(in span, fits func(text string) bool) bool {
	return in.from < in.to && slices.ContainsFunc(s.tokens[in.from:in.to], func(t token) bool { return fits(t.text) })
}

func equals(text string) func(string) bool { return func(other string) bool { return other == text } }
