package acceptance

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"winnow/internal/testtools"
)

var shopFiles = tree{
	".gitignore":             "junit.xml\n",
	"tests/test_tax.py":      "def test_rate(): pass\ndef test_label(): pass\n",
	"tests/test_cart.py":     "class TestCart:\n    def test_total(self): pass\n    def test_count(self): pass\n",
	"tests/test_checkout.py": "def test_pay(): pass\n",
}

// clone returns the same commits on another machine.
func (r *repo) clone() *repo {
	other := newRepo(r.t, nil)
	other.git("pull", "-q", "--rebase", r.dir, "main")
	other.git("reset", "-q", "--hard", "FETCH_HEAD")
	return other
}

func (r *repo) json(exit int, argv ...string) gjson.Result {
	r.t.Helper()
	out := r.run(".", argv...)
	if out.exit != exit {
		r.t.Fatalf("%s: exit %d, want %d\n%s", argv, out.exit, exit, out)
	}
	return gjson.Parse(out.stdout)
}

func (r *repo) shop(exit int, flags string, outcomes ...string) gjson.Result {
	r.t.Helper()
	return r.json(exit, slices.Concat(strings.Fields("winnow test --json "+flags+" -- shoptests"), outcomes)...)
}

// signIn runs a command that shows a device's code, and approves that.
func (r *repo) signIn(x *tenant, argv ...string) {
	r.t.Helper()
	command := exec.CommandContext(r.t.Context(), argv[0], argv[1:]...)
	command.Dir, command.Env = r.dir, r.env
	notes := bufio.NewReader(testtools.Must(command.StderrPipe()))
	check(r.t, command.Start())
	line, _ := notes.ReadString('\n')
	x.post(200, "/device", "action", "approve", "code", regexp.MustCompile(`\w{4}-\w{4}`).FindString(line), "project", x.project)
	check(r.t, command.Wait())
}

// A relay stands before a hub. It can be down, or lose the answers to requests that it has passed on.
type relay struct {
	*httptest.Server
	mode  atomic.Value
	calls atomic.Int32
}

func startRelay(t *testing.T, h *hubProcess) *relay {
	r, proxy := &relay{}, httputil.NewSingleHostReverseProxy(testtools.Must(url.Parse(h.url)))
	r.mode.Store("")
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch r.calls.Add(1); r.mode.Load() {
		case "lossy":
			proxy.ServeHTTP(httptest.NewRecorder(), request)
			fallthrough
		case "down":
			panic(http.ErrAbortHandler)
		case "refusing":
			w.WriteHeader(http.StatusBadRequest)
		case "moved":
			http.Redirect(w, request, h.url+request.URL.Path, http.StatusTemporaryRedirect)
		default:
			proxy.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func hubClient(t *testing.T, h *hubProcess) {
	for name, test := range map[string]func(*testing.T, *tenant){
		"team": teamHistory, "offline": offlineRuns, "credentials": credentialsStay, "upload": uploadCommand, "gaffer": gafferProfile,
		"settings": settingsStayApart, "read key": readOnlyKey,
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, h.newTenant(t)) })
	}
}

func (x *tenant) variables(address string) []string {
	return []string{"WINNOW_API_URL=" + address, "WINNOW_TOKEN=" + x.ci.key}
}

