package githist

import (
	"cmp"
	"slices"
)

// A stint is the life of a file under one name, from the commit that gave it the
// name. A version belongs to the stint of the one that it changes, so a branch that
// began before a rename adds to the renamed file, even if another has taken the name.
type stint struct {
	// start is in Unix seconds.
	start    int64
	versions []version
	// earlier has the stints that were renamed to this one, and those that it took in.
	earlier []*stint
	renamed bool
}

// stints returns the latest one of each path.
func (g *graph) stints() []*stint {
	of, byPath := map[*change]*stint{}, make([][]*stint, len(g.Paths))
	for id, c := range g.commits {
		for i := range c.Changes {
			v := version{id, &c.Changes[i]}
			s := of[g.continued(v).change]
			if s == nil {
				s = &stint{start: c.Time}
				byPath[v.Path] = append(byPath[v.Path], s)
				for parent := range v.From {
					if older, ok := g.before(v, parent); ok {
						s.earlier, of[older.change].renamed = append(s.earlier, of[older.change]), true
					}
				}
			}
			if of[v.change] = s; !v.Moved && !c.isMerge() {
				s.versions = append(s.versions, v)
			}
		}
	}
	latest := make([]*stint, len(g.Paths))
	for path, stints := range byPath {
		if len(stints) > 0 {
			last, _ := g.at(g.head, pathID(path))
			latest[path] = gather(stints, of[last.change])
		}
	}
	return latest
}

// continued returns the version at the same path that one changes or removes, if any.
func (g *graph) continued(v version) (older version) {
	if v.Moved {
		older, _ = g.at(g.Commits[v.commit].Parents[0], v.Path)
	}
	for parent, from := range v.From {
		if from.Path == v.Path && (older.change == nil || from.is(same)) {
			if found, ok := g.before(v, parent); ok {
				older = found
			}
		}
	}
	return older
}

// gather returns the latest of a path's stints, which is the head's unless that is nil.
// One that leads to no file, since it was deleted or another branch added the file
// too, is taken in by the next that does, or else by the last.
func gather(stints []*stint, latest *stint) *stint {
	slices.SortStableFunc(stints, func(a, b *stint) int { return cmp.Compare(a.start, b.start) })
	latest = cmp.Or(latest, stints[len(stints)-1])
	var heir *stint
	var loose []*stint
	for _, s := range stints {
		if s == latest || s.renamed {
			heir, s.earlier, loose = s, append(s.earlier, loose...), nil
		} else {
			loose = append(loose, s)
		}
	}
	heir.earlier = append(heir.earlier, loose...)
	return latest
}

// all returns the versions of a file under each of its names, one for each commit,
// in the order of the commits. The stint may be nil.
func (s *stint) all() (versions []version) {
	if s == nil {
		return nil
	} else if len(s.earlier) == 0 {
		return s.versions
	}
	found := []*stint{s}
	for i := 0; i < len(found); i++ {
		versions = append(versions, found[i].versions...)
		for _, earlier := range found[i].earlier {
			if !slices.Contains(found, earlier) {
				found = append(found, earlier)
			}
		}
	}
	slices.SortStableFunc(versions, func(a, b version) int { return cmp.Compare(a.commit, b.commit) })
	return slices.CompactFunc(versions, func(a, b version) bool { return a.commit == b.commit })
}
