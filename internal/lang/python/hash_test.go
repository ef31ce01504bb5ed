package python

import (
	"slices"
	"strings"
	"testing"

	"winnow/internal/lang"
)

// edited returns the symbols whose hashes differ between two versions of a file.
func edited(t *testing.T, before, after string) string {
	t.Helper()
	hashes := map[string][2]uint64{}
	for side, src := range []string{before, after} {
		file := extract("m.py", src+"\n", true)
		if file.Flags&lang.Broken != 0 {
			t.Fatalf("does not parse:\n%s", src)
		}
		for _, step := range file.Steps {
			file.Symbols[lang.LoadSymbol].Hash = lang.Fold(file.Symbols[lang.LoadSymbol].Hash, step.Hash)
		}
		for _, symbol := range file.Symbols {
			pair := hashes[symbol.Name]
			pair[side] = symbol.Hash
			hashes[symbol.Name] = pair
		}
	}
	var names []string
	for name, pair := range hashes {
		if pair[0] != pair[1] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestEditsThatChangeAHash(t *testing.T) {
	const record = "from dataclasses import dataclass\n@dataclass\nclass A:\n "
	for _, tt := range []struct{ name, before, after, want string }{
		{"comment", "def f():\n return 1", "# a\ndef f(): # b\n # c\n return 1", ""},
		{"indent width", "def f():\n if a:\n  b()", "def f():\n    if a:\n        b()", ""},
		{"line breaks", "def f(): return g(a, b) + \\\n 1", "def f():\n return (g(\n a,\n b,\n ) + 1)", ""},
		{"quotes", "def f():\n '''a'''\n return u'b'", "def f():\n \"\"\"a\"\"\"\n return \"b\"", ""},
		{"tuple brackets", "def f():\n (a, b) = c\n return (a, b)", "def f():\n a, b = c\n return a, b", ""},
		{"empty bases", "class A(): x = 1", "class A: x = 1", ""},
		{"order of functions", "def f(): 1\ndef g(): 2", "def g(): 2\ndef f(): 1", ""},
		{"order of standard imports", "import sys, os", "import os\nimport sys", ""},
		{"order of imported names", "from m import a, b", "from m import b, a", ""},
		{"imports for a type checker", "if TYPE_CHECKING:\n import a", "if TYPE_CHECKING:\n import b", ""},

		{"body", "def f(): return 1\ndef g(): f()", "def f(): return 2\ndef g(): f()", "f"},
		{"indentation", "def f():\n if a:\n  b()\n  c()", "def f():\n if a:\n  b()\n c()", "f"},
		{"precedence", "def f(): return (a + b) * c", "def f(): return a + b * c", "f"},
		{"tuple of one", "def f(): return (a,)", "def f(): return (a)", "f"},
		{"unpacking one", "def f(): (a,) = b", "def f(): (a) = b", "f"},
		{"tuple as index", "def f(): a[b,]", "def f(): a[b]", "f"},
		{"asserted tuple", "def f(): assert a, b", "def f(): assert (a, b)", "f"},
		{"lost comma", "X = ['a', 'b']", "X = ['a' 'b']", "X"},
		{"string prefix", "X = 'a'", "X = b'a'", "X"},
		{"spaces that are printed", "def f(): f'{a=}'", "def f(): f'{a = }'", "f"},
		{"docstring", "def f(): 'a'", "def f(): 'b'", "f"},
		{"module docstring", "'a'", "'b'", "__doc__"},
		{"method", "class A:\n def f(self): 1", "class A:\n def f(self): 2", "A.f"},
		{"class attribute", "class A:\n x = 1\n def f(self): 1", "class A:\n x = 2\n def f(self): 1", "A"},
		{"constant", "X = 1\nY = 1", "X = 2\nY = 1", "X"},
		{"what a name is imported as", "import json as j\ndef f(): j.x", "import csv as j\ndef f(): j.x", "f"},
		{"main guard", "if __name__ == '__main__': a()", "if __name__ == '__main__': b()", "<main>"},
		{"bound nonlocal", "def f(a, b):\n def g(): nonlocal a", "def f(a, b):\n def g(): nonlocal b", "f"},
		{"field default", record + "x: int = 1", record + "x: int = 2", "A"},
		{"pattern", "import re\nX = re.compile(r'\\d' 'a', re.I)", "import re\nX = re.compile(r'\\d+' 'a', flags=re.I | re.M)", "X"},

		{"pattern with other flags", "import re\nX = re.compile('a', re.L)", "import re\nX = re.compile('b', re.L)", "<load> X"},
		{"field order", record + "x: int\n y: int", record + "x: int = 1\n y: int", "<load> A"},
		{"mutable default", record + "x: list = None", record + "x: list = []", "<load> A"},
		{"call at load", "import re\nX = re.compile('a')", "import re\nX = re.compile('(')", "<load> X"},
		{"lookup at load", "MAP = {}\nX = MAP['a']", "MAP = {}\nX = MAP['b']", "<load> X"},
		{"order of project imports", "import a\nimport b", "import b\nimport a", "<load>"},
		{"use before definition", "X = 1\nY = [X]", "Y = [X]\nX = 1", "<load>"},
		{"condition", "import os\nif os.a:\n def f(): 1", "import os\nif os.b:\n def f(): 1", "<load> f"},
		{"global parameter", "def f(a): global b", "def f(a): global a", "<load> f"},
		{"unbound nonlocal", "def f(a):\n def g(): nonlocal a", "def f(a):\n def g(): nonlocal b", "<load> f"},
		{"error that the grammar allows", "def f(a, b): 1", "def f(a, a): 1", "<load> f"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := edited(t, tt.before, tt.after); got != tt.want {
				t.Errorf("changed %q, want %q", got, tt.want)
			}
		})
	}
}
