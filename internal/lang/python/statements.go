package python

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file reads the statements that run when a module loads.

func (x *extractor) module(root syntax.Node) {
	doc := docstring(root)
	for statement := range root.Children() {
		if statement != doc {
			x.statement(statement, lang.LoadSymbol)
			continue
		}
		symbol := x.declare("__doc__", lang.Value, doc)
		x.bind("__doc__", lang.Ref{Kind: lang.Local, Index: symbol})
		x.hash(symbol, doc)
		x.noteExamples(doc.Text())
	}
}

// docstring returns the statement that documents a module or a block.
func docstring(block syntax.Node) syntax.Node {
	first := block.Child(0)
	if first.Kind() == "expression_statement" && isPlainString(first.Child(0)) {
		return first
	}
	return syntax.Node{}
}

func (x *extractor) declare(name string, kind lang.SymbolKind, node syntax.Node) int32 {
	first, last := node.Lines()
	symbol := x.Declare(name, kind, first, last)
	x.Mix(symbol, x.guard)
	return symbol
}

func (x *extractor) hash(symbol int32, node syntax.Node) {
	if x.Hashing {
		x.Mix(symbol, hashOf(node))
	}
}

// evaluate walks an expression of symbol that is evaluated as the file loads.
func (x *extractor) evaluate(symbol int32, node syntax.Node) {
	x.symbol, x.eager = symbol, true
	x.walk(node)
}

// run walks code of symbol that is run, whole, as the file loads.
func (x *extractor) run(symbol int32, node syntax.Node) {
	x.hash(lang.LoadSymbol, node)
	x.Mix(lang.LoadSymbol, x.guard)
	x.loading = true
	x.evaluate(symbol, node)
	x.loading = false
}

// statement reads one statement of the module, or of the body of class owner.
func (x *extractor) statement(n syntax.Node, owner int32) {
	x.class = owner
	switch n.Kind() {
	case "function_definition", "class_definition":
		x.definition(n, n, owner)
	case "decorated_definition":
		x.definition(n, n.Field("definition"), owner)
	case "import_statement", "import_from_statement":
		x.importAtLoad(n)
	case "if_statement":
		x.conditional(n, owner)
	case "try_statement", "with_statement", "for_statement", "while_statement", "match_statement":
		x.compound(n, owner)
	case "type_alias_statement":
		if name := strings.FieldsFunc(n.Child(0).Text(), func(r rune) bool { return r == '[' }); owner == lang.LoadSymbol && len(name) > 0 {
			owner = x.declare(name[0], lang.Value, n)
			x.bind(name[0], lang.Ref{Kind: lang.Local, Index: owner})
		}
		x.hash(owner, n)
		x.bodies = append(x.bodies, body{owner, n.Child(1)})
	case "future_import_statement":
		x.hash(lang.LoadSymbol, n)
		x.lazyAnnotations = x.lazyAnnotations || strings.Contains(n.Text(), "annotations")
	case "pass_statement":
	case "expression_statement":
		switch value := n.Child(0); value.Kind() {
		case "assignment", "augmented_assignment":
			x.assignment(value, owner)
		case "string", "ellipsis":
			if value.Find("interpolation").Exists() {
				x.run(owner, n)
			}
		default:
			x.pause()
			x.bindTargets(n, owner)
			x.run(owner, n)
		}
	default:
		x.run(owner, n)
	}
}

func (x *extractor) conditional(n syntax.Node, owner int32) {
	condition := strings.Join(strings.Fields(strings.ReplaceAll(n.Field("condition").Text(), "'", `"`)), "")
	switch {
	case condition == `__name__=="__main__"` && owner == lang.LoadSymbol:
		symbol := x.declare(lang.MainName, lang.Function, n)
		x.hash(symbol, n.Field("consequence"))
		x.bodies = append(x.bodies, body{symbol, n.Field("consequence")})
	case isTypeChecking(n.Field("condition")):
		root, _, _ := strings.Cut(condition, ".")
		x.requireBound(root)
	default:
		x.compound(n, owner)
		return
	}
	for clause := range n.Children() {
		if clause.Role() == "alternative" {
			x.compound(clause, owner)
		}
	}
}

// compound reads a statement or clause that holds blocks. Its conditions run
// at load, and become part of whatever the blocks define.
func (x *extractor) compound(n syntax.Node, owner int32) {
	outer := x.guard
	x.nesting++
	for part := range n.All() {
		switch kind := part.Kind(); {
		case kind == "comment" || kind == ":":
		case !part.Named():
			if x.Hashing {
				x.guard = lang.Fold(x.guard, hashOf(part))
			}
		case kind == "block":
			for statement := range part.Children() {
				if statement.Kind() == "case_clause" {
					x.compound(statement, owner)
				} else {
					x.statement(statement, owner)
				}
			}
		case strings.HasSuffix(kind, "_clause") && kind != "with_clause" && kind != "if_clause":
			x.compound(part, owner)
			if x.Hashing {
				x.guard = lang.Fold(x.guard, hashOf(part.Field("condition")))
			}
		default:
			x.bindTargets(part, owner)
			x.class = owner
			x.run(owner, part)
			if x.Hashing {
				x.guard = lang.Fold(x.guard, hashOf(part))
			}
		}
	}
	x.guard = outer
	x.nesting--
}

