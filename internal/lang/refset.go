package lang

import (
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
)

// A refSet holds the references of a file's symbols. It is asked about every name in the
// file, and a map would hash each field of its key apart.
type refSet struct {
	// slots holds places in refs plus one, by open addressing.
	slots []int32
	refs  []symbolRef
}

type symbolRef struct {
	Ref
	symbol int32
	hash   uint32
}

var refSets = sync.Pool{New: func() any { return new(refSet) }}

func (s *refSet) release() {
	clear(s.refs)
	s.slots, s.refs = s.slots[:0], s.refs[:0]
	refSets.Put(s)
}

// add reports whether the reference is new.
func (s *refSet) add(symbol int32, ref Ref) bool {
	if 2*len(s.refs) >= len(s.slots) {
		s.grow()
	}
	numbers := uint64(symbol)<<32 ^ uint64(ref.Index)<<8 ^ uint64(ref.Via)<<20 ^ uint64(ref.Kind)<<4 ^ uint64(ref.Use)
	entry := symbolRef{ref, symbol, uint32((xxh3.HashString(ref.Name) ^ numbers) * 0x9E3779B97F4A7C15 >> 32)}
	slot := s.find(&entry)
	if *slot != 0 {
		return false
	}
	s.refs = append(s.refs, entry)
	*slot = int32(len(s.refs))
	return true
}

func (s *refSet) find(entry *symbolRef) *int32 {
	for at, mask := entry.hash, uint32(len(s.slots)-1); ; at++ {
		if slot := &s.slots[at&mask]; *slot == 0 || s.refs[*slot-1].hash == entry.hash && s.refs[*slot-1] == *entry {
			return slot
		}
	}
}

func (s *refSet) grow() {
	size := max(256, 2*len(s.slots))
	s.slots = slices.Grow(s.slots[:0], size)[:size]
	clear(s.slots)
	for i := range s.refs {
		*s.find(&s.refs[i]) = int32(i + 1)
	}
}
