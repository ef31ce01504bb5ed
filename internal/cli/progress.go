package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"winnow/internal/collect"
)

const (
	barWidth = 24
	// barPause is the time before the bar appears, and between its updates.
	barPause = 100 * time.Millisecond
)

// A progressBar shows parsing on a terminal, and nothing anywhere else.
type progressBar struct {
	out io.Writer
	// mu guards the rest, since a message can come while the index is built.
	mu    sync.Mutex
	next  time.Time
	shown bool
}

func newProgressBar(out io.Writer) *progressBar {
	if !collect.IsTerminal(out) || os.Getenv("TERM") == "dumb" {
		return &progressBar{}
	}
	return &progressBar{out: out, next: time.Now().Add(barPause)}
}

func (b *progressBar) update(done, total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.out == nil || time.Now().Before(b.next) && (done < total || !b.shown) {
		return
	}
	b.next, b.shown = time.Now().Add(barPause), true
	filled := barWidth * done / total
	_, _ = fmt.Fprintf(b.out, "\rIndexing %s%s %d/%d files", strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), done, total)
}

func (b *progressBar) clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.shown {
		b.shown = false
		_, _ = fmt.Fprint(b.out, "\r\x1b[K")
	}
}
