package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// A comparison sorts the edges of winnow and of an oracle. Its lists are in order.
type comparison struct {
	oracle *graph
	agreed int
	// extra is winnow's alone, and missed the oracle's alone.
	extra, missed []edge
	// unseen is winnow's edges from a file that the oracle read to one that it did not.
	unseen []edge
	// members is the edges that only Go's methods and fields make, and that winnow lacks.
	members []edge
}

func compare(oracle *graph, winnow map[edge]bool) *comparison {
	c := &comparison{oracle: oracle}
	for _, e := range sorted(winnow) {
		switch {
		case !oracle.seen[e.from]:
		case !oracle.seen[e.to]:
			c.unseen = append(c.unseen, e)
		case oracle.edges[e] != "":
			c.agreed++
		default:
			c.extra = append(c.extra, e)
		}
	}
	c.missed = slices.DeleteFunc(sorted(oracle.edges), func(e edge) bool { return winnow[e] })
	c.members = slices.DeleteFunc(sorted(oracle.members), func(e edge) bool { return winnow[e] || oracle.edges[e] != "" })
	return c
}

func sorted[V any](edges map[edge]V) []edge {
	return slices.SortedFunc(maps.Keys(edges), func(a, b edge) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
}

func (c *comparison) precision() float64 { return c.share(len(c.extra)) }
func (c *comparison) recall() float64    { return c.share(len(c.missed)) }

func (c *comparison) share(wrong int) float64 {
	return float64(c.agreed) / float64(max(1, c.agreed+wrong))
}

// print writes each disagreement and then the figures. If verbose, it also lists what is left out.
func (c *comparison) print(w io.Writer, verbose bool) {
	list := func(label string, edges []edge, why map[edge]string) {
		for _, e := range edges {
			fmt.Fprintln(w, strings.TrimSpace(strings.Join([]string{label, e.from, e.to, why[e]}, "\t")))
		}
	}
	list("extra", c.extra, c.oracle.members)
	list("missed", c.missed, c.oracle.edges)
	if verbose {
		list("unseen", c.unseen, nil)
		list("member", c.members, c.oracle.members)
	}
	fmt.Fprintf(w, "%d files, %d edges, %d extra, %d missed: precision %.4f, recall %.4f\n",
		len(c.oracle.seen), len(c.oracle.edges), len(c.extra), len(c.missed), c.precision(), c.recall())
	fmt.Fprintf(w, "left out: %d of winnow's edges to files that the oracle did not read\n", len(c.unseen))
	if len(c.members) > 0 {
		fmt.Fprintf(w, "left out: %d edges by methods and fields alone; with them, recall is %.4f\n", len(c.members), c.share(len(c.missed)+len(c.members)))
	}
}
