package op

import (
	"context"
	"slices"

	"winnow/internal/index/link"
	"winnow/internal/lang"
	"winnow/internal/risk"
)

// CouplingArgs is the arguments of coupling.
type CouplingArgs struct {
	FileArgs
	MinCount int `json:"min_count" default:"3" range:"0.." help:"list files that share at least N commits, and no fewer than the threshold"`
	Limit    int `json:"limit" default:"100" range:"1.." help:"list at most N files of each kind"`
	// WorkingTree is there for Chisel's callers.
	WorkingTree bool `json:"working_tree" help:"has no effect: imports are always those on disk"`
}

// A CoChange is two files that change together, in the order of their names.
type CoChange struct {
	FileA         string `json:"file_a"`
	FileB         string `json:"file_b"`
	CoCommitCount int    `json:"co_commit_count"`
	LastCoCommit  string `json:"last_co_commit"`
}

// A Neighbour is a file that imports another, or that the other imports.
type Neighbour struct {
	File string `json:"file"`
}

// Coupling is how closely a file is tied to others. The breadths count the partners, listed or not.
type Coupling struct {
	FilePath          string      `json:"file_path"`
	CoChangePartners  []CoChange  `json:"co_change_partners"`
	ImportPartners    []Neighbour `json:"import_partners"`
	CoChangeBreadth   int         `json:"co_change_breadth"`
	ImportBreadth     int         `json:"import_breadth"`
	CochangeCoupling  float64     `json:"cochange_coupling"`
	ImportCoupling    float64     `json:"import_coupling"`
	EffectiveCoupling float64     `json:"effective_coupling"`
	// MinCount is the fewest shared commits that counted.
	MinCount  int  `json:"min_count"`
	Truncated bool `json:"truncated,omitempty"`
}

func coupling(ctx context.Context, env *Env, args CouplingArgs) (*Coupling, error) {
	s, err := openStory(ctx, env, args.FileArgs)
	if err != nil {
		return nil, err
	}
	partners, err := s.Partners(ctx, s.path, args.MinCount)
	if err != nil {
		return nil, err
	}
	c := &Coupling{FilePath: s.shown(s.path), CoChangePartners: []CoChange{}, ImportPartners: []Neighbour{}, MinCount: max(args.MinCount, s.Threshold)}
	for _, partner := range partners {
		if other := s.shown(partner.Path); lang.Within(partner.Path, s.scope) {
			c.CoChangePartners = append(c.CoChangePartners, CoChange{min(c.FilePath, other), max(c.FilePath, other), partner.Commits, isoDate(partner.Last)})
		}
	}
	files := s.ix.CodeFiles(".")
	if at := slices.IndexFunc(files, func(f *link.File) bool { return f.Path == s.path }); at >= 0 {
		neighbours, _ := importGraph(s.ix, files)
		c.ImportPartners, c.ImportBreadth = s.neighbours(neighbours[at], func(other int32) string { return files[other].Path }), len(neighbours[at])
	}
	c.CoChangeBreadth = len(partners)
	c.CochangeCoupling, c.ImportCoupling = risk.CochangeCoupling(c.CoChangeBreadth), risk.ImportCoupling(c.ImportBreadth)
	c.EffectiveCoupling = max(c.CochangeCoupling, c.ImportCoupling)
	limit := min(args.Limit, maxLimit)
	c.Truncated = cut(&c.CoChangePartners, limit)+cut(&c.ImportPartners, limit) > 0
	return c, nil
}

// neighbours lists those of some files that are in the project.
func (p *project) neighbours(files []int32, pathOf func(int32) string) []Neighbour {
	rows := []Neighbour{}
	for _, file := range files {
		if path := pathOf(file); lang.Within(path, p.scope) {
			rows = append(rows, Neighbour{p.shown(path)})
		}
	}
	return rows
}
