package op

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"winnow/internal/notes"
	"winnow/internal/text"
)

// A JournalEntry says why a file changed.
type JournalEntry struct {
	Stamp  string `json:"stamp"`
	Action string `json:"action"`
	// File is left out where all entries are of one.
	File   string `json:"file,omitempty"`
	Reason string `json:"reason"`
}

// JournalEntries is the newest entries that fit a question, oldest first.
type JournalEntries struct {
	Entries   []JournalEntry `json:"entries"`
	Total     int            `json:"total"`
	Truncated bool           `json:"truncated,omitempty"`
	Warned
}

// maxEntryBytes bounds the reasons in a reply that has a limit.
const maxEntryBytes = 64 << 10

func (p *project) journalEntries(ctx context.Context, limit int, fits func(notes.Entry) bool) (JournalEntries, error) {
	found := JournalEntries{Entries: []JournalEntry{}}
	store := p.notes(&found.Warned)
	journal, err := store.Journal(ctx)
	if err != nil {
		return found, err
	}
	for _, problem := range journal.Problems {
		store.Warn(problem.Error())
	}
	size := 0
	for _, e := range slices.Backward(journal.Entries) {
		if !fits(e) {
			continue
		}
		if found.Total++; limit == 0 || found.Total <= limit && size < maxEntryBytes {
			size += len(e.Reason)
			found.Entries = append(found.Entries, JournalEntry{e.At.Format(time.RFC3339), e.Action, e.File, e.Reason})
		}
	}
	slices.Reverse(found.Entries)
	found.Truncated = found.Total > len(found.Entries)
	return found, nil
}

func (j JournalEntries) withoutFiles() JournalEntries {
	for i := range j.Entries {
		j.Entries[i].File = ""
	}
	return j
}

// lastEntries returns the last reasons that people gave for a file, which has the work tree's name.
func (p *project) lastEntries(ctx context.Context, file string, count int) (JournalEntries, error) {
	file = p.shown(file)
	found, err := p.journalEntries(ctx, count, func(e notes.Entry) bool { return e.File == file && e.Action != notes.ActionCheck })
	return found.withoutFiles(), err
}

// JournalArgs is the arguments of journal.
type JournalArgs struct {
	WikiArgs
	Date  string `json:"date" is:"positional" help:"only this day, YYYY-MM-DD"`
	Limit int    `json:"limit" default:"50" range:"0.." help:"at most N rows; 0 is all"`
}

// A JournalPage is the entries of one day, or of all.
type JournalPage struct {
	Outcome
	Date *string `json:"date"`
	JournalEntries
}

func readJournal(ctx context.Context, p *project, args JournalArgs) (*JournalPage, error) {
	day, err := time.Parse(time.DateOnly, args.Date)
	if args.Date != "" && err != nil {
		return nil, failure(ErrorArguments, "%.40q is not a date; write it as %s", args.Date, time.Now().Format(time.DateOnly))
	}
	found, err := p.journalEntries(ctx, args.Limit, func(e notes.Entry) bool {
		return args.Date == "" || e.At.Year() == day.Year() && e.At.YearDay() == day.YearDay()
	})
	return &JournalPage{Date: text.OrNull(args.Date), JournalEntries: found}, err
}

// SearchJournalArgs is the arguments of search_journal.
type SearchJournalArgs struct {
	WikiArgs
	Query string `json:"query" is:"positional asked" help:"case-sensitive TEXT"`
	Text  string `json:"text" is:"served ignored" help:"another name for query"`
	File  string `json:"file" help:"only this FILE"`
	Limit int    `json:"limit" default:"50" range:"0.." help:"at most N rows; 0 is all"`
}

// A JournalSearch is the entries that have a text.
type JournalSearch struct {
	Outcome
	JournalEntries
}

func searchJournal(ctx context.Context, p *project, args SearchJournalArgs) (_ *JournalSearch, err error) {
	query, file := cmp.Or(args.Query, args.Text), ""
	if args.File != "" {
		if file, err = p.noted(args.File); err != nil {
			return nil, err
		}
	} else if query == "" && p.Served {
		return nil, missing(Param{Name: "query"})
	}
	found, err := p.journalEntries(ctx, args.Limit, func(e notes.Entry) bool {
		return (file == "" || e.File == file) && (strings.Contains(e.Reason, query) || strings.Contains(e.File, query))
	})
	return &JournalSearch{JournalEntries: found}, err
}

// WhyFileArgs is the arguments of why_file.
type WhyFileArgs struct {
	WikiArgs
	File  string `json:"file" is:"required positional" help:"a FILE"`
	Limit int    `json:"limit" default:"20" range:"0.." help:"at most N rows; 0 is all"`
}

// FileReasons is one file's entries.
type FileReasons struct {
	Outcome
	File string `json:"file"`
	JournalEntries
}

func whyFile(ctx context.Context, p *project, args WhyFileArgs) (*FileReasons, error) {
	file, err := p.noted(args.File)
	if err != nil {
		return nil, err
	}
	found, err := p.journalEntries(ctx, args.Limit, func(e notes.Entry) bool { return e.File == file })
	return &FileReasons{File: file, JournalEntries: found.withoutFiles()}, err
}
