package store

import "encoding/binary"

// Neighbouring nodes have labels that start alike: the methods of a type, the tests
// of a suite. So each label is stored as what it adds to the start of the last one
// that was not empty. One in every labelRun is whole, and a reader starts there.
const labelRun = 16

// A block has the labels of labelBlock nodes. It is compressed only if they take more
// than wordyLabel bytes each, as the titles of tests do. Names would gain too little
// for the time that it takes to explain a selection.
const (
	labelBlock = 64 * labelRun
	wordyLabel = 16
)

// An entry is the length of the rest plus one, the length of the shared start, and
// the rest. That of an empty label is a zero.
type labelWriter struct {
	data, last    []byte
	starts, sizes []uint32
	blocks        [][]byte
	count         int
}

func (w *labelWriter) endBlock() {
	block := w.data
	if w.data = make([]byte, 0, len(block)); len(block) > wordyLabel*((w.count-1)%labelBlock+1) {
		w.blocks = append(w.blocks, compress(block))
	} else {
		w.blocks = append(w.blocks, block)
	}
	w.sizes = append(w.sizes, uint32(len(block)))
}

func (w *labelWriter) add(label []byte) {
	if w.count%labelBlock == 0 && w.count > 0 {
		w.endBlock()
	}
	if w.count%labelRun == 0 {
		w.starts, w.last = append(w.starts, uint32(len(w.data))), w.last[:0]
	}
	if w.count++; len(label) == 0 {
		w.data = append(w.data, 0)
		return
	}
	shared := 0
	for most := min(len(label), len(w.last)); shared < most && label[shared] == w.last[shared]; {
		shared++
	}
	w.data = binary.AppendUvarint(binary.AppendUvarint(w.data, uint64(len(label)-shared+1)), uint64(shared))
	w.data, w.last = append(w.data, label[shared:]...), append(w.last[:shared], label[shared:]...)
}

// A LabelReader reads labels, and is fastest in the order of their nodes. It is for one goroutine.
type LabelReader struct {
	s *Snapshot
	// rest starts with the entry of next.
	next       ID
	rest, last []byte
}

// LabelReader returns a new reader.
func (s *Snapshot) LabelReader() LabelReader { return LabelReader{s: s} }

// Read returns a node's label, which is valid until the next call.
func (r *LabelReader) Read(id ID) (label []byte) {
	if id >= r.s.owned {
		return nil
	}
	if r.next%labelRun == 0 || id < r.next || id/labelRun != r.next/labelRun {
		r.next, r.rest = id-id%labelRun, r.s.runOf(id)
	}
	label, r.rest, r.last = readLabels(r.rest, r.last, id-r.next+1)
	r.next = id + 1
	return label
}

// runOf returns the entries from the whole label that comes last before a node's.
func (s *Snapshot) runOf(id ID) []byte {
	return s.labels.text(int(id / labelBlock))[s.labelStarts.at(int(id/labelRun)):]
}

// readLabels returns the label of the last of some entries, what follows them, and the last label that was not empty.
func readLabels(entries, last []byte, count ID) (label, rest, _ []byte) {
	number := func() int {
		n, size := uint64(entries[0]), 1
		if n >= 0x80 {
			n, size = binary.Uvarint(entries)
		}
		entries = entries[size:]
		return int(n)
	}
	for range count {
		length := number()
		if label = nil; length > 0 {
			shared := number()
			last, entries = append(last[:shared], entries[:length-1]...), entries[length-1:]
			label = last
		}
	}
	return label, entries, last
}

// Label returns a node's label.
func (s *Snapshot) Label(id ID) string {
	if id >= s.owned {
		return ""
	}
	var room [128]byte
	label, _, _ := readLabels(s.runOf(id), room[:0], id%labelRun+1)
	return string(label)
}
