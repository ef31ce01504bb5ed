package op

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"winnow/internal/history"
	"winnow/internal/legacy"
	"winnow/internal/triage"
)

// MigrateArgs is the arguments of migrate.
type MigrateArgs struct {
	DB string `json:"db" is:"positional" help:"the DB to read (default the project's chisel.db, .gaffer/data.db and wikifier's files)"`
}

// A Migration is what migrate copied. Its counts are of results, in all sources.
type Migration struct {
	Status   string `json:"status"`
	Imported int    `json:"imported"`
	Skipped  int    `json:"skipped"`
	// Source is the path of the first of Sources, or the project's if there is none.
	Source  string           `json:"source"`
	Sources []MigratedSource `json:"sources"`
	// Wikifier is set if the project has its journal or its health file.
	Wikifier *MigratedNotes `json:"wikifier,omitempty"`
}

// MigratedNotes is what came of wikifier's files.
type MigratedNotes struct {
	JournalEntries int `json:"journal_entries"`
	HealthRows     int `json:"health_rows"`
	// Stubs counts the rows that need no place in the health file.
	Stubs int `json:"stubs"`
	// The skipped ones were stored already, or in a newer form.
	SkippedEntries int    `json:"skipped_entries"`
	SkippedRows    int    `json:"skipped_rows"`
	HealthFile     string `json:"health_file,omitempty"`
	Warned
}

// A MigratedSource is what came of one database.
type MigratedSource struct {
	Source   string      `json:"source"`
	Kind     legacy.Kind `json:"kind"`
	Imported int         `json:"imported"`
	// Runs counts the runs that they belong to. Chisel has none.
	Runs int `json:"runs"`
	// The rest counts the results that were skipped, by cause.
	Duplicates int `json:"duplicates"`
	Expired    int `json:"expired"`
	Unfinished int `json:"unfinished"`
	Invalid    int `json:"invalid"`
	// Warnings says what is wrong with the rows that make no sense.
	Warnings []string `json:"warnings,omitempty"`
}

func migrate(ctx context.Context, env *Env, args MigrateArgs) (*Migration, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	paths, err := p.legacyPaths(args.DB)
	if err != nil {
		return nil, err
	}
	now, databases := time.Now(), make([]*legacy.Database, len(paths))
	for i, path := range paths {
		if databases[i], err = legacy.Read(ctx, path, now); err != nil {
			status := invalid("%s: %v", path, err)
			if status.Hint = "Nothing was migrated."; len(paths) > 1 {
				status.Hint += " To take the other database alone, run `winnow migrate " + paths[1-i] + "`."
			}
			return nil, status
		}
	}
	result := &Migration{Status: StatusOK, Source: p.dir, Sources: make([]MigratedSource, len(paths))}
	if args.DB == "" {
		if result.Wikifier, err = p.migrateNotes(ctx); err != nil {
			return nil, fmt.Errorf("migrate wikifier's files: %w", err)
		}
	}
	if len(paths) == 0 && result.Wikifier == nil {
		return nil, invalid("%s has no chisel.db, .chisel/chisel.db or .gaffer/data.db, and neither has the storage folder. Nor has it wikifier's journal or file_health.json; name the database: `winnow migrate DB`", p.dir)
	} else if len(paths) == 0 {
		return result, nil
	}
	result.Source = paths[0]
	seen := p.lookAround(ctx, nil, nil)()
	seen.workspace.Dir = p.scope
	store, err := history.Open(ctx, p.storage, history.Options{Create: true, Wait: patientWait})
	if err != nil {
		return nil, fmt.Errorf("nothing was migrated: %w", err)
	}
	p.stores = append(p.stores, store)
	var keep history.Retention
	keep.Runs, keep.Days = p.settingsOrNone().Retention()
	// Gaffer's runs go first, since they decide how far back Chisel's results are kept.
	for i, db := range slices.Backward(databases) {
		adopted, err := triage.Adopt(ctx, store, *seen.workspace, db, keep, now)
		if err != nil {
			return nil, fmt.Errorf("nothing of %s was migrated: %w", paths[i], err)
		}
		source := MigratedSource{
			Source: paths[i], Kind: db.Kind, Imported: adopted.Results, Runs: adopted.Runs,
			Duplicates: adopted.Duplicates, Expired: adopted.Expired, Unfinished: db.Unfinished, Invalid: db.Invalid, Warnings: db.Warnings(),
		}
		for _, warning := range source.Warnings {
			p.Warn(paths[i] + ": " + warning)
		}
		result.Sources[i] = source
		result.Imported += source.Imported
		result.Skipped += source.Duplicates + source.Expired + source.Unfinished + source.Invalid
	}
	return result, nil
}

// migrateNotes returns nil if the project has nothing of wikifier's.
func (p *project) migrateNotes(ctx context.Context) (*MigratedNotes, error) {
	imported, err := p.notes(nil).Migrate(ctx)
	if imported == nil || err != nil {
		return nil, err
	}
	result := &MigratedNotes{
		JournalEntries: imported.Entries, HealthRows: imported.Rows, Stubs: imported.Stubs,
		SkippedEntries: imported.KnownEntries, SkippedRows: imported.KnownRows, HealthFile: imported.HealthFile,
	}
	// Later reads are silent about these, so none is left out here.
	for _, problem := range imported.Problems {
		p.Warn(problem.Error())
		result.Warnings = append(result.Warnings, problem.Error())
	}
	return result, nil
}

// legacyPaths returns the database that the user named, or else Chisel's first and Gaffer's.
func (p *project) legacyPaths(given string) (paths []string, err error) {
	if given != "" {
		if inProject := filepath.Join(p.dir, given); !exists(given) && !filepath.IsAbs(given) && exists(inProject) {
			given = inProject
		}
		given, err = filepath.Abs(given)
		return []string{given}, err
	}
	for _, places := range [][]string{
		{filepath.Join(p.dir, "chisel.db"), filepath.Join(p.dir, ".chisel", "chisel.db"), filepath.Join(p.storage, "chisel.db")},
		{filepath.Join(p.dir, ".gaffer", "data.db"), filepath.Join(p.storage, "data.db")},
	} {
		if at := slices.IndexFunc(places, exists); at >= 0 {
			paths = append(paths, places[at])
		}
	}
	return paths, nil
}
