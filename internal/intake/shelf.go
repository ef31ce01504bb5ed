package intake

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/refusal"
	"winnow/internal/runfiles"
	"winnow/internal/team"
)

// This file serves the files of uploads.

// LinkTime is how long a link to a file lasts.
const LinkTime = 30 * time.Minute

type shelf struct {
	*Intake
	project *team.Project
}

func (s *shelf) Policy() string {
	return fmt.Sprintf("The hub keeps the files that `winnow upload` sent, as long as their run. A link lasts %.0f minutes.", LinkTime.Minutes())
}

func (s *shelf) List(ctx context.Context, runID string, now time.Time) (list []runfiles.File, err error) {
	u, err := s.Team.Upload(ctx, s.project.Number, runID)
	if err != nil {
		return nil, err
	}
	files, err := s.Team.Files(ctx, u.Seq, "")
	expires := now.Add(LinkTime)
	// One signature covers the upload, so that a report finds the files beside it.
	folder := "/files/" + s.Sign(fmt.Sprint(u.Seq, ".", expires.Unix())) + "/"
	for i := range files {
		if f := &files[i]; f.Complete && f.Name != analytics.IngestName {
			list = append(list, runfiles.File{
				Name: f.Name, Size: f.Size, Expires: expires, URL: s.Team.Origin + (&url.URL{Path: folder + f.Name}).EscapedPath(), IsLog: path.Ext(f.Name) == ".log",
				Open: func(from int64) (io.ReadCloser, error) { return s.open(ctx, f, from), nil },
			})
		}
	}
	return list, err
}

// Sign returns a claim with the hub's signature.
func (in *Intake) Sign(claim string) string {
	mac := hmac.New(sha256.New, []byte(in.secret))
	mac.Write([]byte(claim))
	return claim + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Verify returns the claim that Sign was given, or "".
func (in *Intake) Verify(signed string) string {
	if claim := signed[:max(0, strings.LastIndexByte(signed, '.'))]; hmac.Equal([]byte(signed), []byte(in.Sign(claim))) {
		return claim
	}
	return ""
}

// OpenSigned returns the file that a link names.
func (in *Intake) OpenSigned(ctx context.Context, signed, name string) (io.ReadSeekCloser, error) {
	first, second, _ := strings.Cut(in.Verify(signed), ".")
	upload, _ := strconv.ParseInt(first, 10, 64)
	if expires, _ := strconv.ParseInt(second, 10, 64); in.Team.Now().Unix() > expires {
		return nil, refusal.Forbidden.Errorf("this link is wrong or has expired; get a new one from the run's page")
	}
	files, err := in.Team.Files(ctx, upload, name)
	if err != nil {
		return nil, err
	} else if name == "" || len(files) == 0 || !files[0].Complete {
		return nil, refusal.Missing.Errorf("the upload has no such file; the run's page lists them")
	}
	return in.open(ctx, &files[0], 0), nil
}

// A content reads a file, chunk by chunk.
type content struct {
	get   func(key string, offset, size int64) (io.ReadCloser, error)
	file  *team.File
	at    int64
	chunk io.ReadCloser
	// end is that of the open chunk, and err the store's.
	end int64
	err error
}

func (in *Intake) open(ctx context.Context, f *team.File, from int64) *content {
	return &content{file: f, at: from, get: func(key string, offset, size int64) (io.ReadCloser, error) {
		return in.Blobs.Get(ctx, key, offset, size)
	}}
}

func (c *content) Read(into []byte) (n int, err error) {
	if c.at >= c.file.Size {
		return 0, io.EOF
	}
	for i := 0; c.chunk == nil && c.err == nil; i++ {
		if chunk := c.file.Chunks[i]; c.at < c.end+chunk.Size {
			if opened, err := c.get(chunk.Blob, chunk.Start+c.at-c.end, c.end+chunk.Size-c.at); err != nil {
				c.err = err
			} else {
				c.chunk = opened
			}
		}
		c.end += c.file.Chunks[i].Size
	}
	if c.err != nil {
		return 0, c.err
	}
	n, err = c.chunk.Read(into)
	if c.at += int64(n); c.at == c.end {
		return n, c.Close()
	} else if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	c.err = err
	return n, err
}

func (c *content) Seek(offset int64, whence int) (int64, error) {
	c.at = offset + [...]int64{io.SeekStart: 0, io.SeekCurrent: c.at, io.SeekEnd: c.file.Size}[whence]
	return c.at, c.Close()
}

func (c *content) Close() (err error) {
	if c.chunk != nil {
		err = c.chunk.Close()
	}
	c.chunk, c.end = nil, 0
	return err
}
