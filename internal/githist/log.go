package githist

import (
	"encoding/binary"
	"time"

	"winnow/internal/git"
)

// A log is what was read of the commits. It only grows, and what it says of a
// commit holds on any branch. Its fields are exported for the encoder.
type log struct {
	// Basis changes if the same commits would be read differently.
	Basis uint64
	// Commits has parents before their children.
	Commits []commit
	Paths   []string
	// Authors is as the commits have them, before the mailmap.
	Authors []git.Person
}

// Places in the lists of a log.
type (
	commitID int32
	pathID   int32
	authorID int32
)

type commit struct {
	ID      string
	Parents []commitID
	Author  authorID
	// Time is in Unix seconds, and Zone in seconds east of UTC.
	Time    int64
	Zone    int
	Subject string
	// Changes has the files that differ from the first parent.
	Changes []change
}

func (c *commit) when() time.Time { return time.Unix(c.Time, 0).In(time.FixedZone("", c.Zone)) }

func (c *commit) isMerge() bool { return len(c.Parents) > 1 }

type change struct {
	Path pathID
	// Gone is set if the path is no more, and Moved if that is for a rename.
	Gone, Moved bool
	// From has the file in each parent, up to the first that has it unchanged and
	// at the same path. No rule looks beyond that one.
	From []source
}

// A source is a file as a parent has it.
type source struct {
	Path  pathID
	Flags sourceFlags
	// Hunks leads from it to the commit's file, for blame. RangeHunks does so for
	// git log -L, and is empty if that makes no difference.
	Hunks, RangeHunks packed
	// Uncounted is the id of the commit's file, if it is a root's and has not been read.
	Uncounted string
}

type sourceFlags uint8

const (
	// absent is set if the parent has no such file, and same if the content is the same.
	absent sourceFlags = 1 << iota
	same
	// opaque is set if the hunks are unknown.
	opaque
	// contested is set if git, asked about this file alone, may find that it was
	// renamed from another one.
	contested
	// slippery is set if git log -L may see other hunks than those known.
	slippery
	// uncounted is set if the hunk is endless, since the lines were not counted.
	uncounted
)

func (s *source) is(flags sourceFlags) bool { return s.Flags&flags != 0 }

// packed is hunks as varints: the lines since the last hunk, and the two lengths.
type packed []byte

func pack(hunks []git.Hunk) (p packed) {
	end := 0
	for _, h := range hunks {
		for _, n := range [...]int{h.Old - end, h.OldLen, h.NewLen} {
			p = binary.AppendUvarint(p, uint64(n))
		}
		end = h.Old + h.OldLen
	}
	return p
}

// all is an iter.Seq.
func (p packed) all(yield func(git.Hunk) bool) {
	next := func() int {
		n, size := binary.Uvarint(p)
		p = p[size:]
		return int(n)
	}
	for h := (git.Hunk{}); len(p) > 0; {
		gap := next()
		h = git.Hunk{Old: h.Old + h.OldLen + gap, New: h.New + h.NewLen + gap, OldLen: next(), NewLen: next()}
		if !yield(h) {
			return
		}
	}
}

// lines counts those that a change added and removed.
func (c *change) lines() (added, removed int) {
	if len(c.From) > 0 {
		for h := range c.From[0].Hunks.all {
			added, removed = added+h.NewLen, removed+h.OldLen
		}
	}
	return added, removed
}

// find looks from the end, where HEAD tends to be.
func (l *log) find(id string) (commitID, bool) {
	for i := len(l.Commits) - 1; i >= 0; i-- {
		if l.Commits[i].ID == id {
			return commitID(i), true
		}
	}
	return 0, false
}

// frontier returns commits from which all can be reached. The latest ones are
// among them too, since git may have pruned a tip that a rebase left behind.
func (l *log) frontier() (ids []string) {
	const latest = 200
	hasChild := make([]bool, len(l.Commits))
	for i := len(l.Commits) - 1; i >= 0; i-- {
		if !hasChild[i] || i >= len(l.Commits)-latest {
			ids = append(ids, l.Commits[i].ID)
		}
		for _, parent := range l.Commits[i].Parents {
			hasChild[parent] = true
		}
	}
	return ids
}
