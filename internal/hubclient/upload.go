package hubclient

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"
)

// A File is one to upload. It has a Path, or else Data.
type File struct {
	Name, Path string
	Size       int64
	Data       []byte
}

func (f *File) open() (io.ReadCloser, error) {
	if f.Path == "" {
		return io.NopCloser(bytes.NewReader(f.Data)), nil
	}
	return os.Open(f.Path)
}

// An Upload is some files on their way. Every request of it can be repeated without harm.
type Upload struct {
	*Client
	// ID becomes that of the session, and of its run.
	ID   string
	Tags map[string]string
	// Started is set once the hub may have a session.
	Started bool
}

// Done is the hub's answer to the end of an upload.
type Done struct {
	Session struct {
		ID        string `json:"id"`
		ProjectID string `json:"projectId"`
		Status    string `json:"processingStatus"`
		Message   string `json:"message"`
	} `json:"uploadSession"`
	Run *struct {
		ID string `json:"id"`
	} `json:"testRun"`
}

// The bounds on one request, well within the hub's.
const (
	batchSize  = 16 << 20
	batchFiles = 500
)

// retries is how often a request is repeated if the server or the network fails.
const retries = 3

func (u *Upload) try(ctx context.Context, r request, into any) (err error) {
	r.header.Set("Idempotency-Key", u.ID)
	for try := 0; ; try++ {
		if err = u.do(ctx, r, into); try == retries || !IsPassing(err) || ctx.Err() != nil {
			return err
		}
		time.Sleep(250 * time.Millisecond << try)
	}
}

// Send uploads files: in one request if they fit, and else in a session.
func (u *Upload) Send(ctx context.Context, files []File) (done Done, err error) {
	var batches [][]File
	var large []File
	room := int64(-1)
	for _, file := range files {
		switch last := len(batches) - 1; {
		case file.Size > batchSize:
			large = append(large, file)
		case file.Size > room || len(batches[last]) == batchFiles:
			batches, room = append(batches, []File{file}), batchSize-file.Size
		default:
			batches[last], room = append(batches[last], file), room-file.Size
		}
	}
	if len(batches) == 1 && large == nil {
		err = u.sendBatch(ctx, batches[0], "", &done)
		return done, err
	}
	var session Receipt
	if err = u.try(ctx, withJSON(http.MethodPost, "/api/upload/session", map[string]any{"tags": u.Tags}), &session); err != nil {
		return done, err
	}
	u.ID, u.Started = session.SessionID, true
	for i := 0; err == nil && i < len(batches); i++ {
		err = u.sendBatch(ctx, batches[i], u.ID, nil)
	}
	for i := 0; err == nil && i < len(large); i++ {
		err = u.sendInParts(ctx, &large[i])
	}
	if err == nil {
		err = u.try(ctx, request{method: http.MethodPost, path: "/api/upload/session/" + url.PathEscape(u.ID) + "/finalize", header: http.Header{}}, &done)
	}
	return done, err
}

func (u *Upload) sendBatch(ctx context.Context, files []File, session string, into any) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := range files {
		content, err := files[i].open()
		if err != nil {
			return err
		}
		part, _ := form.CreateFormFile("files", files[i].Name)
		if _, err = io.Copy(part, content); content.Close() != nil || err != nil {
			return fmt.Errorf("read %s: %w", files[i].Path, err)
		}
	}
	tags, _ := json.Marshal(u.Tags)
	_, _ = form.WriteField("tags", string(tags)), form.Close()
	r := request{method: http.MethodPost, path: "/api/upload", body: body.Bytes(), header: http.Header{"Content-Type": {form.FormDataContentType()}}}
	if session != "" {
		r.header.Set("X-Gaffer-Upload-Session", session)
	}
	return u.try(ctx, r, into)
}

func (u *Upload) sendInParts(ctx context.Context, file *File) error {
	content, err := file.open()
	if err != nil {
		return err
	}
	defer content.Close()
	var created struct {
		ID       string `json:"uploadId"`
		PartSize int64  `json:"partSize"`
		Parts    int    `json:"numParts"`
	}
	if err := u.try(ctx, withJSON(http.MethodPost, "/api/upload/mpu/create", map[string]any{"fileName": file.Name, "fileSize": file.Size, "uploadSessionId": u.ID}), &created); err != nil {
		return err
	}
	var parts []json.RawMessage
	for number := 1; number <= created.Parts; number++ {
		data, err := io.ReadAll(io.LimitReader(content, min(created.PartSize, file.Size-int64(number-1)*created.PartSize)))
		var part json.RawMessage
		if err == nil {
			err = u.try(ctx, request{
				method: http.MethodPut, path: "/api/upload/mpu/part", body: data, header: http.Header{"Content-Type": {"application/octet-stream"}},
				query: url.Values{"uploadSessionId": {u.ID}, "uploadId": {created.ID}, "partNumber": {strconv.Itoa(number)}},
			}, &part)
		}
		if parts = append(parts, part); err != nil {
			return err
		}
	}
	return u.try(ctx, withJSON(http.MethodPost, "/api/upload/mpu/complete", map[string]any{"uploadSessionId": u.ID, "uploadId": created.ID, "parts": parts}), nil)
}
