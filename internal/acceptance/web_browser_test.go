package acceptance

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"winnow/internal/testtools"
)

// markup is what a user's text may hold.
const markup = "<img src=x onerror=alert(1)> [click](http://evil.invalid) **loud** | `tick`"

// recordShop gives a history with a flake, and ends with a run that has that and two new failures.
func (r *repo) recordShop() {
	r.shop(0, "")
	r.shop(1, "", "test_pay=TimeoutError: gateway")
	r.git("checkout", "-q", "-b", "<b>work</b>")
	r.write(tree{"tests/test_tax.py": "def test_rate(): return 1\ndef test_label(): return 1\n"})
	r.shop(1, "", "test_pay=TimeoutError: gateway", "test_rate=KeyError: "+markup, "test_label=KeyError: "+markup)
}

// startUI returns a browser for the pages of `winnow ui`.
func (r *repo) startUI() *browser {
	command := exec.Command("winnow", "ui", "--json", "--port=0")
	command.Dir, command.Env = r.dir, r.env
	out := testtools.Must(command.StdoutPipe())
	check(r.t, command.Start())
	r.t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	line, _ := bufio.NewReader(out).ReadString('\n')
	return (&hubProcess{url: gjson.Get(line, "url").Str}).browser(r.t)
}

// hubWithShop returns a tenant of a new hub, whose project has what recordShop gives.
func hubWithShop(t *testing.T) *tenant {
	h := startHub(t, nil)
	h.setUpHub(t)
	x, r := h.newTenant(t), newRepo(t, shopFiles)
	r.env = append(r.env, x.variables(h.url)...)
	r.recordShop()
	return x
}

func browse(t *testing.T, plan map[string]any) {
	home := t.TempDir()
	testtools.LinkNodeModules(t, home)
	script := filepath.Join(home, "browse.mjs")
	check(t, os.WriteFile(script, testtools.Must(os.ReadFile("testdata/clients/browse.mjs")), 0o666))
	plan["program"] = testtools.System(t, "chromium")
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	if out, err := exec.CommandContext(ctx, "node", script, string(testtools.Must(json.Marshal(plan)))).CombinedOutput(); err != nil || string(out) != "done\n" {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestTheHubInABrowser(t *testing.T) {
	t.Parallel()
	x := hubWithShop(t)
	device := x.startDevice("upload")
	browse(t, map[string]any{
		"origin": x.caller.hub.url, "email": x.email, "password": password, "device": device.Get("verification_uri_complete").Str,
		"paths": []string{"/projects/" + x.project + "/settings", "/organizations/" + x.organization},
	})
	holds(t, x.poll(200, device.Get("device_code").Str).Get("access_token").Str, "gfr_")
}

func TestTheLocalPagesInABrowser(t *testing.T) {
	t.Parallel()
	r := newRepo(t, shopFiles)
	r.write(tree{"tax.py": "def rate():\n    return 1\n"})
	r.commit()
	r.recordShop()
	browse(t, map[string]any{"origin": r.startUI().hub.url, "paths": []string{"/flaky", "/change", "/risk", "/docs/dashboard"}})
}
