package op

import "winnow/internal/index"

// ShadowGraph counts the edges by how sure they are.
type ShadowGraph struct {
	TotalEdges  int `json:"total_edges"`
	CallEdges   int `json:"call_edges"`
	ImportEdges int `json:"import_edges"`
	// These are imports of computed names, code that may run anything, and strings that name a module.
	DynamicImportEdges int `json:"dynamic_import_edges"`
	EvalImportEdges    int `json:"eval_import_edges"`
	TaintedImportEdges int `json:"tainted_import_edges"`
	// UnknownShadowRatio is the share of those three in the total.
	UnknownShadowRatio float64 `json:"unknown_shadow_ratio"`
}

// shadowGraph returns nil if the files under dir have no edge.
func shadowGraph(ix *index.Index, dir string) *ShadowGraph {
	g := new(ShadowGraph)
	for _, f := range ix.CodeFiles(dir) {
		ties := ix.Ties(f)
		g.CallEdges += ties.Calls
		g.ImportEdges += ties.Imports
		g.DynamicImportEdges += ties.Computed
		g.EvalImportEdges += ties.Unknown
		g.TaintedImportEdges += ties.Mentions
	}
	unsure := g.DynamicImportEdges + g.EvalImportEdges + g.TaintedImportEdges
	if g.TotalEdges = g.CallEdges + g.ImportEdges + unsure; g.TotalEdges == 0 {
		return nil
	}
	g.UnknownShadowRatio = rounded(float64(unsure)/float64(g.TotalEdges), 4)
	return g
}
