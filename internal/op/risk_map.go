package op

import (
	"cmp"
	"context"
	"slices"

	"winnow/internal/githist"
	"winnow/internal/lang"
	"winnow/internal/risk"
)

// ScoreArgs is what risk_map and triage share.
type ScoreArgs struct {
	Directory           string `json:"directory" is:"positional" help:"score only the files in this DIR"`
	ExcludeNewFileBoost bool   `json:"exclude_new_file_boost" help:"add nothing for a file with no commit and no test"`
	CodeArgs
}

// RiskMapArgs is the arguments of risk_map.
type RiskMapArgs struct {
	ScoreArgs
	Proximity    *bool  `json:"proximity_adjustment" default:"true" flag:"proximity" opposite:"no-proximity" help:"lower the gap of files near tested code, as is the default"`
	CoverageMode string `json:"coverage_mode" default:"line" enum:"line unit" help:"count what is tested by this MODE: line or unit"`
	Limit        int    `json:"limit" default:"30" range:"1.." help:"list at most N files"`
}

// RiskMap is files, riskiest first.
type RiskMap struct {
	Files     []RiskRow `json:"files"`
	Meta      RiskMeta  `json:"_meta"`
	Truncated bool      `json:"truncated,omitempty"`
	Total     int       `json:"total,omitempty"`
	UpdateSkip
}

// A RiskRow is one file's score, and what that is made of.
type RiskRow struct {
	FilePath       string    `json:"file_path"`
	RiskScore      float64   `json:"risk_score"`
	FlakinessTrend *float64  `json:"flakiness_trend,omitempty"`
	Breakdown      Breakdown `json:"breakdown"`
	// CoverageSource is measured, footprints, mixed or graph. CoveringTests stops at 5.
	CoverageSource   string      `json:"coverage_source"`
	CoveringTests    int         `json:"covering_tests,omitempty"`
	CouplingPartners []CoPartner `json:"coupling_partners,omitempty"`
	ImportPartners   []Neighbour `json:"import_partners,omitempty"`

	ShadowEdgeCount     int     `json:"shadow_edge_count,omitempty"`
	DynamicEdgeCount    int     `json:"dynamic_edge_count,omitempty"`
	UnknownRequireCount int     `json:"unknown_require_count,omitempty"`
	HiddenRiskFactor    float64 `json:"hidden_risk_factor,omitempty"`
	NewFileBoost        float64 `json:"new_file_boost,omitempty"`
	LockedBy            string  `json:"locked_by,omitempty"`
}

// A CoPartner is a file that changes together with another.
type CoPartner struct {
	File      string `json:"file"`
	CoCommits int    `json:"co_commits"`
}

// A Breakdown has the six components, for each of which more is riskier, and then their sources.
type Breakdown struct {
	Churn               float64 `json:"churn"`
	Coupling            float64 `json:"coupling"`
	CoverageGap         float64 `json:"coverage_gap"`
	CoverageDepth       float64 `json:"coverage_depth"`
	AuthorConcentration float64 `json:"author_concentration"`
	TestInstability     float64 `json:"test_instability"`

	ImportCoupling   float64 `json:"import_coupling"`
	CochangeCoupling float64 `json:"cochange_coupling"`
	CochangeGlobal   float64 `json:"cochange_global"`
	CochangeBranch   float64 `json:"cochange_branch"`
	CoverageFraction float64 `json:"coverage_fraction"`
	EdgeTypeQuality  float64 `json:"edge_type_quality"`
	HiddenRisk       float64 `json:"hidden_risk"`
	NewFileBoost     float64 `json:"new_file_boost"`
}

// RiskMeta says how far the scores can be trusted. It is about all the files, listed or not.
type RiskMeta struct {
	TotalFiles          int                         `json:"total_files"`
	TotalTestEdges      int                         `json:"total_test_edges"`
	TotalTestResults    int                         `json:"total_test_results"`
	CouplingThreshold   int                         `json:"coupling_threshold"`
	EffectiveComponents []string                    `json:"effective_components"`
	UniformComponents   map[string]UniformComponent `json:"uniform_components"`
	Reweighted          bool                        `json:"reweighted"`
	EffectiveWeights    map[string]float64          `json:"effective_weights,omitempty"`
	CoverageGapMode     string                      `json:"coverage_gap_mode"`
	// CoverageSources counts the files of each, and CoverageRun is the run that measured some.
	CoverageSources map[string]int `json:"coverage_sources"`
	CoverageRun     string         `json:"coverage_run,omitempty"`
	Cycles          []ImportCycle  `json:"cycles"`
	Warnings        []string       `json:"warnings,omitempty"`
}

// A UniformComponent is one that tells no two files apart.
type UniformComponent struct {
	Value  float64 `json:"value"`
	Reason string  `json:"reason"`
}

// An ImportCycle is files that all import one another, at some distance. Length counts them, listed or not.
type ImportCycle struct {
	Length int      `json:"length"`
	Files  []string `json:"files"`
}

