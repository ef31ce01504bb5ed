package history

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"winnow/internal/sqldb"
	"winnow/internal/storage"
)

// Path returns where the history of a storage folder is.
func Path(dir string) string { return filepath.Join(dir, "history.db") }

// ErrNone reports that nothing has been recorded yet.
var ErrNone = errors.New("no history")

// Options says how to open a history.
type Options struct {
	// Create makes the database if there is none. Otherwise that is ErrNone.
	Create bool
	// Wait is how long to wait for other processes that are writing.
	Wait time.Duration
}

// Open opens the SQLite history in a storage folder.
func Open(ctx context.Context, dir string, opts Options) (*Store, error) {
	path := Path(dir)
	if opts.Create {
		if err := storage.Prepare(dir); err != nil {
			return nil, fmt.Errorf("%w; %s", err, storage.Remedy(err, storage.MakeWritable))
		}
	} else if _, err := os.Stat(path); storage.IsAbsent(err) {
		return nil, ErrNone
	}
	for deadline := time.Now().Add(opts.Wait); ; time.Sleep(rand.N(20 * time.Millisecond)) {
		store, err := New(ctx, sqldb.OpenSQLite(path, sqldb.SQLiteOptions{Wait: opts.Wait}), 0)
		// SQLite does not wait while another process turns on the log of a new file.
		if !sqldb.IsLocked(err) || time.Now().After(deadline) {
			return store, err
		}
	}
}

// Empty returns a history that has nothing, and is in memory. It answers for a
// project that has none.
func Empty(ctx context.Context) (*Store, error) { return New(ctx, sqldb.InMemory(), 0) }

// NeedsMigration reports whether opening the history in a storage folder would
// write to it. It tries that on a connection that cannot.
func NeedsMigration(ctx context.Context, dir string) bool {
	db := sqldb.OpenSQLite(Path(dir), sqldb.SQLiteOptions{QueryOnly: true})
	defer func() { _ = db.Close() }()
	_, err := Schema.Version(ctx, &db.Conn)
	return err == nil && sqldb.IsReadOnly(Schema.Migrate(ctx, db))
}

// Check reads all of an SQLite history, and returns an error if it is damaged.
func (s *Store) Check(ctx context.Context) error {
	verdict, err := sqldb.One[string](ctx, s.conn, "PRAGMA quick_check(1)")
	if err == nil && verdict != "ok" {
		err = s.conn.Explained(sqldb.ErrCorrupt)
	}
	return err
}
