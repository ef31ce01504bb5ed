package acceptance

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"winnow/internal/testtools"
)

// fill gives a project a flake, a regression on a branch, and coverage.
func (x *tenant) fill() {
	x.ingest(shopRun("r1", "main", "aaaa1111"))
	x.ingest(shopRun("r2", "main", "aaaa1111", "test_pay=TimeoutError: gateway"))
	run := shopRun("r3", "fix", "bbbb2222", "test_rate=KeyError: 'eu'", "test_label=KeyError: 'eu'", "test_count=skip")
	metrics := func(covered, total int) map[string]any {
		m := map[string]int{"covered": covered, "total": total}
		return map[string]any{"lines": m, "branches": m, "functions": m}
	}
	coverage, low, high := metrics(10, 20), metrics(1, 10), metrics(9, 10)
	coverage["format"], coverage["files"], low["path"], high["path"] = "lcov", []any{low, high}, "src/test_rate.py", "src/cart.py"
	run["coverage"] = coverage
	x.ingest(run)
}

func hubReads(t *testing.T, h *hubProcess) {
	x := h.newTenant(t)
	expect(t, x.read("/health"), "analytics.healthScore", "null", "analytics.testRunCount", "0")
	x.fill()
	id := `"` + x.project + `"`
	expect(t, x.ci.get("/api/v1/project"), "project.id", id)
	expect(t, x.caller.get("/api/v1/user/projects"), "projects.#.id", "["+id+"]", "projects.0.retentionDays", "90", "pagination.total", "1")
	expect(t, x.read("/health"), "analytics.[testRunCount,totalTests,passRate,flakyTestCount,trend]", `[3,14,78.57,1,"down"]`)
	expect(t, x.read("/flaky-tests"), "flakyTests.#.[name,verdict,flipCount,totalRuns]", `[["test_pay","proven",2,3]]`)
	expect(t, x.read("/test-history?testName=test_rate&limit=2"), "history.#.[testRunId,test.status,test.message]", `[["r3","failed","KeyError: 'eu'"],["r2","passed",null]]`,
		"summary.[passRate,searchedBy]", `[50,"testName"]`)
	expect(t, x.read("/test-runs?status=failed&limit=1"), "testRuns.#.[id,summary.failed,summary.skipped]", `[["r3",2,1]]`, "pagination.[total,hasMore]", "[2,true]")
	expect(t, x.read("/test-runs?commitSha=AAAA&branch=main"), "testRuns.#.id", `["r2","r1"]`)
	expect(t, x.read("/test-runs/r3/details?status=failed"), "tests.#.[name,classification]", `[["test_label","new"],["test_rate","new"]]`)
	expect(t, x.read("/test-runs/r3/failure-clusters"), "clusters.#.count", "[2]", "totalFailures", "2")
	expect(t, x.read("/test-runs/r3/logs"), "files", "[]")
	expect(t, x.read("/slowest-tests?limit=1"), "slowestTests.#.[name,p95DurationMs,runCount]", `[["test_pay",2000,3]]`)
	expect(t, x.read("/compare-test?testName=test_rate&beforeCommit=aaaa&afterCommit=bbbb"), "[before.status,after.status,change.statusChanged]", `["passed","failed",true]`)
	expect(t, x.read("/search-failures?query=GATEWAY"), "matches.#.testRunId", `["r2"]`)
	expect(t, x.read("/search-failures?query=%25"), "total", "0")
	expect(t, x.read("/coverage-summary"), "current.lines", "50")
	expect(t, x.read("/coverage/files?sortOrder=desc"), "files.#.path", `["src/cart.py","src/test_rate.py"]`, "overallCoverage", "50")
	expect(t, x.read("/coverage/files?minCoverage=50"), "files.#.lines.percentage", "[90]")
	expect(t, x.read("/coverage/risk-areas"), "riskAreas.#.[filePath,riskScore]", `[["src/test_rate.py",90]]`, "analysisParams.coverageThreshold", "80")
	expect(t, x.read("/upload-sessions?branch=main"), "sessions.#.[id,processingStatus]", `[["r2","completed"],["r1","completed"]]`)
	expect(t, x.read("/upload-sessions/r3"), "testRuns.#.id", `["r3"]`, "coverageReports.#.format", `["lcov"]`)
	x.ci.must(404, "GET", x.in+"/test-runs/nope/details", nil)
	x.ci.must(404, "GET", x.in+"/reports/r1/browser-url", nil)
	for _, query := range []string{"days=0", "days=366", "days=x", "limit=101", "threshold=NaN", "days=1e400"} {
		holds(t, x.ci.must(400, "GET", x.in+"/flaky-tests?"+query, nil).Get("error.message").Str, strings.Split(query, "=")[0])
	}
}

