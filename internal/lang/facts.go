package lang

import "strings"

// A File holds the facts of one source file.
type File struct {
	Head
	// Bindings is the names that other files can look up in this one.
	Bindings []Binding
	// Symbols starts with the load symbol. Names are unique in a file.
	Symbols []Symbol
	// Steps is the imports whose loading may do something, in order. Like the
	// hashes, it serves to compare versions and is not stored.
	Steps []Step
	// Sites is the imports as they are written, in order. Only the map reads
	// them: they are no part of any hash, placement or edge.
	Sites []Site
	// Called is the names of the members that a file with a Space calls, sorted. By
	// them the map tells a method from a field, and it alone reads them.
	Called []string
}

// A Step is an import's part in loading a file.
type Step struct {
	Import int32
	// Hash covers the import, and the code that runs before it.
	Hash uint64
}

// Head is the part of a file's facts that resolution needs.
type Head struct {
	// Package is the name in a Go package clause.
	Package string
	// Constraint is the expression of a //go:build line.
	Constraint string
	Flags      FileFlags
	Imports    []Import
}

// FileFlags describe a whole file.
type FileFlags uint8

// The file flags.
const (
	// Broken marks a file with a syntax error. Its facts may be incomplete.
	Broken FileFlags = 1 << iota
	// Opaque marks a file that was not parsed: binary, too large, or a link.
	Opaque
	// Standalone marks a file that no build includes (//go:build ignore).
	Standalone
	// Constrained marks a file that only some builds include.
	Constrained
	// HasTests marks a file in which the extractor saw a test: a JS test call
	// (in-source tests too), a Go test function, a Python doctest.
	HasTests
	// Doubtful marks a file of a Flat language with parts that the grammar could not read.
	// Loading the file reaches those parts, and the other facts hold.
	Doubtful
)

// An Import is a mention of another module or program.
type Import struct {
	Kind ImportKind
	// Spec is the module as written: "../a.js", "net/http", "..pkg.mod".
	Spec string
	// Name is the name taken in Python's "from Spec import Name". It may be a
	// submodule or an attribute, and the targets stand for that name.
	Name string
}

// An ImportKind says how an Import's Spec is to be read.
type ImportKind uint8

// The kinds of Import.
const (
	// Module is an import statement, or a require, import() or import_module
	// of a literal.
	Module ImportKind = iota
	// Types is a TypeScript import that is erased before the code runs.
	Types
	// Pattern is a computed import. Each "*" in Spec stands for any text,
	// separators included: "./locales/*.js", "app.formats.*". In JS, Name is
	// "glob" if Spec is instead a real glob, from import.meta.glob.
	Pattern
	// Mention is a string that may name a module or something in one:
	// "app.views.home", "app.cli:main", "./worker.js", "count.py". It usually
	// names nothing, and then resolves to nothing: never Package or Unknown.
	Mention
	// Program is what a subprocess runs: a script's path, a Python module
	// (Name is then "-m"), a Go package ("./cmd/x"), or a command that the
	// project may declare. If it is not project code, it resolves to nothing.
	Program
	// Mock is the module named in jest.mock or vi.mock. It resolves to the
	// module's twin in __mocks__, if there is one.
	Mock
	// Embed is one pattern of a //go:embed line. It resolves to the files.
	Embed
	// Assembly stands for the names that a Go package's assembly files use.
	// Spec is empty.
	Assembly
	// Children stands for the submodules of the package whose __init__.py
	// this is. Spec is empty, and each target has Under set.
	Children
	// EntryPoints stands for everything that the repository's Python
	// manifests declare as entry points. Spec is empty.
	EntryPoints
	// Base is a type or trait that is derived from or implemented. It has targets only
	// if it is surely the project's, and they are not followed.
	Base
)

// A Binding gives a name in a module's scope its meaning. A name may have
// several bindings, and then means all of them.
type Binding struct {
	// Name is the name, or Star, or Fallback.
	Name string
	Ref  Ref
}

