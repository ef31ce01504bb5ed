package jvm

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/lang/syntax"
)

var java = &flat.Dialect{
	Grammar: syntax.Java, IsName: lang.Words(`identifier type_identifier`), IsMember: lang.Words(``),
	IsString: lang.Words(`character_literal string_literal`), IsBody: lang.Words(`block constructor_body`),
}

var isJavaType = lang.Words(`annotation_type_declaration class_declaration enum_declaration interface_declaration record_declaration`)

func (e *extractor) readJava(root syntax.Node) {
	e.Visit = e.visitJava
	e.findTypes(root, "", func(n syntax.Node) string {
		if isJavaType(n.Kind()) {
			return n.Field("name").Text()
		}
		return ""
	})
	for n := range root.Children() {
		switch {
		case n.Kind() == "package_declaration":
			e.Package = dotted(n)
			e.TakeShape(e.imports, n)
			// The annotations of a package hold for all its classes.
			if strings.HasPrefix(n.Text(), "@") {
				e.Take(lang.LoadSymbol, n)
			}
		case n.Kind() == "import_declaration":
			name := lastPart(dotted(n))
			if n.Find("asterisk").Exists() {
				name = lang.Star
			}
			e.addImport(dotted(n), name, lineOf(n))
			e.TakeShape(e.imports, n)
		case isJavaType(n.Kind()):
			e.javaType(n, nil)
		default:
			e.Take(lang.LoadSymbol, n)
		}
	}
}

func javaDeclaration(n syntax.Node) *declaration {
	d := &declaration{node: n, name: n.Field("name"), body: n.Field("body"), isVoid: n.Field("type").Kind() == "void_type"}
	for modifier := range n.Find("modifiers").All() {
		if strings.HasSuffix(modifier.Kind(), "annotation") {
			d.marks = append(d.marks, lastPart(dotted(modifier.Field("name"))))
		} else {
			d.words = append(d.words, modifier.Kind())
		}
	}
	d.parameters = slices.Collect(n.Field("parameters").Children())
	return d
}

func (e *extractor) javaType(n syntax.Node, outer *class) {
	d := javaDeclaration(n)
	kind, _, _ := strings.Cut(n.Kind(), "_")
	d.words = append(d.words, kind)
	for _, list := range []syntax.Node{n.Field("superclass"), n.Field("interfaces").Child(0), n.Find("extends_interfaces").Child(0)} {
		for base := range list.Children() {
			d.bases = append(d.bases, dotted(base))
		}
	}
	c := e.openClass(d, outer)
	e.javaMembers(c, d.body)
	e.closeClass(c)
}

func (e *extractor) javaMembers(c *class, body syntax.Node) {
	for n := range body.Children() {
		switch d := javaDeclaration(n); {
		case isJavaType(n.Kind()):
			e.javaType(n, c)
		case n.Kind() == "enum_body_declarations":
			e.javaMembers(c, n)
		case n.Kind() == "method_declaration":
			e.method(c, d)
		case strings.HasSuffix(n.Kind(), "constructor_declaration"):
			e.constructor(c, d)
		case n.Kind() == "constant_declaration" || n.Kind() == "field_declaration" && d.is("static") && d.is("final"):
			e.javaConstant(c, d)
		default:
			e.field(c, d)
		}
	}
}

// javaConstant makes a member of one whose value runs nothing as the class loads.
func (e *extractor) javaConstant(c *class, d *declaration) {
	declarator := d.node.Field("declarator")
	d.name = declarator.Field("name")
	value, isAlone := declarator.Field("value"), !d.node.Find(",").Exists()
	if isAlone && value.Exists() && isCapital(d.name.Text()) && !d.isMarked() && (value.Kind() == "lambda_expression" || !strings.Contains(value.Text(), "(") || value.Kind() == "string_literal") {
		d.body = declarator
		e.member(c, d.name.Text(), d)
	} else {
		e.field(c, d)
	}
}

func (e *extractor) visitJava(symbol int32, n syntax.Node) bool {
	if symbol == e.imports || n == e.naming {
		return true
	}
	switch n.Kind() {
	case "identifier", "type_identifier":
		// A variable is part of its method or class, unless an import says otherwise.
		if name := n.Text(); isCapital(name) || e.paths[name] != nil {
			e.useName(symbol, name)
		}
		return true
	case "string_literal":
		e.useString(symbol, e.Content(n))
		return true
	case "binary_expression":
		if n.Find("string_literal").Exists() {
			e.useSum(symbol, n)
		}
	case "field_access", "scoped_identifier", "scoped_type_identifier":
		// It may be Kotlin's constant, in any case.
		if field := n.Field("field"); field.Exists() && isCapital(n.Field("object").Text()) {
			e.UseMember(symbol, field.Text())
		}
		if full := chain(n); full != "" {
			e.usePath(symbol, full, false)
		}
	case "method_invocation":
		e.useMethod(symbol, n.Field("object"), n.Field("name").Text(), n.Field("arguments").Child(0))
	case "method_reference":
		e.useMethod(symbol, n.Child(0), strings.TrimSpace(n.Text()[strings.LastIndexByte(n.Text(), ':')+1:]), syntax.Node{})
	}
	return false
}

func (e *extractor) useMethod(symbol int32, receiver syntax.Node, name string, argument syntax.Node) {
	e.UseMember(symbol, name)
	e.useProperty(symbol, name)
	e.useReflection(symbol, name)
	e.useCall(symbol, receiver.Text(), name, argument)
}

// chain returns the text of an expression that is only names and dots, or "".
func chain(n syntax.Node) string {
	if len(n.Text()) > 300 {
		return ""
	}
	full := strings.ReplaceAll(strings.Join(strings.Fields(n.Text()), ""), "`", "")
	if strings.ContainsFunc(full, isNotInPath) {
		return ""
	}
	return full
}
