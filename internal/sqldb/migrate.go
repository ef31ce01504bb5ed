package sqldb

import (
	"context"
	"embed"
	"fmt"
	"strings"
	"time"
)

// A Schema is numbered migrations. One's number is its place in the folder
// "migrations", and one that has been released is never edited.
type Schema struct {
	// Name is for errors, and Table lists the migrations that were applied.
	Name, Table string
	Files       embed.FS
}

// MigrationLock is no project's number.
const MigrationLock = -1

// A VersionError reports a database that a later winnow wrote.
type VersionError struct {
	Name         string
	Found, Known int
}

func (e *VersionError) Error() string {
	return fmt.Sprintf("%s has format %d, and this winnow reads up to %d; it is left as it is, so upgrade winnow", e.Name, e.Found, e.Known)
}

// Latest returns the number of the last migration.
func (s *Schema) Latest() int {
	files, _ := s.Files.ReadDir("migrations")
	return len(files)
}

// Tables returns the names of those that the migrations up to a number make. The database may have others, which are not winnow's.
func (s *Schema) Tables(version int) (names []string) {
	files, _ := s.Files.ReadDir("migrations")
	for _, file := range files[:min(version, len(files))] {
		script, _ := s.Files.ReadFile("migrations/" + file.Name())
		for _, rest := range strings.Split(string(script), "CREATE TABLE ")[1:] {
			name, _, _ := strings.Cut(rest, " ")
			names = append(names, name)
		}
	}
	return names
}

// Version returns the number of the last migration that was applied.
func (s *Schema) Version(ctx context.Context, c *Conn) (int, error) {
	if tables, err := One[int](ctx, c, c.Dialect.hasTable, s.Table); err != nil || tables == 0 {
		return 0, err
	}
	version, err := One[int](ctx, c, "SELECT COALESCE(MAX(version), 0) FROM "+s.Table)
	if err == nil && version > s.Latest() {
		err = c.explain(&VersionError{s.Name, version, s.Latest()})
	}
	return version, err
}

// Migrate applies the migrations that a database lacks, all or none.
func (s *Schema) Migrate(ctx context.Context, db *DB) error {
	if version, err := s.Version(ctx, &db.Conn); err != nil || version == s.Latest() {
		return err
	}
	return db.Write(ctx, MigrationLock, func(tx *Conn) error { return s.MigrateTo(ctx, tx, s.Latest()) })
}

// MigrateTo applies the migrations up to a number, in a transaction.
func (s *Schema) MigrateTo(ctx context.Context, tx *Conn, last int) error {
	// Another process may have got here first. PostgreSQL could answer a mere
	// question for the table from a cache that is older than the lock.
	if err := tx.Exec(ctx, "CREATE TABLE IF NOT EXISTS "+s.Table+" (version BIGINT PRIMARY KEY, applied_at BIGINT NOT NULL)"); err != nil {
		return err
	}
	files, _ := s.Files.ReadDir("migrations")
	if last > len(files) {
		return &VersionError{s.Name, last, len(files)}
	}
	version, err := s.Version(ctx, tx)
	for ; err == nil && version < last; version++ {
		script, _ := s.Files.ReadFile("migrations/" + files[version].Name())
		if err = tx.Exec(ctx, strings.NewReplacer(tx.Dialect.types...).Replace(string(script))); err == nil {
			err = tx.Exec(ctx, "INSERT INTO "+s.Table+" VALUES (?, ?)", version+1, time.Now().UnixMilli())
		}
	}
	return err
}
