package index

import (
	"slices"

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

	// Nodes and files that the snapshot lacks are numbered after its own.
	newKeys  []link.Key
	newIDs   map[link.Key]ID
	newFiles map[string]FileID

	// patched marks the nodes that have an entry in patches.
	patched Set
	patches map[ID]*patch
	// files and nodes hold what differs of each file. A deleted file has no path.
	files map[FileID]store.File
	nodes map[FileID][]ID
}

type patch struct {
	out, in []ID
	owner   FileID
	label   string
}

func newGraph(base *store.Snapshot) *Graph {
	return &Graph{
		base: base, newIDs: map[link.Key]ID{}, newFiles: map[string]FileID{},
		patches: map[ID]*patch{}, files: map[FileID]store.File{}, nodes: map[FileID][]ID{},
	}
}

// Len returns a bound on the IDs.
func (g *Graph) Len() int { return len(g.base.Keys) + len(g.newKeys) }

// Key returns a node's key.
func (g *Graph) Key(id ID) link.Key {
	if keys := g.base.Keys; int(id) < len(keys) {
		return keys[id]
	}
	return g.newKeys[int(id)-len(g.base.Keys)]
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

// Out returns what a node depends on, in no set order.
func (g *Graph) Out(id ID) []ID {
	if g.patched.Has(id) {
		return g.patches[id].out
	}
	return g.base.Out(id)
}

// In returns what depends on a node, in no set order. It may hold Name nodes
// that nothing demands any more.
func (g *Graph) In(id ID) []ID {
	if g.patched.Has(id) {
		return g.patches[id].in
	}
	return g.base.In(id)
}

// Owner returns the file that a node belongs to, or store.NoFile.
func (g *Graph) Owner(id ID) FileID {
	if g.patched.Has(id) {
		return g.patches[id].owner
	}
	return g.base.Owner(id)
}

// Label returns a symbol's name, a test's title or a Name's path.
func (g *Graph) Label(id ID) string {
	if g.patched.Has(id) {
		return g.patches[id].label
	}
	return g.base.Label(id)
}

// Tests returns the test nodes, in no set order.
func (g *Graph) Tests() []ID {
	tests := make([]ID, 0, len(g.base.Tests))
	for _, id := range g.base.Tests {
		if !g.patched.Has(id) {
			tests = append(tests, id)
		}
	}
	for id, p := range g.patches {
		if p.owner != store.NoFile && g.Kind(id) == link.Test {
			tests = append(tests, id)
		}
	}
	return tests
}

// Files returns a bound on the FileIDs.
func (g *Graph) Files() FileID { return FileID(g.base.Files() + len(g.newFiles)) }

// File returns a file's record. That of a deleted file is empty.
func (g *Graph) File(id FileID) store.File {
	if record, ok := g.files[id]; ok {
		return record
	}
	return g.base.File(id)
}

// Path returns a file's path.
func (g *Graph) Path(id FileID) string {
	if int(id) < g.base.Files() {
		return g.base.Path(id)
	}
	return g.files[id].Path
}

// FindFile returns the file at a path.
func (g *Graph) FindFile(path string) (FileID, bool) {
	if id, ok := g.base.FindFile(path); ok {
		record, differs := g.files[id]
		return id, !differs || record.Path != ""
	}
	id, ok := g.newFiles[path]
	return id, ok
}

// Nodes returns the nodes that belong to a file.
func (g *Graph) Nodes(file FileID) []ID {
	if ids, ok := g.nodes[file]; ok || int(file) >= g.base.Files() {
		return slices.Clip(ids)
	}
	first, end := g.base.Nodes(file)
	ids := make([]ID, end-first)
	for i := range ids {
		ids[i] = first + ID(i)
	}
	return ids
}

// A Set holds IDs. The zero Set is empty.
type Set []uint64

// Has reports whether the set holds id.
func (s Set) Has(id ID) bool { return int(id/64) < len(s) && s[id/64]&(1<<(id%64)) != 0 }

// Add adds id, and reports whether it is new.
func (s *Set) Add(id ID) bool {
	if word := int(id / 64); word >= len(*s) {
		*s = append(*s, make(Set, word+1-len(*s))...)
	}
	old := (*s)[id/64]
	(*s)[id/64] |= 1 << (id % 64)
	return old != (*s)[id/64]
}
