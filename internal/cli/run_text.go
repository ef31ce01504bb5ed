package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"winnow/internal/history"
	"winnow/internal/op"
	"winnow/internal/triage"
)

// This file prints what a run's failures mean, on about one screen.

// How much of a run is shown, unless the user asks for more.
const (
	shownCauses  = 6
	shownMembers = 3
)

func (p page) testRun(run *op.TestRun) {
	defer p.learned(run.Learned)
	if len(run.Commands) == 0 {
		return
	}
	if run.Interrupted {
		p.line("winnow: interrupted, so the run is not recorded.")
		return
	}
	p.line("")
	p.findings("winnow: ", run.Findings)
	if c := run.Comparison; c != nil {
		line := fmt.Sprintf("Against %s: %d new, %d failing there too, %d fixed; pass rate %+g points", c.BaselineBranch, len(c.NewFailures), len(c.PreExisting), len(c.Fixed), c.PassRateDelta)
		if c.CoverageDelta != nil {
			line += fmt.Sprintf(", line coverage %+g", c.CoverageDelta.Lines)
		}
		p.line("%s.", line)
	}
	if len(run.ContextFiles) > 0 {
		p.line("Files that the run wrote:")
		some(p, run.ContextFiles, cmp.Or(p.limit, shownFiles), "  ", "file", func(file string) { p.line("  %s", file) })
	}
	if len(run.Missed) > 0 {
		p.line("`winnow test --affected` would have skipped %s. From now on the files of this change select it; see `winnow audit`.", op.SomeIDs(run.Missed))
	}
	if run.Sync != nil {
		p.sent(run.Sync)
	}
	if run.Excused != "" {
		p.cells(green.of("Exit code 0: %s.", run.Excused))
	}
}

func (p page) imported(r *op.Import) {
	verb := "Recorded: "
	if r.RunID == nil {
		verb = "Read, and not stored: "
	}
	p.findings(verb, r.Findings)
}

func (p page) findings(prefix string, f *op.Findings) {
	p.cells(plain.of("%s", prefix), counts(f))
	some(p, f.Problems, cmp.Or(p.limit, shownCauses), "\n", "failure outside tests", func(problem op.TestFailure) {
		p.line("")
		p.cells(red.of("✗ outside any test"), plain.of("  %s", strings.Trim(problem.TestID, "()")), faint.of("  %s", problem.Issue))
		p.line("    %s", p.prose(problem.Headline, 4))
		p.suspects(problem.Suspects)
		p.detail(problem)
	})
	causes := causesOf(f)
	most := cmp.Or(p.limit, shownCauses)
	if slices.ContainsFunc(f.Failures, func(f op.TestFailure) bool { return f.Detail != "" }) {
		most = cmp.Or(p.limit, len(causes))
	}
	some(p, causes, most, "\n", "cause", p.cause)
	if len(f.Retried) > 0 {
		p.line("")
		p.cells(yellow.of("~ %d flaky", len(f.Retried)), plain.of("  passed on a retry"))
		some(p, f.Retried, cmp.Or(p.limit, shownMembers), "    ", "test", func(t op.TestFailure) {
			p.cells(plain.of("    %s  ", t.TestID), faint.of("%s", p.prose(t.Headline, len(t.TestID)+6)))
		})
	}
	if len(f.Problems)+len(f.Failures)+len(f.Retried) > 0 {
		p.line("")
	}
	if len(f.Unfinished) > 0 {
		p.line("A crash kept later tests from running in %s.", op.SomeIDs(f.Unfinished))
	}
	if f.Outage {
		p.line("Nearly every test failed, so this run is left out of the flake statistics.")
	}
	if f.RunID != nil && f.Classification != nil && slices.ContainsFunc(f.Failures, func(f op.TestFailure) bool { return f.Class == triage.Unknown }) {
		p.line("Unknown: %s has no earlier run of these tests to compare with.", cmp.Or(f.Classification.BaselineBranch, "the history"))
	}
	p.issueChanges(f.Issues)
}

