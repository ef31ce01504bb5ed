package hub

import (
	"bytes"
	"compress/gzip"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"winnow/internal/intake"
	"winnow/internal/op"
	"winnow/internal/refusal"
	"winnow/internal/text"
	"winnow/internal/toolbox"
)

// This file reads a request into a route's arguments.

// bodyName is the JSON name of the argument that takes the body.
const bodyName = "body"

// raw is a body of any bytes.
type raw []byte

const rawType = "application/octet-stream"

// fileForm is a body of files, and their tags.
type fileForm struct {
	intake.Batch
	tags tags
}

func bind(route *route, w http.ResponseWriter, r *http.Request, args any) error {
	given := r.URL.Query()
	if route.isForm {
		var form raw
		err := readBody(route, w, r, &form)
		if err != nil {
			return err
		} else if given, err = url.ParseQuery(string(form)); err != nil {
			return refusal.Invalid.Errorf("the body is not a form; send application/x-www-form-urlencoded")
		}
	}
	var body any
	for _, param := range op.Params(args) {
		value := given.Get(param.Name)
		if route.inPath(param) {
			value = r.PathValue(param.Name)
		}
		if param.Name == bodyName {
			body = param.Value
		} else if status := param.Parse(value); status != nil {
			return status
		}
	}
	if body == nil {
		return nil
	}
	return readBody(route, w, r, body)
}

func (r *route) inPath(param op.Param) bool { return strings.Contains(r.path, "{"+param.Name+"}") }

// bodyTime is how long a client may take to send one.
const bodyTime = 5 * time.Minute

func tooLarge(most int64) error {
	e := refusal.TooLarge.Errorf("the body has over %d bytes; send less at a time, or a large file in parts", most)
	e.Ceiling = most
	return e
}

func readBody(route *route, w http.ResponseWriter, r *http.Request, into any) error {
	if r.ContentLength > route.most {
		return tooLarge(route.most)
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTime))
	defer func() { _ = control.SetReadDeadline(time.Time{}) }()
	body, err := unpacked(r, route.most)
	if err == nil {
		err = decode(r, body, into)
	}
	// A parser may report the reader's error in its own words.
	if body != nil && body.err != nil {
		return body.err
	} else if err != nil && refusal.Of(err) == nil {
		return refusal.Invalid.Errorf("the body cannot be read: %.300v; /openapi/v1.yaml gives its form", err)
	}
	return err
}

func decode(r *http.Request, body io.Reader, into any) error {
	if form, ok := into.(*fileForm); ok {
		return form.read(r, body)
	}
	// Room is made for what a client says it has only up to a point.
	data := bytes.NewBuffer(make([]byte, 0, min(max(0, r.ContentLength), intake.PartSize)+bytes.MinRead))
	if _, err := data.ReadFrom(body); err != nil {
		return err
	}
	if bytes, ok := into.(*raw); ok {
		*bytes = data.Bytes()
		return nil
	}
	return json.Unmarshal(text.Decode(data.Bytes()), into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// A bounded is a body that ends in an error once it is too large.
type bounded struct {
	io.Reader
	read, most int64
	// packed is what it is unpacked from, or nil.
	packed *bounded
	err    error
}

// Beyond freeSize, a body may not grow by more than maxRatio as it is unpacked. A run's JSON grows by about 10.
const (
	freeSize = 8 << 20
	maxRatio = 300
)

func (b *bounded) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	switch b.read += int64(n); {
	case b.read > b.most:
		b.err = tooLarge(b.most)
	case b.packed != nil && b.read > max(freeSize, maxRatio*b.packed.read):
		b.err = refusal.TooLarge.Errorf("the body grows over %d times as it is unpacked; send it without compression", maxRatio)
	default:
		return n, err
	}
	return 0, b.err
}

func unpacked(r *http.Request, most int64) (*bounded, error) {
	body := &bounded{Reader: r.Body, most: most}
	switch strings.ToLower(r.Header.Get("Content-Encoding")) {
	case "", "identity":
		return body, nil
	case "gzip":
		inner, err := gzip.NewReader(body)
		return &bounded{Reader: inner, most: most, packed: body}, err
	}
	return nil, &refusal.Error{Kind: http.StatusUnsupportedMediaType, Message: "Content-Encoding must be gzip, or absent"}
}

// maxParts bounds the files of one request.
const maxParts = 2000

func (f *fileForm) read(r *http.Request, body io.Reader) error {
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if params["boundary"] == "" {
		return refusal.Invalid.Errorf("the body must be multipart/form-data, with parts called files and tags")
	}
	for parts, count := multipart.NewReader(body, params["boundary"]), 0; ; count++ {
		part, err := parts.NextPart()
		switch isEnd := err == io.EOF; { //nolint:errorlint // A wrapped EOF is a body that was cut off.
		case isEnd && f.Len() == 0:
			return refusal.Invalid.Errorf("there is no file; send each as a part called files, with a file name")
		case isEnd:
			return nil
		case err != nil:
			return err
		case count > maxParts:
			return refusal.TooLarge.Errorf("a request takes at most %d files; send them in a session", maxParts)
		}
		// Part.FileName would drop the folders.
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		switch part.FormName() {
		case "tags":
			var text []byte
			if text, err = io.ReadAll(io.LimitReader(part, 64<<10)); len(bytes.TrimSpace(text)) > 0 && err == nil && json.Unmarshal(text, &f.tags) != nil {
				err = refusal.Invalid.Errorf("the part tags must be a JSON object, such as {\"branch\": \"main\"}")
			}
		case "files", "file":
			err = f.add(disposition["filename"], part)
		}
		if err != nil {
			return err
		}
	}
}

func (f *fileForm) add(given string, content io.Reader) error {
	name, err := intake.CleanName(given)
	if err == nil {
		_, err = f.Data.ReadFrom(content)
		f.Cut(name)
	}
	return err
}

// tags describes an upload. A client may give numbers and nulls among its texts.
type tags map[string]any

func (t tags) texts() map[string]string {
	texts := map[string]string{}
	for key, value := range t {
		if given, ok := value.(string); ok && given != "" {
			texts[key] = given
		} else if !ok && value != nil {
			texts[key] = string(toolbox.Encode(value))
		}
	}
	return texts
}
