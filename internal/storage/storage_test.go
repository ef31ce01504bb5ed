package storage

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPrepare(t *testing.T) {
	own, shared := strings.Join(ownRules, "\n")+"\n", strings.Join(sharedRules, "\n")+"\n"
	for name, c := range map[string]struct{ file, content, want string }{
		"an empty folder":          {"", "", own},
		"a folder with other uses": {"notes.txt", "", shared},
		"fewer rules of its own":   {".gitignore", "*\r\n!config.toml\r\n!health.json\r\n!journal/\r\n!journal/**\r\n", own},
		"fewer shared rules":       {".gitignore", "/.gitignore\n/store\n/store.*.tmp\n", shared},
		"the user's rules":         {".gitignore", "*\n!mine\n", "*\n!mine\n"},
	} {
		dir := t.TempDir()
		if c.file != "" {
			if err := os.WriteFile(filepath.Join(dir, c.file), []byte(c.content), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		err := Prepare(dir)
		if got, _ := os.ReadFile(filepath.Join(dir, ".gitignore")); err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAnIgnoreFileThatWasLeftEmptyIsFilled(t *testing.T) {
	dir := filepath.Join(t.TempDir(), DefaultName)
	file := filepath.Join(dir, ".gitignore")
	err := errors.Join(os.Mkdir(dir, 0o777), os.WriteFile(file, nil, 0o666), Prepare(dir))
	if got, _ := os.ReadFile(file); err != nil || !strings.HasPrefix(string(got), "*\n") {
		t.Errorf("got %q, %v", got, err)
	}
}
