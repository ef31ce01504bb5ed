package notes

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestBadHealthFiles(t *testing.T) {
	const start = "{\n\"version\": 2,\n\"entries\": {\n"
	for _, c := range [][2]string{
		{"", "h:1: it is not JSON"},
		{"[]", "h:1: it is not a JSON object"},
		{"{}", `h:1: it has no "entries"`},
		{"{\n\"version\": 3, \"entries\": []}", "h:2: it is of version 3"},
		{start + "\"a\": {\"status\": \"green\"},\n}}", "h:5: it is not JSON"},
		{start + "\n<<<<<<< HEAD\n", "h:5: it has a merge conflict"},
		{start + "\"a\": {\"status\": \"blue\"}}}", `h:4: in the row of "a", the status "blue"`},
		{start + "\n\"a\": null}}", `h:5: in the row of "a", the value is not an object`},
		{start + "\"a\": {\"status\": \"red\", \"reason\": 1}}}", `h:4: in the row of "a", reason cannot be 1`},
		{start + "\"a\": {\"status\": \"red\", \"last_updated\": \"1/2/26\"}}}", `h:4: in the row of "a", "1/2/26" is not a time`},
		{start + "\"../a\": {\"status\": \"red\"}}}", `h:4: in the row of "../a", the path`},
	} {
		if problems := decodeHealth("h", []byte(c[0])).problems; len(problems) != 1 || !strings.HasPrefix(problems[0].Error(), c[1]) {
			t.Errorf("%q: got %v, want %s", c[0], problems, c[1])
		}
	}
}

// Whatever two branches do, git's union of their files is JSON with the newer of each row.
func TestBranchesMerge(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		want, base, args := map[string]Row{}, map[string]Row{}, []string{"merge-file", "--union", "-p", "ours", "base", "theirs"}
		for hour, side := range []string{"base", "ours", "theirs"} {
			health := &Health{rows: map[string]Row{}}
			health.adopt(base)
			for _, file := range rapid.SliceOfN(rapid.StringMatching(`[a-f]`), 0, 4).Draw(t, side) {
				row := Row{Symbols: []string{}}
				row.Set(Green, side+"\n<<<<<<< \"", Verified, "sha256:0", time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC))
				health.Put(file, row)
				want[file] = row
			}
			if side == "base" {
				base = health.rows
			}
			if err := os.WriteFile(filepath.Join(dir, side), health.encode(), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		git := exec.Command("git", args...)
		git.Dir = dir
		merged, err := git.Output()
		got := decodeHealth("h", merged)
		if err != nil || !json.Valid(merged) || !reflect.DeepEqual(compact(got.rows), compact(want)) {
			t.Fatalf("%v, %v:\n%s", err, got.problems, merged)
		}
	})
}

func TestALaterCheckDoesNotUndoWhatWasRecorded(t *testing.T) {
	at := func(hour int) time.Time { return time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC) }
	var green, reviewed Row
	green.Set(Green, "old", Verified, "a", at(0))
	reviewed.Set(Green, "reviewed", Verified, "b", at(1))
	stub := Row{State: State{Status: Yellow, Updated: at(2).Format(time.RFC3339), Reason: ReasonStub}, Hash: "a"}
	for _, row := range []Row{green, stub} {
		checked := row.Observe(Content{Exists: true, Hash: "b"}, at(3))
		if checked.isNewer(reviewed) || !reviewed.isNewer(checked) || !checked.isNewer(row) {
			t.Errorf("%v is out of order", checked)
		}
	}
}

func TestMigrateLeavesPrunedRowsOut(t *testing.T) {
	store := newStore(t, map[string]string{"file_health.json": `{"entries": {"old.py": {"status": "red", "reason": "unused"}}}`})
	for _, want := range []int{1, 0} {
		imported, err := store.Migrate(t.Context())
		if must(t, err); imported.Rows != want {
			t.Errorf("took %d rows, want %d", imported.Rows, want)
		}
		_, err = store.Update(t.Context(), func(h *Health) ([]Entry, error) { h.Remove("old.py"); return nil, nil })
		must(t, err)
	}
}

func TestObserve(t *testing.T) {
	now := time.Now()
	same, other, gone := Content{Exists: true, Hash: "a"}, Content{Exists: true, Hash: "b"}, Content{}
	green, deleted := Row{State: State{Green, "", "done", Verified}, Hash: "a"}, Row{State: State{Red, "", "unused", Deleted}, Hash: "a"}
	for name, c := range map[string]struct {
		row    Row
		disk   []Content
		status Status
		reason string
	}{
		"edited":                   {green, []Content{other}, Yellow, ReasonChanged},
		"edited, and gone":         {green, []Content{other, gone}, Red, ReasonMissing},
		"back as it was":           {green, []Content{other, gone, same}, Green, "done"},
		"back in another form":     {green, []Content{gone, other}, Yellow, ReasonChanged},
		"about to be deleted":      {deleted, []Content{same}, Red, "unused"},
		"deleted, and restored":    {deleted, []Content{gone, same}, Yellow, ReasonReturned},
		"edited, and then deleted": {deleted, []Content{other, gone}, Red, "unused"},
		"missing for wikifier":     {Row{State: State{Status: Red, Reason: ReasonMissing}}, []Content{gone, same}, Yellow, ReasonReturned},
		"unreadable":               {green, []Content{{Exists: true, Err: os.ErrPermission}}, Green, "done"},
	} {
		row := c.row
		for _, disk := range c.disk {
			if row = row.Observe(disk, now); !reflect.DeepEqual(row, row.Observe(disk, now.Add(time.Hour))) {
				t.Errorf("%s: a second look changes %v", name, row)
			}
		}
		if row.Status != c.status || row.Reason != c.reason {
			t.Errorf("%s: got %v", name, row)
		}
	}
}
