package op

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"time"

	"winnow/internal/index"
	"winnow/internal/lang/languages"
	"winnow/internal/notes"
	"winnow/internal/text"
)

// A HealthRow says whether a file's note can be trusted, given what is on disk now.
type HealthRow struct {
	File         string       `json:"file"`
	Status       notes.Status `json:"status"`
	LastUpdated  string       `json:"last_updated"`
	Reason       string       `json:"reason"`
	Hash         *string      `json:"source_content_hash"`
	Verification *string      `json:"verification"`
	// Stub is set for a yellow row that needs no work, and Deleted for a red one.
	Stub    bool `json:"-"`
	Deleted bool `json:"-"`
}

func healthRow(file string, row notes.Row) HealthRow {
	if row.Status == notes.Green {
		row.Verification = cmp.Or(row.Verification, notes.Legacy)
	}
	return HealthRow{file, row.Status, row.Updated, row.Reason, text.OrNull(row.Hash), text.OrNull(row.Verification), row.IsStub(), row.IsDeleted()}
}

// urgency puts the rows that need work first.
func (r HealthRow) urgency() int {
	return slices.Index([]bool{r.Status == notes.Red && !r.Deleted, r.Status == notes.Yellow && !r.Stub, r.Status == notes.Green, r.Deleted, r.Stub}, true)
}

// A HealthSummary counts rows. Yellow includes Stubs, and Red includes Deleted.
type HealthSummary struct {
	Total          int            `json:"total"`
	Green          int            `json:"green"`
	Yellow         int            `json:"yellow"`
	Red            int            `json:"red"`
	Stubs          int            `json:"stubs"`
	Deleted        int            `json:"deleted"`
	GreenBreakdown map[string]int `json:"green_breakdown"`
}

func (s *HealthSummary) add(row HealthRow) {
	switch s.Total++; row.Status {
	case notes.Green:
		s.Green++
		s.GreenBreakdown[*row.Verification]++
	case notes.Yellow:
		s.Yellow++
	case notes.Red:
		s.Red++
	}
	if row.Stub {
		s.Stubs++
	} else if row.Deleted {
		s.Deleted++
	}
}

// seedStubs notes the content of the tracked files that have no row. It writes only a file that git ignores.
func (p *project) seedStubs(ctx context.Context, ix *index.Index) {
	store := p.notes(nil)
	if health, err := store.Health(); err != nil {
		store.Warn(err.Error())
	} else if health.Seed(ctx, notes.NewFolder(p.dir), p.tracked(ix, p.scope), time.Now()) == nil {
		store.SaveStubs(health)
	}
}

func (p *project) findings(ctx context.Context, health *notes.Health, ix *index.Index, dir string) ([]notes.Finding, error) {
	return health.Survey(ctx, notes.NewFolder(p.dir), path.Clean(p.shown(dir)), p.tracked(ix, dir), time.Now())
}

// readFindings looks at the files under a folder of the work tree. It writes only stubs.
func (p *project) readFindings(ctx context.Context, store *notes.Store, ix *index.Index, dir string) ([]notes.Finding, error) {
	health, err := store.Health()
	if err != nil {
		return nil, noteFailure(err)
	}
	findings, err := p.findings(ctx, health, ix, dir)
	if err == nil {
		store.SaveStubs(health)
		warnUnread(store, findings)
	}
	return findings, err
}

// healthRows returns the rows under a folder of the work tree, those that need work first
// and then by path. It seeds stubs, and writes nothing else. Warned may be nil.
func (p *project) healthRows(ctx context.Context, ix *index.Index, dir string, warned *Warned) ([]HealthRow, HealthSummary, error) {
	findings, err := p.readFindings(ctx, p.notes(warned), ix, dir)
	rows, summary := make([]HealthRow, len(findings)), HealthSummary{GreenBreakdown: map[string]int{}}
	for i, f := range findings {
		rows[i] = healthRow(f.File, f.Row)
		summary.add(rows[i])
	}
	slices.SortStableFunc(rows, func(a, b HealthRow) int { return a.urgency() - b.urgency() })
	return rows, summary, err
}

