package golang

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
)

// An importTable maps a file's qualifiers to its imports.
type importTable struct {
	qualifiers map[string]*qualifier
	dotted     []int32
	// unmatched holds selectors whose root is neither a local nor the guessed
	// name of an import.
	unmatched []selectorUse
}

type qualifier struct {
	index   int32
	guessed bool // the name comes from the path: the package clause may differ
	used    bool
}

// The standard packages whose mere import changes what other packages do.
var registersItself = lang.Words(`expvar image/gif image/jpeg image/png net/http/pprof`)

type selectorUse struct {
	symbol int32
	name   string
}

func (x *extractor) readImports() {
	x.qualifiers = make(map[string]*qualifier, len(x.file.Imports))
	var all, blank uint64 // sums, since the order of imports is layout
	for _, spec := range x.file.Imports {
		importPath, err := strconv.Unquote(spec.Path.Value)
		if err != nil {
			continue
		}
		index := x.Import(lang.Import{Spec: importPath})
		x.Add(lang.LoadSymbol, lang.Ref{Kind: lang.Loads, Index: index})
		x.Sites = append(x.Sites, lang.Site{Import: x.Imports[index], Line: x.lines.PositionFor(spec.Pos(), false).Line})
		name := guessName(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		all += xxh3.HashString(name + " " + importPath)
		if name == "_" && importPath != "embed" || registersItself(importPath) {
			blank += xxh3.HashString(importPath)
		}
		switch {
		case name == ".":
			x.dotted = append(x.dotted, index)
		case name == "_":
		case x.qualifiers[name] != nil:
			// Two paths suggest one name, so either guess may be wrong.
			x.qualifiers[name+" "+importPath] = &qualifier{index: index, guessed: true}
			x.qualifiers[name+" "] = &qualifier{index: x.qualifiers[name].index, guessed: true}
			delete(x.qualifiers, name)
		default:
			x.qualifiers[name] = &qualifier{index: index, guessed: spec.Name == nil}
		}
	}
	x.Mix(lang.LoadSymbol, blank)
	x.Symbols[lang.LoadSymbol].Shape = all + xxh3.HashString(x.Package)
	x.readPreamble()
}

// readPreamble makes the C code above import "C" part of the file's load.
func (x *extractor) readPreamble() {
	if x.qualifiers["C"] == nil {
		return
	}
	for _, decl := range x.file.Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok || decl.Tok != token.IMPORT {
			continue
		}
		for _, spec := range decl.Specs {
			if spec, ok := spec.(*ast.ImportSpec); ok && spec.Path.Value == `"C"` {
				preamble := decl.Doc.Text() + spec.Doc.Text()
				x.MixText(lang.LoadSymbol, preamble)
				for line := range strings.Lines(preamble) {
					x.AddText(lang.LoadSymbol, strings.TrimSpace(line))
				}
			}
		}
	}
}

// guessName returns the name that a package at this path most likely has.
func guessName(importPath string) string {
	name := path.Base(importPath)
	if len(name) > 1 && name[0] == 'v' && strings.Trim(name[1:], "0123456789") == "" {
		name = path.Base(path.Dir(importPath))
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	return strings.TrimSuffix(name, "-go")
}

// linkUnmatchedQualifiers handles packages that are not named after their
// path. Every import must be used, so one whose guessed name never occurs goes
// by one of the unmatched names.
func (x *extractor) linkUnmatchedQualifiers() {
	var misnamed []int32
	for _, q := range x.qualifiers {
		if q.guessed && !q.used {
			misnamed = append(misnamed, q.index)
		}
	}
	slices.Sort(misnamed)
	for _, index := range misnamed {
		for _, use := range x.unmatched {
			x.Add(use.symbol, lang.Ref{Kind: lang.Imported, Index: index, Name: use.name})
		}
	}
}

// qualified returns the import that an expression such as "http.Get" names.
func (x *extractor) qualified(expr ast.Expr) (index int32, name string, ok bool) {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		if root, ok := selector.X.(*ast.Ident); ok {
			if q := x.qualifiers[root.Name]; q != nil && x.local(root.Name) == nil {
				return q.index, selector.Sel.Name, true
			}
		}
	}
	return 0, "", false
}

func (x *extractor) importsTemplates() bool {
	return slices.ContainsFunc(x.Imports, func(imp lang.Import) bool { return strings.HasSuffix(imp.Spec, "/template") })
}

// mayCallBack reports whether an import could be a module that calls methods
// which isImplicit does not know. Assertion libraries only compare and print.
func mayCallBack(importPath string) bool {
	host, _, _ := strings.Cut(importPath, "/")
	if !strings.Contains(host, ".") {
		return importPath == "net/rpc"
	}
	switch guessName(importPath) {
	case "assert", "require", "cmp", "gomega", "quicktest", "errors", "spew":
		return false
	}
	return true
}
