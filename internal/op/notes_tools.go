package op

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/notes"
	"winnow/internal/storage"
)

func notesTools() []*Operation {
	return about(TopicNotes,
		wikiTool("get_file_wiki", "notes", Reads, "Show a file's note", getFileWiki),
		wikiTool("record_change", "notes", Adds, "Journal why a file changed; it turns yellow", recordChange),
		wikiTool("record_changes", "notes", Adds, "Journal why each file that git shows has changed", recordChanges),
		wikiTool("record_deletion", "notes", Adds, "Journal why a file was deleted", recordDeletion),
		wikiTool("search_journal", "notes", Reads, "Find journal entries by reason or path", searchJournal),
		wikiTool("why_file", "notes", Reads, "List why a file changed", whyFile),
		wikiTool("journal", "notes", Reads, "List the latest journal entries", readJournal),
		wikiTool("check_changes", "health", Settles, "Flag the files that were edited or are gone", checkChanges),
		wikiTool("mark_green", "health", Settles, "Verify a file's note, and mark it up to date", markGreen),
		wikiTool("verify_wikis", "health", Reads, "Check the notes against their files' public names", verifyWikis),
		wikiTool("health", "health", Reads, "List whether each file's note is up to date", noteHealth),
		wikiTool("validate", "", Reads, "Check the journal, the health rows and the map", validateNotes),
		wikiTool("list_healable_stubs", "", Reads, "List the stubs whose notes pass verification", listHealableStubs).as("healable-stubs"),
		wikiTool("heal_stubs", "", Settles, "Mark green the stubs whose notes pass", healStubs),
		wikiTool("seed_source_content_hashes", "", Settles, "Hash the green rows that lack a hash", seedHashes).as("seed-source-hashes"),
		wikiTool("stale_wikis", "", Reads, "List the notes whose files changed after them", staleWikis),
		wikiTool("prune_health", "", Settles, "Drop the health rows of deleted files", pruneHealth),
	)
}

// The values of error_type that only these tools have.
const (
	ErrorVerification   = "WikiVerificationError"
	ErrorMissingReasons = "MissingReasons"
	ErrorDamaged        = "DamagedFile"
)

// Bounds on what a call takes and gives.
const (
	maxReason   = 10_000
	maxListed   = 500
	maxWarnings = 10
)

// Warned ends a result that may have warnings. The command line prints them by itself.
type Warned struct {
	Warnings []string `json:"warnings,omitempty"`
}

// warner returns what gives warnings to the user, and puts them into a result if one is given.
func (p *project) warner(into *Warned) func(message string) {
	count := 0
	return func(message string) {
		if count++; count == maxWarnings+1 {
			message = "there are more warnings; mend these to see them"
		} else if count > maxWarnings {
			return
		}
		if p.Warn(message); into != nil {
			into.Warnings = append(into.Warnings, message)
		}
	}
}

func (p *project) notes(into *Warned) *notes.Store {
	return &notes.Store{Project: p.dir, Dir: p.committedDir(storage.Health), Private: p.storage, Warn: p.warner(into)}
}

// noteFailure gives the store's errors their types.
func noteFailure(err error) error {
	if _, ok := errors.AsType[*notes.Problem](err); ok {
		return failure(ErrorDamaged, "%v", err)
	} else if errors.Is(err, notes.ErrLocked) {
		return failure(ErrorLockTimeout, "%v", err)
	}
	return err
}

// updateNotes is Store.Update, with a word for a team whose journal git would never see.
func (p *project) updateNotes(ctx context.Context, store *notes.Store, change func(*notes.Health) ([]notes.Entry, error)) ([]notes.Entry, error) {
	journal := filepath.Join(store.Dir, storage.Journal)
	isFirst := !exists(journal)
	written, err := store.Update(ctx, change)
	if name, inside := under(p.root, journal); isFirst && len(written) > 0 && p.repo != nil && inside && !p.repo.Sees(ctx, name) {
		store.Warn("git ignores " + name + ", so the journal will not be committed; `git check-ignore -v " + name + "` shows the rule to remove")
	}
	return written, noteFailure(err)
}

// noted returns the project's name for a path that a user gave.
func (p *project) noted(given string) (string, error) {
	file, err := p.inProject(given)
	if err != nil {
		return "", err
	}
	if file = p.shown(file); file == "." || file == "" {
		return "", failure(ErrorArguments, "%s is the project itself; name a file in it", given)
	}
	return file, nil
}

// presentFile reads a file that must be on disk.
func presentFile(folder *notes.Folder, file string) (notes.Content, error) {
	switch disk := folder.Read(file); {
	case !disk.Exists:
		return disk, failure(ErrorFileNotFound, "the project has no file %s; check the path or, if it was deleted, use record_deletion", file)
	case disk.IsDir:
		return disk, failure(ErrorArguments, "%s is a folder; name a file in it", file)
	case disk.Err != nil:
		return disk, failure(ErrorOther, "%v; make the file readable", disk.Err)
	default:
		return disk, nil
	}
}

func checkReason(file, reason string) error {
	if strings.TrimSpace(reason) == "" {
		return failure(ErrorArguments, "the reason for %s is empty; say why it changed", file)
	} else if len(reason) > maxReason {
		return failure(ErrorArguments, "the reason for %s has %d bytes; keep it to %d, and put the rest in the file's note", file, len(reason), maxReason)
	}
	return nil
}

// tracked returns the project's names of the files under a folder of the work tree that have health, sorted.
func (p *project) tracked(ix *index.Index, dir string) []string {
	scope := p.mapScope()
	files := scope.mapped(ix, dir)
	for _, file := range scope.monitored(ix) {
		if lang.Within(file, dir) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return p.relative(files)
}

// openTracked opens the index, and returns the work tree's name for a folder that a user gave, if any.
func (p *project) openTracked(ctx context.Context, directory string) (ix *index.Index, dir string, err error) {
	if dir = p.scope; directory != "" {
		if dir, err = p.inProject(directory); err != nil {
			return nil, "", err
		} else if !exists(filepath.Join(p.root, dir)) {
			return nil, "", failure(ErrorFileNotFound, "the project has no folder %s; check the path", directory)
		}
	}
	ix, err = p.open(ctx, index.Auto, false)
	return ix, dir, err
}

// treeName undoes relative.
func (p *project) treeName(file string) string { return path.Join(p.scope, file) }

// listed returns the start of a list, never nil, and whether there is more. A limit of 0 is none.
func listed[T any](items []T, limit int) ([]T, bool) {
	if limit > 0 && len(items) > limit {
		return items[:limit], true
	}
	return append([]T{}, items...), false
}

func warnUnread(store *notes.Store, findings []notes.Finding) {
	for _, f := range findings {
		if f.Err != nil {
			store.Warn(fmt.Sprintf("%s was not checked: %v", f.File, f.Err))
		}
	}
}
