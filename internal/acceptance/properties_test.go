package acceptance

import (
	"flag"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

var seeds = flag.Uint64("seeds", 10, "the number of generated projects in each language")

// A stage is a project after some edits.
type stage struct {
	files  tree
	traces map[string][]int
	edits  []string
}

func newStage(d dialect, seed uint64, editSeeds ...uint64) stage {
	p := newProject(d, seed)
	var names []string
	for _, editSeed := range editSeeds {
		names = append(names, p.edit(editSeed))
	}
	return stage{p.render(), p.traces(), names}
}

// history returns a project and three ever larger changes of it. Each step edits
// only files that the earlier ones left alone, so that it cannot undo them.
func history(d dialect, seed uint64) []stage {
	random := rand.New(rand.NewPCG(seed, 3))
	stages := []stage{newStage(d, seed)}
	var accepted []uint64
	for len(stages) < 4 {
		tried := append(slices.Clone(accepted), random.Uint64())
		if random.IntN(3) == 0 {
			tried = append(tried, random.Uint64())
		}
		last, next := stages[len(stages)-1], newStage(d, seed, tried...)
		earlier, step := differing(stages[0].files, last.files), differing(last.files, next.files)
		if len(step) > 0 && !slices.ContainsFunc(step, func(name string) bool { return slices.Contains(earlier, name) }) {
			stages, accepted = append(stages, next), tried
		}
	}
	return stages
}

func differing(a, b tree) (names []string) {
	both := maps.Clone(a)
	maps.Copy(both, b)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if a[name] != b[name] {
			names = append(names, name)
		}
	}
	return names
}

// move changes the files on disk from one tree to another.
func (r *repo) move(from, to tree) {
	r.t.Helper()
	for _, name := range differing(from, to) {
		if content, ok := to[name]; ok {
			r.write(tree{name: content})
		} else {
			r.remove(name)
		}
	}
}

func seedCount() uint64 {
	if testing.Short() {
		return min(*seeds, 4)
	}
	return *seeds
}

// A tally counts the changes that put the properties to a real test.
type tally struct{ changes, breaking, partial atomic.Int64 }

func TestProperties(t *testing.T) {
	t.Parallel()
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			var count tally
			t.Cleanup(func() {
				changes, breaking, partial := count.changes.Load(), count.breaking.Load(), count.partial.Load()
				t.Logf("of %d changes, %d break a test and %d select some tests but not all", changes, breaking, partial)
				// A seed that is run alone proves nothing about the generator.
				if changes >= 12 && min(breaking, partial) < changes/2 {
					t.Error("that is too few to test anything")
				}
			})
			for seed := range seedCount() {
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					t.Parallel()
					checkProperties(t, d, seed, &count)
				})
			}
		})
	}
}

func checkProperties(t *testing.T, d dialect, seed uint64, count *tally) {
	stages := history(d, seed)
	base, last := stages[0], stages[len(stages)-1]
	unrelated, reverted := newStage(d, ^seed).files, newStage(d, seed, seed, ^seed, seed<<32).files

	snapshots := map[string]string{"another repository": newRepo(t, newStage(d, seed+1).files).snapshot()}
	r := newRepo(t, unrelated)
	snapshots["an unrelated commit"] = r.snapshot()
	r.move(unrelated, base.files)
	r.commit()
	r.git("tag", "base")
	snapshots["the base"] = r.snapshot()
	r.move(base.files, reverted)
	snapshots["edits that were reverted"] = r.snapshot()
	r.move(reverted, base.files)

	var smaller answer
	for i, now := range stages[1:] {
		r.move(stages[i].files, now.files)
		r.write(tree{snapshotPath: snapshots["the base"]})
		larger := r.affected("--ref", "base")
		broken := checkOracle(t, base, now, larger)
		if i > 0 {
			checkGrowth(t, stages[i], now, smaller, larger)
		}
		if t.Failed() {
			r.git("add", "-AN")
			t.Fatalf("after the edits %q:\n%s\n%s", now.edits, r.succeed("git", "diff", "-U1"), larger.text)
		}
		smaller = larger
		count.changes.Add(1)
		if broken > 0 {
			count.breaking.Add(1)
		}
		if larger.Selected > 0 && larger.Selected < larger.Total {
			count.partial.Add(1)
		}
		if i == 0 {
			snapshots["a part of the change"] = r.snapshot()
		}
	}
	snapshots["the working tree"] = r.snapshot()

	changed := differing(base.files, last.files)
	checkGrowth(t, last, last, r.affected("--files", changed[0]), r.affected(append([]string{"--files"}, changed...)...))
	checkSplit(r, last, smaller, 2+int(seed%2))
	checkSnapshots(r, snapshots, smaller)
	r.commit()
	checkSnapshots(r, map[string]string{"the base": snapshots["the base"], "the files before their commit": snapshots["the working tree"]}, smaller)
}

