package link

import (
	"strings"

	"winnow/internal/lang"
)

// affix is how much of a name's start or end a pattern is matched by.
const affix = 3

// member adds the edge for the use of a member, by name or by pattern.
func (l *Linker) member(name string) {
	prefix, isPrefix := strings.CutSuffix(name, "*")
	suffix, isSuffix := strings.CutPrefix(name, "*")
	switch {
	case !isPrefix && !isSuffix:
		l.edge(l.memberKey(name))
	case isPrefix && len(prefix) >= affix:
		l.edge(l.members.key(Pattern, prefix[:affix]+"*"))
	case isSuffix && len(suffix) >= affix:
		l.edge(l.members.key(Pattern, "*"+suffix[len(suffix)-affix:]))
	case isPrefix && strings.HasPrefix(prefix, "_"):
		l.edge(l.members.key(Pattern, "_*"))
	case isPrefix:
		l.edge(l.members.key(Pattern, "*"))
	default:
		l.edge(l.members.key(Pattern, "*"))
		l.edge(l.members.key(Pattern, "_*"))
	}
}

func (l *Linker) memberKey(name string) Key {
	if hidden := l.file.Language.Hidden; hidden != nil && hidden(name) {
		return l.space.key(Member, name)
	}
	return l.members.key(Member, name)
}

func (l *Linker) propertyKey(name string) Key {
	if strings.Contains(name, "*") {
		name = "*"
	}
	return l.members.key(Pattern, name+"=")
}

// PropertyKey is the assigning to a method's name, or the reading of it without a call.
func PropertyKey(language *lang.Language, method string) Key {
	return scopeOf("member", language.Name).key(Pattern, method[strings.LastIndexByte(method, '.')+1:]+"=")
}

// FixtureKey is the asking for a fixture by name, or for any if name is "*".
func FixtureKey(name string) Key {
	if name == "*" {
		return scopeOf("fixture", "").key(Pattern, name)
	}
	return scopeOf("fixture", "").key(Member, name)
}

// openedKey enables the methods of a class, and of those derived from it.
func openedKey(f *File, class string) Key { return f.scope.key(Exposure, class+" methods") }

// ExposureKey is reached when outside code holds one of the file's symbols, and so may
// call any method of it, or of what it extends or returns.
func (f *File) ExposureKey(symbol string) Key {
	if f.Place.Space != "" {
		return spaceScope(f.Place.Space).key(Exposure, symbol)
	}
	return fileScope(f.Path).key(Exposure, symbol)
}

// exposure adds the node that is reached when outside code holds the symbol.
func (l *Linker) exposure(symbol *lang.Symbol) {
	f := l.file
	for _, ref := range symbol.Refs {
		if ref.Use == lang.Yields || ref.Use == lang.Extends {
			l.follow(ref, "", true, 0)
		}
	}
	node := Node{Key: f.scope.key(Exposure, symbol.Name)}
	if f.Place.Space != "" {
		node.From = []Key{l.space.key(Exposure, symbol.Name)}
	} else if symbol.Kind == lang.Type {
		l.edge(openedKey(f, symbol.Name))
	}
	if len(l.to) > l.start {
		l.emit(node)
	}
}

// gates adds the gates that lead to a symbol.
func (l *Linker) gates(at int32, amongTests bool, family lineage) {
	f := l.file
	symbol := &f.Symbols[at]
	gate := func(kind Kind, from ...Key) {
		switch {
		case symbol.Owner != "":
			from = append(from, f.HolderKey(symbol.Owner))
		case symbol.Flags&lang.Fixture != 0 && isConftest(f.Path):
			from = append(from, offerKey(f.Path, ""), offerKey(f.Path, symbol.Title))
		default:
			from = append(from, f.symbolKey(lang.LoadSymbol))
		}
		l.edge(f.symbolKey(at))
		l.emit(Node{Key: f.scope.key(kind, symbol.Name), From: from})
	}
	name := strings.TrimPrefix(symbol.Name, symbol.Owner+".")
	switch {
	case symbol.Flags&lang.Implicit != 0:
	case symbol.Flags&lang.Fixture != 0 && symbol.Flags&lang.ByName != 0:
		gate(StrictRequest, FixtureKey(symbol.Title), FixtureKey("*"))
	case symbol.Flags&lang.Fixture != 0:
		gate(Request, FixtureKey(symbol.Title), FixtureKey("*"))
	case len(family.classes) > 1 && f.Language.Metaclasses:
		gate(StrictRequest, l.memberKey("__subclasses__"))
	case symbol.Kind != lang.Method:
	case symbol.Flags&lang.ByName != 0 && amongTests:
		gate(StrictRequest, append(l.byName(symbol.Owner, name), l.members.key(Pattern, name[:affix]+"*"))...)
	case f.Place.Suite != nil && len(name) >= affix && fits(f.Place.Suite.Functions, name):
		gate(StrictRequest, append(l.enablers(symbol.Owner, name), l.members.key(Pattern, "tes*"))...)
	case symbol.Flags&lang.Property != 0:
		gate(Gate, append(l.enablers(symbol.Owner, name), l.propertyKey(name), l.propertyKey("*"))...)
	case symbol.Flags&lang.Private != 0:
		gate(StrictGate, l.byName(symbol.Owner, name)...)
	default:
		gate(Gate, l.enablers(symbol.Owner, name)...)
	}
}

// byName lists the ways in which a method's name can be written.
func (l *Linker) byName(owner, name string) []Key {
	keys := append(make([]Key, 0, 6), l.memberKey(name))
	for _, root := range l.families[owner].roots {
		keys = append(keys, ownKey(root, name))
	}
	return keys
}

// ownKey is the use of a member of self, in the classes that stem from root.
func ownKey(root scope, name string) Key {
	if name == "*" {
		return root.key(Pattern, name)
	}
	return root.key(Member, name)
}

// mixedKey is reached with a class that joins root's classes to other code,
// so that their self may have members from anywhere.
func mixedKey(root scope) Key { return root.key(Pattern, "<mixed>") }

// mixedCalls adds the gate behind which a method's uses of self count as uses
// of any object.
func (l *Linker) mixedCalls(symbol *lang.Symbol) {
	for _, ref := range symbol.Refs {
		if ref.Use == lang.Own {
			l.member(ref.Name)
			if ref.Name == "*" {
				l.member("_*")
			}
		}
	}
	if len(l.to) == l.start {
		return
	}
	from := []Key{l.file.scope.key(Symbol, symbol.Name)}
	for _, root := range l.families[symbol.Owner].roots {
		from = append(from, mixedKey(root))
	}
	l.emit(Node{Key: l.file.scope.key(StrictGate, symbol.Name+" self"), From: from})
}

// enablers lists what can call a method that is visible to all.
func (l *Linker) enablers(owner, name string) []Key {
	f := l.file
	keys := l.byName(owner, name)
	if strings.HasPrefix(name, "_") {
		keys = append(keys, l.members.key(Pattern, "_*"))
	} else {
		keys = append(keys, l.members.key(Pattern, "*"))
	}
	if len(name) >= affix {
		keys = append(keys, l.members.key(Pattern, name[:affix]+"*"), l.members.key(Pattern, "*"+name[len(name)-affix:]))
	}
	if f.Place.Space != "" {
		return append(keys, l.space.key(Exposure, owner))
	}
	for _, root := range l.families[owner].roots {
		keys = append(keys, ownKey(root, "*"))
	}
	for _, class := range l.families[owner].classes {
		keys = append(keys, openedKey(class.file, class.file.Symbols[class.symbol].Name))
	}
	return keys
}
