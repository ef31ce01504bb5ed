package cli

import (
	"encoding/json"
	"strings"

	"winnow/internal/history"
	"winnow/internal/op"
)

func (p page) jobResult(result any) {
	switch r := result.(type) {
	case *op.Job:
		p.job(r)
	case *op.Optimized:
		p.line("Removed %s, %s and %s, and freed %d kB.", op.Plural(r.LocksRemoved, "expired lock"), op.Plural(r.JobsRemoved, "old job"),
			op.Plural(r.TempFilesRemoved, "temporary file"), r.BytesFreed/1000)
	case *op.Watching:
		switch {
		case r == nil:
		case r.Update != nil:
			p.result(r.Update)
		case r.Watcher == "poll":
			p.line("Watching for changes every %v s. Press Ctrl-C to stop.", r.IntervalSecs)
		case r.Answers:
			p.line("Watching for changes with %s. Other commands now ask here, and do not scan. Press Ctrl-C to stop.", r.Watcher)
		default:
			p.line("Watching for changes with %s. Press Ctrl-C to stop.", r.Watcher)
		}
	}
}

func (p page) job(r *op.Job) {
	name := "Job " + r.JobID + " (" + r.Kind + ")"
	switch status := history.JobStatus(r.Status); {
	case status == op.CancelRequested, r.Cancelling:
		p.line("%s is asked to stop, at %d%%. `winnow job-status %s` says whether it has.", name, r.ProgressPct, r.JobID)
	case status == history.Queued:
		p.line("%s is queued. Follow it with `winnow job-status %s`.", name, r.JobID)
	case status == history.Running:
		p.line("%s is running: %d%%.", name, r.ProgressPct)
	case status == history.Cancelled:
		p.line("%s was cancelled, and left the index as it was.", name)
	case status == history.Failed:
		p.line("%s failed: %s.", name, strings.TrimSuffix(r.Error, "."))
	default:
		p.line("%s has completed.", name)
	}
	var result any = &op.Analysis{}
	if r.Kind == "update" {
		result = &op.Update{}
	}
	if r.Message != "" {
		p.line("%s", r.Message)
	} else if json.Unmarshal(r.Result, result) == nil {
		p.result(result)
	}
}
