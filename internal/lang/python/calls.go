package python

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

func (x *extractor) call(n syntax.Node) {
	function, list := n.Field("function"), n.Field("arguments")
	name, via := x.qualify(function)
	method := function.Field("attribute").Text()
	if x.eager && !x.loading && !isInertCall(name) && !isInertMethod(method, function.Child(0)) && (name != "re.compile" || !x.compilesQuietly(list)) {
		x.hash(lang.LoadSymbol, n)
		x.loading = true
		defer func() { x.loading = false }()
	}
	if list.Kind() != "argument_list" {
		x.walk(function)
		x.walk(list)
		return
	}
	if (isPathCall(name) || method == "joinpath") && x.joinedPath(n) {
		return
	}
	args := slices.Collect(list.Children())
	x.walk(function)
	if len(args) > 0 {
		x.fileCall(name, method, args[0])
	}
	x.reflectiveCall(function, name, method, list.Child(0))
	switch {
	case name == "logging.getLogger" && len(args) == 1 && args[0].Kind() == "string":
		return
	case len(args) > 1 && (isAttributeCall(name) || isAttributeMethod(function)):
		args = x.attributeCall(name, args)
	default:
		x.dynamicCall(name, method, args)
	}
	if via >= 0 && mayCallBack(name) {
		x.expose(via, args...)
	}
	patching := x.patching
	x.patching = method == "patch" || method == "setattr" || strings.HasSuffix(name, "patch")
	for _, arg := range args {
		x.walk(arg)
	}
	x.patching = patching
}

func (x *extractor) anything(reach string) { x.use(lang.Ref{Kind: lang.Anything, Name: reach}) }

// dynamicCall notes calls whose target no name in the source gives away.
func (x *extractor) dynamicCall(name, method string, args []syntax.Node) {
	var first syntax.Node
	if len(args) > 0 {
		first = argumentValue(args[0])
	}
	switch {
	case name == "globals" || (name == "vars" || name == "locals") && len(args) == 0 && len(x.scopes) == 0:
		// The module's names may be read, and more may be made.
		x.use(lang.Ref{Kind: lang.Scoped})
		x.bind(lang.Fallback, lang.Ref{Kind: lang.Local, Index: x.symbol})
	case isImportCall(name):
		x.dynamicImport(name, args)
	case isCodeRunner(name), strings.HasPrefix(method, "runpytest"), strings.HasPrefix(name, "doctest."):
		x.anything(lang.ReachProject)
		if name == "exec" && x.eager {
			x.bind(lang.Fallback, lang.Ref{Kind: lang.Local, Index: lang.LoadSymbol})
		}
	case isProcessCall(name):
		x.command(first)
	case name == "asyncio.create_subprocess_exec", strings.HasPrefix(name, "os.exec"):
		x.addCommand(args)
	case strings.HasPrefix(name, "os.spawn"), strings.HasPrefix(name, "os.posix_spawn"):
		x.anything(lang.ReachProcess)
	case name == "inspect.getmembers":
		x.use(lang.Ref{Kind: lang.Member, Name: "*"})
		x.use(lang.Ref{Kind: lang.Member, Name: "_*"})
	case strings.HasSuffix(name, "entry_points"):
		x.each(func(symbol int32) { x.AddModule(symbol, lang.Import{Kind: lang.EntryPoints}) })
	case isListingCall(name) || isListingMethod(method):
		x.use(lang.Ref{Kind: lang.Lists})
	case isFixtureCall(method) || isFixtureCall(lastPart(name)):
		for _, arg := range args {
			x.request(x.symbol, x.pattern(arg), lang.Used)
		}
	default:
		if module, _, _ := strings.Cut(name, "."); isNetworkModule(module) || strings.HasPrefix(name, "urllib.request.") {
			x.anything(lang.ReachNetwork)
		}
	}
}

func argumentValue(arg syntax.Node) syntax.Node {
	if arg.Kind() == "keyword_argument" {
		return arg.Field("value")
	}
	return arg
}

func (x *extractor) dynamicImport(function string, args []syntax.Node) {
	if len(args) == 0 {
		return
	}
	name := argumentValue(args[0])
	spec := x.pattern(name)
	if rest, ok := strings.CutPrefix(spec, "*."); ok && strings.Contains(name.Text(), "__package__") {
		spec = "." + rest
	} else if ok && strings.Contains(name.Text(), "__name__") && x.isPackage {
		spec = "." + rest
	} else if strings.HasPrefix(spec, ".") && len(args) > 1 {
		switch anchor := argumentValue(args[1]); {
		case anchor.Text() == "__package__", anchor.Text() == "__name__" && x.isPackage:
		case strings.HasPrefix(spec, ".."):
			spec = "*"
		default:
			spec = x.pattern(anchor) + spec
		}
	}
	imp := moduleImport(spec)
	switch {
	case imp.Kind == lang.Pattern:
	case function == "runpy.run_module":
		imp = lang.Import{Kind: lang.Program, Spec: spec, Name: "-m"}
	case function == "__import__" && strings.Contains(spec, "."):
		root, _, _ := strings.Cut(spec, ".")
		x.each(func(symbol int32) { x.AddModule(symbol, lang.Import{Spec: root}) })
	case !strings.HasSuffix(function, "import_module") && function != "__import__" && function != "pytest.importorskip":
		imp.Kind = lang.Mention
	}
	x.noteDynamicSite(imp, name)
	x.each(func(symbol int32) { x.AddModule(symbol, imp) })
}

// subscript notes sys.modules[...], which hands out a module whole.
func (x *extractor) subscript(n syntax.Node) {
	if value := n.Child(0); strings.HasSuffix(value.Text(), "modules") {
		switch name, _ := x.qualify(value); {
		case name != "sys.modules":
		case n.Child(1).Text() == "__name__":
			x.use(lang.Ref{Kind: lang.Scoped})
			x.bind(lang.Fallback, lang.Ref{Kind: lang.Local, Index: x.symbol})
		case n.Child(1).Kind() == "string":
			x.each(func(symbol int32) { x.AddModule(symbol, lang.Import{Kind: lang.Mention, Spec: x.pattern(n.Child(1))}) })
		}
	}
}

// expose notes that values are handed to the code of an import.
func (x *extractor) expose(via int32, values ...syntax.Node) {
	for _, value := range values {
		switch value.Kind() {
		case "list", "tuple", "dictionary", "set":
			x.expose(via, slices.Collect(value.Children())...)
		case "pair", "keyword_argument":
			x.expose(via, value.Field("value"))
		default:
			if ref, ok := x.holds(value); ok {
				ref.Use, ref.Via = lang.Exposed, via
				x.use(ref)
			}
		}
	}
}

// holds returns the class, function or global that a value comes from.
func (x *extractor) holds(n syntax.Node) (lang.Ref, bool) {
	for range 4 {
		if n.Kind() == "call" {
			n = n.Field("function")
		}
		path := dotted(n)
		root, rest, _ := strings.Cut(path, ".")
		l := x.local(root)
		switch {
		case path == "self" && x.Symbols[x.symbol].Owner != "":
			owner, ok := x.Lookup(x.Symbols[x.symbol].Owner)
			return lang.Ref{Kind: lang.Local, Index: owner}, ok
		case l != nil && len(l.imports) > 0:
			return lang.Ref{Kind: lang.Imported, Index: l.imports[0].Index, Name: rest}, true
		case l != nil && rest == "":
			n = l.value
		default:
			return lang.Ref{Kind: lang.Scoped, Name: path}, l == nil && path != ""
		}
	}
	return lang.Ref{}, false
}
