package ruby

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

func isTestName(name string) bool {
	stem, isRuby := strings.CutSuffix(name, ".rb")
	return isRuby && (strings.HasSuffix(stem, "_spec") || strings.HasSuffix(stem, "_test") ||
		(strings.HasPrefix(stem, "test_") || strings.HasPrefix(stem, "spec_")) && !strings.Contains(stem, "helper"))
}

func isTestBase(base string) bool {
	return strings.HasSuffix(base, "Test") || strings.HasSuffix(base, "TestCase") || strings.HasSuffix(base, "::Spec")
}

// suiteSymbol returns the symbol for all that the file's tests share. It is a test too, with
// no title, and stands for those that are computed, inherited or shared.
func (e *extractor) suiteSymbol() int32 {
	if e.suite == 0 {
		e.suite = e.Declare(lang.TitlePrefix, lang.Function, 0, 0)
		e.Symbols[e.suite].Flags |= lang.Test | lang.Private
	}
	return e.suite
}

func (e *extractor) test(symbol int32, title string) {
	e.Test(symbol, title)
	e.link(symbol, e.suiteSymbol())
}

// finishSuite lets each test reach all of its file.
func (e *extractor) finishSuite() {
	if e.suite == 0 {
		return
	}
	for at := range e.Symbols {
		if int32(at) != e.suite && !strings.HasPrefix(e.Symbols[at].Name, lang.PassedPrefix) {
			e.link(e.suite, int32(at))
		}
	}
	// If no runner collects the file, its tests run with those of any that requires it.
	if e.Flags&lang.HasTests != 0 {
		e.link(e.pass(ownTests+e.stem), e.suite)
		e.unlessOwn(ownTests, ownTests+e.stem)
	}
}

var (
	isGroup   = lang.Words(`context describe example_group fcontext fdescribe feature xcontext xdescribe`)
	isExample = lang.Words(`example fit it scenario should specify test xit xspecify`)
	isShared  = lang.Words(`shared_context shared_examples shared_examples_for`)
	isSharing = lang.Words(`include_context include_examples it_behaves_like it_should_behave_like`)
	isFactory = lang.Words(`Fabricate Fabricator association attributes_for attributes_for_list build build_list build_pair build_stubbed
		build_stubbed_list create create_list create_pair generate`)
)

// testStatement takes a statement that makes tests, and reports whether it is one.
func (e *extractor) testStatement(n syntax.Node) bool {
	receiver, method := n.Field("receiver").Text(), n.Field("method").Text()
	switch {
	case e.scope.name == "" && (isShared(method) || method == "Fabricator") && e.testCall(lang.LoadSymbol, n, method):
		return true
	case !n.Field("block").Exists():
		return false
	case e.scope.name == "" && method == "define" && strings.HasPrefix(receiver, "Factory"):
		e.last = e.pass(factory)
		for inner := range n.Field("block").Field("body").Children() {
			if !e.testCall(e.last, inner, inner.Field("method").Text()) {
				e.Take(e.last, inner)
			}
		}
		return true
	case e.scope.isTests && receiver == "" && method == "test":
		title, ok := e.literal(n.Field("arguments").Child(0))
		if ok {
			e.example(n, e.scope.path+"::test_"+strings.Join(strings.Fields(title), "_"))
		}
		return ok
	case !isGroup(method) || receiver != "" && !strings.HasSuffix(receiver, "RSpec") || e.scope.name != "" && e.suite == 0:
		return false
	case receiver != "":
		e.Import(lang.Import{Kind: lang.Mention, Spec: usesRSpec})
	}
	e.Flags |= lang.HasTests
	e.suiteSymbol()
	e.MixText(e.suite, e.scope.path)
	e.group(n, "")
	return true
}

