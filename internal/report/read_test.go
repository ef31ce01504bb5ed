package report

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// samples returns the reports in testdata. Those of go, jest, vitest, node, pytest, RSpec,
// PHPUnit and Dart are the runners' own output, and the others are model-written.
func samples(t testing.TB) map[string]string {
	paths, _ := filepath.Glob("testdata/*.*")
	all := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[filepath.Base(path)] = string(data)
	}
	return all
}

func mustRead(t testing.TB, content string) *Report {
	t.Helper()
	r, err := Read("r", strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func dump(r *Report) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%q %+v started %s for %s\n", r.Framework, r.Summary(), r.Started.Format(time.RFC3339), r.Duration)
	for _, c := range r.Cases {
		fmt.Fprintf(&b, "%s %q %q label %q variant %q at %s:%d, %d retries, %s\n", c.Status, c.Class, c.Name, c.Label, c.Variant, c.File, c.Line, c.Retries, c.Duration)
		if c.Message+c.Detail != "" {
			fmt.Fprintf(&b, "\t%q\n\t%.200q\n", c.Message, c.Detail)
		}
	}
	for _, p := range r.Problems {
		fmt.Fprintf(&b, "problem %q\n\t%q\n\t%.200q\n", p.Scope, p.Message, p.Detail)
	}
	for _, f := range r.Coverage.Files(nil) {
		fmt.Fprintf(&b, "%s %q %+v\n", r.Coverage.Format, f.Path, f.Metrics)
	}
	return b.String()
}

func TestGolden(t *testing.T) {
	untested := map[string]bool{}
	for _, f := range formats() {
		untested[f.name] = true
	}
	for name, content := range samples(t) {
		got, path := dump(mustRead(t, content)), filepath.Join("testdata", "golden", name+".txt")
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(path); got != string(want) {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, want)
		}
		f, _, _ := detect([]byte(content))
		delete(untested, f.name)
	}
	if len(untested) > 0 {
		t.Errorf("formats without a sample: %v", untested)
	}
}

func TestSavedFormsReadAlike(t *testing.T) {
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(s string) string {
			s, _ = unicode.UTF16(order, mark).NewEncoder().String(s)
			return s
		}
	}
	forms := map[string]func(string) string{
		"bom":            func(s string) string { return "\ufeff" + s },
		"crlf":           func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"cr":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"no last LF":     func(s string) string { return strings.TrimSuffix(s, "\n") },
		"blank lines":    func(s string) string { return "\n \n" + s + "\n\n" },
		"banner":         func(s string) string { return "\n> shop@1.0.0 test\n{ level: 1 }\n<anonymous> said\n\n" + s },
		"utf-16le":       utf16(unicode.LittleEndian, unicode.UseBOM),
		"utf-16be":       utf16(unicode.BigEndian, unicode.UseBOM),
		"utf-16le, bare": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"utf-16be, bare": utf16(unicode.BigEndian, unicode.IgnoreBOM),
	}
	for name, content := range samples(t) {
		want := dump(mustRead(t, content))
		for form, save := range forms {
			r, err := Read(name, iotest.HalfReader(strings.NewReader(save(content))))
			if err != nil {
				t.Errorf("%s: %v", form, err)
			} else if got := dump(r); got != want {
				t.Errorf("%s as %s:\n%s\nwant:\n%s", name, form, got, want)
			}
		}
	}
}

// A document that is cut anywhere is an error. A stream of lines may also be cut
// between records, and must then not hide a failure that it has begun to show.
func TestCutOff(t *testing.T) {
	for name, content := range samples(t) {
		content = strings.TrimSpace(content)
		f, _, _ := detect([]byte(content))
		for n := 0; n < len(content); n += 1 + len(content)/150 {
			r, err := Read(name, strings.NewReader(content[:n]))
			switch {
			case err != nil:
				if !errors.Is(err, ErrCutOff) && (n > 100 || !errors.Is(err, ErrUnknown)) {
					t.Errorf("cut at %d: %v", n, err)
				}
			case f.lines == nil, f.name == "tap" && r.IsGreen() && !strings.Contains(content[:n], "\n1.."):
				t.Errorf("%s cut at %d was accepted", name, n)
			case f.name == "lcov" && strings.Count(content[:n], "SF:") > strings.Count(content[:n], "end_of_record"):
				t.Errorf("%s cut at %d, in a record, was accepted", name, n)
			}
		}
	}
}

const dartStart = `{"type": "start", "runnerVersion": "1.25", "protocolVersion": "0.1.1"}` + "\n"

