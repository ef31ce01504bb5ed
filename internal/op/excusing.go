package op

import (
	"context"
	"slices"
	"strings"
	"time"

	"winnow/internal/errtext"
	"winnow/internal/quarantine"
	"winnow/internal/triage"
)

// This file decides which failures do not count against a run.

// quarantined returns the failures that the quarantine covers, and a warning for
// each that it names and does not cover.
func (p *project) quarantined(failures []*triage.Failure) (covered map[*triage.Failure]bool, warnings []string) {
	if len(failures) == 0 {
		return nil, nil
	}
	list, err := quarantine.Load(p.committedDir(quarantine.FileName))
	if err != nil {
		return nil, []string{"no test is quarantined: " + err.Error()}
	}
	covered = map[*triage.Failure]bool{}
	// exposed holds the tests above a subtest that is not covered.
	exposed := map[string]bool{}
	for _, f := range failures {
		if f.IsProblem || f.Derived {
			continue
		}
		name, why := f.String(), ""
		for _, entry := range list.Entries {
			switch {
			case !entry.Names(name):
			case entry.IsExpired(time.Now()):
				why = "its quarantine ended on " + entry.Until.String() + "; fix it, or add it again"
			case !slices.ContainsFunc(entry.Errors, func(kind string) bool { return kind == f.Kind || errtext.Kind(kind, "") == f.Kind }):
				why = "its quarantine does not cover this new kind of error"
			default:
				covered[f] = true
			}
		}
		if !covered[f] && why != "" {
			warnings = append(warnings, name+" failed, and "+why)
		}
		for !covered[f] && strings.Contains(name, "/") {
			name = name[:strings.LastIndexByte(name, '/')]
			exposed[name] = true
		}
	}
	for _, f := range failures {
		if f.Derived {
			covered[f] = !exposed[f.String()]
		}
	}
	return covered, warnings
}

// hasUnexcused reports whether a failure counts against the run.
func (w *wrapped) hasUnexcused(f *Findings) bool {
	return len(f.Problems) > 0 || slices.ContainsFunc(f.Failures, func(f TestFailure) bool {
		return !f.Quarantined && (w.args.FailOn == "" || f.Class == triage.New || f.Class == triage.Unknown)
	})
}

// excuse returns why a failed command may exit with 0. It returns "" unless every
// failure is excused, and those failures are all that went wrong.
func (w *wrapped) excuse(ctx context.Context, f *Findings) string {
	switch {
	case len(f.Failures) == 0 || w.hasUnexcused(f):
	case f.Summary.Failed > len(f.Failures):
		w.Warn("the output does not name every failed test, so none is excused")
	case len(f.Unfinished) > 0:
		w.Warn("a failure kept other tests from running, so none is excused")
	case !w.session.PassesWithoutFailures(ctx):
	case slices.ContainsFunc(f.Failures, func(f TestFailure) bool { return !f.Quarantined }):
		return "no failure is new"
	default:
		return "every failure is quarantined"
	}
	return ""
}
