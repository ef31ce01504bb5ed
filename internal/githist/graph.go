package githist

import (
	"slices"
	"sort"
)

// A graph is the part of a log that one commit can reach, arranged to find the
// versions of a file without walking the commits between them.
type graph struct {
	*log
	head    commitID
	reached []bool
	// The first parents form a tree. A commit descends from another in it if its
	// number is among the other's next size.
	number, size []int32
	// versions has each path's changes, in the order of the commits.
	versions [][]version
	pathIDs  map[string]pathID
}

// A version is a file as a commit left it.
type version struct {
	commit commitID
	*change
}

func newGraph(l *log, head commitID) *graph {
	count := int(head) + 1
	g := &graph{
		log: l, head: head, reached: make([]bool, count), number: make([]int32, count), size: make([]int32, count),
		versions: make([][]version, len(l.Paths)), pathIDs: numbered[pathID](l.Paths),
	}
	g.reached[head] = true
	for id := head; id >= 0; id-- {
		if !g.reached[id] {
			continue
		}
		g.size[id]++
		for i, parent := range l.Commits[id].Parents {
			if g.reached[parent] = true; i == 0 {
				g.size[parent] += g.size[id]
			}
		}
	}
	// free is the next number for a commit's children, and its last entry that for roots.
	free := make([]int32, count+1)
	for id, c := range g.commits {
		parent := count
		if len(c.Parents) > 0 {
			parent = int(c.Parents[0])
		}
		g.number[id], free[id] = free[parent], free[parent]+1
		free[parent] += g.size[id]
		for i := range c.Changes {
			change := &c.Changes[i]
			g.versions[change.Path] = append(g.versions[change.Path], version{id, change})
		}
	}
	return g
}

// commits is an iter.Seq2 of those that the head reaches, parents first.
func (g *graph) commits(yield func(commitID, *commit) bool) {
	for id, reached := range g.reached {
		if reached && !yield(commitID(id), &g.Commits[id]) {
			return
		}
	}
}

// at returns the version of a file that a commit has, if it has one.
func (g *graph) at(id commitID, path pathID) (version, bool) {
	all := g.versions[path]
	for _, v := range slices.Backward(all[:sort.Search(len(all), func(i int) bool { return all[i].commit > id })]) {
		if distance := g.number[id] - g.number[v.commit]; distance >= 0 && distance < g.size[v.commit] {
			return v, !v.Gone
		}
	}
	return version{}, false
}

// current returns the version of a file that the head has.
func (g *graph) current(path string) (version, bool) {
	if id, ok := g.pathIDs[path]; ok {
		return g.at(g.head, id)
	}
	return version{}, false
}

// before returns what a version's source stands for.
func (g *graph) before(v version, parent int) (version, bool) {
	if v.From[parent].is(absent) {
		return version{}, false
	}
	return g.at(g.Commits[v.commit].Parents[parent], v.From[parent].Path)
}
