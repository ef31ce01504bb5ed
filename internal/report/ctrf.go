package report

import (
	"cmp"
	"strings"
	"time"
)

type ctrfAttempt struct {
	Status  jsonText `json:"status"`
	Message jsonText `json:"message"`
	Trace   jsonText `json:"trace"`
}

type ctrfTest struct {
	ctrfAttempt
	Name     jsonText      `json:"name"`
	Suite    jsonText      `json:"suite"`
	File     jsonText      `json:"filePath"`
	Line     jsonNumber    `json:"line"`
	Browser  jsonText      `json:"browser"`
	Duration jsonNumber    `json:"duration"`
	Flaky    jsonText      `json:"flaky"`
	Retries  jsonNumber    `json:"retries"`
	Retry    jsonNumber    `json:"retry"` // the name in early drafts
	Attempts []ctrfAttempt `json:"retryAttempts"`
}

func readCTRF(j *jsonReader) {
	found := false
	for key := range j.members() {
		if key != "results" {
			continue
		}
		for key := range j.members() {
			switch key {
			case "tool":
				var tool struct {
					Name jsonText `json:"name"`
				}
				if j.dec.PeekKind() == '{' && j.decode(&tool) {
					j.Framework = strings.ToLower(string(tool.Name))
				}
			case "summary":
				var summary struct {
					Start jsonNumber `json:"start"`
					Stop  jsonNumber `json:"stop"`
				}
				j.decode(&summary)
				j.addTime(unixMilli(float64(summary.Start)), duration(float64(summary.Stop-summary.Start), time.Millisecond))
			case "tests":
				found = true
				j.each(j.ctrfTest)
			}
		}
	}
	j.require(found, "results.tests")
}

func (j *jsonReader) ctrfTest() {
	var t ctrfTest
	if !j.decode(&t) {
		return
	}
	c := Case{
		Class:    strings.ReplaceAll(string(t.Suite), "\n", " > "),
		Name:     string(t.Name),
		Variant:  string(t.Browser),
		File:     string(t.File),
		Line:     t.Line.int(),
		Status:   statusOf(string(t.Status), Failed),
		Retries:  max(t.Retries, t.Retry).int(),
		Duration: duration(float64(t.Duration), time.Millisecond),
	}
	shown, failures := t.ctrfAttempt, 0
	if c.Status == Passed {
		for _, attempt := range t.Attempts {
			if attempt.Status == "failed" {
				if failures++; failures == 1 {
					shown = attempt
				}
			}
		}
		if c.Retries = max(c.Retries, failures); t.Flaky == "true" {
			c.Retries = max(c.Retries, 1)
		}
	}
	if c.Status == Failed || c.IsFlaky() {
		c.Message, c.Detail = beforeStack(string(cmp.Or(shown.Message, shown.Trace))), string(cmp.Or(shown.Trace, shown.Message))
	}
	j.add(c)
}
