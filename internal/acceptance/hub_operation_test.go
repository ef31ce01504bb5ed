package acceptance

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"winnow/internal/hub"
	"winnow/internal/intake"
	"winnow/internal/sqldb"
	"winnow/internal/testtools"
)

func (h *hubProcess) getenv(name string) string {
	for _, setting := range slices.Backward(h.env) {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return value
		}
	}
	return ""
}

// open returns what a running hub stores, for a test that must move the clock.
func (h *hubProcess) open(t testing.TB) (*intake.Intake, *sqldb.DB) {
	places := hub.Places{Data: filepath.Join(h.dir, "winnow-hub"), Database: h.getenv("WINNOW_HUB_DATABASE"), Blobs: h.getenv("WINNOW_HUB_BLOBS")}
	stores := testtools.Must(places.Open(h.getenv, false))
	t.Cleanup(func() { _ = stores.DB.Close() })
	return testtools.Must(intake.New(t.Context(), stores.DB, stores.Blobs, h.url)), stores.DB
}

// hubBackup moves a hub to the other kind of database.
func hubBackup(t *testing.T, h *hubProcess) {
	x := h.newTenant(t)
	x.fill()
	x.ci.must(201, "POST", "/api/upload", asFiles("{}", "junit.xml", shopXML(), "empty.txt", ""), "Idempotency-Key", "files")
	file, moved := filepath.Join(t.TempDir(), "hub é.zip"), &hubProcess{dir: t.TempDir(), env: environment()}
	if h.getenv("WINNOW_HUB_DATABASE") == "" {
		moved.env = append(moved.env, "WINNOW_HUB_DATABASE="+testtools.Postgres(t))
	}
	run := func(on *hubProcess, succeeds bool, args ...string) string {
		t.Helper()
		out, err := on.winnow(args...).CombinedOutput()
		if (err == nil) != succeeds {
			t.Fatalf("%s: %v\n%s", args, err, out)
		}
		return string(out)
	}
	run(h, true, "backup", file)
	whole := testtools.Must(os.ReadFile(file))
	damaged := slices.Clone(whole)
	damaged[len(damaged)/3] ^= 1
	check(t, os.WriteFile(file+".bad", damaged, 0o666))
	holds(t, run(moved, false, "restore", file+".bad"), "damaged")
	run(moved, true, "restore", file)
	holds(t, run(moved, false, "restore", file), "left as it is")
	moved.start(t)
	testtools.Equal(t, "the link to set up a hub that has users", moved.setUp, "")
	there := &caller{t, moved, x.ci.key}
	for _, path := range []string{"/test-runs", "/flaky-tests", "/test-runs/r3/details", "/test-runs/r3/failure-clusters", "/coverage/files", "/upload-sessions"} {
		testtools.Equal(t, path, there.get(x.in+path).Raw, x.read(path).Raw)
	}
	link := there.get(x.in + "/reports/files/browser-url?filename=junit.xml").Get("url").Str
	testtools.Equal(t, "a file", there.do("GET", strings.TrimPrefix(link, moved.url), nil).Raw, shopXML())
	there.must(201, "POST", "/api/v1/ingest", shopRun("later", "main", "c"))
	moved.browser(t).post(200, "/login", "email", x.email, "password", password)
}

