package report

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// A dartEvent is a line of the JSON reporter of Dart's package:test.
type dartEvent struct {
	Type  string     `json:"type"`
	Time  jsonNumber `json:"time"`
	Suite dartSuite  `json:"suite"`
	Test  struct {
		ID       jsonNumber   `json:"id"`
		Name     string       `json:"name"`
		Suite    jsonNumber   `json:"suiteID"`
		Groups   []jsonNumber `json:"groupIDs"`
		Line     jsonNumber   `json:"line"`
		RootLine jsonNumber   `json:"root_line"`
	} `json:"test"`
	TestID  jsonNumber `json:"testID"`
	Error   string     `json:"error"`
	Stack   string     `json:"stackTrace"`
	Result  string     `json:"result"`
	Skipped bool       `json:"skipped"`
	// Success is the runner's verdict on the whole run.
	Success *bool `json:"success"`
}

type dartSuite struct {
	ID       jsonNumber `json:"id"`
	Path     string     `json:"path"`
	Platform string     `json:"platform"`
}

type dartTest struct {
	Case
	began jsonNumber
	// isOwn is set for what the runner counts as a test and is none: loading a file, setUpAll.
	isOwn, ended bool
}

func opensDart(line string) bool {
	return strings.HasPrefix(line, "{") && strings.Contains(line, `"protocolVersion"`) && strings.Contains(line, `"start"`) && strings.Contains(line, `"runnerVersion"`)
}

func readDart(l *lineReader) {
	l.Framework = "dart"
	var (
		order             []*dartTest
		tests             map[jsonNumber]*dartTest
		suites            map[jsonNumber]dartSuite
		isDone, hasFailed bool
	)
	for line := range l.all() {
		var e dartEvent
		if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) {
			continue
		} else if json.Unmarshal(line, &e, lenient()) != nil {
			// To pass over one of these could hide a failure.
			if !l.unended && (bytes.Contains(line, []byte(`"testID"`)) || bytes.Contains(line, []byte(`"suiteID"`)) || opensDart(string(line))) {
				l.reject(string(line), "a whole event")
			}
			continue
		}
		switch t := tests[e.TestID]; {
		case e.Type == "start":
			tests, suites, isDone = map[jsonNumber]*dartTest{}, map[jsonNumber]dartSuite{}, false
		case tests == nil:
		case e.Type == "suite":
			suites[e.Suite.ID] = e.Suite
		case e.Type == "testStart" && l.hasRoom(len(order)):
			tests[e.Test.ID] = e.started(suites[e.Test.Suite])
			order = append(order, tests[e.Test.ID])
		case e.Type == "done":
			isDone, hasFailed = true, hasFailed || e.Success != nil && !*e.Success
			l.addTime(time.Time{}, duration(float64(e.Time), time.Millisecond))
		case t != nil:
			t.update(&e)
		}
	}
	for _, t := range order {
		if !t.ended && t.Status != Failed {
			t.Status, t.Message = Failed, "the test did not finish"
		}
		if !t.isOwn {
			l.add(t.Case)
		} else if t.Status == Failed {
			l.problem(t.File, t.Message, t.Detail)
		}
	}
	if !isDone && l.faults() == 0 {
		l.problem("", "the run did not finish", "")
	} else if hasFailed && l.faults() == 0 {
		l.problem("", "the runner says that the run failed", "")
	}
}

func (e *dartEvent) started(suite dartSuite) *dartTest {
	name := e.Test.Name
	t := &dartTest{Case: Case{Name: name, File: suite.Path, Line: cmp.Or(e.Test.RootLine, e.Test.Line).int()}, began: e.Time}
	t.isOwn = len(e.Test.Groups) == 0 || strings.HasSuffix(name, "(setUpAll)") || strings.HasSuffix(name, "(tearDownAll)")
	if suite.Platform != "vm" {
		t.Variant = suite.Platform
	}
	return t
}

func (t *dartTest) update(e *dartEvent) {
	switch e.Type {
	case "error":
		// One may also come after the test has passed.
		t.Status, t.Detail = Failed, Cap(join("\n", t.Detail, strings.TrimSpace(e.Error), e.Stack), MaxDetail)
		t.Message = cmp.Or(t.Message, Cap(strings.Join(strings.Fields(e.Error), " "), MaxMessage))
	case "testDone":
		t.ended, t.Duration = true, duration(float64(e.Time-t.began), time.Millisecond)
		switch {
		case e.Result != "success":
			t.Status = Failed
		case e.Skipped:
			t.Status = Skipped
		case t.Status == Failed:
			t.Status, t.Retries = Passed, 1
		}
	}
}
