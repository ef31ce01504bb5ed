package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"winnow/internal/analytics"
	"winnow/internal/history"
	"winnow/internal/op"
	"winnow/internal/report"
	"winnow/internal/team"
	"winnow/internal/web/page"
)

// A board is a visit to the history of one project.
type board struct {
	*visit
	project *analytics.Project
	past    *history.Reader
	// base starts the path of each of its pages, and branch is its default one, or empty.
	base, branch string
	// hosted is nil unless it is a hub's.
	hosted *team.Project
}

func boardScreens(base string) []screen {
	screens := []screen{
		{cmp.Or(base, "/{$}"), readers, onBoard((*board).overviewPage), nil},
		{base + "/runs", readers, onBoard((*board).runsPage), nil},
		{base + "/runs/{run}", readers, onBoard((*board).runPage), nil},
		{base + "/runs/{run}/failures", readers, onBoard((*board).causePage), nil},
		{base + "/runs/{run}/output", readers, onBoard((*board).outputPage), nil},
		{base + "/runs/{run}/compare", readers, onBoard((*board).comparePage), nil},
		{base + "/tests/{test}", readers, onBoard((*board).testPage), nil},
		{base + "/slowest", readers, onBoard((*board).slowestPage), nil},
		{base + "/coverage", readers, onBoard((*board).coveragePage), nil},
		{base + "/search", readers, onBoard((*board).searchPage), nil},
		{base + "/flaky", readers, onBoard((*board).flakyPage), nil},
	}
	// The quarantine is a file of the repository.
	if base == "" {
		screens[len(screens)-1].act = (*visit).actOnQuarantine
	}
	return screens
}

func onBoard(show func(*board) (*page.Page, error)) func(*visit) (*page.Page, error) {
	return func(v *visit) (_ *page.Page, err error) {
		b := &board{visit: v}
		if v.Hub == nil {
			b.project, b.branch, err = v.env.History(v.ctx)
		} else if b.hosted, err = v.hostedProject(team.Read); err == nil {
			b.project, b.branch, b.base = v.Project(b.hosted), b.hosted.Branch, "/projects/"+b.hosted.ID
		}
		if err != nil {
			return nil, err
		}
		b.past = b.project.History
		return show(b)
	}
}

// page starts one under a tab, which is named by its path.
func (b *board) page(tab, title string) *page.Page {
	p, tabs := &page.Page{Title: title}, []string{"", "Overview", "/runs", "Runs", "/flaky", "Flaky", "/slowest", "Slowest", "/coverage", "Coverage", "/search", "Search"}
	if b.hosted == nil {
		tabs = append(tabs, "/change", "This change", "/risk", "Risk", "/audit", "Audit")
	} else if p.Trail = (page.Line{page.Link(b.hosted.Organization.Name, "/")}); b.hosted.Organization.Role == team.AdminRole {
		tabs = append(tabs, "/settings", "Settings")
	}
	for i := 0; i < len(tabs); i += 2 {
		link := page.Link(tabs[i+1], cmp.Or(b.base+tabs[i], "/"))
		if tabs[i] == tab {
			link.Style = page.Current
		}
		p.Tabs = append(p.Tabs, link)
	}
	p.Trail = append(p.Trail, page.Strong.Of(b.project.Name))
	return p
}

// runPath escapes dots, so that no id can pass for a suffix or a folder.
func (b *board) runPath(id string) string {
	return b.base + "/runs/" + strings.ReplaceAll(url.PathEscape(id), ".", "%2E")
}

func (b *board) testPath(id history.TestID) string {
	return b.base + "/tests/" + strconv.FormatInt(int64(id), 36)
}

func testID(text string) history.TestID {
	id, _ := strconv.ParseInt(text, 36, 64)
	return history.TestID(id)
}

// testCell names a test, with its file below.
func (b *board) testCell(t *history.Test) page.Line {
	if t.Name == "" {
		return page.Line{page.Text("Outside any test"), page.Below.Of(t.String())}
	}
	return page.Line{page.Link(nameOf(t), b.testPath(t.ID)), page.Below.Of(t.File)}
}

