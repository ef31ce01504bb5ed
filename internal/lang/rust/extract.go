// Package rust reads Rust source, and resolves its paths by Cargo's layout.
//
// A path leads to the item that its module's file declares. Where that cannot be
// shown, as through a glob, it leads to every item of that name in the crate and
// in those that the crate depends on. It never leads to any other crate.
package rust

import (
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/lang/syntax"
)

// Language is Rust's row in the table of languages.
var Language = &lang.Language{
	Name: "rust", Title: "Rust", Claim: flat.Claims(".rs"), Extract: extract, NewResolver: newResolver, Public: flat.Public, Compiled: true, Flat: true, KeepsCR: true,
}

var dialect = &flat.Dialect{Grammar: syntax.Rust, IsString: lang.Words(`string_literal raw_string_literal char_literal`)}

type extractor struct {
	*flat.Reader
	// mayLackHarness is set where a main function may be a test that goes without the harness.
	isBuildScript, mayLackHarness bool
	// imports is the symbol for the declarations that matter only to the compiler.
	imports int32
	leaves  []leaf
	aliases map[string][][]string
	// items holds the symbols that are no members, by their own names.
	items map[string][]int32
	mods  map[string]bool
	// hasChildren is set if other files are modules of this one, and isUnsure if a macro may import names.
	hasChildren, isUnsure bool

	passages []passage
	// passage is the one that is being read, and mod the inline module whose items are.
	passage passage
	mod     []string
	// named holds the names that code uses, and callsMethods the symbols that call any.
	named        map[string]bool
	callsMethods map[int32]bool
	// later holds what must wait until all items are known.
	later []func()
}

var holdsOtherPrograms = lang.Words(`benches examples src ui`)

func extract(path, src string, hash bool) *lang.File {
	return dialect.ReadAs(reshape(src), src, hash, func(r *flat.Reader, root syntax.Node) {
		e := &extractor{
			Reader: r, isBuildScript: path == "build.rs" || strings.HasSuffix(path, "/build.rs"), imports: r.Declare(lang.ImportsName, lang.Value, 0, 0),
			mayLackHarness: !slices.ContainsFunc(strings.Split(path, "/"), holdsOtherPrograms),
			aliases:        map[string][][]string{}, items: map[string][]int32{}, mods: map[string]bool{}, named: map[string]bool{}, callsMethods: map[int32]bool{},
		}
		r.Symbols[e.imports].Flags |= lang.Private
		r.Visit = func(symbol int32, n syntax.Node) bool {
			for inner := range n.Descendants() {
				if inner.Kind() == "use_declaration" {
					e.readUse(inner, e.mod)
				}
			}
			if symbol != e.imports {
				e.passages = append(e.passages, passage{symbol, lex(n.Text()), e.mod, n.Kind() == "macro_definition"})
			}
			return true
		}
		e.readItems(root, nil)
		for _, finish := range e.later {
			finish()
		}
		for _, p := range e.passages {
			e.readPassage(p)
		}
		e.linkLeaves()
	})
}

// reshape blanks the syntax that is newer than the grammar.
func reshape(src string) string {
	return strings.NewReplacer("unsafe extern \"C\" {", "       extern \"C\" {", "#[unsafe(", "#[unsaf_(", "&raw const ", "&          ", "&raw mut ", "&    mut ").Replace(src)
}

// An item is a declaration, with the attributes that apply to it and its documentation.
type item struct {
	syntax.Node
	// attributes starts with those of the modules around it.
	attributes []syntax.Node
	own        int
	docs       []string
}

// eachItem calls visit for the declarations of a file, a module, an impl or a trait.
func (e *extractor) eachItem(list syntax.Node, inherited []syntax.Node, visit func(item)) {
	next := item{attributes: slices.Clip(inherited), own: len(inherited)}
	var innerDocs []string
	for n := range list.All() {
		switch lines, isInner := docLines(n); {
		case isInner:
			innerDocs = append(innerDocs, lines...)
		case n.IsComment():
			next.docs = append(next.docs, lines...)
		case n.Kind() == "inner_attribute_item" && hasDocs(n):
			e.docTest("self", n, nil, n)
		case n.Kind() == "attribute_item" && hasDocs(n):
			e.docTest("self", n, nil, n)
		case n.Kind() == "attribute_item":
			next.attributes = append(next.attributes, n)
		case n.Kind() == "inner_attribute_item":
			e.Take(lang.LoadSymbol, n)
		case n.Named() && n.Kind() != "empty_statement":
			next.Node = n
			visit(next)
			next = item{attributes: slices.Clip(inherited), own: len(inherited)}
		}
	}
	e.docTest("self", list, innerDocs, syntax.Node{})
}

