package acceptance

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"winnow/internal/testtools"
)

// A provider speaks OpenID Connect, for people and as GitHub does for workflows.
type provider struct {
	*httptest.Server
	key *rsa.PrivateKey
	// codes holds the query of each sign-in that has begun.
	codes sync.Map
}

type claims = map[string]any

func (p *provider) sign(key *rsa.PrivateKey, given claims) string {
	all := claims{"iss": p.URL, "exp": time.Now().Add(time.Minute).Unix()}
	maps.Copy(all, given)
	return oidctest.SignIDToken(key, "k", oidc.RS256, string(testtools.Must(json.Marshal(all))))
}

// startProvider takes a browser's word, in the header Person, for who it is.
func startProvider(t *testing.T) *provider {
	p, mux := &provider{key: testtools.Must(rsa.GenerateKey(rand.Reader, 2048))}, http.NewServeMux()
	discovery := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "k", Algorithm: oidc.RS256}}}
	mux.Handle("/", discovery)
	mux.HandleFunc("/auth", func(w http.ResponseWriter, r *http.Request) {
		code := rand.Text()
		p.codes.Store(code, r.Clone(t.Context()))
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+formOf("code", code, "state", r.FormValue("state")).Encode(), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		found, ok := p.codes.LoadAndDelete(r.FormValue("code"))
		if _, secret, _ := r.BasicAuth(); !ok || secret != "s3cret" || found.(*http.Request).FormValue("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
			http.Error(w, "refused", http.StatusBadRequest)
			return
		}
		person := claims{"aud": "hub", "nonce": found.(*http.Request).FormValue("nonce")}
		_ = json.Unmarshal([]byte(found.(*http.Request).Header.Get("Person")), &person)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(claims{"access_token": "a", "token_type": "Bearer", "id_token": p.sign(p.key, person)})
	})
	mux.HandleFunc("/job", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer job-secret" {
			_ = json.NewEncoder(w).Encode(claims{"value": p.sign(p.key, claims{"aud": r.FormValue("audience"), "repository_id": r.FormValue("repository"), "event_name": "push"})})
		}
	})
	p.Server = httptest.NewServer(mux)
	discovery.SetIssuer(p.URL)
	t.Cleanup(p.Close)
	return p
}

func hubPasswords(t *testing.T, h *hubProcess) {
	x, b := h.newTenant(t), h.browser(t)
	b.header.Set("X-Forwarded-For", "203.0.113.9, 192.0.2.1")
	holds(t, b.get(404, h.setUp), "has been used")
	_, path := b.send(200, "GET", "/account", nil)
	testtools.Equal(t, "where a stranger lands", path, "/login")
	wrong := b.post(401, "/login", "email", x.email, "password", "not the password")
	unknown := b.post(401, "/login", "email", "x"+x.email, "password", password)
	testtools.Equal(t, "an unknown address looks like a wrong password", strings.Replace(unknown, "x"+x.email, x.email, 1), wrong)
	for next, want := range map[string]string{"/account": "/account", "//example.invalid": "/", "https://example.invalid": "/", `/\example.invalid`: "/"} {
		_, path = b.send(200, "POST", "/login?"+formOf("next", next).Encode(), formOf("email", strings.ToUpper(x.email), "password", password))
		testtools.Equal(t, "where "+next+" leads", path, want)
	}
	b.header.Set("Sec-Fetch-Site", "cross-site")
	b.post(403, "/account", "action", "key", "name", "stolen", "scope", "admin")
	b.header.Del("Sec-Fetch-Site")

	holds(t, x.post(400, "/account", "action", "password", "old", password, "password", "short"), "10 to 256")
	x.post(200, "/account", "action", "password", "old", password, "password", "another password")
	holds(t, b.get(200, "/account"), "<h1>Sign in")
	out := testtools.Must(h.winnow("reset", x.email).Output())
	b.post(200, gjson.GetBytes(out, "url").Str, "password", "a third password")
	b.post(404, gjson.GetBytes(out, "url").Str, "password", "a fourth password")
	b.post(200, "/login", "action", "out")
	for range 9 {
		b.post(401, "/login", "email", x.email, "password", password)
	}
	holds(t, b.post(429, "/login", "email", x.email, "password", "a third password"), "too many tries")
}

