package op

import (
	"context"

	"winnow/internal/analytics"
)

// A Host is the projects that one client of a hub reaches. An empty id means the only one.
type Host interface {
	Project(ctx context.Context, id string) (*analytics.Project, error)
	Projects(ctx context.Context, args ProjectsArgs) (*Projects, error)
	Ingest(ctx context.Context, project string, run *analytics.Ingest) (*analytics.Receipt, error)
	// Hide logs an error that is not the client's, and returns what to say in its place.
	Hide(err error) string
}

func askHost[A, R any](ctx context.Context, host Host, project string, args A, ask func(context.Context, *analytics.Project, A) (R, error)) (result R, err error) {
	p, err := host.Project(ctx, project)
	if err != nil {
		return result, err
	}
	return ask(ctx, p, args)
}
