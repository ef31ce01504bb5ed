//go:build linux && !race

package acceptance

import (
	"bytes"
	"compress/gzip"
	"os"
	"strings"
	"testing"
	"time"
)

// TestInputPastALimitIsRefusedInBoundedMemory checks docs/limits.md. With -v it prints what each case took.
func TestInputPastALimitIsRefusedInBoundedMemory(t *testing.T) {
	t.Parallel()
	const affected, many = "winnow affected", 1_500_000
	// Each of these fills a file.
	huge := func(r *repo, name string) { check(r.t, os.Truncate(r.path(name), 3<<30)) }
	endless := func(r *repo, name string) { r.remove(name); check(r.t, os.Symlink("/dev/zero", r.path(name))) }
	repeat := func(start, part string, times int) func(*repo, string) {
		return func(r *repo, name string) { r.write(tree{name: start + strings.Repeat(part, times)}) }
	}
	bomb := func(r *repo, name string) {
		pack := func(data []byte) string {
			var out bytes.Buffer
			w := gzip.NewWriter(&out)
			_, _ = w.Write(data)
			check(r.t, w.Close())
			return out.String()
		}
		r.write(tree{name: pack([]byte("winnow footprints \x01")) + strings.Repeat(pack(make([]byte, 4<<20)), 750)})
	}
	const tooLarge, widened = "larger than the limit of 64 MiB", "test_app.py"
	for _, c := range []struct {
		what, file string
		fill       func(*repo, string)
		command    string
		exit       int
		want       string
	}{
		{"huge settings", ".winnow/config.toml", huge, affected, 1, tooLarge},
		{"endless settings", ".winnow/config.toml", endless, "winnow test -- echo the tests ran", 0, "the tests ran"},
		{"deep settings", ".winnow/config.toml", repeat("a=", "[", many), affected, 1, "10000 levels"},
		{"a long key", ".winnow/config.toml", repeat("", "a.", many), affected, 1, "limit of 10000 dots"},
		{"a huge quarantine", ".winnow/quarantine.toml", huge, "winnow quarantine list", 1, tooLarge},
		{"a huge AGENTS.md", "AGENTS.md", huge, affected, 0, tooLarge},
		{"a huge health file", ".winnow/health.json", huge, "winnow health", 1, tooLarge},
		{"a deep health file", ".winnow/health.json", repeat("", "[", many), "winnow health", 1, "max depth"},
		{"a huge journal file", ".winnow/journal/a.md", huge, "winnow journal", 0, tooLarge},
		{"huge timings", "t.json", huge, affected + " --split 1/2 --timings t.json", 1, tooLarge},
		{"an endless script", "x", endless, "winnow execute-code - <x", 1, tooLarge},
		{"footprints that unpack to 3 GB", "f.gz", bomb, "winnow learn --import f.gz", 1, "limit of 900 MiB"},
		{"a huge manifest", "pyproject.toml", huge, affected, 0, widened},
		{"a deep manifest", "package.json", repeat("", `{"exports":`, many), affected, 0, "app.test.js"},
		{"huge source", "app.py", huge, affected, 0, widened},
		{"deep source", "app.py", repeat("x=", "(", many), affected, 0, widened},
		{"source whose tree is too large", "app.js", repeat("x=", "a+", 2_000_000), affected, 0, "app.test.js"},
		{"too many tokens", "test_app.c", repeat("int x=", "(", 30<<20), affected, 0, "test_app.c"},
		{"a long line of a report", "r.tap", repeat("1..1\nok ", "x", 65<<20), "winnow import r.tap", 1, "limit of 64 MiB"},
		{"a deep XML report", "r.xml", repeat("", "<testsuite>", many), "winnow import r.xml", 1, "limit of 256"},
		{"a deep JSON report", "r.json", repeat(`{"numTotalTests":`, "[", many), "winnow import r.json", 1, "max depth"},
		{"an MCP message of 1.5 GB", "x", endless, "head -c 1500000000 x | winnow serve-mcp", 0, "over 8 MiB"},
	} {
		t.Run(c.what, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t, tree{
				"app.py": "def f(): pass\n", "test_app.py": "import app\ndef test_f(): app.f()\n", "pyproject.toml": "[project]\n",
				"app.js": "export function f() {}\n", "app.test.js": "import {f} from './app.js'\nit('f', f)\n", "package.json": `{"devDependencies": {"vitest": "3"}}`,
			})
			r.write(tree{c.file: ""})
			c.fill(r, c.file)
			// Each thread's stack counts towards the cap.
			r.env = append(r.env, "GOMAXPROCS=2")
			began := time.Now()
			out := r.run(".", "sh", "-c", "ulimit -d 1048576 && "+c.command)
			if t.Logf("%.2f s", time.Since(began).Seconds()); out.exit != c.exit || !strings.Contains(out.String(), c.want) {
				t.Errorf("want exit %d and %q; got exit %d:\n%.1000s", c.exit, c.want, out.exit, out)
			}
		})
	}
}
