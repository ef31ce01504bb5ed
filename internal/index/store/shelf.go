package store

import "winnow/internal/parallel"

// A shelf holds one text for each file. Those of neighbouring files are compressed together.
type shelf struct {
	blocks
	// These have an entry for each file.
	places, offsets, lengths packed
}

const (
	shelfSections = blockSections + 3
	// blockSize trades the size of a snapshot against the time to read one file's facts.
	blockSize = 48 << 10
	// maxWaste is the share of a block, as a divisor, that may belong to no file any more.
	maxWaste = 4
)

func shelfOf(sections [][]byte) shelf {
	own := sections[blockSections:]
	return shelf{blocksOf(sections), packedOf(own[0]), packedOf(own[1]), packedOf(own[2])}
}

func (s *shelf) of(file FileID) string {
	length := s.lengths.at(int(file))
	if length == 0 {
		return ""
	}
	return view(s.text(int(s.places.at(int(file))))[s.offsets.at(int(file)):][:length])
}

// packShelf returns the sections of a shelf for some entries. A block of the old shelf is
// copied unread if nearly all of it is kept, unless it is so small that it should grow.
func packShelf(entries []Entry, old *shelf, fresh func(*Entry) string) [][]byte {
	var stored [][]byte
	var sizes []uint32
	kept, moved := make([]uint32, len(old.unpacked)), make([]uint32, len(old.unpacked))
	isKept := func(entry *Entry) bool { return entry.Kept && old.lengths.at(int(entry.Old)) > 0 }
	for i := range entries {
		if entry := &entries[i]; isKept(entry) {
			kept[old.places.at(int(entry.Old))] += old.lengths.at(int(entry.Old))
		}
	}
	for at, size := range kept {
		if whole := old.sizes.at(at); size >= whole-whole/maxWaste && size >= blockSize/2 {
			stored, sizes = append(stored, old.stored(at)), append(sizes, whole)
			moved[at] = uint32(len(stored))
		}
	}
	copied := len(stored)
	var members [][]*Entry
	places, offsets, lengths := make([]uint32, len(entries)), make([]uint32, len(entries)), make([]uint32, len(entries))
	for i := range entries {
		entry := &entries[i]
		if lengths[i] = uint32(len(fresh(entry))); isKept(entry) {
			lengths[i] = old.lengths.at(int(entry.Old))
			if to := moved[old.places.at(int(entry.Old))]; to > 0 {
				places[i], offsets[i] = to-1, old.offsets.at(int(entry.Old))
				continue
			}
		}
		if lengths[i] == 0 {
			continue
		}
		if len(members) == 0 || sizes[len(sizes)-1] >= blockSize {
			members, stored, sizes = append(members, nil), append(stored, nil), append(sizes, 0)
		}
		last := len(stored) - 1
		places[i], offsets[i] = uint32(last), sizes[last]
		members[last-copied], sizes[last] = append(members[last-copied], entry), sizes[last]+lengths[i]
	}
	scratch := make([][]byte, parallel.Workers())
	parallel.For(len(members), func(worker, i int) {
		text := scratch[worker][:0]
		for _, entry := range members[i] {
			if entry.Kept {
				text = append(text, old.of(entry.Old)...)
			} else {
				text = append(text, fresh(entry)...)
			}
		}
		scratch[worker], stored[copied+i] = text, compress(text)
	})
	return append(packBlocks(stored, sizes), pack(places), pack(offsets), pack(lengths))
}
