package history

import (
	"context"
	"time"

	"winnow/internal/sqldb"
)

// A JobStatus is how far a job has come.
type JobStatus string

// The statuses. A job with one of the first two is active, and a project has at most one such.
const (
	Queued    JobStatus = "queued"
	Running   JobStatus = "running"
	Completed JobStatus = "completed"
	Cancelled JobStatus = "cancelled"
	Failed    JobStatus = "failed"
)

const isActive = "status IN ('queued', 'running')"

// A Job is the record of some work in another process. Whether that process
// still lives is for the caller to find out.
type Job struct {
	ID, Kind string
	Status   JobStatus
	// Cancelling is set once the job has been asked to stop.
	Cancelling bool
	PID        int
	// Progress is a percentage.
	Progress int
	Queued   time.Time
	// Result is JSON, or "".
	Result, Error string
}

// IsActive reports whether the job is yet to end.
func (j *Job) IsActive() bool { return j.Status == Queued || j.Status == Running }

func (r *Reader) job(ctx context.Context, condition string, args ...any) (*Job, error) {
	return sqldb.First(sqldb.List(ctx, r.conn, func(j *Job) []any {
		return []any{&j.ID, &j.Kind, &j.Status, &j.Cancelling, &j.PID, &j.Progress, sqldb.AsTime(&j.Queued), &j.Result, &j.Error}
	}, "SELECT id, kind, status, cancelling, pid, progress, queued_at, result, error FROM jobs WHERE project = ? AND "+condition,
		append([]any{r.project}, args...)...))
}

// Job returns the job that has an id, or nil.
func (r *Reader) Job(ctx context.Context, id string) (*Job, error) {
	return r.job(ctx, "id = ?", sqldb.AsText(id))
}

// ActiveJob returns the job that has not ended, or nil.
func (r *Reader) ActiveJob(ctx context.Context) (*Job, error) { return r.job(ctx, isActive) }

// QueueJob adds a job. It fails if one is active.
func (tx *Tx) QueueJob(ctx context.Context, id, kind string, now time.Time) error {
	return tx.conn.Exec(ctx, `INSERT INTO jobs (project, id, kind, status, cancelling, pid, progress, queued_at, result, error)
		VALUES (?, ?, ?, ?, FALSE, 0, 0, ?, '', '')`, tx.project, id, kind, Queued, now.UnixMilli())
}

// UpdateJob stores an active job's status, process, progress and outcome. One
// that has ended stays as it is.
func (tx *Tx) UpdateJob(ctx context.Context, job *Job) error {
	return tx.conn.Exec(ctx, "UPDATE jobs SET status = ?, pid = ?, progress = ?, result = ?, error = ? WHERE project = ? AND id = ? AND "+isActive,
		job.Status, job.PID, job.Progress, job.Result, sqldb.AsText(job.Error), tx.project, job.ID)
}

// CancelJob asks an active job to stop.
func (tx *Tx) CancelJob(ctx context.Context, id string) error {
	return tx.conn.Exec(ctx, "UPDATE jobs SET cancelling = TRUE WHERE project = ? AND id = ? AND "+isActive, tx.project, id)
}

// How many jobs are kept, and for how long.
const (
	keptJobs = 100
	jobLife  = 7 * 24 * time.Hour
)

// PruneJobs removes the jobs that have ended and are no longer kept, and counts them.
func (tx *Tx) PruneJobs(ctx context.Context, now time.Time) (int, error) {
	return tx.conn.Count(ctx, "DELETE FROM jobs WHERE project = ? AND NOT "+isActive+
		" AND (queued_at < ? OR seq NOT IN (SELECT seq FROM jobs WHERE project = ? ORDER BY seq DESC LIMIT ?))",
		tx.project, now.Add(-jobLife).UnixMilli(), tx.project, keptJobs)
}
