// Package githist knows who changed which lines of a repository, and when.
//
// It reads each commit once, from one git log with patches, and replays the hunks
// by the rules of git blame and git log -L. Where it cannot be sure that git would
// say the same, Owners and Lines ask git. The Summary and Estimate never do.
//
// Paths are relative to the root of the work tree.
package githist

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/encoding/charmap"

	"winnow/internal/git"
)

// Options says which history to open.
type Options struct {
	Repo    *git.Repo
	Storage string
	// Fresh reads every commit again.
	Fresh bool
	// Note is told how far a long read has come, and Warn of trouble that does not stop it.
	Note, Warn func(message string)
}

// ErrTreeless is the error for a partial clone that lacks the folders of old commits,
// which git would fetch one commit at a time.
var ErrTreeless error = &git.Error{
	Code:    git.CommandFailed,
	Message: "the clone is partial and lacks the file lists of old commits; `git fetch --refetch --filter=blob:none` brings them",
}

// A History is the commits that HEAD can reach. The zero value has none.
type History struct {
	Summary
	// NewCommits counts the commits that had to be read from git.
	NewCommits int

	opts    Options
	lineage git.Lineage
	// log and view are nil until a question needs more than the summary.
	log     *log
	view    *view
	unsaved bool
}

// A view is a graph whose authors are named as the mailmap says.
type view struct {
	*graph
	people []git.Person
	stints func() []*stint
}

// Open brings the stored history up to date. If HEAD has not moved it reads only the summary.
func Open(ctx context.Context, opts Options) (*History, error) {
	h := &History{opts: opts}
	var stored struct {
		Key     uint64
		Summary Summary
	}
	var loading sync.WaitGroup
	loaded := false
	loading.Go(func() { loaded = h.load(summarySuffix, &stored) })
	lineage, err := opts.Repo.Lineage(ctx)
	if loading.Wait(); err != nil {
		return nil, err
	}
	if h.lineage = *lineage; lineage.Head == "" {
		h.Warnings = []string{"the repository has no commits yet"}
		return h, nil
	}
	if key := xxh3.HashString(fmt.Sprintf("%#v", h.lineage)); !loaded || stored.Key != key {
		v, err := h.detail(ctx)
		var branch []string
		if err == nil && len(lineage.Trunks) > 0 && !slices.Contains(lineage.Trunks, lineage.Head) {
			branch, err = opts.Repo.Beyond(ctx, lineage.Head, lineage.Trunks)
		}
		if err != nil {
			return nil, err
		}
		stored.Key, stored.Summary = key, v.summarize(branch)
		h.save(summarySuffix, stored)
	}
	h.Summary = stored.Summary
	if lineage.Shallow {
		h.Warnings = append(h.Warnings, "the clone is shallow, so its oldest commits get the credit for all earlier work; `git fetch --unshallow` brings the rest")
	}
	if lineage.Partial {
		h.Warnings = append(h.Warnings, "the clone is partial and old versions of files are not fetched, so lines are not counted and only renames without changes are followed; use a full clone")
	}
	return h, nil
}

// Head returns the commit that the answers are about, or "" if there is none.
func (h *History) Head() string { return h.lineage.Head }

// detail returns a view that has no files if there are no commits.
func (h *History) detail(ctx context.Context) (*view, error) {
	if h.view != nil {
		return h.view, nil
	} else if h.Head() == "" {
		return &view{graph: &graph{log: new(log)}}, nil
	}
	basis := xxh3.HashString(fmt.Sprint(h.lineage.Grafts, h.lineage.Partial))
	if h.log = new(log); !h.load(logSuffix, h.log) || h.log.Basis != basis {
		h.log = &log{Basis: basis}
	}
	head, ok := h.log.find(h.Head())
	if !ok {
		if err := h.read(ctx); err != nil && h.lineage.Partial && strings.Contains(err.Error(), "promisor remote") {
			return nil, ErrTreeless
		} else if err != nil {
			return nil, err
		}
		if head, ok = h.log.find(h.Head()); !ok {
			return nil, fmt.Errorf("git log does not show commit %s; check the repository with `git fsck`", h.Head())
		}
	}
	v := &view{graph: newGraph(h.log, head), people: slices.Clone(h.log.Authors)}
	v.stints = sync.OnceValue(v.graph.stints)
	if h.lineage.Mailmap != "" {
		var err error
		if v.people, err = h.opts.Repo.Mailmapped(ctx, v.people); err != nil {
			return nil, err
		}
	}
	for i, person := range v.people {
		v.people[i] = readablePerson(person)
	}
	h.view = v
	return v, nil
}

// byPerson adds up the counts of authors who are one person.
func (v *view) byPerson(counts map[authorID]int) map[git.Person]int {
	sums := make(map[git.Person]int, len(counts))
	for author, count := range counts {
		sums[v.people[author]] += count
	}
	return sums
}

func readablePerson(p git.Person) git.Person {
	return git.Person{Name: readable(p.Name), Email: readable(p.Email)}
}

// readable takes text that is not UTF-8 for Windows-1252, the likeliest encoding of
// a commit that names none.
func readable(text string) string {
	if !utf8.ValidString(text) {
		text, _ = charmap.Windows1252.NewDecoder().String(text)
	}
	return text
}
