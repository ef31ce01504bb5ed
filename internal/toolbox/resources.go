package toolbox

import (
	"context"
	"fmt"

	"winnow/internal/op"
	"winnow/internal/profile"
)

// Resources lists the documents that the profile offers. No group hides them.
func (b *Box) Resources() []profile.Resource { return b.env.Profile.Resources }

// Read returns a resource's text.
func (b *Box) Read(ctx context.Context, resource profile.Resource) (string, error) {
	env := b.env.Fork()
	defer env.Close()
	result, status := op.Named(op.All(), resource.Operation).CallJSON(ctx, env, []byte(resource.Args))
	if status != nil {
		return "", fmt.Errorf("read %s: %w", resource.URI, status)
	}
	return b.render(result), nil
}
