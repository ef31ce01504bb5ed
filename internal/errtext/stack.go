package errtext

import (
	"iter"
	"net/url"
	"strconv"
	"strings"

	"winnow/internal/text/ascii"
)

// A Frame is one place in a stack trace.
type Frame struct {
	File, Function string
	Line           int
}

// Stack yields every frame in a trace, innermost first, starting with those of
// the error that caused the others. It parses no more than is asked for.
func Stack(trace string) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		if isPython(trace) {
			cause, rest, _ := strings.Cut(withoutCaptured(trace), "\nThe above exception was the direct cause")
			_ = pythonFrames(cause, yield) && pythonFrames(rest, yield)
			return
		}
		for {
			start := lastCause(trace)
			if !forwardFrames(trace[start:], yield) || start == 0 {
				return
			}
			trace = trace[:start]
		}
	}
}

// lastCause returns the offset of the last "Caused by" section, or 0.
func lastCause(trace string) int {
	const marker = "Caused by: "
	if !strings.Contains(trace, marker) { // Much faster than LastIndex.
		return 0
	}
	return max(strings.LastIndex(trace, "\n"+marker), 0)
}

// isPython reports whether the first frame of a trace is Python's, which lists
// the outermost first.
func isPython(trace string) bool {
	if !strings.Contains(trace, ".py") {
		return false
	}
	for line := range strings.Lines(trace) {
		if _, ok := parsePython(line); ok {
			return true
		}
		if _, ok := parseFrame(line, ""); ok {
			return false
		}
	}
	return false
}

func forwardFrames(trace string, yield func(Frame) bool) bool {
	// The lines that a Go test logged and its other goroutines say nothing of
	// where it panicked.
	if before, _, ok := strings.Cut(trace, "\ngoroutine "); ok {
		trace, _, _ = strings.Cut(trace[len(before)+1:], "\n\n")
	}
	previous := ""
	for line := range strings.Lines(trace) {
		if frame, ok := parseFrame(line, previous); ok && !yield(frame) {
			return false
		}
		previous = line
	}
	return true
}

func pythonFrames(trace string, yield func(Frame) bool) bool {
	// In pytest's long style, a frame's function is the first def in the listing
	// above it, so it is known only on reaching the frame before.
	var pending Frame
	for trace != "" {
		start := strings.LastIndexByte(trace, '\n')
		line := trace[start+1:]
		trace = trace[:max(start, 0)]
		frame, ok := parsePython(line)
		if !ok {
			source := strings.TrimPrefix(strings.TrimLeft(line, "> "), "async ")
			if name, ok := strings.CutPrefix(source, "def "); ok {
				pending.Function = name[:ascii.Span(name, IsNameByte)]
			}
			continue
		}
		if pending.File != "" && !yield(pending) {
			return false
		}
		if pending = (Frame{}); frame.Function == "" {
			pending = frame
		} else if !yield(frame) {
			return false
		}
	}
	return pending.File == "" || yield(pending)
}

// parsePython reads `File "a.py", line 3, in f`, and pytest's "a.py:3: in f"
// and "a.py:3: KeyError".
func parsePython(line string) (Frame, bool) {
	if rest, ok := strings.CutPrefix(strings.TrimLeft(line, "E| "), `File "`); ok {
		file, rest, ok := strings.Cut(rest, `", line `)
		number, function, _ := strings.Cut(strings.TrimSpace(rest), ", in ")
		n, _ := strconv.Atoi(number)
		return Frame{File: file, Function: function, Line: n}, ok
	}
	if line == "" || line[0] <= ' ' || line[0] == '>' || strings.HasPrefix(line, "E ") {
		return Frame{}, false
	}
	file, n, rest, ok := cutPlace(line)
	if !ok || !strings.HasSuffix(file, ".py") || ascii.At(rest, 0) != ':' {
		return Frame{}, false
	}
	frame := Frame{File: file, Line: n}
	if function, ok := strings.CutPrefix(rest, ": in "); ok {
		frame.Function = strings.TrimSpace(function)
	}
	return frame, true
}

