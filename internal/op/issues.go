package op

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"winnow/internal/history"
	"winnow/internal/index"
)

// readIssues returns the open issues, or all. A project that has neither an index
// nor a history has no data; one with only an index has no issues.
func readIssues(ctx context.Context, env *Env, all bool) (*project, []history.Issue, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, nil, err
	}
	store, err := p.openHistory(ctx)
	switch {
	case errors.Is(err, history.ErrNone) && exists(index.Path(p.storage)):
		return p, nil, nil
	case errors.Is(err, history.ErrNone):
		status := noRuns(false)
		status.Hint += " After `winnow analyze`, the agent's hooks record runs too."
		return nil, nil, status
	case err != nil:
		return nil, nil, err
	}
	issues, err := store.Issues(ctx, all)
	return p, issues, err
}

// chiselID names a test as Chisel does.
func chiselID(file, name string) string {
	function, _, _ := strings.Cut(name, "[")
	return strings.Trim(file+":"+strings.ReplaceAll(function, "::", "."), ":") + name[len(function):]
}

func testOf(issue *history.Issue) string {
	if issue.Name == "" || issue.File == "" {
		return issue.String()
	}
	return chiselID(issue.File, strings.TrimPrefix(issue.String(), issue.File+"::"))
}

func stateOf(issue *history.Issue) string {
	if issue.Open {
		return "open"
	}
	return "closed"
}

func stamp(at time.Time, commit string) string {
	return strings.TrimSpace(fmt.Sprintf("%s %.7s", at.UTC().Format("2006-01-02T15:04Z"), commit))
}

// IssuesArgs is the arguments of issues.
type IssuesArgs struct {
	All   bool   `json:"all" help:"list closed issues too"`
	Since string `json:"since" help:"list those that were seen since a TIME: 30m, 12h, 7d, a date or Unix time"`
	Brief bool   `json:"brief" is:"local" help:"print two lines, or nothing if no issue is open"`
	Limit int    `json:"limit" default:"20" help:"list at most N issues"`
}

// Issues lists issues, last seen first.
type Issues struct {
	Open      int        `json:"open"`
	Items     []IssueRow `json:"items"`
	Truncated bool       `json:"truncated,omitempty"`
	Total     int        `json:"total,omitempty"`
}

// An IssueRow is an issue in a list.
type IssueRow struct {
	ID string `json:"id"`
	// Status is present if closed issues are listed.
	Status string `json:"status,omitempty"`
	Test   string `json:"test"`
	Error  string `json:"error"`
	// N counts its failures, and Age is the time since the last.
	N       int    `json:"n"`
	Age     string `json:"age"`
	Suspect string `json:"suspect,omitempty"`
	Cluster string `json:"cluster"`
	// Class is what its latest failure meant.
	Class string `json:"classification,omitempty"`
}

func listIssues(ctx context.Context, env *Env, args IssuesArgs) (*Issues, error) {
	since, err := readSince(args.Since, time.Now())
	if err != nil {
		return nil, err
	}
	result := &Issues{Items: []IssueRow{}}
	_, issues, err := readIssues(ctx, env, args.All)
	// At the start of an agent's work, a project without data has nothing to say.
	if status, ok := errors.AsType[*Status](err); ok && args.Brief && !status.Failed() {
		return result, nil
	}
	for i := range issues {
		issue := &issues[i]
		if issue.Open {
			result.Open++
		}
		if issue.Last.At.Before(since) {
			continue
		}
		row := IssueRow{ID: issueID(issue.Number), Test: testOf(issue), Error: issue.Error, N: issue.Count, Age: Age(issue.Last.At), Cluster: issue.Cluster, Class: issue.Class}
		if args.All {
			row.Status = stateOf(issue)
		}
		if len(issue.Suspects) > 0 {
			row.Suspect = chiselID(issue.Suspects[0].File, issue.Suspects[0].Unit)
		}
		result.Items = append(result.Items, row)
	}
	if limit := min(args.Limit, maxLimit); limit > 0 && len(result.Items) > limit {
		result.Truncated, result.Total, result.Items = true, len(result.Items), result.Items[:limit]
	}
	return result, err
}

