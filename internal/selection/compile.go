package selection

import (
	"maps"
	"slices"
	"strings"

	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	goresolve "winnow/internal/lang/golang/resolve"
)

// This file adds the tests that are needed only to notice a compile error.
// Such an error fails a whole package, so one test of it is enough.

func (s *Selection) checkCompilation() {
	s.checkTypes()
	direct, reshapedBy := map[string]string{}, ""
	for _, change := range slices.Backward(s.diff.Files) {
		for _, unit := range change.Units {
			direct[unit] = change.Path
		}
		if change.Reshaped {
			reshapedBy = change.Path
		}
	}
	if len(direct) == 0 {
		return
	}
	s.checkBuilds()
	c := compilation{Selection: s, first: map[index.FileID]*Test{}}
	c.everyBuild = slices.ContainsFunc(s.diff.Files, func(change index.FileDiff) bool {
		file, ok := s.ix.FindFile(change.Path)
		return len(change.Units) > 0 && (!ok || !s.isConstrained(file))
	})
	for tests := range byFile(s.Tests) {
		c.first[tests[0].file] = &tests[0]
		if anySelected(tests) && c.counts(&tests[0]) {
			c.start(&tests[0])
		}
	}
	for _, unit := range slices.Sorted(maps.Keys(direct)) {
		c.require(unit, direct[unit])
	}
	if reshapedBy == "" {
		return
	}
	users := map[string]bool{}
	for place := range s.ix.Places(s.ix.Owners(s.named.seen)) {
		users[place.Unit] = true
	}
	for _, unit := range slices.Sorted(maps.Keys(users)) {
		c.require(unit, reshapedBy)
	}
}

// checkBuilds is for a compiled language without units, whose runner builds all of a project before any test.
func (s *Selection) checkBuilds() {
	var dirs []string
	firsts, builds := map[string]*Test{}, map[string]bool{}
	for tests := range byFile(s.Tests) {
		if dir := s.ix.File(tests[0].file).Dir; isNative(tests[0].File) {
			if firsts[dir] == nil {
				// The empty name, which comes first, stands for the whole file.
				firsts[dir], dirs = &tests[len(tests)-1], append(dirs, dir)
			}
			builds[dir] = builds[dir] || anySelected(tests)
		}
	}
	for _, change := range s.diff.Files {
		if len(change.Units) == 0 || !isNative(change.Path) {
			continue
		}
		isHeld := slices.ContainsFunc(dirs, func(dir string) bool { return lang.Within(change.Path, dir) })
		for _, dir := range dirs {
			if !builds[dir] && (!isHeld || lang.Within(change.Path, dir)) {
				firsts[dir].pick(change.Path, CompileCheck, "checks that "+folderName(dir)+" still builds")
				builds[dir] = true
			}
		}
	}
}

// A compilation tracks what the selected tests compile.
type compilation struct {
	*Selection
	first    map[index.FileID]*Test
	compiled index.Set
	// pending holds what is compiled, and has not been followed.
	pending, ends []index.ID
	// everyBuild is set if the change touches a file without build constraints.
	everyBuild bool
}

func (s *Selection) isConstrained(file index.FileID) bool {
	return s.ix.Flags(file)&store.Constrained != 0
}

// counts reports whether a test is part of the builds that the change is.
func (c *compilation) counts(test *Test) bool { return !c.everyBuild || !c.isConstrained(test.file) }

func isBuildStep(kind link.Kind) bool {
	return kind == link.Load || kind == link.Unit || kind == link.Setup
}

// start notes that a test's file runs.
func (c *compilation) start(test *Test) {
	setup, _ := c.ix.Find(link.SetupKey(test.File))
	c.pending = append(c.pending, setup)
}

// compiles reports whether a started test compiles a unit. It follows them only as far as it must.
func (c *compilation) compiles(unit index.ID) bool {
	for ; len(c.pending) > 0 && !c.compiled.Has(unit); c.pending = c.pending[1:] {
		c.ends = c.ix.AppendOut(c.ends[:0], c.pending[0])
		for _, to := range c.ends {
			if !c.compiled.Has(to) && isBuildStep(c.ix.Kind(to)) && c.compiled.Add(to) {
				c.pending = append(c.pending, to)
			}
		}
	}
	return c.compiled.Has(unit)
}

// require makes sure that a selected test compiles a unit. If none does, it
// takes the first test of the nearest package that has any.
func (c *compilation) require(unit, source string) {
	start, ok := c.ix.Find(link.UnitKey(unit))
	if !ok || unit == "" || c.compiles(start) {
		return
	}
	best := c.nearest(start, c.counts)
	if best == nil {
		best = c.nearest(start, func(*Test) bool { return true })
	}
	if best != nil {
		best.pick(source, CompileCheck, "checks that "+unitName(unit)+" still compiles")
		c.start(best)
	}
}

func (c *compilation) nearest(unit index.ID, fits func(*Test) bool) (best *Test) {
	var seen index.Set
	for frontier := []index.ID{unit}; len(frontier) > 0 && best == nil; {
		var next []index.ID
		for _, id := range frontier {
			c.ends = c.ix.AppendIn(c.ends[:0], id)
			for _, from := range c.ends {
				if !isBuildStep(c.ix.Kind(from)) || !seen.Add(from) {
					continue
				}
				next = append(next, from)
				if test := c.first[c.ix.Owner(from)]; c.ix.Kind(from) == link.Setup && test != nil && (best == nil || test.position < best.position) && fits(test) {
					best = test
				}
			}
		}
		frontier = next
	}
	return best
}

func unitName(unit string) string {
	// A Flat language names its units in words, as in "the crate shop".
	if strings.HasPrefix(unit, "the ") {
		return unit
	}
	if unit = goresolve.FolderOf(unit); unit == "." {
		return "the root package"
	}
	return "package " + unit
}

// checkTypes runs a test of each file whose runner checks the types of a
// changed file.
func (s *Selection) checkTypes() {
	source := map[index.FileID]string{}
	var seen index.Set
	for _, change := range s.diff.Files {
		start, ok := s.ix.Find(link.TypesKey(change.Path))
		if !ok || !change.TypesDiffer || !seen.Add(start) {
			continue
		}
		for queue := []index.ID{start}; len(queue) > 0; queue = queue[1:] {
			for _, from := range s.ix.In(queue[0]) {
				switch {
				case !seen.Add(from):
				case s.ix.Kind(from) == link.Setup:
					source[s.ix.Owner(from)] = change.Path
				default:
					queue = append(queue, from)
				}
			}
		}
	}
	for tests := range byFile(s.Tests) {
		if from, ok := source[tests[0].file]; ok && !anySelected(tests) {
			tests[0].pick(from, CompileCheck, "its runner checks the types of "+from)
		}
	}
}
