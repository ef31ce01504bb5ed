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
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/selection"
)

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
