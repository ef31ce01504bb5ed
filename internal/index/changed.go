package index

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"

	"winnow/internal/git"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/text"
)

// A Changed is a path at which the work tree differs from a base.
type Changed struct {
	Path           string
	Added, Deleted bool
	// Whole is set if all of the file counts as changed, whatever it holds.
	Whole bool
	// Only, if set, limits a Whole change to the symbols so named.
	Only []string
	// Recoded is set if it is saved in another encoding.
	Recoded bool
	// Submodule is set for a submodule or a nested repository.
	Submodule bool

	// old is the file's content in the base, and wasLink its kind.
	old     []byte
	oldID   string
	wasLink bool
}

// IsOpaque reports whether the file must be taken as a whole, since comparing
// its two texts would not show the change.
func (c Changed) IsOpaque() bool { return c.Whole || c.Recoded }

// ChangedSince returns the paths that differ from a commit, sorted.
func (ix *Index) ChangedSince(ctx context.Context, base string) ([]Changed, error) {
	entries := map[string]git.Entry{}
	for _, entry := range ix.Status.Dirty {
		entries[entry.Path] = entry
	}
	if base != ix.Status.Head {
		deltas, err := ix.opts.Repo.Diff(ctx, base, ix.Status.Head)
		if err != nil {
			return nil, err
		}
		for _, delta := range deltas {
			entries[delta.Path] = delta.Old
		}
	}
	var changes []Changed
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		change, differs, err := ix.compareEntry(path, entries[path])
		if err != nil {
			return nil, fmt.Errorf("read %s in the base commit: %w", path, err)
		}
		if differs {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// ChangedBetween returns the changes that lead from one state to another, given
// their deltas. A file whose two texts are not the one at hand and the one on
// disk counts as wholly changed.
func (ix *Index) ChangedBetween(from *git.State, deltas []git.Delta) (changes []Changed) {
	for _, delta := range deltas {
		data, unread := ix.read(delta.Path)
		exists := ix.Tree().IsFile(delta.Path)
		onDisk := !exists && delta.New.ID == "" || exists && unread == nil && git.BlobID(data, delta.New.ID) == delta.New.ID
		old, known := ix.objects.Content(from, delta.Old)
		if !onDisk || !known {
			changes = append(changes, ix.WhollyChanged([]string{delta.Path})...)
			continue
		}
		change := Changed{Path: delta.Path, Added: delta.Old.ID == "", Deleted: !exists, old: old, oldID: delta.Old.ID, wasLink: delta.Old.Mode == git.ModeLink}
		change.Recoded = exists && !change.Added && isRecoded(delta.Path, old, data)
		changes = append(changes, change)
	}
	return changes
}

// isRecoded reports whether a file is saved in another encoding. Files are
// compared as decoded text, but the tools that read them may refuse a byte order
// mark. Only compilers all accept that of UTF-8.
func isRecoded(path string, before, after []byte) bool {
	was, is := text.Mark(before), text.Mark(after)
	return was != is && (!languages.IsSource(path) || was == text.UTF16 || is == text.UTF16)
}

func (ix *Index) compareEntry(path string, old git.Entry) (change Changed, differs bool, err error) {
	exists := ix.Tree().IsFile(path)
	change = Changed{Path: path, Added: old.ID == "", Deleted: !exists, oldID: old.ID, wasLink: old.Mode == git.ModeLink}
	if _, err := os.Lstat(ix.abs(path + "/.git")); err == nil || old.Mode == git.ModeSubmodule {
		return Changed{Path: path, Submodule: true}, true, nil
	}
	if change.Added {
		return change, exists, nil
	}
	data, unread := ix.read(path)
	if exists && unread == nil && git.BlobID(data, old.ID) == old.ID {
		change.old = data
		return change, ix.modeDiffers(path, old.Mode), nil
	}
	change.old, err = ix.objects.Read(old.ID)
	change.Recoded = exists && isRecoded(path, change.old, data)
	return change, true, err
}

func (ix *Index) modeDiffers(path string, mode uint32) bool {
	info, err := os.Lstat(ix.abs(path))
	if err != nil || runtime.GOOS == "windows" {
		return false
	}
	if info.Mode()&fs.ModeSymlink != 0 || mode == git.ModeLink {
		return info.Mode()&fs.ModeSymlink == 0 || mode != git.ModeLink
	}
	return (info.Mode()&0o100 != 0) != (mode == git.ModeExecutable)
}

// WhollyChanged returns paths as changes of all they hold, sorted. A folder
// stands for its files. A path that is not there counts as deleted.
func (ix *Index) WhollyChanged(paths []string) []Changed {
	var files []string
	for _, path := range paths {
		if ix.Tree().IsDir(path) {
			files = slices.AppendSeq(files, ix.Tree().Under(path))
		} else {
			files = append(files, path)
		}
	}
	slices.Sort(files)
	var changes []Changed
	for _, path := range slices.Compact(files) {
		_, err := os.Lstat(ix.abs(path + "/.git"))
		changes = append(changes, Changed{Path: path, Whole: true, Deleted: err != nil && !ix.Tree().IsFile(path), Submodule: err == nil})
	}
	return changes
}

// maxEarlyParses bounds the work that parseCommitted may do in vain.
const maxEarlyParses = 8

// parseCommitted starts to parse what HEAD holds for the edited files. That is
// most often their base too, and a second core is idle while they are parsed.
func (ix *Index) parseCommitted() {
	ix.committed = map[git.Entry]func() *lang.File{}
	for _, entry := range ix.Status.Dirty[:min(len(ix.Status.Dirty), maxEarlyParses)] {
		if !languages.IsSource(entry.Path) || entry.Mode != git.ModeFile && entry.Mode != git.ModeExecutable {
			continue
		}
		facts := sync.OnceValue(func() *lang.File {
			data, err := ix.objects.Read(entry.ID)
			return extract(entry.Path, data, err != nil, true)
		})
		ix.committed[git.Entry{Path: entry.Path, ID: entry.ID}] = facts
		ix.background.Go(func() { facts() })
	}
}
