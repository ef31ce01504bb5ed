package acceptance

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"winnow/internal/testtools"
)

// learning is the part of an answer that says what became of the footprints.
type learning struct {
	Status  string
	Learned *struct{ Recorded, Refused, Known, Total int }
}

// TestTrapsWithFootprints records each trap's tests with their real runner, and then
// makes the change. With -short it takes those that are about footprints, and some of the others.
func TestTrapsWithFootprints(t *testing.T) {
	t.Parallel()
	eachTrap(t, func(t *testing.T, tr trap) {
		runners := strings.Fields(tr.runner)
		if !slices.ContainsFunc(runners, func(runner string) bool { return slices.Contains([]string{"go", "pytest", "vitest", "jest"}, runner) }) {
			t.Skip("its runner has no recorder")
		}
		if len(tr.spare)+len(tr.seen) == 0 {
			testtools.TakeTurns(t, 4)
		}
		r := newRepo(t, tr.before)
		for _, test := range slices.Concat(tr.must, tr.skip, tr.spare) {
			file, _, _ := strings.Cut(test, "::")
			runners = append(runners, r.suiteOf(file, tr.runner).runner)
		}
		r.install(slices.Compact(slices.Sorted(slices.Values(runners)))...)
		var got learning
		out := r.run(".", "winnow", "learn", "--json")
		if check(t, json.Unmarshal([]byte(out.stdout), &got)); got.Learned == nil || got.Learned.Recorded == 0 {
			t.Fatalf("nothing was learned:\n%s", out)
		}
		tr.apply(r)

		answer, static := r.affected(), r.affected("--static")
		for _, test := range tr.must {
			if !answer.selects(test) {
				t.Errorf("skipped %s, which fails", test)
			}
		}
		for _, test := range slices.Concat(tr.skip, tr.spare) {
			if seen := slices.Contains(tr.seen, test); answer.selects(test) != seen {
				t.Errorf("%s is selected: %t, want %t", test, !seen, seen)
			}
		}
		for _, test := range tr.spare {
			if !static.selects(test) {
				t.Errorf("the graph alone leaves out %s, so the trap shows nothing", test)
			}
		}
		if t.Failed() {
			t.Logf("the trap: %s\n%s\n%s", tr.why, answer.text, out.stderr)
		}
	})
}

func TestAnotherInterpreterVoidsFootprints(t *testing.T) {
	t.Parallel()
	tr := readTrap(t, filepath.Join("testdata", "traps", "py-property-removed.txtar"))
	r := newRepo(t, tr.before)
	r.install("pytest")
	r.succeed("winnow", "learn")
	tr.apply(r)
	if r.affected().selects(tr.spare[0]) {
		t.Fatal("the footprints do not apply to begin with")
	}
	others := []string{"3.12", "3.13", "3.14"}
	if !strings.HasPrefix(r.succeed(r.path(".venv/bin/python"), "--version"), "Python 3.11") {
		others = []string{"3.11"}
	}
	r.remove(".venv")
	r.succeed(testtools.BarePython(t, others...), "-m", "venv", "--without-pip", ".venv")
	if got := r.affected(); !got.selects(tr.spare[0]) || !strings.Contains(got.text, "and would run with CPython 3.") {
		t.Errorf("want the graph's selection, and the reason; got\n%s", got.text)
	}
}
