package op

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/notes"
	"winnow/internal/text"
)

// maxNoteBytes bounds the text of a note in a reply.
const maxNoteBytes = 32 << 10

// A FileNote is a file's note, as a reply has it. A file with none has no text and no path.
type FileNote struct {
	Wiki      string  `json:"wiki"`
	WikiFile  *string `json:"wiki_file"`
	Truncated bool    `json:"wiki_truncated,omitempty"`
}

// fileNote returns the note of a file that has the work tree's name, cut to some bytes.
func (p *project) fileNote(file string, most int) (FileNote, error) {
	note, err := notes.NewFolder(p.dir).Note(p.shown(file))
	if note == nil {
		return FileNote{}, err
	}
	end := min(most, len(note.Text))
	for end > 0 && end < len(note.Text) && !utf8.RuneStart(note.Text[end]) {
		end--
	}
	return FileNote{note.Text[:end], text.OrNull(note.Path), end < len(note.Text)}, nil
}

// FileWikiArgs is the arguments of get_file_wiki.
type FileWikiArgs struct {
	WikiArgs
	File string `json:"file" is:"required positional" help:"a FILE"`
}

// A FileWiki is a file's note, and whether it can be trusted.
type FileWiki struct {
	Outcome
	File   string       `json:"file"`
	Status notes.Status `json:"status,omitempty"`
	Reason string       `json:"reason,omitempty"`
	FileNote
	Warned
}

func getFileWiki(ctx context.Context, p *project, args FileWikiArgs) (*FileWiki, error) {
	file, err := p.noted(args.File)
	if err != nil {
		return nil, err
	}
	result := &FileWiki{File: file}
	if result.FileNote, err = p.fileNote(p.treeName(file), maxNoteBytes); err != nil {
		return nil, err
	}
	switch row, err := p.fileHealth(ctx, p.treeName(file)); {
	case err != nil:
		p.warner(&result.Warned)(err.Error())
	case row != nil:
		result.Status, result.Reason = row.Status, row.Reason
	case result.WikiFile == nil:
		return nil, failure(ErrorFileNotFound, "the project has no file %s, and no note for one; check the path", file)
	}
	return result, ctx.Err()
}

// MarkGreenArgs is the arguments of mark_green.
type MarkGreenArgs struct {
	WikiArgs
	File   string `json:"file" is:"required positional" help:"a FILE"`
	Reason string `json:"reason" is:"positional words" help:"WHY, briefly"`
	Force  bool   `json:"force" help:"despite issues; needs a reason" cli:"mark it green although its note fails; needs a reason"`
}

// MarkedGreen says how a note was checked.
type MarkedGreen struct {
	Outcome
	File         string   `json:"file"`
	Verification string   `json:"verification,omitempty"`
	WikiFile     string   `json:"wiki_file,omitempty"`
	Issues       []string `json:"issues,omitempty"`
	Warned
}

func markGreen(ctx context.Context, p *project, args MarkGreenArgs) (*MarkedGreen, error) {
	file, err := p.noted(args.File)
	if err != nil {
		return nil, err
	}
	folder := notes.NewFolder(p.dir)
	disk, err := presentFile(folder, file)
	if err != nil {
		return nil, err
	}
	hasReason := strings.TrimSpace(args.Reason) != ""
	if err := checkReason(file, args.Reason); hasReason && err != nil {
		return nil, err
	}
	result := &MarkedGreen{File: file}
	store := p.notes(&result.Warned)
	_, err = p.updateNotes(ctx, store, func(health *notes.Health) ([]notes.Entry, error) {
		old, _ := health.Row(file)
		verdict, err := folder.Verify(file, disk, nil, old)
		if err != nil {
			return nil, err
		}
		if result.Issues = verdict.Issues; verdict.Note != nil {
			result.WikiFile = verdict.Note.Path
		}
		if len(verdict.Issues) > 0 && (!args.Force || !hasReason) {
			result.fail(ErrorVerification, "%s, or force it with a reason", mismatch(file, verdict))
			return nil, nil
		}
		row := verdict.MarkGreen(old, cmp.Or(strings.TrimSpace(args.Reason), "marked green"), time.Now())
		// Saying the same again must not dirty the work tree.
		if row.Reason == old.Reason && row.Verification == old.Verification && row.Hash == old.Hash && row.NoteHash == old.NoteHash && old.Status == notes.Green {
			row.Updated = old.Updated
		}
		health.Put(file, row)
		if result.Verification = row.Verification; verdict.Warning != "" {
			store.Warn(verdict.Warning)
		}
		return nil, nil
	})
	return result, err
}

