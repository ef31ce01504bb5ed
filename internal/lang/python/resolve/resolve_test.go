package resolve

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"winnow/internal/lang"
	"winnow/internal/lang/filetree"
)

// treeOf holds the given texts, and an empty file for each word of empty.
func treeOf(empty string, texts map[string]string) *filetree.Tree {
	all := map[string]string{}
	for name := range strings.FieldsSeq(empty) {
		all[name] = ""
	}
	maps.Copy(all, texts)
	return filetree.Of(all)
}

// showTargets writes each target as "[under=]file[:path]".
func showTargets(targets []lang.Target) (words []string) {
	for _, target := range targets {
		word := target.File
		if target.Under != "" {
			word = target.Under + "=" + word
		}
		if target.Path != "" {
			word += ":" + target.Path
		}
		words = append(words, word)
	}
	return words
}

// show writes the targets, then "+file" for each load and "@name" for a package.
// A final "/" stands for "/__init__.py".
func show(found lang.Resolution) string {
	words := showTargets(found.Targets)
	for _, file := range found.Loads {
		words = append(words, "+"+file)
	}
	if found.Package != "" {
		words = append(words, "@"+found.Package)
	}
	if found.Standard {
		words = append(words, "standard")
	}
	if found.Unknown {
		words = append(words, "unknown")
	}
	return strings.NewReplacer("/__init__.pyi", "/__init__.pyi", "/__init__.py", "/").Replace(strings.Join(words, " "))
}

// In a row, an import is its Spec, then any Name after a space.
type row struct{ from, imp, want string }

// check asks a fresh resolver and a shared one, whose caches must not matter.
func check(t *testing.T, tree lang.Tree, kind lang.ImportKind, rows []row) {
	t.Helper()
	shared := New(tree)
	for _, tt := range rows {
		spec, name, _ := strings.Cut(tt.imp, " ")
		for _, r := range []lang.Resolver{New(tree), shared} {
			head := &lang.Head{Imports: []lang.Import{{Kind: kind, Spec: spec, Name: name}}}
			if got := show(r.Resolve(tt.from, head).Imports[0]); got != tt.want {
				t.Errorf("%s: %s = %q, want %q", tt.from, tt.imp, got, tt.want)
				break
			}
		}
	}
}

const shop = `pyproject.toml src/shop/__init__.py src/shop/__main__.py src/shop/cart.py src/shop/json.py src/shop/six.py
	src/shop/pay/__init__.py src/shop/pay/card.py src/shop/pay.py src/shop/ns/a.py src/shop/ns/deep/b.py
	src/shop/data/x.txt tests/test_a.py tests/helpers.py tests/unit/test_b.py scripts/count.py scripts/util.py api/order.proto`

func TestImports(t *testing.T) {
	check(t, treeOf(shop, nil), lang.Module, []row{
		{"tests/test_a.py", "shop", "src/shop/"},
		{"tests/test_a.py", "shop.pay.card", "src/shop/pay/card.py +src/shop/ +src/shop/pay/"},
		{"tests/test_a.py", "shop cart", "src/shop/cart.py src/shop/:cart"},
		{"tests/test_a.py", "shop.cart total", "src/shop/cart.py:total +src/shop/"},
		{"tests/test_a.py", "shop.cart *", "src/shop/cart.py +src/shop/"},
		{"tests/test_a.py", "shop.ns", "a=src/shop/ns/a.py deep.b=src/shop/ns/deep/b.py +src/shop/"},
		{"tests/test_a.py", "shop.ns a", "src/shop/ns/a.py +src/shop/"},
		{"tests/test_a.py", "shop.ns deep", "b=src/shop/ns/deep/b.py +src/shop/"},
		{"tests/test_a.py", "shop.six.moves range", "src/shop/six.py +src/shop/"},
		{"tests/test_a.py", "shop.gone x", "+src/shop/"},
		{"tests/test_a.py", "src.shop.cart", "src/shop/cart.py +src/shop/"},
		{"tests/test_a.py", "helpers", "tests/helpers.py"},
		{"tests/test_a.py", "tests helpers", "tests/helpers.py"},
		{"tests/test_a.py", "requests.auth", "@requests"},
		{"tests/test_a.py", "os.path", "standard"},
		{"tests/test_a.py", "distutils", "@distutils standard"},
		{"tests/unit/test_b.py", "helpers", "tests/helpers.py @helpers"},
		{"tests/unit/test_b.py", "count", "scripts/count.py @count"},
		{"scripts/count.py", "util", "scripts/util.py @util"},
		{"src/shop/cart.py", "json", "standard"},
		{"src/shop/cart.py", ". json", "src/shop/json.py src/shop/:json"},
		{"src/shop/pay/card.py", "..cart total", "src/shop/cart.py:total +src/shop/"},
		{"src/shop/pay/card.py", ".", "src/shop/pay/ +src/shop/"},
		{"src/shop/ns/a.py", ".deep.b", "src/shop/ns/deep/b.py +src/shop/"},
		{"src/shop/cart.py", ".gone", "+src/shop/"},
		{"src/shop/cart.py", ".....far", ""},
		{"src/shop/cart.py", "._version version", "+src/shop/"},
		{"src/shop/cart.py", ".order_pb2 Order", "api/order.proto +src/shop/ unknown"},
		{"src/shop/cart.py", "shop order_pb2_grpc", "src/shop/:order_pb2_grpc api/order.proto unknown"},
		{"src/shop/cart.py", "order_pb2", "api/order.proto @order_pb2 unknown"},
		{"src/shop/cart.py", "google.protobuf.any_pb2", "@google"},
	})
}

