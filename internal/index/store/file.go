package store

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/zeebo/xxh3"

	"winnow/internal/bulk"
	"winnow/internal/storage"
	"winnow/internal/version"
)

// The file is a header and then the sections, each padded to eight bytes, in
// the machine's byte order. The checksum vouches for every offset in it.

const (
	magic = 0x5849776F6E6E6977 // "winnowIX" on little-endian machines
	// format changes with the layout.
	format = 2
)

type header struct {
	magic, format uint64
	// build tells programs apart, since any may extract or link differently.
	build    uint64
	checksum uint64
	// compressed has a bit for each section that is.
	compressed uint64
	lengths    [sectionCount]uint64
}

// Errors of Open. A snapshot holds nothing that cannot be rebuilt.
var (
	ErrDamaged = errors.New("the index is damaged")
	ErrVersion = errors.New("the index is from another version of winnow")
)

// buildID is the same for one release on every platform. Builds from edited or
// unversioned source go by their executable, whose start holds Go's build ID.
var buildID = sync.OnceValue(func() uint64 {
	if build := version.Current(); build.IsExact() {
		return xxh3.HashString(build.Version + build.Commit)
	}
	path, _ := os.Executable()
	program, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer func() { _ = program.Close() }()
	start := make([]byte, 32<<10)
	n, _ := program.Read(start)
	return xxh3.Hash(start[:n])
})

func bytesOf[T any](list []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(list))), len(list)*int(unsafe.Sizeof(*new(T))))
}

func cast[T any](data []byte) []T {
	if len(data) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(*new(T))))
}

func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func padding(length uint64) uint64 { return -length & 7 }

func checksum(sections [sectionCount][]byte, compressed uint64) uint64 {
	sums := [sectionCount + 1]uint64{sectionCount: compressed}
	for i, section := range sections {
		sums[i] = xxh3.Hash(section)
	}
	return xxh3.Hash(bytesOf(sums[:]))
}

// smallSnapshot is the size up to which all that halves by compression is unpacked in no time.
// Where files are tiny, their paths and the like would otherwise be much of the whole.
const smallSnapshot = 2 << 20

// Write stores the snapshot at path, with no patch.
func (s *Snapshot) Write(path string) error {
	head, sections := header{magic: magic, format: format, build: buildID()}, s.sections
	for i, section := range sections {
		if s.Size() <= smallSnapshot && len(section) >= 4<<10 {
			if stored := compress(section); len(stored) <= len(section)/2 {
				sections[i], head.compressed = stored, head.compressed|1<<i
			}
		}
		head.lengths[i] = uint64(len(sections[i]))
	}
	head.checksum = checksum(sections, head.compressed)
	s.checksum = head.checksum
	var written os.FileInfo
	err := replace(path, func(file *os.File) error {
		// The writer keeps its first error for Flush.
		out := bufio.NewWriter(file)
		_, _ = out.Write(bytesOf([]header{head}))
		for _, section := range sections {
			_, _ = out.Write(section)
			_, _ = out.Write(make([]byte, padding(uint64(len(section)))))
		}
		err := out.Flush()
		// An earlier time lets it be stamped at once.
		if os.Chtimes(file.Name(), time.Time{}, time.Now().Add(-settled)) == nil {
			written, _ = file.Stat()
		}
		return err
	})
	if err != nil {
		return err
	}
	_ = os.Remove(patchPath(path))
	if info, err := os.Stat(path); err == nil && written != nil && os.SameFile(info, written) && info.ModTime().Equal(written.ModTime()) {
		putStamp(path, stampOf(info))
	}
	return nil
}

// replace lets readers see the old file or the new one, whole. It does not sync: a torn
// file fails its checksum, and holds nothing that cannot be rebuilt.
func replace(path string, write func(*os.File) error) error {
	snapshot := filepath.Join(filepath.Dir(path), storage.Snapshot)
	RemoveLeftovers(snapshot)
	file, err := os.CreateTemp(filepath.Dir(path), storage.Snapshot+".*.tmp")
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Close(), os.Chmod(file.Name(), 0o644)); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func replaceWith(path string, data []byte) error {
	return replace(path, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// readBeside returns nothing for a stamp or a patch that cannot be read, or is no ordinary file.
func readBeside(path string) (data []byte) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > math.MaxInt32 {
		return nil
	}
	if file, err := os.Open(path); err == nil {
		data, _, _ = readFile(file, info.Size())
		_ = file.Close()
	}
	return data
}

// RemoveLeftovers deletes the temporary files of writers that were killed, and counts them.
func RemoveLeftovers(path string) (removed int) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), filepath.Base(path)+".") || !strings.HasSuffix(entry.Name(), ".tmp") {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour && os.Remove(filepath.Join(filepath.Dir(path), entry.Name())) == nil {
			removed++
		}
	}
	return removed
}

// Open maps the snapshot at path, and verifies it unless that has been done.
func Open(path string) (*Snapshot, error) { return open(path, false) }

// Verify is Open, but always reads all of the snapshot.
func Verify(path string) (*Snapshot, error) { return open(path, true) }

func open(path string, always bool) (*Snapshot, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, release, err := mapFile(file, info.Size())
	if err != nil {
		return nil, err
	}
	stamp, isOld := stampOf(info), time.Since(info.ModTime()) >= settled
	trusted := !always && isStamped(path, stamp)
	s, err := parse(data, trusted)
	if err != nil {
		if always {
			_ = os.Remove(stampPath(path))
		}
		return nil, errors.Join(err, release())
	}
	if !trusted && isOld {
		putStamp(path, stamp)
	}
	s.release = release
	return s, nil
}

func readFile(file *os.File, size int64) (data []byte, release func() error, err error) {
	data = bulk.Make[byte](int(size))
	_, err = io.ReadFull(file, data)
	return data, func() error { return nil }, err
}

func parse(data []byte, trusted bool) (*Snapshot, error) {
	heads := cast[header](data)
	switch {
	case len(heads) == 0 || heads[0].magic != magic:
		return nil, fmt.Errorf("%w: it has no header", ErrDamaged)
	case heads[0].format != format || heads[0].build != buildID():
		return nil, ErrVersion
	}
	var parts [sectionCount][]byte
	rest := data[unsafe.Sizeof(header{}):]
	for i, length := range heads[0].lengths {
		if length > uint64(len(rest)) || length+padding(length) > uint64(len(rest)) {
			return nil, fmt.Errorf("%w: it is cut short", ErrDamaged)
		}
		parts[i], rest = rest[:length], rest[length+padding(length):]
	}
	if !trusted && checksum(parts, heads[0].compressed) != heads[0].checksum {
		return nil, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	for i := range parts {
		if heads[0].compressed&(1<<i) == 0 {
			continue
		}
		var err error
		if parts[i], err = decoder().DecodeAll(parts[i], nil); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	}
	s := snapshotOf(parts)
	s.checksum = heads[0].checksum
	return s, nil
}
