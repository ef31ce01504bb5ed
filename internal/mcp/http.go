package mcp

import (
	"context"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"winnow/internal/toolbox"
)

// ServeHTTP answers one request of streamable HTTP. It keeps no session, so that any
// copy of a hub can take the next. The caller has checked who asks, and from where.
func ServeHTTP(w http.ResponseWriter, r *http.Request, view *toolbox.View, version string) {
	inner := sdk.NewServer(&sdk.Implementation{Name: view.Name(), Version: version}, &sdk.ServerOptions{
		Instructions: view.Instructions(), Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, tool := range describe(view.Tools) {
		inner.AddTool(tool, func(ctx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return callTool(ctx, view, call), nil
		})
	}
	inner.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			result, err := next(ctx, method, request)
			// The tools depend on the key.
			if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
				list.CacheScope = "private"
			}
			return result, err
		}
	})
	options := &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true}
	sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return inner }, options).ServeHTTP(w, r)
}
