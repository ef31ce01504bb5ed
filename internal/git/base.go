package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// A Base is the commit that the work tree is compared with.
type Base struct {
	// Commit is "" if the base is missing, and then every test must run.
	Commit string
	// Label says how the base is chosen: "merge base with origin/main".
	Label string
	// Hint says why the base is missing, and what to do about it.
	Hint string
}

const nameABase = "Name a base with --ref."

// Base chooses the base of the change:
//
//   - given a ref, the merge base with it;
//   - with WINNOW_REF set, the merge base with that;
//   - in a CI pull request, the merge base with its target;
//   - in a CI push, the commit before the push;
//   - on the default branch, the merge base with its upstream, else HEAD;
//   - elsewhere, the merge base with the default branch.
//
// A base that cannot be found is not an error, unless ref names nothing in a
// complete clone. In CI the work tree is clean, so that HEAD as the base would
// select no test: there it counts as missing, unless ref asks for it.
func (r *Repo) Base(ctx context.Context, ref string, getenv func(string) string) (Base, error) {
	finder := baseFinder{Repo: r, ci: detectBuild(getenv)}
	base, err := finder.find(ctx, cmp.Or(ref, getenv("WINNOW_REF")))
	// Some questions take a failure for a "no", even one that was cut short.
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Base{}, err
	}
	return base, nil
}

type baseFinder struct {
	*Repo
	ci *build
}

func (f baseFinder) find(ctx context.Context, ref string) (Base, error) {
	if ref != "" {
		return f.ofRef(ctx, ref)
	}
	all, err := f.branches(ctx)
	if err != nil {
		return Base{}, err
	}
	var base Base
	switch {
	case f.ci == nil:
		return f.ofBranch(ctx, all, "")
	case f.ci.target != "" || f.ci.targetID != "":
		base, err = f.ofPullRequest(ctx, all)
	case f.ci.push:
		base = f.ofPush(ctx)
	default:
		base, err = f.ofBranch(ctx, all, f.ci.defaultBranch)
	}
	head := all.current.id
	if head == "" {
		head = f.head(ctx)
	}
	if base.Commit != "" && base.Commit == head {
		return Base{Label: base.Label, Hint: "This CI run does not say what changed, and nothing would differ from HEAD. " + nameABase}, nil
	}
	return base, err
}

func (f baseFinder) ofRef(ctx context.Context, ref string) (Base, error) {
	if err := checkRefs(ref); err != nil {
		return Base{}, err
	}
	base, err := f.mergeBase(ctx, ref, ref)
	if failed, ok := errors.AsType[*Error](err); !ok || failed.Code != CommandFailed || f.head(ctx) == "" {
		return base, err
	}
	name := strings.TrimPrefix(ref, "origin/")
	if f.IsShallow(ctx) || f.singleBranch(ctx) {
		return Base{Label: base.Label, Hint: fmt.Sprintf("%s is not in this clone. %s", ref, f.fetchHint(ctx, name))}, nil
	}
	hint := "Check its spelling, or run `git fetch`."
	if f.commit(ctx, remotePrefix+"origin/"+name) != "" {
		hint = fmt.Sprintf("Did you mean origin/%s?", name)
	}
	return Base{}, &Error{Code: CommandFailed, Message: fmt.Sprintf("ref %q names no commit", ref), Hint: hint}
}

func (f baseFinder) ofPullRequest(ctx context.Context, all *branches) (base Base, err error) {
	name := cmp.Or(f.ci.target, f.ci.targetID)
	// A fork's branch may have the same name as its target.
	if target, ok := all.find(f.ci.target); ok && target.ref != all.current.ref {
		if base, err = f.mergeBase(ctx, target.id, shortName(target.ref)); err != nil || base.Commit != "" {
			return base, err
		}
	}
	if isID(f.ci.targetID) && f.commit(ctx, f.ci.targetID) != "" {
		return f.mergeBase(ctx, f.ci.targetID, name)
	}
	if base.Hint != "" {
		return base, nil
	}
	return f.notFetched(ctx, name), nil
}

func (f baseFinder) ofPush(ctx context.Context) Base {
	base := Base{Label: "commit before the push"}
	if strings.Trim(f.ci.before, "0") == "" || checkRefs(f.ci.before) != nil {
		base.Hint = "No earlier commit is known for this push, as for the first push of a branch or tag. " + nameABase
		return base
	}
	switch shared := f.ask(ctx, "merge-base", "HEAD", f.ci.before); {
	case strings.HasPrefix(shared, f.ci.before):
		base.Commit = shared
	case shared == "" && f.IsShallow(ctx):
		base.Hint = "This shallow clone lacks the commit before the push. " + f.fetchHint(ctx, "")
	default:
		base.Hint = "The commit before the push is not an ancestor of HEAD, as after a force push. " + nameABase
	}
	return base
}

