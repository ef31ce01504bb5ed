package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"winnow/internal/history"
	"winnow/internal/op"
	"winnow/internal/triage"
)

func TestInert(t *testing.T) {
	for given, want := range map[string]string{
		"a.py::test_a":            "a.py::test_a",
		"::error::x":              `\::error::x`,
		"a\n \t\u00a0::error::x":  "a\n \t\u00a0\\::error::x",
		"a ##[error]b ###[group]": `a ##\[error]b ###\[group]`,
	} {
		if got := inert(given); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
	var out strings.Builder
	page{out: &out}.cells(plain.of("a #"), bold.of("#[error]\r::error::"))
	if got, want := out.String(), `a ##\[error]\r::error::`+"\n"; got != want {
		t.Errorf("spans that join into a command gave %q", got)
	}
}

func TestEscapeMarkdown(t *testing.T) {
	for given, want := range map[string]string{
		"test_a __init__":       `test_a \_\_init\_\_`,
		`a\|b`:                  `a&#92;\|b`,
		"</code>&amp;\n# title": "&lt;/code&gt;&amp;amp; # title",
		"![a](b) *c* ~d~ $e$":   `!\[a\](b) \*c\* \~d\~ \$e\$`,
		"http://a.test www.b":   `http\://a.test www\.b`,
	} {
		if got := escapeMarkdown(given); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}

func TestAnnotationsPutOneOfEachCauseFirst(t *testing.T) {
	f := &op.Findings{Problems: []op.TestFailure{{TestID: "build", Error: "a\r\nb"}}}
	for i := range 2 * maxAnnotations {
		f.Failures = append(f.Failures, op.TestFailure{TestID: fmt.Sprint("many", i), Cluster: "a", Class: triage.New})
	}
	f.Failures = append(f.Failures,
		op.TestFailure{TestID: "lone", Cluster: "b", Class: triage.Unknown, File: "own.py", Location: "/usr/lib/x.py:9"},
		op.TestFailure{TestID: "old", Cluster: "a", Class: triage.PreExisting, Location: "own.py:4"},
		op.TestFailure{TestID: "flake", Cluster: "c", Class: triage.Flaky},
		op.TestFailure{TestID: "held", Cluster: "d", Class: triage.New, Quarantined: true},
	)
	var out strings.Builder
	annotate(&out, f, func(file string) (string, bool) {
		if file == "own.py" {
			return "api/own.py", true
		}
		return "", false
	})
	want := `
::error title=outside any test%3A build::a%0D%0Ab
::error title=new%3A many0::failed
::error file=api/own.py,title=unknown%3A lone::failed
::warning file=api/own.py,line=4,title=pre-existing%3A old::failed
::warning title=flaky%3A flake::failed
::warning title=quarantined%3A held::failed
::error title=new%3A many1::failed
`
	if got := out.String(); !strings.HasPrefix(got, want) || strings.Count(got, "::error") != maxAnnotations {
		t.Errorf("got %s", got)
	}
}

func TestASummaryFitsItsLimit(t *testing.T) {
	long, f := strings.Repeat("&", 2000), &op.Findings{}
	for i := range 2000 {
		suspect := history.Suspect{File: long, Reason: long}
		f.Failures = append(f.Failures, op.TestFailure{
			TestID: long, Headline: long, Location: long, Cluster: fmt.Sprint(i % 100), Suspects: []history.Suspect{suspect, suspect, suspect, suspect},
		})
	}
	body := summaryBody(f)
	if len(body) > summaryLimit*9/10 || !strings.Contains(body, "and 70 more causes") {
		t.Fatalf("the body has %d bytes, and ends %q", len(body), body[len(body)-100:])
	}
	file := filepath.Join(t.TempDir(), "summary.md")
	for range 3 {
		if err := appendSummary(file, "HEAD\n", body); err != nil {
			t.Fatal(err)
		}
	}
	if data, _ := os.ReadFile(file); len(data) > summaryLimit || strings.Count(string(data), "HEAD\n") != 3 {
		t.Errorf("three runs wrote %d bytes and %d heads", len(data), strings.Count(string(data), "HEAD\n"))
	}
}
