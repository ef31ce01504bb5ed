package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"winnow/internal/analytics"
	"winnow/internal/history"
	"winnow/internal/op"
	"winnow/internal/refusal"
	"winnow/internal/report"
	"winnow/internal/triage"
	"winnow/internal/web/page"
)

// This file has the page of a run. Its cost is bounded by what it shows, whatever the run's size.

// The causes on a run's page, and the tests under each.
const (
	shownCauses  = 10
	shownMembers = 5
)

// run returns the one in the path, and the start of a page about it.
func (b *board) run(title string) (*history.Run, *page.Page, error) {
	run, err := analytics.FindRun(b.ctx, b.past, b.r.PathValue("run"))
	if refusal.Missing.Is(err) {
		err = refusal.Missing.Errorf("there is no such run; it may be older than the project keeps them")
	}
	if err != nil {
		return nil, nil, err
	}
	p := b.page("/runs", fmt.Sprintf("%s %s UTC", title, moment(run.Started)))
	about := page.Paragraph{runOutcome(run)}
	for _, part := range []page.Span{page.Strong.Of(run.Branch), page.Code.Of(shortCommit(run.Commit)), page.Plain.Of(run.Framework), page.Plain.Of(run.CI), page.Plain.Of(extent(run))} {
		if part.Text != "" {
			about = append(about, page.Faint.Of(" · "), part)
		}
	}
	for _, link := range [][2]string{{"Results", ""}, {"Output and files", "/output"}, {"Compare", "/compare"}} {
		if path := b.runPath(run.ID) + link[1]; path != b.here() {
			about = append(about, page.Faint.Of(" · "), page.Link(link[0], path))
		}
	}
	return run, p.Add(about), nil
}

func (b *board) runPage() (*page.Page, error) {
	var args struct {
		paging
		Status string `json:"status" enum:"passed failed skipped"`
		Text   string `json:"q"`
		After  string `json:"after"`
	}
	run, p, err := b.run("Run of")
	if err = cmp.Or(err, b.bind(&args)); err != nil {
		return nil, err
	}
	if args.After != "" && testID(args.After) == 0 {
		return nil, refusal.Invalid.Errorf("the value of after names no test; leave it out, and follow the page's links")
	}
	p.Add(page.Stats{
		{Label: "Failed", Value: alarming(run.Failed, page.Bad)}, {Label: "Passed", Value: counted(run.Passed), Note: ifAny(run.Flaky, "%d on a retry")},
		{Label: "Skipped", Value: counted(run.Skipped)}, {Label: "Duration", Value: page.Plain.Of(lasting(run.Duration))},
	})
	// One who has asked for certain tests wants them first.
	if args.Status+args.Text+args.After == "" {
		causes, err := b.causes(run, args.paging)
		if p.Add(causes...); err != nil {
			return nil, err
		}
	}
	listing := history.Listing{Text: args.Text, After: testID(args.After), Limit: pageRows + 1}
	if status, ok := analytics.StatusOf(args.Status); ok {
		listing.Status = &status
	}
	if b.hosted == nil && run.Total > 100*pageRows {
		b.past.IndexNames(b.ctx)
	}
	results, err := b.past.List(b.ctx, run, listing)
	table := &page.Table{Name: "Tests", Head: []string{"Test", "Result", ">Duration"}, Empty: page.Paragraph{page.Text("No test fits. A quiet runner names only its failures.")}}
	for _, e := range cut(results, paging{}, pageRows) {
		table.Rows = append(table.Rows, []page.Line{b.testCell(&e.Test), {outcome(e.Status, e.Retries)}, {page.Plain.Of(lasting(e.Duration))}})
	}
	var pages page.Paragraph
	if args.After != "" {
		pages = append(pages, page.Link("← First page", b.hereWith("after", "")), page.Text(" "))
	}
	if len(results) > pageRows {
		pages = append(pages, page.Link("Next tests →", b.hereWith("after", strconv.FormatInt(int64(results[pageRows-1].ID), 36))))
	}
	return p.Add(page.Heading("Tests"), b.filter(page.Field{Name: "q", Label: "Name or file", Type: "search"}, statusField("failed", "passed", "skipped")), table, pages), err
}

func ifAny(n int, format string) page.Span {
	if n == 0 {
		return page.Span{}
	}
	return page.Text(format, n)
}

// A cause is a cluster with its failures counted by class. One with no id is the passes on a retry.
type cause struct {
	history.Cluster
	classes map[string]int
	count   int
}

