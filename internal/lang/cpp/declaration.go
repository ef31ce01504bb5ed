package cpp

import "slices"

// This file finds the extent and the parts of one declaration.

// A declaration holds indexes of tokens, of which 0 is none.
type declaration struct {
	span
	// start follows its template parameters.
	start int
	// name is that of a function, or the word "operator", and parameters the bracket after it.
	name, parameters int
	// others holds further names before a bracket, any of which may be the function's if macros surround it.
	others []int
	// key is "class" or the like. Body and classBody are braces.
	key, body, classBody int
	hasKey               bool
	specifiers           []string
}

func (d *declaration) has(specifier string) bool { return slices.Contains(d.specifiers, specifier) }

func (e *extractor) delimit(rest span) *declaration {
	d := &declaration{span: rest, start: rest.from}
	for e.is(d.start, "template") && e.is(d.start+1, "<") {
		d.start = min(e.afterAngles(d.start+1, rest.to), rest.to)
	}
	// named is the latest name, while nothing but its template arguments follows it.
	named, hasValue, hasColon := -1, false, false
	for at := d.start; at < rest.to; {
		t, next, before := e.tokens[at], e.after(at), named
		switch named = -1; {
		case t.text == ";":
			d.to = next
			return d
		case hasValue:
		case t.text == "=":
			hasValue = true
		case t.text == ":":
			hasColon = true
		case t.text == "<" && (before >= 0 || e.is(at-1, "template")):
			next, named = e.afterAngles(at, rest.to), before
		case t.text == "operator":
			next = e.readOperator(d, at)
		case t.text == "(" && before > 0 && !hasColon:
			e.noteCall(d, before, at)
		case t.text == "{" && e.isBody(d, at, hasColon && before >= 0):
			for d.body = at; e.is(next, "catch"); {
				next = e.after(e.after(next + 1))
			}
			d.to = min(next, rest.to)
			return d
		case t.text == "{" && d.hasKey && d.classBody == 0 && e.isClassHead(d, at):
			d.classBody, d.name, hasValue = at, 0, true
		case isClassKey(t.text) && !d.hasKey:
			d.key, d.hasKey = at, true
		case isSpecifier(t.text):
			d.specifiers = append(d.specifiers, t.text)
		case isName(t):
			named = at
		}
		at = next
	}
	return d
}

func (e *extractor) readOperator(d *declaration, at int) (next int) {
	for next = e.after(at + 1); next < d.to && !e.is(next, "(") && !e.is(next, ";"); {
		next = e.after(next)
	}
	if !e.is(next, "(") {
		return next
	}
	d.name, d.parameters = at, next
	return e.after(next)
}

// noteCall notes a name before a bracket. The first that looks like no macro is the function's.
func (e *extractor) noteCall(d *declaration, name, open int) {
	switch {
	case e.is(open+1, "*"), e.is(open+1, "^"), e.is(open+1, "&") && e.is(e.after(open), "["), e.is(open+2, "::") && e.is(open+3, "*"):
		// It is the type of a pointer.
	case d.name == 0, mayBeMacro(e.tokens[d.name].text) && !mayBeMacro(e.tokens[name].text):
		if d.name > 0 {
			d.others = append(d.others, d.name)
		}
		d.name, d.parameters = name, open
	default:
		d.others = append(d.others, name)
	}
}

// isBody reports whether a brace starts the body of a function.
func (e *extractor) isBody(d *declaration, at int, startsValue bool) bool {
	switch {
	case startsValue, e.is(at-1, "requires"), d.hasKey && e.isClassHead(d, at):
		return false
	case d.name > 0:
		return !e.is(e.after(at), ",") && !e.has(span{d.start, at}, equals("requires")) || !e.is(e.after(at), "{") && !e.is(e.after(at), ",")
	}
	return at == d.start || e.is(at-1, ")") || e.is(at-1, "const")
}

// isClassHead reports whether what stands between "class" and a brace declares no function or variable.
func (e *extractor) isClassHead(d *declaration, brace int) bool {
	if d.name > 0 && (d.name > d.key && !mayBeMacro(e.tokens[d.name].text) || e.is(brace-1, ")") && d.name > d.key+1) {
		return false
	}
	for at := d.key + 1; at < brace && !e.is(at, ":") && !e.is(at, "<"); at = e.after(at) {
		if e.is(at, "*") || e.is(at, "&") {
			return false
		}
	}
	return true
}

// qualifier returns the name before the "::" that precedes a token, or "".
func (e *extractor) qualifier(at int) string {
	if !e.is(at-1, "::") {
		return ""
	}
	at -= 2
	for depth := 0; at > 0 && (depth > 0 || e.is(at, ">")); at-- {
		if e.is(at, ">") {
			depth++
		} else if e.is(at, "<") {
			depth--
		}
	}
	if !isName(e.token(at)) {
		return ""
	}
	return e.tokens[at].text
}
