package acceptance

import (
	"path"
	"strings"

	"winnow/internal/testtools"
)

func init() {
	soloRunners["cargo"] = func(r *repo, file, name string) output {
		dir, _, _ := strings.Cut("./"+file, "/src/")
		argv := []string{"--lib", "--", name}
		if item, isDoc := strings.CutPrefix(name, "doctest::"); isDoc {
			argv = []string{"--doc", "--", item}
		} else if above, test, ok := strings.Cut("./"+file, "/tests/"); ok {
			dir, argv = above, []string{"--test", strings.TrimSuffix(test, ".rs"), "--", name}
		}
		out := r.run(path.Clean(dir), append([]string{testtools.System(r.t, "cargo"), "test", "--offline"}, argv...)...)
		if out.exit == 0 && strings.Contains(out.stdout, " 0 passed") {
			r.t.Errorf("%s has no test %s", file, name)
		}
		return out
	}
}
