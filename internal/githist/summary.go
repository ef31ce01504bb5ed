package githist

import "time"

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
	// Concentration is the sum of the squares of each author's share of the lines.
	Concentration float64
	// Partners counts the files that often change with it, and BranchPartners
	// those that do in the commits of the current branch.
	Partners, BranchPartners int
	// Closest has up to three of the Partners, the closest first.
	Closest []Partner
}

// A Partner is a file that changes together with another.
type Partner struct {
	Path    string
	Commits int
}

// File returns nil for a path that HEAD lacks.
func (s *Summary) File(path string) *File { return nil }

// Commits counts the commits that changed the file, under any of its names. The file may be nil.
func (f *File) Commits() int { return 0 }

// Recency is the sum of 1/(1 + age in days) over those commits. The file may be nil.
func (f *File) Recency(now time.Time) float64 { return 0 }
