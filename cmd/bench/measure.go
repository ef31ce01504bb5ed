package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"winnow/internal/lang/golang"
	"winnow/internal/lang/js"
	"winnow/internal/lang/languages"
	"winnow/internal/lang/syntax"
)

type source struct{ path, text string }

func (b *bench) measure(name, dir string) error {
	listed, err := output(dir, "git", "ls-files", "-z")
	if err != nil {
		return err
	}
	var sources []source
	size := 0
	for path := range strings.SplitSeq(listed, "\x00") {
		if info, err := os.Lstat(filepath.Join(dir, path)); err != nil || !info.Mode().IsRegular() || !languages.IsSource(path) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		if err != nil {
			return err
		}
		sources, size = append(sources, source{path, string(data)}), size+len(data)
	}
	fmt.Printf("\n%s: %d files, %d of them source (%.1f MB)\n", name, strings.Count(listed, "\x00"), len(sources), float64(size)/1e6)
	// Git distrusts files that are as new as its index, and would read them all.
	time.Sleep(2 * time.Second)
	if _, err := output(dir, "git", "status", "--short"); err != nil {
		return err
	}
	return errors.Join(b.commits(dir), b.coldIndex(dir, sources), b.affected(dir, sources), b.riskMap(dir))
}

// coldIndex compares analyze, from process start and with no index, to parsing
// the same files from memory on the same cores. Git's history is already read.
func (b *bench) coldIndex(dir string, sources []source) error {
	var parsing, indexing, ratios []float64
	for range b.runs {
		if err := os.Remove(filepath.Join(dir, ".winnow", "store")); err != nil {
			return err
		}
		parsed := parseAll(sources)
		runtime.GC()
		cmd := command(dir, b.winnow, "analyze", "--json")
		start := time.Now()
		if err := cmd.Run(); err != nil {
			return err
		}
		took := time.Since(start).Seconds()
		parsing, indexing, ratios = append(parsing, parsed), append(indexing, took), append(ratios, took/parsed)
	}
	// A child's peak starts at its parent's size, so a small parent measures it.
	self, err := os.Executable()
	if err != nil {
		return err
	}
	peak, err := output(dir, self, peakCommand, b.winnow, "analyze", "--force")
	if err != nil {
		return err
	}
	fmt.Printf("  cold index  %.2f× parsing alone (%.2f s and %.2f s), peak memory %s MB\n",
		quantile(ratios, 0.5), quantile(indexing, 0.5), quantile(parsing, 0.5), peak)
	return nil
}

func parseAll(sources []source) (seconds float64) {
	start := time.Now()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range sources {
		group.Go(func() error {
			// Files with syntax errors are parsed by both sides alike.
			if grammar := js.Grammar(file.path); grammar != nil {
				grammar.Accepts(file.text)
			} else if strings.HasSuffix(file.path, ".go") {
				_, _ = parser.ParseFile(token.NewFileSet(), file.path, file.text, golang.ParseMode)
			} else {
				syntax.Python.Accepts(file.text)
			}
			return nil
		})
	}
	_ = group.Wait()
	return time.Since(start).Seconds()
}

// affected compares it to git status, in turns, after each of several edits.
func (b *bench) affected(dir string, sources []source) error {
	var statuses, answers, ratios, shares []float64
	for _, edit := range pickEdits(sources, b.edits) {
		file := filepath.Join(dir, edit.path)
		if err := os.WriteFile(file, []byte(edit.after), 0o644); err != nil {
			return err
		}
		var status, answer []float64
		var out string
		for range b.runs {
			start := time.Now()
			if _, err := output(dir, "git", "status"); err != nil {
				return err
			}
			middle := time.Now()
			var err error
			if out, err = output(dir, b.winnow, "affected", "--json"); err != nil {
				return err
			}
			status, answer = append(status, middle.Sub(start).Seconds()), append(answer, time.Since(middle).Seconds())
		}
		var result struct{ Selected, Total float64 }
		if err := errors.Join(json.Unmarshal([]byte(out), &result), os.WriteFile(file, []byte(edit.text), 0o644)); err != nil {
			return err
		}
		ours, theirs := quantile(answer, 0.5), quantile(status, 0.5)
		statuses, answers, ratios = append(statuses, theirs), append(answers, ours), append(ratios, ours/theirs)
		shares = append(shares, result.Selected/max(1, result.Total))
		if b.verbose {
			fmt.Printf("    %.2f×  %4.0f ms  %5.0f tests  %s %s\n", ours/theirs, ours*1e3, result.Selected, edit.path, edit.function)
		}
	}
	if len(ratios) == 0 {
		return errors.New("found no function to edit")
	}
	fmt.Printf("  affected    %.2f× git status (%.0f ms and %.0f ms); over %d edits, 90th percentile %.2f×, worst %.2f×; selects %.0f%% of tests\n",
		quantile(ratios, 0.5), quantile(answers, 0.5)*1e3, quantile(statuses, 0.5)*1e3,
		len(ratios), quantile(ratios, 0.9), quantile(ratios, 1), 100*quantile(shares, 0.5))
	return nil
}

func quantile(values []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[min(len(sorted)-1, int(q*float64(len(sorted))))]
}
