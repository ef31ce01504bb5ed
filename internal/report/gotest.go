package report

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// A goEvent is a line of "go test -json", as "go doc test2json" describes it.
type goEvent struct {
	Time, Action, Package, Test, Output string
	ImportPath, FailedBuild             string
	Elapsed                             jsonNumber
}

// A goPackage is one run of a test binary. A rerun gets a new one.
type goPackage struct {
	tests   []*goTest
	running map[string]*goTest
	output  Clip
	// crash is the last line that looked like the start of a panic.
	crash string
	// finished is set once the binary has printed its own PASS or FAIL.
	finished bool
}

type goTest struct {
	name    string
	status  Status
	ended   bool
	elapsed time.Duration
	output  Clip
	crash   string
}

// A goStream is the state of a stream, in which packages interleave.
type goStream struct {
	*lineReader
	packages map[string]*goPackage
	builds   map[string]*Clip // the compiler's output, by import path
	broken   map[string]bool  // builds that failed, and whether a package has said so
	plain    Clip             // lines that are not events
	started  int              // tests
}

func opensGoTest(line string) bool {
	return strings.HasPrefix(line, "{") && strings.Contains(line, `"Action":`) &&
		(strings.Contains(line, `"Package":`) || strings.Contains(line, `"ImportPath":`) ||
			strings.HasPrefix(line, `{"Action":`) || strings.HasPrefix(line, `{"Time":`))
}

func readGoTest(l *lineReader) {
	l.Framework = "go"
	s := &goStream{lineReader: l, packages: map[string]*goPackage{}, builds: map[string]*Clip{}, broken: map[string]bool{}}
	var first, last string
	options := lenient()
	for line := range l.all() {
		// Text without a line end, from a stream that shares the file, may precede an event.
		start := max(bytes.Index(line, []byte(`{"Time":`)), 0)
		var e goEvent
		switch err := json.Unmarshal(line[start:], &e, options); {
		case err == nil && e.Action != "":
			first, last = cmp.Or(first, e.Time), cmp.Or(e.Time, last)
			s.event(&e)
		case err != nil && l.unended && bytes.HasPrefix(line[start:], []byte("{")):
			l.reject(string(line), "an event")
		case err != nil && bytes.Contains(line, []byte(`"Action":"fail"`)):
			l.reject(string(line), "a whole event")
		default:
			s.text(string(line))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.packages)) {
		s.end(path, &goEvent{})
	}
	for _, path := range slices.Sorted(maps.Keys(s.broken)) {
		if !s.broken[path] {
			scope, _, _ := strings.Cut(path, " ")
			s.buildFailed(scope, s.build(path).String())
		}
	}
	if l.Started = timestamp(first); !l.Started.IsZero() {
		l.Duration = duration(float64(timestamp(last).Sub(l.Started)), 1)
	}
}

// text takes a line that is not an event. Before Go 1.24, build failures were such lines.
func (s *goStream) text(line string) {
	if rest, ok := strings.CutPrefix(line, "FAIL"); ok && strings.HasSuffix(rest, " failed]") {
		s.buildFailed(strings.Fields(rest)[0], s.plain.String())
		return
	}
	s.plain.Add(line + "\n")
}

func (s *goStream) build(path string) *Clip {
	if s.builds[path] == nil {
		s.builds[path] = &Clip{}
	}
	return s.builds[path]
}

func (s *goStream) buildFailed(scope, output string) {
	message := "build failed"
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "go: downloading") && strings.TrimSpace(line) != "" {
			message += ": " + line
			break
		}
	}
	s.problem(scope, message, output)
}

func (s *goStream) event(e *goEvent) {
	switch e.Action {
	case "build-output":
		s.build(e.ImportPath).Add(e.Output)
	case "build-fail":
		s.broken[e.ImportPath] = false
	case "start":
		if s.packages[e.Package] != nil {
			s.end(e.Package, &goEvent{})
		}
		s.pkg(e.Package)
	case "run":
		s.start(s.pkg(e.Package), e.Test)
	case "output":
		// Output that follows a package's end does not start it again.
		if p := s.packages[e.Package]; p != nil {
			p.print(e.Test, e.Output)
		} else if !strings.HasPrefix(e.Output, "exit status") {
			s.pkg(e.Package).print(e.Test, e.Output)
		}
	case "pass", "fail", "skip", "bench":
		if e.Test == "" {
			s.end(e.Package, e)
			return
		}
		p := s.pkg(e.Package)
		t := p.running[e.Test]
		if t == nil {
			t = s.start(p, e.Test)
		}
		delete(p.running, e.Test)
		t.ended, t.elapsed = true, duration(float64(e.Elapsed), time.Second)
		if t.status = statusOf(e.Action, Failed); t.status != Failed {
			t.output = Clip{}
		}
	}
}

