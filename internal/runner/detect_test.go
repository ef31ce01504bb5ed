package runner

import (
	"slices"
	"testing"

	"winnow/internal/config"
)

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		name     string
		files    map[string]string
		projects []config.Project
		want     []string
	}{
		{name: "nothing", files: map[string]string{"go.mod": "", "pyproject.toml": "", "package.json": "{"}},
		{name: "bare Python", files: map[string]string{"tests/test_a.py": ""}, want: []string{"pytest ."}},
		{name: "several languages", files: map[string]string{
			"go.mod": "", "svc/go.mod": "", "svc/a_test.go": "", "svc/testdata/go.mod": "", "svc/testdata/a_test.go": "",
			"api/pyproject.toml": "", "api/setup.py": "", "api/tests/test_a.py": "",
			"web/package.json":                "\ufeff" + `{"scripts": {"test": "vitest && playwright test"}}`,
			"web/playwright.config.ts":        "",
			"web/node_modules/x/package.json": `{"scripts": {"test": "jest"}}`,
			"lib/package.json":                `{"devDependencies": {"mocha": "11"}}`,
		}, want: []string{"go svc", "mocha lib", "playwright web", "pytest api", "vitest web"}},
		{name: "workspace", files: map[string]string{
			"package.json":   `{"workspaces": ["*"], "scripts": {"test": "turbo run test"}}`,
			"a/package.json": `{"scripts": {"test": "jest"}}`,
			"b/package.json": `{"scripts": {"test": "ava"}}`,
		}, want: []string{" b", "jest a"}},
		{name: "Cargo", files: map[string]string{
			"rs/Cargo.toml": "[workspace]", "rs/a/Cargo.toml": "", "rs/a/src/lib.rs": "#[test] fn a() {}",
			"untested/Cargo.toml": "", "untested/src/lib.rs": "", "tests/test_a.py": "",
		}, want: []string{"cargo rs", "pytest ."}},
		{name: "Cargo with a command", files: map[string]string{"Cargo.toml": "", "src/lib.rs": "#[test] fn a() {}"},
			projects: []config.Project{{Dir: ".", Command: []string{"cargo", "nextest", "run"}}}, want: []string{"nextest ."}},
		{name: "Ruby, PHP and Dart", files: map[string]string{
			"gem/Gemfile": "", "gem/spec/a_spec.rb": "", "gem/test/a_test.rb": "", "web/composer.json": "", "web/tests/ATest.php": "",
			"cli/pubspec.yaml": "", "cli/test/a_test.dart": "", "app/pubspec.yaml": "dependencies:\n  flutter:\n    sdk: flutter\n", "app/test/a_test.dart": "",
		}, want: []string{"dart cli", "flutter app", "minitest gem", "phpunit web", "rspec gem"}},
		{name: "projects", files: map[string]string{"api/pytest.ini": ""},
			projects: []config.Project{{Dir: "api", Command: []string{"./run"}}, {Dir: "e2e", Runner: "playwright"}, {Dir: "x", Env: map[string]string{"A": "1"}}},
			want:     []string{"playwright e2e", "pytest api"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, c.files)
			p.Projects = c.projects
			var got []string
			for _, g := range Detect(p.Options) {
				got = append(got, g.Runner+" "+g.Dir)
			}
			if slices.Sort(got); !slices.Equal(got, c.want) {
				t.Errorf("found %q; want %q", got, c.want)
			}
		})
	}
}
