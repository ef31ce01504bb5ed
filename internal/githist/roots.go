package githist

import (
	"bytes"
	"context"

	"winnow/internal/git"
)

// A root commit can hold a whole large tree, as in a shallow clone, and most of its
// files never change. Such a file is all one author's, however long it is. So its lines
// are counted only when a later commit edits it, or a question is about it.

// endless is more lines than git can compare.
const endless = 1 << 30

var allLines = pack([]git.Hunk{{NewLen: endless}})

func rootChange(path pathID, id string) change {
	from := source{Path: path, Flags: absent | uncounted, Hunks: allLines, Uncounted: id}
	if id == git.BlobID(nil, id) {
		from.setText(nil)
	}
	return change{Path: path, From: []source{from}}
}

// setText counts the lines that a root added.
func (s *source) setText(text []byte) {
	s.Flags, s.Hunks, s.Uncounted = absent, nil, ""
	lines := bytes.Count(text, []byte("\n"))
	switch {
	case len(text) == 0:
		return
	case git.IsBinary(text):
		s.Flags |= opaque
		return
	case text[len(text)-1] != '\n':
		lines++
	}
	s.Hunks = pack([]git.Hunk{{NewLen: lines}})
}

// roots has the sources that are not counted, by the ids of their files.
type roots map[string][]*source

func (r roots) note(c *commit) {
	if len(c.Parents) > 0 {
		return
	}
	for _, change := range c.Changes {
		if from := &change.From[0]; from.is(uncounted) {
			r[from.Uncounted] = append(r[from.Uncounted], from)
		}
	}
}

// count does nothing for an id that no root has.
func (r roots) count(id string, texts *texts) {
	for _, from := range r[id] {
		from.count(texts)
	}
	delete(r, id)
}

func (s *source) count(texts *texts) {
	text, ok := texts.get(s.Uncounted)
	if s.setText(text); !ok {
		s.Flags |= opaque
	}
}

// count reads those of some versions whose lines are not counted.
func (h *History) count(ctx context.Context, versions []version) {
	for _, v := range versions {
		if from := &v.From[0]; from.is(uncounted) {
			objects := h.opts.Repo.Objects(ctx)
			from.count(&texts{objects: objects})
			objects.Close()
		}
	}
}