func TestADartStreamThatWasWrittenAgainKeepsItsFailures(t *testing.T) {
	r := mustRead(t, dartStart+`{"type": "testStart", "test": {"id": 1.0, "name": "adds", "groupIDs": ["2"]}}
{"type": "testDone", "testID": "1", "result": "failure"}
{"type": "done", "success": false}
`)
	if len(r.Cases) != 1 || r.Cases[0].Status != Failed || len(r.Problems) > 0 {
		t.Errorf("got %s", dump(r))
	}
	if r := mustRead(t, dartStart+`{"type": "done", "success": false}`); r.IsGreen() {
		t.Error("a run that the runner calls failed is green")
	}
}

func TestErrors(t *testing.T) {
	for _, test := range []struct {
		content, want string
		kind          error
	}{
		{" \n", "r: file is empty; rerun", ErrCutOff},
		{"\x1f\x8b\x08\x00\x00\x00", "r: file is binary", ErrUnknown},
		{"ok  \tshop\t0.1s\n", `r:1: no report starts with "ok `, ErrUnknown},
		{"Sample:\n\n    <testsuite/>\n", "r:1: no report starts", ErrUnknown},
		{"<?xml version='1.0'?>\n<phpunit>\n<testsuites/></phpunit>", "r:2: XML with this <phpunit>", ErrUnknown},
		{`{"name": "shop", "config": {"port": 1}}`, "r:1: this JSON is not a known report; give", ErrUnknown},
		{`{"config": {"rootDir": "."}}`, `has no "suites"`, ErrUnknown},
		{"noise\n<testsuite>\n<testcase name='a'>\n", "r:3: file ends inside <testcase>; rerun the tests to get a full report", ErrCutOff},
		{"<testsuite>\n<testcase></testsuite>", "r:2: <testcase> is closed by </testsuite>; write", nil},
		{"<testsuite name=a/>", "r:1: file has no valid XML", ErrUnknown},
		{"<testsuite><testcase name=a/></testsuite>", "malformed attribute", nil},
		{"{\"numTotalTests\": 1,\n\"testResults\": [{\"na", `r:2: byte 38: file ends inside "/testResults/0"`, ErrCutOff},
		{"{\"numTotalTests\": 1,\n\"testResults\": 5}\n\n", `r:2: byte 37: "/testResults" is not what a jest-json report has`, nil},
		{"{\"numTotalTests\": 1,\n\"testResults\": [}", "r:2: byte 37: invalid JSON", nil},
		{"SF:a.c\nDA:1,1\n", "r:2: file ends inside the record of a.c", ErrCutOff},
		{"SF:a.c\nDA:one\nend_of_record\n", `r:2: "DA:one" is not`, nil},
		{"mode: set\na.go:1.1,2.2 1", "r:2: file ends inside a block", ErrCutOff},
		{"1..2\nok 1 - ad", "r:2: file ends inside a line", ErrCutOff},
		{"1..1\nnot ok 1\n  ---\n  a: b\n", "r:4: file ends inside a YAML block", ErrCutOff},
		{`{"Action":"run","Test":"TestA"}` + "\n" + `{"Act`, "r:2: file ends inside an event", ErrCutOff},
		{dartStart + `{"testID":1,"result":"error",}` + "\n", "r:2: \"{\\\"testID", nil},
		{strings.Repeat("<testsuite>", 300), "deeper than the limit of 256", nil},
		{`{"stats":{"unexpected":0},` + strings.Repeat(`"suites":[{`, 300), "deeper than the limit of 256", nil},
		{`{"numTotalTests":` + strings.Repeat("[", 20000), "max depth", nil},
	} {
		r, err := Read("r", strings.NewReader(test.content))
		e, ok := errors.AsType[*Error](err)
		if r != nil || !ok || !strings.Contains(e.Error(), test.want) || !errors.Is(e.Err, test.kind) {
			t.Errorf("%.60q: got %v, want %q of kind %v", test.content, err, test.want, test.kind)
		}
	}
}

func TestFileErrors(t *testing.T) {
	dir := t.TempDir()
	if _, err := ReadFile(dir); !errors.Is(err, ErrUnknown) || !strings.Contains(err.Error(), "folder") {
		t.Errorf("folder: %v", err)
	}
	if _, err := ReadFile(filepath.Join(dir, "none.xml")); !errors.Is(err, fs.ErrNotExist) || strings.Count(err.Error(), "none.xml") != 1 {
		t.Errorf("missing file: %v", err)
	}
	for _, start := range []string{"", "<testsuite>" + strings.Repeat(" ", maxHead)} {
		broken := io.MultiReader(strings.NewReader(start), iotest.ErrReader(fs.ErrPermission))
		if _, err := Read("r", broken); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("failed read: %v", err)
		}
	}
}

