package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

const (
	localPrefix  = "refs/heads/"
	remotePrefix = "refs/remotes/"
)

// A branch is a local or remote-tracking branch.
type branch struct {
	// ref is the full name. follows is the full name of the upstream of a
	// local branch, or of the branch that a remote's HEAD stands for.
	ref, follows string
	id           string
}

func shortName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, localPrefix), remotePrefix)
}

// branches is every branch of a repository.
type branches struct {
	byRef map[string]branch
	// current is zero if HEAD is detached or has no commit.
	current branch
	// remotes has the remotes that have a branch, origin first.
	remotes []string
}

func (r *Repo) branches(ctx context.Context) (*branches, error) {
	out, err := r.run(ctx, "for-each-ref", "--format=%(HEAD)%00%(refname)%00%(objectname)%00%(symref)%(upstream)", localPrefix, remotePrefix)
	if err != nil {
		return nil, err
	}
	all := &branches{byRef: map[string]branch{}}
	for line := range strings.Lines(out) {
		f := strings.Split(strings.TrimSuffix(line, "\n"), "\x00")
		if len(f) != 4 {
			return nil, malformed("for-each-ref", line)
		}
		b := branch{ref: f[1], id: f[2], follows: f[3]}
		all.byRef[b.ref] = b
		if f[0] == "*" {
			all.current = b
		}
		if rest, ok := strings.CutPrefix(b.ref, remotePrefix); ok {
			switch remote, _, _ := strings.Cut(rest, "/"); {
			case slices.Contains(all.remotes, remote):
			case remote == "origin":
				all.remotes = slices.Insert(all.remotes, 0, remote)
			default:
				all.remotes = append(all.remotes, remote)
			}
		}
	}
	return all, nil
}

// find returns the branch so named, preferring a remote's copy. Commits that
// only the local copy has are not known to be tested, and so are part of the
// change; those that only the remote has are not this checkout's doing.
func (all *branches) find(name string) (branch, bool) {
	local, isLocal := all.byRef[localPrefix+name]
	if upstream, ok := all.byRef[local.follows]; ok && strings.HasPrefix(upstream.ref, remotePrefix) {
		return upstream, true
	}
	for _, remote := range all.remotes {
		if b, ok := all.byRef[remotePrefix+remote+"/"+name]; ok {
			return b, true
		}
	}
	return local, isLocal
}

// defaultBranch returns the name of the default branch, or "".
func (r *Repo) defaultBranch(ctx context.Context, all *branches) string {
	for _, remote := range all.remotes {
		prefix := remotePrefix + remote + "/"
		if name, ok := strings.CutPrefix(all.byRef[prefix+"HEAD"].follows, prefix); ok {
			return name
		}
	}
	for _, name := range []string{"main", "master", "trunk"} {
		if _, ok := all.find(name); ok {
			return name
		}
	}
	if len(all.byRef) == 1 && all.current.ref != "" && all.current.follows == "" {
		return shortName(all.current.ref)
	}
	name := r.ask(ctx, "config", "init.defaultBranch")
	if _, ok := all.find(name); ok {
		return name
	}
	return ""
}

// MainRef returns HEAD on main or master, and elsewhere whichever of those
// exists. With neither it returns "", which leaves the choice to Base.
func (r *Repo) MainRef(ctx context.Context) string {
	all, err := r.branches(ctx)
	if err != nil {
		return ""
	}
	if name := shortName(all.current.ref); name == "main" || name == "master" {
		return "HEAD"
	}
	for _, name := range []string{"main", "master"} {
		if _, ok := all.byRef[localPrefix+name]; ok {
			return name
		}
	}
	return ""
}

// DefaultBranch returns the name of the default branch. In a clone that does not
// show it, that is the target of the pull request, or "".
func (r *Repo) DefaultBranch(ctx context.Context, getenv func(string) string) string {
	ci := cmp.Or(detectBuild(getenv), &build{})
	if ci.defaultBranch != "" {
		return ci.defaultBranch
	}
	name := ""
	if all, err := r.branches(ctx); err == nil {
		name = r.defaultBranch(ctx, all)
	}
	return cmp.Or(name, shortName(ci.target))
}
