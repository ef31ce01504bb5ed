package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A faultSet is faults that were seeded into one project, with the tests that each fails.
type faultSet struct {
	Subject, Runner string
	Tests           []testName
	Cases           []fault
}

type testName struct{ File, Name string }

// A fault is some edits, or the undoing of a commit in some files.
type fault struct {
	ID     string
	Edits  []splice
	Revert *struct {
		Commit string
		Files  []string
	}
	// Failing holds positions in the set's Tests.
	Failing []int
}

// A splice replaces some bytes of a file.
type splice struct {
	File           string
	Offset, Delete int
	Insert         string
}

func readFaults(file string) (*faultSet, error) {
	set := new(faultSet)
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, set)
	}
	if err == nil && (len(set.Tests) == 0 || len(set.Cases) == 0) {
		err = fmt.Errorf("%s has no tests or no cases", file)
	}
	return set, err
}

func (f *fault) files() (files []string) {
	if f.Revert != nil {
		return f.Revert.Files
	}
	for _, edit := range f.Edits {
		files = append(files, edit.File)
	}
	return slices.Compact(files)
}

// apply makes the fault in a clean checkout.
func (f *fault) apply(dir string) error {
	if f.Revert != nil {
		patch, err := output(dir, append([]string{"git", "diff", f.Revert.Commit + "^", f.Revert.Commit, "--"}, f.Revert.Files...)...)
		if err != nil {
			return err
		}
		undo := command(dir, "git", "apply", "-R")
		undo.Stdin = strings.NewReader(patch)
		return undo.Run()
	}
	// The last one first, so that the offsets hold.
	for _, edit := range slices.SortedFunc(slices.Values(f.Edits), func(a, b splice) int { return b.Offset - a.Offset }) {
		file := filepath.Join(dir, edit.File)
		old, err := os.ReadFile(file)
		if err == nil {
			err = os.WriteFile(file, slices.Concat(old[:edit.Offset], []byte(edit.Insert), old[edit.Offset+edit.Delete:]), 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
