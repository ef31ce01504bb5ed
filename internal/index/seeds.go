package index

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/index/link"
	"winnow/internal/lang"
)

// A filePair is one file in both worlds. Either side may be missing.
type filePair struct {
	*comparison
	before, after *link.File
	// own is the file's own change, if it has one.
	own *FileDiff
	// cause is the change that gets the seeds.
	cause *FileDiff
}

func (p *filePair) either() *link.File {
	if p.after != nil {
		return p.after
	}
	return p.before
}

func isBroken(f *link.File) bool { return f != nil && f.Flags&lang.Broken != 0 }

// compare finds the nodes of the file that differ.
func (p *filePair) compare(before, after []link.Node, cause *FileDiff) {
	p.cause = cause
	whole := false
	if p.own != nil {
		p.own.Broken = isBroken(p.before) || isBroken(p.after)
		p.own.Project = p.either().Place.Project
		whole = p.own.IsOpaque() || p.own.Broken
	}
	old := make(map[link.Key]*link.Node, len(before))
	for i := range before {
		old[before[i].Key] = &before[i]
	}
	for i := range after {
		node, was := &after[i], old[after[i].Key]
		delete(old, node.Key)
		if p.own != nil && len(p.own.Only) > 0 {
			if node.Symbol != nil && slices.ContainsFunc(p.own.Only, func(name string) bool { return isCalled(node.Label, name) }) {
				p.seed(was, node, false)
			}
		} else if whole && !p.isEmptyLoad(node) || p.differs(was, node) {
			p.seed(was, node, whole)
		} else if node.Symbol != nil && p.shapeDiffers(was, node) {
			p.recompile(true)
		}
	}
	for i := range before {
		if node := &before[i]; old[node.Key] != nil && (whole || p.differs(node, nil)) {
			p.seed(node, nil, whole)
		}
	}
	if p.before == nil || p.after == nil {
		p.recompile(true)
	}
}

// isEmptyLoad reports whether a node is the load of a Flat file that runs nothing. To take that for changed would select all of its unit.
func (p *filePair) isEmptyLoad(after *link.Node) bool {
	return after.Key.Kind() == link.Load && p.after.Language.Flat && p.after.Place.Unit != "" && p.own.Whole && !p.own.Recoded &&
		after.Hash == 0 && !p.own.Broken
}

func isCalled(symbol, name string) bool {
	return symbol == name || strings.HasSuffix(symbol, "."+name) || strings.HasPrefix(symbol, name+".")
}

// dependencies returns what a node depends on. A missing node has nothing.
func dependencies(node *link.Node) []link.Key {
	if node == nil {
		return nil
	}
	end, _ := slices.BinarySearchFunc(node.To, link.Outline, func(key link.Key, kind link.Kind) int { return int(key.Kind()) - int(kind) })
	return node.To[:end]
}

func (p *filePair) differs(before, after *link.Node) bool {
	node := after
	if node == nil {
		node = before
	}
	switch kind := node.Key.Kind(); {
	case kind.IsGate(), kind == link.Exposure, kind == link.ExposedName:
		return false // they follow from the symbols
	case kind == link.Load && p.either().Place.Unit != "":
		return p.unitLoadDiffers(before, after)
	case kind == link.Load:
		// Whatever starts or stops loading a file differs itself, if that matters.
		return before != nil && after != nil && p.loadDiffers(before, after)
	case before == nil || after == nil:
		return true
	}
	return before.Hash != after.Hash || !slices.Equal(dependencies(before), dependencies(after)) || !slices.Equal(before.From, after.From)
}

func (p *filePair) shapeDiffers(before, after *link.Node) bool {
	return before == nil || after == nil || before.Symbol.Shape != after.Symbol.Shape || before.Symbol.Flags != after.Symbol.Flags
}

