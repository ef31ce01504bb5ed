package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"winnow/internal/notes"
	"winnow/internal/op"
)

// notesResult prints the answers about the journal and the notes.
func (p page) notesResult(result any) {
	switch r := result.(type) {
	case *op.RecordedChange:
		p.recordedChange(r)
	case *op.RecordedChanges:
		p.recordedChanges(r)
	case *op.JournalPage:
		p.journal(r.JournalEntries, "The journal has no entry"+ifSet(r.Date != nil, " for that day")+".")
	case *op.JournalSearch:
		p.journal(r.JournalEntries, "Found no such entry.")
	case *op.FileReasons:
		p.journal(r.JournalEntries, "The journal has no entry for "+r.File+".")
	case *op.FileWiki:
		p.fileWiki(r)
	case *op.MarkedGreen:
		p.markedGreen(r)
	case *op.NoteHealth:
		p.noteHealth(r)
	case *op.CheckedChanges:
		p.checkedChanges(r)
	case *op.VerifiedWikis:
		p.failingNotes(r.Failures)
		p.beyond(r.FailingCount-len(r.Failures), "note", "--limit")
		p.line("%s", cmp.Or(asSentence(r.Error), "Checked "+op.Plural(r.Checked, "note")+", and none failed."))
	case *op.Validation:
		p.validation(r)
	case *op.HealableStubs:
		p.healed("Can heal", r.Count, r.Files, r.VerificationFailed)
	case *op.HealedStubs:
		p.healed(cmp.Or(ifSet(r.DryRun, "Would heal"), "Healed"), r.HealedCount, r.Changed, r.VerificationFailed)
	case *op.SeededHashes:
		p.line("Hashed %s. Skipped %d with a hash, %d not green and %d missing.", op.Plural(r.Seeded, "row"), r.SkippedHasHash, r.SkippedNotGreen, r.SkippedMissing)
	case *op.PrunedHealth:
		p.counted("Dropped", r.Removed, "row", r.Files)
		if r.KeptMissing > 0 {
			p.line("Kept %s with no recorded deletion; use record-deletion, or --deleted-missing.", op.Plural(r.KeptMissing, "missing file"))
		}
	case *op.StaleWikis:
		gitTable(p, op.List[op.StaleWiki]{Items: r.Stale}, "Status|Note|~Reason", "No note is stale.", func(row op.StaleWiki) []cell {
			return []cell{statusWord(row.Status), plain.of("%s", row.WikiFile), plain.of("%s", row.Reason)}
		})
		p.beyond(r.Count-len(r.Stale), "note", "--limit")
	}
}

func ifSet(set bool, text string) string {
	if set {
		return text
	}
	return ""
}

func asSentence(message string) string {
	if message == "" {
		return ""
	}
	return strings.ToUpper(message[:1]) + message[1:] + "."
}

// statusWord leaves out the sign, whose width terminals disagree on.
func statusWord(status notes.Status) cell {
	_, word, _ := strings.Cut(string(status), " ")
	return map[notes.Status]style{notes.Green: green, notes.Yellow: yellow, notes.Red: red}[status].of("%s", strings.ToLower(word))
}

// counted prints a count, and the first of the files that it is of.
func (p page) counted(verb string, count int, noun string, files []string) {
	p.line("%s %s%s", verb, op.Plural(count, noun), cmp.Or(ifSet(count > 0, ":"), "."))
	p.notedFiles(files, count, func(string) string { return "" })
}

func (p page) notedFiles(files []string, total int, remark func(file string) string) {
	shown := files[:min(len(files), cmp.Or(p.limit, shownFiles))]
	for _, file := range shown {
		p.cells(plain.of("  %s", file), faint.of("  %s", remark(file)))
	}
	if total > len(shown) {
		p.line("  … and %d more", total-len(shown))
	}
}

func (p page) recordedChange(r *op.RecordedChange) {
	what := "change to"
	if r.Status == notes.Red {
		what = "deletion of"
	}
	if r.DuplicateSkipped {
		p.cells(plain.of("The journal has that %s %s already.", what, r.File))
	} else {
		p.cells(plain.of("Recorded the %s %s.%s", what, r.File, ifSet(r.Status == notes.Yellow, " It is yellow until mark-green.")))
	}
}

func (p page) recordedChanges(r *op.RecordedChanges) {
	remark := func(file string) string {
		return ifSet(slices.Contains(r.Deleted, file), "(deleted)  ") + r.Reasons[file]
	}
	switch {
	case r.Failed():
		p.line("Nothing was recorded. These need a reason, from -r PATH=WHY or --default WHY:")
		p.notedFiles(r.MissingReasons, len(r.MissingReasons), remark)
	case len(r.Files) == 0:
		p.line("Found no changed file to record.")
	case r.DryRun:
		p.line("Would record:")
		p.notedFiles(r.Files, len(r.Files), remark)
	default:
		p.line("Recorded %s%s:", op.Plural(r.Recorded, "file"), ifSet(r.Green && len(r.VerificationFailed) == 0, " as green"))
		p.notedFiles(r.Files, r.Recorded, remark)
	}
	if len(r.VerificationFailed) > 0 {
		p.line("These stay yellow:")
		p.failingNotes(r.VerificationFailed)
	}
	if len(r.UnusedReasons) > 0 {
		p.line("No changed file took the reason for %s.", op.SomeIDs(r.UnusedReasons))
	}
}

