// Package intake turns what clients send to a hub into runs, by the analyses that the
// command line uses, and keeps the files that come with them.
//
// A call that returns no error has made all that it was given durable. It holds
// no state, so any number of processes can share one database and one blob store.
package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"winnow/internal/analytics"
	"winnow/internal/blob"
	"winnow/internal/config"
	"winnow/internal/history"
	"winnow/internal/refusal"
	"winnow/internal/sqldb"
	"winnow/internal/team"
	"winnow/internal/text"
	"winnow/internal/triage"
)

// An Intake is all that a hub stores.
type Intake struct {
	Team  *team.Store
	Blobs blob.Store
	// Results counts those that this process has recorded.
	Results atomic.Int64
	db      *sqldb.DB
	// secret signs the links to files.
	secret string
}

// Schemas returns those of a hub's database.
func Schemas() []*sqldb.Schema { return []*sqldb.Schema{history.Schema, team.Schema} }

// New migrates a database. Origin is the hub's public address.
func New(ctx context.Context, db *sqldb.DB, blobs blob.Store, origin string) (_ *Intake, err error) {
	for _, schema := range Schemas() {
		if err := schema.Migrate(ctx, db); err != nil {
			return nil, err
		}
	}
	if err := db.Write(ctx, sqldb.MigrationLock, func(tx *sqldb.Conn) error { return tx.Exec(ctx, history.NameIndex) }); err != nil {
		return nil, err
	}
	in := &Intake{Team: team.New(db, origin), Blobs: blobs, db: db}
	in.secret, err = in.Team.Secret(ctx, "links")
	return in, err
}

func (in *Intake) history(p *team.Project) *history.Store { return history.In(in.db, p.Number) }

// Project returns one as the analytics take it.
func (in *Intake) Project(p *team.Project) *analytics.Project {
	return &analytics.Project{
		ID: p.ID, Name: p.Name, History: &in.history(p).Reader, Files: &shelf{in, p}, Now: in.Team.Now().UTC().Truncate(time.Millisecond),
		Uploads: func(ctx context.Context, args analytics.SessionArgs) (*analytics.Sessions, error) {
			return in.sessions(ctx, p, args)
		},
		Tags: func(ctx context.Context, runs []string) (map[string]map[string]string, error) {
			return in.Team.TagsOf(ctx, p.Number, runs)
		},
	}
}

func retention(p *team.Project) history.Retention {
	return history.Retention{Runs: config.DefaultKeepRuns, Days: p.Retention}
}

// Ingest records a run, unless its id has been recorded.
func (in *Intake) Ingest(ctx context.Context, p *team.Project, given *analytics.Ingest) (*analytics.Receipt, error) {
	given.RunID = cmp.Or(given.RunID, uuid.NewString())
	a, err := given.Join(in.Team.Now(), p.Number)
	if err != nil {
		return nil, refusal.Invalid.Errorf("nothing was recorded: %v", err)
	}
	u := &team.UploadSession{Project: p.Number, ID: a.Run.ID, Status: team.Completed, Commit: a.Run.Commit, Branch: a.Run.Branch, Tags: analytics.TagsOf(&a.Run)}
	err = in.record(ctx, p, a, given.Baseline(), func(tx *history.Tx) error { return in.Team.AddUpload(ctx, tx.Conn(), u) })
	if !errors.Is(err, team.ErrTaken) {
		return analytics.ReceiptFor(&a.Run, false), err
	}
	earlier, err := in.history(p).RunByID(ctx, u.ID)
	if err == nil && earlier == nil {
		if u, err = in.Team.Upload(ctx, p.Number, u.ID); err == nil && (u.Status != team.Completed || u.Message != "") {
			err = refusal.Conflict.Errorf("an upload of files has this id; give the run another")
		}
	}
	return analytics.ReceiptFor(cmp.Or(earlier, &a.Run), true), err
}

func (in *Intake) record(ctx context.Context, p *team.Project, a *triage.Analysis, baseline string, first func(*history.Tx) error) error {
	store := in.history(p)
	if err := a.Assess(ctx, &store.Reader, cmp.Or(baseline, p.Branch)); err != nil {
		return err
	}
	err := a.Record(ctx, store, retention(p), in.Team.Now(), first)
	if err == nil {
		in.Results.Add(int64(a.Run.Total))
	}
	return err
}

// Judge says what a run's failures mean, and stores nothing. If a branch is named, it also compares the run with that.
func (in *Intake) Judge(ctx context.Context, p *team.Project, given *analytics.Ingest, branch string) (*analytics.Verdicts, error) {
	a, err := given.Join(in.Team.Now(), p.Number)
	if err != nil {
		return nil, refusal.Invalid.Wrap(err)
	}
	past, v := &in.history(p).Reader, &analytics.Verdicts{Baseline: cmp.Or(branch, given.Baseline(), p.Branch), Failures: []analytics.Verdict{}}
	if err := a.Assess(ctx, past, v.Baseline); err != nil {
		return nil, err
	}
	for _, f := range a.Failures {
		v.Failures = append(v.Failures, analytics.VerdictOn(a, f))
	}
	if branch != "" {
		v.Comparison, err = a.Compare(ctx, past, branch)
	}
	return v, err
}

func (in *Intake) sessions(ctx context.Context, p *team.Project, args analytics.SessionArgs) (*analytics.Sessions, error) {
	shown := func(u *team.UploadSession) analytics.Session {
		s := analytics.Session{
			ID: u.ID, ProjectID: p.ID, UniqueID: u.ID, Tags: u.Tags, Status: u.Status, PendingFiles: u.PendingFiles, FailedFiles: u.FailedFiles,
			Created: u.Created, Updated: u.Updated, Message: u.Message,
		}
		s.Commit, s.Branch = text.OrNull(u.Commit), text.OrNull(u.Branch)
		return s
	}
	if args.SessionID != "" {
		u, err := in.Team.Upload(ctx, p.Number, args.SessionID)
		if err != nil {
			return nil, err
		}
		run, err := in.history(p).RunByID(ctx, u.ID)
		return analytics.OneSession(shown(u), run), err
	}
	uploads, total, err := in.Team.Uploads(ctx, p.Number, args.Commit, args.Branch, args.Limit, args.Offset)
	list := &analytics.Sessions{Sessions: []analytics.Session{}, Page: new(analytics.PageOf(args.Limit, args.Offset, total))}
	for i := range uploads {
		list.Sessions = append(list.Sessions, shown(&uploads[i]))
	}
	return list, err
}

// Blob keys start with the project, and then the upload.

func projectPrefix(project int64) string { return fmt.Sprint(project, "/") }

func uploadPrefix(u *team.UploadSession) string { return fmt.Sprint(u.Project, "/", u.Seq, "/") }
