// Package mcp serves a toolbox by the Model Context Protocol, over a pair of streams.
//
// No input ends the server but the end of input, and every request that was read
// by then is answered first.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"winnow/internal/op"
	"winnow/internal/toolbox"
)

const (
	methodCall        = "tools/call"
	methodRead        = "resources/read"
	methodListen      = "subscriptions/listen"
	methodCancelled   = "notifications/cancelled"
	methodListChanged = "notifications/tools/list_changed"

	// statelessVersion is the first revision that has no initialize.
	statelessVersion = "2026-07-28"
	// progressPause is the least time between two reports of progress.
	progressPause = 200 * time.Millisecond
)

type server struct {
	conn *conn
	info *sdk.Implementation
	// view is as of the latest request.
	view atomic.Pointer[toolbox.View]
	// informed is set once the client may hold a list of tools.
	informed bool
}

// Serve answers requests until the input or the context ends.
func Serve(ctx context.Context, box *toolbox.Box, version string, in io.Reader, out io.Writer) error {
	s := &server{info: &sdk.Implementation{Name: box.Name(), Version: version}}
	s.conn = &conn{in: in, out: out, queue: newQueue(), turnOf: s.turnOf, before: s.refresh}
	s.view.Store(box.View())
	inner := sdk.NewServer(s.info, &sdk.ServerOptions{Capabilities: capabilities(box)})
	addResources(inner, box)
	inner.AddReceivingMiddleware(s.handle)
	// Chisel answers a client that skips initialize, which the SDK would refuse.
	state := &sdk.ServerSessionState{InitializeParams: &sdk.InitializeParams{ProtocolVersion: "2024-11-05"}}
	session, err := inner.Connect(ctx, s.conn, &sdk.ServerSessionOptions{State: state})
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, s.conn.queue.close)()
	return session.Wait()
}

func capabilities(box *toolbox.Box) *sdk.ServerCapabilities {
	offered := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}}
	if len(box.Resources()) > 0 {
		offered.Resources = &sdk.ResourceCapabilities{}
	}
	return offered
}

func addResources(inner *sdk.Server, box *toolbox.Box) {
	const kind = "text/plain"
	for _, resource := range box.Resources() {
		described := &sdk.Resource{URI: resource.URI, Name: path.Base(resource.URI), Description: resource.Description, MIMEType: kind}
		inner.AddResource(described, func(ctx context.Context, _ *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			text, err := box.Read(ctx, resource)
			return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: resource.URI, MIMEType: kind, Text: text}}}, err
		})
	}
}

func (s *server) turnOf(request *jsonrpc.Request) turn {
	switch request.Method {
	case methodListen:
		return listener
	case methodRead:
		return reader
	}
	switch effect, known := s.view.Load().Effect(gjson.GetBytes(request.Params, "name").Str); {
	case request.Method != methodCall || !known:
		return atOnce
	case effect == op.Reads:
		return reader
	case effect == op.Scripted:
		return script
	}
	return writer
}

// refresh looks at AGENTS.md before a request. It writes the notification itself,
// since the SDK's waits for a timer and would follow the response.
func (s *server) refresh(request *jsonrpc.Request) {
	view := s.view.Load().View()
	changed := !slices.Equal(s.view.Swap(view).Tools, view.Tools) && s.informed
	s.informed = true
	if !changed {
		return
	}
	notify := func(params []byte) {
		_ = s.conn.Write(context.Background(), &jsonrpc.Request{Method: methodListChanged, Params: params})
	}
	if gjson.GetBytes(request.Params, "_meta."+gjson.Escape(sdk.MetaKeyProtocolVersion)).Str < statelessVersion {
		notify(nil)
	}
	for _, listener := range s.conn.queue.listeners() {
		if gjson.GetBytes(listener.Params, "notifications.toolsListChanged").Bool() {
			notify(toolbox.Encode(sdk.ToolListChangedParams{Meta: sdk.Meta{sdk.MetaKeySubscriptionID: listener.ID.Raw()}}))
		}
	}
}

// handle answers what depends on the visible tools. They are not registered with
// the SDK, which could neither follow AGENTS.md request by request, nor say why a
// tool is missing.
func (s *server) handle(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		view := s.view.Load()
		if call, ok := request.(*sdk.CallToolRequest); ok {
			return callTool(ctx, view, call), nil
		}
		if params, ok := request.GetParams().(*sdk.InitializeParams); ok && params != nil {
			return &sdk.InitializeResult{
				ProtocolVersion: negotiate(params.ProtocolVersion), Capabilities: capabilities(view.Box), ServerInfo: s.info, Instructions: view.Instructions(),
			}, nil
		}
		result, err := next(ctx, method, request)
		if err != nil {
			return nil, err
		}
		switch result := result.(type) {
		case *sdk.DiscoverResult:
			result.Instructions, result.CacheScope = view.Instructions(), "private"
		case *sdk.ListToolsResult:
			result.Tools, result.CacheScope = describe(view.Tools), "private"
		case *sdk.ReadResourceResult:
			result.CacheScope = "private"
		}
		return result, nil
	}
}

func callTool(ctx context.Context, view *toolbox.View, call *sdk.CallToolRequest) *sdk.CallToolResult {
	reply, result := view.Call(ctx, call.Params.Name, call.Params.Arguments, progress(ctx, call)), &sdk.CallToolResult{}
	if call.ProtocolVersion() >= statelessVersion {
		// That revision demands this field, which the SDK lets only its decoder set.
		_ = json.Unmarshal([]byte(`{"resultType":"complete"}`), result)
	}
	result.Content, result.StructuredContent = []sdk.Content{&sdk.TextContent{Text: cmp.Or(reply.Text, string(reply.Body))}}, json.RawMessage(reply.Body)
	result.IsError = reply.Failed
	return result
}

// negotiate returns the client's revision if that can follow initialize, and else the newest that can.
func negotiate(wanted string) string {
	known := slices.DeleteFunc(sdk.SupportedProtocolVersions(), func(version string) bool { return version >= statelessVersion })
	if slices.Contains(known, wanted) {
		return wanted
	}
	return slices.Max(known)
}

func describe(tools []*toolbox.Tool) []*sdk.Tool {
	described := make([]*sdk.Tool, len(tools))
	for i, tool := range tools {
		hints := &sdk.ToolAnnotations{ReadOnlyHint: tool.Effect == op.Reads, IdempotentHint: tool.Effect <= op.Settles, OpenWorldHint: new(false)}
		if !hints.ReadOnlyHint {
			hints.DestructiveHint = new(false)
		}
		described[i] = &sdk.Tool{Name: tool.Name, Description: tool.Description(), InputSchema: tool.Schema(), Annotations: hints}
	}
	return described
}

// progress returns what reports a call's progress, or nil if the client wants none.
func progress(ctx context.Context, call *sdk.CallToolRequest) func(done, total int) {
	token := call.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	var sent int
	var next time.Time
	return func(done, total int) {
		// The figure must rise, though a call may count twice.
		if done > sent && (done == total || time.Now().After(next)) {
			sent, next = done, time.Now().Add(progressPause)
			_ = call.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
				ProgressToken: token, Progress: float64(done), Total: float64(total), Message: "indexing files",
			})
		}
	}
}
