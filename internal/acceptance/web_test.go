package acceptance

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	reading "github.com/yuin/goldmark/v2/parser"
	rendering "github.com/yuin/goldmark/v2/renderer/html"

	"winnow/internal/testtools"
)

func (b *browser) fetch(address, accept string) (reply, string) {
	request := testtools.Must(http.NewRequest(http.MethodGet, address, nil))
	request.Header = b.header.Clone()
	request.Header.Set("Accept", accept)
	answer, err := b.client.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer answer.Body.Close()
	return reply{status: answer.StatusCode, header: answer.Header}, string(testtools.Must(io.ReadAll(answer.Body)))
}

// rendered returns Markdown as a lenient reader would show it.
func rendered(markdown string) string {
	var out bytes.Buffer
	tree := reading.New(reading.WithExtensions(extension.NewGFMParser())).Parse([]byte(markdown))
	_ = rendering.New(rendering.WithExtensions(extension.NewGFMHTMLRenderer()), rendering.WithUnsafe()).Render(&out, []byte(markdown), tree)
	return out.String()
}

// crawl follows every link within a server, and returns the answers by their addresses.
func (b *browser) crawl(skip string, starts ...string) map[string]string {
	origin, pages, anchors := b.hub.url, map[string]string{}, map[string]string{}
	inHTML, inText := regexp.MustCompile(`(?:href|src)="([^"]*)"`), regexp.MustCompile(`["(]((?:`+regexp.QuoteMeta(origin)+`|/\.well-known)[^")\s]*)`)
	type link struct{ from, to string }
	var queue []link
	for _, start := range starts {
		queue = append(queue, link{origin, start})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		to := testtools.Must(testtools.Must(url.Parse(queue[0].from)).Parse(queue[0].to))
		address, anchor, _ := strings.Cut(to.String(), "#")
		if !strings.HasPrefix(address, origin) || skip != "" && strings.HasPrefix(to.Path, skip) {
			continue
		} else if anchor != "" {
			anchors[to.String()] = queue[0].from
		}
		if _, isSeen := pages[address]; isSeen {
			continue
		}
		answer, text := b.fetch(address, "*/*")
		// The MCP server is there, and wants a key.
		if pages[address] = text; answer.status != http.StatusOK && (to.Path != "/mcp" || answer.status == http.StatusNotFound) {
			b.t.Errorf("%s leads to %s, which answers %d: %.300s", queue[0].from, address, answer.status, text)
		}
		pattern := inText
		if kind := answer.header.Get("Content-Type"); strings.HasPrefix(kind, "text/html") {
			pattern = inHTML
		} else if strings.HasPrefix(kind, "text/markdown") || strings.HasSuffix(address, ".txt") {
			pattern, text = inHTML, rendered(text)
		}
		for _, found := range pattern.FindAllStringSubmatch(text, -1) {
			queue = append(queue, link{address, html.UnescapeString(found[1])})
		}
	}
	for address, from := range anchors {
		path, anchor, _ := strings.Cut(address, "#")
		if _, text := b.fetch(strings.TrimSuffix(strings.TrimSuffix(path, "index.md"), ".md"), "text/html"); !strings.Contains(text, ` id="`+anchor+`"`) {
			b.t.Errorf("%s leads to %s, which has no such heading", from, address)
		}
	}
	return pages
}

func TestNoLinkForAgentsIsBroken(t *testing.T) {
	t.Parallel()
	h := startHub(t, nil)
	h.setUpHub(t)
	pages := h.browser(t).crawl("", "/llms.txt", "/.well-known/api-catalog", "/.well-known/ai-catalog.json", "/.well-known/agent-skills/index.json", "/docs/")
	for _, file := range testtools.Must(os.ReadDir("../../docs")) {
		if pages[h.url+"/docs/"+file.Name()] == "" {
			t.Errorf("nothing leads to %s; give it a row in the README", file.Name())
		}
	}
	holds(t, pages[h.url+"/.well-known/mcp/server-card.json"], h.url+"/mcp")

	dir := t.TempDir()
	install := exec.Command("sh")
	install.Stdin, install.Env = strings.NewReader(pages[h.url+"/install.sh"]), append(environment(), "WINNOW_INSTALL_DIR="+dir)
	if out, err := install.CombinedOutput(); err != nil || exec.Command(dir+"/winnow", "--version").Run() != nil {
		t.Errorf("install.sh: %v\n%s", err, out)
	}
}

// checkEveryPage crawls a history that holds markup, and asks for each page as Markdown too.
func (b *browser) checkEveryPage(start string) {
	pages, showing := b.crawl("/docs/", start), 0
	for address, text := range pages {
		if !strings.HasPrefix(text, "<!doctype html>") {
			continue
		}
		answer, markdown := b.fetch(address, "text/markdown")
		holds(b.t, answer.header.Get("Content-Type"), "text/markdown")
		holds(b.t, answer.header.Get("Content-Security-Policy"), "default-src 'none'")
		for _, shown := range []string{text, rendered(markdown)} {
			if found := regexp.MustCompile(`<img src=x|href="http://evil|<strong>loud|<b>work`).FindString(shown); found != "" {
				b.t.Errorf("%s has %s", address, found)
			}
		}
		if strings.Contains(html.UnescapeString(text), markup) && strings.Contains(html.UnescapeString(rendered(markdown)), markup) {
			showing++
		}
	}
	if showing < 3 {
		b.t.Errorf("%d of %d pages show the error whole", showing, len(pages))
	}
}

