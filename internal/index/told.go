package index

import (
	"maps"
	"slices"
	"strings"

	"winnow/internal/extractor"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
	"winnow/internal/lang/filetree"
)

// This file lays what extractors told over the graph. It only adds: a unit is a
// symbol with no edges of its own, and a file's dependencies go through hubs
// that no parser makes.

// A told is the extractors' part of a graph.
type told struct {
	// units holds those that the parsers lack, by path.
	units map[string][]lang.Symbol
	// edges holds the dependencies that lead to any file, by the user's path.
	edges map[string][]toldEdge
	// bare holds the names of the dependencies that give no module, sorted.
	bare []string
	hubs Set
	// targets holds the nodes that a hub leads to.
	targets Set
	// facts holds the files that Facts has joined with their units.
	facts map[string]*link.File
}

// A toldEdge is a dependency, with the files of its module and all that it leads to.
type toldEdge struct {
	kind    string
	modules []string
	ends    []FileID
}

// In is Graph.In without the edges that extractors gave. A selection asks it
// whether tests account for a file, and widens if they do not. An extractor's word
// must not spare that, so its edges count only in the walks, which ask the Graph.
func (ix *Index) In(id ID) []ID { return ix.AppendIn(make([]ID, 0, ix.Graph.CountIn(id)), id) }

// AppendIn appends what In returns.
func (ix *Index) AppendIn(list []ID, id ID) []ID {
	all := ix.Graph.AppendIn(list, id)
	if ix.told.targets.Has(id) {
		return all[:len(list)+len(slices.DeleteFunc(all[len(list):], ix.told.hubs.Has))]
	}
	return all
}

// CountIn counts what In returns.
func (ix *Index) CountIn(id ID) int { return len(ix.In(id)) }

// IsTold reports whether a node is one through which an extractor's dependencies go.
func (ix *Index) IsTold(id ID) bool { return ix.told.hubs.Has(id) }

// Told returns all such nodes. The caller must not change the set.
func (ix *Index) Told() Set { return ix.told.hubs }

// withUnits returns a file's facts, which may be nil, with the units that only an extractor knows.
func (ix *Index) withUnits(path string, f *link.File) *link.File {
	if ix.told.units[path] == nil {
		return f
	}
	if ix.told.facts[path] == nil {
		if f == nil {
			f = &link.File{File: lang.Unparsed(), Language: &lang.Language{Name: extractor.Language(path)}, Place: &lang.Placement{}}
		}
		facts := *f.File
		facts.Symbols = slices.Concat(facts.Symbols, ix.told.units[path])
		ix.told.facts[path] = &link.File{File: &facts, Path: path, Language: f.Language, Place: f.Place}
	}
	return ix.told.facts[path]
}

// A teller makes a told.
type teller struct {
	*Index
	modules *moduleFinder
	linker  *link.Linker
	added   []edge
	// named holds the symbols for each name that a dependency has.
	named map[string][]ID
	// bodies holds what decides the behaviour of each unit that only an extractor knows.
	bodies map[ID][]link.Key
}

func (ix *Index) addAnswers() {
	if ix.answers == nil {
		return
	}
	ix.told = told{units: map[string][]lang.Symbol{}, edges: map[string][]toldEdge{}, facts: map[string]*link.File{}}
	t := &teller{
		Index: ix, modules: ix.newModuleFinder(filetree.New(ix.state.paths, ix.state.links, ix.read)), linker: link.New(ix.world),
		named: map[string][]ID{}, bodies: map[ID][]link.Key{},
	}
	units, dependencies := ix.answers.Units.Files, ix.answers.Dependencies.Files
	for _, path := range slices.Sorted(maps.Keys(units)) {
		t.addUnits(path, units[path].Rows)
	}
	t.findNames()
	for _, path := range slices.Sorted(maps.Keys(dependencies)) {
		t.addDependencies(path, dependencies[path].Rows)
	}
	ix.replaceEdges(nil, ix.answerDemands(t.added, t.linker))
}

func (t *teller) addUnits(path string, units []extractor.Unit) {
	file, _ := t.FindFile(path)
	var parsed []lang.Symbol
	for _, unit := range units {
		key := link.SymbolKey(path, unit.Name)
		if id, ok := t.Find(key); ok && t.Owner(id) == file {
			continue
		}
		if parsed == nil && t.Flags(file)&store.Claimed != 0 {
			parsed = codec.Decode(t.Stored(file)).Symbols[1:]
		}
		// Whatever reaches the code at its lines reaches the unit.
		var holders []link.Key
		known := false
		for _, symbol := range parsed {
			if symbol.Line <= unit.EndLine && unit.Line <= symbol.EndLine && symbol.Name != lang.TypesName {
				holders, known = append(holders, link.SymbolKey(path, symbol.Name)), known || strings.HasSuffix(symbol.Name, "."+unit.Name)
			}
		}
		if known {
			continue
		}
		if holders == nil {
			holders = []link.Key{t.wholeKey(file)}
		}
		t.added = t.place(t.added, file, link.Node{Key: key, Label: unit.Name, From: holders})
		// It may lie in text that the parser's hashes leave out.
		t.bodies[t.id(key)] = append(holders, link.ContentKey(path))
		t.told.units[path] = append(t.told.units[path], lang.Symbol{Name: unit.Name, Kind: symbolKind(unit.Type), Line: unit.Line, EndLine: unit.EndLine})
	}
}

func symbolKind(unitType string) lang.SymbolKind {
	switch unitType {
	case "class", "struct", "enum", "interface", "trait", "impl", "type":
		return lang.Type
	case "const", "constant", "variable", "value":
		return lang.Value
	}
	return lang.Function
}

