package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"winnow/internal/report"
)

var cargoDocTest = lazy(`^(.+?)(?: -)? \(line (\d+)\)$`)

// nameTests gives one binary's tests names that last. With -q cargo does not name
// a crate, and a doc test's line moves with every edit above it.
func nameTests(cases []report.Case) {
	var docs []*report.Case
	for i := range cases {
		c := &cases[i]
		if m := cargoDocTest.find(c.Name); m != nil {
			// It has no File, which is whole once its unit tests have run.
			c.Class, c.File, c.Name, c.Line = "", "", m[1], number(m[2])
			docs = append(docs, c)
		}
		c.Label = c.Name
	}
	slices.SortFunc(docs, func(a, b *report.Case) int { return cmp.Compare(a.Line, b.Line) })
	seen := map[string]int{}
	for _, c := range docs {
		if seen[c.Name]++; seen[c.Name] > 1 {
			c.Name = fmt.Sprintf("%s #%d", c.Name, seen[c.Name])
			c.Label = c.Name
		}
	}
}

// CargoName returns what cargo itself calls a test that was read from its output.
func CargoName(c *report.Case) string {
	if c.Line == 0 {
		return c.Name
	}
	name, _, _ := strings.Cut(c.Name, " #")
	if !strings.Contains(name, " - ") {
		name += " -"
	}
	return fmt.Sprintf("%s (line %d)", name, c.Line)
}
