package rust

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file reads types, traits and their implementations.

func (e *extractor) dataType(name string, it item) {
	e.TakeShape(e.declare(name, lang.Type, it), it.Node)
	// A field or a variant may have examples of its own.
	e.docTest(name, it.Node, docsWithin(it.Node), syntax.Node{})
}

// typeAlias lets a value of the type behind an alias have the methods that are written for the alias.
func (e *extractor) typeAlias(name string, it item) {
	at := e.declare(name, lang.Type, it)
	e.TakeShape(at, it.Node)
	if behind := headOf(it.Field("type")); len(behind) > 0 {
		e.later = append(e.later, func() {
			if owner, isOwn := e.ownerOf(behind); isOwn {
				e.lendMethods(name, owner)
			} else {
				e.lendMethods(name, name)
			}
		})
	}
}

// lendMethods gives a type the methods that are written for another name of it.
func (e *extractor) lendMethods(alias, owner string) {
	link := e.Declare("<alias "+alias+">", lang.Method, 0, 0)
	e.Symbols[link].Flags |= lang.Implicit
	e.Add(link, lang.Ref{Kind: lang.Scoped, Name: alias})
	e.Add(link, lang.Ref{Kind: lang.Scoped, Use: lang.HeldBy, Name: owner})
}

// trait gives a method with a body no owner, since it may be called on a type that nothing ties to the trait.
func (e *extractor) trait(name string, it item) {
	at := e.declare(name, lang.Type, it)
	e.TakeAround(at, it.Node, it.Field("body"))
	e.eachItem(it.Field("body"), nil, func(inner item) {
		member := strings.TrimPrefix(inner.Field("name").Text(), "r#")
		e.docTest(name+"::"+member, inner.Node, inner.docs, syntax.Node{})
		if inner.Kind() != "function_item" && !inner.Field("value").Exists() {
			e.takeAttributes(at, inner)
			e.TakeShape(at, inner.Node)
			return
		}
		method := e.Top(name+"."+member, lang.Method, inner.Node)
		e.Add(method, lang.Ref{Kind: lang.Local, Index: at})
		e.takeAttributes(method, inner)
		e.takeFunction(method, inner)
		// Every impl must fit the signature, also one whose method nothing calls.
		if head := strings.TrimSuffix(inner.Text(), inner.Field("body").Text()); e.Hashing && inner.Kind() == "function_item" {
			e.MixHash(at, xxh3.HashString(strings.Join(strings.Fields(head), "")), true)
		}
	})
}

// headOf returns the path of a type without its arguments, or nothing for a tuple, a slice and the like.
func headOf(n syntax.Node) []string {
	for n.Kind() == "reference_type" || n.Kind() == "generic_type" {
		n = n.Field("type")
	}
	if n.Kind() != "type_identifier" && n.Kind() != "scoped_type_identifier" {
		return nil
	}
	return strings.Split(strings.Join(strings.Fields(n.Text()), ""), "::")
}

// expanded returns a path with its first name replaced by the import that brings it in.
func (e *extractor) expanded(path []string) []string {
	if full := e.aliases[path[0]]; len(full) > 0 {
		return slices.Concat(full[0], path[1:])
	}
	return path
}

// ownerOf returns a type's declared name, and whether the type is taken to be this crate's.
func (e *extractor) ownerOf(path []string) (name string, isOwn bool) {
	if len(path) == 0 {
		return "", false
	}
	if len(path) == 1 && len(e.items[path[0]]) > 0 {
		return path[0], true
	}
	path = e.expanded(path)
	return path[len(path)-1], path[0] == "crate" || path[0] == "super" || path[0] == "self"
}

// impl waits until the file's types and imports are known.
func (e *extractor) impl(it item) {
	mod := e.mod
	e.later = append(e.later, func() {
		e.mod = mod
		e.readImpl(it)
	})
}

// readImpl gives the methods of another crate's type no owner, since that type may be had
// without any name of this crate. An impl without a trait is always of the crate's own.
func (e *extractor) readImpl(it item) {
	self, trait := headOf(it.Field("type")), headOf(it.Field("trait"))
	owner, isOwn := e.ownerOf(self)
	label := owner
	if label == "" {
		label = strings.NewReplacer(".", "", "\n", " ").Replace(it.Field("type").Text())
	}
	if !isOwn && it.Field("trait").Exists() {
		owner = ""
	}
	var holders []string
	if owner == "" {
		for _, t := range lex(it.Field("type").Text() + " " + it.Field("trait").Field("type_arguments").Text()) {
			if name, _ := e.ownerOf([]string{t.text}); t.isName() {
				holders = append(holders, name)
			}
		}
	}
	declare := func(name string, n syntax.Node, more ...string) int32 {
		at := e.Top(label+"."+name, lang.Method, n)
		e.Symbols[at].Owner = owner
		for _, holder := range append(more, holders...) {
			e.Add(at, lang.Ref{Kind: lang.Scoped, Use: lang.HeldBy, Name: holder})
		}
		return at
	}
	traitName, _ := e.ownerOf(trait)
	var header int32
	if owner == "" && traitName != "" {
		header = declare("<impl "+traitName+">", it.Node, traitName)
	} else {
		header = declare(strings.Replace("<impl "+traitName+">", " >", ">", 1), it.Node)
	}
	e.Symbols[header].Flags |= lang.Implicit
	e.takeAttributes(header, it)
	e.TakeAround(header, it.Node, it.Field("body"))
	if it.has(isRunUnnamed) {
		e.AtLoad(header)
	}
	// A macro on the block may call what is in it, as pymethods does.
	isWrapped := it.has(func(name string) bool { return !isPlainAttribute(name) && name != "async_trait" && name != "doc" })
	e.eachItem(it.Field("body"), nil, func(inner item) {
		name := strings.TrimPrefix(inner.Field("name").Text(), "r#")
		e.docTest(label+"::"+name, inner.Node, inner.docs, syntax.Node{})
		if inner.Kind() != "function_item" && inner.Kind() != "const_item" {
			e.takeAttributes(header, inner)
			if e.TakeShape(header, inner.Node); inner.Kind() != "type_item" && owner == "" {
				e.AtLoad(header)
			}
			return
		}
		at := declare(name, inner.Node)
		e.Add(at, lang.Ref{Kind: lang.Local, Index: header})
		e.takeAttributes(at, inner)
		e.takeFunction(at, inner)
		switch {
		case isWrapped:
			e.Symbols[at].Flags |= lang.Implicit
		case len(trait) == 0:
			e.Symbols[at].Flags |= lang.Private
		case len(trait) > 1 || len(e.items[trait[0]]) == 0:
			e.Add(at, lang.Ref{Kind: lang.Opens, Index: e.Import(lang.Import{Kind: lang.Base, Spec: module(e.expanded(trait)).Spec})})
		}
	})
}
