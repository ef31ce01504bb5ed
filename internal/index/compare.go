package index

import (
	"maps"
	"slices"

	"winnow/internal/git"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/filetree"
	"winnow/internal/lang/languages"
	"winnow/internal/parallel"
)

// A Diff is what some changed files do to the graph.
type Diff struct {
	// Files has an entry for each Changed, in their order.
	Files []FileDiff
	// Base is the files as they were.
	Base *filetree.Tree
	// NewUses holds the edges from symbols to Member and Name nodes that the base did not have.
	NewUses map[[2]link.Key]bool
}

// A FileDiff is what one changed file does to the graph.
type FileDiff struct {
	Changed
	// Symbols names those of its symbols that were edited, added or removed.
	Symbols []string
	// Seeds holds the nodes that may behave differently because of it. They may
	// belong to other files, whose imports or names now mean something else.
	Seeds []Seed
	// Units holds the units that must be compiled again, and Reshaped is set if
	// what uses them must be too.
	Units    []string
	Reshaped bool
	// TypesDiffer is set if a type checker would read it differently.
	TypesDiffer bool
	// Broken is set if it does not parse, or did not.
	Broken bool
	// Project is the folder of its manifest, if it is code.
	Project string
}

// A Seed is a node that a change starts from.
type Seed struct {
	Key link.Key
	// Label names it in explanations.
	Label string
	Depth Depth
}

// A Depth says how much of a seed differs, as far as footprints are concerned.
type Depth uint8

// The depths, from the most to the least.
const (
	// Whole may show to any user of the node.
	Whole Depth = iota
	// Manner is for a method that is used in another way, as when it stops being a property.
	Manner
	// Body is for a function of which only the body differs.
	Body
	// Echo is for a node that differs only because of a Manner or a Body.
	Echo
)

// A comparison holds the two worlds of a Diff.
type comparison struct {
	*Index
	changes       map[string]*FileDiff
	before, after *world
	// hashed holds the facts of each changed file before and after.
	hashed  map[string]*[2]*lang.File
	newUses map[[2]link.Key]bool
}

// Compare finds the nodes that differ between the work tree and the work tree
// without the changes. It links each file that can differ in both, so that a
// name or an import that now resolves differently counts like an edit.
func (ix *Index) Compare(changes []Changed) *Diff {
	diff := &Diff{Files: make([]FileDiff, len(changes)), NewUses: map[[2]link.Key]bool{}}
	c := &comparison{Index: ix, changes: map[string]*FileDiff{}, after: ix.world, newUses: diff.NewUses}
	for i, change := range changes {
		diff.Files[i].Changed = change
		if !change.Submodule {
			c.changes[change.Path] = &diff.Files[i]
		}
	}
	c.parse()
	c.before = newWorld(c.baseTree(), func(path string) *lang.File {
		if pair := c.hashed[path]; pair != nil {
			return pair[0]
		}
		return c.after.Consult(path).File
	})
	diff.Base = c.before.tree

	causes := c.suspects()
	before, after := link.New(c.before), link.New(c.after)
	for _, path := range slices.Sorted(maps.Keys(causes)) {
		var demands []link.Demand
		if id, ok := ix.FindFile(path); ok {
			demands = ix.demandsOn(id)
		}
		pair := filePair{comparison: c, before: c.before.File(path), after: c.after.File(path), own: c.changes[path]}
		pair.compare(expand(before, pair.before, demands), expand(after, pair.after, demands), causes[path])
	}
	c.seedTold()
	return diff
}

