package op

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"winnow/internal/config"
	"winnow/internal/git"
	"winnow/internal/index"
	"winnow/internal/learn"
	"winnow/internal/selection"
	"winnow/internal/text"
)

// ChangeArgs says which change is meant, and which part of its tests.
type ChangeArgs struct {
	Ref     string   `json:"ref" help:"compare with the merge base with REF"`
	Files   []string `json:"files" help:"take each FILE as changed, in place of the diff"`
	Static  bool     `json:"static" help:"use no record of earlier runs"`
	Split   string   `json:"split" is:"local" help:"keep part I/N of the tests"`
	Timings string   `json:"timings" is:"local" help:"balance --split by the seconds in this JSON FILE"`
}

// GafferArgs holds Gaffer's switches.
type GafferArgs struct {
	NoGraph bool `json:"no_graph" help:"do not trust the graph, and so select every test"`
	NoCache bool `json:"no_cache" help:"do not use the stored index"`
}

// A choice is a selection, with what it was made from.
type choice struct {
	*selection.Selection
	*project
	ix      *index.Index
	config  *config.Config
	options selection.Options
	base    git.Base
	changes []index.Changed
	// opened is a time before the index was, past is never nil, and now is set with the index.
	opened time.Time
	past   *recollection
	now    func() learn.Present
	// unavailable lists the evidence that the change needed and did not have.
	unavailable []string
	// unchanged is set if the diff is empty, and no test is failing.
	unchanged bool
	// split is the part that was asked for, as I/N, and elsewhere holds the
	// selected tests that other parts have.
	split     string
	elsewhere map[*selection.Test]bool
}

func (p *project) newChoice() (*choice, error) {
	settings, err := p.settings()
	if err != nil {
		return nil, err
	}
	return &choice{project: p, config: settings, options: selection.Options{Scope: p.scope, Rules: p.rules(settings)}, opened: time.Now(), past: new(recollection)}, nil
}

// choose selects the tests for a change.
func (p *project) choose(ctx context.Context, args ChangeArgs, gaffer GafferArgs) (*choice, error) {
	part, parts, timings, err := readSplit(args)
	if err != nil {
		return nil, err
	}
	c, err := p.newChoice()
	if err != nil {
		return nil, err
	}
	recall := func() *recollection { return c.past }
	if !args.Static {
		recall = p.remember(ctx, c.config)
	}
	if len(args.Files) > 0 {
		err = c.findGiven(ctx, args, gaffer.NoCache)
	} else {
		err = c.findChanged(ctx, args.Ref, index.Auto, gaffer.NoCache)
	}
	if err != nil {
		return nil, err
	}
	if c.past = recall(); !args.Static && c.fetchFootprints(ctx) {
		c.past = p.remember(ctx, c.config)()
	}
	p.warnOf(c.past)
	if c.options.Misses = c.past.misses; p.repo != nil {
		c.now = p.present(c.ix)
		c.options.Learned = c.past.prints.learned(ctx, c.now, c.base.Commit, c.options)
	}
	if gaffer.NoGraph {
		c.Selection = selection.Everything(c.ix, c.options, "--no-graph leaves nothing to narrow the selection by")
		c.unavailable = append(c.unavailable, string(selection.SymbolGraph))
	} else {
		c.selectTests(len(args.Files) == 0)
	}
	// With no row and nothing unavailable, the answer would read as safe to skip.
	if c.RunAll && len(c.Tests) == 0 && len(c.unavailable) == 0 {
		c.unavailable = append(c.unavailable, "tests")
	}
	if past := c.past.memories; len(past) > 0 {
		c.Recall(past)
		c.unchanged = c.unchanged && c.Count() == 0
	}
	if parts > 0 {
		c.keepPart(part, parts, timings)
	}
	return c, nil
}

func (c *choice) keepPart(part, parts int, timings map[string]float64) {
	c.split, c.elsewhere = fmt.Sprintf("%d/%d", part, parts), map[*selection.Test]bool{}
	for i := range c.Tests {
		if test := &c.Tests[i]; test.Selected {
			c.elsewhere[test] = true
		}
	}
	c.Split(part, parts, timings)
	maps.DeleteFunc(c.elsewhere, func(test *selection.Test, _ bool) bool { return test.Selected })
}

// isUnsure reports whether running nothing could miss a failure.
func (c *choice) isUnsure() bool {
	return c.RunAll || c.Count() > 0 || len(c.unavailable) > 0 && len(c.elsewhere) == 0
}

func (c *choice) selectTests(needsBase bool) {
	switch {
	case needsBase && c.base.Commit == "":
		c.Selection = selection.Everything(c.ix, c.options, c.base.Hint)
		c.unavailable = append(c.unavailable, "base")
	case len(c.changes) == 0:
		c.Selection, c.unchanged = selection.Nothing(c.ix, c.options), true
	default:
		if c.Selection = selection.Select(c.ix, c.changes, c.options); len(c.Unparsed) > 0 {
			c.unavailable = append(c.unavailable, "parser")
		}
	}
}

func (c *choice) findGiven(ctx context.Context, args ChangeArgs, fresh bool) error {
	if args.Ref != "" {
		return Misuse("--files and --ref each say what has changed; give one of them")
	}
	paths, err := c.allInTree(args.Files)
	if err != nil {
		return err
	}
	if c.ix, err = c.open(ctx, index.Auto, fresh); err != nil {
		return err
	}
	c.changes = c.ix.WhollyChanged(paths)
	for _, change := range c.changes {
		if change.Deleted {
			c.Warn(c.options.Relative(change.Path) + " is not among the project's files; it counts as deleted")
		}
	}
	return nil
}

// findChanged opens the index while git looks for the base.
func (c *choice) findChanged(ctx context.Context, ref string, mode index.Mode, fresh bool) (err error) {
	if strings.HasPrefix(ref, "-") {
		return invalid("%q is not a ref: it starts with \"-\"; give a branch, a tag or a commit", ref)
	}
	if c.repo == nil {
		return c.noRepo
	}
	found := make(chan error, 1)
	go func() {
		var err error
		c.base, err = c.repo.Base(ctx, ref, c.Getenv)
		found <- err
	}()
	c.ix, err = c.open(ctx, mode, fresh)
	if failed := <-found; err != nil || failed != nil {
		return cmp.Or(err, failed)
	}
	if c.base.Commit != "" {
		c.changes, err = c.ix.ChangedSince(ctx, c.base.Commit)
	}
	return err
}

func readSplit(args ChangeArgs) (part, parts int, timings map[string]float64, err error) {
	if args.Split == "" {
		if args.Timings != "" {
			err = Misuse("--timings has no effect without --split; add --split I/N")
		}
		return 0, 0, nil, err
	}
	left, right, _ := strings.Cut(args.Split, "/")
	part, _ = strconv.Atoi(left)
	if parts, _ = strconv.Atoi(right); part < 1 || part > parts {
		return 0, 0, nil, Misuse("--split takes I/N, with I from 1 to N, such as 2/4; got %q", args.Split)
	}
	if args.Timings == "" {
		return part, parts, nil, nil
	}
	data, err := text.ReadFile(args.Timings)
	if err == nil {
		err = json.Unmarshal(text.Decode(data), &timings)
	}
	if err != nil {
		err = fmt.Errorf(`read timings %s: %w; it must be a JSON object such as {"tests/test_a.py::test_b": 1.5}`, args.Timings, err)
	}
	return part, parts, timings, err
}
