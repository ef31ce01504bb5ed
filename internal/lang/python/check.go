package python

import (
	"cmp"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// hashFileRules makes the load depend on what can stop the whole file from
// compiling: its declared encoding, and errors that the grammar lets through.
func (x *extractor) hashFileRules(root syntax.Node, src string) {
	for _, line := range strings.SplitN(src, "\n", 3)[:min(2, strings.Count(src, "\n"))] {
		if strings.HasPrefix(line, "#") && strings.Contains(line, "coding") && !strings.Contains(strings.ToLower(line), "utf-8") &&
			(strings.Contains(line, "coding:") || strings.Contains(line, "coding=")) {
			x.MixText(lang.LoadSymbol, line)
		}
	}
	if !compiles(root, context{}) {
		x.MixText(lang.LoadSymbol, src)
	}
}

// A context says which statements are allowed at a place.
type context struct {
	function, async, loop bool
	// inner and outer are the nearest and the outermost function around the place.
	inner, outer syntax.Node
}

func compiles(n syntax.Node, in context) bool {
	ok := true
	switch n.Kind() {
	case "module", "block":
		ok = isAligned(n)
	case "print_statement":
		ok = n.Find("chevron").Exists()
	case "exec_statement":
		ok = false
	case "function_definition", "lambda":
		in = context{function: true, async: n.Find("async").Exists(), inner: n, outer: cmp.Or(in.outer, n)}
	case "class_definition":
		in = context{inner: n, outer: in.outer}
	case "global_statement", "nonlocal_statement":
		for name := range n.Children() {
			ok = ok && mayDeclare(n, name.Text(), in)
		}
	case "for_statement", "while_statement":
		in.loop = true
	case "return_statement", "yield":
		ok = in.function
	case "await":
		ok = in.async
	case "generator_expression":
		in.async = true
	case "break_statement", "continue_statement":
		ok = in.loop
	case "try_statement":
		ok = n.Child(1).Exists()
	case "parameters", "lambda_parameters":
		ok = areParametersValid(n)
	case "argument_list":
		ok = areArgumentsValid(n)
	}
	for part := range n.Children() {
		ok = ok && compiles(part, in)
	}
	return ok
}

// mayDeclare reports whether a name can be declared global or nonlocal. It must not
// have been used in its function yet, and a nonlocal one must be known further out.
func mayDeclare(statement syntax.Node, name string, in context) bool {
	at, _ := statement.Span()
	start, end := 0, 0
	if in.inner.Exists() {
		start, end = in.inner.Span()
	}
	known := statement.Kind() == "global_statement"
	for n := range cmp.Or(in.outer, in.inner).Descendants() {
		if n.Kind() != "identifier" || n.Text() != name || n.Role() == "attribute" || n == in.inner.Field("name") {
			continue
		}
		if place, _ := n.Span(); start <= place && place < at {
			return false
		} else if place < start || place >= end {
			known = true
		}
	}
	return known
}

// isAligned reports whether a block has statements, and indents them alike.
func isAligned(block syntax.Node) bool {
	want := ""
	if block.Kind() == "block" {
		if !block.Child(0).Exists() {
			return false
		}
		want = block.Child(0).Indent()
	}
	for statement := range block.Children() {
		if indent := statement.Indent(); indent != want && strings.TrimLeft(indent, " \t") == "" {
			return false
		}
	}
	return true
}

func areParametersValid(list syntax.Node) bool {
	seen, hasDefault, keywordOnly := map[string]bool{}, false, false
	for parameter := range list.Children() {
		name := parameterName(parameter)
		keywordOnly = keywordOnly || strings.HasPrefix(parameter.Text(), "*")
		if name == "" {
			continue
		}
		if seen[name] || hasDefault && !keywordOnly && !parameter.Field("value").Exists() {
			return false
		}
		seen[name], hasDefault = true, parameter.Field("value").Exists()
	}
	return true
}

func areArgumentsValid(list syntax.Node) bool {
	keywords := map[string]bool{}
	for arg := range list.Children() {
		switch arg.Kind() {
		case "keyword_argument":
			name := arg.Field("name").Text()
			if keywords[name] {
				return false
			}
			keywords[name] = true
		case "list_splat", "dictionary_splat":
		default:
			if len(keywords) > 0 {
				return false
			}
		}
	}
	return true
}
