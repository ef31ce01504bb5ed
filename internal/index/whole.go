package index

import (
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
	"winnow/internal/lang/languages"
	"winnow/internal/parallel"
)

// A whole links every file. It is the link.World of all its workers.
type whole struct {
	*builder
	entries []store.Entry
	// files has an entry for each claimed file, at its place in ids.
	files []wholeFile
	ids   map[string]int

	// The rest is used under draftMu. The files before drafted are in the draft.
	draftMu sync.Mutex
	draft   *store.Draft
	drafted int
	asked   map[link.Key]bool
	demands []link.Demand
}

type wholeFile struct {
	place *lang.Placement
	// consulted is for the files that others look into. It is decoded again if
	// the collector has taken it, as those of a large tree would not all fit in memory.
	mu        sync.Mutex
	consulted weak.Pointer[link.File]
	// nodes and demands wait here, from when linked is set until the draft takes them.
	nodes   []link.Node
	demands []link.Demand
	linked  atomic.Bool
}

// linkAll returns a snapshot's contents that owe nothing to the stored graph.
func (b *builder) linkAll() (*store.Contents, error) {
	paths := b.state.paths
	w := &whole{
		builder: b, entries: make([]store.Entry, len(paths)), files: make([]wholeFile, len(paths)),
		ids: make(map[string]int, len(paths)), asked: map[link.Key]bool{},
	}
	for at, path := range paths {
		if language, _ := languages.For(path); language != nil {
			w.ids[path] = at
		}
	}
	// Resolvers take one caller at a time, so each file is placed while the other workers parse.
	if err := b.parse(func() {}, func(r *reading) { w.resolve(w.ids[r.Path], r.stored) }); err != nil {
		return nil, err
	}
	w.draft = store.NewDraft(w.gather() / bytesPerNode)
	err := parallel.Until(b.ctx, len(paths), func(_, at int) {
		if w.files[at].place == nil && w.entries[at].Flags&store.Claimed != 0 {
			w.resolve(at, w.front(at))
		}
	})
	if err == nil {
		err = w.link()
	}
	w.files, w.asked, b.resolving, b.readings = nil, nil, nil, nil
	w.draft.Finish()
	for path, hash := range b.inputs {
		at, _ := slices.BinarySearch(paths, path)
		w.entries[at].File = asInput(w.entries[at].File, true, hash)
	}
	return &store.Contents{Files: w.entries, Graph: w.draft}, err
}

// bytesPerNode is about how much of the facts there is for each node of the graph.
const bytesPerNode = 32

// gather makes an entry for each file, and returns about the size of all facts.
func (w *whole) gather() (size int) {
	edits, readings := w.state.edits, w.readings
	for at, path := range w.state.paths {
		for len(edits) > 0 && edits[0].path < path {
			edits, readings = edits[1:], readings[1:]
		}
		entry := &w.entries[at]
		if len(edits) > 0 && edits[0].path == path {
			entry.File, entry.Facts = readings[0].File, readings[0].stored
			size += len(entry.Facts)
		} else {
			id, _ := w.stored.FindFile(path)
			*entry = w.stored.entry(id)
			entry.File = store.File{Path: path, Flags: entry.Flags & store.Link, Sums: store.Sums{Content: entry.Content}}
			size += len(w.stored.Nodes(id)) * bytesPerNode
		}
		if _, claimed := w.ids[path]; claimed {
			entry.Flags |= store.Claimed
		} else {
			entry.Content = 0
		}
	}
	return size
}

func (w *whole) front(at int) string {
	if entry := &w.entries[at]; entry.Kept {
		return w.stored.Front(entry.Old)
	}
	return w.entries[at].Facts
}

func (w *whole) resolve(at int, front string) {
	head := codec.Head(front)
	w.resolveMu.Lock()
	defer w.resolveMu.Unlock()
	w.files[at].place = w.resolving.place(w.state.paths[at], head)
}

func (w *whole) decode(at int) *link.File {
	entry := &w.entries[at]
	facts := entry.Facts
	if entry.Kept {
		facts = w.stored.Stored(entry.Old)
	}
	language, _ := languages.For(entry.Path)
	return &link.File{File: codec.Decode(facts), Path: entry.Path, Language: language, Place: w.files[at].place}
}

// File implements link.World.
func (w *whole) File(path string) *link.File {
	at, ok := w.ids[path]
	if !ok {
		return nil
	}
	f := &w.files[at]
	f.mu.Lock()
	defer f.mu.Unlock()
	file := f.consulted.Value()
	if file == nil {
		file = w.decode(at)
		f.consulted = weak.Make(file)
	}
	return file
}

// Consult implements link.World.
func (w *whole) Consult(path string) *link.File { return w.File(path) }

// IsCode implements link.World.
func (w *whole) IsCode(path string) bool {
	_, ok := w.ids[path]
	return ok && languages.IsSource(path)
}

// link drafts each file's nodes, and then the Name nodes that any of them demands.
func (w *whole) link() error {
	linkers := make([]*link.Linker, parallel.Workers())
	for i := range linkers {
		linkers[i] = link.New(w)
	}
	err := parallel.Until(w.ctx, len(w.files), func(worker, at int) {
		if w.files[at].place != nil {
			w.linkFile(linkers[worker], at)
		}
		if w.files[at].linked.Store(true); w.draftMu.TryLock() {
			defer w.draftMu.Unlock()
			w.draftLinked()
		}
	})
	for w.draftLinked(); err == nil && len(w.demands) > 0; {
		demands := w.demands
		slices.SortFunc(demands, link.Demand.Compare)
		answers := make([]link.Node, len(demands))
		err = parallel.Until(w.ctx, len(demands), func(worker, i int) { answers[i], _ = linkers[worker].Name(demands[i]) })
		for i, demand := range demands {
			w.draft.Add(&w.entries[w.ids[demand.File]], &answers[i])
		}
		w.demands = nil
		for _, linker := range linkers {
			w.ask(linker.Demands)
			linker.Demands = linker.Demands[:0]
		}
	}
	return err
}

func (w *whole) linkFile(linker *link.Linker, at int) {
	file, entry := &w.files[at], &w.entries[at]
	f := w.File(entry.Path)
	describe(&entry.File, f)
	file.nodes = linker.Nodes(f)
	file.demands, linker.Demands = slices.Clone(linker.Demands), linker.Demands[:0]
}

// draftLinked hands the draft the files that are linked. It keeps to their order,
// so that any number of workers makes the same snapshot.
func (w *whole) draftLinked() {
	for ; w.drafted < len(w.files) && w.files[w.drafted].linked.Load(); w.drafted++ {
		file, entry := &w.files[w.drafted], &w.entries[w.drafted]
		entry.Nodes = make([]ID, 0, len(file.nodes))
		for i := range file.nodes {
			w.draft.Add(entry, &file.nodes[i])
		}
		w.ask(file.demands)
		file.nodes, file.demands = nil, nil
	}
}

func (w *whole) ask(demands []link.Demand) {
	for _, demand := range demands {
		if key := demand.Key(); !w.asked[key] {
			w.asked[key], w.demands = true, append(w.demands, demand)
		}
	}
}
