package githist

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"winnow/internal/git"
	"winnow/internal/testtools"
)

func (f *fixture) write(path, text string) {
	f.Helper()
	if err := os.WriteFile(filepath.Join(f.dir, path), []byte(text), 0o666); err != nil {
		f.Fatal(err)
	}
}

// commit adds a line to each of some files, and commits all that has changed.
func (f *fixture) commit(author string, paths ...string) {
	f.Helper()
	for _, path := range paths {
		old, _ := os.ReadFile(filepath.Join(f.dir, path))
		f.write(path, fmt.Sprintf("%s%s = %q\n", old, author, fmt.Sprint(path, len(old))))
	}
	f.git("add", "--all")
	f.git("commit", "-qm", "by "+author, "--author", author+" <"+author+"@example.com>")
}

func (f *fixture) clone(flags ...string) *fixture {
	clone := &fixture{T: f.T, dir: f.TempDir(), storage: f.TempDir()}
	f.git("config", "uploadpack.allowFilter", "true")
	f.git(append(append([]string{"clone", "-q"}, flags...), "file://"+f.dir, clone.dir)...)
	return clone
}

// owners returns them as "name:lines", by name.
func (f *fixture) owners(h *History, path string) string {
	counts := map[string]int{}
	for person, lines := range testtools.Must(h.Owners(f.Context(), path, false)) {
		counts[person.Name] = lines
	}
	return strings.Trim(fmt.Sprint(counts)[len("map"):], "[]")
}

// authors returns those of a file's commits as "name+added-removed", the newest first.
func (f *fixture) authors(h *History, path string) string {
	var list []string
	for _, c := range testtools.Must(h.Log(f.Context(), path)) {
		list = append(list, fmt.Sprintf("%s+%d-%d", c.Author.Name, c.Added, c.Removed))
	}
	return strings.Join(list, " ")
}

// traced returns the git commands that an action starts.
func (f *fixture) traced(action func()) string {
	trace := filepath.Join(f.TempDir(), "trace")
	f.Setenv("GIT_TRACE2", trace)
	action()
	f.Setenv("GIT_TRACE2", "0")
	return string(testtools.Must(os.ReadFile(trace)))
}

func TestOnlyNewCommitsAreRead(t *testing.T) {
	f := newFixture(t)
	f.commit("one", "a.py")
	f.commit("two", "a.py")
	var h *History
	trace := f.traced(func() { h = f.open() })
	testtools.Equal(t, "the first reading", [2]int{h.NewCommits, strings.Count(trace, "cmd_name log")}, [2]int{2, 1})

	trace = f.traced(func() { h = f.open() })
	testtools.Equal(t, "the second", [3]int{h.Commits, h.NewCommits, strings.Count(trace, "cmd_name log")}, [3]int{2, 0, 0})

	f.commit("three", "a.py")
	h = f.open()
	testtools.Equal(t, "after a commit", [2]int{h.Commits, h.NewCommits}, [2]int{3, 1})
	testtools.Equal(t, "the owners", f.owners(h, "a.py"), "one:1 three:1 two:1")
}

func TestSwitchingAndRebasing(t *testing.T) {
	f := newFixture(t)
	f.commit("one", "a.py", "b.py")
	f.git("switch", "-qc", "topic")
	f.commit("two", "a.py")
	testtools.Equal(t, "the commits of the branch", f.open().BranchCommits, 1)

	f.git("switch", "-q", "main")
	h := f.open()
	testtools.Equal(t, "back on main", [3]int{h.Commits, h.NewCommits, h.BranchCommits}, [3]int{1, 0, 0})
	testtools.Equal(t, "the log on main", f.authors(h, "a.py"), "one+1-0")

	// Git forgets the old tip, which the stored log still has.
	f.commit("three", "b.py")
	f.git("rebase", "-q", "main", "topic")
	f.git("update-ref", "-d", "ORIG_HEAD")
	f.git("reflog", "expire", "--expire=now", "--all")
	f.git("gc", "-q", "--prune=now")
	h = f.open()
	testtools.Equal(t, "after the rebase", [2]int{h.Commits, h.NewCommits}, [2]int{3, 2})
	testtools.Equal(t, "the log after the rebase", f.authors(h, "a.py"), "two+1-0 one+1-0")
	f.compare(h, new(tally), randomSpans(1, 2))
}

