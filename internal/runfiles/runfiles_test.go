package runfiles

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"winnow/internal/testtools"
)

func printed(outputs ...string) *Bundle {
	b := new(Bundle)
	for _, output := range outputs {
		b.AddOutput([]byte(output))
	}
	return b
}

func keep(t *testing.T, f Folder, id string, b *Bundle) []File {
	t.Helper()
	if err := f.Keep(id, b, time.Now())(true); err != nil {
		t.Fatal(err)
	}
	return testtools.Must(f.List(context.Background(), id, time.Now()))
}

func names(files []File) (all []string) {
	for _, file := range files {
		all = append(all, file.Name)
	}
	return all
}

func TestReportsAreCopiedUnderNamesOfTheirOwn(t *testing.T) {
	const passing = `<testsuite><testcase name="a"/></testsuite>`
	dir, b := t.TempDir(), printed("ok\n")
	for _, file := range [][2]string{
		{"b/JUnit.xml", passing + "\r\n"}, {"a/junit.xml", "\ufeff" + passing}, {"output.log", passing},
		{"large.xml", passing + strings.Repeat(" ", maxReportsSize)},
	} {
		path := filepath.Join(dir, file[0])
		_ = os.MkdirAll(filepath.Dir(path), 0o777)
		testtools.Equal(t, "writing", os.WriteFile(path, []byte(file[1]), 0o666), nil)
		testtools.Equal(t, "the cases of "+path, len(testtools.Must(b.ReadReport(path)).Cases), 1)
	}
	files := keep(t, In(filepath.Join(dir, "é #1%20")), "run", b)
	testtools.Equal(t, "names", names(files), []string{"JUnit-2.xml", "junit.xml", LogName, "output-2.log"})
	kept := testtools.Must(url.Parse(files[1].URL)).Path
	testtools.Equal(t, "the URL's file", string(testtools.Must(os.ReadFile(kept))), "\ufeff"+passing)
	for _, path := range []string{kept, filepath.Dir(kept)} {
		if mode := testtools.Must(os.Stat(path)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", path, mode)
		}
	}
}

func TestOldRunsGo(t *testing.T) {
	f, now := In(t.TempDir()), time.Now()
	age := func(name string, by time.Duration) {
		path := filepath.Join(string(f), name)
		_ = os.MkdirAll(path, 0o700)
		testtools.Equal(t, "dating", os.Chtimes(path, now, now.Add(-by)), nil)
	}
	age(draftPrefix+"dead", 2*maxDraftAge)
	age(draftPrefix+"live", maxDraftAge/2)
	for i := range MaxRuns + 2 {
		keep(t, f, fmt.Sprint(i), printed("x"))
		age(fmt.Sprint(i), time.Duration(100-i)*time.Second)
	}
	keep(t, f, "silent", printed())
	has := func(name string) bool { _, err := os.Stat(filepath.Join(string(f), name)); return err == nil }
	testtools.Equal(t, "what is left", []bool{has("1"), has("2"), has("silent"), has(draftPrefix + "dead"), has(draftPrefix + "live")}, []bool{false, true, false, false, true})

	expires := testtools.Must(f.List(context.Background(), "5", now))[0].Expires
	testtools.Equal(t, "just before it expires", len(testtools.Must(f.List(context.Background(), "5", expires.Add(-time.Second)))), 1)
	testtools.Equal(t, "just after", len(testtools.Must(f.List(context.Background(), "5", expires.Add(time.Second)))), 0)
	age("5", maxAge)
	keep(t, f, "silent", printed())
	testtools.Equal(t, "an expired run is removed", has("5"), false)
}

func TestARunThatIsNotStoredLeavesNothing(t *testing.T) {
	f := In(t.TempDir())
	testtools.Equal(t, "the error", f.Keep("run", printed("x"), time.Now())(false), nil)
	testtools.Equal(t, "files besides .gitignore", len(testtools.Must(os.ReadDir(string(f))))-1, 0)
}

func TestNothingOutsideIsTouched(t *testing.T) {
	dir := t.TempDir()
	f := In(dir)
	keep(t, f, "run", printed("x"))
	for _, id := range []string{"", ".", "..", "../history.files/run", filepath.Join(string(f), "run")} {
		testtools.Equal(t, "the files of "+id, testtools.Must(f.List(context.Background(), id, time.Now())), nil)
	}
	linked := In(t.TempDir())
	if err := os.Symlink(string(f), string(linked)); err != nil {
		t.Skip(err)
	}
	if err := linked.Keep("other", printed("x"), time.Now().Add(2*maxAge))(true); err == nil || !strings.Contains(err.Error(), "not kept") {
		t.Errorf("through a link: %v", err)
	}
	testtools.Equal(t, "the link's target", len(testtools.Must(os.ReadDir(string(f)))), 2)
}

func TestLines(t *testing.T) {
	long := strings.Repeat("é", maxLineSize)
	log := keep(t, In(t.TempDir()), "run", printed("\x1b[31mFAIL\x1b[0m é\r\n\n10%\r100%", "x"+long+"\nfail again"))[0]
	page := func(from int64, holding string, limit int) []any {
		lines, next, err := log.Lines(from, holding, limit)
		testtools.Equal(t, "the error", err, nil)
		return []any{lines, next}
	}
	var end *int64
	last := log.Size - int64(len("fail again"))
	testtools.Equal(t, "the start", page(0, "", 3), []any{[]Line{{0, "FAIL é"}, {8, ""}, {9, "10%"}}, new(int64(13))})
	testtools.Equal(t, "the next page", page(13, "", 2), []any{[]Line{{13, "100%"}, {18, "x" + long[:maxLineSize-2] + "…"}}, &last})
	testtools.Equal(t, "a search", page(0, "Fail", 2), []any{[]Line{{0, "FAIL é"}, {last, "fail again"}}, end})
	testtools.Equal(t, "past the end", page(1<<62, "", 1), []any{[]Line{}, end})
}

func TestALongOutputKeepsItsEnds(t *testing.T) {
	log := keep(t, In(t.TempDir()), "run", printed("first\n", strings.Repeat(strings.Repeat("x", 999)+"\n", 3*maxLogSize/1000), "last\n"))[0]
	if log.Size > maxLogSize {
		t.Errorf("the log has %d bytes", log.Size)
	}
	for _, text := range []string{"first", "[...]", "last"} {
		lines, _, _ := log.Lines(0, text, 9)
		testtools.Equal(t, "lines with "+text, len(lines), 1)
	}
	if lines, next, _ := log.Lines(0, "", 1000); len(lines) > 2+maxPageSize/999 || next == nil {
		t.Errorf("a page has %d lines, and goes on at %v", len(lines), next)
	}
}