func TestNamesakes(t *testing.T) {
	check(t, treeOf("queue.py alembic/env.py app/__init__.py app/yaml.py app/toml.py stubs/redis.pyi code/x.py", map[string]string{
		"pyproject.toml": `project.dependencies = ["PyYAML>=6"]`,
	}), lang.Module, []row{
		{"app/a.py", "queue", "queue.py standard"},
		{"app/a.py", "code", "standard"},
		{"app/a.py", "alembic op", "@alembic"},
		{"app/a.py", "yaml", "@yaml"},
		{"app/a.py", "toml", "app/toml.py @toml"},
		{"app/a.py", "redis", "@redis"},
	})
}

func TestMonorepo(t *testing.T) {
	tree := treeOf(`a/pyproject.toml a/tests/__init__.py a/tests/util.py a/utils.py a/src/corp/one/__init__.py
		b/setup.py b/tests/__init__.py b/tests/util.py b/tests/extra.py b/utils.py b/src/b/__init__.py b/src/corp/two/__init__.py
		c/pyproject.toml c/tests/util.py c/c.py c/m.py b/old/__init__.py b/old/two.py`, map[string]string{
		"a/old/__init__.py": "__path__ = extend_path(__path__, __name__)",
	})
	check(t, tree, lang.Mention, []row{{"a/tests/test_a.py", "utils.now", "a/utils.py:now"}, {"a/x.py", "b.main", "b/src/b/:main"}})
	check(t, tree, lang.Module, []row{
		{"c/x.py", "c.m", "c/m.py"},
		{"a/tests/test_a.py", "tests.util", "a/tests/util.py +a/tests/"},
		{"a/tests/test_a.py", "tests extra", "a/tests/:extra"},
		{"c/tests/test_c.py", "tests util", "c/tests/util.py"},
		{"c/tests/test_c.py", "tests", "util=c/tests/util.py @tests"},
		{"a/tests/test_a.py", "utils", "a/utils.py"},
		{"c/tests/test_c.py", "utils", "a/utils.py b/utils.py"},
		{"a/tests/test_a.py", "b", "b/src/b/"},
		{"a/tests/test_a.py", "corp.two", "b/src/corp/two/"},
		{"a/tests/test_a.py", "corp two", "b/src/corp/two/"},
		{"a/tests/test_a.py", "corp", "one=a/src/corp/one/ two=b/src/corp/two/ @corp"},
		{"a/tests/test_a.py", "old two", "a/old/:two b/old/two.py +b/old/"},
	})
}

func TestLayouts(t *testing.T) {
	for _, tt := range []struct{ file, text string }{
		{"pyproject.toml", `tool.setuptools.package-dir = {"" = "code"}`},
		{"pyproject.toml", `tool.setuptools.package-dir = {pkg = "code/pkg"}`},
		{"pyproject.toml", `tool.setuptools.packages.find.where = ["code"]`},
		{"pyproject.toml", `tool.poetry.packages = [{include = "pkg", from = "code"}]`},
		{"pyproject.toml", `tool.hatch.build.targets.wheel.packages = ["code/pkg"]`},
		{"pyproject.toml", `tool.hatch.build.sources = {code = ""}`},
		{"pyproject.toml", `tool.pdm.build.package-dir = "code"`},
		{"pyproject.toml", `tool.uv.build-backend.module-root = "code"`},
		{"pyproject.toml", `tool.pytest.pythonpath = ["code"]`},
		{"pytest.ini", "[pytest]\npythonpath = . code"},
		{"setup.cfg", "[options]\npackage_dir =\n  =code"},
		{"setup.py", `setup(package_dir={"": "code"})`},
	} {
		check(t, treeOf("code/pkg/__init__.py other/pkg.py", map[string]string{tt.file: tt.text}), lang.Module, []row{{"tests/test_a.py", "pkg", "code/pkg/"}})
	}
	check(t, treeOf("app/pyproject.toml p/impl/__init__.py p/impl/m.py", map[string]string{
		"p/setup.py": `setup(package_dir={'corp.pkg': 'impl'})`,
	}), lang.Module, []row{{"p/test_a.py", "corp.pkg.m", "p/impl/m.py +p/impl/"}, {"app/a.py", "corp.pkg", "p/impl/"}})
}

