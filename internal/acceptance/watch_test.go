//go:build unix

package acceptance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"winnow/internal/index/store"
)

// A watching is a running `winnow watch --json`.
type watching struct {
	*repo
	command *exec.Cmd
	logs    *repo
}

func (r *repo) watch(args ...string) *watching {
	w := &watching{r, exec.CommandContext(r.t.Context(), "winnow", append([]string{"watch", "--json"}, args...)...), &repo{t: r.t, dir: r.t.TempDir()}}
	create := func(name string) *os.File {
		file, err := os.Create(w.logs.path(name))
		check(r.t, err)
		r.t.Cleanup(func() { _ = file.Close() })
		return file
	}
	w.command.Dir, w.command.Env, w.command.Stdout, w.command.Stderr = r.dir, r.env, create("stdout"), create("stderr")
	check(r.t, w.command.Start())
	w.awaitLine("updated the index for")
	return w
}

func (w *watching) awaitLine(text string) {
	w.t.Helper()
	eventually(w.t, "watch to say "+text, func() bool { return strings.Contains(w.logs.read("stderr"), text) })
}

// holds reports whether the stored snapshot has a path, or a function of some name.
func (w *watching) holds(text string) bool {
	snapshot, err := store.Open(w.path(snapshotPath))
	check(w.t, err)
	defer snapshot.Close()
	for id := range store.ID(len(snapshot.Keys)) {
		if snapshot.Label(id) == text {
			return true
		}
	}
	_, found := snapshot.FindFile(text)
	return found
}

// define writes a file with a function, and waits until that is stored.
func (w *watching) define(file, name string) {
	w.t.Helper()
	w.write(tree{file: "def " + name + "():\n    pass\n"})
	eventually(w.t, name, func() bool { return w.holds(name) })
}

func (w *watching) commitAndAwait() {
	w.t.Helper()
	w.git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", "Nothing")
	head := strings.TrimSpace(w.succeed("git", "rev-parse", "HEAD"))
	eventually(w.t, "the commit", func() bool {
		snapshot, err := store.Open(w.path(snapshotPath))
		check(w.t, err)
		defer snapshot.Close()
		return snapshot.Commit == head
	})
}

// stop requires a clean end, and returns what was printed.
func (w *watching) stop(signal os.Signal) gjson.Result {
	w.t.Helper()
	check(w.t, w.command.Process.Signal(signal))
	check(w.t, w.command.Wait())
	out := w.logs.read("stdout")
	if !json.Valid([]byte(out)) {
		w.t.Fatalf("stdout is not one JSON value:\n%s", out)
	}
	return gjson.Parse(out)
}

// never is an interval that leaves it to events to wake the watcher.
const never = "--interval=3600"

func TestWatchFollowsTheTree(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{"events": {never}, "poll": {"--poll", "--interval=0.05"}} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, tree{"calc.py": "", ".gitignore": "*.log\n/later/\n", "logs/a.log": "", "later/x.py": "def unignored():\n    pass\n"})
			w := r.watch(args...)
			w.define("calc.py", "edited_once")
			w.define("calc.py", "edited_again")
			w.define("logs/a.py", "beside_ignored_files")
			w.define("new é/deep/a.py", "in_a_new_folder")
			check(t, os.Rename(r.path("new é"), r.path("moved")))
			eventually(t, "the move", func() bool { return w.holds("moved/deep/a.py") })
			w.define("moved/deep/a.py", "in_a_moved_folder")
			r.write(tree{".gitignore": "*.log\n"})
			eventually(t, "the new rules", func() bool { return w.holds("unignored") })
			w.define("later/x.py", "once_ignored")
			r.git("checkout", "-q", "-b", "topic/nested")
			w.commitAndAwait()
			w.commitAndAwait()
			shown := w.stop(syscall.SIGTERM)
			r.expect(shown, "status", "watching")
			if polls := shown.Get("watcher").Str == "poll"; polls != (name == "poll") || strings.Contains(w.logs.read("stderr"), "warning") {
				t.Errorf("got %s\n%s", shown, w.logs.read("stderr"))
			}
		})
	}
}

