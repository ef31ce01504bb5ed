// Package sqldb runs one SQL on SQLite and on PostgreSQL. A Dialect holds all that differs.
//
// A write is one transaction. Migrations apply all or none, and a later format is refused untouched.
package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"time"
)

// A Dialect is a kind of database.
type Dialect struct {
	// types fills in the migrations' names for what has no common spelling.
	types []string
	// lock, if set, makes the writers of one number wait for each other.
	lock string
	// hasTable counts the tables of a name.
	hasTable string
}

// The dialects.
var (
	SQLite = &Dialect{
		types:    []string{"$SERIAL", "INTEGER PRIMARY KEY AUTOINCREMENT", "$BYTES", "BLOB", "$CLUSTERED", "WITHOUT ROWID"},
		hasTable: "SELECT COUNT(*) FROM sqlite_master WHERE name = ?",
	}
	PostgreSQL = &Dialect{
		types:    []string{"$SERIAL", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "$BYTES", "BYTEA", "$CLUSTERED", ""},
		lock:     "SELECT pg_advisory_xact_lock(?)",
		hasTable: "SELECT COUNT(to_regclass(?))",
	}
)

// A DB is a pool of connections. It is safe for concurrent use.
type DB struct {
	Conn
	pool *sql.DB
	// wait is how long a write waits for SQLite's lock.
	wait time.Duration
}

// A Conn runs statements, in a transaction or outside one. Their parameters are written "?".
type Conn struct {
	Dialect *Dialect
	conn    interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		PrepareContext(context.Context, string) (*sql.Stmt, error)
	}
	// explain adds the next step to an error of the driver.
	explain func(error) error
	// session is the connection of a transaction on PostgreSQL.
	session *sql.Conn
}

// New returns a DB that owns a pool.
func New(pool *sql.DB, dialect *Dialect) *DB {
	return &DB{Conn: Conn{dialect, pool, func(err error) error { return err }, nil}, pool: pool}
}

// Close closes the pool.
func (db *DB) Close() error { return db.pool.Close() }

// Write runs a function in a transaction, which it commits if that returns nil.
// No other that has the same lock runs meanwhile. A project's lock is its number.
func (db *DB) Write(ctx context.Context, lock int64, write func(*Conn) error) error {
	return db.transact(ctx, nil, func(tx *Conn) error {
		if db.Dialect.lock != "" {
			if err := tx.Exec(ctx, db.Dialect.lock, lock); err != nil {
				return err
			}
		}
		return write(tx)
	})
}

func (db *DB) transact(ctx context.Context, opts *sql.TxOptions, run func(*Conn) error) error {
	deadline := time.Now().Add(db.wait)
	begin, session := db.pool.BeginTx, (*sql.Conn)(nil)
	if db.Dialect == PostgreSQL {
		var err error
		if session, err = db.pool.Conn(ctx); err != nil {
			return db.explain(err)
		}
		defer session.Close()
		begin = session.BeginTx
	}
	tx, err := begin(ctx, opts)
	for IsLocked(err) && time.Now().Before(deadline) {
		tx, err = begin(ctx, opts)
	}
	if err != nil {
		return db.explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	if err := run(&Conn{db.Dialect, tx, db.explain, session}); err != nil {
		return err
	}
	return db.Explained(tx.Commit())
}

// Explained adds the next step to an error of the driver, if there is one.
func (c *Conn) Explained(err error) error {
	if err == nil {
		return nil
	}
	return c.explain(err)
}

// spell writes a statement's parameters as the database wants them.
func (c *Conn) spell(query string) string {
	if c.Dialect != PostgreSQL {
		return query
	}
	var out strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			out.WriteString("$" + strconv.Itoa(i))
		}
		out.WriteString(part)
	}
	return out.String()
}

// Exec runs a statement that has no rows.
func (c *Conn) Exec(ctx context.Context, query string, args ...any) error {
	_, err := c.conn.ExecContext(ctx, c.spell(query), args...)
	return c.Explained(err)
}

// Count runs a statement, and counts the rows that it changed.
func (c *Conn) Count(ctx context.Context, query string, args ...any) (int, error) {
	changed, err := List(ctx, c, Only[int], query+" RETURNING 1", args...)
	return len(changed), err
}

// List runs a query. Fields returns where in a value each column goes.
func List[T any](ctx context.Context, c *Conn, fields func(*T) []any, query string, args ...any) (all []T, err error) {
	rows, err := c.conn.QueryContext(ctx, c.spell(query), args...)
	if err != nil {
		return nil, c.explain(err)
	}
	var zero, value T
	for into := fields(&value); err == nil && rows.Next(); value = zero {
		err = rows.Scan(into...)
		all = append(all, value)
	}
	return all, c.Explained(errors.Join(err, rows.Err(), rows.Close()))
}

// Only is the fields of a query that has one column.
func Only[T any](value *T) []any { return []any{value} }

// One runs a query for a single value. With no row, that is the zero value.
func One[T any](ctx context.Context, c *Conn, query string, args ...any) (value T, err error) {
	all, err := List(ctx, c, Only[T], query, args...)
	if len(all) > 0 {
		value = all[0]
	}
	return value, err
}

// First takes the result of List, and returns its first row or nil.
func First[T any](all []T, err error) (*T, error) {
	if len(all) == 0 || err != nil {
		return nil, err
	}
	return &all[0], nil
}

// batchSize is the number of rows in one INSERT.
const batchSize = 200

// Insert adds n rows. Row is the SQL for one of them, such as "(7, ?, ?)", and
// values appends the parameters of the i'th.
func (c *Conn) Insert(ctx context.Context, head, row, tail string, n int, values func(args []any, i int) []any) error {
	var args []any
	for done := 0; done < n; {
		size := min(batchSize, n-done)
		statement, err := c.conn.PrepareContext(ctx, c.spell(head+" VALUES "+strings.Repeat(row+", ", size-1)+row+" "+tail))
		if err != nil {
			return c.explain(err)
		}
		for ; err == nil && done+size <= n; done += size {
			args = args[:0]
			for i := range size {
				args = values(args, done+i)
			}
			_, err = statement.ExecContext(ctx, args...)
		}
		if err = errors.Join(err, statement.Close()); err != nil {
			return c.explain(err)
		}
	}
	return nil
}

// RowOf returns the SQL for a row that has a fixed number and then parameters.
func RowOf(first int64, parameters int) string {
	return "(" + strconv.FormatInt(first, 10) + strings.Repeat(", ?", parameters) + ")"
}

// Among writes numbers as a list for IN, which may be longer than a database
// allows parameters.
func Among[T ~int64](numbers []T) string {
	out := []byte("(NULL")
	for _, n := range numbers {
		out = strconv.AppendInt(append(out, ','), int64(n), 10)
	}
	return string(append(out, ')'))
}