func TestACommitStaysWithItsFileWhenAnotherTakesTheName(t *testing.T) {
	f := newFixture(t)
	f.commit("first", "a.py", "twin.py")
	f.git("rm", "-q", "twin.py")
	f.commit("remover")
	f.git("branch", "side")
	f.git("mv", "a.py", "b.py")
	f.commit("mover")
	f.commit("newcomer", "a.py", "twin.py")
	// The side branch is read after the name was taken.
	f.open()
	f.git("switch", "-q", "side")
	f.commit("side", "a.py", "twin.py")
	f.git("switch", "-q", "main")
	f.git("merge", "-q", "--strategy=ours", "--no-edit", "side")
	h := f.open()
	testtools.Equal(t, "the renamed file", f.authors(h, "b.py"), "side+1-0 mover+0-0 first+1-0")
	testtools.Equal(t, "the new one", f.authors(h, "a.py"), "newcomer+1-0")
	testtools.Equal(t, "one that both sides brought back", f.authors(h, "twin.py"), "side+1-0 newcomer+1-0 remover+0-1 first+1-0")
}

func TestAMergeThatMovesAProjectIntoAFolder(t *testing.T) {
	f := newFixture(t)
	f.commit("library", "a.py")
	f.git("switch", "-q", "--orphan", "host")
	f.commit("host", "b.py")
	f.git("merge", "-q", "--strategy=ours", "--no-commit", "--allow-unrelated-histories", "main")
	f.git("read-tree", "--prefix=lib/", "-u", "main")
	f.commit("merger")
	testtools.Equal(t, "the log", f.authors(f.open(), "lib/a.py"), "library+1-0")
}

func TestAShallowCloneWarnsUntilItIsDeepened(t *testing.T) {
	f := newFixture(t)
	f.commit("one", "a.py")
	f.commit("two", "a.py")
	clone := f.clone("--depth=1")
	h := clone.open()
	testtools.Equal(t, "the owners", clone.owners(h, "a.py"), "two:2")
	if len(h.Warnings) != 1 || !strings.Contains(h.Warnings[0], "git fetch --unshallow") {
		t.Errorf("the warnings are %q", h.Warnings)
	}

	clone.git("fetch", "-q", "--unshallow")
	h = clone.open()
	testtools.Equal(t, "the owners of all commits", clone.owners(h, "a.py"), "one:1 two:1")
	testtools.Equal(t, "the number of warnings", len(h.Warnings), 0)
}

func TestReplacementsCountWhileGitUsesThem(t *testing.T) {
	f := newFixture(t)
	f.commit("one", "a.py")
	f.commit("two", "a.py")
	f.git("replace", "--graft", "HEAD")
	testtools.Equal(t, "with one", f.owners(f.open(), "a.py"), "two:2")
	f.git("config", "core.useReplaceRefs", "false")
	testtools.Equal(t, "with the setting off", f.owners(f.open(), "a.py"), "one:1 two:1")
	f.git("config", "--unset", "core.useReplaceRefs")
	f.open()
	t.Setenv("GIT_NO_REPLACE_OBJECTS", "1")
	testtools.Equal(t, "with the variable", f.owners(f.open(), "a.py"), "one:1 two:1")
}

