package collect

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/runner"
	"winnow/internal/shell"
)

// A script that sets PYTHONPATH or NODE_OPTIONS anew drops the hook. Stand-ins
// for the programs that it then starts put the hook back.

// A carrier is a variable that brings a hook to its runners.
type carrier struct {
	variable string
	// dir is the session's folder for the stand-ins of programs.
	dir      string
	programs []string
}

var (
	pythonCarrier = carrier{"PYTHONPATH", "python-bin", []string{"pytest", "py.test", "python", "python3", "coverage", "uv", "poetry", "pipenv", "pdm"}}
	nodeCarrier   = carrier{"NODE_OPTIONS", "node-bin", []string{"node"}}
	carriers      = []*carrier{&pythonCarrier, &nodeCarrier}
)

const (
	// hookFile, among a carrier's stand-ins, holds what they add to the variable.
	hookFile = ".hook"
	// wantedFile is there if the stand-ins are on PATH for the whole command.
	wantedFile = ".wanted"
)

// withHook leaves an empty value so, since a script may yet give it a default.
func (c *carrier) withHook(value, hook string) string {
	switch {
	case value == "" || strings.Contains(value, hook):
		return value
	case c == &nodeCarrier:
		return value + " " + hook
	}
	return value + listSeparator + hook
}

// restoreInArgs adds the hook to the assignments of a command that starts with env.
func (c *carrier) restoreInArgs(cmd *exec.Cmd, hook string) {
	if filepath.Base(cmd.Path) != "env" {
		return
	}
	cmd.Args = slices.Clone(cmd.Args)
	for i := 1; i < len(cmd.Args); i++ {
		name, value, ok := shell.Assignment(cmd.Args[i])
		if !ok {
			return
		}
		if name == c.variable {
			cmd.Args[i] = name + "=" + c.withHook(value, hook)
		}
	}
}

// writeStandIns puts a carrier's stand-ins on PATH, if scripts speak of its
// variable. Node's are written in any case, for its hook to put there.
func (h *hooks) writeStandIns(c *carrier, hook, scripts, dir string, env *environment) {
	_ = os.RemoveAll(h.path(c.dir))
	wanted := strings.Contains(scripts, c.variable)
	if !wanted && c != &nodeCarrier {
		return
	}
	script := h.shimScript()
	if script == "" || os.Mkdir(h.path(c.dir), 0o700) != nil || os.WriteFile(h.path(c.dir, hookFile), []byte(hook), 0o600) != nil {
		return
	}
	for _, name := range c.programs {
		if program := runner.Locate(name, dir, filepath.SplitList(env.get("PATH"))); program != "" && !asksForPath(scripts, name) &&
			os.WriteFile(h.path(name+realSuffix), []byte(program), 0o600) == nil {
			_ = os.WriteFile(h.path(c.dir, name), []byte(script), 0o700)
		}
	}
	if wanted {
		_ = os.WriteFile(h.path(c.dir, wantedFile), nil, 0o600)
		env.set("PATH", h.path(c.dir)+listSeparator+env.get("PATH"))
	}
}

// asksForPath reports whether scripts may keep a program's path, or look beside
// it. They must then get the real one.
func asksForPath(scripts, name string) bool {
	return mentions(scripts, name, "which %", "command -v %", "type -p %", "type -P %") ||
		strings.HasPrefix(name, "python") && mentions(scripts, "", "cmake", "meson", "./configure")
}

// mayEscapeStandIns reports whether scripts may set PYTHONPATH for a Python that
// they start by its path, or from a folder that they put first on PATH.
func mayEscapeStandIns(scripts string) bool {
	return strings.Contains(scripts, pythonCarrier.variable) &&
		(mentions(scripts, "", "bin/py", ")/py", "}/py", "bin/activate", "env/bin", "bin/coverage", "run make", "run just") ||
			asksForPath(scripts, "python") || asksForPath(scripts, "pytest"))
}

// restore acts as one of a carrier's stand-ins.
func (s *shim) restore(c *carrier, name string) int {
	// A version manager's own stand-in searches PATH, and must not come back here.
	rest := slices.DeleteFunc(filepath.SplitList(s.env.get("PATH")), func(entry string) bool { return filepath.Clean(entry) == s.path(c.dir) })
	s.env.set("PATH", strings.Join(rest, listSeparator))
	dir, _ := os.Getwd()
	if s.program = runner.Locate(name, dir, rest); s.program == "" {
		s.program = s.recorded(name)
	}
	if hook, err := os.ReadFile(s.path(c.dir, hookFile)); err == nil && s.env.get(sessionVar) == s.dir && s.env.get(c.variable) != "" {
		s.env.set(c.variable, c.withHook(s.env.get(c.variable), string(hook)))
	}
	return s.passOn()
}
