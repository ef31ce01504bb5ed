package index

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"winnow/internal/bulk"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
)

// An ID is a node of one Graph. Its value means nothing in another.
type ID = store.ID

// A FileID is a file of one Graph.
type FileID = store.FileID

// A Graph is a snapshot with the changes that were laid over it. An edge runs
// from what depends to what it depends on.
type Graph struct {
	base *store.Snapshot
	diff store.Patch
	// patched marks the nodes that diff has, and copied those that no other graph shares.
	patched, copied Set
	newIDs          map[link.Key]ID
	newFiles        map[string]FileID
}

func newGraph(base *store.Snapshot, diff store.Patch) *Graph {
	g := &Graph{base: base, diff: diff, newIDs: make(map[link.Key]ID, len(diff.NewKeys)), newFiles: map[string]FileID{}}
	for id := range diff.Nodes {
		g.patched.Add(id)
	}
	for i, key := range diff.NewKeys {
		g.newIDs[key] = ID(len(base.Keys) + i)
	}
	for i, path := range diff.NewPaths {
		g.newFiles[path] = FileID(base.Files() + i)
	}
	return g
}

// fork returns a graph with the same IDs that can be changed by itself. This one must no longer be.
func (g *Graph) fork() *Graph {
	return &Graph{base: g.base, diff: g.diff.Clone(), patched: slices.Clone(g.patched), newIDs: maps.Clone(g.newIDs), newFiles: maps.Clone(g.newFiles)}
}

// Len returns a bound on the IDs.
func (g *Graph) Len() int { return len(g.base.Keys) + len(g.diff.NewKeys) }

// Key returns a node's key.
func (g *Graph) Key(id ID) link.Key {
	if keys := g.base.Keys; int(id) < len(keys) {
		return keys[id]
	}
	return g.diff.NewKeys[int(id)-len(g.base.Keys)]
}

// Kind returns a node's kind.
func (g *Graph) Kind(id ID) link.Kind { return g.Key(id).Kind() }

// Find returns the node that has a key.
func (g *Graph) Find(key link.Key) (ID, bool) {
	if id, ok := g.base.Find(key); ok {
		return id, true
	}
	id, ok := g.newIDs[key]
	return id, ok
}

// Edges returns about how many edges there are.
func (g *Graph) Edges() int { return g.base.Edges() + 16*len(g.diff.Nodes) }

// Out returns what a node depends on, in no set order.
func (g *Graph) Out(id ID) []ID { return g.AppendOut(make([]ID, 0, g.CountOut(id)), id) }

// In returns what depends on a node, in no set order. It may hold Name nodes
// that nothing demands any more.
func (g *Graph) In(id ID) []ID { return g.AppendIn(make([]ID, 0, g.CountIn(id)), id) }

// AppendOut appends what Out returns. A walk over many nodes can use one list for all.
func (g *Graph) AppendOut(list []ID, id ID) []ID {
	if g.patched.Has(id) {
		return append(list, g.diff.Nodes[id].Out...)
	}
	return g.base.AppendOut(list, id)
}

// AppendIn appends what In returns.
func (g *Graph) AppendIn(list []ID, id ID) []ID {
	if g.patched.Has(id) {
		return append(list, g.diff.Nodes[id].In...)
	}
	return g.base.AppendIn(list, id)
}

// AppendInExcept is AppendIn without the nodes of a set, which must have room for all.
func (g *Graph) AppendInExcept(list []ID, id ID, except Set) []ID {
	if !g.patched.Has(id) {
		return g.base.AppendInExcept(list, id, except)
	}
	for _, from := range g.diff.Nodes[id].In {
		if !except.Has(from) {
			list = append(list, from)
		}
	}
	return list
}

// AnyIn reports whether any of what In returns fits.
func (g *Graph) AnyIn(id ID, fits func(ID) bool) bool {
	if g.patched.Has(id) {
		return slices.ContainsFunc(g.diff.Nodes[id].In, fits)
	}
	return g.base.AnyIn(id, fits)
}

// CountOut counts what Out returns.
func (g *Graph) CountOut(id ID) int {
	if g.patched.Has(id) {
		return len(g.diff.Nodes[id].Out)
	}
	return g.base.CountOut(id)
}

// CountIn counts what In returns.
func (g *Graph) CountIn(id ID) int {
	if g.patched.Has(id) {
		return len(g.diff.Nodes[id].In)
	}
	return g.base.CountIn(id)
}

// Owner returns the file that a node belongs to, or store.NoFile.
func (g *Graph) Owner(id ID) FileID {
	if g.patched.Has(id) {
		return g.diff.Nodes[id].Owner
	}
	return g.base.Owner(id)
}

// Label returns a symbol's name, a test's title or a Name's path.
func (g *Graph) Label(id ID) string {
	if g.patched.Has(id) {
		return g.diff.Nodes[id].Label
	}
	return g.base.Label(id)
}

// Labels returns a Label for many nodes in their order. Each result is valid until the next call.
func (g *Graph) Labels() func(ID) []byte {
	reader := g.base.LabelReader()
	return func(id ID) []byte {
		if g.patched.Has(id) {
			return []byte(g.diff.Nodes[id].Label)
		}
		return reader.Read(id)
	}
}

