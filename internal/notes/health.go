package notes

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"winnow/internal/lang"
	"winnow/internal/parallel"
	"winnow/internal/storage"
	"winnow/internal/text"
)

// Health is the stored rows: those that a team commits, and this checkout's stubs.
type Health struct {
	// Unread is the places in wikifier's health file whose rows are left out.
	Unread []*Problem

	rows  map[string]Row
	stubs map[string]stub
	// unknown holds the file's fields that another program wrote.
	unknown      map[string]json.RawMessage
	stubsChanged bool
}

// Health reads the rows. Until there is a health file, they are wikifier's, if
// it left any. An error is a *Problem.
func (s *Store) Health() (*Health, error) {
	health, found, err := s.ownHealth()
	if err == nil && !found {
		rows, _, problems := s.wikifierRows()
		for _, problem := range problems {
			s.Warn(problem.Error())
		}
		health.Unread = problems
		health.adopt(rows)
	}
	return health, err
}

func (s *Store) ownHealth() (health *Health, found bool, err error) {
	file := filepath.Join(s.Dir, storage.Health)
	if err := s.checkLinks(file); err != nil {
		return nil, false, err
	}
	health = &Health{rows: map[string]Row{}, stubs: s.readStubs()}
	data, err := text.ReadFile(file)
	if storage.IsAbsent(err) {
		return health, false, nil
	} else if err != nil {
		return nil, false, unreadable(s.name(file), err)
	}
	decoded := decodeHealth(s.name(file), data)
	if len(decoded.problems) > 0 {
		return nil, false, decoded.problems[0]
	}
	health.unknown = decoded.unknown
	health.adopt(decoded.rows)
	return health, true, nil
}

// adopt takes the rows that are newer than those at hand, and counts them. Stubs do not count.
func (h *Health) adopt(rows map[string]Row) (taken int) {
	for file, row := range rows {
		if old, ok := h.rows[file]; !row.IsStub() && (!ok || row.isNewer(old)) {
			h.Put(file, row)
			taken++
		} else if _, seen := h.stubs[file]; row.IsStub() && !ok && !seen && row.Hash != "" {
			h.Put(file, row)
		}
	}
	return taken
}

// Row returns a file's stored row. For a file that has none it is a stub with no hash.
func (h *Health) Row(file string) (row Row, stored bool) {
	if row, ok := h.rows[file]; ok {
		return row, true
	}
	seen, stored := h.stubs[file]
	return Row{State: State{Status: Yellow, Updated: seen.at, Reason: ReasonStub}, Hash: seen.hash}, stored
}

// Put stores a row.
func (h *Health) Put(file string, row Row) {
	if !row.IsStub() {
		h.Remove(file)
		h.rows[file] = row
		return
	}
	delete(h.rows, file)
	if seen := (stub{row.Hash, row.Updated}); h.stubs[file] != seen {
		h.stubs[file], h.stubsChanged = seen, true
	}
}

// Remove forgets a file.
func (h *Health) Remove(file string) {
	_, had := h.stubs[file]
	h.stubsChanged = h.stubsChanged || had
	delete(h.rows, file)
	delete(h.stubs, file)
}

// Files returns the files that have a row or a stub, sorted.
func (h *Health) Files() []string {
	files := slices.AppendSeq(slices.Collect(maps.Keys(h.rows)), maps.Keys(h.stubs))
	slices.Sort(files)
	return slices.Compact(files)
}

// A Finding is a file's row as it is stored, and as it is for what is on disk.
type Finding struct {
	File        string
	Stored, Row Row
	// Exists is set if the file is on disk, and Err if it cannot be read.
	Exists bool
	Err    error
}

// Seed gives a stub to each tracked file that has no row, so that its first edit shows.
func (h *Health) Seed(ctx context.Context, folder *Folder, tracked []string, now time.Time) error {
	fresh := slices.DeleteFunc(slices.Clone(tracked), func(file string) bool { _, stored := h.Row(file); return stored })
	_, err := h.Look(ctx, folder, fresh, now)
	return err
}

// Survey looks at the files under dir that are tracked or have a row, in order. It
// seeds as Seed does, and changes no other row.
func (h *Health) Survey(ctx context.Context, folder *Folder, dir string, tracked []string, now time.Time) ([]Finding, error) {
	isTracked := make(map[string]bool, len(tracked))
	for _, file := range tracked {
		isTracked[file] = true
	}
	files := slices.DeleteFunc(append(h.Files(), tracked...), func(file string) bool { return !lang.Within(file, dir) })
	slices.Sort(files)
	findings, err := h.Look(ctx, folder, slices.Compact(files), now)
	// A stub whose file has left the scope, or is now ignored, is of no more interest.
	return slices.DeleteFunc(findings, func(f Finding) bool {
		outside := f.Stored.IsStub() && f.Exists && !isTracked[f.File]
		if outside {
			h.Remove(f.File)
		}
		return outside
	}), err
}

// Look is Survey for some files, tracked or not. It leaves out those that are neither on disk nor stored.
func (h *Health) Look(ctx context.Context, folder *Folder, files []string, now time.Time) ([]Finding, error) {
	findings := make([]Finding, len(files))
	err := parallel.Until(ctx, len(files), func(_, i int) {
		row, stored := h.Row(files[i])
		disk := folder.Read(files[i])
		// A folder is no file, and one that it has replaced is gone.
		if disk.IsDir && (!stored || row.Hash != "" || row.IsDeleted()) {
			disk = Content{}
		}
		if !stored && !disk.Exists {
			return
		} else if row.IsStub() && row.Hash == "" {
			row.Hash, row.Updated = disk.Hash, now.Format(time.RFC3339)
		}
		findings[i] = Finding{files[i], row, row.Observe(disk, now), disk.Exists, disk.Err}
	})
	if err != nil {
		return nil, err
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.File == "" })
	for _, f := range findings {
		// This also drops a stub for which a teammate's row has come.
		if !f.Stored.IsStub() || f.Stored.Hash != "" {
			h.Put(f.File, f.Stored)
		}
	}
	return findings, nil
}
