package js

import (
	"math"
	"strconv"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file decides what belongs to the load. Some top-level statements do not,
// and some declarations can stop it without making a call.

// store reads a top-level statement that only puts something into one of the
// file's own objects, and reports whether n is one. It is part of that object:
// code that does not reach the object cannot tell.
func (x *extractor) store(statement syntax.Node) bool {
	n := statement.Child(0)
	if statement.Kind() != "expression_statement" || n.Kind() != "assignment_expression" && n.Kind() != "call_expression" {
		return false
	}
	target := n.Child(0)
	if target.Kind() != "member_expression" && target.Kind() != "subscript_expression" {
		return false
	}
	name, rest, _ := strings.Cut(dotted(target.Child(0)), ".")
	refs := x.names[name]
	if len(refs) != 1 || refs[0].Kind != lang.Local || !x.fresh[refs[0].Index] || x.order.isAwaited(refs[0].Index) {
		return false
	}
	holder, member, value := refs[0].Index, target.Field("property").Text(), n.Field("right")
	switch {
	case n.Kind() == "call_expression":
		if rest != "" || !x.isCollectionMethod(name, member) {
			return false
		}
		value = n.Field("arguments")
	case rest == "prototype" && member != "" && isFunction(value):
		x.prototypeMethod(holder, member, value)
		return true
	case rest != "" && rest != "prototype":
		return false
	}
	x.hash(holder, n)
	x.Symbols[holder].Header = math.MaxInt
	x.evaluate(holder, target)
	x.evaluate(holder, value)
	return true
}

// isFresh reports whether an expression makes an object of its own, which runs
// no code when it is given a property.
func isFresh(value syntax.Node) bool {
	switch value = unwrap(value); value.Kind() {
	case "array":
		return true
	case "object":
		for part := range value.Children() {
			if part.Find("set").Exists() {
				return false
			}
		}
		return true
	}
	maker := makerOf(value)
	return isFunction(value) || maker == "Map" || maker == "Set" || value.Text() == "Object.create(null)"
}

func (x *extractor) isCollectionMethod(variable, method string) bool {
	value := unwrap(x.constants[variable])
	if value.Kind() == "array" {
		return method == "push" || method == "unshift"
	}
	class, _ := x.qualify(makerOf(value))
	return class == "Map" && method == "set" || class == "Set" && method == "add"
}

func (x *extractor) prototypeMethod(class int32, name string, function syntax.Node) {
	owner := x.Symbols[class].Name
	x.Symbols[class].Kind = lang.Type
	method := x.declare(owner+"."+name, lang.Method, function)
	x.Symbols[method].Owner = owner
	if isProtocolMethod(name) {
		x.Symbols[method].Flags |= lang.Implicit
	}
	x.hashCode(method, function, function)
	x.inClass = true
	x.evaluate(method, function)
	x.inClass = false
}

// mainGuard reads a statement that runs only when a module is started as a
// script, and reports whether n is one. A runner may start a test that way.
func (x *extractor) mainGuard(n syntax.Node) bool {
	if n.Kind() != "if_statement" || n.Field("alternative").Exists() || !x.exports ||
		strings.Contains(x.file, "test") || strings.Contains(x.file, "spec") || !isMainCheck(unwrap(n.Field("condition"))) {
		return false
	}
	main := x.declare(lang.MainName, lang.Function, n)
	x.hash(main, n)
	x.walker = walker{symbol: main}
	x.walk(n)
	x.run(lang.LoadSymbol, n.Field("condition"))
	return true
}

func isMainCheck(condition syntax.Node) bool {
	text := condition.Text()
	if operator := condition.Field("operator").Text(); operator != "===" && operator != "==" {
		return text == "import.meta.main"
	}
	left, right := condition.Child(0).Text(), condition.Child(1).Text()
	return left == "require.main" && right == "module" || left == "module" && right == "require.main" ||
		strings.Contains(text, "process.argv[1]") && strings.Contains(text, "import.meta.")
}

// readAtLoad notes that reading a.b.c stops the load if a.b is undefined.
func (x *extractor) readAtLoad(path string) {
	object := path[:strings.LastIndexByte(path, '.')]
	root, rest, _ := strings.Cut(object, ".")
	refs := x.names[root]
	if rest == "" || refs == nil {
		return
	}
	if refs[0].Kind == lang.Imported && refs[0].Name == "" && !strings.Contains(rest, ".") && !strings.HasSuffix(x.Imports[refs[0].Index].Spec, ".json") {
		// Of a module's own names, it is enough that they exist.
		x.take(refs[0].Index, rest)
		return
	}
	x.MixText(lang.LoadSymbol, object)
	x.loading = true
	x.refer(object, lang.Used, 0)
	x.loading = false
}

// A loadOrder holds where each declaration stands among the code that the load
// runs. Code that runs before a declaration cannot use it.
type loadOrder struct {
	// steps counts the pieces of code that have run so far.
	steps int
	// after holds the steps before each symbol that is not hoisted. It is
	// negative until the walk gets to the symbol.
	after map[int32]int
}

func (o *loadOrder) await(symbol int32)          { o.after[symbol] = -1 }
func (o *loadOrder) reach(symbol int32)          { o.after[symbol] = o.steps }
func (o *loadOrder) isAwaited(symbol int32) bool { return o.after[symbol] < 0 }

// hashLoadOrder makes the load depend on the place of the declarations that it
// may use, so that moving one below its first use is a change.
func (x *extractor) hashLoadOrder() {
	if x.order.steps == 0 {
		return
	}
	methods := map[string][]int32{}
	for at, symbol := range x.Symbols {
		if symbol.Owner != "" {
			methods[symbol.Owner] = append(methods[symbol.Owner], int32(at))
		}
	}
	for _, symbol := range reachable(lang.LoadSymbol, func(symbol int32) []int32 { return append(x.locals(symbol), methods[x.Symbols[symbol].Name]...) }) {
		if steps := x.order.after[symbol]; steps > 0 {
			x.MixText(lang.LoadSymbol, x.Symbols[symbol].Name+" "+strconv.Itoa(steps))
		}
	}
}

// locals returns the symbols of the file that a symbol uses.
func (x *extractor) locals(symbol int32) (used []int32) {
	for _, ref := range x.Symbols[symbol].Refs {
		if ref.Kind == lang.Local {
			used = append(used, ref.Index)
		}
	}
	return used
}

// reachable returns start and all that next leads to from it.
func reachable(start int32, next func(int32) []int32) []int32 {
	found, seen := []int32{start}, map[int32]bool{start: true}
	for i := 0; i < len(found); i++ {
		for _, symbol := range next(found[i]) {
			if !seen[symbol] {
				found, seen[symbol] = append(found, symbol), true
			}
		}
	}
	return found
}
