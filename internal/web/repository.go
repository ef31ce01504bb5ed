package web

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"winnow/internal/op"
	"winnow/internal/web/page"
)

// This file has the pages about the code, which only the machine that has it can show.

// graphRows is the most test files that are drawn.
const graphRows = 20

func (b *board) changePage() (*page.Page, error) {
	var at paging
	if err := b.bind(&at); err != nil {
		return nil, err
	}
	p := b.page("/change", "This change").Add(b.filter(page.Field{Name: "ref", Label: "Against another base"}))
	a, err := ask[op.AffectedArgs, *op.Affected](b.visit, "affected", func(args *op.AffectedArgs) { args.Ref = b.query("ref") })
	if err != nil {
		return explained(p, err)
	} else if len(a.Changed)+a.Selected == 0 && !a.RunAll {
		return p.Add(&page.Table{Empty: prose("Nothing has changed. Edit some code, and this page shows what `winnow affected` selects.")}), nil
	}
	if p.Add(page.Paragraph{page.Strong.Of(a.Headline()), page.Text(" Run them with "), page.Code.Of("winnow test --affected"), page.Text(".")}); a.Hint != "" {
		p.Add(page.Notice{Style: page.Warn, Line: page.Line(prose(a.Hint))})
	}
	changed := &page.Table{Name: "Changed files", Head: []string{"File", "Symbols"}}
	for _, file := range cut(a.Changed, paging{}, 4*pageRows) {
		changed.Row(b.fileSpan(file.File, file.File), page.Plain.Of(op.Shorten(op.SymbolWords(strings.Join(file.Symbols, ", ")), 400)))
	}
	if p.Add(page.Heading(fmt.Sprint("Changed files: ", len(a.Changed))), changed); len(a.Widened) > 0 {
		widened := &page.Table{Name: "Widenings", Head: []string{"File", "Selects", "Because"}}
		for _, w := range cut(a.Widened, paging{}, pageRows) {
			widened.Row(page.Code.Of(w.File), page.Plain.Of(w.Scope), page.Plain.Of(w.Reason))
		}
		p.Add(page.Heading("Where the selection widens"), widened)
	}
	tests := &page.Table{Name: "Selected tests", Head: []string{"Test file", "Tests", "Why"}, Empty: page.Paragraph{page.Text("No test can reach this change.")}}
	graph := page.Graph{Name: "How tests reach the change", Heads: [3]string{"Changed", "Used by", "Selected tests"}}
	for _, row := range cut(a.Affected, at, graphRows) {
		tests.Row(b.fileSpan(row.TestFile, row.TestFile), page.Plain.Of(cmp.Or(op.SomeIDs(row.Tests), "all")), page.Plain.Of(row.Reason))
		steps, way := strings.Split(row.Reason, " → "), [3]page.Span{b.fileSpan(row.SourceFile, cmp.Or(row.SourceFile, "(no file)")), {}, b.fileSpan(row.TestFile, row.TestFile)}
		if last := len(steps) - 1; last > 0 {
			if way[0].Text = steps[last]; last > 1 {
				way[1].Text = steps[last-1]
			}
		}
		graph.Paths = append(graph.Paths, way)
	}
	if p.Add(page.Heading("Tests, likeliest to fail first")); len(graph.Paths) > 0 {
		p.Add(graph)
	}
	return p.Add(tests, b.pager(at, graphRows, len(a.Affected))), nil
}

// The files that are ranked, and of those the ones that are drawn.
const (
	riskRows  = 200
	riskTiles = 40
)

