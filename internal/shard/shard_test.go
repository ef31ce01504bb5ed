package shard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEachFileHasOneShard(t *testing.T) {
	dir := t.TempDir()
	for _, folder := range []string{"pkg/a", "pkg/b", "pkg/.hidden", "pkg/node_modules", "apps/a"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	set, err := Parse([]string{"rest:.", "pkg/*", `mine:pkg\b`, "web:apps/*", "x", "./x/", "mine:lib", "absent/*"}, dir)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := set.Names(), []string{"mine", "pkg/a", "rest", "web/a", "x", Unassigned}; !slices.Equal(got, want) {
		t.Errorf("the names are %q, want %q", got, want)
	}
	for file, want := range map[string]string{"pkg/a/f": "pkg/a", "pkg/b/f": "mine", "lib/f": "mine", "pkg/f": "rest", "x/f": "x", "xy/f": "rest", "apps/a/f": "web/a"} {
		if got := set.Of(file); got != want {
			t.Errorf("%s is in %s, want %s", file, got, want)
		}
	}
	if name, ok := set.Find("a"); ok {
		t.Errorf("a name that fits two shards found %s", name)
	}
}

func TestBadEntries(t *testing.T) {
	for entries, want := range map[string]string{
		":api": "lacks its name", "api:": "lacks its name", "/srv": "leaves the project", "a/../..": "leaves the project", `C:\src`: "leaves the project",
		"*/src": "is a glob", "_unassigned:a": "choose another", "a:src,b:src/": "both have src",
	} {
		if _, err := Parse(strings.Split(entries, ","), t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", entries, err, want)
		}
	}
}
