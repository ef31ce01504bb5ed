package op

import (
	"context"
	"strings"

	"winnow/internal/git"
	"winnow/internal/githist"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
)

// ChurnArgs is the arguments of churn.
type ChurnArgs struct {
	FileArgs
	UnitName string `json:"unit_name" flag:"unit" help:"count only the lines of the function or type NAME"`
	Limit    int    `json:"limit" default:"100" range:"1.." help:"list at most N rows"`
}

// A Churn is how much a file has changed, or if UnitName is set, a symbol in it.
type Churn struct {
	FilePath        string  `json:"file_path"`
	UnitName        string  `json:"unit_name"`
	CommitCount     int     `json:"commit_count"`
	DistinctAuthors int     `json:"distinct_authors"`
	TotalInsertions int     `json:"total_insertions"`
	TotalDeletions  int     `json:"total_deletions"`
	LastChanged     *string `json:"last_changed"`
	ChurnScore      float64 `json:"churn_score"`
	// LineStart and LineEnd are the symbol's at HEAD.
	LineStart int `json:"line_start,omitempty"`
	LineEnd   int `json:"line_end,omitempty"`
}

func churn(ctx context.Context, env *Env, args ChurnArgs) (list List[Churn], err error) {
	s, err := openStory(ctx, env, args.FileArgs)
	if err != nil {
		return list, err
	} else if args.UnitName == "" {
		return firstRows([]Churn{s.churn(lang.Symbol{}, s.commits)}, args.Limit), nil
	}
	symbols := symbolsCalled(s.committedSymbols(s.ix, s.path), args.UnitName)
	var rows []Churn
	for _, symbol := range symbols {
		commits, err := s.Lines(ctx, s.path, symbol.Line, symbol.EndLine)
		if err != nil {
			return list, err
		}
		rows = append(rows, s.churn(symbol, commits))
	}
	if facts := s.ix.Facts(s.path); len(rows) == 0 && facts != nil {
		for _, uncommitted := range symbolsCalled(facts.Symbols, args.UnitName) {
			rows = append(rows, s.churn(lang.Symbol{Name: uncommitted.Name}, nil))
		}
	}
	const whole = "leave the name out to ask about the whole file"
	switch {
	case len(rows) > 0:
		return firstRows(rows, args.Limit), nil
	case s.isGone():
		return list, wrong("unit_name", "%s was deleted or renamed, so it has no functions to follow; %s", args.FilePath, whole)
	case !languages.IsSource(s.path) && s.ix.Facts(s.path) == nil:
		return list, wrong("unit_name", "no parser or extractor finds functions in %s; %s", args.FilePath, whole)
	}
	return list, wrong("unit_name", "%s defines no %.200s; check the name, or leave it out to ask about the whole file", args.FilePath, args.UnitName)
}

// symbolsCalled returns the symbol with a name or, if there is none, the members with it.
func symbolsCalled(symbols []lang.Symbol, name string) (members []lang.Symbol) {
	name = strings.ReplaceAll(name, "::", ".")
	for _, symbol := range symbols {
		switch {
		case symbol.Kind == lang.Load || symbol.Line == 0:
		case symbol.Name == name:
			return []lang.Symbol{symbol}
		case strings.HasSuffix(symbol.Name, "."+name):
			members = append(members, symbol)
		}
	}
	return members
}

func (s fileStory) churn(symbol lang.Symbol, commits []githist.Commit) Churn {
	row := Churn{
		FilePath: s.shown(s.path), UnitName: symbol.Name, LineStart: symbol.Line, LineEnd: symbol.EndLine,
		CommitCount: len(commits), ChurnScore: rounded(s.recency(commits), 4),
	}
	authors := map[git.Person]bool{}
	for _, commit := range commits {
		authors[commit.Author], row.TotalInsertions, row.TotalDeletions = true, row.TotalInsertions+commit.Added, row.TotalDeletions+commit.Removed
	}
	if row.DistinctAuthors = len(authors); len(commits) > 0 {
		row.LastChanged = new(isoDate(commits[0].Time))
	}
	return row
}
