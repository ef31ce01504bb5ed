package op

import (
	"context"
	"slices"

	"winnow/internal/parallel"
	"winnow/internal/runner"
	"winnow/internal/selection"
	"winnow/internal/text"
)

// AffectedArgs is the arguments of affected.
type AffectedArgs struct {
	ChangeArgs
	Why      string `json:"why" help:"say why this TEST is selected or skipped"`
	PrintCmd bool   `json:"print_cmd" is:"local" help:"print only the command that runs the selection"`
	Limit    int    `json:"limit" help:"list at most N test files; the commands still run all"`
}

// Affected is the tests that a change can make fail.
type Affected struct {
	Status string `json:"status"`
	// Base is a commit, or null if the files were given or the base is missing.
	Base *string `json:"base"`
	// BaseLabel says how the base was chosen.
	BaseLabel string `json:"base_label,omitempty"`
	Hint      string `json:"hint,omitempty"`
	// Split is the part of the selection that this is, as I/N.
	Split     string         `json:"split,omitempty"`
	Changed   []ChangedFile  `json:"changed"`
	RunAll    bool           `json:"run_all"`
	Affected  []AffectedFile `json:"affected"`
	Truncated bool           `json:"truncated,omitempty"`
	// MoreChanged and MoreWidened count the rows that a server's client is not given.
	MoreChanged int                  `json:"more_changed,omitempty"`
	MoreWidened int                  `json:"more_widened,omitempty"`
	Selected    int                  `json:"selected"`
	Total       int                  `json:"total"`
	Framework   *string              `json:"framework"`
	RunCommand  *string              `json:"run_command"`
	Commands    []runner.Command     `json:"commands"`
	Widened     []selection.Widening `json:"widened"`
	Signals     Signals              `json:"signals"`
	Why         []Explanation        `json:"why,omitempty"`
}

// A ChangedFile is a file of the change, with its symbols that differ.
type ChangedFile struct {
	File        string   `json:"file"`
	Symbols     []string `json:"symbols"`
	MoreSymbols int      `json:"more_symbols,omitempty"`
}

// An AffectedFile is the selection in one test file. Its evidence is that of
// the test likeliest to fail.
type AffectedFile struct {
	TestFile string `json:"test_file"`
	// Tests is absent if the whole file is selected.
	Tests      []string           `json:"tests,omitempty"`
	MoreTests  int                `json:"more_tests,omitempty"`
	SourceFile string             `json:"source_file"`
	Strategy   selection.Strategy `json:"strategy"`
	Confidence float64            `json:"confidence"`
	Reason     string             `json:"reason"`
}

// Signals lists the evidence that was used, and that was needed but missing.
type Signals struct {
	Attempted   []string `json:"attempted"`
	Unavailable []string `json:"unavailable"`
	// Footprints is absent if nothing has been learned.
	Footprints *FootprintUse `json:"footprints,omitempty"`
}

// An Explanation says why one test is selected or skipped.
type Explanation struct {
	TestFile string           `json:"test_file"`
	Test     string           `json:"test"`
	Selected bool             `json:"selected"`
	Reason   string           `json:"reason"`
	Chain    []selection.Step `json:"chain"`
}

// unknownTests is the trouble with a selection that is unsure and has no command.
const unknownTests = "the change may need tests that winnow cannot find; add a [[project]] to .winnow/config.toml"

func affected(ctx context.Context, env *Env, args AffectedArgs) (*Affected, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	c, err := p.choose(ctx, args.ChangeArgs, GafferArgs{})
	if err != nil {
		return nil, err
	}
	if env.isTerse() && args.Limit == 0 {
		args.Limit = servedRows
	}
	result := c.result(args.Limit)
	// A script would take an empty command to mean that nothing needs to run.
	if args.PrintCmd && result.RunCommand == nil && c.isUnsure() {
		return nil, invalid("there is no command to print: %s", unknownTests)
	}
	if args.Why != "" {
		result.Why, err = c.explain(args.Why)
	}
	if env.isTerse() {
		p.shorten(result, args)
	}
	return result, err
}

// AffectedTestsArgs is the arguments of affected_tests.
type AffectedTestsArgs struct {
	Files []string `json:"files" is:"required" help:"treat each FILE as wholly changed"`
	GafferArgs
	PrintCmd bool `json:"print_cmd" help:"print only the command that runs the selection, or exit 1"`
}

