package footprint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"winnow/internal/git"
	"winnow/internal/lang/languages"
	"winnow/internal/testtools"
)

var update = flag.Bool("update", false, "write the stored file of the current format")

func sample() *Set {
	b := NewBuilder(&git.State{Commit: "c", Edits: []git.Edit{{Path: "a.py", ID: "1", Content: []byte("x")}}}, time.Unix(1, 0).UTC())
	group := b.Group(Group{Watch: b.Work(Deed{}, []Mark{Watched("a.py")}), Shared: []WorkID{b.Work(Deed{Loading: "a.py"}, []Mark{Ran("a.py", "g")})}})
	suite := Suite{Runner: "pytest", Interpreter: "CPython 3.12.1"}
	for _, name := range []string{"two", "one"} {
		own := b.Work(Deed{Child: SomeCode}, []Mark{Ran("a.py", "f"), Read("é " + name), Runs("cli.py")})
		b.Test(Test{File: "t.py", Name: name, Groups: []int32{group}, Works: []WorkID{own, own}}, suite)
	}
	return b.Finish()
}

// doers returns the tests whose own works have a mark.
func doers(s *Set, mark Mark) (names []string) {
	works := slices.Collect(s.Having(mark))
	for _, test := range s.Tests {
		if slices.ContainsFunc(test.Works, func(work WorkID) bool { return slices.Contains(works, work) }) {
			names = append(names, test.Name)
		}
	}
	return names
}

func TestACopyKeepsOnlyWhatItsTestsNeed(t *testing.T) {
	old := sample()
	b := NewBuilder(old.Tree, old.At)
	b.Work(Deed{}, []Mark{Listed("other")})
	b.Copier(old)(old.Tests[1])
	set := b.Finish()
	testtools.Equal(t, "who ran f", doers(set, Ran("a.py", "f")), []string{"two"})
	testtools.Equal(t, "the other's file", set.Has(Read("é one")), false)
	testtools.Equal(t, "scripts", slices.Collect(set.Starting(Runs(""))), []Mark{Runs("cli.py")})
	shared := set.Groups[set.Tests[0].Groups[0]].Shared
	testtools.Equal(t, "shared work", shared, slices.Collect(set.Having(Ran("a.py", "g"))))
	testtools.Equal(t, "its file", set.Works[shared[0]].Loading, "a.py")
}

func TestAFileOfFormatOneOpensWhole(t *testing.T) {
	const file = "testdata/format1.gz"
	if *update {
		testtools.Equal(t, "writing", os.WriteFile(file, Pack(testtools.Must(sample().Encode())), 0o644), nil)
	}
	set := testtools.Must(Unpack(bytes.NewReader(testtools.Must(os.ReadFile(file)))))
	want := sample()
	want.Naming = 1
	testtools.Equal(t, "the set", set, want)
	testtools.Equal(t, "who ran f", doers(set, Ran("a.py", "f")), []string{"one", "two"})
}

func TestDamageIsRefused(t *testing.T) {
	data := testtools.Must(sample().Encode())
	for at := range data {
		flipped := slices.Clone(data)
		flipped[at] ^= 0x40
		for _, bad := range [][]byte{data[:at], flipped} {
			if _, err := Decode(bad); err == nil {
				t.Fatalf("damage at byte %d went unseen", at)
			}
		}
	}
	for name, spoil := range map[string]func(*Set){
		"work":  func(s *Set) { s.Tests[0].Works[0] = 99 },
		"group": func(s *Set) { s.Groups[0].Watch = -1 },
		"path":  func(s *Set) { s.Tree.Edits[0].Path = "../a.py" },
	} {
		set := sample()
		spoil(set)
		if _, err := Decode(testtools.Must(set.Encode())); !errors.Is(err, ErrDamaged) {
			t.Errorf("a bad %s gives %v", name, err)
		}
	}
}

// If this fails for a change to an extractor, raise Naming and then mend the test.
func TestNamingStandsForTheseNames(t *testing.T) {
	var names []string
	for _, file := range [][2]string{
		{"a.go", "package a\ntype T[X any] int\nfunc (*T[X]) M() { _ = func() {} }\nfunc init() {}\nvar V = func() {}"},
		{"a.py", "class C:\n  class D:\n    def m(self):\n      def inner(): pass\nv = lambda: 1\ndef f(): pass"},
		{"a.js", "class C { #p() {} get g() {} h = () => {} }\nconst o = { m() {} }\nexport default function () {}\nexports.e = () => {}"},
	} {
		for _, symbol := range languages.Extract(file[0], []byte(file[1]), false).Symbols[1:] {
			names = append(names, symbol.Name)
		}
	}
	testtools.Equal(t, "version", Naming, 1)
	testtools.Equal(t, "names", names, []string{"T", "T.M", "init", "V", "C", "C.D", "C.D.m", "v", "f", "C", "C.#p", "C.g", "C.h", "o", "default", "e"})
}

// FuzzDecode gives each body its right checksum, since a file from a hub or a cache may have one too.
func FuzzDecode(f *testing.F) {
	f.Add(testtools.Must(sample().Encode())[headSize:])
	f.Fuzz(func(t *testing.T, body []byte) {
		stored := append(binary.LittleEndian.AppendUint64(append([]byte(magic), format), xxh3.Hash(body)), body...)
		set, err := Decode(stored)
		if err != nil {
			testtools.Equal(t, "the error", err, ErrDamaged)
			return
		}
		for _, mark := range set.Marks {
			for work := range set.Having(mark) {
				if work < 0 || int(work) >= len(set.Works) {
					t.Fatalf("%q is in work %d of %d", mark, work, len(set.Works))
				}
			}
		}
		b := NewBuilder(set.Tree, set.At)
		keep := b.Copier(set)
		for _, test := range set.Tests {
			keep(test)
		}
		testtools.Equal(t, "a copy is sound", b.Finish().isSound(), true)
	})
}
