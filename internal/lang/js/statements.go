package js

import (
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file reads the top-level statements.

func (x *extractor) statement(n syntax.Node, top *suite) {
	switch n.Kind() {
	case "import_statement":
		x.importStatement(n)
	case "export_statement":
		x.exportStatement(n)
	case "empty_statement", "hash_bang_line":
	default:
		if _, ok := x.declaration(n, n); !ok && !x.commonJSExport(n) {
			x.later(func() { x.suiteStatement(n, top) })
		}
	}
}

// evaluate walks an expression of symbol that is evaluated as the file loads.
func (x *extractor) evaluate(symbol int32, n syntax.Node) {
	x.symbol, x.eager = symbol, true
	x.walk(n)
}

// run walks code of symbol that is run, whole, as the file loads.
func (x *extractor) run(symbol int32, n syntax.Node) {
	defer x.startLoading(n)()
	x.evaluate(symbol, n)
}

// startLoading counts n as run by the load, until the result is called.
func (x *extractor) startLoading(n syntax.Node) (stop func()) {
	x.hash(lang.LoadSymbol, n)
	x.order.steps++
	x.loading = true
	return func() { x.loading = false }
}

// declaration reads n if it declares names, and returns them. Whole includes
// any decorators that stand before "export".
func (x *extractor) declaration(n, whole syntax.Node) (names []string, ok bool) {
	name := n.Field("name").Text()
	switch n.Kind() {
	case "function_declaration", "generator_function_declaration", "enum_declaration":
		x.define(name, local(x.value(name, n, n)))
	case "class_declaration", "abstract_class_declaration":
		x.define(name, local(x.class(name, n, whole)))
	case "lexical_declaration", "variable_declaration":
		for declarator := range n.Children() {
			names = append(names, x.variable(declarator, n)...)
		}
		return names, true
	case "interface_declaration", "type_alias_declaration", "function_signature":
		x.define(name, typeOnly)
	case "ambient_declaration":
		for declared := range n.Child(0).Descendants() {
			if declared.Role() == "name" {
				names = append(names, declared.Text())
				x.define(declared.Text(), typeOnly)
				break
			}
		}
		return names, true
	case "internal_module", "module", "import_alias":
		name, _, _ = strings.Cut(n.Child(0).Text(), ".")
		symbol := x.declare(name, lang.Value, n)
		x.noteCode(symbol, n)
		x.define(name, local(symbol))
		x.hash(symbol, n)
		x.later(func() { x.evaluate(symbol, n) })
	case "expression_statement":
		if n.Child(0).Kind() == "internal_module" {
			return x.declaration(n.Child(0), whole)
		}
		return nil, false
	default:
		return nil, false
	}
	return []string{name}, true
}

// typeOnly is the meaning of a name that has no value when the code runs.
var typeOnly = lang.Ref{Kind: lang.Local, Index: lang.LoadSymbol, Use: lang.Exists}

// value declares a symbol for an expression or a function.
func (x *extractor) value(name string, n, whole syntax.Node) int32 {
	if n.Kind() == "class" {
		return x.class(name, n, whole)
	}
	kind := lang.Value
	if isFunction(n) {
		kind = lang.Function
	}
	symbol := x.declare(name, kind, whole)
	x.noteCode(symbol, n)
	x.hashCode(symbol, n, n)
	x.fresh[symbol] = isFresh(n)
	hoisted := strings.HasSuffix(n.Kind(), "function_declaration")
	if !hoisted {
		x.order.await(symbol)
	}
	x.later(func() {
		x.evaluate(symbol, n)
		x.yield(n)
		if !hoisted {
			x.order.reach(symbol)
		}
	})
	return symbol
}

func (x *extractor) variable(declarator, statement syntax.Node) (names []string) {
	target, value := declarator.Field("name"), declarator.Field("value")
	eachName(target, func(name string) { names = append(names, name) })
	if x.requireDeclaration(target, value) {
		return names
	}
	if target.Kind() == "identifier" {
		symbol := x.value(names[0], value, declarator)
		if statement.Find("const").Exists() {
			x.MixText(symbol, "const")
			x.constants[names[0]] = value
		}
		x.define(names[0], local(symbol))
		x.noteRunnerAlias(names[0], value)
		return names
	}
	for _, name := range names {
		x.define(name, local(x.value(name, declarator, declarator)))
	}
	if len(names) == 0 {
		x.later(func() { x.run(lang.LoadSymbol, declarator) })
	}
	return names
}

// noteCode marks a value that holds functions, as an object with methods or memo(() => {}) does.
func (x *extractor) noteCode(symbol int32, value syntax.Node) {
	for n := range value.Descendants() {
		if x.Symbols[symbol].Kind != lang.Value {
			return
		} else if isFunction(n) {
			x.Symbols[symbol].Flags |= lang.HoldsCode
			return
		}
	}
}

func isFunction(n syntax.Node) bool {
	switch n.Kind() {
	case "arrow_function", "function", "function_expression", "function_declaration", "generator_function",
		"generator_function_declaration", "method_definition":
		return n.Named()
	}
	return false
}
