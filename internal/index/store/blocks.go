package store

import (
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"winnow/internal/bulk"
	"winnow/internal/parallel"
)

// blocks is a list of texts that are unpacked when they are first read. One that
// takes as much room as its size is not compressed.
type blocks struct {
	data        []byte
	ends, sizes packed
	unpacked    []unpackedBlock
}

type unpackedBlock struct {
	once sync.Once
	text []byte
}

const blockSections = 3

func blocksOf(sections [][]byte) blocks {
	b := blocks{data: sections[0], ends: packedOf(sections[1]), sizes: packedOf(sections[2])}
	b.unpacked = make([]unpackedBlock, b.sizes.length)
	return b
}

// The options are fixed and valid, so neither constructor fails.
var (
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(parallel.Workers()))
		return d
	})
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(parallel.Workers()), zstd.WithEncoderLevel(zstd.SpeedDefault),
			zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<17))
		return e
	})
)

func (b *blocks) stored(at int) []byte { return b.data[b.ends.at(at):b.ends.at(at+1)] }

// text is safe for concurrent use.
func (b *blocks) text(at int) []byte {
	stored, size := b.stored(at), int(b.sizes.at(at))
	if len(stored) == size {
		return stored
	}
	block := &b.unpacked[at]
	block.once.Do(func() {
		// Spare room lets the decoder copy whole words.
		var err error
		if block.text, err = decoder().DecodeAll(stored, make([]byte, 0, size+32)); err != nil {
			panic(fmt.Errorf("%w: %w; run `winnow analyze --force`", ErrDamaged, err))
		}
	})
	return block.text
}

// compress returns the stored form of a block, which shares no memory with it.
func compress(text []byte) []byte {
	stored := encoder().EncodeAll(text, make([]byte, 0, len(text)/2))
	if len(stored) >= len(text) {
		return append(stored[:0], text...)
	}
	return stored
}

func packBlocks(stored [][]byte, sizes []uint32) [][]byte {
	ends := make([]uint32, len(stored)+1)
	for at, block := range stored {
		ends[at+1] = ends[at] + uint32(len(block))
	}
	data := bulk.Make[byte](int(ends[len(stored)]))
	for at, block := range stored {
		copy(data[ends[at]:], block)
	}
	return [][]byte{data, pack(ends), pack(sizes)}
}
