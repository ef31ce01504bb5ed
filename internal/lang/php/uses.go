package php

import (
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
	"winnow/internal/text/ascii"
)

// visit records what a node uses, and reports whether that covers all below it.
func (e *extractor) visit(symbol int32, n syntax.Node) bool {
	switch n.Kind() {
	case "variable_name", "text":
		return true
	case "name", "qualified_name":
		if n.Role() != "name" {
			e.useValue(symbol, n.Text())
		}
		if n.Role() != "name" && n.Role() != "function" {
			e.use(symbol, classKey(e.className(n.Text())))
		}
		return true
	case "string", "encapsed_string", "heredoc", "nowdoc":
		e.useText(symbol, e.textOf(n))
		e.UseBelow(symbol, n)
		return true
	case "binary_expression":
		if n.Field("operator").Text() == "." {
			e.useText(symbol, e.textOf(n))
			e.useOperands(symbol, n)
			return true
		}
	case "shell_command_expression":
		e.command(symbol, e.textOf(n))
	case "include_expression", "include_once_expression", "require_expression", "require_once_expression":
		e.include(symbol, n)
		return true
	case "function_call_expression":
		e.call(symbol, n.Field("function"), n.Field("arguments"))
		return symbol == lang.LoadSymbol && e.isGuard(n)
	case "object_creation_expression":
		e.creation(symbol, n)
	case "scoped_call_expression", "scoped_property_access_expression", "class_constant_access_expression":
		if n.Child(1).Text() != "class" || isName(n.Child(0)) {
			e.useClass(symbol, n.Child(0))
		}
	case "named_type", "base_clause", "class_interface_clause", "use_declaration", "attribute":
		for child := range n.Children() {
			if isName(child) {
				e.useClass(symbol, child)
			}
		}
	case "anonymous_function_creation_expression", "arrow_function":
		_, end := n.Span()
		e.nesting.Enter(lang.Deferred, end)
	case "class_declaration", "interface_declaration", "trait_declaration", "enum_declaration":
		e.leadTo(symbol, classKey(qualify(e.namespace, n.Field("name").Text())))
	case "function_definition":
		e.leadTo(symbol, valueKey(qualify(e.namespace, n.Field("name").Text())))
	}
	return false
}

