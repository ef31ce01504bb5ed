package history

import (
	"context"

	"winnow/internal/report"
	"winnow/internal/sqldb"
)

const coverageColumns = "run, path, lines_covered, lines_total, branches_covered, branches_total, functions_covered, functions_total"

// AddCoverage stores a run's coverage.
func (tx *Tx) AddCoverage(ctx context.Context, run int64, files []report.FileCoverage) error {
	return tx.conn.Insert(ctx, "INSERT INTO coverage ("+coverageColumns+")", sqldb.RowOf(run, 7), "ON CONFLICT DO NOTHING", len(files), func(args []any, i int) []any {
		f := &files[i]
		return append(args, sqldb.AsText(f.Path), f.Lines.Covered, f.Lines.Total, f.Branches.Covered, f.Branches.Total, f.Functions.Covered, f.Functions.Total)
	})
}

// Coverage returns the coverage of a run's files, by path.
func (r *Reader) Coverage(ctx context.Context, run int64) ([]report.FileCoverage, error) {
	return sqldb.List(ctx, r.conn, func(f *report.FileCoverage) []any {
		return []any{new(int64), &f.Path, &f.Lines.Covered, &f.Lines.Total, &f.Branches.Covered, &f.Branches.Total, &f.Functions.Covered, &f.Functions.Total}
	}, "SELECT "+coverageColumns+" FROM coverage WHERE run = ? ORDER BY path", run)
}
