package op

import (
	"context"

	"winnow/internal/version"
)

// BootstrapArgs is the arguments of session_bootstrap.
type BootstrapArgs struct {
	WikiArgs
	Directory string `json:"directory" help:"only this DIR" cli:"report only on the files under DIR"`
	Limit     int    `json:"limit" served:"100" range:"0.." cli:"list at most N files; 0 is all"`
}

// A Bootstrap is what an agent needs to know as it starts.
type Bootstrap struct {
	NextActions
	Version string        `json:"version"`
	Summary HealthSummary `json:"health_summary"`
	Files   []string      `json:"files"`
	// FilesTotal is set if the limit left some out.
	FilesTotal int `json:"files_total,omitempty"`
	// MapIndex counts the files of each folder at the top.
	MapIndex    []PathDir `json:"map_index"`
	MapComplete bool      `json:"map_complete"`
	Scope       *MapScope `json:"scope"`
}

// bootstrapActions is the most actions in a reply. suggest_next_actions has them all.
const bootstrapActions = 10

func sessionBootstrap(ctx context.Context, p *project, args BootstrapArgs) (*Bootstrap, error) {
	s, err := p.takeStock(ctx, args.Directory)
	if err != nil {
		return nil, err
	}
	b := &Bootstrap{NextActions: s.NextActions, Version: version.Current().Version, Summary: s.summary, MapComplete: !s.scope.Container, Scope: s.scope}
	b.Files = p.relative(s.mapped)
	_, b.MapIndex = p.downTo(1, s.dir, s.mapped)
	b.ActionsTotal = bound(p, &b.Actions, bootstrapActions, 0)
	b.FilesTotal = bound(p, &b.Files, args.Limit, 0)
	bound(p, &b.MapIndex, 0, servedPaths)
	return b, nil
}
