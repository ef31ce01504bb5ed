package op

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// A node is a JSON value that keeps the order of its members, and the spelling of
// its numbers and strings. A nil node is an absent one.
type node struct {
	kind jsontext.Kind
	// raw is a scalar's text. An object has a name for each of its items.
	raw          []byte
	names, items []*node
}

// readNode takes the input to be valid.
func readNode(decoder *jsontext.Decoder) *node {
	n := &node{kind: decoder.PeekKind()}
	if n.kind != '{' && n.kind != '[' {
		raw, _ := decoder.ReadValue()
		n.raw = raw.Clone()
		return n
	}
	_, _ = decoder.ReadToken()
	for !slices.Contains([]jsontext.Kind{'}', ']', 0}, decoder.PeekKind()) {
		if n.kind == '{' {
			n.names = append(n.names, readNode(decoder))
		}
		n.items = append(n.items, readNode(decoder))
	}
	_, _ = decoder.ReadToken()
	return n
}

func stringNode(s string) *node {
	raw, _ := jsontext.AppendQuote(nil, s)
	return &node{kind: '"', raw: raw}
}

func (n *node) text() string {
	if n == nil || n.kind != '"' {
		return ""
	}
	s, _ := jsontext.AppendUnquote(nil, n.raw)
	return string(s)
}

func (n *node) list() []*node {
	if n == nil {
		return nil
	}
	return n.items
}

func (n *node) get(name string) *node {
	for i, item := range n.list() {
		if n.kind == '{' && n.names[i].text() == name {
			return item
		}
	}
	return nil
}

// ensure returns a member, which it adds with the given value if it is absent.
func (n *node) ensure(name string, value *node) *node {
	if n.get(name) == nil {
		n.names, n.items = append(n.names, stringNode(name)), append(n.items, value)
	}
	return n.get(name)
}

func (n *node) appendTo(out []byte) []byte {
	if n.raw != nil {
		return append(out, n.raw...)
	}
	out = append(out, byte(n.kind))
	for i, item := range n.items {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == '{' {
			out = append(n.names[i].appendTo(out), ':')
		}
		out = item.appendTo(out)
	}
	if n.kind == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}
