package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"winnow/internal/lang/languages"
)

// A subject is a repository that is measured.
type subject struct {
	name, dir string
	files     int
	sources   []source
	// size is that of the sources, in bytes.
	size int
}

type source struct{ path, text string }

// copyFiles copies the files of a repository's HEAD into dir. The repository "go" is Go's own src.
func copyFiles(repository, dir string) error {
	if repository == "go" {
		root, err := output(".", "go", "env", "GOROOT")
		if err != nil {
			return err
		}
		return os.CopyFS(dir, os.DirFS(filepath.Join(strings.TrimSpace(root), "src")))
	}
	_, err := output(".", "git", "clone", "--quiet", "--no-local", "--depth=1", "--", repository, dir)
	return errors.Join(err, os.RemoveAll(filepath.Join(dir, ".git")))
}

// newSubject makes a repository with one commit, of some copies of others side by side.
func newSubject(name, dir string, repositories []string, copies int) (*subject, error) {
	for copy := range copies {
		for i, repository := range repositories {
			to := dir
			if copies*len(repositories) > 1 {
				to = filepath.Join(dir, fmt.Sprint("copy", copy), fmt.Sprint("part", i))
			}
			if err := copyFiles(repository, to); err != nil {
				return nil, err
			}
		}
	}
	if err := commitAll(dir); err != nil {
		return nil, err
	}
	s := &subject{name: name, dir: dir}
	return s, s.read()
}

func (s *subject) read() error {
	listed, err := output(s.dir, "git", "ls-files", "-z")
	if err != nil {
		return err
	}
	s.files = strings.Count(listed, "\x00")
	for path := range strings.SplitSeq(listed, "\x00") {
		if info, err := os.Lstat(filepath.Join(s.dir, path)); err != nil || !info.Mode().IsRegular() || !languages.IsSource(path) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(s.dir, path))
		if err != nil {
			return err
		}
		s.sources, s.size = append(s.sources, source{path, string(data)}), s.size+len(data)
	}
	return s.settle()
}

// settle lets git note the files' times. It distrusts those that are as new as its index, and would read them all.
func (s *subject) settle() error {
	time.Sleep(2 * time.Second)
	return s.git("status", "--short")
}

func (s *subject) git(args ...string) error {
	return quietly(s.dir, slices.Concat([]string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0", "-c", "init.defaultBranch=main"}, args)...)()
}

func (s *subject) write(path, text string) error {
	return os.WriteFile(filepath.Join(s.dir, path), []byte(text), 0o644)
}

// share returns how much of the sources, by their number, have an extension.
func (s *subject) share(extensions ...string) float64 {
	count := 0
	for _, file := range s.sources {
		if slices.Contains(extensions, filepath.Ext(file.path)) {
			count++
		}
	}
	return float64(count) / float64(max(1, len(s.sources)))
}

// commitAll commits the files in dir, which it makes a repository if it is none.
func commitAll(dir string) error {
	s := subject{dir: dir}
	return errors.Join(s.git("init", "--quiet"), s.git("add", "--all"), s.git("commit", "--quiet", "--message=source"))
}
