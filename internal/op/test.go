package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"winnow/internal/config"
	"winnow/internal/index"
	"winnow/internal/runner"
	"winnow/internal/selection"
)

// TestArgs is the arguments of test.
type TestArgs struct {
	Affected bool `json:"affected" help:"run only the tests that the change can make fail"`
	ChangeArgs
	GafferArgs
	WrapperArgs
	Learn   bool     `json:"learn" help:"renew the footprints of the tests that run"`
	Rerun   bool     `json:"rerun" help:"with --affected, also run the tests that have passed as they are"`
	OnEmpty string   `json:"on_empty" help:"with nothing to run, exit by MODE: skip (0), fail (1) or, by default, auto (1 if evidence was missing)"`
	Command []string `json:"command" is:"rest" help:"a command to run or, with --affected, arguments for the runner"`
}

func test(ctx context.Context, env *Env, args TestArgs) (*TestRun, error) {
	if err := args.check(); err != nil {
		return nil, err
	}
	switch {
	case args.OnEmpty != "" && args.OnEmpty != "auto" && args.OnEmpty != "skip" && args.OnEmpty != "fail":
		return nil, Misuse("--on-empty takes auto, skip or fail; got %q", args.OnEmpty)
	case !args.Affected && !reflect.ValueOf(args.ChangeArgs).IsZero():
		return nil, Misuse("--ref, --files, --static, --split and --timings narrow a selection; add --affected")
	case !args.Affected && len(args.Command) > 0 && strings.HasPrefix(args.Command[0], "-"):
		return nil, Misuse("%q is not a program; give a whole command after --, or add --affected to pass arguments to the runner", args.Command[0])
	case !args.Affected && len(args.Command) > 0:
		return wrap(ctx, env, args), nil
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	if p.runnerArgs = args.Command; !args.Affected {
		return p.testAll(ctx, args)
	}
	var commands []runner.Command
	book := p.newPassBook()
	c, err := guarded(func() (*choice, error) {
		c, err := p.choose(ctx, args.ChangeArgs, args.GafferArgs)
		if err != nil {
			return nil, err
		}
		if book != nil {
			// Whoever names files or turns evidence off wants just that selection to run.
			trusting := !args.Rerun && !args.Static && !args.NoCache && len(args.Files) == 0 && len(c.unavailable) == 0
			if err := c.leaveOutPassed(ctx, book, trusting); err != nil && c.past.trouble == nil && !args.Static {
				p.Warn("cannot tell which tests have passed already: " + err.Error())
			}
		}
		commands = c.plan(c.Rows(), args.Command)
		return c, nil
	})
	if status, ok := errors.AsType[*Status](err); ok && status.Usage || ctx.Err() != nil || errors.Is(err, index.ErrInterrupted) {
		return nil, cmp.Or(err, ctx.Err())
	}
	if err != nil {
		warning := "cannot select tests, so all of them run"
		// testAll tells of a mistake in the settings.
		if status := env.statusOf(err); !errors.As(err, new(*config.Error)) {
			warning += strings.TrimSpace(fmt.Sprintf(": %s. %s", strings.TrimSuffix(status.Message, "."), status.Hint))
		}
		env.Warn(warning)
		return p.testAll(ctx, args)
	}
	return c.testSelected(ctx, commands, book, args), nil
}

func (p *project) testAll(ctx context.Context, args TestArgs) (*TestRun, error) {
	l, err := p.planAll(ctx, args.Command)
	if err != nil {
		return nil, err
	}
	l.learn, l.passes = args.Learn, p.newPassBook()
	return p.run(ctx, l, args.WrapperArgs), nil
}

// planAll returns the commands that run every test. There is at least one.
func (p *project) planAll(ctx context.Context, args []string) (_ launch, err error) {
	settings := p.settingsOrNone()
	opts := p.runnerOptions(settings, args)
	commands := runner.Plan(p.detect(opts), opts)
	if len(commands) == 0 {
		// Tests need no manifest, and the index finds those that have none.
		c := &choice{project: p, config: settings, options: selection.Options{Scope: p.scope}}
		if c.ix, err = p.open(ctx, index.Auto, false); err != nil {
			return launch{}, err
		}
		c.Selection = selection.Everything(c.ix, c.options, "")
		commands = c.plan(c.Rows(), args)
	}
	if len(commands) == 0 {
		return launch{}, invalid("found no tests in %s; run `winnow test -- COMMAND`, or add a [[project]] to .winnow/config.toml", p.dir)
	}
	return launch{commands: commands, config: settings}, nil
}

// maxNotes is the number of widenings that are told before the tests run.
const maxNotes = 10

func (c *choice) testSelected(ctx context.Context, commands []runner.Command, book *passBook, args TestArgs) *TestRun {
	summary := c.summary()
	for i, widening := range summary.Widened {
		if i == maxNotes && len(summary.Widened) > i+1 {
			c.Note(fmt.Sprintf("… and %d more, which `winnow affected --json` lists", len(summary.Widened)-i))
			break
		}
		c.Note(widening.String())
	}
	for _, why := range summary.Signals.InvalidFootprints() {
		c.Note("footprints do not apply: " + why)
	}
	passed, partial := 0, false
	for i := range c.Tests {
		if partial = partial || !c.Tests[i].IsWhole(); c.Tests[i].Passed {
			passed++
		}
	}
	needed := *summary
	needed.Selected += passed
	if c.Note(needed.Headline()); passed > 0 {
		c.Note(fmt.Sprintf("Leaving out %d that passed as they are; --rerun runs them too.", passed))
	}
	if len(c.Unparsed) > 0 {
		c.Warn(summary.Hint)
	}
	run := c.run(ctx, launch{commands: commands, config: c.config, ix: c.ix, partial: partial, opened: c.opened, learn: args.Learn, passes: book}, args.WrapperArgs)
	run.Status, run.Selected, run.Total, run.AlreadyPassed = summary.Status, &summary.Selected, &summary.Total, passed
	if len(commands) > 0 {
		return run
	}
	if c.isUnsure() {
		c.Warn("nothing ran, but " + unknownTests)
	}
	if args.OnEmpty == "fail" || args.OnEmpty != "skip" && c.isUnsure() {
		run.ExitCode = 1
	}
	return run
}

// run runs commands that were planned from the root of the work tree.
func (p *project) run(ctx context.Context, l launch, args WrapperArgs) *TestRun {
	if len(l.commands) == 0 {
		return &TestRun{Status: StatusOK, Commands: []runner.Command{}, Findings: noFindings(0)}
	}
	l.options = runner.RunOptions{
		Root: p.root, Stdin: p.Stdin, Stdout: p.Stdout, Stderr: p.Stderr, Warn: p.Warn,
		Announce: func(command runner.Command) {
			p.Note(Shorten(runner.Shell(p.fromProject([]runner.Command{command})), 200))
		},
	}
	run := p.runRecorded(ctx, l, args)
	run.Commands = p.fromProject(l.commands)
	return run
}