func affectedTests(ctx context.Context, env *Env, args AffectedTestsArgs) (*Affected, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	c, err := p.choose(ctx, ChangeArgs{Files: args.Files}, args.GafferArgs)
	if err != nil {
		return nil, err
	}
	return c.result(0), nil
}

// summary returns a result without its rows and commands.
func (c *choice) summary() *Affected {
	result := &Affected{
		Status: StatusOK, Base: text.OrNull(c.base.Commit), BaseLabel: c.base.Label, Hint: c.base.Hint, Split: c.split,
		Changed: c.changedFiles(), RunAll: c.RunAll, Affected: []AffectedFile{}, Selected: c.Count(), Total: len(c.Tests),
		Widened: c.widenings(),
		Signals: Signals{Attempted: []string{string(selection.SymbolGraph)}, Unavailable: append([]string{}, c.unavailable...)},
	}
	c.tellOfFootprints(&result.Signals)
	if len(c.Unparsed) > 0 {
		result.Hint = "There is no parser for " + someFiles(c.relative(c.Unparsed)) + ", so tests in such a language are not listed or run."
	}
	if c.unchanged {
		result.Status, result.Signals.Attempted = StatusNoChanges, []string{}
	}
	return result
}

func (c *choice) result(limit int) *Affected {
	rows := c.Rows()
	result := c.summary()
	listed := rows
	if result.Truncated = limit > 0 && len(rows) > limit; result.Truncated {
		listed = rows[:limit]
	}
	parallel.Do(func() { result.Commands = c.fromProject(c.plan(rows, nil)) }, func() { result.Affected = c.affectedFiles(listed) })
	if len(result.Commands) > 0 {
		result.Framework, result.RunCommand = text.OrNull(result.Commands[0].Runner), text.OrNull(runner.Shell(result.Commands))
	}
	for _, row := range rows {
		switch strategy := row.Best.Strategy; strategy {
		case selection.DataFile, selection.LockFile, selection.ConfigRule, selection.FailureHistory, selection.PastMiss:
			if !slices.Contains(result.Signals.Attempted, string(strategy)) {
				result.Signals.Attempted = append(result.Signals.Attempted, string(strategy))
			}
		}
	}
	return result
}

func (c *choice) affectedFiles(rows []selection.Row) []AffectedFile {
	files := make([]AffectedFile, 0, len(rows))
	for _, row := range rows {
		file := AffectedFile{
			TestFile: c.options.Relative(row.File), SourceFile: c.options.Relative(row.Best.Source),
			Strategy: row.Best.Strategy, Confidence: row.Best.Confidence, Reason: c.Reason(row.Best),
		}
		if !row.Whole {
			file.Tests = row.Names
		}
		files = append(files, file)
	}
	return files
}

func (c *choice) changedFiles() []ChangedFile {
	symbols := map[string][]string{}
	for _, change := range c.Changes {
		symbols[change.Path] = slices.Compact(slices.Sorted(slices.Values(change.Symbols)))
	}
	files := make([]ChangedFile, len(c.changes))
	for i, change := range c.changes {
		files[i] = ChangedFile{File: c.options.Relative(change.Path), Symbols: append([]string{}, symbols[change.Path]...)}
	}
	return files
}

func (c *choice) widenings() []selection.Widening {
	list := append([]selection.Widening{}, c.Widened...)
	for i := range list {
		list[i].File = c.options.Relative(list[i].File)
	}
	return list
}

func (c *choice) explain(name string) (explanations []Explanation, err error) {
	for _, test := range c.Match(name) {
		reason, chain := "the change needs it, but it is not in part "+c.split, []selection.Step(nil)
		if !c.elsewhere[test] {
			reason, chain = c.Explain(test)
		}
		for i := range chain {
			chain[i].File = c.options.Relative(chain[i].File)
		}
		explanations = append(explanations, Explanation{
			c.options.Relative(test.File), test.Name, test.Selected, reason, append([]selection.Step{}, chain...),
		})
	}
	if explanations == nil {
		return nil, invalid("no test is called %q; give FILE, FILE::NAME or NAME, as `winnow affected` prints them", name)
	}
	return explanations, nil
}
