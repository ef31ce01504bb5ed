package index

import (
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
	"winnow/internal/lang/languages"
)

// Counts sums up the part of a graph that lies in one folder.
type Counts struct {
	// CodeFiles counts test files too. Symbols leaves out theirs.
	CodeFiles, TestFiles, Symbols, Tests int
	// TestEdges counts what the symbols of test files refer to, and ImportEdges
	// the files and packages that files load.
	TestEdges, ImportEdges int
	ByLanguage             map[string]int
	// Broken lists the files that do not parse, but for tests' inputs.
	Broken []string
}

// Count sums up the files under dir.
func (ix *Index) Count(dir string) Counts {
	counts := Counts{ByLanguage: map[string]int{}}
	for path := range ix.Tree().Under(dir) {
		id, _ := ix.FindFile(path)
		record := ix.File(id)
		language, claim := languages.For(path)
		isSuite := record.Flags&store.Suite != 0
		if claim != lang.Source && !isSuite {
			continue
		}
		counts.CodeFiles++
		counts.ByLanguage[language.Name]++
		if isSuite {
			counts.TestFiles++
		}
		if ix.IsBroken(path) && !ix.state.links[path] && !lang.InFixtureFolder(path) {
			counts.Broken = append(counts.Broken, path)
		}
		for _, node := range ix.Nodes(id) {
			counts.add(ix.Graph, node, isSuite)
		}
	}
	return counts
}

// IsBroken reports whether a file is code that does not parse, so that the graph
// may lack some of it.
func (ix *Index) IsBroken(path string) bool {
	id, ok := ix.FindFile(path)
	return ok && ix.File(id).Facts != "" && codec.Head(ix.File(id).Facts).Flags&lang.Broken != 0
}

func (c *Counts) add(g *Graph, id ID, inSuite bool) {
	switch kind := g.Kind(id); {
	case kind == link.Test:
		c.Tests++
	case kind == link.Symbol && !inSuite:
		c.Symbols++
	case kind == link.Symbol || kind == link.Load:
		for _, to := range g.Out(id) {
			switch target := g.Kind(to); {
			case kind == link.Load && (target == link.Load || target == link.Unit):
				c.ImportEdges++
			case kind == link.Symbol && (target == link.Symbol || target == link.Name || target == link.Hub):
				c.TestEdges++
			}
		}
	}
}