// filler is an endless run of one letter.
type filler struct{}

func (filler) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte("x"), min(len(p), 32<<10))), nil
}

func TestLongTokensAreRefused(t *testing.T) {
	for _, start := range []string{`<testsuite><testcase name="`, `{"numTotalTests":"`, "1..1\n"} {
		if _, err := Read("r", io.MultiReader(strings.NewReader(start), filler{})); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
			t.Errorf("%s: %v", start, err)
		}
	}
}

func TestLongTextIsNotHeld(t *testing.T) {
	content := "<testsuite><testcase name='a'><failure>first" + strings.Repeat("é&lt;\n", 2<<20) + "last</failure></testcase></testsuite>"
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	detail := mustRead(t, content).Cases[0].Detail
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 4<<20 {
		t.Errorf("allocated %d bytes for %d of input", used, len(content))
	}
	if len(detail) > MaxDetail || !strings.HasPrefix(detail, "firsté<\n") || !strings.HasSuffix(detail, "é<\nlast") || strings.Contains(detail, "\ufffd") {
		t.Errorf("detail of %d bytes: %.40q", len(detail), detail)
	}
}

func TestNames(t *testing.T) {
	const bomb = `<!DOCTYPE x [<!-- it's > --><!ENTITY a "<testcase/>"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "testdata/lcov.txt">]>`
	for _, test := range []struct{ prolog, written, want string }{
		{`<?xml version="1.0" encoding="ISO-8859-1"?>`, "caf\xe9 \x80", "café €"},
		{`<?xml version="1.0" encoding='windows-1251'?>`, "\xe4\xe0", "да"},
		{`<?xml version="1.0" encoding="ISO-8859-1"?>`, "café", "café"},
		{`<?xml version="1.0" encoding="UTF-16"?>`, "café", "café"},
		{"", "caf\xe9", "caf\ufffd"},
		{"", "\x1b[1ma\x00&#0;&#27;[0m & b > &#xD83D;&#xDE00;", "a & b > 😀"},
		{bomb, "&b;&c;", "&b;&c;"},
	} {
		r := mustRead(t, test.prolog+`<testsuite><testcase name="`+test.written+`"/></testsuite>`)
		if len(r.Cases) != 1 || r.Cases[0].Name != test.want {
			t.Errorf("%s %q: got %+v, want %q", test.prolog, test.written, r.Cases, test.want)
		}
	}
}

func TestCounting(t *testing.T) {
	const fail, pass = `<testcase name="a"><failure/></testcase>`, `<testcase name="a"/>`
	const jest = `{"numTotalTests":0,"testResults":[],`
	suite := func(attrs, body string) string { return "<testsuite " + attrs + ">" + body + "</testsuite>\n" }
	event := func(action, test string) string {
		return fmt.Sprintf(`{"Action":%q,"Package":"p","Test":%q}`+"\n", action, test)
	}
	for name, test := range map[string]struct {
		content  string
		want     Summary
		problems int
	}{
		"retries":           {suite("", fail+fail+pass), Summary{1, 1, 0, 0, 1}, 0},
		"repeated failure":  {suite("", fail+fail), Summary{2, 0, 2, 0, 0}, 0},
		"pass, then fail":   {suite("", pass+fail), Summary{2, 1, 1, 0, 0}, 0},
		"two browsers":      {suite(`hostname="webkit"`, fail) + suite(`hostname="firefox"`, pass), Summary{2, 1, 1, 0, 0}, 0},
		"suite rerun":       {suite(`name="s"`, fail) + suite(`name="s"`, pass), Summary{1, 1, 0, 0, 1}, 0},
		"suite with errors": {suite(`errors="1"`, ""), Summary{}, 1},
		"failure and skip":  {suite("", `<testcase><failure/><skipped/></testcase>`), Summary{1, 0, 1, 0, 0}, 0},
		"go, killed":        {event("run", "TestA") + event("pass", "TestA"), Summary{1, 1, 0, 0, 0}, 1},
		"go, only package":  {event("pass", "TestA") + event("fail", ""), Summary{1, 1, 0, 0, 0}, 1},
		"go, rerun":         {event("fail", "TestA") + event("fail", "") + event("pass", "TestA") + event("pass", ""), Summary{1, 1, 0, 0, 1}, 0},
		"go, old build":     {"# q\nq.go:1: bad\nFAIL\tq [build failed]\n" + event("skip", ""), Summary{}, 1},
		"jest, threshold":   {jest + `"success":false}`, Summary{}, 1},
		"jest, interrupted": {jest + `"wasInterrupted":true}` + "\n-----|", Summary{}, 1},
		"ctrf, odd status":  {`{"results":{"tests":[{"status":"crashed"},{"status":"other"}]}}`, Summary{2, 0, 1, 1, 0}, 0},
		"trx, aborted":      {`<TestRun><ResultSummary outcome="Aborted"/></TestRun>`, Summary{}, 1},
		"tap, short":        {"1..2\nok 1\n", Summary{1, 1, 0, 0, 0}, 1},
		"tap, no plan":      {"ok 1\n", Summary{1, 1, 0, 0, 0}, 1},
		"tap, short child":  {"1..1\n    1..2\n    ok 1\nok 1\n", Summary{1, 1, 0, 0, 0}, 1},
		"tap, parent fails": {"1..1\n    ok 1\n    1..1\nnot ok 1\n", Summary{2, 1, 1, 0, 0}, 0},
		"tap, in YAML":      {"1..1\nok 1\n  ---\n  out: |\n    not ok 2\n    ...\n  ...\n", Summary{1, 1, 0, 0, 0}, 0},
		"tap, all skipped":  {"1..0 # SKIP\n", Summary{}, 0},
	} {
		if r := mustRead(t, test.content); r.Summary() != test.want || len(r.Problems) != test.problems {
			t.Errorf("%s:\n%s", name, dump(r))
		}
	}
}

