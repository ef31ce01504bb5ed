package acceptance

import (
	"strings"
	"testing"

	"winnow/internal/testtools"
)

func init() { soloRunners["phpunit"] = runOneOfPHPUnit }

func runOneOfPHPUnit(r *repo, file, name string) output {
	testtools.System(r.t, "phpunit")
	out := r.run(".", "phpunit", "--do-not-cache-result", "--filter", "/"+name+`\b/`, file)
	if out.exit == 0 && strings.Contains(out.stdout, "No tests executed") {
		r.t.Errorf("%s has no test %s", file, name)
	}
	return out
}

func TestPHPUnitRunsTheSelection(t *testing.T) {
	t.Parallel()
	checkSelectionsRun(t, "phpunit", "php-same-name-in-two-namespaces", "php-trait-of-a-base", "php-class-in-a-string")
}
