package notes

import (
	"slices"

	"winnow/internal/lang"
	"winnow/internal/lang/languages"
)

// publicSymbols returns the names that a file's note must have, sorted, or nil and
// why they are not known. Without facts, it asks the index's extractor for them.
func publicSymbols(file string, source Content, facts *lang.File) (names []string, unknown string) {
	language, claim := languages.For(file)
	if claim != lang.Source || language.Public == nil {
		return nil, "winnow does not know the public names of this kind of file"
	}
	if facts == nil && source.Data != nil {
		facts = languages.Extract(file, source.Data, false)
	}
	if facts == nil || facts.Flags&(lang.Broken|lang.Opaque) != 0 {
		return nil, "the file does not parse"
	}
	names = append([]string{}, language.Public(facts)...)
	slices.Sort(names)
	return slices.Compact(names), ""
}
