package op

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"winnow/internal/background"
	"winnow/internal/history"
	"winnow/internal/storage"
)

// A job is a record in the history and a worker that holds the storage's job
// lock. The lock is taken before the record is stored, and kept until after the
// outcome is, so an active record with a free lock is that of a dead worker.

// StartJobArgs is the arguments of start_job.
type StartJobArgs struct {
	Kind      string `json:"kind" is:"required positional flag" enum:"analyze update" help:"the KIND of job: analyze or update"`
	Directory string `json:"directory" help:"the DIR that analyze reports on"`
	Force     bool   `json:"force" help:"make analyze parse every file again"`
	ShardArgs
}

// JobArgs names a job.
type JobArgs struct {
	JobID string `json:"job_id" is:"required positional flag" help:"the job's ID"`
}

// CancelRequested is the status of a job that cancel_job has asked to stop.
const CancelRequested = "cancel_requested"

// A Job is how a job stands.
type Job struct {
	JobID string `json:"job_id"`
	// Status is queued, running, completed, cancelled or failed, or CancelRequested.
	Status      string `json:"status"`
	Kind        string `json:"kind"`
	ProgressPct int    `json:"progress_pct"`
	// Cancelling and PID are given while the job is active.
	Cancelling bool `json:"cancel_requested,omitempty"`
	PID        int  `json:"pid,omitempty"`
	// Result is that of the operation, once it has completed.
	Result  json.RawMessage `json:"result,omitempty"`
	Error   string          `json:"error,omitempty"`
	Message string          `json:"message,omitempty"`
}

func newJob(record *history.Job) *Job {
	job := &Job{
		JobID: record.ID, Status: string(record.Status), Kind: record.Kind, ProgressPct: record.Progress,
		Result: json.RawMessage(record.Result), Error: record.Error,
	}
	if record.IsActive() {
		job.Cancelling, job.PID = record.Cancelling, record.PID
	}
	return job
}

func startJob(ctx context.Context, env *Env, args StartJobArgs) (*Job, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	v, err := p.view(args.Directory, args.Shard)
	if err != nil {
		return nil, err
	}
	return p.queueJob(ctx, args.Kind, v, args.Force)
}

func (p *project) jobLock() string { return filepath.Join(p.storage, storage.JobLock) }

// queueJob stores a job and starts its worker. If one is active, the error is a
// *Status with that one's id.
func (p *project) queueJob(ctx context.Context, kind string, v view, force bool) (*Job, error) {
	job := &history.Job{ID: uuid.NewString()[24:], Kind: kind, Status: history.Queued}
	var lock *background.Lock
	err := p.writeHistory(ctx, true, func(tx *history.Tx) (err error) {
		if lock == nil {
			if lock, err = p.takeJobLock(ctx, tx); err != nil {
				return err
			}
		}
		if err := p.buryJob(ctx, tx); err != nil {
			return err
		}
		if err := tx.QueueJob(ctx, job.ID, kind, time.Now()); err != nil {
			return err
		}
		_, err = tx.PruneJobs(ctx, time.Now())
		return err
	})
	if lock != nil {
		defer lock.Close()
	}
	if errors.Is(err, background.ErrHeld) {
		return nil, fmt.Errorf("%s is held by a process that has no job; end that process, and try again", p.jobLock())
	} else if err != nil {
		return nil, err
	}
	if err := lock.Start(p.dir, p.workerArgs(job, v, force)...); err != nil {
		err = fmt.Errorf("cannot start the job's process: %w; run `winnow %s` instead", err, kind)
		job.Status, job.Error = history.Failed, err.Error()
		// If this fails too, the free lock says that the job did.
		_ = p.saveJob(ctx, job)
		return nil, err
	}
	return newJob(job), nil
}