// title returns a description as RSpec joins it, after those of the groups around it.
func (e *extractor) title(n syntax.Node, outer string) (string, bool) {
	args := n.Field("arguments")
	title, ok := e.literal(args.Child(0))
	if lastName(args.Child(0)) != "" {
		title, ok = strings.TrimPrefix(args.Child(0).Text(), "::"), true
	}
	if second, isText := e.literal(args.Child(1)); isText && args.Child(1).Kind() == "string" {
		if lastName(args.Child(0)) == "" || strings.IndexAny(second, "#.:") != 0 {
			title += " "
		}
		title += second
	}
	return strings.TrimPrefix(outer+" > "+title, " > "), ok && title != ""
}

func (e *extractor) group(n syntax.Node, outer string) {
	title, ok := e.title(n, outer)
	if e.last = e.suite; !ok {
		e.Take(e.suite, n)
		return
	}
	block := n.Field("block")
	e.TakeAround(e.suite, n, block)
	for part := range block.All() {
		if part != block.Field("body") {
			e.inGroup(part, title)
			continue
		}
		for inner := range part.All() {
			e.inGroup(inner, title)
		}
	}
}

func (e *extractor) inGroup(n syntax.Node, outer string) {
	method := n.Field("method").Text()
	isOwn := n.Field("block").Exists() && !n.Field("receiver").Exists()
	switch title, ok := e.title(n, outer); {
	case isOwn && isGroup(method):
		e.group(n, outer)
	case isOwn && isExample(method) && ok:
		e.example(n, title)
	default:
		e.Take(e.suite, n)
	}
}

func (e *extractor) example(n syntax.Node, title string) {
	at := e.Top(lang.TitlePrefix+title, lang.Function, n)
	e.Symbols[at].Flags |= lang.Private
	e.test(at, title)
	e.Take(at, n)
	e.last = at
}

// testCall follows shared examples and factories, and reports whether it has taken all of the call.
func (e *extractor) testCall(symbol int32, n syntax.Node, method string) (done bool) {
	args, receiver := n.Field("arguments"), n.Field("receiver").Text()
	name, isLiteral := e.literal(args.Child(0))
	if !isLiteral {
		name = "*"
	}
	byGem := strings.HasPrefix(receiver, "Factory") || receiver == "Fabricate"
	switch {
	case isShared(method) && e.suite == 0 && isLiteral && !args.Child(1).Exists():
		// With metadata it is included without its name.
		e.define(shared, []string{name}, n)
		return true
	case isShared(method) && e.suite != 0 && symbol == lang.LoadSymbol:
		e.link(e.pass(shared+name), symbol)
	case isSharing(method):
		e.use(symbol, shared+name)
	case (method == "factory" || method == "Fabricator") && receiver == "" && isLiteral && e.method == "" && e.suite == 0:
		e.defineFactory(name, n)
		return true
	case isFactory(method) && (receiver == "" && args.Exists() || byGem), byGem && method == "lint":
		e.use(symbol, factory+name)
		e.use(symbol, factory)
	case isExample(method) && e.scope.isTests, isGroup(method) && strings.HasSuffix(receiver, "RSpec"):
		e.Flags |= lang.HasTests
	}
	return false
}

// define makes a symbol of a call that gives names to a block.
func (e *extractor) define(prefix string, names []string, n syntax.Node) int32 {
	at := e.Top(hubName(prefix+names[0]), lang.Value, n)
	for _, name := range append(names[1:], "*") {
		e.link(e.pass(prefix+name), at)
	}
	e.Take(at, n.Field("arguments"), n.Field("block"))
	return at
}

func (e *extractor) defineFactory(name string, n syntax.Node) {
	names, outer := []string{name}, e.inFactory
	for inner := range n.Field("arguments").Descendants() {
		if alias, ok := e.literal(inner); ok && !slices.Contains(names, alias) && strings.Contains(n.Field("arguments").Text(), "aliases") {
			names = append(names, alias)
		}
	}
	e.inFactory = true
	at := e.define(factory, names, n)
	e.inFactory = outer
	e.use(at, camelize(name))
	// A nested factory builds on those around it, and any may use the file's traits and sequences.
	for other := range e.Symbols[:at] {
		if outer && strings.HasPrefix(e.Symbols[other].Name, factory) {
			e.link(at, int32(other))
		}
	}
	e.pass(factory)
}
