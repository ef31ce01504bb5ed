package report

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"winnow/internal/text/ascii"
)

// A trxResult waits for its class, which is in a definition before or after it.
type trxResult struct {
	Case
	testID string
}

func readTRX(x *xmlReader) {
	var (
		results []trxResult
		classes = map[string]string{}
		outcome string
		errors  Clip
		aborted string
	)
	for name := range x.Descendants() {
		switch name {
		case "Times":
			if start := timestamp(x.attr("start")); !start.IsZero() {
				x.addTime(start, duration(float64(timestamp(x.attr("finish")).Sub(start)), 1))
			}
		case "Results":
			results = x.trxResults(results)
		case "UnitTest":
			id := x.attr("id")
			for child := range x.Children() {
				if child == "TestMethod" && x.hasRoom(len(classes)) {
					// Old versions add the assembly after a comma.
					class, _, _ := strings.Cut(x.attr("className"), ", ")
					classes[id] = tidy(class)
					x.Framework = cmp.Or(x.Framework, trxRunner(x.attr("adapterTypeName")))
				}
			}
		case "ResultSummary":
			outcome = x.attr("outcome")
		case "RunInfo":
			// xUnit repeats each failed test here, so not every error is a problem.
			if x.attr("outcome") == "Error" {
				text := strings.TrimSpace(x.text())
				errors.Add(text + "\n")
				if line := ascii.FirstLine(text); strings.Contains(line, "run was aborted") || strings.Contains(line, "Catastrophic failure") {
					aborted = cmp.Or(aborted, line)
				}
			}
		}
	}
	faults := x.faults()
	for _, r := range results {
		r.Class = classes[r.testID]
		if r.Class != "" {
			r.Name = strings.TrimPrefix(r.Name, r.Class+".")
		}
		x.add(r.Case)
	}
	switch {
	case aborted != "":
		x.problem("", aborted, errors.String())
	case outcome == "Aborted" || outcome == "Timeout" || (outcome == "Failed" || outcome == "Error") && x.faults() == faults:
		x.problem("", "the run's outcome is "+outcome, errors.String())
	}
}

func trxRunner(adapter string) string {
	for _, runner := range [...]string{"mstest", "xunit", "nunit"} {
		if strings.Contains(strings.ToLower(adapter), runner) {
			return runner
		}
	}
	return ""
}

// trxResults appends the results in a list. Inner results, such as data rows,
// stand for their parent, unless it failed and none of them did.
func (x *xmlReader) trxResults(results []trxResult) []trxResult {
	for name := range x.Children() {
		if !strings.Contains(name, "Result") || !x.hasRoom(len(results)) {
			continue
		}
		r := trxResult{testID: x.attr("testId"), Case: Case{
			Name:     tidy(x.attr("testName")),
			Status:   trxStatus(x.attr("outcome")),
			Duration: trxDuration(x.attr("duration")),
		}}
		inner := len(results)
		for child := range x.Descendants() {
			switch child {
			case "InnerResults":
				results = x.trxResults(results)
			case "ErrorInfo":
				if message, stack := x.fields("Message", "StackTrace"); r.Status == Failed {
					r.Message, r.Detail = tidy(message), tidyDetail(stack)
				}
			}
		}
		innerFailed := false
		for i := inner; i < len(results); i++ {
			innerFailed = innerFailed || results[i].Status == Failed
			results[i].Name = cmp.Or(results[i].Name, r.Name)
		}
		if len(results) == inner || r.Status == Failed && !innerFailed {
			results = append(results, r)
		}
	}
	return results
}

// trxStatus takes a missing outcome as failed: Error is the schema's default.
func trxStatus(outcome string) Status {
	switch strings.ToLower(outcome) {
	case "passed", "passedbutrunaborted", "warning", "completed":
		return Passed
	case "notexecuted", "inconclusive", "notrunnable", "pending", "skipped":
		return Skipped
	}
	return Failed
}

// trxDuration reads hh:mm:ss.fffffff.
func trxDuration(s string) time.Duration {
	parts := strings.SplitN(s, ":", 3)
	if len(parts) != 3 {
		return 0
	}
	hours, _ := strconv.ParseFloat(parts[0], 64)
	minutes, _ := strconv.ParseFloat(parts[1], 64)
	return duration(hours*3600+minutes*60+seconds(parts[2]).Seconds(), time.Second)
}
