package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/history"
	"winnow/internal/op"
	"winnow/internal/text"
	"winnow/internal/triage"
	"winnow/internal/web/page"
)

// This file has a project's first page, and its list of runs.

const (
	// chartRuns is the most points of a chart.
	chartRuns = 60
	// firstRows is the length of a list that only gives a taste.
	firstRows = 8
)

func (b *board) overviewPage() (*page.Page, error) {
	var args struct {
		analytics.PeriodArgs
		Branch string `json:"branch"`
	}
	if err := b.bind(&args); err != nil {
		return nil, err
	}
	p := b.page("", "Overview")
	if latest, err := b.past.Latest(b.ctx, history.RunFilter{}); latest == nil {
		p.Add(&page.Table{Empty: prose("No run is recorded yet. Run `winnow test`, `winnow test -- COMMAND`, or `winnow " + map[bool]string{true: "import", false: "upload"}[b.hosted == nil] + " REPORT`.")})
		if b.hosted != nil {
			p.Add(b.connecting(b.hosted)...)
		}
		return p, err
	}
	filter := history.RunFilter{Since: b.project.Now.AddDate(0, 0, -args.Days), Branch: text.OrNull(args.Branch), NotCoverageAlone: true, Limit: firstRows}
	stats, err := b.overviewStats(args.PeriodArgs, filter)
	if err != nil {
		return nil, err
	}
	charts, err := b.trends(filter)
	if err != nil {
		return nil, err
	}
	attention, err := b.attention(args.Branch)
	if err != nil {
		return nil, err
	}
	runs, err := b.past.Runs(b.ctx, filter)
	return p.Add(b.filter(branchField, daysField(args.Days)), stats, charts, page.Heading("Needs attention")).Add(attention...).
		Add(page.Heading("Latest runs"), b.runTable(runs), page.Paragraph{page.Link("All runs", b.base+"/runs")}), err
}

func (b *board) overviewStats(period analytics.PeriodArgs, filter history.RunFilter) (page.Stats, error) {
	health, err := triage.ReadHealth(b.ctx, b.past, b.project.Now)
	if err != nil {
		return nil, err
	}
	sum, err := b.past.Sum(b.ctx, filter)
	if err != nil {
		return nil, err
	}
	flakes, err := analytics.CostlyFlakes(b.ctx, b.project, period)
	if err != nil {
		return nil, err
	}
	var cost time.Duration
	for _, f := range flakes {
		cost += f.Cost
	}
	none := page.Faint.Of("–")
	stats := page.Stats{
		{Label: "Health", Value: none, Note: page.Text("the latest run had no tests")},
		{Label: "Pass rate", Value: page.Plain.Of(passRate(sum.Passed, sum.Failed)), Note: page.Text("in %s", op.Plural(sum.Runs, "run"))},
		{Label: "Flaky tests", Value: page.Link(counted(len(flakes)).Text, b.base+"/flaky")},
		{Label: "Line coverage", Value: none, Note: page.Text("none is recorded")},
	}
	if health.Score != nil {
		stats[0].Value, stats[0].Note = counted(*health.Score), page.Text("of 100: %s, %s", health.Label, health.Trend)
	}
	if cost > 0 {
		stats[2].Note = page.Text("%s lost", lasting(cost))
	}
	coverage, err := analytics.CoverageSummary(b.ctx, b.project, period)
	if err == nil && coverage.Current != nil {
		if stats[3].Value, stats[3].Note = page.Link(share(coverage.Current.Lines), b.base+"/coverage"), (page.Span{}); coverage.Trend != nil {
			stats[3].Note = page.Text("%+.1f points in the period", coverage.Trend.Change)
		}
	}
	for i := range stats {
		if i != 1 && filter.Branch != nil {
			stats[i].Label += ", all branches"
		}
	}
	return stats, err
}

