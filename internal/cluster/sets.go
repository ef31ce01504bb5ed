package cluster

import (
	"maps"
	"slices"
)

// sets is a union-find structure over failures.
type sets struct {
	parent []int
	// suspect holds, for each root, the least Suspect of its members.
	suspect []string
}

func newSets(failures []Failure) *sets {
	s := &sets{parent: make([]int, len(failures)), suspect: make([]string, len(failures))}
	for i := range failures {
		s.parent[i], s.suspect[i] = i, failures[i].Suspect
	}
	return s
}

func (s *sets) root(i int) int {
	for s.parent[i] != i {
		s.parent[i] = s.parent[s.parent[i]]
		i = s.parent[i]
	}
	return i
}

func (s *sets) join(a, b int) {
	a, b = s.root(a), s.root(b)
	s.parent[b] = a
	if other := s.suspect[b]; other != "" && (s.suspect[a] == "" || other < s.suspect[a]) {
		s.suspect[a] = other
	}
}

// buckets files failures under keys.
type buckets map[string][]int

func (b buckets) add(i int, parts ...string) {
	k := key(parts...)
	b[k] = append(b[k], i)
}

// joinAll joins the members of each bucket.
func (s *sets) joinAll(b buckets) {
	for _, members := range b {
		for _, i := range members[1:] {
			s.join(members[0], i)
		}
	}
}

// joinCompatible joins the members of each bucket, but no two sets that have
// different suspects. Those without one join the rest only if there is no
// choice to make. One join can bar another, so keys are taken in order.
func (s *sets) joinCompatible(b buckets) {
	maps.DeleteFunc(b, func(_ string, members []int) bool { return len(members) < 2 })
	for _, k := range slices.Sorted(maps.Keys(b)) {
		firsts := map[string]int{}
		for _, i := range b[k] {
			suspect := s.suspect[s.root(i)]
			if first, ok := firsts[suspect]; ok {
				s.join(first, i)
			} else {
				firsts[suspect] = i
			}
		}
		if unknown, ok := firsts[""]; ok && len(firsts) == 2 {
			for _, i := range firsts {
				s.join(i, unknown)
			}
		}
	}
}

// groups returns the members of each set, in ascending order.
func (s *sets) groups() map[int][]int {
	groups := map[int][]int{}
	for i := range s.parent {
		root := s.root(i)
		groups[root] = append(groups[root], i)
	}
	return groups
}
