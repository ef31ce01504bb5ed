package intake

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"winnow/internal/blob"
	"winnow/internal/refusal"
	"winnow/internal/team"
)

// This file takes in the files of an upload, whole or in parts.

// The sizes of an upload's pieces.
const (
	// MaxRequest is the most that one request may bring of whole files.
	MaxRequest = 40 << 20
	PartSize   = 8 << 20
	maxFile    = 5 << 30
)

func isLine(text string, most int) bool {
	return len(text) <= most && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// CleanName returns the name under which a file is kept.
func CleanName(given string) (string, error) {
	name := strings.ReplaceAll(given, `\`, "/")
	isAbsolute := strings.HasPrefix(name, "/") || len(name) > 1 && name[1] == ':'
	if isAbsolute || slices.Contains(strings.Split(name, "/"), "..") || path.Clean(name) == "." || !isLine(name, 1024) {
		return "", refusal.Invalid.Errorf("the file name %.200q is not allowed; give a relative path without \"..\", of at most 1024 bytes", given)
	}
	return path.Clean(name), nil
}

// Open starts an upload, or returns the one that has its id. That may be empty.
func (in *Intake) Open(ctx context.Context, p *team.Project, id string, tags map[string]string, isSession bool) (*team.UploadSession, error) {
	if !isLine(id, 256) {
		return nil, refusal.Invalid.Errorf("Idempotency-Key must be one line of at most 256 bytes")
	}
	for key, value := range tags {
		if len(tags) > 50 || !isLine(key, 256) || !isLine(value, 256) {
			return nil, refusal.Invalid.Errorf("an upload takes at most 50 tags, each one line of at most 256 bytes")
		}
	}
	return in.Team.OpenUpload(ctx, &team.UploadSession{
		Project: p.Number, ID: cmp.Or(id, uuid.NewString()), IsSession: isSession, Tags: tags,
		Commit: cmp.Or(tags["commitSha"], tags["commit_sha"]), Branch: tags["branch"],
	})
}

// A Batch is the files of one request.
type Batch struct {
	// Data holds their contents, one after the other.
	Data  bytes.Buffer
	files []team.File
	end   int64
}

// Cut names what has been written to Data since the last call.
func (b *Batch) Cut(name string) {
	size := int64(b.Data.Len()) - b.end
	// Two folders may each have given a junit.xml, and neither must hide the other.
	for taken, n := name, 2; slices.ContainsFunc(b.files, func(f team.File) bool { return f.Name == name }); n++ {
		name = team.Numbered(taken, n)
	}
	chunk := team.Chunk{Number: 1, Start: b.end, Size: size, ETag: tagOf(b.Data.Bytes()[b.end:])}
	b.files = append(b.files, team.File{ID: team.NewID(), Name: name, Size: size, Complete: true, Chunks: []team.Chunk{chunk}})
	b.end += size
}

func tagOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// Len counts the files.
func (b *Batch) Len() int { return len(b.files) }

// Add stores whole files.
func (in *Intake) Add(ctx context.Context, u *team.UploadSession, b *Batch) error {
	if err := u.CheckPending(); err != nil {
		return err
	}
	key := uploadPrefix(u) + team.NewID()
	for i := range b.files {
		b.files[i].Chunks[0].Blob = key
	}
	if err := in.Blobs.Put(ctx, key, b.Data.Bytes()); err != nil {
		return err
	}
	return in.Team.AddFiles(ctx, u, b.files)
}

// NewFile checks one that is to come in parts.
func NewFile(name string, size int64) (*team.File, error) {
	name, err := CleanName(name)
	switch {
	case err != nil:
		return nil, err
	case size < 1:
		return nil, refusal.Invalid.Errorf("fileSize must be at least 1")
	case size > maxFile:
		return nil, refusal.TooLarge.Errorf("a file may have at most %d GiB; leave it out", maxFile>>30)
	}
	return &team.File{ID: team.NewID(), Name: name, Size: size}, nil
}

// Parts counts those of a file.
func Parts(f *team.File) int { return int((f.Size + PartSize - 1) / PartSize) }

func (in *Intake) file(ctx context.Context, u *team.UploadSession, id string) (*team.File, error) {
	files, err := in.Team.Files(ctx, u.Seq, "")
	if at := slices.IndexFunc(files, func(f team.File) bool { return f.ID == id }); at >= 0 {
		return &files[at], nil
	}
	return nil, cmp.Or[error](err, refusal.Missing.Errorf("the upload has no such file; check uploadId"))
}

// AddPart stores one, and returns its tag.
func (in *Intake) AddPart(ctx context.Context, u *team.UploadSession, file string, number int, data []byte) (string, error) {
	f, err := in.file(ctx, u, file)
	if err = cmp.Or(err, u.CheckPending()); err != nil {
		return "", err
	}
	if number < 1 || number > Parts(f) {
		return "", refusal.Invalid.Errorf("partNumber must be from 1 to %d", Parts(f))
	}
	chunk := team.Chunk{Number: number, Blob: uploadPrefix(u) + team.NewID(), Size: min(PartSize, f.Size-int64(number-1)*PartSize), ETag: tagOf(data)}
	if int64(len(data)) != chunk.Size {
		return "", refusal.Invalid.Errorf("part %d must have %d bytes; got %d", number, chunk.Size, len(data))
	}
	if err := in.Blobs.Put(ctx, chunk.Blob, data); err != nil {
		return "", err
	}
	return chunk.ETag, in.Team.AddChunk(ctx, u, f.ID, chunk)
}

// A Part is a client's record of one.
type Part struct {
	Number int    `json:"partNumber"`
	ETag   string `json:"etag"`
}

// Complete ends a file that has come in parts. A second call changes nothing.
func (in *Intake) Complete(ctx context.Context, u *team.UploadSession, file string, parts []Part) error {
	f, err := in.file(ctx, u, file)
	if err != nil || f.Complete {
		return err
	}
	for i := range Parts(f) {
		if i >= len(f.Chunks) || f.Chunks[i].Number != i+1 || !slices.Contains(parts, Part{i + 1, f.Chunks[i].ETag}) {
			return refusal.Invalid.Errorf("part %d of %d is missing, or has another etag; send it again", i+1, Parts(f))
		}
	}
	return in.Team.CompleteFile(ctx, u, f.ID)
}

// Abort drops a file that was coming in parts, and its upload if that had no other purpose.
func (in *Intake) Abort(ctx context.Context, u *team.UploadSession, file string) error {
	f, err := in.file(ctx, u, file)
	if err == nil && f.Complete {
		err = refusal.Conflict.Errorf("this file is complete, so there is nothing to abort")
	}
	if err == nil {
		err = in.Team.RemoveFile(ctx, u, f.ID)
	}
	if err != nil || u.IsSession {
		return err
	}
	return in.remove(ctx, u)
}

// remove deletes the blobs first, so that none is ever left with nothing to find it by.
func (in *Intake) remove(ctx context.Context, u *team.UploadSession) error {
	if err := blob.DeleteUnder(ctx, in.Blobs, uploadPrefix(u)); err != nil {
		return err
	}
	return in.Team.RemoveUpload(ctx, u)
}
