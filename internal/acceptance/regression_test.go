package acceptance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"
)

// A swap replaces one text in a file.
type swap struct{ file, from, to string }

func (s swap) apply(r *repo) {
	r.t.Helper()
	content := r.read(s.file)
	if !strings.Contains(content, s.from) {
		r.t.Fatalf("%s lacks %q", s.file, s.from)
	}
	r.write(tree{s.file: strings.Replace(content, s.from, s.to, 1)})
}

func (s swap) undo(r *repo) { r.t.Helper(); swap{s.file, s.to, s.from}.apply(r) }

// A regression is a project in testdata/regressions, and two ways to break one
// function of it.
type regression struct {
	command, function string
	crash, wrongValue swap
	// innocent is an edit that breaks nothing, though a broken test reaches it.
	innocent swap
	broken   []string
	// report is a shell command that runs the tests without winnow, and writes ../report.
	report string
}

var regressions = map[string]regression{
	"pytest": {
		command: ".venv/bin/python -m pytest", function: "to_cents",
		crash:      swap{"till/money.py", "int(whole) * 100", "int(whole) * SCALE"},
		wrongValue: swap{"till/money.py", "int(whole) * 100", "int(whole) * 10"},
		innocent:   swap{"till/words.py", "text.strip()", "text.lstrip().rstrip()"},
		broken: []string{
			"tests/test_basket.py::TestBasket::test_one", "tests/test_basket.py::TestBasket::test_two", "tests/test_money.py::test_cents",
			"tests/test_receipt.py::test_is_large", "tests/test_receipt.py::test_line",
		},
		report: ".venv/bin/python -m pytest --junitxml=../report",
	},
	// A panic ends a package's tests, so each package has one that breaks, as its last.
	"go": {
		command: "go test -vet=off ./...", function: "ToCents",
		crash:      swap{"money/money.go", "number(parts[1])", "number(parts[2])"},
		wrongValue: swap{"money/money.go", "*100", "*10"},
		innocent:   swap{"money/words.go", "strings.TrimSpace(text)", `strings.Trim(text, " ")`},
		broken:     []string{"basket/basket_test.go::TestTotal", "money/money_test.go::TestToCents", "receipt/receipt_test.go::TestLine"},
		report:     "go test -vet=off -json ./... > ../report",
	},
	"vitest": {
		command: "node_modules/.bin/vitest run", function: "toCents",
		crash:      swap{"src/money.ts", "Number(parts[1])", "Number(parts[2].trim())"},
		wrongValue: swap{"src/money.ts", "* 100", "* 10"},
		innocent:   swap{"src/words.ts", "text.trim()", "text.trimStart().trimEnd()"},
		broken: []string{
			"test/basket.test.ts::basket > adds one price", "test/basket.test.ts::basket > adds two prices", "test/money.test.ts::counts cents",
			"test/receipt.test.ts::receipt > knows a large amount", "test/receipt.test.ts::receipt > prints a line",
		},
		report: "node_modules/.bin/vitest run --reporter=junit --outputFile=../report",
	},
}

func TestOneEditIsOneCause(t *testing.T) {
	t.Parallel()
	for runner, reg := range regressions {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(filepath.Join("testdata", "regressions", runner+".txtar"))
			check(t, err)
			files := tree{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			r := newRepo(t, files)
			r.install(runner)
			reg.test(r, 0)

			t.Log("a crash, whose fix is not committed")
			reg.innocent.apply(r)
			reg.crash.apply(r)
			run := reg.breaks(r)
			reg.reportJoins(r, run)
			reg.crash.undo(r)
			reg.isFixed(r, run, "uncommitted")

			t.Log("a wrong value, which is committed and so leaves no diff")
			reg.innocent.undo(r)
			reg.wrongValue.apply(r)
			r.commit()
			run = reg.breaks(r)
			reg.wrongValue.undo(r)
			r.commit()
			reg.isFixed(r, run, r.succeed("git", "rev-parse", "HEAD")[:7])

			if flaky := r.ask(0, "query", "flaky"); len(flaky.Array()) > 0 {
				t.Errorf("two regressions count as flaky: %s", flaky)
			}
			if a := r.affected(); a.Selected != 0 {
				t.Errorf("tests are selected after the fix: %s", a.text)
			}
		})
	}
}

