package rust

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
	"winnow/internal/lang/syntax"
)

// This file reads use declarations. Each counts for the whole file, wherever it stands.

// A leaf is one name that a use declaration brings in, or with the name "*" all of a module's.
type leaf struct {
	name string
	path []string
	// mod is the inline module that it stands in.
	mod []string
	// visibility is what stands before "use".
	visibility string
}

func (l leaf) isPublic() bool { return strings.HasPrefix(l.visibility, "pub") }

// The specs of the imports that name no module.
const (
	// anywhere is the file's crate and all that it depends on.
	anywhere = "<any>"
	// ownPrograms is the binaries of the file's package, and allPrograms those of every package.
	ownPrograms = "<own programs>"
	allPrograms = "<all programs>"
)

func (e *extractor) readUse(n syntax.Node, mod []string) {
	line, _ := n.Lines()
	s := &stream{tokens: lex(n.Text())}
	visibility := n.Find("visibility_modifier").Text()
	s.at = slices.IndexFunc(s.tokens, func(t token) bool { return t.is("use") || t.is("extern") }) + 1
	if s.peek(-1).is("extern") {
		s.at++
	}
	for _, l := range useTree(s, nil) {
		l.path, l.mod, l.visibility = fromFile(l.path, mod), mod, visibility
		e.leaves = append(e.leaves, l)
		if l.name == lang.Star {
			e.Sites = append(e.Sites, lang.Site{Import: module(l.path), Line: line, Names: []lang.Taken{{Name: lang.Star}}})
		} else if e.aliases[l.name] = append(e.aliases[l.name], l.path); len(l.path) == 1 {
			e.Sites = append(e.Sites, lang.Site{Import: module(l.path), Line: line})
		} else {
			item := itemAt(l.path)
			e.Sites = append(e.Sites, lang.Site{Import: lang.Import{Spec: module(l.path[:item]).Spec, Name: l.path[item]}, Line: line})
		}
	}
}

// useTree reads up to the mark that follows one tree.
func useTree(s *stream, prefix []string) (leaves []leaf) {
	path := slices.Clone(prefix)
	for ; s.peek(0).isName() && !s.peek(0).is("as") || s.peek(0).is("::") || s.peek(0).is("$"); s.at++ {
		if t := s.peek(0); t.isName() && (t.text != "self" || len(path) == 0) {
			path = append(path, t.text)
		}
	}
	switch {
	case s.peek(0).is("{"):
		for !s.peek(0).is("}") && s.at < len(s.tokens) {
			s.at++
			if !s.peek(0).is("}") {
				leaves = append(leaves, useTree(s, path)...)
			}
		}
		s.at++
		return leaves
	case len(path) == 0:
		return nil
	case s.peek(0).is("*"):
		s.at++
		return []leaf{{name: lang.Star, path: path}}
	case s.peek(0).is("as"):
		s.at += 2
		return []leaf{{name: s.peek(-1).text, path: path}}
	}
	return []leaf{{name: path[len(path)-1], path: path}}
}

// fromFile rewrites a path that is written in an inline module as the file's own module would write it.
func fromFile(path, mod []string) []string {
	if len(mod) == 0 || path[0] != "self" && path[0] != "super" {
		return path
	}
	if path[0] == "self" {
		path = path[1:]
	}
	for len(mod) > 0 && len(path) > 0 && path[0] == "super" {
		path, mod = path[1:], mod[:len(mod)-1]
	}
	if len(path) > 0 && path[0] == "super" {
		return path
	}
	return slices.Concat([]string{"self"}, mod, path)
}

func module(path []string) lang.Import { return lang.Import{Spec: strings.Join(path, "::")} }

// linkLeaves runs when all items are read. It gives other files a way through this one's
// imports, and ties its functions to the imports that work without being named.
func (e *extractor) linkLeaves() {
	var silent []leaf
	for _, l := range e.leaves {
		last := l.path[len(l.path)-1]
		isShared := l.isPublic() || e.hasChildren && len(l.mod) == 0
		switch {
		case l.name != lang.Star:
			e.usePath(e.imports, l.path, "")
			if isShared && l.name != "_" {
				e.passOn(l)
			}
			// A trait brings its methods.
			if !l.isPublic() && !e.named[l.name] && (isUpper(last) || l.name == "_") {
				silent = append(silent, l)
			}
		case isUpper(last):
			// The variants of an enum are found through it, with no edge to it.
			if silent = append(silent, l); isShared {
				e.usePath(lang.LoadSymbol, l.path, "")
				e.MixText(lang.LoadSymbol, l.visibility+module(l.path).Spec)
			}
		case isShared && l.path[0] != "self" || l.isPublic():
			// What is found through it has no edge to it.
			e.MixText(lang.LoadSymbol, l.visibility+module(l.path).Spec)
		}
	}
	for _, l := range silent {
		for at, symbol := range e.Symbols {
			if (symbol.Kind == lang.Function || symbol.Kind == lang.Method) && e.callsMethods[int32(at)] || l.name == lang.Star && int32(at) != lang.LoadSymbol {
				e.usePath(int32(at), l.path, "")
			}
		}
	}
}

func (e *extractor) passOn(l leaf) {
	at := e.Declare(strings.Join(append(slices.Clone(l.mod), lang.PassedPrefix+l.name), "."), lang.Value, 0, 0)
	e.MixHash(at, xxh3.HashString(l.visibility+module(l.path).Spec), true)
	if last := l.path[len(l.path)-1]; last != l.name && isUpper(last) {
		e.lendMethods(l.name, last)
	}
	e.usePath(at, l.path, "")
	if e.usePath(at, l.path, "!"); l.isPublic() && len(l.mod) == 0 {
		e.Symbols[at].Flags |= lang.Exported
	}
}
