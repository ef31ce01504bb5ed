package op

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/notes"
	"winnow/internal/storage"
)

// RecordChangesArgs is the arguments of record_changes.
type RecordChangesArgs struct {
	WikiArgs
	Reasons     map[string]string `json:"reasons" is:"served" help:"by path, dir/ or glob"`
	Given       []string          `json:"reason" is:"local" short:"r" help:"the reason for a path, dir/ or glob, as PATH=WHY"`
	ReasonsFile string            `json:"reasons_file" is:"local" flag:"reasons" help:"read a JSON object or PATH=WHY lines from FILE; - is standard input"`
	Default     string            `json:"default" help:"the other files' REASON" cli:"give this REASON to each file that has none"`
	Since       string            `json:"since" help:"compare with this REF" cli:"take the files that differ from REF, in place of HEAD"`
	Only        []string          `json:"only" help:"only this PATH" cli:"take only the files that fit this PATH, folder or glob"`
	Green       bool              `json:"green" help:"also mark green" cli:"also mark each file green, if its note passes"`
	DryRun      bool              `json:"dry_run" help:"write nothing" cli:"show each file's reason, and write nothing"`
}

// RecordedChanges says what came of the reasons for all that has changed.
type RecordedChanges struct {
	Outcome
	// Recorded counts Files, or is 0 if nothing was written.
	Recorded int      `json:"recorded"`
	Files    []string `json:"files"`
	// Deleted lists those of Files that are gone.
	Deleted            []string      `json:"deleted,omitempty"`
	Truncated          bool          `json:"truncated,omitempty"`
	DuplicatesSkipped  int           `json:"duplicates_skipped,omitempty"`
	VerificationFailed []FailingNote `json:"verification_failed"`
	UnusedReasons      []string      `json:"unused_reasons"`
	Green              bool          `json:"green"`
	DryRun             bool          `json:"dry_run,omitempty"`
	// Reasons has the reason that each file would get, in a dry run.
	Reasons        map[string]string `json:"reasons,omitempty"`
	MissingReasons []string          `json:"missing_reasons,omitempty"`
	// Template is the reasons that are missing, to be filled in.
	Template map[string]string `json:"template,omitempty"`
	Warned
}

func recordChanges(ctx context.Context, p *project, args RecordChangesArgs) (*RecordedChanges, error) {
	reasons, err := p.givenReasons(args)
	if err != nil {
		return nil, err
	}
	result := &RecordedChanges{Green: args.Green, DryRun: args.DryRun, VerificationFailed: []FailingNote{}}
	store := p.notes(&result.Warned)
	entries, err := p.changedEntries(ctx, store, args)
	if err != nil {
		return nil, err
	}
	var files, deleted, unexplained []string
	for i := range entries {
		e := &entries[i]
		if files = append(files, e.File); e.Action == notes.ActionDeletion {
			deleted = append(deleted, e.File)
		}
		if e.Reason = reasons.of(e.File, args.Default); strings.TrimSpace(e.Reason) == "" {
			unexplained = append(unexplained, e.File)
		} else if err := checkReason(e.File, e.Reason); err != nil {
			return nil, err
		}
	}
	result.Files, result.Truncated = listed(files, maxListed)
	result.Deleted, _ = listed(deleted, maxListed)
	result.UnusedReasons, _ = listed(reasons.unused(), maxListed)
	switch {
	case len(unexplained) > 0:
		result.MissingReasons, _ = listed(unexplained, maxListed)
		result.Template = map[string]string{}
		for _, file := range result.MissingReasons {
			result.Template[file] = ""
		}
		result.fail(ErrorMissingReasons, "there is no reason for %s, so nothing was recorded; give each a reason, or give a default", someFiles(unexplained))
	case args.DryRun:
		result.Reasons = map[string]string{}
		for _, e := range entries[:len(result.Files)] {
			result.Reasons[e.File] = e.Reason
		}
	case len(entries) > 0:
		err = p.recordAll(ctx, store, entries, result)
	}
	return result, err
}

