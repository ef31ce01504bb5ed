package errtext

import (
	"strings"

	"winnow/internal/text/ascii"
)

// mask replaces what differs between two runs of one failure with placeholders,
// and collapses whitespace.
func mask(s string) string {
	out := make([]byte, 0, len(s)+16)
	for i := 0; i < len(s); {
		if s[i] <= ' ' {
			if len(out) > 0 && out[len(out)-1] != ' ' {
				out = append(out, ' ')
			}
			i++
			continue
		}
		var before byte = ' '
		if i > 0 {
			before = s[i-1]
		}
		n, placeholder := volatile(s[i:], before)
		switch {
		case n > 0:
			out = append(out, placeholder...)
		case ascii.IsAlnum(s[i]):
			n = ascii.Span(s[i:], ascii.IsAlnum)
			out = appendWord(out, s[i:i+n])
		default:
			n = 1
			out = append(out, s[i])
		}
		i += n
	}
	return strings.TrimSuffix(string(out), " ")
}

// volatile returns the length of the value that s starts with, or 0, and its
// placeholder.
func volatile(s string, before byte) (int, string) {
	if !ascii.IsAlnum(s[0]) && !ascii.IsOneOf(s[0], `/\~.-[:`) {
		return 0, ""
	}
	if before == '/' && len(s) > 1 && s[0] == '/' {
		if n := ascii.Span(s[1:], isAuthority); n > 0 {
			if strings.Contains(s[:1+n], ":") {
				return 1 + n, "/<host>:<n>"
			}
			return 1 + n, "/<host>"
		}
	}
	isStart := !ascii.IsAlnum(before) && !ascii.IsOneOf(before, `/\._->`)
	if n := scanUUID(s); n > 0 {
		return n, "<uuid>"
	}
	if n := scanTimestamp(s); n > 0 {
		return n, "<timestamp>"
	}
	if isStart {
		if n := scanPath(s, before); n > 0 {
			return n, "<path>"
		}
		if n := scanHost(s); n > 0 {
			return n, "<host>"
		}
		if n := scanTempName(s); n > 0 {
			return n, "<tmp>"
		}
	}
	if n := scanHex(s, before); n > 0 {
		return n, "<hex>"
	}
	if n := scanDuration(s); n > 0 {
		return n, "<duration>"
	}
	if s[0] == '-' && (!isStart || ascii.IsOneOf(before, ")]")) {
		return 0, ""
	}
	return scanNumber(s), "<n>"
}

// appendWord keeps a few digits, which belong to a name such as int64, and
// masks more, which are a counter or a clock.
func appendWord(out []byte, word string) []byte {
	for word != "" {
		n := ascii.Span(word, ascii.IsDigit)
		if n >= 4 {
			out = append(out, "<n>"...)
		} else {
			n = max(n, 1)
			out = append(out, word[:n]...)
		}
		word = word[n:]
	}
	return out
}

// scanLayout matches a layout in which 9 is a digit and x a hex digit.
func scanLayout(s, layout string) int {
	if len(s) < len(layout) {
		return 0
	}
	for i := range len(layout) {
		if want := layout[i]; s[i] != want && (want != '9' || !ascii.IsDigit(s[i])) && (want != 'x' || !isHex(s[i])) {
			return 0
		}
	}
	return len(layout)
}

