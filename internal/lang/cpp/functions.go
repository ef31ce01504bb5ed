package cpp

import (
	"strings"

	"winnow/internal/lang"
)

// This file reads functions and methods. A prototype has the name of its definition, so a use leads to both.

func (e *extractor) readFunction(d *declaration, in *scope) {
	name, owner := e.tokens[d.name].text, e.qualifier(d.name)
	if e.is(d.name-1, "~") {
		owner = e.qualifier(d.name - 1)
	}
	if in.class != 0 && !d.has("friend") {
		owner = in.names[len(in.names)-1]
	}
	if e.isUnclear(d, name, owner) {
		e.readUnknown(d.span, in)
		return
	}
	var at int32
	switch {
	case name == "operator":
		at = e.operator(d, owner, in)
	case owner != "":
		at = e.method(d, owner, name, in)
	default:
		at = e.function(d, name, in)
	}
	head := d.span
	if d.body > 0 {
		head.to = d.body
	}
	e.enter(at, in)
	e.takeShape(at, head, d.name)
	e.take(at, span{head.to, d.to})
	for _, other := range d.others {
		if text := e.tokens[other].text; !isCapitals(text) {
			e.alias(text, at)
		}
	}
	if e.is(d.from+1, "<") && e.is(d.from+2, ">") {
		e.specialize(at, span{d.start, d.parameters})
	}
	// Another branch of an #if may start another function with this body.
	if e.has(span{d.from, d.name}, isLinkerWord) || e.has(span{e.after(d.parameters), head.to}, isLinkerWord) || e.token(d.body).twinned && d.body > 0 {
		e.starters = append(e.starters, starter{at, true})
	}
}

// isUnclear reports whether what looks like the name of a function may be a macro that makes or follows the name.
func (e *extractor) isUnclear(d *declaration, name, owner string) bool {
	if name == owner || name == "operator" {
		return false
	}
	hasType := e.has(span{d.start, d.name}, func(text string) bool { return !isSpecifier(text) })
	return e.is(e.after(d.parameters), "(") || !hasType && name != "main" ||
		isCapitals(name) && d.body == 0 && d.name-d.start > 1 && isName(e.token(d.name-1)) && !isSpecifier(e.token(d.name-2).text)
}

func (e *extractor) method(d *declaration, owner, name string, in *scope) int32 {
	isImplicit := isImplicitMethod(name)
	if e.is(d.name-1, "~") {
		name, isImplicit = "<destructor>", true
	} else if name == owner {
		name, isImplicit = "<constructor>", true
	}
	at := e.declare(owner+"."+name, lang.Method, d.span)
	symbol := &e.Symbols[at]
	// Qt finds a slot by its name at run time.
	if symbol.Owner = owner; isImplicit || strings.HasPrefix(name, "on_") {
		symbol.Flags |= lang.Implicit
	} else if in.class != 0 {
		e.export(at, in)
	}
	return at
}

func (e *extractor) function(d *declaration, name string, in *scope) int32 {
	at := e.declare(name, lang.Function, d.span)
	isStatic := d.has("static") || in.isAnonymous
	if e.share(at, isStatic && in.class == 0, int(e.tokens[d.name].line)); !isStatic {
		e.export(at, in)
	}
	switch wrapped, isWrapper := strings.CutPrefix(name, "__wrap_"); {
	case d.body == 0:
	case name == "main" || name == "wmain" || name == "_tmain":
		e.readMain(at, d.span)
	case isWrapper:
		e.alias(wrapped, at)
	case isFoundByType(name):
		e.holdByParameters(at, d)
	case isHook(name) && len(in.names) == 0 && !isStatic, isStatic && e.isMarkedToRun(d, name):
		e.starters = append(e.starters, starter{at, true})
	}
	return at
}

// isMarkedToRun reports whether a static function has a macro, which may hold an attribute, and no caller.
func (e *extractor) isMarkedToRun(d *declaration, name string) bool {
	return isSource(e.extension) && e.has(span{d.start, d.name}, mayBeMacro) && !e.has(span{d.to, len(e.tokens)}, equals(name)) && !e.has(span{0, d.from}, equals(name))
}

func (e *extractor) operator(d *declaration, owner string, in *scope) int32 {
	var sign strings.Builder
	for _, t := range e.tokens[d.name+1 : d.parameters] {
		sign.WriteString(strings.ReplaceAll(t.text, ".", ""))
	}
	name := "operator " + sign.String()
	if suffix, isLiteral := strings.CutPrefix(sign.String(), `""`); isLiteral {
		return e.declare(suffix, lang.Function, d.span)
	}
	if owner != "" {
		at := e.method(d, owner, name, &scope{})
		e.Symbols[at].Flags |= lang.Implicit
		return at
	}
	types := e.parameterTypes(d)
	at := e.private(name+" of "+strings.Join(types, ", "), d.span)
	if e.Symbols[at].Kind = lang.Function; in.class != 0 {
		e.Add(in.class, lang.Ref{Kind: lang.Local, Index: at})
	} else if e.holdByParameters(at, d); e.is(d.name+1, "new") || e.is(d.name+1, "delete") {
		e.starters = append(e.starters, starter{at, true})
	}
	return at
}

// holdByParameters lets a function be reached with any of the types that it takes.
func (e *extractor) holdByParameters(symbol int32, d *declaration) {
	types := e.parameterTypes(d)
	if len(types) == 0 {
		e.starters = append(e.starters, starter{symbol: symbol})
	}
	e.hold(symbol, types...)
}

func (e *extractor) hold(symbol int32, holders ...string) {
	for _, name := range holders {
		e.Symbols[symbol].Flags |= lang.Implicit
		e.Refer(symbol, name, lang.HeldBy)
	}
}

// parameterTypes returns the names in a function's parameters that may be types of the project.
func (e *extractor) parameterTypes(d *declaration) (types []string) {
	for _, parameter := range e.split(e.inside(d.parameters)) {
		// An array's name stands before its size, or in brackets of its own.
		for at := parameter.from + 1; at < parameter.to; at = e.after(at) {
			if e.is(at, "[") || e.is(at, "(") && e.is(at+1, "&") {
				parameter.to = at
			}
		}
		if last := parameter.to - 1; last > parameter.from && !e.is(last-1, "::") && !e.is(last-1, "const") && isName(e.token(last)) {
			parameter.to--
		}
		for _, name := range e.typeNames(parameter) {
			if !e.has(span{d.from, d.start}, equals(name)) {
				types = append(types, name)
			}
		}
	}
	return types
}

// typeNames leaves out qualifiers, and the names of the standard library.
func (e *extractor) typeNames(in span) (names []string) {
	for at := in.from; at < in.to; at++ {
		if t := e.tokens[at]; isName(t) && (!e.is(at+1, "::") || t.text[0] < 'a') && e.qualifier(at) != "std" && t.text != "ostream" && t.text != "size_t" {
			names = append(names, t.text)
		}
	}
	return names
}

// specialize lets a specialization be reached with its arguments, since an outside template may be its only user.
func (e *extractor) specialize(symbol int32, head span) {
	for at := head.from; at < head.to; at++ {
		if e.is(at, "<") {
			e.hold(symbol, e.typeNames(span{at, e.afterAngles(at, head.to)})...)
		}
	}
}
