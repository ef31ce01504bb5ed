package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A wrapped suite has this many tests, which together with their runner take
// about this long.
const (
	wrappedFiles, wrappedPerFile = 5, 200
	wrappedSeconds               = 2.0
)

// A runnerCase is a generated project for one runner. Each test keeps a core
// busy for a time, which is chosen so that the suite takes wrappedSeconds.
type runnerCase struct {
	name string
	argv []string
	// file and test are formats, of a number. head starts each file, and work is a
	// format of the microseconds.
	file, head, test, workFile, work string
	others                           map[string]string
}

func runnerCases(tools string) []runnerCase {
	const spin = "const work = () => { for (const end = performance.now() + %d / 1000; performance.now() < end; ); };\n"
	bin := func(name string) string { return filepath.Join(tools, "node_modules", ".bin", name) }
	return []runnerCase{
		{
			"pytest", []string{filepath.Join(tools, "venv", "bin", "python"), "-m", "pytest", "-q"},
			"test_part%d.py", "from work import work\n", "\n\ndef test_case_%d():\n    work()\n",
			"work.py", "import time\n\n\ndef work():\n    end = time.perf_counter() + %d / 1e6\n    while time.perf_counter() < end:\n        pass\n", nil,
		},
		{
			"go test", []string{"go", "test", "-count=1", "./..."},
			"part%d_test.go", "package work\n\nimport \"testing\"\n", "\nfunc TestCase%d(t *testing.T) { work() }\n",
			"work.go", "package work\n\nimport \"time\"\n\nfunc work() {\n\tfor start := time.Now(); time.Since(start) < %d*time.Microsecond; {\n\t}\n}\n",
			map[string]string{"go.mod": "module example.test/work\n\ngo 1.22\n"},
		},
		{
			"vitest", []string{bin("vitest"), "run", "--globals"},
			"part%d.test.js", "import { work } from './work.js';\n", "test('case %d', () => { work(); });\n",
			"work.js", "export " + spin, map[string]string{"package.json": `{"type": "module", "devDependencies": {"vitest": "*"}}`},
		},
		{
			"jest", []string{bin("jest")},
			"part%d.test.js", "const work = require('./work.js');\n", "test('case %d', () => { work(); });\n",
			"work.js", spin + "module.exports = work;\n", map[string]string{"package.json": `{"devDependencies": {"jest": "*"}}`},
		},
	}
}

// wrapper compares `winnow test -- CMD` to CMD alone.
func (b *bench) wrapper(dir string) error {
	tools, _ := filepath.Abs(filepath.Join(".cache", "tools"))
	if _, err := os.Stat(tools); err != nil {
		return errors.New("the pinned runners are not installed; run `make tools`")
	}
	fmt.Printf("\nthe wrapper around %d tests\n", wrappedFiles*wrappedPerFile)
	for i, c := range runnerCases(tools) {
		if err := b.wrap(filepath.Join(dir, fmt.Sprint(i)), c); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

func (b *bench) wrap(dir string, c runnerCase) error {
	files := map[string]string{".gitignore": "__pycache__\nnode_modules\n"}
	for file := range wrappedFiles {
		var source strings.Builder
		for test := range wrappedPerFile {
			fmt.Fprintf(&source, c.test, file*wrappedPerFile+test)
		}
		files[fmt.Sprintf(c.file, file)] = c.head + source.String()
	}
	if err := errors.Join(writeFiles(dir, files), writeFiles(dir, c.others)); err != nil {
		return err
	}
	run := func(argv ...string) func() error {
		return func() error {
			cmd := command(dir, argv...)
			cmd.Stderr = nil
			if out, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%w\n%s", err, out)
			}
			return nil
		}
	}
	bare, micros := run(c.argv...), 0
	for range 3 {
		if err := errors.Join(writeFiles(dir, map[string]string{c.workFile: fmt.Sprintf(c.work, micros)}), bare()); err != nil {
			return err
		}
		took, _, _, err := inTurns(1, bare, func() error { return nil })
		if err != nil {
			return err
		}
		micros = max(0, micros+int((wrappedSeconds-took)*1e6/(wrappedFiles*wrappedPerFile)))
	}
	if err := commitAll(dir); err != nil {
		return err
	}
	// This also builds the index, which only the first run in a project does.
	first := command(dir, append([]string{b.winnow, "test", "--json", "--"}, c.argv...)...)
	first.Stderr = nil
	out, err := first.Output()
	var result struct {
		RunID   string `json:"run_id"`
		Summary struct{ Passed int }
	}
	if err := errors.Join(err, json.Unmarshal(out, &result)); err != nil || result.RunID == "" || result.Summary.Passed != wrappedFiles*wrappedPerFile {
		return errors.Join(err, fmt.Errorf("%d passes were recorded", result.Summary.Passed))
	}
	theirs, ours, ratio, err := inTurns(3*b.runs, bare, run(append([]string{b.winnow, "test", "--"}, c.argv...)...))
	fmt.Printf("  %-8s %+.1f%% (%.2f s and %.2f s)\n", c.name, 100*(ratio-1), ours, theirs)
	return err
}
