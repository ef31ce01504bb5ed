package notes

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"winnow/internal/lang"
	"winnow/internal/text"
)

// This file reads what wikifier left in a project. It never writes there.

const wikifierDays = "journal/[0-9][0-9][0-9][0-9]/[0-9][0-9]/[0-9][0-9].md"

// wikifierDirs returns the folders that may hold its files, the one in use first.
func (s *Store) wikifierDirs() []string {
	if layout, _ := s.readWikifier(".wikifier/layout"); strings.HasPrefix(strings.TrimSpace(string(text.Decode(layout))), "contained") {
		return []string{".wikifier", "."}
	}
	return []string{".", ".wikifier"}
}

func (s *Store) readWikifier(file string) ([]byte, error) {
	if abs := filepath.Join(s.Project, file); s.isProjectFile(abs) {
		return text.ReadFile(abs)
	}
	return nil, fs.ErrNotExist
}

func (s *Store) isProjectFile(abs string) bool {
	info, err := os.Stat(abs)
	return err == nil && info.Mode().IsRegular() && leadsInto(s.Project, abs)
}

func (s *Store) hasWikifierHealth() bool {
	return slices.ContainsFunc([]string{"file_health.json", "file_health.md", ".wikifier/file_health.json", ".wikifier/file_health.md"},
		func(file string) bool { return s.isProjectFile(filepath.Join(s.Project, file)) })
}

// WikifierFiles returns a test for the files that wikifier wrote for itself. Their
// names are common, so it passes none in a project that shows no use of wikifier.
func (s *Store) WikifierFiles() func(file string) bool {
	used := s.hasWikifierHealth()
	return func(file string) bool {
		isDay, _ := path.Match(wikifierDays, file)
		return lang.Within(file, ".wikifier") || lang.Within(file, ".wikifier_staging") ||
			used && (isDay || slices.Contains([]string{"file_health.json", "file_health.md", "pending_updates.md", "library.md"}, file))
	}
}

func (s *Store) wikifierJournal(ctx context.Context) (entries []Entry, problems []*Problem, err error) {
	var files []string
	for _, dir := range []string{".", ".wikifier"} {
		days, _ := fs.Glob(os.DirFS(s.Project), path.Join(dir, wikifierDays))
		for _, day := range days {
			if abs := filepath.Join(s.Project, day); s.isProjectFile(abs) {
				files = append(files, abs)
			}
		}
	}
	parts, err := s.readJournalFiles(ctx, files, true)
	for _, part := range parts {
		for _, e := range part.Entries {
			e.File = wikifierPath(e.File)
			entries = append(entries, e)
		}
		problems = append(problems, part.Problems...)
	}
	// A folder of that name may be someone's diary.
	if len(entries) == 0 && len(problems) > 0 && !s.hasWikifierHealth() {
		problems = nil
	}
	return entries, problems, err
}

