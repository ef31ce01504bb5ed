package selection

import (
	"slices"

	"winnow/internal/bulk"
	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
)

// An origin says why a node is a seed.
type origin struct {
	// source is the changed file, and label names the seed in explanations.
	source, label string
	strategy      Strategy
}

// A walk goes backwards from seeds to all that can reach them.
//
// It first follows the paths that need no gate, whose tests are sure. Then it
// follows each gate by its narrower side alone, which gives candidates for
// confirm. Among paths of one length it takes the one with the least keys, so
// that explanations do not depend on how nodes are numbered.
type walk struct {
	*index.Graph
	seeds   map[index.ID]*origin
	newUses map[[2]link.Key]bool
	// loose holds the origins that give way to any other.
	loose map[*origin]bool
	// twice holds the changed code that is a seed for something else too.
	twice index.Set
	// barred holds the nodes that no path goes through.
	barred index.Set

	// next leads towards a seed, for the nodes in seen, and from a seed to itself. Looking at the small
	// set first spares most pages of the large array.
	seen index.Set
	next []index.ID
	// sure holds the nodes that need no gate.
	sure index.Set
	// order lists the reached nodes.
	order []index.ID
	// judged holds the Member nodes that isUsed has looked at.
	judged, used index.Set
	// described holds what stepAt has said.
	described map[index.ID]*Step
}

func newWalk(g *index.Graph, newUses map[[2]link.Key]bool) *walk {
	return &walk{Graph: g, seeds: map[index.ID]*origin{}, newUses: newUses, described: map[index.ID]*Step{}}
}

// seed adds a seed, unless the node is one already.
func (w *walk) seed(id index.ID, from *origin) {
	if old := w.seeds[id]; old == nil || w.loose[old] && !w.loose[from] {
		w.seeds[id] = from
	} else if old.strategy == SymbolGraph && from.strategy != SymbolGraph {
		w.twice.Add(id)
	}
}

// seedKey seeds a node if it belongs to a file or something depends on it.
func (w *walk) seedKey(key link.Key, from *origin) bool {
	id, ok := w.Find(key)
	if ok = ok && (w.CountIn(id) > 0 || w.Owner(id) != store.NoFile); ok {
		w.seed(id, from)
	}
	return ok
}

func (w *walk) reached(id index.ID) bool { return w.seen.Has(id) }

// isSeed is for a reached node.
func (w *walk) isSeed(id index.ID) bool { return w.next[id] == id }

// originOf returns the origin of the seed that a reached node leads to.
func (w *walk) originOf(id index.ID) *origin {
	for !w.isSeed(id) {
		id = w.next[id]
	}
	return w.seeds[id]
}

func (w *walk) run() {
	w.seen, w.next = make(index.Set, w.Len()/64+1), bulk.Make[index.ID](2*w.Len())
	w.next, w.order = w.next[:w.Len()], w.next[w.Len():w.Len()]
	for id := range w.seeds {
		w.seen.Add(id)
		w.next[id], w.order = id, append(w.order, id)
	}
	// A test that calls the change is explained by that, however short the way
	// through what its file loads.
	var gates, setups []index.ID
	w.spread(w.order, &gates, &setups)
	w.spread(setups, nil, nil)
	for _, id := range w.order {
		w.sure.Add(id)
	}
	w.spread(gates, nil, nil)
}

// spread goes backwards level by level. It stops at closed gates
// and at set-ups if it is given a list to put them in.
func (w *walk) spread(frontier []index.ID, gates, setups *[]index.ID) {
	// earlier holds the nodes of the levels before this one.
	earlier := slices.Clone(w.seen)
	var users []index.ID
	for len(frontier) > 0 {
		start := len(w.order)
		for _, id := range frontier {
			if w.barred.Has(id) {
				continue
			}
			key := w.Key(id)
			isGate, byName := key.Kind().IsGate(), false
			if isGate && !w.isOpen(id) {
				if gates != nil {
					*gates = append(*gates, id)
					continue
				}
				byName = key.Kind() >= link.Request
			} else if setups != nil && key.Kind() == link.Setup {
				*setups = append(*setups, id)
				continue
			}
			users = w.AppendInExcept(users[:0], id, earlier)
			for _, from := range users {
				switch {
				case isGate && w.Kind(from).IsEnabler() != byName:
				case w.seen.Add(from):
					w.next[from], w.order = id, append(w.order, from)
				case key < w.Key(w.next[from]):
					w.next[from] = id
				}
			}
		}
		frontier = w.order[start:]
		for _, id := range frontier {
			earlier[id/64] = w.seen[id/64]
		}
	}
}

// isOpen reports whether a gate leads to something that no code names, which
// is then there for outside code to call.
func (w *walk) isOpen(gate index.ID) bool {
	if kind := w.Kind(gate); kind != link.Gate && kind != link.Request {
		return false
	}
	return !w.AnyIn(gate, func(from index.ID) bool { return w.Kind(from) == link.Member && w.isUsed(from) })
}

// isUsed reports whether code names a member, and did before the change too:
// adding a use must not take tests away.
func (w *walk) isUsed(member index.ID) bool {
	if w.judged.Add(member) && w.hasOldUser(member, 0) {
		w.used.Add(member)
	}
	return w.used.Has(member)
}

// maxReexports bounds the chain of names that hasOldUser follows.
const maxReexports = 4

func (w *walk) hasOldUser(id index.ID, depth int) bool {
	return w.AnyIn(id, func(user index.ID) bool {
		key := w.Key(user)
		if key.Kind() == link.Name {
			return depth < maxReexports && w.hasOldUser(user, depth+1)
		}
		return key.Kind() <= link.Load && !w.newUses[[2]link.Key{key, w.Key(id)}]
	})
}