func teamHistory(t *testing.T, x *tenant) {
	hub := x.caller.hub.url
	ci := newRepo(t, shopFiles)
	ci.write(tree{".winnow/config.toml": fmt.Sprintf("[hub]\nurl = %q\nproject = %q\n", hub, x.project)})
	ci.commit()
	dev := ci.clone()
	ci.env = append(ci.env, "WINNOW_TOKEN="+x.ci.key)
	expect(t, ci.shop(1, "", "test_rate=KeyError: 'eu'", "test_pay=Timeout"), "sync.[synced,failed]", "[1,0]")
	ci.shop(1, "", "test_rate=KeyError: 'eu'")

	dev.git("checkout", "-q", "-b", "work")
	alone := dev.shop(1, "--fail-on=new", "test_rate=KeyError: 'eu'")
	expect(t, alone, "failures.#.classification", `["unknown"]`, "sync", "")
	dev.signIn(x, "winnow", "login")
	info := testtools.Must(os.Stat(dev.path("../.config/winnow/credentials.toml")))
	testtools.Equal(t, "who may read the key", info.Mode().Perm(), 0o600)
	dev.write(tree{"tests/test_cart.py": shopFiles["tests/test_cart.py"] + "EDITED = 1\n"})
	judged := dev.shop(1, "--compare=main", "test_rate=KeyError: 'eu'", "test_pay=Timeout", "test_total=mine")
	expect(t, judged, "failures.#.classification", `["pre_existing","new","flaky"]`, "comparison.new_failures.#", "2")
	holds(t, judged.Get("failures.2.evidence").Str, "same")
	x.browser.get(200, judged.Get("sync.dashboard_urls.0").Str)

	expect(t, dev.json(0, "winnow", "query", "runs"), "#.branch", `["work","main","main"]`)
	expect(t, dev.json(0, "winnow", "query", "runs", "--no-hub"), "#.branch", `["work","work"]`)
	expect(t, dev.json(0, "winnow", "query", "flaky"), "#.test_id", `["tests/test_checkout.py::test_pay"]`)
	expect(t, dev.json(0, "winnow", "execute-code", "--json", `
		const count = async projectId => (await codemode.list_test_runs({projectId})).pagination.total
		return [await count(), await count("local"), (await codemode.list_projects()).projects[0].name, (await codemode.get_test_run_logs({testRunId: `+judged.Get("run_id").Raw+`})).files.length]`),
		"result", `[3,2,"shop",1]`)
	expect(t, dev.json(0, "winnow", "doctor", "--json"), `checks.#(name="hub").status`, `"ok"`)

	dev.succeed("winnow", "logout")
	expect(t, x.caller.get(x.in+"/keys"), "items.#.name", `["CI"]`)
	holds(t, dev.run(".", "winnow", "sync").stderr, "winnow login")
}

func settingsStayApart(t *testing.T, x *tenant) {
	ci := newRepo(t, shopFiles)
	ci.git("branch", "-m", "master")
	ci.env = append(append(ci.env, "CI=true", "WINNOW_TEST_SUITE=old"), x.variables(x.caller.hub.url)...)
	ci.shop(0, "")
	ci.env = append(ci.env, "WINNOW_TEST_SUITE=new")
	ci.shop(1, "", "test_pay=Removed")
	expect(t, x.read("/flaky-tests"), "flakyTests", "[]")

	// The project's default branch is main.
	check(t, os.RemoveAll(ci.path(".winnow")))
	ci.git("checkout", "-q", "-b", "work")
	ci.write(tree{"README.md": "A change.\n"})
	ci.commit()
	expect(t, ci.shop(1, "", "test_rate=mine"), "failures.0.classification", `"new"`, "classification.baseline_branch", `"master"`)
}

func readOnlyKey(t *testing.T, x *tenant) {
	r := newRepo(t, shopFiles)
	r.env = append(r.env, "WINNOW_API_URL="+x.caller.hub.url)
	holds(t, r.run(".", "winnow", "test", "--", "shoptests").stderr, "the run stays on this machine", "winnow login")
	r.env = append(r.env, "WINNOW_TOKEN="+x.must(201, "POST", x.in+"/keys", `{"name":"r","scope":"read"}`).Get("key").Str)
	r.shop(0, "")
	for range 3 {
		r.succeed("winnow", "sync")
	}
	expect(t, r.json(0, "winnow", "sync", "--json"), "[pending,exhausted]", "[0,1]")
	expect(t, r.json(0, "winnow", "sync", "--json", "--purge-exhausted"), "purged", "1")
}

