package link

import (
	"slices"
	"strings"

	"winnow/internal/lang"
)

// This file links the Flat languages. A name leads to a hub in each space that its
// file sees, and from there to all that is so called. No other file is consulted.

func (l *Linker) flatNodes() {
	f := l.file
	var atLoad []Key
	for at := range f.Symbols[1:] {
		if l.flatSymbol(int32(at + 1)) {
			atLoad = append(atLoad, f.symbolKey(int32(at+1)))
		}
	}
	load := &f.Symbols[lang.LoadSymbol]
	l.flatRefs(load)
	l.edges(atLoad)
	for _, unit := range f.Place.Needs {
		l.edge(UnitKey(unit))
	}
	if f.Flags&lang.Opaque != 0 {
		l.edge(AnyInProjectKey(f.Place.Project))
	}
	node := Node{Key: f.symbolKey(lang.LoadSymbol), Label: lang.LoadName, Hash: load.Hash, Symbol: load}
	if f.Place.Unit != "" {
		l.edge(UnitKey(f.Place.Unit))
		node.From = []Key{UnitKey(f.Place.Unit)}
	}
	if l.emit(node); f.Place.Suite != nil {
		l.flatSuite()
	}
}

func (l *Linker) edges(keys []Key) {
	for _, key := range keys {
		l.edge(key)
	}
}

// LastPart returns the name by which a symbol of a Flat language is used.
func LastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// IsMember reports whether a symbol of a Flat language is reached through a gate, and not by a hub.
func IsMember(symbol *lang.Symbol) bool { return symbol.Kind == lang.Method || symbol.Owner != "" }

// hubName returns the name under which a symbol that is no method is in its space.
func hubName(symbol *lang.Symbol) string {
	if symbol.Owner != "" {
		return symbol.Name
	}
	return LastPart(symbol.Name)
}

// flatSymbol adds a symbol's nodes, and reports whether its file's load must reach it.
func (l *Linker) flatSymbol(at int32) (atLoad bool) {
	f := l.file
	symbol := &f.Symbols[at]
	var holders []Key
	if symbol.Owner != "" {
		holders = append(holders, f.HolderKey(symbol.Owner))
	}
	isOpen := symbol.Flags&lang.Open != 0
	for _, ref := range symbol.Refs {
		switch {
		case ref.Use == lang.HeldBy:
			holders = append(holders, l.hubs(Hub, ref)...)
		case ref.Kind == lang.Opens:
			isOpen = isOpen || len(f.Place.Imports[ref.Index].Targets) == 0
		}
	}
	node := Node{Key: f.symbolKey(at), Label: symbol.Name, Hash: symbol.Hash, Symbol: symbol}
	implicit := symbol.Flags&lang.Implicit != 0 || isOpen && symbol.Kind == lang.Method
	if implicit {
		node.From = slices.Clone(holders)
	}
	if symbol.Kind != lang.Method && (symbol.Flags&lang.Private == 0 || symbol.Kind == lang.Type) {
		node.From = append(node.From, l.space.key(Hub, hubName(symbol)))
	}
	if symbol.Flags&lang.Session != 0 {
		node.From = append(node.From, f.flatSession())
	}
	if name := LastPart(symbol.Name); f.Language.Pastes && symbol.Owner == "" && symbol.Flags&lang.Private == 0 && len(name) >= affix {
		node.From = append(node.From, l.members.key(Pattern, name[:affix]+"*"), l.members.key(Pattern, "*"+name[len(name)-affix:]))
	}
	if l.flatRefs(symbol); isOpen && symbol.Kind == lang.Type {
		l.edge(l.space.key(Exposure, hubName(symbol)))
	}
	// Without units, a file is loaded when one of its names is first used.
	if f.Place.Unit == "" {
		l.edge(f.symbolKey(lang.LoadSymbol))
	}
	if l.emit(node); symbol.Kind == lang.Type {
		l.family(symbol)
	}
	if !implicit && (IsMember(symbol) || len(holders) > 0) {
		l.flatGate(at, holders)
	}
	return f.Flags&lang.Broken != 0 || implicit && len(holders) == 0
}

// flatSession returns what all tests of a file's project reach. Native code has no projects, and keeps to its own tests.
func (f *File) flatSession() Key {
	if f.Language.Native {
		return sessionKey(f.Place.Space)
	}
	return sessionKey(f.Place.Project)
}

// family ties a type to its bases in both directions: if outside code may call the
// methods of one, that may be a method which the other declares.
func (l *Linker) family(symbol *lang.Symbol) {
	kin := []Key{l.space.key(Exposure, hubName(symbol))}
	for _, ref := range symbol.Refs {
		if ref.Use == lang.Extends {
			kin = append(kin, l.hubs(Exposure, ref)...)
		}
	}
	if len(kin) > 1 {
		l.edges(kin)
		l.emit(Node{Key: l.file.scope.key(Exposure, symbol.Name), From: kin})
	}
}

