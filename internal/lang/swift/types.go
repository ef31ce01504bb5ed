package swift

import (
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file reads types, their extensions and their members.

// A class is a type or an extension whose members are being read.
type class struct {
	symbol int32
	// name is the whole name, with dots.
	name                     string
	isExtension, mayHoldTest bool
	tests                    []int32
}

func (c *class) title() string { return strings.ReplaceAll(c.name, ".", "::") }

// pathOf returns a type's name without its arguments.
func pathOf(n syntax.Node) string {
	var parts []string
	for part := range n.Children() {
		if part.Kind() == "type_identifier" {
			parts = append(parts, nameOf(part))
		}
	}
	if len(parts) == 0 {
		return strings.ReplaceAll(nameOf(n), ".", " ")
	}
	return strings.Join(parts, ".")
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// readType lets a type be found by its last name, whether or not it is nested.
func (e *extractor) readType(n syntax.Node, outer string) *class {
	keyword, body := n.Field("declaration_kind").Text(), n.Field("body")
	c := &class{name: lang.Join(outer, pathOf(n.Field("name"))), isExtension: keyword == "extension"}
	c.symbol = e.Top(c.name, lang.Type, n)
	e.take(c.symbol, n, body)
	e.declared[c.name] = e.declared[c.name] || !c.isExtension
	var bases []string
	for base := range n.Children() {
		if base.Kind() == "inheritance_specifier" {
			bases = append(bases, lastPart(pathOf(base.Child(0))))
			e.Derive(c.symbol, bases[len(bases)-1], false)
		}
	}
	if c.isExtension {
		// A module's users name the type by that module's hub, and not by this one's.
		e.Add(c.symbol, lang.Ref{Kind: lang.Scoped, Use: lang.HeldBy, Name: lastPart(c.name)})
		e.Symbols[c.symbol].Flags |= lang.Implicit
	}
	if c.isExtension && len(bases) > 0 {
		e.unlessOwn(c, c.symbol)
	}
	c.mayHoldTest = c.isExtension || keyword == "class" && len(bases) > 0
	e.each(body, func(member syntax.Node) { e.readMember(c, member) })
	if keyword != "class" || len(bases) == 0 || bases[0] == "XCTestCase" {
		bases = nil
	}
	bases = bases[:min(1, len(bases))]
	if e.Bequeath(lastPart(c.name), lastPart(c.name), c.tests, bases); len(bases) > 0 && !hasModifier(n, "private", "fileprivate") {
		e.Inherit(c.symbol, c.title(), bases)
		if strings.Contains(c.name+bases[0], "Test") || strings.Contains(bases[0], "Spec") {
			e.Flags |= lang.HasTests
		}
	}
	return c
}

// unlessOwn lets the file's load reach a symbol of an extension, unless its type is surely the
// project's. A value of any other, such as a literal, may be had with no mention of it.
func (e *extractor) unlessOwn(c *class, symbol int32) {
	at := e.Declare("<extension "+lastPart(c.name)+">", lang.Method, 0, 0)
	e.Add(at, lang.Ref{Kind: lang.Local, Index: symbol})
	head, _, _ := strings.Cut(c.name, ".")
	if !e.declared[head] {
		e.Add(at, lang.Ref{Kind: lang.Opens, Index: e.Import(lang.Import{Kind: lang.Base, Spec: head})})
	}
}

// The compiler calls these without their names being written.
var isImplicit = lang.Words(`appendInterpolation appendLiteral buildArray buildBlock buildEither buildExpression buildFinalResult buildLimitedAvailability
	buildOptional buildPartialBlock callAsFunction dynamicallyCall main makeAsyncIterator makeIterator next`)

func (e *extractor) readMember(c *class, n syntax.Node) {
	switch n.Kind() {
	case "class_declaration", "protocol_declaration":
		// The compiler finds some by itself, as it does CodingKeys. A suite's traits hold for those in it.
		inner := e.readType(n, c.name)
		if e.Add(c.symbol, lang.Ref{Kind: lang.Local, Index: inner.symbol}); len(inner.tests) > 0 {
			e.Add(inner.symbol, lang.Ref{Kind: lang.Local, Index: c.symbol})
		}
	case "function_declaration":
		e.method(c, n)
	case "property_declaration":
		for _, name := range variables(n) {
			at := e.member(c, name, n, n.Field("computed_value"))
			// Its place among the others is part of the initializer that the compiler writes.
			if e.MixText(c.symbol, name); c.isExtension {
				e.Add(c.symbol, lang.Ref{Kind: lang.Local, Index: at})
			} else {
				e.Symbols[at].Flags |= lang.Implicit
			}
		}
	default:
		e.take(c.symbol, n, n.Field("body"))
		if e.Take(c.symbol, n.Field("body")); c.isExtension {
			e.unlessOwn(c, c.symbol)
		}
	}
}

// member gives one of an extension no owner, since it may be used on a type that nothing ties to that.
func (e *extractor) member(c *class, name string, n, body syntax.Node) int32 {
	at := e.Top(c.name+"."+name, lang.Method, n)
	if !c.isExtension {
		e.Symbols[at].Owner = lastPart(c.name)
	}
	e.Refer(c.symbol, lastPart(c.name), lang.Used)
	e.Add(at, lang.Ref{Kind: lang.Local, Index: c.symbol})
	e.take(at, n, body)
	e.Take(at, body)
	return at
}

func (e *extractor) method(c *class, n syntax.Node) {
	name := functionName(n)
	at := e.member(c, name, n, n.Field("body"))
	isXCTest := c.mayHoldTest && strings.HasPrefix(name, "test") && !n.Find("parameter").Exists() && !hasModifier(n, "private", "fileprivate", "static", "class")
	switch isUnnamed := isOperator(n) || isImplicit(name) || hasModifier(n, "@objc", "@IBAction"); {
	case isXCTest, hasModifier(n, "@Test"):
		e.Test(at, c.title()+"::"+nameOf(n.Field("name")))
		c.tests = append(c.tests, at)
	case c.isExtension:
		// It may be what an outside protocol asks for, which the type has in another file.
		if e.Add(c.symbol, lang.Ref{Kind: lang.Local, Index: at}); isUnnamed {
			e.unlessOwn(c, at)
		}
	case isUnnamed:
		e.Symbols[at].Flags |= lang.Implicit
	}
}
