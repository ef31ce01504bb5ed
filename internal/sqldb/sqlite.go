package sqldb

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"github.com/mattn/go-sqlite3"
)

// SQLiteOptions says how to open a file.
type SQLiteOptions struct {
	// Wait is how long a write waits for other writers.
	Wait time.Duration
	// Flag is the one by which the user names another folder.
	Flag string
	// QueryOnly refuses every write, and a file that is missing.
	QueryOnly bool
}

// stepWait is the longest that SQLite waits at a stretch, deaf to any context.
const stepWait = 250 * time.Millisecond

// OpenSQLite returns the database in a file. It is opened, or made, by its first use.
func OpenSQLite(path string, opts SQLiteOptions) *DB {
	// With a write-ahead log, readers never wait for a writer. A transaction
	// takes the lock at its start, where SQLite can wait for it.
	settings := fmt.Sprint("?_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_cache_size=-32000&_mutex=no&_busy_timeout=", min(opts.Wait, stepWait).Milliseconds())
	if opts.QueryOnly {
		settings = "?mode=rw&_query_only=true&_busy_timeout=0"
	}
	// This fails only for a driver that is not linked.
	pool, _ := sql.Open("sqlite3", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+settings)
	db := New(pool, SQLite)
	db.wait, db.explain = opts.Wait, func(err error) error { return explain(path, cmp.Or(opts.Flag, "--storage-dir"), err) }
	return db
}

// InMemory returns an empty SQLite database.
func InMemory() *DB {
	pool, _ := sql.Open("sqlite3", ":memory:")
	// Each connection would have a database of its own.
	pool.SetMaxOpenConns(1)
	return New(pool, SQLite)
}

func hasCode(err error, code sqlite3.ErrNo) bool {
	failure, ok := errors.AsType[sqlite3.Error](err)
	return ok && failure.Code == code
}

// IsLocked reports whether an error means that another process is writing.
func IsLocked(err error) bool { return hasCode(err, sqlite3.ErrBusy) }

// IsReadOnly reports whether an error means that a write was refused.
func IsReadOnly(err error) bool { return hasCode(err, sqlite3.ErrReadonly) }

// ErrCorrupt is SQLite's error for a damaged file.
var ErrCorrupt error = sqlite3.Error{Code: sqlite3.ErrCorrupt}

func explain(path, flag string, err error) error {
	next := ""
	if failure, ok := errors.AsType[sqlite3.Error](err); ok {
		switch failure.Code {
		case sqlite3.ErrBusy, sqlite3.ErrLocked:
			next = "; try again when the process that holds it has ended"
		case sqlite3.ErrFull, sqlite3.ErrIoErr:
			next = "; free some disk space, or name another folder with " + flag
		case sqlite3.ErrCorrupt, sqlite3.ErrNotADB:
			next = "; it is left as it is, so restore it from a backup or move it away to start afresh"
		case sqlite3.ErrReadonly, sqlite3.ErrCantOpen, sqlite3.ErrPerm:
			next = "; make it and its folder writable, or name another folder with " + flag
		}
	}
	return fmt.Errorf("%s: %w%s", path, err, next)
}