func (l *Linker) flatGate(at int32, holders []Key) {
	f := l.file
	symbol := &f.Symbols[at]
	kind, name := Gate, LastPart(symbol.Name)
	enablers := l.enablers(symbol.Owner, name)
	switch {
	case symbol.Kind == lang.Method && symbol.Owner == "":
		kind, holders, enablers = StrictRequest, []Key{f.symbolKey(lang.LoadSymbol)}, []Key{l.memberKey(name)}
	case symbol.Kind != lang.Method:
		kind, enablers = StrictRequest, []Key{l.memberKey(name)}
	case symbol.Flags&(lang.Private|lang.Test) != 0:
		kind, enablers = StrictGate, []Key{l.memberKey(name)}
	}
	if l.edge(f.symbolKey(at)); symbol.Kind != lang.Method {
		l.edge(l.space.key(Hub, hubName(symbol)))
	}
	l.emit(Node{Key: f.scope.key(kind, symbol.Name), From: append(enablers, holders...)})
}

// hubs returns the nodes of a kind that stand for a name in the spaces where it is sought.
func (l *Linker) hubs(kind Kind, ref lang.Ref) (keys []Key) {
	switch place := l.file.Place; ref.Kind {
	case lang.Local:
		return []Key{l.space.key(kind, hubName(&l.file.Symbols[ref.Index]))}
	case lang.Scoped:
		keys = append(keys, l.space.key(kind, ref.Name))
		for _, space := range place.Sees {
			keys = append(keys, spaceScope(space).key(kind, ref.Name))
		}
	case lang.Imported:
		for _, target := range place.Imports[ref.Index].Targets {
			if target.Space != "" {
				keys = append(keys, spaceScope(target.Space).key(kind, ref.Name))
			}
		}
	}
	return keys
}

func (l *Linker) flatRefs(symbol *lang.Symbol) {
	f := l.file
	for _, ref := range symbol.Refs {
		switch {
		case ref.Use == lang.HeldBy:
		case ref.Kind == lang.Local:
			l.edge(f.symbolKey(ref.Index))
		case ref.Kind == lang.Member:
			l.member(ref.Name)
		case ref.Kind == lang.Anything:
			l.anything(ref.Name, symbol.Flags&lang.Test != 0 || f.AmongTests())
		case ref.Kind == lang.Scoped:
			l.edges(l.hubs(Hub, ref))
		case ref.Kind == lang.Imported && l.declared(ref):
		case ref.Kind == lang.Imported, ref.Kind == lang.Loads:
			l.edges(l.hubs(Hub, ref))
			l.outside(f.Place.Imports[ref.Index])
			for _, target := range f.Place.Imports[ref.Index].Targets {
				if target.Space == "" {
					l.flatFile(target.File, f.Imports[ref.Index].Kind == lang.Embed)
				}
			}
		}
	}
}

// declared adds the edges to a name in the one file where it is sought first, and reports whether it is there.
func (l *Linker) declared(ref lang.Ref) bool {
	targets := l.file.Place.Imports[ref.Index].Targets
	if len(targets) == 0 || targets[0].File == "" || targets[0].Space == "" || !l.world.IsCode(targets[0].File) {
		return false
	}
	other := l.consult(targets[0].File)
	for _, at := range other.members[ref.Name] {
		if other.Symbols[at].Kind == lang.Type {
			l.edge(other.HolderKey(ref.Name))
		} else {
			l.edge(other.symbolKey(at))
		}
	}
	return len(other.members[ref.Name]) > 0
}

// tops returns the symbols at the top of a file by their names, or none if some may have been missed.
func (f *File) tops() map[string][]int32 {
	tops := map[string][]int32{}
	for at := range f.Symbols {
		name := strings.TrimPrefix(f.Symbols[at].Name, lang.PassedPrefix)
		if !IsMember(&f.Symbols[at]) && f.Symbols[at].Flags&lang.Test == 0 && !strings.Contains(name, ".") && f.Flags&(lang.Broken|lang.Doubtful) == 0 {
			tops[name] = append(tops[name], int32(at))
		}
	}
	return tops
}

func (l *Linker) flatFile(file string, asData bool) {
	switch {
	case file == "":
	case asData || !l.world.IsCode(file):
		l.edge(ContentKey(file))
	default:
		l.edge(LoadKey(file))
	}
}

// flatSuite adds a file's tests. Where the grammar failed or code is Computed, it may have
// more than were seen, and the empty title then stands for them.
func (l *Linker) flatSuite() {
	f := l.file
	tests := testList{}
	for at := range f.Symbols {
		if symbol := &f.Symbols[at]; symbol.Flags&lang.Test != 0 {
			tests[symbol.Title] = append(tests[symbol.Title], f.symbolKey(int32(at)))
		} else if symbol.Flags&lang.Computed != 0 && f.AmongTests() {
			tests[""] = append(tests[""], f.symbolKey(int32(at)))
		}
	}
	if f.Flags&(lang.Broken|lang.Doubtful) != 0 || len(tests) == 0 && !f.Language.Compiled {
		tests[""] = append(tests[""], f.symbolKey(lang.LoadSymbol))
	}
	l.edge(f.symbolKey(lang.LoadSymbol))
	l.edge(f.flatSession())
	for _, target := range f.Place.Suite.Loads {
		l.flatFile(target.File, false)
	}
	l.emitTests(tests)
}

// MemberKey is the use of a member's name in a file's language.
func (f *File) MemberKey(symbol string) Key {
	return scopeOf("member", f.Language.Name).key(Member, LastPart(symbol))
}
