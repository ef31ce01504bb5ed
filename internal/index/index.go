// Package index keeps the dependency graph of a work tree.
//
// An open Index always describes the files on disk. It starts from the stored
// snapshot, which may be of any state, and lays the files that differ over it.
// What it answers never depends on which snapshot that was.
package index

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"winnow/internal/git"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/filetree"
	"winnow/internal/lang/languages"
	"winnow/internal/storage"
)

// Options says which work tree to open, and how.
type Options struct {
	// Root is the absolute path of the work tree.
	Root string
	// Repo is nil for a folder that is not a repository.
	Repo *git.Repo
	// Storage is the folder that holds the snapshot.
	Storage string
	Mode    Mode
	// Fresh disregards the stored snapshot, and the extractors' stored answers.
	Fresh      bool
	Extractors Extractors
	// Progress, if set, is told how many files are parsed. Calls do not overlap.
	Progress func(done, total int)
	// Warn, if set, is told of trouble that does not affect the answer.
	Warn func(message string)
}

// A Mode says when the snapshot is written.
type Mode uint8

// The modes.
const (
	// Auto writes a snapshot if there is none, or if many files differ from it.
	Auto Mode = iota
	// Existing is Auto, but fails with ErrNoSnapshot if there is none.
	Existing
	// Refresh writes one if anything differs, and fails if it cannot.
	Refresh
)

// ErrNoSnapshot reports that mode Existing found nothing to open.
var ErrNoSnapshot = errors.New("no index")

// maxOverlay is the number of differing files beyond which a new snapshot is
// worth its cost, since every later query would read them again.
const maxOverlay = 64

// An Index is the graph of a work tree. It is for one goroutine.
type Index struct {
	*Graph
	// Status is nil outside a repository.
	Status *git.Status
	// Differing lists the paths that differed from the stored snapshot, in the
	// ways that matter to it. If there was none, that is all of them.
	Differing []string
	// Unknown lists those of Differing that the stored snapshot did not have.
	Unknown []string
	// Written is set if a new snapshot was built.
	Written bool
	// Reextracted lists the files for which an extractor's answer is new or gone, and
	// ExtractorWarnings says where one failed.
	Reextracted, ExtractorWarnings []string

	opts  Options
	world *world
	// stored is nil if no snapshot was read. Earlier is the graph under the edits, which may be a newer one.
	stored, earlier *Graph
	objects         *git.Objects
	// parsed holds the facts that were read from disk, with their hashes.
	parsed map[string]*lang.File
	state  *state
	// committed holds the facts of some files as HEAD has them, by path and id.
	committed  map[git.Entry]func() *lang.File
	background sync.WaitGroup
	// answers is nil without extractors.
	answers *answers
	told    told
}

// Open brings the index up to date with the files on disk. The caller must
// call Close. If ctx ends, it stops between files and stores nothing.
func Open(ctx context.Context, opts Options) (_ *Index, err error) {
	ix := &Index{opts: opts, parsed: map[string]*lang.File{}}
	defer func() {
		if err != nil {
			ix.Close()
		}
	}()
	loaded := make(chan error, 1)
	go func() { loaded <- ix.load() }()
	if opts.Repo != nil {
		ix.objects = opts.Repo.Objects(ctx)
		ix.Status, err = opts.Repo.Status(ctx, ix.objects)
	}
	if err := errors.Join(err, <-loaded); err != nil {
		return nil, err
	}
	if opts.Repo != nil {
		ix.Status.Dirty = slices.DeleteFunc(ix.Status.Dirty, func(entry git.Entry) bool { return entry.ID == "" && ix.isOwn(entry.Path) })
	}
	if opts.Repo != nil && opts.Mode != Refresh {
		ix.parseCommitted()
	}
	state, err := ix.scan(ctx)
	if err != nil {
		return nil, err
	}
	ix.state = state
	for _, edit := range state.edits {
		ix.Differing = append(ix.Differing, edit.path)
		if edit.added {
			ix.Unknown = append(ix.Unknown, edit.path)
		}
	}
	if err := ix.askExtractors(ctx); err != nil {
		return nil, err
	}
	if ix.stored == nil || opts.Mode == Refresh && ix.isOutdated() || state.isFarFromSnapshot() || !ix.overlay(state) {
		return ix, ix.build(ctx, state)
	}
	ix.addAnswers()
	return ix, nil
}

