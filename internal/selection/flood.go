package selection

import (
	"math/bits"

	"winnow/internal/bulk"
	"winnow/internal/index"
	"winnow/internal/index/link"
)

// flood returns the positions of the groups that reach a seed. It goes forwards
// from all of them at once, one bit for each, and opens a gate for the bits
// that reach both its holder and an enabler.
//
// If bounded, a group that reaches more than 2^countBits nodes, or a pattern
// that fits as many methods, counts as reaching a seed. So much code uses nearly every name, and following it would
// take longer than all the rest of a query.
func (w *walk) flood(groups [][]*Test, bounded bool) index.Set {
	switch n := len(groups); {
	case n <= 64:
		return newFlood[[1]uint64](w, bounded).run(groups)
	case n <= 256:
		return newFlood[[4]uint64](w, bounded).run(groups)
	}
	return newFlood[[smallSuiteBits / 64]uint64](w, bounded).run(groups)
}

// lanes holds a bit for each group. A fixed size lets the compiler unroll.
type lanes interface {
	[1]uint64 | [4]uint64 | [smallSuiteBits / 64]uint64
}

// What a flood does at a node. The time goes into cache misses, so this is
// worked out once and kept beside the node's position.
const (
	passOn = iota + 1
	enable
	gate
	finish
	deadEnd
	roleBits = 3
)

type flood[L lanes] struct {
	*walk
	// state is a node's position in sets and then its role. A gate has
	// three sets there: passed, holder reached, enabler reached.
	state             []uint32
	sets              []L
	admitted, pending index.Set
	hit               L
	ends              []index.ID
	// counts holds how many nodes each group has reached, one binary digit in
	// each element. It is nil if there is no bound.
	counts []L
}

const countBits = 13

func newFlood[L lanes](w *walk, bounded bool) *flood[L] {
	f := &flood[L]{walk: w, state: bulk.Make[uint32](w.Len()), admitted: make(index.Set, len(w.seen)), pending: make(index.Set, len(w.seen))}
	// Pages that stay untouched cost nothing, and growing would copy.
	f.sets = bulk.Make[L](min(w.Len(), 1<<17))[:0]
	if bounded {
		f.counts = make([]L, countBits)
	}
	return f
}

// count adds one to the count of each group in a word of bits.
func (f *flood[L]) count(word int, carry uint64) {
	for digit := 0; digit < len(f.counts) && carry != 0; digit++ {
		f.counts[digit][word], carry = f.counts[digit][word]^carry, f.counts[digit][word]&carry
	}
	if f.counts != nil {
		f.hit[word] |= carry
	}
}

func (f *flood[L]) run(groups [][]*Test) (hit index.Set) {
	for bit, group := range groups {
		var start L
		start[bit/64] = 1 << (bit % 64)
		for _, test := range group {
			f.arrive([]index.ID{test.ID}, &start, false)
		}
	}
	// Sweeping in the order of IDs reads the edges in the order they are stored.
	for busy := true; busy; {
		busy = false
		for word := range f.pending {
			for f.pending[word] != 0 {
				id := index.ID(64*word + bits.TrailingZeros64(f.pending[word]))
				f.pending[word] &= f.pending[word] - 1
				f.leave(id)
				busy = true
			}
		}
	}
	for i := range len(f.hit) {
		hit = append(hit, f.hit[i])
	}
	return hit
}

func (f *flood[L]) leave(id index.ID) {
	// Groups that have reached a seed need go no further.
	going, some := f.sets[f.state[id]>>roleBits], uint64(0)
	for i := range len(going) {
		going[i] &^= f.hit[i]
		some |= going[i]
	}
	if some != 0 {
		f.ends = f.AppendOut(f.ends[:0], id)
		f.arrive(f.ends, &going, f.state[id]%(1<<roleBits) == enable)
	}
}

// arrive brings bits to nodes, and marks those that gain any as pending.
func (f *flood[L]) arrive(ids []index.ID, coming *L, enables bool) {
	for _, id := range ids {
		if f.admitted.Add(id) {
			f.admit(id)
		}
		state := f.state[id]
		at, gained := state>>roleBits, uint64(0)
		switch state % (1 << roleBits) {
		case deadEnd:
		case finish:
			for i := range len(f.hit) {
				f.hit[i] |= (*coming)[i]
			}
		case gate:
			passed, side, other := &f.sets[at], &f.sets[at+1], &f.sets[at+2]
			if enables {
				side, other = other, side
			}
			for i := range len(*passed) {
				(*side)[i] |= (*coming)[i]
				both := (*side)[i] & (*other)[i]
				gained |= both &^ (*passed)[i]
				(*passed)[i] = both
			}
		default:
			live := &f.sets[at]
			for i := range len(*live) {
				if fresh := (*coming)[i] &^ (*live)[i]; fresh != 0 {
					gained, (*live)[i] = fresh, (*live)[i]|fresh
					f.count(i, fresh)
				}
			}
		}
		if gained != 0 {
			f.pending[id/64] |= 1 << (id % 64)
		}
	}
}

// admit gives a node its state.
func (f *flood[L]) admit(id index.ID) {
	var none L
	state := uint32(len(f.sets)) << roleBits
	switch kind := f.Kind(id); {
	case f.barred.Has(id):
		state = deadEnd
	case kind.IsGate():
		enabled := none
		if f.isOpen(id) {
			for i := range len(enabled) {
				enabled[i] = ^uint64(0)
			}
		}
		f.sets, state = append(f.sets, none, none, enabled), state|gate
	case f.sure.Has(id), f.counts != nil && kind == link.Pattern && f.CountOut(id) > 1<<countBits:
		state = finish
	case kind == link.Types || f.CountOut(id) == 0:
		state = deadEnd
	case kind.IsEnabler():
		f.sets, state = append(f.sets, none), state|enable
	default:
		f.sets, state = append(f.sets, none), state|passOn
	}
	f.state[id] = state
}