func TestCompiled(t *testing.T) {
	check(t, treeOf("p/__init__.py p/fast.pyx p/both.py p/both.pyx p/both.pyi p/_c.c p/_rs.pyi p/lazy/__init__.py p/lazy/__init__.pyi zlib2.c", map[string]string{
		"setup.py":          `Extension("spam", ["spammodule.c"]), Extension(name="p.eggs")`,
		"rs/pyproject.toml": "project.name = 'my-rs'\nbuild-system.build-backend = 'maturin'",
	}), lang.Module, []row{
		{"p/a.py", "p.fast f", "p/fast.pyx +p/ unknown"},
		{"p/a.py", "p.both f", "p/both.py:f p/both.pyx +p/"},
		{"p/a.py", "p._c", "p/_c.c +p/ unknown"},
		{"p/a.py", "p._rs f", "p/_rs.pyi:f +p/ unknown"},
		{"p/a.py", "p.lazy", "p/lazy/ p/lazy/__init__.pyi +p/"},
		{"p/a.py", "p.built", "+p/ unknown"},
		{"p/a.py", ". _built", "p/:_built unknown"},
		{"p/a.py", ". eggs", "p/:eggs unknown"},
		{"p/a.py", ". plain", "p/:plain"},
		{"p/a.py", "p._version", "+p/"},
		{"p/a.py", "spam", "@spam unknown"},
		{"p/a.py", "my_rs", "@my_rs unknown"},
		{"p/a.py", "zlib2", "@zlib2"},
	})
}

func TestLinks(t *testing.T) {
	texts := map[string]string{"alias": "real", "one.py": "real/m.py", "real/m.py": "", "real/loop": "."}
	tree := filetree.New(slices.Sorted(maps.Keys(texts)), map[string]bool{"alias": true, "one.py": true, "real/loop": true},
		func(p string) ([]byte, error) { return []byte(texts[p]), nil })
	check(t, tree, lang.Module, []row{{"a.py", "alias.m", "real/m.py"}, {"a.py", "one", "real/m.py"}, {"a.py", "real", "m=real/m.py @real"}})
}

func TestChildren(t *testing.T) {
	check(t, treeOf(shop, nil), lang.Children, []row{{"src/shop/__init__.py", "", "__main__=src/shop/__main__.py cart=src/shop/cart.py " +
		"json=src/shop/json.py ns.a=src/shop/ns/a.py ns.deep.b=src/shop/ns/deep/b.py pay=src/shop/pay/ six=src/shop/six.py"}})
}

func TestPatterns(t *testing.T) {
	check(t, treeOf("app/__init__.py app/models.py app/fmt/__init__.py app/fmt/csv.py app/fmt/x/__init__.py app/fmt/x/y.py ext/plug_a.py", nil), lang.Pattern, []row{
		{"app/a.py", "app.fmt.*", "app/fmt/csv.py app/fmt/x/ app/fmt/x/y.py +app/ +app/fmt/ +app/fmt/x/"},
		{"app/a.py", ".fmt.c*", "app/fmt/csv.py +app/ +app/fmt/"},
		{"app/fmt/a.py", "..mod*", "app/models.py +app/"},
		{"app/fmt/x/a.py", ".*", "app/fmt/x/y.py +app/ +app/fmt/ +app/fmt/x/"},
		{"app/a.py", "*.models", "app/models.py +app/"},
		{"app/a.py", "plug_*", "ext/plug_a.py"},
		{"app/a.py", "ext.*", "ext/plug_a.py"},
		{"app/a.py", "encodings.*", "standard"},
		{"app/a.py", "babel.*", "@babel"},
		{"app/a.py", "*", "unknown"},
		{"app/a.py", "*.*", "unknown"},
	})
}

