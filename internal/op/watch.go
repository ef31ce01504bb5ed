package op

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"winnow/internal/watch"
)

// WatchArgs is the arguments of watch.
type WatchArgs struct {
	Once bool `json:"once" help:"update once, and exit"`
	// Interval is text since a command has no fractional flags.
	Interval string `json:"interval" default:"2" help:"the SECONDS between polls, and the most that constant edits delay an update"`
	Poll     bool   `json:"poll" help:"poll, as for a disk that sends no events"`
}

// The bounds of the interval, in seconds.
const (
	minInterval = 0.01
	maxInterval = 86400
)

// Watching says how the files are watched.
type Watching struct {
	Status       string  `json:"status"`
	IntervalSecs float64 `json:"interval_secs"`
	Watcher      string  `json:"watcher"`
	// Answers is set if other commands ask this one what has changed, and do not scan.
	Answers bool `json:"answers_commands"`
	// Update is what the round of --once did.
	Update *Update `json:"update,omitempty"`
}

// watchTree emits its result at the start, and returns nil once it is interrupted.
func watchTree(ctx context.Context, env *Env, args WatchArgs) (*Watching, error) {
	seconds, err := strconv.ParseFloat(args.Interval, 64)
	if inRange := seconds >= minInterval && seconds <= maxInterval; err != nil || !inRange {
		return nil, wrong("interval", "interval must be from %v to %v seconds; got %.100q", minInterval, maxInterval, args.Interval)
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	if !args.Once {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
	}
	watcher := watch.New(ctx, watch.Options{
		Root: p.root, Repo: p.repo, Storage: p.storage, Interval: time.Duration(seconds * float64(time.Second)), Poll: args.Poll, Warn: env.Warn,
	})
	defer watcher.Close()
	watching := &Watching{Status: "watching", IntervalSecs: seconds, Watcher: watcher.Name()}
	if args.Once {
		watching.Update, err = update(ctx, env, ShardArgs{})
		return watching, err
	}
	watching.Answers = watcher.Answers()
	env.Emit(watching)
	for warned := []string(nil); ; {
		var failed bool
		if warned, failed = watchRound(ctx, env.Fork(), warned); watcher.Wait(ctx, failed) != nil {
			return nil, nil
		}
	}
}

// watchRound updates the index and closes env. It returns its warnings, and
// does not repeat those of the round before.
func watchRound(ctx context.Context, env *Env, before []string) (warnings []string, failed bool) {
	defer env.Close()
	warn := env.Warn
	env.Warn = func(message string) {
		if warnings = append(warnings, message); !slices.Contains(before, message) {
			warn(message)
		}
	}
	done, err := guarded(func() (*Update, error) { return update(ctx, env, ShardArgs{}) })
	if err == nil {
		for _, warning := range done.ExtractorWarnings {
			env.Warn(warning)
		}
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		env.Warn("the update failed, and will be tried again: " + err.Error())
	case done.FilesUpdated > 0:
		env.Note(fmt.Sprintf("updated the index for %s in %.2f s", Plural(done.FilesUpdated, "file"), done.Seconds))
	case !done.EdgeRebuildSkipped:
		env.Note(fmt.Sprintf("updated the index in %.2f s; no code differs", done.Seconds))
	}
	return warnings, err != nil
}
