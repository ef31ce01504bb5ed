package report

import (
	"slices"
	"strings"
	"time"

	"winnow/internal/text/ascii"
)

type rspecExample struct {
	ID        jsonText   `json:"id"`
	Name      jsonText   `json:"full_description"`
	Status    jsonText   `json:"status"`
	File      jsonText   `json:"file_path"`
	Line      jsonNumber `json:"line_number"`
	Seconds   jsonNumber `json:"run_time"`
	Exception struct {
		Class     jsonText `json:"class"`
		Message   jsonText `json:"message"`
		Backtrace jsonText `json:"backtrace"`
	} `json:"exception"`
}

func readRSpec(j *jsonReader) {
	j.Framework = "rspec"
	var messages []string
	var summary struct {
		Seconds jsonNumber `json:"duration"`
		Errors  jsonNumber `json:"errors_outside_of_examples_count"`
	}
	found := false
	for key := range j.members() {
		switch key {
		case "messages":
			j.each(func() {
				var message jsonText
				if j.decode(&message) && j.hasRoom(len(messages)) {
					messages = append(messages, strings.TrimSpace(Clean(string(message))))
				}
			})
		case "examples":
			found = true
			j.each(j.rspecExample)
		case "summary":
			j.decode(&summary)
		}
	}
	j.require(found, "examples")
	j.addTime(time.Time{}, duration(float64(summary.Seconds), time.Second))
	if summary.Errors > 0 {
		j.rspecErrors(messages)
	}
}

// rspecErrors adds the errors outside examples, which only the messages describe.
func (j *jsonReader) rspecErrors(messages []string) {
	before := len(j.Problems)
	for _, message := range messages {
		if !ascii.HasAnyPrefix(message, "An error occurred", "While loading") {
			continue
		}
		headline := ascii.FirstLine(message)
		_, file, _ := strings.Cut(strings.TrimSuffix(headline, "."), "while loading ./")
		lines := strings.Split(message, "\n")
		if at := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, ":") && !strings.Contains(line, " ") }); at >= 0 && at+1 < len(lines) {
			headline = lines[at] + " " + strings.TrimSpace(lines[at+1])
		}
		j.problem(file, headline, message)
	}
	if len(j.Problems) == before {
		j.problem("", "an error occurred outside of examples", strings.Join(messages, "\n"))
	}
}

func (j *jsonReader) rspecExample() {
	var e rspecExample
	if !j.decode(&e) {
		return
	}
	c := Case{
		Name: string(e.Name), File: string(e.File), Line: e.Line.int(),
		Status: statusOf(string(e.Status), Failed), Duration: duration(float64(e.Seconds), time.Second),
	}
	// A shared example is written in one file, and runs as part of the one in its id.
	if at := strings.LastIndexByte(string(e.ID), '['); at > 0 && string(e.ID[:at]) != c.File {
		c.File, c.Line = string(e.ID[:at]), 0
	}
	if c.File = strings.TrimPrefix(c.File, "./"); c.Status == Failed {
		frames := slices.DeleteFunc(strings.Split(string(e.Exception.Backtrace), "\n"), func(frame string) bool { return strings.Contains(frame, "/lib/rspec/") })
		// A matcher spreads its message over several short lines.
		c.Message = strings.Join(strings.Fields(string(e.Exception.Message)), " ")
		if class := string(e.Exception.Class); !strings.HasPrefix(class, "RSpec::") {
			c.Message = withType(class, ascii.FirstLine(string(e.Exception.Message)))
		}
		c.Detail = join("\n", strings.TrimSpace(string(e.Exception.Message)), strings.Join(frames, "\n"))
	}
	j.add(c)
}
