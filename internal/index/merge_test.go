package index

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/testtools"
)

// dump writes a graph so that its IDs, and the order of its lists, do not show.
func dump(g *Graph) (lines []string) {
	keys := func(ids []ID) (list []link.Key) {
		for _, id := range ids {
			list = append(list, g.Key(id))
		}
		slices.Sort(list)
		return slices.Compact(list)
	}
	paths, links := g.paths()
	for _, path := range paths {
		id, _ := g.FindFile(path)
		record := g.File(id)
		// A file that is no longer read may keep its mark until all are resolved again.
		lines = append(lines, fmt.Sprintf("%+v %v %q %x", asInput(record, false, 0), links[path], g.Stored(id), keys(g.Nodes(id))))
	}
	for id := range ID(g.Len()) {
		owner := ""
		if g.Owner(id) != store.NoFile {
			owner = g.Path(g.Owner(id)) + " " + g.Label(id)
		}
		if found, _ := g.Find(g.Key(id)); owner != "" || g.CountOut(id)+g.CountIn(id) > 0 {
			lines = append(lines, fmt.Sprintf("%x %v %q to %x from %x", g.Key(id), found == id, owner, keys(g.Out(id)), keys(g.In(id))))
		}
	}
	slices.Sort(lines)
	for _, id := range g.Tests() {
		lines = append(lines, g.Path(g.Owner(id))+" "+g.Label(id))
	}
	return lines
}

// Each trap's change is made, undone and made again, and the stored graph follows.
func TestAMergedGraphIsTheOneThatLinkingAllGives(t *testing.T) {
	traps, _ := filepath.Glob("../acceptance/testdata/traps/*.txtar")
	if len(traps) == 0 {
		t.Fatal("found no traps")
	}
	defer func(share float64, least int) { maxPatchShare, leastPatched = share, least }(maxPatchShare, leastPatched)
	maxPatchShare = 100
	patched := 0
	for _, trap := range traps {
		archive := testtools.Must(txtar.ParseFile(trap))
		root, stored := t.TempDir(), t.TempDir()
		for step, side := range []string{"before", "after", "before", "after", "before"} {
			// Patches pile up, are merged into a snapshot, and start again.
			isPatch := step != 0 && step != 3
			if leastPatched = math.MaxInt; isPatch {
				leastPatched = 0
			}
			checkOut(t, archive, root, side)
			testtools.Must(Open(t.Context(), Options{Root: root, Storage: stored, Mode: Refresh})).Close()
			got, want := testtools.Must(Open(t.Context(), Options{Root: root, Storage: stored})), testtools.Must(Open(t.Context(), Options{Root: root, Storage: t.TempDir()}))
			if lines, wanted := dump(got.stored), dump(want.Graph); len(got.Differing) > 0 || !slices.Equal(lines, wanted) {
				only := func(a, b []string) string {
					return strings.Join(slices.DeleteFunc(slices.Clone(a), func(line string) bool { return slices.Contains(b, line) }), "\n")
				}
				t.Fatalf("%s, step %d: %q differ; only the merged graph has\n%s\nand only the whole one\n%s", trap, step, got.Differing, only(lines, wanted), only(wanted, lines))
			}
			for id := range want.Files() {
				if other, _ := got.FindFile(want.Path(id)); want.Flags(id)&store.Input != 0 && got.File(other) != want.File(id) {
					t.Errorf("%s, step %d: %s is not noted as an input", trap, step, want.Path(id))
				}
			}
			if step == 1 && len(got.stored.diff.Records) > 0 {
				patched++
			}
			got.Close()
			want.Close()
		}
	}
	if patched < len(traps)/2 {
		t.Errorf("only %d of %d changes were stored as a patch", patched, len(traps))
	}
}

// checkOut gives root the files of one side of a trap.
func checkOut(t *testing.T, trap *txtar.Archive, root, side string) {
	files := map[string][]byte{}
	for _, from := range []string{"before/", side + "/"} {
		for _, file := range trap.Files {
			if name, ok := strings.CutPrefix(file.Name, from); ok {
				files[name] = file.Data
			}
		}
	}
	for line := range strings.Lines(string(trap.Comment)) {
		if name, ok := strings.CutPrefix(line, "delete:"); ok && side == "after" {
			delete(files, strings.TrimSpace(name))
		}
	}
	archive := new(txtar.Archive)
	for name, data := range files {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: data})
	}
	if err := errors.Join(os.RemoveAll(root), txtar.Write(archive, root)); err != nil {
		t.Fatal(err)
	}
}
