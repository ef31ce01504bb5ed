package hub

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"winnow/internal/analytics"
	"winnow/internal/intake"
	"winnow/internal/loopback"
	"winnow/internal/mcp"
	"winnow/internal/op"
	"winnow/internal/profile"
	"winnow/internal/refusal"
	"winnow/internal/team"
	"winnow/internal/toolbox"
)

// This file has what winnow's own command line and MCP clients ask of a hub.

func clientRoutes() []route {
	return []route{
		on("POST /api/v1/verdicts", "judgeRun", team.Read, "Say what a run's failures mean, and record nothing", judge).takes(intake.MaxRun),
		on("POST /api/v1/functions/{name}", "callFunction", team.Read, "Call a function of code mode, or a query", callFunction).takes(intake.MaxRequest),
		on("PUT /api/v1/footprints/{commitSha}", "putFootprints", team.Upload, "Store the footprints of a commit", putFootprints).takes(intake.MaxRun),
		on("GET /api/v1/footprints", "getFootprints", team.Read, "Give the footprints of the first of some commits that has any", getFootprints),
	}
}

type judgeArgs struct {
	with[analytics.Ingest]
	Compare string `json:"compare" help:"a branch to compare with, in place of the default one"`
}

func judge(c *call, args judgeArgs) (*analytics.Verdicts, error) {
	p, err := c.project(args.ProjectID)
	if err != nil {
		return nil, err
	}
	return c.Judge(c.ctx, p, &args.Body, args.Compare)
}

type functionArgs struct {
	with[map[string]jsontext.Value]
	Name string `json:"name" help:"such as get_flaky_tests or query_flaky"`
}

func callFunction(c *call, args functionArgs) (any, error) {
	function := op.Named(op.All(), args.Name)
	if function == nil || !function.Hosted {
		return nil, refusal.Missing.Errorf("the hub has no function %.100q; search_tools lists them, or upgrade the hub", args.Name)
	}
	result, status := function.CallJSON(c.ctx, c.env(args.ProjectID), toolbox.Encode(args.Body))
	if status != nil {
		return nil, status
	}
	return result, nil
}

type putFootprintsArgs struct {
	with[raw]
	Commit string `json:"commitSha" help:"the commit's whole hash"`
}

func putFootprints(c *call, args putFootprintsArgs) (outcome, error) {
	p, err := c.project(args.ProjectID)
	if err == nil {
		err = c.SetFootprints(c.ctx, c.actor, p, args.Commit, args.Body)
	}
	return done, err
}

type getFootprintsArgs struct {
	analytics.Scope
	Commits string `json:"commits" is:"required" help:"whole hashes, with commas between"`
}

func getFootprints(c *call, args getFootprintsArgs) (raw, error) {
	p, err := c.project(args.ProjectID)
	if err != nil {
		return nil, err
	}
	return c.Footprints(c.ctx, p, strings.Split(args.Commits, ","))
}

// A tenant is what operations see of the hub: the projects of one key.
type tenant struct {
	*call
	// usual is the project of a call that names none.
	usual string
}

func (c *call) env(project string) *op.Env {
	return &op.Env{Host: tenant{c, project}, Profile: profile.Hub(), Getenv: func(string) string { return "" }, Note: func(string) {}, Warn: func(string) {}}
}

func (t tenant) Project(ctx context.Context, id string) (*analytics.Project, error) {
	p, err := t.Team.Project(ctx, t.actor, cmp.Or(id, t.usual), team.Read)
	if err != nil {
		return nil, err
	}
	return t.Intake.Project(p), nil
}

func (t tenant) Projects(_ context.Context, args op.ProjectsArgs) (*op.Projects, error) {
	list, err := listProjects(t.call, args)
	projects := &op.Projects{Projects: []op.ProjectRow{}, Total: list.Page.Total}
	for _, p := range list.Projects {
		o := p.Organization
		projects.Projects = append(projects.Projects, op.ProjectRow{ID: p.ID, Name: p.Name, Description: p.Description, Organization: op.Organization{ID: o.ID, Name: o.Name, Slug: o.Slug}})
	}
	return projects, err
}

func (t tenant) Ingest(ctx context.Context, project string, run *analytics.Ingest) (*analytics.Receipt, error) {
	p, err := t.Team.Project(ctx, t.actor, cmp.Or(project, t.usual), team.Upload)
	if err != nil {
		return nil, err
	}
	return t.Intake.Ingest(ctx, p, run)
}

func (t tenant) Hide(err error) string { return t.hide(err) }

// isForeign reports whether a request is from another site's page. One that has
// pointed its own name at a hub on this machine shows by its Host.
func (h *Hub) isForeign(r *http.Request) bool {
	own, _ := url.Parse(h.Team.Origin)
	if loopback.Is(own.Host) && !loopback.Is(r.Host) {
		return true
	}
	origin := r.Header.Get("Origin")
	given, err := url.Parse(origin)
	return origin != "" && origin != h.Team.Origin && (err != nil || !loopback.Is(own.Host) || given.Host != r.Host)
}

func (h *Hub) serveMCP(w http.ResponseWriter, r *http.Request) {
	if h.isForeign(r) {
		h.fail(w, r, refusal.Forbidden.Errorf("requests from other web pages are refused; call %s/mcp from a program", h.Team.Origin))
		return
	}
	actor, err := h.authenticate(r)
	var release func()
	if err == nil {
		release, err = acquire(r.Context(), h.scripts)
	}
	if err != nil {
		h.fail(w, r, err)
		return
	}
	defer release()
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(2 * time.Minute))
	tools := []string{"execute_code", "search_tools"}
	if actor.Project == "" {
		tools = append(tools, "list_projects")
	}
	c := &call{Hub: h, ctx: r.Context(), r: r, actor: actor}
	mcp.ServeHTTP(w, r, toolbox.Hosted(c.env(""), tools...), h.Version)
}
