package watch

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"winnow/internal/git"
	"winnow/internal/testtools"
)

var seed = flag.Uint64("seed", 1, "what the changes to a watched repository are drawn from")

func TestMain(m *testing.M) {
	testtools.IsolateGit()
	os.Exit(m.Run())
}

// A watched is a repository with a tracker.
type watched struct {
	*testing.T
	*tracker
}

func newWatched(t *testing.T) watched {
	t.Helper()
	dir := testtools.Must(filepath.EvalSymlinks(t.TempDir()))
	shell(dir, `git init -qb main; mkdir -p d/e; echo '*.o' >.gitignore; for f in a b d/a d/e/a; do echo 0 >$f; done; git add -A; git commit -qm first`)
	repo := testtools.Must(git.Open(t.Context(), dir))
	tracker, err := newTracker(t.Context(), &Options{Root: dir, Repo: repo, Storage: filepath.Join(dir, ".winnow")})
	if errors.Is(err, errRemote) {
		t.Skip("the temporary folder is on no local disk")
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tracker.close)
	return watched{t, tracker}
}

// shell lets a script fail, as many of the drawn ones do.
func shell(dir, script string) {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = dir
	_ = cmd.Run()
}

// difference compares what a command learns through the tracker with what git alone says.
// Scanned reports whether the tracker had a scan to give.
func (w watched) difference() (problem string, scanned bool) {
	asking := *w.Repo
	asking.Watcher = NewClient(w.Root)
	scan, err := w.scan(w.Context())
	if fresh, failed := testtools.Must(w.Repo.NewScanner(nil)).Scan(w.Context()); (err == nil) != (failed == nil) || err == nil && !reflect.DeepEqual(sorted(scan), sorted(fresh)) {
		return fmt.Sprintf("the tracker has\n%+v (%v), and a new scan\n%+v (%v)", scan, err, fresh, failed), false
	}
	told, base := testtools.Must(asking.Status(w.Context(), nil)), testtools.Must(asking.Base(w.Context(), "", func(string) string { return "" }))
	// With this variable set, git does all the work.
	w.Setenv("GIT_INDEX_FILE", filepath.Join(w.Root, ".git", "index"))
	defer os.Unsetenv("GIT_INDEX_FILE")
	want, wantBase := testtools.Must(w.Repo.Status(w.Context(), nil)), testtools.Must(w.Repo.Base(w.Context(), "", func(string) string { return "" }))
	if !reflect.DeepEqual(told, want) || base != wantBase {
		return fmt.Sprintf("the tracker gives\n%+v and %+v, and git\n%+v and %+v", told, base, want, wantBase), false
	}
	return "", err == nil
}

func sorted(scan *git.Scan) []string {
	var rows []string
	for row := range slices.Chunk(encodeScan(scan)[1:], scanFields) {
		rows = append(rows, strings.Join(row, " "))
	}
	slices.Sort(rows)
	return append(rows, scan.Tree)
}

func (w watched) agree(after string) {
	w.Helper()
	if problem, scanned := w.difference(); !scanned {
		w.Fatalf("after %s: no scan, or %s", after, problem)
	}
}

