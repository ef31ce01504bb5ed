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
		if run.Started.After(time.Now().AddDate(0, 0, 1)) {
			env.Warn("--at " + args.At + " is in the future, so this run counts as the latest until then")
		}
	}
	if strings.HasPrefix(args.Commit, "-") {
		return nil, invalid("%q is not a commit: it starts with \"-\"; give a hash", args.Commit)
	}
	if args.DryRun {
		rep, err := readReports(args.Reports)
		if err != nil {
			return nil, err
		}
		run.Duration = durationOf(rep)
		result := &recorded{Analysis: triage.Join(rep, run, &triage.Workspace{}, 0)}
		err = result.Assess(ctx, nil, "")
		return &Import{StatusOK, result.findings(nil)}, err
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	seen := p.lookAround(ctx, nil)
	rep, err := readReports(args.Reports)
	r := &recording{project: p, sighting: seen(), report: rep, run: run, wait: patientWait}
	if err != nil {
		return nil, err
	}
	r.config = p.settingsOrNone()
	if r.leaveOut(args.Reports, nil); args.Commit != "" {
		if err := r.moveTo(ctx, args.Commit); err != nil {
			return nil, err
		}
	}
	result, err := r.record(ctx)
	if err != nil {
		return nil, fmt.Errorf("nothing was imported: %w", err)
	}
	return &Import{StatusOK, result.findings(nil)}, nil
}

// readReports reads files as one report. If any cannot be read, there is none.
func readReports(paths []string) (*report.Report, error) {
	// A file that two patterns of the shell both matched is still one report.
	var files []string
	for _, path := range paths {
		if !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	reports, errs := make([]*report.Report, len(files)), make([]error, len(files))
	parallel.For(len(files), func(_, i int) { reports[i], errs[i] = report.ReadFile(files[i]) })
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