func readSince(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	units := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}
	if count, err := strconv.ParseUint(text[:len(text)-1], 10, 32); err == nil && units[text[len(text)-1]] != 0 {
		return time.Unix(now.Unix()-int64(count)*int64(units[text[len(text)-1]].Seconds()), 0), nil
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 && seconds < 1e11 {
		return time.Unix(int64(seconds), 0), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, invalid("cannot read the time %q; write 30m, 12h, 7d, a date such as 2030-01-31, or Unix time", text)
}

// IssueArgs is the arguments of issue.
type IssueArgs struct {
	ID string `json:"id" is:"required positional" help:"the issue's ID, as it is listed"`
}

// IssueDetail is all that is known of one issue.
type IssueDetail struct {
	ID       string `json:"id"`
	Status   string `json:"status"`
	Test     string `json:"test"`
	Error    string `json:"error"`
	Location string `json:"location,omitempty"`
	Count    int    `json:"count"`
	Reopened int    `json:"reopened,omitempty"`
	// First and Last are a time and a commit.
	First    string            `json:"first"`
	Last     string            `json:"last"`
	Suspects []history.Suspect `json:"suspects"`
	Fixed    *IssueFix         `json:"fixed,omitempty"`
	Excerpt  string            `json:"excerpt,omitempty"`
	Cluster  string            `json:"cluster"`
	// Class is what its latest failure meant.
	Class string `json:"classification,omitempty"`
	// SameCause lists the other open issues of its cluster.
	SameCause []string `json:"same_cause,omitempty"`
	// MoreSameCause counts those that a server's client is not given.
	MoreSameCause int `json:"more_same_cause,omitempty"`
}

// An IssueFix is what closed an issue.
type IssueFix struct {
	At     string `json:"at"`
	Commit string `json:"commit"`
	// Files holds "PATH +ADDED -REMOVED" for each.
	Files []string `json:"files"`
}

func showIssue(ctx context.Context, env *Env, args IssueArgs) (*IssueDetail, error) {
	_, issues, err := readIssues(ctx, env, true)
	if err != nil {
		return nil, err
	}
	number, _ := strconv.ParseInt(strings.TrimLeft(args.ID, "Ii#"), 10, 64)
	at := slices.IndexFunc(issues, func(issue history.Issue) bool { return issue.Number == number })
	if at < 0 {
		return nil, invalid("there is no issue %q; `winnow issues --all` lists them", args.ID)
	}
	issue := &issues[at]
	detail := &IssueDetail{
		ID: issueID(number), Status: stateOf(issue), Test: testOf(issue), Error: issue.Error, Location: issue.Location, Count: issue.Count, Reopened: issue.Reopened,
		First: stamp(issue.First.At, issue.First.Commit), Last: stamp(issue.Last.At, issue.Last.Commit),
		Suspects: append([]history.Suspect{}, issue.Suspects...), Excerpt: issue.Excerpt, Cluster: issue.Cluster, Class: issue.Class,
	}
	if fix := issue.Fix; fix != nil {
		detail.Fixed = &IssueFix{stamp(fix.At, ""), fix.Commit, []string{}}
		for _, file := range fix.Files {
			detail.Fixed.Files = append(detail.Fixed.Files, fmt.Sprintf("%s +%d -%d", file.Path, file.Added, file.Removed))
		}
	}
	for _, other := range issues {
		if other.Open && other.Cluster == issue.Cluster && other.Number != number {
			detail.SameCause = append(detail.SameCause, issueID(other.Number))
		}
	}
	if env.isTerse() {
		detail.MoreSameCause = cut(&detail.SameCause, servedNames)
	}
	return detail, nil
}
