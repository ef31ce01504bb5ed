package legacy

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"
)

// A source is a private copy of a database.
type source struct {
	db  *sql.DB
	dir string
	// columns holds those of each table, in lower case.
	columns map[string][]string
}

// parts ends the names of a database's files. Committed rows may be in the log,
// and a journal undoes a write that was cut off. SQLite rebuilds the -shm file.
var parts = [...]string{"", "-wal", "-journal"}

// openCopy copies a database, since SQLite writes beside one that it only reads.
func openCopy(ctx context.Context, path string) (_ *source, err error) {
	// The log lies beside a link's target.
	real, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("there is no such file; " + nameAnother)
	} else if err != nil {
		return nil, err
	}
	s := &source{columns: map[string][]string{}}
	if s.dir, err = os.MkdirTemp("", "winnow-migrate-"); err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder with room for a copy", err)
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	copied := filepath.Join(s.dir, "copy")
	if err := copyAtRest(real, copied); err != nil {
		return nil, err
	}
	if s.db, err = sql.Open("sqlite3", "file:"+(&url.URL{Path: filepath.ToSlash(copied)}).EscapedPath()+"?_mutex=no"); err != nil {
		return nil, err
	}
	return s, explain(s.inspect(ctx))
}

func (s *source) close() {
	if s.db != nil {
		_ = s.db.Close()
	}
	_ = os.RemoveAll(s.dir)
}

// copyAtRest copies again if a write came in between, which could leave the
// copies of the database and of its log at odds.
func copyAtRest(from, to string) error {
	const attempts = 10
	for attempt := range attempts {
		time.Sleep(time.Duration(attempt) * 20 * time.Millisecond)
		before := stamps(from)
		for _, part := range parts {
			_ = os.Remove(to + part)
			if err := copyFile(from+part, to+part); err != nil && (part == "" || !errors.Is(err, fs.ErrNotExist)) {
				return err
			}
		}
		if stamps(from) == before {
			return nil
		}
	}
	return errors.New("another process keeps writing to it; try again when that has ended")
}

func stamps(path string) (all [len(parts)][2]int64) {
	for i, part := range parts {
		if info, err := os.Stat(path + part); err == nil {
			all[i] = [2]int64{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return all
}

func copyFile(from, to string) error {
	if info, err := os.Stat(from); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file; %s", filepath.Base(from), nameAnother)
	}
	in, err := os.Open(from)
	if err != nil {
		return fmt.Errorf("%w; make it readable", err)
	}
	defer func() { _ = in.Close() }()
	out, err := os.Create(to)
	if err == nil {
		_, err = io.Copy(out, in)
		err = errors.Join(err, out.Close())
	}
	if err != nil {
		return fmt.Errorf("copy it: %w; set TMPDIR to a folder with room for a copy", err)
	}
	return nil
}

// inspect checks all pages, since a scan may pass over damage without an error,
// and reads the schema.
func (s *source) inspect(ctx context.Context) error {
	var verdict string
	if err := s.db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return err
	} else if verdict != "ok" {
		return sqlite3.Error{Code: sqlite3.ErrCorrupt}
	}
	return s.scan(ctx, `SELECT LOWER(t.name), LOWER(c.name) FROM sqlite_master t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.rootpage > 0`, 2, func(row []string) {
		s.columns[row[0]] = append(s.columns[row[0]], row[1])
	})
}

func explain(err error) error {
	failure, _ := errors.AsType[sqlite3.Error](err)
	switch failure.Code {
	case sqlite3.ErrFull, sqlite3.ErrIoErr:
		return fmt.Errorf("read a copy of it: %w; set TMPDIR to a folder with room for a copy", err)
	case sqlite3.ErrNotADB:
		return errors.New("it is not an SQLite database; " + nameAnother)
	case sqlite3.ErrCorrupt:
		return errors.New("it is damaged; restore it from a backup, or migrate what the .recover command of sqlite3 makes of it")
	}
	return err
}

func (s *source) has(table string) bool { return len(s.columns[table]) > 0 }

// each visits the rows of a table, with NULL as "". The columns are split at spaces,
// and those that end in "?" may be absent. A row is valid until visit returns.
func (s *source) each(ctx context.Context, table, columns string, visit func(row []string)) error {
	wanted := strings.Fields(columns)
	for i, column := range wanted {
		name, optional := strings.CutSuffix(column, "?")
		switch {
		case slices.Contains(s.columns[table], name):
			// SQLite keeps any type in any column, and the driver would convert by the declared one.
			wanted[i] = "COALESCE(CAST(" + name + " AS TEXT), '')"
		case optional:
			wanted[i] = "''"
		default:
			return fmt.Errorf("its table %s has no column %s; %s", table, name, nameAnother)
		}
	}
	return explain(s.scan(ctx, "SELECT "+strings.Join(wanted, ", ")+" FROM "+table, len(wanted), visit))
}

func (s *source) scan(ctx context.Context, query string, width int, visit func(row []string)) error {
	rows, err := s.db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	row, into := make([]string, width), make([]any, width)
	for i := range row {
		into[i] = &row[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		visit(row)
	}
	return rows.Err()
}
