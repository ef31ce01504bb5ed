// Package syntax parses source with tree-sitter and hands back the whole tree
// as one flat array. A file costs one cgo call: a call per node is slower
// than the parse itself.
package syntax

// #include <stdlib.h>
// #include "flatten.h"
import "C"

import (
	"errors"
	"slices"
	"sync"
	"unsafe"

	// These link the runtime and the grammars that flatten.c calls.
	_ "github.com/smacker/go-tree-sitter/csharp"
	_ "github.com/smacker/go-tree-sitter/java"
	_ "github.com/smacker/go-tree-sitter/javascript"
	_ "github.com/smacker/go-tree-sitter/kotlin"
	_ "github.com/smacker/go-tree-sitter/php"
	_ "github.com/smacker/go-tree-sitter/python"
	_ "github.com/smacker/go-tree-sitter/ruby"
	_ "github.com/smacker/go-tree-sitter/rust"
	_ "github.com/smacker/go-tree-sitter/swift"
	_ "github.com/smacker/go-tree-sitter/typescript/tsx"
	_ "github.com/smacker/go-tree-sitter/typescript/typescript"
)

const (
	// MaxSize is the largest source that Parse takes, in bytes. A tree needs
	// some fifty times the memory of its source.
	MaxSize = 4 << 20
	// MaxDepth is the deepest nesting that Parse takes, so that callers may recurse.
	MaxDepth = 10000
)

// ErrTooComplex reports source beyond the limits on size, nesting or time.
var ErrTooComplex = errors.New("source is too large or too deeply nested to parse")

// A Grammar is one tree-sitter language.
type Grammar struct {
	language func() *C.TSLanguage
	once     sync.Once
	kinds    []string
	named    []bool
	fields   []string
}

// The grammars.
var (
	Python     = &Grammar{language: func() *C.TSLanguage { return C.tree_sitter_python() }}
	JavaScript = &Grammar{language: func() *C.TSLanguage { return C.tree_sitter_javascript() }}
	TypeScript = &Grammar{language: func() *C.TSLanguage { return C.tree_sitter_typescript() }}
	TSX        = &Grammar{language: func() *C.TSLanguage { return C.tree_sitter_tsx() }}
	CSharp     = &Grammar{language: func() *C.TSLanguage { return C.tree_sitter_c_sharp() }}
	Java       = &Grammar{language: func() *C.TSLanguage { return C.tree_sitter_java() }}
	Kotlin     = &Grammar{language: func() *C.TSLanguage { return C.tree_sitter_kotlin() }}
	PHP        = &Grammar{language: func() *C.TSLanguage { return C.tree_sitter_php() }}
	Ruby       = &Grammar{language: func() *C.TSLanguage { return C.tree_sitter_ruby() }}
	Rust       = &Grammar{language: func() *C.TSLanguage { return C.tree_sitter_rust() }}
	Swift      = &Grammar{language: func() *C.TSLanguage { return C.tree_sitter_swift() }}
)

func (g *Grammar) loadNames() {
	language := g.language()
	for i := range C.ts_language_symbol_count(language) {
		g.kinds = append(g.kinds, C.GoString(C.ts_language_symbol_name(language, C.uint16_t(i))))
		g.named = append(g.named, C.ts_language_symbol_type(language, C.uint16_t(i)) == 0)
	}
	for i := range C.ts_language_field_count(language) + 1 {
		g.fields = append(g.fields, C.GoString(C.ts_language_field_name_for_id(language, C.uint16_t(i))))
	}
}

// node mirrors flat_node in flatten.h.
type node struct {
	start, end uint32
	next       uint32 // index of the first node after this one's descendants
	row        uint32
	kind       uint16
	field      uint16
}

// A Tree is a parsed file.
type Tree struct {
	// HasError is set if part of the source does not fit the grammar.
	HasError bool

	grammar *Grammar
	src     string
	nodes   []node
}

// Parse parses src. Source with syntax errors still gives a tree.
func (g *Grammar) Parse(src string) (*Tree, error) {
	if len(src) > MaxSize {
		return nil, ErrTooComplex
	}
	g.once.Do(g.loadNames)
	flat := g.parse(src, true)
	defer C.free(unsafe.Pointer(flat.nodes))
	if flat.nodes == nil || flat.depth > MaxDepth {
		return nil, ErrTooComplex
	}
	nodes := slices.Clone(unsafe.Slice((*node)(unsafe.Pointer(flat.nodes)), flat.count))
	return &Tree{HasError: bool(flat.has_error), grammar: g, src: src, nodes: nodes}, nil
}

// ParseAs parses shape, a copy of src in which some bytes are replaced so that
// the grammar takes it. The nodes' texts are those of src.
func (g *Grammar) ParseAs(shape, src string) (*Tree, error) {
	if len(shape) != len(src) {
		return nil, errors.New("a shape must be as long as its source")
	}
	tree, err := g.Parse(shape)
	if err == nil {
		tree.src = src
	}
	return tree, err
}

// Accepts parses src, keeps nothing, and reports whether it fits the grammar.
func (g *Grammar) Accepts(src string) bool { return !bool(g.parse(src, false).has_error) }

func (g *Grammar) parse(src string, flatten bool) C.flat_tree {
	bytes := (*C.char)(unsafe.Pointer(unsafe.StringData(src)))
	return C.winnow_parse(g.language(), bytes, C.uint32_t(len(src)), C.bool(flatten))
}

// Root returns the node that spans the file.
func (t *Tree) Root() Node { return Node{t, 0} }
