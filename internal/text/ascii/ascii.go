// Package ascii has the small tests that hand-written scanners share. None depends on a locale.
package ascii

import (
	"slices"
	"strings"
)

// At returns the byte at an index, or 0 outside the text.
func At(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// Span returns the length of the longest start of a text whose bytes all pass.
func Span(s string, passes func(byte) bool) int {
	n := 0
	for n < len(s) && passes(s[n]) {
		n++
	}
	return n
}

// IsOneOf reports whether a set has a byte.
func IsOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// IsDigit reports whether a byte is from 0 to 9.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsUpper reports whether a byte is from A to Z.
func IsUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// IsLetter takes every byte outside ASCII for a letter too.
func IsLetter(c byte) bool { return 'a' <= c && c <= 'z' || IsUpper(c) || c >= 0x80 }

// IsAlnum reports whether a byte is a letter or a digit.
func IsAlnum(c byte) bool { return IsLetter(c) || IsDigit(c) }

// HasAnyPrefix reports whether a text starts with one of some prefixes.
func HasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// HasAnySuffix reports whether a text ends with one of some suffixes.
func HasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// ContainsAny reports whether a text holds one of some parts.
func ContainsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// FirstLine returns the first line of a text, after any blank ones.
func FirstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return line
}
