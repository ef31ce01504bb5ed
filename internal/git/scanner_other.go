//go:build !linux

package git

import "context"

// A Scanner exists only on Linux. Elsewhere one file may have several spellings, which git knows how to match.
type Scanner struct{}

// NewScanner fails.
func (r *Repo) NewScanner(func(folder string) error) (*Scanner, error) { return nil, errUnusual }

// Scan fails.
func (*Scanner) Scan(context.Context) (*Scan, error) { return nil, errUnusual }
