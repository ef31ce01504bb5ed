package triage

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"winnow/internal/errtext"
	"winnow/internal/index"
	"winnow/internal/lang/languages"
	"winnow/internal/selection"
)

// This file shares out the blame for failures among the parts of a change.
//
// A broken part fails the tests that really run it, so a failure points at a part
// as strongly as its test is among that part's likely users. Parts then compete:
// one that explains many failures also gets those that it could only share.
// docs/failures.md says how the weights were chosen.
const (
	// The chance that a test runs what it reaches halves with each call between
	// them, down to a floor. It is smaller by way of loading, or of a guess.
	perHop, farthest  = 0.5, 0.3
	viaLoad, viaGuess = 0.3, 0.3
	// A test that was not seen to run a part may share its work, or have changed since.
	unseen              = 0.05
	arose, inStackTrace = 8.0, 2.0
	sharesWord          = 2.0
	// A test is edited along with the code that it tests more often than it is wrong.
	itself = 0.3
	// contrast favours few causes over many.
	contrast = 1.5
	rounds   = 10
	// unblamed keeps a part that explains nothing else in the running.
	unblamed = 0.02
)

// exposure is how likely a test is to run a part that it reaches.
func exposure(test *selection.Test) float64 {
	chance := max(farthest, math.Pow(perHop, float64(max(0, test.Hops-1))))
	if test.Ran {
		return 1
	} else if test.Seen {
		chance *= unseen
	}
	if test.ViaLoad {
		chance *= viaLoad
	}
	if test.Strategy == selection.Widened || test.Strategy == selection.Dynamic {
		chance *= viaGuess
	}
	return chance
}

// A lead is a part that a failure's test reaches.
type lead struct {
	cause  int
	weight float64
	// how says in words what links the two.
	how string
}

// leads returns each failure's leads, with weights that add up to 1. Nodes holds
// the tests of each, and ran all tests that ran.
func (a *Analysis) leads(causes []selection.Cause, failures []*Failure, nodes [][]index.ID, ran map[index.ID]bool) [][]lead {
	all := make([][]lead, len(failures))
	names := make([][]string, len(failures))
	for i, f := range failures {
		names[i] = words(f.Name)
	}
	for at := range causes {
		cause, users := &causes[at], 1.0
		for _, test := range cause.Tests {
			if ran[test.ID] {
				users += exposure(test)
			}
		}
		own := words(cause.Symbol)
		for i, f := range failures {
			if n := slices.IndexFunc(nodes[i], func(id index.ID) bool { return cause.Tests[id] != nil }); n >= 0 {
				weight, how := a.link(f, cause, cause.Tests[nodes[i][n]])
				if slices.ContainsFunc(own, func(word string) bool { return slices.Contains(names[i], word) }) {
					weight *= sharesWord
				}
				// Rounding hides the order in which the users were added up.
				all[i] = append(all[i], lead{at, weight / (math.Round(1e6*users) / 1e6), how})
			}
		}
	}
	compete(all, nodes, len(causes))
	return all
}

func (a *Analysis) link(f *Failure, cause *selection.Cause, test *selection.Test) (weight float64, how string) {
	weight = exposure(test)
	switch depth := a.depthInStack(f, cause); {
	case test.Strategy == selection.ChangedTest:
		return weight * itself, "it is the test itself"
	case depth == 0:
		return weight * arose, "the error arose in it"
	case depth > 0:
		return weight * inStackTrace, "it is in the stack trace"
	case test.Ran && cause.Symbol == "" && !languages.IsSource(cause.File):
		return weight, "the test was seen to depend on it"
	case test.Ran:
		return weight, "the test was seen to run it, or code that uses it"
	case test.Strategy == selection.Widened, test.Strategy == selection.Dynamic:
		return weight, "it may affect the test"
	case test.Hops == 1 && !test.ViaLoad && cause.Symbol != "":
		return weight, "the test uses it"
	}
	return weight, "the test reaches it"
}

// compete finds how much of all failures each part explains, by expectation
// maximisation, and weighs each lead by that.
func compete(leads [][]lead, nodes [][]index.ID, causes int) {
	// A test with many parameters is still one witness.
	cases := map[index.ID]float64{}
	for i := range leads {
		if len(leads[i]) > 0 {
			cases[nodes[i][0]]++
		}
	}
	blame := slices.Repeat([]float64{1}, causes)
	total := func(leads []lead) (sum float64) {
		for _, l := range leads {
			sum += l.weight * blame[l.cause]
		}
		return sum
	}
	for range rounds {
		explained := slices.Repeat([]float64{unblamed}, causes)
		for i := range leads {
			sum := total(leads[i])
			for _, l := range leads[i] {
				explained[l.cause] += l.weight * blame[l.cause] / sum / cases[nodes[i][0]]
			}
		}
		for at := range blame {
			blame[at] = math.Pow(explained[at], contrast)
		}
	}
	for i := range leads {
		sum := total(leads[i])
		for at := range leads[i] {
			leads[i][at].weight *= blame[leads[i][at].cause] / sum
		}
	}
}

// depthInStack returns how many of the project's frames lie inside the cause's, or -1.
func (a *Analysis) depthInStack(f *Failure, cause *selection.Cause) int {
	file := a.shown(cause.File)
	return slices.IndexFunc(f.Frames, func(frame errtext.Frame) bool {
		if frame.File != file || cause.Line == 0 {
			return frame.File == file && cause.Symbol == ""
		}
		return cause.Line <= frame.Line && frame.Line <= cause.EndLine
	})
}

// words returns the telling words of a name, in lower case and in the singular.
func words(name string) (all []string) {
	var spaced strings.Builder
	last := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) {
			r = ' '
		} else if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		last = r
		spaced.WriteRune(unicode.ToLower(r))
	}
	for word := range strings.FieldsSeq(spaced.String()) {
		if word = strings.TrimSuffix(word, "s"); len(word) > 2 && word != "test" && word != "loading" && word != "error" {
			all = append(all, word)
		}
	}
	return all
}
