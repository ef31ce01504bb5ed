package op

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/git"
	"winnow/internal/githist"
	"winnow/internal/lang"
	"winnow/internal/text"
)

// PeopleArgs is the arguments of the tools that list a file's authors.
type PeopleArgs struct {
	FileArgs
	Limit int `json:"limit" default:"100" range:"1.." help:"list at most N people"`
}

// An Owner is the author of some of a file's lines.
type Owner struct {
	Author      string  `json:"author"`
	AuthorEmail string  `json:"author_email"`
	LineCount   int     `json:"line_count"`
	Percentage  float64 `json:"percentage"`
	Role        string  `json:"role"`
}

func ownership(ctx context.Context, env *Env, args PeopleArgs) (list List[Owner], err error) {
	s, err := openStory(ctx, env, args.FileArgs)
	if err != nil {
		return list, err
	}
	// Of a file that is deleted but not committed as such, HEAD's lines count.
	_, differs := edited(s.ix, s.path)
	lines, err := s.Owners(ctx, s.path, differs && s.ix.Tree().IsFile(s.path))
	if err != nil {
		return list, err
	}
	if s.isGone() {
		s.Warn(args.FilePath + " was deleted or renamed, so it has no lines; `winnow who-reviews` goes by its commits")
	} else if s.isBinary() {
		s.Warn(args.FilePath + " is a binary file, so its lines mean little; `winnow who-reviews` goes by its commits")
	}
	total := 0
	for _, count := range lines {
		total += count
	}
	var rows []Owner
	for _, person := range mostFirst(lines) {
		rows = append(rows, Owner{person.Name, person.Email, lines[person], rounded(100*float64(lines[person])/float64(total), 2), "original_author"})
	}
	return firstRows(rows, args.Limit), nil
}

// isBinary looks at as much of the file as git does.
func (s fileStory) isBinary() bool {
	abs := filepath.Join(s.root, s.path)
	if info, err := os.Lstat(abs); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(abs)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 8000))
	return text.IsBinary(text.Decode(start))
}

func mostFirst[N cmp.Ordered](amounts map[git.Person]N) []git.Person {
	return slices.SortedFunc(maps.Keys(amounts), func(a, b git.Person) int {
		return cmp.Or(cmp.Compare(amounts[b], amounts[a]), strings.Compare(a.Name, b.Name), strings.Compare(a.Email, b.Email))
	})
}

// A Reviewer is someone who has changed a file.
type Reviewer struct {
	Author              string `json:"author"`
	AuthorEmail         string `json:"author_email"`
	RecentCommits       int    `json:"recent_commits"`
	LastCommitDate      string `json:"last_commit_date"`
	DaysSinceLastCommit int    `json:"days_since_last_commit"`
	Insertions          int    `json:"insertions"`
	Deletions           int    `json:"deletions"`
	// Percentage is the person's share of the file's churn score.
	Percentage float64 `json:"percentage"`
	Role       string  `json:"role"`
}

func whoReviews(ctx context.Context, env *Env, args PeopleArgs) (list List[Reviewer], err error) {
	s, err := openStory(ctx, env, args.FileArgs)
	if err != nil {
		return list, err
	}
	commits, shares, total := map[git.Person][]githist.Commit{}, map[git.Person]float64{}, s.recency(s.commits)
	for _, commit := range s.commits {
		commits[commit.Author] = append(commits[commit.Author], commit)
		shares[commit.Author] += commit.Recency(s.now) / total
	}
	var rows []Reviewer
	for _, person := range mostFirst(shares) {
		sum := s.churn(lang.Symbol{}, commits[person])
		rows = append(rows, Reviewer{
			Author: person.Name, AuthorEmail: person.Email, RecentCommits: sum.CommitCount, Insertions: sum.TotalInsertions, Deletions: sum.TotalDeletions,
			LastCommitDate: *sum.LastChanged, DaysSinceLastCommit: int(max(0, s.now.Sub(commits[person][0].Time).Hours()/24)),
			Percentage: rounded(100*shares[person], 2), Role: "suggested_reviewer",
		})
	}
	return firstRows(rows, args.Limit), nil
}
