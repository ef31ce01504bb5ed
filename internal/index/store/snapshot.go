// Package store is the snapshot of an index: packed arrays that are used in
// place, whether they were just built or are mapped from a file. Only texts are
// compressed, and only those that are read get unpacked.
package store

import (
	"math/bits"
	"sort"
	"strings"

	"winnow/internal/index/link"
)

// An ID is a node's position in the arrays.
type ID uint32

// A FileID is a file's position in the order of paths.
type FileID int32

// NoFile is the owner of a node that belongs to no file.
const NoFile FileID = -1

// A File is what the snapshot knows of one path, beside its facts.
type File struct {
	Path string
	Place
	Sums
	Flags Flags
}

// A Place is the part of a file's placement that many files have in common.
type Place struct {
	// Runner, Dir and Config are from the file's suite, if it has one.
	Project, Unit, Runner, Dir, Config string
	// Constraint is from its head.
	Constraint string
}

// Sums holds a file's hashes.
type Sums struct {
	// Content covers the bytes, of a claimed file or an Input.
	Content uint64
	// Placement and Outline are from package link.
	Placement, Outline uint64
}

// Flags describe a File.
type Flags uint32

// The flags.
const (
	// Link marks a symbolic link.
	Link Flags = 1 << iota
	// Input marks a file that a resolver read.
	Input
	// Suite marks a file that a runner collects, and OnlyTests one of those that holds no other code.
	Suite
	OnlyTests
	// Claimed marks a file that has facts. Broken and Constrained repeat their flags.
	Claimed
	Broken
	Constrained
	// Cgo marks a Go file that imports "C", which some builds leave out too.
	Cgo
)

// The sections of a snapshot.
const (
	stateText = iota
	pathText
	pathEnds
	placeText
	placeEnds
	filePlaces
	fileSums
	fileFlags
	firstNodes
	nodeKeys
	keySlots
	testNodes
	runOwners
	labelStarts
	outEdges
	inEdges      = outEdges + adjacencySections
	labelBlocks  = inEdges + adjacencySections
	frontShelf   = labelBlocks + blockSections
	backShelf    = frontShelf + shelfSections
	sectionCount = backShelf + shelfSections
)

// ownerRun is the number of nodes for which one owner is stored. That of the others is sought from there.
const ownerRun = 32

// A Snapshot is the facts and the graph of one state of a work tree. It is
// immutable, and safe for concurrent use.
type Snapshot struct {
	// Commit is the commit that was checked out, if any.
	Commit string
	// Dirty lists the paths that may have differed from Commit.
	Dirty []string
	// Keys has an entry for each node. Those that belong to files come first,
	// in the order of their files.
	Keys []link.Key

	sections [sectionCount][]byte
	// checksum is set once it is stored.
	checksum                                       uint64
	owned                                          ID
	sums                                           []Sums
	pathEnds, placeEnds, places, flags, firstNodes packed
	slots, tests, owners, labelStarts              packed
	out, in                                        adjacency
	labels                                         blocks
	front, back                                    shelf
	release                                        func() error
}

func snapshotOf(sections [sectionCount][]byte) *Snapshot {
	array := func(section int) packed { return packedOf(sections[section]) }
	state := strings.Split(string(sections[stateText]), "\x00")
	s := &Snapshot{
		Commit: state[0], Dirty: state[1:], Keys: cast[link.Key](sections[nodeKeys]), sections: sections, sums: cast[Sums](sections[fileSums]),
		pathEnds: array(pathEnds), placeEnds: array(placeEnds), places: array(filePlaces), flags: array(fileFlags), firstNodes: array(firstNodes),
		slots: array(keySlots), tests: array(testNodes), owners: array(runOwners), labelStarts: array(labelStarts),
		out: adjacencyOf(sections[outEdges:]), in: adjacencyOf(sections[inEdges:]),
		labels: blocksOf(sections[labelBlocks:]), front: shelfOf(sections[frontShelf:]), back: shelfOf(sections[backShelf:]),
	}
	s.owned = ID(s.firstNodes.at(s.Files()))
	return s
}

// firstSlot returns where the search for a key starts in a table of any size.
func firstSlot(key link.Key, slots int) int {
	// The product spreads keys that differ only in their kind.
	at, _ := bits.Mul64(uint64(key)*0x9E3779B97F4A7C15, uint64(slots))
	return int(at)
}

// Find returns the node that has a key. The slots hold IDs plus one, by open addressing.
func (s *Snapshot) Find(key link.Key) (ID, bool) {
	for at := firstSlot(key, s.slots.length); ; {
		if id := ID(s.slots.at(at)); id == 0 || s.Keys[id-1] == key {
			return id - 1, id != 0
		}
		if at++; at == s.slots.length {
			at = 0
		}
	}
}

