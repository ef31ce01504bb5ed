package hub

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"winnow/internal/backup"
	"winnow/internal/blob"
	"winnow/internal/intake"
	"winnow/internal/sqldb"
)

// Places says where a hub keeps things. What is not named is in the folder Data.
type Places struct{ Data, Database, Blobs string }

// Open returns the stores. Unless it may create them, an SQLite file must exist. The caller closes the database.
func (p Places) Open(getenv func(string) string, create bool) (_ *backup.Hub, err error) {
	stores := &backup.Hub{Schemas: intake.Schemas()}
	if stores.Blobs, err = blob.Open(cmp.Or(p.Blobs, filepath.Join(p.Data, "blobs")), getenv); err != nil {
		return nil, err
	}
	file := filepath.Join(p.Data, "hub.db")
	switch _, absent := os.Stat(file); {
	case strings.HasPrefix(p.Database, "postgres://"), strings.HasPrefix(p.Database, "postgresql://"):
		stores.DB, err = sqldb.OpenPostgres(p.Database)
		return stores, err
	case p.Database != "":
		return nil, errors.New("--database takes a postgres:// URL; leave it out for SQLite in the folder of --data")
	case absent != nil && !create:
		return nil, fmt.Errorf("there is no hub in %s; check --data and --database", p.Data)
	}
	if err := os.MkdirAll(p.Data, 0o700); err != nil {
		return nil, fmt.Errorf("%w; name a writable folder with --data", err)
	}
	stores.DB = sqldb.OpenSQLite(file, sqldb.SQLiteOptions{Wait: time.Minute, Flag: "--data"})
	return stores, nil
}
