// Package golang extracts the facts of Go files.
//
// It works without type information. A selector counts as a use of every
// method so named, and a mention of a type as having a value of it.
package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"winnow/internal/lang"
	"winnow/internal/lang/golang/resolve"
)

// Language is Go's row in the table of languages.
var Language = &lang.Language{
	Name:    "go",
	KeepsCR: true,
	Title:   "Go",
	Claim: func(path string) lang.Claim {
		if strings.HasSuffix(path, ".go") {
			return lang.Source
		}
		return lang.NotMine
	},
	Extract:     extract,
	NewResolver: resolve.New,
	Public:      public,
	Hidden:      func(member string) bool { return !ast.IsExported(member) },
	Compiled:    true,
}

// ParseMode is how files are parsed.
const ParseMode = parser.ParseComments | parser.SkipObjectResolution

type extractor struct {
	*lang.Builder
	src    string
	file   *ast.File
	lines  *token.File
	isTest bool
	// previousEnd is where the declaration before the current one ends.
	previousEnd token.Pos
	walker
	importTable
}

func extract(path, src string, hash bool) *lang.File {
	files := token.NewFileSet()
	// The parser would copy a string, and only reads bytes.
	file, err := parser.ParseFile(files, path, unsafe.Slice(unsafe.StringData(src), len(src)), ParseMode)
	if file == nil || file.Name == nil || file.Name.Name == "" {
		return lang.Unparsed()
	}
	x := &extractor{Builder: lang.NewBuilder(hash), src: src, file: file, lines: files.File(file.FileStart)}
	x.isTest = strings.HasSuffix(path, "_test.go")
	x.Package, x.Symbols = file.Name.Name, slices.Grow(x.Symbols, len(file.Decls))
	if err != nil {
		x.Flags |= lang.Broken
	}
	if hasPlatformSuffix(path) {
		x.Flags |= lang.Constrained
	}
	x.readImports()
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			x.function(decl)
		case *ast.GenDecl:
			x.group(decl)
		}
		x.previousEnd = decl.End()
	}
	x.readDirectives()
	x.linkHandovers()
	x.linkUnmatchedQualifiers()
	slices.Sort(x.Called)
	x.Called = slices.Compact(x.Called)
	return x.Finish()
}

func (x *extractor) declare(name string, kind lang.SymbolKind, node ast.Node) int32 {
	line := func(pos token.Pos) int { return x.lines.PositionFor(pos, false).Line }
	x.symbol = x.Declare(name, kind, line(node.Pos()), line(node.End()))
	if name != "_" && isPredeclared(name) {
		// Uses of such a name are not recorded, so any code may be one.
		x.AtLoad(x.symbol)
	}
	return x.symbol
}

func (x *extractor) function(decl *ast.FuncDecl) {
	name := decl.Name.Name
	if decl.Recv != nil && len(decl.Recv.List) > 0 {
		x.method(decl, typeName(decl.Recv.List[0].Type))
	} else {
		symbol := x.declare(name, lang.Function, decl)
		switch {
		case name == "init", x.isTest && name == "TestMain" && !takesT(decl):
			x.AtLoad(symbol)
		case x.isTest && (hasTestPrefix(name, "Test") || hasTestPrefix(name, "Fuzz") || x.isRunnableExample(decl)):
			x.Symbols[symbol].Flags |= lang.Test
			x.Symbols[symbol].Title = name
			x.Flags |= lang.HasTests
			if strings.HasPrefix(name, "Fuzz") {
				x.AddText(symbol, "testdata/fuzz/"+name)
			}
		case decl.Type.Results != nil:
			for _, result := range decl.Type.Results.List {
				x.yields(result.Type)
			}
		}
	}
	x.hashDecl(x.symbol, decl.Doc, decl, decl.Pos(), decl.Type.End())
	x.walkFunction(decl.Recv, decl.Type, decl.Body)
	if decl.Body == nil {
		x.Add(x.symbol, lang.Ref{Kind: lang.Imported, Index: x.Import(lang.Import{Kind: lang.Assembly})})
	} else {
		x.Symbols[x.symbol].Flags |= lang.Sealed
	}
}

