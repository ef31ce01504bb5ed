//go:build unix

package collect

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"winnow/internal/footprint"
	"winnow/internal/testtools"
)

// learningGo returns a module that is recorded. A line of its code that ends in
// "//@NAME" is the place NAME.
func learningGo(t *testing.T, tests map[string]string, files map[string]string) *project {
	all := goModule(tests)
	for name, content := range files {
		all[name] = content
	}
	p := newProject(t, all)
	p.Learn = p.Root
	return p
}

// goDeeds returns the named places, files and children of some works.
func (r result) goDeeds(trace *footprint.Trace, works []int) (deeds []string) {
	rel := func(path string) string { return testtools.Must(filepath.Rel(r.Root, path)) }
	for _, at := range works {
		w := trace.Works[at]
		for _, place := range w.Ran {
			lines := strings.Split(r.read(rel(trace.Files[trace.Places[place][0]])), "\n")
			if _, name, ok := strings.Cut(lines[trace.Places[place][1]-1], "//@"); ok {
				deeds = append(deeds, strings.TrimSpace(name))
			}
		}
		for _, file := range w.Read {
			if filepath.Ext(file) == ".txt" {
				deeds = append(deeds, "<"+rel(file))
			}
		}
		for _, dir := range w.Listed {
			deeds = append(deeds, rel(dir)+"/")
		}
		for _, words := range w.Started {
			deeds = append(deeds, "$"+strings.Join(words[min(1, len(words)):], ","))
		}
	}
	return deeds
}

// wantGoFootprints checks every test of the traces. A shared deed starts with "?",
// and a test that did not pass has just "-".
func (r result) wantGoFootprints(want map[string]string) result {
	r.Helper()
	got := map[string]string{}
	for _, trace := range r.session.Traces {
		for _, test := range trace.Tests {
			deeds := r.goDeeds(trace, test.Works)
			for _, deed := range r.goDeeds(trace, test.Shared) {
				deeds = append(deeds, "?"+deed)
			}
			if got[test.Name] = strings.Join(slices.Compact(slices.Sorted(slices.Values(deeds))), " "); !test.Passed {
				got[test.Name] = "-"
			}
		}
	}
	for name, deeds := range want {
		want[name] = strings.Join(slices.Sorted(strings.FieldsSeq(deeds)), " ")
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		r.failf("footprints are\n%q\nwant\n%q", got, want)
	}
	return r
}

func (r result) wantGoWarning(part string) result {
	r.Helper()
	for _, trace := range r.session.Traces {
		r.warnings = append(r.warnings, trace.Warnings...)
	}
	return r.wantWarning(part)
}

