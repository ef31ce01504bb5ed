package csharp

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file reads types and their members.

var isType = lang.Words(`class_declaration delegate_declaration enum_declaration interface_declaration record_declaration struct_declaration`)

// A class is a type whose members are being read.
type class struct {
	symbol   int32
	name     string
	isPublic bool
	tests    []int32
}

func (c *class) title() string { return strings.ReplaceAll(c.name, ".", "::") }

func hasModifier(n syntax.Node, words ...string) bool {
	for child := range n.Children() {
		if child.Kind() == "modifier" && slices.Contains(words, child.Text()) {
			return true
		}
	}
	return false
}

// simpleName returns a type's name without its qualifier and arguments.
func simpleName(n syntax.Node) string {
	for n.Exists() && n.Kind() != "identifier" {
		if inner := n.Field("name"); inner.Exists() {
			n = inner
		} else {
			n = n.Child(0)
		}
	}
	return strings.TrimPrefix(n.Text(), "@")
}

func attributes(n syntax.Node) (names []string) {
	for list := range n.Children() {
		for attribute := range list.Children() {
			if list.Kind() == "attribute_list" && attribute.Kind() == "attribute" {
				names = append(names, strings.TrimSuffix(simpleName(attribute), "Attribute"))
			}
		}
	}
	return names
}

// The runner finds these by itself, or by a name in a string.
var isRunUnnamed = lang.Words(`AssemblyCleanup AssemblyInitialize CollectionDefinition GlobalTestCleanup GlobalTestInitialize ModuleInitializer SetUpFixture`)

func (e *extractor) readType(n syntax.Node, outer *class) {
	name, body, marks := simpleName(n), n.Find("declaration_list"), attributes(n)
	c := &class{name: name, isPublic: hasModifier(n, "public") && (outer == nil || outer.isPublic)}
	if outer == nil {
		c.symbol = e.begin(e.Top(name, lang.Type, n))
	} else {
		c.name, c.symbol = outer.name+"."+name, e.begin(e.Member(outer.name, name, lang.Type, n))
		e.Refer(c.symbol, outer.name, lang.Used)
	}
	// The other parts of a partial class.
	e.Refer(c.symbol, c.name, lang.Used)
	if e.TakeAround(c.symbol, n, body); c.isPublic {
		e.Symbols[c.symbol].Flags |= lang.Exported
	}
	if outer == nil && !mayBeType(name) || slices.ContainsFunc(marks, isRunUnnamed) {
		e.AtLoad(c.symbol)
	}
	// SpecFlow and Reqnroll make their tests at build time, from such steps.
	if slices.Contains(marks, "Binding") {
		e.Test(c.symbol, "")
	}
	var bases []string
	for base := range n.Find("base_list").Children() {
		if name := simpleName(base); name != "" && base.Kind() != "argument_list" && body.Exists() {
			e.Derive(c.symbol, name, false)
		}
		if name := simpleName(base); base == n.Find("base_list").Child(0) && n.Kind() == "class_declaration" && !isInterfaceName(name) {
			bases = append(bases, name)
			e.Import(lang.Import{Kind: lang.Base, Spec: name})
		}
	}
	e.each(body, func(member syntax.Node) { e.readMember(c, member) })
	if !hasModifier(n, "sealed", "static") {
		e.Bequeath(c.name, name, c.tests, bases)
	}
	if isVisible := outer == nil || hasModifier(n, "public", "internal"); isVisible && !hasModifier(n, "abstract", "file") {
		if e.Inherit(c.symbol, c.title(), bases); len(bases) > 0 && isTestName(name+" "+bases[0]) {
			e.Flags |= lang.HasTests
		}
	}
}

func isInterfaceName(name string) bool {
	return len(name) > 2 && name[0] == 'I' && mayBeType(name[1:]) && !mayBeType(name[2:])
}

func isTestName(name string) bool {
	return slices.ContainsFunc([]string{"Test", "Spec", "Fixture", "Facts", "Should"}, func(word string) bool { return strings.Contains(name, word) })
}

