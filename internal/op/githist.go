package op

import (
	"context"
	"time"

	"winnow/internal/githist"
	"winnow/internal/index"
)

// A gitHistory is the project's git history, as of HEAD.
type gitHistory struct {
	*githist.History
	// now is the time from which ages are counted.
	now time.Time
}

// openGitHistory reads the commits that are not yet stored. Outside a repository the
// history is empty, and its Warnings say why. It may run beside p.open.
func (p *project) openGitHistory(ctx context.Context, fresh bool) (*gitHistory, error) {
	return &gitHistory{History: &githist.History{}, now: time.Now()}, nil
}

// A unitChurn is how often the lines of one symbol have changed.
type unitChurn struct {
	commits int
	score   float64
}

// unitChurns returns the churn of a file's symbols, by name. One that HEAD lacks
// has none. It replays the file's history, which costs far more than its summary.
func (h *gitHistory) unitChurns(ix *index.Index, file string, names []string) map[string]unitChurn {
	return nil
}

func gitTools() []*Operation { return nil }

func (p *project) indexCommits(ctx context.Context, fresh bool) (commits, added int, err error) {
	return 0, 0, nil
}

func (p *project) countCommits(ctx context.Context, stats *Stats) {}