func nameOf(t *history.Test) string { return strings.TrimPrefix(t.String(), t.File+"::") }

// fileSpan leads to a file's page, where there is one.
func (b *board) fileSpan(file, text string) page.Span {
	span := page.Code.Of(text)
	if b.hosted == nil && file != "" {
		span.Href = "/file?" + url.Values{"path": {file}}.Encode()
	}
	return span
}

func (b *board) runCell(id, branch, commit string, started string) page.Line {
	return page.Line{{Text: started, Href: b.runPath(id), Style: page.Whole}, page.Below.Of(strings.TrimSpace(branch + " " + shortCommit(commit)))}
}

func runOutcome(run *history.Run) page.Span {
	if run.Green {
		return outcome(report.Passed, 0)
	}
	return outcome(report.Failed, 0)
}

// extent says how a run differs from one of all tests on a commit.
func extent(run *history.Run) string {
	var words []string
	for word, applies := range map[string]bool{
		"some tests": run.Partial, "uncommitted edits": run.Dirty && run.Tree != 0, "perhaps with edits": run.Dirty && run.Tree == 0, "an outage": run.Outage,
		"an error outside any test": !run.Green && run.Failed == 0,
	} {
		if applies {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return strings.Join(words, ", ")
}

func (b *board) runTable(runs []history.Run) *page.Table {
	table := &page.Table{Name: "Runs", Head: []string{"Run (UTC)", "Result", ">Passed", ">Failed", ">Skipped", ">Duration"}, Empty: prose("No run fits. `winnow test` records one.")}
	for i := range runs {
		run := &runs[i]
		table.Rows = append(table.Rows, []page.Line{
			b.runCell(run.ID, run.Branch, run.Commit, moment(run.Started)), {runOutcome(run), page.Below.Of(extent(run))},
			{counted(run.Passed)}, {alarming(run.Failed, page.Bad)}, {counted(run.Skipped)}, {page.Plain.Of(lasting(run.Duration))},
		})
	}
	return table
}

// pageRows is the length of a page of a list.
const pageRows = 50

// paging is in the address of a list that has pages.
type paging struct {
	Offset int `json:"offset" range:"0..1000000000"`
}

func (v *visit) pager(at paging, size, total int) page.Block {
	if total <= size && at.Offset == 0 {
		return page.Row{}
	}
	if at.Offset >= total {
		return page.Paragraph{page.Faint.Of("The list ends before this page. "), page.Link("First page", v.hereWith("offset", ""))}
	}
	line := page.Paragraph{page.Faint.Of(fmt.Sprintf("%d to %d of %s. ", at.Offset+1, min(at.Offset+size, total), counted(total).Text))}
	if at.Offset > 0 {
		line = append(line, page.Link("← Previous", v.hereWith("offset", strconv.Itoa(max(0, at.Offset-size)))), page.Text(" "))
	}
	if at.Offset+size < total {
		line = append(line, page.Link("Next →", v.hereWith("offset", strconv.Itoa(at.Offset+size))))
	}
	return line
}

func cut[T any](rows []T, at paging, size int) []T {
	rows = rows[min(at.Offset, len(rows)):]
	return rows[:min(size, len(rows))]
}

// filter is a form whose fields show what the address has.
func (v *visit) filter(fields ...page.Field) page.Form {
	for i := range fields {
		fields[i].Value, fields[i].IsOptional = cmp.Or(v.query(fields[i].Name), fields[i].Value), true
	}
	return page.Form{IsQuery: true, Fields: fields, Buttons: submit("", "Show")}
}

var branchField = page.Field{Name: "branch", Label: "Branch"}

func daysField(days int) page.Field {
	field := page.Field{Name: "days", Label: "Period", Value: strconv.Itoa(days)}
	for _, n := range slices.Compact(slices.Sorted(slices.Values([]int{1, 7, 30, 90, 365, days}))) {
		field.Options = append(field.Options, page.Option{Value: strconv.Itoa(n), Label: op.Plural(n, "day")})
	}
	return field
}

func statusField(statuses ...string) page.Field {
	return page.Field{Name: "status", Label: "Result", Options: append([]page.Option{{Label: "any"}}, options(statuses...)...)}
}
