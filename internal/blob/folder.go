package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"winnow/internal/storage"
)

// A folder has a file for each key.
type folder string

func (f folder) path(key string) string { return filepath.Join(string(f), filepath.FromSlash(key)) }

func (f folder) Put(_ context.Context, key string, data []byte) error {
	if !filepath.IsLocal(key) {
		return fmt.Errorf("%q is no key", key)
	}
	dir := filepath.Dir(f.path(key))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := storage.WriteFile(f.path(key), data); err != nil {
		return err
	}
	// A folder that was just made must outlast a power cut too.
	for len(dir) > len(filepath.Clean(string(f))) {
		dir = filepath.Dir(dir)
		storage.SyncDir(dir)
	}
	return nil
}

func (f folder) Get(_ context.Context, key string, offset, size int64) (io.ReadCloser, error) {
	file, err := os.Open(f.path(key))
	if storage.IsAbsent(err) {
		return nil, fmt.Errorf("%s: %w", f.path(key), ErrAbsent)
	} else if err != nil || size < 0 {
		return file, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, offset, size), file}, nil
}

func (f folder) List(_ context.Context, prefix string) (keys []string, err error) {
	err = filepath.WalkDir(f.path(prefix), func(file string, entry fs.DirEntry, err error) error {
		if storage.IsAbsent(err) {
			return nil
		} else if err == nil && !entry.IsDir() {
			key, _ := filepath.Rel(string(f), file)
			keys = append(keys, filepath.ToSlash(key))
		}
		return err
	})
	return keys, err
}

func (f folder) Delete(_ context.Context, key string) error {
	if err := os.Remove(f.path(key)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// This fails, as it should, while the folder has other files.
	if dir := filepath.Dir(key); filepath.Dir(dir) != "." {
		_ = os.Remove(f.path(dir))
	}
	return nil
}