// Names with a meaning of their own. None can be an identifier.
const (
	// Star binds every name of the module that its Ref imports.
	Star = "*"
	// Fallback binds every name that nothing else binds.
	Fallback = "?"
	// LoadName names the symbol for whatever runs when the file loads.
	LoadName = "<load>"
	// MainName names the code that runs only when the file is a script.
	MainName = "<main>"
	// DoctestName names the examples in a file's documentation.
	DoctestName = "<doctest>"
	// TypesName names all that a type checker reads in a TypeScript file.
	TypesName = "<types>"
	// ExportsName is bound in a Python module that has __all__. So is each name
	// in it, behind this prefix.
	ExportsName = "<all>"
	// PauseName is bound at each point where loading may go on in another
	// module, which sees only the names that were bound before.
	PauseName = "<pause>"
	// KeptPrefix starts the Member that stands for all that the decorator so
	// named has stored.
	KeptPrefix = "<kept>"
	// ImportsName names the declarations of a Flat file that matter only to its compiler.
	ImportsName = "<imports>"
	// PassedPrefix starts the name of a symbol that only passes another on, as a public import does.
	PassedPrefix = "<use>."
	// TitlePrefix starts the name of a symbol that is known by its title.
	TitlePrefix = "<test>"
)

// A Symbol is a piece of a file that can change on its own.
type Symbol struct {
	// Name is qualified by the owner for a member: "Cart.total".
	Name  string
	Kind  SymbolKind
	Flags SymbolFlags
	// Owner is the type that a method belongs to: the name of a symbol in
	// this file, or of a name in its Space.
	Owner string
	// Title is the runner's name for a test, where an empty one is the whole
	// file. For a fixture it is the name that tests ask for.
	Title         string
	Line, EndLine int
	Refs          []Ref
	// Header counts the leading Refs that can matter to a Sealed function's users
	// although it does not run, as the types of its parameters do to a framework.
	Header int
	// Texts is the string literals that could name a file or folder, with "*"
	// for computed parts.
	Texts []string
	// Hash covers the symbol's tokens. Shape covers the part that other code
	// is compiled against, or that decides what kind of member it is. Face covers
	// all but what shows only when a Sealed function is run, or a method is named.
	Hash, Shape, Face uint64
}

// IsTitled reports whether the symbol is a test that is known by its title, or part of a suite of such.
func (s *Symbol) IsTitled() bool { return strings.HasPrefix(s.Name, TitlePrefix) }

// IsSealed reports whether the symbol's body matters only to code that runs it.
func (s *Symbol) IsSealed() bool {
	return s.Flags&Sealed != 0 && (s.Kind == Function || s.Kind == Method)
}

// A SymbolKind says what a symbol is.
type SymbolKind uint8

// The kinds of Symbol.
const (
	Load SymbolKind = iota
	Function
	Method
	Type
	Value
)

// SymbolFlags say how a symbol can be reached without being named.
type SymbolFlags uint32

// The symbol flags.
const (
	// Test marks a test, in languages whose extractor can tell.
	Test SymbolFlags = 1 << iota
	// Implicit marks a method that runs without its name being written: an
	// operator, a constructor, String, or one that a decorator registers.
	Implicit
	// Private marks a method that code outside the project cannot call. In a Flat language
	// it also marks a function or value that only Local references reach.
	Private
	// ByName marks what only its own name reaches, if it stands among tests.
	ByName
	// Property marks a method that reading or assigning to its name runs.
	Property
	// Fixture marks a function that tests ask for by Title.
	Fixture
	// Session marks a hook that concerns every test of the project.
	Session
	// Registers marks a class that runs code when it is defined or subclassed.
	Registers
	// Open marks a type whose methods outside code may call.
	Open
	// Forwards marks a class that may answer any name with another object's member.
	Forwards
	// Computed marks a value that a call makes, and a class with members that
	// are made at run time. Either may be, or hold, tests.
	Computed
	// Wraps marks a decorator that does not call what it is given, and keeps it
	// only where its KeptPrefix member stands for it.
	Wraps
	// MakesWrapper marks a function whose result is such a decorator.
	MakesWrapper
	// Marks is set on either if it leaves an attribute, by which a scan of a
	// class may find the method.
	Marks
	// Sealed marks a function whose calls a recorder sees.
	Sealed
	// HoldsCode marks a value in which a function is written.
	HoldsCode
	// Exported marks what a file of a Flat language offers to others, which its note must mention.
	Exported
)

