package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A jsonReader is at one value of a JSON report.
type jsonReader struct {
	*builder
	dec   *jsontext.Decoder
	src   io.Reader
	size  int64 // bytes taken from src
	lines int   // line ends among them
}

func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// detectJSON finds the format from the first key that is a mark.
func detectJSON(all []format, head []byte, isWhole bool) (*format, *Error) {
	dec := jsontext.NewDecoder(bytes.NewReader(head), lenient())
	var keys []string // for each open object, its latest key
	for {
		kind, length := dec.StackIndex(dec.StackDepth())
		token, err := dec.ReadToken()
		switch {
		case err != nil && isWhole:
			line := 1 + bytes.Count(head[:dec.InputOffset()], []byte("\n"))
			return nil, unknown(line, "JSON is cut off or invalid before it shows a format")
		case err != nil || dec.StackDepth() == 0:
			return nil, unknown(1, "this JSON is not a known report")
		case token.Kind() == '{':
			keys = append(keys, "")
		case token.Kind() == '}':
			keys = keys[:len(keys)-1]
		case kind == '{' && length%2 == 0 && len(keys) <= 3:
			keys[len(keys)-1] = strings.ReplaceAll(Cap(token.String(), 64), "/", "_")
			mark := strings.Join(keys, "/")
			for i := range all {
				if all[i].json != nil && all[i].hasMark(mark) {
					return &all[i], nil
				}
			}
		}
	}
}

// readJSON calls read at each object at the top, since shards may be concatenated.
// Other text after the report, such as a coverage table, is ignored.
func (b *builder) readJSON(r io.Reader, read func(*jsonReader)) {
	j := &jsonReader{builder: b, src: r}
	j.dec = jsontext.NewDecoder(j, lenient())
	b.line = func() int { return 1 + j.lines - bytes.Count(j.dec.UnreadBuffer(), []byte("\n")) }
	for read(j); b.err == nil && j.dec.PeekKind() == '{'; {
		read(j)
	}
}

// Read feeds the decoder, which holds one token at a time, and limits that token.
func (j *jsonReader) Read(p []byte) (int, error) {
	if j.size-j.dec.InputOffset() > maxToken {
		return 0, overLimit(j.lines+1, fmt.Sprintf("a JSON value is longer than the limit of %d MiB", maxToken>>20))
	}
	n, err := j.src.Read(p)
	j.size += int64(n)
	j.lines += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

// check records an error of the decoder, and reports whether reading may go on.
func (j *jsonReader) check(err error) bool {
	if err == nil || j.err != nil {
		return j.err == nil
	}
	if limit, ok := errors.AsType[*Error](err); ok {
		j.fail(limit)
	} else if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		j.fail(cutOff(j.lines+1, "file ends inside "+j.place()))
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		j.fail(malformed(j.line(), fmt.Sprintf("invalid JSON in %s: %v", j.place(), syntax.Err)))
	} else {
		j.fail(malformed(j.line(), fmt.Sprintf("%s is not what a %s report has there", j.place(), j.format)))
	}
	j.err.Offset = j.dec.InputOffset()
	return false
}

func (j *jsonReader) place() string {
	if pointer := j.dec.StackPointer(); pointer != "" {
		return fmt.Sprintf("%.100q", pointer)
	}
	return "the top object"
}

// decode reads the current value into v. Keys that v lacks are passed over.
func (j *jsonReader) decode(v any) bool { return j.check(json.UnmarshalDecode(j.dec, v)) }

// enter moves into an object or array, and reports false for null.
func (j *jsonReader) enter(kind jsontext.Kind) bool {
	token, err := j.dec.ReadToken()
	if err == nil && token.Kind() != kind && token.Kind() != 'n' {
		err = errors.ErrUnsupported
	}
	return j.check(err) && token.Kind() == kind
}

// members yields the keys of an object. A value that the loop's body leaves unread is passed over.
func (j *jsonReader) members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for ok := j.enter('{'); ok && j.err == nil; {
			token, err := j.dec.ReadToken()
			if !j.check(err) || token.Kind() == '}' {
				return
			}
			before := j.dec.InputOffset()
			if ok = yield(token.String()); ok && j.err == nil && j.dec.InputOffset() == before {
				j.check(j.dec.SkipValue())
			}
		}
	}
}

// each calls read for each element of an array. Read must consume it.
func (j *jsonReader) each(read func()) {
	if !j.enter('[') {
		return
	}
	for j.err == nil && j.dec.PeekKind() != ']' {
		read()
	}
	_, err := j.dec.ReadToken()
	j.check(err)
}

// require fails if a report lacked its main key: the mark was another tool's.
func (j *jsonReader) require(found bool, key string) {
	if !found {
		j.fail(unknown(1, fmt.Sprintf("this JSON is like %s but has no %q", j.format, key)))
	}
}

// A jsonText is a string, capped as it is read. Reporters differ in their types,
// so it also takes other scalars, and the lines of an array.
type jsonText string

func (t *jsonText) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var clip Clip
	for depth := dec.StackDepth(); ; {
		if dec.PeekKind() == '{' {
			if err := dec.SkipValue(); err != nil {
				return err
			}
		} else if token, err := dec.ReadToken(); err != nil {
			return err
		} else if kind := token.Kind(); kind != '[' && kind != ']' && kind != 'n' {
			if dec.StackDepth() == depth {
				*t = jsonText(Cap(token.String(), 2*MaxDetail))
				return nil
			}
			clip.Add(token.String() + "\n")
		}
		if dec.StackDepth() == depth {
			*t = jsonText(strings.TrimSuffix(clip.String(), "\n"))
			return nil
		}
	}
}

// A jsonNumber is a number of any size, quoted or not. Anything else is zero.
type jsonNumber float64

func (n *jsonNumber) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	f, _ := strconv.ParseFloat(string(bytes.Trim(value, `"`)), 64)
	*n = jsonNumber(f)
	return err
}

func (n jsonNumber) hits() uint64 { return hitsOf(float64(n)) }

func (n jsonNumber) int() int { return small(n.hits()) }
