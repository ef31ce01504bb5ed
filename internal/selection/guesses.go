package selection

import (
	"path"

	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/parallel"
)

// This file seeds the code that may run anything.

// A guess is a changed file that such code could come to.
type guess struct {
	*index.FileDiff
	isCode, isTestFile bool
}

// eachLoader calls visit for the files that load a changed one, at any distance, until it returns false.
func (s *Selection) eachLoader(change *index.FileDiff, visit func(index.FileID) bool) {
	var seen, met, files index.Set
	var queue, users []index.ID
	add := func(key link.Key) {
		if id, ok := s.ix.Find(key); ok && seen.Add(id) {
			queue = append(queue, id)
		}
	}
	add(link.LoadKey(change.Path))
	for _, unit := range change.Units {
		add(link.UnitKey(unit))
	}
	for ; len(queue) > 0; queue = queue[1:] {
		users = s.ix.AppendIn(users[:0], queue[0])
		for _, from := range users {
			if !met.Add(from) {
				continue
			}
			kind, owner := s.ix.Kind(from), s.ix.Owner(from)
			isNewFile := kind != link.Name && owner != store.NoFile && files.Add(index.ID(owner))
			if isNewFile && !visit(owner) {
				return
			}
			if (kind == link.Unit || kind == link.Load && isNewFile) && seen.Add(from) {
				queue = append(queue, from)
			} else if isNewFile {
				add(link.LoadKey(s.ix.Path(owner)))
			}
		}
	}
}

func (s *Selection) isLoadedByTest(change *index.FileDiff) (found bool) {
	s.eachLoader(change, func(file index.FileID) bool {
		found = s.ix.Flags(file)&store.Suite != 0
		return !found
	})
	return found
}

// seedGuesses reads only the graph, so it may run beside the other walk.
func (s *Selection) seedGuesses() {
	loaders := make([]index.Set, len(s.guesses))
	parallel.For(len(loaders), func(_, i int) {
		if s.guesses[i].isCode {
			s.eachLoader(s.guesses[i].FileDiff, func(file index.FileID) bool { return loaders[i].Add(index.ID(file)) })
		}
	})
	for i, change := range s.guesses {
		s.seedGuess(change, loaders[i])
	}
}

func (s *Selection) seedGuess(change guess, loaders index.Set) {
	seed := func(key link.Key, what string) { s.guessed.seedKey(key, &origin{change.Path, what, Dynamic}) }
	if !change.isCode && (isInert(change.Path) || lang.InTestFolder(change.Path) || lang.InFixtureFolder(change.Path)) {
		return
	}
	if change.isCode {
		projects := map[string]bool{change.Project: true}
		for place := range s.ix.Places(loaders) {
			projects[place.Project] = true
			seed(link.AnyInUnitKey(place.Unit), "a second start of the test binary")
		}
		if change.isTestFile {
			return // only its runner starts it
		}
		for project := range projects {
			seed(link.AnyInProjectKey(project), "code that cannot be followed")
			if id, ok := s.ix.Find(link.AnyInProjectKey(project)); ok && s.guessed.seeds[id] != nil {
				s.evaluators[id] = s.guessed.seeds[id]
			}
		}
	}
	if s.anyCode == nil {
		s.anyCode = &origin{change.Path, path.Base(change.Path), Dynamic}
	}
	seed(link.AnyProcessKey(), "a program that is not known")
	seed(link.RemoteKey(), "a server over the network")
}
