package op

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/index/store"
	"winnow/internal/shell"
	"winnow/internal/sqldb"
	"winnow/internal/storage"
)

// This file checks what winnow has stored.

func (p *project) checkStorage() Check {
	nearest := p.storage
	for !exists(nearest) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
	}
	if info, err := os.Stat(nearest); err != nil || !info.IsDir() {
		return Check{Status: CheckFail, Message: nearest + " is not a folder", Hint: "Move it away, or name another folder with --storage-dir."}
	}
	if err := checkWritable(nearest); err != nil {
		return Check{Status: CheckFail, Message: fmt.Sprintf("cannot write in %s: %v", nearest, err), Hint: "Make it writable, or name another folder with --storage-dir."}
	}
	if nearest != p.storage {
		return fine("%s will be made on first use", p.storage)
	}
	return fine("%s is writable", p.storage)
}

func (p *project) checkIgnored(ctx context.Context) Check {
	rules := filepath.Join(p.storage, ".gitignore")
	for _, file := range []string{index.Path(p.storage), history.Path(p.storage)} {
		name, err := p.inTree(file)
		if err != nil {
			return fine("the storage is outside the repository")
		}
		if p.repo.Tracks(ctx, name) {
			return Check{Status: CheckWarn, Message: "git tracks " + name, Hint: fmt.Sprintf("Run `git rm --cached %s`, and commit that.", shell.Quote(file))}
		}
		// The rules are written with the first file.
		if !exists(file) && !exists(rules) {
			continue
		}
		if p.repo.Sees(ctx, name) {
			return Check{Status: CheckWarn, Message: "git does not ignore " + name, Hint: fmt.Sprintf("Add the line /%s* to %s.", filepath.Base(file), rules)}
		}
	}
	return fine("the index and the history stay out of git")
}

func (p *project) checkIndex() Check {
	file := index.Path(p.storage)
	tests, err := index.Verify(p.storage)
	switch {
	case storage.IsAbsent(err):
		return fine("none yet; the first command that needs one builds it")
	case errors.Is(err, store.ErrVersion):
		return fine("from another version of winnow; the next command rebuilds it")
	case errors.Is(err, store.ErrDamaged):
		return troubled(CheckWarn, err, "Run `winnow analyze` to rebuild it.")
	case err != nil:
		return Check{Status: CheckWarn, Message: fmt.Sprintf("cannot read %s: %v", file, err), Hint: "Remove it, and run `winnow analyze`."}
	}
	return fine("%s, %s", Plural(tests, "test"), sizeOf(file, filepath.Join(p.storage, storage.Patch)))
}

// sizeOf writes the size of those of the files that exist.
func sizeOf(files ...string) string {
	var size int64
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			size += info.Size()
		}
	}
	if size < 1e6 {
		return fmt.Sprintf("%d kB", (size+999)/1000)
	}
	return fmt.Sprintf("%.1f MB", float64(size)/1e6)
}

// lockWait lets an ordinary write end, so that only a stuck one is reported.
const lockWait = 500 * time.Millisecond

func (p *project) checkHistory(ctx context.Context) Check {
	file := history.Path(p.storage)
	size := sizeOf(file, file+"-wal")
	if history.NeedsMigration(ctx, p.storage) {
		return fine("empty or of an older format; the next command that uses it brings it up to date")
	}
	var version int
	var totals history.Totals
	db, err := history.Open(ctx, p.storage, history.Options{Wait: lockWait})
	if err == nil {
		defer func() { _ = db.Close() }()
		err = db.Check(ctx)
	}
	if err == nil {
		version, err = db.Version(ctx)
	}
	if err == nil {
		totals, err = db.Totals(ctx)
	}
	if err == nil {
		// An empty transaction takes the writers' lock, and writes nothing.
		err = db.Write(ctx, func(*history.Tx) error { return nil })
	}
	switch {
	case errors.Is(err, history.ErrNone):
		return fine("none yet; `winnow test` records the first run")
	case sqldb.IsLocked(err):
		return Check{Status: CheckWarn, Message: file + " is locked by a process that is writing to it", Hint: "Wait for that process, or end it. Runs are not recorded until then."}
	case err != nil:
		return troubled(CheckFail, err, "Restore it from a backup, or move it away to start afresh.")
	}
	return fine("%s, %s, format %d", Plural(totals.Runs, "run"), size, version)
}
