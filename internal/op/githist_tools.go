package op

import (
	"context"
	"math"
	"path"
	"path/filepath"
	"time"

	"winnow/internal/githist"
	"winnow/internal/index"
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
