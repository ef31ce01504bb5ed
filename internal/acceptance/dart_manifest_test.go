package acceptance

import "testing"

func TestADartPackageIsFoundHoweverItsNameIsWritten(t *testing.T) {
	t.Parallel()
	for _, manifest := range []string{"name: shop\rversion: 1.0.0\r", "name:\n  shop\n", "{name: shop}\n"} {
		r := newRepo(t, tree{
			"pubspec.yaml": manifest, "lib/tax.dart": "int rate() => 1;\n", "test/other_test.dart": "import 'package:test/test.dart';\nvoid main() {}\n",
			"test/tax_test.dart": "import 'package:shop/tax.dart';\nvoid main() { rate(); }\n",
		})
		r.write(tree{"lib/tax.dart": "int rate() => 2;\n"})
		r.expect(r.ask(0, "affected"), "affected.#.test_file", `["test/tax_test.dart"]`)
	}
}
