//go:build unix

package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"winnow/internal/runner"
	"winnow/internal/shell"
	"winnow/internal/testtools"
)

// A machine is a work tree, and a home folder whose bin comes first on PATH.
type machine struct {
	*testing.T
	root, home string
	env        map[string]string
}

func newMachine(t *testing.T) *machine {
	t.Parallel()
	home := resolved(t.TempDir())
	if err := testtools.PrepareHome(home); err != nil {
		t.Fatal(err)
	}
	m := &machine{T: t, root: filepath.Join(home, "my prójèct [1]"), home: home}
	m.env = map[string]string{"HOME": home, "PATH": filepath.Join(home, "bin") + ":" + os.Getenv("PATH")}
	m.write("README", "")
	return m
}

func (m *machine) write(name, content string) {
	m.Helper()
	file := under(m.root, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		m.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o777); err != nil {
		m.Fatal(err)
	}
}

func (m *machine) output(argv ...string) string {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = m.root
	return strings.TrimSpace(string(testtools.Must(cmd.Output())))
}

func (m *machine) identify(runnerName string, argv ...string) Identity {
	opts := Options{Root: m.root, Storage: filepath.Join(m.root, ".winnow"), Getenv: func(name string) string { return m.env[name] }}
	return Identify(m.Context(), runner.Command{Dir: ".", Argv: argv, Runner: runnerName}, opts)
}

func (m *machine) wantVersions(runnerName string, versions map[string]string) {
	m.Helper()
	for command, want := range versions {
		testtools.Equal(m, command, m.identify(runnerName, strings.Fields(command)...).Version, want)
	}
}

// stamps returns a check of whether a command's stamp has changed since the last check.
func (m *machine) stamps(runnerName string, argv ...string) func(after string, changed bool) {
	last := m.identify(runnerName, argv...).Stamp
	return func(after string, changed bool) {
		m.Helper()
		now := m.identify(runnerName, argv...).Stamp
		testtools.Equal(m, "a new stamp after "+after, now != last, changed)
		last = now
	}
}

// venv makes a real environment, and returns its version and its site-packages.
func (m *machine) venv(dir string, flags ...string) (version, packages string) {
	m.output(append([]string{testtools.Python(m), "-m", "venv", "--without-pip", dir}, flags...)...)
	python := filepath.Join(under(m.root, dir), "bin", "python")
	return "C" + m.output(python, "-V"), m.output(python, "-c", "import site; print(site.getsitepackages()[0])")
}

func TestPythonCommands(t *testing.T) {
	m := newMachine(t)
	version, _ := m.venv(".venv")
	m.venv("copied", "--copies")
	for _, name := range []string{"uv", "poetry", "docker", "make"} {
		m.write("../bin/"+name, "#!/bin/sh\n: >"+shell.Quote(filepath.Join(m.home, "started")))
	}
	m.write("pyproject.toml", "")
	m.write("../bin/pytest", "#!"+testtools.Python(t)+"\n")
	m.write("long/pytest", "#!/bin/sh\n'''exec' \""+m.root+"/.venv/bin/python\" \"$0\" \"$@\"\n' '''\n")
	m.write("own/python", "#!/bin/sh\n: >"+shell.Quote(filepath.Join(m.home, "started")))
	m.wantVersions("pytest", map[string]string{
		".venv/bin/python -m pytest": version, "copied/bin/python -m pytest": version, "pytest": version, "long/pytest": version,
		"env A=1 pytest": version, "uv run --frozen pytest -p x": version, "poetry run python -m pytest": version,
		"uv run --python 3.9 pytest": "", "uv run tox": "", ".venv/bin/python -m tox": "", "docker compose run app pytest": "",
		"make test": "", "own/python -m pytest": "", "absent": "", "": "",
	})
	testtools.Equal(t, "a program was started", exists(filepath.Join(m.home, "started")), false)
}

func TestPoetryEnvironmentOutsideTheProject(t *testing.T) {
	m := newMachine(t)
	m.write("pyproject.toml", "")
	m.write("../bin/poetry", "")
	hash := m.output(testtools.Python(t), "-c", "import base64,hashlib,os; print(base64.urlsafe_b64encode(hashlib.sha256(os.getcwd().encode()).digest()).decode()[:8])")
	name := filepath.Join(m.home, ".cache/pypoetry/virtualenvs/app-"+hash)
	version, _ := m.venv(name + "-py3.11")
	m.wantVersions("pytest", map[string]string{"poetry run pytest": version})
	m.venv(name + "-py3.12")
	m.wantVersions("pytest", map[string]string{"poetry run pytest": ""})
}

func TestPythonStamp(t *testing.T) {
	for _, command := range []string{".venv/bin/python -m pytest", "make test"} {
		t.Run(command, func(t *testing.T) {
			m := newMachine(t)
			_, packages := m.venv(".venv")
			m.write(packages+"/single.py", "")
			m.write(packages+"/lib/__init__.py", "")
			check := m.stamps("pytest", strings.Fields(command)...)
			m.output("env", "PYTHONDONTWRITEBYTECODE=", ".venv/bin/python", "-c", "import single, lib")
			check("an import", false)
			m.write(packages+"/lib-2.0.dist-info/RECORD", "")
			check("an install", true)
			m.env["PYTEST_ADDOPTS"] = "-Werror"
			check("a variable of the runner", true)
			m.env["OLDPWD"] = "/"
			check("another variable", false)
		})
	}
}

