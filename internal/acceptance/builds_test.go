package acceptance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// checkSelectionRuns takes a trap through its real build tool. Only the tests that it
// breaks may run, and each must be recorded under its file and name, with a suspect.
func checkSelectionRuns(t *testing.T, name string, prepare func(*repo)) {
	t.Helper()
	tr := readTrap(t, filepath.Join("testdata", "traps", name+".txtar"))
	r := newRepo(t, tr.before)
	prepare(r)
	r.commit()
	out := r.run(".", "winnow", "test", "--json")
	if all := gjson.Parse(out.stdout); out.exit != 0 || int(all.Get("summary.passed").Int()) != len(tr.must)+len(tr.skip) {
		t.Fatalf("before the change: exit %d\n%s", out.exit, out)
	}
	tr.apply(r)
	out = r.run(".", "winnow", "test", "--affected", "--json")
	if got := gjson.Get(out.stdout, "summary"); out.exit == 0 || int(got.Get("failed").Int()) != len(tr.must) || got.Get("passed").Int() != 0 {
		t.Fatalf("after the change: exit %d\n%s", out.exit, out)
	}
	issues := gjson.Get(r.succeed("winnow", "issues", "--json"), "items").Array()
	for _, test := range tr.must {
		file, title, _ := strings.Cut(test, "::")
		if !slices.ContainsFunc(issues, func(issue gjson.Result) bool {
			suspect, _, _ := strings.Cut(issue.Get("suspect").Str, ":")
			return issue.Get("test").Str == file+":"+strings.ReplaceAll(title, "::", ".") && tr.after[suspect] != ""
		}) {
			t.Errorf("%s has no issue with a changed file for its suspect: %v", test, issues)
		}
	}
}