func TestGoFootprintsHoldAllThatATestNeeds(t *testing.T) {
	p := learningGo(t, nil, map[string]string{
		"lib/lib.go": `package lib
import ("os"; "sync")
func init() { os.ReadFile("early.txt") } //@init
func Before() {} //@before
func After() {} //@after
func load() int { return 1 } //@load
var Cached = sync.OnceValue(load)
func Work(done chan bool) { close(done) } //@work
func Same[T any](v T) T { return v } //@generic
func Unused() {} //@unused
`,
		"a/data/one.txt": "", "a/testdata/fuzz/FuzzSeeds/one": "go test fuzz v1\nint(2)\n",
		"a/a_test.go": `package a
import ("fmt"; "os"; "os/exec"; "strings"; "syscall"; "testing"; "m/lib")
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "child" { lib.Unused(); os.Exit(0) }
	lib.Before(); code := m.Run(); lib.After(); os.Exit(code)
}
func TestFill(t *testing.T) { lib.Cached() }
func TestHit(t *testing.T) { lib.Cached() }
func TestGoroutine(t *testing.T) { t.Parallel(); done := make(chan bool); go lib.Work(done); <-done }
func TestFiles(t *testing.T) { os.ReadDir("data"); os.Stat("absent.txt"); os.Chdir("data"); os.ReadFile("one.txt"); os.Chdir("..") }
func TestChildren(t *testing.T) {
	exec.Command("echo", "a", "b").Run()
	syscall.ForkExec("/bin/sh", []string{"sh", "-c", ":"}, nil)
	if err := exec.Command(os.Args[0], "child").Run(); err != nil { t.Error(err) }
}
func TestNoTrace(t *testing.T) { if env := strings.Join(os.Environ(), "\n"); strings.Contains(env, "WINNOW_PROBE") { t.Error(env) } }
func TestSkipsPart(t *testing.T) { t.Run("a", func(t *testing.T) { t.Skip() }) }
func FuzzSeeds(f *testing.F) { f.Fuzz(func(t *testing.T, n int) { lib.Same(n) }) }
func Example() { //@example
	fmt.Println(1)
	// Output: 1
}
`})
	const all = "init before after <a/early.txt "
	for _, flag := range []string{"-vet=off", "-race"} {
		r := p.run("go", "test", flag, "./...").wantGoWarning("").wantGoFootprints(map[string]string{
			"TestFill": all + "load", "TestHit": all + "load", "TestGoroutine": all + "work", "TestFiles": all + "a/data/ <a/absent.txt <a/data/one.txt",
			"TestChildren": all + "$ $a,b $-c,:", "TestNoTrace": all, "TestSkipsPart": "-", "FuzzSeeds": all + "generic a/testdata/fuzz/FuzzSeeds/", "Example": all + "example",
		})
		if trace := r.session.Traces[0]; r.ExitCode != 0 || trace.Runner != "go" || !strings.HasPrefix(trace.Interpreter, "go 1.") || trace.Tests[0].Class != "m/a" {
			r.failf("exit %d, trace %+v", r.ExitCode, trace)
		}
	}
}

func TestGoRecordingRunsEachTestOnceAndPrintsTheSame(t *testing.T) {
	p := learningGo(t, map[string]string{"a": `
func TestMain(m *testing.M) { fmt.Println("up"); m.Run(); fmt.Println("down") }
func TestA(t *testing.T) { ran("a"); t.Log("logged"); t.Run("sub", func(t *testing.T) { fmt.Println("PASS") }) }
func TestSkip(t *testing.T) { t.Skip("not now") }
func TestB(t *testing.T) { ran("b") }`,
		"fails": `func TestOK(t *testing.T) {}; func TestBad(t *testing.T) { t.Error("bad") }; func TestNext(t *testing.T) {}`,
		"stuck": `func TestA(t *testing.T) { var x int = "" }`,
	}, map[string]string{"none/none.go": "package none\n"})
	for range 2 {
		p.run("go", "test", "./a").want(0, "+TestA", "+TestA/sub", "~TestSkip", "+TestB").wantRan("a", "b")
	}
	r := p.run("go", "test", "-count=2", "-cpu=1,2", "-run=B", "./a").want(0, "+TestB", "+TestB", "+TestB", "+TestB")
	testtools.Equal(t, "cases in the trace", len(r.session.Traces[0].Tests), 4)
	p.run("go", "test", "./fails").wantGoFootprints(map[string]string{"TestOK": "", "TestBad": "-", "TestNext": ""}).wantGoWarning("")
	for _, command := range []string{"go test -count=1 ./a ./fails ./none", "go test ./stuck; go test -count=1 -v ./fails", "go test -count=1 -v ./a ./fails", "cd a && go test", "go test -v -failfast ./fails", "go test -count=1 -v -shuffle=3 ./a"} {
		p.wantSameOutput("sh", "-c", command)
	}
}