// parse reads both versions of each changed file, with their hashes.
func (c *comparison) parse() {
	c.hashed = map[string]*[2]*lang.File{}
	var paths []string
	for path := range c.changes {
		if language, _ := languages.For(path); language != nil {
			paths, c.hashed[path] = append(paths, path), new([2]*lang.File)
		}
	}
	parallel.For(2*len(paths), func(_, i int) {
		path := paths[i/2]
		change, pair := c.changes[path], c.hashed[path]
		switch {
		case i%2 == 0 && c.committed[git.Entry{Path: path, ID: change.oldID}] != nil:
			pair[0] = c.committed[git.Entry{Path: path, ID: change.oldID}]()
		case i%2 == 0 && !change.Added:
			pair[0] = extract(path, change.old, change.wasLink, true)
		case i%2 == 0 || change.Deleted:
		case c.parsed[path] != nil:
			pair[1] = c.parsed[path]
		default:
			data, err := c.read(path)
			pair[1] = extract(path, data, err != nil || c.state.links[path], true)
		}
	})
	for path, pair := range c.hashed {
		if change := c.changes[path]; change.Whole && !change.Deleted {
			pair[0] = pair[1]
		}
		if pair[1] != nil && c.parsed[path] == nil {
			c.parsed[path] = pair[1]
			delete(c.after.files, path)
		}
	}
}

func (c *comparison) baseTree() *filetree.Tree {
	present, links := map[string]bool{}, maps.Clone(c.state.links)
	for path, change := range c.changes {
		if change.Added || change.Deleted {
			present[path] = !change.Added
		}
		if change.wasLink {
			links[path] = true
		} else if !change.Whole {
			delete(links, path)
		}
	}
	return filetree.New(withPaths(c.after.tree.Paths(), present), links, func(path string) ([]byte, error) {
		if change := c.changes[path]; change != nil && (!change.Whole || change.Deleted) {
			return change.old, nil
		}
		return c.read(path)
	})
}

// suspects returns the claimed files whose nodes can differ, each with the
// change that is the likeliest cause.
func (c *comparison) suspects() map[string]*FileDiff {
	causes := map[string]*FileDiff{}
	for path := range c.hashed {
		causes[path] = c.changes[path]
		// This notes what resolving it reads, in either version.
		if old := c.hashed[path][0]; c.after.File(path) != nil && old != nil {
			c.after.place(path, &old.Head)
		}
	}
	if movers := c.movers(); len(movers) == 0 {
		c.before.resolvers = c.after.resolvers
		c.before.twin = func(path string) *world {
			if c.changes[path] != nil {
				return nil
			}
			return c.after
		}
	} else {
		for _, id := range c.placedDifferently(c.before, func(path string) bool { return c.hashed[path] != nil }) {
			causes[c.Path(id)] = c.blame(c.Path(id), movers)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(causes)) {
		if c.before.File(path).Outline() == c.after.File(path).Outline() {
			continue
		}
		for _, reader := range c.readersOfOutline(path) {
			if causes[c.Path(reader)] == nil {
				causes[c.Path(reader)] = causes[path]
			}
		}
	}
	return causes
}

// movers returns the changes that can alter how other files resolve, sorted.
func (c *comparison) movers() (movers []*FileDiff) {
	read := c.after.tree.Inputs()
	for _, path := range slices.Sorted(maps.Keys(c.changes)) {
		change := c.changes[path]
		id, ok := c.FindFile(path)
		_, wasRead := slices.BinarySearch(read, path)
		if change.Added || change.Deleted || !change.Whole && (wasRead || change.wasLink || c.state.links[path] || ok && c.File(id).Flags&store.Input != 0) {
			movers = append(movers, change)
		}
	}
	return movers
}

// blame picks the change that explains why a file is placed differently: a
// file that its placement names, if there is one.
func (c *comparison) blame(path string, movers []*FileDiff) *FileDiff {
	for _, place := range []*lang.Placement{c.after.File(path).Place, c.before.File(path).Place} {
		var targets []lang.Target
		for _, imp := range place.Imports {
			targets = append(targets, imp.Targets...)
			for _, file := range imp.Loads {
				targets = append(targets, lang.Target{File: file})
			}
		}
		if place.Suite != nil {
			targets = append(targets, place.Suite.Loads...)
		}
		for _, target := range targets {
			if change := c.changes[target.File]; change != nil && (change.Added || change.Deleted) {
				return change
			}
		}
	}
	// Settings come before code, which is seldom what a resolver reads.
	for _, change := range movers {
		if !languages.IsSource(change.Path) {
			return change
		}
	}
	return movers[0]
}
