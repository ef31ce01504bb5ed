package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"winnow/internal/op"
	"winnow/internal/triage"
)

// queryResult prints the answer of a query.
func (p page) queryResult(result any) {
	switch r := result.(type) {
	case *triage.Health:
		p.health(r)
	case []op.FlakyTest:
		p.flaky(r)
	case []op.RunRow:
		p.runs(r)
	case op.TestHistory:
		p.history(r)
	case op.PastFailures:
		p.pastFailures(r)
	case *op.Durations:
		p.slowest(r)
	case []op.FailureCluster:
		p.clusters(r)
	case *op.CoverageReport:
		p.coverage(r)
	case op.Timings:
		_ = writeJSON(p.out, r, true)
	}
}

func (p page) health(h *triage.Health) {
	if h.Score == nil {
		p.line("No score: the latest run had no tests.")
	} else {
		look := map[string]style{"excellent": green, "good": green, "fair": yellow}[h.Label]
		line := cmp.Or(look, red).of("%d of 100, %s", *h.Score, h.Label)
		if h.PreviousScore != nil {
			line = append(line, plain.of(", %s. The run before scored %d.", h.Trend, *h.PreviousScore)...)
		}
		p.cells(plain.of("Health: "), line)
	}
	if h.ZeroTestRuns7d > 0 {
		p.line("%s in the last 7 days had no tests.", op.Plural(h.ZeroTestRuns7d, "run"))
	}
}

// strip draws results, oldest first, from the letters of op.FlakyTest.
func strip(letters string) (line cell) {
	for _, letter := range letters {
		line = append(line, map[rune]span{'P': {"·", green}, 'F': {"✗", red}, 'R': {"~", yellow}, 'S': {"s", faint}}[letter])
	}
	return line
}

const stripLegend = "Oldest first: · passed, ✗ failed, ~ passed on a retry"

func (p page) flaky(tests []op.FlakyTest) {
	if len(tests) == 0 {
		p.line("No test is flaky.")
		return
	}
	var rows [][]cell
	for _, t := range tests {
		rows = append(rows, []cell{plain.of("%s", t.TestID), strip(t.Recent), plain.of("%.0f%%", 100*t.FlipRate), plain.of("%s", t.Verdict), faint.of("%s", t.Evidence)})
	}
	p.table("TEST|RESULTS|>FLIPS|VERDICT|EVIDENCE", rows)
	p.cells(faint.of("%s.", stripLegend))
}

func where(branch, commit *string) cell {
	return plain.of("%s", cmp.Or(strings.TrimSpace(fmt.Sprintf("%s %.7s", *cmp.Or(branch, new("")), *cmp.Or(commit, new("")))), "-"))
}

func (p page) runs(runs []op.RunRow) {
	if len(runs) == 0 {
		p.line("No run is recorded.")
		return
	}
	var rows [][]cell
	for _, run := range runs {
		verdict := green.of("green")
		if !run.Green {
			verdict = red.of("red")
		}
		var notes []string
		for i, applies := range []bool{run.Partial, run.Dirty, run.Outage} {
			if applies {
				notes = append(notes, [...]string{"selection", "uncommitted edits", "outage"}[i])
			}
		}
		rows = append(rows, []cell{
			faint.of("%.8s", run.ID), plain.of("%s", op.Age(run.StartedAt)), where(run.Branch, run.CommitSHA), plain.of("%s", run.Framework), verdict,
			plain.of("%d", run.Passed), plain.of("%d", run.Failed), plain.of("%d", run.Skipped), plain.of("%s", op.Duration(run.DurationMS)), faint.of("%s", strings.Join(notes, ", ")),
		})
	}
	p.table("RUN|>AGE|ON|RUNNER|RESULT|>PASSED|>FAILED|>SKIPPED|>TIME| ", rows)
}

func letterOf(r op.PastResult) string {
	if r.Status == "passed" && r.Retries > 0 {
		return "R"
	}
	return strings.ToUpper(r.Status[:1])
}