// isGuard reports whether a call only asks if something that the file declares is there already.
func (e *extractor) isGuard(call syntax.Node) bool {
	keyword, asks := strings.CutSuffix(strings.TrimPrefix(call.Field("function").Text(), `\`), "_exists")
	return asks && strings.Contains(e.src, keyword+" "+shortName(e.textOf(call.Field("arguments").Child(0))))
}

// useOperands records what the parts of a joined string use, beyond their text.
func (e *extractor) useOperands(symbol int32, n syntax.Node) {
	for part := range n.Children() {
		switch {
		case part.Kind() == "binary_expression" && part.Field("operator").Text() == ".":
			e.useOperands(symbol, part)
		case dialect.IsString(part.Kind()):
			e.UseBelow(symbol, part)
		default:
			e.UseNode(symbol, part)
		}
	}
}

func (e *extractor) anything(symbol int32) {
	e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProject})
}

var isOwnClass = lang.Words(`$this parent self static`)

// useClass records the use of a class that an expression gives.
func (e *extractor) useClass(symbol int32, n syntax.Node) {
	switch {
	case isOwnClass(n.Text()):
	case isName(n):
		e.site(e.className(n.Text()), n)
	case !e.isWritten(n, 0):
		e.anything(symbol)
	}
}

// maxSteps bounds the following of variables that are assigned to each other.
const maxSteps = 3

// isWritten reports whether an expression is a class whose name or namespace is in the code.
func (e *extractor) isWritten(n syntax.Node, steps int) bool {
	switch n.Kind() {
	case "class_constant_access_expression":
		return n.Child(1).Text() == "class"
	case "object_creation_expression":
		return true
	case "parenthesized_expression", "argument":
		return e.isWritten(n.Child(0), steps)
	case "function_call_expression":
		return ascii.HasAnyPrefix(strings.TrimPrefix(n.Text(), `\`), "get_class(", "get_called_class(")
	case "variable_name":
		values, isParameter := e.valuesOf(n.Text())
		for _, value := range values {
			if steps == maxSteps || !e.isWritten(value, steps+1) {
				return false
			}
		}
		return n.Text() == "$this" || len(values) > 0 && !isParameter
	}
	known, _, isComputed := strings.Cut(e.textOf(n), "*")
	return !isComputed || !e.isLoader && strings.Contains(strings.TrimPrefix(known, `\`), `\`)
}

// valuesOf returns what the code being read assigns to a variable, and whether it may get others.
func (e *extractor) valuesOf(variable string) (values []syntax.Node, hasOthers bool) {
	for n := range e.code.Descendants() {
		switch n.Kind() {
		case "assignment_expression":
			if left := n.Field("left"); left.Text() == variable {
				values = append(values, n.Field("right"))
			} else if left.Kind() == "list_literal" && strings.Contains(left.Text(), variable) {
				hasOthers = true
			}
		case "simple_parameter", "augmented_assignment_expression":
			hasOthers = hasOthers || n.Field("name").Text() == variable || n.Field("left").Text() == variable
		case "foreach_statement":
			hasOthers = hasOthers || strings.Contains(n.Child(1).Text(), variable)
		}
	}
	return values, hasOthers
}

// isBuilt reports whether an expression is a name that is put together from parts.
func (e *extractor) isBuilt(n syntax.Node, steps int) bool {
	switch n.Kind() {
	case "parenthesized_expression", "argument", "array_creation_expression", "array_element_initializer":
		return e.isBuilt(n.Child(0), steps)
	case "variable_name":
		values, _ := e.valuesOf(n.Text())
		for _, value := range values {
			if steps < maxSteps && e.isBuilt(value, steps+1) {
				return true
			}
		}
		return false
	}
	// Any member of a class that is named is reached with it.
	name, _, _ := strings.Cut(e.textOf(n), "::")
	return strings.Contains(name, "*") && (strings.Trim(name, "*") != "" || strings.Contains(e.textOf(n), "::") && !isOfOwnClass(n))
}

func isOfOwnClass(n syntax.Node) bool {
	return ascii.HasAnyPrefix(n.Text(), "__CLASS__", "get_called_class(", "get_class(")
}

func (e *extractor) creation(symbol int32, n syntax.Node) {
	class, first := n.Child(0), n.Find("arguments").Child(0)
	if n.Find("declaration_list").Exists() {
		return
	}
	switch e.useClass(symbol, class); shortName(class.Text()) {
	case "ReflectionClass":
		if strings.Contains(e.src, "newInstance") && !e.isWritten(first, 0) {
			e.anything(symbol)
		}
	case "DirectoryIterator", "FilesystemIterator", "Finder", "GlobIterator", "RecursiveDirectoryIterator":
		e.Add(symbol, lang.Ref{Kind: lang.Lists})
	case "Process", "PhpProcess":
		e.command(symbol, "* "+first.Text())
	}
}

func (e *extractor) call(symbol int32, function, args syntax.Node) {
	first := args.Child(0).Child(0)
	if !isName(function) {
		if e.isBuilt(function, 0) {
			e.anything(symbol)
		}
		return
	}
	switch strings.ToLower(strings.TrimPrefix(function.Text(), `\`)) {
	case "eval", "get_declared_classes", "get_defined_functions":
		e.anything(symbol)
	case "call_user_func", "call_user_func_array", "constant", "forward_static_call":
		if e.isBuilt(first, 0) {
			e.anything(symbol)
		}
	case "define":
		e.leadTo(symbol, valueKey(strings.ReplaceAll(e.textOf(first), ".", "")))
	case "class_alias":
		e.leadTo(symbol, classKey(strings.ReplaceAll(e.textOf(args.Child(1).Child(0)), ".", "")))
	case "glob", "opendir", "scandir":
		e.Add(symbol, lang.Ref{Kind: lang.Lists})
	case "exec", "passthru", "popen", "proc_open", "shell_exec", "system":
		e.command(symbol, e.textOf(first)+" "+first.Text())
	}
}

func (e *extractor) command(symbol int32, line string) {
	if lang.LaunchOf(strings.Fields(line)).Plain && !strings.ContainsAny(line, "|&;`") {
		return
	}
	if e.Add(symbol, lang.Ref{Kind: lang.Anything, Name: lang.ReachProcess}); strings.Contains(strings.ToLower(line), "php") {
		e.anything(symbol)
	}
}
