// Package csharp reads C# source, and places it by MSBuild's project files.
//
// A namespace is a space, and a project is a unit. The parts of a partial class
// meet in their namespace, like all declarations of one name.
package csharp

import (
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/lang/syntax"
)

// Language is C#'s row in the table of languages.
var Language = &lang.Language{
	Name: "csharp", Title: "C#", Claim: flat.Claims(".cs"), Extract: extract, NewResolver: newResolver, Public: flat.Public, Compiled: true, Flat: true, KeepsCR: true,
}

var dialect = &flat.Dialect{
	Grammar: syntax.CSharp, IsName: lang.Words(`identifier`), IsMember: lang.Words(``), IsBody: lang.Words(`accessor_list block`),
	IsString: lang.Words(`character_literal interpolated_string_expression raw_string_literal string_literal verbatim_string_literal`),
}

// These are the Names of imports. That of an alias is its own name behind aliasMark.
const (
	// declared is a namespace that the file declares.
	declared = "namespace"
	// nested is a using directive within a namespace, which may be relative to it.
	nested = "nested"
	// qualifier is what stands before a name, and may be a namespace.
	qualifier = "qualifier"
	// globalMark starts the Name of a directive for the whole project.
	globalMark = "global "
	aliasMark  = "="
)

// projectUsings stands for the directives that the project file adds.
var projectUsings = lang.Import{Kind: lang.EntryPoints}

type extractor struct {
	*flat.Reader
	// imports is the symbol for the directives, which matter only to the compiler.
	imports    int32
	namespaces int
	// usings is a hash of the directives so far, whatever their order.
	usings uint64
	// conditions holds those of the #if directives around the present declaration.
	conditions []syntax.Node
	// statics holds the types whose members need no qualifier, and aliases what each alias stands for.
	statics []syntax.Node
	aliases map[string]syntax.Node
	// extensions holds the symbols of which an overload is an extension method.
	extensions map[int32]bool
	// scanners holds the symbols that list the types of an assembly.
	scanners []int32
}

func extract(_, src string, hash bool) *lang.File {
	shape, hidden := reshape(src)
	return dialect.ReadAs(shape, src, hash, func(r *flat.Reader, root syntax.Node) {
		e := &extractor{Reader: r, imports: r.Declare(lang.ImportsName, lang.Value, 0, 0), aliases: map[string]syntax.Node{}, extensions: map[int32]bool{}}
		r.Symbols[e.imports].Flags |= lang.Private
		r.Visit = e.visit
		r.Add(lang.LoadSymbol, lang.Ref{Kind: lang.Loads, Index: r.Import(projectUsings)})
		e.readNamespace(root, "")
		e.takeHidden(src, hidden)
		e.reachOwnTypes()
	})
}

// takeHidden makes each group that the grammar saw only in part a part of the symbols that it touches.
func (e *extractor) takeHidden(src string, hidden []group) {
	for _, g := range hidden {
		text := src[g.start:g.end]
		first := 1 + strings.Count(src[:g.start], "\n")
		last := first + strings.Count(text, "\n")
		var touched []int32
		for at := range e.Symbols {
			if s := &e.Symbols[at]; s.Kind == lang.Method && s.Line <= last && s.EndLine >= first {
				touched = append(touched, int32(at))
			}
		}
		if e.MixText(lang.LoadSymbol, strings.Join(strings.Fields(text), " ")); touched == nil {
			touched = []int32{lang.LoadSymbol}
		}
		for _, symbol := range touched {
			for _, line := range g.others {
				e.UseWords(symbol, src[line.start:line.end])
			}
		}
	}
}

// each calls visit for the declarations in a list, in every branch of an #if.
func (e *extractor) each(list syntax.Node, visit func(syntax.Node)) {
	for n := range list.Children() {
		switch {
		case n.Role() == "condition":
		case n.Kind() == "preproc_if", n.Kind() == "preproc_elif", n.Kind() == "preproc_else":
			outer := len(e.conditions)
			e.conditions = append(e.conditions, n)
			e.each(n, visit)
			e.conditions = e.conditions[:outer]
		default:
			visit(n)
		}
	}
}

