package git

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1" //nolint:gosec // git names objects by SHA-1
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
)

// Objects reads objects through one git process.
type Objects struct {
	ctx     context.Context
	stop    context.CancelFunc
	watcher Watcher
	// started starts the process, the first time.
	started func() error

	// mu is held for each request.
	mu       sync.Mutex
	requests io.Writer
	replies  *bufio.Reader
	// ended waits for the process and explains why a pipe failed.
	ended func(cause error) error
	// err, once set, is the answer to every request.
	err error
	// last is the latest object. That of an edited file is asked for several times in a row.
	lastID string
	last   []byte
}

// Objects returns at once. Unless a watcher can answer, it starts git in the background,
// so that it is ready by the first Read. The caller must call Close.
func (r *Repo) Objects(ctx context.Context) *Objects {
	ctx, stop := context.WithCancel(ctx)
	o := &Objects{ctx: ctx, stop: stop, watcher: r.watcher()}
	o.started = sync.OnceValue(func() error {
		if err := o.start(ctx, r); err != nil {
			return r.failure(ctx, "cat-file", err, "")
		}
		return nil
	})
	if o.watcher == nil {
		go func() { _ = o.started() }()
	}
	return o
}

func (o *Objects) start(ctx context.Context, r *Repo) error {
	var stderr bytes.Buffer
	cmd := r.command(ctx, "cat-file", "--batch")
	cmd.Stderr = &stderr
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	wait := sync.OnceFunc(func() {
		_ = requests.Close()
		_ = cmd.Wait()
	})
	context.AfterFunc(ctx, wait)
	o.requests, o.replies = requests, bufio.NewReaderSize(replies, 64<<10)
	o.ended = func(cause error) error {
		wait()
		return r.failure(ctx, "cat-file", cause, stderr.String())
	}
	return nil
}

// Read returns the content of the object with the given id, which the caller must not change.
// It is safe for concurrent use. If there is no such object, the error wraps os.ErrNotExist.
func (o *Objects) Read(id string) ([]byte, error) {
	_, data, err := o.Named(id)
	return data, err
}

// head returns the id of HEAD's commit, and of its tree.
func (o *Objects) head() (commit, tree string, err error) {
	commit, data, err := o.Named("HEAD")
	tree, _, _ = strings.Cut(strings.TrimPrefix(string(data), "tree "), "\n")
	return commit, tree, err
}

func (o *Objects) hasSize(id string, size int64) bool {
	data, err := o.Read(id)
	return err == nil && int64(len(data)) == size
}

// Named is Read for an id or for HEAD, and returns the id too.
func (o *Objects) Named(name string) (id string, data []byte, err error) {
	if name != "HEAD" && !isID(name) {
		return "", nil, fmt.Errorf("read object %q: not an object id", name)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return "", nil, o.err
	}
	if name == o.lastID {
		return name, o.last, nil
	}
	if o.watcher != nil {
		if id, data, ok := o.watcher.Object(o.ctx, name); ok {
			o.lastID, o.last = id, data
			return id, data, nil
		}
	}
	if o.err = o.started(); o.err != nil {
		return "", nil, o.err
	}
	if id, data, err = o.request(name); err != nil {
		o.err = o.ended(err)
		return "", nil, o.err
	}
	if id == "" {
		return "", nil, fmt.Errorf("read object %s: %w", name, os.ErrNotExist)
	}
	o.lastID, o.last = id, data
	return id, data, nil
}

// request returns no id for an object that is missing.
func (o *Objects) request(name string) (id string, data []byte, err error) {
	if _, err := io.WriteString(o.requests, name+"\n"); err != nil {
		return "", nil, err
	}
	header, err := o.replies.ReadString('\n')
	if err != nil {
		return "", nil, err
	}
	// "id type size", or "name missing"
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return "", nil, nil
	}
	size, err := strconv.ParseUint(fields[2], 10, 63)
	if err != nil {
		return "", nil, err
	}
	data = make([]byte, size+1) // a newline follows the content
	_, err = io.ReadFull(o.replies, data)
	return fields[0], data[:size:size], err
}

// Close ends the process without waiting for it.
func (o *Objects) Close() { o.stop() }

// BlobID returns git's id for a file's content. It uses the same hash as like,
// which is any id of the repository; an empty one means SHA-1.
func BlobID(data []byte, like string) string {
	hash := sha1.New() //nolint:gosec // git names objects by SHA-1
	if len(like) == 2*sha256.Size {
		hash = sha256.New()
	}
	hash.Write(fmt.Appendf(nil, "blob %d\x00", len(data)))
	hash.Write(data)
	return hex.EncodeToString(hash.Sum(nil))
}

// isID reports whether s is a whole object id. The id of all zeros, which
// stands for no object, is not.
func isID(s string) bool {
	return (len(s) == 2*sha1.Size || len(s) == 2*sha256.Size) &&
		strings.Trim(s, "0123456789abcdef") == "" && strings.Trim(s, "0") != ""
}
