package runner

import (
	"encoding/xml"
	"os"
	"slices"
	"strconv"
	"strings"

	"winnow/internal/lang/cpp"
	"winnow/internal/report"
)

// This file restates ctest's report with the names that tests have in their source. A project
// may register a test under any name, and many tests under one.

type ctestCase struct {
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Time    string        `xml:"time,attr,omitempty"`
	Status  string        `xml:"status,attr,omitempty"`
	Failure *ctestOutcome `xml:"failure"`
	Skipped *ctestOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type ctestOutcome struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

type ctestSuite struct {
	// Package keeps two tests of one name from counting as a retry.
	Package string      `xml:"package,attr"`
	Cases   []ctestCase `xml:"testcase"`
}

// restate leaves the report as it is if it cannot be read.
func (p *ctestPlan) restate(file string, tests []*ctestTest) {
	var given ctestSuite
	data, _ := os.ReadFile(file)
	// ctest passes on control characters, which XML forbids.
	clean := strings.Map(func(c rune) rune {
		if c < ' ' && c != '\n' && c != '\t' {
			return -1
		}
		return c
	}, string(data))
	if xml.Unmarshal([]byte(clean), &given) != nil {
		return
	}
	byName := map[string]*ctestTest{}
	for _, test := range tests {
		byName[test.Name] = test
	}
	var all struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []ctestSuite `xml:"testsuite"`
	}
	for _, c := range given.Cases {
		all.Suites = append(all.Suites, ctestSuite{c.Name, p.casesOf(c, byName[c.Name])})
	}
	if data, err := xml.Marshal(all); err == nil {
		_ = os.WriteFile(file, data, 0o666)
	}
}

func (p *ctestPlan) casesOf(c ctestCase, test *ctestTest) []ctestCase {
	// ctest fails for a test that it could not start, and reports it as skipped.
	if c.Skipped != nil && !strings.HasPrefix(c.Skipped.Message, "SKIP_") && c.Status == "notrun" {
		c.Failure, c.Skipped, c.Status = c.Skipped, nil, ""
	}
	c.Output = report.Clean(strings.ReplaceAll(c.Output, "[NON-XML-CHAR-0x1B]", "\x1b"))
	inner := googleCases(c.Output)
	if c.Failure != nil {
		c.Failure = failureIn(c.Output, c.Failure.Message)
	}
	if c.Output = ""; test == nil {
		return []ctestCase{c}
	}
	hasFailure := slices.ContainsFunc(inner, func(one ctestCase) bool { return one.Failure != nil })
	switch name, isGoogle := test.only(); {
	case len(inner) > 0 && hasFailure == (c.Failure != nil):
		return inner
	case isGoogle:
		c.Name = googleName(name)
	case name != "" && strings.Contains(c.Name, name):
		c.Name, c.File = name, p.fileOf(test)
	default:
		c.File = p.fileOf(test)
	}
	return []ctestCase{c}
}

// fileOf returns the file that holds all the tests of a program, or "".
func (p *ctestPlan) fileOf(test *ctestTest) (found string) {
	for _, file := range test.own {
		if _, ok := p.holdsTests[file]; !ok {
			p.holdsTests[file] = cpp.HoldsTests(file, p.read(file))
		}
		if p.holdsTests[file] && found != "" && found != file {
			return ""
		} else if p.holdsTests[file] {
			found = file
		}
	}
	return found
}

func googleName(name string) string {
	title, instance := googleTitle(name)
	return strings.TrimSuffix(title+"::"+instance, "::")
}

// googleCases reads the output of a GoogleTest program. A test that never ends has failed.
func googleCases(output string) (cases []ctestCase) {
	for _, part := range strings.Split(output, "[ RUN      ] ")[1:] {
		name, rest, _ := strings.Cut(part, "\n")
		c := ctestCase{Name: googleName(name), Failure: failureIn(rest, "the program ended during this test")}
		for _, mark := range []string{"[       OK ] ", "[  SKIPPED ] ", "[  FAILED  ] "} {
			text, after, ok := strings.Cut(rest, mark+name)
			if !ok {
				continue
			}
			line, _, _ := strings.Cut(after, " ms)")
			if ms, err := strconv.Atoi(line[strings.LastIndexByte(line, '(')+1:]); err == nil {
				c.Time = strconv.FormatFloat(float64(ms)/1000, 'f', -1, 64)
			}
			if c.Failure = nil; strings.Contains(mark, "FAILED") {
				c.Failure = failureIn(text, "failed")
			} else if strings.Contains(mark, "SKIPPED") {
				c.Skipped = &ctestOutcome{}
			}
			break
		}
		cases = append(cases, c)
	}
	return cases
}

// failureIn takes the message from the first failed check in a test's output, without its place.
func failureIn(output, otherwise string) *ctestOutcome {
	failure := &ctestOutcome{Message: otherwise, Detail: output}
	for _, mark := range []string{": Failure\n", ": FAILED:\n", ": ERROR: ", ": error: ", ": fatal error: ", ":FAIL", ": Assertion "} {
		if _, rest, ok := strings.Cut(output, mark); ok {
			rest, _, _ = strings.Cut(rest, "\n\n")
			lines := strings.SplitN(rest, "\n", 7)
			if !strings.HasSuffix(mark, "\n") {
				lines = lines[:1]
			}
			failure.Message = strings.Join(strings.Fields(strings.Join(lines[:min(len(lines), 5)], " ")), " ")
			return failure
		}
	}
	if lines := strings.Split(strings.TrimSpace(output), "\n"); otherwise == "" {
		failure.Message = lines[len(lines)-1]
	}
	return failure
}
