// Package history stores what tests did: runs, results, coverage and issues.
//
// It is user data. A write is whole or absent, and on disk before it returns. A
// database that is damaged or too new is reported, and never replaced. The SQL
// runs on SQLite and on PostgreSQL.
package history

import (
	"context"
	"embed"

	"winnow/internal/sqldb"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Schema is the history's tables.
var Schema = &sqldb.Schema{Name: "the history", Table: "schema_versions", Files: migrations}

// A Store is one project's history. It is safe for concurrent use.
type Store struct {
	Reader
	db *sqldb.DB
}

// A Reader answers questions, in a transaction or outside one.
type Reader struct {
	conn    *sqldb.Conn
	project int64
}

// A Tx is a transaction that may write. No other writes to the project until it ends.
type Tx struct{ Reader }

// New returns a project's history in a database, which it migrates. The Store
// owns the database.
func New(ctx context.Context, db *sqldb.DB, project int64) (*Store, error) {
	if err := Schema.Migrate(ctx, db); err != nil {
		_ = db.Close()
		return nil, err
	}
	return In(db, project), nil
}

// In returns a project's history in a database that many share, and that has been migrated.
func In(db *sqldb.DB, project int64) *Store { return &Store{Reader{&db.Conn, project}, db} }

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Write runs a function in a transaction, which it commits if that returns nil.
func (s *Store) Write(ctx context.Context, write func(*Tx) error) error {
	return s.db.Write(ctx, s.project, func(conn *sqldb.Conn) error { return write(&Tx{Reader{conn, s.project}}) })
}

// Conn lets another store write in the same transaction.
func (tx *Tx) Conn() *sqldb.Conn { return tx.conn }

// Version returns the number of the last migration that was applied.
func (r *Reader) Version(ctx context.Context) (int, error) { return Schema.Version(ctx, r.conn) }