func (reg regression) test(r *repo, exit int) gjson.Result {
	r.t.Helper()
	return r.ask(exit, append([]string{"test", "--"}, strings.Fields(reg.command)...)...)
}

// breaks runs the tests, and checks what winnow makes of their failures.
func (reg regression) breaks(r *repo) gjson.Result {
	r.t.Helper()
	t, run := r.t, reg.test(r, 1)
	if failed := sorted(run.Get("failures.#.test_id")); !slices.Equal(failed, reg.broken) {
		t.Fatalf("failed: %q, want %q", failed, reg.broken)
	}
	if run.Get("clusters.#").Int() != 1 || int(run.Get("clusters.0.count").Int()) != len(reg.broken) {
		t.Errorf("want one cluster of all failures: %s", run.Get("clusters"))
	}
	suspects := []gjson.Result{run.Get("clusters.0.suspects")}
	for _, failure := range run.Get("failures").Array() {
		if class := failure.Get("classification").Str; class != "new" {
			t.Errorf("%s is %s", failure.Get("test_id"), class)
		}
		suspects = append(suspects, r.ask(0, "issue", failure.Get("issue").Str).Get("suspects"))
	}
	for _, list := range suspects {
		if list.Get("0.unit").Str != reg.function || list.Get("0.file").Str != reg.crash.file {
			t.Errorf("%s is not the first suspect: %s", reg.function, list)
		}
	}
	a := r.affected()
	for _, test := range reg.broken {
		if a.row(test) == nil {
			t.Errorf("%s is not selected again: %s", test, a.text)
		}
	}
	return run
}

// reportJoins checks that the runner's own report is about the same tests, and
// the same issues, as a run through winnow.
func (reg regression) reportJoins(r *repo, wrapped gjson.Result) {
	r.t.Helper()
	out := r.run(".", "sh", "-c", reg.report)
	if _, err := os.Stat(r.path("../report")); err != nil {
		r.t.Fatalf("no report:\n%s", out)
	}
	imported := r.ask(0, "import", "../report")
	results := r.resultsByRun()
	got, want := results[imported.Get("run_id").Str], results[wrapped.Get("run_id").Str]
	if !slices.Equal(got, want) || len(want) <= len(reg.broken) {
		r.t.Errorf("the report has %q, and the wrapper had %q", got, want)
	}
	for _, path := range []string{"failures.#.issue", "clusters.#.id"} {
		if got, want := sorted(imported.Get(path)), sorted(wrapped.Get(path)); !slices.Equal(got, want) {
			r.t.Errorf("%s is %q in the report, and was %q in the wrapper", path, got, want)
		}
	}
}

func (reg regression) isFixed(r *repo, broken gjson.Result, commit string) {
	r.t.Helper()
	t, issues := r.t, sorted(broken.Get("failures.#.issue"))
	if closed := sorted(reg.test(r, 0).Get("issues.closed")); !slices.Equal(closed, issues) {
		t.Errorf("closed %q, want %q", closed, issues)
	}
	for _, id := range issues {
		issue := r.ask(0, "issue", id)
		if issue.Get("status").Str != "closed" || issue.Get("fixed.at").Str == "" || issue.Get("fixed.commit").Str != commit ||
			!slices.Equal(sorted(issue.Get("fixed.files")), []string{reg.crash.file + " +1 -1"}) {
			t.Errorf("want it closed by %s, with one line of %s: %s", commit, reg.crash.file, issue)
		}
	}
}
