package collect

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"
)

const (
	// maxOutput is how much is kept of the start of the output, and of its end.
	maxOutput = 8 << 20
	// lingerDelay is how long to wait for output once a command has ended, in case
	// it left a process running that holds the pipe.
	lingerDelay = 10 * time.Millisecond
	// gatherDelay lets small writes gather, since each would cost a wake-up.
	gatherDelay = 2 * time.Millisecond
	// maxLateReads is more than it takes to empty a pipe or a terminal.
	maxLateReads = 300
)

// A transcript keeps the start and the end of some output.
type transcript struct {
	sync.Mutex
	head, tail []byte
}

func (t *transcript) add(data []byte) {
	t.Lock()
	defer t.Unlock()
	if len(t.head) < maxOutput {
		t.head = append(t.head, data...)
		return
	}
	if len(t.tail) > 2*maxOutput {
		t.tail = append(t.tail[:0], t.tail[maxOutput:]...)
	}
	t.tail = append(t.tail, data...)
}

// teeOutput copies what a command prints. It returns a function that gives the
// copy once the command has ended. Output to a terminal is left alone. With
// always, it goes by way of another terminal, and two streams are read at once
// so that the copy has them in order.
func teeOutput(cmd *exec.Cmd, always bool) (finish func() []byte) {
	var copied transcript
	var taps []*tap
	open := func(to io.Writer) io.Writer {
		t := openTap(to, &copied, always)
		if t == nil {
			return to
		}
		taps = append(taps, t)
		return t.write
	}
	// One pipe keeps the order of the two streams.
	shared := isSameStream(cmd.Stdout, cmd.Stderr)
	if cmd.Stdout = open(cmd.Stdout); !shared {
		cmd.Stderr = open(cmd.Stderr)
	} else if len(taps) > 0 {
		cmd.Stderr = cmd.Stdout
	}
	// Otherwise a write to a closed standard output ends this process.
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, syscall.SIGPIPE)
	return func() []byte {
		defer signal.Stop(broken)
		for _, t := range taps {
			t.close()
		}
		copied.Lock()
		defer copied.Unlock()
		return slices.Concat(copied.head, copied.tail)
	}
}

func isSameStream(a, b io.Writer) (same bool) {
	if fileA, ok := a.(*os.File); ok {
		if fileB, ok := b.(*os.File); ok {
			infoA, errA := fileA.Stat()
			infoB, errB := fileB.Stat()
			return errA == nil && errB == nil && os.SameFile(infoA, infoB)
		}
	}
	// Some types cannot be compared.
	defer func() { _ = recover() }()
	return a == b
}

// IsTerminal reports whether a writer is a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// A tap is a pipe whose content goes to a writer and a transcript.
type tap struct {
	read, write *os.File
	to          io.Writer
	copied      *transcript
	gathers     bool
	// done gets the error that ended the copying.
	done chan error
}

func openTap(to io.Writer, copied *transcript, always bool) *tap {
	t := &tap{to: to, copied: copied, gathers: !always, done: make(chan error, 1)}
	var err error
	if to == nil {
		t.to = io.Discard
	}
	if !IsTerminal(to) {
		t.read, t.write, err = os.Pipe()
	} else if always {
		t.read, t.write, err = openTerminal(to.(*os.File))
	}
	if err != nil || t.read == nil {
		return nil
	}
	go func() { t.done <- t.copy() }()
	return t
}

func (t *tap) copy() error {
	buffer := make([]byte, 64<<10)
	// patience is what is left of the reads that may follow the command's end.
	patience, ending := maxLateReads, false
	for patience > 0 {
		before := time.Now()
		if ending {
			_ = t.read.SetReadDeadline(before.Add(lingerDelay))
		}
		n, err := t.read.Read(buffer)
		if ending {
			// All that the command wrote is there already. A wait means that the
			// rest is another's, or that this machine is busy.
			if patience--; time.Since(before) >= lingerDelay/10 {
				patience -= maxLateReads / 3
			}
		}
		if n > 0 {
			t.copied.add(buffer[:n])
			if _, err := t.to.Write(buffer[:n]); err != nil {
				// The command finds its output closed, as it would without winnow.
				_ = t.read.Close()
				return err
			}
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			ending = true
		} else if err != nil {
			return err
		}
		if t.gathers && !ending {
			gather(n)
		}
	}
	return os.ErrDeadlineExceeded
}

// gather is called after a read of n bytes from a pipe.
func gather(n int) {
	if n < 4<<10 {
		time.Sleep(gatherDelay)
	}
}

func (t *tap) close() {
	_ = t.write.Close()
	var giveUp <-chan time.Time
	if t.read.SetReadDeadline(time.Now().Add(lingerDelay)) != nil {
		giveUp = time.After(time.Second)
	}
	select {
	case err := <-t.done:
		if file, ok := t.to.(*os.File); ok && errors.Is(err, os.ErrDeadlineExceeded) {
			// What is still running would die of a closed pipe, so cat takes over.
			relay := exec.Command("cat")
			relay.Stdin, relay.Stdout = t.read, file
			if relay.Start() == nil {
				go func() { _ = relay.Wait() }()
			}
		}
		_ = t.read.Close()
	case <-giveUp:
	}
}