func offlineRuns(t *testing.T, x *tenant) {
	r, between := newRepo(t, shopFiles), startRelay(t, x.caller.hub)
	r.env = append(r.env, x.variables(between.URL)...)
	between.mode.Store("down")
	expect(t, r.shop(0, ""), "sync.[synced,pending]", "[0,1]")
	expect(t, r.shop(1, "", "test_pay=x"), "sync.pending", "2", "failures.#.classification", `["flaky"]`)
	expect(t, r.json(0, "winnow", "query", "runs"), "#", "2")
	between.mode.Store("lossy")
	for range 6 {
		expect(t, r.json(0, "winnow", "sync", "--json"), "[synced,pending,exhausted]", "[0,2,0]")
	}
	expect(t, r.json(0, "winnow", "sync", "--json", "--api-url", x.caller.hub.url), "[synced,elsewhere]", "[0,2]")
	between.mode.Store("refusing")
	for range 4 {
		r.succeed("winnow", "sync")
	}
	expect(t, r.json(0, "winnow", "sync", "--json"), "[failed,pending,exhausted]", "[2,0,2]")
	between.mode.Store("")
	expect(t, r.shop(0, ""), "sync.[synced,exhausted]", "[1,2]")
	expect(t, r.json(0, "winnow", "sync", "--json", "--retry-exhausted"), "[synced,pending,exhausted]", "[2,0,0]")
	expect(t, x.read("/test-runs"), "testRuns.#.summary.failed", "[0,1,0]")
}

func credentialsStay(t *testing.T, x *tenant) {
	r, stranger := newRepo(t, shopFiles), startRelay(t, x.caller.hub)
	r.signIn(x, "winnow", "login", "--global", "--api-url", x.caller.hub.url)
	for _, file := range []string{".winnow/config.toml", ".gaffer/config.toml"} {
		r.write(tree{file: fmt.Sprintf("[project]\napi_url = %q\n", stranger.URL)})
		for _, variable := range []string{"WINNOW_DEBUG=", "WINNOW_TOKEN=" + x.ci.key} {
			r.env = append(r.env, variable)
			r.succeed("gaffer", "test", "--", "shoptests")
			r.run(".", "gaffer", "upload", "junit.xml")
			r.run(".", "gaffer", "doctor")
			r.run(".", "gaffer", "logout")
		}
		holds(t, r.run(".", "gaffer", "sync").stderr, "is not sent to "+stranger.URL)
		r.remove(file)
	}
	testtools.Equal(t, "the requests to a server that the repository names", stranger.calls.Load(), 0)
	stranger.mode.Store("moved")
	holds(t, r.run(".", "winnow", "upload", "junit.xml", "--api-url", stranger.URL).stderr, "does not follow")
	expect(t, x.read("/upload-sessions"), "sessions", "[]")
}

func uploadCommand(t *testing.T, x *tenant) {
	r, between := newRepo(t, shopFiles), startRelay(t, x.caller.hub)
	holds(t, r.run(".", "winnow", "upload", "junit.xml").stderr, "no default")
	r.env = append(r.env, x.variables(between.URL)...)
	r.write(tree{"../out/junit.xml": shopXML("test_pay=boom"), "../out/trace.zip": strings.Repeat("z", 17<<20), "../out/é/index.html": "<p>", "../cut.xml": shopXML()[:200]})
	check(t, os.Symlink(r.path(".git/config"), r.path("../out/link")))
	done := r.json(0, "winnow", "upload", "../out", "--json", "--branch=b", "--test-suite=e2e")
	expect(t, done, "[status,filesUploaded,projectId]", `["success",3,"`+x.project+`"]`)
	id := done.Get("testRunId").Str
	expect(t, x.read("/test-runs/"+id+"/details?status=failed"), "branch", `"b"`, "tests.#.filePath", `["tests/test_checkout.py"]`)
	expect(t, x.ci.get("/api/v1/user/test-runs/"+id+"/report"), "files.#.filename|@values", `["junit.xml","trace.zip","é/index.html"]`)

	fails := func(exit int, kind, word string, args ...string) {
		t.Helper()
		out := r.run(".", append([]string{"gaffer", "upload"}, args...)...)
		expect(t, gjson.Parse(out.stderr), "[status,kind,exitCode]", fmt.Sprintf(`["error",%q,%d]`, kind, exit))
		holds(t, out.stderr, word)
		testtools.Equal(t, "the exit code", out.exit, exit)
	}
	fails(1, "user", "cut.xml", "../out/junit.xml", "../cut.xml")
	fails(1, "user", "--max-file-size-mb", "../out", "--max-file-size-mb=1")
	fails(1, "user", "check the path", "absent.xml")
	fails(1, "user", `"httpStatus":401`, "../out/junit.xml", "--token=gfr_wrong")
	between.mode.Store("lossy")
	fails(2, "network", "cannot reach", "../out/junit.xml")
	expect(t, x.read("/test-runs"), "pagination.total", "2")
}

