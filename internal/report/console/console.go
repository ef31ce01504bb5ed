// Package console reads results from what test runners print.
//
// Output may be cut, filtered or mixed with other text, so it takes what it can
// name and counts the rest. It claims that a file ran whole only on proof: a
// claim too few leaves an issue open, and one too many closes a real one.
package console

import (
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"winnow/internal/report"
)

// A reader finds one runner's results, and returns nil if there are none.
type reader struct {
	runner string
	read   func(*transcript, call) *report.Report
}

// readers come in the order in which they may take lines from each other.
func readers() []reader {
	return []reader{
		{"pytest", readPytest}, {"unittest", readUnittest}, {"nextest", readNextest}, {"cargo", readCargo},
		{"go", readGo}, {"jest", readJest}, {"vitest", readVitest}, {"node", readNode}, {"mocha", readMocha},
		{"minitest", readMinitest},
		{"swift", readSwift},
	}
}

// Read reads the output of a shell command line, which may be unknown. It
// returns nil if the output holds no runner's results.
//
// Paths are as printed, or as in the command line. A folder in Whole speaks only
// for the tests of the runner that ran, and is left out if several did.
func Read(output io.Reader, line string) *report.Report {
	t, cmd := readTranscript(output), parse(line)
	t.isFiltered = cmd.isPiped
	cmd.expand(t.lines)
	var found []*report.Report
	for _, r := range readers() {
		// What a test prints can look like another runner's output.
		if cmd.mayRun(r.runner) {
			if part := r.read(t, cmd.callOf(r.runner)); part != nil {
				if part.Framework == "" {
					part.Framework = r.runner
				}
				found = append(found, part)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	all := &report.Report{}
	for _, part := range found {
		if len(found) > 1 && part.Framework != "go" {
			part.Whole = slices.DeleteFunc(part.Whole, func(path string) bool { return !isFile(path) })
		}
		all.Merge(part)
	}
	tidy(all)
	return all
}

// tidy caps texts, and copies them so that the report does not hold the output.
func tidy(r *report.Report) {
	keep := func(s *string, limit int) { *s = strings.Clone(report.Cap(*s, limit)) }
	for i := range r.Cases {
		c := &r.Cases[i]
		keep(&c.Name, report.MaxMessage)
		keep(&c.Label, report.MaxMessage)
		keep(&c.Message, report.MaxMessage)
		keep(&c.Detail, report.MaxDetail)
	}
	for i := range r.Problems {
		keep(&r.Problems[i].Message, report.MaxMessage)
		keep(&r.Problems[i].Detail, report.MaxDetail)
	}
	slices.Sort(r.Whole)
	r.Whole = slices.Compact(r.Whole)
}

// results collects one run, in which a test may be named several times.
type results struct {
	report.Report
	index map[[3]string]int
}

// at returns a test's case, adding it if it is new. The pointer is good until
// the next call.
func (r *results) at(class, file, name string) *report.Case {
	key := [3]string{class, file, name}
	i, ok := r.index[key]
	if !ok {
		if r.index == nil {
			r.index = map[[3]string]int{}
		}
		i, r.index[key] = len(r.Cases), len(r.Cases)
		r.Cases = append(r.Cases, report.Case{Class: class, File: file, Name: name})
	}
	return &r.Cases[i]
}

// mark records a status. A failure stands, whatever else is said of the test.
func (r *results) mark(class, file, name string, status report.Status) *report.Case {
	c := r.at(class, file, name)
	if c.Status != report.Failed {
		c.Status = status
	}
	return c
}

func (r *results) problem(scope, message, detail string) {
	r.Problems = append(r.Problems, report.Problem{Scope: scope, Message: message, Detail: detail})
}

func (r *results) isEmpty() bool { return len(r.Cases) == 0 && len(r.Problems) == 0 }

// count takes a runner's totals, keeps what no case accounts for, and reports
// whether every failure has a name.
func (r *results) count(passed, failed, skipped int) bool {
	r.Unnamed = report.Summary{}
	named := r.Summary()
	rest := report.Summary{Passed: max(passed-named.Passed, 0), Failed: max(failed-named.Failed, 0), Skipped: max(skipped-named.Skipped, 0)}
	rest.Total = rest.Passed + rest.Failed + rest.Skipped
	r.Unnamed = rest
	return rest.Failed == 0
}

// failIf keeps a run that is known to have failed from looking green, when the
// lines that say why are missing.
func (r *results) failIf(hasFailed bool) {
	if hasFailed && r.IsGreen() {
		r.Unnamed.Failed++
		r.Unnamed.Total++
	}
}

// merge adds a run to those before it, of which there may be none.
func merge(all *report.Report, run *report.Report) *report.Report {
	if all == nil {
		return run
	}
	all.Merge(run)
	return all
}

// eachRun cuts the transcript after each line that ends a run, and merges what
// read makes of the parts. The last part has no such line.
func eachRun(t *transcript, isEnd func(line string) bool, read func(lines []string, hasEnd bool) *report.Report) (all *report.Report) {
	start := 0
	for i := 0; i <= len(t.lines); i++ {
		if hasEnd := i < len(t.lines); !hasEnd || isEnd(t.lines[i]) {
			end := min(i+1, len(t.lines))
			if run := read(t.lines[start:end], hasEnd); run != nil {
				all = merge(all, run)
			}
			start = end
		}
	}
	return all
}

// tally reads the counts in text such as "2 failed, 3 passed" by their words.
func tally(text string) map[string]int {
	counts := map[string]int{}
	words := strings.Fields(text)
	for i := 1; i < len(words); i++ {
		if n := number(words[i-1]); n > 0 {
			counts[strings.Trim(words[i], ",;|()")] += n
		}
	}
	return counts
}

// number returns 0 for what is no count.
func number(s string) int {
	n, err := strconv.ParseUint(strings.TrimPrefix(s, "("), 10, 30)
	if err != nil {
		return 0
	}
	return int(n)
}

// duration reads "3 ms" or "0.5s", and returns 0 for anything else.
func duration(s string) time.Duration {
	d, _ := time.ParseDuration(strings.ReplaceAll(s, " ", ""))
	return max(d, 0)
}

// A pattern is a regular expression that is compiled on first use.
type pattern func() *regexp.Regexp

func lazy(expr string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func (p pattern) find(line string) []string { return p().FindStringSubmatch(line) }
func (p pattern) matches(line string) bool  { return p().MatchString(line) }

// isIn reports whether word is in a list of words with spaces between them.
func isIn(word, list string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isFile(path string) bool {
	dot := strings.LastIndexByte(path, '.')
	return dot > 0 && isIn(path[dot+1:], "py rs js jsx mjs cjs ts tsx mts cts")
}