// The bounds on the lists within a risk map.
const (
	shownPartners   = 3
	shownCycles     = 3
	shownCycleFiles = 10
)

func riskMap(ctx context.Context, env *Env, args RiskMapArgs) (*RiskMap, error) {
	a, err := assess(ctx, env, "", args.Directory, args.CodeArgs)
	if err != nil {
		return nil, err
	}
	r := a.rank(scoring{byUnit: args.CoverageMode == "unit", proximity: isOn(args.Proximity), boosted: !args.ExcludeNewFileBoost, reweights: true})
	result := &RiskMap{Meta: r.meta(), UpdateSkip: a.skipped.shown()}
	result.Meta.CoverageGapMode = cmp.Or(args.CoverageMode, "line")
	if result.Files, _ = r.top(min(args.Limit, maxLimit)); len(result.Files) < len(a.files) {
		result.Truncated, result.Total = true, len(a.files)
	}
	return result, nil
}

type scoring struct{ byUnit, proximity, boosted, reweights bool }

// A ranking holds the figures and the score of each of an assessment's files.
type ranking struct {
	*assessment
	scoring
	figures    []risk.File
	scores     []float64
	uniform    map[risk.Component]float64
	weights    risk.Values
	reweighted bool
	// byTest holds the records of the survey's tests.
	byTest [][]*risk.Record
}

func (a *assessment) rank(how scoring) *ranking {
	r := &ranking{assessment: a, scoring: how, weights: risk.Weights(), byTest: make([][]*risk.Record, len(a.Tests))}
	for at, test := range a.Tests {
		r.byTest[at] = a.track.records.of(test.File, test.Name)
	}
	hops := r.hops()
	r.figures, r.scores = make([]risk.File, len(a.files)), make([]float64, len(a.files))
	for i, at := range a.files {
		f, past := &a.Files[at], r.committed(at)
		r.figures[i] = risk.File{
			Recency: past.Recency(a.commits.now), Concentration: past.Concentration, Partners: max(past.Partners, past.BranchPartners),
			Neighbours: len(a.Neighbours[at]), Covered: r.covered(f), Tests: f.Depth, Hops: hops[at],
			Instability: risk.Instability(r.recordsOf(f)), DynamicEdges: f.Ties.Computed + f.Ties.Unknown,
		}
		// Measured coverage proves a test that the graph may not know.
		if r.figures[i].Covered > 0 {
			r.figures[i].Tests = max(1, f.Depth)
		}
	}
	if r.uniform = risk.Uniform(r.figures); how.reweights {
		r.weights, r.reweighted = risk.Reweight(r.uniform)
	}
	for i := range r.figures {
		r.scores[i] = rounded(r.figures[i].Score(r.weights, how.boosted), 4)
	}
	return r
}

func (r *ranking) committed(at int) *githist.File {
	if f := r.commits.File(r.Files[at].Path); f != nil {
		return f
	}
	return new(githist.File)
}

func (r *ranking) recordsOf(f *surveyedFile) (records []*risk.Record) {
	for _, test := range f.Nearest {
		records = append(records, r.byTest[test]...)
	}
	return records
}

func (a *assessment) source(f *surveyedFile) string {
	if _, ok := a.coverage[f.Path]; ok {
		return sourceMeasured
	}
	return f.Source
}

// covered returns the share of a file that is tested. One with nothing to test lacks nothing.
func (r *ranking) covered(f *surveyedFile) float64 {
	count := f.Lines
	switch measured, ok := r.coverage[f.Path]; {
	case ok && r.byUnit && measured.Functions.Total > 0:
		count = coveredCount(measured.Functions)
	case ok:
		count = coveredCount(measured.Lines)
	case r.byUnit:
		count = f.Units
	}
	if count.Total == 0 {
		return 1
	}
	return min(1, float64(count.Covered)/float64(count.Total))
}

func (r *ranking) hops() []int {
	var tested []int32
	for at := range r.Files {
		if f := &r.Files[at]; r.proximity && !f.IsTestCode && f.Units.Total > 0 && r.covered(f) > 0 {
			tested = append(tested, int32(at))
		}
	}
	return risk.Hops(r.Neighbours, tested)
}

// top returns the rows of the riskiest files, and their positions in the survey.
func (r *ranking) top(limit int) (rows []RiskRow, files []int) {
	order := make([]int, len(r.files))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(r.scores[b], r.scores[a]), cmp.Compare(a, b)) })
	rows = []RiskRow{}
	for _, i := range order[:min(limit, len(order))] {
		rows, files = append(rows, r.row(i)), append(files, r.files[i])
	}
	return rows, files
}

