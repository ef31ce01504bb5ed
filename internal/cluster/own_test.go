package cluster

import (
	"fmt"
	"strings"
	"testing"

	"winnow/internal/errtext"
)

var traces = []struct{ name, suite, trace, want string }{
	{"java", "com.shop.CartTest", `java.lang.RuntimeException: wrapped
	at com.shop.Cart.total(Cart.java:9)
	at org.junit.Runner.run(Runner.java:1)
Caused by: java.lang.NumberFormatException: bad
	at java.base/java.lang.Integer.parseInt(Integer.java:652)
	at com.other.Lib.parse(Lib.java:3)
	at app//com.shop.tax.TaxKt.rate(Tax.kt:4)
	... 2 more`, "com/shop/tax/Tax.kt:4 com.shop.tax.TaxKt.rate; com/shop/Cart.java:9 com.shop.Cart.total"},
	{"python", "", `Traceback (most recent call last):
  File "/app/tax.py", line 2, in rate
    return RATES[region]
KeyError: 'fr'

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "/venv/lib/python3.12/site-packages/_pytest/runner.py", line 341, in from_call
  File "C:\my app\test_tax.py", line 5, in test_rate
  File "/app/cart.py", line 4, in total
ValueError: bad`, "/app/tax.py:2 rate; /app/cart.py:4 total; C:/my app/test_tax.py:5 test_rate"},
	{"pytest", "", `    def test_rate():
>       rate("fr")

tests/test_tax.py:5: 
_ _ _ _ _ _ _ _
cart.py:7: in total
    return rate(region)
_ _ _ _ _ _ _ _

    async def rate(region):
        def inner(): pass
>       raise ValueError(region)
E       ValueError: fr

tax.py:3: ValueError
------ Captured log call ------
other.py:1: in noise`, "tax.py:3 rate; cart.py:7 total; tests/test_tax.py:5 test_rate"},
	{"go panic", "", `    a_test.go:3: starting
panic: boom [recovered]

goroutine 7 [running]:
panic({0x574440?, 0x1?})
	/opt/sdk/src/runtime/panic.go:860 +0x13a
strings.Repeat(...)
	/usr/local/go/src/strings/strings.go:1
example.com/shop/tax.(*Table).Rate(0x0)
	/app/tax/tax.go:2 +0x1
testing.tRunner(0x1, 0x2)
	testing/testing.go:2036 +0xea

goroutine 8 [sleep]:
example.com/shop/tax.poll()
	/app/tax/poll.go:9 +0x1`, "/app/tax/tax.go:2 tax.(*Table).Rate"},
	{"testify", "", "    a_test.go:9: \n        \tError Trace:\t/app/help_test.go:4\n        \t            \t\t\t\t/app/a_test.go:9\n",
		"a_test.go:9 ; /app/help_test.go:4 ; /app/a_test.go:9 "},
	{"node", "", `Error: boom
    at parse (/app/node_modules/x/index.js:1:2)
    at async Cart.total (file:///app/my%20caf%C3%A9/cart.mjs:3:9)
    at /app/a (copy)/b.js:4:1
    at new Promise (<anonymous>)
    at Test.run (node:internal/test_runner/test:796:25)
 ❯ rate src/tax.ts:5:1
 ❯ src/tax.test.ts:6:1
TestContext.<anonymous> (/app/tap.test.js:7:45)`,
		"/app/my café/cart.mjs:3 Cart.total; /app/a (copy)/b.js:4 ; src/tax.ts:5 rate; src/tax.test.ts:6 ; /app/tap.test.js:7 TestContext.<anonymous>"},
	{"rust", "", `thread 'fr' (7) panicked at src/lib.rs:5:25:
boom
stack backtrace:
   1: core::panicking::panic_fmt
             at /rustc/598076/library/core/src/panicking.rs:80:14
   3: rates::fr
             at ./tests/rates.rs:2:19`, "src/lib.rs:5 ; tests/rates.rs:2 rates::fr"},
	{"dotnet", "Shop.Tests.CartTests", `   at System.Linq.Enumerable.First[T](IEnumerable source)
   at Shop.Cart.Total(Int32 n) in C:\app\Cart.cs:line 12`, "C:/app/Cart.cs:12 Shop.Cart.Total"},
	{"ruby", "", "# /usr/lib/ruby/gems/3/x.rb:1:in `call'\n# ./lib/cart.rb:3:in 'Cart#total'\n\tfrom spec/cart_spec.rb:8:in `block'",
		"lib/cart.rb:3 Cart#total; spec/cart_spec.rb:8 block"},
	{"php", "", "/app/src/Cart.php:3\n#0 /app/vendor/x/Y.php(9): f()\n#1 /app/tests/CartTest.php(8): Cart->total()",
		"/app/src/Cart.php:3 ; /app/tests/CartTest.php:8 "},
}

func show(frames []errtext.Frame) string {
	var parts []string
	for _, frame := range frames {
		parts = append(parts, fmt.Sprintf("%s:%d %s", frame.File, frame.Line, frame.Function))
	}
	return strings.Join(parts, "; ")
}

func TestFrames(t *testing.T) {
	for _, tt := range traces {
		if got := show(Frames(Failure{Suite: tt.suite, Detail: tt.trace}, Options{})); got != tt.want {
			t.Errorf("%s:\n got %s\nwant %s", tt.name, got, tt.want)
		}
	}
}

func TestOwnNamesFrames(t *testing.T) {
	own := func(path, from string) string {
		if path == "com/other/Lib.java" && from == "CartTest.java" {
			return "lib/src/" + path
		}
		return ""
	}
	frames := Frames(Failure{Suite: traces[0].suite, File: "CartTest.java", Detail: traces[0].trace}, Options{Own: own})
	if got, want := show(frames), "lib/src/com/other/Lib.java:3 com.other.Lib.parse; "+traces[0].want; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func FuzzTraces(f *testing.F) {
	for _, tt := range traces {
		f.Add("", tt.trace)
	}
	f.Fuzz(func(t *testing.T, message, detail string) {
		failure := Failure{Message: message, Detail: detail}
		Frames(failure, Options{})
		if clusters := Group([]Failure{failure}, Options{}); len(clusters) != 1 {
			t.Errorf("one failure gave %d clusters", len(clusters))
		}
	})
}
