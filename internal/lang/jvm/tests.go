package jvm

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/text/ascii"
)

// This file finds the tests of JUnit, TestNG, kotlin.test and the engines that are built like them.

var (
	isTestMark = lang.Words(`Example Property TestFactory TestTemplate Theory`)
	// These mark what serves the tests of a class.
	isSupportMark = lang.Words(`Autowired Bean ClassRule DataPoint DataPoints DataProvider Inject Parameters PostConstruct PreDestroy Provide Rule`)
	// With these a class is run although it has no test methods.
	marksSuite = lang.Words(`AnalyzeClasses Cucumber CucumberOptions RunWith SelectClasses SelectPackages Suite SuiteClasses`)
	marksOrder = lang.Words(`FixMethodOrder TestMethodOrder`)
)

func isLifecycle(mark string) bool {
	return strings.HasPrefix(mark, "Before") || strings.HasPrefix(mark, "After")
}

// marksTest also takes the annotations that are composed from a framework's, by their usual names.
func marksTest(mark string) bool {
	return isTestMark(mark) || strings.HasSuffix(mark, "Test") && !isLifecycle(mark) && !strings.HasSuffix(mark, "ForTest")
}

func isTestName(name string) bool {
	return ascii.ContainsAny(name, "Test", "Spec", "Spek", "Should") || IsIntegrationName(name)
}

// namesTests tells the name of a class of tests from that of their helper, such as TestClock.
func namesTests(name string) bool {
	endings := []string{"IT", "ITCase", "Should", "Spec", "Specification", "Spek", "Suite", "Test", "TestBase", "TestCase", "Tests", "Verification"}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// IsIntegrationName reports whether Failsafe takes a class for its own, unless it is told otherwise.
func IsIntegrationName(class string) bool {
	return strings.HasPrefix(class, "IT") || strings.HasSuffix(class, "IT") || strings.HasSuffix(class, "ITCase")
}

func (c *class) title() string { return strings.ReplaceAll(c.path, ".", "::") }

// isAbstract reports whether a class's tests run only as part of other classes.
func (c *class) isAbstract() bool {
	return c.is("abstract", "annotation", "interface", "sealed") || c.outer != nil && slices.Contains(c.marks, "Nested") && c.outer.isAbstract()
}

func (c *class) isForTests() bool {
	return len(c.tests) > 0 || isTestName(lastPart(c.path)) || slices.Contains(c.marks, "Nested") || slices.ContainsFunc(c.bases, isTestName)
}

// test reports whether a method is a test, and notes it if so.
func (e *extractor) test(c *class, at int32, d *declaration) bool {
	serves := slices.ContainsFunc(d.marks, func(mark string) bool { return isLifecycle(mark) || isSupportMark(mark) })
	mayRun := !serves && !d.is("private", "static") && d.isVoid
	switch {
	case slices.ContainsFunc(d.marks, marksTest):
	case mayRun && slices.Contains(c.marks, "Test") && (e.isKotlin || d.is("public")):
		// TestNG's mark on a class is for all its methods.
	case mayRun && strings.HasPrefix(unquoted(d.name), "test") && len(d.parameters) == 0 && len(c.bases) > 0 && c.isForTests():
		// JUnit 3 goes by names.
	case mayRun && d.isMarked() && c.isForTests():
		// An annotation of the project's own may stand for @Test, or for a set-up.
		e.Symbols[at].Flags |= lang.Implicit
	default:
		return false
	}
	if !slices.Contains(c.tests, at) {
		c.tests = append(c.tests, at)
	}
	// An heir may override it.
	e.UseMember(at, unquoted(d.name))
	return true
}

// runsAsOne reports whether the tests of a class depend on one another, or are not its methods.
func (c *class) runsAsOne() bool {
	return slices.ContainsFunc(c.marks, marksOrder) || slices.Contains(c.heritage, "AnnotationSpec") ||
		len(c.tests) > 0 && ascii.ContainsAny(c.body.Text(), "dependsOnMethods", "dependsOnGroups", "(priority", ", priority =", "@Factory")
}

func (e *extractor) closeTests(c *class) {
	if slices.ContainsFunc(c.marks, func(mark string) bool { return e.startsContainer(c, mark) }) {
		e.useContainer(c.symbol)
	}
	asOne := c.runsAsOne()
	for _, at := range c.tests {
		switch {
		case c.isAbstract():
			e.Symbols[at].Flags |= lang.Private
		case asOne:
			e.Test(at, c.title())
		default:
			e.Test(at, c.title()+"::"+lastPart(e.Symbols[at].Name))
		}
	}
	members := slices.Concat(c.tests, c.nested)
	if len(members) > 0 || c.isAbstract() || c.isForTests() || c.outer == nil && (!e.isKotlin || c.is("open")) {
		e.Bequeath(c.path, lastPart(c.path), members, c.heritage)
	}
	// The heirs of a class run its nested tests too, for which the newest symbol stands.
	if c.outer != nil && slices.Contains(c.marks, "Nested") && len(members)+len(c.heritage) > 0 {
		c.outer.nested = append(c.outer.nested, int32(len(e.Symbols)-1))
	}
	if c.isAbstract() || c.is("enum", "private", "record") {
		return
	}
	if listed := e.suiteMembers(c); listed != nil {
		e.Inherit(c.symbol, c.title(), listed)
		e.Flags |= lang.HasTests
	}
	// For another class at the top, the resolver tells by the file of its base.
	isTests := namesTests(c.path) || slices.Contains(c.marks, "Nested") || slices.ContainsFunc(c.heritage, namesTests)
	if isTests || c.outer == nil || len(c.tests) > 0 {
		e.Inherit(c.symbol, c.title(), c.heritage)
	}
	if isTests && len(c.heritage) > 0 {
		e.Flags |= lang.HasTests
	}
}

// startsContainer reports whether a class's annotation is one like @SpringBootTest, @WebMvcTest or @QuarkusTest.
func (e *extractor) startsContainer(c *class, mark string) bool {
	if mark == "Test" || !marksTest(mark) || isTestMark(mark) {
		return false
	}
	if full := e.paths[mark]; full != nil {
		return e.isLibrary(full[0])
	}
	return slices.ContainsFunc(e.stars, e.isLibrary) || strings.Contains(c.node.Find("modifiers").Text(), "."+mark)
}

// suiteMembers returns the names among which are the classes that a suite runs, or nil for another class.
func (e *extractor) suiteMembers(c *class) (names []string) {
	_, hasMethod := e.Lookup(c.path + ".suite")
	makesTests := c.isForTests() && (hasMethod || strings.Contains(c.body.Text(), "@Factory"))
	if !makesTests && (len(c.tests) > 0 || !slices.ContainsFunc(c.marks, marksSuite)) {
		return nil
	}
	e.UseMember(c.symbol, "suite")
	for word := range strings.FieldsFuncSeq(c.node.Text(), func(r rune) bool { return r == '.' || isNotInPath(r) }) {
		if isCapital(word) {
			names = append(names, word)
		}
	}
	return names
}
