package footprint

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	"winnow/internal/git"
)

// The stored form is magic, the format's number as one byte, a checksum of the
// rest, and the Set as a gob. A field may be added without a new number.
const (
	magic  = "winnow footprints "
	format = 1
)

// ErrDamaged reports data that is not a whole set of footprints.
var ErrDamaged = errors.New("the footprints are damaged or cut short")

// ErrForeign reports a file of another kind.
var ErrForeign = errors.New("it is not a file of footprints")

// Encode returns the stored form of a set.
func (s *Set) Encode() ([]byte, error) {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(s); err != nil {
		return nil, err
	}
	head := binary.LittleEndian.AppendUint64(append([]byte(magic), format), xxh3.Hash(body.Bytes()))
	return append(head, body.Bytes()...), nil
}

// Decode reads what Encode wrote.
func Decode(data []byte) (*Set, error) {
	sum, err := readHead(data)
	if err != nil {
		return nil, err
	}
	set, body := new(Set), data[headSize:]
	if sum != xxh3.Hash(body) || gob.NewDecoder(bytes.NewReader(body)).Decode(set) != nil || !set.isSound() {
		return nil, ErrDamaged
	}
	return set, nil
}

const headSize = len(magic) + 9

// readHead returns the checksum at the start of the stored form.
func readHead(data []byte) (sum uint64, err error) {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	switch {
	case !ok:
		return 0, ErrForeign
	case len(data) < headSize:
		return 0, ErrDamaged
	case rest[0] > format:
		return 0, fmt.Errorf("the footprints have format %d, and this winnow reads up to %d", rest[0], format)
	}
	return binary.LittleEndian.Uint64(rest[1:]), nil
}

// isSound reports whether every position in a set is in range.
func (s *Set) isSound() bool {
	sound := s.Tree != nil && len(s.Marks) == len(s.Postings) && !slices.Contains(s.Marks, "")
	sound = sound && !slices.ContainsFunc(s.Tree.Edits, func(edit git.Edit) bool { return !filepath.IsLocal(edit.Path) })
	within := func(size int, ids ...int32) {
		sound = sound && !slices.ContainsFunc(ids, func(id int32) bool { return id < 0 || int(id) >= size })
	}
	for _, group := range s.Groups {
		within(len(s.Works), group.Watch)
		within(len(s.Works), group.Shared...)
		within(len(s.Works), group.Loads...)
	}
	for i := range s.Tests {
		test := &s.Tests[i]
		within(len(s.Suites), test.Suite)
		within(len(s.Groups), test.Groups...)
		within(len(s.Works), test.Works...)
		within(len(s.Works), test.Shared...)
	}
	return sound
}

// Pack makes the content of a file from the stored form of a set.
func Pack(stored []byte) []byte {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	_, _ = packed.Write(stored)
	_ = packed.Close()
	return out.Bytes()
}

// maxSize bounds a set, which must fit in one value of the history.
const maxSize = 900 << 20

// Unpack reads what Pack made. It holds nothing unpacked until it has seen that all is whole,
// since a small file can stand for gigabytes.
func Unpack(r io.Reader) (*Set, error) {
	var file bytes.Buffer
	packed, err := gzip.NewReader(io.TeeReader(r, &file))
	if err != nil {
		return nil, ErrForeign
	}
	head, hash := make([]byte, headSize), xxh3.New()
	if _, err := io.ReadFull(packed, head); err != nil {
		return nil, ErrDamaged
	}
	sum, err := readHead(head)
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(hash, io.LimitReader(packed, maxSize+1))
	if size > maxSize {
		return nil, fmt.Errorf("the footprints are larger than the limit of %d MiB", maxSize>>20)
	} else if err != nil || hash.Sum64() != sum || packed.Reset(&file) != nil {
		return nil, ErrDamaged
	}
	data := make([]byte, int64(headSize)+size)
	if _, err := io.ReadFull(packed, data); err != nil {
		return nil, ErrDamaged
	}
	return Decode(data)
}
