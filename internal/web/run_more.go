package web

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"winnow/internal/analytics"
	"winnow/internal/history"
	"winnow/internal/refusal"
	"winnow/internal/report"
	"winnow/internal/runfiles"
	"winnow/internal/web/page"
)

// This file has a run's output and files, and its comparison with another.

// logLines is the length of a page of a log.
const logLines = 500

func (b *board) outputPage() (*page.Page, error) {
	var args struct {
		File  string `json:"file"`
		Text  string `json:"q"`
		After int64  `json:"after" range:"0.."`
	}
	run, p, err := b.run("Output of the run of")
	if err = cmp.Or(err, b.bind(&args)); err != nil {
		return nil, err
	}
	files, err := b.project.Files.List(b.ctx, run.ID, b.project.Now)
	p.Add(page.Heading("Files"), b.fileTable(run.ID, files))
	at := slices.IndexFunc(files, func(f runfiles.File) bool { return f.IsLog && (args.File == "" || f.Name == args.File) })
	if at < 0 && args.File != "" && err == nil {
		return nil, refusal.Missing.Errorf("the run has no log %.100q; leave out file, and the page lists them", args.File)
	} else if at < 0 {
		return p, err
	}
	lines, next, err := files[at].Lines(args.After, args.Text, logLines)
	var log strings.Builder
	for _, line := range lines {
		log.WriteString(report.Clean(line.Text) + "\n")
	}
	p.Add(page.Heading(files[at].Name), b.filter(page.Field{Name: "file", Type: "hidden"}, page.Field{Name: "q", Label: "Only lines with", Type: "search"}), page.Pre(cmp.Or(log.String(), "No line fits.")))
	if next != nil {
		p.Add(page.Paragraph{page.Link("Next lines →", b.hereWith("after", strconv.FormatInt(*next, 10)))})
	}
	return p, err
}

// shownFiles keeps the assets of an HTML report from filling a page. Those nearest the top come first.
const shownFiles = 300

func (b *board) fileTable(runID string, files []runfiles.File) *page.Table {
	table := &page.Table{Name: "Files", Head: []string{"File", ">Bytes"}, Empty: prose("This run has no files. " + b.project.Files.Policy())}
	files = slices.SortedStableFunc(slices.Values(files), func(x, y runfiles.File) int { return strings.Count(x.Name, "/") - strings.Count(y.Name, "/") })
	for _, file := range cut(files, paging{}, shownFiles) {
		if b.hosted == nil {
			file.URL = "/files/" + url.PathEscape(runID) + "/" + url.PathEscape(file.Name)
		}
		table.Row(page.Link(file.Name, file.URL), counted(int(file.Size)))
	}
	if more := len(files) - shownFiles; more > 0 {
		table.Row(page.Faint.Of(fmt.Sprintf("and %d more, which get_report lists", more)), page.Span{})
	}
	return table
}

// serveKept serves a file of a local run. A report is never run as a page.
func (b *board) serveKept() (*page.Page, error) {
	files, err := b.project.Files.List(b.ctx, b.r.PathValue("run"), b.project.Now)
	at := slices.IndexFunc(files, func(f runfiles.File) bool { return f.Name == b.r.PathValue("name") })
	if at < 0 {
		return nil, cmp.Or[error](err, refusal.Missing.Errorf("this file is no longer kept"))
	}
	content, err := files[at].Open(0)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	b.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	b.w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
	_, _ = io.Copy(b.w, content)
	return nil, nil
}

func (b *board) comparePage() (*page.Page, error) {
	run, p, err := b.run("Comparison of the run of")
	if err != nil {
		return nil, err
	}
	others, err := b.past.Runs(b.ctx, history.RunFilter{WithTests: true, Until: run.Started, Limit: pageRows})
	others = slices.DeleteFunc(others, func(other history.Run) bool { return other.Seq == run.Seq })
	if id := b.query("with"); id != "" && err == nil {
		var named *history.Run
		if named, err = analytics.FindRun(b.ctx, b.past, id); named != nil {
			others = slices.Insert(slices.DeleteFunc(others, func(other history.Run) bool { return other.Seq == named.Seq }), 0, *named)
		}
	} else if at := slices.IndexFunc(others, func(other history.Run) bool { return other.Branch == b.branch && !other.Partial }); at > 0 {
		others = slices.Concat(others[at:at+1], others[:at], others[at+1:])
	}
	if err != nil || len(others) == 0 {
		return p.Add(&page.Table{Empty: prose("There is no earlier run to compare with. `winnow test` records another.")}), err
	}
	other, choice := &others[0], page.Field{Name: "with", Label: "With the run of"}
	for _, o := range others {
		choice.Options = append(choice.Options, page.Option{Value: o.ID, Label: fmt.Sprintf("%s %.30s %s, %d failed", moment(o.Started), o.Branch, shortCommit(o.Commit), o.Failed)})
	}
	d, err := analytics.Differ(b.ctx, b.past, other, run, 2*pageRows)
	was := func(text string) page.Span { return page.Link("was "+text, b.runPath(other.ID)) }
	there := page.Paragraph{page.Text("The other run: "), runOutcome(other), page.Text(" on %s UTC, %s %s %s", moment(other.Started), other.Branch, shortCommit(other.Commit), extent(other))}
	if !run.Green && run.Failed == 0 {
		p.Add(notice(page.Bad, "This run failed outside any test, so tests that it did not reach are not compared."))
	}
	p.Add(b.filter(choice), there, page.Stats{
		{Label: "Failed", Value: alarming(run.Failed, page.Bad), Note: was(counted(other.Failed).Text)}, {Label: "Tests", Value: counted(run.Total), Note: was(counted(other.Total).Text)},
		{Label: "Pass rate", Value: page.Plain.Of(passRate(run.Passed, run.Failed)), Note: was(passRate(other.Passed, other.Failed))},
		{Label: "Duration", Value: page.Plain.Of(lasting(run.Duration)), Note: was(lasting(other.Duration))},
	})
	for i, steps := range []analytics.Steps{d.Broken, d.Fixed, d.Failing, d.Slower} {
		name := [...]string{"Failing only here", "Fixed here", "Failing in both", "Slower here"}[i]
		p.Add(page.Heading(fmt.Sprintf("%s: %d", name, steps.Total)), b.stepTable(name, steps))
	}
	return p, err
}

func (b *board) stepTable(name string, steps analytics.Steps) *page.Table {
	table := &page.Table{Name: name, Head: []string{"Test", "There", "Here"}}
	side := func(r *history.Result) page.Line {
		if r == nil {
			return page.Line{page.Faint.Of("not run")}
		}
		return page.Line{outcome(r.Status, 0), page.Below.Of(lasting(r.Duration))}
	}
	for _, step := range steps.Tests {
		table.Rows = append(table.Rows, []page.Line{b.testCell(&step.Test), side(step.Before), side(step.After)})
	}
	if more := steps.Total - len(steps.Tests); more > 0 {
		table.Row(page.Faint.Of(fmt.Sprintf("and %d more", more)), page.Span{}, page.Span{})
	}
	return table
}
