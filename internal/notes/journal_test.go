package notes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func newStore(t *testing.T, files map[string]string) *Store {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	own := filepath.Join(dir, ".winnow")
	return &Store{Project: dir, Dir: own, Private: own, Warn: func(message string) { t.Error(message) }}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnyTextComesBackAsOneEntry(t *testing.T) {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"\n", "\r\n", "\r", "\u2028", "\x00", "\xff", "\ufeff", " ", `"`, `\n`, "<<<<<<< HEAD", "=======",
		"## [2026-01-02T03:04:05Z] record-change", "**File:** a", "**Reason:** b",
	}))
	text := rapid.Custom(func(t *rapid.T) (s string) {
		for _, piece := range rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces") {
			s += piece
		}
		return s
	})
	rapid.Check(t, func(t *rapid.T) {
		want := Entry{time.Date(2026, 1, 2, 3, 4, 5, 6e6, time.UTC), ActionChange, text.Draw(t, "file"), text.Draw(t, "reason")}
		got, problems := decodeEntries("j.md", encodeEntries([]Entry{want, want}), false)
		if len(problems) > 0 || !slices.Equal(got, []Entry{want, want}) {
			t.Fatalf("got %q, %v", got, problems)
		}
	})
}

func TestBadJournalFiles(t *testing.T) {
	const heading, good = "## [2026-01-02T03:04:05+01:00] record-change\n", "**File:** a\n**Reason:** b\n"
	for name, c := range map[string]struct {
		content       string
		entries, line int
	}{
		"empty":            {"", 0, 1},
		"a remark":         {heading + good + "\nand more\nstill\n" + heading + good, 2, 5},
		"cut short":        {heading + good + heading + "**File:** a\n", 1, 4},
		"a bad time":       {"## [2026-13-02T03:04:05Z] record-change\n" + good + heading + good, 1, 1},
		"a lost heading":   {heading + good + good, 1, 4},
		"a conflict":       {"\n<<<<<<< a\n" + heading + good + "=======\n" + heading + good + ">>>>>>> b\n", 2, 2},
		"only CR":          {"## [2026-01-02T03:04:05Z] x\r**File:** a\r**Reason:** b\r", 1, 0},
		"not text":         {"\x00\x01\xff", 0, 1},
		"saved on Windows": {"\ufeff## [2026-01-02T03:04:05Z] record-change\r\n**File:** a \r\n**Reason:** b\r\n", 1, 0},
	} {
		entries, problems := decodeEntries("j.md", []byte(c.content), false)
		if len(entries) != c.entries || len(problems) != min(c.line, 1) || c.line > 0 && problems[0].Line != c.line {
			t.Errorf("%s: got %d entries and %v", name, len(entries), problems)
		}
	}
}

func TestRepeatsAndOrder(t *testing.T) {
	store := newStore(t, nil)
	// The window spans midnight in UTC, by which files are named.
	start := time.Date(2026, 1, 2, 8, 59, 30, 0, time.FixedZone("", 9*3600))
	var want []string
	add := func(reason string, after time.Duration, isNew bool) {
		written, err := store.append(t.Context(), []Entry{{Action: ActionChange, File: "a", Reason: reason}}, start.Add(after))
		if must(t, err); len(written) > 0 != isNew {
			t.Errorf("%s after %v: wrote %v", reason, after, written)
		} else if isNew {
			want = append(want, reason)
		}
	}
	for i := range 8 {
		add(fmt.Sprint(i), 0, true)
	}
	add("0", 120*time.Second, false)
	add("0", 121*time.Second, true)
	journal, err := store.Journal(t.Context())
	must(t, err)
	var got []string
	for _, e := range journal.Entries {
		got = append(got, e.Reason)
	}
	if !slices.Equal(got, want) || journal.Entries[0].At.Format(time.RFC3339) != "2026-01-02T08:59:30+09:00" {
		t.Errorf("got %v", journal.Entries)
	}
}

func TestAWriterWaitsOnlySoLong(t *testing.T) {
	store := newStore(t, nil)
	unlock, err := store.lock(t.Context())
	must(t, err)
	defer unlock()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := store.Update(ended, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	store.Wait = 10 * time.Millisecond
	if _, err := store.Update(t.Context(), nil); !errors.Is(err, ErrLocked) {
		t.Errorf("got %v", err)
	}
}

func TestLinksDoNotLeaveTheProject(t *testing.T) {
	outside := newStore(t, map[string]string{"secret.md": "secret", "a.py.wiki.md": "secret"}).Project
	store := newStore(t, map[string]string{"a.py": "", "b.py": "", "shared.md": "ours", ".winnow/.keep": ""})
	for link, target := range map[string]string{"a.py.wiki.md": outside + "/secret.md", "docs": outside, "b.py.wiki.md": "shared.md", ".winnow/journal": outside} {
		if err := os.Symlink(target, filepath.Join(store.Project, link)); err != nil {
			t.Skip(err)
		}
	}
	folder := NewFolder(store.Project)
	if note, err := folder.Note("a.py"); note != nil || err != nil || folder.Read("docs/secret.md").Exists {
		t.Errorf("got %v, %v", note, err)
	}
	if note, _ := folder.Note("b.py"); note == nil || note.Text != "ours" {
		t.Errorf("got %v", note)
	}
	_, err := store.Update(t.Context(), func(*Health) ([]Entry, error) { return []Entry{{Action: ActionChange, File: "a.py", Reason: "b"}}, nil })
	if left, _ := os.ReadDir(outside); err == nil || len(left) != 2 {
		t.Errorf("got %v, and outside %v", err, left)
	}
}
