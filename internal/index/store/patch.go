package store

import (
	"encoding/binary"
	"maps"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	"winnow/internal/index/link"
	"winnow/internal/storage"
)

// A Patch is what differs between a snapshot and a later state. It is stored beside the
// snapshot, since writing all of a large one takes far longer than following a few edits.
type Patch struct {
	// Commit and Dirty stand in for the snapshot's.
	Commit string
	Dirty  []string
	// NewKeys and NewPaths are of the nodes and files that are numbered after the snapshot's.
	NewKeys  []link.Key
	NewPaths []string
	Nodes    map[ID]*Node
	// Records, Facts and Members hold what differs of each file. The record of a deleted one is empty.
	Records map[FileID]File
	Facts   map[FileID]string
	Members map[FileID][]ID
}

// A Node is all that is known of one, but for its key.
type Node struct {
	Out, In []ID
	Owner   FileID
	Label   string
}

// NewPatch returns a patch in which nothing differs.
func (s *Snapshot) NewPatch() Patch {
	return Patch{Commit: s.Commit, Dirty: s.Dirty, Nodes: map[ID]*Node{}, Records: map[FileID]File{}, Facts: map[FileID]string{}, Members: map[FileID][]ID{}}
}

// Clone returns a patch that can be changed by itself, but for the Nodes that it already has.
func (p Patch) Clone() Patch {
	p.NewKeys, p.NewPaths = slices.Clip(p.NewKeys), slices.Clip(p.NewPaths)
	p.Nodes, p.Records, p.Facts, p.Members = maps.Clone(p.Nodes), maps.Clone(p.Records), maps.Clone(p.Facts), maps.Clone(p.Members)
	for file, members := range p.Members {
		p.Members[file] = slices.Clip(members)
	}
	return p
}

// The file is a checksum and then words, in the machine's byte order. A list or a text is its
// size in bytes, and its bytes padded to a word. The checksum is seeded with the snapshot's
// and with the build, so the patch of any other counts as damaged.

func patchPath(snapshot string) string { return filepath.Join(filepath.Dir(snapshot), storage.Patch) }

type patchWriter []byte

func (w *patchWriter) word(n uint32) { *w = binary.NativeEndian.AppendUint32(*w, n) }

func (w *patchWriter) long(n uint64) { *w = binary.NativeEndian.AppendUint64(*w, n) }

func (w *patchWriter) text(s string) {
	w.word(uint32(len(s)))
	*w = append(append(*w, s...), "\x00\x00\x00"[:-len(s)&3]...)
}

func (w *patchWriter) ids(list []ID) { w.text(view(bytesOf(list))) }

func writeList[T any](w *patchWriter, list []T, write func(T)) {
	w.word(uint32(len(list)))
	for _, item := range list {
		write(item)
	}
}

func writeMap[K ID | FileID, V any](w *patchWriter, m map[K]V, write func(V)) {
	writeList(w, slices.Sorted(maps.Keys(m)), func(key K) {
		w.word(uint32(key))
		write(m[key])
	})
}

// EncodePatch returns the stored form of a patch to the snapshot.
func (s *Snapshot) EncodePatch(p *Patch) []byte {
	w := new(make(patchWriter, 8, 64<<10))
	w.text(p.Commit)
	writeList(w, p.Dirty, w.text)
	writeList(w, p.NewKeys, func(key link.Key) { w.long(uint64(key)) })
	writeList(w, p.NewPaths, w.text)
	writeMap(w, p.Nodes, func(n *Node) {
		w.ids(n.Out)
		w.ids(n.In)
		w.word(uint32(n.Owner))
		w.text(n.Label)
	})
	writeMap(w, p.Records, func(f File) {
		w.text(f.Path)
		for _, field := range f.fields() {
			w.text(*field)
		}
		w.long(f.Content)
		w.long(f.Placement)
		w.long(f.Outline)
		w.word(uint32(f.Flags))
	})
	writeMap(w, p.Facts, w.text)
	writeMap(w, p.Members, w.ids)
	binary.NativeEndian.PutUint64(*w, xxh3.HashSeed((*w)[8:], s.checksum^buildID()))
	return *w
}

// WritePatch stores what EncodePatch gave beside the snapshot at path, as Write would.
func WritePatch(path string, encoded []byte) error { return replaceWith(patchPath(path), encoded) }

// A patchReader consumes what the checksum vouches for. Its results share the bytes.
type patchReader []byte

func (r *patchReader) take(size int) (data []byte) {
	data, *r = (*r)[:size], (*r)[(size+3)&^3:]
	return data
}

func (r *patchReader) word() uint32 { return binary.NativeEndian.Uint32(r.take(4)) }
func (r *patchReader) long() uint64 { return binary.NativeEndian.Uint64(r.take(8)) }
func (r *patchReader) text() string { return view(r.take(int(r.word()))) }
func (r *patchReader) ids() []ID    { return cast[ID](r.take(int(r.word()))) }

func readList[T any](r *patchReader, read func() T) []T {
	list := make([]T, r.word())
	for i := range list {
		list[i] = read()
	}
	return list
}

func readMap[K ID | FileID, V any](r *patchReader, read func() V) map[K]V {
	count := r.word()
	m := make(map[K]V, count)
	for range count {
		key := K(r.word())
		m[key] = read()
	}
	return m
}

// ReadPatch returns the patch beside the snapshot at path. If there is none, or it is damaged or for
// another snapshot, nothing differs in the result: the snapshot alone is as true a state as any.
func (s *Snapshot) ReadPatch(path string) Patch {
	data := readBeside(patchPath(path))
	if len(data) <= 8 || binary.NativeEndian.Uint64(data) != xxh3.HashSeed(data[8:], s.checksum^buildID()) {
		return s.NewPatch()
	}
	r := new(patchReader(data[8:]))
	var p Patch
	p.Commit, p.Dirty = r.text(), readList(r, r.text)
	p.NewKeys, p.NewPaths = readList(r, func() link.Key { return link.Key(r.long()) }), readList(r, r.text)
	p.Nodes = readMap[ID](r, func() *Node { return &Node{r.ids(), r.ids(), FileID(r.word()), r.text()} })
	p.Records = readMap[FileID](r, func() File {
		f := File{Path: r.text()}
		for _, field := range f.fields() {
			*field = r.text()
		}
		f.Sums, f.Flags = Sums{r.long(), r.long(), r.long()}, Flags(r.word())
		return f
	})
	p.Facts, p.Members = readMap[FileID](r, r.text), readMap[FileID](r, r.ids)
	return p
}
