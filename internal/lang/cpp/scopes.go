package cpp

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/text/ascii"
)

// This file divides a scope into declarations, and reads those that are no functions or variables.

// maxDepth bounds the nesting of scopes.
const maxDepth = 100

func (e *extractor) readScope(all span, in *scope) {
	for at := all.from; at < all.to; {
		at = max(at+1, e.readNext(span{at, all.to}, in))
	}
}

// readNext reads the declaration with which a span starts, and returns its end.
func (e *extractor) readNext(rest span, in *scope) int {
	at := rest.from
	switch t := e.tokens[at]; {
	case t.text == "inline" && e.is(at+1, "namespace"):
		// It decides what a name means in every file that includes this one.
		e.MixText(lang.LoadSymbol, "inline "+e.token(at+2).text)
		return at + 1
	case t.text == ";", t.text == "}", t.text == "export":
		return at + 1
	case in.class != 0 && isAccess(t.text) && (e.is(at+1, ":") || isAccess(e.token(at+1).text)):
		e.take(in.class, span{at, at + 1}, at)
		in.isKept = t.text == "private" || in.isKept && strings.EqualFold(strings.TrimPrefix(t.text, "Q_"), "slots")
		if e.is(at+1, ":") {
			return at + 2
		}
		return at + 1
	case t.text == "extern" && e.token(at+1).kind == quoted && e.is(at+2, "{"):
		e.compileOnly(span{at, at + 2})
		return at + 3
	case t.text == "namespace" && len(in.names) < maxDepth:
		if end := e.readNamespace(rest, in); end > 0 {
			return end
		}
	case isName(t):
		if end := e.readInvocation(rest, in); end > 0 {
			return end
		}
	}
	d := e.delimit(rest)
	e.readDeclaration(d, in)
	return d.to
}

func (e *extractor) readNamespace(rest span, outer *scope) int {
	inner := &scope{names: slices.Clip(outer.names), isAnonymous: outer.isAnonymous || e.is(rest.from+1, "{")}
	for at := rest.from + 1; at < rest.to && !e.is(at, ";"); at = e.after(at) {
		if e.is(at, "{") {
			e.readScope(e.inside(at), inner)
			return e.after(at)
		}
		if isName(e.tokens[at]) {
			inner.names = append(inner.names, e.tokens[at].text)
		}
	}
	return 0
}

var startsDeclaration = lang.Words(`class enum extern namespace struct template typedef union using`)

// readInvocation reads a macro that stands in place of a declaration. It returns 0 if there is none.
func (e *extractor) readInvocation(rest span, in *scope) (end int) {
	at := rest.from
	name := e.tokens[at].text
	if in.class != 0 && (!isCapitals(name) || name == in.names[len(in.names)-1]) || name == "main" || isAssertion(name) {
		return 0
	}
	hasArguments := e.is(at+1, "(")
	if end = at + 1; hasArguments {
		end = e.after(end)
	}
	next := e.token(end)
	gap := next.line - e.token(end-1).line
	switch {
	case !hasArguments && !mayBeMacro(name):
		return 0
	case hasArguments && next.text == "->" && in.class == 0:
		// Calls on what it makes, as on a benchmark.
		for end < rest.to && !e.is(end, ";") {
			end = e.after(end)
		}
	case hasArguments && next.text == "{":
		if frameworkOf(name) == testGroup {
			e.readTestGroup(span{at, end}, in)
			return e.after(end)
		}
		end = e.after(end)
	case end >= rest.to, next.text == ";", frameworkOf(name) != none:
	case !hasArguments && ascii.ContainsAny(name, "_NAMESPACE", "BEGIN_", "END_") && gap > 0:
	case gap == 0, next.kind != word:
		return 0
	case hasArguments && isName(next) && !isCapitals(next.text) && e.is(end+1, "(") && gap == 1:
		return 0 // it gives the type of a function
	case !hasArguments && gap == 1 && !startsDeclaration(next.text) && !isAccess(next.text) && frameworkOf(next.text) == none:
		return 0
	}
	if whole := (span{at, min(end, rest.to)}); name == "FRIEND_TEST" {
		e.compileOnly(whole)
	} else if in.class != 0 {
		e.takeShape(in.class, whole)
	} else if !e.readTestMacro(whole, in) {
		e.readUnknown(whole, in)
	}
	return end
}

var isAssertion = lang.Words(`_Static_assert static_assert`)

// readUnknown takes code that may declare or run anything.
func (e *extractor) readUnknown(code span, in *scope) {
	if in.class != 0 {
		e.takeShape(in.class, code)
		return
	}
	first := e.tokens[code.from].text
	at := e.private("<"+strings.ReplaceAll(first, ".", "")+">", code)
	e.enter(at, in)
	e.take(at, code)
	if strings.HasPrefix(first, "BENCHMARK") {
		return
	}
	e.starters = append(e.starters, starter{at, strings.Contains(first, "REGISTER") || strings.Contains(first, "GLOBAL")})
	if e.is(code.from+1, "(") && !isHeader(e.extension) {
		e.Symbols[at].Flags |= lang.Computed
		if e.usesFramework || e.isNamedAsTest || strings.Contains(strings.ToUpper(first), "TEST") {
			e.Import(hasMacro)
		}
	}
}

func (e *extractor) readDeclaration(d *declaration, in *scope) {
	first := e.token(d.start).text
	switch {
	case d.has("friend") && d.body == 0, isAssertion(first), (e.is(d.from, "template") || e.is(d.from, "extern") && e.is(d.from+1, "template")) && d.start == d.from:
		e.compileOnly(d.span)
	case d.classBody > 0 && len(in.names) < maxDepth:
		e.readClass(d, in)
	case first == "using", first == "namespace", first == "concept", first == "import", first == "module":
		e.readUsing(d, in)
	case d.name > 0 && !d.has("typedef") && !e.isConstruction(d, in):
		e.readFunction(d, in)
	case in.class != 0 || d.body > 0:
		e.readUnknown(d.span, in)
	case isClassKey(first) && d.to-d.start == 3, first == "class" && d.to-d.start == 4 && mayBeMacro(e.token(d.start+1).text):
		e.compileOnly(d.span)
	default:
		e.readVariables(d, span{d.start, d.to}, in)
	}
}

func (e *extractor) readUsing(d *declaration, in *scope) {
	var at int32
	switch name := e.token(d.start + 1); {
	case in.class != 0:
		at = in.class
	case isName(name) && e.has(d.span, equals("=")):
		at = e.declare(name.text, lang.Type, d.span)
		e.export(at, in)
	case e.is(d.start, "using") && isName(name) && isName(e.token(d.to-2)) && !e.has(d.span, equals(",")):
		at = e.declare(lang.PassedPrefix+e.token(d.to-2).text, lang.Value, d.span)
	}
	e.enter(at, in)
	e.take(at, d.span)
}

func (e *extractor) export(symbol int32, in *scope) {
	if !in.isAnonymous && !in.isKept {
		e.Symbols[symbol].Flags |= lang.Exported
	}
}
