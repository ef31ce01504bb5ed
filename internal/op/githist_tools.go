package op

import (
	"cmp"
	"context"
	"io"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"winnow/internal/git"
	"winnow/internal/githist"
	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/text"
)

func gitTools() []*Operation {
	return about(TopicGitHistory,
		tool("churn", "history", Reads, "Say how often a file or function has changed", churn),
		tool("ownership", "history", Reads, "List who wrote a file's lines, as git blame does", ownership),
		tool("who_reviews", "history", Reads, "Suggest reviewers: those who changed a file lately", whoReviews),
		tool("history", "history", Reads, "List a file's commits, across renames", fileHistory),
		tool("coupling", "history", Reads, "List the files that change with a file, or share imports with it", coupling),
	)
}

// FileArgs names the file that a question about the history is for.
type FileArgs struct {
	FilePath string `json:"file_path" is:"required positional" help:"the FILE to ask about"`
}

// A fileStory is the history of one file.
type fileStory struct {
	*project
	*gitHistory
	ix *index.Index
	// path is the work tree's name for the file, and commits those that changed it.
	path    string
	commits []githist.Commit
}

// openStory takes any file that is on disk, or ever was committed.
func openStory(ctx context.Context, env *Env, args FileArgs) (s fileStory, err error) {
	if s.project, err = env.locate(ctx); err != nil {
		return s, err
	} else if s.repo == nil {
		return s, s.noRepo
	}
	if s.path, err = s.inTree(args.FilePath); err != nil {
		return s, err
	}
	if s.ix, err = s.open(ctx, index.Existing, false); err != nil {
		return s, err
	} else if s.ix.Tree().IsDir(s.path) {
		return s, wrong("file_path", "%s is a folder; name a file in it", args.FilePath)
	}
	if s.gitHistory, err = s.openGitHistory(ctx, false); err != nil {
		return s, err
	} else if s.missing != nil {
		return s, s.missing
	}
	if s.commits, err = s.Log(ctx, s.path); err != nil {
		return s, err
	}
	if len(s.commits) == 0 && s.isGone() {
		return s, s.unknown()
	}
	s.warn(s.project)
	return s, nil
}

// unknown is the answer for a path that this repository never had.
func (s fileStory) unknown() error {
	file := s.relative([]string{s.path})
	status := &Status{
		Status: StatusStale, FilePath: file[0], ChangedFiles: file, MissingFromDB: file, noSuchFile: true,
		Message: "Neither the index nor any commit has " + file[0] + ".", Hint: "Check the path, and that git does not ignore it.",
	}
	for dir := s.path; dir != "."; dir = path.Dir(dir) {
		if exists(filepath.Join(s.root, dir, ".git")) {
			status.Message = s.shown(dir) + " is a submodule or a nested repository, and has a history of its own."
			status.Hint = "Run winnow in that folder, or name it with --project-dir."
			break
		}
	}
	return status
}

// isGone reports whether neither HEAD nor the work tree has the file.
func (s fileStory) isGone() bool { return s.File(s.path) == nil && !s.ix.Tree().IsFile(s.path) }

// firstRows cuts a list to its limit.
func firstRows[Row any](rows []Row, limit int) List[Row] {
	if limit = min(limit, maxLimit); len(rows) > limit {
		return List[Row]{Items: rows[:limit], Truncated: true, Total: len(rows)}
	}
	return List[Row]{Items: rows}
}

func rounded(value float64, places int) float64 {
	scale := math.Pow10(places)
	return math.Round(value*scale) / scale
}

// isoDate writes the offset of UTC in digits too, as git long has.
func isoDate(at time.Time) string { return at.Format("2006-01-02T15:04:05-07:00") }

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

// FileHistoryArgs is the arguments of history.
type FileHistoryArgs struct {
	FileArgs
	Limit int `json:"limit" default:"20" range:"1.." help:"list at most N commits"`
}

// A FileCommit is a commit that changed a file. Message is its subject.
type FileCommit struct {
	Hash        string `json:"hash"`
	Author      string `json:"author"`
	AuthorEmail string `json:"author_email"`
	Date        string `json:"date"`
	Message     string `json:"message"`
	Insertions  int    `json:"insertions"`
	Deletions   int    `json:"deletions"`
}

func fileHistory(ctx context.Context, env *Env, args FileHistoryArgs) (list List[FileCommit], err error) {
	s, err := openStory(ctx, env, args.FileArgs)
	rows := make([]FileCommit, len(s.commits))
	for i, c := range s.commits {
		rows[i] = FileCommit{c.ID, c.Author.Name, c.Author.Email, isoDate(c.Time), c.Subject, c.Added, c.Removed}
	}
	return firstRows(rows, args.Limit), err
}
