package githist

import (
	"bytes"
	"path"

	"github.com/zeebo/xxh3"

	"winnow/internal/git"
)

// The log pairs each removed file with one added file at most. Blame and git log -L
// ask about one added file at a time, so all removed files are open to it: both
// halves of a file that was split can lead back to it. This file finds where the two
// may disagree.

// A diff is that between a commit and one parent.
type diff struct {
	files []git.FileDiff
	texts *texts

	// The rest is filled in when it is first needed.
	byPath         map[string]*git.FileDiff
	removed        []*git.FileDiff
	added, renamed int
	contents       map[string]*content
}

func (d *diff) survey() {
	if d.byPath != nil {
		return
	}
	d.byPath, d.contents = make(map[string]*git.FileDiff, len(d.files)), map[string]*content{}
	for i := range d.files {
		file := &d.files[i]
		d.byPath[file.New.Path] = file
		moved := file.Old.Path != file.New.Path
		if moved || file.New.ID == "" {
			d.removed = append(d.removed, file)
		}
		if moved || file.Old.ID == "" {
			d.added++
		}
		if moved {
			d.renamed++
		}
	}
}

// to returns how the commit's file differs from the parent's, or nil if it does not.
func (d *diff) to(path string) *git.FileDiff {
	d.survey()
	return d.byPath[path]
}

const (
	// leastSimilarity is what git asks of a rename, in percent, and margin what
	// the estimate here may be short of git's.
	leastSimilarity, margin = 50, 5
	// maxCompared is the most pairs of files that are worth comparing.
	maxCompared = 200 * 200
)

// contests reports whether an added or renamed file could have another source than the log gives it.
func (d *diff) contests(file *git.FileDiff) bool {
	d.survey()
	pairs := d.added * len(d.removed)
	if d.added == 1 || d.renamed == 0 && pairs <= git.RenameLimit {
		return false
	}
	name := path.Base(file.New.Path)
	keptName := file.Old.ID != "" && path.Base(file.Old.Path) == name
	for _, rival := range d.removed {
		// Of equal matches git prefers one with the same name, and it takes a good
		// match of that name without looking for a better one.
		named := path.Base(rival.Old.Path) == name
		switch {
		case rival == file:
		case rival.Old.ID == file.New.ID && (named || !keptName || file.Old.ID != file.New.ID):
			return true
		case file.Old.ID == file.New.ID:
		case pairs > maxCompared || d.texts == nil:
			return true
		case named:
			if d.similarity(rival.Old.ID, file.New.ID) >= leastSimilarity-margin {
				return true
			}
		case d.similarity(rival.Old.ID, file.New.ID) >= max(leastSimilarity, file.Similarity)-margin:
			return true
		}
	}
	return false
}

// A content is a text as the bytes in each distinct piece, which is a line or 64 bytes of one.
type content struct {
	pieces map[uint64]int
	size   int
}

// similarity estimates git's: the share of the larger file that the other has too.
// It is 100 if a file cannot be read.
func (d *diff) similarity(oldID, newID string) int {
	a, b := d.content(oldID), d.content(newID)
	if a == nil || b == nil {
		return 100
	}
	larger, shared := max(a.size, b.size, 1), 0
	if 100*min(a.size, b.size)/larger < leastSimilarity-margin {
		return 0
	}
	for piece, size := range a.pieces {
		shared += min(size, b.pieces[piece])
	}
	return 100 * shared / larger
}

func (d *diff) content(id string) *content {
	if c, ok := d.contents[id]; ok {
		return c
	}
	text, ok := d.texts.get(id)
	if !ok {
		return nil
	}
	// Git passes over the first half of a CRLF.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	c := &content{pieces: map[uint64]int{}, size: len(text)}
	for len(text) > 0 {
		piece := firstLine(text[:min(len(text), 64)])
		c.pieces[xxh3.Hash(piece)] += len(piece)
		text = text[len(piece):]
	}
	d.contents[id] = c
	return c
}
