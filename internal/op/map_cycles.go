package op

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"winnow/internal/depmap"
	"winnow/internal/lang"
)

// CyclesArgs is the arguments of get_cycles.
type CyclesArgs struct {
	WikiArgs
	Analysis *bool `json:"analysis" default:"true" opposite:"no-analysis" cli:"give each cycle a score and advice, which is the default"`
	MaxItems int   `json:"max_items" range:"0.." cli:"list at most N cycles; 0 is all"`
	Limit    int   `json:"limit" is:"local" range:"0.." cli:"the same as --max-items N"`
}

// Cycles is the sets of files that import one another, the largest first.
type Cycles struct {
	Outcome
	Count  int     `json:"count"`
	Cycles []Cycle `json:"cycles"`
	// ReverseDependencies holds the files with the most dependents, in a cycle or not.
	ReverseDependencies []FileUsers `json:"reverse_dependencies,omitzero"`
	Truncated           bool        `json:"truncated,omitempty"`
	Warned
}

// A Cycle is one such set. Files may be cut short of Size.
type Cycle struct {
	Size          int      `json:"size"`
	Files         []string `json:"files"`
	ExternalEdges int      `json:"external_edges"`
	// AtLoad counts the files that are in a cycle even without the deferred and type-only imports.
	AtLoad    int       `json:"at_load"`
	BreakHint BreakHint `json:"break_hint"`
	*CycleAnalysis
}

// A BreakHint is the import to remove. Without it, the largest set left has Remaining files.
type BreakHint struct {
	Src        string        `json:"src"`
	Dst        string        `json:"dst"`
	Confidence float64       `json:"confidence"`
	Reason     depmap.Reason `json:"reason"`
	Line       int           `json:"line"`
	Names      []string      `json:"names"`
	TypeOnly   bool          `json:"type_only,omitempty"`
	Remaining  int           `json:"remaining"`
}

// CycleAnalysis rates a cycle, by wikifier's formula.
type CycleAnalysis struct {
	ExternalBlastRadius int     `json:"external_blast_radius"`
	Score               float64 `json:"score"`
	Severity            string  `json:"severity"`
	Recommendation      struct {
		Strategy  string `json:"strategy"`
		Rationale string `json:"rationale"`
	} `json:"recommendation"`
}

// FileUsers counts the files that depend directly on one.
type FileUsers struct {
	File       string `json:"file"`
	Dependents int    `json:"dependents"`
}

const (
	servedCycles = 10
	mostUsed     = 20
)

func getCycles(ctx context.Context, p *project, args CyclesArgs) (*Cycles, error) {
	result := &Cycles{Cycles: []Cycle{}}
	m, paths, err := p.openMapped(ctx, &result.Warned)
	if err != nil {
		return nil, err
	}
	// A cycle may pass through a file that is out of the scope.
	cycles := slices.DeleteFunc(m.Cycles(m.Files(".")), func(cycle depmap.Cycle) bool { return countAmong(cycle.Files, paths) == 0 })
	result.Count = len(cycles)
	result.Truncated = bound(p, &cycles, cmp.Or(args.MaxItems, args.Limit), servedCycles) > 0
	analyse := args.Analysis == nil || *args.Analysis
	for _, cycle := range cycles {
		d := p.dependency(cycle.Break)
		row := Cycle{
			Size: len(cycle.Files), Files: p.relative(cycle.Files), ExternalEdges: cycle.Leaving, AtLoad: cycle.AtLoad,
			BreakHint: BreakHint{p.shown(cycle.Source), d.Path, d.Confidence, d.Reason, d.Line, d.Names, d.TypeOnly, cycle.Remaining},
		}
		if analyse {
			row.CycleAnalysis = analyseCycle(&cycle)
		}
		result.Truncated = bound(p, &row.Files, 0, max(servedNames, args.MaxItems)) > 0 || result.Truncated
		result.Cycles = append(result.Cycles, row)
	}
	if analyse {
		result.ReverseDependencies = p.mostUsedFiles(m, paths)
	}
	return result, nil
}

func analyseCycle(cycle *depmap.Cycle) *CycleAnalysis {
	size, leaving := len(cycle.Files), cycle.Leaving
	a := &CycleAnalysis{ExternalBlastRadius: leaving, Score: float64(20*size+8*leaving) / 10, Severity: "LOW"}
	if size >= 8 || leaving >= 20 {
		a.Severity = "HIGH"
	} else if size >= 3 || leaving >= 5 {
		a.Severity = "MEDIUM"
	}
	advice := &a.Recommendation
	switch flags := cycle.Break.Flags; {
	case flags&lang.TypeOnly != 0:
		advice.Strategy, advice.Rationale = "extract_types", "Only types are imported there: move them to a file of their own."
	case flags&(lang.Deferred|lang.Dynamic) != 0:
		advice.Strategy, advice.Rationale = "invert_dependency", "The import is already put off: pass in what it takes."
	default:
		advice.Strategy, advice.Rationale = "extract_shared", "Move what it takes to a file that both import."
	}
	switch cycle.Remaining {
	case 0:
		advice.Rationale += " That ends the cycle."
	case size:
		advice.Rationale += " Other imports must go too before any file is free."
	default:
		advice.Rationale += fmt.Sprintf(" That leaves a cycle of %d.", cycle.Remaining)
	}
	return a
}

func (p *project) mostUsedFiles(m *depmap.Map, paths []string) []FileUsers {
	rows := []FileUsers{}
	for _, path := range paths {
		if count := len(m.Dependents(path)); count > 0 {
			rows = append(rows, FileUsers{p.shown(path), count})
		}
	}
	slices.SortStableFunc(rows, func(a, b FileUsers) int { return cmp.Compare(b.Dependents, a.Dependents) })
	cut(&rows, mostUsed)
	return rows
}
