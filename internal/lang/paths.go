package lang

import (
	"iter"
	"path"
	"strings"
)

// Within reports whether p is dir or lies below it.
func Within(p, dir string) bool {
	return dir == "." || strings.HasPrefix(p, dir) && (len(p) == len(dir) || p[len(dir)] == '/')
}

// IsRelative reports whether an import starts from the importer's folder.
func IsRelative(spec string) bool {
	return spec == "." || spec == ".." || strings.HasPrefix(spec, "./") || strings.HasPrefix(spec, "../")
}

// Upward yields dir and each folder above it, ending with ".".
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && at != path.Dir(at); {
			at = path.Dir(at)
		}
	}
}

// Match reports whether s fits a pattern in which each "*" stands for any
// text, separators included.
func Match(pattern, s string) bool {
	head, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == s
	}
	s, ok := strings.CutPrefix(s, head)
	for ok {
		var part string
		if part, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(s, part)
		}
		_, s, ok = strings.Cut(s, part)
	}
	return false
}

var isTestFolder = Words(`__mocks__ __tests__ acceptance cypress e2e integration spec specs test testhelper testhelpers tests
	testing testutil testutils`)

var isFixtureFolder = Words(`__fixtures__ fixture fixtures golden samples test-data test_data testdata`)

// InTestFolder reports whether p lies in a folder that is named for tests.
func InTestFolder(p string) bool { return hasFolder(p, isTestFolder) }

// InFixtureFolder reports whether p lies in a folder of inputs for tests.
func InFixtureFolder(p string) bool { return hasFolder(p, isFixtureFolder) }

func hasFolder(p string, match func(string) bool) bool {
	for {
		folder, rest, ok := strings.Cut(p, "/")
		if !ok || match(folder) {
			return ok
		}
		p = rest
	}
}

// TestFunction returns a result's name without the parameters or subtests that
// its runner adds to the name in the source.
func TestFunction(file, name string) string {
	switch {
	case strings.HasSuffix(file, ".go"):
		name, _, _ = strings.Cut(name, "/")
	case strings.HasSuffix(file, ".py"):
		name, _, _ = strings.Cut(name, "[")
	case strings.HasSuffix(file, ".php") && strings.Contains(name, DataSet):
		name, _, _ = strings.Cut(name, DataSet)
	case hasTestMethods(path.Ext(file)) && strings.ContainsAny(name, "(["):
		name = strings.TrimSpace(name[:strings.IndexAny(name, "([")])
	}
	return name
}

// DataSet is what PHPUnit puts between the name of a test and that of its arguments.
const DataSet = " with data set "

var hasTestMethods = Words(`.cs .java .kt .php .swift`)