func TestMentions(t *testing.T) {
	check(t, treeOf(shop, nil), lang.Mention, []row{
		{"tests/test_a.py", "shop.cart.Cart.total", "src/shop/cart.py:Cart.total +src/shop/"},
		{"tests/test_a.py", "shop.cart:main", "src/shop/cart.py:main +src/shop/"},
		{"tests/test_a.py", "shop.VERSION", "src/shop/:VERSION"},
		{"tests/test_a.py", "util.now", "scripts/util.py:now"},
		{"src/shop/cart.py", "util.now", ""},
		{"tests/test_a.py", "card.number", ""},
		{"tests/test_a.py", "tests.log", ""},
		{"tests/test_a.py", "os.path.join", ""},
		{"tests/test_a.py", "example.com", ""},
		{"tests/test_a.py", "count.py", "scripts/count.py"},
		{"tests/test_a.py", "../scripts/count.py", "scripts/count.py"},
		{"tests/test_a.py", "*/scripts/count.py", "scripts/count.py"},
		{"tests/test_a.py", "other/count.py", ""},
		{"tests/test_a.py", "__init__.py", ""},
	})
}

func TestPrograms(t *testing.T) {
	check(t, treeOf(shop+" bin/deploy", map[string]string{"pyproject.toml": `project.scripts.till = "shop.cart:main"`}), lang.Program, []row{
		{"tests/test_a.py", "shop -m", "src/shop/__main__.py +src/shop/"},
		{"tests/test_a.py", "shop.cart -m", "src/shop/cart.py +src/shop/"},
		{"tests/test_a.py", "pytest -m", "unknown"},
		{"tests/test_a.py", "unittest -m", "unknown"},
		{"tests/test_a.py", "venv -m", ""},
		{"tests/test_a.py", "scripts/count.py", "scripts/count.py"},
		{"tests/test_a.py", "till", "src/shop/cart.py:main +src/shop/"},
		{"tests/test_a.py", "*/bin/till", "src/shop/cart.py:main +src/shop/"},
		{"tests/test_a.py", "deploy", "bin/deploy unknown"},
		{"tests/test_a.py", "uvicorn", "unknown"},
		{"tests/test_a.py", "docker", ""},
	})
}

func TestEntryPoints(t *testing.T) {
	for _, tt := range []struct{ file, text string }{
		{"pyproject.toml", "project.scripts.run = 'a:main'\n[project.entry-points.\"x.y\"]\nb = 'b [extra]'"},
		{"pyproject.toml", "tool.poetry.scripts.run = {callable = 'a:main'}\ntool.poetry.plugins.x.b = 'b'"},
		{"setup.cfg", "[options.entry_points]\nconsole_scripts =\n  run = a:main\nx.y =\n  b = b"},
		{"setup.py", "# it's here\nsetup(entry_points={'console_scripts': ['run = a:main'], \"x.y\": [\"b=b\"]})"},
		{"setup.py", "setup(entry_points='''\n  [console_scripts]\n  run=a:main\n  [x.y]\n  b=b\n''')"},
	} {
		tree := treeOf("p/a.py p/b.py", map[string]string{"p/" + tt.file: tt.text})
		check(t, tree, lang.EntryPoints, []row{{"x.py", "", "p/a.py:main p/b.py"}})
		check(t, tree, lang.Program, []row{{"x.py", "run", "p/a.py:main"}, {"x.py", "b", ""}})
	}
}

func TestProject(t *testing.T) {
	r := New(treeOf("a/setup.py a/p/__init__.py a/p/setup.py a/tests/pytest.ini b/tox.ini", nil))
	for file, want := range map[string]string{"x.py": ".", "a/p/m.py": "a", "a/tests/test_a.py": "a", "b/c/m.py": "b"} {
		if got := r.Resolve(file, &lang.Head{}).Project; got != want {
			t.Errorf("%s: project %q, want %q", file, got, want)
		}
	}
}

func TestAPackageIsSpareBesideItsSubmodule(t *testing.T) {
	r := New(treeOf(shop, nil))
	for name, want := range map[string]string{"cart": "src/shop/cart.py", "pay": "src/shop/pay/__init__.py", "total": "src/shop/__init__.py:total"} {
		found := r.Resolve("tests/test_a.py", &lang.Head{Imports: []lang.Import{{Spec: "shop", Name: name}}}).Imports[0]
		meant := slices.DeleteFunc(slices.Clone(found.Targets), func(target lang.Target) bool { return target.Spare })
		if got := strings.Join(showTargets(meant), " "); got != want {
			t.Errorf("from shop import %s means %q, want %q", name, got, want)
		}
	}
}

func TestANamesakeInAnotherPackageIsSpare(t *testing.T) {
	r := New(treeOf(shop, nil))
	for spec, want := range map[string]lang.Target{"card": {File: "src/shop/pay/card.py", Spare: true}, "count": {File: "scripts/count.py"}} {
		found := r.Resolve("tests/test_a.py", &lang.Head{Imports: []lang.Import{{Spec: spec}}}).Imports[0]
		if !slices.Equal(found.Targets, []lang.Target{want}) {
			t.Errorf("import %s has the targets %+v, want %+v", spec, found.Targets, want)
		}
	}
}