func hubIngest(t *testing.T, h *hubProcess) {
	x := h.newTenant(t)
	expect(t, x.ingest(shopRun("once", "main", "c1")), "[uploadSessionId,projectId]", `["once","`+x.project+`"]`)
	expect(t, x.ci.must(202, "POST", "/api/v1/ingest", shopRun("once", "main", "c1", "test_pay=x")), "[duplicate,summary.failed]", "[true,0]")
	x.ci.must(202, "POST", "/api/v1/ingest", shopRun("", "main", "c1"), "Idempotency-Key", "once")
	x.must(201, "POST", "/api/v1/ingest?projectId="+x.project, "\ufeff"+`{"framework":"go","startedAt":"2999-01-01T00:00:00Z","tests":[{"name":"a\u0000<b>","status":"todo"}]}`)
	runs := x.read("/test-runs")
	if expect(t, runs, "pagination.total", "2"); strings.HasPrefix(runs.Get("testRuns.0.createdAt").Str, "2999") {
		t.Error("a run in the future would stay the latest")
	}
	// Outside CI, one commit may have been tested with different edits.
	for i, outcome := range []string{"test_pay=", "test_pay=broken", "test_pay="} {
		run := shopRun(fmt.Sprint("laptop", i), "main", "c2", outcome)
		delete(run, "ciProvider")
		x.ingest(run)
	}
	expect(t, x.read("/flaky-tests"), "flakyTests", "[]")
	x.ci.must(201, "POST", "/api/v1/ingest", `{"framework":"go","branch":"totals","summary":{"total":3,"passed":1,"failed":2},"tests":[{"name":"a","status":"passed"}]}`)
	expect(t, x.read("/test-runs?branch=totals"), "testRuns.0.[summary.total,summary.failed,green]", "[3,2,false]")
	reader := x.with(x.must(201, "POST", x.in+"/keys", `{"name":"r","scope":"read"}`).Get("key").Str)
	holds(t, reader.must(403, "POST", "/api/v1/ingest", shopRun("no", "", "")).Raw, "scope")
	reader.must(403, "POST", "/api/v1/functions/upload_test_results", `{"framework":"x","tests":[{"name":"a","status":"passed"}]}`)
}

func shopXML(outcomes ...string) string { return string(junitReport(shopResults(outcomes))) }

// download follows a signed link, with no key.
func (x *tenant) download(link string, headers ...string) reply {
	return x.with("").do("GET", link[strings.Index(link, "/files/"):], nil, headers...)
}

