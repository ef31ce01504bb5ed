package syntax

import (
	"iter"
	"strings"
)

// A Node is a place in a Tree. The zero Node stands for "none": it has no
// kind, text or children, so lookups chain without checks.
type Node struct {
	tree *Tree
	at   uint32
}

// Exists reports whether n is a node.
func (n Node) Exists() bool { return n.tree != nil }

// Kind returns the grammar's name for the node, or the text of a keyword or
// punctuation token.
func (n Node) Kind() string {
	if n.tree == nil {
		return ""
	}
	if kind := int(n.tree.nodes[n.at].kind); kind < len(n.tree.grammar.kinds) {
		return n.tree.grammar.kinds[kind]
	}
	return "ERROR"
}

// Named reports whether the node is a rule of the grammar, not a bare token.
func (n Node) Named() bool {
	kind := int(n.tree.nodes[n.at].kind)
	return kind >= len(n.tree.grammar.named) || n.tree.grammar.named[kind]
}

// Role returns the name of the field that the node fills in its parent.
func (n Node) Role() string { return n.tree.grammar.fields[n.tree.nodes[n.at].field] }

// Text returns the source that the node spans.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.src[n.tree.nodes[n.at].start:n.tree.nodes[n.at].end]
}

// Span returns the node's byte offsets.
func (n Node) Span() (start, end int) {
	return int(n.tree.nodes[n.at].start), int(n.tree.nodes[n.at].end)
}

// Lines returns the node's first and last line, counted from 1.
func (n Node) Lines() (first, last int) {
	leaf := Node{n.tree, n.tree.nodes[n.at].next - 1}
	return int(n.tree.nodes[n.at].row) + 1, int(n.tree.nodes[leaf.at].row) + 1 + strings.Count(leaf.Text(), "\n")
}

// Indent returns what precedes the node on its line.
func (n Node) Indent() string {
	before := n.tree.src[:n.tree.nodes[n.at].start]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// IsLeaf reports whether the node has no children.
func (n Node) IsLeaf() bool { return n.tree.nodes[n.at].next == n.at+1 }

// All yields every child, tokens and comments included.
func (n Node) All() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.tree == nil {
			return
		}
		nodes := n.tree.nodes
		for at := n.at + 1; at < nodes[n.at].next; at = nodes[at].next {
			if !yield(Node{n.tree, at}) {
				return
			}
		}
	}
}

// Children yields the named children, without comments.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.All() {
			if child.isMeaningful() && !yield(child) {
				return
			}
		}
	}
}

func (n Node) isMeaningful() bool {
	kind, meaningful := int(n.tree.nodes[n.at].kind), n.tree.grammar.meaningful
	return kind >= len(meaningful) || meaningful[kind]
}

// IsComment reports whether the node is a comment of any kind.
func (n Node) IsComment() bool { return isComment(n.Kind()) }

func isComment(kind string) bool {
	return kind == "comment" || kind == "line_comment" || kind == "block_comment" || kind == "multiline_comment"
}

// HasError reports whether part of the node does not fit the grammar, or is missing. One
// child may be left out of account. The answer means something only if the tree has an error.
func (n Node) HasError(except Node) bool {
	for at := n.at; at < n.tree.nodes[n.at].next; at++ {
		switch inner := (Node{n.tree, at}); {
		case inner == except:
			at = n.tree.nodes[at].next - 1
		case inner.Kind() == "ERROR", inner.IsLeaf() && inner.Text() == "":
			return true
		}
	}
	return false
}

// Descendants yields the node and everything below it, in source order.
func (n Node) Descendants() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.tree == nil {
			return
		}
		for at := n.at; at < n.tree.nodes[n.at].next; at++ {
			if !yield(Node{n.tree, at}) {
				return
			}
		}
	}
}

// Child returns the i-th of Children.
func (n Node) Child(i int) Node {
	for child := range n.Children() {
		if i == 0 {
			return child
		}
		i--
	}
	return Node{}
}

// Field returns the first child that fills the named field.
func (n Node) Field(name string) Node {
	for child := range n.All() {
		if child.Role() == name {
			return child
		}
	}
	return Node{}
}

// Find returns the first child of a kind, which may be a token.
func (n Node) Find(kind string) Node {
	for child := range n.All() {
		if child.Kind() == kind {
			return child
		}
	}
	return Node{}
}

// String draws the named nodes as an S-expression.
func (n Node) String() string {
	var out strings.Builder
	out.WriteString("(" + n.Kind())
	for child := range n.Children() {
		out.WriteByte(' ')
		if role := child.Role(); role != "" {
			out.WriteString(role + ":")
		}
		out.WriteString(child.String())
	}
	return out.String() + ")"
}