func TestGoTestsThatDependOnOneAnother(t *testing.T) {
	p := learningGo(t, map[string]string{
		"needs": `var set bool
func TestSets(t *testing.T) { set = true }
func TestNeeds(t *testing.T) { if !set { t.Fail() } }`,
		"harms": `var set bool
func TestHarms(t *testing.T) { set = true }
func TestHarmed(t *testing.T) { if set { t.Fail() } }
func TestApart(t *testing.T) {}`,
		"leaks": `func TestLeaks(t *testing.T) { os.Setenv("LEAKED", "1") }
func TestLeakedOn(t *testing.T) { if os.Getenv("LEAKED") != "" { t.Fail() } }`,
		"either": `var state = map[string]*[]int{"k": {}}
var dir string
func TestMain(m *testing.M) { dir = fmt.Sprint(os.Getpid()); m.Run() }
func give() int { return 1 } //@give
func take() {} //@take
func other() {} //@other
func TestGives(t *testing.T) { ran("gives"); *state["k"] = append(*state["k"], give()) }
func TestTakes(t *testing.T) { for range *state["k"] { take() } }
func TestTakesLater(t *testing.T) { t.Parallel(); for range *state["k"] { take() } }
func TestDrifts(t *testing.T) { _ = dir; other() }
func TestDriftsToo(t *testing.T) { _ = dir }
func TestApart(t *testing.T) { ran("apart"); state := 1; _ = state }`,
	}, nil)
	p.run("go", "test", "./needs").want(0, "+TestSets", "+TestNeeds").
		wantGoFootprints(map[string]string{"TestSets": "", "TestNeeds": "-"}).wantGoWarning("TestNeeds of m/needs has no footprint")
	p.run("go", "test", "./harms", "./leaks").want(1, "+TestHarms", "-TestHarmed", "+TestApart", "+TestLeaks", "-TestLeakedOn")
	p.run("go", "test", "./either").wantRan("gives", "gives", "apart").wantGoFootprints(map[string]string{
		"TestGives": "give", "TestTakes": "take ?give", "TestTakesLater": "?take ?give", "TestDrifts": "other", "TestDriftsToo": "", "TestApart": "",
	})
}

func TestGoRecordingKeepsTheUsersFlags(t *testing.T) {
	p := learningGo(t, nil, map[string]string{
		"a/a.go":      "package a\nfunc One() {} //@one\nfunc Two() { println() } //@two\nfunc Never() { println() }\nfunc init() { One() }\n",
		"a/tagged.go": "//go:build slow\n\npackage a\nfunc init() {} //@tagged\n",
		"a/a_test.go": `package a
import ("flag"; "testing")
var timeout = flag.String("timeout", "", "")
func TestA(t *testing.T) { t.Run("x", func(*testing.T) {}); t.Run("y", func(*testing.T) { Two() }) }
func TestB(t *testing.T) { if *timeout != "" { Two() } }
`, "via.sh": "echo via >>LOG\nexec \"$@\"\n"})
	learn := func(flags ...string) result { return p.run(append([]string{"go", "test", "./a"}, flags...)...) }
	both := func() map[string]string { return map[string]string{"TestA": "one two", "TestB": "one"} }
	learn("-run=A/x|B").want(0, "+TestA", "+TestA/x", "+TestB").wantGoFootprints(map[string]string{"TestA": "-", "TestB": "one"})
	learn("-skip", "A/y").want(0, "+TestA", "+TestA/x", "+TestB").wantGoFootprints(map[string]string{"TestA": "-", "TestB": "one"})
	learn("-skip=(A|/)", "-tags=slow").want(0, "+TestB").wantGoFootprints(map[string]string{"TestB": "one tagged"})
	learn("-run=B", "-args", "-timeout", "soon").want(0, "+TestB").wantGoFootprints(map[string]string{"TestB": "one two"})
	learn("-json", "-v").want(0, "+TestA", "+TestA/x", "+TestA/y", "+TestB").wantGoFootprints(both())
	if r := learn("-exec", "sh ../via.sh").wantGoFootprints(both()); len(r.skipLog()) == 0 {
		r.failf("-exec was not used")
	}
	learn("-toolexec=env").want(0, "+TestA", "+TestA/x", "+TestA/y", "+TestB").wantGoFootprints(nil).wantGoWarning("needs -toolexec")
	learn("-exec=env -i").want(0, "+TestA", "+TestA/x", "+TestA/y", "+TestB").wantGoFootprints(nil).wantGoWarning("passes its variables on")

	cover := []string{"-covermode=count", "-coverpkg=./...", "-coverprofile=c.out"}
	learn(cover...).wantGoFootprints(both())
	recorded := p.read("c.out")
	p.wantSameOutput("go", "test", "-count=1", "-cover", "./a")
	p.Learn = ""
	learn(cover...)
	testtools.Equal(t, "the profile", recorded, p.read("c.out"))
}

