package selection

import (
	"path"
	"slices"

	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
)

// This file is for code that the tests of another language may run, through bindings that no edge shows.

// isTestedAsSuch reports whether a language has tests of its own. Without any, its code can
// only be run by those of another language, or by a harness that winnow does not know.
func (s *Selection) isTestedAsSuch(language *lang.Language) bool {
	if s.tested == nil {
		s.tested = map[*lang.Language]bool{}
		for tests := range byFile(s.Tests) {
			own, _ := languages.For(tests[0].File)
			s.tested[own] = true
		}
	}
	return s.tested[language]
}

// seedForeign seeds all code in other languages, for code that is built into a native library.
func (s *Selection) seedForeign(change *index.FileDiff, language *lang.Language) {
	isForeign := func(file string) bool { return languages.IsSource(file) && language.Claim(file) == lang.NotMine }
	if slices.ContainsFunc(s.Tests, func(test Test) bool { return isForeign(test.File) }) {
		s.seedFolder(".", isForeign, &origin{change.Path, path.Base(change.Path), Widened})
		s.widen(change.Path, ScopeProject, "it may be built into a native library, so the tests in other languages may run it")
	}
}

// isNative reports whether a file is code that the tests of any language may depend on.
func isNative(file string) bool {
	language, _ := languages.For(file)
	return language != nil && language.Native
}

// isOwnCode reports whether a file is code whose users the graph knows.
func isOwnCode(file string) bool { return languages.IsSource(file) && !isNative(file) }

// seedNativeBuild seeds all code for a build file of a Native language, and reports whether
// that accounts for it. Where the language has no tests, such a file is data like any other.
func (s *Selection) seedNativeBuild(change *index.FileDiff, language *lang.Language, dir string) bool {
	if !s.isTestedAsSuch(language) || isInert(change.Path) {
		return false
	}
	s.seedForeign(change, language)
	return s.seedProject(change, language, dir, "it takes part in the build")
}
