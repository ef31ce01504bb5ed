package csharp

import (
	"bytes"
	"regexp"
	"strings"

	"winnow/internal/lang/flat"
)

// This file makes a copy of the source that the grammar takes.

var (
	// The grammar knows no collection that is empty or ends in a comma, and takes "params" only for an array.
	emptyCollection = flat.Pattern(`(?:[=(,:]|[ ?]\?|=>|\breturn)\s*\[\]`)
	trailingComma   = flat.Pattern(`,\s*\]\s*[;),]`)
	paramsWord      = flat.Pattern(`[(,]\s*params `)
	remark          = flat.Pattern(`^#\s*(?:region|endregion|pragma|nullable)\b`)
)

// reshape also returns each #if group whose directives it hides.
func reshape(src string) (shape string, hidden []group) {
	text := []byte(src)
	if strings.Contains(src, "#") {
		hidden = hideDirectives(text)
	}
	each := func(clue string, pattern func() *regexp.Regexp, edit func(match []byte)) {
		if strings.Contains(src, clue) {
			for _, match := range pattern().FindAll(text, -1) {
				edit(match)
			}
		}
	}
	each("[]", emptyCollection, func(match []byte) { copy(match[len(match)-2:], " 0") })
	each("]", trailingComma, func(match []byte) { match[0] = ' ' })
	each("params ", paramsWord, func(match []byte) { copy(match[len(match)-len("params "):], "      ") })
	return string(text), hidden
}

type span struct{ start, end int }

// A group is an #if, up to its #endif.
type group struct {
	start, end int
	directives [][]byte
	// others holds the lines of all branches but the first.
	others []span
	// cuts is set if a directive stands within a declaration or a statement, where the grammar takes none.
	cuts bool
}

// hideDirectives leaves all the branches of a group that cuts, one after the other.
func hideDirectives(text []byte) (hidden []group) {
	var open []group
	isBetween, end := true, 0
	for line := range bytes.Lines(text) {
		start, code := end, bytes.TrimSpace(line)
		end += len(line)
		switch word := bytes.TrimLeft(code, "# \t"); {
		case len(code) == 0 || bytes.HasPrefix(code, []byte("//")) || code[0] == '*' || bytes.HasPrefix(code, []byte("/*")):
		case code[0] != '#':
			if before, _, ok := bytes.Cut(code, []byte(" //")); ok {
				code = bytes.TrimSpace(before)
			}
			if last := len(open) - 1; last >= 0 && len(open[last].directives) > 1 {
				open[last].others = append(open[last].others, span{start, start + bytes.Index(line, code) + len(code)})
			}
			isBetween = strings.IndexByte(";{}", code[len(code)-1]) >= 0
		case remark().Match(code):
			copy(code, "//")
		case bytes.HasPrefix(word, []byte("if")):
			open = append(open, group{start: start, directives: [][]byte{code}, cuts: !isBetween})
		case len(open) > 0 && (bytes.HasPrefix(word, []byte("el")) || bytes.HasPrefix(word, []byte("endif"))):
			g := &open[len(open)-1]
			if g.directives, g.cuts = append(g.directives, code), g.cuts || !isBetween; word[1] == 'l' {
				continue
			}
			if open = open[:len(open)-1]; g.cuts {
				g.end = end
				g.hide(text)
				hidden = append(hidden, *g)
			}
		}
	}
	return hidden
}

// hide also blanks the other branches if they can hold no declaration, as with a second signature.
func (g *group) hide(text []byte) {
	for _, directive := range g.directives {
		copy(directive, "//")
	}
	var all []byte
	for _, line := range g.others {
		all = append(all, bytes.TrimSpace(text[line.start:line.end])...)
	}
	if string(all) != ";" && bytes.ContainsAny(all, ";{}") {
		g.others = nil
	}
	for _, line := range g.others {
		copy(text[line.start:], bytes.Repeat([]byte(" "), line.end-line.start))
	}
}
