package collect

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"winnow/internal/footprint"
)

// recorders holds the hooks that only learning needs.
//
//go:embed hooks/python/*.py hooks/node/learn/*.cjs
var recorders embed.FS

const (
	// learnFile is there while footprints are wanted. It holds the path of the work tree.
	learnFile = "learn"
	// tracesDir gets a footprint.Trace from each recorder, in a file that ends in ".json".
	tracesDir = "traces"
)

// askForTraces makes the hooks record what each test does.
func (h *hooks) askForTraces(root string) error {
	err := fs.WalkDir(recorders, "hooks", func(name string, entry fs.DirEntry, _ error) error {
		target := h.path(strings.TrimPrefix(name, "hooks"))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o700)
		}
		content, _ := recorders.ReadFile(name)
		return os.WriteFile(target, content, 0o600)
	})
	return errors.Join(err, os.Mkdir(h.path(tracesDir), 0o700), os.WriteFile(h.path(learnFile), []byte(root), 0o600))
}

// takeTraces returns the traces that are whole, and asks for no more.
func (h *hooks) takeTraces() (traces []*footprint.Trace) {
	_ = os.Remove(h.path(learnFile))
	entries, _ := os.ReadDir(h.path(tracesDir))
	for _, entry := range entries {
		data, _ := os.ReadFile(h.path(tracesDir, entry.Name()))
		trace := new(footprint.Trace)
		if strings.HasSuffix(entry.Name(), ".json") && json.Unmarshal(data, trace, jsontext.AllowInvalidUTF8(true)) == nil {
			traces = append(traces, trace)
		}
	}
	return traces
}
