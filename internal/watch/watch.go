// Package watch waits until a work tree may have changed, and on Linux tells
// other commands what has, so that they need not scan it.
//
// It may wake its caller for nothing, but misses no change that is made after
// New or Wait has returned. It never writes to the tree or to git's folder.
package watch

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"syscall"
	"time"

	"winnow/internal/git"
)

// Options says what to watch.
type Options struct {
	// Root is the work tree. Repo is nil if that is not a repository.
	Root string
	Repo *git.Repo
	// Storage is the folder whose own files wake nobody.
	Storage string
	// Interval is the time between polls, and the longest that a stream of events
	// holds up a wake-up.
	Interval time.Duration
	// Poll does without the system's events.
	Poll bool
	// Warn is told why the Watcher has fallen back to polling.
	Warn func(message string)
}

const (
	// quiet is the pause that ends a burst of events, such as a checkout's.
	quiet = 100 * time.Millisecond
	// recheck bounds the wait for a change that sends no event, as on a network disk.
	recheck = time.Minute
)

// A Watcher is for one goroutine. The caller must call Close.
type Watcher struct {
	opts Options
	// watches is nil while polling.
	watches *watches
	// tracker, if set, covers the work tree, and watches only git's folder.
	tracker *tracker
}

// New starts to watch.
func New(ctx context.Context, opts Options) *Watcher {
	w := &Watcher{opts: opts}
	w.renew(ctx)
	return w
}

// Name says what the Watcher waits on.
func (w *Watcher) Name() string {
	switch {
	case w.watches == nil:
		return "poll"
	case runtime.GOOS == "linux":
		return "inotify"
	case runtime.GOOS == "windows":
		return "ReadDirectoryChangesW"
	}
	return "kqueue"
}

// renew replaces all watches. Patching them would go wrong when a folder is
// renamed, since those below it keep their old names. Events between the two
// sets do not matter, as the caller looks at the tree next.
func (w *Watcher) renew(ctx context.Context) {
	if w.unwatch(); w.opts.Poll {
		return
	}
	if w.tracker == nil && w.opts.Repo != nil {
		// Whatever stops it, plain watches may do, or will say why not.
		w.tracker, _ = newTracker(ctx, &w.opts)
	}
	var err error
	w.watches, err = newWatches(ctx, &w.opts, w.tracker == nil)
	// Trouble with git is the caller's to report, and may pass.
	if _, ofGit := errors.AsType[*git.Error](err); err == nil || ofGit || ctx.Err() != nil {
		return
	}
	if errors.Is(err, syscall.ENOSPC) {
		err = errors.New("the system has no watches left (raise fs.inotify.max_user_watches)")
	}
	w.Close()
	w.opts.Poll = true
	w.opts.Warn(fmt.Sprintf("polling every %v, since the files cannot be watched: %v", w.opts.Interval, err))
}

// Wait returns once something may have changed, or with the error of ctx. If
// soon is set, it takes no longer than the interval.
func (w *Watcher) Wait(ctx context.Context, soon bool) error {
	longest := w.opts.Interval
	if w.watches != nil && !soon {
		longest = max(longest, recheck)
	}
	if w.watches == nil {
		select {
		case <-ctx.Done():
		case <-time.After(longest):
			w.renew(ctx)
		}
	} else if w.gather(ctx, longest) != edited {
		w.renew(ctx)
	}
	if w.tracker == nil {
		return ctx.Err()
	}
	// A scan watches the folders that are new. The watcher that answered until now may have ended.
	if _, err := w.tracker.scan(ctx); err == nil {
		w.tracker.listen(ctx)
	} else {
		w.Close()
		w.renew(ctx)
	}
	return ctx.Err()
}

// Answers reports whether commands can ask the Watcher what has changed.
func (w *Watcher) Answers() bool { return w.tracker != nil }

// gather waits for a burst of events to end, and returns the greatest of their effects.
func (w *Watcher) gather(ctx context.Context, longest time.Duration) (all effect) {
	timer := time.NewTimer(longest)
	defer timer.Stop()
	var deadline time.Time
	var tracked <-chan struct{}
	if w.tracker != nil {
		tracked = w.tracker.changed
	}
	for {
		var next effect
		select {
		case <-ctx.Done():
			return all
		case <-timer.C:
			return all
		case <-tracked:
			next = edited
		case <-w.watches.Errors:
			next = moved // events were lost
		case event := <-w.watches.Events:
			next = w.watches.effectOf(event)
		}
		if next == none {
			continue
		}
		if all == none {
			deadline = time.Now().Add(w.opts.Interval)
		}
		left := time.Until(deadline)
		if all = max(all, next); left <= 0 {
			return all
		}
		timer.Reset(min(quiet, left))
	}
}

// Close removes the watches.
func (w *Watcher) Close() {
	if w.unwatch(); w.tracker != nil {
		w.tracker.close()
		w.tracker = nil
	}
}

func (w *Watcher) unwatch() {
	if w.watches != nil {
		_ = w.watches.Close()
		w.watches = nil
	}
}
