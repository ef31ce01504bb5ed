//go:build unix

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// mapFile maps a file. Snapshots are replaced by renaming, never rewritten, so
// the mapping stays whole.
func mapFile(file *os.File, size int64) (data []byte, release func() error, err error) {
	if data, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_SHARED); err == nil {
		return data, func() error { return unix.Munmap(data) }, nil
	}
	// An empty file cannot be mapped, nor can any on some file systems.
	return readFile(file, size)
}
