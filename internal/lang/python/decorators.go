package python

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// decorator reads one decorator of a symbol.
func (x *extractor) decorator(symbol int32, short string, decorator, def syntax.Node) {
	callee, args := decorator, syntax.Node{}
	if decorator.Kind() == "call" {
		callee, args = decorator.Field("function"), decorator.Field("arguments")
	}
	name, via := x.qualify(callee)
	if mark := x.sole[callee.Text()].Field("right"); strings.HasPrefix(mark.Text(), "pytest.mark.") {
		name = "pytest.mark." + callee.Text() // as after "slow = pytest.mark.slow"
	}
	last := lastPart(dotted(callee))
	kind := x.Symbols[symbol].Kind
	dispatcher, isGlobal := x.Lookup(callee.Field("object").Text())
	switch {
	case via >= 0 && strings.HasPrefix(name, "pytest") && strings.HasSuffix(last, "fixture"):
		x.evaluate(symbol, args)
		x.fixture(symbol, short, args)
	case name == "dataclasses.dataclass":
		x.hash(lang.LoadSymbol, decorator)
		x.hashFields(def)
	case name == "enum.unique", name == "enum.verify":
		x.hash(lang.LoadSymbol, decorator)
		x.hashMembers(def)
	case name == "functools.singledispatch":
		x.dispatchers = append(x.dispatchers, symbol)
	case last == "register" && isGlobal && slices.Contains(x.dispatchers, dispatcher):
		x.Add(dispatcher, lang.Ref{Kind: lang.Local, Index: symbol})
		// Registering fails unless the type is a class.
		x.run(symbol, args)
		x.run(symbol, def.Field("parameters").Child(0).Field("type"))
	case isInertDecorator(name) || isInertCall(name), kind == lang.Method && (last == "setter" || last == "getter" || last == "deleter"):
		x.evaluate(symbol, decorator)
		if last == "setter" || strings.HasSuffix(last, "property") {
			x.Symbols[symbol].Flags |= lang.Property
		}
	default:
		x.run(symbol, decorator)
		x.mayBeKept(symbol, short, decorator, def)
		if kind == lang.Type {
			x.Symbols[symbol].Flags |= lang.Computed
			if via >= 0 {
				x.Add(symbol, lang.Ref{Kind: lang.Local, Index: symbol, Use: lang.Exposed, Via: via})
			}
		} else if owner, ok := x.Lookup(x.Symbols[symbol].Owner); ok && makesTests(last) {
			x.Symbols[owner].Flags |= lang.Computed
		}
	}
}

// mayBeKept notes that a decorator that is not known may store or call a symbol,
// which is then reached wherever the file is loaded, unless the linker finds
// that it only wraps. A method that needs an instance is reached with its class.
func (x *extractor) mayBeKept(symbol int32, short string, decorator, def syntax.Node) {
	callee := decorator
	if decorator.Kind() == "call" {
		callee = decorator.Field("function")
	}
	kind, receiver := x.Symbols[symbol].Kind, parameterName(def.Field("parameters").Child(0))
	isTest := strings.HasPrefix(short, "test") && kind != lang.Type && (x.forPytest || kind == lang.Method)
	isBound := kind == lang.Method && (receiver == "self" || receiver == "cls")
	switch {
	case isTest && makesTests(lastPart(dotted(callee))):
		x.AtLoad(symbol)
	case isTest && x.forPytest:
	case isBound && dotted(callee) == "":
		x.Symbols[symbol].Flags |= lang.Implicit
	case !isBound && x.Symbols[symbol].Owner != "", dotted(callee) == "":
		x.AtLoad(symbol)
	case callee == decorator:
		x.Add(symbol, lang.Ref{Kind: lang.Scoped, Name: dotted(callee), Use: lang.Decorates})
	default:
		x.Add(symbol, lang.Ref{Kind: lang.Scoped, Name: dotted(callee), Use: lang.MakesDecorator})
	}
}

func (x *extractor) fixture(symbol int32, name string, args syntax.Node) {
	always := false
	for arg := range args.Children() {
		switch value := arg.Field("value"); arg.Field("name").Text() {
		case "name":
			name = x.pattern(value)
		case "autouse":
			always = value.Kind() != "false"
		}
		always = always || arg.Kind() == "dictionary_splat"
	}
	x.Symbols[symbol].Flags |= lang.Fixture
	x.Symbols[symbol].Title = name
	if x.nesting > 0 {
		x.Symbols[symbol].Flags |= lang.Computed
	}
	switch {
	case !always && !strings.Contains(name, "*") && !isPluginFixture(name):
	case x.Symbols[symbol].Kind == lang.Method:
		x.Symbols[symbol].Flags |= lang.Implicit
	default:
		x.AtLoad(symbol)
	}
}

var isCompiler = lang.Words(`cfunc compile function guvectorize jit kernel njit script stencil vectorize`)

// isCompiled reports whether a decorator may translate a function, which then has
// an effect without ever being called.
func isCompiled(definition syntax.Node) bool {
	for decorator := range definition.Children() {
		callee := decorator.Child(0)
		if callee.Kind() == "call" {
			callee = callee.Field("function")
		}
		if decorator.Kind() == "decorator" && isCompiler(lastPart(dotted(callee))) {
			return true
		}
	}
	return false
}

// Decorators that change only what comes of using a function. Nothing can tell
// that one has gone unless it names the function.
var isManner = lang.Words(`classmethod contextlib.asynccontextmanager contextlib.contextmanager functools.cached_property
	property staticmethod`)

func (x *extractor) hashDecorator(symbol int32, decorator syntax.Node, kind lang.SymbolKind) {
	if !x.Hashing {
		return
	}
	if name, _ := x.qualify(decorator.Child(0)); kind == lang.Method && isManner(name) {
		x.MixBody(symbol, hashOf(decorator))
	} else {
		x.hash(symbol, decorator)
	}
}
