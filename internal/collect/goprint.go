package collect

import (
	"bytes"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A goPrinter turns the events of go test -json back into go's own text.
type goPrinter struct {
	stdout, stderr io.Writer
	// raw is set if the user asked for the events, and local if the command names
	// no package, in which case go hides nothing that a passing one prints.
	raw, verbose, local bool

	partial  []byte
	packages map[string]*goPackage
	// order is that of the packages' starts, of which shown have been printed.
	order []*goPackage
	shown int
}

// The states of a test that has not ended.
const (
	started = iota + 1
	paused
)

// A goPackage is one test binary's text, and how it ended.
type goPackage struct {
	path string
	text bytes.Buffer
	// line is the start of a line that has not ended, and last the line before.
	line, last string
	// held is the text that testing prints only after a test's own result.
	held map[string]string
	// current is the test that printed last, and logging is set within a t.Log.
	current string
	logging bool

	unended map[string]int
	// justFailed names the test whose failure is the last that testing told of.
	// A test that panics fails first.
	justFailed string
	// finished is set once the binary has run all its tests, and panicked if a
	// test's own panic ended it.
	ended, failed, finished, panicked bool
}

func newGoPrinter(call *goCall, stdout, stderr io.Writer) *goPrinter {
	return &goPrinter{
		stdout: stdout, stderr: stderr, packages: map[string]*goPackage{},
		raw: call.isOn("json"), verbose: call.isOn("v"), local: len(call.packages) == 0,
	}
}

func (g *goPrinter) Write(data []byte) (int, error) {
	if g.raw {
		_, _ = g.stdout.Write(data)
	}
	g.partial = append(g.partial, data...)
	end := bytes.LastIndexByte(g.partial, '\n') + 1
	for line := range bytes.Lines(g.partial[:end]) {
		g.event(line)
	}
	g.partial = append(g.partial[:0], g.partial[end:]...)
	g.flush()
	gather(len(data))
	return len(data), nil
}

// finish prints what is left once go has exited.
func (g *goPrinter) finish(code int) {
	if g.raw {
		return
	}
	for _, p := range g.order[g.shown:] {
		g.print(g.stdout, p.text.String()+p.line)
	}
	g.print(g.stdout, string(g.partial))
	if code == 1 && !g.local && len(g.order) > 0 {
		g.print(g.stdout, "FAIL\n")
	}
}

func (g *goPrinter) print(to io.Writer, text string) {
	if !g.raw && text != "" {
		_, _ = io.WriteString(to, text)
	}
}

// flush prints the packages whose turn has come.
func (g *goPrinter) flush() {
	for ; g.shown < len(g.order); g.shown++ {
		p := g.order[g.shown]
		if p.ended || g.verbose || g.local {
			g.print(g.stdout, p.text.String())
			p.text = bytes.Buffer{}
		}
		if !p.ended {
			return
		}
	}
}

func (g *goPrinter) event(line []byte) {
	var e struct{ Action, Package, Test, Output string }
	if json.Unmarshal(line, &e, jsontext.AllowInvalidUTF8(true)) != nil || e.Action == "" {
		g.flush()
		g.print(g.stdout, string(line))
		return
	}
	if e.Package == "" {
		// The compiler's output.
		g.flush()
		g.print(g.stderr, e.Output)
		return
	}
	p := g.packages[e.Package]
	if p == nil {
		p = &goPackage{path: e.Package, held: map[string]string{}, unended: map[string]int{}}
		g.packages[p.path], g.order = p, append(g.order, p)
	}
	switch e.Action {
	case "output":
		p.output(e.Test, e.Output, g.verbose)
	case "run", "cont":
		p.unended[e.Test] = started
	case "pause":
		p.unended[e.Test] = paused
	case "pass", "fail", "skip":
		if delete(p.unended, e.Test); e.Test != "" {
			break
		}
		if p.ended, p.failed = true, e.Action == "fail"; !p.failed && !g.verbose && !g.local {
			p.text.Reset()
			p.text.WriteString(p.last)
		}
	}
}

func (p *goPackage) output(test, text string, verbose bool) {
	if word, ok := goFraming(text); ok && test != "" {
		p.text.WriteString(p.line)
		p.line, p.logging, p.justFailed = "", false, ""
		if word == "--- FAIL:" {
			p.justFailed = test
		}
		if strings.HasPrefix(word, "---") {
			p.result(test, text, verbose || word == "--- FAIL:", verbose)
		} else if verbose {
			p.text.WriteString(text)
			p.current = test
		}
		return
	}
	if p.line += text; !strings.HasSuffix(text, "\n") {
		return
	}
	p.last, p.line = p.line, ""
	line := p.last
	p.finished = p.finished || test == "" && (line == "PASS\n" || line == "FAIL\n")
	p.panicked = p.panicked || strings.HasPrefix(line, "panic: ") && test != "" && test == p.justFailed
	p.logging = test != "" && (isGoLog(line) || p.logging && strings.HasPrefix(line, "        "))
	switch {
	case p.logging && !verbose:
		p.held[test] += line
	case p.logging && p.current != test:
		p.current = test
		p.text.WriteString("=== NAME  " + test + "\n" + line)
	default:
		p.text.WriteString(line)
	}
}

// result takes a test's "---" line. A subtest's goes under that of its parent.
func (p *goPackage) result(test, line string, shown, verbose bool) {
	block := strings.TrimLeft(line, " ") + p.held[test]
	delete(p.held, test)
	parent := test
	for parent != "" && (parent == test || p.unended[parent] == 0) {
		parent = parent[:max(strings.LastIndexByte(parent, '/'), 0)]
	}
	switch {
	case !shown:
	case parent != "":
		for line := range strings.Lines(block) {
			p.held[parent] += "    " + line
		}
	default:
		p.text.WriteString(block)
		if verbose {
			p.current = test
		}
	}
}

// goFraming returns the words with which testing starts a line of its own.
func goFraming(line string) (string, bool) {
	line = strings.TrimLeft(line, " ")
	for _, word := range [...]string{"=== RUN", "--- PASS:", "--- FAIL:", "--- SKIP:", "=== PAUSE", "=== CONT", "=== NAME", "=== ATTR", "=== ARTIFACTS"} {
		if strings.HasPrefix(line, word) {
			return word, true
		}
	}
	return "", false
}

// isGoLog reports whether a line has the form that t.Log gives it.
func isGoLog(line string) bool {
	place, _, found := strings.Cut(line, ": ")
	digits := strings.TrimRight(place, "0123456789")
	return found && strings.HasPrefix(place, "    ") && len(digits) < len(place) && strings.HasSuffix(digits, ":")
}
