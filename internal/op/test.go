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
	if !args.Affected {
		return p.testAll(ctx, args)
	}
	var commands []runner.Command
	c, err := guarded(func() (*choice, error) {
		c, err := p.choose(ctx, args.ChangeArgs, args.GafferArgs)
		if err == nil {
			commands = c.plan(c.Rows(), args.Command)
		}
		return c, err
	})
	if status, ok := errors.AsType[*Status](err); ok && status.Usage || ctx.Err() != nil {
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
	return c.testSelected(ctx, commands, args), nil
}

func (p *project) testAll(ctx context.Context, args TestArgs) (_ *TestRun, err error) {
	settings := p.settingsOrNone()
	opts := p.runnerOptions(settings, args.Command)
	commands := runner.Plan(p.detect(opts), opts)
	if len(commands) == 0 {
		// Tests need no manifest, and the index finds those that have none.
		c := &choice{project: p, config: settings, options: selection.Options{Scope: p.scope}}
		if c.ix, err = p.open(ctx, index.Auto, false); err != nil {
			return nil, err
		}
		c.Selection = selection.Everything(c.ix, c.options, "")
		commands = c.plan(c.Rows(), args.Command)
	}
	if len(commands) == 0 {
		return nil, invalid("found no tests in %s; run `winnow test -- COMMAND`, or add a [[project]] to .winnow/config.toml", p.dir)
	}
	return p.run(ctx, launch{commands: commands, config: settings}, args.WrapperArgs), nil
}

// maxNotes is the number of widenings that are told before the tests run.
const maxNotes = 10

func (c *choice) testSelected(ctx context.Context, commands []runner.Command, args TestArgs) *TestRun {
	summary := c.summary()
	for i, widening := range summary.Widened {
		if i == maxNotes && len(summary.Widened) > i+1 {
			c.Note(fmt.Sprintf("… and %d more, which `winnow affected --json` lists", len(summary.Widened)-i))
			break
		}
		c.Note(widening.String())
	}
	c.Note(summary.Headline())
	if len(c.Unparsed) > 0 {
		c.Warn(summary.Hint)
	}
	run := c.run(ctx, launch{commands: commands, config: c.config, ix: c.ix, partial: summary.Selected < summary.Total}, args.WrapperArgs)
	run.Status, run.Selected, run.Total = summary.Status, &summary.Selected, &summary.Total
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
