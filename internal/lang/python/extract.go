// Package python extracts the facts of Python files.
//
// It works without types. An attribute counts as a use of every method so
// named, and a mention of a class as having an instance of it. Whatever a
// call at module or class level mentions counts as running when the file loads.
package python

import (
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
	"winnow/internal/lang/python/resolve"
	"winnow/internal/lang/syntax"
)

// Language is Python's row in the table of languages.
var Language = &lang.Language{
	Name:         "python",
	Title:        "Python",
	Claim:        claim,
	Extract:      extract,
	NewResolver:  resolve.New,
	Public:       public,
	ImportsApart: true,
	Metaclasses:  true,
}

func claim(file string) lang.Claim {
	switch path.Ext(file) {
	case ".py", ".pyw":
		return lang.Source
	case ".txt", ".rst", ".md":
		return lang.Prose
	}
	return lang.NotMine
}

type extractor struct {
	*lang.Builder
	walker
	root syntax.Node
	// globals holds the module's names, each with the imports that bind it.
	globals map[string][]lang.Ref
	hasStar bool
	// guard hashes the conditions around the statement being read.
	guard uint64
	// bodies are walked last, when every global is known.
	bodies []body
	// examples holds the docstrings that have doctests.
	examples []string
	// forPytest is set in a file where pytest looks for fixtures.
	forPytest bool
	isPackage bool
	// lazyAnnotations is set if annotations are not evaluated at load.
	lazyAnnotations bool
	// attributes holds the names that class bodies have assigned so far.
	attributes map[attribute]bool
	// nesting counts the compound statements around the one being read.
	nesting int
	// loaded holds the modules that names have been taken from so far.
	loaded map[string]bool
	// paths holds the globals that are a fixed path from __file__, as its
	// parts. A global that is anything else has none.
	paths map[string][]syntax.Node
	// dispatchers holds the functions under functools.singledispatch.
	dispatchers []int32
	// sole holds the statement of each global that only one statement sets.
	sole map[string]syntax.Node
	// exports holds the literals assigned to __all__.
	exports []syntax.Node
}

type attribute struct {
	class int32
	name  string
}

type body struct {
	symbol int32
	node   syntax.Node
}

func extract(file, src string, hash bool) *lang.File {
	name := path.Base(file)
	x := &extractor{
		Builder: lang.NewBuilder(hash), globals: map[string][]lang.Ref{}, attributes: map[attribute]bool{},
		loaded: map[string]bool{}, paths: map[string][]syntax.Node{}, sole: map[string]syntax.Node{},
	}
	x.forPytest, x.isPackage = strings.Contains(name, "test"), name == "__init__.py"
	if claim(file) == lang.Prose {
		x.noteExamples(src)
		x.readExamples()
		return x.Finish()
	}
	tree, err := syntax.Python.Parse(src)
	if err != nil {
		return lang.Unparsed()
	}
	if tree.HasError {
		x.Flags |= lang.Broken
	}
	if hash {
		x.hashFileRules(tree.Root(), src)
	}
	if x.isPackage {
		x.Bind(lang.Star, lang.Ref{Kind: lang.Imported, Index: x.Import(lang.Import{Kind: lang.Children})})
	}
	x.root = tree.Root()
	x.module(x.root)
	x.markHeaders()
	for _, b := range x.bodies {
		x.walker = walker{symbol: b.symbol}
		x.walkBody(b.node)
	}
	x.readSites()
	x.readExamples()
	x.readExports()
	x.findWrappers()
	x.settleGlobals()
	return x.Finish()
}

// bind gives a global a meaning.
func (x *extractor) bind(name string, ref lang.Ref) {
	if !slices.Contains(x.globals[name], ref) {
		x.globals[name] = append(x.globals[name], ref)
		x.Bind(name, ref)
	}
}

// define binds a global to its symbol, which a statement sets.
func (x *extractor) define(name string, symbol int32, statement syntax.Node) {
	if x.globals[name] != nil {
		statement = syntax.Node{}
	}
	x.sole[name] = statement
	x.bind(name, lang.Ref{Kind: lang.Local, Index: symbol})
}

// markHeaders runs before the bodies are walked. Outside code reads the signature
// of a function that it is given, and that of a method only by way of a decorator.
func (x *extractor) markHeaders() {
	for at := range x.Symbols {
		symbol := &x.Symbols[at]
		if symbol.Kind == lang.Function || slices.ContainsFunc(symbol.Refs, func(ref lang.Ref) bool { return ref.Use.IsDecorator() }) {
			symbol.Header = len(symbol.Refs)
		}
	}
}

// settleGlobals drops the references to builtins, and makes each symbol's hash
// cover what its global names are bound to.
func (x *extractor) settleGlobals() {
	for at := range x.Symbols {
		var meanings uint64
		isBuiltin := func(ref lang.Ref) bool {
			if ref.Kind != lang.Scoped || ref.Name == "" {
				return false
			}
			root, _, _ := strings.Cut(ref.Name, ".")
			bound, ok := x.globals[root]
			if x.Hashing && ref.Use != lang.Exists {
				for _, to := range bound {
					if to.Kind == lang.Imported {
						meanings += xxh3.HashString(root + " " + x.importedName(to))
					}
				}
			}
			return !ok && !x.hasStar && x.globals[lang.Fallback] == nil && ref.Use != lang.Extends && !ref.Use.IsDecorator()
		}
		symbol := &x.Symbols[at]
		header := slices.DeleteFunc(symbol.Refs[:symbol.Header], isBuiltin)
		x.Mix(int32(at), meanings)
		meanings = 0
		body := slices.DeleteFunc(symbol.Refs[symbol.Header:], isBuiltin)
		symbol.Refs, symbol.Header = append(header, body...), len(header)
		x.MixUses(int32(at), meanings)
	}
}