// fileHealth returns the row of a file that has the work tree's name, or nil if it has
// none and is not on disk. It needs no index. A file of code that has no stub gets one.
func (p *project) fileHealth(ctx context.Context, file string) (*HealthRow, error) {
	store := p.notes(nil)
	health, err := store.Health()
	if err != nil {
		return nil, noteFailure(err)
	}
	findings, err := health.Look(ctx, notes.NewFolder(p.dir), p.relative([]string{file}), time.Now())
	if err != nil || len(findings) == 0 {
		return nil, err
	}
	if scope := p.mapScope(); languages.IsSource(file) && scope.has(scope.roots, file) {
		store.SaveStubs(health)
	}
	return new(healthRow(findings[0].File, findings[0].Row)), nil
}

// HealthArgs is the arguments of health.
type HealthArgs struct {
	WikiArgs
	Directory string `json:"directory" help:"only this DIR"`
	Summary   bool   `json:"summary" help:"only the counts"`
	Limit     int    `json:"limit" default:"100" range:"0.." help:"at most N rows; 0 is all"`
}

// NoteHealth is the state of the notes.
type NoteHealth struct {
	Outcome
	Summary HealthSummary `json:"health_summary"`
	Entries []HealthRow   `json:"entries,omitzero"`
	// EntriesTotal is set if the limit left some out.
	EntriesTotal int `json:"entries_total,omitempty"`
	Warned
}

func noteHealth(ctx context.Context, p *project, args HealthArgs) (*NoteHealth, error) {
	ix, dir, err := p.openTracked(ctx, args.Directory)
	if err != nil {
		return nil, err
	}
	result := &NoteHealth{}
	rows, summary, err := p.healthRows(ctx, ix, dir, &result.Warned)
	if result.Summary = summary; !args.Summary {
		var more bool
		if result.Entries, more = listed(rows, args.Limit); more {
			result.EntriesTotal = len(rows)
		}
	}
	return result, err
}

// CheckedChanges is what check_changes found.
type CheckedChanges struct {
	Outcome
	// DirtyTotal counts the files that are not as they were recorded, and ChangesDetected
	// those that this call was the first to find. Files starts with the latter.
	DirtyTotal      int      `json:"dirty_total"`
	ChangesDetected int      `json:"changes_detected"`
	Files           []string `json:"files"`
	// Missing lists those of Files that are gone, and Restored the files that are again as they were recorded.
	Missing   []string  `json:"missing,omitempty"`
	Restored  []string  `json:"restored,omitempty"`
	Checked   int       `json:"checked"`
	Scope     *MapScope `json:"scope"`
	Truncated bool      `json:"truncated,omitempty"`
	Warned
}

func checkChanges(ctx context.Context, p *project, _ WikiArgs) (*CheckedChanges, error) {
	const variable = "WINNOW_CHECK_CHANGES_MAX"
	limit, err := strconv.Atoi(cmp.Or(p.Getenv(variable), "2000"))
	if err != nil || limit < 0 {
		return nil, failure(ErrorArguments, "%s is %.40q; set it to the most files to list, or to 0 for all", p.spelling(variable), p.Getenv(variable))
	}
	ix, dir, err := p.openTracked(ctx, "")
	if err != nil {
		return nil, err
	}
	result := &CheckedChanges{Scope: p.mapScope()}
	store := p.notes(&result.Warned)
	var fresh, known, restored []string
	gone := map[string]bool{}
	_, err = p.updateNotes(ctx, store, func(health *notes.Health) (entries []notes.Entry, err error) {
		findings, err := p.findings(ctx, health, ix, dir)
		warnUnread(store, findings)
		for _, f := range findings {
			switch changed := f.Row.State != f.Stored.State; {
			case f.Row.IsDirty() && changed:
				fresh, entries = append(fresh, f.File), append(entries, notes.Entry{Action: notes.ActionCheck, File: f.File, Reason: f.Row.Reason})
			case f.Row.IsDirty():
				known = append(known, f.File)
			case changed:
				restored = append(restored, f.File)
			}
			if gone[f.File] = !f.Exists; f.Row.State != f.Stored.State || f.Row.Hash != f.Stored.Hash {
				health.Put(f.File, f.Row)
			}
		}
		result.Checked = len(findings)
		return entries, err
	})
	result.DirtyTotal, result.ChangesDetected = len(fresh)+len(known), len(fresh)
	result.Files, result.Truncated = listed(append(fresh, known...), limit)
	result.Missing = slices.DeleteFunc(slices.Clone(result.Files), func(file string) bool { return !gone[file] })
	result.Restored, _ = listed(restored, limit)
	return result, err
}
