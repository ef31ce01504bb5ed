package learn

import (
	"bytes"
	"encoding/gob"
	"maps"
	"slices"

	"winnow/internal/report"
	"winnow/internal/selection"
	"winnow/internal/triage"
)

// Passes is the tests that are known to pass on one tree. A pass holds on a later
// tree if the change between the two does not select its test, so it is keyed by
// all that the test reaches.
type Passes struct {
	// Keys holds a hash of the conditions under which each passed, by FILE and NAME.
	Keys map[[2]string]uint64
	// Complete is set if the runners have no tests beyond those of the index.
	Complete bool
}

// A KeyFunc returns the conditions under which a test would run now.
type KeyFunc func(*selection.Test) uint64

// NoKey is for conditions that are not known, as in a container. No pass holds under them.
const NoKey = 0

// NewPasses returns a record of none.
func NewPasses() *Passes { return &Passes{Keys: map[[2]string]uint64{}} }

// DecodePasses reads what Encode wrote. What cannot be read counts as no passes.
func DecodePasses(data []byte) *Passes {
	if p := NewPasses(); gob.NewDecoder(bytes.NewReader(data)).Decode(p) == nil {
		return p
	}
	return NewPasses()
}

// Encode returns the stored form.
func (p *Passes) Encode() ([]byte, error) {
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(p)
	return out.Bytes(), err
}

// Has returns a function that reports whether a test, or a name under it, passed under the present conditions.
func (p *Passes) Has(key KeyFunc) func(*selection.Test, string) bool {
	return func(test *selection.Test, name string) bool {
		had, ok := p.Keys[[2]string{test.File, name}]
		return ok && had != NoKey && had == key(test)
	}
}

// A Ledger gathers the passes of the files on disk.
type Ledger struct {
	*Passes
	// owed holds, for a test that passed but for some names under it, those names.
	owed map[[2]string]debt
}

type debt struct {
	names []string
	key   uint64
}

// NewLedger returns an empty ledger.
func NewLedger() *Ledger { return &Ledger{NewPasses(), map[[2]string]debt{}} }

// Carry adds the earlier passes that outlive a change, given its selection.
func (l *Ledger) Carry(earlier *Passes, since *selection.Selection) {
	l.Complete = l.Complete || earlier.Complete && !since.RunAll && len(since.Unparsed) == 0
	for id, key := range earlier.Keys {
		test := since.Find(id[0], id[1])
		if _, known := l.Keys[id]; known || test == nil {
			continue
		}
		if since.Outlives(test, id[1]) {
			l.Keys[id] = key
		} else if names := since.Touched(test); names != nil && id[1] == test.Name {
			l.owed[id] = debt{names, key}
		}
	}
}

// A Run is what `winnow test` ran.
type Run struct {
	*triage.Workspace
	Report *report.Report
	// Selection is nil if all tests were to run.
	Selection *selection.Selection
	// Cut is set if a test may have cases that did not run, although it was to.
	Cut bool
	Key KeyFunc
}

// Add notes the tests of which every case passed at the first try, and strikes out those that did not.
func (l *Ledger) Add(run Run) {
	identify, unknown := run.Joiner(), run.Report.Unnamed.Total > 0
	// sound holds, for each test and each name under one that ran, whether it counts.
	sound, tests := map[[2]string]bool{}, map[[2]string]*selection.Test{}
	note := func(test *selection.Test, name string, ok bool) {
		id := [2]string{test.File, name}
		old, seen := sound[id]
		sound[id], tests[id] = ok && (old || !seen), test
	}
	for i := range run.Report.Cases {
		c := &run.Report.Cases[i]
		name, test := identify(c)
		if unknown = unknown || test == nil; test == nil || c.Status == report.Skipped {
			continue
		}
		if run.Selection != nil {
			test = run.Selection.Find(test.File, test.Name)
		}
		ok, alone := c.Status == report.Passed && c.Retries == 0, name == test.Name && c.Variant == "" && !isSubtest(test.File, c)
		if name != test.Name && triage.IsScript(test.File) {
			note(test, name, ok && !run.Cut)
		}
		// A loose pattern may run a part of a test that was not selected.
		if whole := run.Selection == nil || test.IsWhole(); whole || !ok {
			note(test, test.Name, ok && (alone || !run.Cut))
		}
	}
	for id, ok := range sound {
		if delete(l.Keys, id); ok {
			l.Keys[id] = run.Key(tests[id])
		}
	}
	for id, d := range l.owed {
		if _, judged := sound[id]; !judged && !slices.ContainsFunc(d.names, func(name string) bool { return l.Keys[[2]string{id[0], name}] != d.key }) {
			l.Keys[id] = d.key
		}
	}
	if run.Selection == nil || run.Selection.RunAll {
		l.Complete = !unknown && !run.Cut
	}
	// The names under a test that passed say nothing more.
	maps.DeleteFunc(l.Keys, func(id [2]string, key uint64) bool {
		test := tests[id]
		return test != nil && id[1] != test.Name && l.Keys[[2]string{test.File, test.Name}] == key
	})
}
