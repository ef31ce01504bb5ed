package op

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"winnow/internal/index"
	"winnow/internal/notes"
)

// HealableArgs is the arguments of list_healable_stubs.
type HealableArgs struct {
	WikiArgs
	MinWikiLength int `json:"min_wiki_length" default:"350" range:"0.." help:"at least N characters" cli:"take only the notes of at least N characters"`
}

// HealableStubs lists the stubs whose notes are long enough.
type HealableStubs struct {
	Outcome
	// Files has those that would turn green, and Count counts them.
	Files              []string      `json:"files"`
	Count              int           `json:"count"`
	VerificationFailed []FailingNote `json:"verification_failed,omitempty"`
	Truncated          bool          `json:"truncated,omitempty"`
	Warned
}

// heal turns green, in health, the stubs whose notes are long enough and pass.
func (p *project) heal(ctx context.Context, store *notes.Store, health *notes.Health, ix *index.Index, least int) (healed []string, failed []FailingNote, err error) {
	findings, err := p.findings(ctx, health, ix, p.scope)
	if err != nil {
		return nil, nil, err
	}
	now := time.Now()
	findings = slices.DeleteFunc(findings, func(f notes.Finding) bool { return !f.Row.IsStub() })
	err = p.eachVerdict(ctx, store, ix, findings, func(f notes.Finding, verdict *notes.Verdict) {
		switch {
		case utf8.RuneCountInString(strings.TrimSpace(verdict.Note.Text)) < least:
		case len(verdict.Issues) > 0:
			failed = append(failed, failingNote(f.File, verdict))
		default:
			healed = append(healed, f.File)
			health.Put(f.File, verdict.MarkGreen(f.Row, "healed stub", now))
		}
	})
	const shownFailures = 50
	failed, _ = listed(failed, shownFailures)
	return healed, failed, err
}

func listHealableStubs(ctx context.Context, p *project, args HealableArgs) (*HealableStubs, error) {
	healed, err := healStubs(ctx, p, HealStubsArgs{HealableArgs: args, DryRun: true})
	if err != nil {
		return nil, err
	}
	return &HealableStubs{Files: healed.Changed, Count: healed.HealedCount, VerificationFailed: healed.VerificationFailed, Truncated: healed.Truncated, Warned: healed.Warned}, nil
}

// HealStubsArgs is the arguments of heal_stubs.
type HealStubsArgs struct {
	HealableArgs
	DryRun bool `json:"dry_run" help:"write nothing" cli:"say which would be healed, and write nothing"`
}

// HealedStubs lists the stubs that turned green, or in a dry run would.
type HealedStubs struct {
	Outcome
	HealedCount        int           `json:"healed_count"`
	Changed            []string      `json:"changed"`
	DryRun             bool          `json:"dry_run"`
	VerificationFailed []FailingNote `json:"verification_failed,omitempty"`
	Truncated          bool          `json:"truncated,omitempty"`
	Warned
}

func healStubs(ctx context.Context, p *project, args HealStubsArgs) (*HealedStubs, error) {
	ix, _, err := p.openTracked(ctx, "")
	if err != nil {
		return nil, err
	}
	result := &HealedStubs{DryRun: args.DryRun}
	store := p.notes(&result.Warned)
	change := func(health *notes.Health) ([]notes.Entry, error) {
		healed, failed, err := p.heal(ctx, store, health, ix, args.MinWikiLength)
		result.HealedCount, result.VerificationFailed = len(healed), failed
		result.Changed, result.Truncated = listed(healed, maxListed)
		return nil, err
	}
	if !args.DryRun {
		_, err = p.updateNotes(ctx, store, change)
		return result, err
	}
	health, err := store.Health()
	if err == nil {
		_, err = change(health)
	}
	return result, noteFailure(err)
}

// SeedHashesArgs is the arguments of seed_source_content_hashes.
type SeedHashesArgs struct {
	WikiArgs
	Directory string `json:"directory" help:"only this DIR"`
	Force     bool   `json:"force" help:"replace hashes too" cli:"also replace the hashes that rows have"`
}

