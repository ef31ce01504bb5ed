package selection

import (
	"fmt"
	"maps"
	"slices"

	"winnow/internal/footprint"
	"winnow/internal/index"
)

// This file lets the graph decide about shared work, and about files that a
// recorder did not watch.

// maxDoubtWalks bounds the walks for one change. The last takes all that is left,
// which can only keep more tests.
const maxDoubtWalks = 16

// A question is a walk, and the candidates that are kept if it reaches them.
type question struct {
	walk *walk
	// asks holds positions among the candidates.
	asks index.Set
	why  string
}

// settle keeps the candidates that can reach something in doubt.
func (n *narrowing) settle(open []candidate) {
	doubts := n.doubts
	if n.doubts = nil; len(open) == 0 {
		return
	}
	for _, q := range n.questions(doubts, open) {
		asked := map[*Test]bool{}
		for i, c := range open {
			asked[c.test] = asked[c.test] || q.asks.Has(index.ID(i))
		}
		reached := map[*Test]bool{}
		for _, test := range n.Selection.follow(q.walk, func(test *Test) bool { return asked[test] }) {
			reached[test] = true
		}
		for i, c := range open {
			if reached[c.test] && q.asks.Has(index.ID(i)) && n.kept[c.at] == "" {
				n.kept[c.at] = q.why
			}
		}
	}
}

// questions joins the doubts that concern the same candidates.
func (n *narrowing) questions(doubts []*doubt, open []candidate) (all []*question) {
	concerned, joined := map[string]index.Set{}, map[string]*question{}
	for _, d := range doubts {
		d.works = slices.DeleteFunc(d.works, func(work footprint.WorkID) bool { return !n.shared.Has(index.ID(work)) })
		key := fmt.Sprint(d.file, d.works)
		asks, known := concerned[key]
		if !known {
			asks = n.concerned(d, open)
			concerned[key] = asks
		}
		if asks == nil {
			continue
		}
		key = fmt.Sprint(asks)
		q := joined[key]
		switch {
		case q != nil:
		case len(all) < maxDoubtWalks:
			q = &question{walk: newWalk(n.ix.Graph, n.diff.NewUses), asks: slices.Clone(asks), why: d.why}
			// Code that cannot be followed may be the way to it.
			maps.Copy(q.walk.seeds, n.evaluators)
			all = append(all, q)
		default:
			q = all[len(all)-1]
			for i := range open {
				if asks.Has(index.ID(i)) {
					q.asks.Add(index.ID(i))
				}
			}
		}
		joined[key] = q
		maps.Copy(q.walk.seeds, d.seeds)
	}
	return all
}

// concerned returns the positions of the candidates for which a doubt stands, or nil.
func (n *narrowing) concerned(d *doubt, open []candidate) (asks index.Set) {
	var touched, watching index.Set
	for _, work := range d.works {
		touched.Add(index.ID(work))
	}
	for work := range n.set.Having(footprint.Watched(d.file)) {
		watching.Add(index.ID(work))
	}
	isTouched := func(work footprint.WorkID) bool { return touched.Has(index.ID(work)) }
	inGroup := make([]bool, len(n.set.Groups))
	for at, group := range n.set.Groups {
		inGroup[at] = d.file != "" && !watching.Has(index.ID(group.Watch)) || touched != nil && slices.ContainsFunc(group.Shared, isTouched)
	}
	for i, c := range open {
		print := &n.set.Tests[c.at]
		if slices.ContainsFunc(print.Groups, func(at int32) bool { return inGroup[at] }) || touched != nil && slices.ContainsFunc(print.Shared, isTouched) {
			asks.Add(index.ID(i))
		}
	}
	return asks
}