func hubPeople(t *testing.T, h *hubProcess) {
	x, b := h.newTenant(t), h.browser(t)
	in, members := "/api/v1/organizations/"+x.organization, "/organizations/"+x.organization
	link := shownOnce(x.post(200, members, "action", "invite", "email", "member-"+x.email, "role", "member"))
	x.post(403, link)
	b.post(200, link, "name", "<b>Member</b>", "password", password)
	h.browser(t).post(404, link, "name", "Again", "password", password)
	holds(t, x.browser.get(200, members), "&lt;b&gt;Member")

	member := x.with(b.newKey("/account", "admin"))
	member.must(201, "POST", "/api/v1/ingest", shopRun("m", "", ""))
	member.must(403, "POST", x.in+"/keys", `{"name":"k","scope":"read"}`)
	member.must(403, "POST", in+"/invitations", `{"email":"a@example.invalid","role":"admin"}`)
	member.must(403, "POST", "/api/v1/organizations", `{"name":"Mine"}`)
	x.ci.must(403, "GET", in+"/members", nil)
	x.must(400, "POST", x.in+"/keys", `{"name":"k","scope":"admin"}`)
	listed := x.caller.get(in + "/members")
	x.must(409, "PUT", in+"/members/"+listed.Get(`items.#(role="admin").id`).Str, `{"role":"member"}`)
	device := x.approve(b, "upload")
	x.with(device).get(x.in + "/health")
	x.must(200, "DELETE", in+"/members/"+listed.Get(`items.#(role="member").id`).Str, nil)
	member.must(404, "GET", x.in+"/health", nil)
	x.with(device).must(404, "GET", x.in+"/health", nil)

	expect(t, x.must(200, "PATCH", x.in, `{"retentionDays":7}`), "[name,retentionDays]", `["shop",7]`)
	x.must(201, "POST", in+"/projects", `{"name":"second"}`)
	holds(t, x.must(400, "POST", "/api/v1/ingest", shopRun("which", "", "")).Raw, "projectId")
}

func (x *tenant) poll(status int, secret string) gjson.Result {
	x.caller.t.Helper()
	return x.with("").must(status, "POST", "/oauth/token", asForm("grant_type", "urn:ietf:params:oauth:grant-type:device_code", "device_code", secret, "client_id", "gaffer-cli"))
}

func (x *tenant) startDevice(scope string) gjson.Result {
	return x.with("").must(200, "POST", "/oauth/device_authorization", asForm("client_id", "gaffer-cli", "scope", scope))
}

// approve returns the key of a device that a browser has approved.
func (x *tenant) approve(b *browser, scope string) string {
	device := x.startDevice(scope)
	b.post(200, "/device", "action", "approve", "code", device.Get("user_code").Str, "project", x.project)
	return x.poll(200, device.Get("device_code").Str).Get("access_token").Str
}

func hubDevices(t *testing.T, h *hubProcess) {
	x, other := h.newTenant(t), h.newTenant(t)
	device := x.startDevice("upload")
	code, secret := device.Get("user_code").Str, device.Get("device_code").Str
	expect(t, x.poll(400, secret), "error", `"authorization_pending"`)
	holds(t, x.browser.get(200, device.Get("verification_uri_complete").Str), code, "shop")
	x.post(404, "/device", "action", "approve", "code", code, "project", other.project)
	x.post(200, "/device", "action", "approve", "code", strings.ToLower(strings.ReplaceAll(code, "-", "")), "project", x.project)
	granted := x.poll(200, secret)
	expect(t, granted, "[project_id,organization_id,scope]", fmt.Sprintf(`[%q,%q,"upload"]`, x.project, x.organization))
	expect(t, x.poll(400, secret), "error", `"invalid_grant"`)
	key := granted.Get("access_token").Str
	testtools.Equal(t, "the prefixes", key[:4]+x.approve(x.browser, "read")[:4], "gfr_gaf_")
	x.must(200, "POST", "/oauth/revoke", asForm("token", key))
	x.with(key).must(401, "GET", "/api/v1/project", nil)

	device = x.startDevice("read")
	x.post(200, "/device", "action", "deny", "code", device.Get("user_code").Str)
	expect(t, x.poll(400, device.Get("device_code").Str), "error", `"access_denied"`)

	old := x.must(200, "POST", "/api/v1/cli/setup", nil)
	poll := "/api/v1/cli/token?code=" + old.Get("code").Str
	expect(t, x.caller.get(poll), "status", `"pending"`)
	x.post(200, "/device", "action", "approve", "code", strings.Split(old.Get("url").Str, "=")[1], "project", x.project)
	x.with(x.caller.get(poll).Get("token").Str).get("/api/v1/project")
	x.must(404, "GET", poll, nil)
	for range 10 {
		other.browser.get(404, "/device?code=AAAA-AAAA")
	}
	other.browser.get(429, "/device?code=AAAA-AAAA")
}