// mismatch says that a note has issues, and what to do.
func mismatch(file string, verdict *notes.Verdict) string {
	next := "update the note"
	if verdict.Note.Borrowed {
		next = "update it, or write " + file + notes.Suffix + ", which comes first"
	}
	return fmt.Sprintf("the note %s does not match %s (%s); %s", verdict.Note.Path, file, SomeIDs(verdict.Issues), next)
}

// A FailingNote is a note that does not match its file.
type FailingNote struct {
	File     string   `json:"file"`
	WikiFile string   `json:"wiki_file,omitempty"`
	Error    string   `json:"error,omitempty"`
	Issues   []string `json:"issues"`
}

func failingNote(file string, verdict *notes.Verdict) FailingNote {
	return FailingNote{File: file, WikiFile: verdict.Note.Path, Issues: verdict.Issues}
}

// eachVerdict verifies those of some files that are on disk and have a note.
func (p *project) eachVerdict(ctx context.Context, store *notes.Store, ix *index.Index, findings []notes.Finding, visit func(notes.Finding, *notes.Verdict)) error {
	folder := notes.NewFolder(p.dir)
	for _, f := range findings {
		if err := ctx.Err(); err != nil {
			return err
		} else if !f.Exists || f.Err != nil || f.Row.IsDeleted() {
			continue
		} else if note, err := folder.Note(f.File); note == nil && err == nil {
			continue
		}
		var facts *lang.File
		if indexed := ix.Facts(p.treeName(f.File)); indexed != nil {
			facts = indexed.File
		}
		if verdict, err := folder.Verify(f.File, folder.Read(f.File), facts, f.Row); err != nil {
			store.Warn(err.Error())
		} else if verdict.Note != nil {
			visit(f, verdict)
		}
	}
	return nil
}

// VerifyWikisArgs is the arguments of verify_wikis.
type VerifyWikisArgs struct {
	WikiArgs
	Directory string `json:"directory" is:"positional flag" help:"only this DIR"`
	Limit     int    `json:"limit" default:"50" range:"0.." help:"at most N rows; 0 is all"`
}

// VerifiedWikis lists the notes that do not match.
type VerifiedWikis struct {
	Outcome
	Checked      int           `json:"checked"`
	Failures     []FailingNote `json:"failed"`
	FailingCount int           `json:"failing_count"`
	Truncated    bool          `json:"truncated,omitempty"`
	Warnings     []string      `json:"warnings"`
}

func verifyWikis(ctx context.Context, p *project, args VerifyWikisArgs) (*VerifiedWikis, error) {
	ix, dir, err := p.openTracked(ctx, args.Directory)
	if err != nil {
		return nil, err
	}
	result, warned := &VerifiedWikis{}, Warned{[]string{}}
	store := p.notes(&warned)
	findings, err := p.readFindings(ctx, store, ix, dir)
	if err != nil {
		return nil, err
	}
	var failed []FailingNote
	var borrowed []string
	err = p.eachVerdict(ctx, store, ix, findings, func(f notes.Finding, verdict *notes.Verdict) {
		switch {
		case verdict.Warning != "":
			store.Warn(verdict.Warning)
		// docs/types.md is seldom meant as the note of types.py, and must not fail a build unasked.
		case len(verdict.Issues) > 0 && verdict.Note.Borrowed && f.Row.NoteHash == "" && f.Row.Status != notes.Green:
			borrowed = append(borrowed, verdict.Note.Path+" for "+f.File)
		case len(verdict.Issues) > 0:
			failed = append(failed, failingNote(f.File, verdict))
			fallthrough
		default:
			result.Checked++
		}
	})
	if len(borrowed) > 0 {
		store.Warn("these documents do not match the code that they are named like, and count as notes only once marked green: " + SomeIDs(borrowed))
	}
	result.Failures, result.Truncated = listed(failed, args.Limit)
	if result.FailingCount, result.Warnings = len(failed), warned.Warnings; len(failed) > 0 {
		result.fail(ErrorVerification, "%d of %s failed; update what failed, and mark its file green", len(failed), Plural(result.Checked, "note"))
	}
	return result, err
}