func wikifierPath(file string) string {
	return strings.TrimPrefix(strings.ReplaceAll(strings.Trim(file, "`"), `\`, "/"), "./")
}

// An importSet knows wikifier's entries by the time on the clock, since teammates
// in two zones take one stamp for two instants.
type importSet map[[4]string]bool

// take returns the entries that are new to the set, and adds them.
func (set importSet) take(entries []Entry) (fresh []Entry) {
	for _, e := range entries {
		if key := [4]string{e.At.Format(time.DateTime), e.Action, e.File, e.Reason}; !set[key] {
			set[key], fresh = true, append(fresh, e)
		}
	}
	return fresh
}

// wikifierRows returns the rows of the first of its health files that has any, and that file.
func (s *Store) wikifierRows() (rows map[string]Row, source string, problems []*Problem) {
	for _, dir := range s.wikifierDirs() {
		for _, name := range []string{path.Join(dir, "file_health.json"), path.Join(dir, "file_health.md")} {
			data, err := s.readWikifier(name)
			if err != nil {
				if !errors.Is(err, fs.ErrNotExist) {
					problems = append(problems, unreadable(name, err))
				}
				continue
			}
			decode := decodeHealth
			if path.Ext(name) == ".md" {
				decode = decodeHealthTable
			}
			f := decode(name, data)
			for _, problem := range f.problems {
				problem.Next = "mend it, and run `winnow migrate` to take what was left out"
			}
			// The table lacks the hashes, so it must not stand in for JSON that only needs mending.
			if problems = append(problems, f.problems...); len(f.rows)+len(f.problems) > 0 {
				return s.fromWikifier(f.rows), name, problems
			}
		}
	}
	return nil, "", problems
}

func (s *Store) fromWikifier(theirs map[string]Row) map[string]Row {
	rows := make(map[string]Row, len(theirs))
	for file, row := range theirs {
		if file = wikifierPath(file); !isProjectPath(file) {
			continue
		}
		if at, ok := parseStamp(row.Updated); ok {
			row.Updated = at.Format(time.RFC3339)
		}
		switch {
		case row.Status == Green && row.Verification == "":
			row.Verification = Legacy
		case row.Status == Yellow, row.Status == Red && row.Reason == ReasonMissing:
			row.Verification = ""
		case row.Status == Red:
			if _, err := os.Lstat(filepath.Join(s.Project, file)); err != nil || row.Verification == Deleted {
				row.Verification, row.Hash = Deleted, ""
			}
		}
		rows[file] = row
	}
	return rows
}

// decodeHealthTable reads a table of File, Status, Last Updated and Reason.
func decodeHealthTable(name string, data []byte) *healthFile {
	f := &healthFile{name: name, data: text.Typed(data), rows: map[string]Row{}}
	next := 0
	for line := range strings.Lines(string(f.data)) {
		offset := next
		next += len(line)
		if line = strings.TrimSpace(line); isConflictMarker(line) {
			if line[0] == '<' {
				f.report(offset, "it has a merge conflict", mendHealth)
			}
			continue
		} else if !strings.HasPrefix(line, "|") && strings.Count(line, "|") < 3 || strings.Trim(line, "|-: \t") == "" {
			continue
		}
		cells := strings.SplitN(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|", 4)
		for i := range cells {
			cells[i] = strings.ReplaceAll(strings.TrimSpace(cells[i]), `\|`, "|")
		}
		if len(cells) < 4 {
			f.report(offset, "the row does not have four cells", mendHealth)
		} else if !strings.EqualFold(strings.Trim(cells[1], "*"), "status") {
			status, err := parseStatus(cells[1])
			f.add(offset, wikifierPath(cells[0]), Row{State: State{Status: status, Updated: cells[2], Reason: cells[3]}}, err)
		}
	}
	return f
}

// An Import is what came of wikifier's files.
type Import struct {
	// HealthFile is the one that was read, or "".
	HealthFile string
	// Entries and Rows count what was taken, and the Known what was there already, or newer.
	Entries, KnownEntries, Rows, KnownRows, Stubs int
	Problems                                      []*Problem
}

// Migrate copies wikifier's journal and health. It returns nil if there are none.
func (s *Store) Migrate(ctx context.Context) (*Import, error) {
	entries, problems, err := s.wikifierJournal(ctx)
	rows, source, more := s.wikifierRows()
	if problems = append(problems, more...); err != nil || len(entries)+len(problems) == 0 && !s.hasWikifierHealth() {
		return nil, err
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	health, found, err := s.ownHealth()
	if err != nil {
		return nil, err
	}
	_, imported, err := s.ownJournal(ctx)
	if err != nil {
		return nil, err
	}
	fresh, days := imported.take(entries), map[string][]Entry{}
	for _, e := range fresh {
		day := e.At.Format(dayLayout)
		days[day] = append(days[day], e)
	}
	for _, day := range slices.Sorted(maps.Keys(days)) {
		if err := s.writeEntries(day, importedPrefix, days[day]); err != nil {
			return nil, err
		}
	}
	before := health.encode()
	// A health file starts with wikifier's rows, so a red one that it lacks was pruned.
	wanted := maps.Clone(rows)
	maps.DeleteFunc(wanted, func(file string, row Row) bool {
		_, stored := health.Row(file)
		return found && !stored && row.Status == Red && !s.isProjectFile(filepath.Join(s.Project, file))
	})
	result := &Import{HealthFile: source, Entries: len(fresh), KnownEntries: len(entries) - len(fresh), Rows: health.adopt(wanted), Problems: problems}
	for _, row := range rows {
		if row.IsStub() {
			result.Stubs++
		}
	}
	result.KnownRows = len(rows) - result.Rows - result.Stubs
	return result, s.save(health, before)
}