func (p page) history(results op.TestHistory) {
	if len(results) == 0 {
		p.line("No recorded test has that in its name.")
		return
	}
	var tests []op.PastResult
	letters := map[string]string{}
	for _, r := range results {
		if letters[r.TestID] == "" {
			tests = append(tests, r)
		}
		letters[r.TestID] = letterOf(r) + letters[r.TestID]
	}
	slices.SortFunc(tests, func(a, b op.PastResult) int { return cmp.Compare(a.TestID, b.TestID) })
	var rows [][]cell
	for _, latest := range tests {
		rows = append(rows, []cell{plain.of("%s", latest.TestID), strip(letters[latest.TestID]), plain.of("%s", latest.Status), plain.of("%s", op.Duration(latest.DurationMS))})
	}
	p.table("TEST|RESULTS|LATEST|>TIME", rows)
	p.cells(faint.of("%s, s skipped.", stripLegend))
	if len(tests) > 1 {
		return
	}
	rows = nil
	for _, r := range results {
		rows = append(rows, []cell{
			plain.of("%s", op.Age(r.StartedAt)), where(r.Branch, r.CommitSHA), append(strip(letterOf(r)), plain.of(" %s", r.Status)...),
			plain.of("%s", op.Duration(r.DurationMS)), plain.of("%s", *cmp.Or(r.ErrorMessage, new(""))),
		})
	}
	p.line("")
	p.table(">AGE|ON|RESULT|>TIME|~ERROR", rows)
}

func (p page) pastFailures(failures op.PastFailures) {
	if len(failures) == 0 {
		p.line("No recorded failure matches.")
		return
	}
	var rows [][]cell
	for _, f := range failures {
		rows = append(rows, []cell{
			plain.of("%s", op.Age(f.StartedAt)), where(f.Branch, f.CommitSHA), plain.of("%s", f.TestID), plain.of("%s", f.Class), plain.of("%s", *cmp.Or(f.ErrorMessage, new(""))),
		})
	}
	p.table(">AGE|ON|TEST|WAS|~ERROR", rows)
}

func (p page) slowest(d *op.Durations) {
	if len(d.Slowest) == 0 {
		p.line("No test has run.")
		return
	}
	var rows [][]cell
	for _, t := range d.Slowest {
		rows = append(rows, []cell{plain.of("%s", op.Duration(t.DurationMS)), plain.of("%s", t.TestID)})
	}
	p.table(">TIME|TEST", rows)
	p.line("Median %s, mean %s, 90th percentile %s, 99th %s.", op.Duration(d.P50), op.Duration(d.Mean), op.Duration(d.P90), op.Duration(d.P99))
}

func (p page) clusters(clusters []op.FailureCluster) {
	if len(clusters) == 0 {
		p.line("No test failed in that run.")
	}
	for i, c := range clusters {
		if i > 0 {
			p.line("")
		}
		label := red.of("✗ %s", op.Plural(c.Count, "test"))
		p.cells(label, plain.of("  %s", p.prose(c.Pattern, label.width()+2)))
		p.cells(faint.of("    cluster  "), plain.of("%s, in %s, first %s ago", c.ID, op.Plural(c.Runs, "run"), op.Age(c.FirstSeen)))
		if c.Location != "" {
			p.cells(faint.of("    at       "), plain.of("%s", c.Location))
		}
		p.suspects(c.Suspects)
		word := "tests"
		some(p, c.TestNames, shownNames, strings.Repeat(" ", 13), "test", func(name string) {
			p.cells(faint.of("    %-9s", word), plain.of("%s", name))
			word = ""
		})
	}
}

func (p page) coverage(c *op.CoverageReport) {
	if !c.HasCoverage {
		p.line("No coverage is recorded. Run the tests with coverage through `winnow test`, or `winnow import` its report.")
		return
	}
	row := func(name cell, t op.CoverageTrend) []cell {
		change := plain.of("")
		switch {
		case t.Change == nil || *t.Change == 0:
		case *t.Change > 0:
			change = green.of("%+.1f", *t.Change)
		default:
			change = red.of("%+.1f", *t.Change)
		}
		var bars []rune
		for _, percentage := range t.Trend {
			bars = append(bars, []rune("▁▂▃▄▅▆▇█")[min(7, int(percentage*7/100))])
		}
		return []cell{name, plain.of("%d/%d", t.Lines.Covered, t.Lines.Total), plain.of("%.1f%%", t.Percentage), change, plain.of("%s", string(bars))}
	}
	var rows [][]cell
	for _, file := range c.Files {
		rows = append(rows, row(plain.of("%s", file.Path), file.CoverageTrend))
	}
	p.table("FILE|>LINES|>COVERED|>CHANGE|TREND", append(rows, row(bold.of("All files"), c.CoverageTrend)))
	if c.Truncated {
		p.line("%s are beyond --limit.", op.Plural(c.Total-len(c.Files), "better covered file"))
	}
}