func TestGoRecordingOfOddFiles(t *testing.T) {
	p := learningGo(t, nil, map[string]string{
		"go.work": "go 1.22\nuse .\nuse ./other\n", "other/go.mod": "module other\ngo 1.12\n",
		"other/other.go": "\ufeffpackage other\r\nconst true = false\r\nfunc F() {} //@other\r\n",
		"a/yacc.go":      "package a\n//line grammar.y:100\nfunc Parse() {} //@parse\n",
		"a/asm.go":       "package a\nfunc inAssembly()\nfunc Beside() {} //@beside\n", "a/empty.s": "",
		"a/never.go": "//go:build never\n\npackage a\n",
		"c/c.go":     "package c\n\n// static int one(void *p) { return 1; }\nimport \"C\"\n\nfunc One() int { //@cgo\n\treturn int(C.one(nil))\n}\nfunc Two() {} //@two\n",
		"a/a_test.go": `package a
import (_ "embed"; "os"; "path"; "runtime"; "testing"; "m/c"; "other")
//go:embed yacc.go
var text string
func TestA(t *testing.T) {
	Parse(); Beside(); other.F(); c.One()
	_, file, line, _ := runtime.Caller(0)
	if data, _ := os.ReadFile(path.Dir(file) + "/yacc.go"); string(data) != text || line != 7 { t.Error(file, line, text) }
}
`})
	for _, flag := range []string{"-count=1", "-coverpkg=./c"} {
		r := p.run("go", "test", "-vet=off", flag, "./a").want(0, "+TestA").wantGoFootprints(map[string]string{"TestA": "parse other cgo"})
		files := strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(r.session.Traces[0].Files)), " "), p.Root+"/", "")
		testtools.Equal(t, "files", files, "a/a_test.go a/yacc.go c/c.go other/other.go")
	}
}

func TestGoRecordingOfTestsThatDoNotEnd(t *testing.T) {
	p := learningGo(t, map[string]string{
		"panics": `func TestFirst(t *testing.T) {}; func TestPanics(t *testing.T) { panic(1) }; func TestLast(t *testing.T) {}`,
		"exits":  `func TestExits(t *testing.T) { os.Exit(0) }`,
		"hangs":  `func TestHangs(t *testing.T) { ran("hangs"); time.Sleep(time.Hour) }; func TestLast(t *testing.T) { ran("last") }`,
		"twice":  `func TestMain(m *testing.M) { m.Run(); m.Run() }; func TestA(t *testing.T) {}`,
	}, nil)
	p.run("go", "test", "./panics", "./exits").want(1, "+TestFirst", "-TestPanics", "-TestExits").
		wantGoFootprints(map[string]string{"TestFirst": "-", "TestPanics": "-", "TestLast": "-", "TestExits": "-"})
	p.run("go", "test", "./twice").want(0, "+TestA", "+TestA").wantGoFootprints(nil).wantGoWarning("call m.Run once")
	if r := p.run("go", "test", "-timeout=1s", "./hangs").want(1, "-TestHangs").wantGoWarning("-timeout"); !strings.Contains(p.output.String(), "test timed out after 1s") {
		r.failf("want go's own report of the timeout")
	}
}

func TestGoRecordingStopsAtASignal(t *testing.T) {
	p := learningGo(t, map[string]string{"a": `
func TestFirst(t *testing.T) {}
func TestWaits(t *testing.T) { ran(fmt.Sprint("parent", os.Getppid())); time.Sleep(time.Hour) }
func TestLast(t *testing.T) { ran("last") }`}, nil)
	go func() {
		for t.Context().Err() == nil {
			if found := regexp.MustCompile(`parent(\d+)\n`).FindStringSubmatch(p.read("ran.log")); found != nil {
				_ = syscall.Kill(testtools.Must(strconv.Atoi(found[1])), syscall.SIGTERM)
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
	r := p.run("go", "test", "./a").want(1, "+TestFirst", "-TestWaits").wantGoFootprints(nil)
	testtools.Equal(t, "tests begun", len(r.skipLog()), 1)
}
