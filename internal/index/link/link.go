package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
)

// A Node is a node that belongs to a file, with its edges.
type Node struct {
	Key Key
	// Label is a symbol's name, a test's title or a Name's path.
	Label string
	// To is what the node depends on, sorted.
	To []Key
	// From lists further nodes that depend on this one. Each belongs to the
	// same file or to none.
	From []Key
	// Hash covers what the edges do not. It is the symbol's, if there is one.
	Hash uint64
	// Symbol is the symbol that a Symbol or Load node stands for.
	Symbol *lang.Symbol
}

// A Demand asks a file for a Name or an ExposedName.
type Demand struct {
	File, Path string
	Exposed    bool
}

// Key returns the node that answers the demand.
func (d Demand) Key() Key {
	if d.Exposed {
		return fileScope(d.File).key(ExposedName, d.Path)
	}
	return fileScope(d.File).key(Name, d.Path)
}

// Compare orders demands.
func (d Demand) Compare(other Demand) int {
	return cmp.Or(strings.Compare(d.File, other.File), strings.Compare(d.Path, other.Path), cmp.Compare(d.Key(), other.Key()))
}

// A Linker links the files of one World. It is for one goroutine.
type Linker struct {
	// Demands gathers the Name nodes that the results point at. The caller
	// empties it.
	Demands []Demand

	world   World
	file    *File
	space   scope
	members scope
	nodes   []Node
	// to holds the edges of the node being built, after those of earlier ones.
	to    []Key
	start int
	// visited and tooFar belong to the latest trace.
	visited map[visit]bool
	tooFar  bool
	// families holds the lineage of the file's classes.
	families map[string]lineage
}

// New returns a linker for a world.
func New(world World) *Linker {
	return &Linker{world: world, visited: map[visit]bool{}, families: map[string]lineage{}}
}

func (l *Linker) begin(f *File) {
	l.file, l.nodes = f.ready(), nil
	l.space, l.members = spaceScope(f.Place.Space), scopeOf("member", f.Language.Name)
}

func (l *Linker) edge(to Key) {
	if len(l.to) == cap(l.to) {
		// Earlier nodes keep their part of the old array.
		open := l.to[l.start:]
		l.to, l.start = append(make([]Key, 0, max(1024, 2*len(open))), open...), 0
	}
	l.to = append(l.to, to)
}

// emit completes a node with the edges added since the last one.
func (l *Linker) emit(node Node) {
	slices.Sort(l.to[l.start:])
	node.To = slices.Clip(slices.Compact(l.to[l.start:]))
	l.start += len(node.To)
	l.to = l.to[:l.start]
	l.nodes = append(l.nodes, node)
}

// Nodes returns a file's nodes, but for the Name nodes.
func (l *Linker) Nodes(f *File) []Node {
	l.begin(f)
	l.nodes = make([]Node, 0, len(f.Symbols)+len(f.Symbols)/2)
	if clear(l.families); f.Language.Flat {
		l.flatNodes()
		return l.nodes
	}
	amongTests := f.AmongTests()
	var atLoad []Key
	for at := range f.Symbols {
		switch symbol := &f.Symbols[at]; {
		case int32(at) == lang.LoadSymbol:
		case symbol.Name == lang.TypesName:
			l.types(symbol)
		default:
			if l.symbol(int32(at), amongTests) {
				atLoad = append(atLoad, f.symbolKey(int32(at)))
			}
		}
	}
	l.load(atLoad, amongTests)
	if f.Place.Suite != nil {
		l.suite()
	}
	return l.nodes
}

// Header returns what the header of a symbol depends on.
func (l *Linker) Header(f *File, symbol *lang.Symbol) []Key {
	l.begin(f)
	l.refs(&lang.Symbol{Refs: symbol.Refs[:min(symbol.Header, len(symbol.Refs))]}, false)
	l.emit(Node{})
	return l.nodes[0].To
}

// Name returns the node that a demand asks for, if its file exists.
func (l *Linker) Name(demand Demand) (Node, bool) {
	f := l.world.File(demand.File)
	if f == nil {
		return Node{}, false
	}
	l.begin(f)
	if !demand.Exposed {
		l.edge(f.symbolKey(lang.LoadSymbol))
	}
	node := Node{Key: demand.Key(), Label: demand.Path}
	if demand.Path == "" {
		node.Hash = l.whole()
	} else {
		l.scoped(demand.Path, demand.Exposed, 0)
	}
	l.emit(node)
	return l.nodes[0], true
}

// whole adds all that a module gives access to, and returns a hash of which
// name stands for what.
func (l *Linker) whole() (table uint64) {
	for _, binding := range l.file.Bindings {
		l.follow(binding.Ref, "", false, 0)
		switch ref := binding.Ref; {
		case ref.Use == lang.Exists:
		case ref.Kind == lang.Imported:
			table += hashOf(binding.Name, ref.Name, l.file.Imports[ref.Index].Spec, l.file.Imports[ref.Index].Name)
		default:
			table += hashOf(binding.Name, ref.Name, l.file.Symbols[ref.Index].Name)
		}
	}
	for at, symbol := range l.file.Symbols {
		if symbol.Name == lang.MainName || symbol.Name == lang.DoctestName {
			l.edge(l.file.symbolKey(int32(at)))
		}
	}
	return table
}

