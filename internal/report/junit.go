package report

import (
	"cmp"
	"strings"
	"time"

	"winnow/internal/text/ascii"
)

// A junitSuite is what a case inherits from the suites around it.
type junitSuite struct {
	name, file string
	// scope tells suites apart, so that one test on two platforms is no retry.
	scope string
}

func readJUnit(x *xmlReader) {
	if x.Name() == "testcase" {
		x.junitCase(junitSuite{})
		return
	}
	x.addTime(time.Time{}, x.junitSuite(junitSuite{}))
}

// junitSuite reads a suite or a list of them, and returns its duration.
func (x *xmlReader) junitSuite(suite junitSuite) time.Duration {
	name := tidy(x.attr("name"))
	x.Framework = cmp.Or(x.Framework, junitRunner(name, x.attr("xsi:noNamespaceSchemaLocation")))
	if x.Name() == "testsuite" {
		suite.name = cmp.Or(name, suite.name)
		suite.file = cmp.Or(tidy(cmp.Or(x.attr("file"), x.attr("filepath"))), suite.file)
		suite.scope = tidy(join("/", suite.scope, name, x.attr("package"), x.attr("hostname")))
	}
	x.addTime(timestamp(x.attr("timestamp")), 0)
	var (
		own, sum      = seconds(x.attr("time")), time.Duration(0)
		claimsFailure = x.count("errors") > 0 || x.count("failures") > 0
		cases, faults = len(x.Cases), x.faults()
		output        string
	)
	for child := range x.Descendants() {
		switch child {
		case "testcase":
			sum += x.junitCase(suite)
		case "testsuite", "testsuites":
			sum += x.junitSuite(suite)
		case "failure", "error":
			message, detail := x.junitFailure()
			x.problem(cmp.Or(suite.file, suite.name), message, detail)
		case "property":
			if string(x.Attr("name")) == "go.version" {
				x.Framework = cmp.Or(x.Framework, "go")
			}
		case "system-out", "system-err":
			if claimsFailure && len(x.Cases) == cases {
				output = Cap(join("\n", output, x.text()), MaxDetail)
			}
		}
		sum = min(sum, MaxDuration)
	}
	if claimsFailure && len(x.Cases) == cases && x.faults() == faults {
		x.problem(cmp.Or(suite.file, suite.name), "the suite failed before any test ran", output)
	}
	return cmp.Or(own, sum)
}

// junitRunner knows the runners by their default name for the run, or their schema.
func junitRunner(suite, schema string) string {
	switch suite {
	case "pytest", "pytest tests":
		return "pytest"
	case "jest tests":
		return "jest"
	case "vitest tests":
		return "vitest"
	case "Mocha Tests":
		return "mocha"
	case "nextest-run":
		return "cargo"
	case "rspec":
		return "rspec"
	}
	if strings.Contains(schema, "surefire") {
		return "surefire"
	}
	return ""
}

func (x *xmlReader) junitCase(suite junitSuite) time.Duration {
	class := cmp.Or(x.attr("classname"), x.attr("class"))
	c := Case{
		Class:    cmp.Or(class, suite.name),
		Name:     x.attr("name"),
		File:     cmp.Or(x.attr("file"), suite.file),
		Line:     small(x.count("line")),
		Status:   max(statusOf(x.attr("status"), Passed), statusOf(x.attr("result"), Passed)),
		Duration: seconds(x.attr("time")),
	}
	var isTodo, hasFailure bool
	var output string
	for child := range x.Children() {
		switch child {
		case "failure", "error":
			message, detail := x.junitFailure()
			if hasFailure {
				message, detail = cmp.Or(c.Message, message), Cap(join("\n\n", c.Detail, cmp.Or(detail, message)), MaxDetail)
			}
			c.Status, c.Message, c.Detail, hasFailure = Failed, message, detail, true
		case "flakyFailure", "flakyError", "rerunFailure", "rerunError":
			if c.Retries++; c.Retries == 1 && !hasFailure {
				c.Message, c.Detail = x.junitFailure()
			}
		case "skipped":
			// node:test writes a failure beside this for a todo test that threw.
			if isTodo = x.attr("type") == "todo"; !hasFailure || isTodo {
				c.Status = Skipped
			}
		case "system-out", "system-err":
			if c.Status != Skipped && c.Detail == "" && (c.Status == Failed || c.Retries > 0) {
				output = Cap(join("\n", output, x.text()), MaxDetail)
			}
		case "testcase":
			x.junitCase(suite)
		case "testsuite":
			x.junitSuite(suite)
		}
	}
	if c.Detail = cmp.Or(c.Detail, output); isTodo {
		c.Status = Skipped
	}
	// PHPUnit starts with the test's name, and gives the error below it.
	if name, _, _ := strings.Cut(c.Name, " "); strings.HasSuffix(c.File, ".php") && strings.Contains(c.Message, "::"+name) {
		if _, rest, ok := strings.Cut(c.Detail, "\n"); ok {
			rest, _, _ = strings.Cut(rest, "\n\n")
			c.Message = cmp.Or(strings.Join(strings.Fields(rest), " "), c.Message)
		}
	}
	// pytest and gotestsum write a module that did not load as a case. It counts
	// as one, but must not pass for a test that is known to fail.
	if c.Status == Failed && (c.Message == "collection failure" || class == "" && c.Name == "TestMain") {
		x.problem(cmp.Or(c.File, strings.TrimSuffix(c.Name, "TestMain"), suite.name), c.Message, c.Detail)
	}
	x.addAttempt(suite.scope, c)
	return c.Duration
}

func (x *xmlReader) junitFailure() (message, detail string) {
	kind, message := x.attr("type"), strings.TrimSpace(junitEscapes(x.attr("message")))
	detail = tidyDetail(junitEscapes(x.text("system-out", "system-err")))
	switch {
	case message == "Failed" && kind == "": // Go's converters say no more
		return cmp.Or(goMessage(detail, true), message), detail
	case message == "" && detail != "":
		return ascii.FirstLine(detail), detail
	case message != "" && (kind == "failure" || kind == "error" || kind == "testCodeFailure"):
		return message, detail
	}
	return withType(kind, message), detail
}

// junitEscapes removes terminal escapes, also in the spellings that pytest and
// Surefire use since XML forbids ESC.
func junitEscapes(s string) string {
	return Clean(strings.ReplaceAll(strings.ReplaceAll(s, "#x1B[", "\x1b["), "&amp#27;[", "\x1b["))
}
