package selection

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// This file ties recorded results to a selection.

// Find returns the test that stands for a result's file and name, or nil. The
// name may go on below the test's, with parameters, subtests or computed titles.
func (s *Selection) Find(file, name string) *Test {
	name = lang.TestFunction(file, name)
	tests := s.InFile(file)
	for {
		if at, ok := slices.BinarySearchFunc(tests, name, func(t Test, name string) int { return cmp.Compare(t.Name, name) }); ok {
			return &tests[at]
		}
		if name == "" {
			return nil
		}
		name = name[:max(0, strings.LastIndex(name, " > "), strings.LastIndex(name, "::"))]
	}
}

// InFile returns the tests of a file, by name.
func (s *Selection) InFile(file string) []Test {
	byPath := func(t Test, file string) int { return cmp.Compare(t.File, file) }
	first, _ := slices.BinarySearchFunc(s.Tests, file, byPath)
	count, _ := slices.BinarySearchFunc(s.Tests[first:], file+"\x00", byPath)
	return s.Tests[first : first+count]
}

// A Memory is what earlier runs say about a test.
type Memory struct {
	// File may be a folder, and Name empty, for a failure outside any test.
	File, Name string
	// Failing is set if it failed the last time that it ran.
	Failing bool
	// Rate is the share of its latest results that were failures.
	Rate float64
}

// Recall selects the tests that failed last time, and moves those that fail
// often towards the front. It never deselects a test.
func (s *Selection) Recall(memories []Memory) {
	s.NoteRates(memories)
	for _, memory := range memories {
		if !memory.Failing {
			continue
		}
		for _, test := range s.remembered(memory) {
			test.pick(test.File, FailureHistory, "it failed the last time that it ran")
			test.FailedLast = true
		}
	}
	s.includeCovered()
	for i := range s.Tests {
		switch test := &s.Tests[i]; {
		case test.FailedLast:
			test.Confidence = 1
		case test.Selected && test.FailureRate > 0:
			test.Confidence = math.Round(100*(test.Confidence+(1-test.Confidence)*test.FailureRate)) / 100
		}
	}
}

// NoteRates sets each test's FailureRate, and changes nothing else.
func (s *Selection) NoteRates(memories []Memory) {
	for _, memory := range memories {
		if test := s.Find(memory.File, memory.Name); test != nil {
			test.FailureRate = max(test.FailureRate, memory.Rate)
		}
	}
}

// remembered returns the tests that a memory is about. A file or a package that
// failed to load is all of its tests, since none of them ran.
func (s *Selection) remembered(memory Memory) (tests []*Test) {
	if memory.Name != "" {
		if test := s.Find(memory.File, memory.Name); test != nil {
			tests = append(tests, test)
		}
		return tests
	}
	if path.Base(memory.File) != "conftest.py" {
		return s.Under(memory.File)
	}
	for i := range s.Tests {
		if test := &s.Tests[i]; lang.Within(test.File, path.Dir(memory.File)) && strings.HasSuffix(test.File, ".py") {
			tests = append(tests, test)
		}
	}
	return tests
}

// Under returns the tests of a file, or of the files directly in a folder.
func (s *Selection) Under(place string) (tests []*Test) {
	files := []string{place}
	if place == "." || place != "" && s.ix.Tree().IsDir(place) {
		names, _ := s.ix.Tree().List(place)
		for _, name := range names {
			files = append(files, path.Join(place, name))
		}
	}
	for _, file := range files {
		inFile := s.InFile(file)
		for i := range inFile {
			tests = append(tests, &inFile[i])
		}
	}
	return tests
}

// likelier orders tests by how likely they are to fail.
func likelier(a, b *Test) int {
	if a.FailedLast != b.FailedLast {
		if a.FailedLast {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(b.FailureRate, a.FailureRate))
}
