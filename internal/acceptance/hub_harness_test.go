package acceptance

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"winnow/internal/testtools"
)

// A hubProcess is a running `winnow hub`.
type hubProcess struct {
	// url is where this copy listens, and setUp the link that it printed.
	url, setUp string
	dir, log   string
	env, args  []string
	command    *exec.Cmd
	spec       gjson.Result
	// root is the first admin's key, once setUpHub has made one.
	root string
}

func startHub(t testing.TB, env []string, args ...string) *hubProcess {
	t.Helper()
	h := &hubProcess{dir: t.TempDir(), env: append(environment(), env...), args: args}
	h.start(t)
	return h
}

func (h *hubProcess) winnow(args ...string) *exec.Cmd {
	command := exec.Command("winnow", slices.Concat([]string{"hub", "--json"}, args)...)
	command.Dir, command.Env = h.dir, h.env
	return command
}

func (h *hubProcess) start(t testing.TB) {
	t.Helper()
	h.log = filepath.Join(h.dir, "log")
	log := testtools.Must(os.OpenFile(h.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o666))
	defer log.Close()
	command := h.winnow(append([]string{"--listen=127.0.0.1:0"}, h.args...)...)
	h.command, command.Stderr = command, log
	out := testtools.Must(command.StdoutPipe())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	line, _ := bufio.NewReader(out).ReadString('\n')
	if gjson.Get(line, "status").Str != "serving" {
		t.Fatalf("the hub did not start: %s%s", line, h.logged())
	}
	h.url, h.setUp = "http://"+gjson.Get(line, "listen").Str, gjson.Get(line, "setup_url").Str
	h.spec = (&caller{t: t, hub: h}).do("GET", "/openapi/v1.json", nil).Result
}

func (h *hubProcess) logged() string { return string(testtools.Must(os.ReadFile(h.log))) }

const password = "correct horse"

// setUpHub follows the first link, as the operator would.
func (h *hubProcess) setUpHub(t testing.TB) *browser {
	t.Helper()
	b := h.browser(t)
	b.post(200, h.setUp, "organization", "Operators", "name", "Root", "email", "root@example.invalid", "password", password)
	h.root = b.newKey("/account", "admin")
	return b
}

// A browser has cookies, follows redirects, and runs no script.
type browser struct {
	t      testing.TB
	hub    *hubProcess
	client *http.Client
	// header goes with every request.
	header http.Header
}

func (h *hubProcess) browser(t testing.TB) *browser {
	return &browser{t, h, &http.Client{Jar: testtools.Must(cookiejar.New(nil))}, http.Header{}}
}

// send returns the last page, and its path.
func (b *browser) send(status int, method, address string, form url.Values) (text, path string) {
	b.t.Helper()
	request := testtools.Must(http.NewRequest(method, b.hub.url+testtools.Must(url.Parse(address)).RequestURI(), strings.NewReader(form.Encode())))
	request.Header = b.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	answer, err := b.client.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer answer.Body.Close()
	if text = string(testtools.Must(io.ReadAll(answer.Body))); answer.StatusCode != status {
		b.t.Fatalf("%s %s: %s, want %d\n%s", method, address, answer.Status, status, text)
	}
	return text, answer.Request.URL.Path
}

func (b *browser) get(status int, address string) string {
	b.t.Helper()
	text, _ := b.send(status, "GET", address, nil)
	return text
}

func formOf(namesAndValues ...string) url.Values {
	form := url.Values{}
	for pair := range slices.Chunk(namesAndValues, 2) {
		form.Set(pair[0], pair[1])
	}
	return form
}

func (b *browser) post(status int, address string, namesAndValues ...string) string {
	b.t.Helper()
	text, _ := b.send(status, "POST", address, formOf(namesAndValues...))
	return text
}

// shownOnce returns the key or the link at the top of a page.
func shownOnce(page string) string {
	return html.UnescapeString(regexp.MustCompile(`<pre[^>]*>([^<]*)`).FindStringSubmatch(page)[1])
}

func (b *browser) newKey(address, scope string) string {
	b.t.Helper()
	return shownOnce(b.post(200, address, "action", "key", "name", "tests", "scope", scope))
}