func (r *ranking) row(i int) RiskRow {
	at, figures := r.files[i], &r.figures[i]
	f, past, values := &r.Files[at], r.committed(at), figures.Components()
	for component := range values {
		values[component] = rounded(values[component], 4)
	}
	row := RiskRow{
		FilePath: r.options.Relative(f.Path), RiskScore: r.scores[i], FlakinessTrend: trendOf(r.recordsOf(f)),
		CoverageSource: r.source(f), CoveringTests: figures.Tests,
		ImportPartners:  r.neighbours(r.Neighbours[at], func(other int32) string { return r.Files[other].Path }),
		ShadowEdgeCount: figures.DynamicEdges + f.Ties.Mentions, DynamicEdgeCount: figures.DynamicEdges, UnknownRequireCount: f.Ties.Unknown,
		HiddenRiskFactor: rounded(figures.Hidden(), 4),
	}
	if cut(&row.ImportPartners, shownPartners); r.boosted {
		row.NewFileBoost = figures.Boost()
	}
	row.Breakdown = Breakdown{
		Churn: values[risk.Churn], Coupling: values[risk.Coupling], CoverageGap: values[risk.CoverageGap], CoverageDepth: values[risk.CoverageDepth],
		AuthorConcentration: values[risk.AuthorConcentration], TestInstability: values[risk.TestInstability],
		ImportCoupling: risk.ImportCoupling(figures.Neighbours), CochangeCoupling: risk.CochangeCoupling(figures.Partners),
		CochangeGlobal: risk.CochangeCoupling(past.Partners), CochangeBranch: risk.CochangeCoupling(past.BranchPartners),
		CoverageFraction: rounded(figures.Covered, 4), EdgeTypeQuality: rounded(float64(f.Direct)/float64(max(1, len(f.Nearest))), 4),
		HiddenRisk: row.HiddenRiskFactor, NewFileBoost: row.NewFileBoost,
	}
	for _, partner := range past.Closest {
		if lang.Within(partner.Path, r.scope) {
			row.CouplingPartners = append(row.CouplingPartners, CoPartner{r.options.Relative(partner.Path), partner.Commits})
		}
	}
	for _, lock := range r.track.locks {
		if lock.Path == row.FilePath {
			row.LockedBy = lock.Agent
		}
	}
	return row
}

func (r *ranking) meta() RiskMeta {
	meta := RiskMeta{
		TotalFiles: len(r.files), TotalTestEdges: r.TestEdges, TotalTestResults: r.track.results, CouplingThreshold: r.commits.Threshold,
		EffectiveComponents: []string{}, UniformComponents: map[string]UniformComponent{}, Reweighted: r.reweighted,
		CoverageSources: map[string]int{}, Cycles: r.cycles(), Warnings: r.warnings,
	}
	if r.reweighted {
		meta.EffectiveWeights = map[string]float64{}
	}
	for i, weight := range r.weights {
		component := risk.Component(i)
		if value, ok := r.uniform[component]; ok {
			meta.UniformComponents[component.String()] = UniformComponent{rounded(value, 4), r.whyUniform(component, value)}
		} else {
			meta.EffectiveComponents = append(meta.EffectiveComponents, component.String())
		}
		if r.reweighted {
			meta.EffectiveWeights[component.String()] = rounded(weight, 4)
		}
	}
	for _, at := range r.files {
		meta.CoverageSources[r.source(&r.Files[at])]++
	}
	if meta.CoverageSources[sourceMeasured] > 0 {
		meta.CoverageRun = r.track.coverageRun.ID
	}
	return meta
}

func (r *ranking) whyUniform(component risk.Component, value float64) string {
	switch {
	case value == 0 && (component == risk.Churn || component == risk.AuthorConcentration):
		return "no commit has these files"
	case component == risk.Churn:
		return "all files have changed equally often and lately"
	case component == risk.AuthorConcentration && value == 1:
		return "each file has a single author"
	case component == risk.Coupling && value == 0:
		return "no files change together or import one another"
	case (component == risk.CoverageGap || component == risk.CoverageDepth) && value == 1:
		return "no test uses these files"
	case component == risk.CoverageGap && value == 0:
		return "all their code is tested"
	case component == risk.CoverageDepth && value == 0:
		return "each file has five tests or more"
	case component == risk.TestInstability && r.track.results == 0:
		return "no results are recorded; run `winnow test`"
	case component == risk.TestInstability && value == 0:
		return "none of their tests has failed or varied in duration"
	}
	return "all files have the same value"
}

// cycles returns the largest of those in which one of the files has a part.
func (r *ranking) cycles() []ImportCycle {
	cycles := []ImportCycle{}
	for _, members := range r.Cycles {
		if len(cycles) == shownCycles || !slices.ContainsFunc(members, func(at int32) bool {
			_, asked := slices.BinarySearch(r.files, int(at))
			return asked
		}) {
			continue
		}
		cycle := ImportCycle{Length: len(members)}
		for _, at := range members[:min(len(members), shownCycleFiles)] {
			cycle.Files = append(cycle.Files, r.options.Relative(r.Files[at].Path))
		}
		cycles = append(cycles, cycle)
	}
	return cycles
}
