package acceptance

import (
	"fmt"
	"testing"
)

// TestFootprintsAgreeWithTheOracle records a generated project with its real runner.
// Then it changes it step by step, so that the footprints grow ever older, and renews
// those of one step on the way.
func TestFootprintsAgreeWithTheOracle(t *testing.T) {
	t.Parallel()
	for _, d := range dialects {
		if d.runner == "node" {
			continue // it has no recorder
		}
		for seed := range max(1, seedCount()/5) {
			t.Run(fmt.Sprint(d.name, seed), func(t *testing.T) {
				t.Parallel()
				stages := history(d, seed)
				r := newRepo(t, stages[0].files)
				r.git("tag", "base")
				r.install(d.runner)
				r.succeed("winnow", "learn")
				for i, now := range stages[1:] {
					r.move(stages[i].files, now.files)
					step, whole := r.affected(), r.affected("--ref", "base")
					checkOracle(t, stages[i], now, step)
					checkOracle(t, stages[0], now, whole)
					if t.Failed() {
						r.git("add", "-AN")
						t.Fatalf("after the edits %q:\n%s\n%s\n%s", now.edits, r.succeed("git", "diff", "-U1", "base"), step.text, whole.text)
					}
					if i == 1 {
						r.run(".", "winnow", "test", "--affected", "--learn")
					}
					r.commit()
				}
			})
		}
	}
}
