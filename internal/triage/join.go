package triage

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"winnow/internal/history"
	"winnow/internal/lang"
	"winnow/internal/report"
	"winnow/internal/selection"
)

// This file gives each result the identity that the index gives its test, so
// that it is the same test whichever runner or format reported it.

// A joiner names the results of one report.
type joiner struct {
	*Workspace
	places map[[2]string]place
	// titles holds the index's tests by the ways in which reports spell them.
	titles map[string][]*selection.Test
	// lastParts holds those of the Flat languages, by the last part of their titles.
	lastParts map[string][]*selection.Test
}

// A place is where the cases of one class and file are.
type place struct {
	// given is the name of the file as the case has it.
	given string
	// file is in the work tree, and prefix starts each name in it.
	file, prefix string
	// goDir is the folder of the Go package that the class is.
	goDir string
}

// Joiner returns a function that gives a case's name, and its test in the index or nil.
func (w *Workspace) Joiner() func(*report.Case) (string, *selection.Test) {
	j := &joiner{Workspace: w, places: map[[2]string]place{}}
	return func(c *report.Case) (string, *selection.Test) {
		test, node := j.identify(c)
		return test.Name, node
	}
}

// identify returns a case's test, and the index's if it has one.
func (j *joiner) identify(c *report.Case) (history.Test, *selection.Test) {
	key := [2]string{c.Class, c.File}
	at, ok := j.places[key]
	if !ok {
		at = j.place(c)
		at.given = j.Name(c.File)
		j.places[key] = at
	}
	test := history.Test{Name: at.prefix + c.Name, Variant: c.Variant}
	node := j.node(at.file, test.Name)
	if j.Index != nil && (node == nil && !strings.HasSuffix(at.file, ".py") || node != nil && node.Name == "") {
		found, name := j.byTitle(c, at)
		if found == nil && at.goDir == "" {
			found, name = j.byParts(c, at.file)
		}
		if found != nil {
			node, at.file, test.Name = found, found.File, name
		}
	}
	if test.File = j.shown(at.file); test.File == "" {
		test.File = at.given
	}
	test.Name = cmp.Or(test.Name, c.Class, "(unnamed)")
	return test, node
}

func (j *joiner) place(c *report.Case) place {
	if c.Class == "" {
		return place{file: j.file(c.File, "")}
	}
	// pytest's own file attribute is that of the base class for an inherited test.
	parts := strings.Split(c.Class, ".")
	for end := len(parts); end > 0 && !strings.ContainsAny(c.Class, `/\`); end-- {
		if file := j.file(strings.Join(parts[:end], "/")+".py", ""); j.isSuite(file) || file != "" && (j.Index == nil || file == j.file(c.File, "")) {
			return place{file: file, prefix: strings.Join(append(parts[end:], ""), "::")}
		}
	}
	file := j.file(c.File, "")
	if named := j.file(c.Class, ""); named != "" && (file == "" || file == named) {
		return place{file: named}
	}
	if dir := j.goPackage(c.Class); dir != "" {
		return place{goDir: dir, prefix: c.Class + "::"}
	}
	class, _, _ := strings.Cut(c.Class, "$")
	for _, extension := range []string{".java", ".kt"} {
		if found := j.file(strings.ReplaceAll(class, ".", "/")+extension, ""); found != "" {
			return place{file: found, prefix: parts[len(parts)-1] + "::"}
		}
	}
	if c.Class == c.Name || c.Class == c.File || strings.HasSuffix(file, ".rs") {
		return place{file: file}
	}
	return place{file: file, prefix: c.Class + "::"}
}

// byTitle finds a test by its name alone, as a Go test in its package or a
// JavaScript one whose titles the report has joined with spaces. It returns the
// result's name too.
func (j *joiner) byTitle(c *report.Case, at place) (*selection.Test, string) {
	if top, _, _ := strings.Cut(c.Name, "/"); at.file == "" {
		if test := j.only(top, func(t *selection.Test) bool {
			dir := path.Dir(t.File)
			return strings.HasSuffix(t.File, ".go") && (dir == at.goDir || at.goDir == "" && (c.Class == dir || c.Class == path.Base(dir)))
		}); test != nil || at.goDir != "" {
			return test, c.Name
		}
	}
	fits := func(t *selection.Test) bool {
		return IsScript(t.File) && (t.File == at.file || at.file == "" && c.File == "")
	}
	for _, title := range []string{c.Name, c.Class + " " + c.Name} {
		if test := j.only(flatten(title), fits); test != nil {
			return test, test.Name
		}
	}
	// Node's own reporter gives the last title alone.
	if test := j.only(lastTitle+c.Name, fits); test != nil && (c.Class == "test" || at.file != "" && c.Class != "") {
		return test, test.Name
	}
	return nil, ""
}

// lastTitle starts the key of a test's innermost title.
const lastTitle = "\x00"

// RSpec puts no space before a title such as "#total".
var separators = []string{" > ", " ", " › ", " ", " #", "#", " .", ".", " ::", "::"}

func flatten(title string) string {
	for pair := range slices.Chunk(separators, 2) {
		title = strings.ReplaceAll(title, pair[0], pair[1])
	}
	return strings.TrimSpace(title)
}

// IsScript reports whether the tests of a file are known by their titles.
func IsScript(file string) bool {
	return !strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, ".py")
}

// only returns the one test that has a title and fits, or nil.
func (j *joiner) only(title string, fits func(*selection.Test) bool) (found *selection.Test) {
	if j.titles == nil {
		j.titles = map[string][]*selection.Test{}
		tests := j.tests().Tests
		for i := range tests {
			test := &tests[i]
			if test.Name == "" || strings.HasSuffix(test.File, ".py") {
				continue
			}
			j.titles[flatten(test.Name)] = append(j.titles[flatten(test.Name)], test)
			if at := strings.LastIndex(test.Name, " > "); at >= 0 {
				key := lastTitle + test.Name[at+3:]
				j.titles[key] = append(j.titles[key], test)
			}
		}
	}
	for _, test := range j.titles[title] {
		if fits(test) {
			if found != nil {
				return nil
			}
			found = test
		}
	}
	return found
}

// A scope is a file, a folder or a Go package that a report names.
type scope struct {
	path string
	// deep is set for a folder with all below it.
	deep bool
}

func (w *Workspace) scope(given string) scope {
	if file := w.file(given, ""); file != "" {
		return scope{path: file}
	}
	if dir := w.goPackage(given); dir != "" {
		return scope{path: dir}
	}
	return scope{w.folder(given), true}
}

// holds reports whether a file's tests are among those of a scope, as one runner sees it.
func (w *Workspace) holds(s scope, file, framework string) bool {
	switch {
	case s.path == "" || file == "":
		return false
	case s.path == file:
		return true
	case !s.deep:
		return path.Dir(file) == s.path && strings.HasSuffix(file, ".go")
	case !lang.Within(file, s.path):
		return false
	}
	if w.Index != nil {
		if id, ok := w.Index.FindFile(file); ok && w.Index.File(id).Runner != "" {
			return strings.HasPrefix(framework, w.Index.File(id).Runner)
		}
	}
	return strings.HasPrefix(framework, "cargo") && strings.HasSuffix(file, ".rs") || framework == "pytest" && strings.HasSuffix(file, ".py")
}
