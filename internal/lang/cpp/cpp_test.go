package cpp

import (
	"slices"
	"strings"
	"testing"

	"winnow/internal/lang"
)

// outline names a file's symbols. "!" marks those that every test reaches, and "?" those that only its own file and its includers do.
func outline(f *lang.File) string {
	var names []string
	for _, symbol := range f.Symbols[1:] {
		name := strings.TrimPrefix(symbol.Name, lang.PassedPrefix)
		if symbol.Flags&lang.Session != 0 {
			name += "!"
		} else if symbol.Kind == lang.Method && symbol.Owner == "" {
			name += "?"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

func TestDeclarations(t *testing.T) {
	for _, c := range []struct{ file, src, want string }{
		{"a.c", "API(char *) parse(int n) { return 0; }\nAPI(void)\nshow(void) {}", "parse, show"},
		{"a.c", "static int a = 1, *b;\nint (*pick)(int) = 0;\nint count UNUSED;", "a?, b?, pick, UNUSED, count"},
		{"a.c", "static int seen;\n#include <late.h>", "seen"},
		{"a.c", "struct point *origin(void) { return 0; }\nstruct point unit = {1};", "origin, unit"},
		{"a.c", "#if A\nint f(void) { if (a) {\n#else\nint g(void) { if (b) {\n#endif\n} }\nint h(void) {}", "f!, h"},
		{"a.c", "#if 0\nit's { open\n#endif\nchar *s = \"}\"; // {\nint f() {}", "s, f"},
		{"a.c", "int f(void) { {", "<code>!"},
		{"a.c", "DEFINE_LIST(int)\nint f(void) {}", "<DEFINE_LIST>!, f"},
		{"a.h", "#ifdef __cplusplus\nextern \"C\" {\n#endif\ntypedef enum { A, B = 2 } e_t;\n#ifdef __cplusplus\n}\n#endif", "<imports>, <enum e_t>, e_t, A, B"},
		{"a.h", "BEGIN_NS\nclass API Db : public Base<int> { int n GUARDED_BY(mu);\npublic:\n Db(); void put() LOCKS(mu); };", "<BEGIN_NS>, Db, Db.<constructor>, Db.put"},
		{"a.cpp", "template <class T> A<T>::A(int n) : b_{n}, c_(n) {}\nA::~A() {}\nbool A::operator()(int) const {}", "A.<constructor>, A.<destructor>, A.operator ()"},
		{"a.cpp", "Out& operator<<(Out& out, const char (&text)[N]) {}", "operator << of Out"},
		{"a.cpp", "auto f() -> std::pair<int, int> try { return {}; } catch (...) {}\nauto s = R\"x(}\")x\";", "f, s"},
		{"a.cpp", "static Adder adder(make);\nstd::string name(\"a\");\nint size(Box box);\nbool on = add([] {});", "adder!, name, size, on!"},
		{"a.cpp", "static Adder adder(make);\nint main() {}", "adder?, main"},
		{"a.cpp", "TEST_F(Cart, Adds) {}\nTEST_CASE(\"a \" \"b\", \"[x]\") {}\nTEST_CASE(NAME) {}", "<test>Cart.Adds, <test>a b, <test>"},
		{"a.cpp", "TEST_SUITE(\"s\") { TEST_CASE_FIXTURE(F, \"t\" * doctest::skip()) {} }", "<test>t"},
	} {
		if got := outline(extract(c.file, c.src, false)); got != c.want {
			t.Errorf("%s\ngot  %s\nwant %s", c.src, got, c.want)
		}
	}
}

func TestHashes(t *testing.T) {
	for _, c := range []struct {
		before, after string
		differs       bool
	}{
		{"int f() { return 1; }", "/* one */ int f()\n{\n  return 1; // so\n}", false},
		{"#define f(x) (x)", "#define f (x) (x)", true},
		{"#if A\n#else\nint f() {}\n#endif", "#if B\n#else\nint f() {}\n#endif", true},
		{"namespace a { int f() {} }", "namespace b { int f() {} }", true},
		{"#define N 1\nint f() { N; }\n#undef N\n#define N 2", "#define N 1\n#undef N\n#define N 2\nint f() { N; }", true},
	} {
		hash := func(src string) uint64 {
			symbols := extract("a.cpp", src, true).Symbols
			return symbols[slices.IndexFunc(symbols, func(s lang.Symbol) bool { return s.Name == "f" })].Hash
		}
		if got := hash(c.before) != hash(c.after); got != c.differs {
			t.Errorf("%q and %q differ: %t", c.before, c.after, got)
		}
	}
}

// A file is read at every stage of being typed.
func TestCutOffSource(t *testing.T) {
	const src = "#include <a.h>\n#define J(a, b) a##b\nnamespace n { template <> struct A<B> : C { A() : x{1} {} operator int(); enum { E } e; }; }\n" +
		"using n::A; BOOST_AUTO_TEST_SUITE(s) TEST(A, B) { f(R\"(a)\", 'c', 1_km); } int (*p)(int), q[2] = {}; void operator<<(A, B);"
	for end := range len(src) {
		for _, part := range []string{src[:end], src[end:]} {
			if f := extract("a.cpp", part, true); f.Symbols[0].Kind != lang.Load {
				t.Errorf("%q has no facts", part)
			}
		}
	}
}
