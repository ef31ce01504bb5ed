package runner

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"winnow/internal/lang/cpp"
	"winnow/internal/text/ascii"
)

// This file plans a run of ctest: configure, build, and then test. Which of ctest's tests
// hold a selection is known only once they are built.

// ctestReport is written in the build folder.
const ctestReport = "winnow-junit.xml"

func startsCTest(words []string) int { return indexProgram(words, "", "ctest") }

// A ctestPlan is for one build folder, whose path is absolute or relative to the job's.
type ctestPlan struct {
	*job
	build string
	// program holds the user's arguments.
	program []string
	// holdsTests remembers what cpp.HoldsTests has said.
	holdsTests map[string]bool
}

func planCTest(j *job) []Command {
	program := slices.Concat(j.custom(), j.Args)
	switch {
	case j.custom() == nil && !j.exists(j.dir, cpp.ListName):
		return []Command{planWithoutCMake(j)}
	case j.custom() == nil:
		program = append([]string{"ctest"}, program...)
	case startsCTest(program) != 0 || lastValue(program, "--preset") != "" && lastValue(program, "--test-dir") == "":
		c := j.command(program)
		c.notes = []string{"the command for " + folderName(j.dir) + " runs as it is: it must build the tests, and gets no selection"}
		return []Command{c}
	}
	p := &ctestPlan{job: j, build: lastValue(program, "--test-dir"), program: program, holdsTests: map[string]bool{}}
	if p.build == "" {
		p.build = j.buildFolder()
		p.program = slices.Insert(p.program, 1, "--test-dir", p.build)
	}
	build, configuration := []string{"cmake", "--build", p.build}, lastValue(program, "-C", "--build-config")
	cache := readCache(under(under(j.Root, j.dir), p.build))
	if configuration == "" && cache["CMAKE_CONFIGURATION_TYPES"] != "" {
		configuration, _, _ = strings.Cut(cache["CMAKE_CONFIGURATION_TYPES"], ";")
		p.program = append(p.program, "-C", configuration)
	}
	if configuration != "" {
		build = append(build, "--config", configuration)
	}
	// Configuring again finds the files that a glob has gained.
	configure := []string{"cmake", "-S", ".", "-B", p.build}
	if len(cache) > 0 {
		configure = []string{"cmake", p.build}
	}
	var filter []string
	if pattern := ctestPattern(slices.Sorted(maps.Keys(p.leftTitles()))); pattern != "" && p.mayFilter() && len(pattern) < roomAfter(program) {
		filter = []string{"-E", pattern}
	}
	c := j.command(p.program, []string{"--output-on-failure"}, filter)
	c.Before, c.missing, c.drive = [][]string{configure, build}, "install CMake 3.21 or later", p.run
	return []Command{c}
}

func planWithoutCMake(j *job) Command {
	argv := []string{"make", "test"}
	switch makefile := "\n" + j.read(j.dir, "Makefile"); {
	case j.exists(j.dir, "meson.build"):
		argv = []string{"meson", "test", "-C", "build"}
		if j.exists(j.dir, "builddir") {
			argv[3] = "builddir"
		}
	case j.exists(j.dir, "MODULE.bazel"), j.exists(j.dir, "WORKSPACE"):
		argv = []string{"bazel", "test", "//..."}
	case strings.Contains(makefile, "\ncheck:") && !strings.Contains(makefile, "\ntest:"):
		argv[1] = "check"
	}
	c := j.command(argv, j.Args)
	c.notes = []string{"there is no " + cpp.ListName + " in " + folderName(j.dir) + ", so all of its tests run; a [[project]] table can set another command"}
	return c
}

// lastValue returns the value of the last of some flags.
func lastValue(words []string, flags ...string) (value string) {
	for at, word := range words {
		if name, joined, ok := strings.Cut(word, "="); ok && slices.Contains(flags, name) {
			value = joined
		} else if slices.Contains(flags, word) && at+1 < len(words) {
			value = words[at+1]
		}
	}
	return value
}

// mayFilter reports whether the choice of tests by name is left to winnow.
func (p *ctestPlan) mayFilter() bool {
	return !p.all && !slices.ContainsFunc(p.program, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains([]string{"-R", "--tests-regex", "-E", "--exclude-regex", "-I", "--tests-information", "-U", "--union", "--rerun-failed", "--preset"}, name)
	})
}

func readCache(build string) map[string]string {
	data, _ := os.ReadFile(filepath.Join(build, "CMakeCache.txt"))
	values := map[string]string{}
	for line := range strings.Lines(string(data)) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && strings.HasPrefix(key, "CMAKE_") {
			name, _, _ := strings.Cut(key, ":")
			values[name] = value
		}
	}
	return values
}