func (p *filePair) depth(before, after *link.Node) Depth {
	if before == nil || after == nil || after.Symbol == nil || before.Symbol.Face != after.Symbol.Face || !slices.Equal(before.From, after.From) {
		return Whole
	}
	was, is := before.Symbol, after.Symbol
	switch {
	case is.Kind == lang.Load && was.Hash != is.Hash && slices.Equal(dependencies(before), dependencies(after)) && slices.Equal(p.before.Steps, p.after.Steps):
		return Echo
	case !is.IsSealed() || was.Flags&^lang.Property != is.Flags&^lang.Property || is.Flags&^was.Flags != 0:
		return Whole
	case is.Header > 0 && was.Hash == is.Hash:
		// The name that means something else now may be in its header.
		return Whole
	case p.shapeDiffers(before, after):
		return Manner
	}
	return Body
}

// seed records a node that was edited, added or removed.
func (p *filePair) seed(before, after *link.Node, whole bool) {
	f, node := p.after, after
	if node == nil {
		f, node = p.before, before
	}
	label := Describe(f.Path, node.Key.Kind(), node.Label)
	depth := Whole
	if !whole && (p.own == nil || !p.own.Whole) {
		depth = p.depth(before, after)
	}
	add := func(key link.Key) { p.cause.Seeds = append(p.cause.Seeds, Seed{key, label, depth}) }
	switch kind := node.Key.Kind(); {
	case kind == link.Types:
		p.cause.TypesDiffer = p.cause.TypesDiffer || p.own != nil
		return
	case kind.IsGate(), kind == link.Exposure, kind == link.ExposedName:
		return
	case after != nil:
		add(node.Key)
	}
	if before != nil && (after == nil || !slices.Equal(before.From, after.From)) {
		for _, key := range before.From {
			add(key)
		}
	}
	if node.Symbol == nil {
		return
	}
	for _, key := range dependencies(after) {
		if (key.Kind() == link.Member || key.Kind() == link.Name) && !slices.Contains(dependencies(before), key) {
			p.newUses[[2]link.Key{node.Key, key}] = true
		}
	}
	reshaped := whole || p.own == nil || p.shapeDiffers(before, after)
	p.recompile(reshaped)
	symbol := node.Symbol
	isTest := symbol.Flags&lang.ByName != 0 && f.AmongTests() || f.Language.Flat && symbol.Flags&lang.Test != 0
	switch {
	case !reshaped || isTest:
	case f.Language.Flat && symbol.Kind == lang.Method && symbol.Owner == "":
		add(f.MemberKey(symbol.Name))
	case symbol.Kind == lang.Method, f.Language.Flat && symbol.Owner != "":
		if depth != Whole {
			depth = Echo
		}
		add(f.HolderKey(symbol.Owner))
	}
	// Tests may still ask for a fixture by the name that it had.
	if before != nil && before.Symbol.Flags&lang.Fixture != 0 && (after == nil || after.Symbol.Title != before.Symbol.Title) {
		depth = Whole
		add(link.FixtureKey(before.Symbol.Title))
	}
	if name := strings.TrimPrefix(node.Label, lang.TitlePrefix); p.own != nil && name != "" {
		p.own.Symbols = append(p.own.Symbols, name)
	}
}

// recompile notes that the file's unit must be compiled again.
func (p *filePair) recompile(reshaped bool) {
	for _, f := range []*link.File{p.before, p.after} {
		if f != nil && f.Language.Compiled {
			p.cause.Reshaped = p.cause.Reshaped || reshaped
			if !slices.Contains(p.cause.Units, f.Place.Unit) {
				p.cause.Units = append(p.cause.Units, f.Place.Unit)
			}
		}
	}
}

// Describe names a node of a file in an explanation.
func Describe(file string, kind link.Kind, label string) string {
	name := path.Base(file)
	if strings.HasPrefix(name, "__init__.") || strings.HasPrefix(name, "index.") || strings.HasPrefix(name, "__main__.") {
		name = path.Join(path.Base(path.Dir(file)), name)
	}
	title := strings.Replace(strings.TrimPrefix(label, lang.TitlePrefix), lang.PassedPrefix, "", 1)
	switch {
	case kind == link.Load:
		return "loading " + name
	case kind == link.Setup:
		return "the set-up of " + name
	case title == "", label == "default", label == "module.exports", label == lang.MainName:
		return name
	case label == lang.DoctestName:
		return "the examples in " + name
	}
	return title
}
