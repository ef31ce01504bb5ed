package git

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"winnow/internal/bulk"
	"winnow/internal/parallel"
)

// A Scanner compares the work tree with git's index as git status does, but opens each
// folder once, on every core. It trusts a file's times no further than git would.
//
// A later Scan reads only the folders whose entries in the index differ, or that it has
// been told to forget. A Scanner is for one goroutine.
type Scanner struct {
	repo  *Repo
	enter func(folder string) error
	// version tells the index that was read from others, and written is its time.
	version indexVersion
	written syscall.Timespec
	tree    string
	// folders holds the tracked folders, and the others that are not ignored. The root is ".".
	folders map[string]*folder
	// tracked lists the first kind in the order of the index.
	tracked []*folder
	// newLinks is set if a folder has a file with several names that it did not have before.
	newLinks bool
}

type indexVersion struct {
	inode            uint64
	size             int64
	written, changed syscall.Timespec
	// end holds git's checksum.
	end [32]byte
}

// A folder is what the index has directly in it, and what was found there.
type folder struct {
	// prefix is its path with a slash, or "" for the root.
	prefix  string
	tracked bool
	files   []*indexEntry
	// subfolders holds the names of the tracked ones.
	subfolders []string

	// fresh is set while the rest holds.
	fresh bool
	found Scan
	// strangers holds what the index does not know, and ignored says of each whether git ignores it.
	strangers []stranger
	ignored   map[stranger]bool
	// linked holds the inodes of its files that have several names.
	linked []uint64
}

type stranger struct {
	name  string
	isDir bool
}

func (f *folder) path() string { return cmp.Or(strings.TrimSuffix(f.prefix, "/"), ".") }

// NewScanner fails where only git can scan. If enter is set, it is called before each
// folder is read, and its error ends the Scan.
func (r *Repo) NewScanner(enter func(folder string) error) (*Scanner, error) {
	// On a disk that ignores case, one file has several spellings.
	if !r.canScan() || r.exists(".GIT") {
		return nil, errUnusual
	}
	return &Scanner{repo: r, enter: enter}, nil
}

// Scan returns the differences as they are now. If it fails, git must be asked.
func (s *Scanner) Scan(ctx context.Context) (*Scan, error) {
	isFirst := s.folders == nil
	scan, err := s.scan(ctx)
	// A file that has gained a name may be a tracked one, in any folder.
	if err == nil && s.newLinks && !isFirst {
		for _, f := range s.tracked {
			f.fresh = false
		}
		scan, err = s.scan(ctx)
	}
	if s.newLinks = false; err != nil {
		s.version, s.folders, s.tracked = indexVersion{}, nil, nil
	}
	return scan, err
}

func (s *Scanner) scan(ctx context.Context) (*Scan, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	judge := s.repo.ignoreJudge(ctx)
	if s.folders == nil {
		// It will be needed, and takes as long to start as the index does to read.
		go func() { _ = judge.started() }()
	}
	if err := s.readIndex(); err != nil {
		return nil, err
	}
	root, err := unix.Open(s.repo.Root, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(root) }()
	scan, others := &Scan{Tree: s.tree}, map[*folder]bool{}
	for level := s.tracked; len(level) > 0; {
		if err := s.refresh(ctx, root, judge, level); err != nil {
			return nil, err
		}
		var below []*folder
		for _, f := range level {
			scan.add(&f.found)
			for _, stranger := range f.strangers {
				switch name := f.prefix + stranger.name; {
				case f.ignored[stranger]:
				case stranger.isDir:
					if s.folders[name] == nil {
						s.folders[name] = &folder{prefix: name + "/"}
					}
					below, others[s.folders[name]] = append(below, s.folders[name]), true
				default:
					scan.Untracked = append(scan.Untracked, name)
				}
			}
		}
		level = below
	}
	if len(s.folders) > len(s.tracked)+len(others) {
		maps.DeleteFunc(s.folders, func(_ string, f *folder) bool { return !f.tracked && !others[f] })
	}
	return scan, nil
}

