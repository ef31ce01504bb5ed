package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"winnow/internal/op"
	"winnow/internal/selection"
)

// How much of a long list is shown.
const (
	shownFiles = 20
	shownNames = 5
)

func (p page) result(result any) {
	switch r := result.(type) {
	case *op.Affected:
		if r.Why != nil {
			p.explanations(r.Why)
		} else {
			p.affected(r)
		}
	case *op.AuditReport:
		p.audit(r)
	case *op.Import:
		p.imported(r)
	case *op.Analysis:
		p.line("Indexed %s%s in %.2f s: %s, and %s in %s.", filesOf(r.CodeFilesScanned, r.Shard), andCommits(r.CommitsParsed), r.Seconds,
			op.Plural(r.CodeUnitsFound, "symbol"), op.Plural(r.TestUnitsFound, "test"), op.Plural(r.TestFilesFound, "file"))
		p.unparsed(r.Unparsed)
		p.warnings(r.ExtractorWarnings)
		p.line("%s", r.Hint)
	case *op.Update:
		if r.EdgeRebuildSkipped && r.NewCommits == 0 {
			p.line("The index is up to date.")
		} else {
			p.line("Updated the index for %s%s in %.2f s.", filesOf(r.FilesUpdated, r.Shard), andCommits(r.NewCommits), r.Seconds)
		}
		p.warnings(r.ExtractorWarnings)
	case *op.Execution:
		p.execution(r)
	case *op.Functions:
		p.functions(r)
	case *op.Stats:
		p.stats(r)
	case op.List[op.Impact]:
		list(p, r, func(row op.Impact) (op.TestRef, float64) { return row.TestRef, row.Score })
	case op.Suggestions:
		for _, file := range slices.Sorted(maps.Keys(r.ByFile)) {
			if !r.Single {
				p.line("%s:", file)
			}
			list(p, r.ByFile[file], func(row op.Suggestion) (op.TestRef, float64) { return row.TestRef, row.Relevance })
		}
	default:
		p.issueResult(result)
		p.queryResult(result)
		p.setupResult(result)
		p.jobResult(result)
		p.lockResult(result)
		p.projectResult(result)
		p.riskResult(result)
		p.gitResult(result)
		p.migrateResult(result)
		p.mapResult(result)
		p.notesResult(result)
		p.briefingResult(result)
		p.teamResult(result)
	}
}

func andCommits(count int) string {
	if count == 0 {
		return ""
	}
	return " and " + op.Plural(count, "commit")
}

func filesOf(count int, shard string) string {
	if shard == "" {
		return op.Plural(count, "file")
	}
	return op.Plural(count, "file") + " of the shard " + shard
}

func (p page) affected(r *op.Affected) {
	p.line("%s", r.Headline())
	// The hint for a missing base is also the reason of its widening.
	if r.Hint != "" && !slices.ContainsFunc(r.Widened, func(w selection.Widening) bool { return w.Reason == r.Hint }) {
		p.line("%s", r.Hint)
	}
	if f := r.Signals.Footprints; f != nil && f.Spared > 0 {
		p.line("Footprints leave out %d more that could reach the change.", f.Spared)
	}
	for _, why := range r.Signals.InvalidFootprints() {
		p.line("Footprints do not apply: %s.", why)
	}
	if len(r.Changed) > 0 {
		p.line("\nChanged:")
		some(p, r.Changed, shownFiles/2, "  ", "file", func(file op.ChangedFile) {
			names := op.SymbolWords(strings.Join(file.Symbols[:min(len(file.Symbols), shownNames)], ", "))
			if len(file.Symbols) > shownNames {
				names += fmt.Sprintf(" and %d more", len(file.Symbols)-shownNames)
			}
			p.line("  %s", strings.TrimSpace(file.File+"  "+names))
		})
	}
	if len(r.Widened) > 0 {
		p.line("\nWidened:")
		some(p, r.Widened, shownFiles/2, "  ", "file", func(w selection.Widening) { p.line("  %s", w) })
	}
	if len(r.Affected) > 0 && !r.RunAll {
		p.line("\nTests, likeliest to fail first:")
		some(p, r.Affected, cmp.Or(p.limit, shownFiles), "  ", "file", func(file op.AffectedFile) {
			p.line("  %s  (%s)", file.TestFile, file.Reason)
			some(p, file.Tests, shownNames, "    ", "test", func(name string) { p.line("    %s", name) })
		})
		if r.Truncated {
			p.line("  … and more, beyond --limit")
		}
	}
	switch {
	case r.RunCommand == nil:
	case len(*r.RunCommand) <= 160:
		p.line("\nRun them with `winnow test --affected`, or:\n  %s", *r.RunCommand)
	default:
		p.line("\nRun them with `winnow test --affected`. --print-cmd prints the command, and --json every test.")
	}
}

