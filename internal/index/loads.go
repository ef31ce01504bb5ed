package index

import (
	"path"
	"slices"

	"winnow/internal/index/link"
	"winnow/internal/lang"
)

// This file decides whether loading a file does something else than it did.

// unitLoadDiffers reports whether loading the file's unit does something else
// now. It does not if the file runs the same code, and another file of the
// unit imports whatever this one started or stopped importing, or what it
// started importing runs nothing.
func (p *filePair) unitLoadDiffers(before, after *link.Node) bool {
	var hashes [2]uint64
	for i, node := range []*link.Node{before, after} {
		if node != nil {
			hashes[i] = node.Hash
		}
	}
	if p.before != nil && p.after != nil && p.before.Package != p.after.Package {
		return true // its importers know it by that name
	}
	if hashes[0] != hashes[1] || before != nil && after != nil && !slices.Equal(before.From, after.From) {
		return true
	}
	old, current := dependencies(before), dependencies(after)
	for _, key := range slices.Concat(old, current) {
		was, is := slices.Contains(old, key), slices.Contains(current, key)
		if was != is && key != p.testedUnit() && !p.siblingLoads(key) && (was || !p.isQuietUnit(key)) {
			return true
		}
	}
	return false
}

// testedUnit returns the unit that a test file outside its package loads even
// without an import, or zero.
func (p *filePair) testedUnit() link.Key {
	f := p.either()
	if dir := path.Dir(f.Path); f.Place.Suite != nil && f.Place.Space != dir && !f.Language.Flat {
		return link.UnitKey(dir)
	}
	return 0
}

func (p *filePair) siblingLoads(key link.Key) bool {
	f := p.either()
	unit, hasUnit := p.Find(link.UnitKey(f.Place.Unit))
	target, hasTarget := p.Find(key)
	// A sibling with a build constraint may not be part of the same build.
	return hasUnit && hasTarget && slices.ContainsFunc(p.Out(unit), func(load ID) bool {
		sibling := p.Path(p.Owner(load))
		return sibling != f.Path && p.changes[sibling] == nil && slices.Contains(p.Out(load), target) &&
			p.Facts(sibling).Flags&lang.Constrained == 0
	})
}

// isQuietUnit reports whether importing a unit runs nothing and closes no
// cycle, not even with the tests of a package that it leads to.
func (p *filePair) isQuietUnit(key link.Key) bool {
	start, ok := p.Find(key)
	if !ok || key.Kind() != link.Unit {
		return false
	}
	var seen Set
	seen.Add(start)
	folders, files := map[string]bool{}, 0
	for queue := []ID{start}; len(queue) > 0; queue = queue[1:] {
		switch id := queue[0]; {
		case p.Key(id) == p.testedUnit():
			continue
		case p.Kind(id) == link.Unit && len(p.Out(id)) > 0:
		case p.Kind(id) != link.Load, files == maxQuietFiles:
			return false
		default:
			file := p.Path(p.Owner(id))
			data, err := p.read(file)
			if !runsNothing(extract(file, data, err != nil || p.state.links[file], true)) {
				return false
			}
			folders[path.Dir(file)], files = true, files+1
		}
		for _, to := range p.Out(queue[0]) {
			if seen.Add(to) {
				queue = append(queue, to)
			}
		}
	}
	return !p.isLoadedFrom(folders)
}

// runsNothing reports whether a file's own code does nothing as it loads. The
// facts must have their hashes.
func runsNothing(f *lang.File) bool {
	return f.Flags&lang.Broken == 0 && f.Symbols[lang.LoadSymbol].Hash == 0
}

// isLoadedFrom reports whether a file in one of some folders loads this one.
func (p *filePair) isLoadedFrom(folders map[string]bool) bool {
	start, ok := p.Find(link.LoadKey(p.after.Path))
	if !ok {
		return true
	}
	var seen Set
	for queue := []ID{start}; len(queue) > 0; queue = queue[1:] {
		if p.Kind(queue[0]) == link.Load && folders[path.Dir(p.Path(p.Owner(queue[0])))] {
			return true
		}
		for _, from := range p.In(queue[0]) {
			if kind := p.Kind(from); (kind == link.Load || kind == link.Unit) && seen.Add(from) {
				queue = append(queue, from)
			}
		}
	}
	return false
}