var (
	// The compiler or the runtime calls these without their names being written.
	isImplicit = lang.Words(`Deconstruct Dispose DisposeAsync Equals GetAsyncEnumerator GetAwaiter GetEnumerator GetHashCode GetPinnableReference
		GetResult InitializeAsync Main MoveNext MoveNextAsync OnCompleted PrintMembers Slice ToString`)
	isPlainAttribute = lang.Words(`Conditional DebuggerHidden DebuggerStepThrough DoesNotReturn EditorBrowsable ExcludeFromCodeCoverage MemberNotNull
		MemberNotNullWhen MessageTemplateFormatMethod MethodImpl NotNull NotNullIfNotNull Obsolete Pure RequiresDynamicCode RequiresUnreferencedCode
		SuppressMessage UnconditionalSuppressMessage`)
	isTestAttribute = lang.Words(`Property Scenario Specification TestCaseSource`)
)

// marksTest also takes the attributes that derive from a framework's, by their usual names.
func marksTest(attribute string) bool {
	return isTestAttribute(attribute) || slices.ContainsFunc([]string{"Fact", "Theory", "Test", "TestCase", "TestMethod", "AutoData"}, func(word string) bool {
		return strings.HasSuffix(attribute, word) || (word == "Fact" || word == "Theory") && strings.HasPrefix(attribute, word)
	})
}

func (e *extractor) readMember(c *class, n syntax.Node) {
	isComputed := n.Kind() == "property_declaration" && (n.Find("arrow_expression_clause").Exists() || hasBody(n.Field("accessors")))
	switch {
	case isType(n.Kind()):
		e.readType(n, c)
	case n.Kind() == "method_declaration":
		e.method(c, n)
	case isComputed:
		// A serializer or a comparison may read any that is public.
		at := e.member(c, simpleName(n), n, n.Field("accessors"))
		if hasModifier(n, "public", "override") || n.Find("explicit_interface_specifier").Exists() || len(attributes(n)) > 0 || n.Field("accessors").Exists() && n.Field("value").Exists() {
			e.Symbols[at].Flags |= lang.Implicit
		}
	case n.Kind() == "field_declaration" && hasModifier(n, "const"):
		for declarator := range n.Find("variable_declaration").Children() {
			if declarator.Kind() == "variable_declarator" {
				e.member(c, simpleName(declarator), n, syntax.Node{})
			}
		}
	case n.Kind() == "constructor_declaration":
		e.Symbols[e.member(c, "<constructor>", n, n.Field("body"))].Flags = lang.Implicit
	default:
		// Fields are set, and operators, indexers and events are used, wherever the type is.
		e.takeConditions(c.symbol)
		e.TakeFunction(c.symbol, n, n.Field("body"))
	}
}

func hasBody(accessors syntax.Node) bool {
	for accessor := range accessors.Children() {
		if accessor.Field("body").Exists() {
			return true
		}
	}
	return false
}

func (e *extractor) member(c *class, name string, n, body syntax.Node) int32 {
	at := e.begin(e.Member(c.name, name, lang.Method, n))
	e.Add(at, lang.Ref{Kind: lang.Local, Index: c.symbol})
	if e.TakeFunction(at, n, body); c.isPublic && hasModifier(n, "public") {
		e.Symbols[at].Flags |= lang.Exported
	}
	return at
}

func (e *extractor) method(c *class, n syntax.Node) {
	name, marks := simpleName(n), attributes(n)
	_, isOverload := e.Lookup(c.name + "." + name)
	at := e.member(c, name, n, n.Field("body"))
	symbol := &e.Symbols[at]
	// An extension method is called with no mention of its class.
	if hasModifier(n.Field("parameters").Child(0), "this") || isOverload && e.extensions[at] {
		symbol.Owner, e.extensions[at] = "", true
	}
	switch {
	case slices.ContainsFunc(marks, marksTest):
		title := c.title() + "::" + name
		// NUnit lets such cases replace the method's name.
		if slices.Contains(marks, "TestCaseSource") || slices.Contains(marks, "TestCase") && strings.Contains(n.Text(), "TestName") {
			title = c.title()
		}
		e.Test(at, title)
		c.tests = append(c.tests, at)
	case slices.ContainsFunc(marks, isRunUnnamed):
		e.AtLoad(at)
	case isImplicit(name), strings.HasPrefix(name, "ShouldSerialize"), hasModifier(n, "partial"), slices.ContainsFunc(marks, func(mark string) bool { return !isPlainAttribute(mark) }):
		symbol.Flags |= lang.Implicit
	}
}