func (l *Linker) load(atLoad []Key, amongTests bool) {
	f := l.file
	symbol := &f.Symbols[lang.LoadSymbol]
	l.refs(symbol, amongTests)
	for _, key := range atLoad {
		l.edge(key)
	}
	if f.Flags&lang.Broken != 0 {
		for at := range f.Imports {
			l.imported(int32(at), "", false)
		}
	}
	if f.Flags&lang.Opaque != 0 {
		l.edge(AnyInProjectKey(f.Place.Project))
	}
	node := Node{Key: f.symbolKey(lang.LoadSymbol), Label: lang.LoadName, Hash: symbol.Hash, Symbol: symbol}
	if f.Place.Unit != "" {
		node.From = []Key{UnitKey(f.Place.Unit)}
	}
	l.emit(node)
}

func (l *Linker) types(symbol *lang.Symbol) {
	for _, imp := range l.file.Place.Imports {
		for _, target := range imp.Targets {
			l.edge(TypesKey(target.File))
		}
	}
	l.emit(Node{Key: TypesKey(l.file.Path), Label: symbol.Name, Hash: symbol.Hash})
}

// symbol adds a symbol's nodes, and reports whether the file's load reaches it
// although no reference says so.
func (l *Linker) symbol(at int32, amongTests bool) (atLoad bool) {
	f := l.file
	symbol := &f.Symbols[at]
	node := Node{Key: f.symbolKey(at), Label: symbol.Name, Hash: symbol.Hash, Symbol: symbol}
	// Tests in a file that is no suite join the file that imports it.
	atLoad = f.Flags&lang.Broken != 0 || symbol.Flags&lang.Test != 0 && f.Place.Suite == nil && !f.Language.Compiled
	l.refs(symbol, amongTests)
	keepers, wrapped := l.decorators(symbol)
	atLoad = atLoad || !wrapped && symbol.Kind != lang.Method
	var family lineage
	switch {
	case symbol.Kind == lang.Method:
		if symbol.Flags&lang.Implicit != 0 || !wrapped {
			node.From = []Key{f.HolderKey(symbol.Owner)}
		}
	case f.Place.Space != "":
		node.From = []Key{l.space.key(Hub, symbol.Name)}
	case symbol.Kind == lang.Type:
		family = l.lineage(f, at)
		l.families[symbol.Name] = family
		atLoad = atLoad || family.registers && f.Language.Metaclasses
		if family.open || family.forwards || len(family.roots) > 1 {
			for _, root := range family.roots {
				l.edge(mixedKey(root))
			}
		}
		if family.open || symbol.Owner != "" {
			l.edge(f.scope.key(Exposure, symbol.Name))
		}
	}
	if symbol.Flags&lang.Session != 0 {
		node.From = append(node.From, sessionKey(f.Place.Project))
	}
	l.emit(node)
	l.exposure(symbol)
	l.mixedCalls(symbol)
	l.kept(at, keepers)
	l.gates(at, amongTests, family)
	return atLoad
}

func sessionKey(project string) Key { return scopeOf("session", "").key(Hub, project) }

func (l *Linker) refs(symbol *lang.Symbol, amongTests bool) {
	for _, ref := range symbol.Refs {
		switch {
		case ref.Use == lang.Yields, ref.Use.IsDecorator():
		case ref.Use == lang.Exists:
			l.exists(ref)
		case ref.Use == lang.Exposed && !l.isOutside(ref.Via):
		case ref.Kind == lang.Loads:
			l.loads(ref.Index)
		case ref.Use == lang.Own:
			for _, root := range l.families[symbol.Owner].roots {
				l.edge(ownKey(root, ref.Name))
			}
		case ref.Use == lang.Uncalled:
			l.edge(l.propertyKey(ref.Name))
		case ref.Kind == lang.Member:
			l.member(ref.Name)
		case ref.Kind == lang.Requests:
			if ref.Use != lang.Injected || amongTests || symbol.Flags&(lang.Fixture|lang.ByName) != 0 || strings.HasPrefix(symbol.Name, "test") {
				l.edge(FixtureKey(ref.Name))
			}
		case ref.Kind == lang.Anything:
			l.anything(ref.Name, amongTests)
		default:
			l.follow(ref, "", ref.Use == lang.Exposed, 0)
		}
	}
}

func (l *Linker) isOutside(via int32) bool {
	return via < 0 || len(l.file.Place.Imports[via].Targets) == 0 || l.file.Place.Imports[via].Package != ""
}

func (l *Linker) anything(reach string, amongTests bool) {
	place := l.file.Place
	switch {
	case reach == lang.ReachProject, reach == lang.ReachUnit && place.Suite == nil:
		l.edge(AnyInProjectKey(place.Project))
	case reach == lang.ReachUnit:
		l.edge(AnyInUnitKey(place.Unit))
	case !amongTests:
	case reach == lang.ReachProcess:
		l.edge(AnyProcessKey())
	case !l.usesProduct():
		l.edge(RemoteKey())
	}
}

// usesProduct reports whether the file has direct access to code under test.
func (l *Linker) usesProduct() bool {
	if l.file.Place.Space != "" && !lang.InTestFolder(l.file.Path) {
		return true
	}
	for at, imp := range l.file.Place.Imports {
		for _, target := range imp.Targets {
			if l.file.Imports[at].Kind == lang.Module && !lang.InTestFolder(target.File+target.Space+"/") {
				return true
			}
		}
	}
	return false
}

func hashOf(parts ...string) uint64 { return xxh3.HashString(strings.Join(parts, "\x00")) }
