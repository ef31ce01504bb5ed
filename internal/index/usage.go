package index

import (
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
)

// This file finds which code the tests really use. Unlike a selection, it follows no
// edge that is there for safety: loads, patterns, exposure and "any code".

// Fingerprint differs between two indexes whose graphs do.
func (ix *Index) Fingerprint() uint64 {
	sums := binary.LittleEndian.AppendUint64(make([]byte, 0, 8+32*ix.Files()), store.Build())
	for id := range ix.Files() {
		f := ix.File(id)
		for _, sum := range [...]uint64{xxh3.HashString(f.Path), uint64(f.Flags &^ store.Input), f.Content, f.Placement} {
			sums = binary.LittleEndian.AppendUint64(sums, sum)
		}
	}
	if ix.answers != nil {
		sums = ix.answers.Dependencies.appendRows(ix.answers.Units.appendRows(sums))
	}
	return xxh3.Hash(sums)
}

// IsTestFile reports whether a file holds tests or their set-up, and no code of the product.
func IsTestFile(f *link.File) bool {
	return f.Place.Suite != nil && f.AmongTests() || path.Base(f.Path) == "conftest.py" || strings.HasSuffix(f.Path, "_test.go")
}

// Many is the number of tests from which Users does not tell them apart.
const Many = 5

// Users is a set of tests, as positions in some list. The zero value is empty.
type Users struct {
	count int32
	tests [Many - 1]int32
}

// Len counts the tests, up to Many.
func (u *Users) Len() int { return int(u.count) }

// Known returns the tests, or none if there are Many.
func (u *Users) Known() []int32 { return u.tests[:u.count%Many] }

// Add adds a test.
func (u *Users) Add(test int32) {
	if u.count == Many || slices.Contains(u.Known(), test) {
		return
	}
	if u.count++; u.count < Many {
		u.tests[u.count-1] = test
	}
}

// Join adds the tests of another set, and reports whether any is new.
func (u *Users) Join(other *Users) bool {
	before := u.count
	if other.count == Many {
		u.count = Many
	}
	for _, test := range other.Known() {
		u.Add(test)
	}
	return u.count > before
}

// common takes Many for all tests.
func (u *Users) common(other *Users) (both Users) {
	if u.count == Many {
		return *other
	}
	for _, test := range u.Known() {
		if other.count == Many || slices.Contains(other.Known(), test) {
			both.Add(test)
		}
	}
	return both
}

// A Usage says which tests use each symbol, at any distance. A method is used by
// the tests that use both its type and its name.
type Usage struct {
	*Graph
	// Tests is sorted by file and name. Users are positions in it.
	Tests []ID
	// testCode marks files, and entries the symbols that tests start from. The others
	// mark the nodes that stand for reading a property, and for asking for a fixture.
	testCode                      []bool
	entries, properties, fixtures Set
	// toldModules marks the hubs of an extractor's dependencies on whole modules.
	toldModules Set
	// at is a node's position in users, or 0. A gate has three there: those that pass
	// it, those that hold its symbol, and those that name it.
	at    []int32
	users []Users
}

// Usage follows the tests through some files, which are all that have facts.
// IsTestCode says which of them count as part of the tests.
func (ix *Index) Usage(files []*link.File, isTestCode func(*link.File) bool) *Usage {
	u := &Usage{Graph: ix.Graph, Tests: ix.Tests(), testCode: make([]bool, ix.Files()), at: make([]int32, ix.Len()), users: make([]Users, 1, ix.Len()/2+1)}
	for _, f := range files {
		id, _ := ix.FindFile(f.Path)
		if u.testCode[id] = isTestCode(f); ix.answers != nil {
			u.mark(&u.toldModules, link.ToldModuleKey(f.Path))
		}
		for at := range f.Symbols {
			switch symbol := &f.Symbols[at]; {
			case symbol.Flags&lang.Fixture != 0:
				u.mark(&u.fixtures, link.FixtureKey(symbol.Title))
			case symbol.Flags&lang.Property != 0:
				u.mark(&u.properties, link.PropertyKey(f.Language, symbol.Name))
			}
		}
	}
	for position, test := range u.Tests {
		u.users[u.place(test)].Add(int32(position))
		for _, entry := range ix.Out(test) {
			u.entries.Add(entry)
		}
	}
	u.spread()
	return u
}

func (u *Usage) mark(set *Set, key link.Key) {
	if id, ok := u.Find(key); ok {
		set.Add(id)
	}
}

