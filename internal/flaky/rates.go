package flaky

import (
	"math"
	"slices"
	"time"
)

// RateWindow is the number of results that Rates are taken over.
const RateWindow = 20

// Rates is Gaffer's figures for a test. They describe it, and decide nothing.
type Rates struct {
	Runs, Flips, Failures int
	// FlipRate is the share of steps at which the outcome changed, and Composite
	// Gaffer's blend of that, the failure rate and the number of distinct errors.
	FlipRate, FailureRate, Composite float64
	// LastFlip is zero if there is none.
	LastFlip time.Time
}

// Rates returns the figures of the latest results.
func (r *Record) Rates() (rates Rates) {
	seen := r.Seen[max(0, len(r.Seen)-RateWindow):]
	if rates.Runs = len(seen); rates.Runs == 0 {
		return rates
	}
	rates.Flips, rates.Failures = count(seen)
	var kinds []uint64
	for i := range seen {
		if seen[i].failed() && !slices.Contains(kinds, seen[i].Kind) {
			kinds = append(kinds, seen[i].Kind)
		}
		if i > 0 && seen[i].failed() != seen[i-1].failed() {
			rates.LastFlip = time.UnixMilli(seen[i].At).UTC()
		}
	}
	flip, failure := float64(rates.Flips)/float64(max(1, rates.Runs-1)), float64(rates.Failures)/float64(rates.Runs)
	rates.FlipRate, rates.FailureRate = math.Round(flip*1e4)/1e4, math.Round(failure*1e4)/1e4
	rates.Composite = math.Round(100*(0.4*flip+0.4*failure+0.2*min(1, float64(max(0, len(kinds)-1))/4))) / 100
	return rates
}