func scanUUID(s string) int { return scanLayout(s, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx") }

func scanTimestamp(s string) int {
	if n := scanNamedDate(s); n > 0 {
		return n
	}
	date := max(scanLayout(s, "9999-99-99"), scanLayout(s, "9999/99/99"))
	n := date
	if date > 0 && ascii.IsOneOf(ascii.At(s, n), "T ") {
		n++
	}
	clock := scanLayout(s[n:], "99:99:99")
	if clock == 0 {
		return date
	}
	n += clock
	if ascii.IsOneOf(ascii.At(s, n), ".,") && ascii.IsDigit(ascii.At(s, n+1)) {
		n += 1 + ascii.Span(s[n+1:], ascii.IsDigit)
	}
	for _, zone := range [...]string{"Z", "+99:99", "-99:99", "+9999", "-9999", " +9999", " -9999"} {
		if m := scanLayout(s[n:], zone); m > 0 {
			return n + m
		}
	}
	return n
}

// scanNamedDate matches "Mon Mar 02" and "Mon, 02 Mar".
func scanNamedDate(s string) int {
	const days, months = "Mon Tue Wed Thu Fri Sat Sun", "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
	if len(s) < 10 || !ascii.IsUpper(s[0]) || !strings.Contains(days, s[:3]) {
		return 0
	}
	if s[3] == ' ' && ascii.IsUpper(s[4]) && strings.Contains(months, s[4:7]) && scanLayout(s[7:], " 9") > 0 {
		return 8 + ascii.Span(s[8:], ascii.IsDigit)
	}
	if len(s) >= 11 && scanLayout(s[3:], ", 99 ") > 0 && ascii.IsUpper(s[8]) && strings.Contains(months, s[8:11]) {
		return 11
	}
	return 0
}

// scanPath matches an absolute path, or a relative one with a folder and an
// extension, and any line and column after it.
func scanPath(s string, before byte) int {
	start := 0
	switch {
	case strings.HasPrefix(s, "file://"):
		start = len("file://")
	case ascii.IsLetter(s[0]) && ascii.At(s, 1) == ':' && ascii.IsOneOf(ascii.At(s, 2), `\/`) && ascii.At(s, 3) != '/':
		start = 2
	case before == '<' || before == ':' && strings.HasPrefix(s, "//"):
		return 0 // A closing tag, or a URL.
	}
	n := start + ascii.Span(s[start:], isPathByte)
	if start > 0 && ascii.At(s, n) == ':' && ascii.IsOneOf(ascii.At(s, n+1), `\/`) {
		n += 1 + ascii.Span(s[n+1:], isPathByte) // The drive in a file URL.
	}
	isAbsolute := start > 0 || ascii.IsOneOf(s[0], "/~") || strings.HasPrefix(s, "./") || strings.HasPrefix(s, "../")
	if isAbsolute && ascii.IsOneOf(before, `'"`) {
		// Only quotes show where a path with spaces ends.
		if end := strings.IndexByte(s, before); end > n && !strings.ContainsAny(s[n:end], ":,") {
			n = end
		}
	}
	path := strings.TrimRight(s[:n], ".")
	slash := strings.LastIndexAny(path, `/\`)
	if slash < 0 || strings.Trim(path, `/\.~`) == "" {
		return 0
	}
	if dot := strings.LastIndexByte(path, '.'); !isAbsolute && (dot < slash || !ascii.IsLetter(ascii.At(path, dot+1))) {
		return 0
	}
	n = len(path)
	for ascii.At(s, n) == ':' && ascii.IsDigit(ascii.At(s, n+1)) {
		n += 1 + ascii.Span(s[n+1:], ascii.IsDigit)
	}
	return n
}

// scanHost matches an IP address, localhost, or a name that a port follows.
func scanHost(s string) int {
	if s[0] == '[' {
		n := 1 + ascii.Span(s[1:], func(c byte) bool { return isHex(c) || c == ':' })
		if ascii.At(s, n) == ']' && strings.Count(s[:n], ":") >= 2 && ascii.At(s, n+1) == ':' {
			return n + 1
		}
		return 0
	}
	if strings.HasPrefix(s, "::1") && !ascii.IsAlnum(ascii.At(s, 3)) {
		return 3
	}
	name := strings.TrimRight(s[:ascii.Span(s, isHostByte)], ".")
	dots := strings.Count(name, ".")
	if name == "localhost" || dots == 3 && ascii.IsDigit(s[0]) && strings.Trim(name, "0123456789.") == "" {
		return len(name)
	}
	if !ascii.IsLetter(s[0]) || ascii.At(s, len(name)) != ':' || IsSource(name) {
		return 0
	}
	if port := ascii.Span(s[len(name)+1:], ascii.IsDigit); port <= 5 && (port >= 4 || port >= 2 && dots > 0) {
		return len(name)
	}
	return 0
}

// scanTempName matches the names that mktemp and its kin make up.
func scanTempName(s string) int {
	if !strings.HasPrefix(s, "tmp") {
		return 0
	}
	n := ascii.Span(s, func(c byte) bool { return isHostByte(c) || c == '_' })
	if name := strings.TrimRight(s[:n], "."); len(name) >= len("tmp")+6 && !strings.HasPrefix(name, "tmp_path") {
		return len(name)
	}
	return 0
}

// scanHex matches an address, a hash, or the identity in Java's Type@1b6d3586.
func scanHex(s string, before byte) int {
	if strings.HasPrefix(s, "0x") && isHex(ascii.At(s, 2)) {
		return 2 + ascii.Span(s[2:], isHex)
	}
	n := ascii.Span(s, isHex)
	if n < 5 || ascii.IsAlnum(ascii.At(s, n)) {
		return 0
	}
	isNumber := ascii.Span(s, ascii.IsDigit) == n
	if before == '@' || n >= 7 && !isNumber && (n >= 12 || strings.ContainsAny(s[:n], "0123456789")) {
		return n
	}
	return 0
}

// scanDuration matches "1.5s", "2m30s" and "30 seconds".
func scanDuration(s string) int {
	if !ascii.IsDigit(s[0]) {
		return 0
	}
	n := scanNumber(s)
	isSpaced := ascii.At(s, n) == ' '
	if isSpaced {
		n++
	}
	unit := s[n : n+ascii.Span(s[n:], ascii.IsLetter)]
	switch unit {
	case "ns", "µs", "ms", "s", "sec", "secs", "second", "seconds", "millis", "milliseconds", "min", "minute", "minutes":
	case "us", "m", "h":
		if isSpaced {
			return 0
		}
	default:
		return 0
	}
	if n += len(unit); n < len(s) {
		n += scanDuration(s[n:])
	}
	return n
}

func scanNumber(s string) int {
	n := 0
	if s[0] == '-' {
		n++
	}
	if !ascii.IsDigit(ascii.At(s, n)) {
		return 0
	}
	n += ascii.Span(s[n:], ascii.IsDigit)
	if ascii.At(s, n) == '.' && ascii.IsDigit(ascii.At(s, n+1)) {
		n += 1 + ascii.Span(s[n+1:], ascii.IsDigit)
	}
	if ascii.IsOneOf(ascii.At(s, n), "eE") {
		exponent := n + 1
		if ascii.IsOneOf(ascii.At(s, exponent), "+-") {
			exponent++
		}
		if ascii.IsDigit(ascii.At(s, exponent)) {
			n = exponent + ascii.Span(s[exponent:], ascii.IsDigit)
		}
	}
	return n
}

func isHex(c byte) bool { return ascii.IsDigit(c) || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F' }

// IsNameByte reports whether a byte may be part of a qualified name.
func IsNameByte(c byte) bool  { return ascii.IsAlnum(c) || c == '_' || c == '.' || c == '$' }
func isHostByte(c byte) bool  { return ascii.IsAlnum(c) || c == '.' || c == '-' }
func isAuthority(c byte) bool { return isHostByte(c) || ascii.IsOneOf(c, ":@_") }
func isPathByte(c byte) bool  { return ascii.IsAlnum(c) || ascii.IsOneOf(c, `/\._-~@+%`) }
