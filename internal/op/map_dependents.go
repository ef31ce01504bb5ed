package op

import (
	"context"
	"slices"
	"strings"

	"winnow/internal/depmap"
	"winnow/internal/index"
)

// DependentsArgs is the arguments of get_dependents.
type DependentsArgs struct {
	WikiArgs
	File   string `json:"file" is:"required positional" help:"path of the FILE" cli:"the FILE whose importers to list"`
	Depth  int    `json:"depth" default:"1" range:"0.." help:"N steps; 0 is all" cli:"also list what imports those, up to N imports away; 0 is all"`
	Symbol string `json:"symbol" help:"a NAME or Class.method" cli:"list what uses this NAME of the file, such as total or Cart.total"`
	Limit  int    `json:"limit" range:"0.." cli:"list at most N files; 0 is all"`
}

// Dependents is what depends on a file, or on a symbol of it.
type Dependents struct {
	Outcome
	File   string `json:"file"`
	Symbol string `json:"symbol,omitempty"`
	// Dependents has the nearest first. Beyond depth 1, ByDepth counts those at each distance.
	Dependents []string    `json:"dependents"`
	ByDepth    []int       `json:"by_depth,omitempty"`
	Uses       []SymbolUse `json:"uses,omitzero"`
	// Total and UsesTotal are the full lengths of the lists that were cut.
	Truncated bool `json:"truncated,omitempty"`
	Total     int  `json:"total,omitempty"`
	UsesTotal int  `json:"uses_total,omitempty"`
}

// A SymbolUse is a symbol that uses another, or with no Symbol an import of its name.
type SymbolUse struct {
	File   string `json:"file"`
	Symbol string `json:"symbol,omitempty"`
	Line   int    `json:"line"`
	// Depth is absent for a direct use.
	Depth int `json:"depth,omitempty"`
	// ByName is set if it may be a use of another type's method of the same name.
	ByName bool `json:"by_name,omitempty"`
}

func getDependents(ctx context.Context, p *project, args DependentsArgs) (*Dependents, error) {
	ix, path, err := p.openAt(ctx, args.File)
	if err != nil {
		return nil, err
	}
	m, result := p.importMap(ix), &Dependents{File: p.shown(path)}
	if result.Symbol = args.Symbol; args.Symbol != "" && !m.Offers(path, args.Symbol) {
		if result.Symbol, err = findSymbol(m.Symbols(path), args.Symbol, result.File); err != nil {
			return nil, err
		}
	}
	var rings [][]string
	if args.Symbol == "" {
		rings = depmap.Rings([]string{path}, args.Depth, m.Dependents)
	} else {
		result.Uses, rings = p.symbolUses(m.Uses(path, result.Symbol, args.Depth), path)
		result.UsesTotal = bound(p, &result.Uses, args.Limit, servedEdges)
	}
	for _, ring := range rings {
		if result.Dependents = append(result.Dependents, p.relative(ring)...); args.Depth != 1 {
			result.ByDepth = append(result.ByDepth, len(ring))
		}
	}
	result.Total = bound(p, &result.Dependents, args.Limit, servedPaths)
	bound(p, &result.ByDepth, args.Limit, servedPaths)
	result.Truncated = result.Total+result.UsesTotal > 0
	return result, nil
}

// findSymbol returns the declared name that is meant. A method's own name will do if only one has it.
func findSymbol(declared []string, given, file string) (string, error) {
	if slices.Contains(declared, given) {
		return given, nil
	}
	having := func(test func(name string) bool) []string {
		return slices.DeleteFunc(slices.Clone(declared), func(name string) bool { return !test(name) })
	}
	some := func(names []string) string {
		if cut(&names, 10) > 0 {
			names = append(slices.Clip(names), "…")
		}
		return strings.Join(names, ", ")
	}
	methods := having(func(name string) bool { return strings.HasSuffix(name, "."+given) })
	alike := having(func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(given)) })
	switch {
	case len(methods) == 1:
		return methods[0], nil
	case len(methods) > 1:
		return "", failure(ErrorArguments, "%s has several methods called %s; give one of %s", file, given, some(methods))
	case len(declared) == 0:
		return "", failure(ErrorArguments, "%s declares no symbols; leave symbol out, or name the file that defines %.100q", file, given)
	case len(alike) == 0:
		alike = declared
	}
	return "", failure(ErrorArguments, "%s does not declare %.100q; name the file that does, or give one of %s", file, given, some(alike))
}

// symbolUses returns the rows of some uses, and their files but the symbol's own, by distance.
func (p *project) symbolUses(uses []depmap.Use, path string) (rows []SymbolUse, rings [][]string) {
	seen := map[string]bool{path: true}
	for _, use := range uses {
		row := SymbolUse{File: p.shown(use.File), Symbol: use.Symbol, Line: use.Line, ByName: use.ByName}
		if use.Depth > 1 {
			row.Depth = use.Depth
		}
		if rows = append(rows, row); !seen[use.File] {
			rings = append(rings, make([][]string, use.Depth-len(rings))...)
			seen[use.File], rings[use.Depth-1] = true, append(rings[use.Depth-1], use.File)
		}
	}
	return rows, rings
}

// dependentsOf returns the files that depend directly on one, as the project names them, sorted and not cut.
func (p *project) dependentsOf(ix *index.Index, path string) []string {
	return p.relative(p.importMap(ix).Dependents(path))
}
