package hubclient

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// Pack returns a run's JSON as it is queued and sent.
func Pack(run any) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = json.NewEncoder(w).Encode(run), w.Close()
	return packed.Bytes()
}

func packed(path string, payload []byte) request {
	return request{method: http.MethodPost, path: path, body: payload, header: http.Header{"Content-Type": {"application/json"}, "Content-Encoding": {"gzip"}}}
}

// A Receipt says where a hub has put a run.
type Receipt struct {
	SessionID string `json:"uploadSessionId"`
	ProjectID string `json:"projectId"`
}

// PageOf returns the address of an upload's page.
func (c *Client) PageOf(r Receipt) string {
	return c.Origin + "/projects/" + url.PathEscape(r.ProjectID) + "/uploads/" + url.PathEscape(r.SessionID)
}

// Ingest sends a run that Pack gave. To repeat that does no harm.
func (c *Client) Ingest(ctx context.Context, runID string, payload []byte) (receipt Receipt, err error) {
	r := packed("/api/v1/ingest", payload)
	r.header.Set("Idempotency-Key", runID)
	if err = c.do(ctx, r, &receipt); err == nil && receipt.SessionID == "" {
		err = &Error{Message: c.Origin + " did not acknowledge the run; check the address"}
	}
	return receipt, err
}

// Judge asks what the failures of a run that Pack gave mean. Compare is a branch, or empty.
func (c *Client) Judge(ctx context.Context, payload []byte, compare string, into any) error {
	r := packed("/api/v1/verdicts", payload)
	if compare != "" {
		r.query = url.Values{"compare": {compare}}
	}
	return c.do(ctx, r, into)
}

// Call runs one of the hub's functions.
func (c *Client) Call(ctx context.Context, name string, args, into any) error {
	return c.do(ctx, withJSON(http.MethodPost, "/api/v1/functions/"+name, args), into)
}

// ShareFootprints stores those of a commit.
func (c *Client) ShareFootprints(ctx context.Context, commit string, data []byte) error {
	return c.do(ctx, request{
		method: http.MethodPut, path: "/api/v1/footprints/" + url.PathEscape(commit), body: data, header: http.Header{"Content-Type": {"application/octet-stream"}},
	}, nil)
}

// Footprints returns those of the first of some commits that has any, or nil.
func (c *Client) Footprints(ctx context.Context, commits []string) (data []byte, err error) {
	err = c.do(ctx, request{method: http.MethodGet, path: "/api/v1/footprints", query: url.Values{"commits": {strings.Join(commits, ",")}}}, &data)
	if StatusOf(err) == http.StatusNotFound {
		return nil, nil
	}
	return data, err
}

// ProjectName checks the key, and returns the name of its project.
func (c *Client) ProjectName(ctx context.Context) (string, error) {
	var answer struct{ Project struct{ Name string } }
	err := c.do(ctx, request{method: http.MethodGet, path: "/api/v1/project"}, &answer)
	return answer.Project.Name, err
}
