package history

import (
	"context"
	"embed"
	"fmt"
	"strings"
	"time"
)

// A migration's number is its place in this folder. One that has been released
// is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrationLock is no project's number.
const migrationLock = -1

// A VersionError reports a database that a later winnow wrote.
type VersionError struct{ Found, Known int }

func (e *VersionError) Error() string {
	return fmt.Sprintf("the history has format %d, and this winnow reads up to %d; it is left as it is, so upgrade winnow", e.Found, e.Known)
}

// Version returns the number of the last migration that was applied.
func (r *Reader) Version(ctx context.Context) (int, error) {
	if tables, err := one[int](ctx, r, r.dialect.hasVersions); err != nil || tables == 0 {
		return 0, err
	}
	return one[int](ctx, r, "SELECT COALESCE(MAX(version), 0) FROM schema_versions")
}

func (s *Store) migrate(ctx context.Context) error {
	files, _ := migrations.ReadDir("migrations")
	check := func(r *Reader) (int, error) {
		version, err := r.Version(ctx)
		if err == nil && version > len(files) {
			err = r.explain(&VersionError{version, len(files)})
		}
		return version, err
	}
	if version, err := check(&s.Reader); err != nil || version == len(files) {
		return err
	}
	return s.writeLocked(ctx, migrationLock, func(tx *Tx) error {
		// Another process may have got here first. PostgreSQL could answer a mere
		// question for the table from a cache that is older than the lock.
		if err := tx.exec(ctx, "CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY, applied_at BIGINT NOT NULL)"); err != nil {
			return err
		}
		version, err := check(&tx.Reader)
		for ; err == nil && version < len(files); version++ {
			script, _ := migrations.ReadFile("migrations/" + files[version].Name())
			if err = tx.exec(ctx, strings.NewReplacer(s.dialect.types...).Replace(string(script))); err == nil {
				err = tx.exec(ctx, "INSERT INTO schema_versions VALUES (?, ?)", version+1, time.Now().UnixMilli())
			}
		}
		return err
	})
}
