package selection

import (
	"path"

	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
)

// This file turns each changed file into seeds.

func (s *Selection) seedChanges() {
	// Code comes first, so that it explains the tests that it selects.
	for i := range s.diff.Files {
		s.seedCode(&s.diff.Files[i])
	}
	var data []dataChange
	for i := range s.diff.Files {
		change := &s.diff.Files[i]
		if change.Submodule {
			s.everything(change.Path, "it is a submodule or a nested repository, whose content is not indexed")
			continue
		}
		if item, ok := s.seedFile(change); ok {
			data = append(data, item)
		}
	}
	s.seedData(data)
}

func (s *Selection) seedCode(change *index.FileDiff) {
	for _, seed := range change.Seeds {
		if id, known := s.ix.Find(seed.Key); known {
			if old, seeded := s.depths[id]; !seeded || seed.Depth < old {
				s.depths[id] = seed.Depth
			}
		}
		s.named.seedKey(seed.Key, &origin{change.Path, seed.Label, SymbolGraph})
	}
	if change.Recoded && languages.IsSource(change.Path) {
		s.widen(change.Path, ScopeFile, "its encoding changed, so all of it counts as changed")
	} else if change.Broken && !change.Whole {
		s.widen(change.Path, ScopeFile, "it does not parse, so all of it counts as changed")
	}
}

// seedFile applies all that depends on what kind of file has changed. It
// returns what is left to do for it as data, if anything.
func (s *Selection) seedFile(change *index.FileDiff) (item dataChange, ok bool) {
	isCode := languages.IsSource(change.Path)
	edited := !isCode || len(change.Seeds)+len(change.Symbols) > 0 || change.Added || change.Deleted
	item = dataChange{source: change.Path, paths: append([]string{change.Path}, s.ix.Tree().Aliases(change.Path)...)}
	for _, name := range item.paths {
		item.claimed = s.seedReaders(change, name) || item.claimed
	}
	isFixture := lang.InFixtureFolder(change.Path)
	if edited {
		item.claimed = s.seedRoles(change) && !isFixture || item.claimed
	}
	language, _ := languages.For(change.Path)
	isFlat := isCode && (edited || language.Native) && language.Flat
	isUnknown := languages.LacksParser(change.Path) || isFlat && !s.isTestedAsSuch(language)
	if isUnknown && !item.claimed {
		s.Unparsed = append(s.Unparsed, change.Path)
	} else if isFlat && edited && !item.claimed && !isInert(change.Path) && s.ix.Resolver(language).Role(change.Path).Kind == lang.Native {
		s.seedForeign(change, language)
	}
	if !isCode || isUnknown {
		s.guesses = append(s.guesses, guess{FileDiff: change})
		return item, true
	}
	unloaded := false
	if edited {
		id, known := s.ix.FindFile(change.Path)
		isSuite := known && s.ix.Flags(id)&store.Suite != 0
		s.guesses = append(s.guesses, guess{change, true, isSuite && s.ix.Facts(change.Path).AmongTests()})
		unloaded = language.Native || !s.isLoadedByTest(change)
	}
	// Code that no test loads may be some test's input. If it is not there at
	// all, nothing says what used it.
	item.claimed = item.claimed || !isFixture && (!change.Whole || !change.Deleted)
	item.isCode = true
	return item, isFixture || unloaded
}

// seedReaders seeds the code that embeds a file or imports it as data, and
// reports whether there is any.
func (s *Selection) seedReaders(change *index.FileDiff, name string) bool {
	from := &origin{change.Path, path.Base(change.Path), DataFile}
	found := s.named.seedKey(link.ContentKey(name), from) && s.isTested(link.ContentKey(name))
	if _, imported := s.ix.Find(link.ImportedKey(name)); imported && (change.IsOpaque() || !s.importsAlike(name)) {
		s.named.seedKey(link.ImportedKey(name), from)
	}
	if name != change.Path {
		s.named.seedKey(link.LoadKey(name), from)
	}
	return found || s.isTested(link.ImportedKey(name))
}

// seedFolder seeds the loading of the code under dir that fits, and reports
// whether a test reaches any of it.
func (s *Selection) seedFolder(dir string, fits func(path string) bool, from *origin) (tested bool) {
	for file := range s.ix.Tree().Under(dir) {
		if fits(file) && s.named.seedKey(link.LoadKey(file), from) {
			tested = tested || s.isTested(link.LoadKey(file))
		}
	}
	return tested
}

// isTested reports whether any test can reach a node, whatever the gates.
func (s *Selection) isTested(key link.Key) bool {
	start, ok := s.ix.Find(key)
	if !ok || s.untested.Has(start) {
		return false
	}
	var seen index.Set
	seen.Add(start)
	queue := []index.ID{start}
	for i := 0; i < len(queue); i++ {
		kind := s.ix.Kind(queue[i])
		if kind == link.Test {
			return true
		}
		for _, from := range s.ix.In(queue[i]) {
			if (!kind.IsGate() || !s.ix.Kind(from).IsEnabler()) && !s.untested.Has(from) && seen.Add(from) {
				queue = append(queue, from)
			}
		}
	}
	for _, id := range queue {
		s.untested.Add(id)
	}
	return false
}

// folderName names a folder in a message.
func folderName(dir string) string {
	if dir == "." {
		return "the repository"
	}
	return dir + "/"
}
