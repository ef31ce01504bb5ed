package githist

import (
	"bytes"
	"context"

	"winnow/internal/git"
)

// Blame and git log -L do not see quite the same hunks. Added or removed lines
// that start with the line that follows them could as well stand one line lower.
// Blame picks a place by the indentation, and -L takes the lowest. The log has
// blame's hunks, so the few patches in which a hunk could slide down are made again.

// canSlide reports whether the old or the new lines of any hunk could stand lower.
func canSlide(before, after []byte, hunks []git.Hunk) bool {
	slides := func(c *cursor, start, length int) bool {
		if length == 0 {
			return false
		}
		c.upTo(start)
		return bytes.Equal(firstLine(c.upTo(start+length)), firstLine(c.text))
	}
	old, changed := cursor{text: before}, cursor{text: after}
	for _, h := range hunks {
		if slides(&old, h.Old, h.OldLen) || slides(&changed, h.New, h.NewLen) {
			return true
		}
	}
	return false
}

// slides fills in the RangeHunks of sources, one batch at a time, while the log is read.
type slides struct {
	ctx     context.Context
	sources []*source
	pairs   [][2][]byte
	size    int
	// finish, if set, waits for the batch that git is working on.
	finish func()
}

// maxBatchBytes is enough to make up for starting git, and little to wait for at the end.
const maxBatchBytes = 4 << 20

func (s *slides) add(from *source, before, after []byte) {
	s.sources, s.pairs = append(s.sources, from), append(s.pairs, [2][]byte{before, after})
	// Even small files cost their blocks.
	if s.size += len(before) + len(after) + 16<<10; s.size > maxBatchBytes {
		s.start()
	}
}

func (s *slides) start() {
	if s.wait(); len(s.pairs) == 0 {
		return
	}
	sources, pairs, done := s.sources, s.pairs, make(chan [][]git.Hunk)
	s.sources, s.pairs, s.size = nil, nil, 0
	go func() {
		defer close(done)
		if hunks, err := git.RangeHunks(s.ctx, pairs); err == nil {
			done <- hunks
		}
	}()
	s.finish = func() {
		hunks, ok := <-done
		for i, from := range sources {
			if !ok {
				from.Flags |= slippery
			} else if lowest := pack(hunks[i]); !bytes.Equal(lowest, from.Hunks) {
				from.RangeHunks = lowest
			}
		}
	}
}

func (s *slides) wait() {
	if s.finish != nil {
		s.finish()
		s.finish = nil
	}
}

// settle returns when no source is left.
func (s *slides) settle() {
	s.start()
	s.wait()
}
