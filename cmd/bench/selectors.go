package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// peer returns the selector that the users of a trial's runner have without winnow.
func (t *trial) peer() (*selector, error) {
	switch t.Runner {
	case "pytest":
		return t.testmon()
	case "vitest":
		return t.related()
	case "go":
		return t.byPackage(), nil
	}
	return nil, fmt.Errorf("there is no peer for the runner %q", t.Runner)
}

// testmon needs pytest-testmon in the folder that TESTMON_PATH names. It stays out
// of the environment, where it would slow the other runs.
func (t *trial) testmon() (*selector, error) {
	learnt, state := filepath.Join(t.temp, "testmon-learnt"), filepath.Join(t.temp, "testmon")
	argv := func(dir string, flags ...string) []string {
		env := []string{"env", "PYTHONPATH=" + os.Getenv("TESTMON_PATH"), "TESTMON_DATAFILE=" + filepath.Join(dir, "data")}
		return slices.Concat(env, t.suite, []string{"--testmon"}, flags)
	}
	if err := errors.Join(os.Mkdir(learnt, 0o755), quietly(t.dir, argv(learnt)...)()); err != nil {
		return nil, fmt.Errorf("%w; install pytest-testmon in a folder, and name that in TESTMON_PATH", err)
	}
	// A project's own -m would turn testmon's selection off.
	const force = "--testmon-forceselect"
	return &selector{
		name:    "pytest-testmon",
		reset:   func() error { return errors.Join(os.RemoveAll(state), os.CopyFS(state, os.DirFS(learnt))) },
		command: func(*fault) ([]string, error) { return argv(state, force), nil },
		picks: func(*fault) (func(testName) bool, error) {
			cmd := command(t.dir, argv(state, force, "--collect-only", "--verbosity=-1")...)
			cmd.Stderr = nil
			out, _ := cmd.Output()
			listed := map[testName]bool{}
			for line := range strings.Lines(string(out)) {
				id, _, _ := strings.Cut(strings.TrimSpace(line), "[")
				file, name, _ := strings.Cut(id, "::")
				listed[testName{file, name}] = true
			}
			// With an error in collecting, the run is red as it should be.
			broken := cmd.ProcessState.ExitCode() != 0 && cmd.ProcessState.ExitCode() != 5
			return func(test testName) bool { return broken || listed[test] }, nil
		},
	}, nil
}

// related is `vitest related`. `vitest list --changed` lists the same files without running them.
func (t *trial) related() (*selector, error) {
	at := slices.Index(t.suite, "run")
	if at < 0 {
		return nil, errors.New("give the command as `vitest run`")
	}
	argv := func(words ...string) []string { return slices.Concat(t.suite[:at], words, t.suite[at+1:]) }
	return &selector{
		name:  "vitest related",
		reset: func() error { return nil },
		command: func(f *fault) ([]string, error) {
			return argv(append([]string{"related", "--run"}, f.files()...)...), nil
		},
		picks: func(*fault) (func(testName) bool, error) {
			out, err := output(t.dir, argv("list", "--filesOnly", "--changed")...)
			return func(test testName) bool { return slices.Contains(strings.Fields(out), test.File) }, err
		},
	}, nil
}

// byPackage runs each Go package whose tests are built from a changed one.
func (t *trial) byPackage() *selector {
	dirs := func(f *fault) (selected []string, err error) {
		out, err := output(t.dir, "go", "list", "-test", "-f", "{{.ImportPath}}\t{{.Dir}}\t{{join .Deps \"\\t\"}}", "./...")
		root, _ := filepath.Abs(t.dir)
		changed := map[string]bool{}
		var binaries [][]string
		for line := range strings.Lines(out) {
			fields := strings.Split(strings.TrimSpace(line), "\t")
			dir, _ := filepath.Rel(root, fields[1])
			if fields[1] = filepath.ToSlash(dir); strings.HasSuffix(fields[0], ".test") {
				binaries = append(binaries, fields)
			}
			// A test file is part only of its package's variants for testing, such as "p [p.test]".
			changed[fields[0]] = slices.ContainsFunc(f.files(), func(file string) bool {
				return path.Dir(file) == fields[1] && (!strings.HasSuffix(file, "_test.go") || strings.Contains(fields[0], " ["))
			})
		}
		for _, binary := range binaries {
			if slices.ContainsFunc(binary[2:], func(dep string) bool { return changed[dep] }) {
				selected = append(selected, "./"+binary[1])
			}
		}
		return selected, err
	}
	return &selector{
		name:  "by package",
		reset: func() error { return nil },
		command: func(f *fault) ([]string, error) {
			selected, err := dirs(f)
			if selected == nil {
				return nil, err
			}
			return append([]string{"go", "test"}, selected...), err
		},
		picks: func(f *fault) (func(testName) bool, error) {
			selected, err := dirs(f)
			return func(test testName) bool { return slices.Contains(selected, "./"+path.Dir(test.File)) }, err
		},
	}
}
