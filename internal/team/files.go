package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"winnow/internal/refusal"
	"winnow/internal/sqldb"
)

// A File is one of an upload's.
type File struct {
	ID, Name string
	Size     int64
	Complete bool
	// Chunks is in order.
	Chunks []Chunk
}

// A Chunk is a stretch of a blob.
type Chunk struct {
	Number      int
	Blob, ETag  string
	Start, Size int64
}

// The limits on one upload.
const (
	maxFiles      = 10_000
	maxUploadSize = 10 << 30
)

// Files returns an upload's, by name. A name that is not empty is the only one.
func (s *Store) Files(ctx context.Context, upload int64, name string) (files []File, err error) {
	type row struct {
		File
		chunk Chunk
	}
	rows, err := sqldb.List(ctx, s.conn(), func(r *row) []any {
		return []any{&r.ID, &r.Name, &r.Size, &r.Complete, &r.chunk.Number, &r.chunk.Blob, &r.chunk.ETag, &r.chunk.Start, &r.chunk.Size}
	}, `SELECT f.id, f.name, f.size, f.complete, COALESCE(c.number, 0), COALESCE(c.blob_key, ''), COALESCE(c.etag, ''), COALESCE(c.start, 0), COALESCE(c.size, 0)
		FROM upload_files f LEFT JOIN chunks c ON c.upload = f.upload AND c.file = f.id WHERE f.upload = ? AND ? IN ('', f.name) ORDER BY f.name, f.id, c.number`, upload, sqldb.AsText(name))
	for _, r := range rows {
		if len(files) == 0 || files[len(files)-1].ID != r.ID {
			files = append(files, r.File)
		}
		if last := &files[len(files)-1]; r.chunk.Number > 0 {
			last.Chunks = append(last.Chunks, r.chunk)
		}
	}
	return files, err
}

func removeFiles(ctx context.Context, tx *sqldb.Conn, upload int64, column, value string) error {
	return errors.Join(
		tx.Exec(ctx, "DELETE FROM chunks WHERE upload = ? AND file IN (SELECT id FROM upload_files WHERE upload = ? AND "+column+" = ?)", upload, upload, value),
		tx.Exec(ctx, "DELETE FROM upload_files WHERE upload = ? AND "+column+" = ?", upload, value))
}

func addChunk(ctx context.Context, tx *sqldb.Conn, upload int64, file string, c Chunk) error {
	return tx.Exec(ctx, `INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (upload, file, number) DO UPDATE SET blob_key = excluded.blob_key, start = excluded.start, size = excluded.size, etag = excluded.etag`,
		upload, file, c.Number, c.Blob, c.Start, c.Size, c.ETag)
}

// Numbered returns the name for the nth file that was given under one.
func Numbered(name string, n int) string {
	return fmt.Sprint(strings.TrimSuffix(name, path.Ext(name)), "-", n, path.Ext(name))
}

// freeName returns a name that no other file has. The same content may take its own place, and any that of an unfinished file.
func freeName(ctx context.Context, tx *sqldb.Conn, upload int64, f *File) (string, error) {
	tag := ""
	if len(f.Chunks) > 0 {
		tag = f.Chunks[0].ETag
	}
	for name, n := f.Name, 2; ; name, n = Numbered(f.Name, n), n+1 {
		others, err := sqldb.One[int](ctx, tx, `SELECT COUNT(*) FROM upload_files f JOIN chunks c ON c.upload = f.upload AND c.file = f.id
			WHERE f.upload = ? AND f.name = ? AND f.complete AND c.etag <> ?`, upload, name, tag)
		if err != nil || others == 0 {
			return name, err
		}
	}
}

// AddFiles stores some, and renames each that would hide another. A request can be repeated.
func (s *Store) AddFiles(ctx context.Context, u *UploadSession, files []File) error {
	return s.change(ctx, u, func(tx *sqldb.Conn) error {
		for i := range files {
			f := &files[i]
			name, err := freeName(ctx, tx, u.Seq, f)
			if err != nil {
				return err
			}
			f.Name = name
			err = errors.Join(removeFiles(ctx, tx, u.Seq, "name", f.Name), tx.Exec(ctx, "INSERT INTO upload_files VALUES (?, ?, ?, ?, ?)", u.Seq, f.ID, f.Name, f.Size, f.Complete))
			for _, chunk := range f.Chunks {
				err = cmp.Or(err, addChunk(ctx, tx, u.Seq, f.ID, chunk))
			}
			if err != nil {
				return err
			}
		}
		fits, err := sqldb.One[bool](ctx, tx, "SELECT COUNT(*) <= ? AND COALESCE(SUM(size), 0) <= CAST(? AS BIGINT) FROM upload_files WHERE upload = ?", maxFiles, int64(maxUploadSize), u.Seq)
		if err == nil && !fits {
			return refusal.TooLarge.Errorf("an upload takes at most %d files and %d GiB; leave some out", maxFiles, maxUploadSize>>30)
		}
		return err
	})
}

// AddChunk stores a part of a file that is not complete, in place of any that has its number.
func (s *Store) AddChunk(ctx context.Context, u *UploadSession, file string, c Chunk) error {
	return s.change(ctx, u, func(tx *sqldb.Conn) error {
		if open, err := sqldb.One[int](ctx, tx, "SELECT COUNT(*) FROM upload_files WHERE upload = ? AND id = ? AND NOT complete", u.Seq, file); err != nil || open == 0 {
			return cmp.Or(err, missing("unfinished file"))
		}
		return addChunk(ctx, tx, u.Seq, file, c)
	})
}

// CompleteFile marks one that has all its parts.
func (s *Store) CompleteFile(ctx context.Context, u *UploadSession, file string) error {
	return s.change(ctx, u, func(tx *sqldb.Conn) error {
		return tx.Exec(ctx, "UPDATE upload_files SET complete = TRUE WHERE upload = ? AND id = ?", u.Seq, file)
	})
}

// RemoveFile leaves its blobs to go with the upload.
func (s *Store) RemoveFile(ctx context.Context, u *UploadSession, file string) error {
	return s.change(ctx, u, func(tx *sqldb.Conn) error { return removeFiles(ctx, tx, u.Seq, "id", file) })
}

// SharedFootprints is where those of one commit are.
type SharedFootprints struct{ Commit, Blob string }

// Footprints lists a project's, newest first.
func (s *Store) Footprints(ctx context.Context, project int64) ([]SharedFootprints, error) {
	return sqldb.List(ctx, s.conn(), func(f *SharedFootprints) []any { return []any{&f.Commit, &f.Blob} },
		"SELECT commit_sha, blob_key FROM shared_footprints WHERE project = ? ORDER BY saved_at DESC, commit_sha", project)
}

// SetFootprints stores where a commit's are, or with no Blob removes them. It returns the blob that is no longer needed, or "".
func (s *Store) SetFootprints(ctx context.Context, project int64, f SharedFootprints) (replaced string, err error) {
	err = s.db.Write(ctx, project, func(tx *sqldb.Conn) error {
		if replaced, err = sqldb.One[string](ctx, tx, "DELETE FROM shared_footprints WHERE project = ? AND commit_sha = ? RETURNING blob_key", project, f.Commit); err != nil || f.Blob == "" {
			return err
		}
		return tx.Exec(ctx, "INSERT INTO shared_footprints VALUES (?, ?, ?, ?)", project, f.Commit, f.Blob, s.now())
	})
	return replaced, err
}