// A Ref is one thing that a symbol depends on.
type Ref struct {
	Kind RefKind
	Use  Use
	// Index is a symbol for Local, and an import for Imported and Loads.
	Index int32
	// Via is the import whose code receives the value, for Use == Exposed.
	// A negative Via is code that is known to be outside the project.
	Via int32
	// Name is a dotted path, or a member's name.
	Name string
}

// A RefKind says what a Ref points at.
type RefKind uint8

// The kinds of Ref.
const (
	// Local is a symbol of this file. Name holds any attributes read from it.
	Local RefKind = iota
	// Scoped is a dotted path that starts in the file's Bindings or Space. An
	// empty one is the file's own module.
	Scoped
	// Imported is a dotted path in an import. An empty one is the module as a
	// value, which gives access to all of it.
	Imported
	// Loads is the loading of an import.
	Loads
	// Member is a method or attribute of any object, by name. A name that
	// starts or ends with "*" is a pattern. A bare "*" leaves out the names
	// that start with "_".
	Member
	// Requests is a fixture, by name. "*" is any fixture.
	Requests
	// Lists marks code that reads a folder's entries.
	Lists
	// Anything is code that cannot be followed. Name is its Reach.
	Anything
	// Opens is an import of kind Base. Unless that is the project's, a type is Open and a method Implicit.
	Opens
)

// How far code that cannot be followed may reach.
const (
	// ReachProject is all code of the project: eval, or its own interpreter.
	ReachProject = "project"
	// ReachUnit is the running test binary, started again.
	ReachUnit = "unit"
	// ReachProcess is a program that is not known. Started by test code, it
	// may be anything in the repository. Library code runs what it is given,
	// and the caller that names a program answers for it.
	ReachProcess = "process"
	// ReachNetwork is an HTTP or browser client. In test code that imports
	// nothing from the project, it may reach anything in the repository.
	ReachNetwork = "network"
)

// A Use says what a Ref does with its target.
type Use uint8

// The uses.
const (
	// Used is any ordinary use: the target may be called, read or built.
	Used Use = iota
	// Exists needs only that the name is bound, as an import statement does.
	Exists
	// Extends names a base class of the symbol. It is also Used.
	Extends
	// Exposed hands the target, or what it makes, to the code of import Via.
	// If that is outside the project, any public method may be called.
	Exposed
	// Yields names what the symbol returns or holds. It is exposed when the
	// symbol is.
	Yields
	// Own is a Member of the object that the method was called on.
	Own
	// Uncalled is a Member that is assigned to, or read and put aside. That
	// runs nothing but a Property.
	Uncalled
	// Injected is a Requests that holds only if the runner calls the symbol:
	// a parameter, which names a fixture in a test and nothing elsewhere.
	Injected
	// Decorates names a decorator of the symbol. Unless that Wraps, the symbol
	// is reached with its file's load or, for a method, with its class.
	Decorates
	// MakesDecorator is as Decorates, for a function that is called to make one.
	MakesDecorator
	// Keyed is Used, for a key in a Go literal that may be a field's name instead.
	Keyed
	// HeldBy names something that stands in for the symbol's Owner: to reach that, and to
	// use the symbol's name, is to reach the symbol. It is no use of what it names.
	HeldBy
)

// IsDecorator reports whether the use is Decorates or MakesDecorator.
func (u Use) IsDecorator() bool { return u == Decorates || u == MakesDecorator }
