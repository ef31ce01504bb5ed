package index

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"winnow/internal/git"
	"winnow/internal/index/store"
	"winnow/internal/lang/languages"
	"winnow/internal/parallel"
)

// A state is the work tree, as its differences from the stored snapshot.
type state struct {
	commit string
	// dirty lists the paths that may differ from commit.
	dirty []string
	paths []string
	links map[string]bool
	edits []edit
	// checked counts the paths that had to be looked at.
	checked int
	// moved is set if files came or went, or one that a resolver read changed.
	moved bool
	// listed holds what commit has at the paths that git was asked about, and committed
	// at all of them, once that is needed.
	listed, committed map[string]git.Entry
	start             time.Time
}

// An edit is a path at which the work tree differs from the snapshot.
type edit struct {
	path           string
	added, deleted bool
}

func (s *state) isEdited(path string) bool {
	_, found := slices.BinarySearchFunc(s.edits, path, func(e edit, path string) int { return strings.Compare(e.path, path) })
	return found
}

func (s *state) isFarFromSnapshot() bool {
	claimed := 0
	for _, edit := range s.edits {
		if language, _ := languages.For(edit.path); language != nil {
			claimed++
		}
	}
	return claimed > maxOverlay || s.commit != "" && s.checked-len(s.dirty) > 4*maxOverlay
}

// scan finds how the work tree differs from the stored snapshot. Git says
// which paths can differ, and their content decides.
func (ix *Index) scan(ctx context.Context) (*state, error) {
	s := &state{links: map[string]bool{}, start: time.Now()}
	if ix.stored != nil {
		s.paths, s.links = ix.stored.paths()
	}
	listed, suspects, err := ix.candidates(ctx, s)
	if err != nil {
		return nil, err
	}
	s.checked, s.listed = len(suspects), listed
	found := make([]finding, len(suspects))
	if err := parallel.Until(ctx, len(suspects), func(_, i int) { found[i] = ix.inspect(suspects[i], listed) }); err != nil {
		return nil, err
	}
	present := map[string]bool{}
	for i, f := range found {
		if !f.differs {
			continue
		}
		path := suspects[i]
		s.edits = append(s.edits, edit{path, f.exists && !f.known, !f.exists})
		s.moved = s.moved || f.moves
		if f.exists != f.known {
			present[path] = f.exists
		}
		if delete(s.links, path); f.link {
			s.links[path] = true
		}
	}
	s.paths = withPaths(s.paths, present)
	return s, nil
}

// withPaths returns sorted paths with some added and some removed.
func withPaths(paths []string, present map[string]bool) []string {
	if len(present) == 0 {
		return paths
	}
	out := make([]string, 0, len(paths)+len(present))
	for _, path := range slices.Sorted(maps.Keys(present)) {
		at, found := slices.BinarySearch(paths, path)
		out = append(out, paths[:at]...)
		if paths = paths[at:]; found {
			paths = paths[1:]
		}
		if present[path] {
			out = append(out, path)
		}
	}
	return append(out, paths...)
}

// candidates returns the paths at which the work tree can differ from the
// snapshot. For those that git vouches for, listed has the entry in HEAD.
func (ix *Index) candidates(ctx context.Context, s *state) (listed map[string]git.Entry, suspects []string, err error) {
	listed = map[string]git.Entry{}
	repo := ix.opts.Repo
	var old *store.Patch
	if ix.stored != nil {
		old = &ix.stored.diff
	}
	if repo == nil {
		s.dirty, err = git.Walk(ix.opts.Root)
		s.dirty = slices.DeleteFunc(s.dirty, ix.isOwn)
	} else {
		s.commit = ix.Status.Head
		for _, entry := range ix.Status.Dirty {
			s.dirty = append(s.dirty, entry.Path)
		}
	}
	related := old != nil && old.Commit == s.commit
	if old != nil && !related && old.Commit != "" && s.commit != "" {
		// The snapshot's commit may be gone, or be of another repository.
		deltas, failed := repo.Diff(ctx, old.Commit, s.commit)
		related = failed == nil
		for _, delta := range deltas {
			listed[delta.Path] = delta.New
		}
	}
	var once []string // paths that were dirty, and are not now
	if old != nil {
		once = slices.DeleteFunc(slices.Clone(old.Dirty), func(path string) bool {
			_, still := slices.BinarySearch(s.dirty, path)
			return still
		})
	}
	switch {
	case s.commit == "":
	case !related:
		err = ix.listCommit(ctx, s)
		maps.Copy(listed, s.committed)
	default:
		var entries []git.Entry
		entries, err = repo.LookUp(ctx, s.commit, once)
		for _, entry := range entries {
			listed[entry.Path] = entry
		}
	}
	if old != nil && (!related || s.commit == "") {
		// What git lists nowhere is gone, or is ignored by now.
		for _, path := range s.paths {
			listed[path] = s.committed[path]
		}
	}
	suspects = slices.AppendSeq(slices.Clone(s.dirty), maps.Keys(listed))
	for _, path := range s.dirty {
		delete(listed, path)
	}
	slices.Sort(suspects)
	return listed, slices.Compact(suspects), err
}

func (ix *Index) listCommit(ctx context.Context, s *state) error {
	if s.committed != nil || s.commit == "" {
		return nil
	}
	entries, err := ix.opts.Repo.Files(ctx, s.commit)
	s.committed = make(map[string]git.Entry, len(entries))
	for _, entry := range entries {
		s.committed[entry.Path] = entry
	}
	return err
}

// A finding compares one path with the snapshot.
type finding struct{ exists, link, known, differs, moves bool }

func (ix *Index) inspect(path string, listed map[string]git.Entry) (f finding) {
	if entry, ok := listed[path]; ok {
		f.exists, f.link = entry.ID != "" && entry.Mode != git.ModeSubmodule, entry.Mode == git.ModeLink
	} else if info, err := os.Lstat(ix.abs(path)); err == nil {
		f.link = info.Mode()&fs.ModeSymlink != 0
		f.exists = f.link || info.Mode().IsRegular()
	}
	var old store.File
	if ix.stored != nil {
		var id store.FileID
		if id, f.known = ix.stored.FindFile(path); f.known {
			old = ix.stored.File(id)
		}
	}
	f.moves = f.exists != f.known || f.link != (old.Flags&store.Link != 0)
	f.differs = f.moves
	if !f.differs && old.Flags&(store.Claimed|store.Input) != 0 {
		data, _ := ix.read(path)
		f.differs = xxh3.Hash(data) != old.Content
		f.moves = f.differs && old.Flags&store.Input != 0
	}
	return f
}
