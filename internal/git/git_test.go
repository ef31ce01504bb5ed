package git

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"winnow/internal/testtools"
)

func TestMain(m *testing.M) {
	testtools.IsolateGit()
	os.Exit(m.Run())
}

// sh runs a script in dir. In it, "save NAME" commits a new file.
func sh(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `save() { echo "$1" >"$1"; git add -A; git commit -qm "$1"; }`+"\n"+script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// repo runs a script in a new repository, and opens the folder it ends in.
// Its settings are those that change git's output.
func repo(t *testing.T, script string) *Repo {
	t.Helper()
	out := sh(t, t.TempDir(), `git init -qb main r; cd r
		printf '[color]\nui=always\n[diff]\nrenames=copies\nignoreSubmodules=all\nrelative=true\n[core]\nabbrev=5\n' >>.git/config
		printf '[status]\nshowUntrackedFiles=no\nshowStash=true\nrenames=true\nshort=true\n' >>.git/config
		`+script+"\necho; pwd")
	r, err := Open(t.Context(), out[strings.LastIndexByte(out, '\n')+1:])
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func code(err error) string {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Code
	}
	return ""
}

func paths(entries []Entry) (list []string) {
	for _, e := range entries {
		list = append(list, e.Path)
	}
	return list
}

func TestStatus(t *testing.T) {
	const submodule = "git init -qb main ../s; (cd ../s; save x); git submodule -q add ../s s; git config submodule.s.ignore all; save a;"
	for _, tt := range []struct {
		name, script string
		want         []string
	}{
		{"clean", "save a", nil},
		{"no commits", "touch a b; git add a", []string{"a", "b"}},
		{"edits", "save a; save b; save c; echo 1 >a; git add a; echo 2 >b; rm c", []string{"a", "b", "c"}},
		{"rename", "save a; git mv a b", []string{"a", "b"}},
		{"untracked", "save a; echo '*.o' >.gitignore; mkdir -p d/e; touch d/e/f d/x.o 'é \"q' 'l\nm'", []string{".gitignore", "d/e/f", "l\nm", `é "q`}},
		{"removed from the index", "save a; git rm -q --cached a", []string{"a"}},
		{"intent to add", "save a; git rm -q --cached a; touch b; git add -N a b", []string{"a", "b"}},
		{"file becomes folder", "save a; rm a; mkdir a; touch a/b", []string{"a", "a/b"}},
		{"stash", "save a; echo 1 >a; git stash -q", nil},
		{"assume unchanged", "save a; git update-index --assume-unchanged a; echo 1 >a", []string{"a"}},
		{"skip worktree", "save a; git update-index --skip-worktree a; echo 1 >a", []string{"a"}},
		{"sparse", "mkdir d e; save d/a; save d/b; save e/c; git sparse-checkout set e", nil},
		{"merge conflict", "save a; git checkout -qb x; echo 1 >'a b'; save b; git checkout -q main; echo 2 >'a b'; save c; ! git merge x", []string{"a b", "b"}},
		{"conflict in a renamed file", "seq 20 >a; save z; git checkout -qb x; git mv a b; echo 1 >>b; save z; git checkout -q main; echo 2 >>a; save z; ! git merge x", []string{"a", "b"}},
		{"rebase conflict", "save a; git checkout -qb x; echo 1 >a; save z; git checkout -q main; echo 2 >a; save z; ! git rebase x", []string{"a"}},
		{"nested repository", "save a; git init -qb main d/n; touch d/n/x", []string{"d/n"}},
		{"same size and time", "save a; touch -r a ../t; echo b >a; touch -r ../t a", []string{"a"}},
		{"touched", "save a; touch a", nil},
		{"touched, with CRLF on disk", "git config core.autocrlf true; save a; rm a; git checkout -q a; touch -d 2001-01-01 a", nil},
		{"touched, with a filter", "git config filter.up.clean 'cut -c1'; echo 'ab filter=up' >.gitattributes; save ab; touch -d 2001-01-01 ab", nil},
		{"mode", "save a; chmod +x a", []string{"a"}},
		{"mode, overlooked", "save a; git config core.fileMode false; chmod +x a", nil},
		{"link", "ln -s x l; ln -s x m; save a; rm l m; ln -s y l; ln -s x m", []string{"l"}},
		{"folder becomes link", "mkdir d; save d/a; mv d ../d; ln -s ../d d", []string{"d", "d/a"}},
		{"folder becomes file", "mkdir d; save d/a; rm -r d; touch d", []string{"d", "d/a"}},
		{"folder is gone", "mkdir -p d/e; save d/e/a; rm -r d", []string{"d/e/a"}},
		{"tracked in an ignored folder", "mkdir d; save d/a; echo d/ >.git/info/exclude; echo 1 >d/a; touch d/b", []string{"d/a"}},
		{"names that look like magic", "save a; echo '!k*' >.git/info/exclude; touch ':(top)x' ':!y' '*' k; mkfifo pipe", []string{"*", ":!y", ":(top)x", "k"}},
		{"index version 4", "mkdir d; save d/aa; save d/ab; git update-index --index-version 4; echo 1 >d/ab", []string{"d/ab"}},
		{"split index", "save a; save b; git update-index --split-index; echo 1 >b", []string{"b"}},
		{"sparse index", "mkdir d e; save d/a; save e/c; git sparse-checkout set --sparse-index e; echo 1 >e/c", []string{"e/c"}},
		{"SHA-256", "git init -qb main --object-format=sha256 ../h; cd ../h; save a; save b; echo c >b", []string{"b"}},
		{"clean submodule", submodule, nil},
		{"edited submodule", submodule + "echo 1 >s/x", []string{"s"}},
		{"new file in a submodule", submodule + "touch s/y", []string{"s"}},
		{"moved submodule", submodule + "(cd s; save y); git add -f s", []string{"s"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := repo(t, tt.script)
			status, err := r.Status(t.Context(), nil)
			if err != nil {
				t.Fatal(err)
			}
			if got := paths(status.Dirty); !slices.Equal(got, tt.want) {
				t.Errorf("dirty = %q, want %q", got, tt.want)
			}
			if want := sh(t, r.Root, "git rev-parse -q --verify HEAD || true"); status.Head != want {
				t.Errorf("head = %q, want %q", status.Head, want)
			}
			if want := sh(t, r.Root, "git branch --show-current"); status.Branch != want {
				t.Errorf("branch = %q, want %q", status.Branch, want)
			}
			for _, e := range status.Dirty {
				want := sh(t, r.Root, "git --literal-pathspecs ls-tree HEAD -- '"+e.Path+"' 2>/dev/null | grep -v ^04 | cut -f1 | cut -d' ' -f3")
				if e.ID != want || (e.Mode == 0) != (want == "") {
					t.Errorf("%+v: HEAD has %q", e, want)
				}
			}
		})
	}
}

func TestOpen(t *testing.T) {
	root := repo(t, "mkdir -p d/.git; save a; git worktree add -q ../w; mkdir ../w/d; echo 1 >a; echo 1 >../w/a").Root
	linked := filepath.Join(filepath.Dir(root), "w")
	for _, tt := range []struct {
		name, dir, want string
		env             map[string]string
	}{
		{"subfolder", root + "/d", root, nil},
		{"linked work tree", linked + "/d", linked, nil},
		{"hook", root + "/d", root, map[string]string{"GIT_INDEX_FILE": ".git/index"}},
		{"hook in a linked work tree", linked + "/d", linked, map[string]string{"GIT_DIR": root + "/.git/worktrees/w"}},
		{"relative variables", root + "/d", root, map[string]string{"GIT_DIR": "../.git", "GIT_WORK_TREE": ".."}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			for name, value := range tt.env {
				t.Setenv(name, value)
			}
			r, err := Open(t.Context(), tt.dir)
			if err != nil || r.Root != tt.want {
				t.Fatalf("Open = %+v, %v; want %s", r, err, tt.want)
			}
			if status, err := r.Status(t.Context(), nil); err != nil || !slices.Equal(paths(status.Dirty), []string{"a"}) {
				t.Errorf("Status = %+v, %v", status, err)
			}
		})
	}
	for _, dir := range []string{t.TempDir(), root + "/absent"} {
		if _, err := Open(t.Context(), dir); code(err) != NotARepo {
			t.Errorf("Open(%s): %v", dir, err)
		}
	}
}

