package risk

import "math"

// Weeks is how many weeks a trend looks back.
const Weeks = 4

// A Tally counts results.
type Tally struct{ Results, Failed int }

func (t Tally) rate() float64 { return float64(t.Failed) / float64(t.Results) }

// A Record sums up one test's results.
type Record struct {
	// Periods has the last seven days, then each week before, then all that is older.
	Periods [Weeks + 1]Tally
	// Timed counts the results that have a duration. Sum and Squares add those up.
	Timed        int
	Sum, Squares float64
}

// Trend is the failure rate of the last seven days, minus that of the oldest week that has results.
func (r *Record) Trend() (trend float64, known bool) {
	for week := Weeks - 1; week > 0 && r.Periods[0].Results > 0; week-- {
		if r.Periods[week].Results > 0 {
			return r.Periods[0].rate() - r.Periods[week].rate(), true
		}
	}
	return 0, false
}

func (r *Record) failureRate() (rate float64, known bool) {
	var all Tally
	for _, period := range r.Periods {
		all.Results, all.Failed = all.Results+period.Results, all.Failed+period.Failed
	}
	return all.rate(), all.Results > 0
}

// variation is the standard deviation of the durations over their mean, and at most 1.
func (r *Record) variation() (variation float64, known bool) {
	mean := r.Sum / float64(r.Timed)
	return min(1, math.Sqrt(max(0, r.Squares/float64(r.Timed)-mean*mean))/mean), r.Timed >= 2
}

func mean(records []*Record, figure func(*Record) (float64, bool)) (mean float64, known bool) {
	sum, count := 0.0, 0
	for _, record := range records {
		if value, known := figure(record); known {
			sum, count = sum+value, count+1
		}
	}
	return sum / float64(max(1, count)), count > 0
}

// Instability blends how often some tests fail with how much their durations vary.
// Without durations, the failures count fully.
func Instability(records []*Record) float64 {
	const failureWeight = 0.65
	rate, _ := mean(records, (*Record).failureRate)
	if variation, known := mean(records, (*Record).variation); known {
		return failureWeight*rate + (1-failureWeight)*variation
	}
	return rate
}

// Trend is the mean of those that some tests have.
func Trend(records []*Record) (trend float64, known bool) { return mean(records, (*Record).Trend) }
