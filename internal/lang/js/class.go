package js

import (
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// class declares a class and its methods. Fields are part of the class.
func (x *extractor) class(name string, n, whole syntax.Node) int32 {
	class := x.declare(name, lang.Type, whole)
	x.fresh[class] = true
	x.order.await(class)
	decorated := false
	for part := range whole.Descendants() {
		if part.Kind() == "decorator" {
			// A decorator may keep the class, call it, and read its types.
			decorated = true
			x.later(func() { x.run(class, part) })
		}
	}
	if decorated {
		x.Symbols[class].Flags |= lang.Open
		x.AtLoad(class)
	}
	heritage := n.Find("class_heritage")
	x.hash(class, heritage)
	x.later(func() {
		x.base(class, heritage)
		x.order.reach(class)
	})
	for member := range n.Field("body").Children() {
		x.member(class, member, decorated)
	}
	return class
}

func (x *extractor) base(class int32, heritage syntax.Node) {
	for contract := range heritage.Find("implements_clause").Children() {
		// The code that defines an interface calls its methods.
		if name, _, _ := strings.Cut(strings.ReplaceAll(contract.Text(), "<", "."), "."); x.fromPackage[name] {
			x.Symbols[class].Flags |= lang.Open
		}
	}
	base := heritage.Child(0)
	switch base.Kind() {
	case "", "implements_clause":
		return
	case "extends_clause":
		base = base.Field("value")
	}
	x.evaluate(class, base)
	path := dotted(base)
	if !x.refer(path, lang.Extends, 0) && !strings.HasSuffix(path, "Error") {
		x.Symbols[class].Flags |= lang.Open
	}
}

func (x *extractor) member(class int32, n syntax.Node, decorated bool) {
	key := n.Field("name")
	if !key.Exists() {
		key = n.Field("property")
	}
	symbol, name := class, strings.Trim(key.Text(), `"'`)
	switch n.Kind() {
	case "decorator":
		x.hash(class, n) // among the names, so that moving it to another member counts
		return
	case "method_signature", "abstract_method_signature", "index_signature":
		return
	case "class_static_block":
		x.hash(class, n)
		x.later(func() { x.run(class, n) })
		// "this" is the class there.
		x.AtLoad(class)
		return
	}
	if n.Kind() == "method_definition" || isFunction(n.Field("value")) {
		owner := x.Symbols[class].Name
		symbol = x.declare(owner+"."+name, lang.Method, n)
		x.Symbols[symbol].Owner = owner
		switch {
		case key.Kind() == "computed_property_name", n.Find("set").Exists(), isProtocolMethod(name),
			n.Find("get").Exists() && isProtocolProperty(name):
			x.Symbols[symbol].Flags |= lang.Implicit
		case n.Find("get").Exists():
			x.Symbols[symbol].Flags |= lang.Property
		case key.Kind() == "private_property_identifier":
			x.Symbols[symbol].Flags |= lang.Private
		}
		if x.Hashing && n.Find("static").Exists() {
			x.Symbols[symbol].Shape++
		}
	}
	if decorated {
		x.MixText(class, name)
	}
	x.later(func() {
		x.symbol, x.inClass, x.withTypes = symbol, true, decorated
		if function := n.Field("value"); function.Exists() {
			x.hashCode(symbol, n, function)
		} else {
			x.hashCode(symbol, n, n)
		}
		if x.eager = n.Find("static").Exists(); x.eager && symbol == class && strings.Contains(n.Text(), "this") {
			x.AtLoad(class)
		}
		x.walk(n)
	})
}