// takeConditions makes the #if directives around a declaration part of it.
func (e *extractor) takeConditions(symbol int32) {
	for _, n := range e.conditions {
		e.MixText(symbol, n.Kind()+squeezed(n.Field("condition")))
	}
}

func squeezed(n syntax.Node) string {
	return strings.TrimPrefix(strings.Join(strings.Fields(n.Text()), ""), "global::")
}

func (e *extractor) readNamespace(list syntax.Node, namespace string) {
	e.each(list, func(n syntax.Node) {
		switch n.Kind() {
		case "namespace_declaration", "file_scoped_namespace_declaration":
			inner := lang.Join(namespace, squeezed(n.Field("name")))
			e.Import(lang.Import{Spec: inner, Name: declared})
			if e.TakeAround(e.imports, n, n.Field("body")); n.Field("body").Exists() {
				e.readNamespace(n.Field("body"), inner)
			} else {
				namespace = inner
			}
		case "using_directive":
			e.using(n, namespace != "")
		case "extern_alias_directive":
			e.TakeShape(e.imports, n)
		case "global_statement":
			e.settle("")
			at := e.Top("Program", lang.Type, n)
			e.takeConditions(at)
			e.Take(at, n)
		default:
			if isType(n.Kind()) {
				e.settle(namespace)
				e.readType(n, nil)
				return
			}
			e.takeConditions(lang.LoadSymbol)
			e.Take(lang.LoadSymbol, n)
		}
	})
}

// settle gives the file the namespace of its types. With several, they are seen from everywhere.
func (e *extractor) settle(namespace string) {
	if e.namespaces++; e.namespaces == 1 {
		e.Package = namespace
	} else if e.Package != namespace {
		e.Package = ""
	}
}

func (e *extractor) using(n syntax.Node, isNested bool) {
	alias, target := n.Field("name"), n.Child(0)
	if alias.Exists() {
		target = n.Child(1)
	}
	isStatic, isGlobal := n.Find("static").Exists(), n.Find("global").Exists()
	imp := lang.Import{Spec: squeezed(target)}
	switch {
	case alias.Exists():
		imp.Name, e.aliases[alias.Text()] = aliasMark+alias.Text(), target
	case isStatic:
		e.statics = append(e.statics, target)
	case isNested:
		imp.Name = nested
	}
	// Such a directive holds in files that show no sign of it.
	if isGlobal {
		imp.Name = globalMark + imp.Name
		e.takeConditions(lang.LoadSymbol)
		e.Take(lang.LoadSymbol, n)
		e.Add(lang.LoadSymbol, lang.Ref{Kind: lang.Loads, Index: e.Import(imp)})
	}
	line, _ := n.Lines()
	if e.Site(imp, line); e.Hashing {
		e.usings += xxh3.HashString(imp.Spec)
	}
	e.takeConditions(e.imports)
	e.TakeShape(e.imports, n)
}

// begin gives a new symbol what holds for all code at its place in the file.
func (e *extractor) begin(symbol int32) int32 {
	e.takeConditions(symbol)
	e.Take(symbol, e.statics...)
	// A directive decides which extension methods apply, and which outside types are meant.
	e.Mix(symbol, e.usings)
	return symbol
}

// reachOwnTypes lets a scan of the assembly find the types beside it, which is all that a change to a test's file would show.
func (e *extractor) reachOwnTypes() {
	for _, scanner := range e.scanners {
		for at := range e.Symbols {
			if e.Symbols[at].Kind == lang.Type {
				e.Add(scanner, lang.Ref{Kind: lang.Local, Index: int32(at)})
			}
		}
	}
}
