package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// maxRehashedSize bounds the files that a scan reads. Git judges larger ones.
const maxRehashedSize = 64 << 20

// A folderReader compares folders with the index. It is for one goroutine.
type folderReader struct {
	buffer []byte
	names  []string
}

// read renews all that a folder holds but for ignored.
func (r *folderReader) read(s *Scanner, root int, f *folder) error {
	f.found, f.strangers, f.linked, f.fresh = Scan{}, nil, nil, true
	// A link in place of a folder is an error, also if the way to another leads through it.
	dir, err := unix.Openat(root, f.path(), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) {
		for _, file := range f.files {
			f.judge(s, file, nil)
		}
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = unix.Close(dir) }()
	var stat unix.Stat_t
	for _, file := range f.files {
		switch err := unix.Fstatat(dir, file.path[len(f.prefix):], &stat, unix.AT_SYMLINK_NOFOLLOW); {
		case errors.Is(err, unix.ENOENT):
			f.judge(s, file, nil)
		case err != nil:
			return err
		default:
			// A write through another of its names would reach no watch of this folder.
			f.fresh = !f.noteLinks(&stat) && f.fresh
			f.judge(s, file, &stat)
		}
	}
	if err := r.list(dir); err != nil {
		return err
	}
	for _, name := range r.names {
		if name == ".git" && !f.tracked {
			f.found.Unlisted, f.strangers = []string{f.path()}, nil
			return nil
		}
		if name == ".git" || f.tracks(s, name) || unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
			continue
		}
		f.noteLinks(&stat)
		if kind := stat.Mode & unix.S_IFMT; kind == unix.S_IFDIR || kind == unix.S_IFREG || kind == unix.S_IFLNK {
			f.strangers = append(f.strangers, stranger{name, kind == unix.S_IFDIR})
		}
	}
	return nil
}

// noteLinks reports whether a file has several names.
func (f *folder) noteLinks(stat *unix.Stat_t) bool {
	isLinked := stat.Nlink > 1 && stat.Mode&unix.S_IFMT == unix.S_IFREG
	if isLinked {
		f.linked = append(f.linked, stat.Ino)
	}
	return isLinked
}

func (r *folderReader) list(dir int) error {
	if r.names = r.names[:0]; r.buffer == nil {
		r.buffer = make([]byte, 32<<10)
	}
	for {
		n, err := unix.ReadDirent(dir, r.buffer)
		if n <= 0 {
			return err
		}
		_, _, r.names = unix.ParseDirent(r.buffer[:n], -1, r.names)
	}
}

func (f *folder) tracks(s *Scanner, name string) bool {
	_, isFile := slices.BinarySearchFunc(f.files, name, func(file *indexEntry, name string) int { return strings.Compare(file.path[len(f.prefix):], name) })
	if isFile {
		return true
	}
	sub := s.folders[f.prefix+name]
	return sub != nil && sub.tracked
}

// judge notes a tracked file if it may have changed. Stat is nil if it is gone.
func (f *folder) judge(s *Scanner, file *indexEntry, stat *unix.Stat_t) {
	found, flags, mode := &f.found, file.flags(), file.field(modeField)
	switch {
	case stat == nil && flags&skipWorktree != 0:
		// A file that a sparse checkout leaves out has not changed.
	case stat != nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR && mode != ModeSubmodule:
		found.Changed, found.Unlisted = append(found.Changed, file.entry()), append(found.Unlisted, strings.Clone(file.path))
		f.fresh = false
	case flags&(stageBits|intentToAdd) != 0, mode == ModeSubmodule && flags&(assumeUnchanged|skipWorktree) == 0:
		found.Unsure = append(found.Unsure, strings.Clone(file.path))
	case stat == nil, flags&(assumeUnchanged|skipWorktree) != 0:
		found.Changed = append(found.Changed, file.entry())
	case modeOf(stat) != mode:
		// Git may have been told to overlook that.
		found.Unsure = append(found.Unsure, strings.Clone(file.path))
	case !s.vouchesFor(file, stat):
		f.compare(s.repo.Root, file, stat)
	}
}

func modeOf(stat *unix.Stat_t) uint32 {
	switch kind := stat.Mode & unix.S_IFMT; {
	case kind != unix.S_IFREG:
		return kind
	case stat.Mode&0o100 != 0:
		return ModeExecutable
	}
	return ModeFile
}

// emptyIDs are those of a file with no bytes. With any other, a size of 0 is git's mark of doubt.
var emptyIDs = []string{
	"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
	"473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
}

// vouchesFor reports whether a file is as git noted it. One that is as new as the
// index may have been written again in the same tick of the clock.
func (s *Scanner) vouchesFor(file *indexEntry, stat *unix.Stat_t) bool {
	return file.field(writtenSeconds) == uint32(stat.Mtim.Sec) && file.field(writtenNanos) == uint32(stat.Mtim.Nsec) &&
		file.field(changedSeconds) == uint32(stat.Ctim.Sec) && file.field(changedNanos) == uint32(stat.Ctim.Nsec) &&
		file.field(inodeField) == uint32(stat.Ino) && file.field(sizeField) == uint32(stat.Size) &&
		stat.Mtim.Nano() < s.written.Nano() && (stat.Size > 0 || slices.Contains(emptyIDs, file.entry().ID))
}

// compare judges a file by its size and its bytes.
func (f *folder) compare(root string, file *indexEntry, stat *unix.Stat_t) {
	found, entry, noted := &f.found, file.entry(), file.field(sizeField)
	if noted != uint32(stat.Size) && noted != 0 {
		found.Changed = append(found.Changed, entry)
		return
	}
	data, err := []byte(nil), errUnusual
	if abs := filepath.Join(root, entry.Path); entry.Mode == ModeLink {
		var target string
		target, err = os.Readlink(abs)
		data = []byte(target)
	} else if stat.Size <= maxRehashedSize {
		data, err = os.ReadFile(abs)
	}
	if err != nil {
		found.Unsure = append(found.Unsure, entry.Path)
	} else if BlobID(data, entry.ID) != entry.ID {
		found.Rewritten = append(found.Rewritten, SizedEntry{entry, stat.Size})
	}
}