// parseFrame reads a frame of any language but Python. Go and Rust name the
// function on the line before.
func parseFrame(raw, previous string) (Frame, bool) {
	line := strings.TrimSpace(raw)
	switch {
	case strings.HasPrefix(line, "at "):
		frame, ok := parseAt(line)
		if ok && strings.HasSuffix(frame.File, ".rs") {
			_, frame.Function, _ = strings.Cut(strings.TrimSpace(previous), ": ")
		}
		return frame, ok
	case strings.HasPrefix(line, "❯ "):
		line = line[len("❯ "):]
		if function, place, ok := strings.Cut(line, " "); ok && !strings.Contains(function, "/") {
			return frameAt(place, function)
		}
		return frameAt(line, "")
	case isRustPanic(line):
		_, place, _ := strings.Cut(line, " panicked at ")
		if i := strings.LastIndex(place, "', "); i >= 0 {
			place = place[i+len("', "):]
		}
		return frameAt(place, "")
	case strings.HasSuffix(line, ")") && ascii.IsDigit(line[max(len(line)-2, 0)]) && strings.Count(line, " ") <= 2 && strings.Contains(line, " ("):
		return parseAt("at " + line) // Node's TAP leaves out the "at".
	case ascii.At(line, 0) == '#' && ascii.IsDigit(ascii.At(line, 1)): // PHP: #0 /app/a.php(3): f()
		_, line, _ = strings.Cut(line, " ")
		place, _, _ := strings.Cut(line, "): ")
		return frameAt(strings.Replace(place, ".php(", ".php:", 1), "")
	}
	for _, prefix := range [...]string{"Error Trace:", "# ", "from "} {
		line = strings.TrimSpace(strings.TrimPrefix(line, prefix))
	}
	if strings.HasPrefix(line, "file://") {
		return frameAt(line, "")
	}
	file, n, rest, ok := cutPlace(line)
	frame := Frame{File: file, Line: n}
	if function, isRuby := strings.CutPrefix(rest, ":in "); isRuby {
		frame.Function, _, _ = strings.Cut(strings.TrimLeft(function, "`'"), "'")
	} else if call := strings.TrimSpace(previous); ascii.At(raw, 0) == '\t' && strings.HasSuffix(file, ".go") && strings.HasSuffix(call, ")") {
		call = call[:max(strings.LastIndexByte(call, '('), 0)]
		frame.Function = call[strings.LastIndexByte(call, '/')+1:]
	}
	return frame, ok
}

// parseAt reads the "at" lines of the JVM, V8, .NET and Rust.
func parseAt(line string) (Frame, bool) {
	line = strings.TrimPrefix(strings.TrimSuffix(line[len("at "):], " {"), "async ")
	open := strings.IndexByte(line, '(')
	if open <= 0 || !strings.HasSuffix(line, ")") && !strings.Contains(line, ") in ") && ascii.IsDigit(line[len(line)-1]) {
		return frameAt(line, "")
	}
	function := line[:open]
	if _, place, ok := strings.Cut(line, ") in "); ok {
		return frameAt(strings.Replace(place, ":line ", ":", 1), function)
	}
	place := line[open+1 : max(strings.LastIndexByte(line, ')'), open+1)]
	if strings.HasSuffix(function, " ") {
		return frameAt(place, strings.TrimSpace(function))
	}
	// The JVM names only the file, so the package stands for its folder.
	file, number, _ := strings.Cut(place, ":")
	function = function[strings.LastIndexByte(function, '/')+1:]
	if !IsSource(file) {
		return Frame{}, false
	}
	if folder := Parent(Parent(function, "."), "."); folder != "" {
		file = strings.ReplaceAll(folder, ".", "/") + "/" + file
	}
	n, _ := strconv.Atoi(number)
	return Frame{File: file, Function: function, Line: n}, true
}

func frameAt(place, function string) (Frame, bool) {
	if rest, ok := strings.CutPrefix(place, "file://"); ok {
		if place = rest; ascii.At(place, 2) == ':' {
			place = place[1:]
		}
		if plain, err := url.PathUnescape(place); err == nil {
			place = plain
		}
	}
	if strings.HasPrefix(place, "node:") {
		return Frame{File: place, Function: function}, true
	}
	file, n, _, ok := cutPlace(place)
	return Frame{File: file, Function: function, Line: n}, ok
}

// cutPlace cuts "dir/a.go:12" or "dir/a.ts:12:3" from the start of s.
func cutPlace(s string) (file string, line int, rest string, ok bool) {
	start := 0
	if ascii.At(s, 1) == ':' && ascii.IsOneOf(ascii.At(s, 2), `\/`) {
		start = 2
	}
	colon := start + strings.IndexByte(s[start:], ':')
	if colon < start || !ascii.IsDigit(ascii.At(s, colon+1)) {
		return "", 0, "", false
	}
	file, _, _ = strings.Cut(s[:colon], "?")
	// Words before a file's name make it a sentence, unless they are in a path.
	if first, _, isSpaced := strings.Cut(file, " "); !IsSource(file) || isSpaced && !strings.ContainsAny(first, `/\`) {
		return "", 0, "", false
	}
	end := colon + 1 + ascii.Span(s[colon+1:], ascii.IsDigit)
	line, _ = strconv.Atoi(s[colon+1 : end])
	if ascii.At(s, end) == ':' && ascii.IsDigit(ascii.At(s, end+1)) {
		end += 1 + ascii.Span(s[end+1:], ascii.IsDigit)
	}
	return file, line, s[end:], true
}

// IsSource reports whether a file has the extension of a language whose traces are read.
func IsSource(file string) bool {
	dot := strings.LastIndexByte(file, '.')
	switch file[dot+1:] {
	case "py", "go", "rs", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "java", "kt", "scala",
		"groovy", "cs", "fs", "vb", "rb", "php", "c", "cc", "cpp", "h", "hpp", "swift", "dart", "ex", "exs":
		return dot > 0
	}
	return false
}

// Parent returns s up to the last of the separators, or "".
func Parent(s, separators string) string { return s[:max(strings.LastIndexAny(s, separators), 0)] }

// BaseName returns the last element of a path of any system.
func BaseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }
