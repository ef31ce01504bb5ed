package op

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/history"
	"winnow/internal/runfiles"
)

// gafferFunctions declares what Gaffer's scripts call.
func gafferFunctions() []*Operation {
	return []*Operation{
		question("get_project_health", "health", "health score pass rate trend overview", "Score the suite, with its pass rate in percent", analytics.ProjectHealth),
		question("get_test_history", "testing", "history pass fail stability regression", "List the results of a test or of a file's tests, newest first", analytics.TestHistory),
		question("get_flaky_tests", "testing", "flaky flip inconsistent non-deterministic intermittent", "List the flaky tests, with the evidence", analytics.FlakyTests),
		question("list_test_runs", "testing", "runs list commit branch recent latest", "List the runs, newest first", analytics.TestRuns),
		question("get_test_run_details", "testing", "details results errors stack traces test cases", "List a run's results, failures first", analytics.RunDetails),
		question("get_failure_clusters", "testing", "failure clusters root cause error grouping suspects", "Group a run's failures by their cause", analytics.FailureClusters),
		question("get_slowest_tests", "testing", "slow performance duration p95 bottleneck", "Rank the tests by their p95 duration", analytics.SlowestTests),
		question("compare_test_metrics", "testing", "compare before after regression delta", "Compare one test on two commits, or in two runs", analytics.CompareTest),
		question("search_failures", "testing", "search failure error message grep find", "Search past failures by name, error or trace", analytics.SearchFailures),
		question("get_coverage_summary", "coverage", "coverage summary lines branches functions trend", "Give the latest coverage in percent, and its trend", analytics.CoverageSummary),
		question("get_coverage_for_file", "coverage", "coverage file path lines branches", "Give the coverage of up to 10 files that match a path", analytics.FileCoverage),
		question("get_untested_files", "coverage", "untested zero coverage missing tests", "List the least covered files", analytics.UntestedFiles),
		question("find_uncovered_failure_areas", "coverage", "risk uncovered failures low coverage", "Rank the poorly covered files that have a part in failures", analytics.RiskAreas),
		question("get_report", "reports", "report files download artifacts", "List the report files of a recent run, with their URLs", analytics.ReportFiles),
		question("get_report_browser_url", "reports", "browser url view report open", "Give the URL of a recent run's report", analytics.ReportLink),
		question("get_test_run_logs", "reports", "logs output stdout stderr grep lines", "Read or search what a recent run printed", analytics.RunLogs),
		question("get_upload_status", "uploads", "upload status processing ci ready session", "Show the runs as upload sessions", analytics.UploadStatus),
		function("upload_test_results", "uploads", "upload ingest submit publish record results write", Adds, "Record test results as a run", uploadResults).hosted(),
	}
}

// localID is the id of the one project, and of its organization. It stays the
// same when the folder moves.
const localID = "local"

// question declares a function that only reads. A project that has no history
// answers as one with no runs, and is not given one.
func question[A interface{ Project() string }, R any](name, category, keywords, summary string, ask func(context.Context, *analytics.Project, A) (R, error)) *Operation {
	return function(name, category, keywords, Reads, summary, func(ctx context.Context, env *Env, args A) (result R, err error) {
		if env.Host != nil {
			return askHost(ctx, env.Host, args.Project(), args, ask)
		}
		p, err := env.locateByID(ctx, args.Project())
		if err != nil {
			return result, err
		}
		// A run's output never leaves the machine that it ran on.
		if run, ok := any(args).(interface{ Run() string }); args.Project() != localID && (!ok || category != "reports" || !p.hasFilesOf(ctx, run.Run())) {
			if answered, err := p.askTeam(ctx, name, args.Project(), &args, &result); answered {
				return result, err
			}
		}
		own, err := p.own(ctx)
		if err != nil {
			return result, err
		}
		return ask(ctx, own, args)
	}).hosted()
}

// History returns the project's own, which is valid until e is closed, and its default branch or "".
func (e *Env) History(ctx context.Context) (own *analytics.Project, branch string, err error) {
	p, err := e.locate(ctx)
	if err != nil {
		return nil, "", err
	} else if p.repo != nil {
		branch = p.repo.DefaultBranch(ctx, p.Getenv)
	}
	own, err = p.own(ctx)
	return own, branch, err
}

func (p *project) own(ctx context.Context) (*analytics.Project, error) {
	store, err := p.openHistory(ctx)
	if errors.Is(err, history.ErrNone) {
		if store, err = history.Empty(ctx); err == nil {
			p.stores = append(p.stores, store)
		}
	}
	if err != nil {
		return nil, err
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	return &analytics.Project{ID: localID, Name: filepath.Base(p.dir), History: &store.Reader, Files: runfiles.In(p.storage), Now: now}, nil
}

func (p *project) hasFilesOf(ctx context.Context, runID string) bool {
	files, _ := runfiles.In(p.storage).List(ctx, runID, time.Now())
	return len(files) > 0
}

func (e *Env) locateByID(ctx context.Context, id string) (*project, error) {
	p, err := e.locate(ctx)
	if err == nil && id != "" && id != localID && p.hub() == nil {
		return nil, invalid("there is no project %.100q; the only one has the id %q, so give that or leave projectId out", id, localID)
	}
	return p, err
}

// ProjectsArgs is the arguments of list_projects.
type ProjectsArgs struct {
	Organization string `json:"organizationId" flag:"organization-id" help:"list only those of this ID"`
	Limit        int    `json:"limit" default:"50" range:"1..100" help:"list at most N projects"`
	Offset       int    `json:"offset" range:"0.." help:"skip the first N"`
}

// Projects is what list_projects found.
type Projects struct {
	Projects []ProjectRow `json:"projects"`
	Total    int          `json:"total"`
}

// A ProjectRow is one project.
type ProjectRow struct {
	ID           string       `json:"id"`
	Name         string       `json:"name"`
	Description  *string      `json:"description"`
	Organization Organization `json:"organization"`
}

// An Organization is who a project belongs to.
type Organization struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Slug string `json:"slug"`
}

func listProjects(ctx context.Context, env *Env, args ProjectsArgs) (theirs *Projects, err error) {
	if env.Host != nil {
		return env.Host.Projects(ctx, args)
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	if answered, err := p.askTeam(ctx, "list_projects", "", &args, &theirs); answered {
		return theirs, err
	}
	rows := []ProjectRow{}
	if args.Organization == "" || args.Organization == localID {
		rows = append(rows, ProjectRow{ID: localID, Name: filepath.Base(p.dir), Organization: Organization{localID, "This machine", localID}})
	}
	return &Projects{rows[min(args.Offset, len(rows)):], len(rows)}, nil
}
