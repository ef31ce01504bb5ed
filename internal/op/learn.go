package op

import (
	"context"
	"slices"
	"strings"

	"winnow/internal/footprint"
	"winnow/internal/index"
	"winnow/internal/runner"
	"winnow/internal/selection"
)

// LearnArgs is the arguments of learn.
type LearnArgs struct {
	Export  string   `json:"export" help:"write the footprints to FILE, after recording them unless they are of this very tree"`
	Import  []string `json:"import" help:"run nothing, and take the footprints from FILE; several of one tree are joined"`
	Command []string `json:"command" is:"rest" help:"the command that runs the tests, if not the detected one"`
}

// Learning is what a run or a file did to the footprints.
type Learning struct {
	// Recorded counts the tests that got a footprint, and Refused those that ran and got none.
	Recorded int `json:"recorded"`
	Refused  int `json:"refused"`
	// Known counts the tests that have one now, of Total.
	Known int `json:"known"`
	Total int `json:"total"`
	// Commit is where the footprints hold.
	Commit   string   `json:"commit,omitempty"`
	Exported string   `json:"exported,omitempty"`
	Imported []string `json:"imported,omitempty"`
}

const recorders = "pytest, go test, vitest and jest"

func hasRecorder(runner string) bool {
	return slices.Contains([]string{"pytest", "go", "vitest", "jest"}, runner)
}

func noRecorder(runner string) *Status {
	return &Status{Status: StatusUnsupported, Message: "There is no recorder for " + runner + ", only for " + recorders + ".", Hint: "Its tests are selected by the graph alone."}
}

func learnTests(ctx context.Context, env *Env, args LearnArgs) (*TestRun, error) {
	switch {
	case len(args.Import) > 0 && len(args.Command) > 0:
		return nil, Misuse("--import runs no tests; give it or a command, and not both")
	case len(args.Command) > 0 && strings.HasPrefix(args.Command[0], "-"):
		return nil, Misuse("%q is not a program; give a whole command after --", args.Command[0])
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	if p.repo == nil {
		return nil, p.noRepo
	}
	run := &TestRun{Status: StatusOK, Commands: []runner.Command{}}
	switch {
	case len(args.Import) > 0:
		run.Learned, err = p.importFootprints(ctx, args.Import)
	case args.Export != "" && len(args.Command) == 0:
		if run.Learned, err = p.currentFootprints(ctx); run.Learned != nil || err != nil {
			break
		}
		fallthrough
	default:
		run, err = p.recordFootprints(ctx, args.Command)
	}
	if err == nil && args.Export != "" && run.Learned != nil {
		run.Learned.Exported, err = args.Export, p.exportFootprints(ctx, args.Export)
	}
	return run, err
}

func (p *project) recordFootprints(ctx context.Context, command []string) (run *TestRun, err error) {
	if len(command) > 0 {
		run = wrap(ctx, p.Env, TestArgs{Command: command, Learn: true})
	} else {
		l, err := p.planAll(ctx, nil)
		if err != nil {
			return nil, err
		}
		first := l.commands[0].Runner
		l.commands = slices.DeleteFunc(l.commands, func(c runner.Command) bool {
			skipped := c.Runner != "" && !hasRecorder(c.Runner)
			l.partial = l.partial || skipped
			return skipped
		})
		if len(l.commands) == 0 {
			return nil, noRecorder(first)
		}
		l.learn = true
		run = p.run(ctx, l, WrapperArgs{})
	}
	switch {
	case run.Learned != nil || run.ExitCode != 0:
	case run.framework != "" && !hasRecorder(run.framework):
		return nil, noRecorder(run.framework)
	default:
		// The warnings say why. To record was all that was asked.
		run.ExitCode = 1
	}
	return run, nil
}

// currentFootprints describes the stored footprints if they are of the files on disk, and else returns nil.
func (p *project) currentFootprints(ctx context.Context) (*Learning, error) {
	f := p.remember(ctx, p.settingsOrNone())().prints
	if f == nil || len(f.invalid) > 0 {
		return nil, nil
	}
	ix, err := p.open(ctx, index.Auto, false)
	if err != nil {
		return nil, err
	}
	if deltas, err := p.repo.Between(ctx, f.set.Tree, p.present(ix)().State); err == nil && len(deltas) == 0 {
		return p.describeFootprints(f.set, ix), nil
	}
	return nil, nil
}

func (p *project) describeFootprints(set *footprint.Set, ix *index.Index) *Learning {
	return &Learning{Known: set.Count(), Total: len(selection.Nothing(ix, selection.Options{Scope: p.scope}).Tests), Commit: set.Tree.Commit}
}
