package runfiles

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A longer line is cut, and a page ends once it has this much text.
const (
	maxLineSize = 8 << 10
	maxPageSize = 256 << 10
	// maxSearched is the start of a line in which a text is found.
	maxSearched = maxLogSize
)

// A Line is one of a log, without its end.
type Line struct {
	Offset int64  `json:"offset"`
	Text   string `json:"text"`
}

// Lines returns up to limit lines that hold a text, in any case, from a byte
// offset on. Next is the offset of the first that is left, or nil.
func (f *File) Lines(from int64, holding string, limit int) (lines []Line, next *int64, err error) {
	content, err := f.Open(min(from, f.Size))
	if err != nil {
		return nil, nil, fmt.Errorf("%w; list the run's files again", err)
	}
	defer content.Close()
	lines, holding = []Line{}, strings.ToLower(holding)
	in, size := bufio.NewReaderSize(content, maxSearched), 0
	for {
		line, err := in.ReadSlice('\n')
		text, length := strings.TrimSuffix(string(line), "\n"), len(line)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = in.ReadSlice('\n')
			length += len(line)
		}
		if length > 0 && (holding == "" || strings.Contains(strings.ToLower(text), holding)) {
			if len(lines) == limit || size >= maxPageSize {
				return lines, &from, nil
			}
			if len(text) > maxLineSize {
				text = text[:maxLineSize] + "…"
			}
			// The cut, or the caller's offset, may have split a character.
			lines, size = append(lines, Line{from, strings.ToValidUTF8(text, "")}), size+len(text)
		}
		if from += int64(length); errors.Is(err, io.EOF) {
			return lines, nil, nil
		} else if err != nil {
			return nil, nil, err
		}
	}
}
