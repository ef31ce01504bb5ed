package git

import (
	"context"
	"errors"
	"strconv"
	"strings"
)

// Version returns what the git program says that it is.
func Version(ctx context.Context) (string, error) {
	out, err := new(Repo).run(ctx, "--version")
	return strings.TrimSpace(out), err
}

// IsAncestor reports whether one commit is known to lead to another, or to be it.
func (r *Repo) IsAncestor(ctx context.Context, earlier, later string) bool {
	if checkRefs(earlier, later) != nil {
		return false
	}
	_, err := r.run(ctx, "merge-base", "--is-ancestor", earlier, later)
	return err == nil
}

// Tracks reports whether a path is in git's index.
func (r *Repo) Tracks(ctx context.Context, path string) bool {
	return r.ask(ctx, "--literal-pathspecs", "ls-files", "--", path) != ""
}

// Sees reports whether git is known not to ignore a path.
func (r *Repo) Sees(ctx context.Context, path string) bool {
	_, err := r.run(ctx, "check-ignore", "--quiet", "--no-index", "--", "./"+path)
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.exit == 1
}

// Ancestors returns a commit and up to some of its first parents, newest first.
func (r *Repo) Ancestors(ctx context.Context, commit string, most int) []string {
	if checkRefs(commit) != nil {
		return nil
	}
	return strings.Fields(r.ask(ctx, "rev-list", "--first-parent", "--max-count="+strconv.Itoa(most), commit, "--"))
}
