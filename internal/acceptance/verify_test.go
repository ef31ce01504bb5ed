package acceptance

import (
	"flag"
	"path"
	"slices"
	"strings"
	"testing"
)

var verifyTraps = flag.Bool("verify-traps", false, "check every trap's claims against its real runner")

// TestTrapsAreTrue checks the traps themselves, and so does not use winnow.
func TestTrapsAreTrue(t *testing.T) {
	if !*verifyTraps {
		t.Skip("starts a runner twice for each trap; ask for it with -verify-traps")
	}
	t.Parallel()
	eachTrap(t, func(t *testing.T, tr trap) {
		r := newRepo(t, tr.before)
		if run := soloRunners[tr.runner]; run != nil {
			verifyOneByOne(r, tr, run)
			return
		}
		tests := slices.Concat(tr.must, tr.skip, tr.spare)
		before := r.runSuites(tests, tr.runner)
		if !before.green {
			t.Fatalf("the tests fail before the change:\n%s", before.log)
		}
		tr.apply(r)
		after := r.runSuites(tests, tr.runner)

		for _, test := range tr.must {
			// A test that does not compile or load leaves no result.
			passed, failed := after.count(test)
			if failed == 0 && (passed > 0 || after.green) {
				t.Errorf("%s does not fail after the change", test)
			}
			file, _, _ := strings.Cut(test, "::")
			if earlier, _ := before.count(test); earlier+failed == 0 && tr.after[file] == "" {
				t.Errorf("%s never ran", test)
			}
		}
		for _, test := range slices.Concat(tr.skip, tr.spare) {
			if passed, failed := after.count(test); passed == 0 || failed > 0 {
				t.Errorf("%s does not pass after the change", test)
			}
		}
		if t.Failed() {
			t.Log(after.log)
		}
	})
}

// A report is the outcome of whole suites.
type report struct {
	green   bool
	results []result
	log     string
}

// A result is that of one test. Its name has a space between the titles, as
// Mocha gives it. For Go, file is the package's folder.
type result struct {
	file, name string
	failed     bool
}

// count returns how many of the tests that FILE::NAME stands for passed and failed.
func (rp report) count(test string) (passed, failed int) {
	file, name, _ := strings.Cut(test, "::")
	if strings.HasSuffix(file, ".go") {
		file = path.Dir(file)
	}
	name = strings.NewReplacer(" > ", " ", "::", " ").Replace(name)
	for _, result := range rp.results {
		switch {
		case result.file != file || name != "" && !strings.HasPrefix(result.name+" ", name+" "):
		case result.failed:
			failed++
		default:
			passed++
		}
	}
	return passed, failed
}

// runSuites runs every suite that holds one of the tests.
func (r *repo) runSuites(tests []string, runner string) report {
	r.t.Helper()
	suites := map[suite]bool{}
	var runners []string
	for _, test := range tests {
		file, _, _ := strings.Cut(test, "::")
		s := r.suiteOf(file, runner)
		if suites[s] = true; !slices.Contains(runners, s.runner) {
			runners = append(runners, s.runner)
		}
	}
	r.install(runners...)
	all := report{green: true}
	for s := range suites {
		out, results := r.runSuite(s)
		all.green, all.results, all.log = all.green && out.exit == 0, append(all.results, results...), all.log+out.String()
	}
	return all
}

// A soloRunner builds a project and runs one test of it, without winnow. It must
// fail the test that calls it if the runner finds no such test in a project that builds.
type soloRunner func(r *repo, file, name string) output

// soloRunners is filled by the file of each language.
var soloRunners = map[string]soloRunner{}

func verifyOneByOne(r *repo, tr trap, run soloRunner) {
	expect := func(tests []string, passes bool, when string) {
		for _, test := range tests {
			file, name, _ := strings.Cut(test, "::")
			if when == "before" && !strings.Contains(tr.before[file], name[strings.LastIndexAny(name, ":>")+1:]) && tr.after[file] != "" {
				continue
			}
			if out := run(r, file, name); (out.exit == 0) != passes {
				r.t.Errorf("%s passes %s the change: %t, want %t\n%s", test, when, !passes, passes, out)
			}
		}
	}
	expect(tr.must, true, "before")
	tr.apply(r)
	expect(tr.must, false, "after")
	expect(tr.skip, true, "after")
}
