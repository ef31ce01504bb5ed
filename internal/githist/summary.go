package githist

import (
	"slices"
	"strings"
	"time"
)

// A Summary holds the figures of every file that HEAD has. That of an empty
// history is the zero value.
type Summary struct {
	// Commits counts those that HEAD can reach, and Changes the files in each, merges aside.
	Commits, Changes int
	// Threshold is the fewest commits that two files must share to be partners.
	Threshold int
	// Pairs counts the partners. BranchPairs counts those in the BranchCommits,
	// which the main branch lacks.
	Pairs, BranchPairs, BranchCommits int
	// Files is sorted by path.
	Files []File
	// Warnings says what makes the figures incomplete, such as a shallow clone.
	Warnings []string
}

// A File is the summary of one file.
type File struct {
	Path string
	// Times has those of the commits that changed it, in Unix seconds.
	Times []int64
	// Concentration is the sum of the squares of each author's share of the lines.
	Concentration float64
	// Partners counts the files that often change with it, and BranchPartners
	// those that do in the commits of the current branch.
	Partners, BranchPartners int
	// Closest has up to three of the Partners, the closest first.
	Closest []Partner
}

// File returns nil for a path that HEAD lacks.
func (s *Summary) File(path string) *File {
	if at, ok := slices.BinarySearchFunc(s.Files, path, func(f File, path string) int { return strings.Compare(f.Path, path) }); ok {
		return &s.Files[at]
	}
	return nil
}

// Commits counts the commits that changed the file, under any of its names. The file may be nil.
func (f *File) Commits() int {
	if f == nil {
		return 0
	}
	return len(f.Times)
}

// Recency is the sum of 1/(1 + age in days) over those commits. The file may be nil.
func (f *File) Recency(now time.Time) (sum float64) {
	for i := range f.Commits() {
		sum += recency(f.Times[i], now)
	}
	return sum
}

// recency takes a commit from the future for one of this moment.
func recency(at int64, now time.Time) float64 {
	const day = 24 * 60 * 60
	return day / float64(day+max(0, now.Unix()-at))
}

// summarize is given the commits of the current branch.
func (v *view) summarize(branch []string) Summary {
	var s Summary
	for _, c := range v.commits {
		s.Commits++
		s.Changes += c.files()
	}
	onBranch, ids := make([]bool, len(v.reached)), numbered[commitID](branch)
	for id, c := range v.commits {
		_, onBranch[id] = ids[c.ID]
	}
	pairs := v.pairs()
	s.Threshold, s.BranchCommits, s.Files = pairs.threshold, len(branch), make([]File, len(pairs.files))
	for i, file := range pairs.files {
		partners := pairs.partners(i, pairs.threshold, nil)
		f := File{Path: file.path, Partners: len(partners), Closest: partners[:min(3, len(partners))], Concentration: v.concentration(file)}
		if len(branch) > 0 {
			f.BranchPartners = len(pairs.partners(i, branchThreshold, onBranch))
		}
		for _, version := range file.versions {
			f.Times = append(f.Times, v.Commits[version.commit].Time)
		}
		s.Files[i], s.Pairs, s.BranchPairs = f, s.Pairs+f.Partners, s.BranchPairs+f.BranchPartners
	}
	s.Pairs, s.BranchPairs = s.Pairs/2, s.BranchPairs/2
	return s
}

// files counts those that a commit changed. A merge has none of its own.
func (c *commit) files() (count int) {
	for _, change := range c.Changes {
		if !change.Moved && !c.isMerge() {
			count++
		}
	}
	return count
}

// concentration goes by each author's share of the commits if the lines are unknown.
func (v *view) concentration(file liveFile) float64 {
	counts, doubts := v.blame(file.current)
	if doubts&opaque != 0 {
		clear(counts)
		for _, version := range file.versions {
			counts[v.Commits[version.commit].Author]++
		}
	}
	var total, squares int
	for _, count := range v.byPerson(counts) {
		total, squares = total+count, squares+count*count
	}
	return float64(squares) / max(1, float64(total)*float64(total))
}