// causesOf puts first what has new failures, and then the largest.
func (b *board) causesOf(run *history.Run) ([]*cause, error) {
	if run.Green && run.Flaky == 0 {
		return nil, nil
	}
	shares, err := b.past.Shares(b.ctx, run.Seq)
	clusters, failed := b.past.Clusters(b.ctx, run.Seq)
	byID := map[string]*cause{}
	for _, s := range shares {
		if byID[s.Cluster] == nil {
			byID[s.Cluster] = &cause{classes: map[string]int{}}
		}
		byID[s.Cluster].count += s.Count
		byID[s.Cluster].classes[s.Class] += s.Count
	}
	for _, c := range clusters {
		if byID[c.ID] != nil {
			byID[c.ID].Cluster = c
		}
	}
	news := func(c *cause) int { return min(1, len(c.ID)) * (1 + min(1, c.classes["new"]+c.classes["unknown"])) }
	return slices.SortedFunc(maps.Values(byID), func(x, y *cause) int { return cmp.Or(news(y)-news(x), y.count-x.count, cmp.Compare(x.ID, y.ID)) }), cmp.Or(err, failed)
}

func (b *board) causes(run *history.Run, at paging) ([]page.Block, error) {
	causes, err := b.causesOf(run)
	if len(causes) == 0 {
		return nil, err
	}
	blocks := []page.Block{page.Heading("Failures, by cause")}
	for i, c := range cut(causes, at, shownCauses) {
		card, err := b.causeCard(run, c, paging{}, shownMembers, i == 0)
		if err != nil {
			return nil, err
		} else if c.count > shownMembers {
			card.Blocks = append(card.Blocks, page.Paragraph{page.Link(fmt.Sprintf("All %d tests", c.count), b.runPath(run.ID)+"/failures?"+url.Values{"cause": {c.ID}}.Encode())})
		}
		blocks = append(blocks, card)
	}
	return append(blocks, b.pager(at, shownCauses, len(causes))), err
}

func (b *board) causeCard(run *history.Run, c *cause, at paging, size int, isOpen bool) (page.Card, error) {
	members, err := b.past.Members(b.ctx, run.Seq, c.ID, size, at.Offset)
	if len(members) == 0 {
		return page.Card{Title: page.Line{page.Text("No more tests")}}, err
	}
	// A parent of subtests has no words of its own.
	typical := members[max(0, slices.IndexFunc(members, func(e history.Entry) bool { return e.Message != "" }))]
	card := page.Card{Title: page.Line{page.Plain.Of(cmp.Or(headline(typical.Message), c.Pattern, typical.Kind, triage.NoMessage))}}
	if c.ID == "" {
		card.Title = page.Line{outcome(report.Passed, 1)}
	}
	var about page.Paragraph
	for _, class := range slices.Sorted(maps.Keys(c.classes)) {
		word := verdict(class)
		about = append(about, word.Style.Of(fmt.Sprint(c.classes[class], " ", word.Text)), page.Faint.Of(" · "))
	}
	if file, _, _ := strings.Cut(c.Location, ":"); file != "" {
		about = append(about, page.Text("at "), b.fileSpan(file, c.Location), page.Faint.Of(" · "))
	}
	if c.Runs > 1 {
		about = append(about, page.Text("in %s since %s", op.Plural(c.Runs, "run"), day(c.First).Text), page.Span{})
	}
	card.Blocks = append(card.Blocks, about[:len(about)-1])
	for _, s := range c.Suspects {
		card.Blocks = append(card.Blocks, page.Paragraph{page.Strong.Of("Suspect: "), b.fileSpan(s.File, suspectName(s)), page.Faint.Of(" " + s.Reason)})
	}
	table := &page.Table{Name: "Tests of the cause " + cmp.Or(c.ID, "retries"), Head: []string{"Test", "Error", "Verdict"}}
	for i := range members {
		table.Rows = append(table.Rows, []page.Line{b.testCell(&members[i].Test), {page.Plain.Of(headline(members[i].Message))}, {verdict(members[i].Class)}})
	}
	card.Blocks = append(card.Blocks, table)
	return card.With(trace(&typical, isOpen)...), err
}

// trace shows all that is stored of a failure, if that is more than a line.
func trace(e *history.Entry, isOpen bool) []page.Block {
	text := e.Detail
	if !strings.Contains(text, e.Message) {
		text = strings.TrimSpace(e.Message + "\n\n" + text)
	}
	if text == headline(e.Message) {
		return nil
	}
	return []page.Block{page.Fold{Summary: "Output of " + nameOf(&e.Test), Text: text, IsOpen: isOpen}}
}

func (b *board) causePage() (*page.Page, error) {
	var at paging
	run, p, err := b.run("One cause in the run of")
	if err = cmp.Or(err, b.bind(&at)); err != nil {
		return nil, err
	}
	causes, err := b.causesOf(run)
	found := slices.IndexFunc(causes, func(c *cause) bool { return c.ID == b.query("cause") })
	if found < 0 {
		return nil, cmp.Or[error](err, refusal.Missing.Errorf("the run has no such cause; its page lists them"))
	}
	card, err := b.causeCard(run, causes[found], at, pageRows, true)
	return p.Add(card, b.pager(at, pageRows, causes[found].count)), err
}