func (e *extractor) readItems(list syntax.Node, inherited []syntax.Node) {
	e.eachItem(list, inherited, func(it item) {
		name, body := strings.TrimPrefix(it.Field("name").Text(), "r#"), it.Field("body")
		e.docTest(name, it.Node, it.docs, syntax.Node{})
		switch it.Kind() {
		case "function_item", "function_signature_item":
			e.function(name, it)
		case "struct_item", "enum_item", "union_item":
			e.dataType(name, it)
		case "type_item":
			e.typeAlias(name, it)
		case "const_item", "static_item":
			at := e.declare(name, lang.Value, it)
			if e.TakeShape(at, it.Node); name == "_" || it.has(isRunUnnamed) {
				e.AtLoad(at)
			}
		case "macro_definition":
			e.TakeShape(e.declare(name+"!", lang.Function, it), it.Node)
			e.docTest("self", it.Node, docsWithin(it.Node), syntax.Node{})
		case "trait_item":
			e.trait(name, it)
		case "impl_item":
			e.impl(it)
		case "use_declaration", "extern_crate_declaration":
			e.TakeShape(e.imports, it.Node)
			if e.TakeShape(e.imports, it.attributes...); it.Kind() != "use_declaration" {
				e.readUse(it.Node, e.mod)
				e.Take(lang.LoadSymbol, it.attributes[it.own:]...)
			}
			e.takeConditions(it)
		case "mod_item":
			e.module(name, it)
		case "foreign_mod_item":
			e.readItems(body, it.attributes)
		default:
			e.expansion(it)
		}
	})
}

// takeConditions lets a condition on an import count as a change of all the file, unless it is only that of being tested.
func (e *extractor) takeConditions(it item) {
	for _, attribute := range it.attributes[it.own:] {
		if text := attribute.Text(); strings.Contains(text, "cfg") && text != "#[cfg(test)]" {
			e.MixText(lang.LoadSymbol, strings.Join(strings.Fields(text+it.Text()), ""))
		}
	}
}

func (e *extractor) declare(name string, kind lang.SymbolKind, it item) int32 {
	at := e.Top(strings.Join(append(slices.Clip(e.mod), name), "."), kind, it.Node)
	if !slices.Contains(e.items[name], at) {
		e.items[name] = append(e.items[name], at)
	}
	if it.Find("visibility_modifier").Text() == "pub" && len(e.mod) == 0 {
		e.Symbols[at].Flags |= lang.Exported
	}
	e.takeAttributes(at, it)
	return at
}

func (e *extractor) module(name string, it item) {
	e.mods[name] = true
	if body := it.Field("body"); body.Exists() {
		e.TakeAround(e.imports, it.Node, body)
		if visibility := it.Find("visibility_modifier"); visibility.Exists() {
			e.MixText(lang.LoadSymbol, visibility.Text()+name)
		}
		outer := e.mod
		e.mod = append(slices.Clip(outer), name)
		e.readItems(body, it.attributes)
		e.mod = outer
		return
	}
	e.hasChildren = true
	line, _ := it.Lines()
	child := lang.Import{Spec: module(append([]string{"self"}, e.mod...)).Spec, Name: name}
	for _, attribute := range it.attributes[it.own:] {
		tokens := lex(attribute.Text())
		for at := range max(0, len(tokens)-2) {
			if tokens[at].is("path") && tokens[at+2].isString {
				child = lang.Import{Kind: lang.Program, Spec: tokens[at+2].text, Name: name}
				e.Import(child)
			}
		}
	}
	e.Sites = append(e.Sites, lang.Site{Import: child, Line: line})
	// Paths are resolved by the layout, so none has an edge to the line that decides whether the module is built, and who sees it.
	if e.TakeShape(e.imports, it.Node); e.Hashing {
		for _, n := range append(slices.Clip(it.attributes), it.Node) {
			e.MixText(lang.LoadSymbol, strings.Join(strings.Fields(n.Text()), ""))
		}
	}
}

