package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"winnow/internal/testtools"
)

func TestMain(m *testing.M) {
	testtools.IsolateGit()
	os.Exit(m.Run())
}

func TestComparesWithTheRealOracles(t *testing.T) {
	testtools.NodeModules(t)
	tools, root, winnow := filepath.Dir(testtools.Grimp(t)), t.TempDir(), filepath.Join(t.TempDir(), "winnow.exe")
	if err := txtar.Write(testtools.Must(txtar.ParseFile("testdata/project.txtar")), root); err != nil {
		t.Fatal(err)
	}
	testtools.Must(command(root, "git", "init", "--quiet").Output())
	testtools.Must(command(root, "git", "add", ".").Output())
	testtools.Must(command(".", "go", "build", "-o", winnow, "winnow/cmd/winnow").Output())

	for _, tt := range []struct{ language, part, want string }{
		{"go", "./...", `6 files, 5 edges, 0 extra, 0 missed: precision 1.0000, recall 1.0000
with methods and fields, 6 edges, 0 extra, 0 missed: precision 1.0000, recall 1.0000
left out: 0 of winnow's edges to files that the oracle did not read
`},
		// grimp does not see import_module, and takes a missing module for its package.
		{"python", "src/shop", `extra	src/shop/tax.py	src/shop/money.py
missed	src/shop/money.py	src/shop/__init__.py	import shop._version
4 files, 3 edges, 1 extra, 1 missed: precision 0.6667, recall 0.6667
left out: 0 of winnow's edges to files that the oracle did not read
`},
		{"ts", "web/tsconfig.json", `unseen	web/main.ts	web/look.css
4 files, 3 edges, 0 extra, 0 missed: precision 1.0000, recall 1.0000
left out: 1 of winnow's edges to files that the oracle did not read
`},
	} {
		t.Run(tt.language, func(t *testing.T) {
			c, err := measure(winnow, tools, []string{tt.language, root, tt.part})
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			c.print(&out, true)
			testtools.Equal(t, "the report", out.String(), tt.want)
		})
	}
}
