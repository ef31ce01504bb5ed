package collect

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/report"
	"winnow/internal/runner"
)

// A job is one command, and what all its attempts have shown.
type job struct {
	command runner.Command
	code    int
	runs    []*run
	// problems holds those that belong to no run.
	problems []report.Problem
	coverage *report.Coverage
	// files lists the report files that were read, and repeats those of them whose
	// results were known already.
	files, repeats []string
	filtered       bool
	// hooked is set if a hook told of a failure in the last attempt, and alone if
	// each process that failed then was just a runner, which ran to its end.
	hooked, alone bool
	// doubt says why, without a hook, failed tests may not be all that is wrong.
	doubt string
}

func (j *job) name() string {
	if len(j.command.Argv) == 0 {
		return "the command"
	}
	return filepath.Base(j.command.Argv[0])
}

func (j *job) canLeaveOut() bool {
	return !slices.ContainsFunc(j.runs, func(r *run) bool { return r.hasFailed() && (r.unfilterable || r.measured) })
}

// isExplained reports whether failed tests can be taken for all that is wrong.
func (j *job) isExplained() bool {
	if j.hooked {
		return j.alone
	}
	return j.doubt == ""
}

// plans returns, by name, the plans for the runs of one launch.
func (j *job) plans(prefix string, why purpose) map[string]*plan {
	plans := map[string]*plan{}
	for _, r := range j.runs {
		if name, ok := strings.CutPrefix(r.name, prefix); ok {
			if p := r.plan(why); p != nil {
				plans[name] = p
			}
		}
	}
	return plans
}

// add takes in the runs and the exit code of an attempt.
func (j *job) add(runs []*run, code int, why purpose) {
	earlier := slices.Clone(j.runs)
	for _, r := range runs {
		at := slices.IndexFunc(earlier, func(old *run) bool { return old.name == r.name })
		if at < 0 {
			// A seed or a temporary path among its arguments gives a run a new name.
			at = slices.IndexFunc(earlier, func(old *run) bool {
				return old.Framework == r.Framework && old.sharesTest(r) &&
					!slices.ContainsFunc(runs, func(other *run) bool { return other.name == old.name })
			})
		}
		if at < 0 {
			j.runs = append(j.runs, r)
			j.filtered = j.filtered || r.filtered
			continue
		}
		earlier[at].merge(r, code, why)
		earlier = slices.Delete(earlier, at, at+1)
	}
	stands := why != first && (len(j.problems) > 0 || slices.ContainsFunc(j.runs, (*run).hasFailed))
	if code != 0 || !stands {
		j.code = code
	}
}

// report returns the job's results. A test that several of its processes ran
// counts once.
func (j *job) report() *report.Report {
	all := &report.Report{Coverage: j.coverage}
	var cases caseSet
	var unnamed []*report.Report
	problems := slices.Clone(j.problems)
	for _, r := range j.runs {
		all.Framework = cmp.Or(all.Framework, r.Framework)
		all.Whole = append(all.Whole, r.Whole...)
		unnamed = append(unnamed, &report.Report{Unnamed: r.Unnamed})
		problems = append(problems, r.Problems...)
		cases.join(r.Cases, func(old, again *report.Case) {
			switch {
			case old.Status == report.Failed && again.Status == report.Passed && j.code == 0:
				// The command has retries of its own, as in "pytest || pytest --lf".
				retried(old, again)
			case old.Status == report.Skipped, old.Status == report.Passed && again.Status == report.Failed:
				*old = *again
			}
		})
	}
	all.Cases, all.Unnamed = cases.list, combine(unnamed...).Unnamed
	seen := map[[2]string]bool{}
	for _, p := range problems {
		if key := [2]string{p.Scope, p.Message}; !seen[key] {
			seen[key], all.Problems = true, append(all.Problems, p)
		}
	}
	return all
}
