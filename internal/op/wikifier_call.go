package op

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"time"

	"winnow/internal/storage"
)

// This file applies the arguments that all of wikifier's tools take.

// rootedAt returns the project that a call names, or else the usual one.
func (e *Env) rootedAt(ctx context.Context, root string) (p *project, err error) {
	if p, err = e.locate(ctx); root != "" && (err != nil || !isSameFile(root, p.dir)) {
		switch {
		case e.Served && !e.profile().Roams && err == nil:
			err = invalid("this server is for %s, and not for %s; leave out project_root, or start a server there", p.dir, root)
		case e.Served && !e.profile().Roams:
		case !isDir(root):
			err = invalid("project_root %s does not exist or is not a folder; give the project's absolute path", root)
		default:
			// The storage and settings that a server was given are its own project's.
			if e.ProjectDir = root; e.Served {
				e.StorageDir, e.ConfigFile = filepath.Join(root, storage.DefaultName), ""
			}
			p, err = e.locate(ctx)
		}
	}
	if err != nil {
		status := e.statusOf(err)
		status.ErrorType = ErrorProjectRoot
		return nil, status
	}
	p.scoped = true
	return p, nil
}

// deadline returns the time that a call may take, or 0 for any.
func (e *Env) deadline(seconds int) time.Duration {
	const most = 24 * 60 * 60
	if seconds > 0 || !e.Served {
		return time.Duration(min(seconds, most)) * time.Second
	}
	if given, err := strconv.ParseFloat(e.Getenv("WINNOW_MCP_DEADLINE_S"), 64); err == nil && given >= 0 {
		return time.Duration(min(given, most) * float64(time.Second))
	}
	return e.profile().Deadline
}

// within runs a call under its deadline. One that ends late, but well, still counts.
func within[R any](ctx context.Context, limit time.Duration, run func(context.Context) (R, error)) (R, error) {
	if limit == 0 {
		return run(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	result, err := run(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		status := failure(ErrorDeadline, "the call was stopped after %v; give a larger timeout_s, or build the index first with `winnow analyze`", limit)
		status.TimedOut, status.MayStillComplete = true, new(false)
		return result, status
	}
	return result, err
}

// AsksForText reports whether the arguments of a tool ask for an answer in words.
func (o *Operation) AsksForText(data []byte) bool {
	args, _ := o.readArgs(data)
	common, ok := args.(interface{ common() WikiArgs })
	return ok && common.common().Format == "text"
}
