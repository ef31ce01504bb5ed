package acceptance

import (
	"strings"
	"testing"

	"winnow/internal/testtools"
)

func init() { soloRunners["dart"] = runOneOfDart }

func runOneOfDart(r *repo, file, name string) output {
	testtools.System(r.t, "dart")
	dir, rest := splitAtFolder(file, "test")
	out := r.run(dir, "dart", "test", rest, "--plain-name", name)
	if strings.Contains(out.stdout+out.stderr, "No tests match") {
		r.t.Errorf("%s has no test %s", file, name)
	}
	return out
}

func TestDartRunsTheSelection(t *testing.T) {
	t.Parallel()
	checkSelectionsRun(t, "dart", "dart-path-dependency")
}
