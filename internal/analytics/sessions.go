package analytics

import (
	"context"
	"time"

	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/text"
)

// SessionArgs is the arguments of UploadStatus.
type SessionArgs struct {
	ListArgs
	SessionID string `json:"sessionId" help:"show just this one; it is the run's id"`
}

// Sessions is a page of sessions, or else one with what it holds.
type Sessions struct {
	Sessions []Session         `json:"sessions,omitzero"`
	Page     *Page             `json:"pagination,omitempty"`
	Session  *Session          `json:"session,omitempty"`
	Runs     []SessionRun      `json:"testRuns,omitzero"`
	Coverage []SessionCoverage `json:"coverageReports,omitzero"`
}

// A Session is an upload, or a run that is seen as one.
type Session struct {
	ID           string            `json:"id"`
	ProjectID    string            `json:"projectId"`
	UniqueID     string            `json:"uniqueId"`
	Tags         map[string]string `json:"tags"`
	Commit       *string           `json:"commitSha"`
	Branch       *string           `json:"branch"`
	Status       string            `json:"processingStatus" enum:"pending completed error"`
	PendingFiles int               `json:"pendingFileCount"`
	FailedFiles  int               `json:"failedFileCount"`
	Created      time.Time         `json:"createdAt"`
	Updated      time.Time         `json:"updatedAt"`
	// Message says why it has no run.
	Message string `json:"message,omitempty"`
}

// A SessionRun is the results that a session holds.
type SessionRun struct {
	ID        string         `json:"id"`
	Framework *string        `json:"framework"`
	Summary   report.Summary `json:"summary"`
	Created   time.Time      `json:"createdAt"`
}

// A SessionCoverage is the coverage that a session holds.
type SessionCoverage struct {
	ID      string    `json:"id"`
	Format  string    `json:"format"`
	Created time.Time `json:"createdAt"`
}

// UploadStatus lists runs as sessions, or shows one.
func UploadStatus(ctx context.Context, p *Project, args SessionArgs) (*Sessions, error) {
	if p.Uploads != nil {
		return p.Uploads(ctx, args)
	}
	if args.SessionID == "" {
		runs, page, err := p.runs(ctx, args.ListArgs, nil)
		return &Sessions{Sessions: each(runs, p.session), Page: &page}, err
	}
	run, err := FindRun(ctx, p.History, args.SessionID)
	if err != nil {
		return nil, err
	}
	return OneSession(p.session(run), run), nil
}

// OneSession shows a session with what its run holds. That may be nil.
func OneSession(s Session, run *history.Run) *Sessions {
	one := &Sessions{Session: &s, Runs: []SessionRun{}, Coverage: []SessionCoverage{}}
	if run == nil {
		return one
	}
	if run.Coverage != "" {
		one.Coverage = append(one.Coverage, SessionCoverage{run.ID, run.Coverage, run.Started})
	}
	if run.Coverage == "" || run.Total > 0 || !run.Green {
		one.Runs = append(one.Runs, SessionRun{run.ID, frameworkOf(run), run.Summary, run.Started})
	}
	return one
}

func (p *Project) session(run *history.Run) Session {
	s := Session{
		ID: run.ID, ProjectID: p.ID, UniqueID: run.ID, Commit: text.OrNull(run.Commit), Branch: text.OrNull(run.Branch), Status: "completed",
		Created: run.Started, Updated: run.Started,
	}
	s.Tags = TagsOf(run)
	return s
}

// TagsOf says how a run was recorded.
func TagsOf(run *history.Run) map[string]string {
	tags := map[string]string{"source": string(run.Source)}
	if run.CI != "" {
		tags["ciProvider"] = run.CI
	}
	return tags
}
