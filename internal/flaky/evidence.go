package flaky

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Evidence is what shows a failure to be a flake.
type Evidence uint8

// The kinds of evidence, weakest first. Their values are stored.
const (
	NoEvidence Evidence = iota
	// Flips is for a test that flips more than breaks and fixes explain.
	Flips
	// Recovered is for a failure that came and went while nothing that the test
	// reaches changed.
	Recovered
	PassedOnRetry
	SameTree
)

// Verdict returns "proven" or "likely".
func (f *Flag) Verdict() string {
	if f.Evidence >= PassedOnRetry {
		return "proven"
	}
	return "likely"
}

// Sentence gives the evidence in words.
func (f *Flag) Sentence() string {
	when := "on " + time.UnixMilli(f.Witness.At).UTC().Format(time.DateOnly)
	if commit := strings.TrimRight(string(f.Witness.Commit[:]), "\x00"); commit != "" {
		when += " at " + commit
	}
	return fmt.Sprintf([...]string{
		Flips:         "It flips more often than breaks and fixes explain, last %s.",
		Recovered:     "It failed %s and then recovered, both while nothing that it reaches changed.",
		PassedOnRetry: "It failed and then passed on a retry, %s.",
		SameTree:      "It passed and failed on the same tree, %s.",
	}[f.Evidence], when)
}

// findFlakes returns the evidence that each result is a flake.
func findFlakes(seen []Observation) []Evidence {
	flakes := make([]Evidence, len(seen))
	if !slices.ContainsFunc(seen, func(o Observation) bool { return o.Outcome != Passed }) {
		return flakes
	}
	markFlips(seen, flakes)
	for _, e := range episodes(seen) {
		if e.onset == Untouched && e.recovery == Untouched {
			// Failures between the two may have had causes of their own.
			flakes[e.first], flakes[e.last] = Recovered, Recovered
		}
	}
	for i, o := range seen {
		switch {
		case o.Outcome == Retried:
			flakes[i] = PassedOnRetry
		case o.failed() && o.Tree != 0 && slices.ContainsFunc(seen, func(other Observation) bool { return other.Tree == o.Tree && !other.failed() }):
			flakes[i] = SameTree
		}
	}
	return flakes
}

// An episode is a stretch of failures between two passes.
type episode struct {
	first, last     int
	onset, recovery Reach
}

func episodes(seen []Observation) (all []episode) {
	first := 0
	for i := 1; i < len(seen); i++ {
		switch before, o := &seen[i-1], &seen[i]; {
		case o.failed() && !before.failed():
			first = i
		case !o.failed() && before.failed() && first > 0:
			all = append(all, episode{first, i - 1, seen[first].reachFrom(&seen[first-1]), o.reachFrom(before)})
		}
	}
	return all
}

const (
	// A test flips too much if it has this many episodes with one kind of error,
	// not counting those that an edit began and an edit ended,
	minUnexplained = 3
	// or one more where nothing is known of the edits, unless it flips at this share of its results,
	denseFlips = 0.25
	// or this many in all, since a test that reaches everything always has an edit to blame.
	minEpisodes = 5
	// Regressions last, so they flip a test less often than chance would at the
	// same failure rate. It must reach this share of that.
	minShareOfChance = 0.6
)

// markFlips judges each branch's commits by themselves. Going between a sound
// branch and a broken one flips a test, and so does working on it.
func markFlips(seen []Observation, flakes []Evidence) {
	var done []uint64
	for _, o := range seen {
		if !o.failed() || o.Dirty || slices.Contains(done, o.Branch) {
			continue
		}
		done = append(done, o.Branch)
		var line []Observation
		var at []int
		for i, other := range seen {
			if other.Branch == o.Branch && !other.Dirty {
				line, at = append(line, other), append(at, i)
			}
		}
		for _, e := range tooMany(line) {
			flakes[at[e.first]] = Flips
		}
	}
}

// tooMany returns the episodes of one branch that breaks and fixes do not explain.
func tooMany(line []Observation) []episode {
	all := episodes(line)
	flips, failures := count(line)
	rate := float64(failures) / float64(len(line))
	if len(all) < minUnexplained || float64(flips) < minShareOfChance*2*rate*(1-rate)*float64(len(line)-1) {
		return nil
	}
	total, unexplained, unknown := map[uint64]int{}, map[uint64]int{}, map[uint64]int{}
	isDense := float64(flips) >= denseFlips*float64(len(line)-1)
	for _, e := range all {
		kind := line[e.first].Kind
		switch total[kind]++; {
		case e.onset == Touched && e.recovery == Touched:
		case e.onset == Untouched || e.recovery == Untouched || isDense:
			unexplained[kind]++
		default:
			unknown[kind]++
		}
	}
	return slices.DeleteFunc(all, func(e episode) bool {
		kind := line[e.first].Kind
		return unexplained[kind] < minUnexplained && unexplained[kind]+unknown[kind] <= minUnexplained && total[kind] < minEpisodes
	})
}

func count(seen []Observation) (flips, failures int) {
	for i := range seen {
		if seen[i].failed() {
			failures++
		}
		if i > 0 && seen[i].failed() != seen[i-1].failed() {
			flips++
		}
	}
	return flips, failures
}
