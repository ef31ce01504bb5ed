package collect

import (
	"slices"
	"strings"

	"winnow/internal/errtext"
	"winnow/internal/report"
	"winnow/internal/report/console"
)

// A caseKey tells tests apart. Repeat counts the earlier ones of the same name.
type caseKey struct {
	class, file, name, variant string
	repeat                     int
}

func keysOf(cases []report.Case) []caseKey {
	keys := make([]caseKey, len(cases))
	seen := make(map[caseKey]int, len(cases))
	for i := range cases {
		c := &cases[i]
		key := caseKey{class: c.Class, file: c.File, name: c.Name, variant: c.Variant}
		keys[i] = key
		keys[i].repeat = seen[key]
		seen[key]++
	}
	return keys
}

// A caseSet holds each test once.
type caseSet struct{ list []report.Case }

// join adds cases, and calls meet for each that the set has already.
func (s *caseSet) join(cases []report.Case, meet func(old, again *report.Case)) {
	if len(s.list) == 0 {
		s.list = slices.Clone(cases)
		return
	}
	at := make(map[caseKey]int, len(s.list))
	for i, key := range keysOf(s.list) {
		at[key] = i
	}
	for i, key := range keysOf(cases) {
		if old, ok := at[key]; ok {
			meet(&s.list[old], &cases[i])
		} else {
			s.list = append(s.list, cases[i])
		}
	}
}

// retried gives a failed test the result of a later attempt. One that passes
// keeps the text of its first failure.
func retried(old, again *report.Case) {
	// A known error must not stand for another that the retry met.
	if kind := errtext.Kind(again.Message, again.Detail); again.Status == report.Failed && !strings.Contains(errtext.Kind(old.Message, old.Detail), kind) {
		console.AddErrors(old, console.Error{Message: again.Message, Detail: again.Detail})
	}
	old.Status, old.Duration = again.Status, again.Duration
	old.Retries += again.Retries + 1
}

func (r *run) sharesTest(other *run) bool {
	keys := map[caseKey]bool{}
	for _, key := range keysOf(r.Cases) {
		keys[key] = true
	}
	return slices.ContainsFunc(keysOf(other.Cases), func(key caseKey) bool { return keys[key] })
}

// merge takes in a later attempt at the same run, whose command exited with code.
func (r *run) merge(later *run, code int, why purpose) {
	cases := caseSet{r.Cases}
	met := map[caseKey]bool{}
	cases.join(later.Cases, func(old, again *report.Case) {
		met[caseKey{class: old.Class, file: old.File, name: old.Name, variant: old.Variant}] = true
		switch {
		case again.Status == report.Skipped:
		case old.Status == report.Failed:
			if why == retry {
				retried(old, again)
			}
		case old.Status == report.Skipped || again.Status == report.Failed:
			*old = *again
		}
	})
	r.Cases, r.Unnamed = cases.list, later.Unnamed
	if code == 0 && why == retry {
		// A quiet runner names no test that passes.
		for i, key := range keysOf(r.Cases) {
			key.repeat = 0
			if c := &r.Cases[i]; !met[key] && c.Status == report.Failed && r.Unnamed.Passed > 0 {
				retried(c, &report.Case{Duration: c.Duration})
				r.Unnamed.Passed--
				r.Unnamed.Total--
			}
		}
	}
	for test, id := range later.ids {
		r.ids[test] = id
	}
	r.Problems = append(r.Problems, later.Problems...)
	r.done = append(r.done, later.done...)
	r.name, r.code, r.ended, r.stopped = later.name, later.code, later.ended, later.stopped
}

// combine puts reports side by side, without looking for tests that they share.
func combine(reports ...*report.Report) *report.Report {
	all := &report.Report{}
	for _, r := range reports {
		all.Merge(r)
	}
	return all
}
