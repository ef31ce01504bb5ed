package jvm

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/lang/syntax"
)

var kotlin = &flat.Dialect{
	Grammar: syntax.Kotlin, IsName: lang.Words(`interpolated_identifier simple_identifier type_identifier`), IsMember: lang.Words(``),
	IsString: lang.Words(`character_literal string_literal`), IsBody: lang.Words(`function_body`),
}

func isKotlinType(kind string) bool {
	return kind == "class_declaration" || kind == "object_declaration"
}

// A facade is the class in which Java finds the functions and properties at the top of a file.
type facade struct {
	name    string
	members []int32
	// eager holds those that run code when any is first used, and renamed those that Java knows by another name.
	eager, renamed []int32
}

func (e *extractor) readKotlin(root syntax.Node, file string) {
	e.Visit, e.isKotlin = e.visitKotlin, true
	e.findTypes(root, "", func(n syntax.Node) string {
		if isKotlinType(n.Kind()) {
			return unquoted(n.Find("type_identifier"))
		}
		return ""
	})
	stem := strings.Map(func(r rune) rune {
		if r == '.' || isNotInPath(r) {
			return '_'
		}
		return r
	}, strings.TrimSuffix(file, ".kt"))
	f := &facade{name: capitalized(stem + "Kt")}
	for d, parts := range kotlinDeclarations(root) {
		switch n := d.node; n.Kind() {
		case "file_annotation":
			if e.TakeShape(e.imports, n); lastPart(dotted(n)) == "JvmName" {
				f.name = e.Content(n.Child(0).Find("value_arguments").Child(0).Child(0))
			}
		case "package_header":
			e.Package = dotted(n)
			e.TakeShape(e.imports, n)
		case "import_list":
			for header := range n.Children() {
				e.kotlinImport(header)
			}
		case "class_declaration", "object_declaration":
			e.Take(e.kotlinType(d, nil), parts...)
		case "type_alias":
			e.Take(e.openClass(d, nil).symbol, parts...)
		case "function_declaration", "property_declaration":
			e.kotlinTop(f, d, parts)
		default:
			// The grammar has taken a declaration for something else.
			e.Flags |= lang.Doubtful
			e.Take(lang.LoadSymbol, append(parts, n)...)
		}
	}
	e.closeFacade(f)
}

func (e *extractor) kotlinImport(n syntax.Node) {
	if n.Kind() != "import_header" {
		e.Take(lang.LoadSymbol, n)
		return
	}
	full := dotted(n)
	name := lastPart(full)
	if alias := n.Find("import_alias"); alias.Exists() {
		name = dotted(alias)
	} else if n.Find("wildcard_import").Exists() {
		name = lang.Star
	}
	e.addImport(full, name, lineOf(n))
	e.TakeShape(e.imports, n)
}

// kotlinDeclarations yields those in a list, each with the annotations, getter and setter that the grammar puts beside it.
func kotlinDeclarations(list syntax.Node) iter.Seq2[*declaration, []syntax.Node] {
	return func(yield func(*declaration, []syntax.Node) bool) {
		for nodes := slices.Collect(list.Children()); len(nodes) > 0; {
			start := 0
			for start+1 < len(nodes) && isStrayMark(nodes[start]) {
				start++
			}
			d, end := kotlinDeclaration(nodes[start]), start+1
			for _, stray := range nodes[:start] {
				for n := range stray.Descendants() {
					if n.Kind() == "annotation" {
						d.marks = append(d.marks, lastPart(dotted(n)))
					}
				}
			}
			for end < len(nodes) && (nodes[end].Kind() == "getter" || nodes[end].Kind() == "setter") {
				end++
			}
			if !yield(d, slices.Concat(nodes[:start], nodes[start+1:end])) {
				return
			}
			nodes = nodes[end:]
		}
	}
}

// isStrayMark reports whether a node is annotations, of which the last one's argument was taken for an expression.
func isStrayMark(n syntax.Node) bool {
	return n.Kind() == "prefix_expression" && n.Child(0).Kind() == "annotation" && (n.Child(1).Kind() == "parenthesized_expression" || isStrayMark(n.Child(1)))
}

