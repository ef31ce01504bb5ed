package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"winnow/internal/analytics"
	"winnow/internal/history"
	"winnow/internal/op"
	"winnow/internal/refusal"
	"winnow/internal/report"
	"winnow/internal/text"
	"winnow/internal/web/page"
)

// This file has the pages that rank tests and files, and the search.

func (b *board) flakyPage() (*page.Page, error) {
	var args struct {
		analytics.PeriodArgs
		paging
	}
	if err := b.bind(&args); err != nil {
		return nil, err
	}
	flakes, err := analytics.CostlyFlakes(b.ctx, b.project, args.PeriodArgs)
	table := &page.Table{
		Name: "Flaky tests", Head: []string{"Test", ">Time lost", ">Flakes", ">Flip rate", "Evidence"},
		Empty: prose("No test is known to be flaky. `winnow test --retry 2` finds them soonest."),
	}
	shown := cut(flakes, args.paging, pageRows)
	for i := range shown {
		f := &shown[i]
		table.Rows = append(table.Rows, []page.Line{
			b.testCell(&f.Test), {page.Plain.Of(lasting(f.Cost))}, {counted(f.Count)}, {page.Plain.Of(share(100 * f.FlipRate))},
			{page.Strong.Of(sentence(f.Record.Flag.Verdict())), page.Below.Of(f.Record.Flag.Sentence())},
		})
	}
	p := b.page("/flaky", "Flaky tests").Add(b.filter(daysField(args.Days)), table, b.pager(args.paging, pageRows, len(flakes)))
	if len(flakes) > 0 {
		p.Add(page.Paragraph{page.Faint.Of("A flake that failed a run costs that run's duration. One that passed on a retry costs its further attempts.")})
	}
	if p.Add(page.Heading("Quarantine")); b.hosted != nil || err != nil {
		return p.Add(prose("The quarantine is a file in the repository. There, `winnow quarantine add TEST` keeps a flake from failing the build for two weeks, and `winnow ui` has a button for it.")), err
	}
	return b.addQuarantine(p, table, shown)
}

func (b *board) slowestPage() (*page.Page, error) {
	var args analytics.SlowestArgs
	if err := b.bind(&args); err != nil {
		return nil, err
	}
	args.Limit = pageRows
	slowest, err := analytics.SlowestTests(b.ctx, b.project, args)
	if err != nil {
		return nil, err
	}
	table := &page.Table{Name: "Slowest tests", Head: []string{"Test", ">95th percentile", ">Mean", ">Runs"}, Empty: prose("No test ran in this period. `winnow test` records their durations.")}
	for _, t := range slowest.Tests {
		table.Rows = append(table.Rows, []page.Line{b.testCell(&t.Test), {page.Plain.Of(op.Duration(t.P95))}, {page.Plain.Of(op.Duration(t.Mean))}, {counted(t.Runs)}})
	}
	return b.page("/slowest", "Slowest tests").Add(b.filter(branchField, daysField(args.Days)), table), nil
}

// trendRuns is the number of reports over which a file's coverage is followed.
const trendRuns = 12

func (b *board) coveragePage() (*page.Page, error) {
	var args struct {
		paging
		Text string `json:"q"`
		File string `json:"path"`
	}
	filter, latest, err := analytics.CoverageRuns(b.ctx, b.past)
	p := b.page("/coverage", "Coverage")
	if err = cmp.Or(b.bind(&args), err); latest == nil || err != nil {
		return p.Add(&page.Table{Empty: prose("No coverage is recorded. Run `winnow test` with the runner's coverage on, as in `winnow test -- pytest --cov --cov-report=lcov`.")}), err
	}
	filter.Limit = chartRuns
	runs, err := b.past.Runs(b.ctx, filter)
	all, failed := b.past.Coverage(b.ctx, latest.Seq)
	if err = cmp.Or(err, failed); err != nil {
		return nil, err
	}
	var charted []string
	if args.File != "" {
		charted = []string{args.File}
	}
	chart, err := b.coverageTrends(runs, charted)
	if points := chart[args.File]; len(points) > 0 {
		p.Add(page.Row{page.Chart{Title: "Lines covered in " + cmp.Or(args.File, "all files"), Points: points, Format: share, Most: 100}})
	} else if args.File != "" && err == nil {
		return nil, refusal.Missing.Errorf("no coverage of %.200q is recorded; leave out path, and the page lists the files", args.File)
	}
	files := analytics.LeastCovered(all, args.Text)
	table, failed := b.coverageTable(cut(files, args.paging, pageRows), cut(runs, paging{}, trendRuns))
	return p.Add(b.filter(page.Field{Name: "q", Label: "Path", Type: "search"}), table, b.pager(args.paging, pageRows, len(files))), cmp.Or(err, failed)
}

