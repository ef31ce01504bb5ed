package op

import (
	"cmp"
	"context"
	"math"
	"path"
	"reflect"
	"slices"
	"strings"

	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/selection"
)

// This file holds Chisel's views of a selection. They always answer for the
// files on disk, but report a missing or stale index as Chisel does.

// FreshnessArgs says what to do about files that the stored index lacks.
type FreshnessArgs struct {
	WorkingTree bool `json:"working_tree" help:"answer even for files not yet indexed"`
	AutoUpdate  bool `json:"auto_update" help:"update the index first, if at most 50 files differ"`
}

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

// openFor opens the stored index for a question about some files.
func (c *choice) openFor(ctx context.Context, given []string, fresh FreshnessArgs) (paths []string, skipped *skip, err error) {
	if paths, err = c.allInTree(given); err != nil {
		return nil, nil, err
	}
	if c.ix, err = c.open(ctx, index.Existing, false); err != nil {
		return nil, nil, err
	}
	for _, file := range paths {
		if tree := c.ix.Tree(); !tree.IsFile(file) && !tree.IsDir(file) && !slices.Contains(c.ix.Differing, file) {
			status := c.stale(paths, []string{file})
			status.Hint, status.noSuchFile = "Check the path, and that git does not ignore it.", true
			return nil, nil, status
		}
	}
	skipped, err = c.requireKnown(ctx, paths, fresh)
	return paths, skipped, err
}

// maxAutoUpdate is the most differing files that auto_update takes on.
const maxAutoUpdate = 50

// A skip says why an update that was asked for was not made.
type skip struct{ reason, hint string }

// requireKnown fails if the stored index lacks some of the files, and no update was asked for.
func (c *choice) requireKnown(ctx context.Context, paths []string, args FreshnessArgs) (*skip, error) {
	if args.AutoUpdate && !c.ix.Written {
		if id := c.busyWith(ctx); id != "" {
			return &skip{"background_job_running", "The stored index was left to job " + id + "; poll `winnow job-status " + id + "`."}, nil
		}
		if len(onlyCode(c.ix.Differing)) > maxAutoUpdate {
			return &skip{"too_many_changed_files", "The stored index was left as it is; run `winnow update`."}, nil
		}
		return nil, c.ix.Store(ctx)
	}
	missing := slices.DeleteFunc(onlyCode(paths), func(file string) bool {
		_, unknown := slices.BinarySearch(c.ix.Unknown, file)
		return !unknown
	})
	// An index that was just rebuilt, as a damaged one is, lacks nothing.
	if len(missing) == 0 || args.WorkingTree || c.ix.Written {
		return nil, nil
	}
	return nil, c.stale(paths, missing)
}

func (c *choice) stale(paths, missing []string) *Status {
	missing = c.relative(missing)
	return &Status{
		Status: StatusStale, ChangedFiles: c.relative(paths), MissingFromDB: missing, FilePath: missing[0],
		Message: "The stored index lacks " + someFiles(missing) + ".",
		Hint:    "Run `winnow update`, or use `winnow affected`, which needs no update.",
	}
}

