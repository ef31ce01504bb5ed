package op

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/report"
)

func riskTools() []*Operation {
	return about(TopicRisk,
		tool("risk_map", "risk", Reads, "Rank files by churn, coupling and lack of tests", riskMap),
		tool("test_gaps", "risk", Reads, "List the functions that no test uses, most changed first", testGaps),
		tool("triage", "risk", Reads, "List the riskiest files, their gaps, and stale tests", triageRisks),
		tool("stale_tests", "risk", Reads, "List the tests that use code which is gone", staleTests),
	)
}

// CodeArgs says which files a question about risk counts.
type CodeArgs struct {
	ExcludeTests *bool `json:"exclude_tests" default:"true" opposite:"no-exclude-tests" help:"leave out tests and their folders, as is the default"`
	FreshnessArgs
}

// An assessment holds the evidence for a question about risk.
type assessment struct {
	*choice
	*survey
	commits  *gitHistory
	track    trackRecord
	coverage map[string]report.Metrics
	// files holds the positions in the survey of those that were asked about.
	files []int
	// skipped is set if an update was asked for and not made.
	skipped  *skip
	warnings []string
}

// assess gathers the evidence on one file or, if that is "", on a folder.
func assess(ctx context.Context, env *Env, file, directory string, args CodeArgs) (*assessment, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	a := new(assessment)
	if a.choice, err = p.newChoice(); err != nil {
		return nil, err
	} else if !exists(index.Path(p.storage)) {
		return nil, index.ErrNoSnapshot
	}
	var reading sync.WaitGroup
	defer reading.Wait()
	var gitFailure, trouble error
	stored := openMemo[*survey](p, "")
	reading.Go(func() { a.commits, gitFailure = p.openGitHistory(ctx, false) })
	reading.Go(func() {
		trouble = p.readPast(ctx, func(past *history.Reader) error { return p.readTrackRecord(ctx, past, &a.track) })
	})
	asked, err := a.openIndex(ctx, file, directory, args.FreshnessArgs)
	if reading.Wait(); cmp.Or(err, gitFailure) != nil {
		return nil, cmp.Or(err, gitFailure)
	}
	if a.warnings = a.commits.Warnings; trouble != nil {
		a.warnings = append(a.warnings, "recorded runs do not count: "+trouble.Error())
	}
	return a, a.complete(ctx, stored, asked, args)
}

// assessOpen is assess for all the files on disk, given the index and the commits.
func (p *project) assessOpen(ctx context.Context, ix *index.Index, commits *gitHistory) (a *assessment, err error) {
	a, stored := &assessment{commits: commits}, openMemo[*survey](p, "")
	if a.choice, err = p.newChoice(); err != nil {
		return nil, err
	}
	if err := p.readPast(ctx, func(past *history.Reader) error { return p.readTrackRecord(ctx, past, &a.track) }); err != nil {
		return nil, err
	}
	a.ix = ix
	return a, a.complete(ctx, stored, p.scope, CodeArgs{FreshnessArgs: FreshnessArgs{WorkingTree: true}})
}

func (a *assessment) complete(ctx context.Context, stored memo[*survey], asked string, args CodeArgs) (err error) {
	if a.survey, err = a.takeSurvey(ctx, stored, a.track.prints); err == nil {
		a.coverage = a.measured(ctx)
		a.pick(asked, args)
	}
	return err
}

// openIndex returns the work tree's name for what was asked about.
func (a *assessment) openIndex(ctx context.Context, file, directory string, args FreshnessArgs) (asked string, err error) {
	if path, err := a.inTree(directory); file == "" && err == nil && languages.IsSource(path) {
		if info, err := os.Stat(filepath.Join(a.root, path)); err == nil && !info.IsDir() {
			file = directory
		}
	}
	if file != "" {
		var paths []string
		if paths, a.skipped, err = a.openFor(ctx, []string{file}, args); err != nil {
			return "", err
		}
		return paths[0], nil
	}
	if asked, err = a.reportedDir(directory); err != nil {
		return "", err
	}
	if a.ix, err = a.open(ctx, index.Existing, false); err != nil {
		return "", err
	}
	a.skipped, err = a.requireKnown(ctx, nil, args)
	return asked, err
}

// pick chooses the files. As in Chisel, those that the stored index lacks count only on request.
func (a *assessment) pick(asked string, args CodeArgs) {
	var unknown []string
	for at := range a.Files {
		f := &a.Files[at]
		if !lang.Within(f.Path, asked) || f.Units.Total == 0 && !f.HasTests || f.IsTestCode && isOn(args.ExcludeTests) || isVendored(f.Path, asked) {
			continue
		}
		if _, isNew := slices.BinarySearch(a.ix.Unknown, f.Path); isNew && !a.countsDisk(args.FreshnessArgs) {
			unknown = append(unknown, f.Path)
		} else {
			a.files = append(a.files, at)
		}
	}
	if len(unknown) > 0 {
		a.warnings = append(a.warnings, "the stored index lacks "+someFiles(a.relative(unknown))+"; run `winnow update`, or add --working-tree")
	}
}

// isVendored reports whether a file is a package manager's copy, and was not asked about as such.
func isVendored(file, asked string) bool {
	if asked != "." {
		file = strings.TrimPrefix(file, asked)
	}
	return strings.Contains("/"+file, "/node_modules/") || strings.HasSuffix(file, ".go") && strings.Contains("/"+file, "/vendor/")
}

// countsDisk reports whether an answer is to have what the stored index lacks.
func (c *choice) countsDisk(args FreshnessArgs) bool {
	return args.WorkingTree || args.AutoUpdate || c.ix.Written
}

// isOn reads a switch that is on by default.
func isOn(given *bool) bool { return given == nil || *given }

// warn is for results that have no field for warnings.
func (a *assessment) warn() {
	for _, warning := range a.warnings {
		a.Warn(warning)
	}
}

// UpdateSkip says why auto_update made no update, if it did not.
type UpdateSkip struct {
	Hint       string `json:"hint,omitempty"`
	SkipReason string `json:"auto_update_skip_reason,omitempty"`
}

func (s *skip) shown() UpdateSkip {
	if s == nil {
		return UpdateSkip{}
	}
	return UpdateSkip{s.hint, s.reason}
}
