package runner

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"winnow/internal/testtools"
)

// A project is a temporary repository. Its tests add their names to ran.log,
// which shows what a runner really ran.
type project struct {
	*testing.T
	Options
	log string
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	testtools.TakeTurns(t, 2)
	// The space and the quote catch a path that is split or read by a shell.
	root := filepath.Join(t.TempDir(), "my 'project")
	p := &project{T: t, Options: Options{Root: root}, log: filepath.Join(root, "ran.log")}
	p.Getenv = func(name string) string {
		if name == "PATH" {
			return os.Getenv(name)
		}
		return ""
	}
	p.write("ran.log", "")
	for name, content := range files {
		p.write(name, content)
	}
	return p
}

// write puts the log's path, as a string literal, in place of LOG.
func (p *project) write(name, content string) {
	p.Helper()
	file := filepath.Join(p.Root, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		p.Fatal(err)
	}
	content = strings.ReplaceAll(content, "LOG", `"`+filepath.ToSlash(p.log)+`"`)
	if err := os.WriteFile(file, []byte(content), 0o777); err != nil {
		p.Fatal(err)
	}
}

func (p *project) setenv(env map[string]string) {
	p.Getenv = func(name string) string { return env[name] }
}

type result struct {
	*testing.T
	code     int
	err      error
	ran      []string
	output   string
	warnings []string
	started  []Command
}

func (p *project) run(groups ...Group) result {
	return p.runCommands(Plan(groups, p.Options)...)
}

func (p *project) runCommands(commands ...Command) result {
	r := result{T: p.T}
	var out bytes.Buffer
	r.code, r.err = Run(p.Context(), commands, RunOptions{
		Root: p.Root, Stdout: &out, Stderr: &out,
		Announce: func(c Command) { r.started = append(r.started, c) },
		Warn:     func(message string) { r.warnings = append(r.warnings, message) },
	})
	r.output, r.ran = out.String(), p.takeLog()
	return r
}

func (p *project) runShell(commands ...Command) result {
	p.Helper()
	cmd := exec.Command("sh", "-c", Shell(commands))
	cmd.Dir = p.Root
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		p.Fatal(err)
	}
	return result{T: p.T, code: cmd.ProcessState.ExitCode(), output: string(out), ran: p.takeLog()}
}

func (p *project) takeLog() []string {
	ran := strings.Fields(p.read("ran.log"))
	p.write("ran.log", "")
	slices.Sort(ran)
	return ran
}

// want checks the exit code, and that just these tests ran, each as often as named.
func (r result) want(code int, ran ...string) result {
	r.Helper()
	slices.Sort(ran)
	if r.err != nil || r.code != code || !slices.Equal(r.ran, ran) {
		r.Fatalf("exit %d, error %v, ran %v; want exit %d, ran %v\n%.2000s\n%q\n%.4000s", r.code, r.err, r.ran, code, ran, Shell(r.started), r.warnings, r.output)
	}
	return r
}

func (r result) wantWarning(part string) {
	r.Helper()
	if got := strings.Join(r.warnings, "\n"); !strings.Contains(got, part) || part == "" && got != "" {
		r.Errorf("warnings are %q; want %q", got, part)
	}
}

func (r result) wantError(parts ...string) {
	r.Helper()
	for _, part := range parts {
		if r.code != 1 || r.err == nil || !strings.Contains(r.err.Error(), part) {
			r.Errorf("exit %d, error %v; want exit 1 and %q", r.code, r.err, part)
		}
	}
}

// wantPlan compares each command's folder and words, joined by spaces.
func (p *project) wantPlan(groups []Group, want ...string) {
	p.Helper()
	var got []string
	for _, c := range Plan(groups, p.Options) {
		words := slices.Clone(c.Argv)
		for name, value := range c.Env {
			words = slices.Insert(words, 0, name+"="+value)
		}
		slices.Sort(words[:len(c.Env)])
		got = append(got, c.Dir+": "+strings.Join(words, " "))
	}
	if !slices.Equal(got, want) {
		p.Errorf("plan is\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func named(path string, tests ...string) File { return File{Path: path, Tests: tests} }

func whole(path string) File { return File{Path: path, Whole: true} }

func group(runner string, files ...File) Group { return Group{Runner: runner, Dir: ".", Files: files} }
