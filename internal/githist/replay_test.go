package githist

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"winnow/internal/git"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/testtools"
)

var (
	seeds = flag.Int("seeds", 12, "the number of random histories")
	repos = flag.String("repos", "", "a list of repositories, like PATH, in which to compare every file and function with git")
)

func TestMain(m *testing.M) {
	testtools.IsolateGit()
	os.Exit(m.Run())
}

// A fixture is a repository, with a storage folder outside it.
type fixture struct {
	*testing.T
	dir, storage string
	warnings     []string
}

func (f *fixture) pipe(input string, argv ...string) string {
	f.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(f.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = f.dir, strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		f.Fatalf("%q: %v\n%s", argv, err, &stderr)
	}
	return string(out)
}

func (f *fixture) git(args ...string) string {
	f.Helper()
	return f.pipe("", append([]string{"git"}, args...)...)
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, dir: t.TempDir(), storage: t.TempDir()}
	f.git("init", "-qb", "main")
	return f
}

func randomFixture(t *testing.T, seed uint64) *fixture {
	f := newFixture(t)
	f.pipe(randomHistory(seed, 70), "git", "fast-import", "--quiet", "--force")
	if err := os.WriteFile(filepath.Join(f.dir, ".mailmap"), []byte(storyMailmap), 0o666); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *fixture) open() *History {
	f.Helper()
	h, err := Open(f.Context(), Options{
		Repo: testtools.Must(git.Open(f.Context(), f.dir)), Storage: f.storage,
		Note: func(string) {}, Warn: func(message string) { f.warnings = append(f.warnings, message) },
	})
	if err != nil {
		f.Fatal(err)
	}
	return h
}

// blame is the oracle for Owners. It also returns the number of lines.
func (f *fixture) blame(path string) (owners map[git.Person]int, lines int) {
	owners = map[git.Person]int{}
	var name string
	for line := range strings.SplitSeq(f.git("blame", "--line-porcelain", "HEAD", "--", path), "\n") {
		if rest, ok := strings.CutPrefix(line, "author "); ok {
			name = rest
		} else if rest, ok := strings.CutPrefix(line, "author-mail "); ok {
			owners[readablePerson(git.Person{Name: name, Email: rest[1 : len(rest)-1]})]++
			lines++
		}
	}
	return owners, lines
}

// logLines is the oracle for Lines. It has no answer where an assertion fails in git.
func (f *fixture) logLines(path string, span [2]int) (commits []string, ok bool) {
	out, err := exec.CommandContext(f.Context(), "git", "-C", f.dir, "log", "--no-patch", "--format=%H", fmt.Sprintf("-L%d,%d:%s", span[0], span[1], path), "HEAD").CombinedOutput()
	if err != nil && !strings.Contains(string(out), "line-log.c") {
		f.Fatalf("git log -L: %v\n%s", err, out)
	}
	return slices.Sorted(strings.FieldsSeq(string(out))), err == nil
}

// A tally counts the answers that were compared, and those that needed no help from git.
type tally struct{ files, filesReplayed, spans, spansReplayed, spansEstimated int }

func (n tally) String() string {
	return fmt.Sprintf("%d files, %d replayed; %d ranges, %d replayed, and %d right by the replay alone", n.files, n.filesReplayed, n.spans, n.spansReplayed, n.spansEstimated)
}

func ids(commits []Commit) (list []string) {
	for _, c := range commits {
		list = append(list, c.ID)
	}
	slices.Sort(list)
	return list
}

// compare checks every file's owners, and the commits of the lines that choose returns.
func (f *fixture) compare(h *History, n *tally, choose func(path string, lines int) [][2]int) {
	var paths []string
	for _, entry := range testtools.Must(h.opts.Repo.Files(f.Context(), "HEAD")) {
		if entry.Mode != git.ModeSubmodule {
			paths = append(paths, entry.Path)
		}
	}
	testtools.Equal(f, "the number of files", len(h.Files), len(paths))
	for _, path := range paths {
		want, lines := f.blame(path)
		if got := testtools.Must(h.Owners(f.Context(), path, false)); !maps.Equal(got, want) {
			f.Errorf("the owners of %q are %v, and git blame says %v", path, got, want)
		}
		current, _ := h.view.current(path)
		if _, doubts := h.view.blame(current); doubts == 0 {
			n.filesReplayed++
		}
		n.files++
		for _, span := range choose(path, lines) {
			got := ids(testtools.Must(h.Lines(f.Context(), path, span[0], span[1])))
			want, ok := f.logLines(path, span)
			if !ok {
				f.Logf("git aborts on lines %v of %q", span, path)
				continue
			} else if !slices.Equal(got, want) {
				f.Errorf("lines %v of %q have the commits %.7s, and git log -L says %.7s", span, path, got, want)
			}
			estimate, exact, _ := h.Estimate(f.Context(), path, span[0], span[1])
			if n.spans++; exact {
				n.spansReplayed++
			}
			if slices.Equal(ids(estimate), want) {
				n.spansEstimated++
			}
		}
	}
}

func randomSpans(seed uint64, count int) func(string, int) [][2]int {
	random := rand.New(rand.NewPCG(seed, 1))
	return func(_ string, lines int) (spans [][2]int) {
		for range min(count, lines) {
			first := 1 + random.IntN(lines)
			spans = append(spans, [2]int{first, min(lines, first+random.IntN(12))})
		}
		return spans
	}
}

func TestRandomHistoriesAgreeWithGit(t *testing.T) {
	var n tally
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := randomFixture(t, seed)
			// Half of the histories are read in two parts.
			if head := strings.TrimSpace(f.git("rev-parse", "HEAD")); seed%2 == 1 {
				f.git("update-ref", "HEAD", strings.Fields(f.git("rev-list", "HEAD"))[20])
				f.open()
				f.git("update-ref", "HEAD", head)
			}
			f.compare(f.open(), &n, randomSpans(seed, 6))
		})
	}
	t.Log(n)
	// Git agrees with itself, so the comparison says little unless most answers are replayed.
	if 3*n.filesReplayed < 2*n.files || 2*n.spansReplayed < n.spans {
		t.Errorf("too much is left to git: %v", n)
	}
}

func TestRealRepositoriesAgreeWithGit(t *testing.T) {
	if *repos == "" {
		t.Skip("name some with -repos")
	}
	for _, dir := range filepath.SplitList(*repos) {
		f := &fixture{T: t, dir: dir, storage: t.TempDir()}
		var n tally
		h := f.open()
		f.compare(h, &n, func(path string, _ int) (spans [][2]int) {
			if !languages.IsSource(path) {
				return nil
			}
			for _, symbol := range languages.Extract(path, []byte(f.git("show", "HEAD:"+path)), false).Symbols {
				if (symbol.Kind == lang.Function || symbol.Kind == lang.Method) && symbol.Line > 0 {
					spans = append(spans, [2]int{symbol.Line, symbol.EndLine})
				}
			}
			return spans
		})
		t.Logf("%s: %d commits; %v", filepath.Base(dir), h.Commits, n)
	}
}
