//go:build unix

package runner

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
)

func script(text string, args ...string) Command {
	return Command{Dir: ".", Argv: append([]string{"sh", "-c", text, "sh"}, args...)}
}

func TestAllCommandsRunAndTheFirstFailureCounts(t *testing.T) {
	p := newProject(t, nil)
	commands := []Command{script("echo a >>ran.log"), script("echo b >>ran.log; exit 7"), script("echo c >>ran.log; exit 9"), script("echo d >>ran.log")}
	p.runCommands(commands...).want(7, "a", "b", "c", "d")
	p.runShell(commands...).want(7, "a", "b", "c", "d")
	p.runShell(commands[0], commands[3]).want(0, "a", "d")
	p.runCommands(script("kill -KILL $$"), commands[0]).want(137, "a")
}

func TestTextStaysText(t *testing.T) {
	const text = "$(echo x) `y` 'a' \"b\" \\ * ; ~ #\n!"
	p := newProject(t, map[string]string{"-d $x/tools dir/a=b": "#!/bin/sh\nprintf '%s|' \"$V\" \"$@\" \"${PWD##*/}\""})
	for _, env := range []map[string]string{{"V": text}, {"V": text, "PATH": "/bin"}} {
		c := Command{Dir: "-d $x", Argv: []string{"a=b", text, ""}, Env: env, Path: []string{"tools dir"}}
		for _, r := range []result{p.runCommands(c), p.runShell(c)} {
			if want := text + "|" + text + "||-d $x|"; r.want(0).output != want {
				t.Errorf("the program got %q; want %q", r.output, want)
			}
		}
	}
	odd := Command{Argv: []string{"printenv", "a.b c"}, Env: map[string]string{"a.b c": text}}
	if got := p.runShell(odd).want(0).output; got != text+"\n" {
		t.Errorf("the variable is %q; want %q", got, text)
	}
}

func TestACommandThatCannotStart(t *testing.T) {
	p := newProject(t, map[string]string{"data": "not a program"})
	r := p.runCommands(Command{Argv: []string{"no-such-runner"}}, script("echo later >>ran.log"))
	r.wantError("cannot run no-such-runner: it is not on PATH", "install it")
	if len(r.ran) != 1 {
		t.Error("the next command did not run")
	}
	p.runCommands(Command{Argv: []string{"./absent"}}).wantError("./absent: no such file")
	p.runCommands(Command{Argv: []string{"./data"}}).wantError("start ./data: exec format error")
	p.runCommands(Command{Dir: "gone", Argv: []string{"sh"}}).wantError("there is no folder gone")
	p.runCommands(Command{}).wantError("no command")
}

func TestExecConnectsTheStreams(t *testing.T) {
	var stdout, stderr bytes.Buffer
	code, err := Run(t.Context(), []Command{{Dir: t.TempDir(), Argv: []string{"sh", "-c", "cat; echo oops >&2; exit 4"}}},
		RunOptions{Stdin: strings.NewReader("typed"), Stdout: &stdout, Stderr: &stderr})
	if code != 4 || err != nil || stdout.String() != "typed" || stderr.String() != "oops\n" {
		t.Errorf("exit %d, error %v, stdout %q, stderr %q", code, err, &stdout, &stderr)
	}
}

// onOutput calls a function when a child first shows that it is running.
type onOutput struct {
	do   func()
	text strings.Builder
}

func (w *onOutput) Write(data []byte) (int, error) {
	if w.text.Len() == 0 {
		w.do()
	}
	return w.text.Write(data)
}

func TestTheEndOfTheContextStopsTheRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	out := &onOutput{do: cancel}
	code, err := Run(ctx, []Command{script("echo ready; exec sleep 600"), script("echo next")}, RunOptions{Root: t.TempDir(), Stdout: out})
	if code != 143 || err != nil || out.text.String() != "ready\n" {
		t.Errorf("exit %d, error %v, output %q", code, err, out.text.String())
	}
}

// TestSignalsAreForwarded starts this test again as the process to be signalled.
// Like go test, the command leaves it to its own child to react.
func TestSignalsAreForwarded(t *testing.T) {
	if os.Getenv("RUN_AS_WINNOW") == "1" {
		child := `trap 'echo stopped; exit' INT TERM; echo ready; while :; do sleep 0.05; done`
		code, _ := Run(t.Context(), []Command{script(`trap : INT TERM; sh -c "$1"; exit 0`, child), script("echo next")}, RunOptions{Stdout: os.Stdout})
		os.Exit(code)
	}
	signals := []syscall.Signal{syscall.SIGTERM}
	// A test that a script runs in the background inherits an ignored SIGINT.
	if !signal.Ignored(syscall.SIGINT) {
		signals = append(signals, syscall.SIGINT)
	}
	for _, sig := range signals {
		cmd := exec.Command(os.Args[0], "-test.run=^TestSignalsAreForwarded$")
		cmd.Env = append(os.Environ(), "RUN_AS_WINNOW=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		started := make(chan struct{})
		out := &onOutput{do: func() { <-started; _ = cmd.Process.Signal(sig) }}
		cmd.Stdout = out
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		close(started)
		err := cmd.Wait()
		if cmd.ProcessState.ExitCode() != 128+int(sig) || out.text.String() != "ready\nstopped\n" {
			t.Errorf("%v: %v, output %q", sig, err, out.text.String())
		}
	}
}
