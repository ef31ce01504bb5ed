package cpp

import (
	"path"
	"strconv"
	"strings"

	"winnow/internal/lang"
)

// This file reads the macros of the test frameworks. A test's title is its framework's name for it.

// A testMacro says what a macro of a framework makes.
type testMacro uint8

const (
	none testMacro = iota
	googleTest
	// googleValues gives a suite its parameters or types.
	googleValues
	// titledTest is a test of Catch2 or doctest, and testGroup a block of such.
	titledTest
	testGroup
	boostTest
	boostSuite
	boostSuiteEnd
	// helper defines the name that is its first argument.
	helper
)

var (
	isGoogleTest   = lang.Words(`GTEST_TEST GTEST_TEST_F TEST TEST_F TEST_P TYPED_TEST TYPED_TEST_P`)
	isGoogleValues = lang.Words(`GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST INSTANTIATE_TEST_CASE_P INSTANTIATE_TEST_SUITE_P INSTANTIATE_TYPED_TEST_CASE_P
		INSTANTIATE_TYPED_TEST_SUITE_P REGISTER_TYPED_TEST_CASE_P REGISTER_TYPED_TEST_SUITE_P TYPED_TEST_CASE TYPED_TEST_CASE_P TYPED_TEST_SUITE TYPED_TEST_SUITE_P`)
	isTitledTest = lang.Words(`SCENARIO SCENARIO_METHOD TEMPLATE_LIST_TEST_CASE TEMPLATE_PRODUCT_TEST_CASE TEMPLATE_TEST_CASE TEMPLATE_TEST_CASE_METHOD
		TEMPLATE_TEST_CASE_SIG TEST_CASE TEST_CASE_FIXTURE TEST_CASE_METHOD TEST_CASE_TEMPLATE`)
	isBoostTest = lang.Words(`BOOST_AUTO_TEST_CASE BOOST_AUTO_TEST_CASE_TEMPLATE BOOST_DATA_TEST_CASE BOOST_DATA_TEST_CASE_F BOOST_FIXTURE_TEST_CASE
		BOOST_FIXTURE_TEST_CASE_TEMPLATE`)
	isHelper = lang.Words(`ACTION ACTION_P ACTION_P2 ACTION_P3 MATCHER MATCHER_P MATCHER_P2 MATCHER_P3`)
	// runsTests is for the names by which a main starts a framework.
	runsTests = lang.Words(`InitGoogleMock InitGoogleTest RUN_ALL_TESTS Catch doctest unit_test_main`)
)

func frameworkOf(macro string) testMacro {
	switch plain := strings.TrimPrefix(strings.TrimPrefix(macro, "CATCH_"), "DOCTEST_"); {
	case isGoogleTest(macro):
		return googleTest
	case isGoogleValues(macro):
		return googleValues
	case isTitledTest(plain):
		return titledTest
	case plain == "TEST_SUITE":
		return testGroup
	case isBoostTest(macro):
		return boostTest
	case macro == "BOOST_AUTO_TEST_SUITE", macro == "BOOST_FIXTURE_TEST_SUITE":
		return boostSuite
	case macro == "BOOST_AUTO_TEST_SUITE_END":
		return boostSuiteEnd
	case isHelper(macro):
		return helper
	}
	return none
}

func isFrameworkHeader(spec string) bool {
	name := path.Base(spec)
	return strings.HasPrefix(name, "gtest") || strings.HasPrefix(name, "gmock") || strings.HasPrefix(name, "catch") || name == "doctest.h" || strings.HasPrefix(spec, "boost/test/")
}

// A testSuite is one that is open. All its tests take its head, which may name a fixture.
type testSuite struct {
	name string
	head span
}

func (e *extractor) readTestGroup(head span, in *scope) {
	outer := e.suites
	e.suites = append(e.suites, testSuite{head: head})
	e.readScope(e.inside(head.to), in)
	e.suites = outer
}

