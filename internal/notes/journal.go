package notes

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"winnow/internal/parallel"
	"winnow/internal/storage"
	"winnow/internal/text"
)

// The journal is a file for each call, named for its time in UTC and its content.
// No file is written twice, so no two branches change the same one.

const (
	// repeatWindow is how long the same entry is taken for a retry.
	repeatWindow = 120 * time.Second
	dayLayout    = "2006/01/02"
	// importedPrefix starts the names of the files that hold wikifier's entries.
	importedPrefix = "wikifier-"
)

// A Journal is the entries that can be read, oldest first, and what cannot.
type Journal struct {
	Entries  []Entry
	Problems []*Problem
}

// Journal reads all entries, with those of wikifier's that were not migrated.
func (s *Store) Journal(ctx context.Context) (*Journal, error) {
	journal, imported, err := s.ownJournal(ctx)
	if err != nil {
		return nil, err
	}
	entries, problems, err := s.wikifierJournal(ctx)
	// A migration has reported these already, and the originals stay as they are.
	if len(imported) == 0 {
		journal.Problems = append(journal.Problems, problems...)
	}
	journal.Entries = append(imported.take(entries), journal.Entries...)
	slices.SortStableFunc(journal.Entries, func(a, b Entry) int { return a.At.Compare(b.At) })
	return journal, err
}

func (s *Store) ownJournal(ctx context.Context) (*Journal, importSet, error) {
	journal, imported := &Journal{}, importSet{}
	var files []string
	_ = filepath.WalkDir(filepath.Join(s.Dir, storage.Journal), func(file string, entry fs.DirEntry, err error) error {
		switch {
		case storage.IsAbsent(err):
		case err != nil:
			journal.Problems = append(journal.Problems, unreadable(s.name(file), err))
		case entry.Type()&fs.ModeSymlink != 0:
			journal.Problems = append(journal.Problems, &Problem{File: s.name(file), What: "it is a link, which is not followed", Next: "put what it stands for in its place"})
		case entry.Type().IsRegular() && filepath.Ext(file) == ".md":
			files = append(files, file)
		}
		return ctx.Err()
	})
	parts, err := s.readJournalFiles(ctx, files, false)
	for i, part := range parts {
		if strings.HasPrefix(filepath.Base(files[i]), importedPrefix) {
			part.Entries = imported.take(part.Entries)
		}
		journal.Entries, journal.Problems = append(journal.Entries, part.Entries...), append(journal.Problems, part.Problems...)
	}
	return journal, imported, err
}

func (s *Store) readJournalFiles(ctx context.Context, files []string, wikifier bool) ([]Journal, error) {
	parts := make([]Journal, len(files))
	err := parallel.Until(ctx, len(files), func(_, i int) {
		if data, err := text.ReadFile(files[i]); err == nil {
			parts[i].Entries, parts[i].Problems = decodeEntries(s.name(files[i]), data, wikifier)
		} else if !storage.IsAbsent(err) {
			parts[i].Problems = []*Problem{unreadable(s.name(files[i]), err)}
		}
	})
	if err == nil {
		err = ctx.Err()
	}
	return parts, err
}

func unreadable(name string, err error) *Problem {
	return &Problem{File: name, What: err.Error(), Next: "make it a file that can be read, or restore it from git"}
}

// append writes the entries that are no repeats, as one file. The caller holds the lock.
func (s *Store) append(ctx context.Context, entries []Entry, now time.Time) ([]Entry, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	parts, err := s.readJournalFiles(ctx, s.filesAround(now), false)
	if err != nil {
		return nil, err
	}
	at, recent := now.Truncate(time.Millisecond), map[Entry]bool{}
	for _, part := range parts {
		for _, problem := range part.Problems {
			s.Warn(problem.Error())
		}
		for _, e := range part.Entries {
			// Calls within one tick of the clock keep their order.
			if !e.At.Before(at) && e.At.Sub(now) < time.Second {
				at = e.At.Add(time.Millisecond).In(now.Location())
			}
			if now.Sub(e.At).Abs() <= repeatWindow {
				recent[Entry{Action: e.Action, File: e.File, Reason: e.Reason}] = true
			}
		}
	}
	var fresh []Entry
	for _, e := range entries {
		if !recent[e] {
			e.At = at
			fresh = append(fresh, e)
		}
	}
	if len(fresh) == 0 {
		return nil, nil
	}
	return fresh, s.writeEntries(at.UTC().Format(dayLayout), at.UTC().Format("150405-"), fresh)
}

// filesAround returns the files whose names put them within the repeatWindow of a moment.
func (s *Store) filesAround(now time.Time) (files []string) {
	from, to := now.Add(-repeatWindow).UTC(), now.Add(repeatWindow).UTC()
	for _, day := range slices.Compact([]string{from.Format(dayLayout), to.Format(dayLayout)}) {
		dir := filepath.Join(s.Dir, storage.Journal, day)
		if s.checkLinks(dir) != nil {
			continue
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			clock, _, _ := strings.Cut(entry.Name(), "-")
			at, err := time.Parse(dayLayout+"150405", day+clock)
			if err == nil && !at.Before(from.Truncate(time.Second)) && !at.After(to) && entry.Type().IsRegular() && filepath.Ext(entry.Name()) == ".md" {
				files = append(files, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return files
}

func (s *Store) writeEntries(day, prefix string, entries []Entry) error {
	data := encodeEntries(entries)
	for sum := sha256.Sum256(data); ; sum = sha256.Sum256(sum[:]) {
		file := filepath.Join(s.Dir, storage.Journal, day, fmt.Sprintf("%s%x.md", prefix, sum[:6]))
		// A file that has the name already was edited since, and must stay.
		if _, err := os.Lstat(file); err != nil {
			return s.write(file, data)
		}
	}
}
