package depmap

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"winnow/internal/index"
	"winnow/internal/lang"
)

func mapOf(t *testing.T, archive string) *Map {
	t.Helper()
	root := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), root); err != nil {
		t.Fatal(err)
	}
	ix, err := index.Open(t.Context(), index.Options{Root: root, Storage: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(ix.Close)
	return New(ix)
}

func describe(e Edge) string {
	words := []string{e.Path, string(e.Reason), strings.Join(e.Names, ",")}
	if e.Flags&lang.TypeOnly != 0 {
		words = append(words, "types")
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// Each line of a project that ends in "=> a; b" makes exactly those edges. The ones
// that no statement makes are marked on the first line.
func TestImportsAreAsMarked(t *testing.T) {
	projects, _ := filepath.Glob("testdata/*.txtar")
	for _, project := range projects {
		t.Run(filepath.Base(project), func(t *testing.T) {
			data, err := os.ReadFile(project)
			if err != nil {
				t.Fatal(err)
			}
			m, dependents := mapOf(t, string(data)), map[string][]string{}
			files := txtar.Parse(data).Files
			for _, file := range files {
				got := map[int][]string{}
				for _, edge := range m.Imports(file.Name) {
					got[max(edge.Line, 1)] = append(got[max(edge.Line, 1)], describe(edge))
				}
				for at, line := range strings.Split(string(file.Data), "\n") {
					slices.Sort(got[at+1])
					if _, want, _ := strings.Cut(line, "=> "); strings.Join(got[at+1], "; ") != want {
						t.Errorf("%s:%d:\n got %s\nwant %s", file.Name, at+1, strings.Join(got[at+1], "; "), want)
					}
				}
				for _, path := range m.Dependencies(file.Name) {
					dependents[path] = append(dependents[path], file.Name)
				}
			}
			for _, file := range files {
				if got, want := New(m.ix).Dependents(file.Name), distinct(dependents[file.Name]); !slices.Equal(got, want) {
					t.Errorf("the dependents of %s are %v, want %v", file.Name, got, want)
				}
			}
		})
	}
}

func TestUses(t *testing.T) {
	for _, c := range []struct {
		project, file, symbol string
		depth                 int
		want                  string
	}{
		{"python", "shop/tax.py", "rate", 1, "shop/__init__.py:1: shop/cart.py:12:Cart.total use.py:4:price"},
		{"python", "shop/tax.py", "rate", 0, "shop/__init__.py:1: shop/cart.py:12:Cart.total use.py:4:price use.py:5:bill"},
		{"python", "shop/cart.py", "Cart.total", 1, "use.py:5:bill"},
		{"python", "shop/__init__.py", "rate", 1, "use.py:4:price"},
		{"js", "lib/add.ts", "add", 1, "app.ts:9:run lib/index.ts:1:"},
		{"js", "lib/shape.ts", "Shape", 1, "app.ts:2: lib/index.ts:3:"},
		{"go", "cart/total.go", "Cart.Total", 1, "main.go:8:main"},
	} {
		data, _ := os.ReadFile("testdata/" + c.project + ".txtar")
		var got []string
		for _, use := range mapOf(t, string(data)).Uses(c.file, c.symbol, c.depth) {
			got = append(got, fmt.Sprintf("%s:%d:%s", use.File, use.Line, use.Symbol))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s in %s, to depth %d:\n got %v\nwant %s", c.symbol, c.file, c.depth, got, c.want)
		}
	}
}

func TestCycles(t *testing.T) {
	for name, c := range map[string]struct{ archive, want string }{
		"the deferred import is the weakest": {
			"-- a.py --\nimport b\n-- b.py --\nimport c, d\n-- c.py --\ndef f():\n    import a\n-- d.py --\n",
			"[a.py b.py c.py] leaving 1, at load 0, break c.py:2 a.py, remaining 0",
		},
		"a weak import that frees nothing is passed over": {
			"-- a.ts --\nimport './b'\nimport type {C} from './c'\n-- b.ts --\nimport './c'\n-- c.ts --\nimport './a'\n",
			"[a.ts b.ts c.ts] leaving 0, at load 3, break c.ts:1 a.ts, remaining 0",
		},
		"the files of a package are no cycle": {
			"-- go.mod --\nmodule m\n-- a.go --\npackage m\nfunc A() { B() }\n-- b.go --\npackage m\nfunc B() { A() }\n", "",
		},
	} {
		m, got := mapOf(t, c.archive), ""
		for _, y := range m.Cycles(m.Files(".")) {
			got += fmt.Sprintf("%v leaving %d, at load %d, break %s:%d %s, remaining %d", y.Files, y.Leaving, y.AtLoad, y.Source, y.Break.Line, y.Break.Path, y.Remaining)
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestFoldersStandForTheirFiles(t *testing.T) {
	paths := []string{"s/a/x/1.py", "s/a/y/2.py", "s/b/3.py", "s/b/4.py", "s/main.py"}
	for limit, want := range map[int]string{
		5: "s/a/x/1.py, s/a/y/2.py, s/b/3.py, s/b/4.py, s/main.py",
		4: "s/ (1), s/a/x/ (1), s/a/y/ (1), s/b/ (2)",
		3: "s/ (1), s/a/ (2), s/b/ (2)",
	} {
		var got []string
		_, nodes := group(paths, limit)
		for _, node := range nodes {
			got = append(got, node.label())
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("within %d nodes: got %q, want %s", limit, got, want)
		}
	}
}

func TestPathsStayText(t *testing.T) {
	for _, c := range []struct{ path, mermaid, dot string }{
		{"my app/é_x.py", "my app/é_x.py", "my app/é_x.py"},
		{"p/__init__.py", "p/#95;#95;init#95;#95;.py", "p/__init__.py"},
		{`a"]#<b>%%.js`, "a#34;#93;#35;#60;b#62;#37;#37;.js", `a\"]#<b>%%.js`},
		{`a\N&lt;.js`, "a#92;N#38;lt#59;.js", `a\\N&amp;lt;.js`},
		{"a\nb.js", "#34;a#92;nb.js#34;", `\"a\\nb.js\"`},
	} {
		d := Diagram{Nodes: []Node{{Path: c.path}}}
		if got := d.Mermaid(); got != "flowchart LR\n  n0[\""+c.mermaid+`"]` {
			t.Errorf("%q in Mermaid: %s", c.path, got)
		}
		if got := d.DOT(); !strings.Contains(got, `n0 [label="`+c.dot+`"]`) {
			t.Errorf("%q in DOT: %s", c.path, got)
		}
	}
}
