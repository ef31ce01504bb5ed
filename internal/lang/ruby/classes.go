package ruby

import (
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

func (e *extractor) class(n syntax.Node) {
	name, base, outer := n.Field("name"), n.Field("superclass").Child(0), e.scope
	if lastName(name) == "" {
		e.Take(lang.LoadSymbol, n)
		return
	}
	s := &scope{Node: n, values: map[string]int32{}, name: lastName(name), path: strings.TrimPrefix(outer.path+"::"+name.Text(), "::")}
	if strings.HasPrefix(name.Text(), "::") {
		s.path = name.Text()[2:]
	}
	if outer.isTests && name.Kind() == "constant" {
		// Its name is often a common one, and other files need the outer name too.
		s.name = outer.name + "::" + s.name
	}
	s.isTests = n.Kind() == "class" && (isTestBase(base.Text()) || e.suite != 0 && base.Exists())
	e.scope = s
	defer func() { e.scope = outer }()

	if base.Exists() || !n.Field("body").Exists() || n.Kind() == "class" && fold(s.name) == fold(e.stem) {
		e.Take(e.owner(), base)
	}
	if base.Exists() {
		e.MixTokens(lang.LoadSymbol, base)
		e.derive(s.name, lastName(base))
	}
	if s.isTests {
		e.use(e.suiteSymbol(), s.name)
	}
	e.readBody(n)
	at, declared := e.Lookup(s.name)
	if !declared {
		return
	}
	e.MixText(at, n.Kind()+" "+s.path)
	e.MixText(e.pass(defined+s.name), s.path)
	e.followConventions(at, base.Text())
	e.declareOutermost(s.path)
	if !base.Exists() || isCore(s.path) {
		e.unlessOwn(s.path, s.name)
	}
}

// declareOutermost lets code outside any class reach a namesake of one of Ruby's own, if that is in no namespace.
func (e *extractor) declareOutermost(path string) {
	if isCoreClass(path) {
		e.use(e.pass(outermost+path), path)
	}
}

// salvage ties to the file's load all that its words may declare or use, where the grammar has failed.
func (e *extractor) salvage(src string) {
	e.MixText(lang.LoadSymbol, src)
	for line := range strings.Lines(src) {
		words := strings.FieldsFunc(line, isNoWord)
		for at, word := range words {
			if e.use(lang.LoadSymbol, word); at > 0 && (words[0] == "class" || words[0] == "module") && !strings.Contains(line, "< "+word) {
				e.link(e.pass(word), lang.LoadSymbol)
			}
		}
	}
}

// unlessOwn lets the file's load reach a name, unless the resolver vouches for what spec stands for.
func (e *extractor) unlessOwn(spec, name string) {
	at := e.Declare(lang.PassedPrefix+"<outside>"+spec, lang.Method, 0, 0)
	e.Add(at, lang.Ref{Kind: lang.Opens, Index: e.Import(lang.Import{Kind: lang.Base, Spec: spec})})
	e.use(at, name)
}

// derive records that a class derives from another, or mixes a module in.
func (e *extractor) derive(name, base string) {
	if name == "" || base == "" {
		return
	}
	e.use(lang.LoadSymbol, defined+base)
	e.use(e.pass(defined+name), defined+base)
	if e.scope.isTests {
		return
	}
	at := e.pass(derived + base)
	e.use(at, name)
	e.use(at, derived+name)
	e.use(e.pass(derived), name)
}

var isHook = lang.Words(`append_features const_added extended included inherited method_added prepended`)

// hook records a method that Ruby calls as another class is loaded.
func (e *extractor) hook(method syntax.Node) {
	e.use(e.pass(defined+e.scope.name), e.scope.name)
	// Unless the class that it is given only has its methods called, it may be kept.
	given, loose := method.Field("parameters").Child(0).Text(), 0
	for n := range method.Field("body").Descendants() {
		if n.Kind() == "identifier" && n.Text() == given && n.Role() != "receiver" {
			loose++
		}
	}
	if loose > 0 || strings.Contains(method.Text(), given+".new") || strings.Contains(method.Text(), given+".name") {
		e.use(e.last, derived+e.scope.name)
	}
}

var isCoreClass = lang.Words(`Array BasicObject BigDecimal Binding CSV Class Comparable Complex Data Date DateTime Dir Encoding Enumerable
	Enumerator Exception FalseClass File FileUtils Float Hash IO Integer JSON Kernel Logger MatchData Math Method Module NilClass Numeric
	Object OpenStruct Pathname Proc Process Random Range Rational Regexp Set StandardError String StringIO Struct Symbol Thread Time TrueClass URI YAML`)

// isCore reports whether a class is one of Ruby's own, whose objects come about without its name.
func isCore(path string) bool {
	outermost, _, _ := strings.Cut(path, "::")
	return isCoreClass(outermost)
}

var isKernelMethod = lang.Words(`== exit hash inspect load method_missing p print puts raise rand require respond_to_missing? sleep system to_s warn`)

// fold makes a constant and the name of its file equal.
func fold(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}
