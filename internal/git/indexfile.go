package git

import (
	"crypto/sha1" //nolint:gosec // only its size is used
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strings"

	"winnow/internal/bulk"
)

// This file reads git's index, by gitformat-index(5). It never writes one.

// errUnusual says that git must be asked.
var errUnusual = errors.New("only git can read this repository's state")

// An indexFile is the entries of git's index, sorted by path.
type indexFile struct {
	entries []indexEntry
	// tree is the tree that the entries make, or "" if git has not noted it.
	tree string
}

// An indexEntry is a path, and what git noted when it last found it unchanged.
type indexEntry struct {
	path string
	// record is the fields, the object's id, and the flags.
	record string
}

// The fields of an indexEntry.
const (
	changedSeconds = iota
	changedNanos
	writtenSeconds
	writtenNanos
	_
	inodeField
	modeField
	_
	_
	sizeField
	fieldCount
)

// The flags of an indexEntry, with the extended ones in the high half.
const (
	nameBits        = 0xFFF
	stageBits       = 0x3000
	extendedFlag    = 0x4000
	assumeUnchanged = 0x8000
	intentToAdd     = 0x2000 << 16
	skipWorktree    = 0x4000 << 16
)

func number16(s string) uint32 { return uint32(s[0])<<8 | uint32(s[1]) }
func number32(s string) uint32 { return number16(s)<<16 | number16(s[2:]) }

func (e *indexEntry) field(at int) uint32 { return number32(e.record[4*at:]) }

// idSize holds since both kinds of id take whole words.
func (e *indexEntry) idSize() int { return (len(e.record) - 4*fieldCount - 2) &^ 3 }

func (e *indexEntry) rawID() string { return e.record[4*fieldCount:][:e.idSize()] }

func (e *indexEntry) flags() uint32 {
	flags := e.record[4*fieldCount+e.idSize():]
	if len(flags) > 2 {
		return number16(flags) | number16(flags[2:])<<16
	}
	return number16(flags)
}

// entry shares no memory with the index.
func (e *indexEntry) entry() Entry {
	return Entry{Path: strings.Clone(e.path), ID: hex.EncodeToString([]byte(e.rawID())), Mode: e.field(modeField)}
}

// parseIndex fails with errUnusual for an index that is split, sparse, damaged or of a later version.
func parseIndex(data string) (index *indexFile, err error) {
	// The file does not say how long an id is, but only one length makes it whole.
	for _, idSize := range []int{sha1.Size, sha256.Size} {
		if index, err = parseIndexWith(data, idSize); err == nil {
			break
		}
	}
	return index, err
}

func parseIndexWith(data string, idSize int) (*indexFile, error) {
	fixed := 4*fieldCount + idSize + 2
	if len(data) < 12+idSize || data[:4] != "DIRC" {
		return nil, errUnusual
	}
	version, count, rest := number32(data[4:]), number32(data[8:]), data[12:len(data)-idSize]
	if version < 2 || version > 4 || int64(count) > int64(len(rest)/fixed) {
		return nil, errUnusual
	}
	index, previous := &indexFile{entries: bulk.Make[indexEntry](int(count))}, ""
	for i := range index.entries {
		if len(rest) < fixed+2 {
			return nil, errUnusual
		}
		flags, length := number16(rest[fixed-2:]), fixed
		if flags&extendedFlag != 0 {
			length += 2
		}
		path, size := readPath(rest[length:], previous, version == 4)
		if size += length; version < 4 {
			size = (size + 7) &^ 7
		}
		if path == "" || size > len(rest) || min(len(path), nameBits) != int(flags&nameBits) || path < previous {
			return nil, errUnusual
		}
		index.entries[i], previous, rest = indexEntry{path, rest[:length]}, path, rest[size:]
	}
	return index, index.readExtensions(rest, idSize)
}

// readPath returns "" if data holds none. A relative path starts by saying how much of the previous one it drops.
func readPath(data, previous string, relative bool) (path string, size int) {
	start := ""
	if relative {
		dropped := -1
		for more := true; more; size++ {
			if size == min(len(data), binary.MaxVarintLen16) {
				return "", 0
			}
			dropped, more = (dropped+1)<<7|int(data[size]&0x7F), data[size] >= 0x80
		}
		if dropped > len(previous) {
			return "", 0
		}
		start = previous[:len(previous)-dropped]
	}
	end := strings.IndexByte(data[size:], 0)
	if end < 0 {
		return "", 0
	}
	return start + data[size:size+end], size + end + 1
}

func (index *indexFile) readExtensions(rest string, idSize int) error {
	for rest != "" {
		// One whose name starts with a capital may be skipped.
		if len(rest) < 8 || rest[0] < 'A' || rest[0] > 'Z' || int64(number32(rest[4:])) > int64(len(rest)-8) {
			return errUnusual
		}
		body := rest[8:][:number32(rest[4:])]
		// The root comes first: "\0", its counts, "\n", and its id unless the first count is negative.
		if counts, id, _ := strings.Cut(body, "\n"); rest[:4] == "TREE" && len(id) >= idSize && !strings.Contains(counts, "-") {
			index.tree = hex.EncodeToString([]byte(id[:idSize]))
		}
		rest = rest[8+len(body):]
	}
	return nil
}
