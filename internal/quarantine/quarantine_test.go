package quarantine

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
)

var day = toml.LocalDate{Year: 2030, Month: 1, Day: 31}

func load(t *testing.T, content string) (*List, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, FileName), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(dir)
}

func TestAnEntryNamesOneTest(t *testing.T) {
	for _, c := range []struct {
		entry, test string
		want        bool
	}{
		{"a.py::test_x", "a.py::test_x", true},
		{"a.py::test_x", "a.py::test_x[1]", true},
		{"a.py::test_x", "a.py::test_xy", false},
		{"a.py::test_x[1]", "a.py::test_x[2]", false},
		{"a_test.go::TestX", "a_test.go::TestX/sub", true},
		{"a.test.js::reads a", "a.test.js::reads a/b", false},
		{"a.test.js::reads", "a.test.js::reads > more", false},
		{"a.spec.ts::opens", "a.spec.ts::opens [firefox]", true},
		{"a.py", "a.py::test_x", false},
	} {
		if got := (&Entry{Name: c.entry}).Names(c.test); got != c.want {
			t.Errorf("%s names %s: %t", c.entry, c.test, got)
		}
	}
}

func TestTheLastDayIsCovered(t *testing.T) {
	entry, midnight := Entry{Until: day}, time.Date(2030, 2, 1, 0, 0, 0, 0, time.UTC)
	if entry.IsExpired(midnight.Add(-time.Second)) || !entry.IsExpired(midnight) {
		t.Error("it does not expire at the end of its day")
	}
}

func TestEditingKeepsTheRest(t *testing.T) {
	const b = "# About b.\n[[test]]\nname = \"b\" # why\nerrors = [\"x\"]\nuntil = 2030-01-31\n"
	list, err := load(t, "\ufeff"+strings.ReplaceAll("# Ours.\n\n"+b+"\n# About c.\n[[ test ]]\nname = 'c'\nerrors = ['x']\nuntil = 2030-01-31", "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	odd := Entry{Name: "a\n[[test]]\n'\"", Errors: []string{`C:\x "é"`}, Until: day, Reason: "# no"}
	list.Remove("c")
	list.Set(odd)
	if err := list.Save(); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(list.Path())
	if text := string(data); !strings.HasPrefix(text, "# Ours.\n\n[[test]]\n") || !strings.HasSuffix(text, "\n\n"+b) {
		t.Errorf("wrote:\n%s", text)
	}
	if again, err := Load(filepath.Dir(list.Path())); err != nil || !reflect.DeepEqual(again.Entries, []Entry{odd, {Name: "b", Errors: []string{"x"}, Until: day}}) {
		t.Errorf("read back %+v, %v", again, err)
	}
}

func TestMistakes(t *testing.T) {
	for content, want := range map[string]string{
		"[[test]]\nname = 'a'\nerrors = ['x']\n":                     "number 1 lacks",
		"[[test]]\nname = 'a'\nuntil = 2030-01-31\n":                 "number 1 lacks",
		"[[test]]\nname = 'a'\nerror = ['x']\nuntil = 2030-01-31\n":  `quarantine.toml:3: unknown key "test.error"`,
		"[[test]]\nname = 'a'\nerrors = ['x']\nuntil = 2030-13-31\n": "quarantine.toml:4: ",
		"<<<<<<< HEAD\n": "quarantine.toml:1: ",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