func TestAPathIsNoPattern(t *testing.T) {
	f := newFixture(t)
	f.commit("one", ":a.txt")
	f.commit("two", ":a.txt")
	// Git is asked about the lines of what is not code.
	testtools.Equal(t, "the commits", len(testtools.Must(f.open().Lines(f.Context(), ":a.txt", 1, 2))), 2)
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	f := newFixture(t)
	f.commit("one", "a.py")
	f.commit("two", "a.py")
	clone := f.clone("--filter=blob:none")
	var h *History
	if trace := clone.traced(func() { h = clone.open() }); strings.Contains(trace, "cmd_name fetch") {
		t.Errorf("reading the history fetched:\n%s", trace)
	}
	testtools.Equal(t, "the log", clone.authors(h, "a.py"), "two+0-0 one+0-0")
	if len(h.Warnings) != 1 || !strings.Contains(h.Warnings[0], "partial") {
		t.Errorf("the warnings are %q", h.Warnings)
	}
}

func TestNoCommits(t *testing.T) {
	f := newFixture(t)
	h := f.open()
	testtools.Equal(t, "the warnings", strings.Join(h.Warnings, ";"), "the repository has no commits yet")
	testtools.Equal(t, "the owners and the log", f.owners(h, "a.py")+f.authors(h, "a.py"), "")
}

func TestARootIsCountedWhenItMatters(t *testing.T) {
	f := newFixture(t)
	f.write("edited.txt", "1\n2\n3\n")
	f.write("still.txt", "1\n2\nno line end")
	f.write("empty.txt", "")
	f.write("image.png", "\x00\n\x01\n")
	f.commit("one")
	f.open()
	f.git("mv", "still.txt", "moved.txt")
	f.commit("two", "edited.txt")
	h := f.open()
	for path, want := range map[string]string{
		"edited.txt": "0.625; one:3 two:1; two+1-0 one+3-0",
		"moved.txt":  "1; one:3; two+0-0 one+3-0",
		"empty.txt":  "0; ; one+0-0",
		"image.png":  "1; one:2; one+0-0",
	} {
		testtools.Equal(t, path, fmt.Sprintf("%v; %s; %s", h.File(path).Concentration, f.owners(h, path), f.authors(h, path)), want)
	}
}