func hubSignOn(t *testing.T, h *hubProcess, _ *provider) {
	x := h.newTenant(t)
	email := "sso-" + x.email
	signOn := func(b *browser, status int, person claims) string {
		t.Helper()
		b.header.Set("Person", string(testtools.Must(json.Marshal(person))))
		return b.get(status, "/login/provider?next=/account")
	}
	person := claims{"sub": email, "email": email, "email_verified": true, "name": "By provider"}
	holds(t, signOn(h.browser(t), 403, person), "invitation")
	x.must(201, "POST", "/api/v1/organizations/"+x.organization+"/invitations", `{"email":"`+email+`","role":"member"}`)
	signOn(h.browser(t), 403, claims{"sub": "stranger", "email": email, "email_verified": false})
	signOn(h.browser(t), 400, claims{"sub": email, "email": email, "email_verified": true, "nonce": "another"})
	signOn(h.browser(t), 400, claims{"sub": email, "email": email, "email_verified": true, "aud": "another"})
	b := h.browser(t)
	holds(t, signOn(b, 200, person), "<h1>By provider")
	b.get(200, "/projects/"+x.project)
	holds(t, signOn(h.browser(t), 200, claims{"sub": email}), "<h1>By provider")
	h.browser(t).get(400, "/login/callback?state=forged&code=forged")
	h.browser(t).post(401, "/login", "email", email, "password", "")

	// An account that has a password is joined only from within.
	admin := claims{"sub": x.email, "email": x.email, "email_verified": true}
	signOn(h.browser(t), 403, admin)
	signOn(x.browser, 200, admin)
	holds(t, signOn(h.browser(t), 200, admin), x.email)
}

func hubWorkflows(t *testing.T, h *hubProcess, github *provider) {
	x := h.newTenant(t)
	binding := x.must(201, "POST", x.in+"/bindings", `{"repositoryId":"4242"}`).Get("id").Str
	exchange := func(status int, key *rsa.PrivateKey, changes claims) gjson.Result {
		t.Helper()
		all := claims{"aud": h.url, "repository_id": "4242", "event_name": "pull_request", "sha": "merge"}
		maps.Copy(all, changes)
		return x.with("").must(status, "POST", "/oauth/token", asForm("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange", "subject_token", github.sign(key, all)))
	}
	for _, changes := range []claims{
		{"aud": "https://example.invalid"}, {"iss": "https://example.invalid"}, {"exp": 1}, {"nbf": time.Now().Add(time.Hour).Unix()},
		{"repository_id": "4243"}, {"event_name": "pull_request_target"}, {"event_name": "workflow_run"},
	} {
		expect(t, exchange(400, github.key, changes), "error", `"invalid_grant"`)
	}
	exchange(400, testtools.Must(rsa.GenerateKey(rand.Reader, 2048)), nil)
	job := x.with(exchange(200, github.key, nil).Get("access_token").Str)
	job.must(201, "POST", "/api/v1/ingest", shopRun("job", "", ""))
	job.must(403, "PUT", "/api/v1/footprints/base", typed{data: []byte("x")})

	// The action, with no stored secret. Its inputs stay text.
	r := newRepo(t, tree{"out $(x)/junit.xml": shopXML(), "go.mod": "module shop\n", "a_test.go": "package shop\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n"})
	outputs, script := r.path("../outputs"), testtools.Must(filepath.Abs("../../action/run.sh"))
	r.env = append(r.env, "GITHUB_OUTPUT="+outputs, "INPUT_API_ENDPOINT="+h.url+"/api/upload", "INPUT_BRANCH=`id`; x", "IS_FORK=true", "INPUT_REPORT_PATH=out $(x)")
	r.succeed(script)
	r.env = append(r.env, "ACTIONS_ID_TOKEN_REQUEST_URL="+github.URL+"/job?repository=4242", "ACTIONS_ID_TOKEN_REQUEST_TOKEN=job-secret")
	r.succeed(script)
	run := x.read("/test-runs").Get("testRuns.0")
	expect(t, run, "branch", "\"`id`; x\"")
	r.env = append(r.env, "INPUT_REPORT_PATH=", "INPUT_ARGS=--files\n a_test.go")
	r.succeed(script)
	testtools.Equal(t, "the outputs", r.read("../outputs"), "status=skipped\ntest_run_id="+run.Get("id").Str+"\nproject_id="+x.project+"\nstatus=success\nstatus=success\n")
	expect(t, x.read("/test-runs"), "testRuns.#.framework", `["go","junit","pytest"]`)

	x.must(200, "DELETE", x.in+"/bindings/"+binding, nil)
	job.must(401, "GET", "/api/v1/project", nil)
}