func hubUpkeep(t *testing.T, h *hubProcess) {
	x, gone := h.newTenant(t), h.newTenant(t)
	x.must(200, "PATCH", x.in, `{"retentionDays":1}`)
	upload := func(by *tenant, id string) {
		by.ci.must(201, "POST", "/api/upload", asFiles("{}", "junit.xml", shopXML("test_pay=boom")), "Idempotency-Key", id)
	}
	upload(x, "old")
	for i := range 99 {
		x.ingest(shopRun(fmt.Sprint(i), "main", "c"))
	}
	upload(x, "new")
	link := x.read("/reports/new/browser-url").Get("url").Str
	session := x.ci.must(201, "POST", "/api/upload/session", "{}").Get("uploadSessionId").Str
	x.ci.must(201, "POST", "/api/upload", asFiles("{}", "a.txt", "a"), "X-Gaffer-Upload-Session", session)
	brief := x.must(201, "POST", x.in+"/keys", `{"name":"brief","scope":"read","expiresInDays":1}`).Get("key").Str
	device := x.startDevice("read").Get("device_code").Str
	upload(gone, "any")

	kept, db := h.open(t)
	numberOf := func(of *tenant) int64 {
		return testtools.Must(sqldb.One[int64](t.Context(), &db.Conn, "SELECT seq FROM projects WHERE id = ?", of.project))
	}
	blobs := func(project int64) int {
		return len(testtools.Must(kept.Blobs.List(t.Context(), fmt.Sprint(project, "/"))))
	}
	deleted := numberOf(gone)
	gone.post(400, "/projects/"+gone.project+"/settings", "action", "delete", "confirm", "another")
	gone.post(200, "/projects/"+gone.project+"/settings", "action", "delete", "confirm", "shop")
	check(t, kept.Upkeep(t.Context()))
	testtools.Equal(t, "the blobs at first", []int{blobs(numberOf(x)), blobs(deleted)}, []int{3, 0})

	later := time.Now().Add(49 * time.Hour)
	kept.Team.Now = func() time.Time { return later }
	_, expiredKey := kept.Team.Authenticate(t.Context(), brief)
	_, expiredDevice := kept.Team.PollDevice(t.Context(), device)
	_, expiredLink := kept.OpenSigned(t.Context(), strings.Split(link, "/")[4], "junit.xml")
	holds(t, fmt.Sprint(expiredKey, expiredDevice, expiredLink), "revoked or expired", "in time", "has expired")
	check(t, kept.Upkeep(t.Context()))
	expect(t, x.read("/upload-sessions?limit=100"), "pagination.total", "100", "sessions.99.id", `"0"`)
	expect(t, x.read("/test-runs"), "pagination.total", "100")
	testtools.Equal(t, "the blobs later", blobs(numberOf(x)), 1)
	testtools.Equal(t, "the file that is kept", x.download(link).Raw, shopXML("test_pay=boom"))
	for _, table := range []string{"runs", "tests", "standings", "issues", "uploads"} {
		testtools.Equal(t, "what a deleted project has in "+table, testtools.Must(sqldb.One[int](t.Context(), &db.Conn, "SELECT COUNT(*) FROM "+table+" WHERE project = ?", deleted)), 0)
	}
	testtools.Equal(t, "its number", numberOf(gone), 0)
}

// hubOperation ends the hub.
func hubOperation(t *testing.T, h *hubProcess) {
	x := h.newTenant(t)
	x.caller.get("/healthz")
	x.caller.get("/readyz")
	holds(t, x.do("GET", "/metrics", nil).Raw, `winnow_http_requests_total{route="POST /api/v1/ingest",status="201"}`, "winnow_ingested_results_total", "go_goroutines")
	holds(t, x.do("GET", "/openapi/v1.yaml", nil).Raw, "openapi: 3.1.0")
	_, db := h.open(t)
	for _, column := range []string{"hash FROM api_keys", "password FROM users"} {
		stored := testtools.Must(sqldb.List(t.Context(), &db.Conn, sqldb.Only[string], "SELECT "+column))
		for _, secret := range []string{x.key, password, filepath.Base(h.setUp)} {
			testtools.Equal(t, "a secret is stored or logged", strings.Contains(fmt.Sprint(stored, h.logged()), secret), false)
		}
	}

	// A request that has begun outlasts the signal.
	body := `{"framework":"x","tests":[]}`
	conn := testtools.Must(net.Dial("tcp", strings.TrimPrefix(h.url, "http://")))
	defer conn.Close()
	answers := bufio.NewReader(conn)
	status := func() int {
		answer, err := http.ReadResponse(answers, nil)
		check(t, err)
		defer answer.Body.Close()
		return answer.StatusCode
	}
	fmt.Fprintf(conn, "POST /api/v1/ingest HTTP/1.1\r\nHost: hub\r\nX-API-Key: %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", x.ci.key, len(body))
	testtools.Equal(t, "the first answer", status(), 100)
	check(t, h.command.Process.Signal(syscall.SIGTERM))
	for !strings.Contains(h.logged(), `"msg":"stopping"`) {
		time.Sleep(10 * time.Millisecond)
	}
	fmt.Fprint(conn, body)
	testtools.Equal(t, "the last answer", status(), 201)
	check(t, h.command.Wait())
	if log := h.logged(); strings.Contains(log, `"level":"ERROR"`) {
		t.Errorf("the hub logged an error: %.2000s", log[strings.Index(log, `"level":"ERROR"`):])
	}
}

