package acceptance

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"winnow/internal/testtools"
)

func init() { soloRunners["rspec"], soloRunners["minitest"] = runOneOfRSpec, runOneOfMinitest }

// splitAtFolder returns the folder above the one that holds a project's tests, and a file's path from there.
func splitAtFolder(file, folder string) (dir, rest string) {
	dir, rest, _ = strings.Cut("./"+file, "/"+folder+"/")
	return path.Clean(dir), path.Join(folder, rest)
}

func lastTitle(name string) string {
	return strings.TrimSpace(name[strings.LastIndexAny(name, ":>")+1:])
}

func runOneOfRSpec(r *repo, file, name string) output {
	testtools.System(r.t, "rspec")
	dir, rest := splitAtFolder(file, "spec")
	out := r.run(dir, "rspec", rest, "--example-matches", regexp.QuoteMeta(lastTitle(name))+"$")
	if out.exit == 0 && strings.Contains(out.stdout, "\n0 examples") {
		r.t.Errorf("%s has no test %s", file, name)
	}
	return out
}

func runOneOfMinitest(r *repo, file, name string) output {
	testtools.System(r.t, "ruby")
	dir, rest := splitAtFolder(file, "test")
	out := r.run(dir, "ruby", "-Ilib", "-Itest", rest, "--name", "/"+regexp.QuoteMeta(lastTitle(name))+"$/")
	if out.exit == 0 && (strings.Contains(out.stdout, "\n0 runs") || !strings.Contains(out.stdout, " runs, ")) {
		r.t.Errorf("%s has no test %s", file, name)
	}
	return out
}

// checkSelectionsRun is checkSelectionRuns for runners that only -verify-traps asks for.
func checkSelectionsRun(t *testing.T, program string, traps ...string) {
	t.Helper()
	if !*verifyTraps {
		t.Skip("needs " + program + "; ask for it with -verify-traps")
	}
	for _, name := range traps {
		t.Run(name, func(t *testing.T) {
			checkSelectionRuns(t, name, func(r *repo) { testtools.System(r.t, program) })
		})
	}
}

func TestRubyRunsTheSelection(t *testing.T) {
	t.Parallel()
	checkSelectionsRun(t, "rspec", "rb-autoload-by-constant", "rb-reopened-class", "rb-minitest-spec-and-mixin")
}
