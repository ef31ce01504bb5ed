package acceptance

import (
	"flag"
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"winnow/internal/testtools"
)

var conformance = flag.String("conformance", "", "the folder of the outside checks of a hub")

func TestHubConforms(t *testing.T) {
	if *conformance == "" {
		t.Skip("takes some minutes; ask for it with `make conformance`")
	}
	// No check may make the hub ask GitHub for its keys.
	h := startHub(t, []string{"WINNOW_HUB_DATABASE=" + testtools.Postgres(t)}, "--github-issuer="+startProvider(t).URL)
	h.setUpHub(t)
	run := func(t *testing.T, argv ...string) {
		command := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		command.Dir = t.TempDir()
		out, err := command.CombinedOutput()
		if t.Logf("%s", out); err != nil {
			t.Error(err)
		}
	}
	t.Run("MCP", func(t *testing.T) {
		// The suite sends no key.
		key := h.newTenant(t).key
		keyed := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(testtools.Must(url.Parse(h.url)))
			r.Out.Host = r.In.Host
			r.Out.Header.Set("Authorization", "Bearer "+key)
		}})
		defer keyed.Close()
		for suite, scenarios := range map[string]string{
			"older": "server-initialize ping tools-list dns-rebinding-protection",
			"newer": "tools-list caching http-header-validation dns-rebinding-protection",
		} {
			for scenario := range strings.FieldsSeq(scenarios) {
				argv := []string{"node", filepath.Join(*conformance, "node_modules", suite, "dist", "index.js"), "server", "--url", keyed.URL + "/mcp", "--scenario", scenario}
				if suite == "newer" {
					argv = append(argv, "--spec-version", "2026-07-28")
				}
				t.Run(suite+"/"+scenario, func(t *testing.T) { run(t, argv...) })
			}
		}
	})
	t.Run("Schemathesis", func(t *testing.T) {
		// It finds ids in the answers, so with these it would soon shut itself out.
		const removals = "^(deleteProject|removeMember|setRole|revokeUserKey)$"
		for _, pass := range []struct {
			filter, examples string
			hasIDs           bool
		}{{"--exclude", "30", true}, {"--exclude", "5", false}, {"--include", "30", true}} {
			x, settings := h.newTenant(t), ""
			// With made-up ids alone, most answers would be 404.
			if x.fill(); pass.hasIDs {
				session := x.ci.must(201, "POST", "/api/upload/session", "{}").Get("uploadSessionId").Str
				settings = fmt.Sprintf("[parameters]\nprojectId = %q\norganizationId = %q\ntestRunId = 'r3'\nsessionId = 'r3'\nuploadSessionId = %q\n", x.project, x.organization, session)
			}
			run(t, filepath.Join(*conformance, "bin", "schemathesis"), "--config-file", newRepo(t, tree{"ids.toml": settings}).path("ids.toml"),
				"run", h.url+"/openapi/v1.json", "--header", "X-API-Key: "+x.key, pass.filter+"-operation-id-regex", removals,
				"--checks", "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance",
				"--phases", "coverage,fuzzing", "--max-examples", pass.examples)
			if pass.filter == "--exclude" {
				x.caller.get(x.in + "/health")
			}
		}
		if log := h.logged(); strings.Contains(log, `"level":"ERROR"`) {
			t.Errorf("%s", regexp.MustCompile(`(?m)^.*"level":"ERROR".*$`).FindAllString(log, 10))
		}
	})
}
