// Package learn keeps what runs have shown about tests: their footprints, and
// which of them pass as they are.
//
// It trusts only what is whole. A test of which any case failed, was skipped or
// went unseen gets nothing, and the graph then decides about it.
package learn

import (
	"maps"
	"slices"
	"strings"
	"time"

	"winnow/internal/footprint"
	"winnow/internal/report"
	"winnow/internal/selection"
	"winnow/internal/triage"
)

// A Recording is a run that recorders watched, on files that did not change.
type Recording struct {
	*triage.Workspace
	Traces []*footprint.Trace
	Report *report.Report
	// Conditions completes a suite with what no recorder knows.
	Conditions func(footprint.Suite) footprint.Suite
	At         time.Time
}

// Counts says what a recording did for the tests of the index.
type Counts struct {
	// Recorded counts those that got a footprint, and Refused those that ran and got none.
	Recorded, Refused int
}

// A key names a footprint.
type key struct{ file, name, part string }

// An entry is all that is known of one footprint's cases.
type entry struct {
	footprint.Test
	suite footprint.Suite
	// traced and passed count its sound cases in the traces and in the results.
	traced, passed int
	// partial is set if a trace has another case, and spoilt if a result is no plain pass.
	partial, spoilt bool
}

func (e *entry) isWhole() bool {
	return e.traced > 0 && e.traced == e.passed && !e.partial && !e.spoilt
}

// Build returns the footprints of a recording, with those of the earlier ones that it
// does not replace. Old may be nil.
func (r *Recording) Build(old *selection.Learned) (*footprint.Set, Counts) {
	b := footprint.NewBuilder(triage.WithCodeOnly(r.State), r.At)
	entries := r.entries(b)
	known := selection.Nothing(r.Index, r.Options)
	addOuter(entries, known)

	earlier := map[key]footprint.Test{}
	var keep func(footprint.Test)
	if old != nil {
		keep = b.Copier(old.Set)
		for at, test := range old.Set.Tests {
			test.Stale = old.IsStale(at)
			earlier[key{test.File, test.Name, test.Case}] = test
		}
	}
	// A trace lists all the cases of its tests, so any other is gone.
	listed, recorded, refused := map[key]bool{}, map[key]bool{}, map[key]bool{}
	for k, e := range entries {
		node := key{k.file, k.name, ""}
		listed[node] = true
		test, wasKnown := earlier[k]
		switch {
		case e.isWhole():
			b.Test(e.Test, e.suite)
			recorded[node] = true
		case wasKnown && !e.spoilt:
			keep(test)
		default:
			b.Test(footprint.Test{File: k.file, Name: k.name, Case: k.part, Stale: true}, e.suite)
			refused[node] = refused[node] || e.spoilt || e.passed > 0
		}
	}
	for k, test := range earlier {
		if node := known.Find(k.file, k.name); !listed[key{k.file, k.name, ""}] && node != nil && node.Name == k.name {
			keep(test)
		}
	}
	maps.DeleteFunc(refused, func(node key, ran bool) bool { return !ran || recorded[node] })
	return b.Finish(), Counts{len(recorded), len(refused)}
}

func (r *Recording) entries(b *footprint.Builder) map[key]*entry {
	entries, identify := map[key]*entry{}, r.Joiner()
	keyOf := func(c *report.Case) (key, bool) {
		name, node := identify(c)
		if node == nil {
			return key{}, false
		}
		// Only titles can be picked one by one.
		if name == node.Name || !triage.IsScript(node.File) {
			name = ""
		}
		return key{node.File, node.Name, name}, true
	}
	for _, trace := range r.Traces {
		t := newTranslator(r.Workspace, b, trace)
		keys := make([]key, len(trace.Tests))
		for i, test := range trace.Tests {
			k, ok := keyOf(&report.Case{Class: report.Clean(test.Class), File: report.Clean(test.File), Name: report.Clean(test.Name)})
			if keys[i] = k; !ok {
				continue
			}
			e := entries[k]
			if e == nil {
				e = &entry{Test: footprint.Test{File: k.file, Name: k.name, Case: k.part}, suite: r.suiteOf(k.file, trace)}
				entries[k] = e
			}
			if !test.Passed {
				e.partial = true
				continue
			}
			e.traced++
			e.Groups, e.Works, e.Shared = append(e.Groups, t.group()), append(e.Works, t.works(test.Works)...), append(e.Shared, t.works(test.Shared)...)
			for _, need := range test.Needs {
				if 0 <= need && need < i && keys[need].name == k.name && keys[need].file == k.file {
					e.Needs = append(e.Needs, keys[need].part)
				}
			}
		}
	}
	for i := range r.Report.Cases {
		c := &r.Report.Cases[i]
		k, _ := keyOf(c)
		switch e := entries[k]; {
		case e == nil:
		case c.Status != report.Passed || c.Retries > 0:
			e.spoilt = true
		case !isSubtest(k.file, c):
			e.passed++
		}
	}
	return entries
}

func isSubtest(file string, c *report.Case) bool {
	return strings.HasSuffix(file, ".go") && strings.Contains(c.Name, "/")
}

func (r *Recording) suiteOf(file string, trace *footprint.Trace) footprint.Suite {
	id, _ := r.Index.FindFile(file)
	record := r.Index.File(id)
	return r.Conditions(footprint.Suite{
		Runner: strings.Clone(record.Runner), Dir: strings.Clone(record.Dir), Config: strings.Clone(record.Config), Interpreter: trace.Interpreter,
	})
}

// addOuter gives a footprint to each suite that might have defined tests of its own,
// and did not. It is what all the tests under it have in common: the code that defines them.
func addOuter(entries map[key]*entry, known *selection.Selection) {
	whole, listed := map[string][]*entry{}, map[key]bool{}
	for k, e := range entries {
		if listed[key{k.file, k.name, ""}] = true; e.isWhole() && triage.IsScript(k.file) {
			whole[k.file] = append(whole[k.file], e)
		}
	}
	for file, inFile := range whole {
		for _, test := range known.InFile(file) {
			var outer *entry
			for _, e := range inFile {
				switch {
				case listed[key{file, test.Name, ""}] || !selection.Covers(test.Name, e.Name):
				case outer == nil:
					outer = &entry{Test: footprint.Test{File: file, Name: test.Name, Works: slices.Clone(e.Works)}, suite: e.suite, traced: 1, passed: 1}
					outer.Groups = slices.Clone(e.Groups)
				default:
					outer.Works = slices.DeleteFunc(outer.Works, func(work footprint.WorkID) bool { return !slices.Contains(e.Works, work) })
				}
			}
			if outer != nil {
				entries[key{file, test.Name, ""}] = outer
			}
		}
	}
}

// Join returns the footprints of two sets of one tree. The second has the last word.
func Join(first, second *footprint.Set) *footprint.Set {
	b := footprint.NewBuilder(second.Tree, second.At)
	fromFirst, fromSecond, rest := b.Copier(first), b.Copier(second), map[key]footprint.Test{}
	for _, test := range first.Tests {
		rest[key{test.File, test.Name, test.Case}] = test
	}
	for _, test := range second.Tests {
		k := key{test.File, test.Name, test.Case}
		if other, ok := rest[k]; !ok || other.Stale || !test.Stale {
			fromSecond(test)
			delete(rest, k)
		}
	}
	for _, test := range rest {
		fromFirst(test)
	}
	return b.Finish()
}
