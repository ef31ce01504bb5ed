package footprint

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"winnow/internal/git"
)

// A Builder makes a Set. Works, groups and suites that are equal are kept once.
type Builder struct {
	set    Set
	having map[Mark][]WorkID
	works  map[xxh3.Uint128]WorkID
	groups map[string]int32
}

// NewBuilder starts a set of footprints that hold for a tree.
func NewBuilder(tree *git.State, at time.Time) *Builder {
	return &Builder{
		set:    Set{Tree: tree, At: at, Naming: Naming},
		having: map[Mark][]WorkID{}, works: map[xxh3.Uint128]WorkID{}, groups: map[string]int32{},
	}
}

// Work adds a work. It may reorder the marks.
func (b *Builder) Work(deed Deed, marks []Mark) WorkID {
	marks = distinct(marks)
	content := fmt.Append(nil, deed)
	for _, mark := range marks {
		content = append(append(content, 1), mark...)
	}
	key := xxh3.Hash128(content)
	id, ok := b.works[key]
	if !ok {
		id = WorkID(len(b.set.Works))
		b.works[key], b.set.Works = id, append(b.set.Works, deed)
		for _, mark := range marks {
			b.having[mark] = append(b.having[mark], id)
		}
	}
	return id
}

// Group adds a group, and returns its position.
func (b *Builder) Group(group Group) int32 {
	group.Shared, group.Loads = distinct(group.Shared), distinct(group.Loads)
	key := fmt.Sprint(group)
	at, ok := b.groups[key]
	if !ok {
		at = int32(len(b.set.Groups))
		b.groups[key], b.set.Groups = at, append(b.set.Groups, group)
	}
	return at
}

// Test adds a footprint, which was recorded under the conditions of a suite.
func (b *Builder) Test(test Test, suite Suite) {
	if test.Suite = int32(slices.Index(b.set.Suites, suite)); test.Suite < 0 {
		test.Suite, b.set.Suites = int32(len(b.set.Suites)), append(b.set.Suites, suite)
	}
	test.Groups, test.Works, test.Shared = distinct(test.Groups), distinct(test.Works), distinct(test.Shared)
	b.set.Tests = append(b.set.Tests, test)
}

// Copier returns a function that adds a footprint of another set, with all that it refers to.
func (b *Builder) Copier(from *Set) func(Test) {
	marks := make([][]Mark, len(from.Works))
	for at, mark := range from.Marks {
		for work := range from.postings(at) {
			marks[work] = append(marks[work], mark)
		}
	}
	works := translator(func(old WorkID) WorkID { return b.Work(from.Works[old], marks[old]) })
	groups := translator(func(old int32) int32 {
		group := from.Groups[old]
		return b.Group(Group{Watch: works([]WorkID{group.Watch})[0], Shared: works(group.Shared), Loads: works(group.Loads)})
	})
	return func(test Test) {
		test.Groups, test.Works, test.Shared = groups(test.Groups), works(test.Works), works(test.Shared)
		b.Test(test, from.Suites[test.Suite])
	}
}

// Finish returns the set.
func (b *Builder) Finish() *Set {
	set := &b.set
	slices.SortFunc(set.Tests, func(a, b Test) int { return a.Compare(&b) })
	set.Marks = slices.Sorted(maps.Keys(b.having))
	set.Postings = make([][]byte, len(set.Marks))
	for at, mark := range set.Marks {
		last := WorkID(0)
		for _, work := range b.having[mark] {
			set.Postings[at], last = binary.AppendUvarint(set.Postings[at], uint64(work-last)), work
		}
	}
	return set
}

// translator returns a function that maps lists of ids, and asks translate about each id once.
func translator(translate func(int32) int32) func([]int32) []int32 {
	known := map[int32]int32{}
	return func(ids []int32) (translated []int32) {
		for _, id := range ids {
			if _, ok := known[id]; !ok {
				known[id] = translate(id)
			}
			translated = append(translated, known[id])
		}
		return translated
	}
}

func distinct[T int32 | Mark](list []T) []T {
	slices.Sort(list)
	return slices.Compact(list)
}