// takeJobLock fails with background.ErrHeld if it is worth trying again: a
// worker that has ended may be yet to exit, or another call may be looking.
func (p *project) takeJobLock(ctx context.Context, tx *history.Tx) (*background.Lock, error) {
	lock, err := background.TryLock(p.jobLock())
	if !errors.Is(err, background.ErrHeld) {
		return lock, err
	}
	if other, _ := p.activeJob(ctx, &tx.Reader); other != nil {
		status := invalid("job %s (%s) is still %s, and only one runs at a time", other.ID, other.Kind, other.Status)
		status.JobID, status.Kind, status.Hint = other.ID, other.Kind, fmt.Sprintf("Poll `winnow job-status %s`, or run `winnow cancel-job %[1]s`.", other.ID)
		return nil, status
	}
	return nil, err
}

// buryJob records the failure of any active job, for a caller who knows that its worker is dead.
func (p *project) buryJob(ctx context.Context, tx *history.Tx) error {
	dead, err := tx.ActiveJob(ctx)
	if dead == nil {
		return err
	}
	return tx.UpdateJob(ctx, p.asDead(dead))
}

func (p *project) asDead(job *history.Job) *history.Job {
	job.Status, job.Error = history.Failed, "its process was killed, or never started; start the job again"
	if words := background.LastWords(p.jobLock()); words != "" {
		job.Error = "its process ended early: " + words
	}
	return job
}

func (p *project) saveJob(ctx context.Context, job *history.Job) error {
	return p.writeHistory(ctx, false, func(tx *history.Tx) error { return tx.UpdateJob(ctx, job) })
}

// readJob returns a job as it truly stands, or nil.
func (p *project) readJob(ctx context.Context, store *history.Reader, id string) (*history.Job, error) {
	job, err := store.Job(ctx, id)
	if job == nil || !job.IsActive() {
		return job, err
	}
	if held, err := background.IsHeld(p.jobLock()); held || err != nil {
		return job, err
	}
	// The worker may have stored its outcome and left since the first look.
	if job, err = store.Job(ctx, id); job == nil || !job.IsActive() {
		return job, err
	}
	return p.asDead(job), nil
}

// activeJob returns the job whose worker lives, or nil.
func (p *project) activeJob(ctx context.Context, store *history.Reader) (*history.Job, error) {
	job, err := store.ActiveJob(ctx)
	if job != nil {
		job, err = p.readJob(ctx, store, job.ID)
	}
	if job == nil || !job.IsActive() {
		return nil, err
	}
	return job, err
}

// busyWith returns the id of the active job, or "". A history that cannot be read has none.
func (p *project) busyWith(ctx context.Context) string {
	if held, _ := background.IsHeld(p.jobLock()); !held {
		return ""
	}
	if store, err := p.openHistory(ctx); err == nil {
		if job, _ := p.activeJob(ctx, &store.Reader); job != nil {
			return job.ID
		}
	}
	return ""
}

func jobStatus(ctx context.Context, env *Env, args JobArgs) (*Job, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	var record *history.Job
	store, err := p.openHistory(ctx)
	if err == nil {
		record, err = p.readJob(ctx, &store.Reader, args.JobID)
	}
	return foundJob(args.JobID, record, err)
}

func foundJob(id string, record *history.Job, err error) (*Job, error) {
	switch {
	case err != nil && !errors.Is(err, history.ErrNone):
		return nil, err
	case record == nil:
		return nil, invalid("job %.100q was not found; give the id that start-job returned for this project, in the last 7 days", id)
	}
	return newJob(record), nil
}

func cancelJob(ctx context.Context, env *Env, args JobArgs) (*Job, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	var record *history.Job
	err = p.writeHistory(ctx, false, func(tx *history.Tx) (err error) {
		if record, err = p.readJob(ctx, &tx.Reader, args.JobID); record == nil || err != nil || !record.IsActive() {
			return err
		}
		return tx.CancelJob(ctx, record.ID)
	})
	job, err := foundJob(args.JobID, record, err)
	switch {
	case err != nil:
	case record.IsActive():
		job.Status, job.Cancelling = CancelRequested, false
	default:
		job.Message = "The job had already ended, so there was nothing to cancel."
	}
	return job, err
}
