// Package httpapi serves a toolbox over HTTP, by Chisel's three routes.
//
// It listens beyond this machine only with a token, and runs a bounded number of calls at once.
package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"winnow/internal/text"
	"winnow/internal/toolbox"
)

const (
	maxBody = 1 << 20
	// maxRunning calls run at once, and up to maxOpen are running or waiting.
	maxRunning = 4
	maxOpen    = 64
	// lastCalls is how long the calls that are running get when the server stops.
	lastCalls = 5 * time.Second
)

type api struct {
	box     *toolbox.Box
	open    atomic.Int32
	running chan struct{}
}

// Serve answers requests until the context ends.
func Serve(ctx context.Context, l *Listener, box *toolbox.Box) error {
	a := &api{box: box, running: make(chan struct{}, maxRunning)}
	server := &http.Server{Handler: l.guard(a), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastCalls)
	defer cancel()
	_ = server.Shutdown(ctx)
	return server.Close()
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.Method + " " + r.URL.Path {
	case "GET /health", "HEAD /health":
		send(w, http.StatusOK, []byte(`{"status":"ok"}`))
	case "GET /tools":
		a.list(w)
	case "POST /call":
		a.call(w, r)
	default:
		refuse(w, http.StatusNotFound, "there is no route %.20s %.100s; use GET /health, GET /tools or POST /call", r.Method, r.URL.Path)
	}
}

func (a *api) list(w http.ResponseWriter) {
	type tool struct {
		Name        string             `json:"name"`
		Description string             `json:"description"`
		InputSchema *jsonschema.Schema `json:"inputSchema"`
	}
	tools := []tool{}
	for _, t := range a.box.View().Tools {
		tools = append(tools, tool{t.Name, t.Description(), t.Schema()})
	}
	send(w, http.StatusOK, toolbox.Encode(map[string][]tool{"tools": tools}))
}

func (a *api) call(w http.ResponseWriter, r *http.Request) {
	// A deadline for the whole request would end a long call too.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(30 * time.Second))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	_ = control.SetReadDeadline(time.Time{})
	var call struct {
		Tool      string          `json:"tool"`
		Arguments json.RawMessage `json:"arguments"`
		// Args is a next step's name for them.
		Args json.RawMessage `json:"args"`
	}
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		refuse(w, http.StatusBadRequest, "the body is over %d MiB; send less at a time", maxBody>>20)
		return
	}
	if err != nil || json.Unmarshal(text.Decode(body), &call) != nil || call.Tool == "" {
		refuse(w, http.StatusBadRequest, `the body must be JSON such as {"tool": "stats", "arguments": {}}`)
		return
	}
	if call.Arguments == nil {
		call.Arguments = call.Args
	}
	defer a.open.Add(-1)
	if a.open.Add(1) > maxOpen {
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusServiceUnavailable, "%d calls are waiting; try again when some have ended", maxOpen-maxRunning)
		return
	}
	select {
	case a.running <- struct{}{}:
		defer func() { <-a.running }()
	case <-r.Context().Done():
		return
	}
	switch reply := a.box.View().Call(r.Context(), call.Tool, call.Arguments, nil); {
	case reply.Refused:
		refuse(w, http.StatusNotFound, "%s", reply.Status.Message)
	case reply.Status != nil && reply.Status.Internal:
		send(w, http.StatusInternalServerError, toolbox.Encode(reply.Status))
	case reply.Status != nil && reply.Status.Argument != "":
		send(w, http.StatusBadRequest, reply.Body)
	default:
		send(w, http.StatusOK, reply.Body)
	}
}

func refuse(w http.ResponseWriter, code int, format string, args ...any) {
	send(w, code, toolbox.Encode(map[string]string{"error": fmt.Sprintf(format, args...)}))
}

func send(w http.ResponseWriter, code int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(code)
	_, _ = w.Write(append(body, '\n'))
}
