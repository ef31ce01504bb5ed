package githist

import (
	"cmp"
	"slices"
)

// A stint is the life of a file under one name. It ends when the file was renamed
// and another takes the name, and not with the rename, since a branch that began
// earlier may still change the file there.
type stint struct {
	versions []version
	// earlier has the stints that were renamed to this one.
	earlier []*stint
	left    bool
}

// stints returns the latest one of each path.
func (g *graph) stints() []*stint {
	latest := make([]*stint, len(g.Paths))
	for id, c := range g.commits {
		for i := range c.Changes {
			change := &c.Changes[i]
			// A merge repeats what its other parents did, unless it differs from them all.
			if change.Moved || c.isMerge() && (change.Gone || change.From[len(change.From)-1].Path == change.Path && !change.From[len(change.From)-1].is(absent)) {
				continue
			}
			from, s := &change.From[0], latest[change.Path]
			renamed := from.Path != change.Path
			if s == nil || s.left && (renamed || from.is(absent)) {
				s = new(stint)
				latest[change.Path] = s
			}
			if earlier := latest[from.Path]; renamed && earlier != nil {
				s.earlier, earlier.left = append(s.earlier, earlier), true
			}
			if !c.isMerge() {
				s.versions = append(s.versions, version{id, change})
			}
		}
	}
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
