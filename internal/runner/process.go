package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	// signalLag allows for a context that ends because of a signal, which then
	// arrives here as well and should be the only one that the child gets.
	signalLag = 100 * time.Millisecond
	// killDelay is how long a child has to stop once the context has ended.
	killDelay = 10 * time.Second
	// pipeDelay bounds the wait for output from what a child leaves running.
	pipeDelay = 2 * time.Second
)

func (s *session) execute(c Command, cmd *exec.Cmd) (int, error) {
	cmd.WaitDelay = pipeDelay
	forward := arrangeSignals(cmd)
	if err := cmd.Start(); err != nil {
		return 1, fmt.Errorf("start %s: %w; check that it is a program for this machine", c.Argv[0], cause(err))
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()

	ended := s.ctx.Done()
	var terminate, kill <-chan time.Time
	for {
		select {
		case sig := <-s.signals:
			s.note(sig)
			forward(sig)
		case <-ended:
			ended, terminate = nil, time.After(signalLag)
		case <-terminate:
			if s.stop == 0 {
				s.note(syscall.SIGTERM)
				forward(syscall.SIGTERM)
				kill = time.After(killDelay)
			}
		case <-kill:
			forward(os.Kill)
		case err := <-done:
			if cmd.ProcessState == nil {
				return 1, fmt.Errorf("wait for %s: %w", c.Argv[0], err)
			}
			return ExitCode(cmd.ProcessState), nil
		}
	}
}

// ExitCode returns the code that a shell would give: 128+N after signal N.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// prepare finds the program as a shell would, in the command's folder and PATH.
func prepare(root string, c Command) (*exec.Cmd, error) {
	if len(c.Argv) == 0 {
		return nil, errors.New("no command to run; name one after --")
	}
	dir := under(root, c.Dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("cannot run %s: there is no folder %s; check dir in config.toml", c.Argv[0], c.Dir)
	}
	var search []string
	for _, bin := range c.Path {
		search = append(search, under(dir, bin))
	}
	pathList := strings.Join(append(search, cmp.Or(c.Env["PATH"], os.Getenv("PATH"))), string(os.PathListSeparator))

	program, err := findProgram(c.Argv[0], dir, pathList)
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w; %s", c.Argv[0], err, cmp.Or(c.missing, "check the name, or install it"))
	}
	if ext := strings.ToLower(filepath.Ext(program)); windows && c.Runner != "" && (ext == ".cmd" || ext == ".bat") &&
		strings.ContainsAny(strings.Join(c.Argv[1:], ""), "\"%&|<>^\r\n") {
		return nil, fmt.Errorf("cannot run %s: a batch file would misread its arguments; set a command that starts the runner with node in config.toml", c.Argv[0])
	}
	cmd := exec.Command(program, c.Argv[1:]...)
	cmd.Dir = dir
	cmd.Env = cmd.Environ()
	for name, value := range c.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Env = append(cmd.Env, "PATH="+pathList)
	return cmd, nil
}

// Locate returns the file that a command started in dir would run with some
// folders as its PATH, or "".
func Locate(name, dir string, folders []string) string {
	search := make([]string, len(folders))
	for i, folder := range folders {
		search[i] = under(dir, folder)
	}
	program, err := findProgram(name, dir, strings.Join(search, string(os.PathListSeparator)))
	if err != nil {
		return ""
	}
	return program
}

func findProgram(name, dir, pathList string) (string, error) {
	if filepath.Base(name) != name {
		program, err := exec.LookPath(under(dir, name))
		return program, cause(err)
	}
	if program, ok := lookPath(name, pathList); ok {
		return program, nil
	}
	return "", errors.New("it is not on PATH")
}

// cause strips the path from an error, since the message has it already.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*exec.Error](err); ok {
		return e.Err
	}
	return err
}
