// Package syntax parses source with tree-sitter and hands back the whole tree
// as one flat array. A file costs one cgo call: a call per node is slower
// than the parse itself.
package syntax

// #include "flatten.h"
import "C"

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"winnow/internal/text"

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

// MaxSize is the largest source that Parse takes, in bytes. A tree needs some fifty
// times the memory of its source, and arena.c gives up on one that needs far more.
const MaxSize = 4 << 20

// ErrTooComplex reports source beyond the limits on size, nesting, memory or time.
var ErrTooComplex = errors.New("source is too large or too deeply nested to parse")

// A Grammar is one tree-sitter language.
type Grammar struct {
	language func() *C.TSLanguage
	once     sync.Once
	kinds    []string
	named    []bool
	// meaningful marks the named kinds that are no comments.
	meaningful []bool
	fields     []string
	// parsed counts bytes, and spelled is set once they are worthSpelling.
	parsed   atomic.Int64
	spelling sync.Once
	spelled  *C.TSLanguage
}

// worthSpelling is an amount of source that no query parses, and from which the faster form of a grammar pays.
const worthSpelling = 256 << 10

// fastest returns the form of the grammar for some more source.
func (g *Grammar) fastest(size int) *C.TSLanguage {
	if g.parsed.Add(int64(size)) < worthSpelling {
		return g.language()
	}
	g.spelling.Do(func() { g.spelled = C.winnow_spell_out(g.language()) })
	return g.spelled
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

func init() { C.winnow_arena_install() }

type arena struct{ c *C.arena }

// The collector empties the pool, so an idle server gives the memory back.
var arenas = sync.Pool{New: func() any {
	memory := &arena{C.winnow_arena_new()}
	runtime.AddCleanup(memory, func(c *C.arena) { C.winnow_arena_delete(c) }, memory.c)
	return memory
}}

func (g *Grammar) loadNames() {
	language := g.language()
	for i := range C.ts_language_symbol_count(language) {
		g.kinds = append(g.kinds, C.GoString(C.ts_language_symbol_name(language, C.uint16_t(i))))
		g.named = append(g.named, C.ts_language_symbol_type(language, C.uint16_t(i)) == 0)
		g.meaningful = append(g.meaningful, g.named[i] && !isComment(g.kinds[i]) && g.kinds[i] != "line_continuation")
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
	if len(src) > MaxSize || text.IsTooDeep(src) {
		return nil, ErrTooComplex
	}
	g.once.Do(g.loadNames)
	memory := arenas.Get().(*arena)
	defer func() {
		C.winnow_arena_clear(memory.c)
		arenas.Put(memory)
	}()
	flat := parse(g.fastest(len(src)), src, memory.c)
	if flat.nodes == nil || flat.depth > text.MaxDepth {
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

// Accepts reports whether src fits the grammar. It is tree-sitter as it comes, with
// its own allocator and tables, and so the baseline for the time that indexing takes.
func (g *Grammar) Accepts(src string) bool { return !bool(parse(g.language(), src, nil).has_error) }

func parse(language *C.TSLanguage, src string, memory *C.arena) C.flat_tree {
	bytes := (*C.char)(unsafe.Pointer(unsafe.StringData(src)))
	return C.winnow_parse(language, bytes, C.uint32_t(len(src)), memory)
}

// Root returns the node that spans the file.
func (t *Tree) Root() Node { return Node{t, 0} }
