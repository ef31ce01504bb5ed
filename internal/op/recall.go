package op

import (
	"context"
	"errors"
	"path"
	"sync"

	"winnow/internal/history"
	"winnow/internal/selection"
)

// remember starts to read what earlier runs say about the tests, and returns a
// function that waits for it. A selection is safe without that, so trouble is
// only a warning.
func (p *project) remember(ctx context.Context) func() []selection.Memory {
	var risks []history.Risk
	done := make(chan error, 1)
	go func() {
		store, err := history.Open(ctx, p.storage, history.Options{Wait: briefWait})
		if err == nil {
			risks, err = store.Risks(ctx)
			_ = store.Close()
		}
		done <- err
	}()
	return sync.OnceValue(func() (memories []selection.Memory) {
		if err := <-done; err != nil && !errors.Is(err, history.ErrNone) {
			p.Warn("selecting without the history: " + err.Error())
		}
		for _, risk := range risks {
			if risk.File != "" {
				memories = append(memories, selection.Memory{File: path.Join(p.scope, risk.File), Name: risk.Name, Failing: risk.Failing, Rate: risk.Rate})
			}
		}
		return memories
	})
}