// loadDiffers reports whether a module's load differs by more than further
// imports of quiet modules, as when a barrel gains a file of plain functions.
// Dropping one does count: in Python it takes an attribute from its package.
func (p *filePair) loadDiffers(before, after *link.Node) bool {
	if before.Hash != after.Hash {
		return true
	}
	q := quietness{comparison: p.comparison, importer: p.after, seen: map[string]bool{}}
	old, expected := p.before.Steps, slices.Clone(dependencies(before))
	for _, step := range p.after.Steps {
		imp := p.after.Place.Imports[step.Import]
		clear(q.seen)
		switch {
		case len(old) > 0 && old[0].Hash == step.Hash:
			old, q.loaded = old[1:], append(q.loaded, imp.Targets...)
		case !q.isQuietImport(imp):
			return true
		}
		for file := range q.seen {
			if slices.Contains(dependencies(after), link.LoadKey(file)) {
				expected = append(expected, link.LoadKey(file))
			}
		}
	}
	slices.Sort(expected)
	return len(old) > 0 || !slices.Equal(slices.Compact(expected), dependencies(after))
}

// A quietness finds out whether a further import runs nothing and cannot fail.
type quietness struct {
	*comparison
	importer *link.File
	// loaded holds what the importer has loaded by then.
	loaded []lang.Target
	// seen holds the files that the import leads to, and open those on the way.
	seen map[string]bool
	open []string
}

// maxQuietFiles bounds the files that are read to judge one import.
const maxQuietFiles = 32

func (q *quietness) isQuietImport(imp lang.Resolution) bool {
	if len(imp.Targets) == 0 || imp.Unknown {
		return false
	}
	for _, file := range imp.Loads {
		// The packages that hold the importer load before it does.
		if lang.Within(q.importer.Path, path.Dir(file)) {
			q.seen[file] = true
		} else if !q.isQuiet(file) {
			return false
		}
	}
	return !slices.ContainsFunc(imp.Targets, func(target lang.Target) bool { return target.Under != "" || !q.isQuiet(target.File) })
}

func (q *quietness) isQuiet(file string) bool {
	switch {
	case file == q.importer.Path, slices.Contains(q.open, file):
		return false // in a cycle, a name may be missing when it is first needed
	case !q.after.IsCode(file), len(q.seen) > maxQuietFiles, q.state.links[file]:
		return false
	case q.seen[file]:
		return true
	}
	q.seen[file] = true
	if slices.ContainsFunc(q.loaded, func(target lang.Target) bool { return target.File == file }) && !q.mayLoadImporter(file) {
		return true
	}
	source, ok := q.after.tree.Read(file)
	f := q.after.File(file)
	hashed := extract(file, []byte(source), !ok, true)
	if !runsNothing(hashed) || q.changes[file] != nil && q.changes[file].Recoded {
		return false
	}
	for _, node := range link.New(q.after).Nodes(f) {
		if node.Key.Kind() == link.Load && slices.ContainsFunc(dependencies(&node), func(key link.Key) bool { return key.Kind() != link.Load }) {
			return false
		}
	}
	q.open = append(q.open, file)
	defer func() { q.open = q.open[:len(q.open)-1] }()
	for _, ref := range f.Symbols[lang.LoadSymbol].Refs {
		if ref.Kind != lang.Loads {
			continue
		}
		isStep := slices.ContainsFunc(hashed.Steps, func(step lang.Step) bool { return step.Import == ref.Index })
		if imp := f.Place.Imports[ref.Index]; (isStep || !imp.Standard) && !q.isQuietImport(imp) {
			return false
		}
	}
	return true
}

// mayLoadImporter reports whether a file can be half loaded while the importer
// loads. The graph is of the work tree, which is where that would fail.
func (q *quietness) mayLoadImporter(file string) bool {
	start, ok := q.Find(link.LoadKey(file))
	if !ok {
		return true
	}
	importer := link.LoadKey(q.importer.Path)
	var seen Set
	for stack := []ID{start}; len(stack) > 0; {
		id := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, to := range q.Out(id) {
			if q.Key(to) == importer {
				return true
			}
			if q.Kind(to) == link.Load && seen.Add(to) {
				stack = append(stack, to)
			}
		}
	}
	return false
}