func TestWatchInALinkedWorkTreeAndOutsideGit(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calculator)
	r.git("worktree", "add", "-q", "../linked")
	w := (&repo{t: t, dir: r.path("../linked"), env: r.env}).watch(never)
	w.commitAndAwait()
	w.git("checkout", "-q", "--detach")
	w.commitAndAwait()
	w.commitAndAwait()
	w.stop(os.Interrupt)

	r.write(tree{"../plain/a.py": ""})
	w = (&repo{t: t, dir: r.path("../plain"), env: r.env}).watch(never)
	w.define("sub/b.py", "without_git")
	w.stop(os.Interrupt)
}

func TestWatchSurvivesAFailingRound(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calculator)
	w := r.watch("--interval=0.05")
	whole := r.read(".git/index")
	r.write(tree{".git/index": "damaged"})
	w.awaitLine("warning: the update failed")
	r.write(tree{".git/index": whole})
	w.define("calc.py", "after_the_failure")
	w.stop(os.Interrupt)
}

func TestWatchKeepsUpWithConstantEdits(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calculator)
	index := r.read(".git/index")
	w := r.watch("--interval=0.3")
	// The same bytes at a new time would make a plain git status write its index.
	r.write(calculator)
	r.write(tree{"new.py": "def amid_the_noise():\n    pass\n"})
	n := 0
	eventually(t, "an update amid edits", func() bool {
		n++
		r.write(tree{"noise.txt": fmt.Sprint(n)})
		return w.holds("amid_the_noise")
	})
	for i := range 10 {
		w.define("new.py", fmt.Sprint("round_", i))
	}
	// Where the system tells, no earlier round has left its snapshot mapped.
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", w.command.Process.Pid))
	if mapped := strings.Count(string(maps), filepath.FromSlash(snapshotPath)); mapped > 1 {
		t.Errorf("%d snapshots are mapped", mapped)
	}
	if w.stop(os.Interrupt); r.read(".git/index") != index {
		t.Error("git's index was written")
	}
}

func TestWatchPollsIfAFolderCannotBeWatched(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calculator)
	w := r.watch("--interval=0.05")
	// No system takes a path this long, which is as near as a test gets to having no watches left.
	root, err := os.OpenRoot(r.dir)
	check(t, err)
	defer root.Close()
	check(t, root.MkdirAll(filepath.Join(slices.Repeat([]string{strings.Repeat("d", 200)}, 25)...), 0o777))
	w.awaitLine("warning: polling every 50ms")
	check(t, os.RemoveAll(r.path(strings.Repeat("d", 200))))
	w.define("calc.py", "found_by_polling")
	w.stop(os.Interrupt)
}

func TestCommandsAskTheWatcherAndOutliveIt(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calculator)
	w := r.watch(never)
	if !gjson.Get(w.logs.read("stdout"), "answers_commands").Bool() {
		t.Skip("the watcher cannot answer on this system or this disk")
	}
	defer w.stop(os.Interrupt)
	// This git fails, so a command that has it can only have asked the watcher.
	r.write(tree{"../bin/git": "#!/bin/sh\nexit 1\n"})
	check(t, os.Chmod(r.path("../bin/git"), 0o755))
	blind := &repo{t: t, dir: r.dir, env: append(slices.Clone(r.env), "PATH="+r.path("../bin")+":"+os.Getenv("PATH"))}
	changed := func(r *repo) string {
		return gjson.Get(r.run(".", "winnow", "affected", "--json").stdout, "changed.#.file").Raw
	}
	r.write(tree{"first.py": "x = 1\n"})
	eventually(t, "an answer without git", func() bool { return changed(blind) == `["first.py"]` })

	check(t, w.command.Process.Signal(syscall.SIGSTOP))
	r.write(tree{"second.py": "x = 1\n"})
	if got := changed(r); got != `["first.py","second.py"]` {
		t.Errorf("while the watcher is suspended, the changes are %s", got)
	}
	check(t, w.command.Process.Signal(syscall.SIGCONT))
}
