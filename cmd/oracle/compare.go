package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// A score holds one kind of edge. Extra is winnow's alone and missed the oracle's alone, each in order.
type score struct {
	agreed        int
	extra, missed []edge
}

func (s score) precision() float64 { return float64(s.agreed) / float64(max(1, s.agreed+len(s.extra))) }
func (s score) recall() float64    { return float64(s.agreed) / float64(max(1, s.agreed+len(s.missed))) }

func (s score) String() string {
	return fmt.Sprintf("%d edges, %d extra, %d missed: precision %.4f, recall %.4f",
		s.agreed+len(s.missed), len(s.extra), len(s.missed), s.precision(), s.recall())
}

func scoreOf(winnow map[edge]bool, oracle map[edge]string) score {
	s := score{
		extra:  slices.DeleteFunc(sorted(winnow), func(e edge) bool { return oracle[e] != "" }),
		missed: slices.DeleteFunc(sorted(oracle), func(e edge) bool { return winnow[e] }),
	}
	s.agreed = len(winnow) - len(s.extra)
	return s
}

func sorted[V any](edges map[edge]V) []edge {
	return slices.SortedFunc(maps.Keys(edges), func(a, b edge) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
}

// A comparison is of the edges among the files that an oracle read.
type comparison struct {
	oracle *graph
	// withMembers adds to imports the edges of Go's methods and fields, on both sides.
	imports, withMembers score
	// unseen is winnow's edges from a file that the oracle read to one that it did not.
	unseen []edge
}

func compare(oracle *graph, winnow []mapEdge) *comparison {
	c := &comparison{oracle: oracle}
	imports, all := map[edge]bool{}, map[edge]bool{}
	for _, printed := range winnow {
		switch e := (edge{printed.Src, printed.Dst}); {
		// No oracle follows a name through a barrel.
		case printed.ViaBarrel, !oracle.seen[e.from]:
		case !oracle.seen[e.to]:
			c.unseen = append(c.unseen, e)
		case printed.ByMethod:
			all[e] = true
		default:
			imports[e], all[e] = true, true
		}
	}
	uses := maps.Clone(oracle.members)
	maps.Copy(uses, oracle.edges)
	c.imports, c.withMembers = scoreOf(imports, oracle.edges), scoreOf(all, uses)
	return c
}

// print writes each disagreement on imports, and then the figures. If verbose, it also lists the other edges in doubt.
func (c *comparison) print(w io.Writer, verbose bool) {
	list := func(label string, edges, listed []edge) {
		for _, e := range edges {
			if !slices.Contains(listed, e) {
				fmt.Fprintln(w, strings.TrimSpace(strings.Join([]string{label, e.from, e.to, cmp.Or(c.oracle.edges[e], c.oracle.members[e])}, "\t")))
			}
		}
	}
	list("extra", c.imports.extra, nil)
	list("missed", c.imports.missed, nil)
	if verbose {
		list("unseen", c.unseen, nil)
		list("extra_member", c.withMembers.extra, c.imports.extra)
		list("missed_member", c.withMembers.missed, c.imports.missed)
	}
	fmt.Fprintf(w, "%d files, %v\n", len(c.oracle.seen), c.imports)
	if len(c.oracle.members) > 0 {
		fmt.Fprintf(w, "with methods and fields, %v\n", c.withMembers)
	}
	fmt.Fprintf(w, "left out: %d of winnow's edges to files that the oracle did not read\n", len(c.unseen))
}