func TestHubRefusesBadSettings(t *testing.T) {
	t.Parallel()
	r := newRepo(t, tree{"junk.zip": "junk"})
	for args, word := range map[string]string{
		"--listen=0.0.0.0:0": "--url", "--url=hub.example.invalid": "https://HOST", "--database=mysql://x": "postgres://", "--blobs=s3://b": "AWS_ACCESS_KEY_ID",
		"--oidc-issuer=x": "--oidc-client-id", "backup --data=absent x.zip": "no hub", "restore junk.zip": "winnow hub backup",
	} {
		out := r.run(".", append([]string{"winnow", "hub", "--listen=127.0.0.1:0"}, strings.Fields(args)...)...)
		if holds(t, out.stderr, word); out.exit == 0 {
			t.Errorf("%s: exit 0", args)
		}
	}
}

// TestKilledHubLosesNothing has clients send each run until one of two copies acknowledges it, while those are killed at random.
func TestKilledHubLosesNothing(t *testing.T) {
	t.Parallel()
	env := append(testtools.S3(t), "WINNOW_HUB_DATABASE="+testtools.Postgres(t), "WINNOW_HUB_BLOBS=s3://winnow")
	var copies [2]*hubProcess
	var addresses [2]atomic.Value
	for i := range copies {
		copies[i] = startHub(t, env, "--url=http://127.0.0.1:1")
		addresses[i].Store(copies[i].url)
	}
	copies[0].setUpHub(t)
	x := copies[0].newTenant(t)
	outcomes := []string{"test_pay=boom"}
	for i := range 300 {
		outcomes = append(outcomes, fmt.Sprint("more", i, "="))
	}
	var acknowledged sync.Map
	var sent, cutOff atomic.Int32
	var isOver atomic.Bool
	var clients sync.WaitGroup
	for client := range 6 {
		clients.Go(func() {
			for n := 0; !isOver.Load(); n++ {
				id := fmt.Sprintf("c%d-%d", client, n)
				path, body := "/api/v1/ingest", any(shopRun(id, "main", id, outcomes...))
				if client%2 == 0 {
					path, body = "/api/upload", asFiles("{}", "junit.xml", shopXML(outcomes...), "id.txt", id)
				}
				for {
					r, err := (&caller{t, &hubProcess{url: addresses[rand.N(2)].Load().(string)}, x.ci.key}).try("POST", path, body, "Idempotency-Key", id)
					if err == nil && r.status >= 300 {
						t.Errorf("%s: %d %s", id, r.status, r.Raw)
					}
					if err == nil {
						break
					} else if !errors.Is(err, syscall.ECONNREFUSED) {
						cutOff.Add(1)
					}
				}
				acknowledged.Store(id, path == "/api/upload")
				sent.Add(1)
			}
		})
	}
	for kills := 0; kills < 10 || cutOff.Load() < 10; kills++ {
		for enough := sent.Load() + 1 + rand.Int32N(8); sent.Load() < enough; {
			time.Sleep(time.Millisecond)
		}
		i := rand.N(2)
		_, _ = copies[i].command.Process.Kill(), copies[i].command.Wait()
		copies[i].start(t)
		addresses[i].Store(copies[i].url)
	}
	isOver.Store(true)
	clients.Wait()

	total := fmt.Sprint(sent.Load())
	t.Logf("%s runs, and %d requests cut off", total, cutOff.Load())
	expect(t, x.read("/test-runs"), "pagination.total", total)
	expect(t, x.read("/upload-sessions"), "pagination.total", total)
	expect(t, x.read("/search-failures?limit=1"), "total", total)
	for id, hasFiles := range acknowledged.Range {
		expect(t, x.read(fmt.Sprint("/test-runs/", id, "/details?limit=1")), "pagination.total", "305")
		if hasFiles == true {
			testtools.Equal[any](t, "the file", x.download(x.read(fmt.Sprint("/reports/", id, "/browser-url?filename=id.txt")).Get("url").Str).Raw, id)
		}
	}
}