// AppendOut appends what a node depends on.
func (s *Snapshot) AppendOut(list []ID, id ID) []ID { return s.out.appendTo(list, id) }

// AppendIn appends what depends on a node.
func (s *Snapshot) AppendIn(list []ID, id ID) []ID { return s.in.appendTo(list, id) }

// AppendInExcept is AppendIn without some nodes. Except has a bit for every node.
func (s *Snapshot) AppendInExcept(list []ID, id ID, except []uint64) []ID {
	first, end := s.in.span(id)
	return s.in.ends.appendRangeExcept(list, first, end, except)
}

// AnyIn reports whether something that depends on a node fits. It reads no further than it must.
func (s *Snapshot) AnyIn(id ID, fits func(ID) bool) bool {
	for at, end := s.in.span(id); at < end; at++ {
		if fits(ID(s.in.ends.at(int(at)))) {
			return true
		}
	}
	return false
}

// CountOut counts what a node depends on.
func (s *Snapshot) CountOut(id ID) int { return s.out.count(id) }

// CountIn counts what depends on a node.
func (s *Snapshot) CountIn(id ID) int { return s.in.count(id) }

// Edges counts the edges.
func (s *Snapshot) Edges() int { return s.out.ends.length }

// Tests returns the nodes of kind Test, by their files' paths and then by their labels.
func (s *Snapshot) Tests() []ID {
	return s.tests.appendRange(make([]ID, 0, s.tests.length), 0, uint32(s.tests.length))
}

// Owner returns the file that a node belongs to.
func (s *Snapshot) Owner(id ID) FileID {
	if id >= s.owned {
		return NoFile
	}
	first, last := int(s.owners.at(int(id/ownerRun))), int(s.owners.at(int(id/ownerRun)+1))
	for first < last {
		if middle := (first + last + 1) / 2; ID(s.firstNodes.at(middle)) <= id {
			first = middle
		} else {
			last = middle - 1
		}
	}
	return FileID(first)
}

// Size returns about how many bytes it takes.
func (s *Snapshot) Size() (size int) {
	for _, section := range s.sections {
		size += len(section)
	}
	return size
}

// Files counts the files.
func (s *Snapshot) Files() int { return len(s.sums) }

// Path returns a file's path.
func (s *Snapshot) Path(id FileID) string {
	return view(s.sections[pathText][s.pathEnds.at(int(id)):s.pathEnds.at(int(id)+1)])
}

// Flags returns a file's flags.
func (s *Snapshot) Flags(id FileID) Flags { return Flags(s.flags.at(int(id))) }

// File returns a file's record.
func (s *Snapshot) File(id FileID) File {
	f := File{Path: s.Path(id), Sums: s.sums[id], Flags: s.Flags(id)}
	fields := f.fields()
	first := s.PlaceNumber(id) * len(fields)
	for i, field := range fields {
		*field = view(s.sections[placeText][s.placeEnds.at(first+i):s.placeEnds.at(first+i+1)])
	}
	return f
}

// PlaceNumber is the same for the files that have the same Place, and below Files.
func (s *Snapshot) PlaceNumber(id FileID) int { return int(s.places.at(int(id))) }

func (p *Place) fields() [6]*string {
	return [...]*string{&p.Project, &p.Unit, &p.Runner, &p.Dir, &p.Config, &p.Constraint}
}

// Front returns the first part of a file's facts, as package codec splits them.
func (s *Snapshot) Front(id FileID) string { return s.front.of(id) }

// Facts returns a file's facts in the form of package codec, or "" if it is not Claimed.
func (s *Snapshot) Facts(id FileID) string { return s.front.of(id) + s.back.of(id) }

// FindFile returns the file that has a path.
func (s *Snapshot) FindFile(path string) (FileID, bool) {
	at := sort.Search(s.Files(), func(i int) bool { return s.Path(FileID(i)) >= path })
	return FileID(at), at < s.Files() && s.Path(FileID(at)) == path
}

// Nodes returns the range of the nodes that belong to a file.
func (s *Snapshot) Nodes(id FileID) (first, end ID) {
	return ID(s.firstNodes.at(int(id))), ID(s.firstNodes.at(int(id) + 1))
}

// Close releases a mapped snapshot. No string or slice that came from it may
// be used afterwards.
func (s *Snapshot) Close() error {
	if s.release == nil {
		return nil
	}
	return s.release()
}
