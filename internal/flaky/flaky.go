// Package flaky tells a test that fails by chance from one that is broken.
//
// It errs towards broken. A failure alone never makes a test flaky, and neither
// does a regression and its fix.
package flaky

import (
	"math"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
)

// An Outcome is how a test ended in one run.
type Outcome uint8

// The outcomes. Their values are stored.
const (
	Passed Outcome = iota
	Failed
	// Retried is a pass that followed a failure in the same run.
	Retried
)

// A Reach says whether a change could have altered a test's outcome.
type Reach uint8

// The answers. Their values are stored.
const (
	Unknown Reach = iota
	Untouched
	// Touched is for a change to something that the test is known to reach.
	Touched
)

// An Observation is one result of a test. Its layout is stored.
type Observation struct {
	// At is when the run started, in Unix milliseconds.
	At int64
	// Tree is the fingerprint of the files that were tested, or 0.
	Tree int64
	// Reach is about the change from the tree Since to Tree.
	Since int64
	// Branch is a hash of its name, and Kind one of the error, unless it Passed.
	Branch, Kind uint64
	Commit       [7]byte
	Outcome      Outcome
	Reach        Reach
	// Retries counts the further attempts of a test that Failed.
	Retries uint8
	// Dirty is set if the files had edits that were not committed.
	Dirty bool
}

// KindOf returns the Kind of an Observation from the kind of its error.
func KindOf(errorKind string) uint64 { return xxh3.HashString(errorKind) }

func (o *Observation) failed() bool { return o.Outcome == Failed }

// reachFrom says whether anything that the test reaches changed since another result.
func (o *Observation) reachFrom(earlier *Observation) Reach {
	switch {
	case earlier.Tree == 0:
		return Unknown
	case o.Tree == earlier.Tree:
		return Untouched
	case o.Since == earlier.Tree:
		return o.Reach
	}
	return Unknown
}

const (
	// window is how many results of a test are kept to judge by. It exceeds
	// QuietRuns, so a flake that has left it has been followed by enough runs.
	window = 64
	// A flag clears once both QuietRuns results and QuietTime have passed
	// without a flake.
	QuietRuns = 50
	QuietTime = 7 * 24 * time.Hour
	// maxKinds bounds the kinds of error that a flag remembers.
	maxKinds = 16
)

// A Record is a test's latest results, oldest first, and what they have shown.
type Record struct {
	Seen []Observation
	Flag Flag
}

// A Flag says that a test is flaky, or was. The zero Flag says nothing.
type Flag struct {
	// Evidence is the strongest since the flag was raised, and Witness the latest
	// failure that gave it.
	Evidence Evidence
	Witness  Observation
	// At is the time of the latest flake, and Quiet the number of results since.
	At    int64
	Quiet int32
	// Kinds holds the kinds of error that were flakes, latest last.
	Kinds []uint64
}

// Until returns the time at which the flag clears if no more runs come.
func (f *Flag) Until() time.Time {
	switch {
	case f.Evidence == NoEvidence:
		return time.UnixMilli(0)
	case f.Quiet < QuietRuns:
		return time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.UnixMilli(f.At).Add(QuietTime)
}

// IsRaised reports whether the test counts as flaky.
func (f *Flag) IsRaised(now time.Time) bool { return now.Before(f.Until()) }

// Before returns the results that are no later than a time.
func (r *Record) Before(at int64) []Observation {
	end := len(r.Seen)
	for end > 0 && r.Seen[end-1].At > at {
		end--
	}
	return r.Seen[:end]
}

// Add takes in a result, which may be older than others. It reports whether
// that is a failure which the test's flakiness explains.
func (r *Record) Add(result Observation) (excused bool) {
	now := time.UnixMilli(result.At)
	if !r.Flag.IsRaised(now) {
		r.Flag = Flag{}
	}
	known := r.Flag.Kinds
	at := len(r.Before(result.At))
	if at < len(r.Seen) && r.Flag.Evidence <= Recovered && r.Flag.Witness.At >= r.Seen[0].At {
		// The flag rests on the order of the results, and this one fills a gap in it.
		r.Flag, known = Flag{}, nil
	}
	r.Seen = slices.Insert(r.Seen, at, result)
	if result.At >= r.Flag.At {
		r.Flag.Quiet++
	}
	flakes := findFlakes(r.Seen)
	if result.failed() {
		// An error that the test's flakes have not shown is news, whatever the tree.
		excused = slices.Contains(known, result.Kind) || len(known) == 0 && flakes[at] == SameTree
		excused = excused && !isStuck(r.Seen[:at+1])
	}
	r.raise(flakes, now)
	r.Seen = r.Seen[max(0, len(r.Seen)-window):]
	return excused
}

// raise updates the flag with the flakes that have not been cleared.
func (r *Record) raise(flakes []Evidence, now time.Time) {
	flag := &r.Flag
	flag.Kinds = slices.Clone(flag.Kinds)
	for i, evidence := range flakes {
		seen := r.Seen[i]
		one := Flag{Evidence: evidence, At: seen.At, Quiet: int32(len(r.Seen) - 1 - i)}
		if !one.IsRaised(now) {
			continue
		}
		if evidence > flag.Evidence || evidence == flag.Evidence && seen.At >= flag.Witness.At {
			flag.Evidence, flag.Witness = evidence, seen
		}
		if seen.At >= flag.At {
			flag.At, flag.Quiet = one.At, one.Quiet
		}
		flag.Kinds = append(slices.DeleteFunc(flag.Kinds, func(kind uint64) bool { return kind == seen.Kind }), seen.Kind)
	}
	flag.Kinds = flag.Kinds[max(0, len(flag.Kinds)-maxKinds):]
}

// IsWorthKeeping reports whether the record says more than that the test passes.
func (r *Record) IsWorthKeeping(now time.Time) bool {
	return r.Flag.IsRaised(now) || slices.ContainsFunc(r.Seen, func(o Observation) bool { return o.Outcome != Passed })
}

// isStuck reports whether the latest results are a streak of failed attempts that
// the test's earlier rate makes unlikely. It takes less if an edit that the test
// reaches came just before.
func isStuck(seen []Observation) bool {
	branch := seen[len(seen)-1].Branch
	streak, runs, failures, edited := 0, 2.0, 1.0, false
	runsElsewhere, failuresElsewhere := runs, failures
	for _, o := range slices.Backward(seen) {
		switch {
		case runs == 2 && o.Branch != branch:
			if runsElsewhere++; o.Outcome != Passed {
				failuresElsewhere++
			}
		case runs == 2 && o.Outcome != Passed:
			streak, edited = streak+1+int(o.Retries), o.Reach == Touched
		default:
			if runs++; o.Outcome != Passed {
				failures++
			}
		}
	}
	rate := failures / runs
	if runs == 2 {
		// A new branch has no past of its own.
		rate = min(rate, failuresElsewhere/runsElsewhere)
	}
	chance := math.Pow(rate, float64(streak))
	return streak >= 3 && chance < 0.01 || edited && streak >= 2 && chance < 0.05
}
