package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"winnow/internal/git"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
	"winnow/internal/lang/filetree"
	"winnow/internal/lang/languages"
	"winnow/internal/parallel"
	"winnow/internal/storage"
	"winnow/internal/text"
)

// A builder makes a graph that is to be stored.
type builder struct {
	*Index
	ctx   context.Context
	state *state
	// readings has an entry for each edit.
	readings []reading

	// resolving is used under resolveMu. Inputs holds a hash of each file it read.
	resolveMu sync.Mutex
	resolving *world
	inputs    map[string]uint64

	mu     sync.Mutex
	dirty  []string
	done   int
	failed error
}

// build makes the graph of the work tree, with the stored facts of every file
// that is unchanged, and stores it.
func (ix *Index) build(ctx context.Context, s *state) error {
	b := &builder{Index: ix, ctx: ctx, state: s, dirty: slices.Clone(s.dirty), inputs: map[string]uint64{}}
	b.resolving = newWorld(filetree.New(s.paths, s.links, b.readInput), nil)
	g, write, err := b.make()
	if err := cmp.Or(err, b.failed, ctx.Err()); err != nil {
		return err
	}
	ix.Graph, ix.earlier, ix.Written = g.fork(), g, true
	ix.world = newWorld(filetree.New(s.paths, s.links, ix.read), ix.currentFacts)
	ix.addAnswers()
	if err = storage.Prepare(ix.opts.Storage); err == nil {
		err = write(Path(ix.opts.Storage))
	}
	if err != nil {
		err = fmt.Errorf("cannot store the index: %w; %s", err, storage.Remedy(err, storage.MakeWritable))
	}
	if err != nil && ix.opts.Mode != Refresh {
		ix.warn("%v", err)
		return nil
	}
	return err
}

var (
	// maxPatchShare bounds a patch by its snapshot's size, since every query decodes it.
	maxPatchShare = 0.08
	// leastPatched is the size below which a snapshot takes no time to write.
	leastPatched = 2 << 20
)

// make returns the graph, and a function that stores it: as a patch, or else as a snapshot.
func (b *builder) make() (g *Graph, write func(path string) error, err error) {
	if g, err = b.merge(); err != nil {
		return nil, nil, err
	}
	if g == nil {
		contents, err := b.linkAll()
		if err != nil {
			return nil, nil, err
		}
		return b.pack(contents)
	}
	g.diff.Commit, g.diff.Dirty = b.state.commit, b.dirtyPaths()
	if size := g.base.Size(); size >= leastPatched {
		if patch := g.base.EncodePatch(&g.diff); float64(len(patch)) <= maxPatchShare*float64(size) {
			return g, func(path string) error { return store.WritePatch(path, patch) }, nil
		}
	}
	return b.pack(g.contents(b.state.paths))
}

// dirtyPaths returns those that differ from the commit. They are known once the files have been read.
func (b *builder) dirtyPaths() []string { return slices.Compact(slices.Sorted(slices.Values(b.dirty))) }

// pack is make for a new snapshot.
func (b *builder) pack(contents *store.Contents) (g *Graph, write func(path string) error, err error) {
	if contents.Commit, contents.Dirty = b.state.commit, b.dirtyPaths(); b.stored != nil {
		contents.Old = b.stored.base
	}
	snapshot, err := store.Pack(*contents)
	if err != nil {
		return nil, nil, err
	}
	return newGraph(snapshot, snapshot.NewPatch()), snapshot.Write, nil
}

func (ix *Index) currentFacts(path string) *lang.File {
	if facts := ix.parsed[path]; facts != nil {
		return facts
	}
	return ix.storedFacts(path)
}

func (g *Graph) storedFacts(path string) *lang.File {
	id, _ := g.FindFile(path)
	return codec.Decode(g.Stored(id))
}

// parse reads the edited files, unless that has been done. One worker starts with aside,
// and each then hands what it has read to parsed.
func (b *builder) parse(aside func(), parsed func(*reading)) error {
	if b.readings != nil {
		return nil
	}
	edits, total := b.state.edits, 0
	for _, edit := range edits {
		if language, _ := languages.For(edit.path); language != nil && !edit.deleted {
			total++
		}
	}
	if total > maxOverlay {
		parallel.AllowForC()
	}
	b.readings = make([]reading, len(edits))
	return parallel.Until(b.ctx, 1+len(edits), func(_, i int) {
		if i == 0 {
			aside()
			return
		}
		r := &b.readings[i-1]
		if *r, _ = readEdit(b.state, edits[i-1], b.read, false); r.stored == "" {
			return
		}
		if parsed(r); b.opts.Progress != nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.done++
			b.opts.Progress(b.done, total)
		}
	})
}

// racyWindow covers the time that git took, and coarse file times.
const racyWindow = 30 * time.Second

// read reads a file that goes into the snapshot. Unless it is marked dirty,
// later queries will take it to be what the commit holds, so one that was
// written since git looked must be checked.
func (b *builder) read(path string) ([]byte, error) {
	data, written, err := b.readWithTime(path)
	if errors.Is(err, fs.ErrNotExist) && b.committedID(path) != "" {
		return b.objects.Read(b.committedID(path)) // outside a sparse checkout
	}
	recent := written.After(b.state.start.Add(-racyWindow))
	if err != nil && !errors.Is(err, text.ErrTooLarge) || recent && !b.isCommitted(path, data) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.dirty = append(b.dirty, path)
	}
	return data, err
}

// isCommitted reports whether a file that git has not listed as dirty still holds what it did.
func (b *builder) isCommitted(path string, data []byte) bool {
	if _, dirty := slices.BinarySearch(b.state.dirty, path); dirty {
		return false
	}
	if b.stored != nil && !b.state.isEdited(path) {
		if id, ok := b.stored.FindFile(path); ok && b.stored.Flags(id)&(store.Claimed|store.Input) != 0 {
			return b.stored.File(id).Content == xxh3.Hash(data)
		}
	}
	id := b.committedID(path)
	return id != "" && (git.BlobID(data, id) == id || git.BlobID(text.Decode(data), id) == id)
}

// committedID returns the object that the commit has at a path, or "".
func (b *builder) committedID(path string) string {
	if entry, ok := b.state.listed[path]; ok {
		return entry.ID
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failed = cmp.Or(b.failed, b.listCommit(b.ctx, b.state))
	return b.state.committed[path].ID
}

func (b *builder) readInput(path string) ([]byte, error) {
	data, err := b.read(path)
	b.inputs[path] = xxh3.Hash(data)
	return data, err
}

// asInput notes whether a resolver has read a file, and the hash of what it read.
func asInput(record store.File, read bool, hash uint64) store.File {
	if record.Flags &^= store.Input; read {
		record.Flags |= store.Input
	}
	if record.Flags&store.Claimed == 0 {
		record.Content = hash
	}
	return record
}
