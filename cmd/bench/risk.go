package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"winnow/internal/storage"
)

// riskMap compares risk-map with git status in an indexed repository, with and
// without the sums that it keeps from one call to the next.
func (b *bench) riskMap(dir string) error {
	status, riskMap := quietly(dir, "git", "status"), quietly(dir, b.winnow, "risk-map", "--json")
	if err := errors.Join(status(), quietly(dir, b.winnow, "update")(), riskMap()); err != nil {
		return err
	}
	theirs, ours, ratio, err := inTurns(5*b.runs, status, riskMap)
	if err != nil {
		return err
	}
	fmt.Printf("  risk-map    %.2f× git status (%.0f ms and %.0f ms)\n", ratio, 1e3*ours, 1e3*theirs)
	theirs, ours, ratio, err = inTurns(b.runs, status, func() error {
		return errors.Join(os.Remove(filepath.Join(dir, storage.DefaultName, storage.Risk)), riskMap())
	})
	if err == nil {
		fmt.Printf("  its first   %.2f× git status (%.0f ms and %.0f ms)\n", ratio, 1e3*ours, 1e3*theirs)
	}
	return err
}