// A caller uses the API. It holds every answer against the OpenAPI document.
type caller struct {
	t   testing.TB
	hub *hubProcess
	key string
}

type reply struct {
	gjson.Result
	status int
	header http.Header
}

// A typed is a body that is not JSON.
type typed struct {
	kind string
	data []byte
}

func asForm(namesAndValues ...string) typed {
	return typed{"application/x-www-form-urlencoded", []byte(formOf(namesAndValues...).Encode())}
}

// asFiles has the tags last, as Gaffer's clients do.
func asFiles(tags string, namesAndContents ...string) typed {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for pair := range slices.Chunk(namesAndContents, 2) {
		_, _ = io.WriteString(testtools.Must(form.CreateFormFile("files", pair[0])), pair[1])
	}
	_, _ = form.WriteField("tags", tags), form.Close()
	return typed{form.FormDataContentType(), body.Bytes()}
}

// try takes a body that is typed, JSON in a string, or any other value.
func (c *caller) try(method, path string, body any, headers ...string) (reply, error) {
	given, ok := body.(typed)
	if text, isText := body.(string); isText {
		given = typed{"application/json", []byte(text)}
	} else if !ok && body != nil {
		given = typed{"application/json", testtools.Must(json.Marshal(body))}
	}
	request := testtools.Must(http.NewRequest(method, c.hub.url+path, bytes.NewReader(given.data)))
	for pair := range slices.Chunk(append([]string{"Content-Type", given.kind, "X-API-Key", c.key}, headers...), 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer answer.Body.Close()
	data, err := io.ReadAll(answer.Body)
	r := reply{gjson.ParseBytes(data), answer.StatusCode, answer.Header}
	r.Raw = string(data)
	return r, err
}

func (c *caller) do(method, path string, body any, headers ...string) reply {
	c.t.Helper()
	r, err := c.try(method, path, body, headers...)
	if err != nil {
		c.t.Fatal(err)
	}
	plain, _, _ := strings.Cut(path, "?")
	for pattern, item := range c.hub.spec.Get("paths").Map() {
		responses := item.Get(strings.ToLower(method) + ".responses")
		if responses.Exists() && regexp.MustCompile("^"+regexp.MustCompile(`{\w+}`).ReplaceAllString(pattern, "[^/]+")+"$").MatchString(plain) {
			c.checkSchema(method+" "+path, responses, r)
		}
	}
	return r
}

func (c *caller) checkSchema(what string, responses gjson.Result, r reply) {
	c.t.Helper()
	described := responses.Get(strconv.Itoa(r.status))
	if r.status >= 400 {
		described = responses.Get(fmt.Sprint(r.status/100, "XX"))
	}
	given := described.Get("content." + gjson.Escape(r.header.Get("Content-Type")) + ".schema")
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(given.Raw), &schema); err != nil {
		c.t.Errorf("%s: the document has no answer %d of %s", what, r.status, r.header.Get("Content-Type"))
	} else if err := testtools.Must(schema.Resolve(nil)).Validate(r.Value()); err != nil && schema.Format != "binary" {
		c.t.Errorf("%s: %.1000s does not fit the document: %v", what, r.Raw, err)
	}
}

// must is do for an answer that must have a status.
func (c *caller) must(status int, method, path string, body any, headers ...string) gjson.Result {
	c.t.Helper()
	r := c.do(method, path, body, headers...)
	if r.status != status {
		c.t.Fatalf("%s %s: %d, want %d: %.2000s", method, path, r.status, status, r.Raw)
	}
	return r.Result
}

func (c *caller) get(path string) gjson.Result {
	c.t.Helper()
	return c.must(200, "GET", path, nil)
}

func (c *caller) with(key string) *caller { return &caller{c.t, c.hub, key} }

// A tenant is an organisation with one admin and one project. It calls with the admin's key.
type tenant struct {
	*caller
	*browser
	email, organization, project string
	// ci has the project's own key, and in is the start of the project's routes.
	ci *caller
	in string
}

var tenants atomic.Int32

