package python

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file knows the regular expressions that every Python compiles without an
// error or a warning. Compiling one at load only makes a value.

var isPlainFlag = lang.Words(`re.DOTALL re.I re.IGNORECASE re.M re.MULTILINE re.S re.U re.UNICODE`)

// compilesQuietly reports whether the arguments of re.compile are sure to be accepted.
func (x *extractor) compilesQuietly(args syntax.Node) bool {
	var pattern strings.Builder
	parts := []syntax.Node{args.Child(0)}
	if parts[0].Kind() == "concatenated_string" {
		parts = parts[:0]
		for part := range args.Child(0).Children() {
			parts = append(parts, part)
		}
	}
	for _, part := range parts {
		start := part.Find("string_start").Text()
		prefix := strings.ToLower(strings.TrimRight(start, `"'`))
		text := strings.TrimSuffix(strings.TrimPrefix(part.Text(), start), start[len(prefix):])
		if part.Kind() != "string" || prefix != "r" && (prefix != "" || strings.Contains(text, `\`)) {
			return false
		}
		pattern.WriteString(text)
	}
	flags := args.Child(1)
	if flags.Field("name").Text() == "flags" {
		flags = flags.Field("value")
	}
	return !args.Child(2).Exists() && (!flags.Exists() || x.arePlainFlags(flags)) && isPlainPattern(pattern.String())
}

func (x *extractor) arePlainFlags(n syntax.Node) bool {
	if n.Field("operator").Text() == "|" {
		return x.arePlainFlags(n.Field("left")) && x.arePlainFlags(n.Field("right"))
	}
	name, _ := x.qualify(n)
	return isPlainFlag(name)
}

var patternParts = sync.OnceValue(func() (parts struct{ group, repeat, code *regexp.Regexp }) {
	parts.group = regexp.MustCompile(`^\((?:\?[:=!]|\?P<([A-Za-z_]\w*)>)?`)
	parts.repeat = regexp.MustCompile(`^(?:[*+?]|\{(\d{1,4})(?:,(\d{0,4}))?\})\??`)
	parts.code = regexp.MustCompile(`^\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|([0-3][0-7]{2}))`)
	return parts
})

// maxNesting stays well within the recursion of Python's own parser.
const maxNesting = 20

// isPlainPattern may say no to a pattern that is valid, and never yes to one that is not.
func isPlainPattern(rest string) bool {
	// open says of each group whether it may be repeated.
	var open []bool
	names, repeatable := map[string]bool{}, false
	for rest != "" {
		size := 1
		switch rest[0] {
		case '(':
			match := patternParts().group.FindStringSubmatch(rest)
			if names[match[1]] || len(open) == maxNesting {
				return false
			}
			names[match[1]] = match[1] != ""
			open, size, repeatable = append(open, match[0] != "(?=" && match[0] != "(?!"), len(match[0]), false
		case ')':
			if len(open) == 0 {
				return false
			}
			open, repeatable = open[:len(open)-1], open[len(open)-1]
		case '*', '+', '?', '{':
			match := patternParts().repeat.FindStringSubmatch(rest)
			if match == nil || !repeatable {
				return false
			}
			least, _ := strconv.Atoi(match[1])
			if most, err := strconv.Atoi(match[2]); err == nil && most < least {
				return false
			}
			size, repeatable = len(match[0]), false
		case '|', '^', '$':
			repeatable = false
		case '[':
			size, repeatable = setSize(rest), true
		default:
			if repeatable = len(rest) < 2 || rest[0] != '\\' || !strings.Contains("AZbB", rest[1:2]); repeatable {
				_, size = character(rest)
			} else {
				size = 2
			}
		}
		if size == 0 {
			return false
		}
		rest = rest[size:]
	}
	return len(open) == 0
}

// anyOfKind is what character gives for the likes of \d.
const anyOfKind = -1

// character reads one, or its escape. The size is 0 if it is not sure to be one.
func character(s string) (r rune, size int) {
	if s == "" || s[0] != '\\' {
		return utf8.DecodeRuneInString(s)
	}
	if match := patternParts().code.FindStringSubmatch(s); match != nil {
		code, err := strconv.ParseInt(match[1]+match[2], 16, 32)
		if err != nil {
			code, _ = strconv.ParseInt(match[3], 8, 32)
		}
		return rune(code), len(match[0])
	}
	switch r, _ = utf8.DecodeRuneInString(s[1:]); {
	case strings.ContainsRune("dDsSwW", r):
		return anyOfKind, 2
	case strings.ContainsRune("afnrtv", r):
		return rune("\a\f\n\r\t\v"[strings.IndexRune("afnrtv", r)]), 2
	case r < utf8.RuneSelf && (r == '_' || r == '$' || !lang.IsIdentifier("a"+string(r))):
		return r, 2
	}
	return 0, 0
}

// setSize returns the length of the set that s starts with, or 0.
func setSize(s string) int {
	first := 1
	if strings.HasPrefix(s, "[^") {
		first = 2
	}
	for at := first; at < len(s); {
		if s[at] == ']' && at > first {
			// Python warns of what may one day be an operation on sets.
			if set := s[:at]; s[first] == '[' || strings.Contains(set, "--") || strings.Contains(set, "&&") || strings.Contains(set, "~~") || strings.Contains(set, "||") {
				return 0
			}
			return at + 1
		}
		low, size := character(s[at:])
		if at += size; size > 0 && strings.HasPrefix(s[at:], "-") && !strings.HasPrefix(s[at:], "-]") {
			var high rune
			if high, size = character(s[at+1:]); low == anyOfKind || high < low {
				return 0
			}
			at += 1 + size
		}
		if size == 0 {
			return 0
		}
	}
	return 0
}
