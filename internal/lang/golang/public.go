package golang

import (
	"go/token"

	"winnow/internal/lang"
)

// public returns the exported top-level names, but for tests, which no code may use.
func public(f *lang.File) (names []string) {
	for _, symbol := range f.Symbols {
		if token.IsIdentifier(symbol.Name) && token.IsExported(symbol.Name) && symbol.Flags&lang.Test == 0 {
			names = append(names, symbol.Name)
		}
	}
	return names
}
