package op

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"winnow/internal/history"
	"winnow/internal/profile"
)

// workerFlag starts the arguments of a job's worker.
const workerFlag = "--job-worker"

// workerArgs returns what RunJob reads. The profile is among them, since the
// worker is started by the program's real name, and not by a link's.
func (p *project) workerArgs(job *history.Job, v view, force bool) []string {
	return []string{
		workerFlag, job.ID, job.Kind, p.dir, p.storage, filepath.Join(p.root, v.dir), strconv.FormatBool(force),
		v.shard, p.profile().Name, strconv.FormatBool(p.AllowRepoExtractor),
	}
}

// RunJob does a job's work, if args are those of a worker process.
func RunJob(args []string) (code int, ok bool) {
	if len(args) != 11 || args[1] != workerFlag {
		return 0, false
	}
	// Standard error is for the cause of a death alone.
	unheard := func(string) {}
	env := &Env{ProjectDir: args[4], StorageDir: args[5], Profile: profile.Of(args[9]), AllowRepoExtractor: args[10] == "true", Note: unheard, Warn: unheard}
	env.Getenv = env.Profile.Getenv(os.Getenv)
	defer env.Close()
	// The storage is enough to record that the project is gone.
	w := &worker{project: &project{Env: env, storage: args[5]}, id: args[2]}
	if err := w.run(context.Background(), func(ctx context.Context) (any, error) {
		if args[3] == "update" {
			return update(ctx, env, ShardArgs{args[8]})
		}
		return analyze(ctx, env, AnalyzeArgs{Directory: args[6], Force: args[7] == "true", Wait: true, ShardArgs: ShardArgs{args[8]}})
	}); err != nil {
		_, _ = fmt.Fprintln(os.Stderr, err)
		return 1, true
	}
	return 0, true
}

// A worker keeps a job's record while the work goes on.
type worker struct {
	*project
	id       string
	progress atomic.Int64
}

const (
	// parsedPct is the progress once all files are parsed. Linking is the rest.
	parsedPct = 90
	// lookPause is the time between two looks at the record.
	lookPause = 50 * time.Millisecond
)

// run returns an error only if the outcome could not be stored.
func (w *worker) run(ctx context.Context, work func(context.Context) (any, error)) error {
	store, err := w.openHistory(ctx)
	if err != nil {
		return err
	}
	job, err := store.Job(ctx, w.id)
	if job == nil || job.Status != history.Queued {
		return cmp.Or(err, fmt.Errorf("job %s is not queued", w.id))
	}
	job.Status, job.PID = history.Running, os.Getpid()
	if err := w.saveJob(ctx, job); err != nil {
		return err
	}
	w.Progress = func(done, total int) { w.progress.Store(int64(parsedPct * done / total)) }
	working, stop := context.WithCancel(ctx)
	var follower sync.WaitGroup
	follower.Go(func() {
		defer stop()
		w.follow(working, store)
	})
	result, err := guarded(func() (any, error) { return work(working) })
	cancelled := working.Err() != nil
	stop()
	follower.Wait()

	switch job.Progress = int(w.progress.Load()); {
	case err == nil:
		data, _ := Marshal(result)
		job.Status, job.Progress, job.Result = history.Completed, 100, strings.TrimSpace(string(data))
	case cancelled:
		job.Status = history.Cancelled
	default:
		status := w.statusOf(err)
		job.Status, job.Error = history.Failed, strings.TrimSuffix(status.Message+"; "+status.Hint, "; ")
	}
	return w.saveJob(ctx, job)
}

// follow stores the progress, until the job is asked to stop or ctx ends. A
// failure to look or to store costs only that turn.
func (w *worker) follow(ctx context.Context, store *history.Store) {
	for ctx.Err() == nil {
		job, err := store.Job(ctx, w.id)
		if err == nil && (job == nil || job.Cancelling) {
			return
		}
		if progress := int(w.progress.Load()); err == nil && progress > job.Progress {
			job.Progress = progress
			_ = w.saveJob(ctx, job)
		}
		select {
		case <-ctx.Done():
		case <-time.After(lookPause):
		}
	}
}
