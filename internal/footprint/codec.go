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
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	switch {
	case !ok:
		return nil, ErrForeign
	case len(rest) < 9:
		return nil, ErrDamaged
	case rest[0] > format:
		return nil, fmt.Errorf("the footprints have format %d, and this winnow reads up to %d", rest[0], format)
	}
	set, body := new(Set), rest[9:]
	if binary.LittleEndian.Uint64(rest[1:]) != xxh3.Hash(body) || gob.NewDecoder(bytes.NewReader(body)).Decode(set) != nil || !set.isSound() {
		return nil, ErrDamaged
	}
	return set, nil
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

// Unpack reads what Pack made.
func Unpack(r io.Reader) (*Set, error) {
	packed, err := gzip.NewReader(r)
	if err != nil {
		return nil, ErrForeign
	}
	data, err := io.ReadAll(io.LimitReader(packed, maxSize))
	if err != nil {
		return nil, ErrDamaged
	}
	return Decode(data)
}
