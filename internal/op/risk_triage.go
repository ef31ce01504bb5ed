package op

import (
	"context"
)

// TriageArgs is the arguments of triage.
type TriageArgs struct {
	ScoreArgs
	TopN int `json:"top_n" default:"10" range:"1.." help:"list at most N files, gaps and stale tests"`
}

// Triage is where tests are needed most.
type Triage struct {
	TopRiskFiles []RiskRow     `json:"top_risk_files"`
	TestGaps     []TestGap     `json:"test_gaps"`
	StaleTests   []StaleTest   `json:"stale_tests"`
	Summary      TriageSummary `json:"summary"`
	// Truncated is set if there are more gaps or stale tests.
	Truncated bool `json:"truncated,omitempty"`
	UpdateSkip
}

// TriageSummary counts all the gaps of the listed files, and all stale tests.
type TriageSummary struct {
	FilesTriaged      int `json:"files_triaged"`
	TotalTestGaps     int `json:"total_test_gaps"`
	TotalStaleTests   int `json:"total_stale_tests"`
	TestEdgeCount     int `json:"test_edge_count"`
	TestResultCount   int `json:"test_result_count"`
	CouplingThreshold int `json:"coupling_threshold"`
	ActiveLocks       int `json:"active_locks"`
}

func triageRisks(ctx context.Context, env *Env, args TriageArgs) (*Triage, error) {
	a, err := assess(ctx, env, "", args.Directory, args.CodeArgs)
	if err != nil {
		return nil, err
	}
	shards, err := a.shards()
	if err != nil {
		return nil, err
	}
	limit := min(args.TopN, maxLimit)
	ranking := a.rank(scoring{proximity: true, boosted: !args.ExcludeNewFileBoost, reweights: len(shards) > 0})
	rows, top := ranking.top(limit)
	gaps, stale := a.gaps(top, limit), firstRows(a.staleTests(a.countsDisk(args.FreshnessArgs)), limit)
	a.warn()
	return &Triage{
		TopRiskFiles: rows, TestGaps: append([]TestGap{}, gaps.Items...), StaleTests: append([]StaleTest{}, stale.Items...),
		Truncated: gaps.Truncated || stale.Truncated, UpdateSkip: a.skipped.shown(),
		Summary: TriageSummary{
			FilesTriaged: len(rows), TotalTestGaps: max(gaps.Total, len(gaps.Items)), TotalStaleTests: max(stale.Total, len(stale.Items)),
			TestEdgeCount: a.TestEdges, TestResultCount: a.track.results, CouplingThreshold: a.commits.Threshold, ActiveLocks: len(a.track.locks),
		},
	}, ctx.Err()
}
