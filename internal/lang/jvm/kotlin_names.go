package jvm

import (
	"strings"

	"winnow/internal/lang/syntax"
)

// operators returns the functions that a token or construct may call. An extension is not reached with its receiver.
func operators(kind string) string {
	switch kind {
	case "+", "+=":
		return "plus plusAssign unaryPlus"
	case "-", "-=":
		return "minus minusAssign unaryMinus"
	case "*", "*=":
		return "times timesAssign"
	case "/", "/=":
		return "div divAssign"
	case "%", "%=":
		return "rem remAssign"
	case "++", "--":
		return "inc dec"
	case "!":
		return "not"
	case "range_expression":
		return "rangeTo rangeUntil"
	case "in", "!in":
		return "contains iterator hasNext next"
	case "comparison_expression":
		return "compareTo"
	case "indexing_suffix":
		return "get set"
	case "call_suffix":
		return "invoke"
	case "property_delegate":
		return "getValue setValue provideDelegate"
	case "multi_variable_declaration":
		return "component1 component2 component3 component4 component5 component6 component7 component8 component9"
	}
	return ""
}

func (e *extractor) visitKotlin(symbol int32, n syntax.Node) bool {
	if symbol == e.imports || n == e.naming {
		return true
	}
	for name := range strings.FieldsSeq(operators(n.Kind())) {
		e.useName(symbol, name)
	}
	switch n.Kind() {
	case "simple_identifier", "type_identifier", "interpolated_identifier":
		// One that was reshaped may have dots.
		for name := range strings.SplitSeq(unquoted(n), ".") {
			e.useName(symbol, name)
			e.useAccessors(symbol, name)
		}
		e.usePath(symbol, unquoted(n), false)
		return true
	case "string_literal":
		e.useString(symbol, e.Content(n))
		e.UseBelow(symbol, n)
		return true
	case "additive_expression":
		if n.Find("string_literal").Exists() {
			e.useSum(symbol, n)
		}
	case "user_type":
		e.usePath(symbol, dotted(n), false)
	case "navigation_expression":
		if full := chain(n); full != "" {
			head, _, _ := strings.Cut(full, ".")
			e.usePath(symbol, full, isDomain(head) && head != "it" || head == rootOf(e.Package))
		}
		if strings.HasSuffix(n.Text(), ".java.methods") || strings.HasSuffix(n.Text(), "javaClass.methods") || strings.HasSuffix(n.Text(), "class.members") {
			e.UseMember(symbol, "*")
		}
	case "call_expression":
		callee, argument := n.Child(0), n.Find("call_suffix").Find("value_arguments").Child(0).Child(0)
		if callee.Kind() == "navigation_expression" {
			e.useCall(symbol, callee.Child(0).Text(), dotted(callee.Find("navigation_suffix")), argument)
		}
	}
	return false
}
