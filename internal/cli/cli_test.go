package cli

import (
	"strings"
	"testing"
	"time"
)

func TestSpreadLists(t *testing.T) {
	for given, want := range map[string]string{
		"affected --files a b --json":       "affected --files=a --files=b --json",
		"affected --files a --ref b":        "affected --files=a --ref b",
		"affected --files --json":           "affected --files= --json",
		"affected --files":                  "affected --files=",
		"impact a --functions f g":          "impact a --functions=f --functions=g",
		"test --files a -- --files b c":     "test --files=a -- --files b c",
		"affected --files a --files b c -h": "affected --files=a --files=b --files=c -h",
	} {
		if got := strings.Join(spreadLists(strings.Fields(given)), " "); got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}

func TestAsksForJSON(t *testing.T) {
	for args, want := range map[string]bool{
		"x --json": true, "--format json x": true, "x --format=json": true, "x --format": false, "test -- jest --json": false,
	} {
		if got := asksFor(strings.Fields(args), "json"); got != want {
			t.Errorf("%s: got %t", args, got)
		}
	}
}

func TestProgressBar(t *testing.T) {
	var out strings.Builder
	for _, silent := range []*progressBar{newProgressBar(&out), {out: &out, next: time.Now().Add(time.Hour)}} {
		silent.update(4, 4)
		silent.clear()
	}
	if out.Len() > 0 {
		t.Errorf("off a terminal, or for short work, it printed %q", out.String())
	}

	bar := &progressBar{out: &out}
	bar.update(1, 4)
	bar.update(4, 4)
	bar.clear()
	if got := out.String(); !strings.Contains(got, "1/4 files\r") || !strings.HasSuffix(got, "█ 4/4 files\r\x1b[K") {
		t.Errorf("got %q", got)
	}
}
