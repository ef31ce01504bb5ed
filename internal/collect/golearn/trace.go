package golearn

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"winnow/internal/footprint"
)

// Traces returns one for each package whose tests had their turns. The caller says
// which runner and interpreter that was.
func Traces(opts Options) (traces []*footprint.Trace) {
	entries, _ := os.ReadDir(opts.Dir)
	for _, entry := range entries {
		t := &tracer{root: opts.Root, dir: filepath.Join(opts.Dir, entry.Name()), places: map[int]int{}, works: map[string]int{}, paths: map[string][]string{}}
		if data, err := os.ReadFile(filepath.Join(t.dir, summaryFile)); err == nil && json.Unmarshal(data, &t.summary) == nil {
			t.build()
			traces = append(traces, &t.Trace)
		}
	}
	return traces
}

// A tracer makes a trace of one package's logs.
type tracer struct {
	footprint.Trace
	summary
	root, dir string
	// lines holds the place of each function, with -1 for a file that is not in the trace.
	lines [][2]int
	// places, works and paths hold what has been worked out so far.
	places map[int]int
	works  map[string]int
	paths  map[string][]string
}

func (t *tracer) log(name string) *log { return readLog(filepath.Join(t.dir, name)) }

func (t *tracer) warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf(format, args...))
}

func (t *tracer) build() {
	list := t.log(listLog)
	class := cmp.Or(list.path, "command-line-arguments")
	if !list.passed() || len(list.units) == 0 {
		t.warn("the Go tests of %s are not recorded: it did not list them; check that TestMain gets as far as m.Run, and that an -exec program passes its variables on", filepath.Base(t.Binary))
		return
	}
	t.addFiles(list)
	alone := make([]*log, len(list.tests))
	for at := range alone {
		if l := t.log(strconv.Itoa(at)); len(l.stretches) > 1 {
			alone[at] = l
		}
	}
	// The usual run takes the place of that of some tests together.
	together := t.log(usualLog)
	usual := len(together.stretches) > 1
	if !usual {
		together = t.log(togetherLog)
	}
	givers := newState(list, alone).givers(t.log(secondList))
	company := t.inCompany(together, alone)
	own := make([]int, len(alone))
	for at, l := range alone {
		if l != nil {
			own[at] = t.work(l.stretches[1:]...)
		}
	}
	var needy []string
	for at, l := range alone {
		if l == nil {
			continue
		}
		name := list.tests[at]
		ranTogether := together.ran(name)
		passedTogether := together.exited && ranTogether && !together.spoilt[name]
		test := footprint.TraceTest{Class: class, Name: name, Passed: l.passed() && l.ranOnly(name, list.tests) && !l.spoilt[name] && (passedTogether || !usual && !ranTogether)}
		if test.Passed {
			test.Works = []int{t.work(l.stretches[0]), own[at]}
			if together.parallel[name] {
				test.Shared = []int{company[""]}
			} else if ranTogether {
				test.Works = slices.Compact(append(test.Works, company[name]))
			}
			for _, giver := range slices.Sorted(maps.Keys(givers[at])) {
				test.Shared = append(test.Shared, own[giver])
			}
		} else if passedTogether && !l.passed() {
			needy = append(needy, name)
		}
		t.Tests = append(t.Tests, slices.Repeat([]footprint.TraceTest{test}, t.Turns)...)
	}
	for _, name := range t.Parts {
		t.Tests = append(t.Tests, footprint.TraceTest{Class: class, Name: name})
	}
	switch {
	case t.Late:
		t.warn("some tests of %s have no footprint: run one by one, they need more time than -timeout gives; raise it, unless one hangs", class)
	case t.Bound:
		t.warn("the tests of %s have no footprints: none can be run alone; have TestMain call m.Run once, and leave -test.run as it is", class)
	case len(needy) > 0:
		more := ""
		if len(needy) > 1 {
			more = fmt.Sprintf(", as did %d more", len(needy)-1)
		}
		t.warn("%s of %s has no footprint: it failed alone and then passed with the others%s; see why with `go test -run '^%[1]s$' %[2]s`", needy[0], class, more)
	}
}

