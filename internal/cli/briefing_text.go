package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"winnow/internal/op"
)

// briefingResult prints the answers that join the map, the notes and the failures.
func (p page) briefingResult(result any) {
	switch r := result.(type) {
	case *op.EditBrief:
		p.editBrief(r)
	case *op.Bootstrap:
		p.bootstrap(r)
	case *op.NextActions:
		p.actions(r, "a larger --limit")
	case *op.ProjectRoot:
		p.line("%s", r.ProjectRoot)
	case *op.CoreTools:
		p.line("Every day: %s.\nAll: %s.", strings.Join(r.Core, ", "), strings.Join(r.Tools, ", "))
		if r.Groups != nil {
			p.line("%s", strings.Join(append(r.Groups.Warnings, r.Groups.Summary), "\n"))
		}
	}
}

func (p page) editBrief(r *op.EditBrief) {
	p.cells(bold.of("%s", r.File))
	if r.WikiFile == nil {
		p.cells(plain.of("No note; one would go in %s.wiki.md.", r.File))
	} else {
		p.cells(plain.of("Note %s is ", *r.WikiFile), statusWord(r.Status), plain.of("%s", ifSet(r.Reason != "", ": "+r.Reason)))
		p.line("  %s", strings.ReplaceAll(strings.TrimSpace(r.Wiki), "\n", "\n  ")+ifSet(r.FileNote.Truncated, "…"))
	}
	p.line("")
	var imports []string
	for _, row := range r.Dependencies {
		imports = append(imports, row.Path)
	}
	field := func(name, format string, args ...any) { p.cells(faint.of("%-12s", name), plain.of(format, args...)) }
	field("Imports", "%s", someOf(imports, r.Totals["dependencies"]))
	field("Imported by", "%s", someOf(r.Dependents, r.Totals["dependents"]))
	field("Tests", "%s", cmp.Or(ifSet(r.TestCount > 0, fmt.Sprintf("%d in %s", r.TestCount, op.Plural(max(len(r.Tests), r.Totals["tests"]), "file"))), "none"))
	for _, guard := range r.Tests {
		field("", "%s  %d%s", guard.TestFile, guard.Count, ifSet(guard.Direct > 0, fmt.Sprintf(", %d directly", guard.Direct)))
	}
	for i, issue := range r.Issues {
		field(ifSet(i == 0, "Failing"), "%s %s  %s", issue.ID, issue.Test, p.prose(issue.Error, 16+len(issue.ID)+len(issue.Test)))
	}
	if more := r.Totals["issues"] - len(r.Issues); more > 0 {
		field("", "… and %d more, which `winnow trace` lists", more)
	}
	if lock := r.Lock; lock != nil {
		field("Locked", "by %s%s, with %s left", lock.Holder, ifSet(lock.Purpose != "", " ("+lock.Purpose+")"), timeLeft(lock.TTLRemaining))
	}
	if risk := r.Risk; risk != nil {
		field("Risk", "%.2f, rank %d of %d, mainly for %s", risk.Score, risk.Rank, risk.Of, strings.ReplaceAll(risk.Mainly, "_", " "))
	}
	for i, entry := range r.Journal {
		field(ifSet(i == 0, "Journal"), "%.*s  %s", len(time.DateOnly), entry.Stamp, p.prose(entry.Reason, 24))
	}
	if commit := r.LastCommit; commit != nil {
		field("Last commit", "%s  %.7s %s", commit.Date, commit.Hash, p.prose(commit.Message, 32))
	}
}

// someOf names the first of some paths, of which there may be a larger total.
func someOf(paths []string, total int) string {
	shown := paths[:min(len(paths), shownNames)]
	more := max(total, len(paths)) - len(shown)
	return cmp.Or(strings.Join(shown, ", "), "nothing") + ifSet(more > 0, fmt.Sprintf(" and %d more", more))
}

func (p page) bootstrap(r *op.Bootstrap) {
	if r.MapComplete {
		var folders []string
		for _, dir := range r.MapIndex {
			folders = append(folders, fmt.Sprintf("%d in %s/", dir.Files, dir.Path))
		}
		p.line("%s of code%s.", op.Plural(max(len(r.Files), r.FilesTotal), "file"), ifSet(len(folders) > 0, ", with "+someNames(folders, 2*shownNames)))
		s := r.Summary
		p.line("Notes: %d green, %d to update, %d missing their file, %s.\n", s.Green, s.Yellow-s.Stubs, s.Red-s.Deleted, op.Plural(s.Stubs, "stub"))
	}
	p.actions(&r.NextActions, "`winnow suggest-next`")
}

func (p page) actions(r *op.NextActions, limit string) {
	var rows [][]cell
	for _, action := range r.Actions {
		reason := strings.TrimSpace(action.Issue + " " + action.Reason)
		rows = append(rows, []cell{plain.of("%d", action.Priority), plain.of("%s", action.Action), plain.of("%s", action.File), plain.of("%s", reason)})
	}
	p.table(">Priority|Action|File|Reason", rows)
	if more := r.ActionsTotal - len(r.Actions); more > 0 {
		p.line("… and %s; see %s", op.Plural(more, "more action"), limit)
	}
	if r.Failures.Flaky > 0 {
		p.line("Leave %s alone.", op.Plural(r.Failures.Flaky, "flaky failure"))
	}
}