// wholeKey returns the node that all users of a file reach.
func (t *teller) wholeKey(file FileID) link.Key {
	if t.Flags(file)&store.Claimed == 0 {
		return link.ContentKey(t.Path(file))
	}
	return link.LoadKey(t.Path(file))
}

// namesOf returns the names that stand for a symbol: its own, its owner's, and its last part.
func namesOf(symbol string) []string {
	first, last := strings.IndexByte(symbol, '.'), strings.LastIndexByte(symbol, '.')
	if first < 0 {
		return []string{symbol}
	}
	return []string{symbol, symbol[:first], symbol[last+1:]}
}

func (t *teller) findNames() {
	for _, answer := range t.answers.Dependencies.Files {
		for _, dependency := range answer.Rows {
			if t.named[dependency.Name] = nil; dependency.Module == "" {
				t.told.bare = append(t.told.bare, dependency.Name)
			}
		}
	}
	slices.Sort(t.told.bare)
	t.told.bare = slices.Compact(t.told.bare)
	if delete(t.named, ""); len(t.named) == 0 {
		return
	}
	for id := range ID(t.Len()) {
		if t.Kind(id) != link.Symbol || t.Owner(id) == store.NoFile {
			continue
		}
		for _, name := range namesOf(t.Label(id)) {
			if ids, wanted := t.named[name]; wanted {
				t.named[name] = append(ids, id)
			}
		}
	}
}

// addDependencies gives all of a file its dependencies, since none says which line has it.
func (t *teller) addDependencies(path string, dependencies []extractor.Dependency) {
	if len(dependencies) == 0 {
		return
	}
	file, _ := t.FindFile(path)
	hub, _ := t.hub(link.ToldFileKey(path))
	t.added = append(t.added, edgeOf(t.id(t.wholeKey(file)), hub))
	for _, id := range t.Nodes(file) {
		if t.Kind(id) == link.Test {
			t.added = append(t.added, edgeOf(id, hub))
		}
	}
	seen := map[extractor.Dependency]bool{}
	for _, dependency := range dependencies {
		if seen[dependency] {
			continue
		}
		seen[dependency] = true
		module := t.modules.find(path, dependency)
		if ends := t.addDependency(hub, module, dependency); ends != nil {
			t.told.edges[path] = append(t.told.edges[path], toldEdge{dependency.Type, module.files, ends})
		}
	}
}

// addDependency leads to the symbols of that name in the module. If there are none, it
// leads to all of the module, and to every symbol of that name. It returns their files.
func (t *teller) addDependency(hub ID, module module, dependency extractor.Dependency) (ends []FileID) {
	for _, path := range module.loads {
		t.lead(hub, link.LoadKey(path))
	}
	for _, id := range t.named[dependency.Name] {
		if dependency.Module != "" && slices.Contains(module.files, t.Path(t.Owner(id))) {
			t.leadToSymbol(hub, id)
			ends = append(ends, t.Owner(id))
		}
	}
	if ends != nil {
		return ends
	}
	for _, path := range module.files {
		file, _ := t.FindFile(path)
		t.lead(hub, t.moduleHub(file))
		ends = append(ends, file)
	}
	if dependency.Name != "" {
		t.lead(hub, t.nameHub(dependency.Name))
	}
	for _, id := range t.named[dependency.Name] {
		ends = append(ends, t.Owner(id))
	}
	return slices.Compact(ends)
}

func (t *teller) nameHub(name string) link.Key {
	key := link.ToldNameKey(name)
	if hub, isNew := t.hub(key); isNew {
		for _, id := range t.named[name] {
			t.leadToSymbol(hub, id)
		}
	}
	return key
}

func (t *teller) moduleHub(file FileID) link.Key {
	path := t.Path(file)
	key := link.ToldModuleKey(path)
	hub, isNew := t.hub(key)
	if !isNew {
		return key
	}
	t.lead(hub, t.wholeKey(file))
	for _, id := range t.Nodes(file) {
		if t.Kind(id) == link.Symbol {
			t.leadToSymbol(hub, id)
		}
	}
	if !t.world.IsCode(path) {
		t.lead(hub, link.ContentKey(path))
	} else if t.File(file).Unit == "" {
		// This has what the module passes on from others.
		t.demand(hub, link.Demand{File: path})
		for _, binding := range t.world.File(path).Bindings {
			if binding.Ref.Kind == lang.Imported {
				t.demand(hub, link.Demand{File: path, Path: binding.Name, Exposed: true})
			}
		}
	}
	return key
}

func (t *teller) demand(hub ID, demand link.Demand) {
	t.linker.Demands = append(t.linker.Demands, demand)
	t.lead(hub, demand.Key())
}

// leadToSymbol takes a symbol to be held by outside code, since no parser sees which methods its user calls.
func (t *teller) leadToSymbol(hub, symbol ID) {
	if f := t.world.File(t.Path(t.Owner(symbol))); f != nil {
		t.lead(hub, f.ExposureKey(t.Label(symbol)))
	}
	t.lead(hub, t.Key(symbol), t.wholeKey(t.Owner(symbol)))
	t.lead(hub, t.bodies[symbol]...)
	if unit := t.File(t.Owner(symbol)).Unit; unit != "" {
		t.lead(hub, link.UnitKey(unit))
	}
}

func (t *teller) hub(key link.Key) (id ID, isNew bool) {
	id = t.id(key)
	return id, t.told.hubs.Add(id)
}

func (t *teller) lead(hub ID, targets ...link.Key) {
	for _, key := range targets {
		id := t.id(key)
		t.told.targets.Add(id)
		t.added = append(t.added, edgeOf(hub, id))
	}
}
