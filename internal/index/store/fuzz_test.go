package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"winnow/internal/index/link"
	"winnow/internal/testtools"
)

// FuzzDamage lays bytes over a stored snapshot, and cuts it. It must be refused, or be the same.
func FuzzDamage(f *testing.F) {
	whole, path := sample(3*labelBlock), filepath.Join(f.TempDir(), "store")
	if err := whole.Write(path); err != nil {
		f.Fatal(err)
	}
	stored := testtools.Must(os.ReadFile(path))
	f.Add(uint(0), uint(0), []byte{})
	f.Add(uint(40), uint(0), []byte("\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Add(uint(32), uint(9), []byte{1})
	f.Fuzz(func(t *testing.T, at, cut uint, damage []byte) {
		data := slices.Clone(stored)
		copy(data[at%uint(len(data)):], damage)
		data = data[:len(data)-int(cut%uint(len(data)))]
		s, err := parse(data, false)
		if err != nil && slices.Equal(data, stored) || err == nil && !slices.EqualFunc(s.sections[:], whole.sections[:], slices.Equal) {
			t.Fatalf("got %v for a snapshot that is whole: %t", err, slices.Equal(data, stored))
		}
	})
}

// FuzzGraph packs the graph that some lines stand for, and reads it back in place.
// A line is a node's label, and each of its bytes an edge.
func FuzzGraph(f *testing.F) {
	f.Add("")
	f.Add("\x01\x02\n\x00\n\n\xff label")
	f.Add(strings.Repeat("some words\n", 2*labelBlock+1))
	f.Fuzz(func(t *testing.T, text string) {
		labels := strings.Split(text, "\n")
		draft, files := NewDraft(0), []Entry{{File: sampleFile, Facts: factsOf(text, 0)}}
		out, in := map[link.Key][]link.Key{}, map[link.Key][]link.Key{}
		for i, label := range labels {
			for _, to := range slices.Compact(slices.Sorted(slices.Values([]byte(label)))) {
				if int(to) != i {
					out[symbol(i)], in[symbol(int(to))] = append(out[symbol(i)], symbol(int(to))), append(in[symbol(int(to))], symbol(i))
				}
			}
			draft.Add(&files[0], &link.Node{Key: symbol(i), Label: label, To: slices.Clone(out[symbol(i)])})
		}
		draft.Finish()
		s := testtools.Must(Pack(Contents{Files: files, Graph: draft}))
		isSame := func(ids []ID, want []link.Key) bool {
			return len(ids) == len(want) && !slices.ContainsFunc(ids, func(id ID) bool { return !slices.Contains(want, s.Keys[id]) })
		}
		for i, label := range labels {
			id, found := s.Find(symbol(i))
			if !found || s.Label(id) != label || !isSame(s.AppendOut(nil, id), out[symbol(i)]) || !isSame(s.AppendIn(nil, id), in[symbol(i)]) {
				t.Fatalf("node %d, %q, reads back otherwise", i, label)
			}
		}
		if s.Facts(0) != factsOf(text, 0) {
			t.Fatal("the facts read back otherwise")
		}
	})
}
