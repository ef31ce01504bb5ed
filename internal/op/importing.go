package op

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/parallel"
	"winnow/internal/report"
	"winnow/internal/runfiles"
	"winnow/internal/triage"
)

// ImportArgs is the arguments of import.
type ImportArgs struct {
	Reports []string `json:"reports" is:"required positional usage" help:"a test or coverage REPORT, in any format that winnow knows"`
	Commit  string   `json:"commit" help:"the SHA that was tested, if that is not the work tree"`
	Branch  string   `json:"branch" help:"the NAME of the branch that was tested"`
	At      string   `json:"at" help:"when the run started, as a TIME such as 2030-01-31T12:00:00Z (default now)"`
	Partial bool     `json:"partial" help:"the reports are of a selection, and not of the whole suite"`
	DryRun  bool     `json:"dry_run" help:"read the reports, and store nothing"`
}

// Import is what import read.
type Import struct {
	Status string `json:"status"`
	*Findings
}

func importReports(ctx context.Context, env *Env, args ImportArgs) (*Import, error) {
	run := history.Run{Source: history.Imported, Branch: args.Branch, Partial: args.Partial, Started: time.Now()}
	if args.At != "" {
		var err error
		if run.Started, err = time.Parse(time.RFC3339, args.At); err != nil || run.Started.Unix() < 0 {
			return nil, Misuse("--at takes a time with its zone, such as 2030-01-31T12:00:00Z; got %q", args.At)
		}
		env.warnIfFuture("--at", run.Started)
	}
	if err := checkCommit(args.Commit); err != nil {
		return nil, err
	}
	if args.DryRun {
		rep, err := readReports(args.Reports, nil)
		if err != nil {
			return nil, err
		}
		run.Duration = rep.Took()
		result := &recorded{Analysis: triage.Join(rep, run, &triage.Workspace{}, 0)}
		err = result.Assess(ctx, nil, "")
		return &Import{StatusOK, result.findings(nil)}, err
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	settings := p.settingsOrNone()
	audited := settings
	if args.Partial {
		audited = nil
	}
	seen, files := p.lookAround(ctx, nil, audited), new(runfiles.Bundle)
	rep, err := readReports(args.Reports, files)
	r := &recording{project: p, sighting: seen(), config: settings, report: rep, files: files, run: run, wait: patientWait}
	if err != nil {
		return nil, err
	}
	result, err := r.take(ctx, args.Reports, args.Commit)
	if err != nil {
		return nil, fmt.Errorf("nothing was imported: %w", err)
	}
	return &Import{StatusOK, result.findings(nil)}, nil
}

func (e *Env) warnIfFuture(what string, started time.Time) {
	if started.After(time.Now().AddDate(0, 0, 1)) {
		e.Warn(what + " " + started.Format(time.RFC3339) + " is in the future, so this run counts as the latest until then")
	}
}

func checkCommit(commit string) error {
	if strings.HasPrefix(commit, "-") {
		return invalid("%q is not a commit: it starts with \"-\"; give a hash", commit)
	}
	return nil
}

// take records a run that winnow did not see. It tested a commit, or with none the
// work tree without its report files.
func (r *recording) take(ctx context.Context, reports []string, commit string) (*recorded, error) {
	if r.config == nil {
		r.config = r.settingsOrNone()
	}
	if r.leaveOut(reports, nil); commit != "" {
		if err := r.moveTo(ctx, commit); err != nil {
			return nil, err
		}
	}
	return r.record(ctx)
}

// readReports reads files as one report. If any cannot be read, there is none.
// Keep may be nil.
func readReports(paths []string, keep *runfiles.Bundle) (*report.Report, error) {
	// A file that two patterns of the shell both matched is still one report.
	var files []string
	for _, path := range paths {
		if !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	reports, errs := make([]*report.Report, len(files)), make([]error, len(files))
	parallel.For(len(files), func(_, i int) { reports[i], errs[i] = keep.ReadReport(files[i]) })
	for i, err := range errs {
		if err != nil {
			status := invalid("%v", err)
			status.Hint, status.FilePath = "Nothing was imported.", files[i]
			return nil, status
		}
		if i > 0 {
			reports[0].Merge(reports[i])
		}
	}
	return reports[0], nil
}

// moveTo takes the tested files to be those of a commit.
func (r *recording) moveTo(ctx context.Context, commit string) (err error) {
	w, state := r.workspace, &git.State{Commit: commit}
	if r.repo != nil {
		if state, err = r.repo.StateOf(ctx, commit); err != nil {
			return err
		}
	}
	w.Disk = w.State
	w.State, w.OnDisk, r.dirty, r.run.Commit = state, state.Commit == r.head && !r.dirty, false, state.Commit
	if state.Commit != r.head {
		w.Base = nil
	}
	return nil
}