// Tests returns the test nodes, by their files' paths and then by their labels.
func (g *Graph) Tests() []ID {
	stored := g.base.Tests()
	stored = slices.DeleteFunc(stored, func(id ID) bool { return g.patched.Has(id) && g.diff.Nodes[id].Owner != g.base.Owner(id) })
	var added []ID
	for id, p := range g.diff.Nodes {
		if p.Owner != store.NoFile && g.Kind(id) == link.Test && p.Owner != g.base.Owner(id) {
			added = append(added, id)
		}
	}
	if len(added) == 0 {
		return stored
	}
	order := func(a, b ID) int {
		if fileA, fileB := g.Owner(a), g.Owner(b); fileA != fileB {
			return strings.Compare(g.Path(fileA), g.Path(fileB))
		}
		return strings.Compare(g.Label(a), g.Label(b))
	}
	slices.SortFunc(added, order)
	tests := make([]ID, 0, len(stored)+len(added))
	for _, id := range added {
		at, _ := slices.BinarySearchFunc(stored, id, order)
		tests, stored = append(append(tests, stored[:at]...), id), stored[at:]
	}
	return append(tests, stored...)
}

// Files returns a bound on the FileIDs.
func (g *Graph) Files() FileID { return FileID(g.base.Files() + len(g.newFiles)) }

// File returns a file's record. That of a deleted file is empty.
func (g *Graph) File(id FileID) store.File {
	if record, ok := g.diff.Records[id]; ok {
		return record
	}
	return g.base.File(id)
}

// Owners returns the files that some nodes belong to.
func (g *Graph) Owners(nodes Set) (files Set) {
	// The nodes of a stored file lie together, so one of them tells of all up to end.
	end := ID(0)
	for word, rest := range nodes {
		for ; rest != 0; rest &= rest - 1 {
			id := ID(64*word + bits.TrailingZeros64(rest))
			if id < end && !g.patched.Has(id) {
				continue
			}
			if owner := g.Owner(id); owner != store.NoFile {
				if files.Add(ID(owner)); !g.patched.Has(id) {
					_, end = g.base.Nodes(owner)
				}
			}
		}
	}
	return files
}

// Places yields the places of a set of files. Some may repeat.
func (g *Graph) Places(files Set) iter.Seq[store.Place] {
	return func(yield func(store.Place) bool) {
		var seen Set
		for id := range g.Files() {
			if !files.Has(ID(id)) {
				continue
			}
			if _, differs := g.diff.Records[id]; (differs || seen.Add(ID(g.base.PlaceNumber(id)))) && !yield(g.File(id).Place) {
				return
			}
		}
	}
}

// Flags returns the flags of a file's record.
func (g *Graph) Flags(id FileID) store.Flags {
	if record, ok := g.diff.Records[id]; ok {
		return record.Flags
	}
	return g.base.Flags(id)
}

// Stored returns a file's facts in the form of package codec, or "" if it is not claimed.
func (g *Graph) Stored(id FileID) string {
	if facts, ok := g.diff.Facts[id]; ok {
		return facts
	}
	return g.base.Facts(id)
}

// Front returns the part of Stored that holds no symbols, which is read far sooner.
func (g *Graph) Front(id FileID) string {
	if facts, ok := g.diff.Facts[id]; ok {
		return facts
	}
	return g.base.Front(id)
}

// Path returns a file's path.
func (g *Graph) Path(id FileID) string {
	if int(id) < g.base.Files() {
		return g.base.Path(id)
	}
	return g.diff.NewPaths[int(id)-g.base.Files()]
}

// FindFile returns the file at a path.
func (g *Graph) FindFile(path string) (FileID, bool) {
	id, ok := g.numberOf(path)
	record, differs := g.diff.Records[id]
	return id, ok && (!differs || record.Path != "")
}

// numberOf also finds a file that has been deleted.
func (g *Graph) numberOf(path string) (FileID, bool) {
	if id, ok := g.base.FindFile(path); ok {
		return id, true
	}
	id, ok := g.newFiles[path]
	return id, ok
}

// paths returns those of all files, sorted, and those of the links.
func (g *Graph) paths() (paths []string, links map[string]bool) {
	paths, links = bulk.Make[string](g.base.Files()), map[string]bool{}
	for id := range FileID(len(paths)) {
		if paths[id] = g.base.Path(id); g.base.Flags(id)&store.Link != 0 {
			links[paths[id]] = true
		}
	}
	present := map[string]bool{}
	for id, record := range g.diff.Records {
		path := g.Path(id)
		if record.Path == "" || int(id) >= len(paths) {
			present[path] = record.Path != ""
		}
		if delete(links, path); record.Flags&store.Link != 0 {
			links[path] = true
		}
	}
	return withPaths(paths, present), links
}

// Nodes returns the nodes that belong to a file.
func (g *Graph) Nodes(file FileID) []ID { return g.appendNodes(nil, file) }

func (g *Graph) appendNodes(list []ID, file FileID) []ID {
	if ids, ok := g.diff.Members[file]; ok || int(file) >= g.base.Files() {
		return append(list, ids...)
	}
	first, end := g.base.Nodes(file)
	list = slices.Grow(list, int(end-first))
	for id := first; id < end; id++ {
		list = append(list, id)
	}
	return list
}
