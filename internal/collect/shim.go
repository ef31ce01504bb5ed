package collect

import (
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"winnow/internal/collect/golearn"
	"winnow/internal/report"
	"winnow/internal/report/console"
	"winnow/internal/runner"
	"winnow/internal/shell"
)

// go and cargo load no hooks, so a stand-in for each comes first on PATH. It is
// this program, started as: winnow shimFlag SCRIPT ARGS.
const (
	shimFlag = "__shim"
	shimsDir = "bin"
	// realSuffix follows a program's name, for a file that holds its path.
	realSuffix = ".path"
)

func isShimmed(program string) bool {
	name := filepath.Base(program)
	return name == "go" || name == "cargo"
}

// shimScript returns the text of any stand-in, or "" if there can be none.
func (h *hooks) shimScript() string {
	self, err := os.Executable()
	if !canShim || err != nil || strings.Contains(h.dir, listSeparator) {
		return ""
	}
	// A shell would drop variables whose names it cannot use, so the program is
	// the script's interpreter if it can be. A link gives it a short path.
	link := h.path("self", filepath.Base(self))
	_ = os.Mkdir(filepath.Dir(link), 0o700)
	script := "#!" + link + " " + shimFlag + "\n"
	if err := os.Symlink(self, link); err != nil && !os.IsExist(err) || len(script) > 120 || strings.ContainsAny(link, " \t\n") {
		script = "#!/bin/sh\nexec " + shell.Quote(self) + " " + shimFlag + ` "$0" "$@"` + "\n"
	}
	return script
}

// writeShims makes a stand-in for each of go and cargo that is on PATH, and
// reports whether there is one. A command that is one of them gets its stand-in.
func (h *hooks) writeShims(cmd *exec.Cmd, pathList string) bool {
	script := h.shimScript()
	if script == "" {
		return false
	}
	self, _ := os.Executable()
	_ = os.Mkdir(h.path(shimsDir), 0o700)
	written := false
	for _, name := range []string{"go", "cargo"} {
		program, file := findProgram(name, pathList), h.path(shimsDir, name)
		direct := filepath.Base(cmd.Path) == name
		if direct {
			program = cmd.Path
		}
		_ = os.Remove(file)
		if program == "" || os.WriteFile(h.path(name+realSuffix), []byte(program), 0o600) != nil {
			continue
		}
		if direct {
			cmd.Path, cmd.Args = self, append([]string{self, shimFlag, h.path("direct", name)}, cmd.Args[1:]...)
		} else if os.WriteFile(file, []byte(script), 0o700) == nil {
			written = true
		}
	}
	return written
}

// findProgram passes over stand-ins, of which an outer winnow may have left some.
func findProgram(name, pathList string) string {
	for _, dir := range filepath.SplitList(pathList) {
		if _, err := os.Stat(filepath.Join(dir, "..", name+realSuffix)); err == nil || !filepath.IsAbs(dir) {
			continue
		}
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return program
		}
	}
	return ""
}

// Shim acts as a runner's stand-in, if this process was started as one. args
// is os.Args.
func Shim(args []string) (code int, ok bool) {
	if len(args) > 1 && args[1] == golearn.Flag {
		return golearn.Main(args[2:]), true
	}
	if len(args) < 3 || args[1] != shimFlag {
		return 0, false
	}
	script, _ := filepath.Abs(args[2])
	name := filepath.Base(script)
	s := &shim{hooks: hooks{dir: filepath.Dir(filepath.Dir(script))}, args: args[3:], env: os.Environ()}
	folder := filepath.Base(filepath.Dir(script))
	for _, c := range carriers {
		if folder == c.dir {
			return s.restore(c, name), true
		}
	}
	if folder == shimsDir {
		s.program = findProgram(name, s.env.get("PATH"))
	}
	if s.program == "" {
		s.program = s.recorded(name)
	}
	// The tests of a runner that has a hook may start go or cargo as well.
	if s.env.get(sessionVar) != s.dir {
		s.env.clean(s.dir)
		return s.passOn(), true
	}
	if name == "go" {
		return s.goTest(), true
	}
	return s.cargoTest(), true
}

// A shim is one call of a stand-in.
type shim struct {
	hooks
	program string
	args    []string
	env     environment

	// results is set once the run is claimed, and plan then if it has one.
	results *os.File
	plan    *plan
	// signalled is set once a signal has been passed on.
	signalled bool
}

// recorded returns the path that a program had when the command started.
func (s *shim) recorded(name string) string {
	program, _ := os.ReadFile(s.path(name + realSuffix))
	return string(program)
}

// passOn becomes the real program.
func (s *shim) passOn() int {
	return s.cannotStart(replaceProcess(s.program, append([]string{s.program}, s.args...), s.env))
}

func (s *shim) cannotStart(err error) int {
	fmt.Fprintf(os.Stderr, "winnow: cannot run %s: %v; check that it is installed\n", s.program, err)
	return 127
}

// claim creates this process's file, under a name that it gets in every attempt.
func (s *shim) claim(runnerName string) bool {
	dir, _ := os.Getwd()
	key := crc32.ChecksumIEEE(fmt.Appendf(nil, "%q %q", dir, s.args))
	for number := 0; ; number++ {
		name := fmt.Sprintf("%s-%x-%d", runnerName, key, number)
		file, err := os.OpenFile(s.path(resultsDir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if os.IsExist(err) {
			continue
		}
		if data, err := os.ReadFile(s.path(plansDir, name)); err == nil {
			_ = json.Unmarshal(data, &s.plan)
		}
		s.results = file
		return err == nil
	}
}

func (s *shim) write(records ...record) {
	var lines []byte
	for i := range records {
		line, _ := json.Marshal(&records[i], jsontext.AllowInvalidUTF8(true))
		lines = append(append(lines, line...), '\n')
	}
	_, _ = s.results.Write(lines)
}

func (s *shim) writeReport(r *report.Report) {
	records := make([]record, 0, len(r.Cases))
	for _, c := range r.Cases {
		rec := record{
			Kind: "case", Class: c.Class, File: c.File, Name: c.Name, Label: c.Label, Line: c.Line, Status: c.Status.String(),
			Retries: c.Retries, Millis: c.Duration.Seconds() * 1000, Message: c.Message, Detail: c.Detail,
		}
		if r.Framework == "cargo" {
			rec.ID = console.CargoName(&c)
		}
		records = append(records, rec)
	}
	for _, p := range r.Problems {
		records = append(records, record{Kind: "problem", Scope: p.Scope, Message: p.Message, Detail: p.Detail, Aftermath: p.Aftermath})
	}
	s.write(records...)
}

func (s *shim) command(args []string) *exec.Cmd {
	cmd := exec.Command(s.program, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.env, os.Stdin, os.Stdout, os.Stderr
	return cmd
}

// wait runs the real program, passes signals to it, and returns its exit code.
func (s *shim) wait(cmd *exec.Cmd) int {
	signals := make(chan os.Signal, 8)
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	if err := cmd.Start(); err != nil {
		return s.cannotStart(err)
	}
	done := make(chan struct{})
	go func() { _ = cmd.Wait(); close(done) }()
	for {
		select {
		case sig := <-signals:
			s.signalled = true
			_ = cmd.Process.Signal(sig)
		case <-done:
			return runner.ExitCode(cmd.ProcessState)
		}
	}
}
