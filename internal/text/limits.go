package text

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// MaxFile is the size of the largest file of a user's that is read whole.
const MaxFile = 64 << 20

// ErrTooLarge reports a file beyond MaxFile.
var ErrTooLarge error = tooLarge{}

type tooLarge struct{}

func (tooLarge) Error() string {
	return fmt.Sprintf("it is larger than the limit of %d MiB", MaxFile>>20)
}

// ReadFile is os.ReadFile for a file that came with a clone, or that a user named. It
// refuses one beyond MaxFile, also if that is a pipe or a link to a device.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var data []byte
	if info, failure := file.Stat(); failure != nil {
		return nil, failure
	} else if info.Size() > MaxFile {
		err = ErrTooLarge
	} else {
		data, err = readAll(file, info.Size())
	}
	if err == ErrTooLarge { //nolint:errorlint // The file's own errors name it already.
		err = &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, err
}

// ReadAll is io.ReadAll, up to MaxFile.
func ReadAll(r io.Reader) ([]byte, error) { return readAll(r, 0) }

func readAll(r io.Reader, likely int64) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, likely+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(r, MaxFile)); err != nil {
		return nil, err
	}
	if data.Len() == MaxFile {
		if more, _ := io.CopyN(io.Discard, r, 1); more > 0 {
			return nil, ErrTooLarge
		}
	}
	return data.Bytes(), nil
}

// MaxDepth is the deepest nesting that is parsed, so that code may recurse over the result.
const MaxDepth = 10_000

// IsTooDeep reports whether more than MaxDepth brackets are open at once. It spares a
// parser from finding that out, and knows no syntax: those in strings count too.
func IsTooDeep(src string) bool {
	if len(src) <= MaxDepth {
		return false
	}
	depth := 0
	for i := range len(src) {
		if depth = max(0, depth+int(nesting[src[i]])); depth > MaxDepth {
			return true
		}
	}
	return false
}

var nesting = [256]int8{'(': 1, '[': 1, '{': 1, ')': -1, ']': -1, '}': -1}
