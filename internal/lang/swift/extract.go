// Package swift reads Swift source, and places it by the targets of Package.swift.
//
// A target is a space and a unit. Swift infers most types, so a function is the
// only member that needs its name to be used: all others are reached with their type.
package swift

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/lang/syntax"
)

// Language is Swift's row in the table of languages.
var Language = &lang.Language{
	Name: "swift", Title: "Swift", Claim: claim, Extract: extract, NewResolver: newResolver, Public: flat.Public, Compiled: true, Flat: true,
}

func claim(file string) lang.Claim {
	if path.Ext(file) != ".swift" || isManifest(path.Base(file)) {
		return lang.NotMine
	}
	return lang.Source
}

var dialect = &flat.Dialect{
	Grammar: syntax.Swift, IsName: lang.Words(`custom_operator simple_identifier type_identifier`), IsMember: lang.Words(``), IsBody: lang.Words(`computed_property function_body`),
	IsString: lang.Words(`line_string_literal multi_line_string_literal raw_string_literal regex_literal`),
}

type extractor struct {
	*flat.Reader
	// imports is the symbol for the import statements, which matter only to the compiler.
	imports  int32
	isScript bool
	// declared holds the types that the file declares, and does not only extend.
	declared map[string]bool
	// conditions holds the lines of the #if directives around the present declaration.
	conditions []string
}

func extract(file, src string, hash bool) *lang.File {
	return dialect.ReadAs(reshape(src), src, hash, func(r *flat.Reader, root syntax.Node) {
		e := &extractor{Reader: r, imports: r.Declare(lang.ImportsName, lang.Value, 0, 0), isScript: path.Base(file) == "main.swift", declared: map[string]bool{}}
		r.Symbols[e.imports].Flags |= lang.Private
		r.Visit = e.visit
		e.each(root, e.readTop)
	})
}

var (
	// A macro is read as a call, and a name in backticks as one word.
	macroCall = flat.Pattern(`#(?:expect|require|Preview|Predicate|isolation|_sourceLocation)\b`)
	rawName   = flat.Pattern("\\b(?:func|struct|class|enum) `[^`\n]+`")
	newWords  = flat.Pattern(`(?m)@\w+\(\)|nonisolated\(\w+\)|~Copyable|~Escapable|\bthrows\([\w. ]+\)|\b(?:sending|consuming|borrowing) \w|^[ \t]*(?:@\w+ )*package (?:func|var|let|init|static|struct|class|enum|final|protocol|typealias|actor|extension|mutating|import)\b`)
)

// reshape hides the syntax that is newer than the grammar.
func reshape(src string) string {
	shape := []byte(src)
	for _, match := range macroCall().FindAll(shape, -1) {
		match[0] = '_'
	}
	for _, match := range rawName().FindAll(shape, -1) {
		fill(match[slices.Index(match, '`'):], 'x')
	}
	for _, match := range newWords().FindAll(shape, -1) {
		switch word := string(match); {
		case word[0] == '~':
			match[0] = '_'
		case strings.Contains(word, "package "):
			copy(match[strings.Index(word, "package "):], "private")
		case strings.HasSuffix(word, ")"):
			fill(match[strings.IndexByte(word, '('):], ' ')
		default:
			fill(match[:len(match)-1], ' ')
		}
	}
	return string(shape)
}

func fill(text []byte, with byte) {
	for i := range text {
		text[i] = with
	}
}

// each calls visit for the declarations in a list, in every branch of an #if.
func (e *extractor) each(list syntax.Node, visit func(syntax.Node)) {
	for n := range list.Children() {
		switch text, last := n.Text(), len(e.conditions)-1; {
		case n.Kind() != "directive":
			visit(n)
		case strings.HasPrefix(text, "#if"):
			e.conditions = append(e.conditions, text)
		case strings.HasPrefix(text, "#endif") && last >= 0:
			e.conditions = e.conditions[:last]
		case last >= 0:
			e.conditions[last] += text
		}
	}
}

// take makes a declaration, and the conditions around it, part of a symbol.
func (e *extractor) take(symbol int32, n, body syntax.Node) {
	for _, condition := range e.conditions {
		e.MixText(symbol, strings.Join(strings.Fields(condition), ""))
	}
	if e.TakeAround(symbol, n, body); hasModifier(n, "public", "open") {
		e.Symbols[symbol].Flags |= lang.Exported
	}
}

func nameOf(n syntax.Node) string { return strings.Trim(n.Text(), "`") }

func hasModifier(n syntax.Node, words ...string) bool {
	for modifier := range n.Find("modifiers").Children() {
		if slices.Contains(words, modifier.Text()) || modifier.Kind() == "attribute" && slices.Contains(words, "@"+modifier.Child(0).Text()) {
			return true
		}
	}
	return false
}

// variables returns the names that a declaration binds.
func variables(n syntax.Node) (names []string) {
	for pattern := range n.Children() {
		for inner := range pattern.Descendants() {
			if pattern.Kind() == "pattern" && inner.Kind() == "simple_identifier" {
				names = append(names, nameOf(inner))
			}
		}
	}
	return names
}

func (e *extractor) readTop(n syntax.Node) {
	switch name := nameOf(n.Field("name")); n.Kind() {
	case "import_declaration":
		line, _ := n.Lines()
		e.Site(lang.Import{Spec: n.Find("identifier").Child(0).Text()}, line)
		e.take(e.imports, n, syntax.Node{})
		// It decides which module's names are meant.
		e.MixText(lang.LoadSymbol, strings.Join(e.conditions, "")+n.Find("identifier").Text())
	case "class_declaration", "protocol_declaration":
		e.readType(n, "")
	case "typealias_declaration":
		e.take(e.Top(name, lang.Type, n), n, syntax.Node{})
	case "macro_declaration":
		e.take(e.Top(nameOf(n.Find("simple_identifier")), lang.Function, n), n, syntax.Node{})
	case "function_declaration":
		at := e.Top(functionName(n), lang.Function, n)
		e.take(at, n, n.Field("body"))
		e.Take(at, n.Field("body"))
		if hasModifier(n, "@Test") {
			e.Test(at, name)
		} else if isOperator(n) || hasModifier(n, "@_cdecl", "@_silgen_name", "@_dynamicReplacement") {
			e.AtLoad(at)
		}
	case "property_declaration":
		for _, name := range variables(n) {
			at := e.Top(name, lang.Value, n)
			if e.take(at, n, syntax.Node{}); e.isScript {
				e.AtLoad(at)
			}
		}
	default:
		e.take(lang.LoadSymbol, n, syntax.Node{})
	}
}

func isOperator(function syntax.Node) bool {
	return function.Field("name").Kind() != "simple_identifier"
}

func functionName(function syntax.Node) string {
	if isOperator(function) {
		return "<operator>"
	}
	return strings.ReplaceAll(nameOf(function.Field("name")), ".", " ")
}

var isScan = lang.Words(`NSClassFromString objc_copyClassList objc_getClass objc_getClassList`)

func (e *extractor) visit(symbol int32, n syntax.Node) bool {
	if kind := n.Kind(); symbol == e.imports || kind != "simple_identifier" && kind != "type_identifier" {
		return symbol == e.imports
	}
	name := nameOf(n)
	e.UseName(symbol, name)
	switch {
	case isScan(name):
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
	case name == "Process", name == "Subprocess", name == "XCUIApplication":
		e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProcess})
	case name == "NSSelectorFromString":
		e.UseMember(symbol, "*")
	}
	return true
}
