package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"winnow/internal/report"
	"winnow/internal/text/ascii"
)

// A goEvent is a line of "go test -json". Text is turned into events too, so
// that both are read by the same rules.
type goEvent struct {
	Time        string  `json:",omitempty"`
	Action      string  `json:",omitempty"`
	Package     string  `json:",omitempty"`
	Test        string  `json:",omitempty"`
	Output      string  `json:",omitempty"`
	ImportPath  string  `json:",omitempty"`
	FailedBuild string  `json:",omitempty"`
	Elapsed     float64 `json:",omitempty"`
}

var (
	goPackageEnd = lazy(`^(ok|FAIL) *\t(\S+)(?:[\t ](?:([\d.]+s)|\(cached\)|\[(build|setup) failed\]).*)?$`)
	goTestStart  = lazy(`^=== (RUN|CONT|NAME|PAUSE) *(\S*)$`)
	goTestEnd    = lazy(`^ *--- (PASS|FAIL|SKIP): (\S+) \(([\d.]+s)\)$`)
	goBuildStart = lazy(`^# \[?([^\s\]]+)\]?(?: \[\S+\])?$`)
	goBuildLine  = lazy(`^(?:\t|\S+\.\w+:\d+|vet: |package |link: |found packages )`)
)

func readGo(t *transcript, c call) *report.Report {
	events := goEvents(t.lines)
	if len(events) == 0 {
		return nil
	}
	lost := 0
	if t.isPartial() {
		events, lost = withoutLooseEnds(events)
	}
	var stream bytes.Buffer
	encoder := json.NewEncoder(&stream)
	for _, e := range events {
		_ = encoder.Encode(e) // Only an infinite Elapsed could fail, and none is read.
	}
	r, err := report.Read("go test", &stream)
	if err != nil {
		r = &report.Report{}
	}
	r.Unnamed = report.Summary{Total: lost, Failed: lost}
	operands, ok := c.operands(
		"-v -json -race -cover -trimpath -fullpath -benchmem -a -buildvcs",
		"-count -timeout -p -parallel -cpu -tags -shuffle -vet -mod -covermode -coverpkg -coverprofile -ldflags -gcflags")
	ok = ok && !slices.Contains(c.args, "-count=0")
	if !ok || slices.ContainsFunc(operands, func(operand string) bool { return strings.HasSuffix(operand, ".go") }) {
		return r
	}
	broken := map[string]bool{}
	for _, p := range r.Problems {
		broken[p.Scope] = true
	}
	// Go does not count failures, so only a full output shows that all are named.
	for _, e := range events {
		if e.Test == "" && e.Package != "" && (e.Action == "pass" || e.Action == "fail" && !t.isPartial() && !broken[e.Package]) {
			r.Whole = append(r.Whole, e.Package)
		}
	}
	return r
}

// withoutLooseEnds removes what would look like a crash only because lines are
// missing. It counts the packages that failed in tests that are not named.
func withoutLooseEnds(events []goEvent) (kept []goEvent, lost int) {
	ended := map[[2]string]bool{}
	explained := map[string]bool{}
	for _, e := range events {
		if isIn(e.Action, "pass fail skip") {
			ended[[2]string{e.Package, e.Test}] = true
		}
		if e.Action == "fail" && e.Test != "" || e.FailedBuild != "" || ascii.HasAnyPrefix(e.Output, "panic: ", "fatal error: ") {
			explained[e.Package] = true
		}
	}
	var closers []goEvent
	for _, e := range events {
		if whole := [2]string{e.Package, ""}; !ended[whole] && e.ImportPath == "" {
			ended[whole] = true
			closers = append(closers, goEvent{Action: "output", Package: e.Package, Output: "FAIL\n"})
		}
		switch {
		case e.Test == "" && e.Action == "fail" && !explained[e.Package]:
			e.Action = "skip"
			lost++
		case e.Test != "" && !ended[[2]string{e.Package, e.Test}]:
			if e.Test = ""; e.Action != "output" {
				continue
			}
		}
		kept = append(kept, e)
	}
	return append(kept, closers...), lost
}

