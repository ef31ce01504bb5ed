package acceptance

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"winnow/internal/testtools"
)

// A tree maps paths to contents.
type tree map[string]string

// A repo is a git repository that lasts as long as one test.
type repo struct {
	t   *testing.T
	dir string
	env []string
	// process, if set, is how programs start.
	process *syscall.SysProcAttr
}

// newRepo commits files on the branch main.
func newRepo(t *testing.T, files tree) *repo {
	t.Helper()
	// Runners report real paths.
	top, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	r := &repo{t: t, dir: filepath.Join(top, "project"), env: append(environment(), "HOME="+top, "TMPDIR="+top)}
	check(t, testtools.PrepareHome(top))
	check(t, os.Mkdir(r.dir, 0o777))
	r.git("init", "-q", "-b", "main", "--template=")
	r.write(files)
	r.commit()
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *repo) path(name string) string { return filepath.Join(r.dir, filepath.FromSlash(name)) }

func (r *repo) write(files tree) {
	r.t.Helper()
	for name, content := range files {
		check(r.t, os.MkdirAll(filepath.Dir(r.path(name)), 0o777))
		check(r.t, os.WriteFile(r.path(name), []byte(content), 0o666))
	}
}

func (r *repo) read(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(r.path(name))
	check(r.t, err)
	return string(data)
}

func (r *repo) remove(names ...string) {
	r.t.Helper()
	for _, name := range names {
		check(r.t, os.Remove(r.path(name)))
	}
}

func (r *repo) commit() {
	r.t.Helper()
	r.git("add", "-A")
	r.git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", "Change")
}

// An output is what a process left.
type output struct {
	stdout, stderr string
	exit           int
}

func (o output) String() string { return o.stdout + o.stderr }

// run starts a program in a folder of the repository.
func (r *repo) run(dir string, argv ...string) output {
	r.t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(r.t.Context(), argv[0], argv[1:]...)
	command.Dir, command.Env, command.Stdout, command.Stderr = r.path(dir), r.env, &stdout, &stderr
	command.SysProcAttr = r.process
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(r.t, err)
	}
	return output{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// succeed returns the standard output of a program that must exit 0.
func (r *repo) succeed(program string, args ...string) string {
	r.t.Helper()
	out := r.run(".", append([]string{program}, args...)...)
	if out.exit != 0 {
		r.t.Fatalf("%s %s: exit %d\n%s", program, strings.Join(args, " "), out.exit, out)
	}
	return out.stdout
}

func (r *repo) git(args ...string) { r.t.Helper(); r.succeed("git", args...) }

const snapshotPath = ".winnow/store"

// snapshot indexes the files on disk, and returns what is stored.
func (r *repo) snapshot() string {
	r.t.Helper()
	r.succeed("winnow", "analyze")
	return r.read(snapshotPath)
}
