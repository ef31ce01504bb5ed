package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// This file copies whole tables out of a database, and into one of either kind.

// Snapshot runs a function that sees the database as it is at one moment. It keeps no writer waiting.
func (db *DB) Snapshot(ctx context.Context, read func(*Conn) error) error {
	if db.Dialect == PostgreSQL {
		return db.transact(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}, read)
	}
	// The driver's own transactions take the lock for writing.
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return db.explain(err)
	}
	defer conn.Close()
	c := &Conn{db.Dialect, conn, db.explain, nil}
	if err := c.Exec(ctx, "BEGIN DEFERRED"); err != nil {
		return err
	}
	return errors.Join(read(c), c.Exec(context.WithoutCancel(ctx), "ROLLBACK"))
}

// Rows is some rows of a table.
type Rows struct {
	Table   string
	Columns []string
	Values  [][]any
}

// dumpedRows is the most that Dump gives at a time.
const dumpedRows = 1000

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Dump gives all rows of a table, some at a time.
func (c *Conn) Dump(ctx context.Context, table string, give func(*Rows) error) error {
	rows, err := c.conn.QueryContext(ctx, "SELECT * FROM "+quoted(table))
	if err != nil {
		return c.explain(err)
	}
	defer rows.Close()
	some := &Rows{Table: table}
	for some.Columns, err = rows.Columns(); err == nil && rows.Next(); {
		values, into := make([]any, len(some.Columns)), make([]any, len(some.Columns))
		for i := range values {
			into[i] = &values[i]
		}
		err = rows.Scan(into...)
		if some.Values = append(some.Values, values); err == nil && len(some.Values) == dumpedRows {
			err, some.Values = give(some), nil
		}
	}
	if err = errors.Join(err, rows.Err()); err != nil || len(some.Values) == 0 {
		return c.Explained(err)
	}
	return give(some)
}

// serialColumn is the name of every column that the database numbers.
const serialColumn = "seq"

// Load adds rows that Dump gave.
func (c *Conn) Load(ctx context.Context, rows *Rows) error {
	columns := make([]string, len(rows.Columns))
	for i, column := range rows.Columns {
		columns[i] = quoted(column)
	}
	head := fmt.Sprintf("INSERT INTO %s (%s)", quoted(rows.Table), strings.Join(columns, ", "))
	isNumbered := c.Dialect == PostgreSQL && slices.Contains(rows.Columns, serialColumn)
	if isNumbered {
		head += " OVERRIDING SYSTEM VALUE"
	}
	row := "(" + strings.TrimSuffix(strings.Repeat("?, ", len(columns)), ", ") + ")"
	err := c.Insert(ctx, head, row, "", len(rows.Values), func(args []any, i int) []any {
		for _, value := range rows.Values[i] {
			// An empty value comes out of a stream as nil, which would be NULL.
			if data, ok := value.([]byte); ok && data == nil {
				value = []byte{}
			}
			args = append(args, value)
		}
		return args
	})
	if err != nil || !isNumbered {
		return err
	}
	return c.Exec(ctx, "SELECT setval(pg_get_serial_sequence(?, ?), MAX(seq)) FROM "+quoted(rows.Table), rows.Table, serialColumn)
}
