package acceptance

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// calc is a project in which each function has a test of its own.
var calc = tree{
	"calc.py":            "def add(a, b):\n    return a + b\n\ndef sub(a, b):\n    return a - b\n",
	"tests/test_calc.py": "from calc import add, sub\n\ndef test_add():\n    assert add(1, 2) == 3\n\ndef test_sub():\n    assert sub(2, 1) == 1\n",
}

// A client is the other end of a running MCP server.
type client struct {
	t       *testing.T
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	stderr  bytes.Buffer
	lastID  int
	// notices holds the notifications that came before the latest response.
	notices []gjson.Result
}

// patience ends a server that a test would otherwise wait on for ever.
const patience = 2 * time.Minute

func (r *repo) startServer(argv ...string) *client {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	c := &client{t: r.t, process: exec.CommandContext(ctx, argv[0], argv[1:]...)}
	c.process.Dir, c.process.Env, c.process.Stderr = r.dir, r.env, &c.stderr
	out, err := c.process.StdoutPipe()
	check(r.t, err)
	c.out = bufio.NewReader(out)
	c.in, err = c.process.StdinPipe()
	check(r.t, err)
	check(r.t, c.process.Start())
	r.t.Cleanup(func() {
		cancel()
		_ = c.process.Wait()
	})
	return c
}

func (c *client) send(text string) {
	c.t.Helper()
	_, err := io.WriteString(c.in, text)
	check(c.t, err)
}

func request(id any, method, params string) string {
	encoded, _ := json.Marshal(id)
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, encoded, method, params)
}

func toolCall(id any, tool, args string) string {
	return request(id, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, args))
}

// receive returns the next message, and whether Content-Length framed it.
func (c *client) receive() (message gjson.Result, counted bool) {
	c.t.Helper()
	line, err := c.out.ReadString('\n')
	check(c.t, err)
	length, counted := strings.CutPrefix(line, "Content-Length: ")
	if counted {
		size, err := strconv.Atoi(strings.TrimSuffix(length, "\r\n"))
		check(c.t, err)
		body := make([]byte, len("\r\n")+size)
		_, err = io.ReadFull(c.out, body)
		check(c.t, err)
		line = strings.TrimPrefix(string(body), "\r\n")
	}
	if !gjson.Valid(line) {
		c.t.Fatalf("not JSON: %q", line)
	}
	return gjson.Parse(line), counted
}

// ask sends a request and returns its result.
func (c *client) ask(method, params string) gjson.Result {
	c.t.Helper()
	c.lastID++
	c.send(request(c.lastID, method, params) + "\n")
	for c.notices = nil; ; {
		switch message, _ := c.receive(); {
		case message.Get("method").Exists():
			c.notices = append(c.notices, message)
		case message.Get("id").Int() != int64(c.lastID) || !message.Get("result").Exists():
			c.t.Fatalf("%s: got %s", method, message)
		default:
			return message.Get("result")
		}
	}
}

func (c *client) initialize() gjson.Result {
	c.t.Helper()
	result := c.ask("initialize", `{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	c.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n")
	return result
}

// try returns the text of a tool's reply, and whether that is an error.
func (c *client) try(tool, args string) (body gjson.Result, failed bool) {
	c.t.Helper()
	result := c.ask("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, args))
	return gjson.Parse(result.Get("content.0.text").Str), result.Get("isError").Bool()
}

// call returns the reply of a tool that must not fail.
func (c *client) call(tool, args string) gjson.Result {
	c.t.Helper()
	body, failed := c.try(tool, args)
	if failed {
		c.t.Fatalf("%s %s: %s", tool, args, body)
	}
	return body
}

// refuse checks that a call fails, with each of some words.
func (c *client) refuse(tool, args string, words ...string) {
	c.t.Helper()
	body, failed := c.try(tool, args)
	if !failed {
		c.t.Errorf("%s %.200s did not fail: %s", tool, args, body)
	}
	holds(c.t, body.Get("result.message").Str+body.Get("message").Str, words...)
}

func (c *client) tools() []string {
	c.t.Helper()
	return texts(c.ask("tools/list", "{}").Get("tools.#.name"))
}

// checkTakes checks a listed tool's arguments, given with "*" after a required one and "=" before a default.
func (c *client) checkTakes(listed gjson.Result, tool, takes string) {
	c.t.Helper()
	schema := listed.Get(`#(name=="` + tool + `").inputSchema`)
	for argument := range strings.FieldsSeq(takes) {
		name, initial, _ := strings.Cut(argument, "=")
		name, required := strings.CutSuffix(name, "*")
		property := schema.Get("properties." + name)
		if !property.Exists() || property.Get("default").String() != initial || slices.Contains(texts(schema.Get("required")), name) != required {
			c.t.Errorf("%s is not as in %s", argument, schema)
		}
	}
	if strings.Contains(takes, "*") {
		c.refuse(tool, "{}", "is required")
	}
}

// checkGives checks that a result has some paths, where "P{a,b}" stands for P.a and P.b.
func checkGives(t *testing.T, result gjson.Result, gives string) {
	t.Helper()
	for field := range strings.FieldsSeq(gives) {
		prefix, names, _ := strings.Cut(strings.TrimSuffix(field, "}"), "{")
		for name := range strings.SplitSeq(names, ",") {
			if path := strings.TrimSuffix(prefix+"."+name, "."); !result.Get(path).Exists() {
				t.Errorf("%s is not in %s", path, result)
			}
		}
	}
}

func texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

// code returns the arguments of execute_code.
func code(script string) string {
	encoded, _ := json.Marshal(script)
	return `{"code":` + string(encoded) + `}`
}

func holds(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in: %s", word, text)
		}
	}
}

// expect checks the values at some paths, given as path and then JSON.
func expect(t *testing.T, value gjson.Result, pathsAndValues ...string) {
	t.Helper()
	for i := 0; i < len(pathsAndValues); i += 2 {
		if got := value.Get(pathsAndValues[i]).Raw; got != pathsAndValues[i+1] {
			t.Errorf("%s is %s, want %s, in %.2000s", pathsAndValues[i], got, pathsAndValues[i+1], value)
		}
	}
}
