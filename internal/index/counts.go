package index

import (
	"iter"
	"slices"

	"winnow/internal/extractor"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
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
	return ix.count(dir, keep, true)
}

// CountNodes is CountIf without the edges, which take several times as long.
func (ix *Index) CountNodes(dir string, keep func(path string) bool) Counts {
	return ix.count(dir, keep, false)
}

func (ix *Index) count(dir string, keep func(path string) bool, edges bool) Counts {
	counts, c := Counts{ByLanguage: map[string]int{}}, counter{Index: ix, edges: edges}
	for id, path := range ix.filesUnder(dir) {
		if keep(path) {
			c.addFile(&counts, id, path)
		}
	}
	return counts
}

// CountBy sums up the files under dir for each part that partOf puts them in.
func (ix *Index) CountBy(dir string, partOf func(path string) string) map[string]Counts {
	parts, c := map[string]Counts{}, counter{Index: ix, edges: true}
	for id, path := range ix.filesUnder(dir) {
		part := partOf(path)
		counts, ok := parts[part]
		if !ok {
			counts.ByLanguage = map[string]int{}
		}
		c.addFile(&counts, id, path)
		parts[part] = counts
	}
	return parts
}

// filesUnder yields the files under dir, by path.
func (ix *Index) filesUnder(dir string) iter.Seq2[FileID, string] {
	return func(yield func(FileID, string) bool) {
		id := store.NoFile
		for path := range ix.Tree().Under(dir) {
			// Most follow the one before.
			if id++; id >= ix.Files() || ix.Path(id) != path {
				id, _ = ix.FindFile(path)
			}
			if !yield(id, path) {
				return
			}
		}
	}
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

// A counter keeps its lists from file to file.
type counter struct {
	*Index
	edges       bool
	nodes, ends []ID
}

func (c *counter) addFile(counts *Counts, id FileID, path string) {
	language, claim := languages.For(path)
	flags := c.Flags(id)
	switch {
	case claim == lang.Source || flags&store.Suite != 0:
		counts.ByLanguage[language.Name]++
	case c.told.units[path] != nil || c.told.edges[path] != nil:
		counts.ByLanguage[extractor.Language(path)]++
	default:
		return
	}
	if counts.CodeFiles++; flags&store.Suite != 0 {
		counts.TestFiles++
		counts.TestEdges += len(c.told.edges[path])
	} else {
		counts.ImportEdges += len(c.told.edges[path])
	}
	if flags&store.Broken != 0 && !c.state.links[path] && !lang.InFixtureFolder(path) {
		counts.Broken = append(counts.Broken, path)
	}
	c.nodes = c.appendNodes(c.nodes[:0], id)
	for _, node := range c.nodes {
		c.addNode(counts, node, flags&store.OnlyTests != 0)
	}
}

// HoldsOnlyTests reports whether a file is a suite, and not code that has its tests beside it as Rust's does.
func (ix *Index) HoldsOnlyTests(path string) bool {
	id, ok := ix.FindFile(path)
	return ok && ix.Flags(id)&store.OnlyTests != 0
}

func isTestEdge(from, to link.Kind) bool {
	return from == link.Symbol && (to == link.Symbol || to == link.Name || to == link.Hub)
}

// IsBroken reports whether a file is code that does not parse, so that the graph
// may lack some of it.
func (ix *Index) IsBroken(path string) bool {
	id, ok := ix.FindFile(path)
	return ok && ix.Flags(id)&store.Broken != 0
}

func (c *counter) addNode(counts *Counts, id ID, inSuite bool) {
	switch kind := c.Kind(id); {
	case kind == link.Test:
		counts.Tests++
	case kind == link.Symbol && !inSuite:
		counts.Symbols++
	case c.edges && (kind == link.Symbol || kind == link.Load):
		c.ends = c.AppendOut(c.ends[:0], id)
		for _, to := range c.ends {
			switch target := c.Kind(to); {
			case kind == link.Load && (target == link.Load || target == link.Unit):
				counts.ImportEdges++
			case isTestEdge(kind, target):
				counts.TestEdges++
			}
		}
	}
}