func TestMerge(t *testing.T) {
	all := samples(t)
	var r Report
	for _, content := range []string{
		all["lcov.txt"], all["cobertura.xml"], all["lcov.txt"],
		`<testsuite name="pytest" time="1" timestamp="2026-01-02T00:00:00"><testcase name="a"><failure/></testcase></testsuite>`,
		`<testsuite name="pytest" time="2" timestamp="2026-01-01T00:00:00"><testcase name="a"/></testsuite>`,
	} {
		r.Merge(mustRead(t, content))
	}
	if r.Summary() != (Summary{2, 1, 1, 0, 0}) || r.Framework != "pytest" || r.Started.Day() != 1 || r.Duration != 3*time.Second {
		t.Errorf("results:\n%s", dump(&r))
	}
	want := FileCoverage{"src/cart.c", Metrics{Metric{3, 4}, Metric{2, 2}, Metric{1, 2}}}
	if got := r.Coverage.Files(nil); len(got) != 2 || got[1] != want || r.Coverage.Format != "cobertura+lcov" {
		t.Errorf("coverage:\n%s", dump(&r))
	}
	if got := fmt.Sprint(r.Coverage.Hits(nil)["src/cart.c"]); got != "[{1 1 18446744073709551615} {2 2 3} {7 7 3} {8 8 0}]" {
		t.Errorf("hits: %s", got)
	}
}

func TestRenameMergesBlocksWithLines(t *testing.T) {
	r := mustRead(t, "mode: set\nshop/a.go:1.1,3.2 5 0\nmode: set\nshop/a.go:1.1,3.2 5 1\n")
	r.Merge(mustRead(t, "SF:a.go\nDA:2,0\nDA:4,0\nend_of_record\n"))
	if got := Total(r.Coverage.Files(filepath.Base)).Lines; got != (Metric{1, 2}) {
		t.Errorf("as one file: %v", got)
	}
	if got := Total(r.Coverage.Files(nil)).Lines; got != (Metric{5, 7}) {
		t.Errorf("as two files: %v", got)
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range samples(f) {
		f.Add(content[:min(len(content), 3000)])
	}
	f.Fuzz(func(t *testing.T, content string) {
		r, err := Read("r", strings.NewReader(content))
		if err != nil {
			if _, ok := errors.AsType[*Error](err); !ok || r != nil {
				t.Fatalf("got %v with %T", r, err)
			}
			return
		}
		texts := []string{r.Framework}
		for _, c := range r.Cases {
			if texts = append(texts, c.Class, c.Name, c.Label, c.Variant, c.File, c.Message, c.Detail); c.Duration < 0 || c.Retries < 0 || c.Line < 0 {
				t.Fatalf("negative number in %+v", c)
			}
		}
		for _, p := range r.Problems {
			texts = append(texts, p.Scope, p.Message, p.Detail)
		}
		for _, file := range r.Coverage.Files(nil) {
			texts = append(texts, file.Path)
			for _, m := range []Metric{file.Lines, file.Branches, file.Functions} {
				if m.Covered < 0 || m.Covered > m.Total {
					t.Fatalf("impossible coverage %+v", file)
				}
			}
		}
		for _, s := range texts {
			if s != Clean(s) || len(s) > MaxDetail {
				t.Fatalf("unclean text %q", s)
			}
		}
	})
}
