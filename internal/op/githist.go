package op

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"winnow/internal/git"
	"winnow/internal/githist"
	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/text"
)

// A gitHistory is the project's git history, as of HEAD.
type gitHistory struct {
	*githist.History
	// ctx is that of the call, and now the time from which it counts ages.
	ctx context.Context
	now time.Time
	// workTree is the folder from which paths count.
	workTree string
	// missing says why there is no history to read, if so.
	missing error
}

func (p *project) gitOptions() githist.Options {
	return githist.Options{Repo: p.repo, Storage: p.storage, Note: p.Note, Warn: p.Warn}
}

// openGitHistory reads the commits that are not yet stored. Outside a repository, or in
// a treeless clone, the history is empty, and its Warnings say why. It may run beside p.open.
func (p *project) openGitHistory(ctx context.Context, fresh bool) (h *gitHistory, err error) {
	h = &gitHistory{ctx: ctx, now: time.Now(), workTree: p.root}
	if p.repo == nil {
		return h.without(p.noRepo), nil
	}
	options := p.gitOptions()
	options.Fresh = fresh
	if h.History, err = githist.Open(ctx, options); errors.Is(err, githist.ErrTreeless) {
		return h.without(err), nil
	}
	return h, err
}

func (h *gitHistory) without(cause error) *gitHistory {
	h.History, h.missing = new(githist.History), cause
	h.Warnings = []string{"there is no git history: " + cause.Error()}
	return h
}

// refresh brings the index and git's history up to date. It does both at once, since
// git log keeps only one core busy.
func (p *project) refresh(ctx context.Context, fresh bool) (ix *index.Index, commits, added int, err error) {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	var reader sync.WaitGroup
	reader.Go(func() { commits, added = p.indexCommits(reading, fresh) })
	if ix, err = p.open(ctx, index.Refresh, fresh); err != nil {
		stop()
	}
	reader.Wait()
	return ix, commits, added, cmp.Or(err, ctx.Err())
}

// indexCommits returns how many commits there are, and how many of them it read.
// The index is of use without them, so it only warns if it fails.
func (p *project) indexCommits(ctx context.Context, fresh bool) (commits, added int) {
	h, err := p.openGitHistory(ctx, fresh)
	if err != nil {
		if ctx.Err() == nil {
			p.Warn("git's history was not read: " + err.Error())
		}
		return 0, 0
	}
	if h.NewCommits > 0 || p.repo != nil && h.missing != nil {
		h.warn(p)
	}
	return h.Commits, h.NewCommits
}

func (h *gitHistory) warn(p *project) {
	for _, warning := range h.Warnings {
		p.Warn(warning)
	}
}

// countCommits leaves the first reading of a history, which can take minutes, to analyze.
func (p *project) countCommits(ctx context.Context, stats *Stats) {
	if p.repo == nil || !githist.IsStored(p.storage) {
		return
	}
	h, err := p.openGitHistory(ctx, false)
	if err != nil {
		p.Warn("commits are not counted: " + err.Error())
		return
	}
	stats.Commits, stats.CommitFiles, stats.CouplingThreshold, stats.CoChangeQueryMin = h.Commits, h.Changes, h.Threshold, h.Threshold
	stats.CoChanges, stats.BranchCoChanges, stats.BranchCouplingCommits = h.Pairs, h.BranchPairs, h.BranchCommits
	for i := range h.Files {
		if lang.Within(h.Files[i].Path, p.scope) {
			stats.ChurnStats++
			stats.BlameCache++
		}
	}
}

// edited returns what HEAD has of a file that may differ on disk.
func edited(ix *index.Index, file string) (git.Entry, bool) {
	if ix.Status == nil {
		return git.Entry{}, false
	}
	at, found := slices.BinarySearchFunc(ix.Status.Dirty, file, func(entry git.Entry, file string) int { return strings.Compare(entry.Path, file) })
	if !found {
		return git.Entry{}, false
	}
	return ix.Status.Dirty[at], true
}

// committedSymbols returns a file's symbols with the lines that they have at HEAD.
func (h *gitHistory) committedSymbols(ix *index.Index, file string) (symbols []lang.Symbol) {
	entry, differs := edited(ix, file)
	facts := ix.Facts(file)
	if !differs && facts != nil {
		return facts.Symbols
	}
	if entry.ID == "" || facts == nil && !languages.IsSource(file) {
		return nil
	}
	before, err := ix.Objects().Read(entry.ID)
	if err != nil {
		return nil
	}
	if languages.IsSource(file) {
		symbols = languages.Extract(file, before, false).Symbols
	}
	if facts != nil {
		symbols = append(symbols, h.movedBack(file, before, facts.Symbols)...)
	}
	return symbols
}

// movedBack returns those of an edited file's symbols that only an extractor knows,
// with the lines that they had before. An extractor reads nothing but the file on disk.
func (h *gitHistory) movedBack(file string, before []byte, symbols []lang.Symbol) (moved []lang.Symbol) {
	after, err := text.ReadFile(filepath.Join(h.workTree, file))
	if err != nil {
		return nil
	}
	parsed := map[string]bool{}
	if languages.IsSource(file) {
		for _, symbol := range languages.Extract(file, after, false).Symbols {
			parsed[symbol.Name] = true
		}
	}
	told := slices.DeleteFunc(slices.Clone(symbols), func(symbol lang.Symbol) bool { return parsed[symbol.Name] || symbol.Line == 0 })
	if len(told) == 0 {
		return nil
	}
	before, after = text.Decode(before), text.Decode(after)
	if bytes.Equal(before, after) {
		return told
	}
	edit, err := git.RangeHunks(h.ctx, [][2][]byte{{before, after}})
	if err != nil {
		return nil
	}
	for _, symbol := range told {
		if symbol.Line, symbol.EndLine = githist.Before(edit[0], symbol.Line, symbol.EndLine); symbol.Line > 0 {
			moved = append(moved, symbol)
		}
	}
	return moved
}

// A unitChurn is how often the lines of one symbol have changed.
type unitChurn struct {
	commits int
	score   float64
}

// unitChurns returns the churn of a file's symbols, by name. One that HEAD lacks
// has none. It replays the file's history, which costs far more than its summary.
func (h *gitHistory) unitChurns(ix *index.Index, file string, names []string) map[string]unitChurn {
	churns := make(map[string]unitChurn, len(names))
	if h.File(file) == nil {
		return churns
	}
	for _, name := range names {
		churns[name] = unitChurn{}
	}
	for _, symbol := range h.committedSymbols(ix, file) {
		if _, asked := churns[symbol.Name]; !asked {
			continue
		}
		commits, _, err := h.Estimate(h.ctx, file, symbol.Line, symbol.EndLine)
		if err != nil {
			break
		}
		churns[symbol.Name] = unitChurn{len(commits), h.recency(commits)}
	}
	return churns
}

func (h *gitHistory) recency(commits []githist.Commit) (sum float64) {
	for _, commit := range commits {
		sum += commit.Recency(h.now)
	}
	return sum
}
