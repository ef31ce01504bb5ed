// Package cluster groups failures that share a cause.
//
// Each failure is read once and filed under a few keys, and failures with a key
// in common are joined. No two failures are ever compared, so time grows with
// the size of the input, and the result does not depend on its order.
package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"winnow/internal/errtext"

	"github.com/zeebo/xxh3"
)

// A Failure is one failed test.
type Failure struct {
	// Suite is its class, or else its file. File is its file, if that is known.
	Suite, File string
	// Name is its name in the suite.
	Name            string
	Message, Detail string
	// Suspect is the changed symbol likeliest to have broken it, or empty.
	Suspect string
}

// Options says what is known of the project.
type Options struct {
	// Own, if set, returns the project's name for a path in a stack trace, or ""
	// if it is no file of the project. From is the failing test's file.
	Own func(path, from string) string
}

// A Cluster is the failures that one cause explains.
type Cluster struct {
	// ID is the same in every run in which that cause shows.
	ID string
	// Pattern is the masked message.
	Pattern string
	// Frame is the project's own frame that the members share, if there is one.
	Frame errtext.Frame
	// Similarity is the share of the members that have Pattern as their message.
	Similarity float64
	// Members holds indexes of the failures, in ascending order.
	Members []int
}

// Group puts each failure in one cluster, and returns the largest first.
func Group(failures []Failure, opts Options) []Cluster {
	symptoms := make([]symptom, len(failures))
	for i := range failures {
		symptoms[i] = examine(&failures[i], opts)
	}
	var drafts []draft
	for _, members := range link(failures, symptoms).groups() {
		drafts = append(drafts, describe(members, failures, symptoms))
	}
	slices.SortFunc(drafts, func(a, b draft) int {
		if bySize := len(b.Members) - len(a.Members); bySize != 0 {
			return bySize
		}
		return cmp.Or(cmp.Compare(a.cause, b.cause), cmp.Compare(a.Pattern, b.Pattern), cmp.Compare(a.first, b.first))
	})
	// Where two clusters have one key, the larger keeps it.
	clusters := make([]Cluster, len(drafts))
	uses := make(map[string]int, len(drafts))
	for i, d := range drafts {
		id := hash(d.cause)
		if uses[id] > 0 {
			id = hash(key(id, d.Pattern, d.first))
		}
		for uses[id] > 0 {
			uses[id]++
			id = hash(fmt.Sprint(id, uses[id]))
		}
		uses[id]++
		clusters[i] = d.Cluster
		clusters[i].ID = id
	}
	return clusters
}

// A draft is a cluster without its ID.
type draft struct {
	Cluster
	// cause is the key of the ID, and first names the least of the members.
	cause, first string
}

func describe(members []int, failures []Failure, symptoms []symptom) draft {
	d := draft{Cluster: Cluster{Members: members}}
	var kinds, causes, tests []string
	var frames []errtext.Frame
	for _, i := range members {
		s := &symptoms[i]
		tests = append(tests, key(s.suite, failures[i].Name, failures[i].File))
		if s.family != silent {
			kinds, causes, frames = append(kinds, s.kind), append(causes, s.cause()), append(frames, s.top)
		}
	}
	d.first = slices.Min(tests)
	if len(kinds) == 0 {
		d.cause, d.Similarity = silentKey(&failures[members[0]]), 1
		return d
	}
	var count int
	d.Pattern, count = commonest(kinds)
	d.Similarity = float64(count) / float64(len(members))
	d.cause, _ = commonest(causes)
	d.Frame = sharedFrame(frames)
	return d
}

// sharedFrame returns the first place in the function that all frames are in.
// Failures without a trace have no say.
func sharedFrame(frames []errtext.Frame) errtext.Frame {
	var shared errtext.Frame
	for _, frame := range frames {
		switch {
		case frame.File == "":
		case shared.File == "":
			shared = frame
		case frame.File != shared.File || frame.Function != shared.Function:
			return errtext.Frame{}
		default:
			shared.Line = min(shared.Line, frame.Line)
		}
	}
	return shared
}

// commonest returns the least of the most frequent values, and its count.
func commonest(values []string) (best string, count int) {
	counts := make(map[string]int)
	for _, value := range values {
		counts[value]++
		if n := counts[value]; n > count || n == count && value < best {
			best, count = value, n
		}
	}
	return best, count
}

func hash(key string) string { return fmt.Sprintf("%012x", xxh3.HashString(key)>>16) }
