package sqldb

import (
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
