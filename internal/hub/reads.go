package hub

import (
	"cmp"
	"context"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/op"
	"winnow/internal/report"
	"winnow/internal/team"
	"winnow/internal/text"
)

// This file has Gaffer's routes that read. Some nest what a function gives flat.

const inProject = "/api/v1/user/projects/{projectId}"

// ask declares a question about the project in the path.
func ask[A interface{ Project() string }, R any](path, id, summary string, answer func(context.Context, *analytics.Project, A) (R, error)) route {
	return on("GET "+inProject+path, id, team.Read, summary, func(c *call, args A) (result R, err error) {
		p, err := c.project(args.Project())
		if err != nil {
			return result, err
		}
		return answer(c.ctx, c.Project(p), args)
	})
}

func readRoutes() []route {
	return []route{
		on("GET /api/v1/project", "getProject", team.Read, "Show the key's project", ownProject),
		on("GET /api/v1/user/projects", "listProjects", team.Read, "List the projects that the key reaches", listProjects),
		ask("/health", "getProjectHealth", "Score the suite", health),
		ask("/test-history", "getTestHistory", "List the results of a test, or of a file's tests", testHistory),
		ask("/flaky-tests", "getFlakyTests", "List the flaky tests", analytics.FlakyTests),
		ask("/test-runs", "listTestRuns", "List the runs, newest first", testRuns),
		ask("/test-runs/{testRunId}/details", "getTestRunDetails", "List a run's results", analytics.RunDetails),
		ask("/test-runs/{testRunId}/failure-clusters", "getFailureClusters", "Group a run's failures by their cause", analytics.FailureClusters),
		ask("/test-runs/{testRunId}/logs", "getTestRunLogs", "List a run's logs, or read one", analytics.RunLogs),
		ask("/slowest-tests", "getSlowestTests", "Rank the tests by their p95 duration", analytics.SlowestTests),
		ask("/compare-test", "compareTestMetrics", "Compare one test on two commits, or in two runs", analytics.CompareTest),
		ask("/search-failures", "searchFailures", "Search past failures", analytics.SearchFailures),
		ask("/coverage-summary", "getCoverageSummary", "Give the latest coverage, and its trend", analytics.CoverageSummary),
		ask("/coverage/files", "getCoverageFiles", "List the files of the latest coverage", analytics.CoverageFiles),
		ask("/coverage/risk-areas", "getCoverageRiskAreas", "Rank the poorly covered files that have a part in failures", riskAreas),
		ask("/reports/{testRunId}/browser-url", "getReportBrowserUrl", "Give a signed link to a run's report", analytics.ReportLink),
		ask("/upload-sessions", "listUploadSessions", "List the uploads, newest first", uploadSessions),
		ask("/upload-sessions/{sessionId}", "getUploadSession", "Show an upload, and what it holds", uploadSession),
		on("GET /api/v1/user/test-runs/{testRunId}/report", "getReport", team.Read, "List a run's files, with signed links", runFiles),
	}
}

type projectAnswer struct {
	Project *team.Project `json:"project"`
}

func ownProject(c *call, args analytics.Scope) (projectAnswer, error) {
	p, err := c.project(args.ProjectID)
	return projectAnswer{p}, err
}

type projectList struct {
	Projects []team.Project `json:"projects"`
	Page     analytics.Page `json:"pagination"`
}

func listProjects(c *call, args op.ProjectsArgs) (projectList, error) {
	all, err := c.Team.Projects(c.ctx, c.actor, args.Organization)
	rest := all[min(args.Offset, len(all)):]
	return projectList{orEmpty(rest[:min(args.Limit, len(rest))]), analytics.PageOf(args.Limit, args.Offset, len(all))}, err
}

func orEmpty[T any](rows []T) []T { return append([]T{}, rows...) }

type healthAnswer struct {
	Analytics struct {
		ProjectID string `json:"projectId"`
		analytics.Health
		// Tests counts the results of the period that passed or failed.
		Tests    int       `json:"totalTests"`
		Computed time.Time `json:"computedAt"`
	} `json:"analytics"`
}

func health(ctx context.Context, p *analytics.Project, args analytics.PeriodArgs) (answer healthAnswer, err error) {
	h, err := analytics.ProjectHealth(ctx, p, args)
	if a := &answer.Analytics; err == nil {
		a.ProjectID, a.Health, a.Tests, a.Computed = p.ID, *h, h.Results, p.Now
	}
	return answer, err
}