// SeededHashes counts rows by what became of them.
type SeededHashes struct {
	Outcome
	Seeded          int  `json:"seeded"`
	SkippedHasHash  int  `json:"skipped_has_hash"`
	SkippedNotGreen int  `json:"skipped_not_green"`
	SkippedMissing  int  `json:"skipped_missing"`
	Force           bool `json:"force"`
	Warned
}

func seedHashes(ctx context.Context, p *project, args SeedHashesArgs) (*SeededHashes, error) {
	ix, dir, err := p.openTracked(ctx, args.Directory)
	if err != nil {
		return nil, err
	}
	result, folder := &SeededHashes{Force: args.Force}, notes.NewFolder(p.dir)
	_, err = p.updateNotes(ctx, p.notes(&result.Warned), func(health *notes.Health) ([]notes.Entry, error) {
		findings, err := p.findings(ctx, health, ix, dir)
		for _, f := range findings {
			switch row := f.Stored; {
			case row.Status != notes.Green:
				result.SkippedNotGreen++
			case row.Hash != "" && !args.Force:
				result.SkippedHasHash++
			case !f.Exists || f.Err != nil:
				result.SkippedMissing++
			default:
				row.Hash = folder.Read(f.File).Hash
				health.Put(f.File, row)
				result.Seeded++
			}
		}
		return nil, err
	})
	return result, err
}

// PruneHealthArgs is the arguments of prune_health.
type PruneHealthArgs struct {
	WikiArgs
	DeletedMissing bool `json:"deleted_missing" help:"also drop missing files whose deletion is not recorded"`
}

// PrunedHealth lists the rows that were dropped. The journal keeps their entries.
type PrunedHealth struct {
	Outcome
	Removed int      `json:"removed"`
	Files   []string `json:"files"`
	// KeptMissing counts the missing files whose deletion is not recorded.
	KeptMissing int  `json:"kept_missing"`
	Truncated   bool `json:"truncated,omitempty"`
	Warned
}

func pruneHealth(ctx context.Context, p *project, args PruneHealthArgs) (*PrunedHealth, error) {
	result := &PrunedHealth{}
	var removed []string
	_, err := p.updateNotes(ctx, p.notes(&result.Warned), func(health *notes.Health) ([]notes.Entry, error) {
		findings, err := health.Look(ctx, notes.NewFolder(p.dir), health.Files(), time.Now())
		for _, f := range findings {
			switch {
			case f.Exists:
			case f.Row.IsDeleted() || args.DeletedMissing:
				health.Remove(f.File)
				removed = append(removed, f.File)
			default:
				result.KeptMissing++
			}
		}
		return nil, err
	})
	result.Removed = len(removed)
	result.Files, result.Truncated = listed(removed, maxListed)
	return result, err
}

// StaleWikisArgs is the arguments of stale_wikis.
type StaleWikisArgs struct {
	WikiArgs
	Limit int `json:"limit" default:"100" range:"0.." help:"at most N rows; 0 is all"`
}

// A StaleWiki is a note whose file has changed, or is gone.
type StaleWiki struct {
	File     string       `json:"file"`
	WikiFile string       `json:"wiki_file"`
	Status   notes.Status `json:"status"`
	Reason   string       `json:"reason"`
}

// StaleWikis lists the notes to update or delete.
type StaleWikis struct {
	Outcome
	Count     int         `json:"count"`
	Stale     []StaleWiki `json:"stale"`
	Truncated bool        `json:"truncated,omitempty"`
	Warned
}

func staleWikis(ctx context.Context, p *project, args StaleWikisArgs) (*StaleWikis, error) {
	result, folder := &StaleWikis{}, notes.NewFolder(p.dir)
	store := p.notes(&result.Warned)
	health, err := store.Health()
	if err != nil {
		return nil, noteFailure(err)
	}
	findings, err := health.Look(ctx, folder, health.Files(), time.Now())
	var stale []StaleWiki
	for _, f := range findings {
		if f.Row.Status == notes.Green || f.Row.IsStub() {
			continue
		}
		if note, err := folder.Note(f.File); err != nil {
			store.Warn(err.Error())
		} else if note != nil {
			stale = append(stale, StaleWiki{f.File, note.Path, f.Row.Status, f.Row.Reason})
		}
	}
	result.Count = len(stale)
	result.Stale, result.Truncated = listed(stale, args.Limit)
	return result, err
}
