package runner

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"winnow/internal/config"
)

func TestEveryConfigurableRunnerIsInTheTable(t *testing.T) {
	var names []string
	for _, r := range runners {
		names = append(names, r.name)
	}
	if want := slices.Sorted(slices.Values(config.Runners())); !slices.Equal(slices.Sorted(slices.Values(names)), want) {
		t.Errorf("runners are %v; config.toml allows %v", names, want)
	}
}

func TestProjects(t *testing.T) {
	goGroup := Group{Runner: "go", Dir: "svc", Files: []File{named("svc/a_test.go", "TestA")}}
	python := group("pytest", named("api/test_a.py", "test_a"), whole("apix/test_b.py"))
	allPython := python
	allPython.All = true
	web := func(runner string) Group {
		return Group{Runner: runner, Dir: "web", Files: []File{whole("web/a.test.js")}}
	}
	project := func(dir, runner, command string) config.Project {
		return config.Project{Dir: dir, Runner: runner, Command: strings.Fields(command)}
	}
	for _, c := range []struct {
		name     string
		projects []config.Project
		groups   []Group
		want     []string
	}{
		{"a command serves only the runner it names", []config.Project{project(".", "", "uv run pytest")}, []Group{goGroup, python},
			[]string{"svc: go test . -run ^(TestA)$", ".: uv run pytest api/test_a.py::test_a apix/test_b.py"}},
		{"the deepest wins", []config.Project{project("api", "pytest", "./run"), project(".", "pytest", "tox --")}, []Group{python},
			[]string{"api: ./run test_a.py::test_a", ".: tox -- apix/test_b.py"}},
		{"everything is split by project", []config.Project{project("api", "pytest", "./run")}, []Group{allPython},
			[]string{"api: ./run test_a.py", ".: python3 -m pytest apix/test_b.py"}},
		{"variables alone do not move the runner", []config.Project{{Dir: ".", Env: map[string]string{"A": "1"}}}, []Group{goGroup},
			[]string{"svc: A=1 go test . -run ^(TestA)$"}},
		{"the runner is replaced", []config.Project{project("web", "mocha", "")}, []Group{web("jest"), web("playwright")},
			[]string{"web: npx --no-install mocha a.test.js", `web: npx --no-install playwright test a\.test\.js$`}},
		{"a nested package keeps its runner", []config.Project{project(".", "jest", "./run")}, []Group{web("vitest")},
			[]string{"web: npx --no-install vitest run a.test.js"}},
		{"an unknown runner is named", []config.Project{project(".", "jest", "./run")}, []Group{web("")},
			[]string{".: ./run --runTestsByPath web/a.test.js"}},
		{"an unknown runner gets no selection", []config.Project{project("web", "", "make check")}, []Group{web("")},
			[]string{"web: make check"}},
		{"vitest does not watch", []config.Project{project("web", "", "docker compose run web vitest")},
			[]Group{{Runner: "vitest", Dir: "web", Files: []File{named("web/a.test.js", "a")}}},
			[]string{"web: docker compose run web vitest --run a.test.js"}},
		{"nothing is selected", nil, []Group{group("go"), group("pytest")}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, map[string]string{"web/package.json": `{"scripts": {"test": "ava"}}`})
			p.setenv(nil)
			p.Projects = c.projects
			p.wantPlan(c.groups, c.want...)
		})
	}
}

func TestHugeSelectionsFitAndLoseNoFile(t *testing.T) {
	for _, r := range runners {
		t.Run(r.name, func(t *testing.T) {
			p := newProject(t, nil)
			g := group(r.name)
			ext := map[string]string{"go": "_test.go", "python": "_test.py", "js": ".test.js"}[r.language]
			for i := range 3000 {
				file := named(fmt.Sprintf("some/rather/deep/pkg%04d/a%s", i, ext))
				for n := range i % 20 {
					file.Tests = append(file.Tests, fmt.Sprintf("TestWithALongName%d_%d", i, n))
				}
				g.Files = append(g.Files, file)
			}
			seen := map[string]bool{}
			for _, c := range Plan([]Group{g}, p.Options) {
				if n := size(c.Argv...); n > lineLimit {
					t.Errorf("a command takes %d bytes", n)
				}
				for _, arg := range c.Argv {
					if _, rest, ok := strings.Cut(arg, "deep/pkg"); ok {
						seen[rest[:4]] = true
					}
				}
			}
			// The runners of compiled languages are given tests, and no files.
			if takesFiles := !slices.Contains([]string{"cargo", "nextest", "maven", "gradle", "ctest", "dotnet", "swift"}, r.name); takesFiles && len(seen) != len(g.Files) {
				t.Errorf("the commands name %d of %d files", len(seen), len(g.Files))
			}
		})
	}
}
