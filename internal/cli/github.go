package cli

import (
	"context"
	"fmt"
	"os"

	"winnow/internal/op"
)

// This file tells GitHub Actions about a run, with a job summary and annotations.

// tellGitHub does nothing elsewhere, or for a result that is not a run.
func (in *invocation) tellGitHub(ctx context.Context, result any) {
	file := os.Getenv("GITHUB_STEP_SUMMARY")
	run, _ := result.(*op.TestRun)
	if imported, ok := result.(*op.Import); ok && imported.RunID != nil {
		run = &op.TestRun{Findings: imported.Findings}
	}
	if run == nil || file == "" && os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	// Under --json, this is the stream that the tests' output goes to.
	annotate(in.env.Stdout, run.Findings, in.env.RepositoryPaths(ctx))
	if file == "" {
		return
	}
	if err := appendSummary(file, summaryHead(run), summaryBody(run.Findings)); err != nil {
		in.env.Warn(fmt.Sprintf("the job summary is not written: %v; check GITHUB_STEP_SUMMARY", err))
	}
}
