package notes

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"winnow/internal/storage"
	"winnow/internal/text"
)

// A Folder reads a project's files. It remembers what it finds out about
// folders, so it is for one call. It is safe for concurrent use.
type Folder struct {
	dir string
	// inside says for a folder whether it is in the project, and listings has the notes that it may hold.
	inside, listings sync.Map
}

// NewFolder returns the Folder of a project, whose path has no links.
func NewFolder(dir string) *Folder { return &Folder{dir: dir} }

// maxContent is the size from which a file is taken for data, and hashed as it is.
const maxContent = 16 << 20

// Content is what is at a path.
type Content struct {
	Exists, IsDir bool
	// Err is set if something is there, and cannot be read.
	Err error
	// Hash disregards the encoding and the line ends of text, so that all checkouts agree.
	Hash string
	// Data is nil for anything but a regular file of ordinary size.
	Data []byte
}

// Read returns what is at a path. As in git, a link's content is its target's name.
func (f *Folder) Read(file string) Content {
	if !f.holds(path.Dir(file)) {
		return Content{}
	}
	abs := filepath.Join(f.dir, file)
	info, err := os.Lstat(abs)
	c := Content{Exists: true}
	switch {
	case storage.IsAbsent(err):
		return Content{}
	case err != nil:
		c.Err = err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(abs)
		c.Hash, c.Err = sum([]byte(filepath.ToSlash(target))), err
	case !info.Mode().IsRegular():
		c.IsDir = info.IsDir()
	case info.Size() > maxContent:
		c.Hash, c.Err = sumFile(abs)
	default:
		if c.Data, c.Err = os.ReadFile(abs); c.Err == nil {
			c.Hash = sum(normalized(c.Data))
		}
	}
	return c
}

// Matches reports whether a stored hash is of this content. Wikifier hashed the
// bytes as they were, in a checkout that may have had other line ends.
func (c Content) Matches(hash string) bool {
	if hash == "" || hash == c.Hash {
		return hash != ""
	}
	return c.Data != nil && (hash == sum(c.Data) || hash == sum(bytes.ReplaceAll(normalized(c.Data), []byte("\n"), []byte("\r\n"))))
}

func normalized(data []byte) []byte {
	if decoded := text.Decode(data); !text.IsBinary(decoded) {
		return decoded
	}
	return data
}

func sum(data []byte) string {
	digest := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(digest[:])
}

func sumFile(abs string) (string, error) {
	file, err := os.Open(abs)
	if err != nil {
		return "", err
	}
	defer file.Close()
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	return "sha256:" + hex.EncodeToString(digest.Sum(nil)), err
}

// holds reports whether no link leads a folder out of the project.
func (f *Folder) holds(dir string) bool {
	if dir == "." {
		return true
	} else if known, ok := f.inside.Load(dir); ok {
		return known.(bool)
	}
	abs := filepath.Join(f.dir, dir)
	inside := isProjectPath(dir) && f.holds(path.Dir(dir))
	if info, err := os.Lstat(abs); inside && err == nil && !info.IsDir() {
		inside = leadsInto(f.dir, abs)
	}
	f.inside.Store(dir, inside)
	return inside
}

// leadsInto reports whether something is at a path, and is in dir when links are followed.
func leadsInto(dir, abs string) bool {
	real, err := filepath.EvalSymlinks(abs)
	if err != nil {
		return false
	}
	rel, err := filepath.Rel(dir, real)
	return err == nil && filepath.IsLocal(rel)
}