func TestAnAnswerIsNeverOlderThanTheLastWrite(t *testing.T) {
	w := newWatched(t)
	random, paths := rand.New(rand.NewPCG(*seed, 0)), strings.Fields("a b x.o d d/a d/x.o d/e d/e/a n n/a n/m n/m/a")
	draw := func(list []string) string { return list[random.IntN(len(list))] }
	scripts := []string{
		"echo $N >$A", "echo $N >>$A", "mkdir -p $(dirname $A); echo $N >$A", "echo $N >tmp; mv tmp $A", "rm -r $A", "mv $A $B", "mkdir -p $A", "cp -r $A $B",
		"chmod +x $A", "touch $A", "ln -s $A $B", "ln $A $B", "git init -q $A; git -C $A commit -q --allow-empty -m inner", "rm -rf $A/.git",
		"basename $A >$(dirname $B)/.gitignore", "echo $A >.git/info/exclude", "echo $A >.git/own; git config core.excludesFile .git/own", "echo $A >.git/own",
		"git add -f $A", "git rm -rq --cached $A", "git add -A; git commit -qm $N", "git status", "git reset -q --hard", "git reset -q --soft HEAD~",
		"git checkout -qB topic/$N", "git checkout -q main", "git update-ref refs/remotes/origin/main HEAD", "git pack-refs --all", "git stash -qu",
	}
	const steps = 200
	scans := 0
	for step := range steps {
		script := fmt.Sprintf("A=%s B=%s N=%d; %s", draw(paths), draw(paths), random.IntN(10), draw(scripts))
		shell(w.Root, script)
		problem, scanned := w.difference()
		if problem != "" {
			t.Fatalf("after step %d, %s: %s", step, script, problem)
		}
		if scanned {
			scans++
		} else {
			shell(w.Root, "git add -A; git reset -q --hard")
		}
	}
	if scans < steps/2 {
		t.Errorf("only %d of %d answers came from the tracker", scans, steps)
	}
}

func TestACommandGetsItsAnswersFromTheTracker(t *testing.T) {
	w := newWatched(t)
	client := NewClient(w.Root)
	for i := range 200 {
		name := fmt.Sprint("d/new", i)
		if err := errors.Join(os.WriteFile(filepath.Join(w.Root, name), nil, 0o666), os.RemoveAll(filepath.Join(w.Root, fmt.Sprint("d/new", i-1)))); err != nil {
			t.Fatal(err)
		}
		// On a busy machine the tracker may be too slow to greet, which is no wrong answer.
		if scan, ok := client.Scan(t.Context()); !ok {
			client = NewClient(w.Root)
		} else if !slices.Equal(scan.Untracked, []string{name}) {
			t.Fatalf("after making %s, the untracked files are %q", name, scan.Untracked)
		} else if i >= 100 {
			return
		}
	}
	t.Error("the tracker did not answer")
}

func TestOnlyQuestionsAboutCommitsAreAnswered(t *testing.T) {
	w := newWatched(t)
	if answer, err := w.answer(t.Context(), askOutput, []string{"checkout", "-b", "made"}); err == nil {
		t.Errorf("ran a checkout, and answered %q", answer)
	}
}

func TestLostEventsLeadToAWholeScan(t *testing.T) {
	w := newWatched(t)
	room := testtools.Must(strconv.Atoi(strings.TrimSpace(string(testtools.Must(os.ReadFile("/proc/sys/fs/inotify/max_queued_events"))))))
	if room > 1<<17 {
		t.Skip("the queue of events is too long to fill")
	}
	w.agree("the start")
	w.mu.Lock()
	// The kernel joins an event to the one before it if they are alike.
	for i := range room + 1 {
		_ = os.Chmod(filepath.Join(w.Root, []string{"a", "b"}[i%2]), 0o644)
	}
	shell(w.Root, "echo 1 >d/e/a; touch d/new; git checkout -qb topic; git commit -q --allow-empty -m second")
	w.mu.Unlock()
	w.agree("an overflow")
}

func TestWritesThatSendNoPlainEvent(t *testing.T) {
	w := newWatched(t)
	file := testtools.Must(os.OpenFile(filepath.Join(w.Root, "d/a"), os.O_RDWR, 0))
	mapped := testtools.Must(unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_WRITE, unix.MAP_SHARED))
	w.agree("mapping a file")
	mapped[0] = '1'
	if err := errors.Join(unix.Munmap(mapped), file.Close()); err != nil {
		t.Fatal(err)
	}
	w.agree("a write to a mapped file")

	for _, script := range []string{"ln a d/link.o", "rm d/link.o", "ln a d/link.o; echo 1 >d/link.o"} {
		shell(w.Root, script)
		w.agree(script)
	}

	outside := filepath.Join(t.TempDir(), "a")
	shell(w.Root, "ln d/e/a "+outside+"; touch d/e/a")
	w.agree("linking a file")
	shell(w.Root, "echo 1 >"+outside)
	w.agree("a write through another name")
}