func kotlinDeclaration(n syntax.Node) *declaration {
	d := &declaration{node: n}
	for modifier := range n.Find("modifiers").Children() {
		if modifier.Kind() != "annotation" {
			d.words = append(d.words, modifier.Text())
			continue
		}
		for mark := range modifier.Children() {
			if mark.Kind() != "use_site_target" {
				d.marks = append(d.marks, lastPart(dotted(mark)))
			}
		}
	}
	isAfterParameters := false
	d.isVoid = n.Kind() == "function_declaration"
	for child := range n.All() {
		switch child.Kind() {
		case "simple_identifier", "type_identifier":
			if !d.name.Exists() {
				d.name = child
			}
		case "variable_declaration":
			d.name = child.Find("simple_identifier")
		case "interface", "enum":
			d.words = append(d.words, child.Kind())
		case "function_value_parameters":
			isAfterParameters = true
			d.parameters = slices.DeleteFunc(slices.Collect(child.Children()), func(p syntax.Node) bool { return p.Kind() != "parameter" })
		case ":":
			d.isVoid = d.isVoid && !isAfterParameters
		case "delegation_specifier":
			if base := child.Find("explicit_delegation"); base.Exists() {
				child = base.Child(0)
			}
			// A function's type has no name.
			d.bases = append(d.bases, cmp.Or(dotted(child), "Function"))
		case "class_body", "enum_class_body", "function_body":
			d.body = child
		}
		// A property's value or getter is no part of its shape.
		if n.Kind() == "property_declaration" && child.Named() && !child.IsComment() && (child.Kind() == "getter" || n.Find("=").Exists()) {
			d.body = child
		}
	}
	return d
}

func (e *extractor) kotlinTop(f *facade, d *declaration, parts []syntax.Node) {
	kind := lang.Function
	if d.node.Kind() == "property_declaration" {
		kind = lang.Value
	}
	at := e.begin(e.Top(unquoted(d.name), kind, d.node))
	e.naming = d.name
	e.TakeFunction(at, d.node, d.body)
	if e.Take(at, parts...); e.isPublic(d, nil) {
		e.Symbols[at].Flags |= lang.Exported
	}
	if f.members = append(f.members, at); kind == lang.Value && runsCode(d.node) {
		f.eager = append(f.eager, at)
	}
	if slices.Contains(d.marks, "JvmName") || kind == lang.Value && slices.ContainsFunc(parts, hasMarks) {
		f.renamed = append(f.renamed, at)
	}
}

// runsCode reports whether a property's first value involves a call.
func runsCode(property syntax.Node) bool {
	for child := range property.Children() {
		if kind := child.Kind(); kind == "getter" || kind == "setter" || kind == "lambda_literal" || kind == "modifiers" ||
			kind == "property_delegate" && strings.HasPrefix(child.Child(0).Text(), "lazy") {
			continue
		}
		for n := range child.Descendants() {
			if n.Kind() == "call_expression" {
				return true
			}
		}
	}
	return false
}

func (e *extractor) closeFacade(f *facade) {
	if len(f.members) == 0 {
		return
	}
	class := e.Declare(f.name, lang.Type, 0, 0)
	for _, at := range f.members {
		e.MixText(class, e.Symbols[at].Name)
		e.Add(at, lang.Ref{Kind: lang.Scoped, Use: lang.HeldBy, Name: f.name})
		for _, value := range f.eager {
			e.Add(at, lang.Ref{Kind: lang.Local, Index: value})
		}
	}
	for _, at := range f.renamed {
		e.Add(class, lang.Ref{Kind: lang.Local, Index: at})
	}
}

func (e *extractor) kotlinType(d *declaration, outer *class) int32 {
	c := e.openClass(d, outer)
	e.inject(c, kotlinDeclaration(d.node.Find("primary_constructor")))
	e.kotlinMembers(c, d.body)
	e.closeClass(c)
	return c.symbol
}

func (e *extractor) kotlinMembers(c *class, body syntax.Node) {
	for d, parts := range kotlinDeclarations(body) {
		switch kind := d.node.Kind(); {
		case isKotlinType(kind):
			e.kotlinType(d, c)
		case kind == "companion_object":
			// Its members are used through the name of the class.
			e.TakeAround(c.symbol, d.node, d.body)
			for _, base := range d.bases {
				e.derive(c, base)
			}
			e.kotlinMembers(c, d.body)
		case kind == "function_declaration":
			e.method(c, d)
		case kind == "secondary_constructor":
			e.constructor(c, d)
		case kind == "property_declaration" && !d.isMarked() && (d.is("const") || isComputed(d.node, parts)):
			at := e.member(c, unquoted(d.name), d)
			if e.Take(at, parts...); !d.is("const") {
				c.found[accessors] = append(c.found[accessors], at)
			}
			continue
		default:
			e.field(c, d)
		}
		e.TakeShape(c.symbol, parts...)
	}
}

// isComputed reports whether a property is only a getter, and perhaps a setter, without annotations.
func isComputed(property syntax.Node, parts []syntax.Node) bool {
	parts = append(parts, property.Find("getter"))
	return !property.Find("=").Exists() && !property.Find("property_delegate").Exists() && slices.ContainsFunc(parts, syntax.Node.Exists) &&
		!slices.ContainsFunc(parts, hasMarks)
}

func hasMarks(n syntax.Node) bool { return strings.HasPrefix(n.Text(), "@") }
