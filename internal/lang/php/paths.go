package php

import (
	"path"
	"strconv"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// here starts a path that is relative to the file's own folder.
const here = "./"

func (e *extractor) include(symbol int32, n syntax.Node) {
	start, _ := n.Span()
	spec := e.textOf(n.Child(0))
	if values, hasOthers := e.valuesOf(n.Child(0).Text()); len(values) == 1 && !hasOthers {
		spec = e.textOf(values[0])
	}
	for inner := range n.Child(0).Descendants() {
		if isName(inner) {
			e.UseNode(symbol, inner)
		}
	}
	imp := lang.Import{Spec: tidy(spec)}
	if strings.Contains(spec, "*") {
		// What a class loader includes is reached by the name of the class.
		if e.nesting.At(start)&lang.Deferred != 0 && strings.Contains(e.src, "spl_autoload_register") {
			return
		}
		imp.Kind = lang.Pattern
	}
	line, _ := n.Lines()
	e.Sites = append(e.Sites, lang.Site{Import: imp, Line: line, Flags: e.nesting.At(start)})
	e.Add(symbol, lang.Ref{Kind: lang.Loads, Index: e.Import(imp)})
}

// tidy cleans a path. One that goes up from a computed folder may start anywhere.
func tidy(spec string) string {
	spec = strings.ReplaceAll(spec, `\`, "/")
	if at := strings.LastIndex(spec, "*/.."); at >= 0 {
		return "*/" + strings.TrimLeft(spec[at+1:], "./")
	}
	if rest, ok := strings.CutPrefix(spec, here+"./"); ok {
		return here + path.Clean("./"+rest)
	}
	return strings.TrimLeft(path.Clean(spec), "./")
}

// textOf returns the string that an expression makes, with "*" for what is not known.
func (e *extractor) textOf(n syntax.Node) string {
	switch n.Kind() {
	case "string", "encapsed_string", "heredoc", "nowdoc", "heredoc_body", "nowdoc_body", "shell_command_expression":
		var out strings.Builder
		for part := range n.Children() {
			out.WriteString(e.textOf(part))
		}
		return strings.ReplaceAll(out.String(), `\\`, `\`)
	case "string_content", "nowdoc_string":
		return n.Text()
	case "escape_sequence":
		if n.Text() == `\\` {
			return n.Text()
		}
		return " "
	case "heredoc_start", "heredoc_end":
		return ""
	case "parenthesized_expression", "argument":
		return e.textOf(n.Child(0))
	case "binary_expression":
		if n.Field("operator").Text() == "." {
			return e.textOf(n.Field("left")) + e.textOf(n.Field("right"))
		}
	case "class_constant_access_expression":
		if isName(n.Child(0)) && n.Child(1).Text() == "class" {
			return e.className(n.Child(0).Text())
		}
	case "name":
		return e.magic(n.Text())
	case "function_call_expression":
		return e.textOfCall(strings.TrimPrefix(n.Field("function").Text(), `\`), n.Field("arguments"))
	}
	return "*"
}

func (e *extractor) magic(constant string) string {
	switch constant {
	case "__DIR__":
		return here + "."
	case "__FILE__":
		return here + "./file"
	case "__NAMESPACE__":
		return e.namespace
	case "DIRECTORY_SEPARATOR":
		return "/"
	}
	return "*"
}

func (e *extractor) textOfCall(function string, args syntax.Node) string {
	switch function {
	case "realpath":
		return e.textOf(args.Child(0))
	case "sprintf":
		return strings.NewReplacer("%s", "*", "%d", "*", "%", "*").Replace(e.textOf(args.Child(0)))
	case "dirname":
		levels, _ := strconv.Atoi(args.Child(1).Text())
		return e.textOf(args.Child(0)) + strings.Repeat("/..", min(max(levels, 1), 32))
	}
	return "*"
}