func noteSkip[Row any](list List[Row], skipped *skip) List[Row] {
	if skipped != nil {
		list.SkipReason, list.Hint = skipped.reason, strings.TrimSpace(list.Hint+" "+skipped.hint)
	}
	return list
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

// SuggestTestsArgs is the arguments of suggest_tests.
type SuggestTestsArgs struct {
	FilePath      string `json:"file_path" is:"positional" help:"the FILE to find tests for"`
	Directory     string `json:"directory" help:"answer for each file of code in this DIR instead"`
	FallbackToAll bool   `json:"fallback_to_all" flag:"fallback" help:"if no test reaches the file, rank all tests by name"`
	Limit         int    `json:"limit" default:"100" help:"list at most N tests"`
	FreshnessArgs
}

// A Suggestion is a test for a file.
type Suggestion struct {
	TestRef
	Relevance    float64 `json:"relevance"`
	FailureRate  float64 `json:"failure_rate"`
	FailureBoost float64 `json:"failure_boost"`
	// FlakinessTrend is given if the test has results from this week and an earlier one.
	FlakinessTrend *float64 `json:"flakiness_trend,omitempty"`
}

// Suggestions holds the tests for one file, or for each file of a folder.
type Suggestions struct {
	ByFile map[string]List[Suggestion]
	// Single is set if one file was asked about. JSON then has only its list.
	Single bool
	// Evaluates is set if that file runs code that no name gives away, as eval does.
	Evaluates bool
}

// Shapes implements typescript.Union.
func (Suggestions) Shapes() []reflect.Type {
	return []reflect.Type{reflect.TypeFor[List[Suggestion]](), reflect.TypeFor[map[string]List[Suggestion]]()}
}

// MarshalJSON implements json.Marshaler.
func (s Suggestions) MarshalJSON() ([]byte, error) {
	for _, list := range s.ByFile {
		if s.Single {
			return Marshal(list)
		}
	}
	return Marshal(s.ByFile)
}

func suggestTests(ctx context.Context, env *Env, args SuggestTestsArgs) (result Suggestions, err error) {
	if args.FilePath == "" && args.Directory == "" {
		return result, missing(Param{Name: "file_path", Positional: true})
	}
	c, err := chiselChoice(ctx, env, ReachArgs{1, args.Limit})
	if err != nil {
		return result, err
	}
	paths, skipped, err := c.openFor(ctx, []string{cmp.Or(args.FilePath, args.Directory)}, args.FreshnessArgs)
	if err != nil {
		return result, err
	}
	result = Suggestions{ByFile: map[string]List[Suggestion]{}, Single: args.FilePath != ""}
	if !result.Single {
		paths = slices.DeleteFunc(slices.Collect(c.ix.Tree().Under(paths[0])), func(file string) bool {
			return !languages.IsSource(file) || c.ix.HoldsOnlyTests(file)
		})
		if env.isTerse() && len(paths) > 0 {
			args.Limit = min(args.Limit, max(1, max(args.Limit, servedFolder)/len(paths)))
		}
	} else if env.isTerse() {
		result.Evaluates = c.evaluates(paths[0])
	}
	past := c.remember(ctx, nil)()
	c.warnOf(past)
	var records testRecords
	if past.trouble == nil {
		c.warnOf(&recollection{trouble: c.readPast(ctx, func(past *history.Reader) (err error) {
			records, err = c.readRecords(ctx, past)
			return err
		})})
	}
	for _, file := range paths {
		if err := ctx.Err(); err != nil {
			return result, err
		}
		c.changes = c.ix.WhollyChanged([]string{file})
		c.selectTests(false)
		c.NoteRates(past.memories)
		result.ByFile[c.options.Relative(file)] = noteSkip(c.suggestions(file, args, records), skipped)
	}
	return result, nil
}

func (c *choice) evaluates(file string) bool {
	facts := c.ix.Facts(file)
	return facts != nil && slices.ContainsFunc(facts.Symbols, func(symbol lang.Symbol) bool {
		return slices.ContainsFunc(symbol.Refs, func(ref lang.Ref) bool { return ref.Kind == lang.Anything && ref.Name == lang.ReachProject })
	})
}

func (c *choice) suggestions(file string, args SuggestTestsArgs, records testRecords) List[Suggestion] {
	tests, relevance := c.ranked(math.MaxInt), score
	if len(tests) == 0 && args.FallbackToAll {
		relevance = func(test *selection.Test) float64 { return nameLikeness(file, test.File) }
		for i := range c.Tests {
			tests = append(tests, &c.Tests[i])
		}
	}
	boost := func(test *selection.Test) float64 { return 1 + test.FailureRate/2 }
	slices.SortStableFunc(tests, func(a, b *selection.Test) int { return cmp.Compare(relevance(b)*boost(b), relevance(a)*boost(a)) })
	rows := make([]Suggestion, min(len(tests), args.Limit, maxLimit))
	for i := range rows {
		test := tests[i]
		rows[i] = Suggestion{c.testRef(test), math.Round(1e4*relevance(test)*boost(test)) / 1e4, test.FailureRate, boost(test), trendOf(records.of(test.File, test.Name))}
	}
	return newList(rows, len(tests), ChangeArgs{Files: c.relative([]string{file})})
}

// nameLikeness is 1 for a test file that is named after a file, 0.5 if one's
// name holds the other's, and else 0.1.
func nameLikeness(file, testFile string) float64 {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	tested, _, _ := strings.Cut(path.Base(testFile), ".")
	switch tested = strings.TrimSuffix(strings.TrimPrefix(tested, "test_"), "_test"); {
	case tested == stem:
		return 1
	case strings.Contains(tested, stem) || strings.Contains(stem, tested):
		return 0.5
	}
	return 0.1
}
