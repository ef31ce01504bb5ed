package legacy

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"winnow/internal/report"
)

// A Result is one of Chisel's, which belongs to no run.
type Result struct {
	report.Case
	At time.Time
}

// CaseOf reads a test's id, as FILE:CLASS.NAME or FILE::CLASS::NAME. The case has
// no Name if the id names no test.
func CaseOf(id string) report.Case {
	c := report.Case{Name: report.Clean(id), Label: report.Clean(id)}
	file, name, ok := strings.Cut(c.Name, ":")
	if !ok || path.Ext(file) == "" {
		return c
	}
	switch c.File, c.Name = file, strings.TrimPrefix(name, ":"); path.Ext(file) {
	case ".py":
		function, _, _ := strings.Cut(c.Name, "[")
		c.Name = strings.ReplaceAll(function, ".", "::") + c.Name[len(function):]
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx":
		// As in a JUnit report, a class that is the file lets the innermost title find its test.
		c.Class = file
	}
	return c
}

func (d *Database) readChisel(ctx context.Context, s *source) error {
	const table = "test_results"
	err := s.each(ctx, table, "test_id passed recorded_at duration_ms?", func(row []string) {
		id, passed, recorded, duration := tidy(row[0]), row[1], row[2], row[3]
		at, trouble := d.timeOf(recorded)
		result := Result{CaseOf(id), at}
		switch result.Duration = milliseconds(duration); {
		case result.Name == "":
			trouble = "without a test's name"
		case passed == "0":
			result.Status = report.Failed
		case passed != "1":
			trouble = "where passed is neither 0 nor 1"
		}
		if trouble != "" {
			d.Invalid++
			d.reject(table, trouble, strings.TrimSpace(id+" "+recorded))
			return
		}
		d.Results = append(d.Results, result)
	})
	slices.SortStableFunc(d.Results, func(a, b Result) int { return a.At.Compare(b.At) })
	return err
}
