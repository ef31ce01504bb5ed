// Package notes keeps what people say about a project's files: the journal of
// why each changed, and whether each one's note still matches its code.
//
// Paths are relative to the project, with "/". No file outside the project is
// read on the word of a path or a link. A stored file that cannot be read is
// reported with its line, and never replaced.
package notes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"winnow/internal/storage"
	"winnow/internal/text"
)

// A Store is one project's journal and health. Several processes may use it at once.
type Store struct {
	// Project is the project's folder, with links followed.
	Project string
	// Dir holds the files that a team commits, and Private those that may be lost.
	Dir, Private string
	// Warn is told of trouble that does not stop a call.
	Warn func(message string)
	// Wait bounds the wait for another writer. Zero means 30 seconds.
	Wait time.Duration
}

// ErrLocked is wrapped by the error for a writer that waited in vain.
var ErrLocked = errors.New("another process is writing the journal or the health file")

// A Problem is a place in a stored file that cannot be read.
type Problem struct {
	File string
	// Line counts from 1, and is 0 if the trouble is with all of the file.
	Line       int
	What, Next string
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %s; %s", p.File, p.What, p.Next)
	}
	return fmt.Sprintf("%s:%d: %s; %s", p.File, p.Line, p.What, p.Next)
}

// Update lets change edit the health, and stores that with the journal entries
// that it returns. No other writer runs meanwhile, and nothing is stored if change
// fails. The result has the entries that were written, which leaves out repeats.
func (s *Store) Update(ctx context.Context, change func(*Health) ([]Entry, error)) (written []Entry, err error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	health, err := s.Health()
	if err != nil {
		return nil, err
	}
	before := health.encode()
	entries, err := change(health)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	// A reason cannot be found again, and a row can, so the journal goes first.
	if written, err = s.append(ctx, entries, time.Now()); err != nil {
		return nil, err
	}
	return written, s.save(health, before)
}

func (s *Store) lock(ctx context.Context) (unlock func(), err error) {
	if err := storage.Prepare(s.Dir); err != nil {
		return nil, unwritable(err)
	}
	file := filepath.Join(s.Dir, storage.NotesLock)
	if err := s.checkLinks(file); err != nil {
		return nil, err
	}
	wait := s.Wait
	if wait == 0 {
		wait = 30 * time.Second
	}
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	lock := flock.New(file, flock.SetPermissions(0o666))
	switch _, err := lock.TryLockContext(waiting, 5*time.Millisecond); {
	case err == nil:
		return func() { _ = lock.Unlock() }, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case waiting.Err() != nil:
		return nil, fmt.Errorf("%w, and still held %s after %v; nothing was written, so try again", ErrLocked, s.name(file), wait)
	default:
		return nil, unwritable(err)
	}
}

// save writes the health if it differs from what it was, so that a call which
// finds nothing new leaves the work tree clean.
func (s *Store) save(health *Health, before []byte) error {
	if after := health.encode(); len(after) > text.MaxFile {
		return &Problem{File: s.name(filepath.Join(s.Dir, storage.Health)), What: "with this row, " + text.ErrTooLarge.Error(), Next: "run `winnow prune-health`"}
	} else if !bytes.Equal(before, after) {
		// Git's own union driver keeps the rows of both sides, and the reader takes the newer.
		attributes := filepath.Join(s.Dir, ".gitattributes")
		if _, err := os.Lstat(attributes); storage.IsAbsent(err) {
			if err := s.write(attributes, []byte("/"+storage.Health+" merge=union\n")); err != nil {
				return err
			}
		}
		if err := s.write(filepath.Join(s.Dir, storage.Health), after); err != nil {
			return err
		}
	}
	s.SaveStubs(health)
	return nil
}

func (s *Store) write(file string, data []byte) error {
	if err := s.checkLinks(file); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return unwritable(err)
	}
	if err := storage.WriteFile(file, data); err != nil {
		return unwritable(err)
	}
	return nil
}

// checkLinks refuses a path in Dir that a link leads out of the project. Dir comes
// with a clone, so its links are a stranger's.
func (s *Store) checkLinks(file string) error {
	for at := file; len(at) > len(s.Dir); at = filepath.Dir(at) {
		if info, err := os.Lstat(at); err == nil && info.Mode()&os.ModeSymlink != 0 && !leadsInto(s.Project, at) {
			return &Problem{File: s.name(at), What: "it is a link that does not lead into the project", Next: "put what it stands for in its place"}
		}
	}
	return nil
}

func unwritable(err error) error {
	return fmt.Errorf("%w; %s", err, storage.Remedy(err, "make the folder writable, and try again"))
}

// name returns a file's name for messages.
func (s *Store) name(file string) string {
	if rel, err := filepath.Rel(s.Project, file); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return file
}

func isConflictMarker(line string) bool {
	if len(line) < 7 || len(line) > 7 && line[7] != ' ' {
		return false
	}
	marker := line[:7]
	return marker == "<<<<<<<" || marker == "=======" || marker == ">>>>>>>" || marker == "|||||||"
}
