package main

import (
	"bufio"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func (b *bench) measureHistory(temp string) error {
	for name := range strings.SplitSeq(b.history, ",") {
		measure := map[string]func(dir string) error{"wrapper": b.wrapper, "import": b.importing, "query": b.queries}[name]
		if measure == nil {
			return fmt.Errorf("-history takes wrapper, import and query; got %q", name)
		}
		if err := measure(filepath.Join(temp, "history-"+name)); err != nil {
			return fmt.Errorf("measure %s: %w", name, err)
		}
	}
	return nil
}

// inTurns times a baseline and a subject by turns, and returns the medians of
// each and of their ratio.
func inTurns(runs int, baseline, subject func() error) (theirs, ours, ratio float64, err error) {
	var times [3][]float64
	for run := range runs {
		var took [2]float64
		// Neither always has the other's warm caches.
		for _, side := range [2]int{run % 2, 1 - run%2} {
			start := time.Now()
			if err := [2]func() error{baseline, subject}[side](); err != nil {
				return 0, 0, 0, err
			}
			took[side] = time.Since(start).Seconds()
		}
		times[0], times[1], times[2] = append(times[0], took[0]), append(times[1], took[1]), append(times[2], took[1]/took[0])
	}
	return quantile(times[0], 0.5), quantile(times[1], 0.5), quantile(times[2], 0.5), nil
}

func quietly(dir string, argv ...string) func() error {
	return func() error {
		_, err := output(dir, argv...)
		return err
	}
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// A suite is a generated Python project, whose reports are written as pytest would.
type suite struct {
	dir   string
	tests int
	rng   *rand.Rand
}

const testsPerFile = 100

func newSuite(dir string, tests int) (*suite, error) {
	files := map[string]string{}
	for file := range tests / testsPerFile {
		var source strings.Builder
		fmt.Fprintf(&source, "from app.part%d import value\n", file)
		for test := range testsPerFile {
			fmt.Fprintf(&source, "\n\ndef test_value_of_case_%d():\n    assert value(%[1]d) == %[1]d\n", test)
		}
		files[fmt.Sprintf("app/part%d.py", file)] = "def value(n):\n    return n\n"
		files[fmt.Sprintf("tests/test_part%d.py", file)] = source.String()
	}
	return &suite{dir, tests, rand.New(rand.NewPCG(1, 2))}, errors.Join(writeFiles(dir, files), commitAll(dir))
}

// report writes one in which every hundredth test is flaky, and fails half the time.
func (s *suite) report(path string) error {
	var out strings.Builder
	out.WriteString(`<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest">`)
	for i := range s.tests {
		file, test := i/testsPerFile, i%testsPerFile
		fmt.Fprintf(&out, `<testcase classname="tests.test_part%d" name="test_value_of_case_%d" time="%.3f"`, file, test, s.rng.ExpFloat64()/50)
		if test != 7 || s.rng.IntN(2) == 0 {
			out.WriteString(" />")
			continue
		}
		fmt.Fprintf(&out, `><failure message="assert %d == 7">def test_value_of_case_7():
&gt;       assert value(7) == 7
E       assert %[1]d == 7

tests/test_part%d.py:33: AssertionError</failure></testcase>`, s.rng.IntN(7), file)
	}
	return os.WriteFile(path, []byte(out.String()+"</testsuite></testsuites>"), 0o666)
}

// importing compares an import, from process start, to reading the report's
// tokens with encoding/xml in this process.
func (b *bench) importing(dir string) error {
	const tests = 50_000
	s, err := newSuite(dir, tests)
	if err != nil {
		return err
	}
	report := dir + ".xml"
	if err := errors.Join(s.report(report), quietly(dir, b.winnow, "analyze")()); err != nil {
		return err
	}
	fmt.Printf("\nimport of %d tests\n", tests)
	for _, history := range []string{"empty", "growing"} {
		var scans, imports, ratios []float64
		for range b.runs {
			if history == "empty" {
				_ = os.Remove(filepath.Join(dir, ".winnow", "history.db"))
			}
			if err := s.report(report); err != nil {
				return err
			}
			scan, took, ratio, err := inTurns(1, func() error { return scanTokens(report) }, quietly(dir, b.winnow, "import", report, "--json"))
			if err != nil {
				return err
			}
			scans, imports, ratios = append(scans, scan), append(imports, took), append(ratios, ratio)
		}
		fmt.Printf("  %-7s history  %.2f× a token scan (%.0f ms and %.0f ms)\n", history, quantile(ratios, 0.5), 1e3*quantile(imports, 0.5), 1e3*quantile(scans, 0.5))
	}
	return nil
}

func scanTokens(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for decoder := xml.NewDecoder(bufio.NewReader(file)); err == nil; {
		_, err = decoder.Token()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// queries compares a history with one that is ten times as long.
func (b *bench) queries(dir string) error {
	const tests, fewRuns, manyRuns = 5000, 100, 1000
	s, err := newSuite(dir, tests)
	if err != nil {
		return err
	}
	report, short := dir+".xml", dir+".short"
	for run := 1; run <= manyRuns; run++ {
		if err := errors.Join(s.report(report), quietly(dir, b.winnow, "import", report)()); err != nil {
			return err
		}
		if run == fewRuns {
			if err := os.CopyFS(short, os.DirFS(filepath.Join(dir, ".winnow"))); err != nil {
				return err
			}
		}
	}
	var stats struct {
		Results int `json:"test_results"`
	}
	out, err := output(dir, b.winnow, "stats", "--json")
	info, missing := os.Stat(filepath.Join(dir, ".winnow", "history.db"))
	if err := errors.Join(err, missing, json.Unmarshal([]byte(out), &stats)); err != nil {
		return err
	}
	fmt.Printf("\nqueries on %d results (%d MB) and on %d\n", stats.Results, info.Size()>>20, tests*fewRuns)
	for _, query := range []string{"flaky", "health"} {
		few, many, ratio, err := inTurns(10*b.runs, quietly(dir, b.winnow, "query", query, "--storage-dir", short), quietly(dir, b.winnow, "query", query))
		if err != nil {
			return err
		}
		fmt.Printf("  %-7s %.2f× (%.1f ms and %.1f ms)\n", query, ratio, 1e3*many, 1e3*few)
	}
	return nil
}