// refresh reads those of some folders that are not fresh, and asks git about what is new in them.
func (s *Scanner) refresh(ctx context.Context, root int, judge *ignoreJudge, folders []*folder) error {
	var stale []*folder
	var linked [][]uint64
	for _, f := range folders {
		if f.fresh {
			continue
		}
		// A folder comes before those in it, so it is watched in time to tell of any that come or move.
		if stale, linked = append(stale, f), append(linked, f.linked); s.enter != nil {
			if err := s.enter(f.path()); err != nil {
				return err
			}
		}
	}
	failures, readers := make([]error, len(stale)), make([]folderReader, parallel.Workers())
	err := parallel.Until(ctx, len(stale), func(worker, i int) { failures[i] = readers[worker].read(s, root, stale[i]) })
	if err := cmp.Or(err, cmp.Or(failures...)); err != nil {
		return err
	}
	var paths []string
	var asked []func(ignored bool)
	for i, f := range stale {
		s.newLinks = s.newLinks || len(f.linked) > 0 && !slices.Equal(f.linked, linked[i])
		known := f.ignored
		if f.ignored = nil; len(f.strangers) > 0 {
			f.ignored = make(map[stranger]bool, len(f.strangers))
		}
		for _, stranger := range f.strangers {
			if ignored, ok := known[stranger]; ok {
				f.ignored[stranger] = ignored
			} else {
				paths, asked = append(paths, f.prefix+stranger.name), append(asked, func(ignored bool) { f.ignored[stranger] = ignored })
			}
		}
	}
	verdicts, err := judge.ignores(paths)
	for i, ignored := range verdicts {
		asked[i](ignored)
	}
	return err
}

// Touch notes that something directly in a folder has changed.
func (s *Scanner) Touch(folder string) {
	if f := s.folders[folder]; f != nil {
		f.fresh = false
	}
}

// Forget drops all that is known of a folder and those below it, as when it has moved, or its rules have changed.
func (s *Scanner) Forget(dir string) {
	f := s.folders[dir]
	if f == nil {
		return
	}
	for _, name := range f.subfolders {
		s.Forget(f.prefix + name)
	}
	for _, stranger := range f.strangers {
		if stranger.isDir {
			s.Forget(f.prefix + stranger.name)
		}
	}
	f.fresh, f.strangers, f.ignored = false, nil, nil
}

// Ignores reports whether the last Scan found a name in a folder to be ignored.
func (s *Scanner) Ignores(folder, name string, isDir bool) bool {
	f := s.folders[folder]
	return f != nil && f.ignored[stranger{name, isDir}]
}

// readIndex reads git's index if it is not the one that was read last.
func (s *Scanner) readIndex() error {
	file, err := os.Open(filepath.Join(s.repo.gitDir, "index"))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var stat syscall.Stat_t
	if err := syscall.Fstat(int(file.Fd()), &stat); err != nil {
		return err
	}
	version := indexVersion{inode: stat.Ino, size: stat.Size, written: stat.Mtim, changed: stat.Ctim}
	if _, err := file.ReadAt(version.end[:], stat.Size-int64(len(version.end))); err != nil || version == s.version {
		return err
	}
	data := bulk.Make[byte](int(stat.Size))
	if _, err := io.ReadFull(file, data); err != nil {
		return err
	}
	index, err := parseIndex(unsafe.String(unsafe.SliceData(data), len(data)))
	if err != nil {
		return err
	}
	old := s.folders
	s.version, s.written, s.tree = version, stat.Mtim, index.tree
	s.group(index.entries)
	for name, was := range old {
		switch f := s.folders[name]; {
		case f == nil && !was.tracked:
			s.folders[name] = was
		case f != nil:
			// The rules that ignore a name do not depend on the index.
			f.found, f.strangers, f.ignored, f.linked = was.found, was.strangers, was.ignored, was.linked
			f.fresh = was.fresh && was.tracked && slices.Equal(f.subfolders, was.subfolders) && slices.EqualFunc(f.files, was.files, isSameEntry)
		}
	}
	// Forget could no longer come to the folders below one that has changed.
	maps.DeleteFunc(s.folders, func(name string, f *folder) bool { return !f.tracked && !s.isReachable(name) })
	return nil
}

func (s *Scanner) isReachable(name string) bool {
	parent := s.folders[path.Dir(name)]
	return parent != nil && parent.fresh && (parent.tracked || s.isReachable(path.Dir(name)))
}

// isSameEntry leaves out the times and the inode, which only spare reading a file.
func isSameEntry(a, b *indexEntry) bool {
	return a.path == b.path && a.record[4*sizeField:] == b.record[4*sizeField:] && a.field(modeField) == b.field(modeField)
}

// group sorts the entries of an index into folders.
func (s *Scanner) group(entries []indexEntry) {
	root := &folder{tracked: true}
	s.folders, s.tracked = make(map[string]*folder, len(entries)/4), []*folder{root}
	s.folders["."] = root
	open := []*folder{root}
	for i := range entries {
		entry := &entries[i]
		for !strings.HasPrefix(entry.path, open[len(open)-1].prefix) {
			open = open[:len(open)-1]
		}
		f := open[len(open)-1]
		for {
			name, _, nested := strings.Cut(entry.path[len(f.prefix):], "/")
			if !nested {
				break
			}
			f.subfolders = append(f.subfolders, name)
			f = &folder{prefix: entry.path[:len(f.prefix)+len(name)+1], tracked: true}
			s.folders[f.path()], s.tracked, open = f, append(s.tracked, f), append(open, f)
		}
		f.files = append(f.files, entry)
	}
}
