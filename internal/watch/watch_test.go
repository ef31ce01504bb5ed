package watch

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"winnow/internal/git"
)

func TestOnlyWhatGitSeesIsWatched(t *testing.T) {
	dir := t.TempDir()
	sh := func(script string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
	}
	sh(`git init -q --template= .; mkdir -p src/empty build/deep vendor/kept vendor/other kept .winnow; git init -q nested
		printf 'build/\nvendor/\n*.log\n' >.gitignore; touch src/a.log vendor/kept/a.py vendor/other/b.py; git add -f vendor/kept/a.py`)
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	w, err := newWatches(t.Context(), &Options{Root: repo.Root, Repo: repo, Storage: filepath.Join(repo.Root, "kept")}, true)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	var watched []string
	for _, path := range w.WatchList() {
		rel, _ := filepath.Rel(repo.Root, path)
		watched = append(watched, filepath.ToSlash(rel))
	}
	want := strings.Fields(". .git .git/refs .git/refs/heads kept src src/empty vendor vendor/kept")
	if slices.Sort(watched); !slices.Equal(watched, want) {
		t.Errorf("watching %q, want %q", watched, want)
	}

	// Events come in order, so the first that counts must be the last write.
	sh(`for f in src/a.log build/x .winnow/store kept/store.1.tmp kept/history.db-wal kept/.gitignore .git/index.lock .git/FETCH_HEAD; do echo x >$f; done
		mv kept/store.1.tmp kept/store; echo x >src/last.py`)
	for event := range w.Events {
		if w.effectOf(event) != none {
			if filepath.Base(event.Name) != "last.py" {
				t.Errorf("woken by %v", event)
			}
			return
		}
	}
}
