package jvm

import (
	"slices"
	"strings"
	"testing"

	"winnow/internal/lang"
)

func TestTitles(t *testing.T) {
	for _, c := range []struct{ name, file, src, want string }{
		{"nested", "A.java", `class ATest { @Test void a() {} @BeforeEach void b() {} @Nested class In { @RepeatedTest(2) void c() {} } }`, "ATest::In::c ATest::a"},
		{"JUnit 3", "A.java", `import junit.framework.TestCase; class ATest extends TestCase { public void testA() {} void testWith(int a) {} }`, "ATest::testA"},
		{"composed annotation", "A.java", `class ATest { @Fast void a() {} @SuppressWarnings("x") void b() {} }`, "ATest::a"},
		{"TestNG's class", "A.java", `@Test class A { public void a() {} void b() {} @BeforeTest public void c() {} }`, "A::a"},
		{"ordered", "A.java", `@TestMethodOrder(Name.class) class A { @Test void a() {} @Test void b() {} }`, "A"},
		{"abstract", "A.java", `abstract class ATest { @Test void a() {} @Nested class In { @Test void b() {} } }`, ""},
		{"suite", "A.java", `@Suite @SelectClasses(ATest.class) class All {}`, "All"},
		{"backticks", "A.kt", "class A {\n  @Test fun `a-b`() {}\n  @BeforeTest fun c() {}\n}", "A::a-b"},
		{"alias", "A.kt", "import org.junit.Test as Check\nclass A {\n  @Check fun a() {}\n}", "A::a"},
		{"constructor below", "A.kt", "class A\n@Inject\nconstructor(val b: B) {\n  @Test fun a() {}\n}", "A::a"},
		{"Kotest", "A.kt", `class A : StringSpec({ "a" { } })`, "A"},
		{"Spock", "A.groovy", `class ASpec extends Specification { def "a"() { expect: true } }`, "ASpec"},
	} {
		f := extract(c.file, c.src+"\n", false)
		var titles []string
		for _, symbol := range f.Symbols {
			if symbol.Flags&lang.Test != 0 {
				titles = append(titles, symbol.Title)
			}
		}
		slices.Sort(titles)
		if got := strings.Join(slices.Compact(titles), " "); got != c.want || f.Flags&lang.Doubtful != 0 || (f.Flags&lang.HasTests != 0) != (got != "") {
			t.Errorf("%s: got %q with flags %b, want %q", c.name, got, f.Flags, c.want)
		}
	}
}

func TestWhatAnEditChanges(t *testing.T) {
	for _, c := range []struct{ name, file, src, old, new, want string }{
		{"comment", "A.java", `class A { /** x */ int f() { return 1; /* x */ } }`, "x", "y", ""},
		{"body", "A.java", `class A { int f() { return 1; } int g() { return 2; } }`, "1", "3", "A.f"},
		{"character", "A.java", `class A { char f() { return 'x'; } }`, "x", "y", "A.f"},
		{"constant", "A.java", `class A { static final int B = 1; static final int C = f(2); }`, "1", "3", "A.B"},
		{"initializer", "A.java", `class A { static final int B = 1; static final int C = f(2); }`, "2", "3", "A"},
		{"import", "A.java", `import a.B; class A { B f() {} int g() {} }`, "a.B", "c.B", "<imports> A.f"},
		{"getter", "A.kt", "class A {\n  val b: Int\n    get() = 1\n}\n", "1", "2", "A.b"},
		{"hidden modifier", "A.kt", "class A\nprivate constructor(val a: Int)\n", "private", "internal", "A"},
		{"stray annotation", "A.kt", "@Retry(1)\nfun f() {}\nfun g() {}\n", "1", "2", "f"},
	} {
		before, after := extract(c.file, c.src, true), extract(c.file, strings.ReplaceAll(c.src, c.old, c.new), true)
		var changed []string
		for at, symbol := range after.Symbols {
			if symbol.Hash != before.Symbols[at].Hash {
				changed = append(changed, symbol.Name)
			}
		}
		if got := strings.Join(changed, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestPublicNames(t *testing.T) {
	for file, src := range map[string]string{
		"A.java": `public class A { public A() {} public void f() {} void g() {} } class B { public void h() {} }`,
		"A.kt":   "class A {\n  private fun g() {}\n}\nfun f() {}\ninternal fun h() {}\n",
	} {
		if got := slices.Compact(Language.Public(extract(file, src, false))); !slices.Equal(got, []string{"A", "f"}) {
			t.Errorf("%s: got %q", file, got)
		}
	}
}