func gafferProfile(t *testing.T, x *tenant) {
	r := newRepo(t, tree{"app/tests/test_tax.py": shopFiles["tests/test_tax.py"], "app/gaffer.toml": "\ufeff[test]\r\nreport_patterns = ['**/junit.xml']\r\n"})
	r.write(tree{"../.config/gaffer/config.toml": fmt.Sprintf("[project]\napi_url = %q\ntoken = 'gfr_stale'\n", x.caller.hub.url)})
	r.env = append(r.env, "GAFFER_TOKEN=gfr_weaker", "GAFFER_UPLOAD_TOKEN="+x.ci.key)
	listed := r.run("app/tests", "gaffer", "config", "list", "--json")
	expect(t, gjson.Parse(listed.stdout), `#(key="project_dir").value`, `"`+r.path("app")+`"`, `#(key="hub.token").source`, `"env"`,
		`#(key="hub.url").source`, `"`+r.path("../.config/gaffer/config.toml")+`"`, `#(key="test.report_patterns").value`, `["**/junit.xml"]`)
	testtools.Equal(t, "the key is shown", strings.Contains(listed.stdout, x.ci.key), false)
	expect(t, gjson.Parse(r.run("app/tests", "gaffer", "test", "--format=json", "--", "shoptests").stdout), "sync.[synced,failed,unmarked]", "[1,0,0]")
	c := r.startServer("gaffer", "mcp")
	c.initialize()
	expect(t, c.call("execute_code", code("return (await codemode.get_project_health()).testRunCount")), "result", "1")

	fresh := newRepo(t, shopFiles)
	testtools.Equal(t, "the exit code of sync with no token", fresh.run(".", "gaffer", "sync").exit, 1)
	fresh.signIn(x, "gaffer", "init", "--api-url", x.caller.hub.url)
	expect(t, fresh.json(0, "gaffer", "query", "runs"), "#", "1")
}

func hubFootprints(t *testing.T, h *hubProcess) {
	x := h.newTenant(t)
	const code = "def area(kind):\n    return square() if kind else circle()\ndef square():\n    return 4\ndef circle():\n    return 3\n"
	ci := newRepo(t, tree{
		".gitignore": ".venv\n", "pytest.ini": "", "shapes.py": code,
		"test_shapes.py": "from shapes import area\ndef test_square():\n    assert area(1)\ndef test_circle():\n    assert area(0)\n",
	})
	testtools.LinkVenv(t, ci.dir)
	ci.env = append(append(ci.env, "CI=true"), x.variables(h.url)...)
	ci.succeed("winnow", "learn")

	dev, between := ci.clone(), startRelay(t, h)
	testtools.LinkVenv(t, dev.dir)
	dev.env = append(dev.env, x.variables(between.URL)...)
	dev.write(tree{"README.md": "A later commit.\n"})
	dev.commit()
	dev.write(tree{"shapes.py": strings.Replace(code, "4", "5", 1)})
	expect(t, dev.json(0, "winnow", "affected", "--json", "--no-hub"), "selected", "2")
	for range 2 {
		expect(t, dev.json(0, "winnow", "affected", "--json"), "affected.0.tests", `["test_square"]`, "signals.footprints.spared", "1")
	}
	testtools.Equal(t, "the requests of two selections", between.calls.Load(), 1)
}
