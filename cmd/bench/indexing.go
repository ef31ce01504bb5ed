package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"winnow/internal/index"
	"winnow/internal/lang/golang"
	"winnow/internal/lang/js"
	"winnow/internal/lang/syntax"
	"winnow/internal/parallel"
	"winnow/internal/storage"
)

// A cost is the time and the peak memory of a command.
type cost struct{ seconds, megabytes float64 }

// printCost runs a command for coldCost.
func printCost(argv []string) error {
	cmd, start := command(".", argv...), time.Now()
	if err := cmd.Run(); err != nil {
		return err
	}
	_, err := fmt.Println(time.Since(start).Seconds(), peakMemory(cmd.ProcessState)>>20)
	return err
}

// coldCost is that of analyze with nothing stored.
func (b *bench) coldCost(s *subject) (c cost, err error) {
	// A child's peak starts at its parent's size, so a small parent measures it.
	self, err := os.Executable()
	if err := errors.Join(err, os.RemoveAll(filepath.Join(s.dir, storage.DefaultName))); err != nil {
		return c, err
	}
	out, err := output(s.dir, self, costCommand, b.winnow, "analyze", "--json")
	if err == nil {
		_, err = fmt.Sscan(out, &c.seconds, &c.megabytes)
	}
	return c, err
}

// coldIndex compares analyze to parsing the same files, from memory, on the same cores.
func (b *bench) coldIndex(s *subject, runs int, t *table) (cost, error) {
	var parsing, indexing, ratios, peaks []float64
	for range runs {
		parsed := parseAll(s.sources)
		runtime.GC()
		c, err := b.coldCost(s)
		if err != nil {
			return c, err
		}
		parsing, indexing, ratios, peaks = append(parsing, parsed), append(indexing, c.seconds), append(ratios, c.seconds/parsed), append(peaks, c.megabytes)
	}
	cold := cost{quantile(indexing, 0.5), quantile(peaks, 0.5)}
	t.set("Cold index, against parsing alone", s, "%.2f× (%s, %s)", quantile(ratios, 0.5), span(cold.seconds), span(quantile(parsing, 0.5)))
	t.set("Its peak memory", s, "%.0f MB", cold.megabytes)
	return cold, nil
}

// parseAll leaves out the other languages, which only makes the baseline harder to match.
func parseAll(sources []source) (seconds float64) {
	start := time.Now()
	parallel.For(len(sources), func(_, i int) {
		// Files with syntax errors are parsed by both sides alike.
		switch file := sources[i]; {
		case js.Grammar(file.path) != nil:
			js.Grammar(file.path).Accepts(file.text)
		case strings.HasSuffix(file.path, ".go"):
			_, _ = parser.ParseFile(token.NewFileSet(), file.path, file.text, golang.ParseMode)
		case strings.HasSuffix(file.path, ".py"):
			syntax.Python.Accepts(file.text)
		}
	})
	return time.Since(start).Seconds()
}

func (b *bench) snapshotSize(s *subject) error {
	info, err := os.Stat(index.Path(filepath.Join(s.dir, storage.DefaultName)))
	if err == nil {
		b.speeds.set("Snapshot, against the source", s, "%.3f× (%.1f MB)", float64(info.Size())/float64(s.size), float64(info.Size())/1e6)
	}
	return err
}

func (b *bench) idleUpdate(s *subject) error {
	theirs, ours, ratio, err := inTurns(3*b.runs, quietly(s.dir, "git", "status"), quietly(s.dir, b.winnow, "update", "--json"))
	if err == nil {
		b.speeds.set("No-op `update`, against `git status`", s, "%.2f× (%s, %s)", ratio, span(ours), span(theirs))
	}
	return err
}

// The files in which the other branch differs.
const editedFiles, addedFiles, removedFiles = 180, 10, 10

// switchBranch times update after each of several switches between two branches.
func (b *bench) switchBranch(s *subject, cold float64) error {
	edits := pickEdits(s.sources, editedFiles+addedFiles+removedFiles)
	failures := []error{s.git("switch", "--quiet", "--create", "away")}
	for i, edit := range edits {
		switch dir, name := path.Split(edit.path); {
		case i < addedFiles:
			failures = append(failures, s.write(dir+"new"+name, edit.after))
		case i < addedFiles+removedFiles:
			failures = append(failures, os.Remove(filepath.Join(s.dir, edit.path)))
		default:
			failures = append(failures, s.write(edit.path, edit.after))
		}
	}
	if err := errors.Join(append(failures, commitAll(s.dir))...); err != nil {
		return err
	}
	var times []float64
	for _, branch := range slices.Repeat([]string{"away", "main"}, (b.runs+1)/2) {
		if err := s.git("switch", "--quiet", branch); err != nil {
			return err
		}
		start := time.Now()
		out, err := output(s.dir, b.winnow, "update", "--json")
		times = append(times, time.Since(start).Seconds())
		var done struct {
			Files int `json:"files_updated"`
		}
		if err := errors.Join(err, json.Unmarshal([]byte(out), &done)); err != nil || done.Files != len(edits) {
			return errors.Join(err, fmt.Errorf("update found %d of %d files changed", done.Files, len(edits)))
		}
	}
	b.speeds.set("`update` after a switch of branch, against a cold index", s, "%.3f× (%s, %d files)", quantile(times, 0.5)/cold, span(quantile(times, 0.5)), len(edits))
	return s.settle()
}
