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

func TestChangesThatLeaveTheAffectedRustCodeAsItWas(t *testing.T) {
	t.Parallel()
	manifest := func(name, more string) string {
		return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\n" + more
	}
	for name, c := range map[string]struct {
		before, after tree
		want          string
	}{
		"a mod line brings in tests": {
			tree{"Cargo.toml": manifest("shop", ""), "src/lib.rs": "\n", "tests/it/main.rs": "\n", "tests/it/late.rs": "#[test]\nfn fails() {}\n"},
			tree{"tests/it/main.rs": "mod late;\n"}, "tests/it/late.rs",
		},
		"a package turns on a feature of another": {
			tree{
				"Cargo.toml": "[workspace]\nmembers = [\"core\", \"app\"]\n", "core/Cargo.toml": manifest("core", "[features]\nfast = []\n"),
				"core/src/lib.rs": "#[test]\nfn is_slow() { assert!(!cfg!(feature = \"fast\")); }\n", "app/src/lib.rs": "\n",
				"app/Cargo.toml": manifest("app", "[dependencies]\ncore = { path = \"../core\" }\n"),
			},
			tree{"app/Cargo.toml": manifest("app", "[dependencies]\ncore = { path = \"../core\", features = [\"fast\"] }\n")}, "core/src/lib.rs",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, c.before)
			r.write(c.after)
			r.expect(r.ask(0, "affected"), "affected.0.test_file", c.want)
		})
	}
}
