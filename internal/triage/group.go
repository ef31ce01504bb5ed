package triage

import (
	"fmt"

	"winnow/internal/cluster"
	"winnow/internal/errtext"
	"winnow/internal/history"
)

// group puts the failures in clusters, each with the suspects that its members agree on.
func (a *Analysis) group(failures []cluster.Failure, options cluster.Options) {
	for i, f := range a.Failures {
		if len(f.Suspects) > 0 {
			failures[i].Suspect = f.Suspects[0].File + ":" + f.Suspects[0].Unit
		}
	}
	for _, found := range cluster.Group(failures, options) {
		c := &Cluster{Cluster: history.Cluster{ID: found.ID, Pattern: found.Pattern, Location: location(found.Frame), Similarity: found.Similarity}}
		var suspects []history.Suspect
		at := map[[2]string]int{}
		for _, member := range found.Members {
			f := a.Failures[member]
			f.Cluster, c.Members = c, append(c.Members, f)
			for _, s := range f.Suspects {
				key, share := [2]string{s.File, s.Unit}, s.Score/float64(len(found.Members))
				if _, ok := at[key]; !ok {
					s.Score = 0
					at[key], suspects = len(suspects), append(suspects, s)
				}
				suspects[at[key]].Score += share
			}
		}
		c.Suspects = best(suspects)
		a.Clusters = append(a.Clusters, c)
	}
}

func location(frame errtext.Frame) string {
	if frame.File == "" || frame.Line == 0 {
		return frame.File
	}
	return fmt.Sprintf("%s:%d", frame.File, frame.Line)
}
