package acceptance

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"winnow/internal/testtools"
)

func init() { soloRunners["cargo"] = runOneOfCargo }

// useCargo lets rustup find its toolchains from a home of the test's own.
func useCargo(r *repo) {
	testtools.System(r.t, "cargo")
	home, _ := os.UserHomeDir()
	r.env = append(r.env, "RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")), "CARGO_NET_OFFLINE=true")
	r.write(tree{".gitignore": "target\nCargo.lock\n"})
}

func runOneOfCargo(r *repo, file, name string) output {
	useCargo(r)
	dir, _, _ := strings.Cut("./"+file, "/src/")
	argv := []string{"--lib", "--", name}
	if item, isDoc := strings.CutPrefix(name, "doctest::"); isDoc {
		argv = []string{"--doc", "--", item}
	} else if above, test, ok := strings.Cut("./"+file, "/tests/"); ok {
		dir, argv = above, []string{"--test", strings.TrimSuffix(test, ".rs"), "--", name}
	}
	out := r.run(path.Clean(dir), append([]string{"cargo", "test"}, argv...)...)
	if out.exit == 0 && strings.Contains(out.stdout, " 0 passed") {
		r.t.Errorf("%s has no test %s", file, name)
	}
	return out
}

func TestCargoRunsTheSelection(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"rs-same-name-in-two-modules", "rs-workspace-trait-impl", "rs-doctest-and-format"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkSelectionRuns(t, name, useCargo)
		})
	}
}