func TestTheHubsPages(t *testing.T) {
	t.Parallel()
	x := hubWithShop(t)
	h, project := x.caller.hub, "/projects/"+x.project
	x.checkEveryPage(project)
	badge := regexp.MustCompile(`/badge/[^/]+/tests.svg`).FindString(x.browser.get(200, project+"/settings"))
	holds(t, h.browser(t).get(200, badge), "<svg", "failing")

	agent := h.browser(t)
	_, path := agent.send(200, "GET", project+"/flaky", nil)
	testtools.Equal(t, "where a stranger is sent", path, "/login")
	agent.header.Set("Authorization", "Bearer "+x.ci.key)
	holds(t, agent.get(200, project+"/flaky.md"), "# Flaky", "test_pay")
	other := h.newTenant(t)
	for _, page := range []string{"", "/runs", "/flaky.md", "/search?q=a", "/settings"} {
		other.browser.get(404, project+page)
	}
}

func TestTheLocalPages(t *testing.T) {
	t.Parallel()
	r := newRepo(t, shopFiles)
	b := r.startUI()
	for _, page := range []string{"/", "/runs", "/flaky", "/slowest", "/coverage", "/audit"} {
		holds(t, b.get(200, page), "<code>winnow ")
	}
	r.recordShop()
	b.checkEveryPage("/")
	holds(t, b.get(200, "/change.md"), "test_rate", "tests/test_tax.py")
	holds(t, b.get(200, "/search.md?q=gateway"), "test_pay")
	holds(t, b.get(400, "/runs?offset=x"), "Offset must be")

	for _, page := range []string{"/change?ref=nope", "/file?path=../x"} {
		b.get(400, page)
	}
	holds(t, b.get(200, "/docs.md"), "# winnow")

	const flake = "tests/test_checkout.py::test_pay"
	b.post(200, "/flaky", "action", "add", "id", flake)
	b.header.Set("Sec-Fetch-Site", "cross-site")
	b.post(403, "/flaky", "action", "remove", "id", flake)
	holds(t, r.read(".winnow/quarantine.toml"), flake)

	rebound := testtools.Must(http.NewRequest(http.MethodGet, b.hub.url, nil))
	rebound.Host = "evil.invalid"
	answer, err := b.client.Do(rebound)
	check(t, err)
	defer answer.Body.Close()
	testtools.Equal(t, "the answer for another host", answer.StatusCode, http.StatusForbidden)
}

func TestAFixOnABranchLeavesTheDefaultOneFailing(t *testing.T) {
	t.Parallel()
	h := startHub(t, nil)
	h.setUpHub(t)
	x := h.newTenant(t)
	x.ingest(shopRun("red", "main", "c1", "test_pay=broken"))
	x.ingest(shopRun("green", "fix", "c2"))
	project := "/projects/" + x.project
	holds(t, x.browser.get(200, project+".md?branch=main"), "The latest run of main failed", "Health, all branches")
	test := regexp.MustCompile(`test_pay\]\(([^)]*)`).FindStringSubmatch(x.browser.get(200, project+"/runs/red.md"))
	holds(t, x.browser.get(200, test[1]), "Failing on main.")
}

// sizedRun has one failure in a hundred, of seven causes.
func sizedRun(id string, size int) map[string]any {
	tests := make([]map[string]any, size)
	for i := range tests {
		tests[i] = map[string]any{"name": fmt.Sprint("test_case_", i), "filePath": fmt.Sprintf("tests/test_%s_%d.py", id, i/20), "status": "passed", "durationMs": i % 500}
		if i%100 == 0 {
			tests[i]["status"], tests[i]["error"] = "failed", strings.Fields("KeyError TypeError ValueError OSError IndexError NameError TimeoutError")[i/100%7]+": no good"
		}
	}
	return map[string]any{"runId": id, "framework": "pytest", "branch": "main", "tests": tests}
}

func TestARunsTestsArePaged(t *testing.T) {
	t.Parallel()
	h := startHub(t, nil)
	h.setUpHub(t)
	x, seen := h.newTenant(t), map[string]int{}
	x.ingest(sizedRun("a", 120))
	var lengths []int
	for next := []string{"", "/projects/" + x.project + "/runs/a.md?status=passed"}; next != nil; {
		page := x.browser.get(200, strings.Replace(next[1], "/a?", "/a.md?", 1))
		names := regexp.MustCompile(`test_case_\d+`).FindAllString(page, -1)
		for _, name := range names {
			seen[name]++
		}
		lengths, next = append(lengths, len(names)), regexp.MustCompile(`Next tests →\]\(([^)]*)`).FindStringSubmatch(page)
	}
	testtools.Equal(t, "the pages' lengths", lengths, []int{50, 50, 18})
	testtools.Equal(t, "the tests on all", len(seen), 118)
}

// BenchmarkRunPage takes turns between the page of a run of 500 tests and that of one of 50,000.
func BenchmarkRunPage(b *testing.B) {
	_, x := benchHub(b, "")
	x.ingest(sizedRun("small", 500))
	x.ingest(sizedRun("large", 50_000))
	var small, ratios []float64
	for b.Loop() {
		one := timed(func() { x.browser.get(200, "/projects/"+x.project+"/runs/small") })
		hundred := timed(func() { x.browser.get(200, "/projects/"+x.project+"/runs/large") })
		small, ratios = append(small, 1000*one), append(ratios, hundred/one)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(small), "small-ms")
	b.ReportMetric(median(ratios), "large/small")
}
