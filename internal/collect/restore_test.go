//go:build unix

package collect

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"winnow/internal/testtools"
)

// onTerminal returns the number of cases of a wrapped command, and what it showed.
func (p *project) onTerminal(argv ...string) (cases, shown string) {
	p.Helper()
	cmd := p.wrapped(argv...)
	cmd.Env = append(cmd.Environ(), "npm_config_update_notifier=false", "PATH="+strings.Join(append(p.path, os.Getenv("PATH")), listSeparator))
	terminal, err := pty.Start(cmd)
	if err != nil {
		p.Fatal(err)
	}
	defer terminal.Close()
	out, _ := io.ReadAll(terminal)
	if err := cmd.Wait(); err != nil {
		p.Errorf("%q: %v\n%s", argv, err, out)
	}
	cases, _, _ = strings.Cut(p.read("wrapped.log"), " ")
	return cases, string(out)
}

func TestPythonPathSetAnew(t *testing.T) {
	p := pytestProject(t, `import os, sys, lib
def test_a():
    assert os.environ["PYTHONPATH"] == "src" and sys.prefix != sys.base_prefix
    assert "winnow_recorder" not in sys.modules or not [v for v in os.environ.values() if "winnow-" in v]
`)
	p.write("src/lib.py", "")
	testtools.LinkVenv(t, p.Root)
	// Like pyenv's, this program looks on PATH for another of its name.
	p.write("manager/python3", "#!/bin/sh\nPATH=$(echo \"$PATH\" | sed 's/manager://') exec python3 \"$@\"\n")
	if err := os.Chmod(filepath.Join(p.Root, "manager/python3"), 0o777); err != nil {
		t.Fatal(err)
	}
	p.path = append([]string{"manager"}, p.path...)
	for _, recipe := range []string{"pytest -q", "python3 -m pytest -q", ".venv/bin/python -m pytest -v", "python $$(command -v pytest) -v"} {
		p.write("Makefile", "test:\n\tPYTHONPATH=src "+recipe+"\n")
		if cases, shown := p.onTerminal("make", "test"); cases != "1" {
			t.Errorf("%s gives %s cases\n%s", recipe, cases, shown)
		}
	}
	p.write("tests/test_b.py", "def test_b(): assert False\ndef test_c(): assert False\n")
	p.run("env", "PYTHONPATH=src", ".venv/bin/python", "-m", "pytest", "-qx").want(1, "+test_a", "-test_b").
		wantExcused(false).wantWarning("other tests fail as well")
}

func TestNodeOptionsSetAnew(t *testing.T) {
	p := newProject(t, map[string]string{
		"a.test.js": `it("a", () => {
  expect(process.env.NODE_OPTIONS).toBe("--no-deprecation");
  expect(JSON.stringify(process.env)).not.toMatch(/winnow-/);
});`,
		// This is what cross-env does.
		"set.js": `const env = { ...process.env, NODE_OPTIONS: "--no-deprecation" };
require("child_process").spawn("node_modules/.bin/jest", { env, stdio: "inherit" }).on("exit", process.exit);`,
		"package.json": `{"scripts": {"test": "NODE_OPTIONS=--no-deprecation jest"}}`,
		"Makefile":     "test:\n\tNODE_OPTIONS=--no-deprecation node_modules/.bin/jest\n",
	}).withNode()
	for _, argv := range [][]string{{"npm", "test"}, {"make"}, {"node", "set.js"}} {
		if cases, shown := p.onTerminal(argv...); cases != "1" {
			t.Errorf("%q gives %s cases\n%s", argv, cases, shown)
		}
	}
}

func TestNoResultsOnATerminal(t *testing.T) {
	p := newProject(t, map[string]string{"Makefile": "test build:\n\t@true\n"})
	for target, warns := range map[string]bool{"test": true, "build": false} {
		if _, shown := p.onTerminal("make", target); strings.Contains(shown, "--report") != warns {
			t.Errorf("make %s shows %q", target, shown)
		}
	}
}
