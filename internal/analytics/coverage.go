package analytics

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/triage"
)

// CoverageRuns returns the filter for the runs whose coverage counts, and the
// latest of them or nil. A selection covers less because it ran less, so it
// counts only while no full run has any.
func CoverageRuns(ctx context.Context, past *history.Reader) (history.RunFilter, *history.Run, error) {
	filter := history.RunFilter{WithCoverage: true, Full: true}
	latest, err := past.Latest(ctx, filter)
	if err == nil && latest == nil {
		filter.Full = false
		latest, err = past.Latest(ctx, filter)
	}
	return filter, latest, err
}

// Percentage returns the covered share of a metric, as it is shown.
func Percentage(m report.Metric) float64 { return triage.Round(triage.Percent(m)) }

// LeastCovered returns the files that have lines and whose path holds a text, in
// any case, least covered first.
func LeastCovered(files []report.FileCoverage, text string) []report.FileCoverage {
	files = slices.DeleteFunc(slices.Clone(files), func(f report.FileCoverage) bool { return f.Lines.Total == 0 || f.Path == "" || !holds(f.Path, text) })
	slices.SortFunc(files, func(a, b report.FileCoverage) int {
		return cmp.Or(cmp.Compare(Percentage(a.Lines), Percentage(b.Lines)), cmp.Compare(a.Path, b.Path))
	})
	return files
}

const noCoverage = "No coverage is recorded. Run `winnow test` with the runner's coverage on, or `winnow import` a coverage report."

// coverage returns the latest, and whether there is any.
func (p *Project) coverage(ctx context.Context) ([]report.FileCoverage, bool, error) {
	_, latest, err := CoverageRuns(ctx, p.History)
	if latest == nil {
		return nil, false, err
	}
	files, err := p.History.Coverage(ctx, latest.Seq)
	return files, true, err
}

// Coverage is the latest in percent, and how that of lines moved in a period.
type Coverage struct {
	HasCoverage bool         `json:"hasCoverage"`
	Current     *Percentages `json:"current,omitempty"`
	// Trend is absent unless the period has two reports.
	Trend   *Trend      `json:"trend,omitempty"`
	Reports int         `json:"totalReports"`
	Latest  *time.Time  `json:"latestReportDate"`
	Lowest  []FileShare `json:"lowestCoverageFiles,omitzero"`
	Message string      `json:"message,omitempty"`
}

// Percentages is the covered shares of all files.
type Percentages struct {
	Lines     float64 `json:"lines"`
	Branches  float64 `json:"branches"`
	Functions float64 `json:"functions"`
}

// A Trend is the change from a period's first report to the latest, in percentage points.
type Trend struct {
	Direction string  `json:"direction" enum:"up down stable"`
	Change    float64 `json:"change"`
}

// A FileShare is the covered share of a file's lines.
type FileShare struct {
	Path     string  `json:"path"`
	Coverage float64 `json:"coverage"`
}

// Gaffer's bounds on the files of a summary, and on those that match a path.
const (
	lowestFiles   = 5
	matchingFiles = 10
)

// CoverageSummary sums up the latest coverage.
func CoverageSummary(ctx context.Context, p *Project, args PeriodArgs) (*Coverage, error) {
	filter, latest, err := CoverageRuns(ctx, p.History)
	if latest == nil {
		return &Coverage{Message: noCoverage}, err
	}
	files, err := p.History.Coverage(ctx, latest.Seq)
	if err != nil {
		return nil, err
	}
	total := report.Total(files)
	filter.Since = p.since(args)
	sum, err := p.History.Sum(ctx, filter)
	c := &Coverage{
		HasCoverage: true, Current: &Percentages{Percentage(total.Lines), Percentage(total.Branches), Percentage(total.Functions)}, Reports: sum.Runs, Latest: &latest.Started,
		Lowest: each(cut(LeastCovered(files, ""), lowestFiles, 0), func(f *report.FileCoverage) FileShare { return FileShare{f.Path, Percentage(f.Lines)} }),
	}
	if filter.Offset = sum.Runs - 1; err == nil && filter.Offset > 0 {
		c.Trend, err = p.trend(ctx, filter, c.Current.Lines)
	}
	return c, err
}

// trend compares the coverage of lines with that of the run which a filter picks.
func (p *Project) trend(ctx context.Context, filter history.RunFilter, lines float64) (*Trend, error) {
	earlier, err := p.History.Latest(ctx, filter)
	if earlier == nil {
		return nil, err
	}
	files, err := p.History.Coverage(ctx, earlier.Seq)
	change := triage.Round(lines - Percentage(report.Total(files).Lines))
	return &Trend{[]string{"down", "stable", "up"}[1+cmp.Compare(change, 0)], change}, err
}

// CoveredFiles is files of the latest coverage.
type CoveredFiles struct {
	HasCoverage bool          `json:"hasCoverage"`
	Files       []CoveredFile `json:"files"`
	// Total counts the files before any were left out.
	Total   int    `json:"totalCount"`
	Message string `json:"message,omitempty"`
}