func (t *tracer) addFiles(list *log) {
	for _, u := range list.units {
		positions := map[int]int{}
		for at, file := range u.Files {
			if paths := t.inTree(file); len(paths) > 0 {
				positions[at], t.Files = len(t.Files), append(t.Files, paths[0])
			}
		}
		for _, f := range u.Functions {
			file, ok := positions[f.File]
			if !ok {
				file = -1
			}
			t.lines = append(t.lines, [2]int{file, f.Line})
		}
	}
}

// inCompany returns the work of each test in a process that it shared. Parallel
// tests cannot be told apart, so "" gets what they did there and none did alone.
func (t *tracer) inCompany(together *log, alone []*log) map[string]int {
	parts := map[string][]*stretch{}
	for _, part := range together.stretches {
		if together.parallel[part.test] {
			parts[""] = append(parts[""], part)
		} else if part.test != "" {
			parts[part.test] = append(parts[part.test], part)
		}
	}
	known := map[any]bool{}
	for _, l := range alone {
		if l != nil && together.parallel[l.stretches[1].test] {
			for _, part := range l.stretches {
				for _, at := range part.ran {
					known[at] = true
				}
				for _, path := range slices.Concat(part.opened, part.seen) {
					known[path] = true
				}
				for _, words := range part.started {
					known[words[0]] = true
				}
			}
		}
	}
	for _, part := range parts[""] {
		part.ran = slices.DeleteFunc(part.ran, func(at int) bool { return known[at] })
		part.opened = slices.DeleteFunc(part.opened, func(path string) bool { return known[path] })
		part.seen = slices.DeleteFunc(part.seen, func(path string) bool { return known[path] })
		part.started = slices.DeleteFunc(part.started, func(words []string) bool { return known[words[0]] })
	}
	works := map[string]int{}
	for _, test := range slices.Sorted(maps.Keys(parts)) {
		works[test] = t.work(parts[test]...)
	}
	return works
}

// work returns the position of the work that is made of some stretches.
func (t *tracer) work(parts ...*stretch) int {
	var w footprint.Work
	for _, part := range parts {
		for _, at := range part.ran {
			if at >= len(t.lines) || t.lines[at][0] < 0 {
				continue
			}
			if _, ok := t.places[at]; !ok {
				t.places[at], t.Places = len(t.Places), append(t.Places, t.lines[at])
			}
			w.Ran = append(w.Ran, t.places[at])
		}
		for _, path := range slices.Concat(part.seen, part.opened) {
			w.Read = append(w.Read, t.inTree(path)...)
		}
		for _, opened := range distinct(part.opened) {
			for _, path := range t.inTree(opened) {
				if info, err := os.Stat(path); err == nil && info.IsDir() {
					w.Listed = append(w.Listed, path)
				}
			}
		}
		for _, words := range part.started {
			// The test's own binary may run any code, whatever its name suggests.
			if filepath.Base(words[0]) == filepath.Base(t.Binary) || words[0] == "/proc/self/exe" {
				words = []string{}
			}
			w.Started = append(w.Started, words)
		}
	}
	w.Ran, w.Read, w.Listed = distinct(w.Ran), distinct(w.Read), distinct(w.Listed)
	slices.SortFunc(w.Started, slices.Compare)
	w.Started = slices.CompactFunc(w.Started, slices.Equal)
	key := fmt.Sprintf("%v%q%q%q", w.Ran, w.Read, w.Listed, w.Started)
	if _, ok := t.works[key]; !ok {
		t.works[key], t.Works = len(t.Works), append(t.Works, w)
	}
	return t.works[key]
}

// inTree returns the names that a path has in the work tree: its own, and that
// to which links lead.
func (t *tracer) inTree(path string) []string {
	paths, ok := t.paths[path]
	if !ok {
		paths = slices.DeleteFunc(slices.Compact([]string{path, resolved(path)}), func(path string) bool { return !isWithin(path, t.root) })
		t.paths[path] = paths
	}
	return paths
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolved(dir), filepath.Base(path))
	}
	return path
}

func distinct[T cmp.Ordered](list []T) []T { return slices.Compact(slices.Sorted(slices.Values(list))) }
