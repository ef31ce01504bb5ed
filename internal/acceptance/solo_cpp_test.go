package acceptance

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"winnow/internal/testtools"
)

func init() { soloRunners["ctest"] = runOneOfCMake }

func useCMake(r *repo) {
	testtools.System(r.t, "cmake")
	testtools.System(r.t, "ctest")
}

// runOneOfCMake starts the program that is named after a file, with its framework's own filter.
func runOneOfCMake(r *repo, file, name string) output {
	useCMake(r)
	for _, argv := range [][]string{{"cmake", "-S", ".", "-B", "build"}, {"cmake", "--build", "build"}} {
		if out := r.run(".", argv...); out.exit != 0 {
			return out
		}
	}
	lists, err := os.ReadFile(filepath.Join(r.dir, "CMakeLists.txt"))
	check(r.t, err)
	argv, ran := []string{filepath.Join(r.dir, "build", strings.TrimSuffix(path.Base(file), path.Ext(file)))}, ""
	switch suite, test, _ := strings.Cut(name, "."); {
	case name == "":
	case strings.Contains(string(lists), "Catch2"):
		argv, ran = append(argv, strings.ReplaceAll(name, ",", `\,`)), "assertion"
	case strings.Contains(string(lists), "Boost"):
		argv, ran = append(argv, "--run_test="+name), "Running 1 test"
	default:
		argv, ran = append(argv, "--gtest_filter="+name+":*/"+name+"/*:"+suite+"/*."+test), "[ RUN "
	}
	out := r.run(".", argv...)
	if !strings.Contains(out.stdout, ran) {
		r.t.Errorf("%s has no test %s", file, name)
	}
	return out
}

func TestCTestRunsTheSelection(t *testing.T) {
	t.Parallel()
	// One has a test of ctest's for each of GoogleTest's, and the other one for them all.
	names := []string{"cpp-virtual-out-of-class", "cpp-operator-in-one-program"}
	if *verifyTraps {
		names = append(names, "cpp-catch-default-argument")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkSelectionRuns(t, name, useCMake)
		})
	}
}

func TestCTestRunsPlainPrograms(t *testing.T) {
	t.Parallel()
	tr := readTrap(t, filepath.Join("testdata", "traps", "c-static-of-one-name.txtar"))
	tr.before["CMakeLists.txt"] += "add_test(NAME script COMMAND ${CMAKE_COMMAND} -E true)\n"
	r := newRepo(t, tr.before)
	useCMake(r)
	r.write(tree{".gitignore": "out\n"})
	r.commit()
	r.succeed("cmake", "-S", ".", "-B", "out/build/my debug")

	// What winnow does not know runs too.
	tr.apply(r)
	out := r.run(".", "winnow", "test", "--affected", "--json")
	if got := gjson.Get(out.stdout, "summary"); out.exit == 0 || got.Get("failed").Int() != 1 || got.Get("passed").Int() != 1 {
		t.Fatalf("after the change: exit %d\n%s", out.exit, out)
	}
	if issue := gjson.Get(r.succeed("winnow", "issues", "--json"), "items.0"); !strings.HasPrefix(issue.Get("test").Str, "tests/test_tax.c") {
		t.Errorf("the issue is not the program's: %s", issue)
	}
	if _, err := os.Stat(filepath.Join(r.dir, "build")); err == nil {
		t.Error("made a build folder, though there is one")
	}

	// The programs of the last build must not stand in for those that do not compile.
	r.write(tree{"src/tax.c": tr.before["src/tax.c"], "src/fee.c": tr.before["src/fee.c"] + "int broken(void) { return missing; }\n"})
	line := r.succeed("winnow", "affected", "--print-cmd")
	for _, argv := range [][]string{{"winnow", "test", "--affected"}, {"sh", "-c", line}} {
		if out := r.run(".", argv...); out.exit == 0 || !strings.Contains(out.stderr, "missing") || strings.Contains(out.stdout, "Test project") {
			t.Errorf("%v after a broken build: exit %d\n%s", argv, out.exit, out)
		}
	}
}
