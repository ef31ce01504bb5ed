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

// A reading is an edited file as it is now. It is zero for a deleted one.
type reading struct {
	store.File
	// stored is its facts in the form of package codec, if it is claimed.
	stored string
}

// readEdit also returns the file's facts, or nil.
func readEdit(s *state, e edit, read func(path string) ([]byte, error), hash bool) (r reading, facts *lang.File) {
	if e.deleted {
		return r, nil
	}
	if r.Path = e.path; s.links[e.path] {
		r.Flags = store.Link
	}
	if language, _ := languages.For(e.path); language != nil {
		data, err := read(e.path)
		facts = extract(e.path, data, err != nil || s.links[e.path], hash)
		r.Content, r.stored = xxh3.Hash(data), codec.Encode(facts)
	}
	return r, facts
}

// overlay lays the files that differ over the stored snapshot. It reports
// false if so many must be linked again that a new snapshot is the better way.
func (ix *Index) overlay(s *state) bool {
	ix.Graph = ix.stored.fork()
	ix.world = newWorld(filetree.New(s.paths, s.links, ix.read), ix.currentFacts)
	readings, facts := make([]reading, len(s.edits)), make([]*lang.File, len(s.edits))
	var moved []FileID
	parallel.For(1+len(s.edits), func(_, i int) {
		if i > 0 {
			readings[i-1], facts[i-1] = readEdit(s, s.edits[i-1], ix.read, true)
		} else if s.moved {
			moved = ix.placedDifferently(ix.world, s.isEdited)
		}
	})
	for i, edit := range s.edits {
		if facts[i] != nil {
			ix.parsed[edit.path] = facts[i]
		}
	}
	return ix.apply(ix.world, s.edits, readings, moved, 8*maxOverlay)
}

// apply brings the graph of a snapshot to the state of w, given its edits and the files that
// are placed differently in it. It gives up if it would link more files than limit.
func (g *Graph) apply(w *world, edits []edit, readings []reading, moved []FileID, limit int) bool {
	relink := g.applyEdits(edits, readings)
	for _, id := range moved {
		relink[id] = true
	}
	if len(relink) > limit {
		return false
	}
	differing := slices.Sorted(maps.Keys(relink))
	w.load(g.pathsOf(differing))
	for _, id := range differing {
		record := g.File(id)
		before := record.Outline
		if record.Outline = 0; record.Path != "" {
			describe(&record, w.File(record.Path))
			g.diff.Records[id] = record
		}
		if record.Outline != before || record.Path == "" {
			for _, reader := range g.readersOfOutline(g.Path(id)) {
				relink[reader] = true
			}
		}
	}
	if len(relink) > limit {
		return false
	}
	g.relink(w, slices.Sorted(maps.Keys(relink)))
	return true
}

func (g *Graph) pathsOf(files []FileID) []string {
	paths := make([]string, len(files))
	for i, id := range files {
		paths[i] = g.Path(id)
	}
	return paths
}

// applyEdits updates the records of the edited files, and returns the claimed ones.
func (g *Graph) applyEdits(edits []edit, readings []reading) map[FileID]bool {
	claimed := map[FileID]bool{}
	for i, edit := range edits {
		record := readings[i].File
		id, known := g.numberOf(edit.path)
		if !known {
			id = g.Files()
			g.newFiles[edit.path], g.diff.NewPaths = id, append(g.diff.NewPaths, edit.path)
		} else if old := g.File(id); !edit.deleted {
			record.Flags, record.Outline = record.Flags|old.Flags&store.Input, old.Outline
		}
		g.diff.Records[id], g.diff.Facts[id] = record, readings[i].stored
		if language, _ := languages.For(edit.path); language != nil {
			claimed[id] = true
		}
	}
	return claimed
}

// placedDifferently returns the claimed files whose placement in w is not the
// one that the graph has, leaving out those that skip reports.
func (g *Graph) placedDifferently(w *world, skip func(path string) bool) (moved []FileID) {
	for id := range g.Files() {
		record := g.File(id)
		if record.Flags&store.Claimed != 0 && !skip(record.Path) && link.PlacementHash(w.place(record.Path, codec.Head(g.Front(id)))) != record.Placement {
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
	w.load(g.pathsOf(files))
	var before, after []edge
	linked := make([][]link.Node, len(files))
	parallel.Do(func() {
		for i, file := range files {
			linked[i] = expand(linker, w.File(g.Path(file)), g.demandsOn(file))
		}
	}, func() {
		for _, file := range files {
			before = g.appendEdges(before, file)
		}
	})
	after = make([]edge, 0, len(before)+len(before)/8)
	var kept Set
	for i, file := range files {
		old := g.Nodes(file)
		g.diff.Members[file] = nil
		for _, node := range linked[i] {
			after = g.place(after, file, node)
		}
		for _, id := range g.diff.Members[file] {
			kept.Add(id)
		}
		for _, id := range old {
			if !kept.Has(id) {
				g.patch(id).Owner = store.NoFile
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
	var ends []ID
	for _, id := range g.Nodes(file) {
		ends = g.AppendOut(ends[:0], id)
		for _, to := range ends {
			edges = append(edges, edgeOf(id, to))
		}
		ends = g.AppendIn(ends[:0], id)
		for _, from := range ends {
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
		p.Owner, p.Label = file, node.Label
	}
	if _, ok := g.diff.Members[file]; !ok {
		g.diff.Members[file] = g.Nodes(file)
	}
	g.diff.Members[file] = append(g.diff.Members[file], id)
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
	parallel.Do(func() { slices.Sort(before) }, func() { slices.Sort(after) })
	gone := map[edge]bool{}
	for _, e := range without(before, after) {
		gone[e] = true
	}
	var touched Set
	for e := range gone {
		for _, id := range []ID{ID(e >> 32), ID(e)} {
			if touched.Add(id) {
				p := g.patch(id)
				p.Out = slices.DeleteFunc(p.Out, func(to ID) bool { return gone[edgeOf(id, to)] })
				p.In = slices.DeleteFunc(p.In, func(from ID) bool { return gone[edgeOf(from, id)] })
			}
		}
	}
	for _, e := range slices.Compact(without(after, before)) {
		from, to := g.patch(ID(e>>32)), g.patch(ID(e))
		from.Out, to.In = append(from.Out, ID(e)), append(to.In, ID(e>>32))
	}
}

// without returns the edges of one sorted list that another lacks.
func without(edges, others []edge) (rest []edge) {
	for _, e := range edges {
		for len(others) > 0 && others[0] < e {
			others = others[1:]
		}
		if len(others) == 0 || others[0] != e {
			rest = append(rest, e)
		}
	}
	return rest
}

// id returns the node that has a key, adding it if it is new.
func (g *Graph) id(key link.Key) ID {
	id, ok := g.Find(key)
	if !ok {
		id = ID(g.Len())
		g.diff.NewKeys, g.newIDs[key] = append(g.diff.NewKeys, key), id
		g.patched.Add(id)
		g.copied.Add(id)
		g.diff.Nodes[id] = &store.Node{Owner: store.NoFile}
	}
	return id
}

// patch returns a node that may be changed.
func (g *Graph) patch(id ID) *store.Node {
	if g.copied.Add(id) {
		g.diff.Nodes[id] = &store.Node{Out: g.Out(id), In: g.In(id), Owner: g.Owner(id), Label: g.Label(id)}
		g.patched.Add(id)
	}
	return g.diff.Nodes[id]
}
