// Package lang says what a language must provide to be indexed: the facts of
// one file, and the resolution of its imports. Everything after that (linking,
// comparing, selecting) is the same for every language.
//
// Both steps may err in one direction only: a reference or a target too many
// costs a needless test, and one too few hides a failure.
//
// Paths are relative to the root of the work tree, with "/". The root is ".".
package lang

import "iter"

// A Language is one row of the table in package languages.
type Language struct {
	// Name is a word such as "go" or "js". Member names link within one language.
	Name string
	// Title names it to people.
	Title string
	// Claim says, from the path alone, whether Extract reads the file.
	Claim func(path string) Claim
	// Extract reads decoded source. The result depends on the path's last
	// element and the bytes, and on nothing else. Symbol hashes are filled in
	// only if hash is set: they serve to compare two versions of a file.
	Extract func(path, src string, hash bool) *File
	// NewResolver returns a resolver for one state of the repository. It must
	// be cheap: a query that resolves one file should read only what that
	// file needs.
	NewResolver func(Tree) Resolver
	// Public, if set, returns the names that a file offers to others, which its
	// note must mention. They may repeat, and come in any order.
	Public func(*File) []string
	// Hidden, if set, reports whether only its own Space can name a member.
	Hidden func(member string) bool
	// ImportsApart is set if no import has a part in how another resolves, or in the rest of the placement.
	ImportsApart bool
	// KeepsCR is set if a carriage return alone is not the same as a line feed: it ends no line, or a string keeps it.
	KeepsCR bool
	// Compiled is set if an error anywhere in a Unit stops all of it.
	Compiled bool
	// Metaclasses is set if deriving from a class may run that class's code.
	Metaclasses bool
	// Flat is set if a name is sought in the spaces that a file Sees, and files have no Bindings.
	// A symbol that is no member is then found by the last part of its name.
	Flat bool
	// Pastes is set if a macro may put a name together, so that a pattern of members leads to any symbol.
	Pastes bool
	// Native is set if any other language may build its files, or load what is built from them.
	// For the tests of those languages, its files then count as data.
	Native bool
}

// MaxTokens is the most that an extractor which has no grammar reads of one file.
const MaxTokens = 2 << 20

// A Claim is a language's interest in a file.
type Claim uint8

// The claims.
const (
	NotMine Claim = iota
	Source        // code
	Prose         // a document that may hold tests, and is also plain data
)

// A Tree is the files of one state of the repository, without ignored ones.
type Tree interface {
	IsFile(path string) bool
	IsDir(path string) bool
	// List returns the names of a folder's files and folders, each sorted.
	List(dir string) (files, dirs []string)
	// Under yields the path of every file below dir, sorted.
	Under(dir string) iter.Seq[string]
	// Named returns the path of every file whose last element is name, sorted.
	Named(name string) []string
	// Real follows the symbolic links in path. The other methods do not.
	Real(path string) string
	// Read returns a file's decoded text. The index notes which files a
	// resolver reads, and resolves again when one of them changes.
	Read(path string) (string, bool)
}

// A Resolver applies an ecosystem's rules to one Tree. Its answers depend on
// the Tree alone, never on the machine or on the order of calls. It is used by
// one goroutine at a time, and callers do not modify what it returns.
type Resolver interface {
	// Resolve places a claimed file. Only file.Head is filled in.
	Resolve(path string, head *Head) *Placement
	// Role says what a file of any kind means to this ecosystem. The file may
	// be absent from the Tree, when the change deletes it.
	Role(path string) Role
}

// A Placement is where a file stands in its repository.
type Placement struct {
	// Imports has one entry for each of Head.Imports.
	Imports []Resolution
	// Project is the folder of the nearest manifest, or ".".
	Project string
	// Space, if set, names the scope that the file's top-level names share
	// with other files, as in a Go package. Importing a space loads the files
	// whose Unit equals it.
	Space string
	// Unit, if set, names the set of files that is compiled and loaded as one.
	Unit string
	// Sees lists the other spaces in which a Flat file's names are sought. Needs lists all
	// the other units that it may use, which are built and loaded with its own.
	Sees, Needs []string
	// Suite is set if a runner collects tests from the file.
	Suite *Suite
}

// A Suite says how the tests of one file are found and run.
type Suite struct {
	// Runner is one of config.Runners.
	Runner string
	// Dir is the folder that the runner starts in.
	Dir string
	// Config is the runner's settings file, if the runner would not find it
	// from Dir by itself. Where a runner is told which part of a build to test, it is that part.
	Config string
	// Loads is loaded before the file's tests run: conftest.py, setup files.
	Loads []Target
	// Uses is loaded, and anything in it may be called: a global set-up
	// module, a custom environment, transformer or reporter.
	Uses []Target
	// Functions and Classes are patterns (a prefix, or a glob if it has one of
	// "*?[") for the top-level names that are tests. They are empty where the
	// extractor marks tests itself.
	Functions, Classes []string
	// Doctests is set if the examples in the file's documentation are run.
	Doctests bool
	// TypeChecked is set if a type error fails the tests.
	TypeChecked bool
	// Remote is set if the tests reach the code over a network.
	Remote bool
}

// A Resolution is what one import stands for.
type Resolution struct {
	// Targets is where the imported names are looked up. Each is also loaded,
	// unless the import is of kind Children or Types.
	Targets []Target
	// Loads lists files that load on the way, such as parents' __init__.py.
	Loads []string
	// Package names the outside package, as source code spells it: a Go
	// module path, a top-level Python module, an npm package. It may be set
	// beside Targets, when a lock file decides which copy is used.
	Package string
	// Standard is set for the language's standard library.
	Standard bool
	// Unknown is set if the import may be project code that cannot be found:
	// generated files, an alias that cannot be read. Its users then depend on
	// all code of the project.
	Unknown bool
}

// A Target is a module, or a name in one.
type Target struct {
	// File is any file of the Tree, code or not. Either File or Space is set.
	// In a Flat language the first target may have both: if that file declares a name at
	// its top, the name is sought nowhere else.
	File  string
	Space string
	// Path is the dotted name in File that the import stands for, or empty
	// for the module itself.
	Path string
	// Under, if set, makes File the attribute so named of the imported
	// module, as a submodule is of its package. Such a target is not loaded.
	Under string
	// Spare is set if the target is there in case the others are wrong. A
	// selection follows it like any other, and a map of imports leaves it out.
	Spare bool
}

// A Role is what a change to a file means beyond the symbols in it.
type Role struct {
	Kind RoleKind
	// Dir is the folder whose code is concerned, for Settings and Lock.
	Dir string
	// Files and Units are those concerned, for Support.
	Files, Units []string
}

// A RoleKind classifies a Role.
type RoleKind uint8

// The kinds of Role.
const (
	// NoRole leaves the file to the general rules for code and data.
	NoRole RoleKind = iota
	// Settings is a manifest, or runner or compiler settings: it concerns all
	// of this language's code under Dir, and that code's dependents.
	Settings
	// Lock is as Settings, unless package lockfile can tell which outside
	// packages changed. Manifests that list dependencies are of this kind.
	Lock
	// Support is tied to other files by convention: a snapshot to its test
	// file, assembly or C source to its Go package.
	Support
	// Native is code that may be built into a library which other languages load.
	Native
)
