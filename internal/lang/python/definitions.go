package python

import (
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// definition reads a def or a class. Whole includes its decorators.
func (x *extractor) definition(whole, def syntax.Node, owner int32) {
	short := def.Field("name").Text()
	name, kind, ownerName := short, lang.Function, ""
	if owner != lang.LoadSymbol {
		ownerName = x.Symbols[owner].Name
		name, kind = ownerName+"."+short, lang.Method
	}
	if def.Kind() == "class_definition" {
		kind = lang.Type
	}
	symbol := x.declare(name, kind, whole)
	x.Symbols[symbol].Owner = ownerName
	if kind == lang.Method && x.nesting > 0 {
		x.Symbols[symbol].Flags |= lang.Computed
	}
	for decorator := range whole.Children() {
		if decorator.Kind() == "decorator" {
			x.hashDecorator(symbol, decorator, kind)
			if x.Hashing && kind == lang.Method && !strings.HasPrefix(short, "test") {
				x.Symbols[symbol].Shape = lang.Fold(x.Symbols[symbol].Shape, hashOf(decorator))
			}
			x.decorator(symbol, short, decorator.Child(0), def)
		}
	}
	x.noteExamples(docstring(def.Field("body")).Text())
	if kind == lang.Type {
		x.classBody(symbol, def)
	} else {
		x.signature(symbol, short, def)
		if x.Symbols[symbol].Flags |= lang.Sealed; isCompiled(whole) {
			x.Symbols[symbol].Flags &^= lang.Sealed
		}
	}
	switch {
	case owner == lang.LoadSymbol:
		x.define(short, symbol, whole)
	case kind == lang.Type:
		// Outside code reads the likes of "class Meta", and calls their methods.
		x.Add(owner, lang.Ref{Kind: lang.Local, Index: symbol})
	}
}

func (x *extractor) signature(symbol int32, name string, def syntax.Node) {
	x.hashFunction(symbol, def)
	for parameter := range def.Field("parameters").Children() {
		x.annotation(symbol, parameter.Field("type"), true)
		x.evaluate(symbol, parameter.Field("value"))
		if name := parameterName(parameter); name != "" && name != "self" && name != "cls" && !parameter.Field("value").Exists() {
			x.request(symbol, name, lang.Injected)
		}
	}
	x.annotation(symbol, def.Field("return_type"), true)
	x.bodies = append(x.bodies, body{symbol, def})

	flags := &x.Symbols[symbol].Flags
	isSpecial := strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
	if x.Symbols[symbol].Kind == lang.Method {
		switch {
		case name == "__init_subclass__":
			*flags |= lang.Implicit
			owner, _ := x.Lookup(x.Symbols[symbol].Owner)
			x.Symbols[owner].Flags |= lang.Registers
		case name == "__getattr__" || name == "__getattribute__":
			*flags |= lang.Implicit
			owner, _ := x.Lookup(x.Symbols[symbol].Owner)
			x.Symbols[owner].Flags |= lang.Forwards
		case isSpecial || isProtocolMethod(name) || strings.HasPrefix(name, "pytest_"):
			*flags |= lang.Implicit
		case strings.HasPrefix(name, "__"):
			*flags |= lang.Private
		case strings.HasPrefix(name, "test") && *flags&lang.Fixture == 0:
			*flags |= lang.ByName
		}
		return
	}
	switch {
	case name == "__getattr__":
		x.hashRefusal(def)
		x.bind(lang.Fallback, lang.Ref{Kind: lang.Local, Index: symbol})
	case isModuleHook(name) && (x.forPytest || strings.Contains(strings.ToLower(name), "module")):
		x.AtLoad(symbol)
	case strings.HasPrefix(name, "pytest_"):
		x.AtLoad(symbol)
		if !isFolderHook(name) && !strings.HasPrefix(name, "pytest_runtest_") {
			*flags |= lang.Session
		}
	}
}

// hashFunction keeps the body apart from what shows without a call: the signature,
// the docstring, and whether it is a generator.
func (x *extractor) hashFunction(symbol int32, def syntax.Node) {
	if !x.Hashing {
		return
	}
	body := def.Field("body")
	x.MixBody(symbol, hashOf(body))
	for part := range def.All() {
		if part != body && part.Kind() != "comment" && part.Kind() != "line_continuation" {
			x.hash(symbol, part)
		}
	}
	x.hash(symbol, docstring(body))
	if yields(body) {
		x.MixText(symbol, "yield")
	}
}

func yields(n syntax.Node) bool {
	for child := range n.Children() {
		if kind := child.Kind(); kind == "yield" || kind != "function_definition" && kind != "lambda" && yields(child) {
			return true
		}
	}
	return false
}

// hashRefusal makes the load depend on how a module's __getattr__ treats the
// names that it does not know. Importing asks for such names, like __path__.
func (x *extractor) hashRefusal(def syntax.Node) {
	asked := parameterName(def.Field("parameters").Child(0))
	for statement := range def.Field("body").Children() {
		condition := statement.Field("condition")
		if statement.Kind() == "if_statement" && !statement.Field("alternative").Exists() && condition.Child(0).Text() == asked &&
			(condition.Find("==").Exists() || condition.Find("in").Exists()) {
			statement = condition
		}
		if x.Hashing {
			x.MixBody(lang.LoadSymbol, hashOf(statement))
		}
	}
}

func parameterName(parameter syntax.Node) string {
	for parameter.Exists() && parameter.Kind() != "identifier" {
		parameter = parameter.Child(0)
	}
	return parameter.Text()
}

// request records that a symbol asks for a fixture.
func (x *extractor) request(symbol int32, name string, use lang.Use) {
	if strings.Contains(name, "*") {
		name = "*"
	}
	x.Add(symbol, lang.Ref{Kind: lang.Requests, Name: name, Use: use})
	if name == "client" || name == "live_server" {
		x.request(symbol, "app", use) // as pytest-flask's fixtures do
	}
}

func (x *extractor) classBody(symbol int32, def syntax.Node) {
	bases := def.Field("superclasses")
	if bases.Child(0).Exists() {
		x.hash(symbol, bases)
	}
	x.hash(symbol, def.Field("type_parameters"))
	for base := range bases.Children() {
		x.evaluate(symbol, base)
		x.base(symbol, base)
		if name, _ := x.qualify(base); name == "typing.NamedTuple" {
			x.hashFields(def)
		}
	}
	outer, enclosing, nesting := x.guard, x.class, x.nesting
	x.guard, x.nesting = 0, 0
	doc := docstring(def.Field("body"))
	for statement := range def.Field("body").Children() {
		if !isDefinition(statement) {
			x.hash(symbol, statement)
		}
		if statement != doc {
			x.statement(statement, symbol)
		}
	}
	x.guard, x.class, x.nesting = outer, enclosing, nesting
}

func isDefinition(n syntax.Node) bool { return strings.HasSuffix(n.Kind(), "_definition") }

func (x *extractor) base(class int32, base syntax.Node) {
	if base.Kind() == "keyword_argument" {
		if name, _ := x.qualify(base.Field("value")); name != "abc.ABCMeta" && base.Field("name").Text() == "metaclass" &&
			!x.isInertMetaclass(x.sole[base.Field("value").Text()]) {
			x.Symbols[class].Flags |= lang.Registers
			// A metaclass may call any of the class's methods, and make more.
			if _, via := x.qualify(base.Field("value")); via >= 0 {
				x.Add(class, lang.Ref{Kind: lang.Local, Index: class, Use: lang.Exposed, Via: via})
			}
		}
		return
	}
	if base.Kind() == "subscript" {
		base = base.Field("value")
	}
	name, via := x.qualify(base)
	switch {
	case isInertBase(name), via < 0 && (isBuiltinError(name) || !x.hasStar && (strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Warning"))):
	case dotted(base) == "":
		x.Symbols[class].Flags |= lang.Open | lang.Registers | lang.Computed
	case via < 0 && isBuiltinType(name):
		x.Symbols[class].Flags |= lang.Open
	default:
		x.Add(class, lang.Ref{Kind: lang.Scoped, Name: dotted(base), Use: lang.Extends})
	}
}

var isLateHook = lang.Words(`__call__ __contains__ __instancecheck__ __iter__ __len__ __repr__ __str__ __subclasscheck__`)

// isInertMetaclass reports whether a class of this file, as a metaclass, runs
// nothing of its own while a class is made.
func (x *extractor) isInertMetaclass(class syntax.Node) bool {
	bases := class.Field("superclasses")
	if name, _ := x.qualify(bases.Child(0)); name != "type" && name != "abc.ABCMeta" || bases.Child(1).Exists() {
		return false
	}
	for statement := range class.Field("body").Children() {
		if statement.Kind() != "expression_statement" && !isLateHook(statement.Field("name").Text()) ||
			strings.HasPrefix(statement.Child(0).Field("left").Text(), "__") {
			return false
		}
	}
	return true
}
