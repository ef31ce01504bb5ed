package team

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"winnow/internal/refusal"
	"winnow/internal/sqldb"
)

// The statuses of an UploadSession.
const (
	Pending   = "pending"
	Completed = "completed"
	Failed    = "error"
)

// An UploadSession is what a client sends as one run.
type UploadSession struct {
	Seq, Project int64
	ID, Status   string
	// IsSession is set if it waits to be finalized, and does not end with its first file.
	IsSession      bool
	Commit, Branch string
	Tags           map[string]string
	// Message says why it has no run.
	Message          string
	FailedFiles      int
	Created, Updated time.Time
	// PendingFiles counts those that lack parts. It is not written.
	PendingFiles int

	revision int64
}

const selectUploads = `SELECT seq, project, id, status, is_session, commit_sha, branch, tags, message, failed_files, revision, created_at, updated_at,
	(SELECT COUNT(*) FROM upload_files f WHERE f.upload = u.seq AND NOT f.complete) FROM uploads u`

func uploads(ctx context.Context, c *sqldb.Conn, rest string, args ...any) ([]UploadSession, error) {
	return sqldb.List(ctx, c, func(u *UploadSession) []any {
		return []any{
			&u.Seq, &u.Project, &u.ID, &u.Status, &u.IsSession, &u.Commit, &u.Branch, sqldb.AsJSON(&u.Tags), &u.Message, &u.FailedFiles, &u.revision,
			sqldb.AsTime(&u.Created), sqldb.AsTime(&u.Updated), &u.PendingFiles,
		}
	}, selectUploads+rest, args...)
}

// Upload returns one of a project's.
func (s *Store) Upload(ctx context.Context, project int64, id string) (*UploadSession, error) {
	rows, err := uploads(ctx, s.conn(), " WHERE project = ? AND id = ?", project, sqldb.AsText(id))
	return found("upload", rows, err)
}

// FindUpload returns the latest that has an id among the projects in which an actor has a scope, and its project.
func (s *Store) FindUpload(ctx context.Context, a *Actor, id string, scope Scope) (*UploadSession, *Project, error) {
	projects, err := s.Projects(ctx, a, "")
	if err = cmp.Or(a.Needs(scope), err); err != nil {
		return nil, nil, err
	}
	numbers, byNumber := make([]int64, len(projects)), map[int64]*Project{}
	for i := range projects {
		numbers[i], byNumber[projects[i].Number] = projects[i].Number, &projects[i]
	}
	rows, err := uploads(ctx, s.conn(), " WHERE project IN "+sqldb.Among(numbers)+" AND id = ? ORDER BY seq DESC", sqldb.AsText(id))
	u, err := found("run or upload", rows, err)
	if err != nil {
		return nil, nil, err
	}
	return u, byNumber[u.Project], nil
}

// Uploads returns a page of a project's, newest first, and the number on all pages. Commit is the start of one.
func (s *Store) Uploads(ctx context.Context, project int64, commit, branch string, limit, offset int) ([]UploadSession, int, error) {
	where, args := " WHERE project = ? AND LOWER(commit_sha) LIKE ? ESCAPE '!'", []any{project, sqldb.Containing(strings.ToLower(commit))[1:]}
	if branch != "" {
		where, args = where+" AND branch = ?", append(args, sqldb.AsText(branch))
	}
	total, err := sqldb.One[int](ctx, s.conn(), "SELECT COUNT(*) FROM uploads"+where, args...)
	if err != nil {
		return nil, 0, err
	}
	rows, err := uploads(ctx, s.conn(), where+" ORDER BY created_at DESC, seq DESC LIMIT ? OFFSET ?", append(args, limit, offset)...)
	return rows, total, err
}

// TagsOf returns those of some of a project's uploads, by id.
func (s *Store) TagsOf(ctx context.Context, project int64, ids []string) (map[string]map[string]string, error) {
	args := []any{project}
	for _, id := range ids {
		args = append(args, id)
	}
	rows, err := uploads(ctx, s.conn(), " WHERE project = ? AND id IN (''"+strings.Repeat(", ?", len(ids))+")", args...)
	tags := map[string]map[string]string{}
	for _, u := range rows {
		tags[u.ID] = u.Tags
	}
	return tags, err
}

