package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"winnow/internal/analytics"
	"winnow/internal/flaky"
	"winnow/internal/history"
	"winnow/internal/op"
	"winnow/internal/refusal"
	"winnow/internal/report"
	"winnow/internal/text"
	"winnow/internal/web/page"
)

// This file has the page of one test.

// The results that a test's page reads, and the branches that get a strip.
const (
	testResults   = 200
	shownBranches = 6
)

func (b *board) testPage() (*page.Page, error) {
	tests, err := b.past.TestsByID(b.ctx, []history.TestID{testID(b.r.PathValue("test"))})
	if len(tests) == 0 {
		return nil, cmp.Or[error](err, refusal.Missing.Errorf("there is no such test; find it in a run's list"))
	}
	test := &tests[0]
	entries, err := b.past.EntriesIn(b.ctx, history.RunFilter{Branch: text.OrNull(b.query("branch")), ByHand: true, Limit: testResults}, tests)
	if err != nil {
		return nil, err
	}
	p := b.page("/none", cmp.Or(nameOf(test), test.Label))
	if test.File != "" {
		p.Add(page.Paragraph{b.fileSpan(test.File, test.File)})
	}
	judged, err := b.judgement(test, entries)
	if p.Add(judged, b.filter(branchField)); len(entries) == 0 {
		return p.Add(&page.Table{Empty: prose("No result of this test is kept here. `winnow test` records one.")}), err
	}
	p.Add(page.Heading("By branch and commit")).Add(b.strips(entries)...).Add(page.Paragraph{page.Faint.Of("Oldest first. ✓ passed, ✗ failed, ↻ passed on a retry, – skipped.")})
	duration := page.Chart{Title: "Duration", Format: op.Duration}
	for _, e := range slices.Backward(cut(entries, paging{}, chartRuns)) {
		if e.Status != report.Skipped {
			duration.Points = append(duration.Points, page.Point{When: moment(e.Started), Value: analytics.Millis(e.Duration), IsBad: e.Status == report.Failed})
		}
	}
	if len(duration.Points) > 1 {
		p.Add(page.Row{duration})
	}
	if at := slices.IndexFunc(entries, func(e history.Entry) bool { return e.Kind != "" }); at >= 0 {
		e := &entries[at]
		p.Add(page.Heading("Latest failure"), page.Card{Title: page.Line{page.Plain.Of(cmp.Or(headline(e.Message), e.Kind))}}.With(
			page.Paragraph{verdict(e.Class), page.Text(" in the run of "), page.Link(moment(e.Started), b.runPath(e.RunID))}).With(trace(e, true)...))
	}
	table := &page.Table{Name: "Results", Head: []string{"Run (UTC)", "Result", "Error", ">Duration"}}
	for _, e := range cut(entries, paging{}, 20) {
		table.Rows = append(table.Rows, []page.Line{
			b.runCell(e.RunID, e.Branch, e.Commit, moment(e.Started)), {outcome(e.Status, e.Retries)}, {page.Plain.Of(headline(e.Message))}, {page.Plain.Of(lasting(e.Duration))},
		})
	}
	return p.Add(page.Heading("Latest results"), table), err
}

// judgement gives the verdict on a test, and its evidence.
func (b *board) judgement(test *history.Test, entries []history.Entry) (page.Notice, error) {
	say := func(style page.Style, verdict, format string, args ...any) page.Notice {
		return page.Notice{Style: style, Line: page.Line{page.Strong.Of(verdict), page.Text(" "+format, args...)}}
	}
	standings, err := b.past.Standings(b.ctx, []history.TestID{test.ID})
	for _, s := range standings {
		if record, damaged := flaky.Decode(s.Record); damaged == nil && record.Flag.IsRaised(b.project.Now) {
			rates := record.Rates()
			return say(page.Warn, "Flaky, "+record.Flag.Verdict()+".", "%s Of its latest %d results %d failed, and the outcome changed %s.",
				record.Flag.Sentence(), rates.Runs, rates.Failures, op.Plural(rates.Flips, "time")), err
		}
	}
	ran := slices.DeleteFunc(slices.Clone(entries), func(e history.Entry) bool { return e.Status == report.Skipped })
	if len(ran) == 0 {
		return say(page.Faint, "Not run.", "No result is a pass or a failure."), err
	}
	// A fix on another branch has not mended the default one.
	where := ""
	if at := slices.IndexFunc(ran, func(e history.Entry) bool { return e.Branch == b.branch }); at > 0 && ran[at].Status == report.Failed {
		ran, where = slices.DeleteFunc(ran, func(e history.Entry) bool { return e.Branch != b.branch }), " on "+b.branch
	}
	latest := ran[0]
	streak := slices.IndexFunc(ran, func(e history.Entry) bool { return e.Status != latest.Status })
	if streak < 0 {
		streak = len(ran)
	}
	since := fmt.Sprintf("in its latest %s, since %s", op.Plural(streak, "run"), strings.TrimSuffix(day(ran[streak-1].Started).Text+" at "+shortCommit(ran[streak-1].Commit), " at "))
	if latest.Status == report.Failed {
		return say(page.Bad, "Failing"+where+".", "It failed %s, and nothing shows it to be flaky.", since), err
	}
	return say(page.Good, "Passing.", "It passed %s.", since), err
}

func (b *board) strips(entries []history.Entry) (blocks []page.Block) {
	var branches []string
	marks := map[string][]page.Mark{}
	for _, e := range entries {
		if marks[e.Branch] == nil {
			branches = append(branches, e.Branch)
		}
		said := outcome(e.Status, e.Retries)
		sign, word, _ := strings.Cut(said.Text, "\u00a0")
		if len(marks[e.Branch]) < chartRuns {
			marks[e.Branch] = slices.Insert(marks[e.Branch], 0, page.Mark{
				Span: page.Span{Text: sign, Style: said.Style, Href: b.runPath(e.RunID)}, Title: word + " on " + moment(e.Started), Group: shortCommit(e.Commit),
			})
		}
	}
	if at := slices.Index(branches, b.branch); at > 0 {
		branches = slices.Concat(branches[at:at+1], branches[:at], branches[at+1:])
	}
	for _, branch := range cut(branches, paging{}, shownBranches) {
		blocks = append(blocks, page.Strip{Name: cmp.Or(branch, "No branch"), Marks: marks[branch]})
	}
	return blocks
}
