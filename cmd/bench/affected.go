package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

// An answer is what is measured of affected after one edit.
type answer struct{ ours, theirs, ratio, share float64 }

// afterEdits calls measure with each of some edits in place.
func afterEdits(s *subject, count int, measure func(edit) error) error {
	edits := pickEdits(s.sources, count)
	if len(edits) == 0 {
		return errors.New("found no function to edit")
	}
	for _, edit := range edits {
		if err := s.write(edit.path, edit.after); err != nil {
			return err
		}
		if err := errors.Join(measure(edit), s.write(edit.path, edit.text)); err != nil {
			return fmt.Errorf("after editing %s: %w", edit.path, err)
		}
	}
	return nil
}

// timeAffected compares affected to git status, in turns, once prepare has followed each edit.
func (b *bench) timeAffected(s *subject, prepare func() error) (answers []answer, err error) {
	err = afterEdits(s, b.edits, func(edit edit) error {
		if err := prepare(); err != nil {
			return err
		}
		var a answer
		var out string
		var err error
		a.theirs, a.ours, a.ratio, err = inTurns(b.runs, quietly(s.dir, "git", "status"), func() (err error) {
			out, err = output(s.dir, b.winnow, "affected", "--json")
			return err
		})
		var result struct {
			Selected, Total float64
			Changed         []struct{ File string }
		}
		if err := errors.Join(err, json.Unmarshal([]byte(out), &result)); err != nil || len(result.Changed) != 1 || result.Changed[0].File != edit.path {
			return errors.Join(err, fmt.Errorf("affected found the changes %v", result.Changed))
		}
		if a.share = result.Selected / max(1, result.Total); b.verbose {
			fmt.Fprintf(os.Stderr, "    %.2f×  %s  %5.0f tests  %s %s\n", a.ratio, span(a.ours), result.Selected, edit.path, edit.function)
		}
		answers = append(answers, a)
		return nil
	})
	return answers, err
}

func (b *bench) setAnswers(s *subject, row, tail string, answers []answer) {
	at := func(q float64, field func(answer) float64) float64 {
		values := make([]float64, len(answers))
		for i, a := range answers {
			values[i] = field(a)
		}
		return quantile(values, q)
	}
	ratio := func(a answer) float64 { return a.ratio }
	b.speeds.set(row, s, "%.2f× (%s, %s)", at(0.5, ratio), span(at(0.5, func(a answer) float64 { return a.ours })), span(at(0.5, func(a answer) float64 { return a.theirs })))
	b.speeds.set(tail, s, "%.2f×, %.2f×, %.2f×", at(0, ratio), at(0.9, ratio), at(1, ratio))
	b.speeds.set("Median share of the tests selected", s, "%.1f%%", 100*at(0.5, func(a answer) float64 { return a.share }))
}

func (b *bench) affected(s *subject) error {
	answers, err := b.timeAffected(s, func() error { return nil })
	if err == nil {
		b.setAnswers(s, "`affected`, against `git status`", "Its best edit, 90th percentile and worst", answers)
	}
	return err
}

// watched times affected beside a watcher, which has had the time to take in each edit.
func (b *bench) watched(s *subject) error {
	watcher := command(s.dir, b.winnow, "watch")
	watcher.Stderr = nil
	notes, err := watcher.StderrPipe()
	if err == nil {
		err = watcher.Start()
	}
	if err != nil {
		return err
	}
	defer func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
	}()
	lines := bufio.NewScanner(notes)
	giveUp := time.AfterFunc(time.Hour, func() { _ = watcher.Process.Kill() })
	defer giveUp.Stop()
	answers, err := b.timeAffected(s, func() error {
		// It says so when it has updated the index.
		if giveUp.Reset(time.Minute); !lines.Scan() {
			return errors.New("the watcher did not update the index")
		}
		giveUp.Stop()
		return nil
	})
	if err == nil {
		b.setAnswers(s, "The same with `watch` running", "Its best edit, 90th percentile and worst, with `watch`", answers)
	}
	return errors.Join(err, watcher.Process.Kill(), quietly(s.dir, b.winnow, "update")())
}
