package store

import (
	"encoding/binary"
	"math/bits"

	"winnow/internal/bulk"
)

// A packed is an array of numbers that each take as many bits as the largest.
// Its bytes are a word that holds the length and the width, the numbers, and a
// spare word, so that any number can be read with one load.
type packed struct {
	data   []byte
	length int
	width  uint64
}

func packedOf(section []byte) packed {
	head := binary.LittleEndian.Uint64(section)
	return packed{section[8:], int(head >> 8), head & 0xFF}
}

func (p *packed) at(i int) uint32 {
	bit := uint64(i) * p.width
	return uint32(binary.LittleEndian.Uint64(p.data[bit>>3:]) >> (bit & 7) & (1<<(p.width&63) - 1))
}

// appendRange appends the numbers from first up to end.
func (p *packed) appendRange(list []ID, first, end uint32) []ID {
	data, width, mask := p.data, p.width, uint64(1)<<(p.width&63)-1
	for bit, stop := uint64(first)*width, uint64(end)*width; bit < stop; bit += width {
		list = append(list, ID(binary.LittleEndian.Uint64(data[bit>>3:])>>(bit&7)&mask))
	}
	return list
}

// appendRangeExcept leaves out the numbers that a set of bits holds.
func (p *packed) appendRangeExcept(list []ID, first, end uint32, except []uint64) []ID {
	data, width, mask := p.data, p.width, uint64(1)<<(p.width&63)-1
	for bit, stop := uint64(first)*width, uint64(end)*width; bit < stop; bit += width {
		if n := binary.LittleEndian.Uint64(data[bit>>3:]) >> (bit & 7) & mask; except[n/64]>>(n%64)&1 == 0 {
			list = append(list, ID(n))
		}
	}
	return list
}

// A packer makes the bytes of a packed.
type packer struct {
	data          []byte
	length, width uint64
	// open holds the bits that do not yet fill half a word.
	open, openBits uint64
}

// newPacker makes room for count numbers, none of which may be above largest.
func newPacker(count int, largest uint32) *packer {
	width := max(1, bits.Len32(largest))
	return &packer{data: bulk.Make[byte](24 + count*width/8)[:8], width: uint64(width)}
}

func (p *packer) add(n uint32) {
	p.open |= uint64(n) << (p.openBits & 63)
	p.length++
	if p.openBits += p.width; p.openBits >= 32 {
		p.data = binary.LittleEndian.AppendUint32(p.data, uint32(p.open))
		p.open, p.openBits = p.open>>32, p.openBits-32
	}
}

func (p *packer) bytes() []byte {
	binary.LittleEndian.PutUint64(p.data, p.length<<8|p.width)
	return append(binary.LittleEndian.AppendUint32(p.data, uint32(p.open)), 0, 0, 0, 0, 0, 0, 0, 0)
}

func pack[T ~uint32](numbers []T) []byte {
	var all T
	for _, n := range numbers {
		all |= n
	}
	p := newPacker(len(numbers), uint32(all))
	for _, n := range numbers {
		p.add(uint32(n))
	}
	return p.bytes()
}
