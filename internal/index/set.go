package index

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
