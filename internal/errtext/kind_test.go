package errtext

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// kinds pins the output, which is stored.
var kinds = []struct{ message, detail, want string }{
	{"connection refused: db.internal:5432", "", "connection refused: <host>:<n>"},
	{"connection refused: db:5432", "", "connection refused: <host>:<n>"},
	{"dial tcp 127.0.0.1:41234: i/o timeout", "", "dial tcp <host>:<n>: i/o timeout"},
	{"dial tcp [::1]:80: refused", "", "dial tcp <host>:<n>: refused"},
	{"Error: connect ECONNREFUSED ::1:3000", "", "connect ECONNREFUSED <host>:<n>"},
	{"GET http://localhost:8080/users/17 failed", "", "GET http://<host>:<n>/users/<n> failed"},
	{"no order 123e4567-e89b-12d3-a456-426614174000", "", "no order <uuid>"},
	{"expired at 2024-03-01T10:20:30.123+01:00, 2024/03/01 10:20:30", "", "expired at <timestamp>, <timestamp>"},
	{"took 1.5s, then 2m30s, then 30 seconds, then 12µs", "", "took <duration>, then <duration>, then <duration>, then <duration>"},
	{"<Cart object at 0x7f89eaad1890> Cart@1b6d3586 9f2c41e0ab", "", "<Cart object at <hex>> Cart@<hex> <hex>"},
	{"FileNotFoundError: No such file: '/var/tmp/pytest-3/my café/a.txt'", "", "FileNotFoundError: No such file: '<path>'"},
	{`open C:\Users\me\a.txt: denied`, "", "open <path>: denied"},
	{"bad token in src/a.ts:12:3 and file:///app/b.mjs:1:2.", "", "bad token in <path> and <path>."},
	{"table tmpx8k2_q1z and user_17 and job20240301 exist", "", "table <tmp> and user_<n> and job<n> exist"},
	{"goroutine 71   leaked\tan int64 and/or utf8", "", "goroutine <n> leaked an int64 and/or utf8"},
	{"got -3.5e-7, want 4", "", "got <n>, want <n>"},

	{"assert 1 == 2", "", "assert <n> == <n>"},
	{"AssertionError: assert 1 == 2\n +  where 1 = f()", "", "assert <n> == <n>"},
	{"", "    def test_f():\n>       assert f() == 2\nE       assert 1 == 2\nE        +  where 1 = f()\n\ntest_a.py:2: AssertionError", "assert <n> == <n>"},
	{`failed on setup with "app.errors.OutOfStock: none left"`, "", "OutOfStock: none left"},
	{"KeyError: 'a'", "", "KeyError: 'a'"},
	{"KeyError: 'b'", "", "KeyError: 'b'"},
	{"test failure", "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    d['a']\nKeyError: 'a'\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n  File \"a.py\", line 3, in f\nValueError: bad", "ValueError: bad"},
	{"collection failure", "E     File \"/app/a.py\", line 1\nE       def (\nE           ^\nE   SyntaxError: invalid syntax", "SyntaxError: invalid syntax"},
	{"x_test.go:12: got 3, want 4", "", "got <n>, want <n>"},
	{"Failed", "=== RUN   TestF\n    x_test.go:12: got 3, want 4\n--- FAIL: TestF (0.00s)", "got <n>, want <n>"},
	{"", "    x_test.go:9: \n        \tError Trace:\t/app/x_test.go:9\n        \tError:      \tShould be true\n", "Should be true"},
	{"panic: runtime error: index out of range [3] with length 1 [recovered]", "", "panic: runtime error: index out of range [<n>] with length <n>"},
	{"thread 'tests::a' (123) panicked at src/lib.rs:1:2:\nno region 7", "", "no region <n>"},
	{"thread 'a' panicked at src/lib.rs:1:2", "hi\nthread 'a' panicked at src/lib.rs:1:2:\nno region 7", "no region <n>"},
	{"thread 'a' panicked at 'no region 7', src/lib.rs:1:2", "", "no region <n>"},
	{"Error: expect(received).toBe(expected) // Object.is equality\n\nExpected: 4", "", "expect(received).toBe(expected)"},
	{"AssertionError [ERR_ASSERTION]: 3 == 4", "", "<n> == <n>"},
	{"TypeError [Error]: f is not a function", "", "TypeError: f is not a function"},
	{"f is not a function", "TypeError: f is not a function\n    at g (a.js:1:2)", "TypeError: f is not a function"},
	{"org.opentest4j.AssertionFailedError: expected: <1> but was: <2>", "", "expected: <<n>> but was: <<n>>"},
	{"java.lang.NullPointerException", "", "NullPointerException"},
	{"System.InvalidOperationException : Sequence is empty", "", "InvalidOperationException: Sequence is empty"},
	{"Failed", "", "Failed"},
	{"", "", ""},
}

func TestKind(t *testing.T) {
	for _, tt := range kinds {
		if got := Kind(tt.message, tt.detail); got != tt.want {
			t.Errorf("Kind(%q, %q) = %q, want %q", tt.message, tt.detail, got, tt.want)
		}
	}
}

func TestHeadlineKeepsValues(t *testing.T) {
	if got, want := Headline("x_test.go:12: got 3, want 4\nmore", ""), "got 3, want 4"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestKindIsItsOwnKind(t *testing.T) {
	pieces := []string{
		" ", ":", ": ", "/", ".", "-", "_", "'", "<", ">", "\n", "7", "12345", "a", "s", "0x", "tmp", "Error", "KeyError", "Failed", "E  ",
		"a.go", "at ", "http://", "localhost", "é", "panic", "thread 'a' panicked at ", " [recovered]", strings.Repeat("x", 90),
	}
	rapid.Check(t, func(t *rapid.T) {
		kind := Kind(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "pieces"), ""), "")
		if again := Kind(kind, ""); again != kind || len(kind) > MaxKind {
			t.Fatalf("the kind of %q is %q", kind, again)
		}
	})
}

func FuzzKind(f *testing.F) {
	for _, tt := range kinds {
		f.Add(tt.message, tt.detail)
	}
	f.Add(strings.Repeat("é 12 ", 300), "")
	f.Fuzz(func(t *testing.T, message, detail string) {
		kind := Kind(message, detail)
		if again := Kind(kind, ""); again != kind {
			t.Errorf("the kind of %q is %q", kind, again)
		}
		if len(kind) > MaxKind || strings.Contains(kind, "\n") || utf8.ValidString(message) && utf8.ValidString(detail) && !utf8.ValidString(kind) {
			t.Errorf("kind %q is no short line", kind)
		}
	})
}
