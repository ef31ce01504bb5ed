package collect

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"winnow/internal/report"
)

// knownTests tells whether a report file repeats results that are counted
// already. Formats spell a test's name and place in their own ways, so it
// compares their words.
type knownTests struct {
	// runs are indexed only once there is a file to compare.
	runs     []*run
	filtered bool
	// byTitle holds each test under its last word.
	byTitle map[string][]knownTest
}

type knownTest struct {
	// format is empty for a hook's test.
	format, file string
	name, place  []string
	// isFile is set for a file that did not load, whose name is all its place.
	isFile bool
}

// add reports whether a file's results are new, and if so takes note of them.
// Two files of one format are two runs, as with shards.
func (k *knownTests) add(r *report.Report, format string) bool {
	if k.byTitle == nil {
		k.byTitle = map[string][]knownTest{}
		for _, hooked := range k.runs {
			k.note(&hooked.Report, "")
			k.filtered = k.filtered || hooked.filtered
		}
	}
	var ran, named, placed int
	anyRan := r.Summary().Skipped < len(r.Cases)
	for _, c := range withProblems(r) {
		if c.Status == report.Skipped && anyRan {
			// A report lists as skipped what a filter left out.
			continue
		}
		ran++
		sameName, samePlace := k.find(describeTest(&c, format))
		if sameName {
			named++
		}
		if samePlace || c.Status == report.Skipped && k.filtered {
			placed++
		}
	}
	// A reporter may be set up to give a place of its own, but several names do
	// not agree by chance.
	if placed*2 > ran || named == ran && ran >= 4 {
		return false
	}
	k.note(r, format)
	return true
}

// withProblems returns the cases, and one for each file that did not load, as
// some formats have it.
func withProblems(r *report.Report) []report.Case {
	cases := slices.Clip(r.Cases)
	for _, p := range r.Problems {
		cases = append(cases, report.Case{Name: strings.TrimSuffix(p.Scope, ".py"), Status: report.Failed})
	}
	return cases
}

func (k *knownTests) note(r *report.Report, format string) {
	for i, c := range withProblems(r) {
		if t := describeTest(&c, format); len(t.name) > 0 {
			t.isFile = i >= len(r.Cases)
			last := t.name[len(t.name)-1]
			k.byTitle[last] = append(k.byTitle[last], t)
		}
	}
}

func (k *knownTests) find(t knownTest) (sameName, samePlace bool) {
	if len(t.name) == 0 {
		return false, false
	}
	for _, known := range k.byTitle[t.name[len(t.name)-1]] {
		n := min(len(t.name), len(known.name))
		if known.format == t.format || !slices.Equal(t.name[len(t.name)-n:], known.name[len(known.name)-n:]) ||
			t.file != "" && known.file != "" && t.file != known.file {
			continue
		}
		if sameName = true; known.isFile || isWithin(t.place, known.place) || known.format != "" && isWithin(known.place, t.place) {
			return true, true
		}
	}
	return sameName, false
}

func describeTest(c *report.Case, format string) knownTest {
	t := knownTest{format: format, name: words(c.Name), place: words(c.File + " " + c.Class + " " + c.Variant + " " + c.Name)}
	if c.File != "" {
		t.file = filepath.Base(c.File)
	}
	return t
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func isWithin(some, all []string) bool {
	// Node's JUnit reporter files every test under "test".
	return !slices.ContainsFunc(some, func(word string) bool { return word != "test" && !slices.Contains(all, word) })
}
