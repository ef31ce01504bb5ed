package js

import (
	"strings"

	"winnow/internal/lang"
)

// public returns the exported names, types too. A default export goes by its own name, if it has one.
func public(f *lang.File) (names []string) {
	for _, binding := range f.Bindings {
		name := binding.Name
		if name == "default" || name == lang.Fallback {
			if binding.Ref.Kind != lang.Local {
				continue
			}
			name = f.Symbols[binding.Ref.Index].Name
		}
		if name != "" && name != "default" && name != lang.Star && !strings.ContainsAny(name, ".<") {
			names = append(names, name)
		}
	}
	return names
}