func hubUploads(t *testing.T, h *hubProcess) {
	x := h.newTenant(t)
	body := asFiles(`{"commitSha":"c1","branch":"main","testSuite":"unit","attempt":2}`, "junit.xml", shopXML("test_pay=boom"), "junit.xml", `<testsuite><testcase name="extra"/></testsuite>`,
		"html/é 1.html", "<script>x</script>", `html\index.html`, "<p>", "run.log", "one\ntwo\nthree\n", "settings.json", "{}")
	done := x.ci.must(201, "POST", "/api/upload", body, "Idempotency-Key", "u1")
	expect(t, done, "[uploadSession.processingStatus,testRun.id]", `["completed","u1"]`)
	expect(t, x.ci.must(201, "POST", "/api/upload", body, "Idempotency-Key", "u1"), "@this", done.Get("@this").Raw)
	expect(t, x.read("/test-runs"), "testRuns.#.[commitSha,summary.total,summary.failed]", `[["c1",6,1]]`)
	expect(t, x.read("/upload-sessions/u1"), "session.tags.[testSuite,attempt]", `["unit","2"]`)
	expect(t, x.read("/test-runs/u1/logs?file=run.log&q=T&limit=1"), "[lines,nextAfter]", `[[{"offset":4,"text":"two"}],8]`)
	holds(t, x.browser.get(200, "/projects/"+x.project+"/runs/u1/output"), "html/index.html")

	files := x.caller.get("/api/v1/user/test-runs/u1/report")
	page := x.download(files.Get(`files.#(filename="html/é 1.html").downloadUrl`).Str)
	if page.Raw != "<script>x</script>" || !strings.HasPrefix(page.header.Get("Content-Security-Policy"), "sandbox") || strings.Contains(page.header.Get("Content-Security-Policy"), "same-origin") {
		t.Errorf("a report is %q, with %v", page.Raw, page.header)
	}
	link := x.read("/reports/u1/browser-url")
	expect(t, link, "[filename,expiresInSeconds]", `["html/index.html",1800]`)
	later := regexp.MustCompile(`(/files/\d+\.)\d`).ReplaceAllString(link.Get("url").Str, "${1}9")
	testtools.Equal(t, "a link whose time was changed", x.download(later).status, 403)

	broken := x.ci.must(201, "POST", "/api/upload", asFiles("{}", "a.xml", shopXML(), "b.xml", shopXML()[:200]))
	expect(t, broken, "[uploadSession.processingStatus,testRun]", `["error"]`)
	holds(t, broken.Get("uploadSession.message").Str, "b.xml", "rerun")
	expect(t, x.read("/test-runs"), "pagination.total", "1", "testRuns.0.tags.testSuite", `"unit"`)
	holds(t, x.ci.must(400, "POST", "/api/upload", asFiles("[", "a.xml", shopXML())).Raw, "tags")

	// Each shard has a junit.xml, and one sends its request twice.
	session := x.ci.must(201, "POST", "/api/upload/session", "{}").Get("uploadSessionId").Str
	for _, name := range []string{"first", "second", "second"} {
		x.ci.must(201, "POST", "/api/upload", asFiles("", "junit.xml", `<testsuite><testcase name="`+name+`"/></testsuite>`), "X-Gaffer-Upload-Session", session)
	}
	x.ci.must(200, "POST", "/api/upload/session/"+session+"/finalize", nil)
	expect(t, x.caller.get("/api/v1/user/test-runs/"+session+"/report"), "files.#.filename", `["junit-2.xml","junit.xml"]`)
}

