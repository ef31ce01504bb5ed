package op

import (
	"context"
	"slices"

	"winnow/internal/index"
	"winnow/internal/profile"
)

// This file holds the tools by which wikifier's clients ask about the program itself.

// ProjectRoot is the answer of get_current_project_root.
type ProjectRoot struct {
	Outcome
	ProjectRoot string `json:"project_root"`
}

func projectRoot(_ context.Context, p *project, _ WikiArgs) (*ProjectRoot, error) {
	return &ProjectRoot{ProjectRoot: p.dir}, nil
}

// CoreTools lists wikifier's visible tools.
type CoreTools struct {
	Outcome
	// Core is those of the daily loop, in its order, and not the group.
	Core   []string    `json:"core"`
	Tools  []string    `json:"tools"`
	Groups *ToolGroups `json:"groups,omitempty"`
}

// ToolGroups repeats what a server's instructions say of its groups.
type ToolGroups struct {
	Summary  string   `json:"summary"`
	Warnings []string `json:"warnings"`
}

func listCoreTools(_ context.Context, p *project, _ WikiArgs) (*CoreTools, error) {
	result := &CoreTools{Core: []string{
		"session_bootstrap", "prepare_edit", "get_dependencies", "get_dependents", "record_change", "mark_green", "check_changes", "suggest_next_actions",
	}}
	for _, group := range profile.Of("wikifier").Groups {
		result.Tools = append(result.Tools, group.Tools...)
	}
	isHidden := func(tool string) bool { return p.Tools.Hidden(tool) != "" }
	result.Core, result.Tools = slices.DeleteFunc(result.Core, isHidden), slices.DeleteFunc(result.Tools, isHidden)
	if summary := p.Tools.Summary(); summary != "" {
		result.Groups = &ToolGroups{summary, append([]string{}, p.Tools.Warnings()...)}
	}
	return result, nil
}

// InitMapArgs is the arguments of wikifier's init.
type InitMapArgs struct {
	WikiArgs
	Dir    string `json:"dir" is:"positional" help:"the project's DIR"`
	NoCopy bool   `json:"no_copy" help:"has no effect: nothing is copied"`
}

func (a InitMapArgs) common() WikiArgs {
	if a.Dir != "" {
		a.ProjectRoot = a.Dir
	}
	return a.WikiArgs
}

// initMap makes the storage folder, which is all the state that the tools need.
func initMap(ctx context.Context, p *project, _ InitMapArgs) (*ProjectRoot, error) {
	_, err := p.open(ctx, index.Refresh, false)
	return &ProjectRoot{ProjectRoot: p.dir}, err
}
