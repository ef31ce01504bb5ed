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
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
	"winnow/internal/lang/filetree"
	"winnow/internal/lang/languages"
	"winnow/internal/parallel"
	"winnow/internal/storage"
	"winnow/internal/text"
)

// A builder makes a whole snapshot. It is the link.World of all its workers.
type builder struct {
	*Index
	state   *state
	records []store.File
	places  []*lang.Placement
	// linked decodes each file once, for the files that others consult.
	linked []func() *link.File
	ids    map[string]int

	// resolving is used under resolveMu. Inputs holds a hash of each file it read.
	resolveMu sync.Mutex
	resolving *world
	inputs    map[string]uint64

	mu    sync.Mutex
	dirty []string
	done  int
}

// build makes a snapshot of the work tree, with the stored facts of every file
// that is unchanged, and stores it.
func (ix *Index) build(ctx context.Context, s *state) error {
	b := &builder{Index: ix, state: s, records: make([]store.File, len(s.paths)), dirty: slices.Clone(s.dirty)}
	if err := ix.listCommit(ctx, s); err != nil {
		return err
	}
	b.places, b.inputs = make([]*lang.Placement, len(s.paths)), map[string]uint64{}
	b.resolving = newWorld(filetree.New(s.paths, s.links, b.readInput), nil)
	if err := b.parse(ctx); err != nil {
		return err
	}
	if err := b.finishResolving(ctx); err != nil {
		return err
	}
	nodes, err := b.link(ctx)
	if err != nil {
		return err
	}
	snapshot, err := store.Assemble(b.records, nodes)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	slices.Sort(b.dirty)
	snapshot.Commit, snapshot.Dirty = s.commit, slices.Compact(b.dirty)
	ix.Graph, ix.Written = newGraph(snapshot), true
	ix.world = newWorld(filetree.New(s.paths, s.links, ix.read), ix.currentFacts)
	ix.addAnswers()
	if err = storage.Prepare(ix.opts.Storage); err == nil {
		err = snapshot.Write(Path(ix.opts.Storage))
	}
	if err != nil {
		err = fmt.Errorf("cannot store the index: %w; make the folder writable, or name another with --storage-dir", err)
	}
	if err != nil && ix.opts.Mode != Refresh {
		ix.warn("%v", err)
		return nil
	}
	return err
}

func (ix *Index) currentFacts(path string) *lang.File {
	if facts := ix.parsed[path]; facts != nil {
		return facts
	}
	id, _ := ix.FindFile(path)
	return codec.Decode(ix.File(id).Facts)
}

func (b *builder) parse(ctx context.Context) error {
	edited := map[string]bool{}
	for _, edit := range b.state.edits {
		edited[edit.path] = true
	}
	var todo []int
	for at, path := range b.state.paths {
		record := &b.records[at]
		record.Path = path
		if b.state.links[path] {
			record.Flags = store.Link
		}
		if language, _ := languages.For(path); language != nil && edited[path] {
			todo = append(todo, at)
		} else if language != nil {
			id, _ := b.stored.FindFile(path)
			old := b.stored.File(id)
			record.Facts, record.Content = old.Facts, old.Content
		}
	}
	return parallel.Until(ctx, len(todo), func(_, i int) {
		record := &b.records[todo[i]]
		data, err := b.read(record.Path)
		record.Content = xxh3.Hash(data)
		record.Facts = codec.Encode(extract(record.Path, data, err != nil || record.Flags&store.Link != 0, false))
		b.resolve(todo[i])
		if b.opts.Progress != nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.done++
			b.opts.Progress(b.done, len(todo))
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
	id := b.state.committed[path].ID
	if errors.Is(err, fs.ErrNotExist) && id != "" {
		return b.objects.Read(id) // outside a sparse checkout
	}
	recent := written.After(b.state.start.Add(-racyWindow))
	if err != nil && !errors.Is(err, errTooLarge) || recent && !b.isCommitted(data, id) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.dirty = append(b.dirty, path)
	}
	return data, err
}

func (b *builder) isCommitted(data []byte, id string) bool {
	return id != "" && (git.BlobID(data, id) == id || git.BlobID(text.Decode(data), id) == id)
}

func (b *builder) readInput(path string) ([]byte, error) {
	data, err := b.read(path)
	b.inputs[path] = xxh3.Hash(data)
	return data, err
}

// resolve places a file. Resolvers take one caller at a time, so it is done
// while the other workers parse.
func (b *builder) resolve(at int) {
	head := codec.Head(b.records[at].Facts)
	b.resolveMu.Lock()
	defer b.resolveMu.Unlock()
	b.places[at] = b.resolving.place(b.records[at].Path, head)
}

// finishResolving places the files that were not parsed, and marks the inputs.
func (b *builder) finishResolving(ctx context.Context) error {
	b.linked = make([]func() *link.File, len(b.records))
	b.ids = make(map[string]int, len(b.records))
	for at, record := range b.records {
		if err := ctx.Err(); err != nil {
			return err
		}
		if record.Facts != "" {
			b.ids[record.Path] = at
			if b.places[at] == nil {
				b.resolve(at)
			}
			b.linked[at] = sync.OnceValue(func() *link.File { return b.decode(at) })
		}
	}
	for at := range b.records {
		record := &b.records[at]
		if hash, ok := b.inputs[record.Path]; ok {
			record.Flags |= store.Input
			if record.Facts == "" {
				record.Content = hash
			}
		}
	}
	return nil
}

func (b *builder) decode(at int) *link.File {
	path := b.records[at].Path
	language, _ := languages.For(path)
	return &link.File{File: codec.Decode(b.records[at].Facts), Path: path, Language: language, Place: b.places[at]}
}

// File implements link.World.
func (b *builder) File(path string) *link.File {
	if at, ok := b.ids[path]; ok {
		return b.linked[at]()
	}
	return nil
}

// IsCode implements link.World.
func (b *builder) IsCode(path string) bool {
	_, ok := b.ids[path]
	return ok && languages.IsSource(path)
}

// link returns each file's nodes, with the Name nodes that any of them demands.
func (b *builder) link(ctx context.Context) ([][]link.Node, error) {
	nodes := make([][]link.Node, len(b.records))
	linkers := make([]*link.Linker, parallel.Workers())
	for i := range linkers {
		linkers[i] = link.New(b)
	}
	err := parallel.Until(ctx, len(b.records), func(worker, at int) {
		if b.places[at] == nil {
			return
		}
		// Files in a space are not consulted, so their facts need not be kept.
		get := b.linked[at]
		if b.places[at].Space != "" {
			get = func() *link.File { return b.decode(at) }
		}
		f := get()
		describe(&b.records[at], f)
		nodes[at] = linkers[worker].Nodes(f)
		for i := range nodes[at] {
			nodes[at][i].Symbol = nil
		}
	})
	for seen := map[link.Demand]bool{}; err == nil; {
		var demands []link.Demand
		for _, linker := range linkers {
			for _, demand := range linker.Demands {
				if !seen[demand] {
					seen[demand] = true
					demands = append(demands, demand)
				}
			}
			linker.Demands = linker.Demands[:0]
		}
		if len(demands) == 0 {
			return nodes, nil
		}
		slices.SortFunc(demands, link.Demand.Compare)
		answers := make([]link.Node, len(demands))
		err = parallel.Until(ctx, len(demands), func(worker, i int) { answers[i], _ = linkers[worker].Name(demands[i]) })
		for i, demand := range demands {
			nodes[b.ids[demand.File]] = append(nodes[b.ids[demand.File]], answers[i])
		}
	}
	return nil, err
}
