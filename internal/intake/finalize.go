package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"winnow/internal/analytics"
	"winnow/internal/history"
	"winnow/internal/refusal"
	"winnow/internal/report"
	"winnow/internal/sqldb"
	"winnow/internal/team"
	"winnow/internal/triage"
)

// This file makes a run of an upload's files.

// MaxRun is the most bytes of a run's JSON, and of all the reports that are read for one.
const MaxRun = 128 << 20

// Finalize reads an upload's reports, and records them as one run: all of them, or
// if one is broken none. A second call changes nothing.
func (in *Intake) Finalize(ctx context.Context, p *team.Project, id string) (*team.UploadSession, error) {
	for range 3 {
		u, err := in.Team.Upload(ctx, p.Number, id)
		if err != nil || u.Status != team.Pending {
			return u, err
		}
		if err := in.finalize(ctx, p, u); !errors.Is(err, team.ErrMoved) {
			return u, err
		}
	}
	return nil, refusal.Conflict.Errorf("files are still coming in; finalize the upload once they have all been sent")
}

func (in *Intake) finalize(ctx context.Context, p *team.Project, u *team.UploadSession) error {
	files, err := in.Team.Files(ctx, u.Seq, "")
	if err != nil {
		return err
	} else if at := slices.IndexFunc(files, func(f team.File) bool { return !f.Complete }); at >= 0 {
		return refusal.Conflict.Errorf("%.200q lacks some parts; complete or abort it first", files[at].Name)
	}
	var a *triage.Analysis
	if at := slices.IndexFunc(files, func(f team.File) bool { return f.Name == analytics.IngestName }); at >= 0 {
		a, err = in.readIngest(ctx, p, u, &files[at])
	} else {
		a, err = in.readReports(ctx, p, u, files)
	}
	if err != nil {
		return err
	}
	if u.Status = team.Completed; u.FailedFiles > 0 {
		u.Status = team.Failed
	}
	if a == nil {
		u.Message = cmp.Or(u.Message, "no file is a test or coverage report, so no run was recorded; upload the runner's report too")
		return in.db.Write(ctx, p.Number, func(tx *sqldb.Conn) error { return in.Team.EndUpload(ctx, tx, u) })
	}
	a.Run.ID, u.Commit, u.Branch = u.ID, a.Run.Commit, a.Run.Branch
	return in.record(ctx, p, a, "", func(tx *history.Tx) error { return in.Team.EndUpload(ctx, tx.Conn(), u) })
}

// read gives a file to a parser. It returns the store's errors, and notes the parser's in the upload.
func (in *Intake) read(ctx context.Context, u *team.UploadSession, f *team.File, parse func(io.Reader) error) error {
	content := in.open(ctx, f, 0)
	defer content.Close()
	err := parse(content)
	if content.err == nil && err != nil {
		u.FailedFiles, u.Message = u.FailedFiles+1, cmp.Or(u.Message, "nothing was recorded: "+err.Error())
	}
	return content.err
}

func (in *Intake) readIngest(ctx context.Context, p *team.Project, u *team.UploadSession, f *team.File) (a *triage.Analysis, err error) {
	err = in.read(ctx, u, f, func(r io.Reader) (err error) {
		var given analytics.Ingest
		if err = json.UnmarshalRead(io.LimitReader(r, MaxRun), &given); err == nil {
			a, err = given.Join(in.Team.Now(), p.Number)
		}
		return err
	})
	return a, err
}

func (in *Intake) readReports(ctx context.Context, p *team.Project, u *team.UploadSession, files []team.File) (*triage.Analysis, error) {
	var all *report.Report
	room := int64(MaxRun)
	for i := range files {
		f := &files[i]
		if !report.MayBeOne(f.Name) {
			continue
		}
		err := in.read(ctx, u, f, func(r io.Reader) error {
			limited := &io.LimitedReader{R: r, N: room + 1}
			one, err := report.Read(f.Name, limited)
			switch {
			case report.IsOther(f.Name, f.Size, err):
				return nil
			case limited.N == 0:
				return fmt.Errorf("the reports have over %d MiB; send them with `winnow upload`, which reads them first", MaxRun>>20)
			case err != nil:
			case all == nil:
				all = one
			default:
				all.Merge(one)
			}
			room -= min(room, f.Size)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if all == nil || u.FailedFiles > 0 {
		return nil, nil
	}
	all.Framework = cmp.Or(u.Tags["framework"], u.Tags["test_framework"], all.Framework)
	run := history.Run{Source: history.Uploaded, Commit: u.Commit, Branch: u.Branch, Started: u.Created.Truncate(time.Millisecond), Duration: all.Took()}
	// An uploader names the commit that its job checked out.
	analytics.AssumeTree(&run, true)
	run.Tree = analytics.TreeIn(run.Tree, cmp.Or(u.Tags["testSuite"], u.Tags["test_suite"]))
	return triage.Join(all, run, &triage.Workspace{}, p.Number), nil
}
