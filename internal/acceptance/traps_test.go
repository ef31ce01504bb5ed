package acceptance

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// A trap is a change, with tests that it breaks and tests that it cannot reach.
type trap struct {
	runner, why         string
	must, skip, deleted []string
	// spare holds tests that only a footprint shows to be unaffected, and seen those
	// of skip that one shows to run changed code.
	spare, seen   []string
	before, after tree
}

func readTrap(t *testing.T, path string) trap {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	check(t, err)
	keys := map[string][]string{}
	for line := range strings.Lines(string(archive.Comment)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ":"); key {
		case "runner", "why", "must", "skip", "spare", "seen", "delete":
			keys[key] = append(keys[key], strings.TrimSpace(value))
		case "":
		default:
			t.Fatalf("%s: unknown key %q", path, key)
		}
	}
	sides := map[string]tree{"before": {}, "after": {}}
	for _, file := range archive.Files {
		side, name, _ := strings.Cut(file.Name, "/")
		if sides[side] == nil {
			t.Fatalf("%s: %s is under neither before/ nor after/", path, file.Name)
		}
		sides[side][name] = string(file.Data)
	}
	tr := trap{
		runner: strings.Join(keys["runner"], " "), why: strings.Join(keys["why"], " "),
		must: keys["must"], skip: keys["skip"], spare: keys["spare"], seen: keys["seen"], deleted: keys["delete"], before: sides["before"], after: sides["after"],
	}
	if len(tr.must)+len(tr.skip) == 0 || len(tr.after)+len(tr.deleted) == 0 {
		t.Fatalf("%s: a trap needs a change, and a must or a skip", path)
	}
	return tr
}

func (tr trap) apply(r *repo) {
	r.t.Helper()
	r.write(tr.after)
	r.remove(tr.deleted...)
}

// eachTrap runs a parallel subtest for every trap.
func eachTrap(t *testing.T, test func(*testing.T, trap)) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "traps", "*.txtar"))
	fixtures, _ := filepath.Glob(filepath.Join("testdata", "runners", "*.txtar"))
	if len(paths) == 0 || len(fixtures) == 0 {
		t.Fatal("found no traps")
	}
	for _, path := range append(paths, fixtures...) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			test(t, readTrap(t, path))
		})
	}
}

func TestTraps(t *testing.T) {
	t.Parallel()
	eachTrap(t, func(t *testing.T, tr trap) {
		r := newRepo(t, tr.before)
		r.snapshot()
		tr.apply(r)
		warm := r.affected("--static")
		r.remove(snapshotPath)
		cold := r.affected("--static")

		for _, test := range tr.must {
			if !warm.selects(test) || !cold.selects(test) {
				t.Errorf("skipped %s, which fails", test)
			}
		}
		for _, test := range tr.skip {
			if warm.selects(test) || cold.selects(test) {
				t.Errorf("selected %s needlessly", test)
			}
		}
		if warm.text != cold.text {
			t.Errorf("the answer depends on the index; with none it is\n%s", cold.text)
		}
		if t.Failed() {
			t.Logf("the trap: %s\n%s", tr.why, warm.text)
		}
	})
}