// A CoveredFile is one file's coverage.
type CoveredFile struct {
	Path      string `json:"path"`
	Lines     Metric `json:"lines"`
	Branches  Metric `json:"branches"`
	Functions Metric `json:"functions"`
}

// A Metric is a count with its share, which is 0 if there is nothing to cover.
type Metric struct {
	report.Metric
	Percentage float64 `json:"percentage"`
}

func coveredFiles(files []report.FileCoverage, hasCoverage bool, limit, offset int) *CoveredFiles {
	metric := func(m report.Metric) Metric { return Metric{m, Percentage(m)} }
	list := &CoveredFiles{HasCoverage: hasCoverage, Total: len(files), Files: each(cut(files, limit, offset), func(f *report.FileCoverage) CoveredFile {
		return CoveredFile{f.Path, metric(f.Lines), metric(f.Branches), metric(f.Functions)}
	})}
	if !hasCoverage {
		list.Message = noCoverage
	}
	return list
}

// FileArgs is the arguments of FileCoverage.
type FileArgs struct {
	Scope
	File string `json:"filePath" is:"required" help:"a path, or a part of one"`
}

// FileCoverage lists the files whose path holds a text: the one of just that
// path, and then the least covered.
func FileCoverage(ctx context.Context, p *Project, args FileArgs) (*CoveredFiles, error) {
	files, hasCoverage, err := p.coverage(ctx)
	text := plainPath(args.File)
	files = LeastCovered(files, text)
	if at := slices.IndexFunc(files, func(f report.FileCoverage) bool { return f.Path == text }); at > 0 {
		files = slices.Concat(files[at:at+1], files[:at], files[at+1:])
	}
	list := coveredFiles(files, hasCoverage, matchingFiles, 0)
	if hasCoverage && len(files) == 0 {
		list.Message = fmt.Sprintf("No path in the latest coverage holds %.200q. Paths are relative to the project.", args.File)
	}
	return list, err
}

// UntestedArgs is the arguments of UntestedFiles.
type UntestedArgs struct {
	Scope
	Most   float64 `json:"maxCoverage" default:"10" range:"0..100" help:"in percent of lines"`
	File   string  `json:"filePath" help:"only paths that hold this"`
	Limit  int     `json:"limit" default:"20" range:"1..100" help:"most files"`
	Offset int     `json:"offset" range:"0.." help:"files to skip"`
}

// UntestedFiles lists the files of which few lines ran, least covered first.
func UntestedFiles(ctx context.Context, p *Project, args UntestedArgs) (*CoveredFiles, error) {
	files, hasCoverage, err := p.coverage(ctx)
	files = slices.DeleteFunc(LeastCovered(files, plainPath(args.File)), func(f report.FileCoverage) bool { return Percentage(f.Lines) > args.Most })
	return coveredFiles(files, hasCoverage, args.Limit, args.Offset), err
}

// CoverageFilesArgs is the arguments of CoverageFiles.
type CoverageFilesArgs struct {
	Scope
	File   string  `json:"filePath" help:"only paths that hold this"`
	Least  float64 `json:"minCoverage" range:"0..100" help:"in percent of lines"`
	Most   float64 `json:"maxCoverage" default:"100" range:"0..100" help:"in percent of lines"`
	By     string  `json:"sortBy" default:"coverage" enum:"path coverage" help:"what to sort by"`
	Order  string  `json:"sortOrder" default:"asc" enum:"asc desc" help:"which way to sort"`
	Limit  int     `json:"limit" default:"100" range:"1..100" help:"most files"`
	Offset int     `json:"offset" range:"0.." help:"files to skip"`
}

// CoveragePage is some of the files of the latest coverage.
type CoveragePage struct {
	*CoveredFiles
	Page Page `json:"pagination"`
	// Overall is the covered share of all lines.
	Overall *float64 `json:"overallCoverage,omitempty"`
}

// CoverageFiles lists files by their path or their coverage.
func CoverageFiles(ctx context.Context, p *Project, args CoverageFilesArgs) (*CoveragePage, error) {
	all, hasCoverage, err := p.coverage(ctx)
	page := &CoveragePage{}
	if hasCoverage {
		page.Overall = new(Percentage(report.Total(all).Lines))
	}
	files := slices.DeleteFunc(LeastCovered(all, plainPath(args.File)), func(f report.FileCoverage) bool {
		return Percentage(f.Lines) < args.Least || Percentage(f.Lines) > args.Most
	})
	if args.By == "path" {
		slices.SortFunc(files, func(a, b report.FileCoverage) int { return cmp.Compare(a.Path, b.Path) })
	}
	if args.Order == "desc" {
		slices.Reverse(files)
	}
	page.CoveredFiles, page.Page = coveredFiles(files, hasCoverage, args.Limit, args.Offset), PageOf(args.Limit, args.Offset, len(files))
	return page, err
}
