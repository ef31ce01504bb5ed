package op

import (
	"context"
	"errors"
	"path"
	"sync"

	"winnow/internal/config"
	"winnow/internal/history"
	"winnow/internal/learn"
	"winnow/internal/selection"
)

// A recollection is what earlier runs say about the tests.
type recollection struct {
	memories []selection.Memory
	misses   []selection.Miss
	// prints is nil if nothing has been learned.
	prints *footprints
	// trouble is why some of it is missing. A selection is safe without it.
	trouble error
}

// remember starts to read the history, and returns a function that waits for it.
// Without settings it reads only the memories.
func (p *project) remember(ctx context.Context, settings *config.Config) func() *recollection {
	done := make(chan *recollection, 1)
	go func() {
		store, err := history.Open(ctx, p.storage, history.Options{Wait: briefWait})
		if errors.Is(err, history.ErrNone) {
			done <- &recollection{}
		} else if err != nil {
			done <- &recollection{trouble: err}
		} else {
			r := p.recollect(ctx, &store.Reader, settings)
			_ = store.Close()
			done <- r
		}
	}()
	return sync.OnceValue(func() *recollection { return <-done })
}

func (p *project) warnOf(r *recollection) {
	if r.trouble != nil {
		p.Warn("selecting without the history: " + r.trouble.Error())
	}
}

func (p *project) recollect(ctx context.Context, past *history.Reader, settings *config.Config) *recollection {
	r := new(recollection)
	risks, err := past.Risks(ctx)
	for _, risk := range risks {
		if risk.File != "" {
			r.memories = append(r.memories, selection.Memory{File: path.Join(p.scope, risk.File), Name: risk.Name, Failing: risk.Failing, Rate: risk.Rate})
		}
	}
	if r.trouble = err; err != nil || settings == nil {
		return r
	}
	misses, err := past.Misses(ctx)
	for _, miss := range misses {
		if miss.Source != "" {
			r.misses = append(r.misses, selection.Miss{File: path.Join(p.scope, miss.File), Name: miss.Name, Source: path.Join(p.scope, miss.Source)})
		}
	}
	r.prints, r.trouble = p.readFootprints(ctx, past, settings)
	r.trouble = errors.Join(err, r.trouble)
	return r
}

// options adds the footprints and the misses to the options for any change that leads to the files on disk.
func (r *recollection) options(ctx context.Context, now learn.Present, opts selection.Options) selection.Options {
	opts.Misses = r.misses
	opts.Learned = r.prints.learned(ctx, func() learn.Present { return now }, "", opts)
	return opts
}
