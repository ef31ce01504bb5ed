package console

import (
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"winnow/internal/report"
	"winnow/internal/text/ascii"
)

func TestWhole(t *testing.T) {
	for _, tt := range []struct{ sample, line, before, want string }{
		{"pytest_pass", "cd a && uv run pytest -qq --tb short -n2 2>&1 | tail", "", "."},
		{"pytest_pass", "pytest ./tests/ a.py::test_f", "", "tests"},
		{"pytest_pass", "pytest", "testpaths: tests, docs\n", "docs tests"},
		{"pytest_pass", "make test", "python -m pytest tests\n", "tests"},
		{"pytest_pass", "make test", "cd api && pytest\n", ""},
		{"pytest_pass", "make test", "", ""},
		{"pytest_pass", "", "", ""},
		{"pytest_pass", "pytest -k tax", "", ""},
		{"pytest_pass", "pytest -qx", "", ""},
		{"pytest_pass", "pytest --lf", "", ""},
		{"pytest_pass", "pytest --ignore=slow", "", ""},
		{"pytest_pass", "pytest $ARGS", "", ""},
		{"pytest_pass", "PYTEST_ADDOPTS=--lf pytest", "", ""},
		{"pytest_pass", "uv run --directory api pytest", "", ""},
		{"pytest_pass", "pytest a || pytest b", "", ""},
		{"pytest_x", "pytest", "", ""},
		{"go", "go test -race -count=1 ./... | grep -v x", "", "example.com/shop/tax"},
		{"go", "go test -run TestT ./...", "", ""},
		{"go", "go test -short ./...", "", ""},
		{"go", "go test tax_test.go", "", ""},
		{"go", "", "", ""},
		{"jest_agent", "jest", "", "."},
		{"jest_agent", "jest -t taxes", "", ""},
		{"jest", "", "", "cart.test.js tax.test.js"},
		{"vitest", "vitest run -t total", "", "tax.test.js"},
		{"vitest", "npm test", "\n> app@1.0.0 test\n> vitest run\n", "cart.test.js tax.test.js"},
		{"cargo", "cargo test", "", "src/lib.rs tests/rates.rs"},
		{"cargo", "cargo test -p shop --no-fail-fast", "", ""},
		{"nextest", "cargo nextest run tests::", "", ""},
	} {
		_, output := sample(t, tt.sample)
		if got := strings.Join(read(tt.before+output, tt.line).Whole, " "); got != tt.want {
			t.Errorf("%s from %q: got %q, want %q", tt.sample, tt.line, got, tt.want)
		}
	}
}

func failures(r *report.Report) (names []string) {
	for _, c := range r.Cases {
		if c.Status == report.Failed {
			names = append(names, c.Name)
		}
	}
	return names
}

// TestCutOutput drops a start, an end or a middle at every line. What is left
// must not invent a failure, nor claim all of a run whose failures it lacks.
func TestCutOutput(t *testing.T) {
	for _, name := range sampleNames(t) {
		line, output := sample(t, name)
		full, lines := read(output, line), strings.SplitAfter(output, "\n")
		for i := range lines {
			head, tail := strings.Join(lines[:i], ""), strings.Join(lines[i:], "")
			middle := "Exit code 1\n" + head + "\n... [900 characters truncated] ...\n\n" + strings.Join(lines[min(i+25, len(lines)):], "")
			for how, r := range map[string]*report.Report{
				"head": read(head, line+" | head"), "tail": read(tail, line+" | tail"), "middle": read(middle, line),
			} {
				if r == nil {
					continue
				}
				for _, failure := range failures(r) {
					// Node's list of failures has no enclosing titles.
					if !slices.ContainsFunc(failures(full), func(real string) bool {
						return real == failure || strings.HasPrefix(name, "node") && strings.Contains(real, failure)
					}) {
						t.Errorf("%s, %s at %d: invented %q", name, how, i, failure)
					}
				}
				for _, c := range full.Cases {
					isClaimed := slices.ContainsFunc(r.Whole, func(whole string) bool {
						return whole == "." || whole == c.Class || strings.HasPrefix(c.File, whole)
					})
					if c.Status == report.Failed && isClaimed && !slices.Contains(failures(r), c.Name) {
						t.Errorf("%s, %s at %d: %q is whole without %q", name, how, i, r.Whole, c.Name)
					}
				}
			}
		}
	}
}

