package cli

import "winnow/internal/op"

// migrateResult prints the answer of migrate.
func (p page) migrateResult(result any) {
	migration, ok := result.(*op.Migration)
	if !ok {
		return
	}
	if w := migration.Wikifier; w != nil {
		p.line("Imported wikifier's journal entries (%d) and health rows (%d).", w.JournalEntries, w.HealthRows)
		if w.SkippedEntries+w.SkippedRows > 0 {
			p.line("  Skipped entries (%d) and rows (%d) that are stored already, or in a newer form.", w.SkippedEntries, w.SkippedRows)
		}
		if len(w.Warnings) > 0 {
			p.line("  Could not read %s. Keep wikifier's files until that is mended, and migrate again.", op.Plural(len(w.Warnings), "part"))
		} else if w.JournalEntries+w.HealthRows > 0 {
			p.line("  Commit .winnow/. wikifier's own files are untouched, and no longer needed.")
		}
	}
	for _, source := range migration.Sources {
		runs := ""
		if source.Runs > 0 {
			runs = " in " + op.Plural(source.Runs, "run")
		}
		p.line("Imported %s%s from %s.", op.Plural(source.Imported, "result"), runs, source.Source)
		skipped := func(count int, why string) {
			if count > 0 {
				p.line("  Skipped %s: %s.", op.Plural(count, "result"), why)
			}
		}
		skipped(source.Duplicates, "already stored")
		skipped(source.Expired, "older than the history keeps. To take them, raise keep_days under [history] in .winnow/config.toml and migrate again")
		skipped(source.Unfinished, "the run did not finish")
		skipped(source.Invalid, "the row makes no sense")
	}
}