func (h *hubProcess) newTenant(t testing.TB) *tenant {
	t.Helper()
	root, n := &caller{t, h, h.root}, tenants.Add(1)
	x := &tenant{browser: h.browser(t), email: fmt.Sprintf("admin%d@example.invalid", n)}
	x.organization = root.must(201, "POST", "/api/v1/organizations", fmt.Sprintf(`{"name":"Team %d"}`, n)).Get("id").Str
	in := "/api/v1/organizations/" + x.organization
	link := root.must(201, "POST", in+"/invitations", `{"email":"`+x.email+`","role":"admin"}`).Get("url").Str
	x.post(200, link, "name", "Admin", "password", password)
	root.must(200, "DELETE", in+"/members/"+root.get(in+"/members").Get(`items.#(email="root@example.invalid").id`).Str, nil)
	x.caller = root.with(x.newKey("/account", "admin"))
	x.project = x.must(201, "POST", in+"/projects", `{"name":"shop"}`).Get("id").Str
	x.in = "/api/v1/user/projects/" + x.project
	x.ci = x.with(x.must(201, "POST", x.in+"/keys", `{"name":"CI","scope":"upload"}`).Get("key").Str)
	return x
}

func (x *tenant) read(path string) gjson.Result {
	x.caller.t.Helper()
	return x.ci.get(x.in + path)
}

// shopRun is an ingest, as Gaffer's client writes one in CI, of the results that shopResults gives.
func shopRun(id, branch, commit string, outcomes ...string) map[string]any {
	tests := []map[string]any{}
	for _, c := range shopResults(outcomes) {
		test := map[string]any{"name": c.Name, "fullName": c.Class + " > " + c.Name, "status": "passed", "durationMs": 1000 * c.Seconds, "filePath": "src/" + c.Name + ".py", "error": nil}
		if c.Failure != nil {
			test["status"], test["error"] = "failed", c.Failure.Text
		} else if c.Skipped != nil {
			test["status"] = "skipped"
		}
		tests = append(tests, test)
	}
	return map[string]any{"runId": id, "framework": "pytest", "branch": branch, "commitSha": commit, "ciProvider": "github_actions", "summary": map[string]int{}, "tests": tests}
}

func (x *tenant) ingest(run map[string]any) gjson.Result {
	x.caller.t.Helper()
	return x.ci.must(201, "POST", "/api/v1/ingest", run)
}

// TestHub runs one suite on each kind of storage.
func TestHub(t *testing.T) {
	t.Parallel()
	for name, places := range map[string]func(*testing.T) []string{
		"SQLite": func(*testing.T) []string { return nil },
		"PostgreSQL and S3": func(t *testing.T) []string {
			return append(testtools.S3(t), "WINNOW_HUB_DATABASE="+testtools.Postgres(t), "WINNOW_HUB_BLOBS=s3://winnow/hub")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			provider := startProvider(t)
			h := startHub(t, append(places(t), "WINNOW_HUB_OIDC_CLIENT_SECRET=s3cret"),
				"--behind-proxy", "--github-issuer="+provider.URL, "--oidc-issuer="+provider.URL, "--oidc-client-id=hub")
			h.setUpHub(t)
			t.Run("together", func(t *testing.T) {
				for name, test := range map[string]func(*testing.T, *hubProcess){
					"reads": hubReads, "ingest": hubIngest, "uploads": hubUploads, "parts": hubParts, "bad input": hubBadInput, "walk": hubWalk,
					"MCP": hubMCP, "passwords": hubPasswords, "people": hubPeople, "devices": hubDevices, "client": hubClient, "footprints": hubFootprints,
					"sign-on":   func(t *testing.T, h *hubProcess) { hubSignOn(t, h, provider) },
					"workflows": func(t *testing.T, h *hubProcess) { hubWorkflows(t, h, provider) },
				} {
					t.Run(name, func(t *testing.T) { t.Parallel(); test(t, h) })
				}
			})
			t.Run("backup", func(t *testing.T) { hubBackup(t, h) })
			t.Run("upkeep", func(t *testing.T) { hubUpkeep(t, h) })
			t.Run("operation", func(t *testing.T) { hubOperation(t, h) })
		})
	}
}
