package op

import (
	"context"
	"errors"
	"fmt"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/history"
)

// uploadResults records a run as import does, from values in place of files.
func uploadResults(ctx context.Context, env *Env, args analytics.Upload) (theirs *analytics.Receipt, err error) {
	if env.Host != nil {
		return env.Host.Ingest(ctx, args.ProjectID, analytics.IngestFor(&args))
	}
	p, err := env.locateByID(ctx, args.ProjectID)
	if err != nil {
		return nil, err
	}
	if args.ProjectID != localID && p.hub() != nil {
		err = p.callTeam(ctx, "upload_test_results", args.ProjectID, &args, &theirs)
		return theirs, err
	}
	rep, run, err := args.Read(time.Now())
	if err == nil {
		err = checkCommit(args.Commit)
	}
	if err != nil {
		return nil, fmt.Errorf("nothing was recorded: %w", err)
	}
	if receipt, err := p.earlierUpload(ctx, run.ID); receipt != nil || err != nil {
		return receipt, err
	}
	env.warnIfFuture("the start", run.Started)
	r := &recording{project: p, sighting: p.lookAround(ctx, nil, nil)(), report: rep, run: run, wait: patientWait}
	r.workspace.Confined = true
	result, err := r.take(ctx, nil, args.Commit)
	if err == nil {
		return analytics.ReceiptFor(&result.Run, false), nil
	}
	// Another call may have stored that id meanwhile.
	if receipt, _ := p.earlierUpload(ctx, run.ID); receipt != nil {
		return receipt, nil
	}
	return nil, fmt.Errorf("nothing was recorded: %w", err)
}

// earlierUpload returns the receipt of the run that has an id, or nil.
func (p *project) earlierUpload(ctx context.Context, id string) (*analytics.Receipt, error) {
	if id == "" {
		return nil, nil
	}
	store, err := p.openHistory(ctx)
	if errors.Is(err, history.ErrNone) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	run, err := store.RunByID(ctx, id)
	if run == nil {
		return nil, err
	}
	return analytics.ReceiptFor(run, true), nil
}
