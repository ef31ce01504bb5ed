package report

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"winnow/internal/text/ascii"
)

// A format has one of the three readers, according to its syntax.
type format struct {
	name  string
	xml   func(*xmlReader)
	json  func(*jsonReader)
	lines func(*lineReader)
	// marks are paths of which one shows the format: for XML "root", "root/child"
	// or "root@attribute"; for JSON a chain of keys, in which "*" is any key.
	marks string
	// opens reports whether a line shows the format.
	opens func(line string) bool
}

func formats() []format {
	return []format{
		{name: "junit", xml: readJUnit, marks: "testsuites testsuite testcase testrun/testsuite"},
		{name: "trx", xml: readTRX, marks: "TestRun"},
		{name: "nunit", xml: readNUnit, marks: "test-run test-results test-suite"},
		{name: "xunit-net", xml: readXUnit, marks: "assemblies assembly/collection assembly/class assembly/errors"},
		{name: "clover", xml: readClover, marks: "coverage@clover coverage/project coverage/testproject"},
		{name: "cobertura", xml: readCobertura, marks: "coverage@line-rate coverage/sources coverage/packages"},
		{name: "jacoco", xml: readJaCoCo, marks: "report/sessioninfo report/group report/package report/counter"},
		{name: "jest-json", json: readJest, marks: "numTotalTests numFailedTestSuites testResults/assertionResults coverageMap/*/statementMap"},
		{name: "playwright-json", json: readPlaywright, marks: "config/forbidOnly config/rootDir config/projects suites/specs stats/unexpected"},
		{name: "ctrf", json: readCTRF, marks: "reportFormat results/tool results/tests/status"},
		{name: "rspec-json", json: readRSpec, marks: "examples/full_description summary/example_count"},
		{name: "istanbul-json", json: readIstanbul, marks: "*/statementMap */data/statementMap"},
		{name: "coveragepy-json", json: readCoveragePy, marks: "meta/branch_coverage files/*/executed_lines"},
		{name: "go-test-json", lines: readGoTest, opens: opensGoTest},
		{name: "dart-json", lines: readDart, opens: opensDart},
		{name: "tap", lines: readTAP, opens: opensTAP},
		{name: "lcov", lines: readLCOV, opens: opensLCOV},
		{name: "go-coverprofile", lines: readCoverprofile, opens: opensCoverprofile},
	}
}

func (f *format) hasMark(mark string) bool {
	for pattern := range strings.FieldsSeq(f.marks) {
		if ok, _ := path.Match(pattern, mark); ok {
			return true
		}
	}
	return false
}

// maxTries bounds the work of detect, each of whose tries may scan all of head.
const maxTries = 32

// detect finds the format from the start of a file, and the offset at which to
// read. Lines before the report, such as npm's banner, are passed over.
func detect(head []byte) (*format, int, error) {
	var (
		all                   = formats()
		offset, number, tries int
		isFirst               = true
		failure               *Error
	)
	for raw := range bytes.Lines(head) {
		line := strings.TrimSpace(Clean(string(raw[:min(len(raw), 1024)])))
		start := offset + max(bytes.IndexAny(raw, "<{"), 0)
		offset, number = offset+len(raw), number+1
		if line == "" {
			continue
		}
		// Lines in other text, such as a quoted sample, are indented.
		atMargin := isFirst || indentOf(string(raw[:1])) == 0
		if i := slices.IndexFunc(all, func(f format) bool { return f.opens != nil && f.opens(line) }); i >= 0 && atMargin {
			return &all[i], 0, nil
		}
		if isXML := line[0] == '<'; (isXML || line[0] == '{') && atMargin && tries < maxTries {
			try := detectJSON
			if tries++; isXML {
				try = detectXML
			}
			f, err := try(all, head[start:], len(head) < maxHead)
			if f != nil {
				return f, start, nil
			}
			err.Line += number - 1
			// What is inside another XML document is no report, whatever it looks like.
			if isXML && (isFirst || strings.HasPrefix(line, "<?xml")) {
				return nil, 0, err
			}
			if isFirst {
				failure = err
			}
		}
		isFirst = false
	}
	if failure == nil {
		failure = unknown(1, fmt.Sprintf("no report starts with %.40q", ascii.FirstLine(string(head))))
	}
	return nil, 0, failure
}