// bindTargets binds the globals that a loop, a with or a walrus sets. Their
// values come from the load itself.
func (x *extractor) bindTargets(n syntax.Node, owner int32) {
	if owner != lang.LoadSymbol {
		return
	}
	bind := func(name string) { x.bind(name, lang.Ref{Kind: lang.Local, Index: lang.LoadSymbol}) }
	if n.Role() == "left" {
		eachTarget(n, bind)
	}
	for part := range n.Descendants() {
		switch part.Kind() {
		case "as_pattern_target":
			eachTarget(part, bind)
		case "named_expression":
			bind(part.Field("name").Text())
		}
	}
}

// eachTarget visits the names in the target of an assignment, and reports
// whether it has nothing but names.
func eachTarget(n syntax.Node, visit func(name string)) bool {
	switch n.Kind() {
	case "identifier":
		visit(n.Text())
		return true
	case "attribute", "subscript":
		return false
	}
	plain := true
	for part := range n.Children() {
		plain = eachTarget(part, visit) && plain
	}
	return plain
}

// Globals that pytest or the interpreter reads from a module that it loads.
var isModuleSetting = lang.Words(`pytestmark pytest_plugins collect_ignore collect_ignore_glob __test__ __path__
	pytest_generate_tests setUpModule setup_function setup_module tearDownModule teardown_function teardown_module`)

func (x *extractor) assignment(n syntax.Node, owner int32) {
	var names []string
	plain, value := true, n
	for value.Kind() == "assignment" || value.Kind() == "augmented_assignment" {
		plain = eachTarget(value.Field("left"), func(name string) { names = append(names, name) }) && plain
		value = value.Field("right")
	}
	// "+=" changes a list in place, for every module that imported it.
	if !plain || n.Kind() == "augmented_assignment" && names[0] != "__all__" {
		x.run(owner, n)
	}
	if owner != lang.LoadSymbol {
		x.attribute(n, value, names, owner)
		return
	}
	if name, _ := x.qualify(value.Field("function")); value.Kind() == "call" && !isInertCall(name) {
		x.pause()
	}
	for _, name := range names {
		x.global(name, n, value, n.Kind() == "assignment" && len(names) == 1)
	}
}

// global reads the assignment n for one of its names. Sole is set if the name
// gets the value itself.
func (x *extractor) global(name string, n, value syntax.Node, sole bool) {
	symbol := x.declare(name, lang.Value, n)
	x.hash(symbol, n)
	x.annotation(symbol, n.Field("type"), true)
	switch alias := dotted(value); {
	case name == "pytest_plugins":
		x.loadPlugins(symbol, value)
	case alias != "" && sole && alias != name && !isModuleSetting(name) && name != "__getattr__":
		x.requireBound(alias)
		x.bind(name, lang.Ref{Kind: lang.Scoped, Name: alias})
	default:
		x.evaluate(symbol, value)
		x.describeValue(symbol, value)
	}
	x.notePath(name, value, sole)
	if value.Exists() {
		x.define(name, symbol, n)
	}
	switch {
	case isModuleSetting(name):
		x.AtLoad(symbol)
	case name == "__getattr__":
		x.bind(lang.Fallback, lang.Ref{Kind: lang.Local, Index: symbol})
	case name == "__all__":
		x.noteExports(value)
	}
}

func (x *extractor) describeValue(symbol int32, value syntax.Node) {
	switch value.Kind() {
	case "call":
		if ref, ok := x.holds(value); ok {
			ref.Use = lang.Yields
			x.Add(symbol, ref)
		}
		fallthrough
	case "lambda", "conditional_expression", "subscript", "attribute":
		x.Symbols[symbol].Flags |= lang.Computed
	}
}

// attribute reads an assignment in a class body, which is part of the class.
func (x *extractor) attribute(n, value syntax.Node, names []string, class int32) {
	x.annotation(class, n.Field("type"), true)
	x.evaluate(class, value)
	for _, name := range names {
		x.attributes[attribute{class, name}] = true
		if name == "__test__" {
			x.testSwitch(class, n, value)
		}
		if strings.HasPrefix(name, "test") && value.Kind() != "none" && !isLiteral(value) {
			x.Symbols[class].Flags |= lang.Computed
		}
	}
}

// testSwitch makes a member of __test__, with which a class tells pytest whether
// to collect it. The member is Private if the answer is no.
func (x *extractor) testSwitch(class int32, n, value syntax.Node) {
	owner := x.Symbols[class].Name
	symbol := x.declare(owner+".__test__", lang.Value, n)
	x.Symbols[symbol].Owner = owner
	if value.Kind() == "false" && x.nesting == 0 {
		x.Symbols[symbol].Flags |= lang.Private
	}
}

func isLiteral(n syntax.Node) bool {
	switch n.Kind() {
	case "string", "integer", "float", "true", "false", "none", "list", "tuple", "dictionary", "set", "concatenated_string":
		return true
	}
	return false
}

// loadPlugins reads pytest_plugins, whose modules are loaded and no more.
func (x *extractor) loadPlugins(symbol int32, list syntax.Node) {
	x.symbol = symbol
	plugins := []syntax.Node{list}
	if list.Kind() != "string" && isLiteral(list) {
		plugins = slices.Collect(list.Children())
	}
	for _, plugin := range plugins {
		if plugin.Kind() != "string" {
			x.evaluate(symbol, plugin)
		}
		x.Add(lang.LoadSymbol, lang.Ref{Kind: lang.Loads, Index: x.Import(moduleImport(x.pattern(plugin)))})
	}
	if !isLiteral(list) {
		x.Add(lang.LoadSymbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
		for part := range list.Descendants() {
			if part.Kind() == "string" {
				x.Add(lang.LoadSymbol, lang.Ref{Kind: lang.Loads, Index: x.Import(moduleImport(x.pattern(part)))})
			}
		}
	}
}
