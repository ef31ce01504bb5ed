//go:build unix

package collect

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"winnow/internal/runner"
	"winnow/internal/testtools"
)

// wrap is the least "winnow test", for tests that need it in a process of its own.
// It adds the number of cases to wrapped.log.
func wrap(argv []string) int {
	dir, _ := os.Getwd()
	s := New([]runner.Command{{Dir: ".", Argv: argv}}, Options{Project: dir, RunOptions: runner.RunOptions{
		Root: dir, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Warn: func(message string) { fmt.Fprintln(os.Stderr, message) },
	}})
	defer s.Close()
	o := s.Run(context.Background())
	if err := os.WriteFile("wrapped.log", fmt.Appendf(nil, "%d cases, interrupted %v", len(o.Report.Cases), o.Interrupted), 0o666); err != nil {
		return 99
	}
	return o.ExitCode
}

func (p *project) wrapped(argv ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		p.Fatal(err)
	}
	cmd := exec.Command(self, append([]string{"wrap"}, argv...)...)
	cmd.Dir = p.Root
	return cmd
}

var times = regexp.MustCompile(`\d+(\.\d+)? ?m?s\b|\(cached\)|\d\d:\d\d:\d\d|0x[0-9a-f]+|goroutine \d+|duration_ms:? [\d.]+| \(\d+ ?ms\)`)

// wantSameOutput runs a command with and without hooks.
func (p *project) wantSameOutput(argv ...string) {
	p.Helper()
	p.output.Reset()
	p.write("ran.log", "")
	code, err := runner.Run(p.Context(), []runner.Command{p.command(argv...)}, p.RunOptions)
	if err != nil {
		p.Fatal(err)
	}
	want := times.ReplaceAllString(p.output.String(), "")
	p.write("ran.log", "")
	r := p.run(argv...)
	if got := times.ReplaceAllString(p.output.String(), ""); got != want || r.ExitCode != code || len(r.Report.Cases) == 0 {
		p.Errorf("%q gives %d cases, exit %d and\n%s\nwant exit %d and\n%s", argv, len(r.Report.Cases), r.ExitCode, got, code, want)
	}
}

func TestStreamsPassThroughInOrder(t *testing.T) {
	p := newProject(t, nil)
	cmd := p.wrapped("sh", "-c", `cat; for i in 1 2 3; do echo out; echo err >&2; done; exit 7`)
	cmd.Stdin = strings.NewReader("in\n")
	out, _ := cmd.CombinedOutput()
	if want := "in\n" + strings.Repeat("out\nerr\n", 3); string(out) != want || cmd.ProcessState.ExitCode() != 7 {
		t.Errorf("%v, output %q", cmd.ProcessState, out)
	}
}

func TestTerminalStaysOne(t *testing.T) {
	cmd := newProject(t, nil).wrapped("sh", "-c", "test -t 0 && test -t 1 && test -t 2")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Skip(err)
	}
	defer terminal.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestClosedPipeReachesTheCommand(t *testing.T) {
	p := newProject(t, nil)
	cmd := p.wrapped("yes")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = out.Read(make([]byte, 2))
	_ = out.Close()
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 128+int(syscall.SIGPIPE) || p.read("wrapped.log") == "" {
		t.Errorf("%v; log %q", cmd.ProcessState, p.read("wrapped.log"))
	}
}

func TestSlowReaderGetsAllOutput(t *testing.T) {
	cmd := newProject(t, nil).wrapped("head", "-c", "190000", "/dev/zero")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	time.Sleep(20 * lingerDelay)
	n, _ := io.Copy(io.Discard, out)
	if err := cmd.Wait(); err != nil || n != 190000 {
		t.Errorf("got %d bytes, %v", n, err)
	}
}

func TestBackgroundProcessOutlivesTheRun(t *testing.T) {
	p := newProject(t, nil)
	// The process goes on only once winnow has its results.
	out, err := p.wrapped("sh", "-c", `(until test -e wrapped.log; do sleep 0.02; done; sleep 0.1; echo late) & echo early`).Output()
	if err != nil || string(out) != "early\nlate\n" {
		t.Errorf("output %q, %v", out, err)
	}
}

func TestSignalReachesGoTests(t *testing.T) {
	p := newProject(t, goModule(map[string]string{"a": `func TestWait(t *testing.T) { println("waiting"); select { case <-time.After(time.Minute): } }`}))
	cmd := p.wrapped("go", "test", "-v", "./a")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if lines.Text() == "waiting" {
			_ = cmd.Process.Signal(syscall.SIGTERM)
		}
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 128+int(syscall.SIGTERM) || !strings.HasSuffix(p.read("wrapped.log"), "true") {
		t.Errorf("%v; log %q", cmd.ProcessState, p.read("wrapped.log"))
	}
}

func TestNestedWinnowGetsItsOwnResults(t *testing.T) {
	p := newProject(t, goModule(map[string]string{"a": `func TestA(t *testing.T) {}`})).withPython()
	p.write("test_a.py", "def test_a(): pass\n")
	r := p.run(p.wrapped("sh", "-c", "go test ./... && pytest").Args...)
	if got := p.read("wrapped.log"); r.ExitCode != 0 || !strings.HasPrefix(got, "2 cases") {
		r.failf("the inner run has %q", got)
	}
}

func TestNodeStartsAfterTheSessionIsGone(t *testing.T) {
	p := newProject(t, nil).withNode()
	p.run("sh", "-c", "export -p > env.sh").want(0).session.Close()
	cmd := exec.Command("sh", "-c", `. ./env.sh; test -n "$NODE_OPTIONS" && node -e ""`)
	cmd.Dir = p.Root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestFailuresWithoutTests(t *testing.T) {
	p := newProject(t, nil)
	p.run("sh", "-c", "echo no such target; exit 3").want(3).wantProblems("no such target").wantExcused(false)
	p.run("sh", "-c", "kill -9 $$").want(137).wantProblems("signal 9")
	p.run("no-such-program").want(1).wantProblems("not on PATH").wantWarning("not on PATH")
	p.run("true").want(0).wantProblems()
	p.runAll().want(0)
}

func TestTemporaryFolderWithSpaces(t *testing.T) {
	p := newProject(t, goModule(map[string]string{"a": `func TestA(t *testing.T) {}`}))
	p.write("test_a.py", "def test_a(): pass\n")
	p.write("a.test.js", `require("node:test")("a", () => {});`)
	p.write("it's temporary/keep", "")
	cmd := p.wrapped("sh", "-c", `go test ./a && "$0" -m pytest -q && node --test`, testtools.Python(t))
	cmd.Env = append(cmd.Environ(), "TMPDIR="+filepath.Join(p.Root, "it's temporary"))
	if out, err := cmd.CombinedOutput(); err != nil || !strings.HasPrefix(p.read("wrapped.log"), "3 cases") {
		t.Errorf("%v, %s\n%s", err, p.read("wrapped.log"), out)
	}
}

func TestRunsWithoutATemporaryFolder(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", filepath.Join(dir, "absent"))
	var warning string
	s := New([]runner.Command{{Argv: []string{"sh", "-c", "exit 0"}}}, Options{Project: dir, RunOptions: runner.RunOptions{
		Root: dir, Warn: func(message string) { warning = message },
	}})
	defer s.Close()
	if o := s.Run(t.Context()); o.ExitCode != 0 || !strings.Contains(warning, "TMPDIR") {
		t.Errorf("exit %d, warning %q", o.ExitCode, warning)
	}
}
