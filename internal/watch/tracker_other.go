//go:build !linux

package watch

import (
	"context"
	"errors"

	"winnow/internal/git"
)

// A tracker needs inotify, which queues an event before the write that causes it returns.
type tracker struct{ changed chan struct{} }

func newTracker(context.Context, *Options) (*tracker, error) { return nil, errors.ErrUnsupported }

func (*tracker) scan(context.Context) (*git.Scan, error) { return nil, errors.ErrUnsupported }

func (*tracker) listen(context.Context) {}

func (*tracker) close() {}

// NewClient has no watcher to ask here.
func NewClient(string) git.Watcher { return nil }
