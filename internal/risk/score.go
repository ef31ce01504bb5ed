// Package risk scores files by how likely a change to them is to do harm.
//
// It is arithmetic over figures that others gather. A score ranks the files of one
// project, and is no probability.
package risk

import (
	"math"
	"slices"
)

// A Component is one part of a score. Its value is from 0 to 1, and more is riskier.
type Component int

// The components.
const (
	Churn Component = iota
	Coupling
	CoverageGap
	CoverageDepth
	AuthorConcentration
	TestInstability
)

// Values holds a number for each component.
type Values [TestInstability + 1]float64

func (c Component) String() string {
	return [...]string{"churn", "coupling", "coverage_gap", "coverage_depth", "author_concentration", "test_instability"}[c]
}

// Weights returns the usual weights, which add up to 1.
func Weights() Values { return Values{0.35, 0.25, 0.15, 0.10, 0.10, 0.05} }

// The amounts at which a figure counts fully.
const (
	fullChurn        = 5
	fullPartners     = 10
	fullNeighbours   = 8
	fullDynamicEdges = 20
	fullTests        = 5
)

const (
	hiddenWeight = 0.15
	newFileBoost = 0.5
	gapSteps     = 20
	// Each import by which a file is nearer than maxHops+1 to tested code takes hopDiscount off its gap.
	maxHops     = 4
	hopDiscount = 0.03
)

// CochangeCoupling is that of a file which changes together with so many others.
func CochangeCoupling(partners int) float64 { return share(partners, fullPartners) }

// ImportCoupling is that of a file which imports, or is imported by, so many others.
func ImportCoupling(neighbours int) float64 { return share(neighbours, fullNeighbours) }

func share(count, full int) float64 { return min(1, float64(count)/float64(full)) }

// A File is what is known of one.
type File struct {
	// Recency is the sum of 1/(1 + age in days) over its commits, and Concentration
	// that of the squares of its authors' shares.
	Recency, Concentration float64
	// Partners counts the files that change with it, and Neighbours those that an import ties to it.
	Partners, Neighbours int
	// Covered is the share of it that is tested, and Tests counts the tests that do so.
	Covered float64
	Tests   int
	// Hops is the fewest imports between it and tested code, or 0 if that is not to count.
	Hops        int
	Instability float64
	// DynamicEdges counts its dependencies that cannot be followed.
	DynamicEdges int
}

// Components returns the file's value for each.
func (f *File) Components() Values {
	gap := math.Round(gapSteps*(1-f.Covered)) / gapSteps
	if 1 <= f.Hops && f.Hops <= maxHops {
		gap *= 1 - hopDiscount*float64(maxHops+1-f.Hops)
	}
	return Values{
		Churn:               min(1, f.Recency/fullChurn),
		Coupling:            max(CochangeCoupling(f.Partners), ImportCoupling(f.Neighbours)),
		CoverageGap:         gap,
		CoverageDepth:       1 - share(f.Tests, fullTests),
		AuthorConcentration: f.Concentration,
		TestInstability:     min(1, f.Instability),
	}
}

// Hidden is what the file's dynamic edges add to its score.
func (f *File) Hidden() float64 { return hiddenWeight * share(f.DynamicEdges, fullDynamicEdges) }

// Boost is what is added for a file that no commit and no test has touched.
func (f *File) Boost() float64 {
	if f.Recency == 0 && f.Covered == 0 {
		return newFileBoost
	}
	return 0
}

// Score is the weighted sum of the file's components, with the added terms.
func (f *File) Score(weights Values, boosted bool) float64 {
	score := f.Hidden()
	for component, value := range f.Components() {
		score += weights[component] * value
	}
	if boosted {
		score += f.Boost()
	}
	return score
}

// Uniform returns the components that are the same for all of two or more files, with their values.
func Uniform(files []File) map[Component]float64 {
	uniform := map[Component]float64{}
	if len(files) < 2 {
		return uniform
	}
	// Less than this does not show in a rounded value.
	const tolerance = 0.00005
	first := files[0].Components()
	var differs [len(first)]bool
	for i := range files {
		for component, value := range files[i].Components() {
			differs[component] = differs[component] || math.Abs(value-first[component]) > tolerance
		}
	}
	for component, value := range first {
		if !differs[component] {
			uniform[Component(component)] = value
		}
	}
	return uniform
}

// Reweight spreads the weight of the uniform components over the others, if there are
// two or one is zero. It returns the usual weights and false if not, or if no other is left.
func Reweight(uniform map[Component]float64) (weights Values, changed bool) {
	weights, due := Weights(), len(uniform) >= 2
	for component, value := range uniform {
		weights[component], due = 0, due || value == 0
	}
	if !due || slices.Max(weights[:]) == 0 {
		return Weights(), false
	}
	left := 0.0
	for _, weight := range weights {
		left += weight
	}
	for component := range weights {
		weights[component] /= left
	}
	return weights, true
}
