package watch

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/fsnotify/fsnotify"

	"winnow/internal/git"
	"winnow/internal/storage"
)

// watches covers the folders that there were at one moment.
type watches struct {
	*fsnotify.Watcher
	*Options
	// ignored holds the paths that git ignores, relative to the root.
	ignored map[string]bool
	// ofGit holds the watched folders that are git's, and whether all in them matters.
	ofGit map[string]bool
}

// newWatches covers git's folder, and the work tree if asked to.
func newWatches(ctx context.Context, opts *Options, tree bool) (_ *watches, err error) {
	w := &watches{Options: opts, ofGit: map[string]bool{}}
	if w.Watcher, err = fsnotify.NewWatcher(); err != nil {
		return nil, err
	}
	if w.Repo != nil {
		err = w.addGit(ctx)
	}
	if err == nil && tree && w.Repo != nil {
		w.ignored, err = w.Repo.Ignored(ctx)
	}
	if err == nil && tree {
		err = w.addBelow(ctx, w.Root, w.isSource)
	}
	if err != nil {
		_ = w.Close()
		return nil, err
	}
	return w, nil
}

func (w *watches) addGit(ctx context.Context) error {
	own, common, err := w.Repo.Dirs(ctx)
	if err != nil {
		return err
	}
	for _, dir := range []string{own, common} {
		w.ofGit[dir] = false
		if err := w.addBelow(ctx, dir, func(sub string) bool {
			rel, _ := filepath.Rel(dir, sub)
			rel = filepath.ToSlash(rel)
			wanted := rel == "refs" || rel == "reftable" || rel == "info" || strings.HasPrefix(rel+"/", "refs/heads/")
			if wanted {
				w.ofGit[sub] = true
			}
			return wanted
		}); err != nil {
			return err
		}
	}
	return nil
}

// addBelow watches a folder before it lists it, so that no new subfolder goes unseen.
func (w *watches) addBelow(ctx context.Context, dir string, wanted func(dir string) bool) error {
	if err := w.Add(dir); dir != w.Root && (storage.IsAbsent(err) || os.IsPermission(err)) {
		return nil
	} else if err != nil {
		return &os.PathError{Op: "watch", Path: dir, Err: err}
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if sub := filepath.Join(dir, entry.Name()); entry.IsDir() && wanted(sub) {
			if err := w.addBelow(ctx, sub, wanted); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// isSource reports whether the index can have files in a folder.
func (w *watches) isSource(dir string) bool {
	if w.isIgnored(dir) {
		return false
	}
	if w.Repo == nil {
		return !git.WalkSkips(dir)
	}
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err != nil
}

func (w *watches) isIgnored(path string) bool {
	rel, _ := filepath.Rel(w.Root, path)
	return w.ignored[filepath.ToSlash(rel)] || w.isOwn(path)
}

// isOwn reports whether a path is git's folder, or is among what winnow writes.
func (o *Options) isOwn(path string) bool {
	name := filepath.Base(path)
	return name == ".git" || name == storage.DefaultName || filepath.Dir(path) == o.Storage && (storage.IsPrivate(name) || name == storage.RunFiles)
}

// An effect is what an event may mean.
type effect uint8

const (
	none effect = iota
	edited
	// moved means that other folders may need watching.
	moved
)

func (w *watches) effectOf(event fsnotify.Event) effect {
	name := filepath.Base(event.Name)
	whole, inGit := w.ofGit[filepath.Dir(event.Name)]
	switch {
	case event.Op == fsnotify.Chmod, inGit && strings.HasSuffix(name, ".lock"):
		return none
	case inGit && (whole || name == "HEAD" || name == "packed-refs" || name == "index" || name == "info"):
		return moved
	case inGit, event.Name == w.Storage && event.Op == fsnotify.Write:
		return none
	// A file of rules counts even if it ignores itself.
	case name == ".gitignore" && filepath.Dir(event.Name) != w.Storage:
		return moved
	case w.isIgnored(event.Name):
		return none
	case event.Op == fsnotify.Write:
		return edited
	}
	return moved
}