// changedEntries returns an entry with no reason for each file that differs from a commit.
func (p *project) changedEntries(ctx context.Context, store *notes.Store, args RecordChangesArgs) (entries []notes.Entry, err error) {
	if p.repo == nil {
		return nil, failure(ErrorOther, "%s is in no git repository, so its changes are not known; use record_change for each file", p.dir)
	}
	only := make([]string, len(args.Only))
	for i := range only {
		if only[i], err = p.pathPattern(args.Only[i]); err != nil {
			return nil, err
		}
	}
	ix, err := p.open(ctx, index.Auto, false)
	if err != nil {
		return nil, err
	}
	base := ix.Status.Head
	if args.Since != "" {
		state, err := p.repo.StateOf(ctx, args.Since)
		if err != nil || state.Tree == "" || base == "" {
			return nil, failure(ErrorArguments, "%.100q names no commit of this clone; check since, or fetch it", args.Since)
		}
		base = state.Commit
	}
	changes, err := ix.ChangedSince(ctx, base)
	isWikifiers := store.WikifierFiles()
	// Without --reasons this is nil, which is the same as no file.
	reasonsFile, _ := os.Stat(args.ReasonsFile)
	for _, change := range changes {
		file := p.shown(change.Path)
		if !lang.Within(change.Path, p.scope) || p.isOwnFile(change.Path) || isWikifiers(file) || strings.HasSuffix(file, notes.Suffix) ||
			len(only) > 0 && !slices.ContainsFunc(only, func(pattern string) bool { return fitOf(pattern, file) != noFit }) {
			continue
		}
		if info, err := os.Stat(filepath.Join(p.root, change.Path)); err == nil && os.SameFile(info, reasonsFile) {
			continue
		}
		entry := notes.Entry{Action: notes.ActionChange, File: file}
		if !exists(filepath.Join(p.root, change.Path)) || change.Deleted && isDir(filepath.Join(p.root, change.Path)) {
			entry.Action = notes.ActionDeletion
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// isOwnFile reports whether a file of the work tree is one that winnow keeps.
func (p *project) isOwnFile(file string) bool {
	name, inStorage := under(p.storage, filepath.Join(p.root, file))
	return slices.Contains(strings.Split(file, "/"), storage.DefaultName) ||
		inStorage && (storage.IsPrivate(name) || name == storage.Health || name == ".gitattributes" || lang.Within(name, storage.Journal))
}

func (p *project) recordAll(ctx context.Context, store *notes.Store, entries []notes.Entry, result *RecordedChanges) error {
	folder := notes.NewFolder(p.dir)
	written, err := p.updateNotes(ctx, store, func(health *notes.Health) ([]notes.Entry, error) {
		now := time.Now()
		for _, e := range entries {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			disk := folder.Read(e.File)
			// A submodule has a reason, but no content by which a row could turn green.
			if disk.IsDir && e.Action == notes.ActionChange {
				continue
			}
			if applyEntry(health, e, disk, now); !result.Green || e.Action == notes.ActionDeletion {
				continue
			}
			row, _ := health.Row(e.File)
			verdict, err := folder.Verify(e.File, disk, nil, row)
			switch err = cmp.Or(disk.Err, err); {
			case err != nil:
				result.VerificationFailed = append(result.VerificationFailed, FailingNote{File: e.File, Error: err.Error(), Issues: []string{}})
			case len(verdict.Issues) > 0:
				failing := failingNote(e.File, verdict)
				failing.Error = mismatch(e.File, verdict)
				result.VerificationFailed = append(result.VerificationFailed, failing)
			default:
				if health.Put(e.File, verdict.MarkGreen(row, e.Reason, now)); verdict.Warning != "" {
					store.Warn(verdict.Warning)
				}
			}
		}
		return entries, nil
	})
	result.Recorded, result.DuplicatesSkipped = len(entries), len(entries)-len(written)
	result.VerificationFailed, _ = listed(result.VerificationFailed, maxListed)
	return err
}