// ErrTaken reports that a project has an upload of that id.
var ErrTaken = errors.New("the upload's id is taken")

// AddUpload stores one, in a transaction that holds its project's lock.
func (s *Store) AddUpload(ctx context.Context, tx *sqldb.Conn, u *UploadSession) (err error) {
	u.Created, u.Updated = time.UnixMilli(s.now()).UTC(), time.UnixMilli(s.now()).UTC()
	u.Seq, err = sqldb.One[int64](ctx, tx, `INSERT INTO uploads (project, id, status, is_session, commit_sha, branch, tags, message, failed_files, revision, created_at, updated_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, '', 0, 0, ?, ?) ON CONFLICT DO NOTHING RETURNING seq`,
		u.Project, u.ID, u.Status, u.IsSession, u.Commit, u.Branch, sqldb.ToJSON(u.Tags), s.now(), s.now())
	if err == nil && u.Seq == 0 {
		return ErrTaken
	}
	return err
}

// OpenUpload stores one that is pending, or returns the one that has its id.
func (s *Store) OpenUpload(ctx context.Context, u *UploadSession) (*UploadSession, error) {
	u.Status = Pending
	if err := s.db.Write(ctx, u.Project, func(tx *sqldb.Conn) error { return s.AddUpload(ctx, tx, u) }); !errors.Is(err, ErrTaken) {
		return u, err
	}
	return s.Upload(ctx, u.Project, u.ID)
}

// ErrMoved reports that an upload has ended, or has other files, since it was read.
var ErrMoved = errors.New("the upload has changed")

// EndUpload stores its Status, Message, FailedFiles, Commit and Branch, in a transaction that holds its project's lock.
func (s *Store) EndUpload(ctx context.Context, tx *sqldb.Conn, u *UploadSession) error {
	count, err := tx.Count(ctx, "UPDATE uploads SET status = ?, message = ?, failed_files = ?, commit_sha = ?, branch = ?, updated_at = ? WHERE seq = ? AND status = ? AND revision = ?",
		u.Status, sqldb.AsText(u.Message), u.FailedFiles, u.Commit, u.Branch, s.now(), u.Seq, Pending, u.revision)
	if err == nil && count == 0 {
		return ErrMoved
	}
	return err
}

// CheckPending refuses an upload that takes no more files.
func (u *UploadSession) CheckPending() error {
	if u.Status != Pending {
		return refusal.Conflict.Errorf("this upload has ended; start another")
	}
	return nil
}

// change alters the files of an upload that is pending.
func (s *Store) change(ctx context.Context, u *UploadSession, write func(*sqldb.Conn) error) error {
	return s.db.Write(ctx, u.Project, func(tx *sqldb.Conn) error {
		count, err := tx.Count(ctx, "UPDATE uploads SET revision = revision + 1, updated_at = ? WHERE seq = ? AND status = ?", s.now(), u.Seq, Pending)
		if err != nil || count == 0 {
			return cmp.Or(err, new(UploadSession).CheckPending())
		}
		return write(tx)
	})
}

// SpentUploads returns some of a project's that have no run, and were last changed
// before a time: one for those that are pending, and one for those that have a message.
// Those whose run has been pruned are spent at once.
func (s *Store) SpentUploads(ctx context.Context, project int64, pending, ended time.Time) ([]UploadSession, error) {
	return uploads(ctx, s.conn(), ` WHERE project = ? AND NOT EXISTS (SELECT 1 FROM runs r WHERE r.project = u.project AND r.id = u.id)
		AND (status = ? AND updated_at < ? OR status <> ? AND (message = '' OR updated_at < ?)) LIMIT 500`, project, Pending, pending.UnixMilli(), Pending, ended.UnixMilli())
}

// RemoveUpload leaves its blobs to the caller.
func (s *Store) RemoveUpload(ctx context.Context, u *UploadSession) error {
	return s.db.Write(ctx, u.Project, func(tx *sqldb.Conn) error {
		return errors.Join(
			tx.Exec(ctx, "DELETE FROM chunks WHERE upload = ?", u.Seq), tx.Exec(ctx, "DELETE FROM upload_files WHERE upload = ?", u.Seq),
			tx.Exec(ctx, "DELETE FROM uploads WHERE seq = ?", u.Seq))
	})
}
