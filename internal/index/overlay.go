package index

import (
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
	"winnow/internal/lang/filetree"
	"winnow/internal/lang/languages"
	"winnow/internal/parallel"
)

// overlay lays the files that differ over the stored snapshot. It reports
// false if so many must be linked again that a new snapshot is the better way.
func (ix *Index) overlay(s *state) bool {
	g := newGraph(ix.stored)
	ix.Graph = g
	ix.world = newWorld(filetree.New(s.paths, s.links, ix.read), ix.currentFacts)
	relink := ix.applyEdits(s)
	if s.moved {
		for _, id := range ix.placedDifferently(ix.world, func(path string) bool { return ix.parsed[path] != nil }) {
			relink[id] = true
		}
	}
	for _, id := range slices.Collect(maps.Keys(relink)) {
		record := g.File(id)
		before := record.Outline
		if record.Outline = 0; record.Path != "" {
			describe(&record, ix.world.File(record.Path))
			g.files[id] = record
		}
		if record.Outline != before || record.Path == "" {
			for _, reader := range g.readersOfOutline(g.Path(id)) {
				relink[reader] = true
			}
		}
	}
	if len(relink) > 8*maxOverlay {
		return false
	}
	g.relink(ix.world, slices.Sorted(maps.Keys(relink)))
	return true
}

// applyEdits updates the records of the edited files, and returns the claimed ones.
func (ix *Index) applyEdits(s *state) map[FileID]bool {
	records, facts := make([]store.File, len(s.edits)), make([]*lang.File, len(s.edits))
	parallel.For(len(s.edits), func(_, i int) {
		edit := s.edits[i]
		if edit.deleted {
			return
		}
		records[i].Path = edit.path
		if language, _ := languages.For(edit.path); language != nil {
			data, err := ix.read(edit.path)
			facts[i] = extract(edit.path, data, err != nil || s.links[edit.path], true)
			records[i].Content, records[i].Facts = xxh3.Hash(data), codec.Encode(facts[i])
		}
	})
	claimed := map[FileID]bool{}
	for i, edit := range s.edits {
		id, known := ix.base.FindFile(edit.path)
		if known {
			records[i].Flags, records[i].Outline = ix.base.Flags(id)&store.Input, ix.base.File(id).Outline
		} else {
			id = ix.Files()
			ix.newFiles[edit.path] = id
		}
		if edit.deleted {
			records[i] = store.File{}
		}
		ix.files[id] = records[i]
		if language, _ := languages.For(edit.path); language != nil {
			claimed[id], ix.parsed[edit.path] = true, facts[i]
		}
	}
	return claimed
}

// placedDifferently returns the claimed files whose placement in w is not the
// one that the graph has, leaving out those that skip reports.
func (g *Graph) placedDifferently(w *world, skip func(path string) bool) (moved []FileID) {
	for id := range g.Files() {
		record := g.File(id)
		if record.Facts != "" && !skip(record.Path) && link.PlacementHash(w.place(record.Path, codec.Head(record.Facts))) != record.Placement {
			moved = append(moved, id)
		}
	}
	return moved
}

// readersOfOutline returns the files whose edges depend on another's outline.
func (g *Graph) readersOfOutline(path string) (readers []FileID) {
	if hub, ok := g.Find(link.OutlineKey(path)); ok {
		for _, id := range g.In(hub) {
			readers = append(readers, g.Owner(id))
		}
	}
	slices.Sort(readers)
	return slices.Compact(readers)
}

// demandsOn returns what is asked of a file.
func (g *Graph) demandsOn(file FileID) (demands []link.Demand) {
	for _, id := range g.Nodes(file) {
		if kind := g.Kind(id); kind == link.Name || kind == link.ExposedName {
			demands = append(demands, link.Demand{File: g.Path(file), Path: g.Label(id), Exposed: kind == link.ExposedName})
		}
	}
	return demands
}

// expand returns the nodes of a file in the linker's world, which may lack it.
func expand(linker *link.Linker, f *link.File, demands []link.Demand) []link.Node {
	if f == nil {
		return nil
	}
	nodes := linker.Nodes(f)
	for _, demand := range demands {
		node, _ := linker.Name(demand)
		nodes = append(nodes, node)
	}
	return nodes
}