// buildFolder returns the one with tests that was last configured for the job's folder, or else one to make.
func (j *job) buildFolder() string {
	source := under(j.Root, j.dir)
	best, latest := "", int64(0)
	var visit func(dir string, depth int)
	visit = func(dir string, depth int) {
		full := under(source, dir)
		if home := readCache(full)["CMAKE_HOME_DIRECTORY"]; home != "" {
			rank := int64(1)
			if info, err := os.Stat(filepath.Join(full, "CTestTestfile.cmake")); err == nil {
				rank = info.ModTime().UnixNano()
			}
			if realPath(filepath.FromSlash(home)) == realPath(source) && rank > latest {
				best, latest = dir, rank
			}
			return
		}
		entries, _ := os.ReadDir(full)
		for _, entry := range entries {
			inner := path.Join(dir, entry.Name())
			isLikely := ascii.ContainsAny(strings.ToLower(inner), "build", "out")
			if !entry.Type().IsRegular() && (dir == "." || isLikely && depth < 3) && under(source, inner) != source {
				visit(inner, depth+1)
			}
		}
	}
	if visit(".", 0); best == "" {
		visit("..", 2)
	}
	if entries, _ := os.ReadDir(under(source, "build")); best == "" && len(entries) > 0 {
		return "build/winnow"
	}
	return cmp.Or(best, "build")
}

func (p *ctestPlan) run(s *session, c Command) (int, error) {
	build := under(under(p.Root, p.dir), p.build)
	prepareBuild(build)
	for _, argv := range c.Before {
		step := p.command(argv)
		step.missing = c.missing
		if s.announce(step); p.getenv("CMAKE_BUILD_PARALLEL_LEVEL") == "" {
			step = withEnv(step, "CMAKE_BUILD_PARALLEL_LEVEL", strconv.Itoa(runtime.NumCPU()))
		}
		if code, err := s.runUnannounced(step); code != 0 || err != nil || s.stopped() {
			return code, err
		}
	}
	listing, _, _ := s.capture(p.command(p.program, []string{"--show-only=json-v1"}))
	tests := p.readTests(listing, build)
	test := p.command(p.program, []string{"--output-on-failure"})
	test.missing = c.missing
	googleFilter := ""
	if p.mayFilter() && len(tests) > 0 {
		kept, dropped := p.choose(tests)
		if len(kept) == 0 {
			s.warn("the build succeeded, but " + p.build + " has none of the selected tests; check the options with which it was configured")
			return 0, nil
		}
		test.Argv, googleFilter = append(test.Argv, ctestFilter(kept, dropped)...), p.googleFilter(kept)
	}
	if s.announce(test); googleFilter != "" {
		test = withEnv(test, "GTEST_FILTER", googleFilter)
	}
	// Without this, ctest passes where nothing was registered.
	test.Argv = slices.Insert(test.Argv, 1, "--no-tests=error")
	if lastValue(p.program, "--output-junit") != "" {
		return s.runUnannounced(test)
	}
	report := filepath.Join(build, ctestReport)
	_ = os.Remove(report)
	test.Argv = append(test.Argv, "--output-junit", report, "--test-output-size-passed", maxTestOutput, "--test-output-size-failed", maxTestOutput)
	defer p.restate(report, tests)
	return s.runUnannounced(test)
}

// maxTestOutput is in bytes. The results within a program are read from its output.
const maxTestOutput = "8000000"

func withEnv(c Command, name, value string) Command {
	if c.Env == nil {
		c.Env = map[string]string{}
	}
	c.Env[name] = value
	return c
}

// prepareBuild asks CMake to describe its targets. If that fails, every test runs.
func prepareBuild(build string) {
	entries, _ := os.ReadDir(build)
	query := filepath.Join(build, ".cmake", "api", "v1", "query", "client-winnow")
	_ = os.MkdirAll(query, 0o777)
	_ = os.WriteFile(filepath.Join(query, "codemodel-v2"), nil, 0o666)
	// What is built in a folder of winnow's making is no change to the project.
	if len(entries) == 0 {
		_ = os.WriteFile(filepath.Join(build, ".gitignore"), []byte("*\n"), 0o666)
	}
}

// isCTestRoot reports whether a file is the topmost list of a project that turns testing on.
func isCTestRoot(opts Options, dir, name string) bool {
	if name != cpp.ListName || opts.isLeftToCommand(dir) || cpp.IsOutside(dir) {
		return false
	}
	for above := range upward(path.Dir(dir)) {
		if dir != "." && opts.exists(above, name) {
			return false
		}
	}
	return ascii.ContainsAny(strings.ToLower(opts.read(dir, name)), "enable_testing", "include(ctest", "include (ctest")
}
