package op

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"winnow/internal/config"
	"winnow/internal/footprint"
	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/learn"
	"winnow/internal/runner"
	"winnow/internal/selection"
	"winnow/internal/storage"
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

func (p *project) exportFootprints(ctx context.Context, file string) error {
	store, err := p.openHistory(ctx)
	if err != nil {
		return err
	}
	stored, err := store.Footprints(ctx)
	if err != nil {
		return err
	}
	if err = storage.WriteFile(file, footprint.Pack(stored.Content)); err != nil {
		return fmt.Errorf("the footprints are stored, but not exported: %w; name a file in a folder that you can write to", err)
	}
	return nil
}

func (p *project) importFootprints(ctx context.Context, files []string) (*Learning, error) {
	set, err := readFootprintFiles(files)
	if err != nil {
		return nil, err
	}
	ix, err := p.open(ctx, index.Auto, false)
	if err != nil {
		return nil, err
	}
	settings, known := p.settingsOrNone(), selection.Nothing(ix, selection.Options{Scope: p.scope})
	if !slices.ContainsFunc(set.Tests, func(test footprint.Test) bool { return len(known.InFile(test.File)) > 0 }) {
		return nil, invalid("%s has no test of this project; nothing was imported. Export the footprints from a checkout of this one", files[0])
	}
	store, err := history.Open(ctx, p.storage, history.Options{Create: true, Wait: patientWait})
	if err != nil {
		return nil, err
	}
	p.stores = append(p.stores, store)
	if err := p.checkImport(ctx, store, settings, ix, set); err != nil {
		return nil, err
	}
	set, err = p.updateFootprints(ctx, store, settings, func(old *footprints) *footprint.Set {
		if old != nil && len(old.invalid) == 0 && old.set.Tree.Fingerprint() == set.Tree.Fingerprint() {
			return learn.Join(old.set, set)
		}
		return set
	})
	if err != nil {
		return nil, fmt.Errorf("nothing was imported: %w", err)
	}
	result := p.describeFootprints(set, ix)
	result.Imported = files
	return result, nil
}

// checkImport warns if a set does not apply here, and refuses it if the stored one does.
func (p *project) checkImport(ctx context.Context, store *history.Store, settings *config.Config, ix *index.Index, set *footprint.Set) error {
	applies := func(f *footprints) bool {
		learned := f.learned(ctx, p.present(ix), "", selection.Options{Scope: p.scope})
		for at := 0; learned != nil && at < len(f.set.Tests); at++ {
			if !learned.IsStale(at) {
				return true
			}
		}
		return false
	}
	given := &footprints{set: set}
	if p.checkConditions(ctx, given, settings); !applies(given) && len(given.invalid) > 0 {
		if old, _ := p.readFootprints(ctx, &store.Reader, settings); applies(old) {
			return invalid("nothing was imported, since the stored footprints apply here and these do not: %s", given.invalid[0])
		}
	}
	for _, why := range given.invalid {
		p.Warn("the footprints do not all apply here: " + why)
	}
	return nil
}

func readFootprintFiles(files []string) (all *footprint.Set, err error) {
	for _, file := range files {
		var set *footprint.Set
		packed, err := os.Open(file)
		if err == nil {
			set, err = footprint.Unpack(packed)
			_ = packed.Close()
		}
		switch {
		case err != nil:
			return nil, invalid("%s: %v; nothing was imported. Give a file that `winnow learn --export` wrote, with this winnow or an earlier one", file, cause(err))
		case set.Naming != footprint.Naming:
			return nil, invalid("%s was recorded by a winnow that names functions otherwise; nothing was imported. Export it again with this one", file)
		case all == nil:
			all = set
		case all.Tree.Fingerprint() != set.Tree.Fingerprint():
			return nil, invalid("%s and %s were recorded on different trees; nothing was imported. Give the newer one alone", files[0], file)
		default:
			all = learn.Join(all, set)
		}
	}
	return all, nil
}

// cause returns an error without the path that it names.
func cause(err error) error {
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		return failed.Err
	}
	return err
}
