// Package testtools gives tests the real, pinned test runners that "make tools"
// installs in .cache/tools. A test that needs an absent one is skipped, or
// fails if WINNOW_REQUIRE_TOOLS is 1. For cargo, PostgreSQL and other Pythons,
// which make does not install, that switch is WINNOW_REQUIRE_SYSTEM.
package testtools

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Venv returns the folder of a virtual environment that has pytest. It suits
// VIRTUAL_ENV.
func Venv(t testing.TB) string {
	t.Helper()
	return installed(t, "python.ok", "venv")
}

// Python returns the interpreter of Venv.
func Python(t testing.TB) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		return filepath.Join(Venv(t), "Scripts", "python.exe")
	}
	return filepath.Join(Venv(t), "bin", "python")
}

// PytestPlugins returns a folder for PYTHONPATH that has pytest-xdist, pytest-cov
// and pytest-rerunfailures.
func PytestPlugins(t testing.TB) string {
	t.Helper()
	return installed(t, "pytest-plugins.ok", "pytest-plugins")
}

// Grimp returns a folder for PYTHONPATH that has grimp.
func Grimp(t testing.TB) string {
	t.Helper()
	return installed(t, "grimp.ok", "grimp")
}

// NodeModules returns a node_modules folder that has vitest, jest, mocha,
// @playwright/test without browsers, TypeScript, the MCP clients, and the last
// installer of skills that runs on Node 20.
func NodeModules(t testing.TB) string {
	t.Helper()
	Program(t, "node")
	return installed(t, "node.ok", "node_modules")
}

// LinkVenv makes Venv the .venv of the project in dir. It is a symbolic link,
// which ".venv" in a .gitignore matches and ".venv/" does not.
func LinkVenv(t testing.TB, dir string) {
	t.Helper()
	link(t, Venv(t), filepath.Join(dir, ".venv"))
}

// LinkNodeModules gives the project in dir a node_modules folder with a link to
// each package of NodeModules. The folder is the project's own, so that tests
// can add packages and the runners' caches are not shared.
func LinkNodeModules(t testing.TB, dir string) {
	t.Helper()
	shared := NodeModules(t)
	entries, err := os.ReadDir(shared)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' || name == ".bin" {
			link(t, filepath.Join(shared, name), filepath.Join(dir, "node_modules", name))
		}
	}
}

// Program returns the path of a program on PATH, such as "go" or "node".
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		absent(t, name+" is not on PATH; install it")
	}
	return path
}

// System returns the path of a program that CI has, and skips the test if that is missing elsewhere.
func System(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		optional(t, name+" is not on PATH; install it")
	}
	return path
}

func installed(t testing.TB, stamp, name string) string {
	t.Helper()
	dir := toolsDir(t)
	if _, err := os.Stat(filepath.Join(dir, stamp)); err != nil {
		absent(t, "the pinned test runners are not installed; run `make tools`")
	}
	return filepath.Join(dir, name)
}

// startDir is read before any test can change the working directory.
var startDir, _ = os.Getwd()

func toolsDir(t testing.TB) string {
	t.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "testtools", "testdata")); err == nil {
			return filepath.Join(dir, ".cache", "tools")
		}
	}
	absent(t, "the tests were started outside winnow's source tree; use `make test`")
	return ""
}

func absent(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("WINNOW_REQUIRE_TOOLS") == "1" {
		t.Fatal(why)
	}
	t.Skip(why)
}

func optional(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("WINNOW_REQUIRE_SYSTEM") == "1" {
		t.Fatal(why)
	}
	t.Skip(why)
}

func link(t testing.TB, target, name string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

// BarePython returns an interpreter of one of some versions, such as "3.12".
func BarePython(t testing.TB, versions ...string) string {
	t.Helper()
	home, _ := os.UserHomeDir()
	for _, version := range versions {
		// pyenv's stand-in on PATH fails for a version that is not the chosen one.
		installed, _ := filepath.Glob(filepath.Join(home, ".pyenv", "versions", version+".*", "bin", "python"))
		for _, python := range append(installed, "python"+version) {
			if exec.Command(python, "-S", "-c", "").Run() == nil {
				return python
			}
		}
	}
	optional(t, "install one of Python "+strings.Join(versions, ", "))
	return ""
}
