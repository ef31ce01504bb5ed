package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"winnow/internal/manual"
	"winnow/internal/shell"
	"winnow/internal/web/page"
)

// This file has what tells an agent about a hub: its catalogs, how to get in, and the program itself.

//go:embed texts
var texts embed.FS

type object = map[string]any

const (
	cardPath    = "/.well-known/mcp/server-card.json"
	cardType    = "application/mcp-server-card+json"
	catalogPath = "/.well-known/api-catalog"
	openAPIPath = "/openapi/v1.yaml"
)

func discoveryScreens() []screen {
	return []screen{
		{"/auth", anyone, textPage("Authentication", "auth.md"), nil},
		{"/AGENTS", anyone, textPage("For agents", "AGENTS.md"), nil},
		{"/install.sh", anyone, (*visit).serveInstaller, nil},
		{"/download/winnow", anyone, (*visit).serveProgram, nil},
		{catalogPath, anyone, (*visit).serveAPICatalog, nil},
		{cardPath, anyone, (*visit).serveCard, nil},
		{"/mcp/server-card", anyone, (*visit).serveCard, nil},
		{"/.well-known/ai-catalog.json", anyone, (*visit).serveAICatalog, nil},
		{"/.well-known/ard.json", anyone, (*visit).serveAICatalog, nil},
	}
}

func textPage(title, file string) func(*visit) (*page.Page, error) {
	return func(v *visit) (*page.Page, error) {
		text, err := texts.ReadFile("texts/" + file)
		return (&page.Page{Title: title}).Add(page.Manual(strings.ReplaceAll(string(text), "ORIGIN", v.Origin))), err
	}
}

// A program is the running one. It is opened once, so that an upgrade on disk cannot part it from its checksum.
type program struct {
	content *io.SectionReader
	sum     string
}

var ownProgram = sync.OnceValues(func() (program, error) {
	path, err := os.Executable()
	if err != nil {
		return program{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return program{}, err
	}
	hash := sha256.New()
	size, err := io.Copy(hash, file)
	return program{io.NewSectionReader(file, 0, size), fmt.Sprintf("%x", hash.Sum(nil))}, err
})

func (v *visit) serveInstaller() (*page.Page, error) {
	own, err := ownProgram()
	if err != nil {
		return nil, err
	}
	script, _ := texts.ReadFile("texts/install.sh")
	return v.send(textType, fmt.Appendf(script, "hub=%s hub_platform=%s-%s hub_sum=%s; main\n", shell.Quote(v.Origin), runtime.GOOS, runtime.GOARCH, own.sum))
}

func (v *visit) serveProgram() (*page.Page, error) {
	own, err := ownProgram()
	if err == nil {
		v.w.Header().Set("Content-Type", "application/octet-stream")
		http.ServeContent(v.w, v.r, "", time.Time{}, io.NewSectionReader(own.content, 0, own.content.Size()))
	}
	return nil, err
}

// serveAPICatalog follows RFC 9727.
func (v *visit) serveAPICatalog() (*page.Page, error) {
	to := func(path, kind string) []object { return []object{{"href": v.Origin + path, "type": kind}} }
	v.w.Header().Set("Link", "<"+v.Origin+catalogPath+`>; rel="api-catalog"`)
	return v.sendJSON(`application/linkset+json; profile="https://www.rfc-editor.org/info/rfc9727"`, object{"linkset": []object{
		{"anchor": v.Origin + catalogPath, "item": []object{{"href": v.Origin + "/api/v1"}, {"href": v.Origin + "/mcp"}}},
		{"anchor": v.Origin + "/api/v1", "service-desc": to(openAPIPath, "application/yaml"), "service-doc": to("/docs/api", "text/html"), "status": to("/readyz", jsonType)},
		{"anchor": v.Origin + "/mcp", "service-desc": to(cardPath, cardType), "service-doc": to("/docs/api#mcp", "text/html")},
	}})
}

// domain is the hub's host, as far as a name may have its characters.
func (v *visit) domain() string {
	origin, _ := url.Parse(v.Origin)
	return strings.Trim(strings.NewReplacer(":", "-", "_", "-").Replace(origin.Hostname()), "-")
}

const hubSummary = "A team's test history: flaky tests, failure causes, durations and coverage."

func (v *visit) serveCard() (*page.Page, error) {
	labels := strings.Split(v.domain(), ".")
	slices.Reverse(labels)
	return v.sendJSON(cardType, object{
		"$schema": "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json",
		"name":    strings.Join(labels, ".") + "/winnow", "title": "winnow hub", "version": v.Version, "description": hubSummary, "websiteUrl": v.Origin + "/docs/api#mcp",
		"remotes": []object{{
			"type": "streamable-http", "url": v.Origin + "/mcp", "supportedProtocolVersions": sdk.SupportedProtocolVersions(),
			"headers": []object{{"name": "Authorization", "description": "Bearer, and a key of this hub", "isRequired": true, "isSecret": true}},
		}},
	})
}

func (v *visit) serveAICatalog() (*page.Page, error) {
	entry := func(name, title, kind, path string, queries ...string) object {
		return object{"identifier": "urn:air:" + v.domain() + ":winnow:" + name, "displayName": title, "type": kind, "url": v.Origin + path, "representativeQueries": queries}
	}
	return v.sendJSON("application/ai-catalog+json", object{"specVersion": "1.0", "host": object{"displayName": "winnow hub"}, "entries": []object{
		entry("mcp", "The hub's MCP server", cardType, cardPath, "Which tests are flaky?", "Why did the latest run fail?"),
		entry("api", "The hub's API", "application/vnd.oai.openapi+json", "/openapi/v1.json", "Upload a test report", "List the slowest tests"),
		entry("skill", "The winnow skill", "text/markdown", manual.SkillsPath+skillName+"/SKILL.md", "Which tests does my change need?", "Is this failure mine?"),
	}})
}
