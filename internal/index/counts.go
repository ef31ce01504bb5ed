package index

import (
	"slices"

	"winnow/internal/extractor"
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
	return ix.CountIf(dir, func(string) bool { return true })
}

// CountIf sums up the files under dir that keep reports.
func (ix *Index) CountIf(dir string, keep func(path string) bool) Counts {
	counts := Counts{ByLanguage: map[string]int{}}
	for path := range ix.Tree().Under(dir) {
		if keep(path) {
			counts.addFile(ix, path)
		}
	}
	return counts
}

// CountBy sums up the files under dir for each part that partOf puts them in.
func (ix *Index) CountBy(dir string, partOf func(path string) string) map[string]Counts {
	parts := map[string]Counts{}
	for path := range ix.Tree().Under(dir) {
		part := partOf(path)
		counts, ok := parts[part]
		if !ok {
			counts.ByLanguage = map[string]int{}
		}
		counts.addFile(ix, path)
		parts[part] = counts
	}
	return parts
}

// CountCrossings counts the TestEdges under dir that lead into another part.
func (ix *Index) CountCrossings(dir string, partOf func(path string) string) (crossings int) {
	parts := map[FileID]string{}
	partOfFile := func(file FileID) string {
		part, ok := parts[file]
		if !ok {
			part = partOf(ix.Path(file))
			parts[file] = part
		}
		return part
	}
	for path := range ix.Tree().Under(dir) {
		file, _ := ix.FindFile(path)
		if ix.File(file).Flags&store.Suite == 0 {
			continue
		}
		isForeign := func(id ID) bool { return ix.Owner(id) != store.NoFile && partOfFile(ix.Owner(id)) != partOfFile(file) }
		for _, edge := range ix.told.edges[path] {
			if slices.ContainsFunc(edge.ends, func(end FileID) bool { return partOfFile(end) != partOfFile(file) }) {
				crossings++
			}
		}
		for _, node := range ix.Nodes(file) {
			for _, to := range ix.Out(node) {
				// A name in a Go package belongs to no file, and leads to those that declare it.
				if isTestEdge(ix.Kind(node), ix.Kind(to)) && (isForeign(to) || ix.Kind(to) == link.Hub && slices.ContainsFunc(ix.Out(to), isForeign)) {
					crossings++
				}
			}
		}
	}
	return crossings
}

func (c *Counts) addFile(ix *Index, path string) {
	id, _ := ix.FindFile(path)
	language, claim := languages.For(path)
	isSuite := ix.File(id).Flags&store.Suite != 0
	switch {
	case claim == lang.Source || isSuite:
		c.ByLanguage[language.Name]++
	case ix.told.units[path] != nil || ix.told.edges[path] != nil:
		c.ByLanguage[extractor.Language(path)]++
	default:
		return
	}
	if c.CodeFiles++; isSuite {
		c.TestFiles++
		c.TestEdges += len(ix.told.edges[path])
	} else {
		c.ImportEdges += len(ix.told.edges[path])
	}
	if ix.IsBroken(path) && !ix.state.links[path] && !lang.InFixtureFolder(path) {
		c.Broken = append(c.Broken, path)
	}
	onlyTests := ix.HoldsOnlyTests(path)
	for _, node := range ix.Nodes(id) {
		c.add(ix.Graph, node, onlyTests)
	}
}

// HoldsOnlyTests reports whether a file is a suite, and not code that has its tests beside it as Rust's does.
func (ix *Index) HoldsOnlyTests(path string) bool {
	id, ok := ix.FindFile(path)
	if !ok || ix.File(id).Flags&store.Suite == 0 {
		return false
	}
	language, _ := languages.For(path)
	return !language.Flat || IsTestFile(ix.Facts(path))
}

func isTestEdge(from, to link.Kind) bool {
	return from == link.Symbol && (to == link.Symbol || to == link.Name || to == link.Hub)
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
			case isTestEdge(kind, target):
				c.TestEdges++
			}
		}
	}
}
