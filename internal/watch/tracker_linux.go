package watch

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"winnow/internal/git"
)

// A tracker keeps a scan of the work tree current, and gives it to the commands that ask.
//
// The kernel queues an event before the write that causes it returns. A folder is watched
// before it is read, and the queue is emptied before each answer. So an answer is never
// older than the last write of whoever asks.
type tracker struct {
	*Options
	// repo asks no watcher. gitDirs holds its own folder and the one that has the refs.
	repo    *git.Repo
	gitDirs [2]string
	// changed is signalled when a file that matters may have changed.
	changed chan struct{}
	events  *os.File
	inotify int
	// listener is nil while another watcher has the address.
	listener atomic.Pointer[net.UnixListener]
	running  sync.WaitGroup

	// mu guards the rest, and the reading of events.
	mu      sync.Mutex
	closed  bool
	scanner *git.Scanner
	buffer  []byte
	// rules is a hash of ruleFiles, which no watch covers.
	ruleFiles []string
	rules     uint64
	// commits is nil once a watch in ofGit has seen a change.
	commits *commits
	ofGit   map[int32]bool
	// folders holds the paths that each watch has had.
	folders map[int32][]string
}

// A write to a mapped file shows only when it is closed.
const eventMask = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE |
	unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_EXCL_UNLINK

// localDisks lists the file systems that only this kernel writes to, so that every write has an event.
var localDisks = []uint32{
	unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.BCACHEFS_SUPER_MAGIC,
	unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic,
}

const zfsMagic = 0x2FC12FC1

var errRemote = errors.New("the files may change without an event")

func newTracker(ctx context.Context, opts *Options) (_ *tracker, err error) {
	t := &tracker{
		Options: opts, repo: new(*opts.Repo), changed: make(chan struct{}, 1), buffer: make([]byte, 64<<10),
		folders: map[int32][]string{}, ofGit: map[int32]bool{},
	}
	t.repo.Watcher = nil
	if t.scanner, err = t.repo.NewScanner(t.watch); err != nil {
		return nil, err
	}
	if t.gitDirs[0], t.gitDirs[1], err = t.repo.Dirs(ctx); err != nil {
		return nil, err
	}
	if t.inotify, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err != nil {
		return nil, err
	}
	t.events = os.NewFile(uintptr(t.inotify), "inotify")
	if _, err := t.scan(ctx); err != nil {
		t.close()
		return nil, err
	}
	t.running.Go(t.follow)
	t.listen(ctx)
	return t, nil
}

func (t *tracker) add(dir string) (int32, error) {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) == nil && !slices.Contains(localDisks, uint32(disk.Type)) {
		return -1, errRemote
	}
	id, err := unix.InotifyAddWatch(t.inotify, dir, eventMask)
	if err != nil {
		err = &os.PathError{Op: "watch", Path: dir, Err: err}
	}
	return int32(id), err
}

func (t *tracker) watch(folder string) error {
	id, err := t.add(filepath.Join(t.Root, folder))
	if errors.Is(err, os.ErrNotExist) {
		return nil // the folder above it will tell if it comes
	} else if err != nil {
		return err
	}
	if known := t.folders[id]; !slices.Contains(known, folder) {
		t.folders[id] = append(known, strings.Clone(folder))
	}
	return nil
}

// follow takes events as they come, until the tracker is closed.
func (t *tracker) follow() {
	if raw, err := t.events.SyscallConn(); err == nil {
		_ = raw.Read(func(uintptr) bool {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.drain()
			return false
		})
	}
}

// drain takes all events that are queued.
func (t *tracker) drain() {
	for !t.closed {
		n, err := unix.Read(t.inotify, t.buffer)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case errors.Is(err, unix.EAGAIN):
			return
		case err != nil:
			t.lose()
			return
		}
		for rest := t.buffer[:n]; len(rest) > 0; {
			// The watch, the mask, a cookie, and the length of the name
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
			name := bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00")
			t.take(int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:]), string(name))
			rest = rest[end:]
		}
	}
}

// lose makes the next scan a whole one.
func (t *tracker) lose() {
	t.scanner.Forget(".")
	t.forgetCommits()
	t.wake()
}

func (t *tracker) wake() {
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func (t *tracker) take(watch int32, mask uint32, name string) {
	if mask&unix.IN_Q_OVERFLOW != 0 {
		t.lose()
		return
	}
	if t.ofGit[watch] && name != "index" && !strings.HasSuffix(name, ".lock") {
		t.forgetCommits()
	}
	isDir := mask&unix.IN_ISDIR != 0
	for _, folder := range t.folders[watch] {
		// A file of rules counts even if it ignores itself.
		isIgnored := name != ".gitignore" && t.scanner.Ignores(folder, name, isDir)
		switch {
		case name == "" || name == ".gitignore":
			t.scanner.Forget(folder)
		case isIgnored && mask&(unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVE) == 0:
			// It may be a log, and written to all the time.
		default:
			t.scanner.Touch(folder)
			t.scanner.Forget(path.Join(folder, name))
		}
		if !isIgnored && mask&(unix.IN_ATTRIB|unix.IN_CLOSE_WRITE|unix.IN_IGNORED) == 0 && !t.isOwn(filepath.Join(t.Root, folder, name)) {
			t.wake()
		}
	}
	if mask&unix.IN_IGNORED != 0 {
		delete(t.folders, watch)
		delete(t.ofGit, watch)
	}
}

// scan returns the state of the work tree as it is now.
func (t *tracker) scan(ctx context.Context) (*git.Scan, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.catchUp(ctx); err != nil {
		return nil, err
	}
	return t.scanner.Scan(ctx)
}

// catchUp forgets all that is no longer true.
func (t *tracker) catchUp(ctx context.Context) (err error) {
	if t.closed {
		return os.ErrClosed
	}
	if t.drain(); t.ruleFiles != nil && t.hashRules() == t.rules {
		return nil
	}
	if t.ruleFiles, err = t.repo.RuleFiles(ctx); err != nil {
		t.ruleFiles = nil
		return err
	}
	t.rules = t.hashRules()
	t.scanner.Forget(".")
	t.forgetCommits()
	return nil
}

func (t *tracker) hashRules() uint64 {
	hash := xxh3.New()
	for _, file := range t.ruleFiles {
		data, _ := os.ReadFile(file)
		_, _ = fmt.Fprintf(hash, "%d:%s", len(data), data)
	}
	return hash.Sum64()
}

func (t *tracker) close() {
	t.mu.Lock()
	t.closed = true
	t.forgetCommits()
	t.mu.Unlock()
	if listener := t.listener.Load(); listener != nil {
		_ = listener.Close()
	}
	_ = t.events.Close()
	t.running.Wait()
}
