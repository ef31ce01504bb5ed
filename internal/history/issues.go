package history

import (
	"context"
	"time"

	"winnow/internal/sqldb"
)

// An Issue is one way in which one test fails.
type Issue struct {
	Number int64
	Open   bool
	Test
	// Anchor and Branch are as of its latest failure.
	Anchor Anchor
	Branch string
	// Kind is the error, masked.
	Kind            string
	Count, Reopened int
	First, Last     Sighting
	// LastTree is the fingerprint of the files on which it last failed.
	LastTree int64
	// These are from its latest failure.
	Class, Cluster, Error, Location, Excerpt string
	// Suspects are those of the failure that opened it, or last opened it again.
	Suspects []Suspect
	// Fix is nil while it is open.
	Fix *Fix
}

// An Anchor is how far a test was known in the project, and so whether its
// removal can be seen.
type Anchor int

// The anchors. Their values are stored.
const (
	Adrift Anchor = iota
	// InTree is for a test of which only the file is known.
	InTree
	InIndex
)

// A Sighting is when and where a test failed.
type Sighting struct {
	At     time.Time
	Commit string
}

// A Suspect is a change that may have broken a test.
type Suspect struct {
	File string `json:"file"`
	// Unit is the symbol, unless the file changed as a whole.
	Unit   string  `json:"unit,omitempty"`
	Line   int     `json:"line,omitempty"`
	Score  float64 `json:"score"`
	Reason string  `json:"reason"`
}

// A Fix is what closed an issue.
type Fix struct {
	At time.Time `json:"at"`
	// Commit is a short hash, or a note in its place.
	Commit string      `json:"commit"`
	Files  []FixedFile `json:"files"`
}

// A FixedFile is a file that changed between a failure and the next pass.
type FixedFile struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}

const issueColumns = `number, is_open, anchor, branch, kind, failures, reopened, first_at, first_commit, last_at, last_commit, last_tree,
	class, cluster, error, location, excerpt, suspects, fix`

func (i *Issue) fields() []any {
	return append(i.Test.fields(), &i.Number, &i.Open, &i.Anchor, &i.Branch, &i.Kind, &i.Count, &i.Reopened, sqldb.AsTime(&i.First.At), &i.First.Commit,
		sqldb.AsTime(&i.Last.At), &i.Last.Commit, &i.LastTree, &i.Class, &i.Cluster, &i.Error, &i.Location, &i.Excerpt, sqldb.AsJSON(&i.Suspects), sqldb.AsJSON(&i.Fix))
}

// Issues returns the open issues, or all, last seen first.
func (r *Reader) Issues(ctx context.Context, all bool) ([]Issue, error) {
	query := "SELECT " + testColumns + ", " + issueColumns + " FROM issues i CROSS JOIN tests t WHERE t.id = i.test AND i.project = ?"
	if !all {
		query += " AND is_open"
	}
	return sqldb.List(ctx, r.conn, (*Issue).fields, query+" ORDER BY last_at DESC, number", r.project)
}

// maxIssues is the number of issues beyond which the oldest closed ones go.
const maxIssues = 300

// SetIssues stores new and changed issues.
func (tx *Tx) SetIssues(ctx context.Context, issues []*Issue) error {
	if len(issues) == 0 {
		return nil
	}
	numbers := make([]int64, len(issues))
	for at, i := range issues {
		numbers[at] = i.Number
	}
	if err := tx.conn.Exec(ctx, "DELETE FROM issues WHERE project = ? AND number IN "+sqldb.Among(numbers), tx.project); err != nil {
		return err
	}
	err := tx.conn.Insert(ctx, "INSERT INTO issues (project, test, "+issueColumns+")", sqldb.RowOf(tx.project, 20), "", len(issues), func(args []any, at int) []any {
		i := issues[at]
		return append(args, int64(i.ID), i.Number, i.Open, int(i.Anchor), sqldb.AsText(i.Branch), sqldb.AsText(i.Kind), i.Count, i.Reopened, i.First.At.UnixMilli(), sqldb.AsText(i.First.Commit),
			i.Last.At.UnixMilli(), sqldb.AsText(i.Last.Commit), i.LastTree, i.Class, i.Cluster, sqldb.AsText(i.Error), sqldb.AsText(i.Location), sqldb.AsText(i.Excerpt), sqldb.ToJSON(i.Suspects), sqldb.ToJSON(i.Fix))
	})
	if err != nil {
		return err
	}
	count, err := sqldb.One[int](ctx, tx.conn, "SELECT COUNT(*) FROM issues WHERE project = ?", tx.project)
	if err != nil || count <= maxIssues {
		return err
	}
	// The highest number stays, so that no number is ever given twice.
	return tx.conn.Exec(ctx, `DELETE FROM issues WHERE project = ? AND number IN (
		SELECT number FROM issues WHERE project = ? AND NOT is_open AND number < (SELECT MAX(number) FROM issues WHERE project = ?)
		ORDER BY last_at, number LIMIT ?)`, tx.project, tx.project, tx.project, count-maxIssues)
}
