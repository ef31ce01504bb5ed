package console

import (
	"strings"
	"testing"

	"winnow/internal/report"
)

func TestDoubt(t *testing.T) {
	scripts := map[string]map[string]string{
		"":    {"test": "tsc && ava", "all": "npm test && npm run lint", "lint": "eslint .", "e2e": "ava", "poste2e": "./check", "loop": "npm run loop"},
		"web": {"test": "ava --fail-fast"},
	}
	for _, c := range []struct {
		line   string
		code   int
		output string
		want   string
	}{
		{line: "./run-tests.sh", code: 1},
		{line: "mvn -f pom.xml test", code: 1, output: "[WARNING] Tests run: 3, Failures: 1, Errors: 0, Skipped: 1\n"},
		{line: "./gradlew test -x lint", code: 1},
		{line: "sh -c 'cp a.xml junit.xml; exit 1'", code: 1},
		{line: "sh -c 'cd x && ./runner'", code: 1},
		{line: "bash -x run.sh", code: 1},
		{line: "sh -c 'make && ./runner && echo done'", code: 1},
		{line: "sh -c './prepare && pytest -rx --maxfail=0 | tee log'", code: 1},
		{line: `sh -c './runner; s=$?; rm -r tmp; exit $s'`, code: 1},
		{line: "npm test", code: 1},
		{line: "ctest", code: 8},
		{line: "php vendor/bin/phpunit", code: 2},
		{line: "npx mocha", code: 3},
		{line: "cargo nextest run", code: 100},
		{line: "npx mocha", code: 7, want: "exit code 7"},
		{line: "./runner", code: 8, want: "exit code 8"},
		{line: "./runner", code: 127, want: "exit code 127"},
		{line: "env A=1 just test", code: 1, want: "just may have other steps"},
		{line: "npm test --workspaces", code: 1, want: "npm may have other steps"},
		{line: "npm run loop", code: 1, want: "may have other steps"},
		{line: "sh -c './runner && cc m.c'", code: 1, want: "keeps cc from running"},
		{line: "sh -ec './runner; ./lint'", code: 1, want: "keeps lint from running"},
		{line: "sh -c './runner || exit 1; ./lint'", code: 1, want: "keeps lint from running"},
		{line: "sh -c 'cp a.xml junit.xml; cc m.c'", code: 1, want: "that of cc"},
		{line: "npm run all", code: 1, want: "keeps eslint from running"},
		{line: "yarn e2e", code: 1, want: "keeps check from running"},
		{line: "sh -c 'cd web && npm test'", code: 1, want: "--fail-fast"},
		{line: "npm test -- --bail", code: 1, want: "--bail"},
		{line: "uv run pytest -qx", code: 1, want: "-qx"},
		{line: "python manage.py test --failfast", code: 1, want: "--failfast"},
		{line: "cargo test", code: 101, want: "--no-fail-fast"},
		{line: "mvn verify", code: 1, want: "later phases"},
		{line: "mvn test", code: 1, output: "[INFO] web .......... \x1b[1;33mSKIPPED\x1b[m\r\n", want: "SKIPPED"},
	} {
		got := Failed{
			Line: c.line, Code: c.code, Output: []byte(c.output), Report: &report.Report{Unnamed: report.Summary{Failed: 3}},
			Scripts: func(dir string) map[string]string { return scripts[dir] },
		}.Doubt()
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s with exit code %d: %q; want %q", c.line, c.code, got, c.want)
		}
	}
}
