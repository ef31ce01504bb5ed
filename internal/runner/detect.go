package runner

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"
	"strings"

	"winnow/internal/config"
	"winnow/internal/lang"
	"winnow/internal/text/ascii"
)

// Detect finds runners from manifests and [[project]] tables alone, and returns
// a group for all the tests of each.
func Detect(opts Options) []Group {
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	var groups []Group
	for file := range sourceFiles(opts, ".") {
		dir := path.Dir(file)
		for _, name := range runnersOf(opts, dir, path.Base(file)) {
			if !slices.ContainsFunc(groups, func(g Group) bool { return g.Dir == dir && g.Runner == name }) {
				groups = append(groups, Group{Runner: name, Dir: dir, All: true})
			}
		}
	}
	groups = withoutDelegates(opts, groups)
	if !slices.ContainsFunc(groups, func(g Group) bool { return !isFlat(g.Runner) }) && hasPythonTests(opts, ".") {
		groups = append(groups, Group{Runner: "pytest", Dir: ".", All: true})
	}
	for i := range opts.Projects {
		project := &opts.Projects[i]
		g := Group{Dir: project.Dir, All: true}
		if r := projectRunner(project); r != nil {
			g.Runner = r.name
		}
		applies := func(found Group) bool {
			return projectFor(opts.Projects, found, runnerNamed(found.Runner), found.Dir) == project
		}
		if (g.Runner != "" || len(project.Command) > 0) && !slices.ContainsFunc(groups, applies) {
			groups = append(groups, g)
		}
	}
	return groups
}

// isLeftToCommand reports whether the settings give a folder's tests a command that names no runner.
func (o Options) isLeftToCommand(dir string) bool {
	return slices.ContainsFunc(o.Projects, func(p config.Project) bool { return len(p.Command) > 0 && p.Runner == "" && lang.Within(dir, p.Dir) })
}

func isFlat(runner string) bool { return runner != "" && runnerNamed(runner).detects != nil }

// runnersOf returns the runners that one file is evidence of. The name "" is a
// test script that may start one that is not known.
func runnersOf(opts Options, dir, name string) []string {
	switch name {
	case "go.mod":
		for file := range sourceFiles(opts, dir) {
			if strings.HasSuffix(file, "_test.go") && !inNestedModule(opts, dir, file) {
				return []string{"go"}
			}
		}
	case "pytest.ini", ".pytest.ini", "pytest.toml":
		return []string{"pytest"}
	case "pyproject.toml", "setup.py", "setup.cfg", "tox.ini":
		if src := opts.read(dir, name); ascii.ContainsAny(src, "[tool.pytest", "[tool:pytest]", "[pytest]") || hasPythonTests(opts, dir) {
			return []string{"pytest"}
		}
	case "requirements.txt", "Pipfile":
		if path.Base(dir) != "tests" && path.Base(dir) != "test" && hasPythonTests(opts, dir) {
			return []string{"pytest"}
		}
	case "package.json":
		m := readManifest(opts, dir)
		found, unknown := scriptRunners(m, opts.Getenv)
		if !m.hasTestScript() {
			found = dependencyRunners(m)
		} else if len(found) == 0 || unknown {
			return []string{""}
		}
		var names []string
		for _, r := range found {
			names = append(names, r.name)
		}
		return names
	case "playwright.config.ts", "playwright.config.js", "playwright.config.mts", "playwright.config.mjs":
		return []string{"playwright"}
	}
	var names []string
	for i := range runners {
		if r := &runners[i]; r.detects != nil && r.detects(opts, dir, name) {
			names = append(names, r.name)
		}
	}
	return names
}

func inNestedModule(opts Options, module, file string) bool {
	for dir := range upward(path.Dir(file)) {
		if opts.exists(dir, "go.mod") {
			return dir != module
		}
	}
	return false
}

// withoutDelegates drops the test script of a workspace, such as "turbo test",
// whose members are run one by one anyway.
func withoutDelegates(opts Options, groups []Group) []Group {
	return slices.DeleteFunc(slices.Clone(groups), func(g Group) bool {
		if g.Runner != "" {
			return false
		}
		m := readManifest(opts, g.Dir)
		delegates := ascii.ContainsAny(m.Scripts["test"], "turbo ", "lerna ", "nx ", "workspaces", " -ws", " -r ", "--recursive", "--filter")
		return delegates && (m.Workspaces != nil || opts.exists(g.Dir, "pnpm-workspace.yaml")) &&
			slices.ContainsFunc(groups, func(member Group) bool {
				return member.Dir != g.Dir && lang.Within(member.Dir, g.Dir) && opts.exists(member.Dir, "package.json")
			})
	})
}

func hasPythonTests(opts Options, dir string) bool {
	for range pythonTests(opts, dir) {
		return true
	}
	return false
}

func pythonTests(opts Options, dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for file := range sourceFiles(opts, dir) {
			name := path.Base(file)
			if (strings.HasSuffix(name, "_test.py") || strings.HasPrefix(name, "test_") && path.Ext(name) == ".py") && !yield(file) {
				return
			}
		}
	}
}

// foreignDirs hold what is installed or built, and projects that are test data.
var foreignDirs = []string{
	"node_modules", "vendor", "venv", "site-packages", "__pycache__", "dist", "build", "target", "testdata", "fixtures", "__fixtures__",
}

// sourceFiles yields the files under dir that are the project's own. It does
// not follow links.
func sourceFiles(opts Options, dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		_ = fs.WalkDir(os.DirFS(under(opts.Root, ".")), dir, func(file string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || file == dir:
				// A folder that cannot be read does not hide the others.
			case entry.IsDir():
				if entry.Name()[0] == '.' || slices.Contains(foreignDirs, entry.Name()) {
					return fs.SkipDir
				}
			case !yield(file):
				return fs.SkipAll
			}
			return nil
		})
	}
}