func TestFilesAndDiff(t *testing.T) {
	r := repo(t, "mkdir a; save a/b; save a.c; git mv a.c d; chmod +x a/b; ln -s d l; git add -A; git commit -qm x")
	id := func(content string) string { return BlobID([]byte(content), "") }
	script, moved, link := Entry{"a/b", id("a/b\n"), ModeExecutable}, Entry{"d", id("a.c\n"), ModeFile}, Entry{"l", id("d"), ModeLink}
	old := []Entry{{"a.c", id("a.c\n"), ModeFile}, {"a/b", id("a/b\n"), ModeFile}}
	if got, err := r.Files(t.Context(), "HEAD~"); err != nil || !slices.Equal(got, old) {
		t.Errorf("Files = %v, %v", got, err)
	}
	want := []Delta{{"a.c", old[0], Entry{Path: "a.c"}}, {"a/b", old[1], script}, {"d", Entry{Path: "d"}, moved}, {"l", Entry{Path: "l"}, link}}
	if got, err := r.Diff(t.Context(), "HEAD~", "HEAD"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Diff = %v, %v", got, err)
	}
	if _, err := r.Diff(t.Context(), strings.Repeat("1", 40), "HEAD"); code(err) != CommandFailed {
		t.Errorf("Diff from a missing commit: %v", err)
	}
	for _, ref := range []string{"", "--output=x"} {
		if _, err := r.Diff(t.Context(), "HEAD", ref); !errors.Is(err, ErrBadRef) {
			t.Errorf("Diff to %q: %v", ref, err)
		}
	}
}

