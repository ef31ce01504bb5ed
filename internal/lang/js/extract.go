// Package js extracts the facts of JavaScript and TypeScript files, and of the
// scripts in Vue and Svelte components.
//
// It works without types. Whatever a top-level call mentions counts as running
// when the file loads, callbacks included.
package js

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"winnow/internal/lang"
	"winnow/internal/lang/js/resolve"
	"winnow/internal/lang/syntax"
)

// Language is the row of JavaScript and TypeScript in the table of languages.
var Language = &lang.Language{
	Name:  "js",
	Title: "JavaScript or TypeScript",
	Claim: func(file string) lang.Claim {
		if Grammar(file) == nil {
			return lang.NotMine
		}
		return lang.Source
	},
	Extract:     extract,
	NewResolver: resolve.New,
	Public:      public,
}

// Grammar returns the grammar that a file's code is parsed with, or nil.
func Grammar(file string) *syntax.Grammar {
	switch path.Ext(file) {
	case ".js", ".jsx", ".mjs", ".cjs":
		return syntax.JavaScript
	case ".ts", ".mts", ".cts", ".vue", ".svelte":
		return syntax.TypeScript
	case ".tsx":
		return syntax.TSX
	}
	return nil
}

type extractor struct {
	*lang.Builder
	walker
	// file is the last element of the path.
	file string
	// typed is set if types are erased before the file runs.
	typed bool
	// names holds what the names in scope mean, but for plain locals.
	names map[string][]lang.Ref
	// topNames lists those of the top level.
	topNames []string
	// hidden holds the meanings that inner scopes have put aside.
	hidden []meaning
	// pending holds what is walked once every top-level name is known.
	pending []func()
	// inner holds the names that are declared anywhere but at the top level.
	inner map[string]bool
	// exports is set if other files can use anything in this one.
	exports bool
	// commonJS is set once the file assigns to its exports.
	commonJS bool
	// aliases holds the top-level names of extended test functions.
	aliases []string
	root    syntax.Node
	// factories holds the names that JSX may be compiled to, once it is met.
	factories []string
	// instances maps variables to the classes and functions that make them.
	instances map[string][]string
	// fromPackage holds the names, types too, of imports that are not relative.
	fromPackage map[string]bool
	// constants holds the values of the top-level constants.
	constants map[string]syntax.Node
	// picked holds the variables that are given a computed member.
	picked map[string]bool
	// fresh holds the symbols whose value nothing else holds to begin with.
	fresh map[int32]bool
	order loadOrder
	state sharedState
}

func extract(file, src string, hash bool) *lang.File {
	ext := path.Ext(file)
	x := &extractor{
		Builder: lang.NewBuilder(hash), file: path.Base(file), typed: strings.Contains(ext, "ts"),
		names: map[string][]lang.Ref{}, inner: map[string]bool{}, instances: map[string][]string{},
		fromPackage: map[string]bool{}, picked: map[string]bool{}, fresh: map[int32]bool{}, constants: map[string]syntax.Node{},
		order: loadOrder{after: map[int32]int{}}, state: sharedState{writes: map[int32][]write{}},
	}
	whole, markup := src, ""
	if ext == ".vue" || ext == ".svelte" {
		src, markup = splitComponent(src)
	}
	tree, err := parse(Grammar(file), src)
	if err != nil {
		return lang.Unparsed()
	}
	root := tree.Root()
	x.root = root
	x.survey(root)
	top := &suite{}
	for statement := range root.Children() {
		x.statement(statement, top)
	}
	x.exports = x.commonJS || root.Find("export_statement").Exists()
	x.topNames = slices.Sorted(maps.Keys(x.names))
	for _, walk := range x.pending {
		x.walker = walker{}
		walk()
	}
	x.walker = walker{}
	x.joinTests()
	x.unsealQuoted(root)
	if markup != "" {
		x.component(markup, root)
	}
	if x.commonJS {
		x.Bind("default", lang.Ref{Kind: lang.Scoped})
	}
	if tree.HasError {
		x.Flags |= lang.Broken
		x.salvageImports(src)
	}
	x.readSites()
	if tree.HasError || markup != "" {
		x.addUnparsedSites(whole)
	}
	if hash {
		x.hashUnread(tree.unread)
		x.hashFileRules(root, src)
		x.hashLoadOrder()
	}
	if x.typed {
		x.types(root, tree.unreadTypes)
	}
	return x.Finish()
}

func (x *extractor) later(walk func()) { x.pending = append(x.pending, walk) }

func (x *extractor) declare(name string, kind lang.SymbolKind, n syntax.Node) int32 {
	first, last := n.Lines()
	return x.Declare(name, kind, first, last)
}

func (x *extractor) hash(symbol int32, n syntax.Node) {
	if x.Hashing {
		x.Mix(symbol, hasher{erase: x.typed && !x.withTypes}.sum(n))
	}
}

// hashCode is hash for a declaration whose value may be a function. The body of
// that matters only when it runs.
func (x *extractor) hashCode(symbol int32, whole, value syntax.Node) {
	if !isFunction(value) {
		x.hash(symbol, whole)
		return
	}
	if x.Symbols[symbol].Flags |= lang.Sealed; x.Hashing {
		h := hasher{erase: x.typed && !x.withTypes}
		x.MixBody(symbol, h.sum(whole))
		h.without = value.Field("body")
		x.Mix(symbol, h.sum(whole))
	}
}

// unsealQuoted finds the functions whose text is taken, which matters although they do not run.
func (x *extractor) unsealQuoted(root syntax.Node) {
	for n := range root.Descendants() {
		var name syntax.Node
		switch n.Kind() {
		case "template_substitution":
			name = n.Child(0)
		case "call_expression":
			if function := n.Child(0); function.Text() == "String" {
				name = n.Field("arguments").Child(0)
			} else if strings.HasSuffix(function.Text(), ".toString") {
				name = function.Child(0)
			}
		default:
			continue
		}
		if symbol, ok := x.Lookup(name.Text()); ok {
			x.Symbols[symbol].Flags &^= lang.Sealed
		}
	}
}

func local(symbol int32) lang.Ref { return lang.Ref{Kind: lang.Local, Index: symbol} }

func (x *extractor) define(name string, ref lang.Ref) {
	if !slices.Contains(x.names[name], ref) {
		x.names[name] = append(x.names[name], ref)
	}
}

// types declares the symbol that a type checker depends on: the whole file,
// and everything that it imports.
func (x *extractor) types(root syntax.Node, unread string) {
	symbol := x.Declare(lang.TypesName, lang.Value, 1, 1)
	if !x.Hashing {
		return
	}
	x.Mix(symbol, hasher{}.sum(root))
	x.MixText(symbol, unread)
	for n := range root.Descendants() {
		if n.Kind() == "comment" && strings.Contains(n.Text(), "@ts-") {
			x.MixText(symbol, n.Text())
		}
	}
}

var importPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:from|import|require)\s*\(?\s*["']([^"'\s]+)["']`)
})

// salvageImports finds the imports that a syntax error may hide from the tree.
func (x *extractor) salvageImports(src string) {
	for _, match := range importPattern().FindAllStringSubmatch(src, -1) {
		known := func(imp lang.Import) bool { return imp.Spec == match[1] }
		if !slices.ContainsFunc(x.Imports, known) {
			x.AddModule(lang.LoadSymbol, lang.Import{Spec: match[1]})
		}
	}
}
