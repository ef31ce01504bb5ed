package index

import (
	"time"

	"winnow/internal/text"

	"golang.org/x/sys/unix"
)

// readSmall reads an ordinary file that holds still, with half the system calls of
// package os. Where files are small, those are a tenth of the time of indexing.
func readSmall(path string) (data []byte, written time.Time, ok bool) {
	// The flags keep it from following a link, and from waiting at a pipe.
	file, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, written, false
	}
	defer func() { _ = unix.Close(file) }()
	var before, after unix.Stat_t
	if unix.Fstat(file, &before) != nil || before.Mode&unix.S_IFMT != unix.S_IFREG || before.Size > text.MaxFile {
		return nil, written, false
	}
	data = make([]byte, before.Size)
	n, err := unix.Read(file, data)
	ok = err == nil && n == len(data) && unix.Fstat(file, &after) == nil && after.Size == before.Size
	// A file that is moved into place keeps the time of its last write, but not that of its last change.
	return data, time.Unix(0, max(after.Mtim.Nano(), after.Ctim.Nano())), ok
}
