package index

import (
	"slices"

	"winnow/internal/bulk"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
)

// This file brings the stored graph up to date by linking only the files that differ.
// The result is the graph that linking all of them would give.

// maxMergedShare is the share of the files, as a divisor, beyond which it is faster to link all.
const maxMergedShare = 5

// merge returns nil if there is no snapshot, or too much of it is out of date.
func (b *builder) merge() (*Graph, error) {
	s := b.state
	limit := max(8*maxOverlay, len(s.paths)/maxMergedShare)
	if b.stored == nil || len(s.edits) > limit {
		return nil, nil
	}
	g := b.stored.fork()
	b.resolving.facts = g.storedFacts
	var moved []FileID
	err := b.parse(func() {
		if s.moved {
			moved = g.placedDifferently(b.resolving, s.isEdited)
		}
	}, func(*reading) {})
	if err != nil || !g.apply(b.resolving, s.edits, b.readings, moved, limit) {
		return nil, err
	}
	g.drop(g.undemanded())
	// If anything has moved, every file was resolved again, and so all inputs were read.
	for id := range g.Files() {
		if s.moved && g.Flags(id)&store.Input != 0 {
			if _, read := b.inputs[g.Path(id)]; !read {
				g.diff.Records[id] = asInput(g.File(id), false, 0)
			}
		}
	}
	for path, hash := range b.inputs {
		id, _ := g.FindFile(path)
		if record := asInput(g.File(id), true, hash); record != g.File(id) {
			g.diff.Records[id] = record
		}
	}
	return g, nil
}

// contents returns the graph as it goes into a snapshot, given its files' paths.
func (g *Graph) contents(paths []string) *store.Contents {
	entries, nodes, next := bulk.Make[store.Entry](len(paths)), bulk.Make[ID](g.Len())[:0], FileID(0)
	for at, path := range paths {
		id, isNew := g.newFiles[path]
		if !isNew {
			for g.base.Path(next) != path {
				next++
			}
			id = next
		}
		first := len(nodes)
		nodes = g.appendNodes(nodes, id)
		entries[at] = g.entry(id)
		entries[at].Nodes = nodes[first:]
	}
	return &store.Contents{Files: entries, Graph: g}
}

// entry returns a file with its facts, and without its nodes.
func (g *Graph) entry(id FileID) store.Entry {
	facts, edited := g.diff.Facts[id]
	return store.Entry{File: g.File(id), Facts: facts, Kept: !edited, Old: id}
}

// undemanded returns the names that nothing asks for any more, but for other such names.
func (g *Graph) undemanded() (names []ID) {
	isName := func(id ID) bool { return g.Kind(id) == link.Name || g.Kind(id) == link.ExposedName }
	// Only a name whose edges have changed can have lost its last user, and those that it leads to.
	var doubted, live Set
	for id := range g.diff.Nodes {
		if isName(id) && doubted.Add(id) {
			names = append(names, id)
		}
	}
	var queue, ends []ID
	for i := 0; i < len(names); i++ {
		if g.AnyIn(names[i], func(from ID) bool { return !isName(from) }) {
			continue
		}
		ends = g.AppendOut(ends[:0], names[i])
		for _, to := range ends {
			if isName(to) && doubted.Add(to) {
				names = append(names, to)
			}
		}
	}
	for _, id := range names {
		if g.AnyIn(id, func(from ID) bool { return !doubted.Has(from) }) && live.Add(id) {
			queue = append(queue, id)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		ends = g.AppendOut(ends[:0], queue[0])
		for _, to := range ends {
			if doubted.Has(to) && live.Add(to) {
				queue = append(queue, to)
			}
		}
	}
	return slices.DeleteFunc(names, live.Has)
}

// drop removes some names, to which only others of them lead.
func (g *Graph) drop(names []ID) {
	var edges []edge
	var dropped Set
	files := map[FileID]bool{}
	for _, id := range names {
		for _, to := range g.Out(id) {
			edges = append(edges, edgeOf(id, to))
		}
		if owner := g.Owner(id); owner != store.NoFile {
			files[owner], g.patch(id).Owner = true, store.NoFile
			dropped.Add(id)
		}
	}
	for file := range files {
		g.diff.Members[file] = slices.DeleteFunc(g.Nodes(file), dropped.Has)
	}
	g.replaceEdges(edges, nil)
}
