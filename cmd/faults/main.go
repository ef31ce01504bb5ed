// Command faults seeds faults into a project, runs its whole suite for each, and says
// whether winnow selects every test that fails.
//
//	faults [-n 30] [-seed 1] [-in PATHSPEC] [-timeout 2m] WINNOW CHECKOUT COMMAND...
//
// The checkout must be clean and green, and is edited in place. COMMAND must go on
// after a failure. A fault counts if the project builds and some test fails.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/selection"
)

type trial struct {
	winnow, dir, storage string
	command              []string
	timeout              time.Duration
}

// A run is the part of `winnow test --json` that counts here.
type run struct {
	Green    bool
	Summary  struct{ Total, Failed int }
	Failures []struct {
		TestID string `json:"test_id"`
	}
}

// An answer is that of `winnow affected --json`.
type answer struct {
	RunAll          bool `json:"run_all"`
	Selected, Total int
	Affected        []row
}

type row struct {
	TestFile string `json:"test_file"`
	Tests    []string
}

// selects is false for a result that winnow could not place in a file, so that counts as a miss.
func (a *answer) selects(id string) bool {
	file, name, _ := strings.Cut(id, "::")
	return a.RunAll || slices.ContainsFunc(a.Affected, func(r row) bool {
		covers := func(outer string) bool { return selection.Covers(outer, lang.TestFunction(file, name)) }
		return r.TestFile == file && (len(r.Tests) == 0 || slices.ContainsFunc(r.Tests, covers))
	})
}

func main() {
	count, seed := flag.Int("n", 30, "faults to seed"), flag.Uint64("seed", 1, "of the choice of faults")
	within, timeout := flag.String("in", ".", "git's pathspec for the files to edit"), flag.Duration("timeout", 2*time.Minute, "for one run of the suite")
	if flag.Parse(); flag.NArg() < 3 {
		fmt.Fprintln(os.Stderr, "usage: faults [flags] WINNOW CHECKOUT COMMAND...")
		os.Exit(2)
	}
	t := &trial{winnow: flag.Arg(0), dir: flag.Arg(1), command: flag.Args()[2:], timeout: *timeout}
	if err := t.run(*count, *seed, *within); err != nil {
		fmt.Fprintln(os.Stderr, "faults:", err)
		os.Exit(1)
	}
}

func (t *trial) run(count int, seed uint64, within string) (err error) {
	if t.storage, err = os.MkdirTemp("", "faults"); err != nil {
		return err
	}
	defer os.RemoveAll(t.storage)
	if dirty, err := exec.Command("git", "-C", t.dir, "status", "--porcelain").Output(); err != nil || len(dirty) > 0 {
		return fmt.Errorf("%s must be a clean checkout; see git status", t.dir)
	}
	listed, err := exec.Command("git", "-C", t.dir, "ls-files", "-z", within).Output()
	if err != nil {
		return err
	}
	files := slices.DeleteFunc(strings.Split(string(listed), "\x00"), func(file string) bool { return !languages.IsSource(file) })
	all, err := mutations(t.dir, files, rand.New(rand.NewPCG(seed, 0)))
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return fmt.Errorf("%s has no code that can take a fault; check -in", t.dir)
	}
	var whole run
	if err := t.ask(20*t.timeout, &whole, append([]string{"test", "--"}, t.command...)...); err != nil || !whole.Green {
		return errors.Join(errors.New("the suite must pass as it is"), err)
	}
	var seeded, safe, tried int
	var selected, failing float64
	for ; seeded < count && tried < len(all); tried++ {
		m := all[tried]
		var broken run
		var got answer
		if err := m.with(t.dir, func() error {
			// A fault that makes the suite hang says nothing of which tests fail.
			if err := t.ask(t.timeout, &broken, append([]string{"test", "--"}, t.command...)...); err != nil || broken.Summary.Failed == 0 {
				broken = run{}
				return nil
			}
			return t.ask(t.timeout, &got, "affected", "--static", "--ref", "HEAD")
		}); err != nil {
			return err
		} else if len(broken.Failures) == 0 {
			continue
		}
		var missed []string
		for _, failure := range broken.Failures {
			if !got.selects(failure.TestID) {
				missed = append(missed, failure.TestID)
			}
		}
		fmt.Printf("%s:%d %.30q to %.30q: %d fail, %d of %d selected\n", m.file, m.line, m.old, m.new, broken.Summary.Failed, got.Selected, got.Total)
		if seeded++; len(missed) == 0 {
			safe++
		} else {
			fmt.Printf("  MISSED %d, such as %s\n", len(missed), missed[0])
		}
		selected += float64(got.Selected) / float64(got.Total)
		failing += float64(broken.Summary.Failed) / float64(whole.Summary.Total)
	}
	fmt.Printf("safe %d of %d (%d tried), selected %.1f%%, failing %.1f%% of %d results\n",
		safe, seeded, tried, 100*selected/float64(seeded), 100*failing/float64(seeded), whole.Summary.Total)
	if safe < seeded {
		return errors.New("a test that fails was not selected")
	}
	return nil
}

func (t *trial) ask(limit time.Duration, result any, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, t.winnow, append([]string{"--json", "--storage-dir", t.storage}, args...)...)
	// winnow passes the signal on to the runner.
	cmd.Dir, cmd.Cancel, cmd.WaitDelay = t.dir, func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	out, failure := cmd.Output()
	if err := errors.Join(ctx.Err(), json.Unmarshal(out, result)); err != nil {
		return errors.Join(failure, err)
	}
	return nil
}
