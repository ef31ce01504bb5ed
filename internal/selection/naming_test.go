package selection

import (
	"testing"

	"winnow/internal/lang/filetree"
)

func TestHowSurelyAStringNamesAFile(t *testing.T) {
	tree := filetree.Of(map[string]string{"b/testdata/in.txt": "", "app/data/rates.csv": ""})
	goIn := func(dir string) reader { return reader{tree: tree, dir: dir, project: ".", startsInDir: true} }
	pythonIn := func(dir string) reader { return reader{tree: tree, dir: dir, project: "."} }
	input := dataFile{path: "a/testdata/in.txt", holder: "a"}
	rates := dataFile{path: "app/data/rates.csv", holder: "app"}
	guide := dataFile{path: "docs/guide.md", holder: "docs", inert: true}
	for _, c := range []struct {
		reader reader
		text   string
		file   dataFile
		want   naming
	}{
		{goIn("a"), "testdata/in.txt", input, named},
		{goIn("a"), "testdata", input, named},
		{goIn("a"), "testdata/*.txt", input, named},
		{goIn("a"), "testdata/*", input, named},
		{goIn("a"), "testdata/out.txt", input, notNamed},
		{goIn("a"), "in", input, hinted},
		{goIn("a"), "", input, hinted},
		{goIn("b"), "testdata/in.txt", input, notNamed},
		{goIn("b"), "testdata", input, notNamed},
		{goIn("b"), "", input, notNamed},
		{goIn("b"), "../a/testdata/in.txt", input, named},
		{goIn("c"), "in.txt", input, maybeNamed},
		{pythonIn("tests"), "rates.csv", rates, named},
		{pythonIn("tests"), "*/app/data/*.csv", rates, named},
		{pythonIn("tests"), "app/**/*.csv", rates, named},
		{pythonIn("tests"), "*.csv", rates, maybeNamed},
		{pythonIn("tests"), "*.json", rates, notNamed},
		{pythonIn("tests"), "app", rates, hinted},
		{pythonIn("app"), "data", rates, named},
		{pythonIn("tests"), ".md", guide, maybeNamed},
		{pythonIn("tests"), "guide", guide, hinted},
	} {
		c.file.change = &dataChange{}
		if got := c.reader.names(c.text, &c.file); got != c.want {
			t.Errorf("%q in %s/ names %s as %d, want %d", c.text, c.reader.dir, c.file.path, got, c.want)
		}
		names := newNameIndex()
		names.add(c.file)
		if c.want != notNamed && len(names.candidates(c.text)) == 0 {
			t.Errorf("the index does not offer %s for %q", c.file.path, c.text)
		}
	}
}

func TestWhichFilesAreOnlyForPeople(t *testing.T) {
	for file, want := range map[string]bool{
		"README.md": true, "pkg/NOTES.md": true, "LICENSE": true, "LICENSE-MIT.txt": true, "docs/logo.png": true,
		".github/workflows/ci.yml": true, ".gitignore": true,
		".chisel/chisel.db-wal": true, ".gaffer/data.db": true, "api/.chisel/shards/web/store": true, "api/.winnow/config.toml": true,
		"api/.winnow/shards.toml": true, "tests/project/.winnow/config.toml": false,
		"tests/expected.md": false, "pkg/testdata/README.md": false, "history.txt": false, "Makefile": false, "pkg/rates.csv": false,
	} {
		if got := isInert(file); got != want {
			t.Errorf("isInert(%q) = %v, want %v", file, got, want)
		}
	}
}