func TestWhatLiesBesideTheUsualFilesCounts(t *testing.T) {
	w := newWatched(t)
	for _, script := range []string{
		"touch new; echo new >.git/rules; git config core.excludesFile .git/rules; git config include.path later",
		"git config --file .git/later core.excludesFile /dev/null",
		"mkdir -p n/.git; echo junk >n/.git/HEAD; touch n/a",
	} {
		shell(w.Root, script)
		w.agree(script)
	}
	if git.IsAboutCommits([]string{"merge-base", "HEAD", "worktrees/other/HEAD"}) {
		t.Error("an answer about another work tree's HEAD would be kept")
	}
}

func TestOnlyChangesThatMatterWakeTheWatcher(t *testing.T) {
	w := newWatched(t)
	shell(w.Root, "mkdir .winnow; echo '*' >.winnow/.gitignore; touch d/x.o")
	for script, wakes := range map[string]bool{
		"echo 1 >d/x.o; echo 1 >.winnow/store.1.tmp; mv .winnow/store.1.tmp .winnow/store; chmod 644 a; git status": false,
		"echo 1 >d/e/a": true, "mkdir n": true, "echo '*.p' >d/.gitignore": true,
	} {
		w.agree("the start")
		select {
		case <-w.changed:
		default:
		}
		shell(w.Root, script)
		if w.agree(script); (len(w.changed) > 0) != wakes {
			t.Errorf("%s: woke it %d times", script, len(w.changed))
		}
	}
}

func TestAWatcherThatIsGoneOrSuspendedIsNotWaitedFor(t *testing.T) {
	w := newWatched(t)
	client := NewClient(w.Root)
	if !client.IsThere() {
		t.Fatal("there is no watcher")
	}
	w.close()
	shell(w.Root, "echo 1 >a")
	check := func(state string) {
		asking := *w.Repo
		asking.Watcher = client
		if status := testtools.Must(asking.Status(t.Context(), nil)); len(status.Dirty) != 1 || client.IsThere() {
			t.Errorf("with a watcher that is %s, got %+v, and it is asked again: %v", state, status, client.IsThere())
		}
	}
	check("gone")
	// The kernel takes connections for a process that is suspended.
	silent := testtools.Must(net.ListenUnix("unix", address(w.Root)))
	defer silent.Close()
	client = NewClient(w.Root)
	check("suspended")
}

func TestAFolderThatCannotBeWatchedEndsTheAnswers(t *testing.T) {
	w := newWatched(t)
	w.close()
	watcher := New(t.Context(), Options{Root: w.Root, Repo: w.Repo, Storage: w.Storage, Interval: time.Millisecond, Warn: func(string) {}})
	defer watcher.Close()
	if !watcher.Answers() {
		t.Fatal("the watcher does not answer")
	}
	// No system takes a path this long, which is as near as a test gets to having no watches left.
	root := testtools.Must(os.OpenRoot(w.Root))
	defer root.Close()
	if err := root.MkdirAll(filepath.Join(slices.Repeat([]string{strings.Repeat("d", 200)}, 25)...), 0o777); err != nil {
		t.Fatal(err)
	}
	if scan, ok := NewClient(w.Root).Scan(t.Context()); ok {
		t.Errorf("answered %+v", scan)
	}
	if err := watcher.Wait(t.Context(), true); err != nil || watcher.Answers() || watcher.Name() != "poll" {
		t.Errorf("got %v; it waits with %s, and answers: %v", err, watcher.Name(), watcher.Answers())
	}
}