func goEvents(lines []string) (events []goEvent) {
	builds := goBuilds(lines)
	start := 0
	flush := func(end int, path string) {
		events = append(events, goPackageEvents(lines[start:end], path)...)
		start = end + 1
	}
	for i, line := range lines {
		var e goEvent
		if ascii.HasAnyPrefix(line, `{"Time":`, `{"Action":`, `{"ImportPath":`) && json.Unmarshal([]byte(line), &e) == nil && e.Action != "" {
			events, start = append(events, e), i+1
			continue
		}
		if line == cutMark {
			flush(i, "")
		}
		m := goPackageEnd.find(line)
		if m == nil {
			continue
		}
		e = goEvent{Action: "pass", Package: m[2], Elapsed: duration(m[3]).Seconds()}
		if m[4] != "" {
			e.FailedBuild, start = m[2], i
			events = append(events, goEvent{Action: "build-output", ImportPath: m[2], Output: cmp.Or(builds[m[2]], builds[""])})
		}
		if m[1] == "FAIL" {
			e.Action = "fail"
		}
		flush(i, m[2])
		events = append(events, e)
	}
	if start < len(lines) {
		flush(len(lines), "")
	}
	return events
}

// goBuilds returns the compiler's output by package. The first is also under "",
// for packages that failed because of another.
func goBuilds(lines []string) map[string]string {
	builds := map[string]string{}
	for i := 0; i+1 < len(lines); i++ {
		if m := goBuildStart.find(lines[i]); m != nil && goBuildLine.matches(lines[i+1]) {
			text, end := take(lines, i+1, func(next string) bool { return !goBuildLine.matches(next) })
			lines[i], i = "", end-1
			builds[strings.TrimSuffix(m[1], "_test")], builds[""] = text, cmp.Or(builds[""], text)
		}
	}
	return builds
}

// goPackageEvents reads the lines of one package. Its path is empty if its last
// line is missing.
func goPackageEvents(lines []string, path string) (events []goEvent) {
	var (
		// A test's output can follow its result, so its end is held back.
		ends            []goEvent
		running, ended  = map[string]bool{}, map[string]bool{}
		current         string
		failed          outline
		isSeen, isPanic bool
	)
	for _, line := range lines {
		start, end := goTestStart.find(line), goTestEnd.find(line)
		if start == nil && end == nil {
			test, indent := current, indentOf(line)
			isPanic = isPanic || strings.HasPrefix(line, "panic: ") && strings.Contains(line, " [recovered")
			switch {
			case line == "FAIL" || line == "PASS":
				test, current = "", ""
			case running[current] || isPanic || strings.HasPrefix(current, "Example"):
			case indent == 0:
				test = ""
			default:
				if failed.leave(indent); len(failed.titles) > 0 {
					test = failed.titles[len(failed.titles)-1]
				}
			}
			events = append(events, goEvent{Action: "output", Package: path, Test: test, Output: line + "\n"})
			continue
		}
		if isSeen = true; start != nil {
			current = start[2]
		} else {
			current = end[2]
		}
		if current != "" && !running[current] && (end != nil || start[1] == "RUN") {
			if ended[current] { // Another round of -count.
				events, ends, ended = append(events, ends...), nil, map[string]bool{}
			}
			events, running[current] = append(events, goEvent{Action: "run", Package: path, Test: current}), true
		}
		if end != nil {
			ends = append(ends, goEvent{Action: strings.ToLower(end[1]), Package: path, Test: current, Elapsed: duration(end[3]).Seconds()})
			running[current], ended[current] = false, true
			failed.enter(indentOf(line), current)
		}
	}
	if path == "" && !isSeen {
		return nil
	}
	return append(events, ends...)
}
