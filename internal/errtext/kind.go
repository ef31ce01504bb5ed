// Package errtext reads what runners and runtimes print of an error: the line
// that states it, that line without what varies from run to run, and the stack.
package errtext

import (
	"strings"
	"unicode/utf8"

	"winnow/internal/text/ascii"
)

// The most bytes that a kind and a headline have.
const (
	MaxKind     = 200
	MaxHeadline = 1000
)

// Kind returns a failure's error in one masked line, which is the same whenever
// a test fails in the same way, whichever report told of it. It is empty if the
// failure has no text. Kinds are stored, so a change to them makes known errors
// look new.
func Kind(message, detail string) string { return KindOf(Headline(message, detail)) }

// KindOf returns the kind of a headline.
func KindOf(headline string) string {
	// Masking or clipping can lay bare more to remove. Repeating them makes a
	// kind its own kind.
	kind := headline
	for range 32 {
		next := Headline(clip(mask(canonical(kind)), MaxKind), "")
		if next == kind {
			break
		}
		kind = next
	}
	return kind
}

// Headline returns a failure's error in one line, as it stands, without the
// place that some runners put before it.
func Headline(message, detail string) string {
	line := errorLine(message)
	if SaysNothing(line) {
		if other := errorLine(detail); !SaysNothing(other) {
			line = other
		}
	} else if typ, _ := SplitType(line); typ == "" {
		// Some reports give the type only in the detail.
		first, _, _ := strings.Cut(strings.TrimSpace(detail), "\n")
		if typ, rest := SplitType(strings.TrimSpace(first)); typ != "" && rest == line {
			line = strings.TrimSpace(first)
		}
	}
	return clip(line, MaxHeadline)
}

// errorLine finds the line that states the error in a message, a trace or a
// test's output.
func errorLine(text string) string {
	text = strings.TrimSpace(text)
	first, rest, _ := strings.Cut(text, "\n")
	if typ, _ := SplitType(strings.TrimSpace(first)); rest != "" && !HasErrorSuffix(typ) {
		if line := markedLine(withoutCaptured(text)); line != "" {
			return withoutPlace(line)
		}
	}
	fallback := ""
	for line := range strings.Lines(text) {
		line = withoutPlace(line)
		if isChatter(line) {
			continue
		}
		if !SaysNothing(line) {
			return line
		}
		if fallback == "" {
			fallback = line
		}
	}
	return fallback
}

// markedLine returns the line that a runner's layout marks as the error.
func markedLine(text string) string {
	var marked, previous string
	inTraceback, inTestify := false, false
	for line := range strings.Lines(text) {
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "":
			continue
		case strings.HasPrefix(line, "panic: "), strings.HasPrefix(line, "fatal error: "):
			return line
		case isRustPanic(previous) && strings.HasSuffix(strings.TrimSpace(previous), ":"):
			return line
		case isRustPanic(line) && !strings.HasSuffix(trimmed, ":"):
			return line
		case strings.HasPrefix(trimmed, "Error Trace:"):
			inTestify = true
		case inTestify && strings.HasPrefix(trimmed, "Error:"):
			if message := strings.TrimSpace(trimmed[len("Error:"):]); message != "" {
				return message
			}
		case strings.HasPrefix(line, "E "):
			// The last block is the exception that ended a chain. A syntax error's
			// block starts with its place.
			if !strings.HasPrefix(previous, "E") || strings.HasPrefix(strings.TrimSpace(marked), `File "`) && isTyped(line[2:]) {
				marked = line[2:]
			}
		case strings.HasPrefix(line, "Traceback (most recent call last)"):
			inTraceback = true
		case inTraceback && line[0] != ' ':
			marked, inTraceback = line, false
		}
		previous = line
	}
	return marked
}

func isTyped(line string) bool {
	typ, _ := SplitType(strings.TrimSpace(line))
	return typ != ""
}

func isRustPanic(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), "thread '") && strings.Contains(line, " panicked at ")
}

// withoutCaptured drops the output that pytest appends to a trace.
func withoutCaptured(text string) string {
	text, _, _ = strings.Cut(text, "--- Captured ")
	return text
}