func TestTotalsAloneAreNotGreen(t *testing.T) {
	for _, output := range []string{
		"2 failed, 1 passed in 0.02s",
		"Test Suites: 1 failed, 1 passed, 2 total\nTests:       1 passed, 1 total",
		" Test Files  1 failed (1)\n      Tests  no tests",
		"test result: FAILED. 1 passed; 3 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.09s",
		"FAIL\nFAIL\texample.com/shop\t0.003s",
		"# tests 2\n# pass 1\n# fail 1",
	} {
		if r := read(output, "make test | tail -2"); r == nil || r.IsGreen() || len(r.Whole) > 0 {
			t.Errorf("%q gave %+v", output, r)
		}
	}
}

func TestEncodingsAndColours(t *testing.T) {
	for _, name := range sampleNames(t) {
		line, output := sample(t, name)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(output)
		if err != nil {
			t.Fatal(err)
		}
		want := render(read(output, line))
		for _, other := range []string{wide, "\ufeff" + strings.ReplaceAll(output, "\n", "\x1b[0m\r\n\x1b[1;31m")} {
			if got := render(read(other, line)); got != want {
				t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
			}
		}
	}
}

func TestSeveralRunners(t *testing.T) {
	var all strings.Builder
	var want []string
	for _, name := range []string{"mocha", "go", "pytest", "vitest", "cargo", "node_spec", "jest_verbose", "unittest"} {
		line, output := sample(t, name)
		all.WriteString(output)
		want = append(want, failures(read(output, line))...)
	}
	got := failures(read(all.String(), "make test"))
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestStreamsApart(t *testing.T) {
	for name, isStderr := range map[string]func(string) bool{
		"cargo": func(line string) bool { return ascii.HasAnyPrefix(line, "     Running", "   Doc-tests", "error") },
		"go":    func(line string) bool { return ascii.HasAnyPrefix(line, "# ", "bad/") },
	} {
		line, output := sample(t, name)
		var stdout, stderr string
		for line := range strings.Lines(output) {
			if isStderr(line) {
				stderr += line
			} else {
				stdout += line
			}
		}
		for _, apart := range []string{stdout + stderr, stderr + stdout} {
			if got, want := render(read(apart, line)), render(read(output, line)); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		}
	}
}

func TestOtherOutputHasNoResults(t *testing.T) {
	for _, output := range []string{"", "ok\nOK\nFAIL\n", "bash: pytest: command not found", "  ✓ built in 3ms\n# Title\n{\"a\":1}\n  1) first:\n"} {
		if r := read(output, ""); r != nil {
			t.Errorf("%q gave %+v", output, r)
		}
	}
}

func TestLongLinesAreCut(t *testing.T) {
	long := io.MultiReader(strings.NewReader("FAILED a.py::test_f - "), strings.NewReader(strings.Repeat("é", 1<<20)), strings.NewReader("\n1 failed in 0.1s\n"))
	if r := Read(long, "pytest"); len(r.Cases) != 1 || len(r.Cases[0].Message) > report.MaxMessage || len(r.Whole) != 1 {
		t.Errorf("got %.200s", render(r))
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range sampleNames(f) {
		line, output := sample(f, name)
		f.Add(output, line)
		f.Add(output[len(output)/2:], "")
	}
	f.Fuzz(func(t *testing.T, output, line string) {
		r := read(output, line)
		if r == nil {
			return
		}
		if sum := r.Summary(); sum.Passed < 0 || sum.Failed < 0 || sum.Total != sum.Passed+sum.Failed+sum.Skipped {
			t.Errorf("counts do not add up: %+v", sum)
		}
		for _, c := range r.Cases {
			if text := c.Name + c.Message + c.Detail; report.Clean(text) != text {
				t.Errorf("unclean text %q", text)
			}
		}
	})
}
