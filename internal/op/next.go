package op

import (
	"slices"

	"winnow/internal/history"
	"winnow/internal/triage"
)

// A Step is what an agent might do after a call: use a tool, or take an action.
type Step struct {
	Tool   string         `json:"tool,omitempty"`
	Args   map[string]any `json:"args,omitzero"`
	Action string         `json:"action,omitempty"`
	Reason string         `json:"reason"`
}

func use(tool, reason string, namesAndValues ...string) Step {
	step := Step{Tool: tool, Args: map[string]any{}, Reason: reason}
	for i := 0; i < len(namesAndValues); i += 2 {
		step.Args[namesAndValues[i]] = namesAndValues[i+1]
	}
	return step
}

// NextSteps returns what follows from a result or a *Status. Offered reports
// whether the agent has a tool.
func NextSteps(result any, offered func(tool string) bool) (steps []Step) {
	selector := "affected"
	if !offered(selector) {
		selector = "diff_impact"
	}
	for _, step := range stepsAfter(result, selector) {
		if step.Tool == "" || offered(step.Tool) {
			steps = append(steps, step)
		}
	}
	return steps
}

func stepsAfter(result any, selector string) []Step {
	switch r := result.(type) {
	case *Status:
		return stepsAfterStatus(r)
	case *Analysis, *Update:
		return []Step{use(selector, "after an edit, to list the tests that it needs")}
	case *Affected:
		switch {
		case r.Why != nil:
		case len(r.Signals.Unavailable) > 0, r.RunAll && r.RunCommand == nil:
			return []Step{{Action: "run_tests", Reason: "evidence is missing, so the selection may not be enough; run the project's own test command"}}
		case r.RunCommand != nil:
			return []Step{{Action: "run_tests", Reason: "run_command runs the whole selection; `winnow test --affected` also records it"}}
		}
	case List[Impact]:
		return r.theRest()
	case Suggestions:
		var steps []Step
		if r.Evaluates {
			steps = []Step{{Action: "warn_eval_used", Reason: "the file runs code that cannot be followed, so what it depends on is a guess"}}
		}
		for _, list := range r.ByFile {
			if r.Single {
				steps = append(steps, list.theRest()...)
			}
		}
		return steps
	case *RiskMap:
		if len(r.Files) > 0 {
			return stepsForRisk(&r.Files[0])
		}
	case *Triage:
		if len(r.StaleTests) > 0 {
			return stepsForStaleTests()
		} else if len(r.TestGaps) > 0 {
			return stepsForGap(&r.TestGaps[0])
		}
	case List[TestGap]:
		if len(r.Items) > 0 {
			return stepsForGap(&r.Items[0])
		}
	case List[StaleTest]:
		if len(r.Items) > 0 {
			return stepsForStaleTests()
		}
	case *Job:
		if slices.Contains([]string{string(history.Queued), string(history.Running), CancelRequested}, r.Status) {
			return []Step{pollJob(r.JobID)}
		}
	case *RecordedResult:
		if !r.Passed {
			return []Step{use("issues", "the failure is an issue, with its suspects")}
		}
	case *Issues:
		for _, row := range r.Items {
			if row.Status != "closed" && !isExcused(row.Class) {
				return []Step{use("issue", "the error and suspects of the latest one that may be yours", "id", row.ID)}
			}
		}
	case *IssueDetail:
		if r.Status == "open" && isExcused(r.Class) {
			return []Step{{Action: "report", Reason: "the failure is " + r.Class + ", so mention it and carry on, unless it is your task"}}
		} else if r.Status == "open" && len(r.Suspects) > 0 {
			return []Step{{Action: "fix", Reason: "start at " + r.Suspects[0].File + "; the issue closes when its test passes"}}
		}
	}
	return nil
}

func stepsForRisk(row *RiskRow) []Step {
	switch {
	case row.NewFileBoost > 0:
		return []Step{{Action: "write_tests", Reason: row.FilePath + " is new, and no test uses it"}}
	case row.Breakdown.CoverageFraction < 1:
		return []Step{use("test_gaps", "the untested code of the riskiest file", "file_path", row.FilePath)}
	}
	return []Step{use("suggest_tests", "the tests of the riskiest file", "file_path", row.FilePath)}
}

func stepsForGap(gap *TestGap) []Step {
	return []Step{{Action: "write_tests", Reason: "start with " + gap.Name + " in " + gap.FilePath + ", which has changed most"}}
}

func stepsForStaleTests() []Step {
	return []Step{{Action: "fix", Reason: "the stale tests use code that is gone; update or remove them"}}
}

// theRest asks affected the same question, if the list is cut.
func (l List[Row]) theRest() []Step {
	if !l.Truncated {
		return nil
	}
	step := use("affected", "this list leaves out tests that could fail")
	if len(l.change.Files) > 0 {
		step.Args["files"] = l.change.Files
	} else if l.change.Ref != "" {
		step.Args["ref"] = l.change.Ref
	}
	return []Step{step}
}

func isExcused(class string) bool {
	return class == string(triage.Flaky) || class == string(triage.PreExisting)
}

func pollJob(id string) Step { return use("job_status", "poll until the job has ended", "job_id", id) }

func stepsAfterStatus(s *Status) []Step {
	switch {
	case s.JobID != "":
		return []Step{pollJob(s.JobID)}
	case s.Status == StatusNoData:
		return []Step{use("analyze", "the project has no index")}
	case s.Status == StatusStale && !s.noSuchFile:
		return []Step{use("update", "the stored index lacks a file")}
	}
	return nil
}
