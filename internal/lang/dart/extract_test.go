package dart

import (
	"slices"
	"strings"
	"testing"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
)

func TestExtract(t *testing.T) {
	for _, tc := range []struct{ src, public, imports string }{
		{`@TestOn('vm') library; import "a.dart" as a; export 'b' '.dart' hide B;`, "", "a.dart b.dart"},
		{`import 'a.dart' if (dart.library.io == 'true') 'b.dart'; part 'c.dart';`, "", "a.dart b.dart c.dart"},
		{"part of 'a.dart';\n/* /* */ import 'b.dart'; */ var s = '''\nimport 'c.dart'; ${{1: '}'}}''';", "s", ""},
		{`abstract base class A<T extends B> {} mixin class M {} enum E { a } extension on A {} extension type Id(int i) {}`, "A M E Id", ""},
		{`Map<String, List<int>> f<T>(T a) async {} int get g => 1; final h = {1: 2}; void Function(int) k = f; int _p() {}`, "f g h k", ""},
		{`@Deprecated('a') typedef F = void Function(); (int, int) pair() => (1, 2); void main() {}`, "F pair", ""},
	} {
		f := extract("a.dart", tc.src, true)
		var imports []string
		for _, site := range f.Sites {
			imports = append(imports, site.Spec)
		}
		if public := flat.Public(f); !slices.Equal(public, strings.Fields(tc.public)) || !slices.Equal(imports, strings.Fields(tc.imports)) || f.Flags&lang.Broken != 0 {
			t.Errorf("%s: public %q, imports %q, flags %b", tc.src, public, imports, f.Flags)
		}
	}
}

func TestHashIgnoresOnlyLayout(t *testing.T) {
	hash := func(src string) (sum uint64) {
		for _, symbol := range extract("a.dart", src, true).Symbols {
			sum = lang.Fold(sum, symbol.Hash)
		}
		return sum
	}
	for _, tc := range []struct {
		a, b   string
		differ bool
	}{
		{"var a = 1;", "/// One.\nvar a =\r\n  1; // one", false},
		{"var a = - -b;", "var a = --b;", true},
		{"var a = '// a';", "var a = '// b';", true},
		{"var a = 1;", "// @dart=2.12\nvar a = 1;", true},
		{"var a = 1;", "var a = 1; /* open", true},
	} {
		if differ := hash(tc.a) != hash(tc.b); differ != tc.differ {
			t.Errorf("%q and %q differ: %t", tc.a, tc.b, differ)
		}
	}
}

func TestEveryPrefixIsRead(t *testing.T) {
	const src = "@A.b(1) library;\nimport 'a.dart';\nf() { Process.run('${a('\\'')}', [r'\\']); /* */ }"
	for end := range len(src) {
		isWhole := end == 0 || strings.HasSuffix(strings.TrimSuffix(src[:end], "\n"), ";") && end < strings.Index(src, "f()")+1
		if f := extract("a.dart", src[:end], true); (f.Flags&lang.Broken == 0) != isWhole {
			t.Errorf("%q: flags %b", src[:end], f.Flags)
		}
	}
}
