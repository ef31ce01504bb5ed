package index

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"winnow/internal/index/link"
	"winnow/internal/lang"
)

// This file finds the names that Go tests use in vain.

var isGoBuiltin = lang.Words(`_ true false nil iota comparable append cap clear close complex copy delete imag len make max min new panic print println real recover
	any bool byte complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr`)

// undeclared checks a name that a Go file looks up in its own package, or in another of the project.
func (ix *Index) undeclared(f *link.File, symbol *lang.Symbol, ref lang.Ref, free func() map[string][]int) (Vanished, bool) {
	isDeclared := func(space string) bool {
		id, ok := ix.Find(link.SpaceKey(space, ref.Name))
		return !ok || len(ix.Out(id)) > 0
	}
	space, dir := f.Place.Space, path.Dir(f.Path)
	switch {
	case ref.Kind == lang.Imported && f.Imports[ref.Index].Kind == lang.Module && len(f.Place.Imports[ref.Index].Targets) == 1:
		space = f.Place.Imports[ref.Index].Targets[0].Space
		dir = ix.folderOf(space)
	case ref.Kind == lang.Imported:
		return ix.inLostPackage(f, ref)
	case ref.Kind != lang.Scoped || isGoBuiltin(ref.Name):
		return Vanished{}, false
	}
	// The facts of a dot import have each name twice, and it may be declared on either side.
	isTwin := func(other lang.Ref) bool {
		return other.Name == ref.Name && other.Kind != ref.Kind && (other.Kind == lang.Scoped || other.Kind == lang.Imported)
	}
	if ref.Name == "" || ref.Name == symbol.Name || dir == "" || isDeclared(space) || slices.ContainsFunc(symbol.Refs, isTwin) {
		return Vanished{}, false
	}
	isInSymbol := func(line int) bool { return symbol.Line <= line && line <= symbol.EndLine }
	return Vanished{File: dir, Name: ref.Name}, ref.Kind == lang.Imported || slices.ContainsFunc(free()[ref.Name], isInSymbol)
}

// inLostPackage checks a name of a package that would be in the test's own module.
func (ix *Index) inLostPackage(f *link.File, ref lang.Ref) (Vanished, bool) {
	imp, resolved := f.Imports[ref.Index], f.Place.Imports[ref.Index]
	if imp.Kind != lang.Module || !resolved.Unknown || len(resolved.Targets) > 0 || resolved.Package != "" || ref.Name == "" {
		return Vanished{}, false
	}
	manifest, _ := ix.read(path.Join(f.Place.Project, "go.mod"))
	rest, inside := strings.CutPrefix(imp.Spec, modfile.ModulePath(manifest)+"/")
	dir := path.Join(f.Place.Project, rest)
	// A folder that is there holds generated code, or what that is made from.
	_, err := os.Stat(ix.abs(dir))
	return Vanished{File: dir, Name: ref.Name, Imported: true}, inside && err != nil
}

func (ix *Index) folderOf(space string) string {
	if unit, ok := ix.Find(link.UnitKey(space)); ok && len(ix.Out(unit)) > 0 {
		return path.Dir(ix.Path(ix.Owner(ix.Out(unit)[0])))
	}
	return ""
}

// freeNames returns the lines on which a Go file uses each name that it does not
// declare. Unlike the facts, it leaves out the names of fields in literals.
func (ix *Index) freeNames(file string) map[string][]int {
	lines, positions := map[string][]int{}, token.NewFileSet()
	parsed, err := parser.ParseFile(positions, "", ix.source(file), 0)
	if err != nil {
		return nil
	}
	for _, name := range parsed.Unresolved {
		lines[name.Name] = append(lines[name.Name], positions.PositionFor(name.Pos(), false).Line)
	}
	// A field may be named like an imported package, which the parser does not resolve either.
	fields, qualifiers := map[string]bool{}, map[string]bool{}
	for node := range ast.Preorder(parsed) {
		if pair, ok := node.(*ast.KeyValueExpr); ok {
			fields[identifier(pair.Key)] = true
		} else if selector, ok := node.(*ast.SelectorExpr); ok {
			qualifiers[identifier(selector.X)] = true
		}
	}
	maps.DeleteFunc(lines, func(name string, _ []int) bool { return fields[name] && qualifiers[name] })
	return lines
}

func identifier(expr ast.Expr) string {
	if ident, ok := expr.(*ast.Ident); ok {
		return ident.Name
	}
	return ""
}
