package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A shape is a kind of project that could cost far more than its size.
type shape struct {
	name string
	size int
	// files returns a project of some size. The edit is to the first "return 1" in edited.
	files  func(size int) map[string]string
	edited string
}

var shapes = []shape{
	{"A function that 50,000 tests call", 50_000, manyUsers, "core.py"},
	{"A generated Go file of 20 MB", 20_000_000, generatedFile, "generated.go"},
	{"A cycle of 5,000 imports", 5000, func(size int) map[string]string { return cycle(size, "f") }, "m0.py"},
	{"A cycle of 5,000 star imports", 5000, func(size int) map[string]string { return cycle(size, "*") }, "m0.py"},
}

func manyUsers(tests int) map[string]string {
	files := map[string]string{"pytest.ini": "", "core.py": "def f():\n    return 1\n"}
	for test := range tests {
		name := fmt.Sprintf("test_%d.py", test/testsPerFile)
		if files[name] == "" {
			files[name] = "from core import f\n"
		}
		files[name] += fmt.Sprintf("def test_%d():\n    assert f()\n", test)
	}
	return files
}

func generatedFile(bytes int) map[string]string {
	var source strings.Builder
	source.WriteString("package m\n")
	for i := 0; source.Len() < bytes; i++ {
		fmt.Fprintf(&source, "func F%d(x int) int { return 1 + F%d(x-1) + x*%[1]d }\n", i, i/2)
	}
	return map[string]string{"go.mod": "module m\n", "generated.go": source.String(), "m_test.go": "package m\nimport \"testing\"\nfunc TestF(*testing.T) { F9(1) }\n"}
}

// cycle has modules that each take all of the next one, or only its function.
func cycle(modules int, taken string) map[string]string {
	files := map[string]string{"pytest.ini": "", "test_m.py": "from m1 import f1\ndef test_m():\n    assert f1()\n"}
	for i := range modules {
		next := (i + 1) % modules
		files[fmt.Sprintf("m%d.py", i)] = fmt.Sprintf("from m%d import %s\ndef f%d():\n    return 1 + f%[1]d()\n", next, strings.Replace(taken, "f", fmt.Sprint("f", next), 1), i)
	}
	return files
}

// measureShapes compares each shape with the same at a tenth of its size.
func (b *bench) measureShapes(temp string) error {
	var t table
	for i, shape := range shapes {
		small, large := &subject{dir: filepath.Join(temp, fmt.Sprint("small", i))}, &subject{dir: filepath.Join(temp, fmt.Sprint("large", i))}
		for s, size := range map[*subject]int{small: shape.size / 10, large: shape.size} {
			files := shape.files(size)
			if err := errors.Join(writeFiles(s.dir, files), commitAll(s.dir), s.settle()); err != nil {
				return err
			}
		}
		cold := func(s *subject) func() error {
			return func() error {
				return errors.Join(os.RemoveAll(filepath.Join(s.dir, ".winnow")), quietly(s.dir, b.winnow, "analyze", "--json")())
			}
		}
		_, took, ratio, err := inTurns(3, cold(small), cold(large))
		t.set(shape.name, &subject{name: "Cold index"}, "%.1f× (%s)", ratio, span(took))
		for _, s := range []*subject{small, large} {
			text, unread := os.ReadFile(filepath.Join(s.dir, shape.edited))
			err = errors.Join(err, unread, s.write(shape.edited, strings.Replace(string(text), "return 1", "return 2", 1)))
		}
		_, took, ratio, failed := inTurns(3, quietly(small.dir, b.winnow, "affected", "--json"), quietly(large.dir, b.winnow, "affected", "--json"))
		if err := errors.Join(err, failed); err != nil {
			return fmt.Errorf("%s: %w", shape.name, err)
		}
		t.set(shape.name, &subject{name: "`affected`, after an edit in it"}, "%.1f× (%s)", ratio, span(took))
	}
	t.print(os.Stdout)
	return nil
}
