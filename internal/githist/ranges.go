package githist

import (
	"cmp"
	"slices"

	"winnow/internal/git"
)

// A span is the lines from start up to end, which count from 0.
type span struct{ start, end int }

// A touch is a commit that changed some lines, with how many it added and removed.
type touch struct {
	commit         commitID
	added, removed int
}

// A trail is lines of a version that are still to be followed.
type trail struct {
	version
	spans []span
}

// follow replays git log -L for some lines of a version, and returns the commits
// that it shows. They are an estimate unless exact is set.
func (g *graph) follow(v version, lines span) (touches []touch, exact bool) {
	exact = true
	// The latest commit is last. Trails that meet are joined before they go on.
	trails, names := []trail{{v, []span{lines}}}, []pathID{v.Path}
	for len(trails) > 0 {
		t := trails[len(trails)-1]
		trails = trails[:len(trails)-1]
		steps := make([]step, 0, len(t.From))
		// The first parent in which the lines are the same takes them all.
		first := 0
		for parent := range t.From {
			s := stepBack(t.spans, &t.From[parent])
			steps, exact = append(steps, s), exact && !s.unsure
			if !s.touched {
				first = parent
				break
			}
		}
		merge := g.Commits[t.commit].isMerge()
		if steps[len(steps)-1].touched {
			touched := touch{commit: t.commit}
			if !merge {
				touched.added, touched.removed = steps[0].added, steps[0].removed
			}
			touches = append(touches, touched)
		}
		// Git decides for all the files at once if a commit has the lines under two names.
		for _, name := range names {
			if _, both := g.at(t.commit, name); both && name != t.Path && (merge || len(trails) > 0) {
				exact = false
			}
		}
		for parent := first; parent < len(steps); parent++ {
			if older, ok := g.before(t.version, parent); ok && len(steps[parent].spans) > 0 {
				trails = join(trails, trail{older, steps[parent].spans})
				if !slices.Contains(names, older.Path) {
					names = append(names, older.Path)
				}
			}
		}
	}
	return touches, exact
}

func join(trails []trail, t trail) []trail {
	at, found := slices.BinarySearchFunc(trails, t, func(a, b trail) int {
		return cmp.Or(cmp.Compare(a.commit, b.commit), cmp.Compare(a.Path, b.Path))
	})
	if !found {
		return slices.Insert(trails, at, t)
	}
	trails[at].spans = united(slices.Concat(trails[at].spans, t.spans))
	return trails
}

// united sorts spans, drops the empty ones, and joins those that meet.
func united(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	out := spans[:0]
	for _, s := range spans {
		switch last := len(out) - 1; {
		case s.start == s.end:
		case last >= 0 && s.start <= out[last].end:
			out[last].end = max(out[last].end, s.end)
		default:
			out = append(out, s)
		}
	}
	return out
}

// Before returns where some lines of an edited text stood before the edit, as
// git log -L would have it. The first is 0 if they are all new. Lines count from 1.
func Before(edit []git.Hunk, first, last int) (oldFirst, oldLast int) {
	if spans := stepBack([]span{{first - 1, last}}, &source{Hunks: pack(edit)}).spans; len(spans) > 0 {
		return spans[0].start + 1, spans[0].end
	}
	return 0, 0
}

// A step is some lines as a parent has them.
type step struct {
	spans           []span
	touched, unsure bool
	added, removed  int
}

// stepBack widens each span to the whole old side of the hunks that touch it. A
// hunk that only removes lines touches a span if lines of that stand on both sides.
func stepBack(spans []span, from *source) step {
	s := step{spans: make([]span, len(spans)), touched: from.is(opaque), unsure: from.is(opaque | contested | slippery)}
	hunks := from.Hunks
	if len(from.RangeHunks) > 0 {
		hunks = from.RangeHunks
	}
	for i, lines := range spans {
		old := lines
		for h := range hunks.all {
			if h.New >= lines.end {
				// Some versions of git miss a hunk that starts where one span ends and reaches the next.
				s.unsure = s.unsure || h.New == lines.end && i+1 < len(spans) && h.New+h.NewLen > spans[i+1].start
				break
			}
			oldEnd, end := h.Old+h.OldLen, h.New+h.NewLen
			old.end = oldEnd + max(0, lines.end-end)
			if end <= lines.start {
				old.start = oldEnd + lines.start - end
				continue
			}
			if h.New <= lines.start {
				old.start = h.Old
			}
			s.touched, s.added, s.removed = true, s.added+min(end, lines.end)-max(h.New, lines.start), s.removed+h.OldLen
		}
		s.spans[i] = old
	}
	s.spans = united(s.spans)
	return s
}
