// Package hubclient talks to a hub, and keeps the keys of sign-ins.
//
// A Client sends its key to its own origin alone, and follows no redirect.
package hubclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"winnow/internal/report"
)

// A Client is one hub, and one of its projects.
type Client struct {
	Origin string
	// Project may be empty if the key reaches only one.
	Project string
	// Key is nil for the calls that need none.
	Key func(context.Context) (string, error)
	// Timeout bounds each request. It is 30 seconds unless it is set.
	Timeout time.Duration
	// Debug, if it is set, is told of each request.
	Debug func(string)
}

// An Error is a call that failed.
type Error struct {
	// Status is HTTP's, or 0 if there was no answer.
	Status int
	// Code is OAuth's name for it.
	Code, Message string
}

func (e *Error) Error() string { return e.Message }

// StatusOf returns that of an Error, or 0.
func StatusOf(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Status
	}
	return 0
}

// IsPassing reports whether a call failed for a reason that may be gone by itself later.
func IsPassing(err error) bool {
	status := StatusOf(err)
	return errors.As(err, new(*Error)) && (status == 0 || status >= http.StatusInternalServerError || status == http.StatusTooManyRequests)
}

var transport = sync.OnceValue(func() *http.Client {
	t := http.DefaultTransport.(*http.Transport).Clone()
	// Someone's tests may be waiting.
	t.DialContext, t.TLSHandshakeTimeout = (&net.Dialer{Timeout: 3 * time.Second}).DialContext, 5*time.Second
	return &http.Client{Transport: t, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
})

// maxAnswer bounds what a server can make the client hold.
const maxAnswer = 256 << 20

// A request is a call of a route.
type request struct {
	method, path string
	query        url.Values
	header       http.Header
	body         []byte
}

func withJSON(method, path string, body any) request {
	data, _ := json.Marshal(body)
	return request{method: method, path: path, header: http.Header{"Content-Type": {"application/json"}}, body: data}
}

// do reads the answer's JSON into a value, or its bytes into a *[]byte. That may be nil.
func (c *Client) do(ctx context.Context, r request, into any) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.Timeout, 30*time.Second))
	defer cancel()
	query := url.Values{}
	if maps.Copy(query, r.query); c.Project != "" {
		query.Set("projectId", c.Project)
	}
	out, err := http.NewRequestWithContext(ctx, r.method, c.Origin+r.path, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	out.URL.RawQuery = query.Encode()
	if maps.Copy(out.Header, r.header); c.Key != nil {
		key, err := c.Key(ctx)
		if err != nil {
			return err
		}
		out.Header.Set("X-API-Key", key)
	}
	return c.send(out, into)
}

func (c *Client) send(out *http.Request, into any) error {
	origin, start := out.URL.Scheme+"://"+out.URL.Host, time.Now()
	out.Header.Set("User-Agent", "winnow")
	answer, err := transport().Do(out)
	var body []byte
	if err == nil {
		defer answer.Body.Close()
		body, err = io.ReadAll(io.LimitReader(answer.Body, maxAnswer))
	}
	if err != nil {
		if inner, ok := errors.AsType[*url.Error](err); ok {
			err = inner.Err
		}
		return &Error{Message: fmt.Sprintf("cannot reach %s: %v; check the address and the network", origin, err)}
	}
	if c.Debug != nil {
		c.Debug(fmt.Sprintf("%s %s%s: sent %d bytes, %s in %s", out.Method, origin, out.URL.Path, out.ContentLength, answer.Status, time.Since(start).Round(time.Millisecond)))
	}
	if answer.StatusCode >= http.StatusMultipleChoices {
		return failure(origin, answer, body)
	}
	if raw, ok := into.(*[]byte); ok {
		*raw = body
	} else if into != nil && json.Unmarshal(body, into) != nil {
		// A captive portal answers so, and must not count as an acknowledgement.
		return &Error{Message: origin + " did not answer as a hub does; check the address"}
	}
	return nil
}

// failure reads an error in any of the hub's three forms.
func failure(origin string, answer *http.Response, body []byte) *Error {
	e := &Error{Status: answer.StatusCode}
	if gjson.ValidBytes(body) {
		found := gjson.GetManyBytes(body, "error.message", "error_description", "statusMessage", "error")
		e.Message, e.Code = report.Cap(report.Clean(cmp.Or(found[0].Str, found[1].Str, found[2].Str)), report.MaxMessage), found[3].Str
	}
	switch {
	case e.Message != "":
	case answer.StatusCode < http.StatusBadRequest:
		e.Message = fmt.Sprintf("%s sends to %.200q, where the key does not follow; give the hub's own address", origin, answer.Header.Get("Location"))
	default:
		e.Message = fmt.Sprintf("%s answered %d %s; check that it is a hub's address, and any proxy before it", origin, e.Status, http.StatusText(e.Status))
	}
	return e
}
