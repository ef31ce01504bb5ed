// Package ruby reads Ruby source, and resolves what it requires.
//
// The names of methods cannot be trusted, so a class counts as a whole. A constant leads
// to every class or module of that name, in whichever namespace and file. That covers
// autoloading and reopened classes alike, and a require need only lead to what runs at
// load. The tests of one file are selected together.
package ruby

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/lang/syntax"
)

// Language is Ruby's row in the table of languages.
var Language = &lang.Language{
	Name: "ruby", Title: "Ruby", Claim: flat.Claims(".rb .rake .ru"), Extract: extract, NewResolver: newResolver, Public: flat.Public, Flat: true, KeepsCR: true,
}

var dialect = &flat.Dialect{
	Grammar:  syntax.Ruby,
	IsName:   lang.Words(`constant identifier`),
	IsMember: lang.Words(``),
	IsString: lang.Words(`bare_string bare_symbol character delimited_symbol heredoc_body regex string subshell`),
}

// These start names that no constant has, by which code meets what it does not name.
const (
	// defined leads to what runs when a class is derived from, or a module mixed in.
	defined = "<defined>"
	// derived leads to the classes that derive from one or mix it in, and by itself to all such.
	derived = "<derived>"
	// shared and factory lead to shared examples and factories. With "*" they lead to all.
	shared  = "<shared>"
	factory = "<factory>"
	// outermost starts the name of one of Ruby's own classes, where no namespace can have another in its place.
	outermost = "::"
	// application leads to all that a request to a Rails application may run.
	application = "<application>"
)

type extractor struct {
	*flat.Reader
	// stem is the file's name without its extension.
	stem string
	// scope is the class or module being read, and method the name of the method.
	scope  *scope
	method string
	// last is the symbol of the latest statement, to which a here document belongs.
	last int32
	// suite is the symbol for all that the file's tests share, or 0.
	suite int32
	// globs holds the patterns that the file has listed so far, and paths its variables that may hold one.
	globs []string
	paths map[string]string
	// evaluates is set if strings may be code, and inFactory while a factory is read.
	evaluates, inFactory bool
	// drawsRoutes is set if "get" declares a route, and makes no request.
	drawsRoutes bool
	nesting     lang.Nesting
}

// A scope is a class or a module, or with no name the top of the file.
type scope struct {
	syntax.Node
	name string
	// path is the name with those around it: "Shop::Cart".
	path    string
	isTests bool
	// values holds the symbols of the constants that its body has assigned so far.
	values map[string]int32
}

func extract(file, src string, hash bool) *lang.File {
	return dialect.Read(src, hash, func(r *flat.Reader, root syntax.Node) {
		name := path.Base(file)
		e := &extractor{Reader: r, stem: strings.TrimSuffix(name, path.Ext(name)), scope: &scope{}, paths: map[string]string{}, evaluates: strings.Contains(src, "eval")}
		r.Visit, e.drawsRoutes = e.visit, name == "routes.rb"
		if isTestName(name) {
			e.suiteSymbol()
		}
		e.Check(lang.LoadSymbol, root)
		e.readBody(root)
		if e.finishSuite(); e.Flags&lang.Doubtful != 0 {
			// One stray "end" moves all that follows it.
			e.Flags |= lang.Broken
			e.salvage(src)
		}
	})
}

func (e *extractor) readBody(body syntax.Node) {
	for n := range body.All() {
		switch kind := n.Kind(); {
		case n.IsComment():
			if text := n.Text(); isMagicComment(text) && e.scope.name == "" {
				e.MixText(lang.LoadSymbol, strings.TrimSpace(text))
			}
		case kind == "heredoc_body":
			e.Take(e.last, n)
		case kind == "body_statement":
			e.readBody(n)
		case kind == "class", kind == "module":
			e.class(n)
		case kind == "singleton_class" && n.Field("value").Kind() == "self" && e.scope.name != "":
			e.MixText(e.owner(), "class << self")
			e.readBody(n)
			e.MixText(e.owner(), "end")
		case kind == "method", kind == "singleton_method" && n.Field("object").Kind() == "self":
			e.function(n)
		case kind == "assignment" && n.Field("left").Kind() == "constant":
			e.constant(n)
		case n.Role() == "name", n.Role() == "superclass", n.Role() == "value", kind == "empty_statement":
		case n.Named():
			e.statement(n)
		}
	}
}

func isMagicComment(text string) bool {
	text = strings.ReplaceAll(strings.ToLower(text), "-", "_")
	return slices.ContainsFunc([]string{"frozen_string_literal:", "coding:", "shareable_constant_value:"}, func(key string) bool { return strings.Contains(text, key) })
}

// owner returns the symbol of the class or module being read. One that only holds
// others never gets a symbol, or each use of a namespace would load all its files.
func (e *extractor) owner() int32 {
	if e.scope.name == "" {
		return lang.LoadSymbol
	}
	at := e.Top(e.scope.name, lang.Type, e.scope.Node)
	e.Symbols[at].Flags |= lang.Exported
	return at
}

