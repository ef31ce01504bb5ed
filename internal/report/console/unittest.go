package console

import (
	"slices"
	"strings"

	"winnow/internal/errtext"
	"winnow/internal/report"
	"winnow/internal/text/ascii"
)

const unittestID = `(\w+) \(([\w.]+)\)(?: ([(\[].*[)\]]))?`

var (
	unittestEnd     = lazy(`^(?:OK|FAILED|NO TESTS RAN)(?: \((?:[a-z ]+=\d+(?:, )?)+\))?$`)
	unittestRan     = lazy(`^Ran (\d+) tests? in ([\d.]+s)$`)
	unittestHeading = lazy(`^(?:ERROR|FAIL|UNEXPECTED SUCCESS): ` + unittestID + `$`)
	unittestVerbose = lazy(`^` + unittestID + `(?: \.\.\.(?: (.*))?)?$`)
)

func readUnittest(t *transcript, c call) *report.Report {
	return eachRun(t, unittestEnd.matches, func(lines []string, hasEnd bool) *report.Report {
		r := &results{}
		var ran []string
		named := 0
		for i := 0; i < len(lines); i++ {
			if m := unittestHeading.find(lines[i]); m != nil {
				text, end := take(lines, i+1, func(next string) bool {
					return strings.HasPrefix(next, strings.Repeat("=", 70)) || unittestRan.matches(next) || unittestHeading.matches(next)
				})
				i, named = end-1, named+1
				addUnittestFailure(r, m, text)
			} else if m := unittestRan.find(lines[i]); m != nil {
				ran = m
			} else if m := unittestVerbose.find(lines[i]); m != nil {
				outcome := m[4]
				if !strings.Contains(lines[i], " ...") && i+1 < len(lines) { // A docstring follows.
					_, outcome, _ = strings.Cut(lines[i+1], " ... ")
				}
				file, name := unittestName(m)
				if outcome == "ok" {
					r.mark("", file, name, report.Passed)
				} else if ascii.HasAnyPrefix(outcome, "skipped", "expected failure") {
					r.mark("", file, name, report.Skipped)
				}
			}
		}
		if ran == nil || !hasEnd {
			if r.isEmpty() {
				return nil
			}
			return &r.Report
		}
		n := map[string]int{}
		_, totals, _ := strings.Cut(strings.TrimSuffix(lines[len(lines)-1], ")"), "(")
		for total := range strings.SplitSeq(totals, ", ") {
			word, count, _ := strings.Cut(total, "=")
			n[word] = number(count)
		}
		failed, skipped := n["failures"]+n["errors"]+n["unexpected successes"], n["skipped"]+n["expected failures"]
		r.Duration = duration(ran[2])
		isNamed := r.count(number(ran[1])-failed-skipped, r.Summary().Failed+max(failed-named, 0), skipped)
		operands, ok := c.operands("-v -q -b --verbose --quiet --buffer --locals", "--durations")
		if ok && isNamed && len(r.Problems) == 0 && number(ran[1]) > 0 {
			if slices.Equal(operands, []string{"discover"}) {
				operands = nil
			}
			r.Whole = wholePaths(operands, isFile)
		}
		return &r.Report
	})
}

func addUnittestFailure(r *results, m []string, text string) {
	rule := strings.Repeat("-", 70)
	if _, trace, ok := strings.Cut(text, rule+"\n"); ok {
		text = trace
	}
	text = strings.TrimSpace(strings.TrimSuffix(text, rule))
	_, trace, _ := strings.Cut(text, "Traceback (")
	message := errtext.Headline("", "Traceback ("+trace)
	if trace == "" {
		message = ascii.FirstLine(text)
	}
	switch file, name := unittestName(m); {
	case strings.HasPrefix(m[2], "unittest.loader."):
		_, module, _ := strings.Cut(m[2], "_FailedTest.")
		if module == "" {
			module = m[1]
		}
		r.problem(strings.ReplaceAll(module, ".", "/")+".py", message, text)
	case ascii.HasAnyPrefix(m[1], "setUp", "tearDown"):
		r.problem(m[2], message, text)
	default:
		addError(r.mark("", file, name, report.Failed), message, text)
	}
}

// unittestName turns "test_f (pkg.module.Class)" into a file and a name. A
// subtest's parameters go in brackets, as pytest's do.
func unittestName(m []string) (file, name string) {
	path := strings.TrimSuffix(m[2], "."+m[1])
	dot := strings.LastIndexByte(path, '.')
	name = path[dot+1:] + "::" + m[1]
	if m[3] != "" {
		name += "[" + m[3][1:len(m[3])-1] + "]"
	}
	if module := path[:max(dot, 0)]; module != "" && module != "__main__" {
		file = strings.ReplaceAll(module, ".", "/") + ".py"
	}
	return file, name
}
