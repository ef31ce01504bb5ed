package report

import (
	"cmp"
	"fmt"
	"time"
)

type playwrightError struct {
	Message  jsonText `json:"message"`
	Value    jsonText `json:"value"`
	Stack    jsonText `json:"stack"`
	Location struct {
		File jsonText `json:"file"`
	} `json:"location"`
}

func (e *playwrightError) texts() (message, detail string) {
	return beforeStack(string(cmp.Or(e.Message, e.Value, e.Stack))), string(cmp.Or(e.Stack, e.Message))
}

type playwrightResult struct {
	Status   jsonText          `json:"status"`
	Duration jsonNumber        `json:"duration"`
	Error    playwrightError   `json:"error"`
	Errors   []playwrightError `json:"errors"`
}

// A playwrightTest is one project's run of a spec.
type playwrightTest struct {
	Project  jsonText           `json:"projectName"`
	Status   jsonText           `json:"status"`
	Expected jsonText           `json:"expectedStatus"`
	Results  []playwrightResult `json:"results"`
}

type playwrightSpec struct {
	Title jsonText         `json:"title"`
	File  jsonText         `json:"file"`
	Line  jsonNumber       `json:"line"`
	Tests []playwrightTest `json:"tests"`
}

type playwrightRun struct {
	*jsonReader
	interrupted bool
}

func readPlaywright(j *jsonReader) {
	j.Framework = "playwright"
	run, found := playwrightRun{jsonReader: j}, false
	for key := range j.members() {
		switch key {
		case "suites":
			found = true
			j.each(func() { run.suite(0) })
		case "errors":
			j.each(func() {
				var e playwrightError
				j.decode(&e)
				message, detail := e.texts()
				j.problem(string(e.Location.File), message, detail)
			})
		case "stats":
			var stats struct {
				Start    jsonText   `json:"startTime"`
				Duration jsonNumber `json:"duration"`
			}
			j.decode(&stats)
			j.addTime(timestamp(string(stats.Start)), duration(float64(stats.Duration), time.Millisecond))
		}
	}
	if j.require(found, "suites"); run.interrupted {
		j.problem("", "the run was interrupted", "")
	}
}

// suite reads a file, at depth zero, or a describe block. Its title is put before
// its cases' names at the end, since keys may come in any order.
func (r *playwrightRun) suite(depth int) {
	if depth == maxNesting {
		r.fail(overLimit(r.line(), fmt.Sprintf("suites nest deeper than the limit of %d", maxNesting)))
		return
	}
	var title jsonText
	first := len(r.Cases)
	for key := range r.members() {
		switch key {
		case "title":
			r.decode(&title)
		case "suites":
			r.each(func() { r.suite(depth + 1) })
		case "specs":
			r.each(r.spec)
		}
	}
	for i := first; i < len(r.Cases); i++ {
		c := &r.Cases[i]
		if c.Label = tidy(join(" > ", string(title), c.Label)); depth > 0 {
			c.Name = tidy(join(" > ", string(title), c.Name))
		}
	}
}

func (r *playwrightRun) spec() {
	var spec playwrightSpec
	r.decode(&spec)
	for _, t := range spec.Tests {
		c := Case{Name: string(spec.Title), Label: string(spec.Title), Variant: string(t.Project), File: string(spec.File), Line: spec.Line.int()}
		if t.Project != "" {
			c.Label += " [" + c.Variant + "]"
		}
		var failures []playwrightResult
		for _, result := range t.Results {
			c.Duration = duration(float64(result.Duration), time.Millisecond)
			r.interrupted = r.interrupted || result.Status == "interrupted"
			if result.Status != cmp.Or(t.Expected, "passed") && result.Status != "skipped" {
				failures = append(failures, result)
			}
		}
		switch t.Status {
		case "expected":
		case "skipped":
			c.Status = Skipped
		case "flaky":
			c.Retries = max(len(t.Results)-1, 1)
			c.Message, c.Detail = playwrightFailure(failures)
		default:
			c.Status, c.Retries = Failed, max(len(t.Results)-1, 0)
			c.Message, c.Detail = playwrightFailure(failures[max(len(failures)-1, 0):])
		}
		r.add(c)
	}
}

// playwrightFailure describes the first of results.
func playwrightFailure(results []playwrightResult) (message, detail string) {
	if len(results) == 0 {
		return "", ""
	}
	result := results[0]
	if result.Status == "passed" {
		return "expected to fail, but passed", ""
	}
	message, detail = result.Error.texts()
	for i, e := range result.Errors {
		// The first repeats Error.
		if m, d := e.texts(); i > 0 || message == "" {
			message, detail = cmp.Or(message, m), Cap(join("\n\n", detail, d), MaxDetail)
		}
	}
	return cmp.Or(message, string(result.Status)), detail
}