// Of returns the users of a file's symbol.
func (u *Usage) Of(file, symbol string) Users {
	if id, ok := u.Find(link.SymbolKey(file, symbol)); ok {
		return u.users[u.at[id]]
	}
	return Users{}
}

func (u *Usage) place(id ID) int32 {
	if u.at[id] == 0 {
		u.at[id], u.users = int32(len(u.users)), append(u.users, Users{})
		if u.Kind(id).IsGate() {
			u.users = append(u.users, Users{}, Users{})
		}
	}
	return u.at[id]
}

func (u *Usage) inTestCode(id ID) bool { return u.Owner(id) != store.NoFile && u.testCode[u.Owner(id)] }

// follows reports whether an edge is one of real use.
func (u *Usage) follows(from, to ID) bool {
	switch u.Kind(to) {
	case link.Load:
		return u.inTestCode(to)
	case link.Symbol:
		// A decorated test is reached with its file or class, which does not run it.
		if u.entries.Has(to) && u.Kind(from) != link.Test {
			return u.Kind(from) != link.Load && !strings.HasPrefix(u.Label(to), u.Label(from)+".")
		}
		// A module that is handed around gives access to all its names, and uses none.
		return !u.isModule(from) || u.Label(to) == lang.MainName || u.hasOneName(from)
	case link.Name:
		return !u.isModule(from) || u.hasOneName(from)
	case link.Hub:
		return !u.toldModules.Has(to)
	case link.Pattern:
		return u.properties.Has(to)
	case link.Types, link.ExposedName, link.Exposure, link.Unit, link.Outline:
		return false
	}
	return true
}

func (u *Usage) isModule(id ID) bool { return u.Kind(id) == link.Name && u.Label(id) == "" }

// hasOneName reports whether a module is a single value, as CommonJS allows.
func (u *Usage) hasOneName(module ID) bool {
	names := 0
	for _, to := range u.Out(module) {
		if kind := u.Kind(to); kind == link.Symbol || kind == link.Name && to != module {
			if names++; names > 1 {
				return false
			}
		}
	}
	return true
}

// spread carries the users along the edges. A node's set grows at most Many times,
// and ends the same in whatever order the nodes are taken.
func (u *Usage) spread() {
	queued := make([]bool, u.Len())
	var ends []ID
	for round := slices.Clone(u.Tests); len(round) > 0; {
		var next []ID
		for _, from := range round {
			queued[from] = false
			coming, side := u.users[u.at[from]], int32(1)
			if u.Kind(from).IsEnabler() {
				side = 2
			}
			ends = u.AppendOut(ends[:0], from)
			for _, to := range ends {
				if u.users[u.at[to]].count == Many || !u.follows(from, to) {
					continue
				}
				at, arriving := u.place(to), coming
				if u.Kind(to).IsGate() {
					u.users[at+side].Join(&coming)
					arriving = u.users[at+1].common(&u.users[at+2])
				}
				if u.users[at].Join(&arriving) && !queued[to] {
					queued[to], next = true, append(next, to)
				}
			}
		}
		slices.Sort(next)
		round = next
	}
}

// Direct returns for each file the tests whose own code, with its fixtures and
// helpers, names one of the file's symbols. Each list is sorted.
func (u *Usage) Direct() [][]int32 {
	direct := make([][]int32, u.Files())
	// These hold the latest test, plus one, that met a node, and that asked for a fixture.
	met, asked := make([]int32, u.Len()), make([]int32, u.Len())
	isRequest := func(id ID) bool { return u.Kind(id) == link.Request || u.Kind(id) == link.StrictRequest }
	var stack, ends []ID
	for position, test := range u.Tests {
		mark := int32(position + 1)
		for stack = append(stack, test); len(stack) > 0; {
			from := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if file := u.Owner(from); u.Kind(from) == link.Symbol {
				if tests := direct[file]; len(tests) == 0 || tests[len(tests)-1] != mark-1 {
					direct[file] = append(tests, mark-1)
				}
				if !u.testCode[file] && file != u.Owner(test) {
					continue
				}
			}
			side := met
			if u.Kind(from).IsEnabler() {
				if side = asked; !u.fixtures.Has(from) {
					continue
				}
			}
			ends = u.AppendOut(ends[:0], from)
			for _, to := range ends {
				if side[to] == mark || u.Kind(to).IsGate() && !isRequest(to) || !u.follows(from, to) {
					continue
				}
				if side[to] = mark; !isRequest(to) || met[to] == asked[to] {
					stack = append(stack, to)
				}
			}
		}
	}
	return direct
}
