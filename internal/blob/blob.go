// Package blob stores the hub's files, in a folder or in an S3 bucket.
//
// Keys are the hub's own, never a client's text. A value is written once, and is
// durable when Put returns.
package blob

import (
	"context"
	"errors"
	"io"
	"strings"
)

// A Store holds values by keys, whose parts "/" divides.
type Store interface {
	Put(ctx context.Context, key string, data []byte) error
	// Get returns size bytes from an offset, or with a negative size all of the value.
	Get(ctx context.Context, key string, offset, size int64) (io.ReadCloser, error)
	// List returns the keys under a prefix that is empty or ends in "/".
	List(ctx context.Context, prefix string) ([]string, error)
	// Delete takes a key that is absent too.
	Delete(ctx context.Context, key string) error
}

// ErrAbsent reports that a key has no value.
var ErrAbsent = errors.New("no such file")

// Open returns the store at an s3:// URL, or in a folder.
func Open(place string, getenv func(string) string) (Store, error) {
	if strings.HasPrefix(place, "s3://") {
		return openBucket(place, getenv)
	}
	if strings.Contains(place, "://") {
		return nil, errors.New("--blobs takes a folder or s3://BUCKET/PREFIX")
	}
	return folder(place), nil
}

// ReadAll returns a whole value.
func ReadAll(ctx context.Context, store Store, key string) ([]byte, error) {
	r, err := store.Get(ctx, key, 0, -1)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// DeleteUnder deletes all values under a prefix.
func DeleteUnder(ctx context.Context, store Store, prefix string) error {
	keys, err := store.List(ctx, prefix)
	for _, key := range keys {
		err = errors.Join(err, store.Delete(ctx, key))
	}
	return err
}
