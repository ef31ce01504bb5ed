//go:build unix

package collect

import (
	"strings"
	"testing"

	"winnow/internal/errtext"
	"winnow/internal/runner"
	"winnow/internal/testtools"
)

const pyHeader = `import os, subprocess, sys, pytest
def ran(name):
    before = open(LOG).read().split()
    with open(LOG, "a") as log: log.write(name + "\n")
    return name in before
`

const pyFlaky = pyHeader + `
def test_first(): ran("first")
def test_flaky(): assert ran("flaky"), "not yet"
def test_last(): ran("last")
`

func pytestProject(t *testing.T, source string) *project {
	return newProject(t, map[string]string{"tests/test_a.py": source, "pytest.ini": ""}).withPython()
}

func (p *project) withPlugins() *project {
	p.env["PYTHONPATH"] = testtools.PytestPlugins(p)
	return p
}

func TestPytestResults(t *testing.T) {
	p := pytestProject(t, pyHeader+`
@pytest.fixture
def broken(): raise OSError("no disk")
@pytest.fixture
def messy():
    yield
    raise KeyError("left")
class TestC:
    @pytest.mark.parametrize("n", [1, 2])
    def test_n(self, n): assert n == 1
def test_setup(broken): pass
def test_teardown(messy): pass
def test_skip(): pytest.skip()
@pytest.mark.xfail
def test_known(): assert False
def test_sub(subtests):
    with subtests.test(): assert False
`)
	cases := []string{"+TestC::test_n[1]", "-TestC::test_n[2]", "-test_setup", "-test_teardown", "~test_skip", "~test_known", "-test_sub"}
	r := p.run("pytest", "--junitxml=out/x.xml").want(1, cases...).wantProblems().wantWhole(false, "tests/test_a.py").
		wantFailure("TestC::test_n[2]", "tests/test_a.py", "AssertionError: assert 2 == 1", "test_a.py:").
		wantFailure("test_setup", "tests/test_a.py", "OSError: no disk", "def broken").
		wantExcused(true).wantWarning("")
	if len(r.Files) != 1 || r.named("test_skip").Line != 18 {
		t.Errorf("files %q, case %+v", r.Files, r.named("test_skip"))
	}
	p.run("python", "-m", "pytest", "-k", "skip").want(0, "~test_skip").wantWhole(true)
	p.wantSameOutput("pytest", "-k", "TestC")
	p.withPlugins().run("pytest", "-n2").want(1, cases...).wantProblems().wantExcused(true)
}

func TestPytestSecondError(t *testing.T) {
	p := pytestProject(t, `import os, pytest
@pytest.fixture
def messy():
    yield
    if os.environ.get("LEAK"): raise KeyError("left")
def connect(): raise TimeoutError("it's no answer " + "from the host " * 20)
def test_a(messy): connect()
`)
	kind := func(argv ...string) string {
		c := p.run(argv...).want(1, "-test_a").named("test_a")
		return errtext.Kind(c.Message, c.Detail)
	}
	known := kind("pytest")
	p.env["LEAK"] = "1"
	for _, argv := range [][]string{{"pytest"}, {"python", "-E", "-m", "pytest"}} {
		if got := kind(argv...); got == known || !strings.HasPrefix(got, "TimeoutError") || !strings.Contains(got, "KeyError") {
			t.Errorf("%q gives the kind %q", argv, got)
		}
	}
	for _, style := range []string{"--tb=no", "--tb=line"} {
		p.run("pytest", style).wantFailure("test_a", "tests/test_a.py", "TimeoutError", "test_a.py:6: in connect").
			wantFailure("test_a", "tests/test_a.py", "TimeoutError", "test_a.py:5: in messy")
	}
}

func TestPytestProblems(t *testing.T) {
	p := pytestProject(t, "import absent\n")
	p.run("pytest", "--junitxml=junit.xml").want(2).wantProblems("ModuleNotFoundError")
	p.write("tests/test_a.py", pyFlaky+"def test_exit(): os._exit(0)\n")
	p.run("pytest").want(0, "+test_first", "-test_flaky", "+test_last", "-test_exit").wantProblems("crashed")
	p.write("tests/test_a.py", pyFlaky+"def test_kill():\n    if not ran('kill'): os.kill(os.getpid(), 9)\n")
	p.run("pytest", "-k", "kill").want(137, "-test_kill").retry().want(137, "+test_kill*").wantProblems("crashed")
}

func TestPytestLeavesNoTrace(t *testing.T) {
	p := pytestProject(t, pyHeader+`
def test_outer():
    assert not [v for v in os.environ.values() if "winnow-" in v]
    assert not [v for v in sys.path if "winnow-" in v]
    assert subprocess.call([sys.executable, "-m", "pytest", "inner.py"]) == 1
    assert subprocess.call(["go", "test", "./a"]) == 1
`)
	p.write("inner.py", "def test_inner(): assert False\n")
	for name, content := range goModule(map[string]string{"a": "func TestInner(t *testing.T) { t.Fail() }"}) {
		p.write(name, content)
	}
	p.run("pytest").want(0, "+test_outer")
}

