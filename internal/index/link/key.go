package link

import "github.com/zeebo/xxh3"

// A Key identifies a node in every state of a repository. It is a hash of the
// node's name, with its Kind in the top bits. A collision merges two nodes,
// which can only add dependencies.
type Key uint64

// A Kind says what a node stands for.
type Kind uint8

// The kinds that belong to a file.
const (
	// Symbol is a function, method, type or value.
	Symbol Kind = iota
	// Load is what runs when the file loads.
	Load
	// Test is a test, as its runner names it.
	Test
	// Setup is what every test of a file needs.
	Setup
	// Types is the file as a type checker reads it.
	Types
	// Name is a dotted path in the file, as other files look it up.
	Name
	// ExposedName is a Name whose value is handed to outside code.
	ExposedName

	// A gate leads to a method or a fixture. It is passed by a test that reaches
	// both what holds that symbol and one of the gate's enablers. The strict
	// kinds aside, a gate whose name no code uses is taken to be for outside
	// code, and is always open.

	// Gate and StrictGate are gates that few tests reach the holder of.
	Gate
	StrictGate
	// Request and StrictRequest are gates that few tests reach an enabler of.
	Request
	StrictRequest
)

// The kinds that belong to no file. Their edges are added by the files at the
// other end.
const (
	// Exposure enables the methods of a type that outside code holds. The
	// nodes that pass exposure on from symbol to symbol do belong to a file.
	Exposure Kind = iota + StrictRequest + 1
	// Member enables the methods or fixtures of one name.
	Member
	// Pattern enables those whose names fit a pattern.
	Pattern
	// Unit is the loading of files that are compiled as one.
	Unit
	// Hub is any other meeting point.
	Hub
	// Outline marks a file whose declarations a node's edges were derived from.
	// It is no dependency of the code.
	Outline
)

const kindShift = 59

// Kind returns the kind of the node.
func (k Key) Kind() Kind { return Kind(k >> kindShift) }

// IsGate reports whether the kind is one of the gates.
func (k Kind) IsGate() bool { return Gate <= k && k <= StrictRequest }

// IsEnabler reports whether an edge from this kind to a gate enables it.
func (k Kind) IsEnabler() bool { return Exposure <= k && k <= Pattern }

// A scope seeds the keys of the names in one file, space or table.
type scope uint64

func scopeOf(table, name string) scope {
	return scope(xxh3.HashStringSeed(name, xxh3.HashString(table)))
}

func (s scope) key(kind Kind, name string) Key {
	return Key(kind)<<kindShift | Key(xxh3.HashStringSeed(name, uint64(s))>>(64-kindShift))
}

func fileScope(path string) scope   { return scopeOf("file", path) }
func spaceScope(space string) scope { return scopeOf("space", space) }

// SymbolKey is a symbol of a file, other than its load.
func SymbolKey(path, name string) Key { return fileScope(path).key(Symbol, name) }

// LoadKey is the load of a file.
func LoadKey(path string) Key { return fileScope(path).key(Load, "") }

// SetupKey is what every test of a file needs.
func SetupKey(path string) Key { return fileScope(path).key(Setup, "") }

// TypesKey is a file as a type checker reads it.
func TypesKey(path string) Key { return fileScope(path).key(Types, "") }

// OutlineKey is pointed at by the nodes that were derived from a file's outline.
func OutlineKey(path string) Key { return fileScope(path).key(Outline, "") }

// UnitKey is the loading of a unit.
func UnitKey(unit string) Key { return spaceScope(unit).key(Unit, "") }

// SpaceNameKey is a top-level name of a space. It leads to the symbols so named.
func SpaceNameKey(space, name string) Key { return spaceScope(space).key(Hub, name) }

// ContentKey is the bytes of a file that is embedded, or imported as data.
func ContentKey(path string) Key { return fileScope(path).key(Hub, "content") }

// ImportedKey is the loading of a file that is imported as data.
func ImportedKey(path string) Key { return fileScope(path).key(Hub, "imported") }

// ToldFileKey is all that an extractor says a file depends on.
func ToldFileKey(path string) Key { return scopeOf("told", "file").key(Hub, path) }

// ToldModuleKey is all of a file, as an extractor's dependency.
func ToldModuleKey(path string) Key { return scopeOf("told", "module").key(Hub, path) }

// ToldNameKey is every symbol of one name, as an extractor's dependency.
func ToldNameKey(name string) Key { return scopeOf("told", "name").key(Hub, name) }

// PackageKey is an outside package, as source code spells it.
func PackageKey(language, name string) Key { return scopeOf("package", language).key(Hub, name) }

// AnyInProjectKey is reached by code that may run anything in a project.
func AnyInProjectKey(project string) Key { return scopeOf("any", "project").key(Hub, project) }

// AnyInUnitKey is reached by a test that starts its own binary again.
func AnyInUnitKey(unit string) Key { return scopeOf("any", "unit").key(Hub, unit) }

// AnyProcessKey is reached by tests that start a program that is not known.
func AnyProcessKey() Key { return scopeOf("any", "").key(Hub, "process") }

// RemoteKey is reached by tests that reach the code over a network.
func RemoteKey() Key { return scopeOf("any", "").key(Hub, "remote") }
