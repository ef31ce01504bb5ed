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

// reshape also returns the text of each #if group whose directives it hides.
func reshape(src string) (shape string, hidden []string) {
	text := []byte(src)
	if strings.Contains(src, "#") {
		hidden = hideDirectives(src, text)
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

// A group is an #if, up to its #endif.
type group struct {
	start      int
	directives [][]byte
	// cuts is set if a directive stands within a declaration or a statement, where the grammar takes none.
	cuts bool
}

// hideDirectives leaves all the branches of a group that cuts, one after the other.
func hideDirectives(src string, text []byte) (hidden []string) {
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
			isBetween = strings.IndexByte(";{}", code[len(code)-1]) >= 0
		case remark().Match(code):
			copy(code, "//")
		case bytes.HasPrefix(word, []byte("if")):
			open = append(open, group{start, [][]byte{code}, !isBetween})
		case len(open) > 0 && (bytes.HasPrefix(word, []byte("el")) || bytes.HasPrefix(word, []byte("endif"))):
			g := &open[len(open)-1]
			if g.directives, g.cuts = append(g.directives, code), g.cuts || !isBetween; word[1] == 'l' {
				continue
			}
			if open = open[:len(open)-1]; g.cuts {
				hidden = append(hidden, src[g.start:end])
				for _, directive := range g.directives {
					copy(directive, "//")
				}
			}
		}
	}
	return hidden
}