// pass declares a name that only leads to something else.
func (e *extractor) pass(name string) int32 {
	return e.Declare(lang.PassedPrefix+hubName(name), lang.Value, 0, 0)
}

// hubName hides the dots of a title, which would divide a symbol's name.
func hubName(name string) string { return strings.ReplaceAll(name, ".", "·") }

func (e *extractor) use(symbol int32, name string) { e.Refer(symbol, hubName(name), lang.Used) }

func (e *extractor) link(from, to int32) { e.Add(from, lang.Ref{Kind: lang.Local, Index: to}) }

// lastName returns "Cart" for Shop::Cart, and "" for what is no constant.
func lastName(n syntax.Node) string {
	if n.Kind() == "scope_resolution" {
		n = n.Field("name")
	}
	if n.Kind() != "constant" {
		return ""
	}
	return n.Text()
}

func (e *extractor) function(n syntax.Node) {
	name := n.Field("name").Text()
	e.method = name
	defer func() { e.method = "" }()
	if e.scope.name == "" {
		e.last = e.Top(name, lang.Function, n)
		e.Symbols[e.last].Flags |= lang.Exported
		// It is a method of every object, and may take the place of one that outside code calls.
		if e.TakeFunction(e.last, n, n.Field("body")); isKernelMethod(name) {
			e.AtLoad(e.last)
		}
		return
	}
	// Its place decides whether it is private.
	e.MixText(e.owner(), name)
	e.last = e.Member(e.scope.name, name, lang.Method, n)
	e.Symbols[e.last].Flags |= lang.Implicit
	e.TakeFunction(e.last, n, n.Field("body"))
	if e.scope.isTests && strings.HasPrefix(name, "test_") {
		e.test(e.last, e.scope.path+"::"+name)
	} else if isHook(name) {
		e.hook(n)
	}
	if isCore(e.scope.path) {
		e.link(e.pass(name), e.last)
	}
}

func (e *extractor) constant(n syntax.Node) {
	name, value := n.Field("left").Text(), n.Field("right")
	at := e.Top(name, lang.Value, n)
	e.Symbols[at].Flags |= lang.Exported
	e.MixText(at, e.scope.path)
	if e.TakeShape(at, value); !isPlain(value) {
		e.AtLoad(at)
	}
	if _, ok := e.Lookup(e.scope.name); ok {
		e.link(e.owner(), at)
	}
	if value.Field("receiver").Text() == "Class" {
		e.derive(name, lastName(value.Field("arguments").Child(0)))
	}
	if e.scope.name != "" {
		e.scope.values[name] = at
	} else {
		e.declareOutermost(name)
	}
	e.last, e.paths[name] = at, e.pathOf(value)
}

var isHarmlessCall = lang.Words(`freeze lambda proc to_set Class.new Data.define Mutex.new Object.new Set.new Struct.new`)

// isPlain reports whether making a value runs none of the project's code, and needs none.
func isPlain(n syntax.Node) bool {
	switch method := n.Field("method").Text(); n.Kind() {
	case "lambda", "block", "do_block":
		return true
	case "constant", "identifier", "scope_resolution":
		return false
	case "call":
		if receiver := n.Field("receiver"); isHarmlessCall(receiver.Text() + "." + method) {
			return isPlain(n.Field("arguments")) || n.Field("arguments").Text() == "(StandardError)"
		} else if isHarmlessCall(method) {
			return isPlain(receiver)
		}
		return false
	}
	for child := range n.Children() {
		if !isPlain(child) {
			return false
		}
	}
	return true
}

// These change nothing but the class in whose body they stand.
var isOwnMacro = lang.Words(`alias_method attr attr_accessor attr_reader attr_writer def_delegator def_delegators define_method
	define_singleton_method delegate deprecate_constant extend include module_function prepend private private_class_method
	private_constant protected public public_class_method ruby2_keywords`)

// statement takes what runs as a file or the body of a class is loaded.
func (e *extractor) statement(n syntax.Node) {
	method, args := n.Field("method").Text(), n.Field("arguments")
	if n.Kind() == "identifier" {
		method = n.Text()
	}
	isBare := !n.Field("receiver").Exists()
	switch {
	case e.testStatement(n):
		return
	case isBare && isRequire(method):
		e.last = lang.LoadSymbol
	case isBare && method == "autoload" && args.Child(0).Kind() == "simple_symbol":
		e.last = e.pass(args.Child(0).Text()[1:])
		e.declareOutermost(args.Child(0).Text()[1:])
	case e.scope.name == "", e.scope.isTests:
		e.last = e.owner()
	default:
		e.last = e.owner()
		if isBare && isOwnMacro(method) || n.Kind() == "alias" || n.Kind() == "assignment" && n.Field("left").IsLeaf() && isPlain(n.Field("right")) {
			// It may still fail, and the whole load with it.
			e.MixTokens(lang.LoadSymbol, n)
		} else {
			// It may enter the class in some registry.
			e.use(lang.LoadSymbol, e.scope.name)
		}
	}
	at := e.last
	e.Take(at, n)
	e.last = at
}
