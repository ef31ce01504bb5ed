package extractor

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"
)

// DefaultTimeout is the time that a program has for one file, unless it is given another.
const DefaultTimeout = 10 * time.Second

// A Program is an extractor, for one pass over the files. It is safe for concurrent use.
type Program struct {
	// Name is as the user gave it, and Path is absolute.
	Name, Path string
	// ID differs if the program's path, its bytes or its folder do.
	ID      uint64
	Timeout time.Duration

	dir   string
	stops atomic.Int32
}

// Find returns the program that a user named, to be run in dir. A name without a
// separator is looked for in PATH alone, so that no repository can supply it.
func Find(name, dir string) (*Program, error) {
	if filepath.Base(name) != name {
		return At(name, dir)
	}
	found, err := exec.LookPath(name)
	if err != nil {
		return nil, fmt.Errorf("there is no program %.200q in PATH; give its path, without arguments", name)
	}
	return open(name, found, dir)
}

// At returns the program at a path, which is absolute or relative to dir.
func At(name, dir string) (*Program, error) {
	if filepath.IsAbs(name) {
		return open(name, name, dir)
	}
	return open(name, filepath.Join(dir, name), dir)
}

// Inside returns the program that a repository named. It must lie in dir, which
// has no links in its own path.
func Inside(name, dir string) (*Program, error) {
	const advice = "give the path of a program in the project, relative to its root"
	if parts := strings.Split(strings.ReplaceAll(name, `\`, "/"), "/"); !filepath.IsLocal(name) || slices.Contains(parts, "..") {
		return nil, fmt.Errorf(`%.200q is absolute or has ".."; %s`, name, advice)
	}
	target, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return nil, unusable(name, err)
	}
	if rel, err := filepath.Rel(dir, target); err != nil || !filepath.IsLocal(rel) {
		return nil, fmt.Errorf("%.200q leads out of the project through a link; %s", name, advice)
	}
	return open(name, target, dir)
}

func open(name, file, dir string) (*Program, error) {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%.200q is not a file; give the path of a program", name)
	}
	file, err := exec.LookPath(file)
	if err != nil {
		return nil, unusable(name, err)
	}
	content, err := os.Open(file)
	if err != nil {
		return nil, unusable(name, err)
	}
	defer func() { _ = content.Close() }()
	hash := xxh3.New()
	_, _ = hash.WriteString(file + "\x00" + dir + "\x00")
	if _, err := io.Copy(hash, content); err != nil {
		return nil, unusable(name, err)
	}
	return &Program{Name: name, Path: file, ID: hash.Sum64(), Timeout: DefaultTimeout, dir: dir}, nil
}

func unusable(name string, err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%.200q is not executable; run `chmod +rx` on it", name)
	}
	return fmt.Errorf("there is no program %.200q; give its path, without arguments", name)
}
