package selection

import (
	"iter"
	"slices"
	"strings"
)

// byFile yields the runs of tests that share a file.
func byFile(tests []Test) iter.Seq[[]Test] {
	return func(yield func([]Test) bool) {
		for len(tests) > 0 {
			end := 1
			for end < len(tests) && tests[end].file == tests[0].file {
				end++
			}
			if !yield(tests[:end]) {
				return
			}
			tests = tests[end:]
		}
	}
}

func anySelected(tests []Test) bool {
	for i := range tests {
		if tests[i].Selected {
			return true
		}
	}
	return false
}

// Covers reports whether a test's name stands for another's.
func Covers(outer, inner string) bool {
	rest, ok := strings.CutPrefix(inner, outer)
	return ok && (outer == "" || rest == "" || strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, " > "))
}

// A Row is the selection in one test file.
type Row struct {
	File string
	// Names holds the fewest names that cover the selected tests.
	Names []string
	// Whole is set if those are all of the file's.
	Whole bool
	// Unnamed is set if the file may have further tests, which no name covers.
	Unnamed bool
	// Best is the selected test that is likeliest to fail.
	Best *Test
}

// Rows returns the selected tests by file, likeliest to fail first.
func (s *Selection) Rows() (rows []Row) {
	for tests := range byFile(s.Tests) {
		row := Row{File: tests[0].File, Whole: true}
		var outer []string
		for i := range tests {
			test := &tests[i]
			if !test.Selected {
				row.Whole = false
				continue
			}
			if row.Unnamed = row.Unnamed || test.Name == ""; row.Best == nil || likelier(test, row.Best) < 0 {
				row.Best = test
			}
			if test.Parts != nil {
				row.Whole, row.Names = false, append(row.Names, test.Parts...)
				continue
			}
			// Names are sorted, so those that could cover this one are a stack.
			for len(outer) > 0 && !strings.HasPrefix(test.Name, outer[len(outer)-1]) {
				outer = outer[:len(outer)-1]
			}
			if !slices.ContainsFunc(outer, func(name string) bool { return name != "" && Covers(name, test.Name) }) && test.Name != "" {
				row.Names = append(row.Names, test.Name)
			}
			outer = append(outer, test.Name)
		}
		if row.Best != nil {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return likelier(a.Best, b.Best) })
	return rows
}

// Count returns the number of selected tests.
func (s *Selection) Count() (selected int) {
	for i := range s.Tests {
		if s.Tests[i].Selected {
			selected++
		}
	}
	return selected
}

// Match returns the tests that a user's text names: FILE, FILE::NAME or NAME,
// where a name stands for all under it and may leave out what is above it.
func (s *Selection) Match(text string) (tests []*Test) {
	text = strings.TrimPrefix(text, "./")
	file, name, hasFile := strings.Cut(text, "::")
	for _, fits := range []func(path, title string) bool{
		func(path, title string) bool { return path == file && (Covers(name, title) || Covers(title, name)) },
		func(_, title string) bool { return title != "" && Covers(text, title) },
		func(path, title string) bool {
			return strings.HasSuffix(title, "::"+text) || strings.HasSuffix(title, " > "+text) ||
				strings.HasSuffix(path, "/"+file) && (!hasFile || Covers(name, title))
		},
	} {
		for i := range s.Tests {
			if test := &s.Tests[i]; fits(s.opts.Relative(test.File), test.Name) {
				tests = append(tests, test)
			}
		}
		if len(tests) > 0 {
			return tests
		}
	}
	if plain, _, hasParams := strings.Cut(text, "["); hasParams {
		return s.Match(plain)
	}
	return nil
}
