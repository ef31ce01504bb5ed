// Package php reads PHP source, and finds its tests and what they include.
//
// A file alone says what its names stand for, so a name leads by its full form to whatever
// is so called, wherever a loader finds it. A class counts as a whole, since methods are
// called on values of any type. The tests of one file are selected together.
package php

import (
	"iter"
	"path"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/lang/syntax"
	"winnow/internal/text/ascii"
)

// Language is PHP's row in the table of languages.
var Language = &lang.Language{
	Name: "php", Title: "PHP", Claim: flat.Claims(extensions), Extract: extract, NewResolver: newResolver, Public: flat.Public, Flat: true, KeepsCR: true,
}

const extensions = ".php .phpt .phtml"

var dialect = &flat.Dialect{
	Grammar:  syntax.PHP,
	IsName:   lang.Words(``),
	IsMember: lang.Words(``),
	IsString: lang.Words(`encapsed_string heredoc nowdoc shell_command_expression string text`),
}

type extractor struct {
	*flat.Reader
	src string
	// namespace is the one being read, and aliases what its "use" statements bring in, by key.
	namespace string
	aliases   map[string]string
	// code is the function being read, or else the file.
	code syntax.Node
	// directives is the file's declare statements, which change what all its code does.
	directives string
	// comments is those before the declaration being read.
	comments []syntax.Node
	nesting  lang.Nesting
	// isLoader is set if the file sets up the loading of classes, for which it names their namespaces.
	isLoader bool
	// sited holds the keys of the classes that have a site.
	sited map[string]bool
}

func extract(file, src string, hash bool) *lang.File {
	return dialect.Read(src, hash, func(r *flat.Reader, root syntax.Node) {
		e := &extractor{Reader: r, src: src, aliases: map[string]string{}, sited: map[string]bool{}, code: root}
		r.Visit, e.isLoader = e.visit, ascii.ContainsAny(src, "spl_autoload_register", "Psr4(", "vendor/autoload.php")
		e.Check(lang.LoadSymbol, root)
		e.readBody(root)
		if path.Ext(file) == ".phpt" {
			e.Flags |= lang.HasTests
		}
		if e.Flags&lang.Doubtful != 0 {
			// A real error stops all of the file from loading.
			e.Flags |= lang.Broken
			e.salvage()
		}
	})
}

func (e *extractor) readBody(body syntax.Node) {
	for n := range e.commented(body) {
		e.statement(n)
	}
}

// commented yields a node's named children, and keeps the comments before each.
func (e *extractor) commented(n syntax.Node) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		e.comments = nil
		for child := range n.All() {
			if child.IsComment() {
				e.comments = append(e.comments, child)
			} else if child.Named() {
				if !yield(child) {
					return
				}
				e.comments = nil
			}
		}
	}
}

func (e *extractor) statement(n syntax.Node) {
	switch n.Kind() {
	case "php_tag", "empty_statement":
	case "namespace_definition":
		e.namespace, e.aliases = n.Field("name").Text(), map[string]string{}
		e.readBody(n.Field("body"))
	case "namespace_use_declaration":
		e.imports(n)
	case "declare_statement":
		e.directives += strings.Join(strings.Fields(n.Text()), "")
		e.Take(lang.LoadSymbol, n)
	case "class_declaration", "interface_declaration", "trait_declaration", "enum_declaration":
		e.class(n)
	case "function_definition":
		e.function(e.declare(n.Field("name").Text(), lang.Function, n), n)
	case "const_declaration":
		for element := range n.Children() {
			e.Take(e.declare(element.Child(0).Text(), lang.Value, element), element)
		}
	case "if_statement":
		e.conditional(n)
	default:
		e.Take(lang.LoadSymbol, n)
		if isPestCall(n) {
			e.Flags |= lang.HasTests
		}
	}
}

// conditional reads what is declared under a condition, as with function_exists, like any other declaration.
func (e *extractor) conditional(n syntax.Node) {
	_, end := n.Span()
	e.nesting.Enter(lang.Guarded, end)
	for part := range n.All() {
		switch part.Kind() {
		case "compound_statement", "colon_block":
			e.readBody(part)
			e.MixText(lang.LoadSymbol, "}")
		case "else_clause", "else_if_clause":
			e.conditional(part)
		default:
			e.Take(lang.LoadSymbol, part)
		}
	}
}

// declare adds a symbol, and the full names that lead to it.
func (e *extractor) declare(name string, kind lang.SymbolKind, n syntax.Node) int32 {
	at := e.Top(name, kind, n)
	e.Symbols[at].Flags |= lang.Exported
	e.MixText(at, e.directives+qualify(e.namespace, name))
	if kind != lang.Type {
		e.leadTo(at, valueKey(qualify(e.namespace, name)))
		return at
	}
	full := classKey(qualify(e.namespace, name))
	e.leadTo(at, full)
	for end := range len(full) {
		if full[end] == '\\' {
			e.leadTo(at, full[:end+1])
		}
	}
	return at
}

func (e *extractor) leadTo(symbol int32, key string) {
	e.link(e.Declare(lang.PassedPrefix+key, lang.Value, 0, 0), symbol)
}

func (e *extractor) link(from, to int32) { e.Add(from, lang.Ref{Kind: lang.Local, Index: to}) }

func (e *extractor) function(symbol int32, n syntax.Node) {
	outer := e.code
	e.code = n
	_, end := n.Span()
	e.nesting.Enter(lang.Deferred, end)
	e.annotate(symbol)
	e.TakeFunction(symbol, n, n.Field("body"))
	e.code = outer
}

func (e *extractor) class(n syntax.Node) {
	name, body := n.Field("name").Text(), n.Field("body")
	class := e.declare(name, lang.Type, n)
	e.annotate(class)
	e.TakeAround(class, n, body)
	bases := e.bases(n)
	e.followFrameworks(class, bases)
	// PHP checks a class against its bases as it loads.
	if len(bases) > 0 {
		e.MixText(lang.LoadSymbol, strings.Join(bases, ","))
	}
	var tests []int32
	for member := range e.commented(body) {
		if member.Kind() != "method_declaration" {
			e.annotate(class)
			e.TakeShape(class, member)
			continue
		}
		method := e.Member(name, member.Field("name").Text(), lang.Method, member)
		e.Symbols[method].Flags |= lang.Implicit
		e.link(class, method)
		if e.function(method, member); len(bases) > 0 || !member.Field("body").Exists() {
			e.Mix(lang.LoadSymbol, e.Symbols[method].Shape)
		}
		if e.isTestMethod(member) {
			tests = append(tests, method)
		}
	}
	e.addTests(class, n, bases, tests)
}

// bases returns the full names of what a class extends and implements, and of its traits.
func (e *extractor) bases(class syntax.Node) (names []string) {
	clauses := []syntax.Node{class.Find("base_clause"), class.Find("class_interface_clause")}
	for member := range class.Field("body").Children() {
		if member.Kind() == "use_declaration" {
			clauses = append(clauses, member)
		}
	}
	for _, clause := range clauses {
		for base := range clause.Children() {
			if isName(base) {
				names = append(names, e.className(base.Text()))
			}
		}
	}
	return names
}
