package selection

import (
	"slices"

	"winnow/internal/config"
)

// This file leaves out the tests that have passed as they are now.

// Outlives reports whether what a test, or a name under it, did before a change
// still holds after it. The selection is that of the change.
func (s *Selection) Outlives(test *Test, name string) bool {
	now := &s.Tests[test.position]
	if s.RunAll || s.isUpset(test.File) {
		return false
	}
	return !now.Selected || now.Parts != nil && name != test.Name && !slices.Contains(now.Parts, name)
}

// Touched returns the names under a test that a change selects, if those are all that it selects of it.
func (s *Selection) Touched(test *Test) []string {
	if s.RunAll || s.isUpset(test.File) {
		return nil
	}
	return s.Tests[test.position].Parts
}

func (s *Selection) isUpset(file string) bool {
	return slices.ContainsFunc(s.Upheavals, func(u Upheaval) bool { return u.Concerns(file) })
}

// LeaveOut deselects the tests that passed before a change which cannot have altered
// that. Since is the selection for that change, and is spent afterwards. Tests that
// failed last time, and those that always run, stay.
func (s *Selection) LeaveOut(since *Selection, passed func(test *Test, name string) bool) {
	changed := false
	for i := range s.Tests {
		test := &s.Tests[i]
		if !test.Selected || test.FailedLast || s.alwaysRuns(test) {
			continue
		}
		holds := func(name string) bool {
			return (passed(test, test.Name) || passed(test, name)) && since.Outlives(test, name)
		}
		names := test.Parts
		if names == nil && passed(test, test.Name) {
			names = since.Touched(test)
		}
		if names == nil {
			names = []string{test.Name}
		}
		left := slices.DeleteFunc(slices.Clone(names), holds)
		if len(left) == 0 {
			test.Selected, test.Parts, test.Passed, changed = false, nil, true, true
		} else if left[0] != test.Name {
			test.Parts, changed = left, true
		}
	}
	if !changed {
		return
	}
	s.RunAll = false
	if since.diff != nil {
		// What compiled then need not now.
		for i := range since.Tests {
			since.Tests[i].Selected = s.Tests[i].Selected
		}
		since.checkCompilation()
		for i := range since.Tests {
			if check := &since.Tests[i]; check.Selected && !s.Tests[i].Selected {
				s.Tests[i].pick(check.Source, CompileCheck, check.reason)
			}
		}
	}
	s.includeCovered()
}

func (s *Selection) alwaysRuns(test *Test) bool {
	return slices.ContainsFunc(s.opts.Rules, func(rule config.Rule) bool {
		return config.MatchTest(rule.Always, s.opts.Relative(test.File), test.Name)
	})
}

// WithoutAlways returns the options without the rules that select tests for any change.
func (o Options) WithoutAlways() Options {
	o.Rules = slices.DeleteFunc(slices.Clone(o.Rules), func(rule config.Rule) bool { return len(rule.Always) > 0 })
	return o
}
