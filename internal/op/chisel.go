package op

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"winnow/internal/index"
	"winnow/internal/selection"
)

// This file holds Chisel's views of a selection. They always answer for the
// files on disk, but report a missing or stale index as Chisel does.

// ReachArgs bounds a list of tests.
type ReachArgs struct {
	Depth int `json:"depth" default:"2" help:"follow at most N calls from a test"`
	Limit int `json:"limit" default:"100" help:"list at most N tests"`
}

// A TestRef names a test in Chisel's way.
type TestRef struct {
	TestID   string `json:"test_id"`
	FilePath string `json:"file_path"`
	Name     string `json:"name"`
	Reason   string `json:"reason"`
	Source   string `json:"source"`
}

// An Impact is a test that a change reaches.
type Impact struct {
	TestRef
	Score float64 `json:"score"`
}

// DiffImpactArgs is the arguments of diff_impact.
type DiffImpactArgs struct {
	Ref string `json:"ref" help:"compare with the merge base with REF"`
	ReachArgs
	FreshnessArgs
}

func diffImpact(ctx context.Context, env *Env, args DiffImpactArgs) (list List[Impact], err error) {
	c, err := chiselChoice(ctx, env, args.ReachArgs)
	if err != nil {
		return list, err
	}
	asked := ChangeArgs{Ref: args.Ref}
	if args.Ref == "" && c.repo != nil {
		args.Ref = c.repo.MainRef(ctx)
	}
	if err := c.findChanged(ctx, args.Ref, index.Existing, false); err != nil {
		return list, err
	}
	paths := make([]string, len(c.changes))
	for i, change := range c.changes {
		paths[i] = change.Path
	}
	if c.base.Commit != "" && len(paths) == 0 {
		return list, &Status{
			Status: StatusNoChanges, Ref: cmp.Or(args.Ref, c.base.Commit), Branch: cmp.Or(c.ix.Status.Branch, "HEAD"),
			Message: "Nothing differs from " + cmp.Or(args.Ref, c.base.Label) + ".",
		}
	}
	skipped, err := c.requireKnown(ctx, paths, args.FreshnessArgs)
	if err != nil {
		return list, err
	}
	c.selectTests(true)
	return noteSkip(c.impacts(args.ReachArgs, asked), skipped), nil
}

// ImpactArgs is the arguments of impact.
type ImpactArgs struct {
	Files     []string `json:"files" is:"required positional" help:"each FILE that is to change"`
	Functions []string `json:"functions" help:"count only each function NAME as changed"`
	ReachArgs
}

func impact(ctx context.Context, env *Env, args ImpactArgs) (list List[Impact], err error) {
	c, err := chiselChoice(ctx, env, args.ReachArgs)
	if err != nil {
		return list, err
	}
	paths, _, err := c.openFor(ctx, args.Files, FreshnessArgs{})
	if err != nil {
		return list, err
	}
	c.changes = c.ix.WhollyChanged(paths)
	for i := range c.changes {
		c.changes[i].Only = args.Functions
	}
	c.selectTests(false)
	if len(args.Functions) > 0 && !slices.ContainsFunc(c.Changes, func(change index.FileDiff) bool { return len(change.Symbols) > 0 }) {
		return list, invalid("those files define none of %s; check the names, or leave out --functions", strings.Join(args.Functions, ", "))
	}
	return c.impacts(args.ReachArgs, ChangeArgs{Files: args.Files}), nil
}

func chiselChoice(ctx context.Context, env *Env, reach ReachArgs) (*choice, error) {
	if reach.Depth < 1 || reach.Limit < 1 {
		return nil, invalid("depth and limit must be at least 1")
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	return p.newChoice()
}

func (c *choice) testRef(test *selection.Test) TestRef {
	ref := TestRef{FilePath: c.options.Relative(test.File), Name: strings.ReplaceAll(test.Name, "::", "."), Source: sourceOf(test)}
	ref.TestID, ref.Reason = chiselID(ref.FilePath, test.Name), "no code links it to the file; ranked by its name"
	if test.Selected {
		ref.Reason = c.Reason(test)
	}
	return ref
}

const sourceDirect = "direct"

// sourceOf says in Chisel's words how a test came to be listed.
func sourceOf(test *selection.Test) string {
	switch {
	case !test.Selected, test.Strategy == selection.Widened, test.Strategy == selection.Dynamic, test.Strategy == selection.ConfigRule:
		return "fallback"
	case test.ViaLoad || test.Strategy == selection.CompileCheck:
		return "import_graph"
	case test.Hops <= 1:
		return sourceDirect
	}
	return "call_graph"
}

// ranked returns the selected tests within depth, closest first.
func (c *choice) ranked(depth int) []*selection.Test {
	tests := c.Within(depth)
	slices.SortStableFunc(tests, func(a, b *selection.Test) int { return cmp.Compare(score(b), score(a)) })
	return tests
}

// score is the confidence, halved for a test that calls the change indirectly.
func score(test *selection.Test) float64 {
	if test.Hops > 1 || test.ViaLoad {
		return test.Confidence / 2
	}
	return test.Confidence
}

func (c *choice) impacts(args ReachArgs, change ChangeArgs) List[Impact] {
	tests := c.ranked(args.Depth)
	rows := make([]Impact, min(len(tests), args.Limit, maxLimit))
	for i := range rows {
		rows[i] = Impact{c.testRef(tests[i]), score(tests[i])}
	}
	return newList(rows, c.Count(), change)
}
