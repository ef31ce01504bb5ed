package op

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"winnow/internal/history"
)

// TraceArgs is the arguments of trace.
type TraceArgs struct {
	FilePath string `json:"file_path" is:"required positional" help:"the FILE to trace"`
	UnitName string `json:"unit_name" flag:"unit" help:"list only the issues that point at the symbol of this NAME"`
	Limit    int    `json:"limit" default:"100" help:"list at most N issues"`
}

// Trace is the issues in which a file has a part.
type Trace struct {
	File      string       `json:"file"`
	Open      int          `json:"open"`
	Issues    []TracedRole `json:"issues"`
	Truncated bool         `json:"truncated,omitempty"`
	Total     int          `json:"total,omitempty"`
}

// A TracedRole is the part that a file has in one issue.
type TracedRole struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Test   string `json:"test"`
	Error  string `json:"error"`
	// Role joins suspect, fixed_in, test and failed_at with commas.
	Role string `json:"role"`
	When string `json:"when"`
	Fix  string `json:"fix,omitempty"`
}

func trace(ctx context.Context, env *Env, args TraceArgs) (*Trace, error) {
	p, issues, err := readIssues(ctx, env, true)
	if err != nil {
		return nil, err
	}
	file, err := p.inTree(args.FilePath)
	if err != nil {
		return nil, err
	}
	result := &Trace{File: p.shown(file), Issues: []TracedRole{}}
	for i := range issues {
		issue := &issues[i]
		row := TracedRole{issueID(issue.Number), stateOf(issue), testOf(issue), issue.Error, roles(issue, result.File, args.UnitName), stamp(issue.Last.At, issue.Last.Commit), ""}
		if row.Role == "" {
			continue
		}
		if issue.Open {
			result.Open++
		} else if issue.Fix != nil {
			row.Fix = issue.Fix.Commit
		}
		result.Issues = append(result.Issues, row)
	}
	if limit := min(cmp.Or(args.Limit, maxLimit), maxLimit); len(result.Issues) > limit {
		result.Truncated, result.Total, result.Issues = true, len(result.Issues), result.Issues[:limit]
	}
	return result, nil
}

// roles returns the parts that a file has in an issue. Given a symbol, that
// must be a suspect or the test.
func roles(issue *history.Issue, file, unit string) string {
	isUnit := func(name string) bool { return unit == "" || name == unit || strings.HasSuffix(name, "."+unit) }
	isSuspect := slices.ContainsFunc(issue.Suspects, func(s history.Suspect) bool { return s.File == file && isUnit(s.Unit) })
	isTest := issue.File == file && isUnit(chiselID("", issue.Function()))
	if unit != "" && !isSuspect && !isTest {
		return ""
	}
	var roles []string
	for _, role := range []struct {
		name string
		has  bool
	}{
		{"suspect", isSuspect},
		{"fixed_in", issue.Fix != nil && slices.ContainsFunc(issue.Fix.Files, func(f history.FixedFile) bool { return f.Path == file })},
		{"test", isTest},
		{"failed_at", strings.HasPrefix(issue.Location+":", file+":")},
	} {
		if role.has {
			roles = append(roles, role.name)
		}
	}
	return strings.Join(roles, ",")
}