func (s *goStream) pkg(path string) *goPackage {
	if s.packages[path] == nil {
		s.hasRoom(len(s.packages))
		s.packages[path] = &goPackage{running: map[string]*goTest{}}
	}
	return s.packages[path]
}

func (s *goStream) start(p *goPackage, name string) *goTest {
	s.hasRoom(s.started)
	s.started++
	// A benchmark has no end event, so the start of another test stands for one.
	if n := len(p.tests); n > 0 && !p.tests[n-1].ended && strings.HasPrefix(p.tests[n-1].name, "Benchmark") {
		p.tests[n-1].status, p.tests[n-1].ended = Passed, true
	}
	t := &goTest{name: name, status: Failed}
	p.tests, p.running[name] = append(p.tests, t), t
	return t
}

func (p *goPackage) print(test, output string) {
	t := p.running[test]
	if isGoCrash(output) {
		if p.crash = tidy(output); t != nil {
			t.crash = cmp.Or(t.crash, p.crash)
		}
	}
	switch {
	case output == "PASS\n" || output == "FAIL\n":
		p.finished = true
	case isGoFraming(output):
	case t != nil:
		t.output.Add(output)
	default:
		p.output.Add(output)
	}
}

// end adds a package's results. An event without an action means that it never ended.
func (s *goStream) end(path string, e *goEvent) {
	p := s.pkg(path)
	delete(s.packages, path)
	output := Clean(p.output.String())
	cases, unended := p.cases(path, output, e.Action == "pass")
	failed := s.failed
	for _, c := range cases {
		s.addAttempt("", c)
	}
	switch {
	case e.FailedBuild != "":
		s.broken[e.FailedBuild] = true
		s.buildFailed(path, s.build(e.FailedBuild).String())
	case e.Action == "pass" || e.Action == "skip":
	case len(cases) == 0 && strings.HasSuffix(output, " failed]\n"):
		s.buildFailed(path, s.plain.String())
	case s.failed > failed:
		if !p.finished && (unended || p.crash != "") {
			s.problem(path, "the test binary stopped early, so its later tests did not run", output)
			s.Problems[len(s.Problems)-1].Aftermath = true
		}
	case e.Action == "fail":
		s.problem(path, cmp.Or(p.crash, goMessage(output, true)), output)
	case !p.finished:
		s.problem(path, "the stream ends before the package's result", output)
	}
}

// cases returns the package's tests, and reports whether one of them never ended.
func (p *goPackage) cases(path, output string, passed bool) (cases []Case, unended bool) {
	cases = make([]Case, len(p.tests))
	// failedBelow holds, for the name of a parent, the last of its subtests that failed.
	failedBelow := map[string]*Case{}
	for i, t := range slices.Backward(p.tests) {
		c := &cases[i]
		*c = Case{Class: path, Name: t.name, Status: t.status, Duration: t.elapsed}
		if !t.ended && (passed || p.finished) && strings.HasPrefix(t.name, "Benchmark") {
			c.Status = Passed
		}
		below := failedBelow[t.name]
		if delete(failedBelow, t.name); c.Status != Failed {
			continue
		}
		c.Detail = Clean(t.output.String())
		switch unended = unended || !t.ended; {
		case t.crash != "" && t.ended && below != nil && !p.finished:
			// A subtest's panic is printed after its end, as the parent's output.
			below.Message, below.Detail = goPanic(t.crash), below.Detail+c.Detail
		case t.crash != "":
			c.Message = goPanic(t.crash)
		case !t.ended && below == nil:
			c.Message = cmp.Or(goPanic(p.crash), "the test started and never ended")
			c.Detail += output
		default:
			c.Message = goMessage(c.Detail, below == nil)
		}
		for n, depth := len(t.name), 0; n > 0 && depth < maxNesting; depth++ {
			if n = strings.LastIndexByte(t.name[:n], '/'); n > 0 && failedBelow[t.name[:n]] == nil {
				failedBelow[t.name[:n]] = cmp.Or(below, c)
			}
		}
	}
	return cases, unended
}