// trends leaves selections out where there are runs of all tests, since their figures cannot be compared.
func (b *board) trends(filter history.RunFilter) (page.Row, error) {
	filter.WithTests, filter.Full, filter.Limit = true, true, chartRuns
	runs, err := b.past.Runs(b.ctx, filter)
	if filter.Full = false; len(runs) < 2 && err == nil {
		runs, err = b.past.Runs(b.ctx, filter)
	}
	if runs = slices.DeleteFunc(runs, func(run history.Run) bool { return run.Passed+run.Failed == 0 }); len(runs) < 2 {
		return nil, err
	}
	health := page.Chart{Title: "Health, before its trend", Most: 90, Format: func(score float64) string { return fmt.Sprintf("%.0f", score) }}
	rate, duration := page.Chart{Title: "Pass rate", Format: share, Most: 100}, page.Chart{Title: "Duration", Format: op.Duration}
	for _, run := range slices.Backward(runs) {
		point := func(value float64) page.Point {
			return page.Point{When: moment(run.Started), Value: value, IsBad: !run.Green}
		}
		health.Points = append(health.Points, point(run.Health))
		rate.Points, duration.Points = append(rate.Points, point(triage.PassRate(run.Passed, run.Failed))), append(duration.Points, point(analytics.Millis(run.Duration)))
	}
	return page.Row{health, rate, duration}, err
}

// attention lists the open issues: first those of the default branch, and last the flakes.
// A pass on any branch closes an issue, so it starts with the latest run of the branch in view.
func (b *board) attention(branch string) (blocks []page.Block, err error) {
	latest, err := b.past.Latest(b.ctx, history.RunFilter{Branch: new(cmp.Or(branch, b.branch)), NotCoverageAlone: true})
	if err != nil {
		return nil, err
	}
	calm := page.Paragraph{page.Text("No test is failing.")}
	if latest != nil && !latest.Green {
		calm, blocks = nil, []page.Block{page.Notice{Style: page.Bad, Line: page.Line{
			page.Text("The latest run of %s failed. ", cmp.Or(latest.Branch, "no branch")), page.Link("See why", b.runPath(latest.ID)),
		}}}
	}
	issues, err := b.past.Issues(b.ctx, false)
	issues = slices.DeleteFunc(issues, func(i history.Issue) bool { return branch != "" && i.Branch != branch })
	urgency := func(i history.Issue) int {
		return slices.Index([]bool{i.Class == string(triage.Flaky), i.Branch != b.branch, true}, true)
	}
	slices.SortStableFunc(issues, func(x, y history.Issue) int { return urgency(y) - urgency(x) })
	table := &page.Table{Name: "Failing tests", Head: []string{"Failing test", "Error", "Verdict", "Since"}, Empty: calm}
	for _, issue := range cut(issues, paging{}, firstRows) {
		why := page.Line{page.Plain.Of(headline(issue.Error))}
		if len(issue.Suspects) > 0 {
			why = append(why, page.Below.Of("Suspect: "+suspectName(issue.Suspects[0])))
		}
		table.Rows = append(table.Rows, []page.Line{b.testCell(&issue.Test), why, {verdict(issue.Class)}, {day(issue.First.At), page.Below.Of(issue.Branch)}})
	}
	if more := len(issues) - len(table.Rows); more > 0 {
		return append(blocks, table, page.Paragraph{page.Text("And %d more. ", more), page.Link("Search the failures", b.base+"/search")}), err
	}
	return append(blocks, table), err
}

func suspectName(s history.Suspect) string {
	if s.Unit == "" || strings.HasPrefix(s.Unit, "loading ") {
		return s.File
	}
	return op.SymbolWords(s.Unit) + " in " + s.File
}

func (b *board) runsPage() (*page.Page, error) {
	var args struct {
		paging
		Branch string `json:"branch"`
		Commit string `json:"commit"`
		Status string `json:"status" enum:"passed failed"`
	}
	if err := b.bind(&args); err != nil {
		return nil, err
	}
	filter := history.RunFilter{Branch: text.OrNull(args.Branch), Commit: args.Commit, Limit: pageRows, Offset: args.Offset}
	if args.Status != "" {
		filter.Green = new(args.Status == "passed")
	}
	runs, err := b.past.Runs(b.ctx, filter)
	sum, failed := b.past.Sum(b.ctx, filter)
	return b.page("/runs", "Runs").Add(
		b.filter(branchField, page.Field{Name: "commit", Label: "Commit"}, statusField("passed", "failed")), b.runTable(runs), b.pager(args.paging, pageRows, sum.Runs),
	), cmp.Or(err, failed)
}
