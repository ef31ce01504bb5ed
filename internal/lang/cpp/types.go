package cpp

import (
	"slices"

	"winnow/internal/lang"
)

// This file reads classes, structs and enums. Fields are part of their type.

func (e *extractor) readClass(d *declaration, outer *scope) {
	name, bases := e.classHead(d)
	body, tail := e.inside(d.classBody), span{e.after(d.classBody), d.to}
	isEnum := e.is(d.key, "enum")
	var at int32
	switch {
	case name > 0:
		at = e.declare(e.tokens[name].text, lang.Type, d.span)
		e.export(at, outer)
	case outer.class != 0:
		at = outer.class
	default:
		// It is known by what it declares.
		label := e.token(tail.from).text
		if label == ";" || label == "*" {
			label = e.token(body.from).text
		}
		at = e.private("<"+e.tokens[d.key].text+" "+label+">", d.span)
	}
	e.enter(at, outer)
	e.takeShape(at, span{d.from, body.from}, name)
	if outer.class != 0 {
		e.Add(outer.class, lang.Ref{Kind: lang.Local, Index: at})
		e.takeShape(outer.class, tail)
	} else if tail.to-tail.from > 1 {
		e.readDeclarators(d, tail, at, outer)
	}
	switch {
	case isEnum:
		e.readEnum(at, d, name)
	case name == 0:
		e.takeShape(at, body)
		e.readNestedEnums(at, body)
	default:
		e.readBases(at, d, name, bases)
		inner := &scope{names: append(slices.Clip(outer.names), e.tokens[name].text), class: at, isAnonymous: outer.isAnonymous}
		inner.isKept = e.is(d.key, "class")
		e.readScope(body, inner)
	}
}

// classHead returns the index of a class's name, or 0, and its list of bases.
func (e *extractor) classHead(d *declaration) (name int, bases span) {
	for at := d.key + 1; at < d.classBody; at = e.after(at) {
		switch t := e.tokens[at]; {
		case t.text == ":":
			return name, span{at + 1, d.classBody}
		case t.text == "<":
			at = e.afterAngles(at, d.classBody) - 1
		case isName(t) && !e.is(at+1, "(") && (name == 0 || !mayBeMacro(t.text) || mayBeMacro(e.tokens[name].text) || e.is(at-1, "::")):
			name = at
		}
	}
	return name, span{}
}

func (e *extractor) readBases(class int32, d *declaration, name int, bases span) {
	if e.is(name+1, "<") {
		e.specialize(class, span{name, e.afterAngles(name+1, d.classBody)})
		e.Refer(class, e.tokens[name].text, lang.Used)
		e.Symbols[class].Flags |= lang.Open
	}
	// In "struct A B {}" either may be a macro, or B a variable.
	for at := d.key + 1; at <= name+1; at++ {
		if t := e.tokens[at]; at != name && isName(t) && !e.is(at+1, "::") && !e.is(at+1, "(") && mayBeMacro(t.text) == mayBeMacro(e.tokens[name].text) {
			e.alias(t.text, class)
		}
	}
	for _, base := range e.split(bases) {
		last := ""
		for at := base.from; at < base.to && !e.is(at, "<"); at++ {
			if isName(e.tokens[at]) {
				last = e.tokens[at].text
			}
		}
		if last != "" {
			other, isDeclared := e.Lookup(last)
			e.Derive(class, last, isPlainBase(last) || isDeclared && e.Symbols[other].Kind == lang.Type)
		}
	}
}

// readEnum lets each enumerator lead to the whole, since its value depends on those before it.
func (e *extractor) readEnum(enum int32, d *declaration, name int) {
	body := e.inside(d.classBody)
	isScoped := isClassKey(e.token(d.key + 1).text)
	var declaring []int
	// A macro or an included list makes names that are not seen.
	isComputed := slices.ContainsFunc(e.directives, func(line directive) bool { return isInclude(line) && line.at >= body.from && line.at <= body.to })
	for _, item := range e.split(body) {
		isComputed = isComputed || e.is(item.from+1, "(") || len(e.defined[e.token(item.from).text]) > 0
		if t := e.token(item.from); isName(t) && !e.is(item.from+1, "(") {
			if declaring = append(declaring, item.from); !isScoped {
				e.alias(t.text, enum)
			}
		}
	}
	if e.takeShape(enum, body, declaring...); name > 0 {
		e.Refer(enum, e.tokens[name].text, lang.Used)
	}
	if isComputed {
		e.AtLoad(enum)
	}
}

// readNestedEnums finds the enumerators in a struct without a name, which in C are known outside it.
func (e *extractor) readNestedEnums(outer int32, body span) {
	for at := body.from; at < body.to; at++ {
		if e.is(at, "enum") {
			if d := e.delimit(span{at, body.to}); d.classBody > 0 {
				e.readEnum(outer, d, 0)
			}
		}
	}
}