// isOwn reports whether a file is one of those that winnow keeps in the storage folder.
func (ix *Index) isOwn(file string) bool {
	return storage.IsPrivate(path.Base(file)) && filepath.Dir(ix.abs(file)) == ix.opts.Storage
}

func (ix *Index) isOutdated() bool {
	return !ix.Written && (len(ix.state.edits) > 0 || ix.stored.diff.Commit != ix.state.commit)
}

// Store writes a snapshot, if the stored one is not of the files on disk. IDs
// from before the call are void.
func (ix *Index) Store(ctx context.Context) error {
	if !ix.isOutdated() {
		return nil
	}
	return ix.build(ctx, ix.state)
}

// Path returns where the snapshot of a storage folder is.
func Path(dir string) string { return filepath.Join(dir, storage.Snapshot) }

// Verify reads all of a stored index, and counts its tests.
func Verify(dir string) (tests int, err error) {
	snapshot, err := store.Verify(Path(dir))
	if err != nil {
		return 0, err
	}
	return len(newGraph(snapshot, snapshot.ReadPatch(Path(dir))).Tests()), snapshot.Close()
}

// RemoveLeftovers deletes the unfinished snapshots of writers that were killed, and counts them.
func RemoveLeftovers(storage string) int { return store.RemoveLeftovers(Path(storage)) }

func (ix *Index) load() error {
	if ix.opts.Fresh {
		return nil
	}
	switch snapshot, err := store.Open(Path(ix.opts.Storage)); {
	case err == nil:
		ix.stored = newGraph(snapshot, snapshot.ReadPatch(Path(ix.opts.Storage)))
		ix.earlier = ix.stored
	case errors.Is(err, store.ErrDamaged):
		ix.warn("%v; rebuilding it", err)
	case ix.opts.Mode == Existing && errors.Is(err, fs.ErrNotExist):
		return ErrNoSnapshot
	}
	return nil
}

func (ix *Index) warn(format string, args ...any) {
	if ix.opts.Warn != nil {
		ix.opts.Warn(fmt.Sprintf(format, args...))
	}
}

// Tree returns the files on disk, without ignored ones.
func (ix *Index) Tree() *filetree.Tree { return ix.world.tree }

// Objects returns the reader of the repository's objects, or nil if there is none.
func (ix *Index) Objects() *git.Objects { return ix.objects }

// Resolver returns a language's resolver for the files on disk.
func (ix *Index) Resolver(language *lang.Language) lang.Resolver { return ix.world.resolver(language) }

// Facts returns the facts and placement of a file that is claimed, or in which an
// extractor found units. For any other it returns nil.
func (ix *Index) Facts(path string) *link.File { return ix.withUnits(path, ix.world.File(path)) }

// CodeFiles returns the facts of the files of code under a folder, sorted.
func (ix *Index) CodeFiles(dir string) []*link.File {
	paths := slices.DeleteFunc(slices.Collect(ix.Tree().Under(dir)), func(path string) bool { return !languages.IsSource(path) })
	ix.world.load(paths)
	files := make([]*link.File, len(paths))
	for at, path := range paths {
		files[at] = ix.Facts(path)
	}
	return files
}

// Header returns what the header of one of a file's symbols depends on.
func (ix *Index) Header(f *link.File, symbol *lang.Symbol) []link.Key {
	return link.New(ix.world).Header(f, symbol)
}

// Size returns the size of a file on disk, or 0.
func (ix *Index) Size(path string) int64 {
	if info, err := os.Lstat(ix.abs(path)); err == nil {
		return info.Size()
	}
	return 0
}

// Close releases the index. Strings that came from it may not be used
// afterwards, since they may lie in the mapped snapshot.
func (ix *Index) Close() {
	ix.background.Wait()
	if ix.objects != nil {
		ix.objects.Close()
	}
	if ix.stored != nil {
		_ = ix.stored.base.Close()
	}
}
