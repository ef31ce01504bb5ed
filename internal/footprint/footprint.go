// Package footprint holds what each test was seen to do: the functions that it
// ran, the files that it read and the programs that it started.
//
// It knows nothing of changes. Paths are relative to the work tree.
package footprint

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"time"

	"winnow/internal/git"
)

// A Set is the footprints of a project's tests, all as of one tree. It is not
// changed once it is built.
type Set struct {
	Tree *git.State
	// At is when the latest of them was recorded.
	At time.Time
	// Naming is the version of the names that symbols had. See Naming.
	Naming int
	Suites []Suite
	Groups []Group
	Works  []Deed
	// Tests is sorted by file, name and case.
	Tests []Test
	// Marks is sorted, and Postings holds the works that have each, as varint gaps.
	Marks    []Mark
	Postings [][]byte
}

// Naming must go up when an extractor starts to name or cut symbols otherwise.
// With the old names, a function would seem never to have run.
const Naming = 1

// A Suite is the conditions under which some tests were recorded.
type Suite struct {
	// Runner, Dir and Config are those of their files in the index.
	Runner, Dir, Config string
	Interpreter         string
	// System is the operating system, and Settings a hash of the [[project]] that applied.
	System   string
	Settings uint64
	// Variables is a hash of the declared ones, or 0 if none has a value.
	Variables uint64
	// Flags holds those of the runner that may have steered the tests, each on a line.
	Flags string
}

// A WorkID is a position in Set.Works.
type WorkID = int32

// A Group is what the tests of one process had in common.
type Group struct {
	// Watch has a Watched mark for each file in which no call could go unseen.
	Watch WorkID
	// Shared holds what any of them may rely on, and Loads the loading of files.
	Shared, Loads []WorkID
}

// A Deed is what is known of a work beside its marks.
type Deed struct {
	// Loading is the file whose top level did it, or "".
	Loading string
	Child   Child
	// Starters holds the Ran marks of the functions that may have started the child.
	Starters []Mark
}

// A Child says what the processes that a work started may have run.
type Child uint8

// The kinds of Child, from the least to the most.
const (
	// NoChild also stands for programs that run no code of the project.
	NoChild Child = iota
	// SomeCode is what the graph says of the code that started it, and the work's Runs marks.
	SomeCode
	AnyCode
)

// A Test is one footprint.
type Test struct {
	// File and Name are those of a test of the index. Where its runner has further
	// names under that one, each is a Case with a footprint of its own.
	File, Name, Case string
	Suite            int32
	// Stale is set if it may do more than this by now, or was never recorded whole.
	Stale bool
	// Groups holds positions in Set.Groups.
	Groups        []int32
	Works, Shared []WorkID
	// Needs holds the cases of the same test that must run before this one.
	Needs []string
}

// Compare orders footprints as a Set has them.
func (t *Test) Compare(other *Test) int {
	return cmp.Or(cmp.Compare(t.File, other.File), cmp.Compare(t.Name, other.Name), cmp.Compare(t.Case, other.Case))
}

// A Mark is one thing that a work did.
type Mark string

// Ran marks a call of a file's symbol.
func Ran(file, symbol string) Mark { return Mark("f" + file + "\x00" + symbol) }

// Symbol returns the file of a mark and, for Ran, the symbol.
func (m Mark) Symbol() (file, symbol string) {
	file, symbol, _ = strings.Cut(string(m[min(1, len(m)):]), "\x00")
	return file, symbol
}

// Read marks a file that was opened or looked for.
func Read(file string) Mark { return Mark("r" + file) }

// Listed marks a folder whose entries were read.
func Listed(dir string) Mark { return Mark("l" + dir) }

// Runs marks a script that a child process ran.
func Runs(file string) Mark { return Mark("s" + file) }

// Watched marks a file of a Group's Watch.
func Watched(file string) Mark { return Mark("w" + file) }

// Having yields the works that have a mark, in order.
func (s *Set) Having(mark Mark) iter.Seq[WorkID] {
	at, ok := slices.BinarySearch(s.Marks, mark)
	if !ok {
		return func(func(WorkID) bool) {}
	}
	return s.postings(at)
}

// Has reports whether any work has a mark.
func (s *Set) Has(mark Mark) bool {
	_, ok := slices.BinarySearch(s.Marks, mark)
	return ok
}

// Starting yields the marks that start with another, such as Runs("") or Read("dir/").
func (s *Set) Starting(prefix Mark) iter.Seq[Mark] {
	return func(yield func(Mark) bool) {
		at, _ := slices.BinarySearch(s.Marks, prefix)
		for at < len(s.Marks) && strings.HasPrefix(string(s.Marks[at]), string(prefix)) && yield(s.Marks[at]) {
			at++
		}
	}
}

func (s *Set) postings(at int) iter.Seq[WorkID] {
	return func(yield func(WorkID) bool) {
		work := uint64(0)
		for rest := s.Postings[at]; len(rest) > 0; {
			gap, size := binary.Uvarint(rest)
			if work += gap; size <= 0 || work >= uint64(len(s.Works)) || !yield(WorkID(work)) {
				return
			}
			rest = rest[size:]
		}
	}
}

// Of returns the range in Tests of the footprints of a test of the index.
func (s *Set) Of(file, name string) (first, end int) {
	first, _ = slices.BinarySearchFunc(s.Tests, &Test{File: file, Name: name}, func(t Test, want *Test) int { return t.Compare(want) })
	for end = first; end < len(s.Tests) && s.Tests[end].File == file && s.Tests[end].Name == name; {
		end++
	}
	return first, end
}

// Count returns how many of the index's tests have a footprint that is not stale.
func (s *Set) Count() (tests int) {
	var last *Test
	for i := range s.Tests {
		if t := &s.Tests[i]; !t.Stale && (last == nil || last.File != t.File || last.Name != t.Name) {
			tests, last = tests+1, t
		}
	}
	return tests
}
