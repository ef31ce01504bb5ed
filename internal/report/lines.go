package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
)

// A lineReader is at one line of a report.
type lineReader struct {
	*builder
	scanner *bufio.Scanner
	number  int
	// unended is set at a last line that has no line end, as a cut leaves it.
	unended bool
}

func (b *builder) readLines(r io.Reader, read func(*lineReader)) {
	l := &lineReader{builder: b, scanner: bufio.NewScanner(r)}
	b.line = func() int { return l.number }
	l.scanner.Buffer(make([]byte, 32<<10), maxToken)
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		if n > 0 {
			l.unended = data[n-1] != '\n'
		}
		return n, line, err
	})
	read(l)
	b.dropRetried()
}

// all yields each line without its end. A line lasts until the next.
func (l *lineReader) all() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for l.err == nil && l.scanner.Scan() {
			if l.number++; !yield(l.scanner.Bytes()) {
				return
			}
		}
		if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
			l.fail(overLimit(l.number+1, fmt.Sprintf("a line is longer than the limit of %d MiB", maxToken>>20)))
		}
	}
}

// reject fails at a line that is not what it should be.
func (l *lineReader) reject(line, want string) {
	if l.unended {
		l.fail(cutOff(l.number, "file ends inside "+want))
	} else {
		l.fail(malformed(l.number, fmt.Sprintf("%.60q is not %s", line, want)))
	}
}
