package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"winnow/internal/index/link"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
	"winnow/internal/testtools"
)

var sampleFile = File{Path: "a.go", Place: Place{Unit: "a", Constraint: "linux"}, Sums: Sums{1, 2, 3}, Flags: Input | Claimed}

// factsOf returns facts whose two parts each have about so many bytes.
func factsOf(name string, size int) string {
	b := lang.NewBuilder(false)
	b.Package = name + strings.Repeat("p", size)
	b.Declare(name+strings.Repeat("s", size), lang.Function, 1, 1)
	return codec.Encode(b.Finish())
}

// labelOf is empty, short or wordy, each for long enough to fill blocks.
func labelOf(i int) string {
	switch {
	case i%5 == 0:
		return ""
	case i/labelBlock%2 == 0:
		return fmt.Sprint("f", i)
	}
	return fmt.Sprint(i%7, strings.Repeat(" says something", i%20), i)
}

func symbol(i int) link.Key { return link.SymbolKey("a.go", fmt.Sprint(i)) }

// sample has a file whose symbols form a chain, and all use one hub.
func sample(symbols int) *Snapshot {
	draft, files := NewDraft(0), []Entry{{File: File{Path: "README"}}, {File: sampleFile, Facts: factsOf("a", 9)}, {File: File{Path: "z"}}}
	for i := range symbols {
		draft.Add(&files[1], &link.Node{Key: symbol(i), Label: labelOf(i), To: []link.Key{symbol(i + 1), link.RemoteKey()}, From: []link.Key{link.UnitKey(fmt.Sprint(i))}})
	}
	draft.Finish()
	return testtools.Must(Pack(Contents{Commit: "abc", Dirty: []string{"a.go", "é b"}, Files: files, Graph: draft}))
}

func stored(t *testing.T, s *Snapshot) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "store")
	if err := s.Write(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAStoredSnapshotReadsBack(t *testing.T) {
	const symbols = 3*labelBlock + 5
	s := testtools.Must(Open(stored(t, sample(symbols))))
	defer s.Close()
	file, ok := s.FindFile("a.go")
	if !ok || s.File(file) != sampleFile || s.Facts(file) != factsOf("a", 9) || s.Facts(0) != "" {
		t.Errorf("a.go is %+v, with the facts %q", s.File(file), s.Facts(file))
	}
	if s.Commit != "abc" || !slices.Equal(s.Dirty, []string{"a.go", "é b"}) {
		t.Errorf("state is %q, %q", s.Commit, s.Dirty)
	}
	keys := func(ids []ID) (list []link.Key) {
		for _, id := range ids {
			list = append(list, s.Keys[id])
		}
		return list
	}
	labels := s.LabelReader()
	for i := 1; i < symbols; i++ {
		id, ok := s.Find(symbol(i))
		if !ok || s.Label(id) != labelOf(i) || i%3 > 0 && string(labels.Read(id)) != labelOf(i) || s.Owner(id) != file {
			t.Fatalf("symbol %d: found %v, label %q, owner %d", i, ok, s.Label(id), s.Owner(id))
		}
		out, in := []link.Key{symbol(i + 1), link.RemoteKey()}, []link.Key{symbol(i - 1), link.UnitKey(fmt.Sprint(i))}
		if !slices.Equal(keys(s.AppendOut(nil, id)), out) || !slices.Equal(keys(s.AppendIn(nil, id)), in) {
			t.Fatalf("symbol %d has the wrong edges", i)
		}
	}
	if hub, _ := s.Find(link.RemoteKey()); s.CountIn(hub) != symbols || s.Owner(hub) != NoFile || s.Label(hub) != "" {
		t.Errorf("the hub has %d users, and the owner %d", s.CountIn(hub), s.Owner(hub))
	}
	if _, ok := s.Find(link.LoadKey("b.go")); ok {
		t.Error("found a key that was never added")
	}
}

func TestFactsOutliveManySnapshotsWithoutPilingUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var old *Snapshot
		want := make([]string, 40)
		for round := range 6 {
			entries, size := make([]Entry, len(want)), 0
			for i := range entries {
				entries[i] = Entry{File: File{Path: fmt.Sprintf("%02d", i)}, Kept: true, Old: FileID(i)}
				if old == nil || rapid.IntRange(0, 4).Draw(t, "edited") == 0 {
					want[i] = factsOf(fmt.Sprint(round, i), rapid.SampledFrom([]int{0, 500, 5000, blockSize}).Draw(t, "size"))
					entries[i].Kept, entries[i].Facts = false, want[i]
				}
				size += len(codec.Front(want[i]))
			}
			draft := NewDraft(0)
			draft.Finish()
			old = testtools.Must(Pack(Contents{Files: entries, Graph: draft, Old: old}))
			for i := range want {
				if old.Facts(FileID(i)) != want[i] {
					t.Fatalf("round %d: file %d has other facts", round, i)
				}
			}
			held := 0
			for at := range old.front.unpacked {
				held += int(old.front.sizes.at(at))
			}
			if held > size*maxWaste/(maxWaste-1) {
				t.Fatalf("round %d: %d bytes are held for %d", round, held, size)
			}
		}
	})
}

