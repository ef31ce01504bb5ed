package collect

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

//go:embed hooks/python/winnow_pytest.py hooks/python/winnow_recorder.py hooks/node/*.cjs
var sources embed.FS

// The folders in which hooks write their runs and find their plans. Each
// process has one file in each, under the same name.
const (
	resultsDir = "results"
	plansDir   = "plans"
)

// hooks is a private temporary folder with all that runners are given.
type hooks struct {
	dir string
	// loader is the file that Node preloads.
	loader string
}

func writeHooks() (*hooks, error) {
	dir, err := os.MkdirTemp("", "winnow-")
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	h := &hooks{dir: dir}
	source, _ := fs.Sub(sources, "hooks")
	// With this, pytest takes the plugin for an installed one. Unlike a flag or
	// PYTEST_PLUGINS, it is no error if PYTHONPATH is replaced on the way.
	installed := filepath.Join("python", "winnow_pytest-0.dist-info")
	err = errors.Join(
		os.CopyFS(dir, source),
		os.Mkdir(h.path(installed), 0o700),
		os.WriteFile(h.path(installed, "METADATA"), []byte("Metadata-Version: 2.1\nName: winnow-pytest\nVersion: 0\n"), 0o600),
		os.WriteFile(h.path(installed, "entry_points.txt"), []byte("[pytest11]\nwinnow_pytest = winnow_pytest\n"), 0o600),
		os.Mkdir(h.path(resultsDir), 0o700),
		os.Mkdir(h.path(plansDir), 0o700),
	)
	if err != nil {
		h.remove()
		return nil, err
	}
	h.loader = lastingCopy(h.path("node", "loader.cjs"))
	return h, nil
}

func (h *hooks) path(parts ...string) string {
	return filepath.Join(h.dir, filepath.Join(parts...))
}

func (h *hooks) remove() { _ = os.RemoveAll(h.dir) }

// writePlans writes what it can: a run without its plan is repeated in full.
func (h *hooks) writePlans(plans map[string]*plan) {
	for name, p := range plans {
		if data, err := json.Marshal(p, jsontext.AllowInvalidUTF8(true)); err == nil {
			_ = os.WriteFile(h.path(plansDir, name), data, 0o600)
		}
	}
}

// takeRuns returns the runs of a launch in the order in which they ended, and
// clears the folders for the next.
func (h *hooks) takeRuns(prefix string) []*run {
	var runs []*run
	ended := map[*run]time.Time{}
	entries, _ := os.ReadDir(h.path(resultsDir))
	for _, entry := range entries {
		file := h.path(resultsDir, entry.Name())
		data, _ := os.ReadFile(file)
		if r := readRun(prefix+entry.Name(), data); r != nil {
			runs = append(runs, r)
			if info, err := entry.Info(); err == nil {
				ended[r] = info.ModTime()
			}
		}
		_ = os.Remove(file)
	}
	plans, _ := os.ReadDir(h.path(plansDir))
	for _, entry := range plans {
		_ = os.Remove(h.path(plansDir, entry.Name()))
	}
	slices.SortStableFunc(runs, func(a, b *run) int { return ended[a].Compare(ended[b]) })
	return runs
}

// nextTick returns a time after that of every file written so far, and not after
// that of any to come. Files get their times from a clock that moves in steps
// of some milliseconds, so this waits for the next step.
func (h *hooks) nextTick() time.Time {
	now := time.Now()
	for range 20 {
		if os.WriteFile(h.path("clock"), []byte{0}, 0o600) != nil {
			break
		}
		info, err := os.Stat(h.path("clock"))
		if err != nil || info.ModTime().Nanosecond() == 0 {
			break
		}
		if info.ModTime().After(now) {
			return info.ModTime()
		}
		time.Sleep(time.Millisecond)
	}
	return now
}
