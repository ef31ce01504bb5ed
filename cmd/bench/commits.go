package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"winnow/internal/git"
	"winnow/internal/storage"
)

// measureCommits clones each repository with its history.
func (b *bench) measureCommits(temp string, repositories []string) (err error) {
	for i, repository := range repositories {
		s := &subject{dir: filepath.Join(temp, fmt.Sprint(i))}
		if repository == "go" {
			s, err = newSubject(repository, s.dir, []string{repository}, 1)
		} else if _, err = output(".", "git", "clone", "--quiet", "--", repository, s.dir); err == nil {
			err = s.read()
		}
		if err == nil {
			fmt.Printf("\n%s: %d files\n", filepath.Base(repository), s.files)
			err = errors.Join(b.commits(s.dir), b.riskMap(s.dir))
		}
		if err != nil {
			return fmt.Errorf("measure %s: %w", repository, err)
		}
	}
	return nil
}

// commits compares an update that has the index but none of git's history to the
// git log that it reads, whose output goes to the null device.
func (b *bench) commits(dir string) error {
	if _, err := output(dir, b.winnow, "analyze"); err != nil {
		return err
	}
	var logs, updates, ratios []float64
	var result struct {
		Commits int `json:"new_commits"`
	}
	for range b.runs {
		stored, _ := filepath.Glob(filepath.Join(dir, ".winnow", storage.Commits+"*"))
		for _, file := range stored {
			if err := os.Remove(file); err != nil {
				return err
			}
		}
		log := command(dir, append([]string{"git"}, git.LogArgs(true)...)...)
		log.Stdin = strings.NewReader("HEAD\n")
		start := time.Now()
		if err := log.Run(); err != nil {
			return err
		}
		middle := time.Now()
		out, err := output(dir, b.winnow, "update", "--json")
		ours, theirs := time.Since(middle).Seconds(), middle.Sub(start).Seconds()
		if err == nil {
			err = json.Unmarshal([]byte(out), &result)
		}
		if err != nil || result.Commits < 2 {
			// One commit has no patch, so the baseline would be git starting.
			return err
		}
		logs, updates, ratios = append(logs, theirs), append(updates, ours), append(ratios, ours/theirs)
	}
	fmt.Printf("  history     %.2f× git log (%.2f s and %.2f s) for %d commits\n", quantile(ratios, 0.5), quantile(updates, 0.5), quantile(logs, 0.5), result.Commits)
	return nil
}
