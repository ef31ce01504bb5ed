package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/notes"
	"winnow/internal/triage"
)

// An Action is something that needs doing. Priority 1 is the most urgent.
type Action struct {
	Action   string `json:"action"`
	Priority int    `json:"priority"`
	File     string `json:"file,omitempty"`
	// Issue is one of those that a failure has caused.
	Issue  string `json:"issue,omitempty"`
	Reason string `json:"reason"`
}

// OpenFailures counts the open issues by what their failures meant. New includes those without a baseline.
type OpenFailures struct {
	Open        int `json:"open"`
	New         int `json:"new"`
	PreExisting int `json:"pre_existing"`
	Flaky       int `json:"flaky"`
}

// NextActionsArgs is the arguments of suggest_next_actions.
type NextActionsArgs struct {
	WikiArgs
	Directory string `json:"directory" help:"only this DIR" cli:"list only the actions for the files under DIR"`
	Limit     int    `json:"limit" served:"20" range:"0.." cli:"list at most N actions; 0 is all"`
}

// NextActions is what to do, most urgent first.
type NextActions struct {
	Outcome
	Readiness string   `json:"readiness"`
	Actions   []Action `json:"actions"`
	// ActionsTotal is set if the limit left some out.
	ActionsTotal int          `json:"actions_total,omitempty"`
	Failures     OpenFailures `json:"failures"`
	Warned
}

// A standing is the state of a folder, from which the actions follow.
type standing struct {
	NextActions
	scope   *MapScope
	summary HealthSummary
	// dir and mapped are the work tree's names.
	dir    string
	mapped []string
}

func suggestNextActions(ctx context.Context, p *project, args NextActionsArgs) (*NextActions, error) {
	s, err := p.takeStock(ctx, args.Directory)
	if err != nil {
		return nil, err
	}
	s.ActionsTotal = bound(p, &s.Actions, args.Limit, 0)
	return &s.NextActions, nil
}

func (p *project) takeStock(ctx context.Context, directory string) (s *standing, err error) {
	s = &standing{scope: p.mapScope(), summary: HealthSummary{GreenBreakdown: map[string]int{}}}
	if s.dir, err = p.mapFolder(directory); err != nil {
		return nil, err
	}
	for _, warning := range s.scope.Warnings {
		s.add(Action{Action: "fix_scope", Priority: 1, Reason: warning})
	}
	if s.Readiness = "blocked"; s.scope.Container {
		return s, nil
	}
	ix, err := p.open(ctx, index.Auto, false)
	if err != nil {
		return nil, err
	}
	s.mapped = s.scope.mapped(ix, s.dir)
	if err := p.readPast(ctx, func(past *history.Reader) error {
		issues, err := past.Issues(ctx, false)
		s.addFailures(issues, p.shown(s.dir))
		return err
	}); err != nil {
		p.warner(&s.Warned)("this leaves out the failures: " + err.Error())
	}
	rows, summary, err := p.healthRows(ctx, ix, s.dir, &s.Warned)
	if status, ok := errors.AsType[*Status](err); ok && status.ErrorType == ErrorDamaged {
		s.add(Action{Action: "fix_health_file", Priority: 1, Reason: status.withHint()})
	} else if err != nil {
		return nil, err
	}
	s.summary = summary
	s.addNotes(rows)
	if count := p.countActionableEdges(ix, s.mapped); count > 0 {
		s.add(Action{Action: "review_low_confidence_edges", Priority: 4, Reason: Plural(count, "import") + " may not be what the map says; see get_resolution_diagnostics"})
	}
	if len(s.Actions) == 0 {
		reason := "nothing needs work; call prepare_edit before you edit a file"
		if summary.Total == 0 {
			reason = "no file of code is mapped in " + filepath.Join(p.root, s.dir) + "; check that this is the right folder, and that git does not ignore it"
		}
		s.add(Action{Action: "lookup_only", Priority: 5, Reason: reason})
	}
	slices.SortStableFunc(s.Actions, func(a, b Action) int { return a.Priority - b.Priority })
	s.Readiness = s.readiness()
	return s, nil
}

func (s *standing) add(action Action) { s.Actions = append(s.Actions, action) }

// readiness is about the notes alone. A deletion that is recorded needs no work, though its row is red.
func (s *standing) readiness() string {
	switch sum := s.summary; {
	case sum.Total == 0:
		return "blocked"
	case !s.scope.OK:
		return "map_ok_scope_risk"
	case sum.Red > sum.Deleted:
		return "not_ready"
	case sum.Yellow > sum.Stubs:
		return "ready_with_agent_wiki_work"
	}
	return "ready_for_daemon"
}

func (s *standing) addNotes(rows []HealthRow) {
	for _, row := range rows {
		switch {
		case row.Status == notes.Red && !row.Deleted:
			s.add(Action{Action: "record_deletion", Priority: 1, File: row.File, Reason: Shorten(row.Reason, briefText)})
		case row.Status == notes.Yellow && !row.Stub:
			s.add(Action{Action: "prepare_edit", Priority: 2, File: row.File, Reason: Shorten(row.Reason, briefText)})
		}
	}
}

// addFailures gives one action for each cause, that of the most tests first, and none for a flake.
func (s *standing) addFailures(issues []history.Issue, dir string) {
	type cause struct {
		first *history.Issue
		count int
	}
	var causes []*cause
	byCluster := map[[2]string]*cause{}
	for i := range issues {
		issue := &issues[i]
		if !concerns(issue, dir) || !s.Failures.add(issue.Class) {
			continue
		}
		key := [2]string{issue.Cluster, issue.Class}
		if byCluster[key] == nil {
			byCluster[key] = &cause{first: issue}
			causes = append(causes, byCluster[key])
		}
		byCluster[key].count++
	}
	slices.SortStableFunc(causes, func(a, b *cause) int { return b.count - a.count })
	for _, c := range causes {
		action, who := Action{Action: "fix_failure", Priority: 1, File: c.first.File, Issue: issueID(c.first.Number)}, testOf(c.first)+" fails"
		if c.count > 1 {
			who = fmt.Sprintf("%d tests fail", c.count)
		}
		if c.first.Class == string(triage.PreExisting) {
			action.Action, action.Priority, who = "review_failure", 3, who+", as on the default branch"
		}
		action.Reason = who + ": " + Shorten(c.first.Error, briefText)
		if suspects := c.first.Suspects; len(suspects) > 0 {
			action.File, action.Reason = suspects[0].File, action.Reason+"; suspect "+cmp.Or(suspects[0].Unit, suspects[0].File)
		}
		s.add(action)
	}
}

// add counts a failure, and reports whether it needs work.
func (f *OpenFailures) add(class string) bool {
	switch f.Open++; triage.Class(class) {
	case triage.Flaky:
		f.Flaky++
		return false
	case triage.PreExisting:
		f.PreExisting++
	default:
		f.New++
	}
	return true
}

// concerns reports whether an issue's test or one of its suspects is in a folder of the project.
func concerns(issue *history.Issue, dir string) bool {
	holds := func(file string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }
	return holds(issue.File) || slices.ContainsFunc(issue.Suspects, func(s history.Suspect) bool { return holds(s.File) })
}
