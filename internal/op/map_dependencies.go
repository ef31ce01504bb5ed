package op

import (
	"context"
	"slices"

	"winnow/internal/depmap"
	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
)

// DependenciesArgs is the arguments of get_dependencies.
type DependenciesArgs struct {
	WikiArgs
	File              string `json:"file" is:"required positional" help:"path of the FILE" cli:"the FILE whose imports to list"`
	Detail            string `json:"detail" enum:"compact full" default:"compact" cli:"the LEVEL: compact has a row for each file, and full adds one for each import statement"`
	Full              bool   `json:"full" is:"local" help:"also list each import statement, as --detail full does"`
	LowConfidenceOnly bool   `json:"low_confidence_only" cli:"list only the doubtful imports: the conditional and the ambiguous ones"`
	UnresolvedOnly    bool   `json:"unresolved_only" cli:"list only the imports that may be the project's, but lead to no file"`
	Limit             int    `json:"limit" range:"0.." cli:"list at most N rows of each kind; 0 is all"`
}

// Dependencies is what a file imports.
type Dependencies struct {
	Outcome
	File     string       `json:"file"`
	Detail   string       `json:"detail"`
	Internal []Dependency `json:"internal"`
	// External lists the modules outside the project, as they are written.
	External    []string    `json:"external"`
	NeedsReview []Review    `json:"needs_review"`
	Imports     []ImportRow `json:"imports,omitzero"`
	// Totals holds the full length of each list that was cut.
	Truncated bool           `json:"truncated,omitempty"`
	Totals    map[string]int `json:"totals,omitempty"`
	Hint      string         `json:"hint,omitempty"`
}

// A Dependency is a file that another depends on.
type Dependency struct {
	Path string `json:"path"`
	// Line is 0 if no statement makes the edge.
	Line        int      `json:"line"`
	Names       []string `json:"names"`
	MoreNames   int      `json:"more_names,omitempty"`
	Conditional bool     `json:"conditional"`
	Dynamic     bool     `json:"dynamic"`
	ViaBarrel   bool     `json:"via_barrel"`
	Confidence  float64  `json:"confidence"`
	TypeOnly    bool     `json:"type_only,omitempty"`
	SamePackage bool     `json:"same_package,omitempty"`
	// Barrel is the file that the statement names, if ViaBarrel is set.
	Barrel string `json:"barrel,omitempty"`
	// Reason is for people; programs have the fields above.
	Reason depmap.Reason `json:"-"`
}

// A Review is an import that may mean a file of the project, which cannot be named.
type Review struct {
	Raw    string        `json:"raw"`
	Line   int           `json:"line"`
	Reason depmap.Reason `json:"reason"`
}

// An ImportRow is one statement, with one file that it leads to or none.
type ImportRow struct {
	Raw string `json:"raw"`
	Dependency
	ResolvedPath      *string         `json:"resolved_path"`
	ConfidenceScore   float64         `json:"confidence_score"`
	ConfidenceReasons []depmap.Reason `json:"confidence_reasons"`
	ACS               float64         `json:"acs"`
	IsDynamic         bool            `json:"is_dynamic"`
	IsConditional     bool            `json:"is_conditional"`
	InCycle           bool            `json:"in_cycle"`
}

func getDependencies(ctx context.Context, p *project, args DependenciesArgs) (*Dependencies, error) {
	ix, path, err := p.openAt(ctx, args.File)
	if err != nil {
		return nil, err
	}
	m := p.importMap(ix)
	wanted := func(edge *depmap.Edge) bool {
		return !args.LowConfidenceOnly && !args.UnresolvedOnly || args.LowConfidenceOnly && edge.IsLow() || args.UnresolvedOnly && edge.IsUnresolved()
	}
	result := &Dependencies{File: p.shown(path), Detail: "compact", Hint: unreadHint(ix, path)}
	for _, edge := range m.Edges(path) {
		if wanted(&edge) {
			result.Internal = append(result.Internal, p.dependency(&edge))
		}
	}
	imports := slices.DeleteFunc(m.Imports(path), func(edge depmap.Edge) bool { return !wanted(&edge) })
	for _, edge := range imports {
		if edge.Reason == depmap.External {
			result.External = append(result.External, edge.Raw)
		} else if edge.IsUnresolved() {
			result.NeedsReview = append(result.NeedsReview, Review{edge.Raw, edge.Line, edge.Reason})
		}
	}
	result.External = slices.Compact(slices.Sorted(slices.Values(result.External)))
	result.Totals = map[string]int{}
	note := func(list string, total int) {
		if total > 0 {
			result.Truncated, result.Totals[list] = true, total
		}
	}
	note("internal", bound(p, &result.Internal, args.Limit, servedEdges))
	note("external", bound(p, &result.External, args.Limit, servedEdges))
	note("needs_review", bound(p, &result.NeedsReview, args.Limit, servedEdges))
	if args.Full || args.Detail == "full" {
		result.Detail, result.Imports = "full", p.importRows(imports, m.CycleOf(path))
		note("imports", bound(p, &result.Imports, args.Limit, servedRows))
	}
	return result, nil
}

// unreadHint says why a file's imports may be missing, or is empty.
func unreadHint(ix *index.Index, path string) string {
	switch {
	case ix.IsBroken(path):
		return "The file could not be parsed in full, so imports may be missing."
	case !languages.IsSource(path) && ix.ToldImports(path) == nil:
		return "There is no parser for this kind of file, so its imports are not known."
	}
	return ""
}

func (p *project) dependency(edge *depmap.Edge) Dependency {
	row := Dependency{
		Line: edge.Line, Names: append([]string{}, edge.Names...), Conditional: edge.IsConditional(), Dynamic: edge.Flags&lang.Dynamic != 0,
		ViaBarrel: edge.Barrel != "", Confidence: edge.Confidence(), TypeOnly: edge.Flags&lang.TypeOnly != 0,
		SamePackage: edge.Own, Reason: edge.Reason,
	}
	if edge.Path != "" {
		row.Path = p.shown(edge.Path)
	}
	if row.ViaBarrel {
		row.Barrel = p.shown(edge.Barrel)
	}
	if p.isTerse() {
		row.MoreNames = cut(&row.Names, servedNames)
	}
	return row
}

func (p *project) importRows(imports []depmap.Edge, cycle []string) (rows []ImportRow) {
	for _, edge := range imports {
		d := p.dependency(&edge)
		row := ImportRow{
			Raw: edge.Raw, Dependency: d, ConfidenceScore: d.Confidence, ConfidenceReasons: []depmap.Reason{edge.Reason}, ACS: d.Confidence,
			IsDynamic: d.Dynamic, IsConditional: d.Conditional,
		}
		if edge.Path != "" {
			row.ResolvedPath = &d.Path
		}
		if edge.IsWritten() {
			_, row.InCycle = slices.BinarySearch(cycle, edge.Path)
		}
		rows = append(rows, row)
	}
	return rows
}
