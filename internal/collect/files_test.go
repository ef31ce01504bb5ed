//go:build unix

package collect

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"winnow/internal/testtools"
)

const (
	passing = `<testsuite><testcase classname="com.Cart" name="adds"/></testsuite>`
	failing = `<testsuite><testcase classname="com.Cart" name="adds"><failure message="no"/></testcase></testsuite>`
)

func reportProject(t *testing.T) *project {
	return newProject(t, map[string]string{"pass": passing, "fail": failing, "put": `mkdir -p "$(dirname "$2")"; cp "$1" "$2"; exit ${3:-0}`})
}

func TestReportPlaces(t *testing.T) {
	p := reportProject(t)
	for _, path := range []string{"junit.xml", "a/b/junit-2.xml", "app/build/test-results/test/TEST-x.xml", "target/failsafe-reports/TEST-x.xml", ".gaffer/reports/x.xml"} {
		// The wrapper's own arguments must not name the file.
		p.env["TO"] = path
		p.run("sh", "-c", `sh put pass "$TO"`).want(0, "+adds")
	}
	for _, path := range []string{"node_modules/x/junit.xml", "tests/fixtures/junit.xml", "other.xml"} {
		p.env["TO"] = path
		p.run("sh", "-c", `sh put pass "$TO"`).want(0)
	}
	p.run("sh", "put", "pass", "named on the line.xml").want(0, "+adds")
	p.Patterns = []string{"other.*"}
	p.run("sh", "-c", `sh put pass "$TO"`).want(0, "+adds")
}

func TestStaleReports(t *testing.T) {
	p := reportProject(t)
	for range 10 {
		p.run("cp", "fail", "junit.xml").want(0, "-adds")
		p.run("true").want(0)
	}
	if err := os.Chtimes(filepath.Join(p.Root, "junit.xml"), time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	p.run("true").want(0)
	p.Reports = []string{"pass", "*.xml", "absent.xml"}
	p.run("true").want(0, "+adds").wantWarning("no report file at absent.xml")
}

func TestDamagedReports(t *testing.T) {
	p := reportProject(t)
	p.write("cut", failing[:60])
	p.write("other", "<html></html>")
	p.run("cp", "cut", "junit.xml").want(0).wantProblems("junit.xml").wantWarning("junit.xml")
	p.run("cp", "other", "junit.xml").want(0).wantProblems().wantWarning("junit.xml")
	p.run("cp", "other", "page.xml").wantWarning("")
	p.run("sh", "-c", "true 2> errors.out").wantProblems().wantWarning("")
}

func TestEachRunCountsOnce(t *testing.T) {
	p := reportProject(t).withPython()
	p.write("trx", `<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results><UnitTestResult testName="com.Cart.adds" outcome="Passed"/></Results></TestRun>`)
	if r := p.run("sh", "-c", "sh put trx TestResults/a.trx; cp pass junit.xml"); len(r.Report.Cases) != 1 || len(r.Files) != 2 {
		r.failf("cases %+v from %q", r.Report.Cases, r.Files)
	}
	p.run("sh", "-c", "cp pass junit-1.xml; cp pass junit-2.xml").want(0, "+adds", "+adds")
	// Another runner's test of the same name is another test.
	p.write("pytest.ini", "[pytest]\npython_functions = adds\n")
	p.write("test_a.py", "def adds(): pass\n")
	p.run("sh", "-c", "pytest --junitxml=junit-py.xml; cp fail junit.xml").want(0, "+adds", "-adds")
}

func TestCoverageFilesMerge(t *testing.T) {
	p := reportProject(t)
	p.write("a", "SF:a.js\nDA:1,1\nend_of_record\n")
	p.write("b", "mode: set\nm/b.go:1.1,2.2 1 0\n")
	r := p.run("sh", "-c", "sh put a web/coverage/lcov.info; cp b cover.out; echo > shot.png; cp pass junit.xml")
	if files := r.Report.Coverage.Files(func(path string) string { return path }); len(files) != 2 {
		t.Errorf("coverage is %+v", files)
	}
	if got := r.session.NewFiles(5); !slices.Equal(got, []string{"shot.png"}) {
		t.Errorf("new files are %q", got)
	}
}

func TestRetryWithReportFiles(t *testing.T) {
	p := reportProject(t)
	p.run("sh", "-c", "test -e junit.xml && sh put pass junit.xml || sh put fail junit.xml 1").want(1, "-adds").wantProblems().wantExcused(true).
		retry().want(0, "+adds*").wantFailure("adds", "", "no", "").wantWarning("all its tests run again")
	p.run("sh", "put", "fail", "junit.xml", "139").wantProblems("signal 11").wantExcused(false)
	// A failure stands until its test is seen to pass.
	p.run("sh", "-c", "test -e once || { touch once; sh put fail junit.xml 1; }").retry().want(1, "-adds")
}

func TestExcuseWithoutAHook(t *testing.T) {
	p := reportProject(t).withPython()
	p.write("test_a.py", "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): self.fail()\n    def test_b(self): self.fail()\n")
	p.write("Makefile", "test:\n\tsh put fail junit.xml 1\n\tcc absent.c\n")
	p.write("quick", "python -E -m pytest -qx\n")
	p.run("python", "-m", "unittest").wantExcused(true).wantWarning("")
	p.run("python", "-m", "unittest", "-f").wantExcused(false).wantWarning("-f may have stopped unittest early")
	p.run("sh", "-c", "./absent 2>/dev/null; sh quick").wantExcused(false).wantWarning("stopping after 1 failures")
	p.run("make", "-k").wantExcused(false).wantWarning("make may have other steps")
	p.run("sh", "-c", "cp fail junit.xml; exit 2").wantExcused(false).wantWarning("exit code 2")
	p.run("sh", "-c", "cp fail junit.xml; exit 1").wantExcused(true).wantWarning("")
}

func TestOutputIsTheLastResort(t *testing.T) {
	p := newProject(t, map[string]string{"test_a.py": pyFlaky})
	r := p.run(testtools.Python(t), "-E", "-m", "pytest").wantProblems()
	if sum := r.Report.Summary(); sum.Total != 3 || sum.Failed != 1 {
		r.failf("summary is %+v", sum)
	}
	if sum := r.retry().want(0, "+test_flaky*").Report.Summary(); sum.Total != 3 || sum.Passed != 3 {
		r.failf("summary is %+v", sum)
	}
}
