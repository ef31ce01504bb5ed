package notes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPublicSymbols(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"a.py", "import os\nX = 1\ndef f():\n  def g(): pass\nasync def größe(): pass\nclass C:\n  class D: pass\n  def m(self): pass\ndef _p(): pass\nif __name__ == '__main__': f()\n", "C f größe"},
		{"a.py", "from b import g\n__all__ = ['X', 'g']\n__all__ += ['h']\nX = 1\ndef f(): pass\ndef h(): pass\n", "X g h"},
		{"a.py", "__all__ = []\ndef f(): pass\n", ""},
		{"a.py", "import b\n__all__ = list(b.names)\ndef f(): pass\n", "f"},
		{"a.py", "def f(:\n", "?"},
		{"a.ts", "export type T = 1\nexport interface I {}\nexport const a = 1, $b = 2\nconst p = 1\nexport { p as q }\nexport * from './b'\nexport * as ns from './b'\nexport type { U } from './b'\nexport default function main() {}\n", "$b I T U a main ns q"},
		{"a.js", "export default { a: 1 }\n", ""},
		{"a.cjs", "function f() {}\nmodule.exports = { f, g: 1 }\nexports.h = 2\n", "f g h"},
		{"a.cjs", "function make() {}\nmodule.exports = make\n", "make"},
		{"a.go", "package a\ntype T int\nfunc (T) M() {}\nconst A, b = 1, 2\nvar V int\nfunc F() {}\nfunc init() {}\n", "A F T V"},
		{"a_test.go", "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n", ""},
		{"a.md", ">>> 1\n1\n", "?"},
	} {
		names, unknown := publicSymbols(c.file, Content{Data: []byte(c.source)}, nil)
		got := strings.Join(names, " ")
		if unknown != "" {
			got = "?"
		}
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.source, got, c.want)
		}
	}
}

func TestCompare(t *testing.T) {
	const lacks, keeps = "undocumented_new_symbols: ", "wiki_mentions_removed_symbols: "
	for note, want := range map[string][]string{
		"get_all(), not old":                   nil,
		`**get\_all**`:                         nil,
		"函数get_all返回":                          nil,
		"forget_all get_allowed $get_all":      {lacks + "get_all"},
		"`get_all` and `older`":                nil,
		"`get_all` and `a.old(1)`":             {keeps + "old"},
		"get_all\n```py\n\nold()\n```":         {keeps + "old"},
		"a stray `\n\nold, and then `get_all`": nil,
	} {
		if got := compare(&Note{Text: note}, []string{"get_all"}, Row{Symbols: []string{"old"}}); !slices.Equal(got, want) {
			t.Errorf("%q: got %q", note, got)
		}
	}
}

func TestNotesAreFoundInOrder(t *testing.T) {
	places := strings.Fields("src/a.py.wiki.md src/a.py.md src/a.wiki.md src/a.md docs/wiki/a.md docs/a.py.wiki.md wiki/a.md documentation/a.md .wiki/a.md")
	files := map[string]string{}
	for _, place := range places {
		files[place] = "\xff\xfea\x00\r\x00\n\x00"
	}
	dir := newStore(t, files).Project
	for _, place := range places {
		if note, err := NewFolder(dir).Note("src/a.py"); err != nil || note == nil || note.Path != place || note.Text != "a\n" {
			t.Fatalf("got %v, %v, want %s", note, err, place)
		}
		if note, _ := NewFolder(dir).Note(place); note != nil && note.Path == place {
			t.Errorf("%s is its own note", place)
		}
		must(t, os.Remove(filepath.Join(dir, place)))
	}
}