func TestObjects(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		r := repo(t, "git init -qb main --object-format="+format+" ../o; cd ../o; touch empty; seq 50000 >big; save a")
		files, err := r.Files(t.Context(), "HEAD")
		if err != nil {
			t.Fatal(err)
		}
		objects := r.Objects(t.Context())
		if _, err := objects.Read(BlobID([]byte("absent"), files[0].ID)); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("missing object: %v", err)
		}
		var readers sync.WaitGroup
		for _, file := range slices.Repeat(files, 4) {
			readers.Go(func() {
				if data, err := objects.Read(file.ID); err != nil || BlobID(data, file.ID) != file.ID {
					t.Errorf("%s: read %d bytes, %v", file.Path, len(data), err)
				}
			})
		}
		readers.Wait()
		objects.Close()
	}
}

func TestFailures(t *testing.T) {
	r := repo(t, "save a")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.Status(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	sh(t, r.Root, "echo junk >.git/index")
	if _, err := r.Status(t.Context(), nil); code(err) != CommandFailed {
		t.Errorf("damaged index: %v", err)
	}
	sh(t, r.Root, "rm -rf .git")
	objects := r.Objects(t.Context())
	defer objects.Close()
	if _, err := objects.Read(BlobID(nil, "")); code(err) != NotARepo {
		t.Errorf("no repository: %v", err)
	}
}

func TestWalk(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "mkdir -p a/__pycache__ env node_modules .winnow; touch a.c a/b a/__pycache__/c env/pyvenv.cfg node_modules/d .winnow/e; ln -s . loop; mkfifo pipe")
	if got, err := Walk(dir); err != nil || !slices.Equal(got, []string{"a.c", "a/b", "loop"}) {
		t.Errorf("Walk = %q, %v", got, err)
	}
	if _, err := Walk(dir + "/absent"); err == nil {
		t.Error("Walk of an absent folder succeeded")
	}
}
