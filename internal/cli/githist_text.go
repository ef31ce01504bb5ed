package cli

import (
	"strings"

	"winnow/internal/op"
)

// gitResult prints the answers from git's history.
func (p page) gitResult(result any) {
	const noCommit = "No commit has changed the file."
	switch r := result.(type) {
	case op.List[op.Churn]:
		for _, row := range r.Items {
			p.churn(row)
		}
	case op.List[op.Owner]:
		gitTable(p, r, ">Share|>Lines|Author", "The file has no committed lines.", func(row op.Owner) []cell {
			return []cell{plain.of("%.1f%%", row.Percentage), plain.of("%d", row.LineCount), person(row.Author, row.AuthorEmail)}
		})
	case op.List[op.Reviewer]:
		gitTable(p, r, ">Share|>Commits|Last|Author", noCommit, func(row op.Reviewer) []cell {
			return []cell{plain.of("%.1f%%", row.Percentage), plain.of("%d", row.RecentCommits), plain.of("%s", day(row.LastCommitDate)), person(row.Author, row.AuthorEmail)}
		})
	case op.List[op.FileCommit]:
		gitTable(p, r, "Commit|Date|>Lines|Author|~Subject", noCommit, func(row op.FileCommit) []cell {
			return []cell{
				yellow.of("%.8s", row.Hash), plain.of("%s", day(row.Date)), plain.of("+%d -%d", row.Insertions, row.Deletions),
				plain.of("%s", row.Author), plain.of("%s", row.Message),
			}
		})
	case *op.Coupling:
		p.coupling(r)
	}
}

func day(date string) string {
	day, _, _ := strings.Cut(date, "T")
	return day
}

func person(name, email string) cell {
	return append(plain.of("%s ", name), faint.of("<%s>", email)...)
}

func gitTable[Row any](p page, list op.List[Row], header, empty string, cells func(Row) []cell) {
	if len(list.Items) == 0 {
		p.line("%s", empty)
		return
	}
	rows := make([][]cell, len(list.Items))
	for i, row := range list.Items {
		rows[i] = cells(row)
	}
	p.table(header, rows)
	if list.Truncated {
		p.line("… and %d more, beyond --limit", list.Total-len(rows))
	}
}

func (p page) churn(row op.Churn) {
	what := inOneLine(row.FilePath)
	if row.UnitName != "" {
		what = inOneLine(row.UnitName) + " in " + what
	}
	if row.LastChanged == nil {
		p.line("No commit has changed %s.", what)
		return
	}
	p.line("%s: %s by %s, +%d -%d lines, last on %s. Churn score %.2f.", what, op.Plural(row.CommitCount, "commit"),
		op.Plural(row.DistinctAuthors, "author"), row.TotalInsertions, row.TotalDeletions, day(*row.LastChanged), row.ChurnScore)
}

func (p page) coupling(r *op.Coupling) {
	p.line("%s changes together with %s, in %s or more, and shares imports with %s.",
		inOneLine(r.FilePath), op.Plural(r.CoChangeBreadth, "file"), op.Plural(r.MinCount, "commit"), op.Plural(r.ImportBreadth, "file"))
	var rows [][]cell
	for _, pair := range r.CoChangePartners {
		other := pair.FileA
		if other == r.FilePath {
			other = pair.FileB
		}
		rows = append(rows, []cell{plain.of("%d", pair.CoCommitCount), plain.of("%s", day(pair.LastCoCommit)), plain.of("%s", other)})
	}
	if len(rows) > 0 {
		p.line("")
		p.table(">Commits|Last|File", rows)
	}
	if len(r.ImportPartners) > 0 {
		p.line("\nImports, or is imported by:")
	}
	for _, partner := range r.ImportPartners {
		p.cells(plain.of("  %s", partner.File))
	}
	if r.Truncated {
		p.line("… and more, beyond --limit")
	} else if outside := r.CoChangeBreadth + r.ImportBreadth - len(rows) - len(r.ImportPartners); outside > 0 {
		p.line("\nNot listed: %s outside the project.", op.Plural(outside, "partner"))
	}
}