func TestPythonPathOfScriptsStillHolds(t *testing.T) {
	p := pytestProject(t, "import lib\ndef test_a(): pass\n")
	p.write("src/lib.py", "")
	for _, line := range []string{"export PYTHONPATH ?= src", "export PYTHONPATH := src", "export PYTHONPATH := $(PYTHONPATH):src"} {
		p.write("Makefile", line+"\ntest:\n\tpytest -v\n")
		p.run("make", "test").want(0, "+test_a")
	}
}

func TestPytestRetry(t *testing.T) {
	p := pytestProject(t, pyFlaky)
	p.run("pytest", "-x").want(1, "+test_first", "-test_flaky").wantRan("first", "flaky").wantWhole(false).
		retry().want(0, "+test_first", "+test_flaky*", "+test_last").wantRan("flaky", "last").wantWhole(false).
		wantFailure("test_flaky", "tests/test_a.py", "AssertionError: not yet", "").wantWarning("")
	p.write("tests/test_a.py", pyFlaky+"def test_bad(): ran('bad'); assert False\n")
	r := p.run("pytest").retry()
	r.skipLog()
	r.retry().want(1, "+test_first", "+test_flaky", "+test_last", "-test_bad**").wantRan("bad")
}

func TestPytestPlugins(t *testing.T) {
	cases := []string{"+test_first", "+test_flaky*", "+test_last"}
	t.Run("xdist", func(t *testing.T) {
		pytestProject(t, pyFlaky).withPlugins().run("pytest", "-n2", "--cov=tests").wantRan("first", "flaky", "last").
			retry().want(0, cases...).wantRan("flaky")
	})
	t.Run("reruns", func(t *testing.T) {
		pytestProject(t, pyFlaky).withPlugins().run("pytest", "--reruns=2").want(0, cases...).
			wantFailure("test_flaky", "tests/test_a.py", "AssertionError: not yet", "")
	})
	t.Run("threshold met", func(t *testing.T) {
		p := pytestProject(t, pyFlaky).withPlugins()
		r := p.run("pytest", "--cov=tests", "--cov-fail-under=100", "--cov-report=xml")
		written := p.read("coverage.xml")
		if r = r.retry().want(0, cases...); r.Report.Coverage == nil || p.read("coverage.xml") != written {
			t.Error("the first attempt's coverage is lost")
		}
	})
	t.Run("threshold missed", func(t *testing.T) {
		pytestProject(t, pyFlaky+"def unused():\n    pass\n").withPlugins().run("pytest", "--cov=tests", "--cov-fail-under=100").
			wantExcused(false).retry().want(1, cases...).wantProblems("threshold")
	})
}

func TestStepsOfMake(t *testing.T) {
	files := goModule(map[string]string{"a": `func TestGo(t *testing.T) { ran("go") }`})
	files["test_a.py"] = pyFlaky
	files["test_b.py"] = pyHeader + "def test_b(): ran('b' + os.environ['N'])\n"
	files["Makefile"] = "test:\n\tN=1 pytest test_b.py\n\tpytest --junitxml=junit.xml test_a.py\n\tN=2 pytest test_b.py\n\tgo test -count=1 ./...\n\ttest ! -e lint-fails\n"
	start := func(t *testing.T) result {
		return newProject(t, files).withPython().run("make", "test").
			want(2, "+test_b", "+test_first", "-test_flaky", "+test_last").wantRan("b1", "first", "flaky", "last").wantProblems()
	}
	t.Run("retry", func(t *testing.T) {
		start(t).retry().want(0, "+test_b", "+test_first", "+test_flaky*", "+test_last", "+TestGo").wantRan("flaky", "b2", "go")
	})
	t.Run("excused", func(t *testing.T) {
		r := start(t).wantExcused(true, "b2", "go").wantWarning("those run now").want(2, "+test_b", "+test_first", "-test_flaky", "+test_last", "+TestGo")
		if !strings.Contains(r.read("junit.xml"), "test_flaky") {
			t.Error("the user's report is lost")
		}
	})
	t.Run("hidden failure", func(t *testing.T) {
		r := start(t)
		r.write("lint-fails", "")
		r.wantExcused(false, "b2", "go").wantProblems("make exited with code 2").wantWarning("fails even without")
	})
}

func TestPytestEarlyStopHidesAFailure(t *testing.T) {
	pytestProject(t, pyFlaky+"def test_bad(): assert False\n").run("pytest", "-x").
		wantExcused(false, "last").want(1, "+test_first", "-test_flaky", "+test_last", "-test_bad")
}

func TestPlannedPytestFallsBackToFiles(t *testing.T) {
	p := pytestProject(t, pyFlaky)
	testtools.LinkVenv(t, p.Root)
	group := runner.Group{Runner: "pytest", Dir: ".", Files: []runner.File{{Path: "tests/test_a.py", Tests: []string{"test_absent"}}}}
	p.runAll(runner.Plan([]runner.Group{group}, runner.Options{Root: p.Root})...).
		want(1, "+test_first", "-test_flaky", "+test_last").wantProblems().wantRan("first", "flaky", "last").
		retry().want(0, "+test_first", "+test_flaky*", "+test_last").wantRan("flaky")
}