func (p page) explanations(all []op.Explanation) {
	some(p, all, cmp.Or(p.limit, shownFiles), "", "test", func(why op.Explanation) {
		name := strings.TrimSuffix(why.TestFile+"::"+why.Test, "::")
		switch {
		case !why.Selected:
			p.line("%s is skipped: %s.", name, why.Reason)
			return
		case len(why.Chain) < 2:
			p.line("%s is selected: %s.", name, why.Reason)
			return
		}
		p.line("%s is selected:", name)
		for i, step := range why.Chain {
			arrow, place := "→", step.File
			if i == 0 {
				arrow = " "
			}
			if step.Line > 0 {
				place += fmt.Sprintf(":%d", step.Line)
			}
			p.line("  %s %s", arrow, strings.TrimSpace(step.Name+"  "+place))
		}
	})
}

func (p page) unparsed(files []string) {
	if len(files) > 0 {
		p.line("%s could not be parsed, and will count as a whole:", op.Plural(len(files), "file"))
		some(p, files, cmp.Or(p.limit, shownNames), "  ", "file", func(file string) { p.line("  %s", file) })
	}
}

func (p page) warnings(all []string) {
	for _, warning := range all {
		p.line("Warning: %s.", warning)
	}
}

func (p page) stats(r *op.Stats) {
	var languages []string
	for _, name := range slices.Sorted(maps.Keys(r.Languages)) {
		languages = append(languages, fmt.Sprintf("%s %d", name, r.Languages[name]))
	}
	p.line("Files         %d  %s", r.FileHashes, "("+cmp.Or(strings.Join(languages, ", "), "none")+")")
	p.line("Symbols       %d", r.CodeUnits)
	p.line("Tests         %d  (in %s)", r.TestUnits, op.Plural(r.TestFiles, "file"))
	p.line("Test edges    %d", r.TestEdges)
	p.line("Import edges  %d", r.ImportEdges)
	p.line("Results       %d  (%d failed)", r.TestResults, r.Failed)
	if r.Commits > 0 {
		p.line("Commits       %d", r.Commits)
	}
	if r.CrossShardTestEdges != nil {
		p.line("Shards        %d  (crossed by %s)", len(r.Shards), op.Plural(*r.CrossShardTestEdges, "test edge"))
		some(p, r.Shards, cmp.Or(p.limit, shownFiles), "  ", "shard", func(s op.ShardStats) {
			p.line("  %s: %s, %s, %s", s.Name, op.Plural(s.FileHashes, "file"), op.Plural(s.CodeUnits, "symbol"), op.Plural(s.TestUnits, "test"))
		})
	}
	p.unparsed(r.Unparsed)
}

func list[Row any](p page, rows op.List[Row], read func(Row) (op.TestRef, float64)) {
	for _, row := range rows.Items {
		test, score := read(row)
		p.line("%.2f  %s  (%s)", score, test.TestID, test.Reason)
	}
	if rows.Hint != "" {
		p.line("%s", rows.Hint)
	} else if len(rows.Items) == 0 {
		p.line("No test is affected.")
	}
}