func hubParts(t *testing.T, h *hubProcess) {
	x := h.newTenant(t)
	send := func(name, content, session string) (created gjson.Result, completion string) {
		created = x.ci.must(201, "POST", "/api/upload/mpu/create", map[string]any{"fileName": name, "fileSize": len(content), "uploadSessionId": session, "tags": map[string]string{"branch": "b"}})
		size, parts := int(created.Get("partSize").Int()), []string{}
		for n := int(created.Get("numParts").Int()); n > 0; n-- {
			path := fmt.Sprintf("/api/upload/mpu/part?uploadSessionId=%s&uploadId=%s&partNumber=%d", created.Get("uploadSessionId").Str, created.Get("uploadId").Str, n)
			x.ci.must(400, "PUT", path, typed{data: []byte("short")})
			parts = append(parts, x.ci.must(200, "PUT", path, typed{data: []byte(content[(n-1)*size : min(n*size, len(content))])}).Raw)
		}
		return created, fmt.Sprintf(`{"uploadSessionId":%s,"uploadId":%s,"parts":[%s]}`, created.Get("uploadSessionId").Raw, created.Get("uploadId").Raw, strings.Join(parts, ","))
	}
	_, completion := send("junit.xml", shopXML(), "")
	x.ci.must(400, "POST", "/api/upload/mpu/complete", strings.Replace(completion, `"etag":"`, `"etag":"0`, 1))
	for range 2 {
		expect(t, x.ci.must(200, "POST", "/api/upload/mpu/complete", completion), "uploadSession.processingStatus", `"completed"`)
	}

	session := x.ci.must(201, "POST", "/api/upload/session", `{"tags":{"branch":"main"}}`).Get("uploadSessionId").Str
	finalize := "/api/upload/session/" + session + "/finalize"
	expect(t, x.ci.must(201, "POST", "/api/upload", asFiles("{}", "a.xml", shopXML("test_pay=boom")), "X-Gaffer-Upload-Session", session), "filesReceived", "1")
	video := strings.Repeat("0123456789", 900_000)
	_, completion = send("video.webm", video, session)
	dropped, _ := send("dropped.bin", "123456", session)
	expect(t, x.read("/upload-sessions/"+session), "session.[processingStatus,pendingFileCount]", `["pending",2]`)
	x.ci.must(409, "POST", finalize, nil)
	x.ci.must(200, "DELETE", "/api/upload/mpu/abort?uploadSessionId="+session+"&uploadId="+dropped.Get("uploadId").Str, nil)
	expect(t, x.ci.must(200, "POST", "/api/upload/mpu/complete", completion), "filesReceived", "1")
	for range 2 {
		expect(t, x.ci.must(200, "POST", finalize, nil), "testRun.id", `"`+session+`"`)
	}
	x.ci.must(409, "POST", "/api/upload", asFiles("{}", "late.xml", shopXML()), "X-Gaffer-Upload-Session", session)
	expect(t, x.read("/test-runs"), "testRuns.#.[branch,summary.failed]", `[["main",1],["b",0]]`)
	link := x.read("/reports/" + session + "/browser-url?filename=video.webm").Get("url").Str
	testtools.Equal(t, "the file is whole", x.download(link).Raw == video, true)
	testtools.Equal(t, "a range across two parts", x.download(link, "Range", "bytes=8388605-8388612").Raw, video[8388605:8388613])
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

func hubBadInput(t *testing.T, h *hubProcess) {
	x := h.newTenant(t)
	for _, name := range []string{"../x.xml", `a\..\..\x.xml`, "/etc/x.xml", `C:\x.xml`, ".", ""} {
		holds(t, x.ci.must(400, "POST", "/api/upload", asFiles("{}", "fine.xml", shopXML(), name, shopXML())).Get("statusMessage").Str, "relative path")
		x.ci.must(400, "POST", "/api/upload/mpu/create", map[string]any{"fileName": name, "fileSize": 1})
	}
	x.ci.must(413, "POST", "/api/upload/mpu/create", `{"fileName":"a","fileSize":6000000000}`)
	// The hub refuses by the length alone, so the client never sends the body.
	expect(t, x.ci.must(413, "POST", "/api/upload", asFiles("{}", "a.bin", strings.Repeat("x", 41<<20)), "Expect", "100-continue"), "data.ceiling", "41943040")
	bomb := typed{"application/json", gzipped(bytes.Repeat([]byte(" "), 30<<20))}
	holds(t, x.ci.must(413, "POST", "/api/v1/ingest", bomb, "Content-Encoding", "gzip").Raw, "unpacked")
	x.ci.must(400, "POST", "/api/v1/ingest", "{}", "Content-Encoding", "gzip")
	x.ci.must(415, "POST", "/api/v1/ingest", "{}", "Content-Encoding", "br")
	for body, word := range map[string]string{
		"": "body", "[]": "body", strings.Repeat("[", 100_000): "body", `{"tests":[]}`: "framework", `{"framework":"x","tests":[{"name":"a","status":"odd"}]}`: "tests[0].status",
		`{"framework":"x","branch":"a\u0000","tests":[]}`: "branch", `{"framework":"x","startedAt":"noon","tests":[]}`: "startedAt",
	} {
		holds(t, x.ci.must(400, "POST", "/api/v1/ingest", body).Get("error.message").Str, word)
	}
	x.ci.must(400, "POST", "/api/upload", "{}")
	x.ci.must(400, "POST", "/api/upload", asFiles("not JSON", "a.xml", shopXML()))
	x.ci.must(400, "GET", x.in+"/test-runs?branch=%00", nil)
	x.ci.must(400, "PUT", "/api/v1/footprints/abc", typed{data: []byte("junk")})
	x.ci.must(405, "DELETE", "/api/v1/ingest", nil)
	expect(t, x.read("/upload-sessions"), "sessions", "[]")
}

// hubWalk calls every route of the document about one tenant's things, with keys that must not reach them.
func hubWalk(t *testing.T, h *hubProcess) {
	x, other := h.newTenant(t), h.newTenant(t)
	x.fill()
	organization := "/api/v1/organizations/" + x.organization
	session := x.ci.must(201, "POST", "/api/upload/session", "{}").Get("uploadSessionId").Str
	real := map[string]string{
		"projectId": x.project, "organizationId": x.organization, "testRunId": "r3", "sessionId": "r3", "uploadSessionId": session,
		"uploadId":     x.ci.must(201, "POST", "/api/upload/mpu/create", `{"fileName":"a","fileSize":2,"uploadSessionId":"`+session+`"}`).Get("uploadId").Str,
		"userId":       x.caller.get(organization + "/members").Get("items.0.id").Str,
		"invitationId": x.must(201, "POST", organization+"/invitations", `{"email":"new@example.invalid","role":"member"}`).Get("id").Str,
		"keyId":        x.caller.get("/api/v1/user/keys").Get("items.0.id").Str,
		"bindingId":    x.must(201, "POST", x.in+"/bindings", `{"repositoryId":"1"}`).Get("id").Str,
	}
	absent := map[string]string{}
	for name := range real {
		absent[name] = "absent"
	}
	revoked := x.must(201, "POST", "/api/v1/user/keys", `{"name":"old","scope":"admin"}`)
	x.with(revoked.Get("key").Str).get(x.in + "/health")
	x.must(200, "DELETE", "/api/v1/user/keys/"+revoked.Get("id").Str, nil)
	state := func() string {
		return fmt.Sprint(x.read("/upload-sessions"), x.caller.get(x.in+"/bindings"), x.caller.get(organization+"/members"), x.caller.get(organization+"/invitations"),
			x.caller.get("/api/v1/user/projects"), x.caller.get("/api/v1/user/keys").Get("items.#.id"), x.caller.get(x.in+"/keys").Get("items.#.id"))
	}
	before, walked, open := state(), 0, []string{}
	for pattern, item := range h.spec.Get("paths").Map() {
		for method, operation := range item.Map() {
			method = strings.ToUpper(method)
			call := func(key string, ids map[string]string) reply {
				path, body := requestFor(pattern, operation, ids)
				return x.with(key).do(method, path, body)
			}
			if len(operation.Get("security").Array()) == 0 {
				open = append(open, pattern)
				continue
			}
			for _, key := range []string{"", revoked.Get("key").Str} {
				if r := call(key, real); r.status != 401 {
					t.Errorf("%s %s with the key %q: %d %s", method, pattern, key, r.status, r.Raw)
				}
			}
			for _, key := range []string{other.key, other.ci.key} {
				theirs, none := call(key, real), call(key, absent)
				switch takesID := strings.Contains(operation.Get("parameters.#.name").Raw, `Id"`); {
				case strings.Contains(theirs.Raw, x.project), strings.Contains(theirs.Raw, x.organization):
					t.Errorf("%s %s shows another tenant's: %s", method, pattern, theirs.Raw)
				case takesID && (theirs.status != none.status || theirs.Raw != none.Raw):
					t.Errorf("%s %s tells another tenant's id from a missing one: %s, and %s", method, pattern, theirs.Raw, none.Raw)
				case takesID && key == other.key && theirs.status != 404 && pattern != "/api/v1/user/projects":
					t.Errorf("%s %s with another tenant's key: %d %s", method, pattern, theirs.status, theirs.Raw)
				}
			}
			walked++
		}
	}
	testtools.Equal(t, "the routes that take no key", slices.Sorted(slices.Values(open)),
		[]string{"/api/v1/cli/setup", "/api/v1/cli/token", "/oauth/device_authorization", "/oauth/revoke", "/oauth/token"})
	if testtools.Equal(t, "the tenant's things afterwards", state(), before); walked < 48 {
		t.Errorf("only %d routes were walked", walked)
	}
	// A session is also found by its id alone.
	other.ci.must(404, "POST", "/api/upload/session/"+session+"/finalize", nil)
	other.ci.must(404, "POST", "/api/upload", asFiles("{}", "a.xml", shopXML()), "X-Gaffer-Upload-Session", session)
	for _, page := range []string{"/projects/" + x.project, "/projects/" + x.project + "/uploads/r3", "/projects/" + x.project + "/settings", "/organizations/" + x.organization} {
		x.browser.get(200, page)
		other.browser.get(404, page)
	}
	other.post(404, "/projects/"+x.project+"/settings", "action", "key", "name", "k", "scope", "read")
}

// requestFor returns a call that would succeed for the owner of some ids.
func requestFor(pattern string, operation gjson.Result, ids map[string]string) (path string, body any) {
	path, query := pattern, formOf()
	for _, p := range operation.Get("parameters").Array() {
		name := p.Get("name").Str
		value := cmp.Or(ids[name], map[string]string{"name": "list_test_runs", "partNumber": "1"}[name], "test_rate")
		if p.Get("in").Str == "path" {
			path = strings.Replace(path, "{"+name+"}", value, 1)
		} else if p.Get("required").Bool() || ids[name] != "" {
			query.Set(name, value)
		}
	}
	switch kind := operation.Get("requestBody.content.@keys.0").Str; {
	case kind == "multipart/form-data":
		body = asFiles("{}", "junit.xml", shopXML())
	case kind == "application/octet-stream", strings.Contains(pattern, "functions"):
		body = "{}"
	case kind != "":
		body = map[string]any{
			"framework": "x", "tests": []any{}, "fileName": "a", "fileSize": 2, "uploadSessionId": ids["uploadSessionId"], "uploadId": ids["uploadId"],
			"name": "taken", "scope": "read", "role": "member", "email": "x@example.invalid", "repositoryId": "2",
		}
	}
	return path + "?" + query.Encode(), body
}

func hubMCP(t *testing.T, h *hubProcess) {
	x, other := h.newTenant(t), h.newTenant(t)
	x.fill()
	accept := []string{"Accept", "application/json, text/event-stream"}
	ask := func(key, method, params string) gjson.Result {
		t.Helper()
		return x.with("").must(200, "POST", "/mcp", request(1, method, params), append(accept, "Authorization", "Bearer "+key)...).Get("result")
	}
	run := func(key, script string) gjson.Result {
		t.Helper()
		return ask(key, "tools/call", `{"name":"execute_code","arguments":`+code(script)+`}`)
	}
	expect(t, ask(x.key, "tools/list", "{}"), "tools.#.name", `["execute_code","list_projects","search_tools"]`)
	expect(t, ask(x.ci.key, "tools/list", "{}"), "tools.#.name", `["execute_code","search_tools"]`)
	expect(t, ask(x.key, "tools/call", `{"name":"search_tools","arguments":{}}`), "structuredContent.functions.#", "19")
	expect(t, run(x.ci.key, `
		await codemode.upload_test_results({framework: "jest", runId: "r4", tests: [{name: "a", status: "passed"}]})
		return [(await codemode.get_flaky_tests()).flakyTests[0].name, (await codemode.list_test_runs({limit: 1})).testRuns[0].id]`), "structuredContent.result", `["test_pay","r4"]`)
	refused := run(other.key, `return codemode.list_test_runs({projectId: "`+x.project+`"})`)
	expect(t, refused, "isError", "true")
	holds(t, refused.Raw, "no such project")
	// Nothing may read the server's own folder.
	expect(t, run(x.key, `return codemode.stats({})`), "isError", "true")
	x.must(404, "POST", "/api/v1/functions/stats", "{}")
	x.must(400, "POST", "/api/v1/functions/query_timings", `{"output":"written.json"}`)
	ping := request(1, "ping", "{}")
	x.with("").must(401, "POST", "/mcp", ping, accept...)
	x.must(403, "POST", "/mcp", ping, append(accept, "Origin", "https://example.invalid")...)
	x.must(403, "POST", "/mcp", ping, append(accept, "Host", "example.invalid")...)
}
