package cpp

import (
	"slices"
	"strings"

	"winnow/internal/lang"
)

// This file turns source into tokens, with the directives set aside and the brackets paired.

type tokenKind uint8

const (
	mark tokenKind = iota
	word
	number
	quoted
)

type token struct {
	text string
	kind tokenKind
	// twinned is set on a bracket that another branch of an #if opens too.
	twinned bool
	line    int32
	// end is the index of the bracket that closes this one, or else the token's own.
	end int32
	// when is the branch that it stands in, or 0.
	when int32
}

// A directive is a line for the preprocessor, other than a condition.
type directive struct {
	name   string
	tokens []token
	// rest is the text after its name.
	rest string
	// at is the index of the next token of code.
	at            int
	when          int32
	line, endLine int
}

// A branch is one of an #if. Outer is the branch before it, or the one around the first.
type branch struct {
	tokens []token
	outer  int32
}

// A group is an #if whose #endif is still to come.
type group struct {
	outer int32
	// before holds the brackets that were open at its start, and first those after its first branch.
	before, first []int32
	hasFirst      bool
	// isDead is set within "#if 0".
	isDead bool
}

type scanner struct {
	src      string
	at, line int
	// count is that of the tokens so far. Beyond lang.MaxTokens the source seems to end.
	count int

	tokens     []token
	directives []directive
	branches   []branch
	// isUneven is set if the brackets do not pair, or a comment or a string has no end.
	isUneven bool

	when   int32
	open   []int32
	groups []group
}

func scan(src string) *scanner {
	s := &scanner{src: src, line: 1, branches: make([]branch, 1), tokens: make([]token, 0, min(len(src)/8, lang.MaxTokens))}
	for last := 0; ; last = s.line {
		t, ok := s.next(false)
		switch {
		case !ok:
			s.isUneven = s.isUneven || len(s.open)+len(s.groups) > 0
			return s
		case t.text == "#" && int(t.line) > last:
			s.directive()
		case !s.isDead():
			s.add(t)
		}
	}
}

func (s *scanner) isDead() bool { return len(s.groups) > 0 && s.groups[len(s.groups)-1].isDead }

func (s *scanner) add(t token) {
	at := int32(len(s.tokens))
	switch t.end, t.when = at, s.when; t.text {
	case "(", "[", "{":
		s.open = append(s.open, at)
	case ")", "]", "}":
		last := len(s.open) - 1
		if last < 0 || s.tokens[s.open[last]].text[0] != "([{"[strings.Index(")]}", t.text)] {
			s.isUneven = true
			break
		}
		s.tokens[s.open[last]].end, s.open = at, s.open[:last]
	}
	s.tokens = append(s.tokens, t)
}

func (s *scanner) directive() {
	d := directive{at: len(s.tokens), when: s.when, line: s.line}
	name, _ := s.next(true)
	start := s.at
	for t, ok := s.next(true); ok; t, ok = s.next(true) {
		d.tokens = append(d.tokens, t)
	}
	d.name, d.rest, d.endLine = name.text, strings.TrimSpace(s.src[start:s.at]), s.line
	isDead := len(d.tokens) == 1 && d.tokens[0].text == "0"
	switch {
	case d.name == "if", d.name == "ifdef", d.name == "ifndef":
		s.groups = append(s.groups, group{outer: s.when, before: slices.Clone(s.open), isDead: isDead || s.isDead()})
	case d.name != "endif" && d.name != "else" && !strings.HasPrefix(d.name, "elif"):
		if !s.isDead() {
			s.directives = append(s.directives, d)
		}
		return
	case len(s.groups) == 0:
		s.isUneven = true
		return
	case d.name == "endif":
		g := s.endBranch()
		if s.when, s.groups = g.outer, s.groups[:len(s.groups)-1]; g.hasFirst {
			s.open = g.first
		}
		return
	default:
		g := s.endBranch()
		s.open, g.isDead = slices.Clone(g.before), isDead || len(s.groups) > 1 && s.groups[len(s.groups)-2].isDead
	}
	s.branches = append(s.branches, branch{append(d.tokens, token{text: d.name}), s.when})
	s.when = int32(len(s.branches) - 1)
}

// endBranch lets the first branch alone say which brackets stay open, since each may open its own.
func (s *scanner) endBranch() *group {
	g := &s.groups[len(s.groups)-1]
	switch {
	case g.isDead:
	case !g.hasFirst:
		g.first, g.hasFirst = s.open, true
	default:
		for i := range min(len(g.first), len(s.open)) {
			s.tokens[g.first[i]].twinned = s.tokens[g.first[i]].twinned || g.first[i] != s.open[i]
		}
	}
	return g
}
