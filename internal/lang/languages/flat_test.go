package languages

import (
	"slices"
	"strings"
	"testing"

	"winnow/internal/lang"
)

func TestFlatFacts(t *testing.T) {
	for _, c := range []struct{ file, src, tests, public string }{
		{"lib.rs", `
/// ` + "```" + `
/// assert!(shop::total(1) > 0);
/// ` + "```" + `
pub fn total(n: u32) -> u32 { n + 1 }
fn hidden() {}
#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn waits() {}
    #[rstest]
    #[case(1)]
    fn cases(#[case] n: u32) {}
}
`, "doctest::total tests::cases tests::waits", "total"},
		{"Cart.cs", `
namespace Shop;
public class Cart {
    public int Total(params object?[]? lines) { int[] none = []; return 1; }
    int Hidden()
#if NEW
    { return 2; }
#else
    ;
#endif
}
class CartTests {
    [Test] public void Adds() {}
    class Inner { [DataTestMethod] public void Rows(int n) {} }
}
`, "CartTests::Adds CartTests::Inner::Rows", "Cart Total"},
		{"Cart.swift", `
public struct Cart {
    public func total() throws(CartError) -> Int { 1 }
    func hidden() {}
}
final class CartTests: XCTestCase {
    func testAdds() {}
    func testHelper(_ n: Int) {}
}
@Suite struct Rates { @Test("named") func rounds() { #expect(true) } }
`, "CartTests::testAdds Rates::rounds", "Cart total"},
	} {
		t.Run(c.file, func(t *testing.T) {
			language, _ := For(c.file)
			file := Extract(c.file, []byte(c.src), true)
			if file.Flags&(lang.Broken|lang.Doubtful) != 0 {
				t.Errorf("the grammar did not read it: flags %b", file.Flags)
			}
			var tests []string
			for _, symbol := range file.Symbols {
				if symbol.Flags&lang.Test != 0 {
					tests = append(tests, symbol.Title)
				}
			}
			words := func(all []string) string { return strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), " ") }
			if got := words(tests); got != c.tests {
				t.Errorf("tests: %s, want %s", got, c.tests)
			}
			if got := words(language.Public(file)); got != c.public {
				t.Errorf("public names: %s, want %s", got, c.public)
			}
			isSame := func(src string) bool {
				return slices.EqualFunc(file.Symbols, Extract(c.file, []byte(src), true).Symbols, func(a, b lang.Symbol) bool { return a.Hash == b.Hash })
			}
			if !isSame("\ufeff// A remark.\r\n" + strings.ReplaceAll(strings.ReplaceAll(c.src, "{ ", "{  "), "\n", "\r\n")) {
				t.Error("a mark, a comment, spaces and CRLF change a hash")
			}
			if isSame(strings.ReplaceAll(c.src, " 1", " 3")) {
				t.Error("an edit changes no hash")
			}
		})
	}
}
