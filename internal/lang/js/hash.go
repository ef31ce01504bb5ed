package js

import (
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang/syntax"
)

// A hasher covers a node's tokens and the shape of its tree. It leaves out what
// a formatter may change: comments, spacing, quotes, separators, redundant
// parentheses and the line breaks of JSX.
type hasher struct {
	// erase also leaves out what TypeScript removes before the code runs.
	erase bool
	// without is left out, if it is set.
	without syntax.Node
}

// The bytes that frame tokens and nodes.
const (
	endToken byte = iota
	startNode
	endNode
)

// sum returns zero for a node of which nothing is left.
func (h hasher) sum(n syntax.Node) uint64 {
	if !n.Exists() {
		return 0
	}
	if out := h.node(nil, n); len(out) > 0 {
		return xxh3.Hash(out)
	}
	return 0
}

func token(out []byte, text string) []byte { return append(append(out, text...), endToken) }

func (h hasher) node(out []byte, n syntax.Node) []byte {
	if n == h.without {
		return out
	}
	kind := n.Kind()
	if h.erase && n.Named() {
		if operand, ok := erased(n); ok {
			if operand.Exists() {
				return h.node(out, operand)
			}
			return out
		}
	}
	switch {
	case kind == "comment":
		if text := n.Text(); strings.Contains(text, "webpack") && strings.Contains(text, ":") || strings.Contains(text, "@vite-") {
			return token(out, text)
		}
		return out
	case kind == "(", kind == ")", kind == ";", kind == ",":
		return out
	case kind == "string" && n.Named():
		return appendString(out, n)
	case kind == "number":
		return token(out, strings.ToLower(n.Text()))
	case kind == "identifier" && n.Role() == "parameter":
		return append(token(append(append(out, "formal_parameters"...), startNode), n.Text()), endNode)
	case !n.Named():
		return token(out, kind) // in JSX, its text may start with layout
	case n.IsLeaf(), kind == "ERROR":
		return token(out, n.Text())
	case kind == "parenthesized_expression" && !endsOptionalChain(n),
		kind == "required_parameter" && h.isBare(n), kind == "optional_parameter" && h.erase && h.isBare(n):
		return h.node(out, n.Child(0))
	case kind == "jsx_element":
		return h.element(out, n)
	}
	out = append(append(out, kind...), startNode)
	previous := ""
	for child := range n.All() {
		switch childKind := child.Kind(); {
		case childKind == "comment":
			out = h.node(out, child)
			continue
		case childKind == "," && (previous == "," || previous == "["):
			out = append(out, ',') // [a,,b] has a hole
		case childKind == "empty_statement" && kind == "statement_block":
		case h.erase && isTypeMark(kind, childKind):
		default:
			out = h.node(out, child)
		}
		previous = child.Kind()
	}
	return append(out, endNode)
}

// erased reports whether a node is for the type checker, and returns the part
// of it that runs, if any.
func erased(n syntax.Node) (operand syntax.Node, ok bool) {
	switch n.Kind() {
	case "as_expression", "satisfies_expression", "non_null_expression", "instantiation_expression":
		return n.Child(0), true
	case "type_assertion":
		return n.Child(1), true
	case "type_annotation", "type_arguments", "type_parameters", "asserts_annotation", "type_predicate_annotation", "implements_clause",
		"interface_declaration", "type_alias_declaration", "function_signature", "method_signature", "abstract_method_signature",
		"index_signature", "ambient_declaration":
		return operand, true
	case "class_heritage":
		return operand, n.Child(0).Kind() == "implements_clause"
	case "required_parameter":
		return operand, n.Child(0).Kind() == "this"
	case "public_field_definition":
		return operand, n.Find("declare").Exists() || n.Find("abstract").Exists()
	}
	return operand, false
}

// isTypeMark reports whether a token of a declaration is erased. The modifiers
// of a parameter are not: they make a field of it.
func isTypeMark(parent, kind string) bool {
	switch kind {
	case "accessibility_modifier", "override_modifier", "readonly", "?", "!":
		return parent == "method_definition" || parent == "public_field_definition" || parent == "variable_declarator"
	}
	return false
}

// isBare reports whether a parameter is no more than its pattern.
func (h hasher) isBare(parameter syntax.Node) bool {
	for part := range parameter.All() {
		if kind := part.Kind(); part.Role() != "pattern" && kind != "comment" && (!h.erase || kind != "?" && kind != "type_annotation") {
			return false
		}
	}
	return true
}

func endsOptionalChain(parentheses syntax.Node) bool {
	switch unwrap(parentheses).Kind() {
	case "member_expression", "subscript_expression", "call_expression":
		for at := unwrap(parentheses); at.Exists(); at = at.Child(0) {
			if at.Find("optional_chain").Exists() || at.Find("?.").Exists() {
				return true
			}
		}
	}
	return false
}

func appendString(out []byte, n syntax.Node) []byte {
	if n.Role() != "key" {
		out = append(out, '"') // a key is the same with and without quotes
	}
	text := n.Text()
	if len(text) >= 2 {
		text = text[1 : len(text)-1]
	}
	if n.Find("escape_sequence").Exists() {
		text = unescapeQuotes.Replace(text)
	}
	return token(out, text)
}

var unescapeQuotes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `"`)

// element takes the text between a JSX element's children from the source,
// since the grammar drops some of the spaces that are rendered.
func (h hasher) element(out []byte, n syntax.Node) []byte {
	out = append(out, startNode)
	base, _ := n.Span()
	at := base
	for child := range n.Children() {
		if !strings.HasPrefix(child.Kind(), "jsx_") || child.Kind() == "jsx_text" {
			continue
		}
		start, end := child.Span()
		start = end - len(strings.TrimLeft(n.Text()[start-base:end-base], " \t\r\n"))
		if text := renderedText(n.Text()[at-base : start-base]); text != "" {
			out = token(append(out, '"'), text)
		}
		if child.Kind() != "jsx_expression" || child.Child(0).Exists() {
			out = h.node(out, child)
		}
		at = end
	}
	return append(out, endNode)
}

// renderedText applies JSX's rule: space around a line break is layout.
func renderedText(text string) string {
	lines := strings.Split(text, "\n")
	var kept []string
	for i, line := range lines {
		if i > 0 {
			line = strings.TrimLeft(line, " \t")
		}
		if i < len(lines)-1 {
			line = strings.TrimRight(line, " \t\r")
		}
		if line != "" {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, " ")
}
