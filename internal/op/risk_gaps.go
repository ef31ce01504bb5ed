package op

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// TestGapsArgs is the arguments of test_gaps.
type TestGapsArgs struct {
	FilePath  string `json:"file_path" is:"positional" help:"list only the gaps of this FILE"`
	Directory string `json:"directory" help:"list only those in this DIR, unless a file is named"`
	Limit     int    `json:"limit" default:"50" range:"1.." help:"list at most N gaps"`
	CodeArgs
}

// A TestGap is a function or class that no test uses.
type TestGap struct {
	ID             string  `json:"id"`
	FilePath       string  `json:"file_path"`
	Name           string  `json:"name"`
	UnitType       string  `json:"unit_type"`
	LineStart      int     `json:"line_start"`
	LineEnd        int     `json:"line_end"`
	ChurnScore     float64 `json:"churn_score"`
	CommitCount    int     `json:"commit_count"`
	CoverageSource string  `json:"coverage_source"`
}

func unitType(kind lang.SymbolKind) string {
	switch kind {
	case lang.Type:
		return "class"
	case lang.Value:
		return "variable"
	}
	return "function"
}

func testGaps(ctx context.Context, env *Env, args TestGapsArgs) (List[TestGap], error) {
	a, err := assess(ctx, env, args.FilePath, args.Directory, args.CodeArgs)
	if err != nil {
		return List[TestGap]{}, err
	}
	if args.FilePath != "" && len(a.files) == 0 {
		a.warnings = append(a.warnings, args.FilePath+" has no functions that winnow can read, or is test code, which needs --no-exclude-tests")
	}
	a.warn()
	return noteSkip(a.gaps(a.files, min(args.Limit, maxLimit)), a.skipped), ctx.Err()
}

func compareGaps(a, b TestGap) int {
	return cmp.Or(cmp.Compare(b.ChurnScore, a.ChurnScore), strings.Compare(a.FilePath, b.FilePath), cmp.Compare(a.LineStart, b.LineStart), strings.Compare(a.Name, b.Name))
}

// gaps returns the most changed gaps of some files. No unit has changed more than its
// file, so it replays only the files whose gaps could still make the list.
func (a *assessment) gaps(files []int, limit int) List[TestGap] {
	type candidate struct {
		*surveyedFile
		best TestGap
	}
	var candidates []candidate
	total := 0
	for _, at := range files {
		f := &a.Files[at]
		if measured, ok := a.coverage[f.Path]; len(f.Gaps) > 0 && (!ok || measured.Lines.Covered < measured.Lines.Total) {
			best := TestGap{FilePath: a.options.Relative(f.Path), ChurnScore: rounded(a.commits.File(f.Path).Recency(a.commits.now), 4)}
			candidates, total = append(candidates, candidate{f, best}), total+len(f.Gaps)
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return compareGaps(a.best, b.best) })
	var rows []TestGap
	for _, c := range candidates {
		if len(rows) == limit && compareGaps(rows[limit-1], c.best) < 0 || a.commits.ctx.Err() != nil {
			break
		}
		rows = append(rows, a.gapsOf(c.surveyedFile)...)
		slices.SortFunc(rows, compareGaps)
		cut(&rows, limit)
	}
	if len(rows) < total {
		return List[TestGap]{Items: rows, Truncated: true, Total: total}
	}
	return List[TestGap]{Items: rows}
}

func (a *assessment) gapsOf(f *surveyedFile) []TestGap {
	symbols, file := a.ix.Facts(f.Path).Symbols, a.options.Relative(f.Path)
	rows, names := make([]TestGap, len(f.Gaps)), make([]string, len(f.Gaps))
	for i, at := range f.Gaps {
		names[i] = symbols[at].Name
	}
	churns := a.commits.unitChurns(a.ix, f.Path, names)
	for i, at := range f.Gaps {
		symbol := &symbols[at]
		rows[i] = TestGap{
			ID: file + ":" + symbol.Name + ":" + unitType(symbol.Kind), FilePath: file, Name: symbol.Name, UnitType: unitType(symbol.Kind),
			LineStart: symbol.Line, LineEnd: symbol.EndLine, ChurnScore: rounded(churns[symbol.Name].score, 4), CommitCount: churns[symbol.Name].commits,
			CoverageSource: f.Source,
		}
	}
	return rows
}
