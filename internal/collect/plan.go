package collect

import (
	"cmp"
	"maps"
	"slices"

	"winnow/internal/report"
)

// A plan tells a hook what is left to run. Tests are given by their ids, and
// grouped by file or Go package.
type plan struct {
	// Nothing tells the runner to succeed at once.
	Nothing bool `json:"nothing,omitzero"`
	// Done lists the groups in which no test is left, and Again those in which a
	// failed one is.
	Done  []string `json:"done,omitempty"`
	Again []string `json:"again,omitempty"`
	// Leave holds the tests to leave out, and Excused those of them that failed.
	Leave   map[string][]string `json:"leave,omitempty"`
	Excused map[string][]string `json:"excused,omitempty"`
	// Only lists all the tests that are left, if that is known.
	Only []string `json:"only,omitempty"`
}

// plan returns nil if the run is to be repeated as it was.
func (r *run) plan(why purpose) *plan {
	failed := r.Summary().Failed > 0
	switch {
	case !r.ended, len(r.Problems) > 0, r.code != 0 && !failed:
		return nil
	case r.measured && (why == retry || !failed):
		// A threshold on coverage needs all the tests.
		return nil
	case !r.stopped && !r.measured && (why == check || !failed):
		return &plan{Nothing: true}
	}

	p := &plan{Leave: map[string][]string{}, Excused: map[string][]string{}}
	// Tests that share an id stay or go together.
	again, unfinished := map[test]bool{}, map[string]bool{}
	for i := range r.Cases {
		if c := &r.Cases[i]; c.Status == report.Failed && why == retry {
			t := test{testOf(c).group, r.id(c)}
			again[t], unfinished[t.group] = true, true
			if !r.stopped {
				p.Only = append(p.Only, t.name)
			}
		}
	}
	for i := range r.Cases {
		c := &r.Cases[i]
		group, id := testOf(c).group, r.id(c)
		if c.Status == report.Failed && why == check {
			p.Excused[group] = append(p.Excused[group], id)
		} else if r.measured || again[test{group, id}] {
			continue
		}
		p.Leave[group] = append(p.Leave[group], id)
	}
	p.Again = slices.Sorted(maps.Keys(unfinished))
	if !r.measured {
		p.Done = slices.DeleteFunc(slices.Clone(r.done), func(group string) bool { return unfinished[group] })
	}
	return p
}

// A test is a name in a file or Go package.
type test struct{ group, name string }

func testOf(c *report.Case) test { return test{cmp.Or(c.File, c.Class), c.Name} }

func (r *run) id(c *report.Case) string { return cmp.Or(r.ids[testOf(c)], c.Name) }