// ofBranch applies the rules for a checkout. The default branch is looked for
// unless its name is given.
func (f baseFinder) ofBranch(ctx context.Context, all *branches, name string) (Base, error) {
	if name == "" {
		name = f.defaultBranch(ctx, all)
	}
	current := all.current
	other, found := all.find(name)
	if current.ref == localPrefix+name && current.follows != "" {
		if other, found = all.byRef[current.follows]; !found {
			upstream := shortName(current.follows)
			return Base{Label: mergeLabel(upstream), Hint: fmt.Sprintf("The upstream %s has not been pushed or fetched. %s", upstream, nameABase)}, nil
		}
	}
	switch {
	case found && other.ref == current.ref:
		return Base{Commit: current.id, Label: "HEAD"}, nil
	case found && other.id == current.id:
		return Base{Commit: current.id, Label: mergeLabel(shortName(other.ref))}, nil
	case found:
		return f.mergeBase(ctx, other.id, shortName(other.ref))
	case f.head(ctx) == "":
		return noCommits(), nil
	case name != "":
		return f.notFetched(ctx, name), nil
	}
	return Base{
		Label: mergeLabel("the default branch"),
		Hint:  "The default branch is not known. Fetch it and run `git remote set-head origin --auto`, or name a base with --ref.",
	}, nil
}

// mergeBase returns the merge base of HEAD with rev, which users know as name.
// It fails if rev is not a commit.
func (f baseFinder) mergeBase(ctx context.Context, rev, name string) (Base, error) {
	out, err := f.run(ctx, "merge-base", "HEAD", rev)
	base := Base{Commit: strings.TrimSpace(out), Label: mergeLabel(name)}
	failed, ok := errors.AsType[*Error](err)
	switch {
	case !ok || failed.Code != CommandFailed || failed.exit == 0:
		return base, err
	case failed.exit == 1 && f.IsShallow(ctx):
		base.Hint = fmt.Sprintf("This shallow clone lacks the merge base with %s. %s", name, f.fetchHint(ctx, ""))
	case failed.exit == 1:
		base.Hint = fmt.Sprintf("HEAD and %s have no history in common. %s", name, nameABase)
	case f.head(ctx) == "" && f.ask(ctx, "symbolic-ref", "HEAD") != "":
		return noCommits(), nil
	default:
		return base, err
	}
	return base, nil
}

func mergeLabel(name string) string { return "merge base with " + name }

func noCommits() Base {
	return Base{Label: "HEAD", Hint: "This branch has no commits yet. Make one, and later changes are compared with it."}
}

func (f baseFinder) notFetched(ctx context.Context, name string) Base {
	return Base{Label: mergeLabel(name), Hint: fmt.Sprintf("%s is not in this clone. %s", name, f.fetchHint(ctx, name))}
}

// fetchHint says how to get the history that is missing, with the named
// branch if there is one.
func (f baseFinder) fetchHint(ctx context.Context, name string) string {
	command := "git fetch"
	if f.IsShallow(ctx) {
		command += " --unshallow"
	}
	switch {
	case name == "" || strings.HasPrefix(name, "HEAD") || strings.ContainsAny(name, "~^@"):
	case isID(name):
		command += " origin " + name
	default:
		command += fmt.Sprintf(" origin %s:%sorigin/%[1]s", name, remotePrefix)
	}
	if f.ci != nil && f.ci.deepen != "" {
		return fmt.Sprintf("Run `%s`, or %s.", command, f.ci.deepen)
	}
	return fmt.Sprintf("Run `%s`.", command)
}

// commit returns the id of the commit that rev names, or "".
func (r *Repo) commit(ctx context.Context, rev string) string {
	return r.ask(ctx, "rev-parse", "--verify", "--quiet", rev+"^{commit}")
}

func (r *Repo) head(ctx context.Context) string { return r.commit(ctx, "HEAD") }

// IsShallow reports whether the clone lacks some of its history.
func (r *Repo) IsShallow(ctx context.Context) bool {
	return r.ask(ctx, "rev-parse", "--is-shallow-repository") == "true"
}

// singleBranch reports whether the clone fetches only branches that it names.
func (r *Repo) singleBranch(ctx context.Context) bool {
	refspecs := r.ask(ctx, "config", "--get-all", "remote.origin.fetch")
	return refspecs != "" && !strings.Contains(refspecs, "*")
}