func (p page) journal(found op.JournalEntries, empty string) {
	if found.Total == 0 {
		p.line("%s", empty)
	} else if found.Truncated {
		p.line("… %d earlier, beyond --limit", found.Total-len(found.Entries))
	}
	for _, e := range found.Entries {
		at, _ := time.Parse(time.RFC3339, e.Stamp)
		p.cells(faint.of("%s  ", at.Local().Format("2006-01-02 15:04")), bold.of("%s", ifSet(e.File != "", e.File+"  ")),
			yellow.of("%s", ifSet(e.Action == notes.ActionDeletion, "(deleted) ")), plain.of("%s", e.Reason))
	}
}

func (p page) fileWiki(r *op.FileWiki) {
	if r.WikiFile == nil {
		p.cells(plain.of("%s has no note. Write one in %s%s.", r.File, r.File, notes.Suffix))
		return
	}
	p.cells(bold.of("%s  ", *r.WikiFile), statusWord(r.Status), faint.of("  %s", r.Reason))
	p.line("\n%s%s", strings.TrimRight(r.Wiki, "\n"), ifSet(r.Truncated, "\n… the file has the rest"))
}

func (p page) markedGreen(r *op.MarkedGreen) {
	if r.Failed() {
		p.failingNotes([]op.FailingNote{{File: r.File, WikiFile: r.WikiFile, Issues: r.Issues}})
		own := r.File + notes.Suffix
		p.line("Not marked green. Update the note%s, or give --force and a reason.", ifSet(r.WikiFile != own, " or write "+own))
		return
	}
	p.cells(plain.of("%s is ", r.File), statusWord(notes.Green), plain.of("%s.", map[string]string{
		notes.Verified: ": " + r.WikiFile + " has all its public names", notes.NoNote: ", with no note",
		notes.Unchecked: ", unchecked", notes.Forced: " by force, despite " + op.Plural(len(r.Issues), "issue"),
	}[r.Verification]))
}

// failingNotes prints each kind of issue once, with its names.
func (p page) failingNotes(failing []op.FailingNote) {
	words := map[string]string{
		"undocumented_new_symbols": "does not mention", "wiki_mentions_removed_symbols": "still mentions, though they are gone,",
		"wiki_not_updated_for_api_change": "has not changed, though the public names have",
	}
	for _, note := range failing {
		if len(note.Issues) == 0 {
			p.line("%s", note.Error)
			continue
		}
		p.cells(bold.of("%s", note.WikiFile), plain.of("%s", ifSet(note.WikiFile != note.File+notes.Suffix, ", the note of "+note.File)))
		names := map[string][]string{}
		for _, issue := range note.Issues {
			kind, name, _ := strings.Cut(issue, ": ")
			names[kind] = append(names[kind], name)
		}
		for _, kind := range slices.Sorted(maps.Keys(names)) {
			p.cells(plain.of("  %s %s", words[kind], strings.Join(names[kind], ", ")))
		}
	}
}

func (p page) noteHealth(r *op.NoteHealth) {
	s := r.Summary
	p.line("%s: %d green, %d yellow, %d red, %s and %d deleted.", op.Plural(s.Total, "file"), s.Green, s.Yellow-s.Stubs, s.Red-s.Deleted, op.Plural(s.Stubs, "stub"), s.Deleted)
	var rows [][]cell
	for _, row := range r.Entries {
		if row.Stub {
			continue
		}
		status := statusWord(row.Status)
		if row.Verification != nil && *row.Verification != notes.Verified {
			status = append(status, faint.of(" (%s)", strings.Replace(*row.Verification, notes.NoNote, "no note", 1))...)
		}
		rows = append(rows, []cell{status, plain.of("%s", row.File), plain.of("%s", row.Reason)})
	}
	if len(rows) > 0 {
		p.line("")
		p.table("Status|File|~Reason", rows)
		p.beyond(s.Total-s.Stubs-len(rows), "file", "--limit")
	}
}

func (p page) checkedChanges(r *op.CheckedChanges) {
	if r.DirtyTotal == 0 {
		p.line("Checked %s. None has an unrecorded change.", op.Plural(r.Checked, "file"))
	} else {
		p.line("Checked %s, and found %s, %d new:", op.Plural(r.Checked, "file"), op.Plural(r.DirtyTotal, "unrecorded change"), r.ChangesDetected)
		p.notedFiles(r.Files, r.DirtyTotal, func(file string) string { return ifSet(slices.Contains(r.Missing, file), "(missing)") })
	}
	if len(r.Restored) > 0 {
		p.line("Again as recorded: %s.", op.SomeIDs(r.Restored))
	}
}

func (p page) validation(r *op.Validation) {
	p.line("%s", cmp.Or(r.Error, "The health rows and the journal can be read."))
	if r.MissingCount > 0 {
		p.line("Gave a stub to %s with no row.", op.Plural(r.MissingCount, "file"))
	}
	if r.UncheckedChanges > 0 {
		p.line("check-changes would change %s.", op.Plural(r.UncheckedChanges, "row"))
	}
}

func (p page) healed(verb string, count int, files []string, failing []op.FailingNote) {
	if p.counted(verb, count, "stub", files); len(failing) > 0 {
		p.line("These are long enough, but fail verification:")
		p.failingNotes(failing)
	}
}
