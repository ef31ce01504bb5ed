//go:build unix

package collect

import (
	"strings"
	"testing"
)

// goModule returns the files of a module with one test file in each package.
func goModule(packages map[string]string) map[string]string {
	files := map[string]string{"go.mod": "module m\n\ngo 1.22\n"}
	for name, source := range packages {
		files[name+"/x_test.go"] = "package " + name + `
import ("fmt"; "os"; "strings"; "testing"; "time")
var _, _ = time.Now, fmt.Print
func ran(name string) bool {
	before, _ := os.ReadFile(LOG)
	log, _ := os.OpenFile(LOG, os.O_APPEND|os.O_WRONLY, 0)
	log.WriteString(name + "\n")
	return strings.Contains(string(before), name)
}
` + source
	}
	return files
}

func TestGoOutputIsGosOwn(t *testing.T) {
	files := goModule(map[string]string{
		"a": `
func TestQuiet(t *testing.T) { t.Log("hidden\nlines"); fmt.Println("printed") }
func TestSkip(t *testing.T) { t.Skip("not now") }
func TestTree(t *testing.T) {
	t.Log("before")
	t.Run("ok", func(t *testing.T) { t.Log("hidden") })
	t.Run("a/b", func(t *testing.T) { t.Run("deep", func(t *testing.T) { t.Error("two\nlines") }) })
	t.Log(strings.Repeat("long ", 2000))
}
func TestUnended(t *testing.T) { fmt.Print("no line end") }
func Example() {
	fmt.Println(1)
	// Output: 2
}`,
		"b": `func TestB(t *testing.T) { t.Parallel(); fmt.Println("hidden") }`,
	})
	files["c/c.go"] = "package c\n"
	p := newProject(t, files)
	p.run("go", "test", "./...").
		want(1, "+TestQuiet", "~TestSkip", "-TestTree", "+TestTree/ok", "-TestTree/a/b", "-TestTree/a/b/deep", "+TestUnended", "-Example", "+TestB").
		wantFailure("TestTree/a/b/deep", "", "two", "x_test.go:").wantProblems().wantWhole(false, "m/a", "m/b", "m/c").wantExcused(true).wantWarning("")
	p.wantSameOutput("go", "test", "./...")
	p.wantSameOutput("sh", "-c", "go test -count 1 ./... -v")
	p.wantSameOutput("sh", "-c", "cd a && go vet . && go test")
	p.wantSameOutput("go", "test", "-C", "b")
	if r := p.run("go", "test", "-json", "-run", "B", "./b").want(0, "+TestB").wantWhole(true); !strings.HasPrefix(p.output.String(), `{"Time"`) {
		r.failf("want JSON")
	}
}

func TestGoBuildFailureStaysRed(t *testing.T) {
	p := newProject(t, goModule(map[string]string{"a": `func TestA(t *testing.T) { if !ran("a") { t.Fail() } }`, "b": "var x int = absent"}))
	p.run("go", "test", "./...").wantExcused(false).retry().want(1, "+TestA*").wantProblems("undefined: absent")
	p.wantSameOutput("go", "test", "./...")
	p.run("go", "test", "-count=x").want(2).wantProblems("invalid value")
}

func TestGoPanic(t *testing.T) {
	files := goModule(map[string]string{
		"a": `
func TestFirst(t *testing.T) { ran("first") }
func TestParallel(t *testing.T) { t.Parallel(); ran("parallel") }
func TestTable(t *testing.T) {
	t.Run("flaky", func(t *testing.T) { if !ran("flaky") { panic("boom") } })
	t.Run("next", func(t *testing.T) { ran("next") })
}
func TestSame(t *testing.T) { ran("a.same") }`,
		"b": `func TestSame(t *testing.T) { ran("b.same") }`,
	})
	start := func(t *testing.T) result {
		return newProject(t, files).run("go", "test", "-coverprofile", "c.out", "-count=1", "./...").
			want(1, "+TestFirst", "-TestTable", "-TestTable/flaky", "+TestSame").wantProblems().wantWhole(false, "m/b").wantRan("first", "flaky", "b.same")
	}
	t.Run("retry", func(t *testing.T) {
		start(t).retry().want(0, "+TestFirst", "+TestParallel", "+TestTable*", "+TestTable/flaky*", "+TestTable/next", "+TestSame", "+TestSame").
			wantRan("parallel", "flaky", "next", "a.same")
	})
	t.Run("excused", func(t *testing.T) { start(t).wantExcused(true, "parallel", "next", "a.same") })
}

func TestGoExitInATestIsAProblem(t *testing.T) {
	newProject(t, goModule(map[string]string{"a": `func TestA(t *testing.T) { if !ran("a") { os.Exit(3) } }`})).
		run("go", "test", "./a").want(1, "-TestA").retry().want(1, "+TestA*").wantProblems("m/a")
}

func TestGoFailFastAcrossPackages(t *testing.T) {
	newProject(t, goModule(map[string]string{"a": `func TestA(t *testing.T) { t.Fail() }`, "b": `func TestB(t *testing.T) { ran("b"); t.Fail() }`})).
		run("go", "test", "-failfast", "-p=1", "./...").want(1, "-TestA").wantExcused(false, "b").want(1, "-TestA", "-TestB")
}

func TestGoTestsSeeNoHooks(t *testing.T) {
	p := newProject(t, goModule(map[string]string{"a": `func TestEnv(t *testing.T) {
	if env := strings.Join(os.Environ(), "\n"); strings.Contains(env, "/winnow-") || !strings.Contains(env, "odd-name=1") { t.Error(env) }
}`}))
	p.env["odd-name"] = "1"
	p.run("env", "go", "test", "./a").want(0, "+TestEnv")
}

func TestGoArguments(t *testing.T) {
	for given, want := range map[string]string{
		"test ./a ./b -run X":             "test -json -skip=S P -run X",
		"test -tags x -v ./a -skip Y":     "test -json -skip=S -tags x P",
		"-C d test ./a -args b":           "-C d test -json -skip=S P -args b",
		"test -C d -ldflags -s ./a":       "test -C d -json -skip=S -ldflags -s P",
		"test -skip=Y ./a -update golden": "test -json -skip=S P -update golden",
	} {
		if got := strings.Join(parseGoCall(strings.Fields(given), "").args([]string{"P"}, []string{"-skip=S"}, "skip"), " "); got != want {
			t.Errorf("%s becomes %s; want %s", given, got, want)
		}
	}
}