func counts(f *op.Findings) (line cell) {
	add := func(s style, count int, what string) {
		if count > 0 && line != nil {
			line = append(line, plain.of(", ")...)
		}
		if count > 0 {
			line = append(line, s.of("%d %s", count, what)...)
		}
	}
	add(red, f.Summary.Failed, "failed")
	add(red, len(f.Problems), "failed outside any test")
	add(green, f.Summary.Passed, "passed")
	if f.Summary.Flaky > 0 {
		line = append(line, yellow.of(" (%d on a retry)", f.Summary.Flaky)...)
	}
	add(plain, f.Summary.Skipped, "skipped")
	if line == nil {
		line = plain.of("no test results")
	} else if f.Summary.Duration > 0 {
		line = append(line, plain.of(" in %s", op.Duration(f.Summary.Duration))...)
	}
	if f.Coverage != nil && f.Coverage.Lines.Total > 0 {
		line = append(line, plain.of("; %.1f%% of %s covered", triage.Percent(f.Coverage.Lines), op.Plural(f.Coverage.Lines.Total, "line"))...)
	}
	return append(line, plain.of(".")...)
}

func (p page) cause(c cause) {
	lead := c.tests[leadOf(c)]
	label, message, where := c.meaning.style.of(c.meaning.label, len(c.tests)), lead.Headline, lead.Location
	if hasSeveralErrors(c) {
		if message = c.cluster.Pattern; c.cluster.Similarity < 1 {
			message = "several errors, such as: " + message
		}
	}
	if len(c.tests) > 1 {
		where = c.cluster.Location
	}
	p.line("")
	p.cells(label, plain.of("  %s", p.prose(message, label.width()+2)))
	if where != "" {
		p.cells(faint.of("    at       "), plain.of("%s", where))
	}
	if p.suspects(suspectsOf(c)); (lead.Class == triage.Flaky || lead.Quarantined) && lead.FlipRate != nil {
		p.cells(faint.of("    why      "), plain.of("%s Flip rate %.0f%%.", lead.Evidence, 100**lead.FlipRate))
	}
	most := shownMembers
	if lead.Detail != "" {
		most = len(c.tests)
	}
	word := "tests"
	if len(c.tests) == 1 {
		word = "test"
	}
	some(p, c.tests, cmp.Or(p.limit, most), strings.Repeat(" ", 13), "test", func(t op.TestFailure) {
		p.cells(faint.of("    %-9s", word), plain.of("%s", t.TestID), faint.of("  %s", t.Issue))
		word = ""
		p.detail(t)
	})
}

func (p page) detail(f op.TestFailure) {
	if f.Detail == "" {
		return
	}
	for line := range strings.Lines(strings.TrimRight(f.Detail, "\n")) {
		p.cells(faint.of("      │ "), plain.of("%s", strings.TrimRight(line, "\n")))
	}
}

// suspects prints the likeliest, and those that come close.
func (p page) suspects(all []history.Suspect) {
	word := "suspect"
	for _, s := range likeliest(all) {
		p.cells(faint.of("    %-9s", word), bold.of("%s", suspectName(s)), faint.of("  (%s)", s.Reason))
		word = "or"
	}
}

func suspectName(s history.Suspect) string {
	place := s.File
	if s.Line > 0 {
		place += fmt.Sprint(":", s.Line)
	}
	if s.Unit == "" {
		return place
	}
	return s.Unit + " in " + place
}

func (p page) issueChanges(changes *op.IssueChanges) {
	if changes == nil {
		return
	}
	var parts []string
	for i, ids := range [][]string{changes.Opened, changes.Reopened, changes.Closed} {
		if len(ids) > 0 {
			parts = append(parts, [...]string{"opened ", "reopened ", "closed "}[i]+op.SomeIDs(ids))
		}
	}
	p.line("Issues: %s.", strings.Join(parts, "; "))
}
