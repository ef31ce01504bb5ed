package githist

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"time"
)

const (
	// maxPaired is the most files in a commit that says anything about which belong together.
	maxPaired = 50
	// branchThreshold is the fewest commits that make partners within a branch.
	branchThreshold = 2
)

// A Partner is a file that changes together with another.
type Partner struct {
	Path    string
	Commits int
	// Last is the time of the latest such commit.
	Last time.Time
}

// A liveFile is one that the head has.
type liveFile struct {
	path    string
	current version
	// versions has all, under any of its names.
	versions []version
}

// pairs finds the files that change together.
type pairs struct {
	*log
	// files is sorted by path. together has their places in it, for each commit that is small enough.
	files     []liveFile
	together  [][]int32
	threshold int
	// shared is scratch space, by file.
	shared []struct {
		count int
		last  *commit
	}
}

func (v *view) pairs() *pairs {
	p := &pairs{log: v.log, together: make([][]int32, len(v.reached))}
	for id, path := range v.Paths {
		if current, ok := v.at(v.head, pathID(id)); ok {
			p.files = append(p.files, liveFile{path, current, v.stints()[id].all()})
		}
	}
	slices.SortFunc(p.files, func(a, b liveFile) int { return strings.Compare(a.path, b.path) })
	small, commits, authors := make([]bool, len(v.reached)), 0, map[authorID]int{}
	for id, c := range v.commits {
		small[id], commits = c.files() <= maxPaired, commits+1
		authors[c.Author]++
	}
	for i, file := range p.files {
		for _, version := range file.versions {
			if small[version.commit] {
				p.together[version.commit] = append(p.together[version.commit], int32(i))
			}
		}
	}
	p.shared = slices.Grow(p.shared, len(p.files))[:len(p.files)]
	if p.threshold = max(2, (bits.Len(uint(commits))-1)/2+1); len(v.byPerson(authors)) == 1 {
		p.threshold /= 2
	}
	return p
}

// partners returns the files that share some commits with one, the closest first.
// Unless only is nil, it says which commits count.
func (p *pairs) partners(file, least int, only []bool) (partners []Partner) {
	var met []int32
	for _, version := range p.files[file].versions {
		if only != nil && !only[version.commit] {
			continue
		}
		c := &p.Commits[version.commit]
		for _, other := range p.together[version.commit] {
			shared := &p.shared[other]
			if shared.count++; shared.count == 1 {
				met, shared.last = append(met, other), c
			} else if c.Time >= shared.last.Time {
				shared.last = c
			}
		}
	}
	for _, other := range met {
		shared := &p.shared[other]
		if int(other) != file && shared.count >= least {
			partners = append(partners, Partner{p.files[other].path, shared.count, shared.last.when()})
		}
		shared.count = 0
	}
	slices.SortFunc(partners, func(a, b Partner) int { return cmp.Or(b.Commits-a.Commits, strings.Compare(a.Path, b.Path)) })
	return partners
}
