package op

import (
	"context"
	"errors"

	"winnow/internal/history"
	"winnow/internal/index"
)

// Stats counts what the index holds, as of the files on disk. The fields about
// git's history are as of HEAD.
type Stats struct {
	CodeUnits   int            `json:"code_units"`
	TestUnits   int            `json:"test_units"`
	TestEdges   int            `json:"test_edges"`
	ImportEdges int            `json:"import_edges"`
	FileHashes  int            `json:"file_hashes"`
	TestFiles   int            `json:"test_files"`
	Languages   map[string]int `json:"languages"`
	Unparsed    []string       `json:"unparsed_files"`

	Commits           int `json:"commits"`
	CommitFiles       int `json:"commit_files"`
	CoChanges         int `json:"co_changes"`
	BranchCoChanges   int `json:"branch_co_changes"`
	ChurnStats        int `json:"churn_stats"`
	BlameCache        int `json:"blame_cache"`
	TestResults       int `json:"test_results"`
	Passed            int `json:"passed"`
	Failed            int `json:"failed"`
	CouplingThreshold int `json:"coupling_threshold"`
	CoChangeQueryMin  int `json:"co_change_query_min"`

	BranchCouplingCommits int          `json:"branch_coupling_commits,omitempty"`
	ShadowGraph           *ShadowGraph `json:"shadow_graph,omitempty"`

	// These are given if the project has shards.
	Shards              []ShardStats `json:"shards,omitempty"`
	CrossShardTestEdges *int         `json:"cross_shard_test_edges,omitempty"`

	ToolGroups        string   `json:"tool_groups,omitempty"`
	ToolGroupWarnings []string `json:"tool_groups_warnings,omitempty"`
}

func stats(ctx context.Context, env *Env, _ struct{}) (*Stats, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	shards, err := p.shards()
	if err != nil {
		return nil, err
	}
	ix, err := p.open(ctx, index.Existing, false)
	if err != nil {
		return nil, err
	}
	var totals history.Totals
	store, err := p.openHistory(ctx)
	if err == nil {
		totals, err = store.Totals(ctx)
	}
	if err != nil && !errors.Is(err, history.ErrNone) {
		p.Warn("results are not counted: " + err.Error())
	}
	counts := ix.Count(p.scope)
	result := &Stats{
		ShadowGraph: shadowGraph(ix, p.scope),
		ToolGroups:  env.Tools.Summary(), ToolGroupWarnings: env.Tools.Warnings(),
		TestResults: totals.Passed + totals.Failed, Passed: totals.Passed, Failed: totals.Failed,
		CodeUnits: counts.Symbols, TestUnits: counts.Tests, TestEdges: counts.TestEdges, ImportEdges: counts.ImportEdges,
		FileHashes: counts.CodeFiles, TestFiles: counts.TestFiles, Languages: counts.ByLanguage, Unparsed: p.relative(counts.Broken),
	}
	p.countShards(ix, shards, result)
	p.countCommits(ctx, result)
	return result, nil
}