func (x *extractor) method(decl *ast.FuncDecl, owner string) {
	name := decl.Name.Name
	symbol := x.declare(owner+"."+name, lang.Method, decl)
	x.Symbols[symbol].Owner = owner
	switch {
	case !ast.IsExported(name):
		x.Symbols[symbol].Flags |= lang.Private
	case isImplicit(name, decl.Type):
		x.Symbols[symbol].Flags |= lang.Implicit
	case decl.Type.Params != nil:
		// A method that takes another module's types may be written for it.
		for _, param := range decl.Type.Params.List {
			if via, ok := x.foreignRoot(param.Type); ok {
				x.Add(x.conformance(owner, decl), lang.Ref{Kind: lang.Member, Name: name, Use: lang.Exposed, Via: via})
			}
		}
	}
	x.symbol = symbol
}

// conformance returns a symbol that is reached whenever a type is. It holds
// what this file says about the outside interfaces that the type is meant for.
func (x *extractor) conformance(owner string, at ast.Node) int32 {
	symbol := x.declare(owner+".<implements>", lang.Method, at)
	x.Symbols[symbol].Owner = owner
	x.Symbols[symbol].Flags |= lang.Implicit
	return symbol
}

func (x *extractor) group(decl *ast.GenDecl) {
	var last *ast.ValueSpec // the constant whose expression an empty one repeats
	for index, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			x.typeSpec(decl, spec)
		case *ast.ValueSpec:
			if decl.Tok == token.VAR || len(spec.Values) > 0 || last == nil {
				last = spec
			}
			for _, name := range spec.Names {
				x.value(decl, name.Name, spec, last, index)
			}
		}
		x.previousEnd = spec.End()
	}
}

func (x *extractor) typeSpec(decl *ast.GenDecl, spec *ast.TypeSpec) {
	symbol := x.declare(spec.Name.Name, lang.Type, spec)
	x.hashDecl(symbol, decl.Doc, spec, spec.Pos(), spec.End())
	defer x.leaveScope(x.enterScope())
	x.declareFields(spec.TypeParams)
	x.walk(spec.Type)
	record, ok := spec.Type.(*ast.StructType)
	if !ok {
		x.yields(spec.Type)
		return
	}
	for _, field := range record.Fields.List {
		if len(field.Names) > 0 {
			continue
		}
		x.yields(field.Type)
		if via, ok := x.foreignRoot(field.Type); ok {
			x.Add(symbol, lang.Ref{Kind: lang.Scoped, Name: spec.Name.Name, Use: lang.Exposed, Via: via})
		}
	}
}

// value declares one name of spec, whose type and values stand in source.
func (x *extractor) value(decl *ast.GenDecl, name string, spec, source *ast.ValueSpec, index int) {
	if via, ok := x.foreignRoot(spec.Type); ok && name == "_" && len(spec.Values) == 1 {
		if ref, ok := x.holds(spec.Values[0]); ok && ref.Kind == lang.Scoped {
			ref.Use, ref.Via = lang.Exposed, via
			x.Add(x.conformance(ref.Name, spec), ref)
		}
	}
	symbol := x.declare(name, lang.Value, spec)
	x.hashDecl(symbol, nil, source, source.Pos(), source.End())
	x.usesIota = false
	x.walk(source.Type)
	x.initializing = decl.Tok == token.VAR
	for _, value := range source.Values {
		x.walk(value)
		if decl.Tok == token.VAR {
			x.yields(value)
		}
	}
	x.initializing = false
	if x.usesIota || spec != source {
		x.MixText(symbol, strconv.Itoa(index))
	}
	if decl.Tok == token.VAR && len(spec.Values) == 0 {
		for _, group := range x.commentsBetween(x.previousEnd, spec.Pos()) {
			x.embeds(symbol, group)
		}
	}
}

func (x *extractor) yields(expr ast.Expr) {
	if ref, ok := x.holds(expr); ok {
		ref.Use = lang.Yields
		x.Add(x.symbol, ref)
	}
}

func typeName(expr ast.Expr) string {
	for {
		switch e := expr.(type) {
		case *ast.Ident:
			return e.Name
		case *ast.StarExpr:
			expr = e.X
		case *ast.ParenExpr:
			expr = e.X
		case *ast.IndexExpr:
			expr = e.X
		case *ast.IndexListExpr:
			expr = e.X
		default:
			return "_"
		}
	}
}

func hasTestPrefix(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(first)
}

// takesT tells a test that happens to be called TestMain from the real one.
func takesT(decl *ast.FuncDecl) bool {
	for _, param := range decl.Type.Params.List {
		if star, ok := param.Type.(*ast.StarExpr); ok {
			if selector, ok := star.X.(*ast.SelectorExpr); ok {
				return selector.Sel.Name == "T"
			}
		}
	}
	return false
}
