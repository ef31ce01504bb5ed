package collect

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"winnow/internal/report"
	"winnow/internal/report/console"
)

// A record is one line of the file that a hook writes. Its kind is "start",
// then any of "running", "case" and "problem", and last "end".
type record struct {
	Kind string `json:"kind"`

	Runner string `json:"runner,omitzero"`
	// Measured says that coverage is measured, and a threshold may be checked
	// only once no test fails.
	Measured bool `json:"measured,omitzero"`
	// Unfilterable says that the hook cannot leave tests out.
	Unfilterable bool `json:"unfilterable,omitzero"`

	// ID is what a plan calls the test, if that is not its name.
	ID      string `json:"id,omitzero"`
	Class   string `json:"class,omitzero"`
	File    string `json:"file,omitzero"`
	Name    string `json:"name,omitzero"`
	Label   string `json:"label,omitzero"`
	Variant string `json:"variant,omitzero"`
	Line    int    `json:"line,omitzero"`
	// Status is "passed" if it is absent.
	Status  string  `json:"status,omitzero"`
	Retries int     `json:"retries,omitzero"`
	Millis  float64 `json:"ms,omitzero"`

	Scope     string `json:"scope,omitzero"`
	Message   string `json:"message,omitzero"`
	Detail    string `json:"detail,omitzero"`
	Aftermath bool   `json:"aftermath,omitzero"`

	// Also holds the errors that a test had after its first.
	Also []console.Error `json:"also,omitempty"`

	Code int `json:"code,omitzero"`
	// Idle says that the code only means that there was nothing to run.
	Idle bool `json:"idle,omitzero"`
	// Stopped says that a failure may have kept tests or checks from running.
	Stopped  bool `json:"stopped,omitzero"`
	Filtered bool `json:"filtered,omitzero"`
	// Done lists the files or Go packages that ran to their end.
	Done    []string       `json:"done,omitempty"`
	Unnamed report.Summary `json:"unnamed,omitzero"`
	// Wrote lists report files that the runner was asked for.
	Wrote []string `json:"wrote,omitempty"`
}

// A run is the results of one runner's process. The results that came from no
// hook make one more, which has no name.
type run struct {
	report.Report
	// name is the same in each attempt.
	name string
	ids  map[test]string
	code int
	done []string
	// wrote and the flags are those of the records.
	wrote                          []string
	measured, unfilterable         bool
	ended, idle, stopped, filtered bool
}

func (r *run) hasFailed() bool { return !r.IsGreen() }

// isComplete reports whether the run's tests are all that can be wrong with it.
func (r *run) isComplete() bool {
	if r.hasFailed() {
		return r.ended && !r.stopped && !r.measured
	}
	return r.ended && !r.stopped && r.code == 0
}

func (r *run) onlyFile() string {
	if len(r.done) != 1 {
		return ""
	}
	return r.done[0]
}

// The most of a failure's text that is kept, in bytes.
const (
	maxMessage = 4 << 10
	maxDetail  = 32 << 10
)

// readRun returns nil if the runner never got as far as its tests.
func readRun(name string, data []byte) *run {
	r := &run{name: name, ids: map[test]string{}}
	r.Cases = make([]report.Case, 0, bytes.Count(data, []byte(`"case"`)))
	var running *record
	lenient := jsontext.AllowInvalidUTF8(true)
	for line := range bytes.Lines(data) {
		var rec record
		if json.Unmarshal(line, &rec, lenient) != nil {
			// A kill may cut the last line short. Any other may have held a failure.
			if bytes.HasSuffix(line, []byte("\n")) {
				r.Problems = append(r.Problems, report.Problem{Message: "a result could not be read", Detail: tidy(string(line), maxDetail)})
			}
			continue
		}
		switch rec.Kind {
		case "start":
			r.Framework, r.measured, r.unfilterable = rec.Runner, rec.Measured, rec.Unfilterable
		case "running":
			running = new(rec)
		case "case":
			running = nil
			r.addCase(&rec)
		case "problem":
			r.Problems = append(r.Problems, report.Problem{
				Scope: report.Clean(rec.Scope), Message: tidy(rec.Message, maxMessage), Detail: tidy(rec.Detail, maxDetail), Aftermath: rec.Aftermath,
			})
		case "end":
			r.ended, r.code, r.idle, r.stopped, r.filtered = true, rec.Code, rec.Idle, rec.Stopped, rec.Filtered
			r.done, r.wrote, r.Unnamed = rec.Done, rec.Wrote, rec.Unnamed
		}
	}
	switch {
	case r.Framework == "":
		return nil
	case !r.ended:
		problem := report.Problem{Message: r.Framework + " crashed or was stopped before its end"}
		if running != nil {
			problem.Scope = report.Clean(running.File)
			running.Status, running.Message = "failed", "the test started and never ended"
			r.addCase(running)
		}
		r.Problems = append(r.Problems, problem)
	case !r.filtered && len(r.Problems) == 0:
		r.Whole = r.done
	}
	return r
}

func (r *run) addCase(rec *record) {
	c := report.Case{
		Class: report.Clean(rec.Class), File: report.Clean(rec.File), Name: report.Clean(rec.Name), Variant: report.Clean(rec.Variant),
		Label: report.Clean(rec.Label), Line: rec.Line, Retries: rec.Retries, Duration: time.Duration(rec.Millis * float64(time.Millisecond)),
		Message: tidy(rec.Message, maxMessage), Detail: tidy(rec.Detail, maxDetail),
	}
	switch rec.Status {
	case "failed":
		c.Status = report.Failed
		for i, e := range rec.Also {
			rec.Also[i] = console.Error{Message: tidy(e.Message, maxMessage), Detail: tidy(e.Detail, maxDetail)}
		}
		console.AddErrors(&c, rec.Also...)
	case "skipped":
		c.Status = report.Skipped
	}
	if rec.ID != "" {
		r.ids[testOf(&c)] = rec.ID
	} else if c.Name != rec.Name {
		r.ids[testOf(&c)] = rec.Name
	}
	r.Cases = append(r.Cases, c)
}

func tidy(text string, limit int) string { return report.Cap(report.Clean(text), limit) }