// relink replaces the nodes of some files, and adds the names they now demand.
func (g *Graph) relink(w *world, files []FileID) {
	linker := link.New(w)
	var before, after []edge
	for _, file := range files {
		before = g.appendEdges(before, file)
	}
	for _, file := range files {
		old, demands := g.Nodes(file), g.demandsOn(file)
		g.nodes[file] = nil
		kept := map[ID]bool{}
		for _, node := range expand(linker, w.File(g.Path(file)), demands) {
			after = g.place(after, file, node)
			kept[g.id(node.Key)] = true
		}
		for _, id := range old {
			if !kept[id] {
				g.patch(id).owner = store.NoFile
			}
		}
	}
	g.replaceEdges(before, g.answerDemands(after, linker))
}

// answerDemands places the names that a linker has demanded, and appends their edges.
func (g *Graph) answerDemands(edges []edge, linker *link.Linker) []edge {
	for len(linker.Demands) > 0 {
		demand := linker.Demands[len(linker.Demands)-1]
		linker.Demands = linker.Demands[:len(linker.Demands)-1]
		if id, ok := g.Find(demand.Key()); ok && g.Owner(id) != store.NoFile {
			continue
		}
		if node, ok := linker.Name(demand); ok {
			file, _ := g.FindFile(demand.File)
			edges = g.place(edges, file, node)
		}
	}
	return edges
}

// An edge holds its start in the high half and its end in the low one.
type edge uint64

func edgeOf(from, to ID) edge { return edge(from)<<32 | edge(to) }

// appendEdges appends the edges that a file put in the graph.
func (g *Graph) appendEdges(edges []edge, file FileID) []edge {
	for _, id := range g.Nodes(file) {
		for _, to := range g.Out(id) {
			edges = append(edges, edgeOf(id, to))
		}
		for _, from := range g.In(id) {
			if g.Owner(from) == store.NoFile {
				edges = append(edges, edgeOf(from, id))
			}
		}
	}
	return edges
}

// place gives a node to a file, and appends its edges.
func (g *Graph) place(edges []edge, file FileID, node link.Node) []edge {
	id := g.id(node.Key)
	if g.Owner(id) != file {
		p := g.patch(id)
		p.owner, p.label = file, node.Label
	}
	if _, ok := g.nodes[file]; !ok {
		g.nodes[file] = g.Nodes(file)
	}
	g.nodes[file] = append(g.nodes[file], id)
	for _, to := range node.To {
		edges = append(edges, edgeOf(id, g.id(to)))
	}
	for _, from := range node.From {
		edges = append(edges, edgeOf(g.id(from), id))
	}
	return edges
}

// replaceEdges patches only the nodes whose edges really differ, which after
// an ordinary edit are few.
func (g *Graph) replaceEdges(before, after []edge) {
	slices.Sort(before)
	slices.Sort(after)
	gone := map[edge]bool{}
	var touched Set
	for _, e := range before {
		if _, stays := slices.BinarySearch(after, e); !stays {
			gone[e] = true
		}
	}
	for e := range gone {
		for _, id := range []ID{ID(e >> 32), ID(e)} {
			if touched.Add(id) {
				p := g.patch(id)
				p.out = slices.DeleteFunc(slices.Clone(p.out), func(to ID) bool { return gone[edgeOf(id, to)] })
				p.in = slices.DeleteFunc(slices.Clone(p.in), func(from ID) bool { return gone[edgeOf(from, id)] })
			}
		}
	}
	for _, e := range slices.Compact(after) {
		if _, known := slices.BinarySearch(before, e); !known {
			from, to := g.patch(ID(e>>32)), g.patch(ID(e))
			from.out, to.in = append(from.out, ID(e)), append(to.in, ID(e>>32))
		}
	}
}

// id returns the node that has a key, adding it if it is new.
func (g *Graph) id(key link.Key) ID {
	id, ok := g.Find(key)
	if !ok {
		id = ID(g.Len())
		g.newKeys, g.newIDs[key] = append(g.newKeys, key), id
		g.patched.Add(id)
		g.patches[id] = &patch{owner: store.NoFile}
	}
	return id
}

// patch returns a node's patch. Its lists are clipped, so appending copies them
// out of the snapshot.
func (g *Graph) patch(id ID) *patch {
	if g.patched.Add(id) {
		g.patches[id] = &patch{slices.Clip(g.base.Out(id)), slices.Clip(g.base.In(id)), g.base.Owner(id), g.base.Label(id)}
	}
	return g.patches[id]
}
