package web

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"winnow"
	"winnow/internal/manual"
	"winnow/internal/runfiles"
	"winnow/internal/shell"
	"winnow/internal/web/page"
)

// This file serves the manual, to people and to agents.

func docScreens() []screen {
	return []screen{
		{"/assets/{name}", anyone, func(v *visit) (*page.Page, error) { return v.sendFile(page.Assets, "assets/"+v.r.PathValue("name")) }, nil},
		{"/docs/{$}", anyone, (*visit).docPage, nil},
		{"/docs/{name}", anyone, (*visit).docPage, nil},
		{"/docs/{name}/{$}", anyone, (*visit).docPage, nil},
		{"/docs/search", anyone, (*visit).docSearchPage, nil},
		{"/docs/search.json", anyone, func(v *visit) (*page.Page, error) {
			return v.sendJSON(jsonType, map[string]any{"results": v.searchDocs()})
		}, nil},
		{"/llms.txt", anyone, (*visit).serveIndex, nil},
		{"/llms-full.txt", anyone, (*visit).serveAllDocs, nil},
		{"/webmcp.json", anyone, (*visit).serveFacts, nil},
		{manual.SkillsPath + "{name...}", anyone, (*visit).serveSkills, nil},
	}
}

const (
	jsonType = "application/json"
	textType = "text/plain; charset=utf-8"
)

func (v *visit) sendFile(files fs.FS, name string) (*page.Page, error) {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, errNoPage
	} else if path.Ext(name) == ".md" {
		return v.send(page.MarkdownType, data)
	}
	return v.send(runfiles.ContentType(name), data)
}

// gafferPages has the pages of the manual that take the place of Gaffer's.
var gafferPages = map[string]string{"cli": "commands", "mcp": "agents"}

func (v *visit) docSearch() page.Form {
	form := v.filter(page.Field{Name: "q", Label: "Search the manual", Type: "search"})
	form.Action = "/docs/search"
	return form
}

func (v *visit) docPage() (*page.Page, error) {
	name := v.r.PathValue("name")
	found := manual.Find(cmp.Or(gafferPages[name], name))
	if found == nil {
		return v.sendFile(winnow.Files, "docs/"+name)
	}
	p := &page.Page{Title: found.Title, Trail: page.Line{page.Link("Manual", "/docs/")}}
	if name == "" && !page.WantsMarkdown(v.r) {
		p.Trail = nil
		p.Add(v.docSearch())
	}
	return p.Add(page.Manual(found.Body)), nil
}

func (v *visit) searchDocs() []manual.Hit {
	hits := manual.Search(v.query("q"))
	for i := range hits {
		hits[i].URL = v.Origin + hits[i].URL
	}
	return hits
}

func (v *visit) docSearchPage() (*page.Page, error) {
	p := (&page.Page{Title: "Search the manual", Trail: page.Line{page.Link("Manual", "/docs/")}}).Add(v.docSearch())
	hits := manual.Search(v.query("q"))
	for _, hit := range hits {
		p.Add(page.Paragraph{page.Link(hit.Title, hit.URL), page.Below.Of(strings.ReplaceAll(hit.Excerpt, "`", ""))})
	}
	if len(hits) == 0 && v.query("q") != "" {
		p.Add(page.Paragraph{page.Text("No section has any of these words.")})
	}
	return p, nil
}

const summary = "winnow says which tests a change needs, and what their failures mean: new, pre-existing or flaky, which share a cause, and which edit broke them."

// serveIndex follows llmstxt.org.
func (v *visit) serveIndex() (*page.Page, error) {
	var out strings.Builder
	item := func(name, path, note string) { fmt.Fprintf(&out, "- [%s](%s%s): %s\n", name, v.Origin, path, note) }
	fmt.Fprintf(&out, "# winnow\n\n> %s\n\nEvery page of this server also answers in Markdown, to `Accept: text/markdown` or with `.md` after its path.\n\n## This server\n\n", summary)
	if v.Hub == nil {
		item("Overview", "/index.md", "The test history of the project on this machine")
	} else {
		item("For agents", "/AGENTS.md", "How to use this hub")
		item("Authentication", "/auth.md", "How to get a key")
		item("OpenAPI", "/openapi/v1.yaml", "Every route")
		item("MCP server card", "/.well-known/mcp/server-card.json", "Code mode over the team's history")
		item("Installer", "/install.sh", "The command line, as this hub runs it")
	}
	item("Skill", manual.SkillsPath+"winnow/SKILL.md", "When to run which command, and when to leave a failure alone")
	out.WriteString("\n## Manual\n\n")
	for _, p := range manual.Pages() {
		item(p.Title, "/docs/"+cmp.Or(p.Name, "index")+".md", p.Topic)
	}
	out.WriteString("\n## Optional\n\n")
	item("The whole manual", "/llms-full.txt", "All pages in one file")
	return v.send(textType, []byte(out.String()))
}

func (v *visit) serveAllDocs() (*page.Page, error) {
	var out strings.Builder
	for _, p := range manual.Pages() {
		body := strings.NewReplacer("](/", "]("+v.Origin+"/", "](#", "]("+v.Origin+p.Path()+"#").Replace(p.Body)
		fmt.Fprintf(&out, "# %s\n\n%s\n\n", p.Title, body)
	}
	return v.send(textType, []byte(out.String()))
}

// serveFacts gives the answers of the tools that pages register.
func (v *visit) serveFacts() (*page.Page, error) {
	type answer = map[string]any
	facts := answer{
		"get_pricing": answer{"price": 0, "licence": "MIT", "message": "winnow is free software, and this server is its operator's own. It has no plans and no quotas."},
		"install_mcp": answer{
			"transport": "stdio", "command": "claude mcp add winnow -- winnow serve-mcp",
			"message": "These pages show one machine's history. Run the command in its project, or `winnow init`.", "docs": v.Origin + "/docs/agents",
		},
		"signup_url": answer{"url": nil, "message": "These pages show one machine's history, and need no account."},
	}
	if v.Hub != nil {
		facts["install_mcp"] = answer{
			"transport": "streamable-http", "url": v.Origin + "/mcp", "command": v.mcpCommand(), "message": "KEY is a key of this hub.", "docs": v.Origin + "/auth.md",
		}
		facts["signup_url"] = answer{"url": nil, "signInUrl": v.Origin + "/login", "message": "Nobody can sign up on this hub. An admin of your organisation gives you a link that invites you."}
	}
	return v.sendJSON(jsonType, facts)
}

func (v *visit) mcpCommand() string {
	return `claude mcp add --transport http winnow-hub ` + shell.Quote(v.Origin+"/mcp") + ` --header "Authorization: Bearer $KEY"`
}