// readTestMacro reports false if some code is no framework's macro.
func (e *extractor) readTestMacro(code span, in *scope) bool {
	macro := e.tokens[code.from].text
	kind := frameworkOf(macro)
	if kind == none || !e.is(code.from+1, "(") {
		return false
	}
	arguments := e.split(e.inside(code.from + 1))
	// place is the index of an argument that is one word, and name its text.
	place := func(i int) int {
		if i >= len(arguments) || arguments[i].to-arguments[i].from != 1 || e.tokens[arguments[i].from].kind == mark {
			return -1
		}
		return arguments[i].from
	}
	name := func(i int) string { return e.token(place(i)).text }
	switch {
	case kind == boostSuiteEnd:
		e.suites = e.suites[:max(0, len(e.suites)-1)]
	case kind == boostSuite && name(0) != "":
		e.suites = append(e.suites, testSuite{name(0), span{place(0) + 1, code.to}})
	case kind == helper && name(0) != "":
		at := e.declare(name(0), lang.Function, code)
		e.enter(at, in)
		e.take(at, code, place(0))
	case kind == googleValues:
		suite := name(0)
		if strings.HasPrefix(macro, "INSTANTIATE") {
			suite = name(1)
		}
		at := e.private("<values of "+suite+">", code)
		e.enter(at, in)
		e.take(at, code)
		e.hold(at, suite)
		return suite != ""
	case !e.is(code.to-1, "}"):
		return false
	case kind == googleTest && len(arguments) == 2 && name(0) != "" && name(1) != "":
		// Only a fixture is a name in the code.
		declaring := []int{place(1)}
		if macro == "TEST" || macro == "GTEST_TEST" {
			declaring = append(declaring, place(0))
		}
		e.test(name(0)+"."+name(1), code, in, declaring...)
	case kind == boostTest:
		own, title := 0, ""
		if macro == "BOOST_DATA_TEST_CASE_F" {
			own = 1
		}
		for _, suite := range e.suites {
			title += suite.name + "/"
		}
		e.test(title+name(own), code, in, place(own))
	default:
		e.titledTest(macro, arguments, code, in)
	}
	return true
}

// titledTest reads a test that a string names. If none does, its title is the file's.
func (e *extractor) titledTest(macro string, arguments []span, code span, in *scope) {
	own, title := 0, ""
	if strings.HasSuffix(macro, "_METHOD") || strings.HasSuffix(macro, "_FIXTURE") {
		own = 1
	}
	var declaring []int
	if own < len(arguments) {
		for at := arguments[own].from; at < arguments[own].to && !e.is(at, "*"); at++ {
			text, err := strconv.Unquote(e.tokens[at].text)
			if title, declaring = title+text, append(declaring, at); err != nil {
				title, declaring = "", nil
				break
			}
		}
	}
	if title != "" && strings.Contains(macro, "SCENARIO") {
		title = "Scenario: " + title
	}
	e.test(title, code, in, declaring...)
}

func (e *extractor) test(title string, code span, in *scope, declaring ...int) {
	at := e.private(lang.TitlePrefix+title, code)
	e.Test(at, title)
	e.enter(at, in)
	for _, suite := range e.suites {
		e.take(at, suite.head)
	}
	e.take(at, code, declaring...)
}

// readMain tells the main of a framework, which runs before the tests of any file, from that of a plain program.
func (e *extractor) readMain(symbol int32, code span) {
	if e.Symbols[symbol].Flags &^= lang.Exported; e.usesFramework || e.has(code, runsTests) {
		e.starters = append(e.starters, starter{symbol, true})
		if e.has(code, runsTests) {
			return
		}
	}
	e.Symbols[symbol].Flags |= lang.Test
	if !e.usesFramework {
		e.Import(hasMain)
		e.isProgram = e.tokens[code.from].when == 0
	} else {
		e.Import(hasMacro)
	}
}
