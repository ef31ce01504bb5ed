// Package githist knows who changed which lines of a repository, and when.
package githist

// A History is the commits that HEAD can reach.
type History struct {
	Summary
	// NewCommits counts the commits that Open had to read from git.
	NewCommits int
}
