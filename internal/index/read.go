package index

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"winnow/internal/text"
)

func (ix *Index) abs(path string) string {
	return filepath.Join(ix.opts.Root, filepath.FromSlash(path))
}

// read returns a file's bytes, or a link's target.
func (ix *Index) read(path string) ([]byte, error) {
	data, _, err := ix.readWithTime(path)
	return data, err
}

// readWithTime also returns when the file was last written, as of after the read.
func (ix *Index) readWithTime(path string) ([]byte, time.Time, error) {
	if data, written, ok := readSmall(ix.abs(path)); ok {
		return data, written, nil
	}
	info, err := os.Lstat(ix.abs(path))
	switch {
	case err != nil:
		return nil, time.Time{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(ix.abs(path))
		return []byte(strings.ReplaceAll(target, string(filepath.Separator), "/")), info.ModTime(), err
	case !info.Mode().IsRegular():
		return nil, info.ModTime(), fs.ErrInvalid
	case info.Size() > text.MaxFile:
		return nil, info.ModTime(), text.ErrTooLarge
	}
	data, err := os.ReadFile(ix.abs(path))
	if after, gone := os.Lstat(ix.abs(path)); gone == nil {
		return data, after.ModTime(), err
	}
	return data, time.Now(), err
}
