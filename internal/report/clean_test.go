package report

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestClean(t *testing.T) {
	for in, want := range map[string]string{
		"é\ta\n":                            "é\ta\n",
		"a\r\nb\rc\x00\x07\x7f":             "a\nb\nc",
		"\x1b[38;5;1mred\x1b(B\x1b[m\x1b":   "red",
		"\x1b]8;;file:a\x1b\\a\x1b]8;;\a b": "a b",
		"\x1b[3\nb\xff":                     "\nb\ufffd",
	} {
		if got := Clean(in); got != want {
			t.Errorf("Clean(%q) = %q, want %q", in, got, want)
		}
	}
}

func FuzzCleanAndCap(f *testing.F) {
	f.Add(strings.Repeat("é😀\x1b[1m", 9), uint8(20))
	f.Add("é😀", uint8(3))
	f.Fuzz(func(t *testing.T, s string, limit uint8) {
		got := Cap(Clean(s), int(limit))
		if len(got) > int(limit) || !utf8.ValidString(got) || strings.ContainsAny(got, "\x00\x1b\r") {
			t.Errorf("got %q for a limit of %d", got, limit)
		}
	})
}

func TestSeconds(t *testing.T) {
	for in, want := range map[string]time.Duration{
		"1,234.5": 1234500, "1.234,5": 1234500, "1\u00a0234,5": 1234500, "0,160": 160, "1,000,000": 1e9,
		"2": 2000, "1.5E-2": 15, "0.5s": 500, "": 0, "-1": 0, "NaN": 0, "1e300": 0, "Infinity": 0, "soon": 0,
	} {
		if got := seconds(in); got != want*time.Millisecond {
			t.Errorf("seconds(%q) = %v", in, got)
		}
	}
}

func TestGoMessage(t *testing.T) {
	for output, want := range map[string]string{
		"    a_test.go:3: start\n    a_test.go:4: 2 is odd\n":                                   "2 is odd",
		"    a_test.go:4: diff:\n        -a\n        +b\n    a_test.go:5: want more\n":          "want more",
		"    a_test.go:4: error: x\npanic: boom [recovered]\n":                                  "panic: boom",
		"==================\nWARNING: DATA RACE\n    testing.go:9: race detected during test\n": "WARNING: DATA RACE",
		"    a_test.go:9: \n        \tError Trace:\ta_test.go:9\n        \tError:      \tNot equal: \n" +
			"        \t            \texpected: 1\n        \t            \tactual  : 2\n        \tTest:       \tTestA\n": "Not equal: expected: 1 actual  : 2",
	} {
		if got := goMessage(output, true); got != want {
			t.Errorf("goMessage(%q) = %q, want %q", output, got, want)
		}
	}
}
