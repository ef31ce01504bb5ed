package githist

import (
	"bytes"

	"winnow/internal/git"
)

// texts holds the latest versions of files, by their ids. Each is made from the
// one before and its patch, which costs far less than asking git.
type texts struct {
	objects *git.Objects
	// Once recent is full, it takes the place of older.
	recent, older map[string][]byte
	size          int
}

const maxRecentBytes = 48 << 20

func (t *texts) put(id string, text []byte) {
	if t.recent == nil || t.size > maxRecentBytes {
		t.recent, t.older, t.size = map[string][]byte{}, t.recent, 0
	}
	t.recent[id] = text
	t.size += len(text)
}

// get returns nothing for no id.
func (t *texts) get(id string) (text []byte, ok bool) {
	if text, ok = t.recent[id]; ok || id == "" {
		return text, true
	}
	if text, ok = t.older[id]; !ok {
		var err error
		if text, err = t.objects.Read(id); err != nil {
			return nil, false
		}
	}
	t.put(id, text)
	return text, true
}

// both returns a file before and after its patch.
func (t *texts) both(file *git.FileDiff) (before, after []byte, ok bool) {
	if before, ok = t.get(file.Old.ID); !ok {
		return nil, nil, false
	}
	if after, ok = t.recent[file.New.ID]; ok {
		return before, after, true
	}
	after = make([]byte, 0, len(before)+len(file.Patch.Added))
	old, added := cursor{text: before}, cursor{text: file.Patch.Added}
	for _, h := range file.Patch.Hunks {
		after = append(after, old.upTo(h.Old)...)
		old.upTo(h.Old + h.OldLen)
		after = append(after, added.upTo(added.line+h.NewLen)...)
	}
	after = append(after, old.text...)
	t.put(file.New.ID, after)
	return before, after, true
}

// A cursor holds a text from some line on.
type cursor struct {
	text []byte
	line int
}

// upTo moves to a line, and returns the text that it passed.
func (c *cursor) upTo(line int) (passed []byte) {
	const stride = 512
	size := 0
	// Counting line ends in bulk is much faster than finding each.
	for size+stride <= len(c.text) && line-c.line > 8 {
		count := bytes.Count(c.text[size:size+stride], []byte("\n"))
		if c.line+count >= line {
			break
		}
		size, c.line = size+stride, c.line+count
	}
	for ; c.line < line; c.line++ {
		size += len(firstLine(c.text[size:]))
	}
	passed, c.text = c.text[:size], c.text[size:]
	return passed
}

func firstLine(text []byte) []byte {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}
