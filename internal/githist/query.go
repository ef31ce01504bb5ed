package githist

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"winnow/internal/git"
)

// A Commit is one that changed a file, or some of its lines.
type Commit struct {
	ID      string
	Author  git.Person
	Time    time.Time
	Subject string
	// Added and Removed count the lines that were asked about.
	Added, Removed int
}

// Recency is 1/(1 + age in days).
func (c Commit) Recency(now time.Time) float64 { return recency(c.Time.Unix(), now) }

// described returns the commits newest first, by their authors' times.
func (v *view) described(touches []touch) []Commit {
	slices.SortFunc(touches, func(a, b touch) int {
		return cmp.Or(cmp.Compare(v.Commits[b.commit].Time, v.Commits[a.commit].Time), cmp.Compare(b.commit, a.commit))
	})
	commits := make([]Commit, len(touches))
	for i, t := range touches {
		c := &v.Commits[t.commit]
		commits[i] = Commit{ID: c.ID, Author: v.people[c.Author], Time: c.when(), Subject: readable(c.Subject), Added: t.added, Removed: t.removed}
	}
	return commits
}

// Log returns the commits that changed a file under any of its names, without
// merges. HEAD need not have the file.
func (h *History) Log(ctx context.Context, path string) ([]Commit, error) {
	v, err := h.detail(ctx)
	if err != nil {
		return nil, err
	}
	id, ok := v.pathIDs[path]
	if !ok {
		return nil, nil
	}
	var touches []touch
	versions := v.stints()[id].all()
	h.count(ctx, versions)
	for _, version := range versions {
		added, removed := version.lines()
		touches = append(touches, touch{version.commit, added, removed})
	}
	return v.described(touches), nil
}

// Lines returns the commits that git log -L shows for lines of a file at HEAD, which count from 1.
func (h *History) Lines(ctx context.Context, path string, first, last int) ([]Commit, error) {
	commits, exact, err := h.Estimate(ctx, path, first, last)
	if exact || err != nil {
		return commits, err
	}
	shown, err := h.opts.Repo.LogLines(ctx, h.Head(), path, first, last)
	if err != nil && ctx.Err() == nil {
		// Some versions of git abort on some merges.
		h.opts.Warn("the count is an estimate, since git could not follow the lines: " + err.Error())
		return commits, nil
	}
	var touches []touch
	for _, t := range shown {
		if id, ok := h.log.find(t.Commit); ok {
			touches = append(touches, touch{id, t.Added, t.Removed})
		}
	}
	return h.view.described(touches), err
}

// Estimate is Lines from the replay alone. It says whether git is sure to agree.
func (h *History) Estimate(ctx context.Context, path string, first, last int) (commits []Commit, exact bool, err error) {
	v, err := h.detail(ctx)
	if err != nil {
		return nil, false, err
	}
	current, ok := v.current(path)
	if !ok {
		return nil, true, nil
	}
	touches, exact := v.follow(current, span{first - 1, last})
	return v.described(touches), exact, nil
}

// Owners counts the lines that git blame gives each author of a file at HEAD or, if
// edited is set, as it is on disk, which follows a staged rename. An untracked file has none.
func (h *History) Owners(ctx context.Context, path string, edited bool) (map[git.Person]int, error) {
	v, err := h.detail(ctx)
	if err != nil {
		return nil, err
	}
	current, ok := v.current(path)
	if !ok && (!edited || h.Head() == "") {
		return nil, nil
	}
	commit := ""
	if !edited {
		h.count(ctx, v.stints()[current.Path].all())
		if counts, doubts := v.blame(current); doubts == 0 && !h.lineage.IgnoresRevs {
			return v.byPerson(counts), nil
		}
		commit = h.Head()
	}
	counts, err := h.opts.Repo.Blame(ctx, commit, path, false)
	// A setting for all of a user's repositories often names a file that this one lacks.
	if err != nil && h.lineage.IgnoresRevs {
		h.opts.Warn("blame.ignoreRevsFile does not apply: " + err.Error())
		counts, err = h.opts.Repo.Blame(ctx, commit, path, true)
	}
	owners := map[git.Person]int{}
	for person, count := range counts {
		owners[readablePerson(person)] += count
	}
	return owners, err
}

// Partners returns the files that share some commits with one, and at least
// Threshold, the closest first. All are files that HEAD has.
func (h *History) Partners(ctx context.Context, path string, least int) ([]Partner, error) {
	if h.File(path) == nil {
		return nil, nil
	}
	v, err := h.detail(ctx)
	if err != nil {
		return nil, err
	}
	pairs := v.pairs()
	file, _ := slices.BinarySearchFunc(pairs.files, path, func(f liveFile, path string) int { return strings.Compare(f.path, path) })
	return pairs.partners(file, max(least, pairs.threshold), nil), nil
}
