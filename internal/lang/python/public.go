package python

import (
	"slices"
	"strings"

	"winnow/internal/lang"
)

// public returns the names in __all__ or, if that is absent or wholly computed, the
// top-level functions and classes whose names do not start with "_".
func public(f *lang.File) (names []string) {
	for _, binding := range f.Bindings {
		if name, ok := strings.CutPrefix(binding.Name, lang.ExportsName); ok && name != "" {
			names = append(names, name)
		}
	}
	isEmptyList := func(s lang.Symbol) bool {
		return s.Name == lang.ExportsName && !slices.ContainsFunc(s.Refs, func(ref lang.Ref) bool { return ref.Name == "__all__" })
	}
	if len(names) > 0 || slices.ContainsFunc(f.Symbols, isEmptyList) {
		return names
	}
	for _, symbol := range f.Symbols {
		if (symbol.Kind == lang.Function || symbol.Kind == lang.Type) && symbol.Name[0] != '_' && !strings.ContainsAny(symbol.Name, ".<") {
			names = append(names, symbol.Name)
		}
	}
	return names
}
