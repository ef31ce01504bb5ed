package op

import (
	"cmp"
	"context"
	"slices"

	"winnow/internal/depmap"
	"winnow/internal/index"
)

// MapReportArgs is the arguments of the reports on the whole map.
type MapReportArgs struct {
	WikiArgs
	Limit int `json:"limit" range:"0.." cli:"list at most N rows; 0 is all"`
}

// Diagnostics is the imports that the map is not sure of.
type Diagnostics struct {
	Outcome
	// Notes lists the imports that lead to no file, although they may be the project's.
	Notes []ImportNote `json:"notes"`
	// ReasonCodeCounts counts all imports, once for each file that they lead to.
	ReasonCodeCounts map[depmap.Reason]int `json:"reason_code_counts"`
	Actionable       []DoubtfulEdge        `json:"actionable_low_conf_edges"`
	// NotesTotal and ActionableTotal are the full lengths of the lists that were cut.
	Truncated       bool `json:"truncated,omitempty"`
	NotesTotal      int  `json:"notes_total,omitempty"`
	ActionableTotal int  `json:"actionable_total,omitempty"`
	Warned
}

// An ImportNote is an import that needs a review, with its file.
type ImportNote struct {
	File string `json:"file"`
	Review
}

// A DoubtfulEdge is an edge of low confidence.
type DoubtfulEdge struct {
	File       string        `json:"file"`
	Path       string        `json:"path"`
	Line       int           `json:"line"`
	Confidence float64       `json:"confidence"`
	Reason     depmap.Reason `json:"reason"`
}

func resolutionDiagnostics(ctx context.Context, p *project, args MapReportArgs) (*Diagnostics, error) {
	result := &Diagnostics{ReasonCodeCounts: map[depmap.Reason]int{}}
	m, paths, err := p.openMapped(ctx, &result.Warned)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		imports := m.Imports(path)
		for _, edge := range imports {
			if result.ReasonCodeCounts[edge.Reason]++; edge.IsUnresolved() {
				result.Notes = append(result.Notes, ImportNote{p.shown(path), Review{edge.Raw, edge.Line, edge.Reason}})
			}
		}
		for _, edge := range m.Actionable(path) {
			result.Actionable = append(result.Actionable, DoubtfulEdge{p.shown(path), p.shown(edge.Path), edge.Line, edge.Confidence(), edge.Reason})
		}
	}
	slices.SortStableFunc(result.Actionable, func(a, b DoubtfulEdge) int { return cmp.Compare(a.Confidence, b.Confidence) })
	result.NotesTotal, result.ActionableTotal = bound(p, &result.Notes, args.Limit, servedRows), bound(p, &result.Actionable, args.Limit, servedRows)
	result.Truncated = result.NotesTotal+result.ActionableTotal > 0
	return result, nil
}

// countActionableEdges counts the edges of some files that get_resolution_diagnostics asks a look at.
func (p *project) countActionableEdges(ix *index.Index, paths []string) (count int) {
	for _, path := range paths {
		count += len(p.importMap(ix).Actionable(path))
	}
	return count
}

// Barrels is the files that re-export, those with the most importers first.
type Barrels struct {
	Outcome
	Count     int      `json:"count"`
	Barrels   []Barrel `json:"barrels"`
	Truncated bool     `json:"truncated,omitempty"`
	Warned
}

// A Barrel passes on some Names, and all names of some modules, its Stars.
type Barrel struct {
	Src       string `json:"src"`
	Names     int    `json:"names"`
	Stars     int    `json:"stars"`
	Importers int    `json:"importers"`
	// Sources lists the project's files that it passes on from. SourcesTotal is set if that was cut.
	Sources      []string `json:"sources"`
	SourcesTotal int      `json:"sources_total,omitempty"`
}

func barrelReports(ctx context.Context, p *project, args MapReportArgs) (*Barrels, error) {
	result := &Barrels{}
	m, paths, err := p.openMapped(ctx, &result.Warned)
	if err != nil {
		return nil, err
	}
	for _, barrel := range m.Barrels(paths) {
		row := Barrel{Src: p.shown(barrel.Path), Names: barrel.Names, Stars: barrel.Stars, Importers: barrel.Importers, Sources: p.relative(barrel.Sources)}
		row.SourcesTotal = bound(p, &row.Sources, 0, servedRows/2)
		result.Barrels, result.Truncated = append(result.Barrels, row), result.Truncated || row.SourcesTotal > 0
	}
	slices.SortStableFunc(result.Barrels, func(a, b Barrel) int { return cmp.Compare(b.Importers, a.Importers) })
	result.Count = len(result.Barrels)
	result.Truncated = bound(p, &result.Barrels, args.Limit, servedRows) > 0 || result.Truncated
	return result, nil
}
