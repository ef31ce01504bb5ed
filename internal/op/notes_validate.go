package op

import (
	"context"
	"slices"

	"winnow/internal/notes"
)

// A Validation says whether what is stored can be read, and what it lags behind.
type Validation struct {
	Outcome
	// Missing lists the tracked files that had no row and no stub. They have a stub now.
	Missing      []string `json:"missing"`
	MissingCount int      `json:"missing_count"`
	// An index that is damaged or incomplete is rebuilt as it opens. So these can only
	// say that the cache is sound, and are here for wikifier's clients.
	CacheConsistent bool     `json:"cache_consistent"`
	CacheIncomplete bool     `json:"cache_incomplete"`
	CacheMismatches []string `json:"cache_mismatches"`
	// ContentDrift lists the files that differ from the stored map. Answers follow the disk all the same.
	ContentDrift      []string `json:"content_drift"`
	ContentDriftCount int      `json:"content_drift_count"`
	// UncheckedChanges counts the rows that check_changes would change.
	UncheckedChanges int `json:"unchecked_changes"`
	JournalEntries   int `json:"journal_entries"`
	Warned
}

func validateNotes(ctx context.Context, p *project, _ WikiArgs) (*Validation, error) {
	const shown = 100
	ix, dir, err := p.openTracked(ctx, "")
	if err != nil {
		return nil, err
	}
	result := &Validation{CacheConsistent: true, CacheMismatches: []string{}}
	store := p.notes(&result.Warned)
	health, err := store.Health()
	if err != nil {
		return nil, noteFailure(err)
	}
	tracked := p.tracked(ix, dir)
	unseen := slices.DeleteFunc(slices.Clone(tracked), func(file string) bool { _, stored := health.Row(file); return stored })
	findings, err := p.findings(ctx, health, ix, dir)
	if err != nil {
		return nil, err
	}
	store.SaveStubs(health)
	warnUnread(store, findings)
	differs := map[string]bool{}
	for _, file := range ix.Differing {
		differs[file] = !ix.Written
	}
	var drifted []string
	for _, f := range findings {
		if f.Row.State != f.Stored.State {
			result.UncheckedChanges++
		}
		if differs[p.treeName(f.File)] {
			drifted = append(drifted, f.File)
		}
	}
	result.MissingCount, result.ContentDriftCount = len(unseen), len(drifted)
	result.Missing, _ = listed(unseen, shown)
	result.ContentDrift, _ = listed(drifted, shown)
	if len(health.Unread) > 0 {
		result.fail(ErrorDamaged, "%v", health.Unread[0])
	}
	return result, checkJournal(ctx, store, result)
}

func checkJournal(ctx context.Context, store *notes.Store, result *Validation) error {
	journal, err := store.Journal(ctx)
	if err != nil {
		return err
	}
	if result.JournalEntries = len(journal.Entries); len(journal.Problems) > 0 {
		result.fail(ErrorDamaged, "%v", journal.Problems[0])
		for _, problem := range journal.Problems[1:] {
			store.Warn(problem.Error())
		}
	}
	return nil
}
