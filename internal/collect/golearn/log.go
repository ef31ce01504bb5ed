package golearn

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// probeVar holds a mode and then the path of a log. The probes know the letters.
const probeVar = "WINNOW_PROBE"

const (
	// listMode also describes the binary, and usualMode leaves its exit alone.
	listMode, quietMode, usualMode = "l", "q", "u"
)

// The logs in a package's folder. That of a test alone has the test's position as its name.
const (
	listLog     = "list"
	secondList  = "list2"
	togetherLog = "together"
	usualLog    = "usual"
)

// A log is what the probes of one process wrote.
type log struct {
	// path, units and tests are there in listMode.
	path  string
	units []unit
	tests []string

	// stretches starts with the work of init and TestMain, which has no test.
	stretches []*stretch
	// parallel holds the top-level tests that called t.Parallel, and spoilt those in
	// which anything failed or was skipped.
	parallel, spoilt map[string]bool
	// leaked is set if the tests left the process with other variables or in another folder.
	leaked bool
	// exited is set if the log is whole, and code is then the exit code.
	exited bool
	code   int
	// state holds a sum of each variable's last value. It is nil if they could not be read.
	state []string
}

// A stretch is what a process did from when one test began or went on until another did.
type stretch struct {
	test         string
	ran          []int
	opened, seen []string
	started      [][]string
}

func readLog(file string) *log {
	now := &stretch{}
	l := &log{stretches: []*stretch{now}, parallel: map[string]bool{}, spoilt: map[string]bool{}}
	data, _ := os.ReadFile(file)
	records := strings.Split(string(data), "\x00\x1e\n")
	// What follows the last end was cut short.
	for _, record := range records[:len(records)-1] {
		kind, rest, _ := strings.Cut(record, "\x00")
		fields := strings.Split(rest, "\x00")
		switch kind {
		case "package":
			l.path = rest
		case "unit":
			var u unit
			if json.Unmarshal([]byte(rest), &u) != nil {
				return &log{}
			}
			l.units = append(l.units, u)
		case "test":
			l.tests = append(l.tests, rest)
		case "begin", "resume":
			now = &stretch{test: rest}
			l.stretches, l.parallel[rest] = append(l.stretches, now), l.parallel[rest] || kind == "resume"
		case "spoil":
			top, _, _ := strings.Cut(rest, "/")
			l.spoilt[top] = true
		case "ran":
			for _, field := range fields {
				if at, err := strconv.Atoi(field); err == nil {
					now.ran = append(now.ran, at)
				}
			}
		case "open":
			now.opened = append(now.opened, follow(fields...))
		case "stat":
			now.seen = append(now.seen, follow(fields...))
		case "start":
			// The folder of the parent, that of the child, the program, and argv.
			if len(fields) >= 3 {
				now.started = append(now.started, append([]string{follow(fields[:3]...)}, fields[min(4, len(fields)):]...))
			}
		case "leak":
			l.leaked = true
		case "exit":
			l.code, _ = strconv.Atoi(rest)
			l.exited = true
		case "state":
			l.state = fields
		}
	}
	return l
}

// follow returns where some paths lead, each of which is relative to the one before.
func follow(paths ...string) (at string) {
	for _, path := range paths {
		if filepath.IsAbs(path) {
			at = ""
		}
		at = filepath.Join(at, path)
	}
	return at
}

func (l *log) passed() bool { return l.exited && l.code == 0 }

func (l *log) ran(test string) bool {
	_, ok := l.parallel[test]
	return ok
}

// ranOnly reports whether a test ran, and no other of a list.
func (l *log) ranOnly(test string, tests []string) bool {
	return l.ran(test) && (len(l.parallel) == 1 || !slices.ContainsFunc(tests, func(other string) bool { return other != test && l.ran(other) }))
}
