package git

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"winnow/internal/parallel"
)

// A State is the files of a work tree at one moment: a commit, and what
// differed from it.
type State struct {
	// Commit is "" before the first commit. Tree is its tree, which an amended
	// or empty commit shares. For a commit that this clone lacks, Tree is "".
	Commit, Tree string
	// Edits is sorted by path.
	Edits []Edit
}

// An Edit is a path at which a State differs from its commit.
type Edit struct {
	Path string
	// ID names the content, and is "" for a deleted file. It is git's id for an
	// ordinary file of ordinary size.
	ID string
	// Mode is that of an Entry.
	Mode uint32
	// Untracked is set if the commit has nothing at Path.
	Untracked bool
	// Content is nil if it was not kept.
	Content  []byte
	Modified time.Time
}

// Beyond these bounds a file is known by its size and time. A work tree with
// build output that is not ignored would otherwise be read whole.
const (
	maxHashedSize  = 1 << 20
	maxHashedFiles = 2000
)

// Fingerprint is the same for two states that have the same commit's files
// and the same edits. It is never 0.
func (s *State) Fingerprint() int64 {
	hash := xxh3.New()
	if _, _ = hash.WriteString(s.Tree); s.Tree == "" {
		_, _ = hash.WriteString(s.Commit)
	}
	for _, edit := range s.Edits {
		_, _ = fmt.Fprintf(hash, "\x00%s\x00%s\x00%o", edit.Path, edit.ID, edit.Mode)
	}
	return int64(hash.Sum64()>>1 | 1)
}

// StateOf returns the state that a commit holds. A name that this clone does not
// know is kept as it is.
func (r *Repo) StateOf(ctx context.Context, commit string) (*State, error) {
	if err := checkRefs(commit); err != nil {
		return nil, err
	}
	if ids := strings.Fields(r.ask(ctx, "rev-parse", commit+"^{commit}", commit+"^{tree}")); len(ids) == 2 && isID(ids[0]) {
		return &State{Commit: ids[0], Tree: ids[1]}, nil
	}
	return &State{Commit: commit}, ctx.Err()
}

// Edits reads the dirty files of a status, but for the untracked ones that skip
// accepts.
func (r *Repo) Edits(status *Status, skip func(path string) bool) []Edit {
	dirty := slices.DeleteFunc(slices.Clone(status.Dirty), func(entry Entry) bool { return entry.ID == "" && skip(entry.Path) })
	edits := make([]Edit, len(dirty))
	parallel.For(len(dirty), func(_, i int) {
		edits[i] = r.readEdit(dirty[i], status.Head, dirty[i].ID != "" || len(dirty) <= maxHashedFiles)
	})
	var differing []Edit
	for i, edit := range edits {
		if edit.ID != dirty[i].ID || edit.Mode != dirty[i].Mode {
			differing = append(differing, edit)
		}
	}
	return differing
}

func (r *Repo) readEdit(entry Entry, like string, hashed bool) Edit {
	edit, abs := Edit{Path: entry.Path, Untracked: entry.ID == ""}, filepath.Join(r.Root, entry.Path)
	info, err := os.Lstat(abs)
	if err != nil {
		return edit
	}
	edit.Modified, edit.Mode = info.ModTime(), ModeFile
	if info.Mode()&0o100 != 0 || runtime.GOOS == "windows" && entry.Mode == ModeExecutable {
		edit.Mode = ModeExecutable
	}
	switch {
	case info.IsDir():
		// What changed inside a submodule is not known, so no two states agree on it.
		if edit.ID, edit.Mode = "repository", ModeSubmodule; !edit.Untracked {
			edit.ID = fmt.Sprint("repository:", time.Now().UnixNano())
		}
		return edit
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(abs)
		edit.ID, edit.Mode = BlobID([]byte(filepath.ToSlash(target)), like), ModeLink
		return edit
	case hashed && info.Mode().IsRegular() && info.Size() <= maxHashedSize:
		if edit.Content, err = os.ReadFile(abs); err == nil {
			edit.ID = BlobID(edit.Content, like)
			return edit
		}
	}
	edit.ID = fmt.Sprintf("stat:%d:%d", info.Size(), info.ModTime().UnixNano())
	return edit
}

// Between returns the paths at which two states differ, sorted.
func (r *Repo) Between(ctx context.Context, from, to *State) ([]Delta, error) {
	deltas := map[string]Delta{}
	if from.Commit != to.Commit {
		committed, err := r.Diff(ctx, from.Commit, to.Commit)
		if err != nil {
			return nil, err
		}
		for _, delta := range committed {
			deltas[delta.Path] = delta
		}
	}
	var same []string
	for _, edit := range slices.Concat(from.Edits, to.Edits) {
		if _, ok := deltas[edit.Path]; !ok {
			same = append(same, edit.Path)
		}
	}
	entries, err := r.LookUp(ctx, to.Commit, same)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		deltas[entry.Path] = Delta{Path: entry.Path, Old: entry, New: entry}
	}
	for _, edit := range from.Edits {
		delta := deltas[edit.Path]
		delta.Old = Entry{edit.Path, edit.ID, edit.Mode}
		deltas[edit.Path] = delta
	}
	for _, edit := range to.Edits {
		delta := deltas[edit.Path]
		delta.New = Entry{edit.Path, edit.ID, edit.Mode}
		deltas[edit.Path] = delta
	}
	maps.DeleteFunc(deltas, func(_ string, d Delta) bool { return d.Old == d.New })
	return slices.SortedFunc(maps.Values(deltas), func(a, b Delta) int { return strings.Compare(a.Path, b.Path) }), nil
}

// Edit returns the state's edit at a path, or nil.
func (s *State) Edit(path string) *Edit {
	if at, ok := slices.BinarySearchFunc(s.Edits, Edit{Path: path}, ByPath); ok {
		return &s.Edits[at]
	}
	return nil
}

// Content returns what a state holds at an entry of a Delta, if that is known.
func (o *Objects) Content(state *State, entry Entry) (content []byte, ok bool) {
	if edit := state.Edit(entry.Path); edit != nil && edit.Content != nil {
		return edit.Content, true
	}
	if !isID(entry.ID) || entry.Mode == ModeSubmodule {
		return nil, entry.ID == ""
	}
	content, err := o.Read(entry.ID)
	return content, err == nil
}

// ByPath orders edits as a State has them.
func ByPath(a, b Edit) int { return strings.Compare(a.Path, b.Path) }