func (b *board) riskPage() (*page.Page, error) {
	var at paging
	if err := b.bind(&at); err != nil {
		return nil, err
	}
	p := b.page("/risk", "Risk").Add(b.filter(page.Field{Name: "directory", Label: "Folder"}))
	risks, err := b.risks()
	if err != nil {
		return explained(p, err)
	}
	drawn := page.Treemap{Name: "The riskiest files"}
	for _, row := range cut(risks.Files, paging{}, riskTiles) {
		level := min(3, int(row.RiskScore*5))
		note := fmt.Sprintf("%.2f %s", row.RiskScore, [...]string{"low", "some", "high", "highest"}[level])
		drawn.Tiles = append(drawn.Tiles, page.Tile{
			Label: path.Base(row.FilePath), Note: note, Title: row.FilePath + ": " + note, Href: b.fileSpan(row.FilePath, "").Href, Size: row.RiskScore * row.RiskScore, Level: level,
		})
	}
	table := &page.Table{
		Name: "Files by risk", Head: []string{"File", ">Risk", ">Churn", ">Coupling", ">Untested", ">Thinly tested", ">One author", ">Unstable tests"},
		Empty: prose("No file of code is here. `winnow analyze` says what it reads."),
	}
	for _, row := range cut(risks.Files, at, pageRows) {
		cells, parts := []page.Span{b.fileSpan(row.FilePath, row.FilePath), page.Strong.Of(fmt.Sprintf("%.2f", row.RiskScore))}, row.Breakdown
		for _, part := range []float64{parts.Churn, parts.Coupling, parts.CoverageGap, parts.CoverageDepth, parts.AuthorConcentration, parts.TestInstability} {
			cells = append(cells, page.Text("%.2f", part))
		}
		table.Row(cells...)
	}
	if len(drawn.Tiles) > 0 {
		p.Add(drawn, page.Paragraph{page.Faint.Of("The riskier a change to a file is, the larger its area. "), page.Link("How risk is scored", "/docs/risk#the-score")})
	}
	return p.Add(table, b.pager(at, pageRows, len(risks.Files))), nil
}

// risks makes the index first, if there is none.
func (b *board) risks() (*op.RiskMap, error) {
	if _, err := ask[op.ShardArgs, any](b.visit, "update", nil); err != nil {
		return nil, err
	}
	return ask[op.RiskMapArgs, *op.RiskMap](b.visit, "risk_map", func(args *op.RiskMapArgs) {
		args.Directory, args.Limit, args.WorkingTree = b.query("directory"), riskRows, true
	})
}

func (b *board) auditPage() (*page.Page, error) {
	var args struct {
		Days int `json:"days" default:"90" range:"1..365"`
	}
	if err := b.bind(&args); err != nil {
		return nil, err
	}
	p := b.page("/audit", "Audit").Add(b.filter(daysField(args.Days)))
	audit, err := ask[op.AuditArgs, *op.AuditReport](b.visit, "audit", func(a *op.AuditArgs) { a.Days = args.Days })
	if err != nil {
		return explained(p, err)
	} else if audit.Runs+len(audit.Missed) == 0 {
		return p.Add(&page.Table{Empty: prose("No run of all tests has followed a change yet. Run `winnow test` as you work, and this page says what `--affected` would have missed and saved.")}), nil
	}
	missed := &page.Table{Name: "Misses", Head: []string{"Test", "Error", "Now selected by", "When"}, Empty: page.Paragraph{page.Text("It would have skipped no new failure.")}}
	if audit.NewFailures == 0 {
		missed.Empty = page.Paragraph{page.Text("There was no new failure, so this says nothing of its safety yet.")}
	}
	for _, miss := range cut(audit.Missed, paging{}, 4*pageRows) {
		missed.Rows = append(missed.Rows, []page.Line{
			{page.Plain.Of(miss.Test), page.Below.Of(miss.TestFile)}, {page.Plain.Of(headline(miss.Error))}, {page.Plain.Of(op.SomeIDs(miss.Edges))},
			{page.Text("%.10s", miss.At), page.Below.Of(shortCommit(miss.Commit))},
		})
	}
	return p.Add(prose(fmt.Sprintf("What `winnow test --affected` would have done in %s of all tests.", op.Plural(audit.Runs, "run"))), page.Stats{
		{Label: "Tests run", Value: page.Plain.Of(share(100 * audit.SelectedShare)), Note: page.Text("%s of %s", counted(audit.Selected).Text, counted(audit.Tests).Text)},
		{Label: "Time saved", Value: page.Plain.Of(share(100 * audit.SavedShare)), Note: page.Text("%s of %s", op.Duration(audit.SavedMillis), op.Duration(audit.TestMillis))},
		{Label: "New failures caught", Value: counted(audit.Caught), Note: page.Text("of %d", audit.NewFailures)},
		{Label: "Missed", Value: alarming(len(audit.Missed), page.Bad)},
	}, page.Heading("Misses"), missed), nil
}

