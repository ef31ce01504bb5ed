package cpp

import (
	"strings"

	"winnow/internal/lang"
)

// This file reads variables and typedefs, and tells which run code as a program starts.

// isConstruction reports whether "Type name(…);" makes an object, and declares no function.
func (e *extractor) isConstruction(d *declaration, in *scope) bool {
	if d.body > 0 || in.class != 0 || e.extension == ".c" || d.name == d.start || e.is(d.name, "operator") || isCapitals(e.tokens[d.name].text) {
		return false
	}
	mayBeValue := isSource(e.extension) || d.has("static") || d.has("inline") || d.has("const")
	for _, argument := range e.split(e.inside(d.parameters)) {
		first, last := e.token(argument.from), e.token(argument.to-1)
		switch {
		case first.kind == quoted, first.kind == number, first.text == "&", first.text == "{", first.text == "new", first.text == "[" && !e.is(argument.from+1, "["):
			return true
		case !mayBeValue, e.has(span{d.start, d.name}, equals("void")):
		case e.has(argument, isBuiltin), e.has(argument, isSpecifier), e.has(argument, equals("=")), first.text == "...":
		case last.text == ")", last.text == "}", last.kind == word && (argument.to-argument.from == 1 || e.is(argument.to-2, "::")):
			return true
		}
	}
	return false
}

func (e *extractor) readVariables(d *declaration, list span, in *scope) {
	first := e.declarator(list)
	if first <= d.start || isStatement(e.tokens[d.start].text) {
		e.readUnknown(d.span, in)
		return
	}
	e.readDeclarators(d, list, 0, in)
}

// readDeclarators declares the names of a list. Class, if not 0, is the type that stands before it.
func (e *extractor) readDeclarators(d *declaration, list span, class int32, in *scope) {
	var first int32
	for _, part := range e.split(list) {
		name := e.declarator(part)
		if name < 0 {
			continue
		}
		kind := lang.Value
		if d.has("typedef") {
			kind = lang.Type
		}
		at := e.declare(e.tokens[name].text, kind, d.span)
		if first != 0 {
			e.Add(at, lang.Ref{Kind: lang.Local, Index: first})
		} else {
			first = at
			e.takeVariable(at, d, list, class, name)
		}
		isStatic := d.has("static") || in.isAnonymous
		if e.share(at, isStatic, int(e.tokens[name].line)); !isStatic {
			e.export(at, in)
		}
		e.enter(at, in)
		// It is a member of a class, and may be named after a dot.
		if owner := e.qualifier(name); owner != "" {
			e.hold(at, owner)
		}
		// In "int count UNUSED" the name is not the last word.
		if before := e.token(name - 1); mayBeMacro(e.tokens[name].text) && isName(before) && name-1 > d.start && !isSpecifier(e.token(name-2).text) && !e.is(name-2, "::") {
			e.alias(before.text, at)
		}
	}
	if first == 0 {
		e.readUnknown(list, in)
	}
}

func (e *extractor) takeVariable(symbol int32, d *declaration, list span, class int32, name int) {
	if class != 0 {
		e.take(symbol, list, name)
		e.Add(symbol, lang.Ref{Kind: lang.Local, Index: class})
		// A class that this name alone leads to must still hold its methods.
		e.Refer(symbol, e.Symbols[class].Name, lang.Used)
	} else {
		e.take(symbol, d.span, name)
	}
	if e.has(span{d.from, d.to}, isLinkerWord) && e.has(d.span, isRemark) {
		e.starters = append(e.starters, starter{symbol, true})
	} else if e.runsCode(d, name) {
		// One that its own file never names is there for what its construction does.
		isNamed := e.has(span{d.to, len(e.tokens)}, equals(e.tokens[name].text))
		e.starters = append(e.starters, starter{symbol, !isNamed && (isSource(e.extension) || !d.has("const"))})
	}
}

// declarator returns the index of the name that a piece of a declaration declares, or -1.
func (e *extractor) declarator(part span) int {
	name := -1
	for at := part.from; at < part.to; at = e.after(at) {
		switch t := e.tokens[at]; {
		case t.text == "=", t.text == "{", t.text == ",", t.text == "[" && !e.is(at+1, "["):
			return name
		case t.text == "<":
			at = e.afterAngles(at, part.to) - 1
		case t.text == "(" && (isRemark(e.token(at-1).text) || name != at-1 && mayBeMacro(e.token(at-1).text)):
		case t.text == "(" && (name != at-1 || e.is(e.after(at), "(") || e.is(e.after(at), "[")):
			return e.declarator(e.inside(at))
		case t.text == "(" && !mayBeMacro(e.token(at-1).text):
			return name
		case isName(t) && (name < 0 || !mayBeMacro(t.text) || !e.is(at+1, "(") || name == part.from):
			name = at
		}
	}
	return name
}

// runsCode reports whether making a variable may call code of the project.
func (e *extractor) runsCode(d *declaration, name int) bool {
	if e.extension == ".c" || d.has("typedef") || d.has("constexpr") || d.has("constinit") || d.start > d.from {
		return false
	}
	value := span{name + 1, d.to}
	if d.has("extern") && !e.has(value, equals("=")) {
		return false
	}
	for at := value.from; at < value.to; at++ {
		if t := e.tokens[at]; t.text == "new" || t.text == "]" && (e.is(at+1, "(") || e.is(at+1, "{")) && e.is(at-2, "=") ||
			isName(t) && (e.is(at+1, "(") || e.is(at+1, "{") || e.is(at+1, "<")) && e.qualifier(at) != "std" && t.text != "max" && t.text != "min" {
			return true
		}
	}
	head := span{d.start, name}
	if e.has(head, equals("*")) || e.has(head, equals("&")) || e.has(head, isBuiltin) && !e.has(head, equals("<")) || d.has("const") && e.is(name+1, "=") && d.to-name == 4 {
		return false
	}
	for _, other := range e.typeNames(head) {
		if !strings.HasSuffix(other, "_t") && other != "string" && (other != e.qualifier(name) || e.is(name-3, other)) {
			return true
		}
	}
	return false
}