func TestEveryCutAndEveryChangedByteIsNoticed(t *testing.T) {
	whole := sample(3)
	data := testtools.Must(os.ReadFile(stored(t, whole)))
	for at := range data {
		if _, err := parse(slices.Clone(data[:at]), false); !errors.Is(err, ErrDamaged) {
			t.Fatalf("cut at %d: got %v, want ErrDamaged", at, err)
		}
		changed := slices.Clone(data)
		changed[at] ^= 0x10
		// Only padding may change unnoticed.
		if s, err := parse(changed, false); err == nil && !slices.EqualFunc(s.sections[:], whole.sections[:], slices.Equal) {
			t.Fatalf("byte %d changed, and the snapshot was accepted", at)
		}
	}
	cast[header](data)[0].format++
	if _, err := parse(data, false); !errors.Is(err, ErrVersion) {
		t.Errorf("a newer format: got %v, want ErrVersion", err)
	}
}

func TestAStampDoesNotOutliveAWrite(t *testing.T) {
	path := stored(t, sample(3))
	info := testtools.Must(os.Stat(path))
	if stamp := stampOf(info); stamp != "" && !isStamped(path, stamp) {
		t.Error("a new snapshot has no stamp")
	}
	data := testtools.Must(os.ReadFile(path))
	data[len(data)/2] ^= 1
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v, want ErrDamaged", err)
	}
}

func TestAStampIsNotWrittenThroughALink(t *testing.T) {
	dir := t.TempDir()
	path, victim := filepath.Join(dir, "store"), filepath.Join(dir, "victim")
	if err := errors.Join(os.WriteFile(victim, []byte("mine"), 0o666), os.Symlink(victim, stampPath(path)), sample(3).Write(path)); err != nil {
		t.Fatal(err)
	}
	if data := testtools.Must(os.ReadFile(victim)); string(data) != "mine" {
		t.Errorf("the link's target now holds %q", data)
	}
}

func TestAPatchCountsOnlyWholeAndWithItsSnapshot(t *testing.T) {
	s := sample(3)
	path := stored(t, s)
	want := Patch{
		Commit: "def", Dirty: []string{"é"}, NewKeys: []link.Key{symbol(9)}, NewPaths: []string{"b.go"},
		Nodes:   map[ID]*Node{1: {Out: []ID{2, 3}, Owner: NoFile, Label: "odd"}},
		Records: map[FileID]File{0: {}, 3: sampleFile}, Facts: map[FileID]string{0: "", 3: "facts"}, Members: map[FileID][]ID{3: {1}},
	}
	data := s.EncodePatch(&want)
	read := func(s *Snapshot, data []byte) Patch {
		if err := WritePatch(path, data); err != nil {
			t.Fatal(err)
		}
		return s.ReadPatch(path)
	}
	if got := read(s, data); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for at := range data {
		changed := slices.Clone(data)
		if changed[at] ^= 1; read(s, changed).Commit != "abc" || read(s, data[:at]).Commit != "abc" {
			t.Fatalf("damage at byte %d was not noticed", at)
		}
	}
	other := sample(4)
	if stored(t, other); read(other, data).Commit != "abc" {
		t.Error("the patch was laid over another snapshot")
	}
}
