package report

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"winnow/internal/text"
)

// The limits on one file. Package xmlscan has those on XML.
const (
	maxSize    = 4 << 30   // bytes, as UTF-8
	maxToken   = 64 << 20  // bytes in a line, or in a JSON string
	maxHead    = 256 << 10 // bytes within which the format must show
	maxNesting = 256       // suites within suites
	maxResults = 2_000_000
	maxEntries = 20_000_000 // lines, blocks, branches and functions of coverage
)

// Read reads one report, in the format that its content shows. Name is for errors,
// which are of type *Error. With an error there is no report.
func Read(name string, r io.Reader) (*Report, error) {
	report, err := read(r)
	if err != nil {
		return nil, named(name, err)
	}
	return report, nil
}

// MayBeOne reports whether a file among many others is worth reading as a report.
func MayBeOne(name string) bool {
	return slices.Contains([]string{".xml", ".json", ".jsonl", ".trx", ".tap", ".info", ".lcov", ".out", ".cov"}, strings.ToLower(filepath.Ext(name)))
}

// IsOther reports whether the error for a file among many means only that it is no report.
// Tools leave empty files of most kinds, but an empty XML file is a report that was never written.
func IsOther(name string, size int64, err error) bool {
	return errors.Is(err, ErrUnknown) || size == 0 && !strings.EqualFold(filepath.Ext(name), ".xml")
}

// ReadFile reads the report at a path.
func ReadFile(path string) (*Report, error) {
	report, _, err := ReadAndKeep(path, 0)
	return report, err
}

// ReadAndKeep is ReadFile that returns the file's bytes too, unless there are more
// than most. It reads them once, since the path may name a pipe.
func ReadAndKeep(path string, most int) (*Report, []byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, named(path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		return nil, nil, &Error{File: path, Message: "this is a folder; name the report files in it", Err: ErrUnknown}
	}
	var start bytes.Buffer
	if err == nil && info.Size() <= int64(most) {
		start.Grow(int(info.Size()) + bytes.MinRead)
		if _, err := start.ReadFrom(io.LimitReader(file, int64(most)+1)); err != nil {
			return nil, nil, named(path, err)
		}
	}
	kept := start.Bytes()
	if len(kept) > most {
		kept = nil
	}
	report, err := Read(path, io.MultiReader(&start, file))
	return report, kept, err
}

func named(name string, err error) *Error {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		e = &Error{Message: err.Error() + "; check the path, and that the runner wrote its report there", Err: err}
	}
	e.File = name
	return e
}

func read(r io.Reader) (*Report, error) {
	in := &input{r: decode(r)}
	var head bytes.Buffer
	if _, err := head.ReadFrom(io.LimitReader(in, maxHead)); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(head.Bytes())) == 0 {
		return nil, cutOff(0, "file is empty")
	}
	if in.endsInCR = bytes.ContainsRune(head.Bytes(), '\r') && !bytes.ContainsRune(head.Bytes(), '\n'); in.endsInCR {
		crToLF(head.Bytes())
	}
	f, start, err := detect(head.Bytes())
	if err != nil {
		if text.IsBinary(head.Bytes()) {
			return nil, unknown(0, "file is binary, or compressed")
		}
		return nil, err
	}

	b := &builder{format: f.name}
	skipped := bytes.Count(head.Next(start), []byte("\n"))
	switch whole := io.MultiReader(&head, in); {
	case f.xml != nil:
		b.readXML(whole, f.xml)
	case f.json != nil:
		b.readJSON(whole, f.json)
	default:
		b.readLines(whole, f.lines)
	}
	if in.err != nil {
		return nil, in.err
	}
	if b.err != nil {
		if b.err.Line += skipped; b.err.Offset > 0 {
			b.err.Offset += int64(start)
		}
		return nil, b.err
	}
	if b.Coverage == nil || len(b.Cases) > 0 || len(b.Problems) > 0 {
		b.Framework = cmp.Or(tidy(b.Framework), f.name)
	}
	return &b.Report, nil
}

// decode drops a byte order mark and converts UTF-16. Without a mark, UTF-16
// shows by its zero bytes, since every format starts with ASCII.
func decode(r io.Reader) io.Reader {
	in := bufio.NewReader(r)
	start, err := in.Peek(4)
	order := unicode.LittleEndian
	switch mark := text.Mark(start); {
	case err != nil && !errors.Is(err, io.EOF):
		return &input{err: err}
	case mark == text.UTF8:
		_, _ = in.Discard(len("\ufeff"))
		return in
	case mark == text.UTF16:
	case len(start) == 4 && start[0] != 0 && start[1] == 0 && start[2] != 0 && start[3] == 0:
	case len(start) == 4 && start[0] == 0 && start[1] != 0 && start[2] == 0 && start[3] != 0:
		order = unicode.BigEndian
	default:
		return in
	}
	return transform.NewReader(in, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
}

// An input limits a file's size, and remembers a failure to read, so that it is
// not taken for a fault in the report.
type input struct {
	r    io.Reader
	size int64
	err  error
	// endsInCR is set for a file whose lines end in CR alone.
	endsInCR bool
}

func crToLF(p []byte) {
	for i, c := range p {
		if c == '\r' {
			p[i] = '\n'
		}
	}
}

// Read fills p, since a scanner goes over a long line again after each short read.
func (in *input) Read(p []byte) (n int, err error) {
	for err = in.err; err == nil && n < len(p); {
		var more int
		more, err = in.r.Read(p[n:])
		n += more
	}
	if in.endsInCR {
		crToLF(p[:n])
	}
	if in.size += int64(n); in.size > maxSize {
		err = overLimit(0, fmt.Sprintf("file is larger than the limit of %d GiB", maxSize>>30))
	}
	if !errors.Is(err, io.EOF) {
		in.err = err
	}
	return n, err
}

// Merge adds another report of the same run. A test that both have counts twice:
// a repeat in another file is a shard or a platform, not a retry.
func (r *Report) Merge(other *Report) {
	r.Framework = cmp.Or(r.Framework, other.Framework)
	r.Cases = append(r.Cases, other.Cases...)
	r.Problems = append(r.Problems, other.Problems...)
	r.Whole = append(r.Whole, other.Whole...)
	r.Unnamed.Total += other.Unnamed.Total
	r.Unnamed.Passed += other.Unnamed.Passed
	r.Unnamed.Failed += other.Unnamed.Failed
	r.Unnamed.Skipped += other.Unnamed.Skipped
	r.Unnamed.Flaky += other.Unnamed.Flaky
	r.addTime(other.Started, other.Duration)
	if other.Coverage != nil {
		r.Coverage = cmp.Or(r.Coverage, &Coverage{})
		r.Coverage.merge(other.Coverage)
	}
}

// addTime takes in a part of the run: the earliest start, and the sum of durations.
func (r *Report) addTime(started time.Time, d time.Duration) {
	if !started.IsZero() && (r.Started.IsZero() || started.Before(r.Started)) {
		r.Started = started
	}
	r.Duration = min(r.Duration+d, MaxDuration)
}