func (e *extractor) function(name string, it item) {
	at := e.declare(name, lang.Function, it)
	e.takeFunction(at, it)
	switch {
	case it.has(isTestAttribute):
		e.Test(at, strings.Join(append(slices.Clip(e.mod), name), "::"))
		e.Symbols[at].Flags |= lang.Private
	case it.has(isRunUnnamed), name == "main" && e.isBuildScript:
		e.AtLoad(at)
	case name == "main" && len(e.mod) == 0 && e.mayLackHarness:
		e.Test(at, name)
	}
	// A procedural macro is used under another name than its function's.
	for _, attribute := range it.attributes[it.own:] {
		s, other := &stream{tokens: lex(attribute.Text()), at: 2}, ""
		if s.peek(0).is("proc_macro") {
			other = name + "!"
		} else if s.peek(0).is("proc_macro_derive") {
			other = s.peek(2).text
		}
		if other != "" {
			e.Add(e.Declare(lang.PassedPrefix+other, lang.Value, 0, 0), lang.Ref{Kind: lang.Local, Index: at})
		}
	}
}

// takeFunction counts as shape a body that the compiler may run. An impl in a body serves code that never calls the function.
func (e *extractor) takeFunction(at int32, it item) {
	body := it.Field("body")
	if strings.Contains(it.Find("function_modifiers").Text(), "const") {
		e.TakeShape(at, it.Node)
	} else {
		e.TakeFunction(at, it.Node, body)
	}
	if !strings.Contains(body.Text(), "impl") {
		return
	}
	for n := range body.Descendants() {
		if self := headOf(n.Field("type")); n.Kind() == "impl_item" && len(self) > 0 && !declaresType(body, self[len(self)-1]) {
			e.impl(item{Node: n})
		}
	}
}

func declaresType(body syntax.Node, name string) bool {
	for n := range body.Descendants() {
		if kind := n.Kind(); (kind == "struct_item" || kind == "enum_item" || kind == "union_item") && n.Field("name").Text() == name {
			return true
		}
	}
	return false
}

// These macros declare the names that follow one of these words, and nothing else.
var (
	isDeclaringMacro = lang.Words(`bitflags lazy_static thread_local`)
	isDeclaringWord  = lang.Words(`ref static struct`)
)

// expansion takes a macro that stands in place of items, or what the grammar could not read.
// It may declare anything, tests too, so whatever loads the file reaches it.
func (e *extractor) expansion(it item) {
	s := &stream{tokens: lex(it.Text())}
	path := s.path()
	macro := path[len(path)-1]
	e.docTest("self", it.Node, docsWithin(it.Node), syntax.Node{})
	if isDeclaringMacro(macro) {
		for ; s.at < len(s.tokens); s.at++ {
			if name := s.peek(1); isDeclaringWord(s.peek(0).text) && name.isName() && !name.is("ref") {
				e.TakeShape(e.declare(name.text, lang.Type, it), it.Node)
			}
		}
		return
	}
	at := e.Top(strings.Join(append(slices.Clip(e.mod), "<"+macro+"!>"), "."), lang.Value, it.Node)
	e.Symbols[at].Flags |= lang.Private | lang.Computed
	e.isUnsure = true
	e.takeAttributes(at, it)
	e.TakeShape(at, it.Node)
	e.passages[len(e.passages)-1].isLoose = true
	inTests := slices.ContainsFunc(it.attributes, func(n syntax.Node) bool { return strings.Contains(n.Text(), "cfg(test)") })
	// The module's title stands for all its tests, which are those that could use what the macro declares.
	if !inTests || len(e.mod) == 0 {
		e.AtLoad(at)
	}
	title := strings.Join(e.mod, "::")
	e.later = append(e.later, func() {
		hasTests := func(p passage) bool {
			return (p.symbol == at || slices.Contains(e.items[macro+"!"], p.symbol)) && slices.ContainsFunc(p.tokens, func(t token) bool { return t.is("test") })
		}
		if inTests || strings.Contains(macro, "test") || slices.ContainsFunc(e.passages, hasTests) {
			e.Test(at, title)
		}
	})
}
