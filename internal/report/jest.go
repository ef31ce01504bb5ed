package report

import (
	"cmp"
	"strings"
	"time"

	"winnow/internal/text/ascii"
)

// A jestTest is a test in the JSON of Jest or Vitest.
type jestTest struct {
	AncestorTitles  []jsonText `json:"ancestorTitles"`
	Title           jsonText   `json:"title"`
	FullName        jsonText   `json:"fullName"`
	Status          jsonText   `json:"status"`
	Duration        jsonNumber `json:"duration"`
	Invocations     jsonNumber `json:"invocations"`
	FailureMessages []jsonText `json:"failureMessages"`
	RetryReasons    []jsonText `json:"retryReasons"`
	Location        struct {
		Line jsonNumber `json:"line"`
	} `json:"location"`
}

func readJest(j *jsonReader) {
	var (
		success, interrupted jsonText
		start, end           jsonNumber
		found                bool
		faults               = j.faults()
		runner               = "vitest"
	)
	for key := range j.members() {
		switch key {
		case "success":
			j.decode(&success)
		case "wasInterrupted":
			runner = "jest"
			j.decode(&interrupted)
		case "numRuntimeErrorTestSuites":
			runner = "jest"
		case "startTime":
			j.decode(&start)
		case "coverageMap":
			readIstanbul(j)
		case "testResults":
			found = true
			j.each(func() { end = max(end, j.jestFile()) })
		}
	}
	j.require(found, "testResults")
	j.Framework = runner
	j.addTime(unixMilli(float64(start)), duration(float64(end-start), time.Millisecond))
	if interrupted == "true" {
		j.problem("", "the run was interrupted", "")
	} else if success == "false" && j.faults() == faults {
		j.problem("", "the run failed outside any test; see the runner's output", "")
	}
}

// jestFile reads one file's results, and returns the time of their end.
func (j *jsonReader) jestFile() (end jsonNumber) {
	var (
		name, status, message jsonText
		execError             struct {
			Message jsonText `json:"message"`
		}
		first, failed = len(j.Cases), j.failed
	)
	// The second key of each pair is from the results that Jest hands to a reporter.
	for key := range j.members() {
		switch key {
		case "name", "testFilePath":
			j.decode(&name)
		case "message", "failureMessage":
			j.decode(&message)
		case "assertionResults", "testResults":
			j.each(j.jestTest)
		case "status":
			j.decode(&status)
		case "testExecError":
			j.decode(&execError)
		case "endTime":
			j.decode(&end)
		}
	}
	file := tidy(string(name))
	for i := first; i < len(j.Cases); i++ {
		j.Cases[i].File = file
	}
	_, cause, didNotRun := strings.Cut(Clean(string(message)), "Test suite failed to run")
	if didNotRun || execError.Message != "" || status == "failed" && j.failed == failed {
		j.problem(file, ascii.FirstLine(cmp.Or(string(execError.Message), cause)), string(message))
	}
	return end
}

func (j *jsonReader) jestTest() {
	var t jestTest
	if !j.decode(&t) {
		return
	}
	c := Case{
		Name:     join(" > ", joinTexts(" > ", t.AncestorTitles), string(t.Title)),
		Label:    string(t.FullName),
		Line:     t.Location.Line.int(),
		Status:   statusOf(string(t.Status), Failed),
		Retries:  max(t.Invocations.int()-1, len(t.RetryReasons)),
		Duration: duration(float64(t.Duration), time.Millisecond),
	}
	c.Name = cmp.Or(c.Name, c.Label)
	errors := t.FailureMessages
	if c.Status == Passed {
		// Vitest shows a retry only by keeping the errors of a test that passed.
		c.Retries = cmp.Or(c.Retries, len(errors))
		errors = append(t.RetryReasons, errors...)
		errors = errors[:min(len(errors), 1)]
	}
	if len(errors) > 0 {
		c.Message, c.Detail = beforeStack(string(errors[0])), joinTexts("\n\n", errors)
	}
	j.add(c)
}

func joinTexts(separator string, texts []jsonText) string {
	parts := make([]string, len(texts))
	for i, text := range texts {
		parts[i] = string(text)
	}
	return join(separator, parts...)
}
