package notes

import (
	"bytes"
	"testing"
	"time"
)

func FuzzJournal(f *testing.F) {
	f.Add("## [2026-01-02T03:04:05.678+01:00] record-change\n**File:** a.py\n**Reason:** \"Why\\n\"\n", "b")
	f.Add("# Day\n<<<<<<< ours\n## [2026-01-02 03:04] x\r**Reason:** a\nmore\n", "\ufeff \"")
	f.Fuzz(func(t *testing.T, content, reason string) {
		decodeEntries("j", []byte(content), true)
		if entries, problems := decodeEntries("j", []byte(content), false); len(entries)+len(problems) == 0 {
			t.Fatal("a file gave neither an entry nor a problem")
		}
		want := Entry{At: time.Unix(1, 0).UTC(), Action: ActionChange, File: content, Reason: reason}
		if got, problems := decodeEntries("j", encodeEntries([]Entry{want}), false); len(problems) > 0 || len(got) != 1 || got[0] != want {
			t.Fatalf("wrote %q, and read %q with %v", want, got, problems)
		}
	})
}

// FuzzHealth requires that whatever is accepted can be written, and reads back the same.
func FuzzHealth(f *testing.F) {
	f.Add(`{"version": 2, "by": [1], "entries": {"./a.py": {"status": "green", "public_symbols": "a b", "x": {}, "was": {"status": "🔴"}}, "": {}}}`)
	f.Add(`{"entries": {"a": {"status": "Yellow", "last_updated": "2026-01-02", "reason": "r"}, "a": {"status": "red"}}}`)
	f.Add("<<<<<<<\n{")
	f.Fuzz(func(t *testing.T, content string) {
		first := decodeHealth("h", []byte(content))
		if len(first.problems) > 0 {
			return
		}
		written := (&Health{rows: first.rows, unknown: first.unknown}).encode()
		second := decodeHealth("h", written)
		if again := (&Health{rows: second.rows, unknown: second.unknown}).encode(); len(second.problems) > 0 || !bytes.Equal(written, again) {
			t.Fatalf("wrote\n%s\nand read, with %v:\n%s", written, second.problems, again)
		}
	})
}
