package githist

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"winnow/internal/git"
	"winnow/internal/lang/languages"
)

// A reader adds commits to a log.
type reader struct {
	*log
	commits map[string]commitID
	paths   map[string]pathID
	authors map[git.Person]authorID
	// texts is nil if the log has no patches.
	texts  *texts
	slides *slides
	roots  roots
}

// checkpointPause is the most work that an interruption loses.
const checkpointPause = 20 * time.Second

// read adds the commits that the log lacks, and stores it.
func (h *History) read(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	r := &reader{log: h.log, commits: map[string]commitID{}, paths: numbered[pathID](h.log.Paths), authors: numbered[authorID](h.log.Authors), slides: &slides{ctx: ctx}, roots: roots{}}
	for i := range r.Commits {
		r.commits[r.Commits[i].ID] = commitID(i)
		r.roots.note(&r.Commits[i])
	}
	if !h.lineage.Partial {
		r.texts = &texts{objects: h.opts.Repo.Objects(ctx)}
		defer r.texts.objects.Close()
	}
	// The queue keeps git busy while a commit takes long here.
	queue, known := make(chan *git.Commit, 256), r.frontier()
	group.Go(func() error {
		defer close(queue)
		return h.opts.Repo.Log(ctx, h.lineage.Head, known, r.texts != nil, func(c *git.Commit) error {
			select {
			case queue <- c:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	group.Go(func() error {
		defer r.slides.wait()
		store := func() {
			r.slides.settle()
			h.save(logSuffix, h.log)
		}
		stored := time.Now()
		for c := range queue {
			if _, ok := r.commits[c.ID]; ok {
				continue
			} else if err := r.add(c); err != nil {
				return err
			}
			h.NewCommits++
			if time.Since(stored) > checkpointPause {
				store()
				h.opts.Note(fmt.Sprintf("reading git's history: %d commits so far, up to %s", len(r.Commits), c.Time.Format(time.DateOnly)))
				stored = time.Now()
			}
		}
		if h.NewCommits > 0 && ctx.Err() == nil {
			store()
		}
		return nil
	})
	return group.Wait()
}

func numbered[ID ~int32, T comparable](list []T) map[T]ID {
	ids := make(map[T]ID, len(list))
	for i, item := range list {
		ids[item] = ID(i)
	}
	return ids
}

// intern returns an item's place in a list, to which it adds a new one.
func intern[ID ~int32, T comparable](list *[]T, ids map[T]ID, item T) ID {
	id, ok := ids[item]
	if !ok {
		id = ID(len(*list))
		*list, ids[item] = append(*list, item), id
	}
	return id
}

func (r *reader) path(path string) pathID { return intern(&r.Paths, r.paths, path) }

func (r *reader) add(c *git.Commit) error {
	_, zone := c.Time.Zone()
	added := commit{ID: c.ID, Author: intern(&r.Authors, r.authors, c.Author), Time: c.Time.Unix(), Zone: zone, Subject: c.Subject}
	for _, id := range c.Parents {
		parent, ok := r.commits[id]
		if !ok {
			return fmt.Errorf("git log gave commit %s without its parent %s", c.ID, id)
		}
		added.Parents = append(added.Parents, parent)
	}
	diffs := make([]*diff, len(c.Diffs))
	for i, files := range c.Diffs {
		diffs[i] = &diff{files: files, texts: r.texts}
	}
	for i := range c.Diffs[0] {
		file := &c.Diffs[0][i]
		if file.Old.Path != file.New.Path {
			added.Changes = append(added.Changes, change{Path: r.path(file.Old.Path), Gone: true, Moved: true})
		}
		if len(c.Parents) == 0 && r.texts != nil {
			added.Changes = append(added.Changes, rootChange(r.path(file.New.Path), file.New.ID))
		} else {
			added.Changes = append(added.Changes, r.change(file, diffs))
		}
	}
	r.roots.note(&added)
	r.commits[c.ID], r.Commits = commitID(len(r.Commits)), append(r.Commits, added)
	return nil
}

// change describes a file that differs from the first parent.
func (r *reader) change(file *git.FileDiff, diffs []*diff) change {
	path := file.New.Path
	// From does not grow beyond this, so pointers into it stay valid.
	c := change{Path: r.path(path), Gone: file.New.ID == "", From: make([]source, 0, len(diffs))}
	for i, diff := range diffs {
		if i > 0 {
			file = diff.to(path)
		}
		if file == nil {
			c.From = append(c.From, source{Path: c.Path, Flags: same})
			break
		}
		c.From = append(c.From, source{Path: r.path(file.Old.Path)})
		from := &c.From[i]
		r.describe(from, file)
		if c.Gone || from.is(same) && from.Path == c.Path {
			break
		}
		if (from.is(absent) || from.Path != c.Path) && diff.contests(file) {
			from.Flags |= contested
		}
	}
	return c
}

func (r *reader) describe(from *source, file *git.FileDiff) {
	if file.Old.ID == "" {
		from.Flags |= absent
	}
	switch {
	case file.Old.ID == file.New.ID && (file.Old.Mode == git.ModeLink) == (file.New.Mode == git.ModeLink):
		from.Flags |= same
		return
	case file.Patch == nil:
		from.Flags |= opaque
		return
	}
	if from.Hunks = pack(file.Patch.Hunks); file.New.ID != "" {
		r.roots.count(file.Old.ID, r.texts)
	}
	// Only code has functions, whose lines are followed.
	path := file.New.Path
	switch isCode := languages.IsSource(path) || languages.LacksParser(path); {
	case file.New.ID == "":
	case isCode:
		before, after, ok := r.texts.both(file)
		if !ok {
			from.Flags |= slippery
		} else if canSlide(before, after, file.Patch.Hunks) {
			r.slides.add(from, before, after)
		}
	case file.Old.ID != "":
		from.Flags |= slippery
	}
}