// coverageTrends returns those of some files, oldest first. With none, that of all is under "".
func (b *board) coverageTrends(runs []history.Run, paths []string) (map[string][]page.Point, error) {
	covered, err := b.past.LinesCovered(b.ctx, history.Seqs(runs), paths)
	trends := map[string][]page.Point{}
	for _, run := range slices.Backward(runs) {
		for _, c := range covered {
			if c.Run == run.Seq {
				trends[c.Path] = append(trends[c.Path], page.Point{When: moment(run.Started), Value: analytics.Percentage(c.Metric)})
			}
		}
	}
	return trends, err
}

func (b *board) coverageTable(files []report.FileCoverage, runs []history.Run) (*page.Table, error) {
	table := &page.Table{Name: "Files, least covered first", Head: []string{"File", ">Lines", ">Not covered", ">Change", "Trend"}, Empty: page.Paragraph{page.Text("No file fits.")}}
	paths := make([]string, len(files))
	for i := range files {
		paths[i] = files[i].Path
	}
	trends, err := b.coverageTrends(runs, paths)
	for _, file := range files {
		now, change, bars := analytics.Percentage(file.Lines), page.Faint.Of("–"), ""
		for i, point := range trends[file.Path] {
			if bars += string([]rune("▁▂▃▄▅▆▇█")[min(7, int(point.Value*8/100))]); i == 0 && now != point.Value {
				change = map[bool]page.Style{true: page.Good, false: page.Bad}[now > point.Value].Of(fmt.Sprintf("%+.1f", now-point.Value))
			}
		}
		table.Row(b.fileSpan(file.Path, file.Path), page.Plain.Of(share(now)), counted(file.Lines.Total-file.Lines.Covered), change,
			page.Link(bars, b.base+"/coverage?"+url.Values{"path": {file.Path}}.Encode()))
	}
	return table, err
}

func (b *board) searchPage() (*page.Page, error) {
	var args struct {
		analytics.PeriodArgs
		paging
		Text   string `json:"q"`
		In     string `json:"in" enum:"errors names"`
		Branch string `json:"branch"`
	}
	if err := b.bind(&args); err != nil {
		return nil, err
	}
	search := history.Search{
		RunFilter: history.RunFilter{Since: b.project.Now.AddDate(0, 0, -args.Days), Branch: text.OrNull(args.Branch), ByHand: true, Limit: pageRows, Offset: args.Offset},
		Text:      args.Text, NotInName: args.In == "errors", NotInError: args.In == "names",
	}
	entries, err := b.past.SearchFailures(b.ctx, search)
	total, failed := b.past.CountFailures(b.ctx, search)
	table := &page.Table{Name: "Failures", Head: []string{"Test", "Error", "Verdict", "Run (UTC)"}, Empty: prose("No failure fits. `winnow test` records them.")}
	for i := range entries {
		e := &entries[i]
		table.Rows = append(table.Rows, []page.Line{b.testCell(&e.Test), {page.Plain.Of(headline(e.Message))}, {verdict(e.Class)}, b.runCell(e.RunID, e.Branch, e.Commit, moment(e.Started))})
	}
	where := page.Field{Name: "in", Label: "In", Options: append([]page.Option{{Label: "names and errors"}}, options("errors", "names")...)}
	return b.page("/search", "Search the failures").Add(
		b.filter(page.Field{Name: "q", Label: "Text", Type: "search"}, where, branchField, daysField(args.Days)), table, b.pager(args.paging, pageRows, total),
	), cmp.Or(err, failed)
}
