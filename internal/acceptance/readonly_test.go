//go:build unix

package acceptance

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// nobody is a user whom permissions bind, as they do not bind root.
const nobody = 65534

// makeReadOnly takes the right to write from a whole repository, for as long as
// the test runs. Later programs run as a user to whom that applies.
func (r *repo) makeReadOnly() (winnow string) {
	r.t.Helper()
	winnow, err := exec.LookPath("winnow")
	check(r.t, err)
	top := filepath.Dir(r.dir)
	if os.Getuid() == 0 {
		// That user must reach the program, and git wants the owner of the files.
		program, err := os.ReadFile(winnow)
		check(r.t, err)
		winnow = filepath.Join(top, "winnow")
		// A child that forks during the write would keep the file busy.
		syscall.ForkLock.RLock()
		err = os.WriteFile(winnow, program, 0o755)
		syscall.ForkLock.RUnlock()
		check(r.t, err)
		check(r.t, os.Chmod(filepath.Dir(top), 0o755))
		r.walk(top, func(path string, _ fs.FileMode) error { return os.Lchown(path, nobody, nobody) })
		r.process = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	r.walk(r.dir, func(path string, mode fs.FileMode) error { return os.Chmod(path, mode&^0o222) })
	r.t.Cleanup(func() { r.walk(r.dir, func(path string, mode fs.FileMode) error { return os.Chmod(path, mode|0o200) }) })
	return winnow
}

func (r *repo) walk(dir string, visit func(path string, mode fs.FileMode) error) {
	check(r.t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return visit(path, info.Mode())
	}))
}

func TestReadOnlyFolder(t *testing.T) {
	t.Parallel()
	for name, indexed := range map[string]bool{"without an index": false, "with an outdated index": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := readTrap(t, filepath.Join("testdata", "traps", "py-module-constant.txtar"))
			// A runner that is installed under root's home would be out of reach.
			tr.before[".winnow/config.toml"] = "[[project]]\nrunner = 'pytest'\ncommand = 'echo running'\n"
			r := newRepo(t, tr.before)
			if indexed {
				r.snapshot()
			}
			tr.apply(r)
			winnow := r.makeReadOnly()

			var a answer
			check(t, json.Unmarshal([]byte(r.succeed(winnow, "affected", "--json")), &a))
			if !a.selects(tr.must[0]) || a.selects(tr.skip[0]) {
				t.Errorf("selected %+v", a.Affected)
			}
			file, _, _ := strings.Cut(tr.must[0], "::")
			if out := r.succeed(winnow, "test", "--affected"); !strings.Contains(out, "running") || !strings.Contains(out, file) {
				t.Errorf("test --affected printed %q", out)
			}
			if indexed {
				holds(t, r.succeed(winnow, "ownership", file, "--json"), "original_author")
				holds(t, r.succeed(winnow, "risk-map", "--working-tree", "--json"), "risk_score")
			}
			if out := r.run(".", winnow, "analyze"); out.exit != 1 || !strings.Contains(out.stderr, "--storage-dir") {
				t.Errorf("analyze: exit %d, want 1 and a way out\n%s", out.exit, out)
			}
			r.succeed(winnow, "analyze", "--storage-dir", "../elsewhere")
		})
	}
}

func TestMigrateFromAReadOnlyFolder(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	r.database("chisel.db", chiselSchema).result(addID, 1, daysAgo(1))
	winnow := r.makeReadOnly()
	holds(t, r.succeed(winnow, "migrate", "--storage-dir", "../storage"), "Imported 1 result")
}
