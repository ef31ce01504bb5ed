package githist

import (
	"math"
	"slices"
)

// A run is some lines in a row that one author wrote.
type run struct {
	author authorID
	lines  int32
}

// nobody wrote the lines that no parent has accounted for yet.
const nobody authorID = -1

// A blamer replays git blame for one file.
type blamer struct {
	*graph
	known map[*change][]run
	// doubts has the flags of the sources that keep the replay from being exact.
	doubts sourceFlags
}

// blame counts each author's lines in a version.
func (g *graph) blame(v version) (lines map[authorID]int, doubts sourceFlags) {
	b := &blamer{graph: g, known: map[*change][]run{}}
	lines = map[authorID]int{}
	for _, r := range b.runs(v) {
		lines[r.author] += int(r.lines)
	}
	return lines, b.doubts
}

func (b *blamer) runs(v version) []run {
	runs, ok := b.known[v.change]
	if !ok {
		runs = b.replay(v)
		b.known[v.change] = runs
	}
	return runs
}

// replay follows blame's rules. A parent that has the same content takes all the
// lines, and one that has it at the same path comes first. Otherwise each parent in
// turn takes the lines that it has, and the rest are the commit's own.
func (b *blamer) replay(v version) (runs []run) {
	if last := len(v.From) - 1; v.From[last].is(same) && v.From[last].Path == v.Path {
		return b.inherited(v, last)
	}
	for _, from := range v.From {
		b.doubts |= from.Flags & contested
	}
	if parent := slices.IndexFunc(v.From, func(from source) bool { return from.is(same) }); parent >= 0 {
		return b.inherited(v, parent)
	}
	for parent, from := range v.From {
		b.doubts |= from.Flags & (opaque | uncounted)
		if taken := patched(b.inherited(v, parent), from.Hunks); parent == 0 {
			runs = taken
		} else {
			runs = filled(runs, taken)
		}
	}
	joined := runs[:0]
	for _, r := range runs {
		if r.author == nobody {
			r.author = b.Commits[v.commit].Author
		}
		joined = extend(joined, r)
	}
	return joined
}

func (b *blamer) inherited(v version, parent int) []run {
	if older, ok := b.before(v, parent); ok {
		return b.runs(older)
	}
	return nil
}

func extend(runs []run, r run) []run {
	if last := len(runs) - 1; last >= 0 && runs[last].author == r.author {
		runs[last].lines += r.lines
	} else if r.lines > 0 {
		runs = append(runs, r)
	}
	return runs
}

// A tape reads runs by their lines.
type tape struct {
	runs []run
	// used counts the lines of the first run that were read.
	used int32
}

// take adds the next lines to a list, or with nil drops them. There may be fewer.
func (t *tape) take(lines int32, to *[]run) {
	for lines > 0 && len(t.runs) > 0 {
		part := run{t.runs[0].author, min(lines, t.runs[0].lines-t.used)}
		if to != nil {
			*to = extend(*to, part)
		}
		lines -= part.lines
		if t.used += part.lines; t.used == t.runs[0].lines {
			t.runs, t.used = t.runs[1:], 0
		}
	}
}

// patched returns the runs after some hunks, whose new lines are nobody's.
func patched(runs []run, hunks packed) []run {
	old, out, line := tape{runs: runs}, make([]run, 0, len(runs)+2), 0
	for h := range hunks.all {
		old.take(int32(h.Old-line), &out)
		old.take(int32(h.OldLen), nil)
		out, line = extend(out, run{nobody, int32(h.NewLen)}), h.Old+h.OldLen
	}
	old.take(math.MaxInt32, &out)
	return out
}

// filled takes the lines that are nobody's from another account of the same file.
func filled(runs, other []run) (out []run) {
	rest := tape{runs: other}
	for _, r := range runs {
		if r.author == nobody {
			rest.take(r.lines, &out)
		} else {
			rest.take(r.lines, nil)
			out = extend(out, r)
		}
	}
	return out
}
