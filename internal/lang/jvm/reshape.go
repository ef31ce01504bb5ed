package jvm

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

// This file makes a copy of Kotlin source that the grammar takes.

type repair struct {
	clue    string
	pattern *regexp.Regexp
	edit    func(match []byte)
}

var repairs = sync.OnceValue(func() []repair {
	return []repair{
		// The grammar ends a class at the line's end, if its constructor is on the next.
		{"constructor", regexp.MustCompile(`\bclass \w+(?:<[^\n{(]*>)?\s*\n\s*(?:(?:@\w+|internal|private|protected|public)\s+)*constructor\(`), pullUp},
		// It takes no dot in the receiver of a function's type.
		{".(", regexp.MustCompile(`\b(?:[A-Z]\w*\.){2,}\(`), func(match []byte) { replace(match[:len(match)-2], ".", '_') }},
		{`$$"`, regexp.MustCompile(`[\s(=]\$\$+"`), func(match []byte) { replace(match, "$", ' ') }},
	}
})

func reshape(src string) string {
	text := []byte(strings.NewReplacer("fun interface ", "    interface ", "annotation class ", "           class ", "..<", ".. ").Replace(src))
	for _, r := range repairs() {
		if strings.Contains(src, r.clue) {
			for _, match := range r.pattern.FindAll(text, -1) {
				r.edit(match)
			}
		}
	}
	return string(text)
}

func replace(text []byte, old string, with byte) {
	for at, c := range text {
		if strings.IndexByte(old, c) >= 0 {
			text[at] = with
		}
	}
}

// pullUp opens a constructor's parameters on the line of its class, and keeps the number of lines.
func pullUp(match []byte) {
	rest := match[bytes.IndexAny(match, "\r\n"):]
	lines := bytes.Count(rest, []byte("\n"))
	copy(rest, "("+strings.Repeat("\n", lines)+strings.Repeat(" ", len(rest)))
}
