package acceptance

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// This file makes up results for the project "shop", for the scripts that need
// many runs, or failures on demand. All five tests pass, except as arguments say:
//
//	NAME=MESSAGE          the test fails with that message
//	NAME=retried:MESSAGE  it does so, and then passes
//	NAME=skip             it is skipped
//	NAME=absent           it is not in the report
//	NAME=                 it passes
//
// A NAME that the shop lacks is a further test.

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Retried *junitMessage `xml:"flakyFailure"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Text string `xml:"message,attr"`
}

func junitReport(cases []junitCase) []byte {
	data, _ := xml.MarshalIndent(struct {
		XMLName xml.Name    `xml:"testsuite"`
		Cases   []junitCase `xml:"testcase"`
	}{Cases: cases}, "", " ")
	return data
}

func shopResults(outcomes []string) []junitCase {
	cases := []junitCase{
		{Class: "tests.test_tax", Name: "test_rate", Seconds: 0.1},
		{Class: "tests.test_tax", Name: "test_label", Seconds: 0.2},
		{Class: "tests.test_cart.TestCart", Name: "test_total", Seconds: 0.3},
		{Class: "tests.test_cart.TestCart", Name: "test_count", Seconds: 0.4},
		{Class: "tests.test_checkout", Name: "test_pay", Seconds: 2},
	}
	for _, arg := range outcomes {
		name, outcome, _ := strings.Cut(arg, "=")
		at := slices.IndexFunc(cases, func(c junitCase) bool { return c.Name == name })
		if at < 0 {
			at, cases = len(cases), append(cases, junitCase{Class: "more", Name: name})
		}
		switch message, retried := strings.CutPrefix(outcome, "retried:"); {
		case retried:
			cases[at].Retried = &junitMessage{message}
		case outcome == "skip":
			cases[at].Skipped = &junitMessage{}
		case outcome == "absent":
			cases = slices.Delete(cases, at, at+1)
		case outcome != "":
			cases[at].Failure = &junitMessage{message}
		}
	}
	return cases
}

// shopTests is the program shoptests, a runner that winnow does not know. It
// writes junit.xml, and exits 1 if a test failed.
func shopTests(outcomes []string) int {
	cases := shopResults(outcomes)
	if err := os.WriteFile("junit.xml", junitReport(cases), 0o666); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 2
	}
	fmt.Println("the shop's tests ran")
	if slices.ContainsFunc(cases, func(c junitCase) bool { return c.Failure != nil }) {
		return 1
	}
	return 0
}

// recordShop imports such results, and leaves the JSON on stdout. Flags, written
// as --flag=value, go to `winnow import`, except that --times=N repeats it.
func recordShop(ts *testscript.TestScript, args []string) {
	file := filepath.Join(ts.Getenv("HOME"), "results.xml")
	command, times := []string{"import", "--json", file}, 1
	var outcomes []string
	for _, arg := range args {
		switch count, repeats := strings.CutPrefix(arg, "--times="); {
		case repeats:
			var err error
			times, err = strconv.Atoi(count)
			ts.Check(err)
		case strings.HasPrefix(arg, "--"):
			command = append(command, arg)
		default:
			outcomes = append(outcomes, arg)
		}
	}
	ts.Check(os.WriteFile(file, junitReport(shopResults(outcomes)), 0o666))
	for range times {
		ts.Check(ts.Exec("winnow", command...))
	}
}
