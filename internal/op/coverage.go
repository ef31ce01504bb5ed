package op

import (
	"context"
	"slices"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/triage"
)

// CoverageArgs is the arguments of query_coverage.
type CoverageArgs struct {
	File  string `json:"file" is:"positional" help:"list only the files whose PATH holds this text"`
	Limit int    `json:"limit" default:"50" help:"list at most N files"`
}

// CoverageReport is the latest coverage, with the files that have least first.
type CoverageReport struct {
	HasCoverage bool      `json:"has_coverage"`
	RunID       string    `json:"run_id,omitempty"`
	StartedAt   time.Time `json:"started_at,omitzero"`
	Format      string    `json:"format,omitempty"`
	CoverageTrend
	Files     []FileCoverageTrend `json:"files"`
	Truncated bool                `json:"truncated,omitempty"`
	Total     int                 `json:"total_files"`
}

// A CoverageTrend is coverage now, and how that of lines has moved.
type CoverageTrend struct {
	report.Metrics
	Percentage float64 `json:"percentage"`
	// Change is in percentage points since the report before, or null if there is none.
	Change *float64 `json:"change"`
	// Trend has the percentage in each of the latest reports, oldest first.
	Trend []float64 `json:"trend"`
}

// A FileCoverageTrend is that of one file.
type FileCoverageTrend struct {
	Path string `json:"path"`
	CoverageTrend
}

func (t *CoverageTrend) add(metrics report.Metrics) {
	percentage := analytics.Percentage(metrics.Lines)
	if len(t.Trend) > 0 {
		t.Change = new(triage.Round(percentage - t.Percentage))
	}
	t.Metrics, t.Percentage, t.Trend = metrics, percentage, append(t.Trend, percentage)
}

// trendRuns is the number of reports in a trend.
const trendRuns = 10

func queryCoverage(ctx context.Context, past *history.Reader, args CoverageArgs) (*CoverageReport, error) {
	result := &CoverageReport{Files: []FileCoverageTrend{}, CoverageTrend: CoverageTrend{Trend: []float64{}}}
	filter, latest, err := analytics.CoverageRuns(ctx, past)
	if latest == nil {
		return result, err
	}
	filter.Limit = trendRuns
	runs, err := past.Runs(ctx, filter)
	if len(runs) == 0 {
		return result, err
	}
	trends := map[string]*CoverageTrend{}
	var files []report.FileCoverage
	for _, run := range slices.Backward(runs) {
		if files, err = past.Coverage(ctx, run.Seq); err != nil {
			return nil, err
		}
		result.add(report.Total(files))
		for _, file := range files {
			if trends[file.Path] == nil {
				trends[file.Path] = new(CoverageTrend)
			}
			trends[file.Path].add(file.Metrics)
		}
	}
	for _, file := range analytics.LeastCovered(files, args.File) {
		result.Files = append(result.Files, FileCoverageTrend{file.Path, *trends[file.Path]})
	}
	result.HasCoverage, result.RunID, result.StartedAt, result.Format = true, runs[0].ID, runs[0].Started, runs[0].Coverage
	result.Total, result.Files = len(result.Files), first(result.Files, args.Limit)
	result.Truncated = len(result.Files) < result.Total
	return result, nil
}
