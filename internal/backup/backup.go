// Package backup copies all that a hub stores into one file, and out of it into
// any empty hub. So it also moves a hub from SQLite to PostgreSQL, or back.
//
// A copy is of one moment, and a restore is whole or absent.
package backup

import (
	"archive/zip"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"winnow/internal/blob"
	"winnow/internal/sqldb"
)

// A backup is a zip file, whose checksums show any damage. It has these entries.
const (
	// manifestName holds a manifest, as JSON.
	manifestName = "winnow-hub.json"
	// rowsName holds a gob stream of sqldb.Rows.
	rowsName = "rows.gob"
	// blobsFolder holds each blob under its key.
	blobsFolder = "blobs/"

	format = 1
)

type manifest struct {
	Format int `json:"format"`
	// Versions has that of each schema, by its table.
	Versions map[string]int `json:"versions"`
}

// A Hub is what is copied.
type Hub struct {
	DB      *sqldb.DB
	Schemas []*sqldb.Schema
	Blobs   blob.Store
}

// Counts says how much was copied.
type Counts struct {
	Rows  int `json:"rows"`
	Blobs int `json:"blobs"`
}

// Write copies a hub, which may be running. The rows are those of one moment.
func (h *Hub) Write(ctx context.Context, to io.Writer) (n Counts, err error) {
	out, m := zip.NewWriter(to), manifest{format, map[string]int{}}
	if err := h.DB.Snapshot(ctx, func(c *sqldb.Conn) error { return h.writeRows(ctx, c, out, &m, &n) }); err != nil {
		return n, err
	}
	// A blob is stored before the row that names it, so this list has all that those rows need.
	keys, err := h.Blobs.List(ctx, "")
	for i := 0; err == nil && i < len(keys); i++ {
		var data []byte
		if data, err = blob.ReadAll(ctx, h.Blobs, keys[i]); err == nil {
			n.Blobs, err = n.Blobs+1, add(out, blobsFolder+keys[i], data)
		} else if errors.Is(err, blob.ErrAbsent) {
			err = nil
		}
	}
	described, _ := json.Marshal(m)
	return n, errors.Join(err, add(out, manifestName, described), out.Close())
}

func add(out *zip.Writer, name string, data []byte) error {
	w, err := out.Create(name)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func (h *Hub) writeRows(ctx context.Context, c *sqldb.Conn, out *zip.Writer, m *manifest, n *Counts) (err error) {
	var tables []string
	for _, schema := range h.Schemas {
		if m.Versions[schema.Table], err = schema.Version(ctx, c); err != nil {
			return err
		} else if m.Versions[schema.Table] == 0 {
			return errors.New("the database holds no hub; check --data and --database")
		}
		tables = append(tables, schema.Tables(m.Versions[schema.Table])...)
	}
	w, err := out.Create(rowsName)
	encoder := gob.NewEncoder(w)
	for i := 0; err == nil && i < len(tables); i++ {
		err = c.Dump(ctx, tables[i], func(rows *sqldb.Rows) error {
			n.Rows += len(rows.Values)
			return encoder.Encode(rows)
		})
	}
	return err
}

// Restore fills a hub whose database is empty: with all of a backup, or with no row of it.
func (h *Hub) Restore(ctx context.Context, from *zip.Reader) (n Counts, err error) {
	var m manifest
	if data, err := fs.ReadFile(from, manifestName); err != nil || json.Unmarshal(data, &m) != nil {
		return n, errors.New("this is not a hub's backup; name a file that `winnow hub backup` wrote")
	} else if m.Format > format {
		return n, &sqldb.VersionError{Name: "the backup", Found: m.Format, Known: format}
	}
	err = h.DB.Write(ctx, sqldb.MigrationLock, func(tx *sqldb.Conn) error {
		var tables []string
		for _, schema := range h.Schemas {
			if version, err := schema.Version(ctx, tx); err != nil {
				return err
			} else if version > 0 {
				return errors.New("the database holds a hub already, and is left as it is; restore into a new folder or an empty database")
			}
			if err := schema.MigrateTo(ctx, tx, m.Versions[schema.Table]); err != nil {
				return err
			}
			tables = append(tables, schema.Tables(m.Versions[schema.Table])...)
		}
		if err := readRows(ctx, tx, from, tables, &n); err != nil {
			return err
		}
		return h.readBlobs(ctx, from, &n)
	})
	return n, err
}

func damaged(err error) error {
	return fmt.Errorf("the backup is damaged: %w; use another copy", err)
}

func readRows(ctx context.Context, tx *sqldb.Conn, from *zip.Reader, tables []string, n *Counts) error {
	in, err := from.Open(rowsName)
	if err != nil {
		return damaged(err)
	}
	defer in.Close()
	for decoder := gob.NewDecoder(in); ; {
		var rows sqldb.Rows
		if err := decoder.Decode(&rows); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(err)
		} else if !slices.Contains(tables, rows.Table) {
			return damaged(fmt.Errorf("it has a table %.100q", rows.Table))
		}
		if n.Rows += len(rows.Values); len(rows.Values) > 0 {
			if err := tx.Load(ctx, &rows); err != nil {
				return err
			}
		}
	}
}

func (h *Hub) readBlobs(ctx context.Context, from *zip.Reader, n *Counts) error {
	for _, entry := range from.File {
		if key, ok := strings.CutPrefix(entry.Name, blobsFolder); ok {
			data, err := fs.ReadFile(from, entry.Name)
			if err != nil {
				return damaged(err)
			}
			if err := h.Blobs.Put(ctx, key, data); err != nil {
				return err
			}
			n.Blobs++
		}
	}
	return nil
}
