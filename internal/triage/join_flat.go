package triage

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/lang/rust"
	"winnow/internal/report"
	"winnow/internal/selection"
)

// This file joins the results of the Flat languages. Their runners put a test's
// name after that of its package, module or namespace, and seldom say its file.

func isFlat(file string) bool {
	language, _ := languages.For(file)
	return language != nil && language.Flat
}

// nameParts divides a name at the marks by which runners join its parts.
func nameParts(name string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(name, " > ", ":"), func(r rune) bool { return strings.ContainsRune(`.:$+/\#`, r) })
}

// byParts finds the test whose title is the last run of parts in a case's class and name.
// It returns the result's name too: the title, and what the runner has added to it.
func (j *joiner) byParts(c *report.Case, file string) (best *selection.Test, name string) {
	if j.lastParts == nil {
		j.lastParts = map[string][]*selection.Test{}
		tests := j.tests().Tests
		for i := range tests {
			if parts := nameParts(tests[i].Name); len(parts) > 0 && isFlat(tests[i].File) {
				j.lastParts[parts[len(parts)-1]] = append(j.lastParts[parts[len(parts)-1]], &tests[i])
			}
		}
	}
	if len(j.lastParts) == 0 || file != "" && !isFlat(file) {
		return nil, ""
	}
	if test, name := j.docTest(c); test != nil {
		return test, name
	}
	// A title in prose may have brackets of its own, so the whole name is tried first.
	ends := []int{len(c.Name)}
	if at := strings.Index(c.Name, lang.DataSet); at > 0 {
		ends = append(ends, at)
	} else if at := strings.IndexAny(c.Name, "(["); at > 0 {
		ends = append(ends, at)
	}
	for _, whole := range []bool{true, false} {
		for _, cut := range ends {
			parts := append(nameParts(c.Class), nameParts(strings.TrimSpace(c.Name[:cut]))...)
			for end := len(parts); end > 0 && (end == len(parts) || !whole && cut == ends[len(ends)-1]); end-- {
				if best = j.bestEnding(parts[:end], file); best != nil {
					return best, strings.Join(append([]string{best.Name}, parts[end:]...), "::") + strings.TrimPrefix(c.Name[cut:], "()")
				}
			}
		}
	}
	return nil, ""
}

// bestEnding returns the test whose title ends some parts and whose path has most of the
// others, or nil if there is a tie.
func (j *joiner) bestEnding(parts []string, file string) (best *selection.Test) {
	most := -1
	for _, test := range j.lastParts[parts[len(parts)-1]] {
		title := nameParts(test.Name)
		// Swift Testing prints no suite.
		if len(parts) == 1 && path.Ext(test.File) == ".swift" {
			title = title[len(title)-1:]
		}
		start := len(parts) - len(title)
		if start < 0 || !slices.Equal(parts[start:], title) || !mayHold(file, test.File) {
			continue
		}
		score, folders := 4*len(title), nameParts(strings.ReplaceAll(strings.TrimSuffix(test.File, path.Ext(test.File)), "-", "_"))
		for _, part := range parts[:start] {
			if slices.Contains(folders, strings.ReplaceAll(part, "-", "_")) {
				score += 2
			}
		}
		if file == test.File {
			score++
		}
		if score > most {
			best, most = test, score
		} else if score == most {
			best = nil
		}
	}
	return best
}

// mayHold reports whether a test may be in the file that a report gives, if any. Cargo gives the root of the crate.
func mayHold(given, file string) bool {
	return given == "" || given == file || path.Ext(given) == ".rs" && lang.Within(file, path.Dir(given))
}

// docTest finds an example that rustdoc calls "src/lib.rs - cart::Cart<T>::total #2".
func (j *joiner) docTest(c *report.Case) (*selection.Test, string) {
	given, number, _ := strings.Cut(c.Name, " #")
	source, item, _ := strings.Cut(given, " - ")
	if path.Ext(source) != ".rs" {
		return nil, ""
	}
	parts := strings.Split(item, "::")
	for i := range parts {
		parts[i], _, _ = strings.Cut(parts[i], "<")
	}
	// A field's examples are its type's, and those of a module have its name.
	last := len(parts) - 1
	for _, title := range []string{strings.Join(parts[max(0, last-1):], "::"), parts[last], parts[max(0, last-1)], "self"} {
		if test := j.node(j.file(source, ""), rust.DocTitle+title); test != nil && test.Name != "" {
			return test, strings.TrimSuffix(test.Name+"::"+number, "::")
		}
	}
	return nil, ""
}
