package notes

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"winnow/internal/storage"
)

// A stub is how a file was when this checkout first saw it. Stubs come of merely
// looking, which must not dirty the work tree, so they have a file that git ignores.
// If that is lost, an edit from before the next look goes unnoticed, and no more.
type stub struct{ hash, at string }

func (s *Store) readStubs() map[string]stub {
	data, _ := os.ReadFile(filepath.Join(s.Private, storage.Stubs))
	stubs := make(map[string]stub, bytes.Count(data, []byte("\n")))
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(fields) == 3 {
			if file, err := strconv.Unquote(fields[2]); err == nil && isProjectPath(file) {
				stubs[file] = stub{fields[0], fields[1]}
			}
		}
	}
	return stubs
}

// SaveStubs writes the stubs if they have changed. It needs no lock, and a failure is only a warning.
func (s *Store) SaveStubs(h *Health) {
	if !h.stubsChanged {
		return
	}
	var out bytes.Buffer
	for _, file := range slices.Sorted(maps.Keys(h.stubs)) {
		fmt.Fprintf(&out, "%s\t%s\t%q\n", h.stubs[file].hash, h.stubs[file].at, file)
	}
	file := filepath.Join(s.Private, storage.Stubs)
	err := storage.Prepare(s.Private)
	if err == nil {
		// WriteFile would write through a link, which a clone may have put here.
		if info, failed := os.Lstat(file); failed == nil && !info.Mode().IsRegular() {
			_ = os.Remove(file)
		}
		err = storage.WriteFile(file, out.Bytes())
	}
	if h.stubsChanged = err != nil; err != nil {
		s.Warn(fmt.Sprintf("the first edit of a file with no health row may go unnoticed: %v; make %s writable", err, s.Private))
	}
}
