package report

import (
	"cmp"
	"strings"

	"winnow/internal/text/ascii"
)

// readNUnit reads the formats of NUnit 3 and NUnit 2, which Pester writes too.
func readNUnit(x *xmlReader) {
	x.addTime(timestamp(x.attr("start-time")), seconds(x.attr("duration")))
	x.nunitSuite("")
}

func (x *xmlReader) nunitSuite(class string) {
	var (
		name            = tidy(cmp.Or(x.attr("fullname"), x.attr("name")))
		site            = x.attr("site")
		failed          = x.nunitStatus() == Failed
		cancelled       = x.attr("label") == "Cancelled"
		faults          = x.faults()
		message, detail string
	)
	if kind := x.attr("type"); x.Name() == "test-suite" && !ascii.HasAnyPrefix(kind, "ParameterizedMethod", "ParameterizedTest", "GenericMethod", "Theory") {
		class = name
	}
	for child := range x.Descendants() {
		switch child {
		case "test-suite":
			x.nunitSuite(class)
		case "test-case":
			x.nunitCase(class)
		case "failure", "reason":
			message, detail = x.fields("message", "stack-trace")
		}
	}
	// A failed set-up fails the fixture's cases, but nothing else shows a failed tear-down.
	if failed && site != "Parent" && (x.faults() == faults || site == "TearDown") {
		if cancelled {
			message = cmp.Or(message, "the run was cancelled")
		}
		x.problem(name, message, detail)
	}
}

func (x *xmlReader) nunitCase(class string) {
	c := Case{
		Class:    cmp.Or(x.attr("classname"), class),
		Name:     x.attr("name"),
		Status:   x.nunitStatus(),
		Duration: seconds(cmp.Or(x.attr("duration"), x.attr("time"))),
	}
	hasResult := x.has("result")
	// NUnit 2 gives only the full name.
	if i := strings.Index(c.Name, c.Class+"."); !x.has("fullname") && c.Class != "" && i >= 0 {
		c.Class, c.Name = c.Name[:i+len(c.Class)], c.Name[i+len(c.Class)+1:]
	}
	for child := range x.Children() {
		if child == "failure" && c.Status == Passed && !hasResult {
			c.Status = Failed
		}
		if c.Status == Failed && (child == "failure" || child == "reason" && c.Message == "") {
			c.Message, c.Detail = x.fields("message", "stack-trace")
		}
	}
	x.add(c)
}

func (x *xmlReader) nunitStatus() Status {
	switch strings.ToLower(x.attr("result")) {
	case "passed", "success", "warning":
		return Passed
	case "skipped", "ignored", "inconclusive", "notrunnable":
		return Skipped
	case "": // before NUnit 2.5
		if strings.EqualFold(x.attr("executed"), "false") {
			return Skipped
		}
		if !strings.EqualFold(x.attr("success"), "false") {
			return Passed
		}
	}
	return Failed
}
