package acceptance

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func (r *repo) wikifier(args ...string) gjson.Result {
	r.t.Helper()
	return gjson.Parse(r.run(".", append([]string{"wikifier"}, args...)...).stdout)
}

func TestWikifiersFlags(t *testing.T) {
	t.Parallel()
	r := newRepo(t, shop)
	expect(t, r.wikifier("dependents", "tax.py", "--format", "json"), "dependents", `["cart.py"]`)
	holds(t, r.succeed("winnow", "dependents", "tax.py", "--format", "human"), "cart.py\n")
	expect(t, r.wikifier("list-paths", "--limit", "1"), "files", `["cart.py"]`, "file_count", "3")
	expect(t, r.wikifier("dependents", "cart.py", "--limit", "1"), "dependents", `["tax.py"]`, "total", "2")
	expect(t, r.wikifier("cycles", "--max-items", "x"), "error_type", `"InvalidArguments"`,
		"error", `"--max-items must be a whole number; got \"x\". Run `+"`wikifier cycles --help`"+`."`)
}

func TestWikifiersListsOfPaths(t *testing.T) {
	t.Parallel()
	const web = `["web/app.ts","web/index.ts","web/price.ts"]`
	r := newRepo(t, shop)
	check(t, os.Symlink("web", r.path("site")))
	expect(t, r.wikifier("list-paths", "site"), "files", web)
	expect(t, r.wikifier("session-bootstrap", "--directory", "site"), "files", web)
	for _, list := range []string{"\ufeffweb\\\r\n", "# roots\rweb\r", "\xff\xfew\x00e\x00b\x00", "site\n"} {
		r.write(tree{"map_paths.txt": list})
		expect(t, r.wikifier("list-paths", "--recursive"), "files", web, "warnings", "")
	}
	if diagram := r.succeed("wikifier", "graph", "."); strings.Contains(diagram, "cart.py") || !strings.Contains(diagram, "app.ts") {
		t.Errorf("the diagram is not of web/:\n%s", diagram)
	}

	r.write(tree{"map_paths.txt": "w\x00e\x00b\x00", "exclude_patterns.txt": "[\n[id].ts\n", "web/[id].ts": "export {}\n"})
	listed := r.wikifier("list-paths", "web")
	expect(t, listed, "files", web, "warnings.#", "2")
	holds(t, listed.Get("warnings").Raw, "save it as UTF-8", "brackets or braces")
}

func TestWikifierWithNothingToMap(t *testing.T) {
	t.Parallel()
	r := newRepo(t, nil)
	holds(t, r.wikifier("suggest-next").Get("actions.0.reason").Str, "no file of code is mapped")
	holds(t, r.startServer("wikifier", "mcp").ask("resources/read", `{"uri":"wikifier://library"}`).Get("contents.0.text").Str, "flowchart")
}