type historyAnswer struct {
	Results []pastResult `json:"history"`
	Summary struct {
		analytics.HistorySummary
		By    string `json:"searchedBy" enum:"testName fullName filePath"`
		Value string `json:"searchValue"`
	} `json:"summary"`
	Truncated bool `json:"truncated,omitempty"`
}

type pastResult struct {
	RunID   string    `json:"testRunId"`
	Created time.Time `json:"createdAt"`
	Branch  string    `json:"branch,omitempty"`
	Commit  string    `json:"commitSha,omitempty"`
	Test    pastTest  `json:"test"`
}

type pastTest struct {
	ID       string  `json:"testId"`
	Name     string  `json:"name"`
	Status   string  `json:"status" enum:"passed failed skipped"`
	Duration float64 `json:"durationMs"`
	File     string  `json:"filePath,omitempty"`
	Message  *string `json:"message"`
}

func testHistory(ctx context.Context, p *analytics.Project, args analytics.HistoryArgs) (*historyAnswer, error) {
	h, err := analytics.TestHistory(ctx, p, args)
	if err != nil {
		return nil, err
	}
	answer := &historyAnswer{Results: make([]pastResult, len(h.Results)), Truncated: h.Truncated}
	for i, r := range h.Results {
		answer.Results[i] = pastResult{r.RunID, r.Created, r.Branch, r.Commit, pastTest{r.TestID, r.Name, r.Status, r.Duration, r.File, text.OrNull(r.Message)}}
	}
	answer.Summary.HistorySummary = h.Summary
	for _, by := range [][2]string{{"filePath", args.File}, {"testName", args.Name}, {"fullName", args.FullName}} {
		if by[1] != "" {
			answer.Summary.By, answer.Summary.Value = by[0], by[1]
		}
	}
	return answer, nil
}

type runList struct {
	Runs []runRow       `json:"testRuns"`
	Page analytics.Page `json:"pagination"`
}

type runRow struct {
	ID        string            `json:"id"`
	UniqueID  string            `json:"uniqueId"`
	Branch    string            `json:"branch,omitempty"`
	Commit    string            `json:"commitSha,omitempty"`
	Framework string            `json:"framework,omitempty"`
	Tags      map[string]string `json:"tags"`
	Summary   report.Summary    `json:"summary"`
	Created   time.Time         `json:"createdAt"`
	Green     bool              `json:"green"`
}

func testRuns(ctx context.Context, p *analytics.Project, args analytics.RunsArgs) (*runList, error) {
	runs, err := analytics.TestRuns(ctx, p, args)
	if err != nil {
		return nil, err
	}
	list, ids := &runList{make([]runRow, len(runs.Runs)), runs.Page}, make([]string, len(runs.Runs))
	for i, r := range runs.Runs {
		ids[i] = r.ID
		list.Runs[i] = runRow{r.ID, r.ID, r.Branch, r.Commit, r.Run.Framework, analytics.TagsOf(r.Run), r.Run.Summary, r.Created, r.Green}
	}
	given, err := p.Tags(ctx, ids)
	for _, row := range list.Runs {
		for key, value := range given[row.ID] {
			row.Tags[key] = cmp.Or(row.Tags[key], value)
		}
	}
	return list, err
}

type riskAnswer struct {
	*analytics.Risks
	Params struct {
		Days      int     `json:"days"`
		Threshold float64 `json:"coverageThreshold"`
	} `json:"analysisParams"`
}

func riskAreas(ctx context.Context, p *analytics.Project, args analytics.RiskArgs) (answer riskAnswer, err error) {
	answer.Params.Days, answer.Params.Threshold = args.Days, args.Below
	answer.Risks, err = analytics.RiskAreas(ctx, p, args)
	return answer, err
}

func uploadSessions(ctx context.Context, p *analytics.Project, args analytics.ListArgs) (*analytics.Sessions, error) {
	return analytics.UploadStatus(ctx, p, analytics.SessionArgs{ListArgs: args})
}

type sessionArgs struct {
	analytics.Scope
	ID string `json:"sessionId" help:"the upload's id, which is its run's too"`
}

func uploadSession(ctx context.Context, p *analytics.Project, args sessionArgs) (*analytics.Sessions, error) {
	return analytics.UploadStatus(ctx, p, analytics.SessionArgs{SessionID: args.ID})
}

type runArgs struct {
	ID string `json:"testRunId" help:"a run's whole id"`
}

func runFiles(c *call, args runArgs) (*analytics.Reports, error) {
	_, p, err := c.Team.FindUpload(c.ctx, c.actor, args.ID, c.scope)
	if err != nil {
		return nil, err
	}
	return analytics.ReportFiles(c.ctx, c.Project(p), analytics.RunArgs{RunID: args.ID})
}
