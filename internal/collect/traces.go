package collect

import (
	"errors"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"winnow/internal/footprint"
)

const (
	// learnFile is there while footprints are wanted. It holds the path of the work tree.
	learnFile = "learn"
	// tracesDir gets a footprint.Trace from each recorder, in a file that ends in ".json".
	tracesDir = "traces"
)

// askForTraces makes the hooks record what each test does.
func (h *hooks) askForTraces(root string) error {
	return errors.Join(os.Mkdir(h.path(tracesDir), 0o700), os.WriteFile(h.path(learnFile), []byte(root), 0o600))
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
