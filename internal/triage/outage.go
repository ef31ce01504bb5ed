package triage

import "winnow/internal/report"

const (
	// A run is an outage if this share of its tests failed, and enough of them. It
	// takes more in a selection, where one regression can fail nearly every test.
	outageShare        = 0.8
	minOutage          = 5
	minOutageOfPartial = 20
	// So are the failures with one error, if they are this share and as many, as
	// when one service of several is down.
	sharedErrorShare = 0.25
)

// markOutage finds the results that say nothing about a test's own soundness.
func (a *Analysis) markOutage() {
	ran, least := float64(a.Run.Failed+a.Run.Passed), minOutage
	if a.Run.Partial {
		least = minOutageOfPartial
	}
	a.Run.Outage = a.Run.Failed >= least && float64(a.Run.Failed) >= outageShare*ran
	kinds := map[string]int{}
	for _, f := range a.Failures {
		kinds[f.Kind]++
	}
	for _, r := range a.results {
		if r.inOutage = a.Run.Outage; r.Status == report.Failed {
			count := kinds[r.failure.Kind]
			r.inOutage = r.inOutage || count >= minOutageOfPartial && float64(count) >= sharedErrorShare*ran
		}
	}
}
