package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A selector is one way to pick the tests for a change.
type selector struct {
	name string
	// picks returns a test of whether it selects a test, and command what runs those.
	picks   func(f *fault) (func(testName) bool, error)
	command func(f *fault) ([]string, error)
	// reset undoes what a run has taught it.
	reset func() error

	safe           int
	share, seconds float64
}

// A trial is a checkout in which all tests pass.
type trial struct {
	*bench
	*faultSet
	dir, temp string
	suite     []string
}

func (b *bench) measureAccuracy(temp string, args []string) (err error) {
	if len(args) < 2 {
		return errors.New("-faults needs a checkout, and then the command that runs all its tests")
	}
	t := &trial{bench: b, dir: args[0], temp: temp, suite: args[1:]}
	if t.faultSet, err = readFaults(b.faults); err != nil {
		return err
	}
	if dirty, err := output(t.dir, "git", "status", "--porcelain"); err != nil || dirty != "" {
		return errors.Join(err, fmt.Errorf("%s must be a clean checkout, since its files are overwritten", t.dir))
	}
	learnt := filepath.Join(temp, "learnt")
	plain, recording, ratio, err := inTurns(b.runs, quietly(t.dir, t.suite...), quietly(t.dir, b.winnow, "learn", "--storage-dir", learnt))
	if err != nil {
		return err
	}
	fmt.Printf("%s: learn %.2f s, plain %.2f s, ratio %.2f\n", t.Subject, recording, plain, ratio)
	peer, err := t.peer()
	if err != nil {
		return err
	}
	all := &selector{name: "all tests", command: func(*fault) ([]string, error) { return t.suite, nil }, reset: func() error { return nil }}
	selectors := []*selector{t.ours("graph", learnt, "--static"), t.ours("footprints", learnt), peer}
	timed := 0
	for i := range t.Cases {
		f := &t.Cases[i]
		if err := t.with(f, 0, func() error { return t.judge(f, selectors) }); err != nil {
			return fmt.Errorf("%s: %w", f.ID, err)
		}
		if b.every > 0 && i%b.every == 0 {
			if err := t.time(f, append([]*selector{all}, selectors...)); err == nil {
				timed++
			} else if !errors.Is(err, errHangs) {
				return fmt.Errorf("%s: %w", f.ID, err)
			}
		}
	}
	fmt.Printf("  %d faults, of which %d are timed; all tests take %.2f s\n", len(t.Cases), timed, all.seconds/float64(max(1, timed)))
	for _, s := range selectors {
		fmt.Printf("  %-16s safe %d, selected %.1f%%, %.2f s, saved %.0f%%\n",
			s.name, s.safe, 100*s.share/float64(len(t.Cases)), s.seconds/float64(max(1, timed)), 100*(1-s.seconds/all.seconds))
	}
	return nil
}

// with calls a function while a fault is in the checkout. A turn other than 0 adds a
// comment, so that no run finds what another has compiled.
func (t *trial) with(f *fault, turn int, call func() error) error {
	err := f.apply(t.dir)
	for _, name := range f.files() {
		if file := filepath.Join(t.dir, name); err == nil && turn > 0 && t.Runner == "go" {
			old, _ := os.ReadFile(file)
			err = os.WriteFile(file, fmt.Appendf(old, "// %d\n", time.Now().UnixNano()), 0o644)
		}
	}
	if err == nil {
		err = call()
	}
	_, restored := output(t.dir, "git", "checkout", "--quiet", "HEAD", "--", ".")
	return errors.Join(err, restored)
}

func (t *trial) judge(f *fault, selectors []*selector) error {
	for _, s := range selectors {
		if err := s.reset(); err != nil {
			return err
		}
		picks, err := s.picks(f)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		for _, test := range t.Tests {
			if picks(test) {
				s.share += 1 / float64(len(t.Tests))
			}
		}
		if !slices.ContainsFunc(f.Failing, func(at int) bool { return !picks(t.Tests[at]) }) {
			s.safe++
		} else if t.verbose {
			fmt.Printf("  %s misses a test of %s\n", s.name, f.ID)
		}
	}
	return nil
}

// patience is how long a run may take before its fault counts as one that hangs.
const patience = 90 * time.Second

var errHangs = errors.New("the tests hang")

// time adds each selector's time from the edit to the last result, unless a run hangs.
func (t *trial) time(f *fault, selectors []*selector) error {
	seconds := make([]float64, len(selectors))
	for i, s := range selectors {
		err := errors.Join(s.reset(), t.with(f, i+1, func() error {
			start := time.Now()
			argv, err := s.command(f)
			if err != nil || argv == nil {
				return err
			}
			cmd := command(t.dir, argv...)
			if cmd.Stderr = nil; cmd.Start() != nil {
				return fmt.Errorf("cannot start %s", argv[0])
			}
			stop := time.AfterFunc(patience, func() { _ = cmd.Process.Signal(os.Interrupt) })
			_ = cmd.Wait()
			if seconds[i] = time.Since(start).Seconds(); !stop.Stop() {
				return errHangs
			}
			return nil
		}))
		if err != nil {
			return err
		}
	}
	for i, s := range selectors {
		s.seconds += seconds[i]
	}
	return nil
}

// ours returns winnow as a selector. Each fault finds the storage as learn left it.
func (t *trial) ours(name, learnt string, flags ...string) *selector {
	storage := filepath.Join(t.temp, name)
	flags = append(flags, "--ref", "HEAD", "--storage-dir", storage)
	return &selector{
		name:    name,
		reset:   func() error { return errors.Join(os.RemoveAll(storage), os.CopyFS(storage, os.DirFS(learnt))) },
		command: func(*fault) ([]string, error) { return append([]string{t.winnow, "test", "--affected"}, flags...), nil },
		picks: func(*fault) (func(testName) bool, error) {
			var answer struct {
				RunAll   bool `json:"run_all"`
				Affected []struct {
					File  string `json:"test_file"`
					Tests []string
				}
			}
			out, err := output(t.dir, append([]string{t.winnow, "affected", "--json"}, flags...)...)
			if err == nil {
				err = json.Unmarshal([]byte(out), &answer)
			}
			return func(test testName) bool {
				for _, row := range answer.Affected {
					if row.File == test.File && (row.Tests == nil || slices.ContainsFunc(row.Tests, func(name string) bool {
						return name == test.Name || strings.HasPrefix(test.Name, name+"::") || strings.HasPrefix(test.Name, name+" > ")
					})) {
						return true
					}
				}
				return answer.RunAll
			}, err
		},
	}
}
