package store

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"winnow/internal/bulk"
	"winnow/internal/index/link"
	"winnow/internal/lang/codec"
	"winnow/internal/parallel"
)

// ErrTooLarge reports facts that do not fit the format.
var ErrTooLarge = errors.New("the index would be larger than 4 GB")

// A Graph is what a snapshot is packed from, under IDs of its own. Its methods are called concurrently.
type Graph interface {
	// Len is a bound on the IDs, and Edges about the number of edges.
	Len() int
	Edges() int
	Key(ID) link.Key
	AppendOut([]ID, ID) []ID
	AppendIn([]ID, ID) []ID
	CountOut(ID) int
	CountIn(ID) int
	// Labels returns a function for one goroutine, whose result is valid until its next call.
	Labels() func(ID) []byte
}

// An Entry is a file of a new snapshot.
type Entry struct {
	File
	// Nodes lists the nodes that belong to it.
	Nodes []ID
	// Facts is in the form of package codec. If Kept is set, the facts are instead those of Old.
	Facts string
	Kept  bool
	Old   FileID
}

// Contents is all that goes into a snapshot.
type Contents struct {
	Commit string
	Dirty  []string
	// Files is sorted by path.
	Files []Entry
	// Graph may have nodes with no file and no edge, which are left out.
	Graph Graph
	// Old has the facts that are kept, and may be nil if none is.
	Old *Snapshot
}

// A layout gives each node of a Graph its place in a snapshot.
type layout struct {
	Contents
	sections [sectionCount][]byte
	// order lists the Graph's IDs by their new ones, and numbers gives each its new one plus one.
	order, numbers []ID
	owned          int
}

// Pack makes a snapshot. It refers to nothing that it is given.
func Pack(contents Contents) (*Snapshot, error) {
	l := &layout{Contents: contents}
	old := cmp.Or(contents.Old, &Snapshot{})
	parallel.Do(
		func() {
			l.numberOwned()
			l.numberShared()
		},
		func() {
			l.packFiles()
			copy(l.sections[frontShelf:], packShelf(l.Files, &old.front, func(entry *Entry) string { return codec.Front(entry.Facts) }))
			copy(l.sections[backShelf:], packShelf(l.Files, &old.back, func(entry *Entry) string { return entry.Facts[len(codec.Front(entry.Facts)):] }))
		},
	)
	parallel.Do(func() { l.packEdges(outEdges, l.Graph.AppendOut) }, func() { l.packEdges(inEdges, l.Graph.AppendIn) }, l.packKeys, l.packLabels)
	if l.Graph.Edges() > math.MaxUint32/2 || slices.ContainsFunc(l.sections[:], func(section []byte) bool { return len(section) > math.MaxUint32 }) {
		return nil, ErrTooLarge
	}
	return snapshotOf(l.sections), nil
}

func (l *layout) number(id ID) {
	l.numbers[id], l.order = ID(len(l.order))+1, append(l.order, id)
}

// numberOwned numbers each file's nodes in their order, but for its tests, which take their places by label.
func (l *layout) numberOwned() {
	l.numbers, l.order = bulk.Make[ID](l.Graph.Len()), bulk.Make[ID](l.Graph.Len())[:0]
	type test struct {
		id    ID
		label string
	}
	var tests []test
	var places, owners []ID
	firsts, labelOf := make([]ID, 0, len(l.Files)+1), l.Graph.Labels()
	for file := range l.Files {
		firsts, tests = append(firsts, ID(len(l.order))), tests[:0]
		for _, id := range l.Files[file].Nodes {
			if l.numbers[id] != 0 {
				continue
			}
			if len(l.order)%ownerRun == 0 {
				owners = append(owners, ID(file))
			}
			if l.Graph.Key(id).Kind() == link.Test {
				places, tests = append(places, ID(len(l.order))), append(tests, test{id, string(labelOf(id))})
			}
			l.number(id)
		}
		slices.SortStableFunc(tests, func(a, b test) int { return strings.Compare(a.label, b.label) })
		for i, at := range places[len(places)-len(tests):] {
			l.order[at], l.numbers[tests[i].id] = tests[i].id, at+1
		}
	}
	l.owned = len(l.order)
	l.sections[firstNodes], l.sections[testNodes] = pack(append(firsts, ID(l.owned))), pack(places)
	l.sections[runOwners] = pack(append(owners, ID(max(1, len(l.Files))-1)))
}

// numberShared numbers the nodes of no file. They keep their order, in which those of one folder lie together.
func (l *layout) numberShared() {
	for id := range ID(len(l.numbers)) {
		if l.numbers[id] == 0 && (l.Graph.CountOut(id) > 0 || l.Graph.CountIn(id) > 0) {
			l.number(id)
		}
	}
}

func (l *layout) packFiles() {
	var paths, texts []byte
	ends, textEnds := make([]uint32, 1, len(l.Files)+1), []uint32{0}
	places, flags, sums := make([]uint32, len(l.Files)), make([]Flags, len(l.Files)), make([]Sums, len(l.Files))
	known := map[Place]uint32{}
	for i := range l.Files {
		f := &l.Files[i]
		paths, flags[i], sums[i] = append(paths, f.Path...), f.Flags, f.Sums
		ends = append(ends, uint32(len(paths)))
		place, ok := known[f.Place]
		if !ok {
			place = uint32(len(known))
			known[f.Place] = place
			for _, field := range f.fields() {
				texts = append(texts, *field...)
				textEnds = append(textEnds, uint32(len(texts)))
			}
		}
		places[i] = place
	}
	s := &l.sections
	s[stateText] = []byte(strings.Join(append([]string{l.Commit}, l.Dirty...), "\x00"))
	s[pathText], s[pathEnds], s[placeText], s[placeEnds] = paths, pack(ends), texts, pack(textEnds)
	s[filePlaces], s[fileFlags], s[fileSums] = pack(places), pack(flags), bytesOf(sums)
}

// packEdges fills the sections of an adjacency.
func (l *layout) packEdges(section int, appendEdges func([]ID, ID) []ID) {
	starts, ends := bulk.Make[uint32](len(l.order)+1), newPacker(l.Graph.Edges(), uint32(len(l.order)))
	var edges []ID
	for at, id := range l.order {
		edges = appendEdges(edges[:0], id)
		for _, end := range edges {
			ends.add(uint32(l.numbers[end] - 1))
		}
		starts[at+1] = uint32(ends.length)
	}
	copy(l.sections[section:], packAdjacency(starts, ends.bytes()))
}

func (l *layout) packKeys() {
	keys, slots := bulk.Make[link.Key](len(l.order)), bulk.Make[ID](len(l.order)*4/3+1)
	for at, id := range l.order {
		keys[at] = l.Graph.Key(id)
	}
	for id, key := range keys {
		at := firstSlot(key, len(slots))
		for slots[at] != 0 {
			if at++; at == len(slots) {
				at = 0
			}
		}
		slots[at] = ID(id + 1)
	}
	l.sections[nodeKeys], l.sections[keySlots] = bytesOf(keys), pack(slots)
}

func (l *layout) packLabels() {
	w, labelOf := labelWriter{}, l.Graph.Labels()
	for _, id := range l.order[:l.owned] {
		w.add(labelOf(id))
	}
	w.endBlock()
	l.sections[labelStarts] = pack(w.starts)
	copy(l.sections[labelBlocks:], packBlocks(w.blocks, w.sizes))
}