func TestDamagedFilesAreReadAgain(t *testing.T) {
	f := newFixture(t)
	f.commit("one", "a.py")
	f.commit("two", "a.py")
	for name, damage := range map[string]func([]byte) []byte{
		"empty":   func([]byte) []byte { return nil },
		"cut":     func(data []byte) []byte { return data[:len(data)/2] },
		"flipped": func(data []byte) []byte { data[len(data)-3] ^= 1; return data },
	} {
		h := f.open()
		for _, file := range []string{h.file(logSuffix), h.file(summarySuffix)} {
			if err := os.WriteFile(file, damage(testtools.Must(os.ReadFile(file))), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		h = f.open()
		testtools.Equal(t, name, fmt.Sprint(h.NewCommits, " ", f.owners(h, "a.py")), "2 one:1 two:1")
	}
}

func TestAChangedMailmapReadsNoCommit(t *testing.T) {
	f := newFixture(t)
	f.commit("one", "a.py")
	f.commit("two", "a.py")
	testtools.Equal(t, "the concentration", f.open().File("a.py").Concentration, 0.5)
	f.write(".mailmap", "one <one@example.com> <two@example.com>\n")
	h := f.open()
	testtools.Equal(t, "with a mailmap", fmt.Sprint(h.NewCommits, h.File("a.py").Concentration, " ", f.owners(h, "a.py")), "0 1 one:2")
}

func TestIgnoredRevisions(t *testing.T) {
	f := newFixture(t)
	f.write("a.py", "value = compute(1, 2)\n")
	f.commit("one")
	f.write("a.py", "value = compute(1,2)\n")
	f.commit("formatter")
	f.git("config", "blame.ignoreRevsFile", ".ignored")
	testtools.Equal(t, "without the file", f.owners(f.open(), "a.py"), "formatter:1")
	testtools.Equal(t, "the number of warnings", len(f.warnings), 1)
	f.write(".ignored", f.git("rev-parse", "HEAD"))
	testtools.Equal(t, "with the file", f.owners(f.open(), "a.py"), "one:1")
}

func TestAUsersSettingsChangeNothing(t *testing.T) {
	f := randomFixture(t, 3)
	everything := func() string {
		f.storage = t.TempDir()
		h := f.open()
		var all strings.Builder
		for _, file := range h.Files {
			fmt.Fprintln(&all, file, f.authors(h, file.Path), f.owners(h, file.Path))
			// The fall-backs too.
			blamed, err := h.opts.Repo.Blame(f.Context(), "HEAD", file.Path, false)
			if fmt.Fprintln(&all, blamed, err); len(blamed) > 0 {
				fmt.Fprintln(&all, testtools.Must(h.opts.Repo.LogLines(f.Context(), "HEAD", file.Path, 1, 1)))
				fmt.Fprintln(&all, testtools.Must(h.Lines(f.Context(), file.Path, 1, 1)))
			}
		}
		return all.String()
	}
	want := everything()
	for _, setting := range strings.Fields(`core.pager=false pager.log=false color.ui=always color.diff=always diff.external=false
		diff.noprefix=true diff.mnemonicPrefix=true diff.algorithm=patience diff.indentHeuristic=false diff.renames=copies diff.renameLimit=1
		diff.context=9 diff.interHunkContext=9 diff.suppressBlankEmpty=true diff.relative=true diff.orderFile=missing core.quotePath=false
		core.abbrev=5 log.abbrevCommit=true log.decorate=full log.follow=true log.showRoot=false log.showSignature=true log.date=relative
		log.diffMerges=combined log.mailmap=false format.pretty=oneline i18n.logOutputEncoding=UTF-16 blame.showEmail=true blame.coloring=highlightRecent`) {
		key, value, _ := strings.Cut(setting, "=")
		f.git("config", key, value)
	}
	t.Setenv("GIT_DIFF_OPTS", "--unified=7")
	t.Setenv("GIT_EXTERNAL_DIFF", "false")
	testtools.Equal(t, "the answers", everything(), want)
}

func TestPartners(t *testing.T) {
	f := newFixture(t)
	// A commit of over 50 files pairs none.
	many := []string{"a.py", "c.py"}
	for i := range 49 {
		many = append(many, fmt.Sprint(i))
	}
	f.commit("one", many...)
	f.commit("one", "a.py", "b.py", "c.py")
	partners := func() (list []string) {
		h := f.open()
		for _, partner := range testtools.Must(h.Partners(f.Context(), "a.py", 0)) {
			list = append(list, fmt.Sprint(partner.Path, ":", partner.Commits))
		}
		return append(list, fmt.Sprint("from ", h.Threshold))
	}
	testtools.Equal(t, "with one author", fmt.Sprint(partners()), "[b.py:1 c.py:1 from 1]")

	f.git("mv", "b.py", "renamed.py")
	f.commit("two", "a.py")
	testtools.Equal(t, "with two", fmt.Sprint(partners()), "[renamed.py:2 from 2]")

	for range 13 {
		f.commit("two", "c.py")
	}
	testtools.Equal(t, "with 16 commits", fmt.Sprint(partners()), "[from 3]")
}

func TestAuthorsThatAreNotUTF8(t *testing.T) {
	f := newFixture(t)
	f.pipe("commit refs/heads/main\ncommitter caf\xe9 <c@example.com> 1700000000 +0000\ndata 4\nd\xe9j\xe0\nM 644 inline a.py\ndata 2\n1\n", "git", "fast-import", "--quiet")
	c := testtools.Must(f.open().Log(f.Context(), "a.py"))[0]
	testtools.Equal(t, "the author", c.Author, git.Person{Name: "café", Email: "c@example.com"})
	testtools.Equal(t, "the subject", c.Subject, "déjà")
}