func (b *board) filePage() (*page.Page, error) {
	file := b.query("path")
	p := b.page("/none", cmp.Or(file, "File"))
	brief, err := ask[op.PrepareEditArgs, *op.EditBrief](b.visit, "prepare_edit", func(args *op.PrepareEditArgs) { args.File = file })
	if err != nil {
		return explained(p, err)
	}
	stats := page.Stats{{Label: "Tests that reach it", Value: counted(brief.TestCount)}, {Label: "Imports", Value: counted(len(brief.Dependencies))}, {Label: "Imported by", Value: counted(len(brief.Dependents))}}
	if risk := brief.Risk; risk != nil {
		stats = append(stats, page.Stat{Label: "Risk", Value: page.Text("%.2f", risk.Score), Note: page.Text("rank %d of %d, mainly for %s", risk.Rank, risk.Of, strings.ReplaceAll(risk.Mainly, "_", " "))})
	}
	if p.Add(stats, page.Heading("Note")); brief.WikiFile == nil {
		p.Add(&page.Table{Empty: page.Paragraph{page.Text("It has no note. One would go in "), page.Code.Of(brief.File + ".wiki.md"), page.Text(".")}})
	} else {
		p.Add(page.Paragraph{page.Code.Of(*brief.WikiFile), page.Text(" is %s. %s", brief.Status, sentence(brief.Reason))}, page.Pre(brief.Wiki))
	}
	entries, err := ask[op.SearchJournalArgs, *op.JournalSearch](b.visit, "search_journal", func(args *op.SearchJournalArgs) { args.File = file })
	if err != nil {
		return explained(p, err)
	}
	journal := &page.Table{Name: "Journal", Head: []string{"Day", "Why it changed"}, Empty: prose("There is no entry. `winnow record-change FILE WHY` adds one.")}
	for _, entry := range slices.Backward(entries.Entries) {
		journal.Row(page.Text("%.10s", entry.Stamp), page.Plain.Of(entry.Reason))
	}
	if p.Add(page.Heading("Journal"), journal); brief.LastCommit != nil {
		p.Add(page.Paragraph{page.Text("Last commit: "), page.Code.Of(shortCommit(brief.LastCommit.Hash)), page.Text(" on %s, %s", brief.LastCommit.Date, brief.LastCommit.Message)})
	}
	return p.Add(b.neighbours(brief)...), nil
}

func (b *board) neighbours(brief *op.EditBrief) []page.Block {
	list := func(name string, files []string) page.Block {
		table := &page.Table{Name: name, Head: []string{name}, Empty: page.Paragraph{page.Text("%s: nothing.", name)}}
		for _, file := range files {
			table.Row(b.fileSpan(file, file))
		}
		return table
	}
	var imports []string
	for _, dependency := range brief.Dependencies {
		imports = append(imports, dependency.Path)
	}
	tests := &page.Table{Name: "Closest tests", Head: []string{"Test file", ">Tests", ">That use it directly"}, Empty: page.Paragraph{page.Text("No test reaches it.")}}
	for _, guard := range brief.Tests {
		tests.Row(b.fileSpan(guard.TestFile, guard.TestFile), counted(guard.Count), counted(guard.Direct))
	}
	return []page.Block{page.Heading("Closest tests"), tests, page.Heading("Dependencies"), page.Row{list("Imports", imports), list("Imported by", brief.Dependents)}}
}