// checkOracle requires every test that now runs other code, and counts those.
func checkOracle(t *testing.T, base, now stage, a answer) (broken int) {
	t.Helper()
	for test, trace := range now.traces {
		if !slices.Equal(trace, base.traces[test]) {
			if broken++; !a.selects(test) {
				t.Errorf("skipped %s, which reaches the change", test)
			}
		}
	}
	if a.Total != len(now.traces) {
		t.Errorf("found %d tests, want %d", a.Total, len(now.traces))
	}
	return broken
}

var compileReason = regexp.MustCompile(`^checks that package (\S+) `)

// checkGrowth requires of a larger change all that a smaller one selects.
func checkGrowth(t *testing.T, before, now stage, smaller, larger answer) {
	t.Helper()
	for test := range before.traces {
		row := smaller.row(test)
		switch {
		case row == nil || now.traces[test] == nil || larger.selects(test):
		case row.Strategy != "compile_check":
			t.Errorf("the larger change skips %s, which the smaller selects: %s", test, row.Reason)
		default:
			// Any test that compiles the package will do.
			dir := compileReason.FindStringSubmatch(row.Reason)[1]
			if !slices.ContainsFunc(larger.Affected, func(row affectedFile) bool { return compiles(t, now.files, path.Dir(row.TestFile), dir, true) }) {
				t.Errorf("no test of the larger change compiles %s", dir)
			}
		}
	}
}

// compiles reports whether building the Go package in one folder builds that in another.
func compiles(t *testing.T, files tree, from, target string, withTests bool) bool {
	if from == target {
		return true
	}
	for name, content := range files {
		if path.Dir(name) != from || !withTests && strings.HasSuffix(name, "_test.go") {
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), name, content, parser.ImportsOnly)
		check(t, err)
		for _, spec := range parsed.Imports {
			if dir, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "demo.test/app/"); ours && compiles(t, files, dir, target, false) {
				return true
			}
		}
	}
	return false
}

// checkSplit requires that each selected test is in one part, and no other in any.
func checkSplit(r *repo, now stage, whole answer, parts int) {
	r.t.Helper()
	times := map[string]int{}
	for part := range parts {
		a := r.affected("--ref", "base", "--split", fmt.Sprintf("%d/%d", part+1, parts))
		for test := range now.traces {
			if a.selects(test) {
				times[test]++
			}
		}
	}
	for test := range now.traces {
		if times[test] > 1 || (times[test] == 1) != whole.selects(test) {
			r.t.Errorf("%s is in %d of %d parts; selected: %t", test, times[test], parts, whole.selects(test))
		}
	}
}

// checkSnapshots requires the same answer from each stored snapshot, and from none.
func checkSnapshots(r *repo, snapshots map[string]string, want answer) {
	r.t.Helper()
	ask := func(state string) {
		if got := r.affected("--ref", "base"); got.text != want.text {
			r.t.Errorf("with a snapshot of %s, the answer is\n%s\nwant\n%s", state, got.text, want.text)
		}
	}
	for _, state := range slices.Sorted(maps.Keys(snapshots)) {
		r.write(tree{snapshotPath: snapshots[state]})
		ask(state)
	}
	r.remove(snapshotPath)
	ask("nothing")
}

// The oracle is only as good as its idea of each language.
func TestOracleAgreesWithTheRunners(t *testing.T) {
	t.Parallel()
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(d, 0)
			for seed := range uint64(12) {
				p.edit(seed)
			}
			r := newRepo(t, p.render())
			got := r.runSuites(slices.Collect(maps.Keys(p.traces())), d.runner)
			failures := 0
			for _, test := range symbolsOf(p.suites) {
				name, fails := d.path(test.file)+"::"+d.title(test), sum(p.trace(test.body, nil, nil)) != test.want
				if passed, failed := got.count(name); passed+failed != 1 || (failed == 1) != fails {
					t.Fatalf("%s: %d passed and %d failed; the oracle says that it fails: %t\n%s", name, passed, failed, fails, got.log)
				}
				if fails {
					failures++
				}
			}
			if failures == 0 || failures == len(p.traces()) {
				t.Errorf("%d tests fail; want some, and not all", failures)
			}
		})
	}
}
