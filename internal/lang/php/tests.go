package php

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
	"winnow/internal/text/ascii"
)

func (e *extractor) isTestMethod(n syntax.Node) bool {
	if visibility := n.Find("visibility_modifier").Text(); visibility == "private" || visibility == "protected" {
		return false
	}
	return strings.HasPrefix(n.Field("name").Text(), "test") || slices.ContainsFunc(words(n.Find("attribute_list").Text()), func(word string) bool { return shortName(word) == "Test" }) ||
		slices.ContainsFunc(e.comments, func(comment syntax.Node) bool { return slices.Contains(strings.Fields(comment.Text()), "@test") })
}

// addTests marks the tests of a class. One without a title stands for those that it inherits.
func (e *extractor) addTests(class int32, n syntax.Node, bases []string, methods []int32) {
	name, base := n.Field("name").Text(), n.Find("base_clause").Text()
	if n.Kind() != "class_declaration" || n.Find("abstract_modifier").Exists() || base == "" || len(methods) == 0 && !strings.Contains(name+base, "Test") {
		return
	}
	if len(methods) == 0 || !slices.Equal(bases, []string{`PHPUnit\Framework\TestCase`}) {
		whole := e.Declare(lang.TitlePrefix, lang.Function, 0, 0)
		e.Symbols[whole].Flags |= lang.Private
		e.Test(whole, "")
		e.link(whole, class)
	}
	for _, method := range methods {
		e.Test(method, strings.Replace(e.Symbols[method].Name, ".", "::", 1))
		e.link(method, class)
	}
}

// isPestCall reports whether a statement makes tests for Pest.
func isPestCall(n syntax.Node) bool {
	return n.Kind() == "expression_statement" && ascii.HasAnyPrefix(n.Text(), "test(", "it(", "describe(", "arch(")
}

// followFrameworks records what outside code does with a class, by the names of its bases.
func (e *extractor) followFrameworks(class int32, bases []string) {
	for _, base := range bases {
		switch {
		case ascii.HasAnyPrefix(base, `PHPUnit\Runner\`, `PHPUnit\Event\`, `PHPUnit\TextUI\`, `PHPUnit\Framework\TestListener`):
			// The settings may name it as an extension.
			e.Symbols[class].Flags |= lang.Session
		case startsApplication(base):
			// Its container, routes and templates may lead to any class.
			e.anything(class)
		}
	}
}

func startsApplication(base string) bool {
	return ascii.HasAnyPrefix(base,
		`Illuminate\Foundation\Testing\`, `Laravel\Lumen\Testing\`, `Laravel\Dusk\`, `Laravel\BrowserKitTesting\`, `Orchestra\Testbench\`,
		`Symfony\Bundle\FrameworkBundle\Test\`, `Symfony\Component\HttpKernel\Kernel`, `Symfony\Component\Panther\`, `Liip\FunctionalTestBundle\`,
		`ApiPlatform\Symfony\Bundle\Test\`, `Cake\TestSuite\`, `CodeIgniter\Test\`, `Codeception\Test\`, `Drupal\KernelTests\`,
		`Drupal\Tests\BrowserTestBase`, `Laminas\Test\`, `SilverStripe\Dev\`, `WP_UnitTestCase`)
}
