package report

import (
	"cmp"
	"strings"
)

// readXUnit reads the formats of xUnit.net 1 to 3.
func readXUnit(x *xmlReader) {
	x.Framework = "xunit"
	if x.Name() == "assembly" {
		x.xunitAssembly()
		return
	}
	for name := range x.Children() {
		if name == "assembly" {
			x.xunitAssembly()
		}
	}
}

func (x *xmlReader) xunitAssembly() {
	assembly := tidy(x.attr("name"))
	x.addTime(timestamp(cmp.Or(x.attr("start-rtf"), x.attr("run-date")+"T"+x.attr("run-time"))), seconds(x.attr("time")))
	for name := range x.Descendants() {
		switch name {
		case "test":
			x.xunitTest()
		case "error":
			scope := cmp.Or(x.attr("name"), assembly)
			message, detail := x.xunitFailure()
			x.problem(scope, message, detail)
		case "failure": // of a class's fixture, in version 1
			message, detail := x.xunitFailure()
			x.problem(assembly, message, detail)
		}
	}
}

func (x *xmlReader) xunitTest() {
	c := Case{
		Class:    x.attr("type"),
		Name:     cmp.Or(x.attr("name"), x.attr("method")),
		File:     x.attr("source-file"),
		Line:     small(x.count("source-line")),
		Status:   statusOf(x.attr("result"), Failed),
		Duration: seconds(x.attr("time")),
	}
	if c.Class != "" {
		c.Name = strings.TrimPrefix(c.Name, c.Class+".")
	}
	for child := range x.Children() {
		if child == "failure" && c.Status != Skipped {
			c.Status = Failed
			c.Message, c.Detail = x.xunitFailure()
		}
	}
	x.add(c)
}

// xunitFailure reads a failure, or an element that holds one.
func (x *xmlReader) xunitFailure() (message, detail string) {
	kind := x.attr("exception-type")
	for name := range x.Descendants() {
		switch name {
		case "failure":
			kind = x.attr("exception-type")
		case "message":
			message = strings.TrimSpace(x.text())
		case "stack-trace":
			detail = x.text()
		}
	}
	return withType(kind, message), detail
}