// withoutPlace removes what runners wrap an error in.
func withoutPlace(line string) string {
	line = strings.TrimSpace(line)
	if isRustPanic(line) {
		// Before 1.73, Rust quoted the message on this line.
		_, quoted, _ := strings.Cut(line, " panicked at '")
		return strings.TrimSpace(quoted[:max(strings.LastIndex(quoted, "', "), 0)])
	}
	for _, prefix := range [...]string{`failed on setup with "`, `failed on teardown with "`} {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			line = strings.TrimSuffix(rest, `"`)
		}
	}
	line = strings.TrimPrefix(line, "E  ")
	if _, _, rest, ok := cutPlace(line); ok && (rest == ":" || strings.HasPrefix(rest, ": ")) {
		line = rest[1:]
	}
	return strings.TrimSpace(line)
}

// isChatter reports whether a line is a runner's own, or part of a stack.
func isChatter(line string) bool {
	for _, prefix := range [...]string{"=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "--- FAIL", "--- PASS", "--- SKIP", "note: run with `RUST_BACKTRACE", "❯ "} {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	if strings.HasPrefix(line, "at ") {
		_, ok := parseAt(line)
		return ok
	}
	return line == ""
}

// SaysNothing reports whether a line tells no more than that a test failed.
func SaysNothing(line string) bool {
	if len(line) > 30 {
		return false
	}
	switch strings.ToLower(strings.TrimRight(line, ".:! ")) {
	case "", "fail", "failed", "failure", "error", "test failed", "test failure", "test error", "collection failure", "(unknown)", "null", "undefined":
		return true
	}
	return false
}

// canonical removes the parts of a headline that one report has and another
// lacks: a type's package, and types that only say "error" or "assertion".
func canonical(line string) string {
	if before, _, ok := strings.Cut(line, " [recovered"); ok {
		line = before
	}
	line = strings.TrimSuffix(line, " // Object.is equality")
	for {
		typ, rest := SplitType(line)
		switch {
		case typ == "":
			return line
		case rest == "":
			return typ
		case typ != "Error" && typ != "Failed" && !IsAssertionType(typ):
			return typ + ": " + rest
		}
		line = rest
	}
}

// SplitType splits "pkg.SomeError [CODE]: text" into "SomeError" and "text".
// The type is empty if the line does not start with one.
func SplitType(line string) (typ, rest string) {
	n := ascii.Span(line, IsNameByte)
	for strings.HasPrefix(line[n:], "::") || ascii.At(line, n) == '\\' {
		n += ascii.Span(line[n:], func(c byte) bool { return c == ':' || c == '\\' })
		n += ascii.Span(line[n:], IsNameByte)
	}
	name, rest := line[:n], line[n:]
	if ascii.HasAnyPrefix(rest, " [ERR_", " [Error]") {
		_, rest, _ = strings.Cut(rest, "]")
	}
	rest = strings.TrimPrefix(rest, " ") // .NET writes "Type : text".
	if rest != "" && rest != ":" && !strings.HasPrefix(rest, ": ") {
		return "", line
	}
	typ = name[strings.LastIndexAny(name, `.$:\`)+1:]
	isCamel := len(typ) > 1 && ascii.IsUpper(typ[0]) && strings.ToUpper(typ) != typ &&
		(typ != name || strings.ToLower(typ[1:]) != typ[1:])
	if !isCamel && !HasErrorSuffix(typ) && name != "panic" && name != "Failed" {
		return "", line
	}
	return typ, strings.TrimSpace(strings.TrimPrefix(rest, ":"))
}

// HasErrorSuffix reports whether a type is named as errors are.
func HasErrorSuffix(typ string) bool {
	return strings.HasSuffix(typ, "Error") || strings.HasSuffix(typ, "Exception") || strings.HasSuffix(typ, "Failure")
}

// IsAssertionType reports whether a type is that of a failed assertion.
func IsAssertionType(typ string) bool {
	switch typ {
	case "ComparisonFailure", "ArrayComparisonFailure", "MultipleFailuresError", "ExpectationFailedException",
		"ExpectationNotMetError", "EqualException", "TrueException", "FalseException", "XunitException":
		return true
	}
	return strings.Contains(typ, "Assert")
}

// clip cuts s to at most limit bytes, between characters and placeholders.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end := limit - len("...")
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	if open := strings.LastIndexAny(s[:end], "<>"); open > end-len("<timestamp>") && s[open] == '<' {
		end = open
	}
	return s[:end] + "..."
}
