package acceptance

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// startHTTP returns a server, and what sends it a request with pairs of headers
// and checks the code of the reply.
func (r *repo) startHTTP(argv ...string) (*client, func(want int, route, body string, headers ...string) gjson.Result) {
	r.t.Helper()
	server := r.startServer(append(argv, "--json")...)
	started, _ := server.receive()
	holds(r.t, started.Get("url").Str, "http://127.0.0.1:")
	return server, func(want int, route, body string, headers ...string) gjson.Result {
		r.t.Helper()
		method, path, _ := strings.Cut(route, " ")
		request, err := http.NewRequestWithContext(r.t.Context(), method, started.Get("url").Str+path, strings.NewReader(body))
		check(r.t, err)
		for i := 0; i < len(headers); i += 2 {
			request.Header.Set(headers[i], headers[i+1])
		}
		request.Host = request.Header.Get("Host")
		response, err := http.DefaultClient.Do(request)
		check(r.t, err)
		defer response.Body.Close()
		data, err := io.ReadAll(response.Body)
		if check(r.t, err); response.StatusCode != want || !gjson.ValidBytes(data) {
			r.t.Errorf("%s %.100s %v: got %d %s, want %d", route, body, headers, response.StatusCode, data, want)
		}
		return gjson.ParseBytes(data)
	}
}

func TestTheThreeRoutes(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	server, send := r.startHTTP("winnow", "serve", "--port", "0")
	expect(t, send(200, "GET /health", ""), "status", `"ok"`)
	expect(t, send(200, "GET /tools", ""), `tools.#(name=="impact").inputSchema.required`, `["files"]`)
	expect(t, send(200, "POST /call", `{"tool":"stats"}`), "result.status", `"no_data"`, "next_steps.0.tool", `"analyze"`)
	expect(t, send(200, "POST /call", `{"tool":"analyze","arguments":{}}`), "result.test_units_found", "2")
	expect(t, send(200, "POST /call", `{"tool":"issue","arguments":{"id":"I9"}}`), "result.status", `"error"`)
	expect(t, send(400, "POST /call", `{"tool":"impact"}`), "result.status", `"error"`)
	expect(t, send(200, "POST /call", `{"tool":"impact","args":{"files":["calc.py"]},"reason":"a next step"}`), "result.#", "2")
	for _, body := range []string{"", "{", "[]", `{"arguments":{}}`, `{"tool":3}`} {
		holds(t, send(400, "POST /call", body).Get("error").Str, "must be JSON")
	}
	holds(t, send(400, "POST /call", `{"tool":"stats"}`+strings.Repeat(" ", 1<<20)).Get("error").Str, "over 1 MiB")
	holds(t, send(404, "POST /call", `{"tool":"run"}`).Get("error").Str, "affected, ")
	holds(t, send(404, "POST /mcp", "{}").Get("error").Str, "POST /call")
	send(404, "GET /call", "")

	r.write(tree{"AGENTS.md": "```agent-tools\nwinnow: tools core\n```\n"})
	holds(t, send(404, "POST /call", `{"tool":"issues"}`).Get("error").Str, "hidden")
	expect(t, send(200, "GET /tools", ""), "tools.#", "8")

	check(t, server.process.Process.Signal(os.Interrupt))
	check(t, server.process.Wait())
}

func TestWebPagesAndStrangersAreRefused(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	_, send := r.startHTTP("winnow", "serve", "--port", "0")
	for _, host := range []string{"example.invalid", "localhost.example.invalid:8377", "127.0.0.1.example.invalid"} {
		send(403, "GET /tools", "", "Host", host)
		send(403, "GET /tools", "", "Host", host, "Origin", "http://"+host)
	}
	for _, origin := range []string{"https://example.invalid", "null", "http://localhost:3000"} {
		send(403, "POST /call", `{"tool":"analyze"}`, "Origin", origin)
	}
	send(200, "GET /health", "", "Host", "localhost:1", "Origin", "http://localhost:1")
	send(200, "GET /health", "", "Host", "[::1]:1")
	expect(t, send(200, "POST /call", `{"tool":"stats"}`), "result.status", `"no_data"`)

	for _, host := range []string{"0.0.0.0", "::", ""} {
		if out := r.run(".", "winnow", "serve", "--port", "0", "--host="+host); out.exit != 2 || !strings.Contains(out.stderr, "WINNOW_SERVE_TOKEN") {
			t.Errorf("%q: exit %d\n%s", host, out.exit, out)
		}
	}
	r.env = append(r.env, "WINNOW_SERVE_TOKEN=secret")
	_, send = r.startHTTP("winnow", "serve", "--port", "0")
	send(401, "GET /tools", "")
	send(401, "GET /tools", "", "Authorization", "Bearer secret2")
	send(200, "GET /tools", "", "Authorization", "Bearer secret")
}