func TestVersionManagerIsAskedOnce(t *testing.T) {
	m := newMachine(t)
	log := filepath.Join(m.home, "asked")
	m.write("../bin/node", "#!/bin/sh\nprintf x >>"+shell.Quote(log)+"\necho node ${NODENV_VERSION:-$(cat .node-version)}\necho "+shell.Quote(m.home+"/real"))
	want := func(version string, asked int) {
		t.Helper()
		for range 2 {
			m.wantVersions("node", map[string]string{"node --test": version})
		}
		testtools.Equal(t, "times asked", len(read(log)), asked)
	}
	m.write("../real", "")
	m.write(".node-version", "20.1.0")
	want("node 20.1.0", 1)
	m.write(".node-version", "22.10.0")
	want("node 22.10.0", 2)
	m.env["NODENV_VERSION"] = "18.0.0"
	want("node 18.0.0", 3)
	m.write("../real", "upgraded")
	want("node 18.0.0", 4)
	m.write(".winnow/"+answersFile, `[{"key":`)
	want("node 18.0.0", 5)

	m.output("git", "init", "-q")
	testtools.Equal(t, "git status", m.output("git", "status", "--porcelain", "-uall", ".winnow"), "")
	if err := os.RemoveAll(filepath.Join(m.root, ".winnow")); err != nil {
		t.Fatal(err)
	}
	m.write(".winnow", "not a folder")
	want("node 18.0.0", 7)
}

func TestNode(t *testing.T) {
	m := newMachine(t)
	node := m.output("node", "-p", "process.execPath")
	m.env["PATH"] = filepath.Dir(node) + ":" + m.env["PATH"]
	version := "node " + m.output(node, "-v")[1:]
	m.write("node_modules/.bin/jest", "#!/usr/bin/env node\n")
	m.write("node_modules/.bin/vitest", "#!/bin/sh\nexec node \"$basedir/../vitest/vitest.mjs\" \"$@\"\n")
	m.write("node_modules/@scope/lib/package.json", "{}")
	m.wantVersions("jest", map[string]string{
		"node --test": version, "node_modules/.bin/jest": version, "node_modules/.bin/vitest run": version, "npx jest": version, "sh test.sh": "",
	})
	m.wantVersions("", map[string]string{"npm run test": version})

	check := m.stamps("jest", "node_modules/.bin/jest")
	m.write("node_modules/.vite/results.json", "{}")
	check("a cache", false)
	m.write("node_modules/@scope/lib/package.json", `{"version":"2"}`)
	check("an upgrade", true)
	m.env["NODE_ENV"] = "production"
	check("a variable", true)
}

func TestGo(t *testing.T) {
	m := newMachine(t)
	root := m.output("go", "env", "GOROOT")
	local := GoVersion(m.output("go", "env", "GOVERSION"))
	m.env["PATH"] = filepath.Join(m.home, "bin") + ":" + filepath.Join(root, "bin")
	m.env["GOTOOLCHAIN"] = "auto"
	m.write("../bin/gotestsum", "")
	m.write("../shims/go", "#!/bin/sh\nexec "+shell.Quote(filepath.Join(root, "bin", "go"))+` "$@"`)
	m.write("go.mod", "module m\ngo 1.22\n")
	m.wantVersions("go", map[string]string{"go test": local, "gotestsum --": local, "make test": ""})
	testtools.Equal(t, "go was asked", exists(filepath.Join(m.root, ".winnow")), false)

	m.write("go.mod", "\ufeffgo 1.98 // far off\r\nmodule m\r\n")
	m.wantVersions("go", map[string]string{
		"go test": "go 1.98.0", "../shims/go test": "go 1.98.0", "env GOTOOLCHAIN=local go test": local, "env GOTOOLCHAIN=go1.97.1 go test": "go 1.97.1",
	})
	m.write("go.work", "go 1.22\ntoolchain go1.99.2\n")
	m.wantVersions("go", map[string]string{"go test": "go 1.99.2", "env GOWORK=off go test": "go 1.98.0"})

	check := m.stamps("go", "go", "test")
	m.env["GOENV"] = filepath.Join(m.home, "goenv")
	m.write("../goenv", "CGO_ENABLED=0\n")
	check("go env -w", true)
	m.env["GOFLAGS"] = "-tags=slow"
	check("a variable", true)
	if m.identify("go", "go", "test", "./a").Stamp != m.identify("go", "go", "test", "./b").Stamp {
		t.Error("the selection changes the stamp")
	}
}

func TestCargoStamp(t *testing.T) {
	m := newMachine(t)
	check := m.stamps("cargo", "cargo", "test")
	m.write("target/debug/app", "")
	check("a build", false)
	m.write("../.rustup/toolchains/stable/bin/rustc", "")
	check("an install", true)
}

func TestSeries(t *testing.T) {
	for version, want := range map[string]string{
		"CPython 3.12.1": "CPython 3.12", "CPython 3.14.0rc1": "CPython 3.14", "node 20.11.0": "node 20", "go 1.26.8": "go 1.26", "go 1.27rc1": "go 1.27", "": "",
	} {
		testtools.Equal(t, version, Series(version), want)
	}
}
