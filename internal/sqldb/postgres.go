package sqldb

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// maxConnections leaves room for several copies within PostgreSQL's default of 100.
const maxConnections = 16

// OpenPostgres returns the database at a URL. It connects at its first use.
func OpenPostgres(url string) (*DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The driver's error could show a password.
		return nil, errors.New("the database's URL cannot be read; write it as postgres://USER:PASSWORD@HOST/NAME")
	}
	// Many statements have lists of numbers in their text, and would fill a cache of prepared ones.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(maxConnections)
	pool.SetMaxIdleConns(maxConnections)
	return New(pool, PostgreSQL), nil
}

// Copy adds rows by PostgreSQL's COPY. It needs a transaction there, and that transaction's context.
func (c *Conn) Copy(ctx context.Context, table string, columns []string, count int, row func(values []any, i int) []any) error {
	return c.Explained(c.session.Raw(func(driver any) error {
		var values []any
		_, err := driver.(*stdlib.Conn).Conn().CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromSlice(count, func(i int) ([]any, error) {
			values = row(values[:0], i)
			return values, nil
		}))
		return err
	}))
}
