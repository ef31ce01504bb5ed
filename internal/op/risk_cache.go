package op

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/zeebo/xxh3"

	"winnow/internal/index/store"
	"winnow/internal/storage"
)

// A memo is a file that holds the result of a long calculation: a checksum, then a
// gob. One that is damaged, or is for other inputs, counts as absent.
type memo[T any] struct {
	*project
	path   string
	stored func() *memoEntry[T]
}

type memoEntry[T any] struct {
	Key   uint64
	Value T
}

// openMemo starts to read one, since its inputs take time to find.
func openMemo[T any](p *project, suffix string) memo[T] {
	m, read := memo[T]{project: p, path: filepath.Join(p.storage, storage.Risk+suffix)}, make(chan *memoEntry[T], 1)
	go func() {
		entry := new(memoEntry[T])
		data, _ := os.ReadFile(m.path)
		if len(data) < 8 || binary.LittleEndian.Uint64(data) != xxh3.HashSeed(data[8:], store.Build()) || gob.NewDecoder(bytes.NewReader(data[8:])).Decode(entry) != nil {
			entry = nil
		}
		read <- entry
	}()
	m.stored = sync.OnceValue(func() *memoEntry[T] { return <-read })
	return m
}

// get returns the value for some inputs, which must differ in print if they differ.
func (m memo[T]) get(calculate func() (T, error), inputs ...any) (T, error) {
	key := xxh3.HashString(fmt.Sprintf("%#v", inputs))
	if entry := m.stored(); entry != nil && entry.Key == key {
		return entry.Value, nil
	}
	value, err := calculate()
	if out := bytes.NewBuffer(make([]byte, 8)); err == nil && gob.NewEncoder(out).Encode(memoEntry[T]{key, value}) == nil && storage.Prepare(m.storage) == nil {
		data := out.Bytes()
		binary.LittleEndian.PutUint64(data, xxh3.HashSeed(data[8:], store.Build()))
		// In a folder that cannot be written, each call works it out again.
		_ = storage.WriteFile(m.path, data)
	}
	return value, err
}
