// Package runfiles keeps the output and the report files of the latest runs.
//
// They are a convenience beside the history: bounded, private to the user, and
// never synced, so any may be missing. A run's files appear together or not at all.
package runfiles

import (
	"context"
	"fmt"
	"io"
	"mime"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"winnow/internal/storage"
)

// A run's files go once MaxRuns later runs have some, or after MaxDays.
const (
	MaxRuns = 20
	MaxDays = 30

	maxAge = MaxDays * 24 * time.Hour
)

// LogName is the name of the file that has a run's output.
const LogName = "output.log"

// A Folder holds a folder for each run, named by its id.
type Folder string

// In returns the Folder of a storage folder, which is absolute.
func In(storageDir string) Folder { return Folder(filepath.Join(storageDir, storage.RunFiles)) }

// On disk a name has both of these, so that no tool's search for reports, such as
// **/junit*.xml, takes a copy for a new one.
const diskPrefix, diskSuffix = "copy.", ".kept"

// A File is one that is kept.
type File struct {
	Name string
	Size int64
	// Expires is when it goes, unless later runs push it out before.
	Expires time.Time
	URL     string
	IsLog   bool
	// Open returns its content from an offset.
	Open func(from int64) (io.ReadCloser, error)
}

// Policy says how long files last.
func (Folder) Policy() string {
	return fmt.Sprintf("Files are kept for the latest %d runs that have any, and at most %d days.", MaxRuns, MaxDays)
}

func fileAt(path, name string, size int64, expires time.Time) File {
	// A path on Windows starts with its drive.
	address := &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return File{name, size, expires, address.String(), name == LogName, func(from int64) (io.ReadCloser, error) {
		file, err := os.Open(path)
		if err == nil {
			_, err = file.Seek(from, io.SeekStart)
		}
		return file, err
	}}
}

// List returns a run's files, by name.
func (f Folder) List(_ context.Context, runID string, now time.Time) (files []File, err error) {
	// A client may choose a run's id.
	if !filepath.IsLocal(runID) || strings.ContainsAny(runID, `/\`) || strings.HasPrefix(runID, ".") || f.isLink() {
		return nil, nil
	}
	dir := filepath.Join(string(f), runID)
	folder, err := os.Lstat(dir)
	if err != nil || !folder.IsDir() || now.Sub(folder.ModTime()) >= maxAge {
		return nil, unreadable(err)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), diskPrefix), diskSuffix)
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, fileAt(filepath.Join(dir, entry.Name()), name, info.Size(), folder.ModTime().Add(maxAge).UTC().Truncate(time.Second)))
		}
	}
	// A name comes before the same with a number.
	stem := func(f File) string { return strings.TrimSuffix(f.Name, filepath.Ext(f.Name)) }
	slices.SortStableFunc(files, func(a, b File) int { return strings.Compare(stem(a), stem(b)) })
	return files, unreadable(err)
}

func unreadable(err error) error {
	if err == nil || storage.IsAbsent(err) {
		return nil
	}
	return fmt.Errorf("%w; only the user who ran the tests can read a run's files", err)
}

// ContentType returns the media type that a file's name suggests.
func ContentType(name string) string {
	switch ext := strings.ToLower(filepath.Ext(name)); ext {
	case ".xml", ".trx":
		return "application/xml"
	case ".json", ".zip", ".pdf":
		return "application/" + ext[1:]
	case ".png", ".gif", ".webp", ".jpeg":
		return "image/" + ext[1:]
	case ".webm", ".mp4":
		return "video/" + ext[1:]
	case ".html", ".htm", ".css", ".js", ".mjs", ".svg", ".jpg":
		return mime.TypeByExtension(ext)
	}
	return "text/plain"
}
