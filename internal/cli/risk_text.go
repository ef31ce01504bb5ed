package cli

import (
	"maps"
	"math"
	"slices"
	"strings"

	"winnow/internal/op"
)

// riskResult prints the answers about risk.
func (p page) riskResult(result any) {
	switch r := result.(type) {
	case *op.RiskMap:
		p.riskRows(r.Files)
		p.beyond(r.Total-len(r.Files), "file", "--limit")
		p.riskNotes(&r.Meta)
		p.hint(r.Hint)
	case op.List[op.TestGap]:
		p.gaps(r.Items, "Found no untested function.")
		p.beyond(r.Total-len(r.Items), "gap", "--limit")
		p.hint(r.Hint)
	case op.List[op.StaleTest]:
		p.staleTests(r.Items)
		p.beyond(r.Total-len(r.Items), "row", "--limit")
	case *op.Triage:
		if p.riskRows(r.TopRiskFiles); len(r.TopRiskFiles) > 0 {
			p.line("")
			p.gaps(r.TestGaps, "Found no untested function in these files.")
			p.beyond(r.Summary.TotalTestGaps-len(r.TestGaps), "gap", "--top-n")
		}
		p.line("")
		p.staleTests(r.StaleTests)
		p.beyond(r.Summary.TotalStaleTests-len(r.StaleTests), "row", "--top-n")
		p.hint(r.Hint)
	}
}

func (p page) beyond(count int, noun, flag string) {
	if count > 0 {
		p.line("… and %s, beyond %s", op.Plural(count, "more "+noun), flag)
	}
}

func (p page) hint(hint string) {
	if hint != "" {
		p.line("%s", hint)
	}
}

func (p page) riskRows(files []op.RiskRow) {
	if len(files) == 0 {
		p.line("Found no file of code to score.")
		return
	}
	rows := make([][]cell, len(files))
	for i, f := range files {
		b, tests := f.Breakdown, plain.of("%d", f.CoveringTests)
		if b.CoverageDepth == 0 {
			tests = plain.of("%d+", f.CoveringTests)
		}
		rows[i] = []cell{
			bold.of("%.2f", f.RiskScore), plain.of("%.2f", b.Churn), plain.of("%.2f", b.Coupling), plain.of("%.0f%%", 100*b.CoverageFraction), tests,
			plain.of("%.2f", b.AuthorConcentration), plain.of("%.2f", b.TestInstability), append(plain.of("%s", f.FilePath), riskRemarks(&f)...),
		}
	}
	p.table(">Risk|>Churn|>Coupling|>Tested|>Tests|>One author|>Unstable|File", rows)
}

func riskRemarks(f *op.RiskRow) (remarks cell) {
	if f.NewFileBoost > 0 {
		remarks = append(remarks, yellow.of("  (new)")...)
	}
	if f.DynamicEdgeCount > 0 {
		remarks = append(remarks, faint.of("  (%s)", op.Plural(f.DynamicEdgeCount, "dynamic edge"))...)
	}
	if trend := f.FlakinessTrend; trend != nil && math.Abs(*trend) >= 0.01 {
		remarks = append(remarks, yellow.of("  (failure rate %+.0f points)", 100**trend)...)
	}
	if f.LockedBy != "" {
		remarks = append(remarks, yellow.of("  (locked by %s)", f.LockedBy)...)
	}
	return remarks
}

func (p page) riskNotes(meta *op.RiskMeta) {
	var sources []string
	for _, source := range [][2]string{
		{"measured", "a coverage report"}, {"footprints", "footprints"}, {"mixed", "footprints and the graph"}, {"graph", "the graph"},
	} {
		if count := meta.CoverageSources[source[0]]; count > 0 {
			sources = append(sources, source[1]+" for "+op.Plural(count, "file"))
		}
	}
	if len(sources) > 0 {
		p.line("\nWhat is tested is known from %s.", strings.Join(sources, ", "))
	}
	if meta.Reweighted {
		p.line("These tell no files apart, so their weight goes to the rest:")
	} else if len(meta.UniformComponents) > 0 {
		p.line("These tell no files apart:")
	}
	for _, name := range slices.Sorted(maps.Keys(meta.UniformComponents)) {
		p.line("  %s: %s", name, meta.UniformComponents[name].Reason)
	}
	for _, cycle := range meta.Cycles {
		const shown = 3
		files := strings.Join(cycle.Files[:min(shown, len(cycle.Files))], ", ")
		if cycle.Length > shown {
			files += ", …"
		}
		p.line("%s import one another: %s", op.Plural(cycle.Length, "file"), files)
	}
	for _, warning := range meta.Warnings {
		p.line("Note: %s.", warning)
	}
}

func (p page) gaps(gaps []op.TestGap, empty string) {
	gitTable(p, op.List[op.TestGap]{Items: gaps}, ">Churn|>Commits|Untested|Where", empty, func(gap op.TestGap) []cell {
		return []cell{plain.of("%.2f", gap.ChurnScore), plain.of("%d", gap.CommitCount), plain.of("%s", gap.Name), plain.of("%s:%d", gap.FilePath, gap.LineStart)}
	})
}

func (p page) staleTests(stale []op.StaleTest) {
	gitTable(p, op.List[op.StaleTest]{Items: stale}, "Stale test|Uses what is gone", "Found no test that uses code which is gone.", func(row op.StaleTest) []cell {
		return []cell{plain.of("%s", row.TestID), plain.of("%s", row.MissingCodeID[:strings.LastIndexByte(row.MissingCodeID, ':')])}
	})
}
